//! Small files that claim to be huge are refused, with no more than 1 GB of address space to do it in.

#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::{Value, json};

use crate::gzip::gzip;
use crate::tiffs::{BANDS, COMPRESSION, HEIGHT, STRIP_BYTES, WIDTH, tiff};
use crate::{Folder, finish, npy};

#[track_caller]
fn refused_in(folder: &Folder, line: &str, message: &str) {
    refused_within(1_000_000, folder, line, message);
}

#[track_caller]
fn refused_within(kilobytes: u32, folder: &Folder, line: &str, message: &str) {
    let mut command = Command::new("sh");
    let script = format!("ulimit -v {kilobytes} && exec \"$0\" {line}");
    let run = finish(command.args(["-c", &script, env!("CARGO_BIN_EXE_trueground")]).current_dir(&folder.0));
    assert!(run.code == 1 && run.err.contains(message), "{line}: exit {}: {}", run.code, run.err);
}

#[track_caller]
fn refused(name: &str, content: impl AsRef<[u8]>, message: &str) {
    refused_in(Folder::new().put(name, content), &format!("info {name}"), message);
}

/// Long enough for its claim to be possible, so that only the memory stands in the way.
fn padded(mut file: Vec<u8>) -> Vec<u8> {
    file.resize(1 << 20, 0);
    file
}

fn baked(name: &str) -> Vec<u8> {
    let folder = Folder::new();
    folder.out(&format!("bake s.csv -o {name}"));
    folder.get(name)
}

fn position_after(file: &[u8], name: &[u8]) -> usize {
    file.windows(name.len()).position(|window| window == name).unwrap() + name.len()
}

#[test]
fn text_grids_and_arrays() {
    let grid =
        |side: u32| format!("ncols {side}\nnrows {side}\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 3\n");
    refused("a.asc", grid(40_000), "ends after 3");
    refused("a.asc", grid(50_000), "beyond the limits");
    for order in ["False", "True"] {
        let header = format!("{{'descr': '<f8', 'fortran_order': {order}, 'shape': (40000, 40000), }}");
        refused("a.npy", npy(&header, &[0; 64]), "cut short");
    }
}

#[test]
fn raw_files() {
    let folder = Folder::new();
    folder.put("a.r16", [0; 8]).put("N00E000.hgt", [0; 8]);
    refused_in(&folder, "info a.r16 --size 40000x40000", "--size says 40000x40000");
    refused_in(&folder, "info N00E000.hgt --size 4000000000x4000000000", "--size says");
    folder.put("a.r16.json", r#"{"format": 1, "width": 40000, "height": 40000}"#);
    refused_in(&folder, "info a.r16", "its sidecar says 40000x40000");
    folder.put("a.bin", [40_000u32, 40_000, 0].map(u32::to_le_bytes).concat());
    refused_in(&folder, "info a.bin --engine mujoco", "claims 40000 x 40000 samples");
}

#[test]
fn tiffs() {
    let huge = |tag, value| tiff(&[&[(WIDTH, Some(40_000)), (HEIGHT, Some(40_000)), (tag, Some(value))]], "");
    for codec in [1, 5, 8, 32773] {
        refused("a.tif", huge(COMPRESSION, codec), "cannot hold 40000 x 40000 pixels");
        refused("a.tif", padded(huge(COMPRESSION, codec)), "no memory for 1,600,000,000 samples");
    }
    refused("a.tif", huge(STRIP_BYTES, 0), "leave out nearly all of 40000 x 40000 pixels");
    refused("a.tif", padded(huge(STRIP_BYTES, 0)), "no memory for 1,600,000,000 samples");
    let bands = tiff(&[&[(WIDTH, Some(10_000)), (BANDS, Some(65_535))]], "");
    refused("a.tif", padded(bands), "no memory for a strip or tile");
}

#[test]
fn pngs() {
    let mut png = baked("s.png");
    png[16..24].copy_from_slice(&[20_000u32; 2].map(u32::to_be_bytes).concat());
    let mut checksum = flate2::Crc::new();
    checksum.update(&png[12..29]);
    png[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
    refused("a.png", &png, "cannot hold 20000 x 20000 pixels");
    refused("a.png", padded(png), "no memory for 400,000,000 samples");
}

#[test]
fn exrs() {
    let claiming = |last: [u32; 2]| {
        let mut exr = baked("s.exr");
        let corner = position_after(&exr, b"dataWindow") + 19;
        exr[corner..][..8].copy_from_slice(&last.map(u32::to_le_bytes).concat());
        // The number of blocks is optional, and would give the claim away.
        let name = position_after(&exr, b"chunkCount");
        exr[name - 1] = b'_';
        exr
    };
    refused("a.exr", claiming([30_000; 2]), "cannot hold 30001 x 30001 pixels");
    refused("a.exr", padded(claiming([17_000; 2])), "no memory for 289,034,001 samples");
    refused("a.exr", padded(claiming([4_000_000, 20])), "over the limit of 128 MiB");
}

#[test]
fn gzip_of_a_gigabyte_and_a_half() {
    let mut file = gzip(&[0; 1 << 20]).repeat(1500);
    *file.last_chunk_mut().unwrap() = (1500u32 << 20).to_le_bytes();
    refused("a.r16.gz", &file, "no memory for the 1,572,864,000 bytes");
    refused("a.obj.gz", &file, "no memory for the 1,572,864,000 bytes");
}

#[test]
fn obj_ply_and_stl() {
    refused("a.obj", "v 0 0 0\nf 1 1 4000000000\n", "the face uses vertex 4000000000");
    refused("a.stl", [[0; 80].as_slice(), &[0xff; 54]].concat(), "4,294,967,295 facets");
    let ply = |vertices: u32| {
        let header = format!(
            "ply\nformat binary_little_endian 1.0\nelement vertex {vertices}\nproperty char x\nproperty char y\n\
             property char z\nelement face 1\nproperty list uint int vertex_indices\nend_header\n"
        );
        [header.as_bytes(), &[0xff; 64]].concat()
    };
    refused("a.ply", ply(u32::MAX), "4,294,967,295 of element \"vertex\"");
    refused("a.ply", ply(3), "face 0: the file ends here");
}

/// A strip of 10,000 triangles, which the scene holds `nodes` × `primitives` times.
fn copies(nodes: usize, primitives: usize) -> Value {
    json!({
        "asset": { "version": "2.0" },
        "nodes": vec![json!({ "mesh": 0 }); nodes],
        "meshes": [{ "primitives": vec![json!({ "attributes": { "POSITION": 0 }, "mode": 5 }); primitives] }],
        "accessors": [{ "bufferView": 0, "componentType": 5121, "count": 10_002, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 30_006 }],
        "buffers": [{ "byteLength": 30_006, "uri": format!("data:,{}", "abc".repeat(10_002)) }],
    })
}

#[test]
fn gltf_copies() {
    refused("a.gltf", copies(300, 300).to_string(), "the limit is 268,435,456");
    for [nodes, primitives] in [[1, 20_000], [2000, 1], [40, 50]] {
        let folder = Folder::new();
        folder.put("a.gltf", copies(nodes, primitives).to_string());
        refused_in(&folder, "info a.gltf", "there is no memory for its");
        refused_in(&folder, "info a.gltf --subdivide 1", "there is no memory for its");
    }
}

#[test]
fn subdivision_levels() {
    let folder = Folder::new();
    folder.put("a.obj", "v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nf 1 2 3 4\n");
    refused_in(&folder, "info a.obj --subdivide 15", "over the limit of 8 GiB");
    refused_in(&folder, "subdivide a.obj --levels 4000000000 -o b.obj", "32-bit indices");
}

#[test]
fn jobs_that_outgrow_the_memory_end_with_an_error_and_leave_nothing() {
    let folder = Folder::new();
    folder.put("a.obj", "v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nf 1 2 3 4\n").put("a.r8", vec![0; 6000 * 6000]);
    for line in [
        "bake demo --out-size 20000x20000 -o o.r16",
        "subdivide a.obj --levels 12 -o o.glb",
        "mesh a.r8 -o o.glb",
    ] {
        refused_within(600_000, &folder, line, " MB");
    }
    // Nothing asks beforehand for what a file of unknown length takes.
    folder.put("a.obj.gz", gzip(&b"v 0 0 0\n".repeat(1 << 17)).repeat(280));
    refused_in(&folder, "mesh a.obj.gz -o o.glb", "there is no memory for");
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 4);
}

#[test]
fn archives_and_headers() {
    let folder = Folder::new();
    folder.put("a.bil", [0; 8]).put("a.hdr", "ncols 40000\nnrows 40000\nnbits 16\n");
    refused_in(&folder, "info a.bil", "its header describes 3,200,000,000");
    let mut zip = include_bytes!("inputs/grid.zip").to_vec();
    let length = position_after(&zip, b"PK\x01\x02") + 20;
    zip[length..][..4].copy_from_slice(&4_000_000_000u32.to_le_bytes());
    refused("a.zip", zip, "cannot unzip to 4,000,000,000");
}
