//! A crowd in the rain, on a heightmap of yours or on the demo landscape: `cargo run --example rain -- map.tif`

use bevy::asset::{RenderAssetUsages, UnapprovedPathMode, embedded_asset};
use bevy::camera::visibility::NoFrustumCulling;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, PrimitiveTopology};
use bevy::render::storage::ShaderBuffer;
use bevy::shader::ShaderRef;
use bevy_trueground::trueground::Heightfield;
use bevy_trueground::trueground::follow::{Chase, Move, Walker};
use bevy_trueground::*;

fn main() {
    let files = AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() };
    let mut app = App::new();
    app.add_plugins((
        DefaultPlugins.set(files),
        GroundPlugin,
        GpuGroundPlugin::default(),
        MaterialPlugin::<Rain>::default(),
    ));
    embedded_asset!(app, "examples", "rain.wgsl");
    app.insert_resource(ClearColor(Color::srgb(0.55, 0.6, 0.66)))
        .insert_resource(GlobalAmbientLight { brightness: 900.0, ..default() });
    app.add_systems(Startup, land).add_systems(Update, people).run();
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Rain {
    #[storage(200, read_only)]
    ground: Handle<ShaderBuffer>,
}

impl Material for Rain {
    fn vertex_shader() -> ShaderRef {
        "embedded://rain/rain.wgsl".into()
    }
    fn fragment_shader() -> ShaderRef {
        Self::vertex_shader()
    }
    fn enable_prepass() -> bool {
        false
    }
}

fn land(mut commands: Commands, assets: Res<AssetServer>, words: Res<GroundWords>) -> Result {
    let map = match std::env::args_os().nth(1) {
        Some(path) => assets.load(std::path::absolute(path)?),
        None => assets.add(Heightmap::new(Heightfield::demo())),
    };
    let grass = StandardMaterial { perceptual_roughness: 1.0, ..Color::srgb(0.35, 0.45, 0.25).into() };
    commands.spawn((Ground::heightmap(map), ShowHeightmap, MeshMaterial3d(assets.add(grass))));
    commands
        .spawn((DirectionalLight::default(), Transform::default().looking_to(vec3(0.2, -0.7, 1.0), Vec3::Y)));

    // Each drop is a triangle whose corners hold its number and their own.
    let corners = Vec::from_iter((0..3 * 30_000).map(|index| [(index / 3) as f32, (index % 3) as f32, 0.0]));
    let drops = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD);
    let drops = Mesh3d(assets.add(drops.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)));
    commands.spawn((
        drops,
        MeshMaterial3d(assets.add(Rain { ground: words.buffer.clone() })),
        NoFrustumCulling,
    ));
    Ok(())
}

/// Once the map is there, a crowd sets out from near its middle.
fn people(
    mut commands: Commands,
    assets: Res<AssetServer>,
    ground: GroundQuery,
    cameras: Query<&Camera>,
) -> Result {
    let [low, high] = ground.ground().bounds().map(Vec3::from);
    if low == high || !cameras.is_empty() {
        return Ok(());
    }
    let body = Mesh3d(assets.add(Capsule3d::new(0.3, 1.2).mesh().build().translated_by(Vec3::Y * 0.9)));
    let coat = MeshMaterial3d::<StandardMaterial>(assets.add(Color::srgb(0.95, 0.75, 0.1).into()));
    let person = |number: usize| {
        let (angle, distance) = (2.4 * number as f32, 1.6 * (number as f32).sqrt());
        let start = low.lerp(high, 0.45).with_y(high.y) + distance * vec3(angle.sin(), 0.0, angle.cos());
        let walker = Follower::new(Walker::default()).with_wish(Move::heading(0.6 + 0.2 * angle.sin(), 1.4));
        (walker, Transform::from_translation(start), body.clone(), coat.clone())
    };
    commands.spawn_batch(Vec::from_iter((1..2000).map(person)));
    let leader = commands.spawn(person(0)).id();
    let chase = Chase::new(24.0).with_elevation(0.6, 1.2).with_aim_smoothing(0.2).with_look_ahead(0.45);
    commands.spawn((Camera3d::default(), Tonemapping::AcesFitted, ChaseCamera::new(leader, chase)?));
    Ok(())
}
