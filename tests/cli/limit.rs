use crate::{Folder, has_gpu};

/// A hill of four quads, whose UVs are half of x and z. Its top is at (1, 4, 1).
fn hill() -> Folder {
    let vertices = (0..9).map(|k| format!("v {} {} {}\n", k % 3, if k == 4 { 9 } else { 0 }, k / 3));
    let uvs = (0..9).map(|k| format!("vt {} {}\n", f64::from(k % 3) / 2.0, f64::from(k / 3) / 2.0));
    let faces = [1, 2, 4, 5]
        .map(|k| format!("f {}\n", [k, k + 3, k + 4, k + 1].map(|k| format!("{k}/{k}")).join(" ")));
    let folder = Folder::new();
    folder
        .put("hill.obj", String::from_iter(vertices.chain(uvs).chain(faces)))
        .put("p.csv", "x,z\n1,1\n0.5,1\n");
    folder
}

#[track_caller]
fn assert_column(table: &str, name: &str, expected: &[f64]) {
    let column = table.lines().next().unwrap().split(',').position(|own| own == name).unwrap();
    let found = Vec::from_iter(
        table.lines().skip(1).filter_map(|row| row.split(',').nth(column)?.parse::<f64>().ok()),
    );
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5),
        "{name}: {table}"
    );
}

/// The B-spline through 0, 1, 0 is 2/3 in the middle, and 11/24 halfway there.
const HEIGHTS: [f64; 2] = [4.0, 2.75];

#[test]
fn evaluate_answers_each_place_and_keeps_the_other_columns() {
    let folder = hill();
    folder.put("q.csv", "name,face,u,v\ntop,0,1,1\nside,0,1,0.5\nnone,4,0,0\nhalf,0.5,0,0\nfar,0,2,0\n");
    let table = folder.out("evaluate hill.obj q.csv --derivatives --texture");
    for (name, expected) in [("x", [1.0, 0.5]), ("y", HEIGHTS), ("dydv", [0.0, 4.5]), ("tex_u", [0.5, 0.25])]
    {
        assert_column(&table, name, &expected);
    }
    let ends = table
        .lines()
        .map(|row| [row.split(',').next(), row.rsplit(',').next()].map(Option::unwrap).join(" "));
    assert_eq!(
        Vec::from_iter(ends),
        ["name status", "top ok", "side ok", "none no-such-face", "half no-such-face", "far out-of-range"]
    );
    assert!(
        !has_gpu() || folder.out("evaluate hill.obj q.csv --derivatives --texture --backend gpu") == table
    );

    for saved in ["\u{feff}V;U;Face\r\n0,5;1;0\r\n", "0 1 0.5\n"] {
        assert_column(&folder.put("q.csv", saved).out("evaluate hill.obj q.csv"), "y", &HEIGHTS[1..]);
    }
    folder.put("q.csv", "face,u\n0,0\n").fails(
        "evaluate hill.obj q.csv",
        1,
        "q.csv: it has no column called v",
    );
    folder.put("q.csv", "0,0,0,0\n").fails(
        "evaluate hill.obj q.csv",
        1,
        "which of its four columns is the corner",
    );
}

#[test]
fn limit_is_ground_alone_in_a_world_and_for_a_bake() {
    let folder = hill();
    assert_column(
        &folder.out("height hill.obj p.csv --subdivide limit --limit-tolerance 0.5"),
        "height",
        &HEIGHTS,
    );
    let world = |keys: &str| {
        folder.put("a.world.json", format!(r#"{{"format": 1, "parts": [{{"file": "hill.obj", {keys}}}]}}"#))
    };
    let table = world(r#""subdivide": "limit", "limit_tolerance": 0.1, "translation": [0, 1, 0]"#)
        .out("height a.world.json p.csv");
    assert_column(&table, "height", &HEIGHTS.map(|height| height + 1.0));
    world(r#""subdivide": "limt""#).fails("info a.world.json", 1, "a number of levels, or \"limit\"");
    world(r#""limit_tolerance": 1"#).fails("info a.world.json", 1, "needs \"subdivide\": \"limit\"");
    folder.fails("info hill.obj --limit-tolerance 1", 2, "needs --subdivide limit");
    folder.fails("info s.csv --subdivide limit", 2, "--subdivide is for meshes");

    folder.out("bake hill.obj --subdivide limit --out-spacing 0.5 -o hill.r32");
    assert_column(&folder.out("height hill.r32 p.csv"), "height", &HEIGHTS);
}

#[test]
fn tolerance_gives_triangles_with_uvs_and_says_how_near_they_are() {
    let folder = hill();
    let run = folder.run("subdivide hill.obj --tolerance 0.01");
    let distance: f64 = run.err.split("at most ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(
        (0.002..=0.01).contains(&distance) && run.out.contains("\nvt ") && run.out.contains("\nvn "),
        "{}",
        run.err
    );
    assert_column(&folder.put("out.obj", run.out).out("height out.obj p.csv"), "height", &HEIGHTS);
    folder.fails("subdivide hill.obj --tolerance 0", 2, "a tolerance is more than 0");
    folder.fails("subdivide hill.obj --tolerance 1e-9", 1, "for a cage of this size");
    folder.fails("subdivide hill.obj --tolerance 1 --levels 1", 2, "cannot be used with");
}

#[test]
fn map_displaces_through_the_uvs_and_is_never_overwritten() {
    let folder = hill();
    folder.put("flat.obj", String::from_utf8(folder.get("hill.obj")).unwrap().replace(" 9 ", " 0 "));
    folder.put("p.csv", "x,z\n0.5,0.5\n1.5,0.5\n1,1\n");
    folder.out("subdivide flat.obj --levels 2 --displace s.csv --displace-scale -0.5 -o out.glb");
    for ground in ["out.glb", "flat.obj --subdivide 2 --displace s.csv --displace-scale -0.5"] {
        assert_column(&folder.out(&format!("height {ground} p.csv")), "height", &[0.0, -2.0, -0.5]);
    }
    folder.fails("bake flat.obj --subdivide 2 --displace s.csv -o s.csv", 1, "also an input");
    folder.fails("info flat.obj --subdivide limit --displace s.csv", 2, "a number of levels");
    folder.put("bare.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n").fails(
        "subdivide bare.obj --levels 1 --displace s.csv",
        1,
        "no UVs",
    );
}
