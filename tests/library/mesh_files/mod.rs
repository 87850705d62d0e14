//! Mesh files: real ones, small ones that each hold a fact, and damaged ones.

mod cages;
mod damaged;
mod frames;
mod gltf;
mod gltf_builder;
mod obj;
mod ply;
mod polygons;
mod stl;

use approx::assert_relative_eq;
use glam::Vec3;
use serde_json::Value;
use trueground::io::{MeshOptions, is_mesh, parse_cage, parse_mesh, read_mesh};
use trueground::{Cage, ErrorKind, TriMesh};

use self::gltf_builder::Gltf;
use self::ply::ply;
use self::stl::{ascii_stl, binary_stl};
use crate::common::shared;
use crate::gzip::gzip;

/// Its triangles face up.
const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
const HALVES: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];
const SQUARE_OBJ: &str = "# a floor\no floor\nv 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nf -4 -3 \\\n -2 -1\n";

fn mesh(bytes: impl AsRef<[u8]>, name: &str) -> TriMesh {
    parse_mesh(bytes.as_ref(), name, &MeshOptions::default()).unwrap()
}

fn cage(bytes: impl AsRef<[u8]>, name: &str) -> Cage {
    parse_cage(bytes.as_ref(), name, &MeshOptions::default()).unwrap()
}

#[track_caller]
fn refused(bytes: impl AsRef<[u8]>, name: &str, words: &str) -> ErrorKind {
    let error = parse_mesh(bytes.as_ref(), name, &MeshOptions::default()).unwrap_err();
    assert!(error.to_string().starts_with(name) && error.to_string().contains(words), "{error}");
    error.kind()
}

#[track_caller]
fn assert_square(mesh: &TriMesh) {
    assert_eq!((mesh.vertices(), mesh.triangles()), (&SQUARE[..], &HALVES[..]));
}

/// Twice the area of each triangle as seen from above, and negative from below.
fn upward(mesh: &TriMesh) -> Vec<f64> {
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| Vec3::from(mesh.vertices()[vertex as usize]).as_dvec3());
        (b - a).cross(c - a).y
    };
    mesh.triangles().iter().map(area).collect()
}

fn floats<const N: usize>(items: &[[f32; N]]) -> Vec<u8> {
    items.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn squares() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("a.obj", SQUARE_OBJ.into()),
        ("a.gltf", Gltf::square().embedded().into()),
        ("a.glb", Gltf::square().glb()),
        ("a.ply", ply("ascii", "\n")),
        ("a.ply", ply("ascii", "\r\n")),
        ("a.ply", ply("binary_little_endian", "\r\n")),
        ("a.ply", ply("binary_big_endian", "\n")),
        ("a.stl", binary_stl()),
        ("a.stl", ascii_stl().into()),
    ]
}

#[test]
fn real_meshes_have_the_expected_triangles_bounds_and_area() {
    let Some(folder) = shared("data") else { return };
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let expected = expected["meshes"].as_object().unwrap();
    assert_eq!(std::fs::read_dir(folder.join("meshes")).unwrap().count(), expected.len());
    for (name, facts) in expected {
        let path = folder.join("meshes").join(name);
        let mesh = read_mesh(&path, &MeshOptions::default()).unwrap();
        assert!(is_mesh(&std::fs::read(path).unwrap(), "-"), "{name}");
        assert_eq!(facts["triangle_count"], mesh.triangles().len(), "{name}");
        for (corner, found) in ["min", "max"].into_iter().zip(mesh.bounds()) {
            let wanted: [f32; 3] = serde_json::from_value(facts["bbox"][corner].clone()).unwrap();
            assert_relative_eq!(found[..], wanted[..], epsilon = 1e-7, max_relative = 1e-6);
        }
        let (key, share) =
            if name == "nav_test.obj" { ("surface_area_assimp", 1e-3) } else { ("surface_area", 1e-6) };
        assert_relative_eq!(mesh.area(), facts[key].as_f64().unwrap(), max_relative = share);
    }
}

#[test]
fn every_format_gives_the_same_square_named_piped_or_gzipped() {
    for (name, bytes) in squares() {
        let zipped = gzip(&bytes);
        for (name, bytes) in [
            (name, &bytes),
            ("-", &bytes),
            (&format!("{name}.gz").to_uppercase(), &zipped),
            ("a.gz", &zipped),
        ] {
            assert!(is_mesh(bytes, name), "{name}");
            assert_square(&mesh(bytes, name));
            assert_eq!(cage(bytes, name).positions(), SQUARE);
        }
    }
}

#[test]
fn text_formats_give_the_same_square_however_they_were_saved() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let gltf = Gltf::square().embedded().replace(",\"", ",\n\"");
    let ply = String::from_utf8(ply("ascii", "\n")).unwrap();
    for (name, text) in [("a.obj", SQUARE_OBJ), ("a.ply", &ply), ("a.stl", &ascii_stl()), ("a.gltf", &gltf)] {
        let mut texts = vec![
            format!("\u{feff}{text}"),
            format!("\u{feff}{}", text.replace('\n', "\r")),
            format!("\n  {}", text.replace('\n', " \r\n\t")),
            text.replace(' ', "\t "),
            text.trim_end().into(),
        ];
        if name != "a.gltf" {
            texts.extend([
                text.to_uppercase(),
                text.replace(" 0 0\n", " 0,0 +0,000E+00\n"),
                format!("{text}\x1a"),
            ]);
        }
        let wide = [utf16(text, u16::to_le_bytes), utf16(text, u16::to_be_bytes)];
        for bytes in texts.into_iter().map(Vec::from).chain(wide) {
            assert!(is_mesh(&bytes, "-"), "{}", bytes.escape_ascii());
            assert_square(&mesh(&bytes, name));
        }
    }
}

#[test]
fn heightmaps_are_never_taken_for_meshes() {
    // 22 x 22 bytes is also the length of an STL with 8 facets.
    let like_stl = |level: u8| [&[level; 80][..], &[8, 0, 0, 0], &[level; 400]].concat();
    let texts =
        ["", "1,2\n3,4\n", "# v 1 2 3\n1 2\n", "v,f\n1,2\n", "solid\n1,2\n", "ply\n1\n", "glTFglTF", "{{{{"];
    for bytes in texts.map(Vec::from).into_iter().chain([0, 7, 63].map(like_stl)).chain([vec![0; 84]]) {
        assert!(!is_mesh(&bytes, "-"), "{bytes:?}");
    }
    for (_, bytes) in squares() {
        assert!(["a.R16", "a.raw", "a.csv"].iter().all(|name| !is_mesh(&bytes, name)));
    }
    let Some(folder) = shared("data/heightmaps") else { return };
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let bytes = std::fs::read(&path).unwrap();
        assert!(!is_mesh(&bytes, &path) && !is_mesh(&bytes, "-"), "{path:?}");
    }
}
