//! Tiles in a folder are the grid that they were cut from.

use super::{grid, level, scatter};
use crate::Folder;
use crate::gzip::gzip;

fn with_tiles() -> Folder {
    let folder = Folder::with_land();
    folder
        .out("bake land.asc --tile 16 --out-diagonal checker-odd -o tiles/map.r32 --error-map tiles/map.png");
    folder.out("bake land.asc --out-diagonal checker-odd -o whole.r32");
    folder.put("points.csv", scatter(300, 1)).put("segments.csv", scatter(100, 2));
    folder
}

#[test]
fn every_command_answers_as_on_the_whole_grid_whatever_the_budget() {
    let folder = with_tiles();
    folder.put("path.csv", "t,x,y\n0,500002,4000003\n9,500100,4000066\n12,500090,4000005\n");
    folder.put("seen.csv", folder.out("clamp whole.r32 --random 20 --flip-x --diagonal anti"));
    for line in [
        "height T points.csv --normals smooth",
        "height T points.csv --radius 6 --step 2 --normals face",
        "height T points.csv --diagonal rows-odd --transpose --flip-x --origin 500000,4000090 --height-scale 2",
        "clamp T points.csv --mode above --offset 1",
        "clamp T --random 200",
        "cast T segments.csv",
        "cast T segments.csv --radius 0.5",
        "follow T path.csv --model aircraft --clearance 4 --look-ahead 3",
        "mesh T",
        "doctor T seen.csv",
    ] {
        let whole = folder.out(&line.replace('T', "whole.r32"));
        assert_eq!(folder.out(&line.replace('T', "tiles --memory 1")), whole, "{line}");
        assert_eq!(folder.out(&line.replace('T', "tiles")), whole, "{line}");
    }
    let (tiles, whole) = (folder.json("info tiles --json --memory 1"), folder.json("info whole.r32 --json"));
    for key in ["width", "height", "min", "max", "spacing", "origin", "up"] {
        assert_eq!(tiles[key], whole[key], "{key}");
    }
    assert_eq!(tiles["parts"], 6);
}

#[test]
fn tiles_of_every_format_and_engine_are_their_whole_bake() {
    let folder = Folder::with_land();
    for (number, (source, flags, extension)) in [
        ("land.asc", "--tile 32 --for unity --out-size 65x65", "raw"),
        ("land.asc", "--tile 15 --for isaac-lab", "npy"),
        ("land.asc", "--tile 15 --for mujoco", "bin"),
        ("land.csv", "--tile 15 --for mujoco", "png"),
        ("land.csv", "--tile 15 --for physx --out-diagonal checker-even", "r16"),
        ("land.asc", "--tile 15 --out-diagonal rows-even", "tif"),
        ("land.csv --spacing 0.1 --origin 7.3,-2", "--tile 15", "csv"),
        ("land.asc", "--tile 21", "exr"),
    ]
    .into_iter()
    .enumerate()
    {
        folder.out(&format!("bake {source} {flags} -o {number}/map.{extension}"));
        let untiled = flags.splitn(3, ' ').nth(2).unwrap_or_default();
        folder.out(&format!("bake {source} {untiled} -o whole.{extension}"));
        let [tiles, whole] = [number.to_string(), format!("whole.{extension}")]
            .map(|name| folder.out(&format!("mesh {name}")));
        assert!(tiles == whole, "{flags}");
    }
}

#[test]
fn a_mosaic_bakes_to_the_bytes_of_its_whole_grid_whatever_the_budget() {
    let folder = Folder::with_land();
    folder.out("bake land.asc --tile 5 --out-diagonal checker-odd -o holed/map.r16");
    folder.out("bake land.asc --out-diagonal checker-odd -o holed.r16");
    folder.out("bake land.asc --fill-holes -o solid.png");
    folder.out("bake solid.png --tile 9 -o solid/map.png");
    for (tiles, whole) in [("holed", "holed.r16"), ("solid", "solid.png")] {
        for (flags, extension) in [
            ("", "r16"),
            ("", "tif"),
            ("--out-size 9x7 --fit above", "r32"),
            ("--out-spacing 0.7 --fit below", "png"),
            ("--for unity --fit above --bounds 500020,4000010,500130,4000050", "raw"),
        ] {
            let bake = |source: &str| {
                folder.out(&format!("bake {source} {flags} -o out.{extension}"));
                let sidecar: serde_json::Value =
                    serde_json::from_slice(&folder.get(&format!("out.{extension}.json"))).unwrap();
                (
                    folder.get(&format!("out.{extension}")),
                    ["max_above", "max_below", "origin", "diagonal"].map(|key| sidecar[key].clone()),
                )
            };
            let expected = bake(whole);
            assert!(
                bake(tiles) == expected && bake(&format!("{tiles} --memory 1")) == expected,
                "{tiles} {flags}"
            );
        }
    }
}

#[test]
fn a_world_bakes_as_the_mesh_of_its_triangles_whatever_the_budget_and_resumes_until_a_part_moves() {
    let folder = Folder::with_land();
    folder.out("bake land.csv --tile 5 -o tiles/map.r32");
    folder.put("roof.obj", "v 0 5 0\nv 0 5 9\nv 9 12 0\nf 1 2 3\n");
    let world = |x: f32| {
        let roof =
            format!(r#"{{"file": "roof.obj", "translation": [{x}, 0, 12], "rotation": [0, 0.3, 0, 1]}}"#);
        folder.put("a.world.json", format!(r#"{{"format": 1, "parts": [{{"file": "tiles"}}, {roof}]}}"#));
    };
    world(11.0);
    folder.out("mesh a.world.json -o a.obj");
    let bake = |source: &str, flags: &str| {
        folder.out(&format!("bake {source} {flags} -o out.r32"));
        let sidecar: serde_json::Value = serde_json::from_slice(&folder.get("out.r32.json")).unwrap();
        (
            folder.get("out.r32"),
            sidecar["max_above"].as_f64().unwrap(),
            sidecar["max_below"].as_f64().unwrap(),
        )
    };
    for flags in ["--out-size 42x29", "--out-size 11x8 --fit above"] {
        let (found, expected) = (bake("a.world.json", flags), bake("a.obj", flags));
        assert!(found == bake("a.world.json --memory 1", flags), "{flags}");
        assert!(
            (found.1 - expected.1).abs() < 1e-5 && (found.2 - expected.2).abs() < 1e-5 && found.1 > 1.0,
            "{flags}"
        );
    }
    assert!(bake("a.world.json", "") == bake("a.world.json", "--out-size 42x29"));

    let recipe = || {
        folder.out("bake a.world.json --tile 32 -o again/map.r32");
        folder.get("again/map_x1_y0.r32.json")
    };
    let before = recipe();
    assert_eq!(recipe(), before);
    world(11.5);
    assert_ne!(recipe(), before);
}

#[test]
fn only_the_tiles_that_are_needed_are_read_and_a_bad_one_is_named() {
    let folder = with_tiles();
    let [west, middle, east] = ["500010,4000060", "500060,4000060", "500095,4000010"];
    let expected = folder.ask("whole.r32", west);
    let mut damaged = folder.get("tiles/map_x2_y1.r32");
    damaged[9] ^= 1;
    folder
        .put("tiles/map_x2_y1.r32", damaged)
        .put("tiles/map_x0_y0.r32.gz", gzip(&folder.get("tiles/map_x0_y0.r32")));
    folder
        .remove("tiles/map_x0_y0.r32")
        .remove("tiles/map_x1_y0.r32")
        .put("middle.csv", middle)
        .put("east.csv", east);
    folder.fails("height tiles east.csv -o out.csv", 1, "map_x2_y1.r32: it is damaged");
    folder.fails("height tiles middle.csv", 1, "map_x1_y0.r32: No such file");
    folder.put("tiles/map_x1_y0.r32.json", "{").fails(
        "height tiles middle.csv",
        1,
        "map_x1_y0.r32.json: it is not JSON",
    );
    folder.remove("tiles/map_x1_y0.r32.json").fails(
        "height tiles middle.csv",
        1,
        "map_x1_y0.r32: this tile is missing",
    );
    folder.fails("info tiles", 1, "map_x2_y1.r32: it is damaged");
    assert_eq!(folder.ask("tiles", west), expected);
    assert!(!folder.path("out.csv").exists());

    // Its box has the missing tile in it, and the segment passes by.
    folder.put("segment.csv", "500001,4000068,30,500045,4000001,0");
    assert_eq!(folder.out("cast tiles segment.csv"), folder.out("cast whole.r32 segment.csv"));
}

#[test]
fn two_bakes_in_one_folder_are_refused() {
    let folder = with_tiles();
    folder.out("bake land.asc --tile 16 --height-offset 1 --only 1,1 -o tiles/map.r32");
    folder.fails("info tiles", 1, "map_x1_y1.r32 are tiles of two bakes, which differ");
    folder.out("bake land.asc --tile 16 --height-offset 1 -o tiles/map.r32");
    folder.out("bake land.asc --tile 32 -o tiles/new.r32");
    folder.fails("info tiles", 1, "new_x0_y0.r32 are tiles of two bakes, which cover the same ground");
}

#[test]
fn no_output_replaces_a_file_of_the_world() {
    let folder = with_tiles();
    folder.put("a.world.json", r#"{"format": 1, "parts": [{"file": "b.world.json"}]}"#);
    folder.put("b.world.json", r#"{"format": 1, "parts": [{"file": "tiles"}]}"#);
    for file in ["b.world.json", "tiles/map_x1_y1.r32", "tiles/map_x1_y1.r32.json"] {
        folder.fails(&format!("height a.world.json points.csv -o {file}"), 1, "this is also an input");
    }
    folder.fails("bake tiles --tile 8 -o tiles/map.r32", 1, "this is also an input");
    (0..2).for_each(|_| _ = folder.out("height tiles points.csv -o tiles/heights.csv"));
}

#[test]
fn rasters_that_do_not_overlap_are_joined_even_if_one_sample_wide() {
    let folder = Folder::with_land();
    let text = String::from_utf8(folder.get("land.asc")).unwrap();
    let rows: Vec<Vec<_>> = text.lines().skip(6).take(29).map(|row| row.split(' ').collect()).collect();
    for columns in [0..17, 17..41, 41..42] {
        for (own, south) in [(0..9, 20.0), (9..28, 1.0), (28..29, 0.0)] {
            let samples =
                Vec::from_iter(rows[own.clone()].iter().map(|row| row[columns.clone()].join(" "))).join("\n");
            let corner = [500_000.0 + 2.5 * columns.start as f64, 4_000_000.0 + 2.5 * south];
            let tile = grid([columns.len(), own.len()], corner, 2.5, &samples);
            folder.nested(&format!("cut/{}_{}.asc.gz", columns.start, own.start), gzip(tile.as_bytes()));
        }
    }
    folder.put("cut/readme.txt", "1 2\n3 4").put("points.csv", scatter(600, 1));
    let ask = |terrain| {
        folder.out(&format!("height {terrain} points.csv --normals smooth --diagonal checker-even"))
    };
    assert_eq!(ask("cut --memory 1"), ask("land.asc"));

    // Turned, they are meshes, which the world does not join by itself.
    let turned =
        |file| format!(r#"{{"format": 1, "parts": [{{"file": "{file}", "rotation": [0, 0, 1, 0]}}]}}"#);
    folder.put("cut.world.json", turned("cut")).put("land.world.json", turned("land.asc"));
    let seams = "-500041.25,-4000030.5 -500020,-4000048.75 -500101.25,-4000001.25";
    assert_eq!(folder.ask("cut.world.json --memory 1", seams), folder.ask("land.world.json", seams));
    assert!(folder.ask("cut.world.json", seams).iter().all(|row| row.ends_with(",ok")));
}

#[test]
fn where_rasters_overlap_the_later_name_wins_in_whatever_order_they_are_read() {
    let folder = Folder::new();
    folder.nested("t/a.asc", level([12, 3], [8.0, 0.0], 9.0)).put("t/b.asc", level([12, 3], [0.0, 0.0], 1.0));
    folder.put("t/c.asc", level([12, 3], [16.0, 0.0], -9999.0).replace("-9999 -9999 \n", "-9999 4\n"));
    let expected = ["1,ok,b.asc,", "5,ok,a.asc,", "9,ok,a.asc,"];
    assert_eq!(folder.ask("t --part", "9.5,1.5 11.5,1.5 17.5,1.5"), expected);
    assert_eq!(folder.ask("t --part --memory 1", "1,1 9.5,1.5 11.5,1.5 17.5,1.5")[1..], expected);

    folder.put("t/shade.asc", level([12, 3], [0.0, 0.0], 200.0)).fails(
        "info t",
        1,
        "so they are not tiles of one ground",
    );
}

#[test]
fn mixed_reference_systems_are_refused() {
    let folder = Folder::new();
    let prj = |zone, meridian| {
        format!(
            r#"PROJCS["WGS_1984_UTM_Zone_{zone}",GEOGCS["GCS_WGS_1984"],PARAMETER["Central_Meridian",{meridian}]]"#
        )
    };
    folder.nested("t/a.asc", level([2, 2], [0.0, 0.0], 1.0)).put("t/b.asc", level([2, 2], [2.0, 0.0], 3.0));
    folder.put("t/a.prj", prj("12N", -111)).put("t/b.prj", prj("12N", -111));
    assert_eq!(folder.ask("t", "1.5,0.5"), ["2,ok"]);
    folder.put("t/b.prj", prj("13N", -105)).fails(
        "info t",
        1,
        "b.asc is in UTM zone 13N, but t/a.asc is in UTM zone 12N",
    );
    folder.remove("t/b.prj").put("t/N10E020.hgt", [0; 8]).fails("info t", 1, "N10E020.hgt is in degrees");

    folder.remove("t/N10E020.hgt");
    let Some(_) = folder.gdal("gdal_translate -a_srs EPSG:32612 t/b.asc b.tif") else { return };
    folder.remove("t/b.asc").put("t/b.tif", folder.get("b.tif"));
    assert_eq!(folder.ask("t", "1.5,0.5"), ["2,ok"]);
    folder.gdal("gdal_translate -a_srs EPSG:26912 -a_ullr 3.5 1.5 5.5 -0.5 b.tif t/c.tif");
    folder.fails("info t", 1, "c.tif is in EPSG:26912, but t/b.tif is in EPSG:32612");
}

#[test]
fn wide_world_keeps_millimetres_at_its_far_end() {
    let folder = Folder::new();
    let ramp = |x| grid([2, 2], [x, 0.0], 1.0, "0 1\n0 1");
    folder.nested("t/a.asc", ramp(0.0)).put("t/b.asc", ramp(100_000.0));
    for (row, expected) in
        folder.ask("t", "100000.3013,0.5 0.3013,0.5 100000.3027,0.5").iter().zip([0.3013, 0.3013, 0.3027])
    {
        let height: f64 = row.strip_suffix(",ok").unwrap().parse().unwrap();
        assert!((height - expected).abs() < 2e-4, "{row}");
    }
    folder.put("segments.csv", "100000,0.5,0.3013,100001,0.5,0.3013\n0,0.5,0.3013,1,0.5,0.3013");
    for (row, expected) in folder.out("cast t segments.csv").lines().skip(1).zip([100_000.301_3, 0.3013]) {
        assert!((row.split(',').nth(7).unwrap().parse::<f64>().unwrap() - expected).abs() < 2e-4, "{row}");
    }
}
