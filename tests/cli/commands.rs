use crate::{Folder, finish, has_gpu, npy};

#[test]
fn main_job_writes_the_same_bytes_from_gpu_and_cpu() {
    let folder = Folder::new();
    if folder.borrow("data/heightmaps/mackay.tif").is_none() || !has_gpu() {
        return;
    }
    for backend in ["gpu", "cpu"] {
        let run =
            folder.run(&format!("height mackay.tif --random 2000000 --backend {backend} -o {backend}.npy"));
        assert!(
            run.err.contains("2,000,000, with 0 misses")
                && run.err.contains("2,000,000 checked, 0 mismatches"),
            "{}",
            run.err
        );
        assert_eq!(run.err.contains("backend   CPU"), backend == "cpu");
    }
    assert!(folder.get("gpu.npy") == folder.get("cpu.npy"));
    assert_eq!(folder.get("gpu.npy").len(), 128 + 2_000_000 * 5 * 8);
}

#[test]
fn verify_gives_the_pinned_hash_on_every_backend() {
    // Software adapters are slow to compile, and the library's tests have OpenGL.
    let run = finish(Folder::new().command("verify --json").env("WGPU_BACKEND", "vulkan,metal,dx12"));
    assert_eq!(run.code, 0, "{}", run.err);
    let report: serde_json::Value = serde_json::from_str(&run.out).unwrap();
    let backends = report["backends"].as_array().unwrap();
    assert_eq!(report["numerics"], 3);
    if backends.iter().all(|backend| backend["kind"] == "cpu") {
        crate::common::skip("a GPU adapter");
    }
    for backend in backends {
        assert_eq!(
            (&backend["hash"], &backend["mismatches"]),
            (&"2e3f341dad0618e0".into(), &0.into()),
            "{backend}"
        );
    }
}

#[test]
fn without_an_adapter_auto_draws_the_picture_and_gpu_is_an_error() {
    let folder = Folder::new();
    let run = |line| finish(folder.command(line).env("WGPU_ADAPTER_NAME", "no such adapter"));
    let auto = run("clamp demo --random 100000 --plot p.png");
    assert!(
        auto.code == 0 && auto.out.is_empty() && auto.err.contains("the GPU is not used"),
        "{}",
        auto.err
    );
    assert!(folder.get("p.png").starts_with(b"\x89PNG"));
    let gpu = run("height s.csv --random 1 --backend gpu");
    assert!(gpu.code == 1 && gpu.err.contains("no GPU adapter"), "{}", gpu.err);
}

#[test]
fn height_keeps_rows_and_columns_and_replaces_its_own() {
    let folder = Folder::new();
    folder.put("p.csv", "name,Z,status,X\n\"a, \"\"b\"\"\",0.50,old,0.75\n#2,0.5,,-1\nc,nan,,0\n");
    let expected =
        "name,Z,status,X,height\n\"a, \"\"b\"\"\",0.50,ok,0.75,2\n#2,0.5,outside,-1,\nc,nan,non-finite,0,\n";
    assert_eq!(folder.out("height s.csv p.csv"), expected);
    assert_eq!(
        finish(folder.command("height s.csv -").stdin(std::fs::File::open(folder.path("p.csv")).unwrap()))
            .out,
        expected
    );
}

#[test]
fn normals_are_in_the_users_axes() {
    let folder = Folder::new();
    folder
        .put("p.csv", "0.75,0.25\n")
        .put("g.asc", "ncols 2\nnrows 2\nxllcenter 0\nyllcenter -0.5\ncellsize 1\n0 0\n0 4\n");
    assert_eq!(
        folder.out("height s.csv p.csv --normals face"),
        "x,z,height,nx,ny,nz,status\n0.75,0.25,1,0,0.24253564,-0.97014254,ok\n"
    );
    assert!(
        folder
            .out("height s.csv p.csv --normals face --up z")
            .ends_with("y,height,nx,ny,nz,status\n0.75,0.25,1,0,-0.97014254,0.24253564,ok\n")
    );
    assert!(folder.out("height g.asc p.csv --normals face").ends_with(",1,0,0.97014254,0.24253564,ok\n"));
}

#[test]
fn clamp_moves_only_what_it_should() {
    let folder = Folder::new();
    folder.put("p.csv", "x,y,z\n0.5,9.123456789012,0.5\n0.5,1.99999999999,0.5\n7,-1,7\n");
    assert_eq!(
        folder.out("clamp s.csv p.csv --mode above"),
        "x,y,z,status\n0.5,9.123456789012,0.5,ok\n0.5,2,0.5,ok\n7,-1,7,outside\n"
    );
    assert_eq!(
        folder.out("clamp s.csv p.csv --offset -0.25"),
        "x,y,z,status\n0.5,1.75,0.5,ok\n0.5,1.75,0.5,ok\n7,-1,7,outside\n"
    );
    folder.put("flat.csv", "x,z\n0.5,0.5\n");
    assert_eq!(folder.out("clamp s.csv flat.csv"), "x,z,y,status\n0.5,0.5,2,ok\n");
    folder.fails("clamp s.csv flat.csv --mode above", 1, "no y column");
}

#[test]
fn large_origin_keeps_the_fraction() {
    assert!(
        Folder::new()
            .put("p.csv", "5000000.125,0.5\n")
            .out("height s.csv p.csv --origin 5000000,0")
            .ends_with(",0.5,ok\n")
    );
}

#[test]
fn npy_goes_in_in_either_order_and_comes_out_as_f64() {
    let folder = Folder::new();
    let big_endian = [0.75f32, 9.0, 0.5, 0.5].map(f32::to_be_bytes).concat();
    folder.put("f.npy", npy("{'descr': '>f4', 'fortran_order': True, 'shape': (2, 2), }", &big_endian));
    folder.out("height s.csv f.npy -o out.npy");
    let rows = [0.75, 0.5, 2.0, 0.0, 9.0, 0.5, f64::NAN, 1.0].map(f64::to_le_bytes).concat();
    assert_eq!(
        folder.get("out.npy"),
        npy("{'descr': '<f8', 'fortran_order': False, 'shape': (2, 4), }", &rows)
    );
    let again = folder.out("height s.csv out.npy --columns 1,2");
    assert_eq!(again, "x,z,column3,column4,height,status\n0.75,0.5,2,0,2,ok\n9,0.5,nan,1,,outside\n");
    folder.put("cut.npy", &folder.get("out.npy")[..170]).fails("height s.csv cut.npy", 1, "1 of its 2 rows");
}

#[test]
fn random_points_are_seeded_and_read_back_to_the_same_answers() {
    let folder = Folder::new();
    for place in ["--spacing 0.3", "--origin 4000000.1,-7"] {
        let table = folder.out(&format!("height s.csv --random 200 {place}"));
        assert_ne!(table, folder.out(&format!("height s.csv --random 200 --seed 1 {place}")));
        assert_eq!(table, folder.put("p.csv", &table).out(&format!("height s.csv p.csv {place}")));
    }
}

#[test]
fn mesh_faces_up_in_every_frame_and_leaves_out_holes() {
    let folder = Folder::new();
    assert_eq!(folder.out("mesh s.csv"), "v 0 0 0\nv 1 0 0\nv 0 0 1\nv 1 4 1\nf 1 4 2\nf 1 3 4\n");
    assert_eq!(folder.out("mesh s.csv --up z"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 4\nf 1 2 4\nf 1 4 3\n");
    folder.put(
        "g.asc",
        "ncols 2\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 0.5\nnodata_value -1\n0 0\n-1 4\n",
    );
    let expected = "v 500000.25 4000000.75 0\nv 500000.75 4000000.75 0\nv 500000.75 4000000.25 4\nf 1 3 2\n";
    assert_eq!(folder.out("mesh g.asc"), expected);

    folder.out("mesh g.asc -o g.glb");
    let glb = gltf::Gltf::from_slice(&folder.get("g.glb")).unwrap();
    assert_eq!(glb.nodes().next().unwrap().transform().decomposed().0, [500_000.25, 4_000_000.8, 0.0]);
    let primitive = glb.meshes().next().unwrap().primitives().next().unwrap();
    let reader = primitive.reader(|_| glb.blob.as_deref());
    let positions: Vec<_> = reader.read_positions().unwrap().collect();
    let triangle: Vec<_> = reader.read_indices().unwrap().into_u32().map(|k| positions[k as usize]).collect();
    assert_eq!(triangle, [[0.0; 3], [0.5, -0.5, 4.0], [0.5, 0.0, 0.0]]);
}

#[test]
fn misuse_exits_with_2() {
    for line in [
        "height s.csv",
        "height s.csv --random 1 --spacing 0",
        "mesh s.csv -o m.stl",
        "height - -",
        "info s.csv --diagonal up",
    ] {
        Folder::new().fails(line, 2, "error");
    }
}

#[test]
fn bench_times_the_users_own_terrain_and_keeps_its_name_as_text() {
    let folder = Folder::new();
    let mut command = folder
        .put("b&c.csv", "0,0\n0,4\n")
        .put("d.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n")
        .command("bench b&c.csv d.obj --quick --json --plot p.svg");
    let run = finish(command.env("WGPU_ADAPTER_NAME", "no such adapter"));
    assert_eq!(run.code, 0, "{}", run.err);
    let report: serde_json::Value = serde_json::from_str(&run.out).unwrap();
    for path in ["baseline", "cpu-1", "cpu-all"] {
        let is_it = |row: &&serde_json::Value| {
            row["job"] == "height" && row["path"] == path && row["batch"] == 1 << 20
        };
        assert_eq!(report["rows"].as_array().unwrap().iter().filter(is_it).count(), 2, "{path}");
    }
    assert!(report["verdict"][0].as_str().unwrap().starts_with("No GPU was found"));
    assert!(String::from_utf8(folder.get("p.svg")).unwrap().contains("cast, b&amp;c.csv, random"));
    assert!(
        report["rows"]
            .as_array()
            .unwrap()
            .iter()
            .any(|row| row["terrain"] == "d.obj" && row["job"] == "cast")
    );
    folder.fails("bench --plot p.png", 2, "must end in .svg");
}
