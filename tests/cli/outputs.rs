//! Whatever goes wrong, existing files stay as they were and no other is left behind.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::{Folder, Run, finish};

/// Each command that reads a terrain or a cage, `IN`, and writes `OUT` with this extension.
const WRITERS: [(&str, &str); 12] = [
    ("info IN -o OUT", "txt"),
    ("height IN p.csv -o OUT", "csv"),
    ("height IN p.csv -o OUT", "npy"),
    ("clamp IN p.csv -o OUT", "tsv"),
    ("cast IN rays.csv -o OUT", "csv"),
    ("follow IN path.csv --model camera -o OUT", "csv"),
    ("follow IN path.csv --model camera --plot OUT", "svg"),
    ("doctor IN p.csv -o OUT", "txt"),
    ("mesh IN -o OUT", "glb"),
    ("subdivide IN --levels 1 -o OUT", "obj"),
    ("bake IN --out-size 3x3 -o OUT", "r16"),
    ("bake IN --out-size 3x3 -o map.r32 --error-map OUT", "png"),
];

/// Its ground is so narrow that a plot of it is quickly drawn.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.put("floor.obj", "v 0 0 0\nv 0 0 1\nv 900 0 1\nv 900 0 0\nf 1 2 3 4\n").put("p.csv", "1,0,1\n");
    folder.put("rays.csv", "1,1,1,1,-1,1\n").put("path.csv", "0,0,0\n1,1,1\n");
    folder
}

fn line(template: &str, input: &str, output: &str) -> String {
    template.replace("IN", input).replace("OUT", output)
}

impl Folder {
    fn contents(&self) -> BTreeMap<OsString, Option<Vec<u8>>> {
        let entries = fs::read_dir(self.path("")).unwrap().map(Result::unwrap);
        entries.map(|entry| (entry.file_name(), fs::read(entry.path()).ok())).collect()
    }

    /// `tg` is the command.
    fn shell(&self, script: &str) -> Run {
        let script = format!("tg() {{ \"$0\" \"$@\"; }}; {script}");
        let arguments = ["-c", &script, env!("CARGO_BIN_EXE_trueground")];
        finish(Command::new("sh").args(arguments).current_dir(self.path("")))
    }

    #[track_caller]
    fn fails_harmlessly(&self, script: &str, code: i32, message: &str) {
        let (before, run) = (self.contents(), self.shell(script));
        assert!(run.code == code && run.err.contains(message), "{script}: exit {}: {}", run.code, run.err);
        assert!(self.contents() == before, "{script} left {:?}", self.contents().keys());
    }
}

#[test]
fn a_full_disk_harms_no_file() {
    let others = [("sphere --levels 1 -o OUT", "glb"), ("clamp IN p.csv -o o.csv --plot OUT", "png")];
    for (template, extension) in WRITERS.into_iter().chain(others) {
        let (folder, name) = (folder(), format!("out.{extension}"));
        folder.put(&name, "precious").put(&format!("{name}.json"), "{}");
        let script = format!("ulimit -f 0; tg {}", line(template, "floor.obj", &name));
        folder.fails_harmlessly(&script, 1, "File too large");
    }
    if cfg!(target_os = "linux") {
        folder().fails_harmlessly("tg height s.csv p.csv -o /dev/full", 1, "/dev/full: No space left");
        let script = "tg follow s.csv path.csv --model camera --plot side.svg > /dev/full";
        folder().fails_harmlessly(script, 1, "standard output: No space left");
    }
}

#[test]
fn a_bake_keeps_its_old_pair_if_there_is_room_for_just_one_of_the_new() {
    let folder = folder();
    folder.out("bake s.csv -o map.r16");
    // The limit is 512 bytes, which the sidecar passes; then 2,048, which only the heightmap does.
    folder.fails_harmlessly(
        "ulimit -f 1; tg bake s.csv --out-size 3x3 -o map.r16",
        1,
        "map.r16.json: File too large",
    );
    folder.fails_harmlessly(
        "ulimit -f 4; tg bake s.csv --out-size 65x65 -o map.r16",
        1,
        "map.r16: File too large",
    );
}

#[test]
fn bad_input_and_bad_places_harm_no_file() {
    let folder = folder();
    folder.put("out.csv", "precious").put("bad.csv", "x,z\n0,0\n0,zero\n");
    symlink("circle", folder.path("circle")).unwrap();
    for (script, message) in [
        ("tg height s.csv bad.csv -o out.csv", "bad.csv: line 3, column \"z\": \"zero\" is not a number"),
        ("tg height s.csv p.csv -o nowhere/out.csv", "nowhere/out.csv: cannot be written"),
        ("tg height s.csv p.csv -o nowhere/", "cannot be written"),
        ("tg height s.csv p.csv -o .", "cannot be written"),
        ("tg height s.csv p.csv -o circle", "cannot be written"),
        ("chmod a-w out.csv; tg height s.csv p.csv -o out.csv", "read-only"),
    ] {
        folder.fails_harmlessly(script, 1, message);
    }
}

#[test]
fn the_terrain_is_never_written_over_under_any_name() {
    for (template, extension) in WRITERS.into_iter().chain([("clamp IN p.csv --plot OUT", "png")]) {
        let (folder, [soft, hard]) = (folder(), ["soft", "hard"].map(|stem| format!("{stem}.{extension}")));
        symlink("floor.obj", folder.path(&soft)).unwrap();
        fs::hard_link(folder.path("floor.obj"), folder.path(&hard)).unwrap();
        for name in [soft, hard] {
            folder.fails_harmlessly(
                &format!("tg {}", line(template, "floor.obj", &name)),
                1,
                "also an input",
            );
        }
    }
}

#[test]
fn nor_is_a_table_a_sidecar_or_a_buffer() {
    let folder = folder();
    folder.put("s.csv.json", r#"{"format": 1}"#);
    folder.put("a model.bin", bytemuck::cast_slice(&[0f32, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0])).put(
        "model.gltf",
        r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "a%20model.bin", "byteLength": 36}]}"#,
    );
    symlink("s.csv.json", folder.path("map.r16.json")).unwrap();
    for script in [
        "tg height s.csv p.csv -o ./p.csv",
        "tg height s.csv - -o p.csv < p.csv",
        "tg height s.csv p.csv >> p.csv",
        "tg height s.csv p.csv -o /dev/stdout >> p.csv",
        "tg cast s.csv rays.csv -o rays.csv",
        "tg follow s.csv path.csv --model car -o path.csv",
        "tg doctor s.csv p.csv -o p.csv",
        "tg info s.csv --json -o s.csv.json",
        "tg bake s.csv -o map.r16",
        "tg bake model.gltf -o 'a model.bin'",
    ] {
        folder.fails_harmlessly(script, 1, "also an input");
    }
}

#[test]
fn two_outputs_cannot_be_one_file() {
    let folder = folder();
    symlink("new.svg", folder.path("link.csv")).unwrap();
    for script in [
        "tg clamp s.csv p.csv -o new.png --plot ./new.png",
        "tg follow s.csv path.csv --model car -o link.csv --plot new.svg",
        "tg bake s.csv -o new.png --error-map \"$PWD/new.png\"",
    ] {
        folder.fails_harmlessly(script, 2, "two outputs name the same file");
    }
}

#[test]
fn links_and_redirections_are_written_through() {
    let folder = folder();
    symlink("new.obj", folder.path("link.obj")).unwrap();
    folder.out("mesh s.csv -o link.obj");
    assert!(folder.path("link.obj").is_symlink() && folder.get("new.obj").starts_with(b"v 0 0 0"));
    folder.shell("echo earlier > log; tg mesh s.csv -o /dev/stdout >> log");
    assert!(folder.get("log").starts_with(b"earlier\nv 0 0 0"));
}

#[test]
fn a_closed_pipe_is_no_error_and_files_are_still_finished() {
    for (line, files) in [
        ("info s.csv", &[][..]),
        ("completions bash", &[]),
        ("mesh s.csv", &[]),
        ("height floor.obj --random 50000 --verify off", &[]),
        ("height floor.obj --random 50000 --verify off -o - --plot long.png", &["long.png"]),
        ("height floor.obj p.csv --plot short.png", &["short.png"]),
        ("follow s.csv path.csv --model camera --plot side.svg", &["side.svg"]),
        ("bake s.csv --for unity -o map.raw", &["map.raw", "map.raw.json"]),
    ] {
        // Its reader is dropped at once.
        let (folder, (_, pipe)) = (folder(), std::io::pipe().unwrap());
        let (before, run) = (folder.contents(), finish(folder.command(line).stdout(pipe)));
        assert!(run.code == 0 && !run.err.contains("error:"), "{line}: {}", run.err);
        let new: Vec<_> = folder.contents().into_keys().filter(|name| !before.contains_key(name)).collect();
        assert_eq!(new, files, "{line}");
    }
}

#[test]
fn a_signal_harms_no_file() {
    // A bake has nothing open while it reads.
    let writers = WRITERS.into_iter().filter(|(template, _)| !template.starts_with("bake"));
    // HUP, QUIT, ABRT, USR1, ALRM, XCPU and the first of real time.
    let rare = [1, 3, 6, 10, 14, 24, 34]
        .map(|signal| (WRITERS[0], signal))
        .into_iter()
        .filter(|_| cfg!(target_os = "linux"));
    for ((template, extension), signal) in writers.flat_map(|writer| [(writer, 2), (writer, 15)]).chain(rare)
    {
        let (folder, name) = (folder(), format!("out.{extension}"));
        let before = folder.put(&name, "precious").contents();
        // The command waits for ground that never comes, with its output open.
        // Whatever runs the tests may have it ignore some signals, as `nohup` does.
        let plain = if signal == 2 || signal == 15 { "" } else { "env --default-signal" };
        let script = format!("ulimit -c 0 && exec {plain} \"$0\" {}", line(template, "-", &name));
        let mut command = std::process::Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_trueground")]).current_dir(&folder.0);
        let mut waiting = command.stdin(Stdio::piped()).spawn().unwrap();
        let _input = waiting.stdin.take();
        while folder.contents().len() == before.len() && waiting.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        folder.shell(&format!("kill -{signal} {}", waiting.id()));
        assert_eq!(waiting.wait().unwrap().signal(), Some(signal), "{template}");
        assert!(folder.contents() == before, "{template} left {:?}", folder.contents().keys());
    }
}

#[test]
fn a_signal_leaves_each_tile_of_a_bake_with_its_sidecar() {
    let folder = Folder::new();
    let mut baking = folder.command("bake s.csv --out-size 401x401 --tile 2 -o map.r32").spawn().unwrap();
    while !folder.path("map_x3_y0.r32").exists() && baking.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    folder.shell(&format!("kill -TERM {}", baking.id()));
    assert_eq!(baking.wait().unwrap().signal(), Some(15));
    let files = folder.contents();
    for name in files.keys().filter_map(|name| name.to_str()).filter(|&name| name != "s.csv") {
        let tile = name.trim_end_matches(".json");
        assert!(
            folder.get(tile).len() == 4 * 9 && folder.get(&format!("{tile}.json")).ends_with(b"}\n"),
            "{name}"
        );
    }
}
