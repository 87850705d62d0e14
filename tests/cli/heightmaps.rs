use approx::assert_relative_eq;
use serde_json::{Value, json};

use crate::gzip::gzip;
use crate::{Folder, common};

#[test]
fn real_heightmaps_match_gdal() {
    let Some(path) = common::shared("data/expected.json") else { return };
    let expected: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let files = expected["heightmaps"].as_object().unwrap();
    assert_eq!(files.len(), 22);
    for (name, facts) in files {
        let folder = Folder::new();
        folder.borrow(&format!("data/heightmaps/{name}")).unwrap();
        let flags = match name.as_str() {
            "terrarium.png" => "--encoding terrarium",
            "fuji_terrain_rgb.png" => "--encoding terrain-rgb",
            _ => "",
        };
        let info = folder.json(&format!("info {name} --json {flags}"));
        assert_eq!(
            [&info["width"], &info["height"], &info["holes"]],
            [&facts["width"], &facts["height"], &facts["nodata_count"]]
        );
        for key in ["min", "max"] {
            assert_eq!(info[key].as_f64().unwrap() as f32, facts[key].as_f64().unwrap() as f32, "{name}");
        }

        let probes = facts["probes"].as_array().unwrap();
        let keys = if facts["geotransform"].is_null() { ["col", "row"] } else { ["easting", "northing"] };
        folder.put(
            "p.csv",
            probes.iter().map(|probe| format!("{},{}\n", probe[keys[0]], probe[keys[1]])).collect::<String>(),
        );
        let out = folder.out(&format!("height {name} p.csv {flags}"));
        assert_eq!(out.lines().count(), probes.len() + 1);
        for (row, probe) in out.lines().skip(1).zip(probes) {
            let cells: Vec<_> = row.split(',').collect();
            let value = probe["value"].as_f64().map(|value| value as f32);
            assert_eq!(
                (cells[2].parse().ok(), cells[3]),
                (value, if value.is_some() { "ok" } else { "hole" }),
                "{name}: {row}"
            );
        }
    }
}

#[test]
fn slopes_of_a_raster_in_degrees_are_in_metres() {
    let folder = Folder::new();
    // Rising by 1000 m over the tile's one degree of longitude, at 60.5° north.
    folder
        .put("N60W002.hgt", [0i16, 1000, 0, 1000].map(i16::to_be_bytes).concat())
        .put("p.csv", "lat,lon\n60.5,-1.5\n");
    let out = folder.out("height N60W002.hgt p.csv --normals face");
    let row: Vec<f64> = out.lines().nth(1).unwrap().split(',').filter_map(|cell| cell.parse().ok()).collect();
    assert_relative_eq!(row[2], 500.0, max_relative = 1e-6);
    assert_relative_eq!(
        -row[3] / row[5],
        1000.0 / (111_195.08 * 60.5f64.to_radians().cos()),
        max_relative = 1e-5
    );
}

#[test]
fn flags_win_over_the_file() {
    let folder = Folder::new();
    folder.put("G.ASC", "NCOLS 2\r\nNROWS 2\r\nXLLCORNER 10\r\nYLLCORNER 20\r\nCELLSIZE 2,0\r\nNODATA_VALUE 1\r\n1 2,5\r\n3 4\r\n");
    let info = folder.json("info G.ASC --json");
    assert_eq!(
        [&info["origin"], &info["min"], &info["holes"], &info["up"]],
        [&json!([11, 23]), &json!(2.5), &json!(1), &json!("z")]
    );
    let info = folder.json("info G.ASC --json --origin -1,-2 --spacing 0.3,4 --nodata 4 --height-scale -2 --height-offset 1 --diagonal anti");
    assert_eq!(
        [&info["origin"], &info["spacing"], &info["min"], &info["max"]],
        [&json!([-1, -2]), &json!([0.3, 4]), &json!(-5), &json!(-1)]
    );
    assert_eq!(info["diagonal"], "anti");
    assert_eq!(folder.json("info s.csv --json")["bilinear_max_error"], 1);
}

#[test]
fn raw_files_take_their_type_from_the_name_or_a_flag() {
    let folder = Folder::new();
    folder.put("a.r32", [0.0f32, 1.0, 2.0, 3.0, 4.0, 5.5].map(f32::to_le_bytes).concat());
    assert_eq!(folder.json("info a.r32 --size 3x2 --json")["max"], 5.5);
    folder.put("b.bin", [-7i16, 0, 0, 0].map(i16::to_be_bytes).concat());
    assert_eq!(folder.json("info b.bin --sample-type i16be --json")["min"], -7);
    folder.fails("info a.r32", 1, "give --size");
    folder.put("hills.r16", vec![0; 2_101_250]);
    folder.fails(
        "info hills.r16 --size 1024x1024",
        1,
        "hills.r16: 2,101,250 bytes is 1025 x 1025 samples, but --size says 1024x1024",
    );
}

#[test]
fn bad_heightmaps_are_named() {
    let header = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n";
    for (name, content, message) in [
        ("a.csv", "0,0\n0\n", "line 2, column 2"),
        ("a.csv", "0,0\n0,-3.4e38\n", "--nodata"),
        ("a.csv", "x,y,z\n1,2,3\n4,5,6\n", "list of points"),
        ("a.csv", "", "empty"),
        ("a.tif", "hello", "does not start as"),
        ("a.asc", &format!("{header}1 2\n3\n"), "ends after 3"),
        ("a.asc", &format!("{header}1 2\n3 4 5\n"), "line 7"),
        ("a.asc", &header.replace(" 2", " 40000"), "ends after 0"),
    ] {
        Folder::new().put(name, content).fails(&format!("info {name}"), 1, message);
    }
    Folder::new().fails("info missing.png", 1, "missing.png");
    if let Some(folder) = Folder::new().borrow("data/heightmaps/terrarium.png") {
        folder.fails("info terrarium.png", 1, "--encoding");
    }
}

#[test]
fn damaged_files_never_panic() {
    let mut random = common::Random(1);
    for name in [
        "derived_tiled_lzw_pred2_i16.tif",
        "derived_deflate_pred3_f32.tif",
        "raylib_heightmap_8bit.png",
        "jacksboro_fault_dem.npy",
        "terrain3d_mountain1.exr",
    ] {
        let Some(path) = common::shared(&format!("data/heightmaps/{name}")) else { return };
        let whole = std::fs::read(path).unwrap();
        let read = |bytes: &[u8]| trueground::io::parse_heightfield(bytes, name, &Default::default());
        assert!(read(&whole[..whole.len() / 2]).is_err());
        for _ in 0..200 {
            let mut bytes = whole.clone();
            bytes[random.below(400) as usize] = random.below(256) as u8;
            assert!(read(&bytes).err().is_none_or(|error| error.to_string().starts_with(name)));
        }
    }
}

/// A sidecar as version 1 wrote it. It must open for good.
const VERSION_1: &str = r#"{
  "format": 1, "width": 3, "height": 2, "origin": [500000.5, 4800000], "spacing": [2, 4], "degrees": false,
  "diagonal": "anti", "up": "z", "sample_type": "i16", "layout": {"fastest": "y", "rows": "-y"}, "nodata": -32768,
  "height_scale": 0.5, "height_offset": 100, "fit": "above", "max_above": 0.25, "max_above_at": [500001, 4799999],
  "max_below": 0, "max_below_at": null, "is_bound": false, "either_diagonal": false, "holes": 1, "tile": null,
  "engine": "physx", "import": {"tessellation flags": "clear"}, "recipe": "0123456789abcdef", "crc32": "00000000"
}"#;

#[test]
fn a_version_1_sidecar_opens_its_file_with_no_flags() {
    let folder = Folder::new();
    folder
        .put("m.r16", [0i16, -2, 4, 8, 6, -32768].map(i16::to_le_bytes).concat())
        .put("m.r16.json", VERSION_1);
    folder.put("p.csv", "x,y\n500000.5,4799996\n500001.5,4799998\n500004.5,4799996\n");
    let expected =
        "x,y,height,status\n500000.5,4799996,99,ok\n500001.5,4799998,100.5,ok\n500004.5,4799996,,hole\n";
    assert_eq!(folder.out("height m.r16 p.csv"), expected);
    let field = trueground::io::read_heightfield(folder.path("m.r16"), &Default::default()).unwrap();
    assert_eq!(field.vertex([2, 0]), [4.0, 103.0, 0.0]);

    folder.fails("height m.r16 p.csv -o m.r16.json", 1, "also an input");
    for (from, to, message) in [
        ("\"format\": 1", "\"format\": 2", "m.r16.json: its format is 2"),
        ("\"width\": 3", "\"width\": 4000000", "its sidecar says 4000000x2"),
        ("[2, 4]", "\"wide\"", "\"spacing\""),
        ("\"-y\"", "\"down\"", "\"rows\" is \"down\""),
        ("{", "", "not JSON"),
    ] {
        folder.put("m.r16.json", VERSION_1.replace(from, to)).fails("info m.r16", 1, message);
    }
    folder.put("s.csv.json", r#"{"format": "other"}"#).fails("info s.csv", 1, "\"format\"");
    assert!(
        folder
            .put("s.csv.json", r#"{"height_scale": 2}"#)
            .warns("info s.csv", "passed over")
            .contains(" 4\n")
    );
}

#[test]
fn flags_win_over_the_engine_and_that_over_the_sidecar() {
    let folder = Folder::new();
    folder.put("m.r16", [32768u16, 32768, 32768, 32896].map(u16::to_le_bytes).concat());
    folder.put("m.r16.json", r#"{"format": 1, "diagonal": "rows-odd", "height_scale": 2}"#);
    for (flags, diagonal, max) in [
        ("", "rows-odd", 65792),
        ("--engine godot", "anti", 65792),
        ("--engine unreal", "rows-odd", 1),
        ("--engine unreal --height-scale 1", "rows-odd", 128),
        ("--engine physx --diagonal main", "main", -65280),
    ] {
        let info = folder.json(&format!("info m.r16 --json {flags}"));
        assert_eq!([&info["diagonal"], &info["max"]], [&json!(diagonal), &json!(max)], "{flags}");
    }
    folder.put("j.bin", [0.0, 1.0, 2.0, f32::MAX].map(f32::to_le_bytes).concat());
    assert_eq!(folder.json("info j.bin --engine jolt --json")["holes"], 1);
}

#[test]
fn a_sidecar_is_found_and_read_however_it_was_saved() {
    let text = r#"{"format": 1.0, "width": 3.0, "height": 2, "height_scale": 2, "up": "Z", "note": "é"}"#;
    let utf16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<_> = text.chars().map(|character| character as u8).collect();
    let samples = [0, 1, 2, 3, 4, 5];
    for (map, content, sidecar, json) in [
        ("m.r8", &samples[..], "m.r8.json", &utf16[..]),
        ("M.R8", &samples, "M.R8.JSON", &latin1),
        ("m.r8.gz", &gzip(&samples), "m.r8.json", text.as_bytes()),
    ] {
        let info = Folder::new().put(map, content).put(sidecar, json).json(&format!("info {map} --json"));
        assert_eq!(
            [&info["width"], &info["max"], &info["up"]],
            [&json!(3), &json!(10), &json!("z")],
            "{map}"
        );
    }
}

/// Channels G and R of 5 × 3 pixels in tiles of 2 × 2. R is the column, plus ten times the row.
fn tiled_exr() -> Vec<u8> {
    use exr::prelude::*;
    let red = FlatSamples::F16((0..15).map(|k| f16::from_f32((k % 5 + k / 5 * 10) as f32)).collect());
    let channels = vec![AnyChannel::new("G", FlatSamples::F32(vec![7.0; 15])), AnyChannel::new("R", red)];
    let encoding = Encoding { blocks: Blocks::Tiles(Vec2(2, 2)), ..Encoding::UNCOMPRESSED };
    let layer = Layer::new((5, 3), LayerAttributes::default(), encoding, AnyChannels::sort(channels.into()));
    let mut file = std::io::Cursor::new(Vec::new());
    Image::from_layer(layer).write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

#[test]
fn each_tile_of_an_exr_lands_in_its_place_or_the_file_is_refused() {
    let (folder, mut exr) = (Folder::new(), tiled_exr());
    folder.put("a.exr", &exr).put("p.csv", "0,0\n3,1\n1,2\n4,2\n");
    assert_eq!(
        folder.out("height a.exr p.csv"),
        "x,z,height,status\n0,0,0,ok\n3,1,13,ok\n1,2,21,ok\n4,2,24,ok\n"
    );

    // A tile starts with its column, row, levels and length.
    let second = [1u32, 0, 0, 0, 24].map(u32::to_le_bytes).concat();
    let at = exr.windows(20).position(|start| start == second).unwrap();
    exr[at] = 0;
    folder.put("a.exr", exr).fails("info a.exr", 1, "a block of pixels is out of its place");
}
