use crate::gzip::gzip;
use crate::{Folder, finish, npy};

#[test]
fn points_as_people_save_them_give_the_clean_result() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let saved: [Vec<u8>; 23] = [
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
        "Points by x and z\n0.75,0.5\n1,1\n".into(),
        "Points by x and z\nz x\n0.5 0.75\n1 1\n".into(),
        "Survey,2026\n\nz,x\n0.5,0.75\n1,1\n".into(),
        "% from MATLAB\n0.75 0.5\n% more\n1 1\n".into(),
        "x;z\nm;[m]\n0,75;0,5\n1;1\n".into(),
        "z     x\n----  ----\n0.5   0.75\n1     1\n".into(),
        "Z in m,X in m\n0.5,0.75\n1,1\n".into(),
        "x\tz\n0.75\t\t0.5\n1\t\t1\n".into(),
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
        ("x y z n\n1 1 1 4\n1 1 5\n", "line 3: it has 3 cells, but the table has 4 columns"),
        ("Run 3\n1 1\n1 1\n", "\"Run\" is not a number; if the line is a title, give --skip 1"),
        ("1;1\n1,1\n1,1\n", "line 1, column 1: \"1;1\""),
        ("-,-\n1,1\n", "line 1, column 1: \"-\""),
        ("x,z\n-,-\n1,1\n", "line 2, column \"x\": \"-\""),
        ("id,note,x,z\na,b\nc,d,1,1\n", "line 2, column \"x\": the cell is empty"),
        ("\"1,1\n1,1\n", "line 1: a quote"),
        ("id,x,z\n#a,1,\nb,1,1\n", "line 2, column \"z\": the cell is empty"),
        ("id,x,z\na,(null),(null)\nb,1,1\n", "line 2, column \"x\": \"(null)\""),
        ("id,x,z\na,---,---\nb,1,1\n", "line 2, column \"x\": \"---\""),
        ("x,z\n--,--\n1,1\n", "line 2, column \"x\": \"--\""),
        ("P1,1,1,1\nP2,1,1,1\n", "holds labels, choose others with --columns"),
        ("PK\x03\x04\0\0", "ZIP archive"),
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
    for first in ["NA,NA", "#DIV/0!,#VALUE!", "(null),(null)"] {
        folder.put("g.csv", format!("{first}\n1,2\n3,4\n")).fails("info g.csv", 1, "line 1");
    }
    folder.put("g.csv", ",0,10\n0,1,2\n10,3,4\n").fails("info g.csv", 1, "hold labels, remove them");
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

#[test]
fn a_row_with_the_names_of_coordinates_in_it_is_no_header() {
    let folder = Folder::new();
    folder.put("p.csv", "a,1,1,up,down\nb,1,1,north,east\nc,1,1,up,down\n");
    assert_eq!(folder.out("height s.csv p.csv --columns 2,3").matches(",4,ok").count(), 3);
}

#[test]
fn other_columns_keep_their_text() {
    let folder = Folder::new();
    folder
        .put("p.csv", "\"a\nname\";\"x\n(m)\";z\n\"big\" tree;1;1\n\"# of trees\";1;1\n=1,5;1;1\n007;1;1\n");
    let rows = ["\"\"\"big\"\" tree\"", "\"# of trees\"", "\"=1,5\"", "007"]
        .map(|name| format!("{name},1,1,4,ok\n"));
    let expected = format!("\"a\nname\",\"x\n(m)\",z,height,status\n{}", rows.concat());
    assert_eq!(folder.out("height s.csv p.csv"), expected);
    assert_eq!(folder.put("p.csv", &expected).out("height s.csv p.csv"), expected);
}

#[test]
fn one_number_with_both_marks_settles_the_rest() {
    let folder = Folder::new();
    for content in
        [&b"x;z\n1.500;1.250,5\n"[..], b"x,z\n\"1,500\",\"1,250.5\"\n", b"x;z\n1\xa0500;1\xa0250,5\n"]
    {
        assert!(folder.put("p.csv", content).out("height s.csv p.csv").ends_with("\n1500,1250.5,,outside\n"));
    }
}

#[test]
fn a_guess_at_the_decimal_mark_is_not_kept_once_it_is_contradicted() {
    let folder = Folder::new();
    folder.put("p.csv", format!("x;z\n1.000;1\n{}0,5;1\n", "1;1\n".repeat(600)));
    folder.fails("height s.csv p.csv", 1, "line 603, column \"x\": \"0,5\" has ',' as its decimal mark");
    assert!(
        folder.out("height s.csv p.csv --decimal comma").starts_with("x,z,height,status\n1000,1,,outside\n")
    );
}

#[test]
fn grid_and_table_each_have_their_own_flags() {
    let folder = Folder::new();
    folder.put("g.csv", "DEM,2026\n0,0\n0,4.125\n").put("p.csv", "Run|3\n1,000|1\n");
    folder.fails(
        "height g.csv p.csv",
        1,
        "g.csv: line 1, column 1: \"DEM\" is not a number; if the line is a title, give --grid-skip 1",
    );
    assert_eq!(
        folder.out("height g.csv p.csv --grid-skip 1 --skip 1 --delimiter | --decimal comma"),
        "x,z,height,status\n1,1,4.125,ok\n"
    );
    folder.put("g.csv", "0 0\n0 4,125\n").fails("info g.csv", 1, "--grid-decimal comma");
    assert_eq!(folder.json("info g.csv --json --grid-decimal comma")["max"], 4.125);
}

#[test]
fn grids_as_people_save_them_give_the_clean_mesh() {
    let folder = Folder::new();
    let clean = folder.put("g.csv", "0.5,1,7\n2,-3,8\n").out("mesh g.csv");
    for content in [
        "\u{feff}Heights (m);;\r\n0,5;1;7;\r\n;;\r\n2;-3;8;\r\n",
        "Heights by x and z\n# level 2\n0.5,1,7\n2,-3,8",
        "A\tB\tC\n\"0.5\"\t1\t7\n2\t-3\t8\n",
        "  0.5   1   7\n  2    -3   8\n",
        ",0,1,2\n0,0.5,1,7\n1,2,-3,8\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0.5,1,7\n\"2\",2,-3,8\n",
        ",1,2,3\n1,0.5,1,7\n2,2,-3,8\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 0.5 1 7\n\"2\" 2 -3 8\n",
        ",,Heights\n0.5,1,7\n2,-3,8\n",
    ] {
        assert_eq!(folder.put("g.csv", content).out("mesh g.csv"), clean, "{content}");
    }
}

#[test]
fn every_command_reads_a_spreadsheets_table_as_the_clean_one() {
    let folder = Folder::new();
    for (command, header, rows, from) in [
        ("clamp s.csv p.csv", "x,y,z", "0.75,1.5,0.5\n9,1.5,9\n", 1),
        ("cast s.csv p.csv", "x0,y0,z0,x1,y1,z1", "0.75,9,0.5,0.75,0,0.5\n", 1),
        ("follow s.csv p.csv --model camera", "t,x,z", "0,0.25,0.5\n1.5,0.75,0.5\n", 1),
        ("doctor s.csv p.csv --json", "x,y,z", "0.75,1,0.5\n0.25,0,0.5\n", 0),
    ] {
        let run = |content: &[u8]| {
            folder.put("p.csv", content).out(command).lines().skip(from).map(String::from).collect::<Vec<_>>()
        };
        let names: String =
            header.split(',').map(|name| format!("\" {} (m)\";", name.to_uppercase())).collect();
        let cells = rows.replace(',', ";").replace('.', ",").replace('\n', ";\r\n;;\r\n");
        let saved = format!("\u{feff}Site 4\r\n\r\n{names}\r\n# checked\r\n{cells}");
        let saved: Vec<_> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(run(&saved), run(format!("{header}\n{rows}").as_bytes()), "{command}");
    }
}

#[test]
fn a_path_with_units_has_its_coordinates_replaced_and_is_warned_of_milliseconds() {
    let run =
        Folder::new().put("p.csv", "t [ms],X (m),Z (m)\n0,1,1\n").run("follow s.csv p.csv --model camera");
    assert!(run.out.starts_with("t [ms],x,z,y,yaw,"), "{}", run.out);
    assert!(run.err.contains("times in ms, but they are read as seconds"), "{}", run.err);
}

#[test]
fn row_names_of_r_are_a_column_without_a_name() {
    let folder = Folder::new();
    folder.put("p.txt", "\"x\" \"z\"\n\"1\" 0.75 0.5\n\"2\" 1 1\n");
    assert_eq!(folder.out("height s.csv p.txt"), ",x,z,height,status\n1,0.75,0.5,2,ok\n2,1,1,4,ok\n");
    folder.fails("height s.csv p.txt -o o.csv.gz", 2, "not as .gz");
}

#[test]
fn a_table_may_be_gzipped() {
    let (folder, zipped) = (Folder::new(), gzip(b"x,z\n1,1\n"));
    assert_eq!(folder.put("p.csv.GZ", &zipped).out("height s.csv p.csv.GZ"), "x,z,height,status\n1,1,4,ok\n");
    folder.put("cut.csv.gz", &zipped[..zipped.len() - 9]).fails("height s.csv cut.csv.gz", 1, "cut.csv.gz: ");
}

#[test]
fn a_line_may_not_pass_64_mib() {
    let content = [&b"x,z\n1,1\n"[..], &vec![b'7'; (64 << 20) + 1]].concat();
    let message = "line 3: it is longer than the limit of 67,108,864 bytes";
    Folder::new().put("p.csv", content).fails("height s.csv p.csv", 1, message);
}

#[test]
fn a_long_array_in_fortran_order_gives_the_rows_of_one_in_c_order() {
    // More than one block of rows, and the last a short one.
    const ROWS: usize = 70_000;
    let value = |row: usize, column: usize| ((row * (column + 2) % 1009) as f64 / 1009.0).to_le_bytes();
    let by_row: Vec<_> = (0..2 * ROWS).flat_map(|k| value(k / 2, k % 2)).collect();
    let by_column: Vec<_> = (0..2 * ROWS).flat_map(|k| value(k % ROWS, k / ROWS)).collect();
    let header = |order| format!("{{'descr': '<f8', 'fortran_order': {order}, 'shape': ({ROWS}, 2), }}");
    let folder = Folder::new();
    folder.put("c.npy", npy(&header("False"), &by_row)).put("f.npy", npy(&header("True"), &by_column));

    folder.out("height s.csv c.npy --verify off -o from_c.npy");
    folder.out("height s.csv f.npy --verify off -o from_f.npy");
    let input = std::fs::File::open(folder.path("f.npy")).unwrap();
    finish(folder.command("height s.csv - --verify off -o from_stream.npy").stdin(input));
    let expected = folder.get("from_c.npy");
    assert_eq!(expected[expected.len() - 32..][..16], by_row[by_row.len() - 16..]);
    assert!(folder.get("from_f.npy") == expected && folder.get("from_stream.npy") == expected);
    folder.put("cut.npy", npy(&header("True"), &by_column[8..])).fails(
        "height s.csv cut.npy",
        1,
        "cut short",
    );
}
