use std::fs;

use bevy::asset::LoadState;
use bevy_trueground::trueground::{Backend, Terrain, io};
use bevy_trueground::{HeightmapSettings, ShowHeightmap, subdivided_mesh};

use super::*;

fn loaded(app: &mut App, map: &Handle<Heightmap>) -> Result<Heightmap, String> {
    for _ in 0..6000 {
        app.update();
        match app.world().resource::<AssetServer>().load_state(map) {
            LoadState::Loaded => {
                return Ok(app.world().resource::<Assets<Heightmap>>().get(map).unwrap().clone());
            }
            LoadState::Failed(why) => return Err(why.to_string()),
            _ => std::thread::sleep(Duration::from_millis(10)),
        }
    }
    panic!("it never loads");
}

#[test]
fn real_heightmaps_load_and_answer_as_their_files_do() {
    let Some(folder) = shared("data/heightmaps") else { return };
    for name in
        ["big_butte.tif", "panda3d_heightfield_16bit.png", "gameplay_heightmap.r16", "west_bijou_gully.asc"]
    {
        let mut app = app_in(&folder);
        let map = app.world().resource::<AssetServer>().load(name);
        app.world_mut().spawn(Ground::heightmap(map.clone()));
        loaded(&mut app, &map).unwrap();
        app.update();
        let file =
            Terrain::new(io::read_heightfield(folder.join(name), &default()).unwrap(), &Backend::cpu())
                .unwrap();
        let [low, high] = file.ground().bounds().map(Vec3::from);
        for point in (1..20).map(|k| low.lerp(high, k as f32 / 20.3).xz()) {
            assert_eq!(height(&mut app, point.x, point.y), file.height(point).get().ok(), "{name}");
        }
    }
}

#[test]
fn sidecar_companions_and_settings_count_and_a_damaged_file_is_named() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("maps");
    fs::create_dir_all(&folder).unwrap();
    for (name, bytes) in [
        ("a.r8", &[0u8, 0, 0, 8][..]),
        ("a.r8.json", br#"{"format": 1, "height_scale": 0.5, "spacing": [9, 9]}"#),
        ("b.bil", &[0, 0, 0, 8]),
        ("b.HDR", b"NROWS 2\nNCOLS 2\nNBITS 8\nULXMAP 500\nULYMAP 900\nXDIM 3\nYDIM 3\n"),
        ("c.tif", b"II*\0"),
    ] {
        fs::write(folder.join(name), bytes).unwrap();
    }
    let mut app = app_in(&folder);
    let server = app.world().resource::<AssetServer>().clone();
    let spaced = |settings: &mut HeightmapSettings| settings.spacing = Some([2.0, 3.0]);
    let a = server.load_builder().with_settings(spaced).load("a.r8");
    assert_eq!(loaded(&mut app, &a).unwrap().field().vertex([1, 1]), [2.0, 4.0, 3.0]);
    assert_eq!(loaded(&mut app, &server.load("b.bil")).unwrap().field().to_local([503.0, 897.0]), [3.0, 3.0]);
    assert!(loaded(&mut app, &server.load("c.tif")).unwrap_err().contains("c.tif"));
}

#[test]
fn shown_mesh_has_the_triangles_that_answer() {
    let (mut app, mut other) = (app(), app());
    let ground = lay(&mut app, rough());
    app.world_mut().entity_mut(ground).insert(ShowHeightmap);
    app.update();
    let mesh = app
        .world()
        .resource::<Assets<Mesh>>()
        .get(app.world().get::<Mesh3d>(ground).unwrap())
        .unwrap()
        .clone();
    assert!(mesh.triangles().unwrap().all(|triangle| triangle.normal().unwrap().y > 0.0));
    let mesh = other.world_mut().add_asset::<Mesh>(mesh);
    other.world_mut().spawn(Ground::mesh(mesh));
    other.update();
    for Vec2 { x, y: z } in points() {
        let [grid, drawn] = [&mut app, &mut other].map(|app| height(app, x, z).unwrap_or(-1.0));
        assert!((grid - drawn).abs() < 1e-4, "{grid} and {drawn} at {x}, {z}");
    }
}

#[test]
fn subdivided_mesh_has_the_cages_triangles_and_splits_its_seams() {
    let obj = "v 0 0 0\nv 0 1 1\nv 1 0 1\nv 1 2 0\nv 2 0 1\nv 2 1 0\n\
        vt 0 0\nvt 0 1\nvt 1 1\nvt 1 0\nvt 5 0\nvt 5 1\nvt 6 1\nvt 6 0\nf 1/1 2/2 3/3 4/4\nf 4/5 3/6 5/7 6/8\n";
    let cage = io::parse_cage(obj.as_bytes(), "cage.obj", &default()).unwrap();
    let (mesh, terrain) =
        (subdivided_mesh(&cage, 2).unwrap(), Terrain::subdivided(&cage, 2, &Backend::cpu()).unwrap());
    assert_eq!(mesh.count_vertices(), 2 * 25);
    for (number, triangle) in (0..).zip(mesh.triangles().unwrap()) {
        assert_eq!(Some(triangle.vertices.map(Into::into)), terrain.ground().triangle(number));
    }
    let uvs: &[Vec2] = bytemuck::cast_slice(mesh.attribute(Mesh::ATTRIBUTE_UV_0).unwrap().get_bytes());
    let corners = Vec::from_iter(mesh.indices().unwrap().iter().map(|index| uvs[index]));
    assert!(corners.chunks(3).all(|uvs| uvs[0].distance(uvs[1]) < 0.5 && uvs[0].distance(uvs[2]) < 0.5));
}
