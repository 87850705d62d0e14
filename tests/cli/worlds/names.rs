//! `--part`, and the names that mesh files give their faces.

use serde_json::json;

use crate::Folder;

/// A level square from x to x + 1, with what comes before its faces.
fn square(x: usize, before: &str) -> String {
    format!("v {x} 0 0\nv {x} 0 1\nv {0} 0 1\nv {0} 0 0\n{before}\nf -4 -3 -2 -1\n", x + 1)
}

#[test]
fn obj_face_has_its_group_else_its_material_else_its_object() {
    let cases = [
        ("", ""),
        ("o Main  Hall", "Main  Hall"),
        ("USEMTL Material #25 # from Max", "Material #25"),
        ("g Left, \"Wing\"", "\"Left, \"\"Wing\"\"\""),
        ("usemtl Wood", "\"Left, \"\"Wing\"\"\""),
        ("g default", "Wood"),
        ("g a \\\n b", "a b"),
        ("o Next", "Wood"),
        ("g =1+2", "'=1+2"),
    ];
    let (folder, mut obj) = (Folder::new(), Vec::new());
    cases.iter().enumerate().for_each(|(k, (before, _))| obj.extend(square(2 * k, before).bytes()));
    obj.extend(square(2 * cases.len(), "g Caf?").bytes().map(|byte| if byte == b'?' { 0xe9 } else { byte }));
    let names = cases.iter().map(|(_, name)| name).chain(&["Café"]);
    let expected = Vec::from_iter(names.map(|name| format!("0,ok,'-m.obj,{name}")));
    let points = Vec::from_iter((0..expected.len()).map(|k| format!("{}.6,0.45", 2 * k))).join(" ");
    folder.put("-m.obj", obj);
    assert_eq!(folder.ask("./-m.obj --part", &points), expected);
    assert_eq!(folder.ask("./-m.obj --part --subdivide 2", &points), expected);

    folder.put("s.txt", "4.5,1,0.25,4.5,-1,0.25\n5.5,1,0.25,5.5,-1,0.25");
    assert!(
        folder
            .out("cast ./-m.obj s.txt --part")
            .contains("hit,'-m.obj,Material #25\n5.5,1,0.25,5.5,-1,0.25,,,,,,,,clear,,\n")
    );
    folder.put("p.csv", "4.5,0.5").out("clamp ./-m.obj p.csv --part -o out.npy");
    let row: Vec<_> = folder.get("out.npy")[128..]
        .chunks(8)
        .map(|bytes| f64::from_le_bytes(bytes.try_into().unwrap()))
        .collect();
    assert_eq!(row, [4.5, 0.0, 0.5, 0.0, 0.0, 2.0]);
}

#[test]
fn gltf_triangle_has_its_material_else_its_node_and_no_name_stops_it() {
    // The second has no area once it is welded, so a cage leaves it out.
    let triangles = [
        [0.0f32, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0],
        [9.0; 9],
        [2.0, 0.0, 0.0, 2.0, 0.0, 1.0, 3.0, 0.0, 0.0],
    ];
    let accessor = |k: usize| json!({"bufferView": 0, "byteOffset": 36 * k, "componentType": 5126, "count": 3, "type": "VEC3"});
    let primitive = |k: usize, material| json!({"attributes": {"POSITION": k}, "material": material});
    let gltf = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "m.bin", "byteLength": 108}],
        "bufferViews": [{"buffer": 0, "byteLength": 108}],
        "accessors": [accessor(0), accessor(1), accessor(2)],
        "materials": [{"name": "Mud"}, {"name": "Wet Stone"}],
        "meshes": [{"primitives": [primitive(0, json!(1)), primitive(1, json!(0)), primitive(2, json!(null))]}],
        "nodes": [{"mesh": 0, "name": "Near"}, {"mesh": 0, "name": "Far", "translation": [0, 0, 5]}],
    })
    .to_string();
    let (folder, points) = (Folder::new(), "0.3,0.3 2.3,0.3 0.3,5.3 2.3,5.3");
    folder
        .put("m.bin", Vec::from_iter(triangles.as_flattened().iter().flat_map(|value| value.to_le_bytes())));
    folder.put(
        "a.world.json",
        r#"{"format": 1, "parts": [{"file": "m.gltf", "name": "m.gltf", "subdivide": 1}]}"#,
    );
    for (from, to, names) in [
        ("", "", ["Wet Stone", "Near", "Wet Stone", "Far"]),
        ("\"Wet Stone\"", "\"\\ud800\"", ["Near", "Near", "Far", "Far"]),
        ("\"material\":1", "\"material\":-1e999", ["Near", "Near", "Far", "Far"]),
        ("\"Near\"", "[7]", ["Wet Stone", "", "Wet Stone", "Far"]),
    ] {
        folder.put("m.gltf", gltf.replace(from, to));
        for terrain in ["m.gltf --part", "a.world.json --part"] {
            assert_eq!(
                folder.ask(terrain, points),
                names.map(|name| format!("0,ok,m.gltf,{name}")),
                "{terrain} {to}"
            );
        }
    }
}
