use approx::assert_abs_diff_eq;
use glam::{Quat, Vec3};
use serde_json::{Value, json};
use trueground::ErrorKind;
use trueground::io::{MeshOptions, parse_cage, read_mesh};

use super::{Gltf, SQUARE, assert_square, mesh, refused, upward};

#[test]
fn gltf_nodes_compose_and_mirrored_copies_keep_their_front() {
    let nodes = json!([
        { "translation": [10, 0, 0], "rotation": [0, 0.5, 0, 0.5], "children": [1, 2] },
        { "mesh": 0, "scale": [-2, 1, 1] },
        { "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 5, 3, 1] },
        { "mesh": 0 },
    ]);
    let gltf =
        Gltf::square().with("nodes", nodes).with("scenes", json!([{ "nodes": [3] }, { "nodes": [0] }]));
    assert_square(&mesh(gltf.glb(), "a.glb"));
    let copies = mesh(gltf.with("scene", json!(1)).glb(), "a.glb");
    assert_eq!([copies.vertices()[2], copies.vertices()[6]], [[11.0, 0.0, 2.0], [14.0, 5.0, -1.0]]);
    assert_eq!(upward(&copies), [2.0, 2.0, 1.0, 1.0]);
}

#[test]
fn gltf_rotation_about_a_slanted_axis_agrees_with_glam() {
    let (rotation, corners) = (Quat::from_xyzw(1.0, -2.0, 3.0, 4.5).normalize(), Vec3::AXES);
    let nodes = json!([{ "mesh": 0, "rotation": rotation.to_array(), "scale": [2, 3, 4] }]);
    let turned = mesh(Gltf::new(&corners.map(Into::into)).with("nodes", nodes).glb(), "a.glb");
    let wanted = corners.map(|corner| (rotation * (corner * Vec3::new(2.0, 3.0, 4.0))).to_array());
    assert_abs_diff_eq!(turned.vertices().as_flattened(), wanted.as_flattened(), epsilon = 2e-6);
}

#[test]
fn gltf_strips_fans_and_every_index_width_face_the_same_way() {
    let mut fan = Gltf::new(&SQUARE);
    fan.json["meshes"][0]["primitives"] =
        [0, 1, 6, 3].map(|mode| json!({ "attributes": { "POSITION": 0 }, "mode": mode })).into();
    assert_square(&mesh(fan.glb(), "a.glb"));
    for (component, width) in [(5121, 1), (5123, 2), (5125, 4)] {
        let mut strip = Gltf::new(&SQUARE);
        let indices = [0u32, 1, 3, 2].map(|index| index.to_le_bytes()[..width].to_vec()).concat();
        strip.primitive()["indices"] = strip.accessor(&indices, 4, component, "SCALAR");
        strip.primitive()["mode"] = 5.into();
        assert_eq!(mesh(strip.glb(), "a.glb").triangles(), [[0, 1, 3], [1, 2, 3]]);
    }
}

#[test]
fn gltf_primitives_that_share_vertices_do_not_repeat_them() {
    let mut gltf = Gltf::new(&SQUARE);
    let halves = [[0, 1, 2], [0, 2, 3]].map(|half| gltf.accessor(&half, 3, 5121, "SCALAR"));
    gltf.json["meshes"][0]["primitives"] =
        halves.map(|half| json!({ "attributes": { "POSITION": 0 }, "indices": half })).into();
    assert_square(&mesh(gltf.glb(), "a.glb"));
}

/// Its positions are strided, quantized and sparse.
pub fn packed_square() -> Gltf {
    let mut gltf = Gltf::square().with("extensionsRequired", json!(["KHR_mesh_quantization"]));
    let strided = gltf.accessor(&[9, 0, 0, 0, 9, 0, 0, 127, 9, 5, 5, 5, 9, 127, 0, 0], 4, 5120, "VEC3");
    let (indices, values) =
        (gltf.accessor(&[2], 1, 5121, "SCALAR"), gltf.accessor(&[127, 0, 127], 1, 5120, "VEC3"));
    gltf.json["bufferViews"][2]["byteStride"] = 4.into();
    let accessor = &mut gltf.json["accessors"][2];
    (accessor["byteOffset"], accessor["normalized"]) = (1.into(), true.into());
    accessor["sparse"] = json!({
        "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values },
    });
    gltf.primitive()["attributes"]["POSITION"] = strided;
    gltf
}

#[test]
fn gltf_accessors_may_be_strided_quantized_and_sparse() {
    let mut gltf = packed_square();
    assert_square(&mesh(gltf.glb(), "a.glb"));
    gltf.json["accessors"][2].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(mesh(gltf.glb(), "a.glb").vertices(), [[0.0; 3], [0.0; 3], SQUARE[2], [0.0; 3]]);
}

#[test]
fn gltf_buffers_come_only_from_regular_files_in_its_folder() {
    let (folder, gltf) = (tempfile::tempdir().unwrap(), Gltf::square());
    let (inner, outside) = (folder.path().join("model"), folder.path().join("outside.bin"));
    std::fs::create_dir_all(inner.join("data")).unwrap();
    std::fs::write(inner.join("data/my flöor.bin"), &gltf.binary).unwrap();
    std::fs::write(&outside, &gltf.binary).unwrap();
    let read = |uri: &str| {
        std::fs::write(inner.join("a.gltf"), gltf.clone().linked(uri)).unwrap();
        read_mesh(inner.join("a.gltf"), &MeshOptions::default())
    };
    assert_square(&read("./data/my%20fl%C3%B6or.bin").unwrap());
    let absolute = outside.to_str().unwrap();
    for uri in ["../outside.bin", "%2e%2e%2foutside.bin", absolute, &format!("file://{absolute}")] {
        assert!(read(uri).unwrap_err().to_string().contains("only a relative path"), "{uri}");
    }
    assert!(read("data").unwrap_err().to_string().contains("not a regular file"));
    assert!(read("gone.bin").unwrap_err().to_string().contains("buffer 0: \"gone.bin\": "));
}

#[test]
fn gltf_that_cannot_be_read_says_why() {
    let requiring = |name: &str| Gltf::square().with("extensionsRequired", json!([name])).glb();
    refused(requiring("KHR_gaussian_splatting"), "a.glb", "KHR_gaussian_splatting");
    assert_square(&mesh(requiring("KHR_texture_basisu"), "a.glb"));

    let with_nodes = |nodes: Value| Gltf::square().with("nodes", nodes).glb();
    refused(
        with_nodes(json!([{ "children": [1] }, { "children": [0] }])),
        "a.glb",
        "node 0: it is in a cycle",
    );
    refused(with_nodes(json!([{ "mesh": 4 }])), "a.glb", "node 0: there is no mesh 4");
    refused(with_nodes(json!([{}])), "a.glb", "no triangles");
    let chain =
        |depth| (1..depth).map(|next| json!({ "children": [next] })).chain([json!({ "mesh": 0 })]).collect();
    assert_square(&mesh(with_nodes(chain(1024)), "a.glb"));
    refused(with_nodes(chain(1025)), "a.glb", "the limit of 1,024 nodes");
}

#[test]
fn gltf_counts_are_held_against_its_bytes() {
    let mut gltf = Gltf::square();
    gltf.json["accessors"][0]["count"] = 200_000_000.into();
    refused(gltf.glb(), "a.glb", "accessor 0: it has 200,000,000 items, but buffer view 0 has room for 4");
    gltf.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    refused(gltf.glb(), "a.glb", "no buffer view");

    let mut gltf = packed_square();
    gltf.json["accessors"][2]["sparse"]["count"] = 5.into();
    refused(gltf.glb(), "a.glb", "accessor 2: it has 5 sparse values for 4 items");
}

#[test]
fn instancing_beyond_the_limit_is_refused() {
    let mut gltf = Gltf::new(&SQUARE);
    gltf.primitive()["indices"] = gltf.accessor(&[0; 300_000], 300_000, 5121, "SCALAR");
    let roots: Vec<_> = (0..3000).collect();
    let gltf = gltf
        .with("nodes", vec![json!({ "mesh": 0 }); 3000].into())
        .with("scenes", json!([{ "nodes": roots }]));
    assert_eq!(refused(gltf.glb(), "a.glb", "300,000,000 triangles"), ErrorKind::TooLarge);
}

#[test]
fn gltf_integers_may_have_a_point_or_an_exponent() {
    let text = Gltf::square().embedded();
    assert_square(&mesh(text.replace(":0", ":0.0").replace(":4,", ":0.4e1,"), "a.gltf"));
    refused(text.replace(":4,", ":4.5,"), "a.gltf", "`4.5`, expected usize at line 1 column");
}

#[test]
fn glb_may_pad_its_json_with_zeros() {
    let mut glb = Gltf::square().with("zeros", "here".into()).glb();
    let key = glb.windows(8).position(|text| text == b",\"zeros\"").unwrap();
    glb[key..key + 16].copy_from_slice(b"}\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0");
    glb[key + 16..].iter_mut().take_while(|byte| **byte == b' ').for_each(|byte| *byte = 0);
    assert_square(&mesh(glb, "a.glb"));
}

#[test]
fn bad_gltf_uvs_stop_a_cage_but_not_ground() {
    let mut gltf = Gltf::square();
    gltf.primitive()["attributes"]["TEXCOORD_0"] = gltf.accessor(&[0; 8], 1, 5126, "VEC2");
    assert_square(&mesh(gltf.glb(), "a.glb"));
    let error = parse_cage(&gltf.glb(), "a.glb", &MeshOptions::default()).unwrap_err();
    assert!(error.to_string().contains("1 UVs for 4 vertices"), "{error}");
}
