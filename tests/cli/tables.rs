use crate::Folder;

#[test]
fn points_as_people_save_them_give_the_clean_result() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let saved: [Vec<u8>; 15] = [
        "x;z\n0,75;0,5\n1;1\n".into(),
        "0,75 0,5\n1 1\n".into(),
        "x\tz\r\n0.75\t0.5\r\n1\t1".into(),
        "x,z\r0.75,0.5\r1,1\r".into(),
        "\u{feff}X (m) , Z [m] \n 0.75 , 0.5 \n1,1\n".into(),
        "  x (m)   z (m)\n  0.75   0.5\n  1      1\n".into(),
        utf16("\u{feff}x,z\n0.75,0.5\n1,1\n"),
        utf16("x,z\n0.75,0.5\n1,1\n"),
        "\"x\",\"z\"\n\"0,75\",\"0,5\"\n\"1\",\"1\"\n".into(),
        "Survey of 2026, part 2\n\nx,z,\n0.75,0.5,\n,,\n\n1,1,\n".into(),
        "# made by hand\nx,z\n0.75,0.5\n#9,9\n1,1\n".into(),
        "# z x\n0.5 0.75\n1 1\n".into(),
        "sep=;\nx;z\n0.75;0.5\n1;1\n".into(),
        "Easting_m,Northing_m\n7.5e-1,+.5\n1.,1\n".into(),
        "My points\n0.75,0.5\n1,1\n".into(),
    ];
    for content in saved {
        let out = Folder::new().put("p.txt", &content).out("height s.csv p.txt");
        let answers: Vec<_> = out.lines().skip(1).map(|row| row.splitn(3, ',').last().unwrap()).collect();
        assert_eq!(answers, ["2,ok", "4,ok"], "{}", String::from_utf8_lossy(&content));
    }
}

#[test]
fn what_is_ambiguous_or_damaged_is_named() {
    for (content, message) in [
        (
            "x\tz\n1,234\t1\n",
            "line 2, column \"x\": \"1,234\" may be 1234 or 1.234; say which with --decimal",
        ),
        ("x;z\n0,5;0,5\n1.234;1\n", "line 3, column \"x\": \"1.234\" may be"),
        ("x,z\n0,5,0,5\n", "line 2: it has 4 cells"),
        ("x,z\n1,1\n1\n", "line 3, column \"z\": the cell is empty"),
        ("1,oops\n1,1\n", "line 1, column 2: \"oops\""),
        ("x,z\n\"1,1\n", "line 2: a quote"),
        ("x,z\n1,1\n#N/A,1\n", "line 3, column \"x\": \"#N/A\" is not a number"),
        ("#DIV/0!,1\n1,1\n", "line 1, column 1: \"#DIV/0!\""),
        ("x,z\n####,1\n", "line 2"),
        ("x,y\n1,1\n", "--up z"),
        ("a,b\n1,1\n", "--columns"),
        ("x,z,lon,lat\n1,1,1,1\n", "choose with --columns"),
        ("x,z\n1,\0", "line 2: it has a zero byte"),
    ] {
        Folder::new().put("p.csv", content).fails("height s.csv p.csv", 1, message);
    }
}

#[test]
fn flags_settle_columns_and_decimal_marks() {
    let folder = Folder::new();
    folder.put("p.csv", "a\tb\n0,500\t1,000\n");
    assert_eq!(
        folder.out("height s.csv p.csv --columns B,a --decimal comma"),
        "a,b,height,status\n0.5,1,2,ok\n"
    );
    folder.put("q.csv", "easting,northing,z\n0.5,0.5,7\n");
    assert!(folder.out("clamp s.csv q.csv").ends_with("\n0.5,0.5,2,ok\n"));
}

#[test]
fn empty_tables_give_a_header() {
    for content in ["", "x,z\n"] {
        assert_eq!(Folder::new().put("p.csv", content).out("height s.csv p.csv"), "x,z,height,status\n");
    }
}

#[test]
fn text_in_another_encoding_passes_through() {
    let folder = Folder::new();
    folder.put("p.csv", b"x,z,h\xf6he\n1,1,\"M\xfcller\nzwei\"\n").out("height s.csv p.csv -o o.csv");
    assert_eq!(folder.get("o.csv"), b"x,z,h\xf6he,height,status\n1,1,\"M\xfcller\nzwei\",4,ok\n");
}

#[test]
fn no_row_passes_for_a_title_or_a_comment() {
    let folder = Folder::new();
    for content in ["id,e,n\n#1,1,1\n#2,1,1\nA3,1,1\n", "#1,1,1\nA2,1,1\n#3,1,1\n"] {
        assert_eq!(
            folder.put("p.csv", content).out("height s.csv p.csv --columns 2,3").matches(",4,ok").count(),
            3
        );
    }
    for (content, line) in [("name,e,n\nA,1,\nB,1,1\n", "line 2"), ("A,1\nB,1,1\nC,1,1\n", "line 1")] {
        folder.put("p.csv", content).fails("height s.csv p.csv --columns 2,3", 1, line);
    }
    folder.put("p.csv", "x,z,note\n1,1,\"a\n1,1,b\n1,1,\"c\n").fails(
        "height s.csv p.csv",
        1,
        "line 2: a quote",
    );
    folder.put("g.csv", "NA,NA\n1,2\n3,4\n").fails("info g.csv", 1, "line 1");
}

#[test]
fn clamp_with_two_chosen_columns_repeats_no_name() {
    let folder = Folder::new();
    assert_eq!(
        folder.put("p.csv", "x,y,z\n1,9,1\n").out("clamp s.csv p.csv --columns x,z"),
        "x,y,z,status\n1,4,1,ok\n"
    );
    assert_eq!(
        folder.put("p.csv", "x,y\n1,1\n").out("clamp s.csv p.csv --columns x,y"),
        "x,y,up,status\n1,1,4,ok\n"
    );
}
