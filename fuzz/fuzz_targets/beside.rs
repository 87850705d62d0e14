//! Files that are read with others: companions, headers, archives, VRTs and world files. The input is a list of
//! files, each a name on one line and then its content, with `\n--\n` between them. The first is opened.

#![no_main]

use trueground::io::{HeightmapOptions, WorldFiles, is_world, read_heightfield};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let (mut rest, mut first) = (bytes, None);
    while let Some(end) = rest.iter().position(|&byte| byte == b'\n') {
        let (name, after) = (String::from_utf8_lossy(&rest[..end.min(64)]), &rest[end + 1..]);
        let length = after.windows(4).position(|gap| gap == b"\n--\n").unwrap_or(after.len());
        let content = &after[..length];
        // No file may name one outside the folder.
        let leads_out =
            content.windows(2).any(|pair| matches!(pair, b".." | b"\"/" | b">/" | b"&#" | b"\\u" | b"\\/"));
        let path =
            folder.path().join(format!("a{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), ".")));
        if !(is_world(&path) && leads_out) {
            std::fs::write(&path, content).unwrap();
            first.get_or_insert(path);
        }
        rest = after.get(length + 4..).unwrap_or_default();
    }
    let (Some(path), options) = (first, HeightmapOptions::default()) else { return };
    match is_world(&path) {
        true => _ = WorldFiles::open(&path, &options),
        false => match read_heightfield(&path, &options) {
            Ok(field) => assert!(!field.vertex(field.size().map(|side| side - 1))[1].is_infinite()),
            Err(error) => assert!(error.to_string().starts_with(&*folder.path().to_string_lossy())),
        },
    }
});
