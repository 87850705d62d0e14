//! World files.

use serde_json::{Value, json};

use super::level;
use crate::Folder;

/// A square of side 2 about zero, which rises along x from 0 to 2.
const RAMP: &str = "v -1 0 -1\nv -1 0 1\nv 1 2 1\nv 1 2 -1\nf 1 2 3 4\n";

impl Folder {
    fn world(&self, name: &str, parts: Value) -> &Self {
        self.nested(&format!("{name}.world.json"), json!({"format": 1, "parts": parts}).to_string())
    }
}

#[test]
fn part_is_scaled_then_turned_then_moved_in_the_axes_of_its_world() {
    let folder = Folder::new();
    folder.put("ramp.obj", RAMP).put("map.asc", level([9, 9], [500.0, 700.0], -5.0));
    let ramp = |translation, rotation, scale| json!({"file": "ramp.obj", "translation": translation, "rotation": rotation, "scale": scale});
    // A quarter turn about the up axis takes +x to −z, or to +y.
    folder
        .world("y", json!([{"file": "s.csv", "spacing": [8, 8]}, ramp([4, 10, 4], [0, 1, 0, 1], [2, 3, 1])]));
    assert_eq!(
        folder.ask("y.world.json --part", "4,3 7,7 9,9"),
        ["14.5,ok,ramp.obj,", "3.5,ok,s.csv,", ",outside,,"]
    );
    folder.world(
        "z",
        json!([{"file": "map.asc", "name": "map"}, ramp([504, 704, 10], [0, 0, 1, 1], [2, 1, 3])]),
    );
    assert_eq!(folder.ask("z.world.json --part", "504,705 507,707"), ["14.5,ok,ramp.obj,", "-5,ok,map,"]);
    assert_eq!(folder.ask("z.world.json --step 0", "504,705,0"), ["-5,ok"]);
    assert_eq!(folder.out("mesh z.world.json").matches("\nf ").count(), 8 * 8 * 2 + 2);

    // The inner world has Y up, and its (4, 3) is (4, −3) with Z up.
    folder.world("in/outer", json!([{"file": "../map.asc"}, {"file": "../y.world.json", "name": "yard", "translation": [100, 0, 1], "rotation": [0, 0, 1, 0], "scale": [1, 2, 1]}]));
    assert_eq!(
        folder.ask("in/outer.world.json --part", "96,6 93,14"),
        ["15.5,ok,yard/ramp.obj,", "4.5,ok,yard/s.csv,"]
    );
    folder.world("y", json!([ramp([0, 0, 0], [0, 1, 0, 3], [1, 1, 1])])).fails(
        "info in/outer.world.json",
        1,
        "would shear it",
    );
}

#[test]
fn each_part_is_turned_upright_from_its_own_axes() {
    let folder = Folder::with_land();
    folder.put("ramp.obj", "v 0 0 0\nv 2 0 0\nv 0 2 2\nf 1 2 3\n");
    folder.world("a", json!([{"file": "ramp.obj", "up": "z", "height_scale": 2}]));
    assert_eq!(folder.ask("a.world.json", "0.25,-1.5"), ["3,ok"]);
    folder.put(
        "b.world.json",
        "\u{feff}{\"format\": 1.0, \"up\": \"y\", \"parts\": [{\"file\": \"land.asc\"}]}",
    );
    assert_eq!(folder.ask("b.world.json", "500011,-4000012"), folder.ask("land.asc", "500011,4000012"));

    // Rows that run along +y are the same triangles beside a mesh, with an odd and an even number of them.
    for file in ["s.csv", "land.csv"] {
        let grid = json!({"file": file, "up": "z", "diagonal": "checker-even"});
        folder.world("c", json!([grid, {"file": "ramp.obj", "translation": [-9, 0, 0]}]));
        let [ours, theirs] = ["c.world.json", &format!("{file} --diagonal checker-even")]
            .map(|name| folder.ask(&format!("{name} --up z"), "0.25,0.5"));
        let [ours, theirs] =
            [ours, theirs].map(|rows| rows[0].strip_suffix(",ok").unwrap().parse::<f32>().unwrap());
        assert!((ours - theirs).abs() < 1e-5, "{file}: {ours} and {theirs}");
    }
}

#[test]
fn world_in_degrees_is_placed_in_degrees_and_its_meshes_keep_their_metres() {
    let folder = Folder::new();
    folder.put("N00E020.hgt", [0, 1].repeat(4)).put("N00E021.hgt", [0, 1].repeat(4)).put("ramp.obj", RAMP);
    let ramp = json!({"file": "ramp.obj", "translation": [21.5, 0.5, 10], "scale": [1000, 1000, 1]});
    folder.world("a", json!([{"file": "N00E020.hgt"}, {"file": "N00E021.hgt"}, ramp]));
    assert_eq!(folder.ask("a.world.json", "21.5,0.5 21.51,0.5 20.2,0.3"), ["11,ok", "1,ok", "1,ok"]);
    folder.world("a", json!([{"file": "N00E020.hgt", "rotation": [0, 0, 1, 1]}])).fails(
        "info a.world.json",
        1,
        "cannot be turned",
    );
}

#[test]
fn file_that_is_placed_many_times_is_read_once() {
    let folder = Folder::new();
    let parts = |step: f64| {
        (0..300).map(|k| json!({"file": "s.csv", "translation": [step * f64::from(k), k, 0]})).collect()
    };
    for step in [3.0, 3.001953125] {
        folder.world("a", parts(step)).put("p.csv", format!("{},0.5", 256.0 * step + 0.5));
        let run = folder.run("height a.world.json p.csv");
        assert!(
            run.out.ends_with(",258,ok\n") && run.err.contains("300; tiles were read 0 times"),
            "{}{}",
            run.out,
            run.err
        );
    }
}

#[test]
fn fault_in_a_world_file_is_named_with_its_place() {
    let folder = Folder::new();
    folder.put("ramp.obj", RAMP);
    for (part, message) in [
        (
            json!({"file": "s.csv", "translaton": [0, 0, 0]}),
            "a.world.json: parts[1]: there is no key \"translaton\"; is it \"translation\"?",
        ),
        (json!({"file": "s.csv", "layout": {"row": "+z"}}), "is it \"rows\"?"),
        (json!({"file": "s.csv", "scale": [1, 0, 1]}), "the scale is"),
        (json!({"file": "s.csv", "rotation": [0, 0, 0]}), "\"rotation\""),
        (json!({"file": "s.csv", "subdivide": 1}), "\"subdivide\" is for meshes"),
        (json!({"file": "ramp.obj", "spacing": [1, 1]}), "\"spacing\" is for heightmaps"),
        (json!({"file": "ramp.obj", "translation": [1e300, 0, 0]}), "ramp.obj would lie at"),
        (json!({"file": "gone.obj"}), "gone.obj: No such file"),
        (json!({"name": "s.csv"}), "it has no \"file\""),
        (json!({"file": "."}), "it has no tiles"),
        (json!({"file": "./a.world.json"}), "a.world.json: it includes itself"),
    ] {
        folder.world("a", json!([{"file": "s.csv"}, part])).fails("info a.world.json", 1, message);
    }
    folder.fails("info a.world.json --spacing 2", 2, "takes no --spacing");
    folder.put("a.world.json", r#"{"format": 2}"#).fails("info a.world.json", 1, "its format is 2");

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a.world.json", folder.path("link.world.json")).unwrap();
        folder.world("a", json!([{"file": "b.world.json"}])).world("b", json!([{"file": "link.world.json"}]));
        folder.fails("info a.world.json", 1, "b.world.json: parts[0]: link.world.json: it includes itself");
    }
}

#[test]
fn small_files_that_multiply_are_refused_at_once() {
    let folder = Folder::new();
    for (name, copies, depth, message) in [
        ("deep", 1, 17, "nested over 16 deep"),
        ("wide", 100, 12, "over 1,048,576 parts"),
        ("piled", 20, 3, "each touch over 256 others"),
    ] {
        for level in 0..depth {
            let file =
                if level + 1 == depth { "s.csv".into() } else { format!("{name}{}.world.json", level + 1) };
            folder.world(&format!("{name}{level}"), vec![json!({"file": file}); copies].into());
        }
        folder.fails(&format!("info {name}0.world.json"), 1, message);
    }
    assert_eq!(folder.ask("deep1.world.json", "1,1"), ["4,ok"]);
}
