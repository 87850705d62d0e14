use crate::{Folder, has_gpu};

const QUAD: &str = "v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nf 1 2 3 4\n";

fn count(obj: &str, keyword: &str) -> usize {
    obj.lines().filter(|line| line.split(' ').next() == Some(keyword)).count()
}

#[test]
fn car_at_level_4_is_the_same_glb_from_gpu_and_cpu() {
    let folder = Folder::new();
    if folder.borrow("subdivision/real/car.obj").is_none() || !has_gpu() {
        return;
    }
    for backend in ["gpu", "cpu"] {
        let run =
            folder.run(&format!("subdivide car.obj --levels 4 --limit --backend {backend} -o {backend}.glb"));
        assert!(run.err.contains("403,717 checked, 0 mismatches"), "{}", run.err);
    }
    assert!(folder.get("gpu.glb") == folder.get("cpu.glb"));
    let glb = gltf::Gltf::from_slice(&folder.get("gpu.glb")).unwrap();
    assert_eq!(
        glb.accessors().map(|accessor| accessor.count()).collect::<Vec<_>>(),
        [403_717, 403_717, 6 * 403_200]
    );
}

#[test]
fn cube_with_split_uvs_stays_one_closed_surface() {
    let folder = Folder::new();
    let Some(folder) = folder.borrow("subdivision/cages/uv_cube.obj") else { return };
    let obj = folder.out("subdivide uv_cube.obj --levels 2 --limit");
    assert_eq!([count(&obj, "v"), count(&obj, "vn"), count(&obj, "f")], [98, 98, 96]);
    assert!(count(&obj, "vt") > 98);

    folder.out("subdivide uv_cube.obj --levels 2 -o cube.glb");
    let glb = gltf::Gltf::from_slice(&folder.get("cube.glb")).unwrap();
    let primitive = glb.meshes().next().unwrap().primitives().next().unwrap();
    let reader = primitive.reader(|_| glb.blob.as_deref());
    let positions: Vec<_> =
        reader.read_positions().unwrap().map(|position| position.map(f32::to_bits)).collect();
    let corners: Vec<_> = reader.read_indices().unwrap().into_u32().map(|k| positions[k as usize]).collect();
    let edges: Vec<_> = corners.chunks(3).flat_map(|t| [[t[0], t[1]], [t[1], t[2]], [t[2], t[0]]]).collect();
    assert_eq!((positions.len(), edges.len()), (count(&obj, "vt"), 96 * 6));
    assert!(edges.iter().all(|&[a, b]| edges.contains(&[b, a])));
}

#[test]
fn obj_as_exporters_write_it_gives_the_clean_result() {
    let folder = Folder::new();
    let clean = folder.put("a.obj", QUAD).out("subdivide a.obj --levels 1 --boundary edge-only");
    assert!(clean.starts_with("v 0.125 0 0.125\n") && count(&clean, "f") == 4);
    for content in [
        format!("\u{feff}# made by hand\nmtllib a.mtl\no Quad\ns off\n{}", QUAD.replace('\n', " # note\r\n")),
        QUAD.replace("f 1 2 3 4", "vn 0 1 0\nf -4//1 -3//1 \\\n -2//1 -1//1"),
        QUAD.replace(' ', "\t ").replace("0\t 1\n", "0,0 1,000 0.5 0.5 0.5\n"),
    ] {
        assert_eq!(
            folder.put("B.OBJ", &content).out("subdivide B.OBJ --levels 1 --boundary edge-only"),
            clean,
            "{content}"
        );
    }
    assert_eq!(count(&folder.out("subdivide a.obj --levels 2 --triangulate"), "f"), 32);
}

#[test]
fn bad_cages_are_named_by_line() {
    for (extra, message) in [
        ("f 1 2 9", "line 6: the face uses vertex 9, but the file has 4"),
        ("f 1 2", "line 6: the face has 2 vertices"),
        ("f 0 1 2", "line 6: index 0 is out of range"),
        ("f 1/7 2/7 3/7", "line 6: the face uses vt 7"),
        ("v 0 nan 0", "line 6: \"nan\" must be finite"),
        ("v 1 2", "line 6: the vertex has too few"),
        ("t crease 2/1/0 0 2 1", "line 6: the crease from vertex 0 to 2: no face has that edge"),
        ("t crease 2/1/0 0 1", "line 6: a tag is written"),
    ] {
        Folder::new().put("a.obj", format!("{QUAD}{extra}")).fails("subdivide a.obj --levels 1", 1, message);
    }
    Folder::new().put("a.obj", QUAD).fails(
        "subdivide a.obj --levels 20 -o a.glb",
        1,
        "1,099,511,627,776 faces",
    );
}

#[test]
fn sphere_is_written_with_uvs_normals_and_tangents() {
    let folder = Folder::new();
    let obj = folder.out("sphere --levels 3");
    assert_eq!(
        [count(&obj, "f"), count(&obj, "vt"), count(&obj, "vn")],
        [768, count(&obj, "v"), count(&obj, "v")]
    );
    folder.out("sphere --levels 2 --radius 2.5 -o ball.glb");
    let glb = gltf::Gltf::from_slice(&folder.get("ball.glb")).unwrap();
    let primitive = glb.meshes().next().unwrap().primitives().next().unwrap();
    assert_eq!((primitive.attributes().count(), primitive.bounding_box().max), (4, [2.5; 3]));
}

#[test]
fn cage_in_map_coordinates_keeps_its_digits() {
    let cage = "v 0 5000000.125 0\nv 0 5000000.25 0\nv 1 5000000.25 0\nv 1 5000000.125 0\nf 1 2 3 4\n";
    assert!(
        Folder::new().put("a.obj", cage).out("subdivide a.obj --levels 1").contains("v 0.5 5000000.1875 0\n")
    );
}

#[test]
fn sphere_too_large_for_memory_is_refused_at_once() {
    Folder::new().fails("sphere --levels 12 --verify off -o s.glb", 1, "100,663,296 faces");
}
