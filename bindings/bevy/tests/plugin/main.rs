//! The plugin in apps that have no window.

mod assets;
#[cfg(all(feature = "avian_0_7", feature = "rapier_0_36"))]
mod colliders;
mod followers;
mod grounds;
#[cfg(feature = "render")]
mod render;

use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_trueground::trueground::{Diagonal, Heightfield};
use bevy_trueground::{Ground, GroundPlugin, GroundQuery, Heightmap};

fn app_in(folder: &Path) -> App {
    let mut app = App::new();
    let assets = AssetPlugin { file_path: folder.to_string_lossy().into(), ..default() };
    app.add_plugins((MinimalPlugins, assets, TransformPlugin, GroundPlugin)).finish();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
    app
}

fn app() -> App {
    app_in(Path::new("."))
}

fn skip(what: &str) {
    assert!(std::env::var_os("TRUEGROUND_REQUIRE_ALL").is_none(), "{what} is missing");
    eprintln!("skipped: {what} is missing");
}

fn shared(path: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(path);
    path.canonicalize().inspect_err(|_| skip("../shared")).ok()
}

fn run(app: &mut App, frames: u32) {
    (0..frames).for_each(|_| app.update());
}

fn height(app: &mut App, x: f32, z: f32) -> Option<f32> {
    app.world_mut().run_system_once(move |ground: GroundQuery| ground.height_at(vec2(x, z))).unwrap()
}

fn transform(app: &mut App, entity: Entity) -> Mut<'_, Transform> {
    app.world_mut().get_mut(entity).unwrap()
}

fn lay(app: &mut App, field: Heightfield) -> Entity {
    let map = app.world_mut().add_asset(Heightmap::new(field));
    app.world_mut().spawn(Ground::heightmap(map)).id()
}

/// 40 by 40, and it rises by `slope` along x.
fn ramp(slope: f32) -> Heightfield {
    Heightfield::new([0.0, 40.0 * slope, 0.0, 40.0 * slope], [2, 2]).unwrap().with_spacing([40.0; 2]).unwrap()
}

/// Not square, with uneven cells, mixed diagonals, holes and a missing sample.
fn rough() -> Heightfield {
    let heights = Vec::from_iter((0..13 * 9).map(|k| if k == 30 { f32::NAN } else { (k * 37 % 23) as f32 }));
    let field = Heightfield::new(heights, [13, 9]).unwrap().with_spacing([2.0, 3.0]).unwrap();
    let field = field
        .with_cell_diagonals(|[i, j]| if (i * i + j) % 3 == 0 { Diagonal::Main } else { Diagonal::Anti });
    field.with_holes(|[i, j]| [(i + 3 * j) % 11 == 0, (i + 5 * j) % 13 == 0])
}

/// Over `rough`, and on none of its edges.
fn points() -> impl Iterator<Item = Vec2> {
    (0..48 * 48).map(|k| vec2((k % 48) as f32, (k / 48) as f32) * 0.5 + vec2(0.13, 0.27))
}

/// A level square of side 4.
fn deck(app: &mut App, at: Vec3) -> Entity {
    let mesh = app.world_mut().add_asset(Plane3d::new(Vec3::Y, Vec2::splat(2.0)));
    app.world_mut().spawn((Ground::mesh(mesh), Transform::from_translation(at))).id()
}
