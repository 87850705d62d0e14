use serde_json::{Value, json};
use trueground::io::read_heightfield;
use trueground::{Backend, Heightfield, Terrain};

use crate::common::{self, Random};
use crate::{Folder, has_gpu};

/// With `land.asc`, which is on a map and has a hole, and `land.csv`, which is the same heights plain and whole.
fn with_land() -> Folder {
    let (folder, mut random) = (Folder::new(), Random(1));
    let rows: Vec<Vec<_>> =
        (0..21).map(|_| (0..27).map(|_| (100 + random.below(900)).to_string()).collect()).collect();
    let text = |separator: &str| rows.iter().map(|row| row.join(separator) + "\n").collect::<String>();
    let header = format!(
        "ncols 27\nnrows 21\nxllcenter 500000\nyllcenter 4800000\ncellsize 32\nnodata_value {}\n",
        rows[9][9]
    );
    folder.put("land.csv", text(",")).put("land.asc", header + &text(" "));
    folder
}

impl Folder {
    fn sidecar(&self, name: &str) -> Value {
        serde_json::from_slice(&self.get(&format!("{name}.json"))).unwrap()
    }

    fn field(&self, name: &str) -> Heightfield {
        read_heightfield(self.path(name), &Default::default()).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.0).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    /// The greatest gaps above and below between two files as they read back, on a fine net of map points.
    fn gaps(&self, source: &str, baked: &str) -> [f64; 2] {
        let (source, baked) = (self.field(source), self.field(baked));
        let (anchor, [x, _, z]) = (source.anchor(), source.vertex(source.size().map(|side| side - 1)));
        let [source, baked] = [source, baked].map(|field| Terrain::new(field, &Backend::cpu()).unwrap());
        let height = |terrain: &Terrain, map| terrain.height(terrain.ground().to_local(map)).get().ok();
        let points = (0..209 * 161)
            .map(|k| anchor.to_map([(k % 209) as f32 * x / 208.0, (k / 209) as f32 * z / 160.0]));
        let gaps = points.filter_map(|map| Some(f64::from(height(&baked, map)? - height(&source, map)?)));
        gaps.fold([0.0; 2], |[above, below], gap| [above.max(gap), below.max(-gap)])
    }

    /// Heights reach 2,000 and slopes 900 a cell, so f32 queries of the two files may differ by 0.01.
    #[track_caller]
    fn assert_certified(&self, source: &str, baked: &str) {
        let (sidecar, found) = (self.sidecar(baked), self.gaps(source, baked));
        for (found, key) in found.into_iter().zip(["max_above", "max_below"]) {
            let certified = sidecar[key].as_f64().unwrap();
            assert!(
                found <= certified + 0.01 && found >= 0.6 * certified,
                "{baked}: {key} {certified}, found {found}"
            );
        }
    }
}

#[test]
fn every_format_reads_back_within_its_certificate() {
    let folder = with_land();
    for source in ["land.csv", "land.asc"] {
        for (extension, fit) in ["r16", "r32", "png", "tif", "exr", "npy", "csv"]
            .into_iter()
            .zip(["above", "below"].iter().cycle())
        {
            let name = format!("out.{extension}");
            folder.out(&format!(
                "bake {source} -o {name} --out-size 14x11 --fit {fit} --out-diagonal rows-odd"
            ));
            assert_eq!(folder.sidecar(&name)[if *fit == "above" { "max_below" } else { "max_above" }], 0);
            folder.assert_certified(source, &name);
        }
    }
}

#[test]
fn every_engines_file_reads_back_within_its_certificate() {
    let folder = with_land();
    for (engine, name, size, diagonal) in [
        ("unity", "a.raw", [33, 33], "main"),
        ("unreal", "b.png", [127, 127], "main"),
        ("godot", "c.exr", [27, 21], "anti"),
        ("rapier", "d.r32", [27, 21], "anti"),
        ("jolt", "e.r32", [27, 27], "main"),
        ("physx", "f.r16", [27, 21], "anti"),
        ("bullet-diamond", "g.r32", [27, 21], "checker-even"),
        ("mujoco", "h.bin", [27, 21], "main"),
        ("mujoco", "i.png", [27, 21], "anti"),
    ] {
        for source in ["land.csv", "land.asc"] {
            let settings = folder.out(&format!("bake {source} -o {name} --for {engine} --fit above"));
            let sidecar = folder.sidecar(name);
            assert_eq!(
                [&sidecar["width"], &sidecar["height"], &sidecar["diagonal"]],
                [&json!(size[0]), &json!(size[1]), &json!(diagonal)]
            );
            assert!(settings.lines().count() >= 3 && sidecar["max_below"] == 0, "{engine}: {settings}");
            assert_eq!(
                sidecar["holes"] != 0,
                source == "land.asc" && ["godot", "rapier", "jolt", "physx"].contains(&engine)
            );
            folder.assert_certified(source, name);
        }
    }
    folder.fails("bake land.csv -o a.raw --for unity --out-size 100x100", 2, "give --out-size 129x129");
    folder.fails("bake land.csv -o a.raw --for unity --tile 100", 2, "give --tile 128");
    folder.fails("bake land.csv -o a.exr --for unreal", 2, "takes u16");
}

#[test]
fn a_16_bit_file_baked_onto_itself_keeps_its_bytes() {
    let (folder, mut random) = (Folder::new(), Random(3));
    folder.put("a.r16", (0..2 * 33 * 33).map(|_| random.below(256) as u8).collect::<Vec<_>>());
    for fit in ["exact", "above", "below"] {
        folder.out(&format!(
            "bake a.r16 --spacing 0.3 --height-scale 0.01 --height-offset -7 --fit {fit} -o b.r16"
        ));
        assert_eq!(folder.get("b.r16"), folder.get("a.r16"));
        assert_eq!([&folder.sidecar("b.r16")["max_above"], &folder.sidecar("b.r16")["max_below"]], [0, 0]);
    }
}

#[test]
fn one_tile_has_the_bytes_of_the_whole_run_which_resumes() {
    let (folder, alone) = (with_land(), with_land());
    let bake = "bake land.asc -o map.r16 --out-size 20x12 --tile 7 --fit above --out-diagonal checker-even";
    assert_eq!(folder.out(&format!("{bake} --list-tiles")), "0,0\n1,0\n2,0\n0,1\n1,1\n2,1\n");
    assert!(folder.run(bake).err.contains("6 of 3 x 2 baked"));
    alone.out(&format!("{bake} --only 1,1 --backend {}", if has_gpu() { "gpu" } else { "cpu" }));
    assert_eq!(alone.names().len(), 5);
    for name in ["map_x1_y1.r16", "map_x1_y1.r16.json"] {
        assert_eq!(alone.get(name), folder.get(name));
    }
    let (left, right) = (folder.get("map_x0_y1.r16"), folder.get("map_x1_y1.r16"));
    assert!(left.chunks(16).zip(right.chunks(16)).all(|(left, right)| left[14..] == right[..2]));
    folder.assert_certified("land.asc", "map_x1_y0.r16");

    folder.put("map_x1_y1.r16", vec![0; right.len()]);
    std::fs::remove_file(folder.path("map_x2_y0.r16.json")).unwrap();
    assert!(folder.run(bake).err.contains("2 of 3 x 2 baked, 4 kept"));
    assert_eq!(folder.get("map_x1_y1.r16"), right);
    assert!(folder.run(&format!("{bake} --height-offset 1")).err.contains("0 kept"));
    folder.fails(&format!("{bake} --only 3,0"), 2, "there are 3 x 2");
    alone.out(&format!("{} --only 1,1", bake.replace("map.r16", "new/map.r16")));
    assert_eq!(alone.get("new/map_x1_y1.r16"), right);
}

#[test]
fn a_killed_bake_leaves_only_whole_tiles() {
    let (folder, bake) = (with_land(), "bake land.csv -o map.r32 --out-size 641x641 --tile 128 --verify off");
    let mut child = folder.command(bake).stderr(std::process::Stdio::null()).spawn().unwrap();
    while !folder.path("map_x1_y0.r32.json").exists() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    let names = folder.names().into_iter().filter(|name| name.starts_with("map"));
    let (sidecars, tiles): (Vec<_>, Vec<_>) = names.partition(|name| name.ends_with(".json"));
    assert!(tiles.iter().all(|name| folder.get(name).len() == 4 * 129 * 129));
    assert!(sidecars.len() >= 2 && folder.run(bake).err.contains(&format!("{} kept", sidecars.len())));
}

#[test]
fn a_geotiff_keeps_its_place_and_reference_system() {
    for name in ["topocalc_albers_int16.tif", "derived_south_up_f32.tif"] {
        let folder = Folder::new();
        let Some(folder) = folder.borrow(&format!("data/heightmaps/{name}")) else { return };
        folder.out(&format!("bake {name} -o out.tif --verify off --out-size 9x9"));
        std::fs::remove_file(folder.path("out.tif.json")).unwrap();
        let gdal = |name: &str| {
            let run = std::process::Command::new("gdalinfo").arg("-json").arg(folder.path(name)).output();
            run.ok().map(|run| serde_json::from_slice::<Value>(&run.stdout).unwrap())
        };
        let Some((theirs, ours)) = gdal(name).zip(gdal("out.tif")) else { return common::skip("gdalinfo") };
        assert!(
            ours["coordinateSystem"]["wkt"].is_string()
                && ours["coordinateSystem"] == theirs["coordinateSystem"]
        );
        // The centres of the outermost pixels, lowest first.
        let extent = |info: &Value, k: usize| {
            let number = |value: &Value| value.as_f64().unwrap();
            let (corner, step) =
                (number(&info["geoTransform"][3 * k]), number(&info["geoTransform"][4 * k + 1]));
            let [a, b] = [0.5, number(&info["size"][k]) - 0.5].map(|pixels| corner + pixels * step);
            [a.min(b), a.max(b)]
        };
        for k in 0..2 {
            approx::assert_abs_diff_eq!(extent(&ours, k)[..], extent(&theirs, k)[..], epsilon = 1e-7);
        }
    }
}

#[test]
fn a_mesh_in_layers_is_said_to_be_bounded_and_gets_an_error_map() {
    let folder = Folder::new();
    folder.put("m.obj", "v 0 0 0\nv 8 0 0\nv 0 0 8\nv 1 3 1\nv 4 3 1\nv 1 3 4\nf 1 2 3\nf 4 5 6\n");
    let run = folder.run("bake m.obj -o m.r32 --out-size 9x9 --error-map e.png");
    assert!(
        run.err.contains("guaranteed bounds") && run.err.contains("36 samples have no ground"),
        "{}",
        run.err
    );
    let mut reader = png::Decoder::new(std::io::Cursor::new(folder.get("e.png"))).read_info().unwrap();
    let mut pixels = [0; 3 * 81];
    reader.next_frame(&mut pixels).unwrap();
    let pixel = |[column, row]: [usize; 2]| pixels.as_chunks::<3>().0[9 * row + column];
    assert_eq!([[7, 0], [1, 1], [8, 8]].map(pixel), [[255; 3], [15, 65, 170], [110; 3]]);
}

#[test]
fn no_pinhole_at_a_vertex_shows_the_layer_beneath() {
    let folder = Folder::new();
    let Some(folder) = folder.borrow("subdivision/real/car.obj") else { return };
    // The bonnet is smooth here, and a quarter of a unit over the chassis.
    folder.out("bake car.obj --subdivide 2 --up z -o car.r32 --out-size 112x257 --tile 8 --only 6,24");
    let sidecar = folder.sidecar("car_x6_y24.r32");
    assert!(sidecar["is_bound"] == true && sidecar["max_above"].as_f64().unwrap() < 0.001, "{sidecar:#}");
}

#[test]
fn filled_holes_leave_no_ground_uncovered() {
    let folder = with_land();
    folder.out("bake land.asc -o map.r16 --out-size 40x30 --fit above --fill-holes");
    assert_eq!(folder.field("map.r16").triangles().count(), 2 * 39 * 29);
    folder.assert_certified("land.asc", "map.r16");
}

#[test]
fn bad_bakes_are_named_and_write_nothing() {
    let folder = Folder::new();
    for (flags, code, message) in [
        ("-o s.csv", 1, "also an input"),
        ("-o a.jpg", 2, "must end in"),
        ("-o a.png --error-map ./a.png", 2, "the same file"),
        ("-o a.r16 --only 0,0", 2, "--tile"),
        ("-o a.r16 --bounds 5,5,6,6", 1, "check --bounds"),
        ("-o a.r16 --out-range 1,2", 1, "runs from 0 to 4"),
        ("-o a.r16 --out-size 100000x100000", 1, "--tile"),
        ("-o a.r16 --out-spacing 90", 1, "the source is just 1 across"),
        ("-o missing/a.r16", 1, "cannot be written"),
    ] {
        folder.fails(&format!("bake s.csv {flags}"), code, message);
    }
    assert_eq!(folder.names(), ["s.csv"]);
}
