//! What has been released keeps working. `tools/api/run` does the same for the library's API.

use std::path::Path;

use serde_json::Value;

use crate::Folder;

fn with_released_bakes() -> Folder {
    let folder = Folder::new();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/bakes").read_dir().unwrap() {
        let entry = entry.unwrap();
        folder.put(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    folder
}

/// The file, the checksum of its triangles, and the arguments that baked it.
fn bakes() -> Vec<[&'static str; 3]> {
    let lines = include_str!("../released/bakes.txt").lines().skip(1);
    let bakes: Vec<_> = lines.map(|line| Vec::from_iter(line.splitn(3, ' ')).try_into().unwrap()).collect();
    assert!(bakes.len() >= 20);
    bakes
}

#[test]
fn files_that_a_release_baked_are_the_same_triangles_in_the_same_place() {
    let folder = with_released_bakes();
    for [file, checksum, _] in bakes() {
        let mut crc = flate2::Crc::new();
        crc.update(folder.out(&format!("mesh {file}")).as_bytes());
        assert_eq!(format!("{:08x}", crc.sum()), checksum, "{file}");
    }
}

#[test]
fn same_bake_writes_the_same_heights_and_sidecar_unless_those_were_wrong() {
    let (released, today) = (with_released_bakes(), with_released_bakes());
    for [file, _, arguments] in bakes() {
        std::fs::remove_file(today.path(file)).unwrap();
        today.out(&format!("bake {arguments} --backend cpu"));
        // Since numerics version 3 a fit has a cap, and these engines get the cells and the layout that they need.
        if ["--fit", "--for godot", "--for isaac-lab"].iter().any(|flag| arguments.contains(flag)) {
            continue;
        }
        // The recipe names the version, and a compressor may choose other bytes.
        let [before, after] = [&released, &today].map(|folder| {
            let mut sidecar: Value = serde_json::from_slice(&folder.get(&format!("{file}.json"))).unwrap();
            (sidecar["recipe"], sidecar["crc32"]) = (Value::Null, Value::Null);
            (sidecar.to_string(), folder.out(&format!("mesh {file}")))
        });
        assert_eq!(after, before, "{file}");
    }
}

#[test]
fn every_command_has_the_flags_that_are_listed_for_it() {
    let (folder, listing) = (Folder::new(), include_str!("../released/flags.txt"));
    for (command, flags) in listing.lines().map(|line| line.split_once(' ').unwrap()) {
        let help = folder.out(&format!("{command} -h"));
        let declared = help.lines().filter(|line| line.len() - line.trim_start().len() <= 6);
        let found =
            declared.flat_map(|line| line.split_whitespace().take_while(|word| word.starts_with('-')));
        assert_eq!(
            Vec::from_iter(found.map(|flag| flag.trim_end_matches(','))).join(" "),
            flags,
            "{command}"
        );
    }
    let help = folder.out("follow -h");
    assert!(help.rfind("<TERRAIN>") < help.find("Model:"), "{help}");
}

#[test]
fn wgsl_library_has_every_released_declaration() {
    use trueground::wgsl::Library;
    for library in [Library::grid(), Library::mesh(), Library::world(), Library::any().with_soft_float()] {
        let source = Vec::from_iter(library.with_collisions().source().split_whitespace()).join(" ");
        for declaration in include_str!("../released/wgsl.txt").lines() {
            assert!(source.contains(declaration), "{declaration}");
        }
    }
}
