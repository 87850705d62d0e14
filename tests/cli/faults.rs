//! Small inputs that were once misread or refused, each with its right value.

use serde_json::{Value, json};

use crate::{Folder, common};

const P: &str = "500015,4099985";

/// With all of the inputs.
fn folder() -> Option<Folder> {
    let folder = Folder::new();
    for entry in common::shared("faults")?.read_dir().unwrap().map(Result::unwrap) {
        folder.put(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    Some(folder)
}

impl Folder {
    /// What `height` appends to a point.
    #[track_caller]
    pub fn at(&self, terrain: &str, point: &str) -> String {
        let table = self.put("point.csv", point).out(&format!("height {terrain} point.csv"));
        table.lines().last().unwrap().splitn(3, ',').last().unwrap().into()
    }

    #[track_caller]
    pub fn warns(&self, line: &str, message: &str) -> String {
        let run = self.run(line);
        assert!(
            run.code == 0 && run.err.matches(message).count() == 1,
            "{line}: exit {}: {}",
            run.code,
            run.err
        );
        run.out
    }
}

fn numbers(text: &str) -> Vec<f64> {
    text.split([',', ' ', '\n']).filter_map(|word| word.parse().ok()).collect()
}

#[track_caller]
fn assert_near(text: &str, expected: &[f64], tolerance: f64) {
    let found = numbers(text);
    let is_near =
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{text}, not {expected:?}");
}

#[test]
fn rasters_have_gdals_values() {
    let Some(folder) = folder() else { return };
    for (terrain, point, answer) in [
        ("zscale.tif", P, "155,ok"),
        ("aux_scale.tif", P, "155,ok"),
        ("aux_nodata.tif", P, ",hole"),
        ("ext_mask.tif", P, ",hole"),
        ("nd34_min.tif", P, ",hole"),
        ("worldfile.tif", P, "1050,ok"),
        ("grid_xyz.txt", P, "1050,ok"),
        ("grid.xyz", P, "1050,ok"),
        ("grid.bil", P, "1050,ok"),
        ("lerc.tif", P, "1050,ok"),
        ("zstd.tif", P, "1050,ok"),
        ("dateline.tif", "-179.75,51.25", "1060,ok"),
        ("dateline.tif", "180.25,51.25", "1060,ok"),
        ("plain.tif --edge pixel", "500002,4099985", "1040,ok"),
        ("plain.tif --edge pixel", "500040,4099960", "1150,ok"),
        ("plain.tif --edge pixel", "499999.9,4099985", ",outside"),
        ("plain.tif", "500002,4099985", ",outside"),
        ("near_grey.png", "1,1", "50,ok"),
        ("grey.bmp", "1,1", "50,ok"),
        ("S14W173.hgt.zip", "-172.75,-13.25", "600,ok"),
        ("instanced.gltf", "11,1", "3,ok"),
        ("rotated.tif", "500028,4099996", "1075,ok"),
    ] {
        assert_eq!(folder.at(terrain, point), answer, "{terrain}");
    }
    folder.put("a.world.json", r#"{"format": 1, "parts": [{"file": "rotated.tif"}]}"#);
    assert_eq!(folder.at("a.world.json", "500028,4099996"), "1075,ok");
    folder.warns("info near_grey.png", "the heights are its red channel");
    folder.warns("info near_grey.png --encoding terrarium", "nowhere on Earth");
    assert_eq!(folder.json("info grid.bil --json")["companions"], json!(["grid.hdr", "grid.prj"]));
    assert_eq!(folder.json("info aux_scale.tif --json")["companions"], json!(["aux_scale.tif.aux.xml"]));
}

#[test]
fn a_sidecar_outranks_companions_and_is_held_to_its_types() {
    let Some(folder) = folder() else { return };
    folder.put("aux_scale.tif.json", r#"{"format": 1, "height_scale": 2, "height_ofset": 1}"#);
    assert_eq!(folder.at("aux_scale.tif", P), "2150,ok");
    folder.warns("info aux_scale.tif", "is it \"height_offset\"?");
    folder.fails("info side.csv", 1, "\"format\"");
    for (key, value) in
        [("engine", "\"godoot\""), ("width", "2"), ("holes", "-1"), ("spacing", "[0, 1]"), ("fit", "3")]
    {
        folder.put("side.csv.json", format!(r#"{{"format": 1, "{key}": {value}}}"#)).fails(
            "info side.csv",
            1,
            key,
        );
    }
}

#[test]
fn heights_in_feet_keep_their_unit_and_give_true_normals() {
    let Some(folder) = folder() else { return };
    folder.out("bake feet_up.tif -o feet.r32");
    folder.out("mesh feet_up.tif -o feet.glb");
    folder.put("a.world.json", r#"{"format": 1, "parts": [{"file": "feet_up.tif"}]}"#);
    let [half, foot] = [0.5f64.sqrt(), 0.3048];
    for terrain in ["feet_up.tif", "feet.r32", "feet.glb", "a.world.json"] {
        assert_near(
            &folder.at(&format!("{terrain} --normals face"), P),
            &[10.0 / foot, -half, 0.0, half],
            1e-4,
        );
    }
    assert_near(
        &folder.at("feet_up.tif --height-scale 0.3048 --normals face", P),
        &[10.0, -half, 0.0, half],
        1e-4,
    );
}

#[test]
fn a_mosaic_reaches_the_edges_of_its_pixels_and_wraps() {
    let Some(folder) = folder() else { return };
    for point in ["10.85,47.75", "-349.15,47.75"] {
        assert_near(&folder.at("tiles.vrt --edge pixel", point), &[1058.0], 1e-3);
    }
    assert_eq!(folder.at("tiles.vrt --edge pixel", "9.9,47.75"), "1040,ok");
    assert_eq!(
        folder.at("tiles.vrt --edge pixel", "9.9,47.75"),
        folder.at("west_tile.tif --edge pixel", "9.9,47.75")
    );
    assert_eq!(folder.at("tiles.vrt", "9.9,47.75"), ",outside");
}

#[test]
fn three_columns_are_points_or_heights() {
    let folder = Folder::new();
    folder.put("a.csv", "0,0,1\n2,0,2\n0,2,3\n2,2,4\n").put("b.csv", "5,1,2\n3,9,4\n");
    assert_eq!(folder.at("a.csv", "2,2"), "4,ok");
    assert_eq!(folder.json("info a.csv --three-columns heights --json")["width"], 3);
    assert_eq!(
        folder.put("a.csv.json", r#"{"format": 1, "xyz": false}"#).json("info a.csv --json")["width"],
        3
    );
    folder.warns("info b.csv", "--three-columns");
    assert_eq!(folder.run("info b.csv --three-columns heights").err, "");
    folder.put(
        "c.csv",
        "id;Northing;Easting;Elevation\n1;7,5;1;10\n2;7,5;2;20\n3;8,5;1;30\n4;8,5;2;40\n5;8,5;3;50\n",
    );
    assert_eq!([folder.at("c.csv", "2,7.5"), folder.at("c.csv", "2.9,7.6")], ["20,ok", ",hole"]);
    folder.put("d.xyz", "0 0 1\n0.013 7.21 2\n9.4 3.3 3\n").fails("info d.xyz", 1, "gdal_grid");
    folder.put("e.xyz", "0 0 1\n1 0 2\n0 1 3\n0 0 4\n").fails("info e.xyz", 1, "two heights at 0, 0");
    assert_eq!(
        folder.put("f.csv", "x,y,z\n0,1.5,0\n1,2.71,0\n0,9.3,1\n1,4.04,1\n").at("f.csv", "1,1"),
        "4.04,ok"
    );
}

#[test]
fn strays_cost_a_mesh_no_precision() {
    let Some(folder) = folder() else { return };
    let ground = String::from_utf8(folder.get("stray.obj")).unwrap();
    folder.put("real.obj", format!("{ground}\nv 1 0 0\nv 0 1 0\nf 4 5 6\n"));
    for mesh in ["stray.obj", "real.obj"] {
        assert_near(&folder.at(&format!("{mesh} --up z"), "500000.1,4400000.2"), &[100.2], 1e-5);
    }
    folder.warns("info real.obj --up z", "rounds positions by up to 0.25 at face 2");
    assert_eq!(folder.run("info stray.obj --up z").err, "");
}

#[test]
fn poles_have_normals_and_tags_are_obeyed() {
    let Some(folder) = folder() else { return };
    let pole = folder.out("subdivide pole_down.obj --levels 2 --limit");
    assert!(
        !pole.contains("vn 0 0 0") && pole.lines().find(|line| line.starts_with("vn")) == Some("vn 0 -1 0")
    );
    assert!(folder.out("subdivide tag_edge_only.obj --levels 1").starts_with("v 0.25 0 0.25\n"));
    assert!(
        folder
            .out("subdivide tag_edge_only.obj --levels 1 --boundary edge-and-corner")
            .starts_with("v 0 0 0\n")
    );

    let tetrahedron = "v 0 0 0\nv 0 0 3\nv 3 0 0\nv 0 3 0\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    folder.put("smooth.obj", format!("{tetrahedron}t smoothtriangles 0/0/1 smooth\n"));
    // The edge from (0, 0, 0) to (3, 0, 0) has 0.03 of each end and 0.47 of each face point.
    let refined = folder.out("subdivide smooth.obj --levels 1 --verify full");
    let is_it = |line: &str| numbers(line).iter().zip([1.03, 0.47, 0.47]).all(|(a, b)| (a - b).abs() < 1e-6);
    assert!(refined.lines().filter(|line| line.starts_with("v ")).any(is_it), "{refined}");

    let creased = format!("{tetrahedron}t crease 2/1/0 0 1 3\nt crease 2/1/0 1 2 0.5\n");
    folder.put("plain.obj", &creased).put("chaikin.obj", creased + "t creasemethod 0/0/1 chaikin\n");
    let [tagged, flagged, plain] = ["chaikin.obj", "plain.obj --crease-method chaikin", "plain.obj"];
    let refine = |cage| folder.out(&format!("subdivide {cage} --levels 3"));
    assert!(refine(tagged) == refine(flagged) && refine(tagged) != refine(plain));

    let corners = (0..16).map(|k| format!("v {} 0 {}\n", k % 4, k / 4));
    let faces =
        (0..9).map(|k| k / 3 * 4 + k % 3 + 1).map(|k| format!("f {k} {} {} {}\n", k + 4, k + 5, k + 1));
    folder.put(
        "none.obj",
        String::from_iter(corners.chain(faces)) + "t interpolateboundary 1/0/0 0\nt vertexedit 0/0/0\n",
    );
    let inner = folder.warns("subdivide none.obj --levels 1", "\"vertexedit\" is passed over");
    assert_eq!(inner.lines().filter(|line| line.starts_with('f')).count(), 4);
    folder.put("bad.obj", format!("{tetrahedron}t creasemethod 0/0/1 fast\n")).fails(
        "subdivide bad.obj --levels 1",
        1,
        "line 9",
    );
}

#[test]
fn written_meshes_stand_upright_and_open_as_the_same_ground() {
    let Some(folder) = folder() else { return };
    for (source, point) in [("plain.tif", "500017,4099983"), ("west_tile.tif", "10.3,47.7")] {
        folder.out(&format!("mesh {source} -o g.glb"));
        let expected = numbers(&folder.at(source, point));
        for terrain in ["g.glb", "g.glb --up z"] {
            assert_near(&folder.at(terrain, point), &expected, 1e-3);
        }
        // To a viewer, which knows nothing of the record, heights are along Y.
        let mut glb = folder.get("g.glb");
        let key = glb.windows(13).position(|key| key == b"\"trueground\":").unwrap();
        glb[key + 1] = b'_';
        let bounds = &folder.put("viewed.glb", glb).json("info viewed.glb --json")["bounds"];
        assert_eq!([&bounds[0][1], &bounds[1][1]], [1000, 1150]);
    }
    folder.out("mesh plain.tif -o g.obj");
    assert_eq!(folder.at("g.obj", P), "1050,ok");
}

#[test]
fn compressed_gltf_is_the_same_ground() {
    let (folder, draco) = (Folder::new(), include_bytes!("inputs/wall.drc"));
    let document = json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["KHR_draco_mesh_compression"],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{
            "attributes": { "POSITION": 0 },
            "indices": 1,
            "extensions": { "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": { "POSITION": 0 } } },
        }] }],
        "accessors": [
            { "componentType": 5126, "count": 12, "type": "VEC3" },
            { "componentType": 5123, "count": 42, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": draco.len() }],
        "buffers": [{ "byteLength": draco.len(), "uri": "wall.drc" }],
    });
    folder.put("draco.gltf", document.to_string()).put("wall.drc", draco);
    folder.put("meshopt.glb", include_bytes!("inputs/wall_meshopt.glb"));
    for mesh in ["draco.gltf", "meshopt.glb"] {
        assert_eq!(folder.json(&format!("info {mesh} --json"))["triangles"], 14);
        assert_near(&[folder.at(mesh, "0,0"), folder.at(mesh, "15,3")].join(","), &[10.0, 0.0], 2e-3);
    }
    let mut huge = document;
    huge["accessors"][1]["count"] = 600_000_000.into();
    folder.put("huge.gltf", huge.to_string()).fails("info huge.gltf", 1, "bytes of Draco cannot hold");
    folder.put("wall.drc", [&draco[..20], &[7; 400]].concat()).fails("info draco.gltf", 1, "Draco");
}

#[test]
fn points_come_as_gpx_and_geojson_and_their_names_stay_text() {
    let Some(folder) = folder() else { return };
    for points in ["track.gpx", "points.geojson"] {
        assert_near(
            folder.out(&format!("height west_tile.tif {points}")).lines().last().unwrap(),
            &[10.25, 47.75, 1050.0],
            0.0,
        );
    }
    let point = |lon: f64, second: u8| {
        format!(r#"<trkpt lat="47.75" lon="{lon}"><time>2026-01-01T10:00:{second}Z</time></trkpt>"#)
    };
    let waypoint = r#"<wpt lat="47.75" lon="10.25"><name>=1+1</name></wpt>"#;
    folder.put(
        "a.gpx",
        format!(
            "<gpx>{waypoint}<trk><trkseg>{}{}</trkseg></trk></gpx>",
            point(10.25, 10),
            point(10.2501, 40)
        ),
    );
    assert!(folder.out("height west_tile.tif a.gpx").contains(",'=1+1,"));
    assert!(
        folder
            .out("follow west_tile.tif a.gpx --model walker")
            .lines()
            .last()
            .unwrap()
            .starts_with("10.2501,47.75,30,")
    );
    folder.warns("height plain.tif track.gpx", "ogr2ogr");
    let line = json!({ "type": "LineString", "coordinates": [[10.25, 47.75, 1], [10.25, 47.75, 2]] });
    folder.put(
        "a.geojson",
        json!({ "type": "Feature", "properties": { "x": -1, "who": "@me" }, "geometry": line }).to_string(),
    );
    let table = folder.out("height west_tile.tif a.geojson");
    assert!(
        table.starts_with("lon,lat,property_x,who,elevation,height,status\n10.25,47.75,-1,'@me,1,1050,ok\n"),
        "{table}"
    );
}

#[test]
fn formulas_are_quoted_on_request_and_else_warned_of_once() {
    let folder = Folder::new();
    folder.put("p.csv", "t,x,z,=note\n0,0,0,=1+1\n1,-0,0,-5e3\n2,0,0,@A1\n");
    for command in ["height s.csv p.csv", "clamp s.csv p.csv", "follow s.csv p.csv --model walker"] {
        assert!(folder.warns(command, "--quote-formulas").contains(",=1+1,"));
        let run = folder.run(&format!("{command} --quote-formulas"));
        assert!(
            [",'=note,", ",'=1+1,", ",-5e3,", ",'@A1,"].iter().all(|cell| run.out.contains(cell)),
            "{}",
            run.out
        );
        assert!(!run.err.contains("formula"));
    }
}

#[test]
fn known_formats_are_refused_with_their_command() {
    let folder = Folder::new();
    for (name, start, command) in [
        ("a.nc", &b"CDF\x01\0\0"[..], "gdal_translate"),
        ("a.dt1", b"UHL1", "gdal_translate"),
        ("a.img", b"EHFA_HEADER_TAG\0", "gdal_translate"),
        ("a.las", b"LASF\0", "pdal translate"),
        ("a.fbx", b"Kaydara FBX Binary\0", "assimp export"),
        ("a.txt", b"DSAA\n2 2\n0 1\n0 1\n", "gdal_translate"),
    ] {
        folder.put(name, start).fails(&format!("info {name}"), 1, command);
    }
    folder.fails("subdivide a.fbx --levels 1", 1, "assimp export");
}

#[test]
fn a_glitch_in_a_track_is_passed_over() {
    let Some(folder) = folder() else { return };
    folder.borrow("data/heightmaps/big_butte.tif");
    let table = folder.warns("follow big_butte.tif glitch.csv --model car", "glitch.csv: row 2");
    assert_eq!(
        Vec::from_iter(table.lines().filter_map(|row| row.rsplit(',').next())),
        ["status", "ok", "outside", "ok"]
    );
}

#[test]
fn bakes_suit_their_engines() {
    let Some(folder) = folder() else { return };
    let sidecar = |name: &str| serde_json::from_slice::<Value>(&folder.get(&format!("{name}.json"))).unwrap();
    for fit in ["above", "below"] {
        folder.out(&format!("bake wall.obj --fit {fit} -o w.npy"));
        let facts = folder.json("info w.npy --json");
        assert_eq!([&facts["min"], &facts["max"]], [0, 10]);
    }

    folder.out("bake ramp.csv --for isaac-lab -o r.npy");
    let array = folder.get("r.npy");
    assert!(String::from_utf8_lossy(&array).contains("'<i2', 'fortran_order': False, 'shape': (5, 3)"));
    assert_eq!(array[128..140], [0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0]);
    assert_eq!(folder.out("mesh r.npy"), folder.out("mesh ramp.csv"));

    folder.borrow("data/meshes/nav_test.obj");
    for (engine, name) in
        [("godot", "n.exr"), ("unreal", "n.png"), ("isaac-lab", "n.npy"), ("terrain3d", "n.r32")]
    {
        folder.out(&format!("bake nav_test.obj --for {engine} -o {name}"));
        assert_eq!(sidecar(name)["spacing"][0], sidecar(name)["spacing"][1], "{engine}");
    }
    let godot = sidecar("n.exr");
    assert_near(
        godot["import"]["scale"].as_str().unwrap(),
        &[godot["height_scale"].as_f64().unwrap(); 3],
        1e-7,
    );
    folder.fails("bake nav_test.obj --for godot --out-spacing 1,2 -o n.exr", 2, "square cells");

    folder.out("bake grid.bil -o placed.r16");
    assert_eq!(folder.get("placed.prj"), folder.get("grid.prj"));
    folder.out("bake grid.bil -o grid.r16");
    folder.out("bake plain.tif -o coded.png");
    assert!(folder.get("coded.prj").starts_with(b"PROJCS[\"WGS 84 / UTM zone 11N\""));
    folder.put("roads.prj", "theirs").warns("bake plain.tif -o roads.png", "roads.prj");
    assert_eq!(folder.get("roads.prj"), b"theirs");
}

#[test]
fn a_hole_that_misses_every_sample_is_reported() {
    let folder = Folder::new();
    folder
        .put("holed.csv", "0,0,0,0,0\n0,0,0,0,0\n0,0,nan,0,0\n0,0,0,0,0\n0,0,0,0,0\n")
        .out("mesh holed.csv -o holed.obj");
    for source in ["holed.csv", "holed.obj"] {
        folder.warns(&format!("bake {source} --out-size 2x2 -o a.r32"), "a hole between samples");
        for flags in ["", "--fill-holes"] {
            assert!(
                !folder
                    .run(&format!("bake {source} --out-size 5x5 {flags} -o a.r32"))
                    .err
                    .contains("warning")
            );
        }
    }
}
