//! Axes, scales and map coordinates.

use approx::assert_abs_diff_eq;
use serde_json::json;
use trueground::Anchor;
use trueground::io::{MeshOptions, parse_cage, parse_mesh};

use super::cages::assert_uvs_follow;
use super::ply::ascii_ply;
use super::{Gltf, mesh, upward};

fn options(z_up: bool, scale: Option<f64>, offset: Option<f64>) -> MeshOptions {
    let mut options = MeshOptions::default();
    (options.z_up, options.height_scale, options.height_offset) = (z_up, scale, offset);
    options
}

#[test]
fn z_up_is_a_rotation_and_a_negative_scale_keeps_the_front() {
    let obj = b"v 0 0 1\nv 2 0 1\nv 0 3 2\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";
    let turned = parse_mesh(obj, "a.obj", &options(true, None, None)).unwrap();
    assert_eq!(turned.vertices(), [[0.0, 1.0, 0.0], [2.0, 1.0, 0.0], [0.0, 2.0, -3.0]]);
    assert_eq!((turned.anchor(), upward(&turned)), (Anchor::north_up([0.0; 2]), vec![6.0]));

    let mirror = options(true, Some(-2.0), Some(10.0));
    let mirrored = parse_mesh(obj, "a.obj", &mirror).unwrap();
    assert_eq!(mirrored.vertices(), [[0.0, 8.0, 0.0], [2.0, 8.0, 0.0], [0.0, 6.0, -3.0]]);
    assert_eq!(mirrored.triangles(), [[0, 2, 1]]);
    let cage = parse_cage(obj, "a.obj", &mirror).unwrap();
    assert_eq!((cage.positions(), cage.faces().next()), (mirrored.vertices(), Some(&[0, 2, 1][..])));
    assert_uvs_follow(&cage, |[x, _, z]| [x / 2.0, z / -3.0]);

    let error = parse_mesh(obj, "a.obj", &options(false, Some(f64::NAN), None)).unwrap_err();
    assert!(error.to_string().contains("`height_scale` is NaN"), "{error}");
}

#[test]
fn map_coordinates_keep_their_digits_whatever_unused_vertices_hold() {
    let vertices =
        ["500000.125 5000000.0625 2000.5", "500030.125 5000000.0625 2001", "500000.125 5000030.0625 2002"];
    let ply = ascii_ply("x y z", &[&vertices[..], &["0 0 0", "nan nan nan"]].concat(), &["3 0 1 2"]);
    let obj = format!("v {}\nv 0 0 0\nf 1 2 3\n", vertices.join("\nv "));
    let glb = Gltf::new(&[[0.0, 0.0, 2000.5], [30.0, 0.0, 2001.0], [0.0, 30.0, 2002.0]])
        .with("nodes", json!([{ "mesh": 0, "translation": [500_000.125, 5_000_000.062_5, 0] }]));
    for bytes in [ply.into_bytes(), obj.into_bytes(), glb.glb()] {
        let mesh = parse_mesh(&bytes, "-", &options(true, None, None)).unwrap();
        let [x, y, z] = mesh.vertices()[2];
        assert_eq!((mesh.anchor().to_map([x, z]), y), ([500_000.125, 5_000_030.062_5], 2002.0));
        let cage = parse_cage(&bytes, "-", &options(true, None, None)).unwrap();
        assert_eq!((cage.anchor(), cage.elevation()), (Anchor::north_up([500_015.0, 5_000_015.0]), 2001.0));
        assert_eq!(cage.positions()[2], [x, 1.0, z]);
    }
    let y_up = mesh("v 5000000.125 9000 3\nv 5000001 9000 3\nv 5000001 9000 4\nf 1 2 3\n", "a.obj");
    assert_eq!((y_up.anchor(), y_up.vertices()[0]), (Anchor::at([5_000_001.0, 0.0]), [-0.875, 9000.0, 3.0]));
}

#[test]
fn map_in_degrees_keeps_its_digits() {
    let obj = b"v 7.6581 45.9763 4478\nv 7.6591 45.9763 4000\nv 7.6581 45.9773 4100\nf 1 2 3\n";
    let mesh = parse_mesh(obj, "a.obj", &options(true, None, None)).unwrap();
    let [x, _, z] = mesh.vertices()[0];
    assert_abs_diff_eq!(mesh.anchor().to_map([x, z])[..], [7.6581, 45.9763][..], epsilon = 1e-10);
}
