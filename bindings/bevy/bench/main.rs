//! 100,000 entities that walk in every frame, with `Grounded` and with a system that only writes their heights.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_trueground::trueground::{Heightfield, io};
use bevy_trueground::{Ground, GroundPlugin, GroundSystems, Grounded, Heightmap};

const ENTITIES: u32 = 100_000;

#[derive(Resource)]
struct Stopwatch(Instant, Duration);

#[derive(Component)]
struct Walks;

fn app(field: &Heightfield, grounded: Option<Grounded>, is_scattered: bool) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), TransformPlugin, GroundPlugin)).finish();
    let map = app.world_mut().add_asset(Heightmap::new(field.clone()));
    app.world_mut().spawn(Ground::heightmap(map));
    let [low, high] = field.bounds().map(Vec3::from);
    for number in 0..ENTITIES {
        let share = match is_scattered {
            true => {
                (uvec2(3_242_174_889, 2_447_445_414).wrapping_mul(UVec2::splat(number)) >> 8u32).as_vec2()
                    / 16_777_216.0
            }
            false => uvec2(number % 317, number / 317).as_vec2() / 317.0,
        };
        let position = low + (high - low) * vec3(0.05 + 0.9 * share.x, 1.0, 0.05 + 0.9 * share.y);
        let mut entity = app.world_mut().spawn((Walks, Transform::from_translation(position)));
        grounded.map(|grounded| entity.insert(grounded));
    }

    let walk = |mut walkers: Query<&mut Transform, With<Walks>>| {
        walkers.iter_mut().for_each(|mut own| own.translation.x += 0.02)
    };
    let write = |mut walkers: Query<&mut Transform, (With<Walks>, Without<Grounded>)>| {
        walkers.iter_mut().for_each(|mut own| own.translation.y = own.translation.x);
    };
    let start = |mut watch: ResMut<Stopwatch>| watch.0 = Instant::now();
    let stop = |mut watch: ResMut<Stopwatch>| watch.1 = watch.0.elapsed();
    app.insert_resource(Stopwatch(Instant::now(), default())).add_systems(Update, walk).add_systems(
        PostUpdate,
        (
            start.after(GroundSystems::Sync).before(GroundSystems::Move),
            write.in_set(GroundSystems::Move),
            stop.after(GroundSystems::Move).before(GroundSystems::Chase),
        ),
    );
    app
}

fn main() -> Result {
    let field = std::env::args_os()
        .nth(1)
        .map_or(Ok(Heightfield::demo()), |path| io::read_heightfield(path, &default()))?;
    let aligned = Grounded::default().with_alignment(1.0);
    let cases = [
        ("only written", None, false),
        ("grounded, in rows", Some(Grounded::default()), false),
        ("grounded, scattered", Some(Grounded::default()), true),
        ("aligned, in rows", Some(aligned), false),
    ];
    let mut apps = cases
        .map(|(_, grounded, is_scattered)| (app(&field, grounded, is_scattered), Vec::new(), Vec::new()));
    for _ in 0..20 {
        for (app, systems, frames) in &mut apps {
            for _ in 0..10 {
                let start = Instant::now();
                app.update();
                frames.push(start.elapsed());
                systems.push(app.world().resource::<Stopwatch>().1);
            }
        }
    }
    let medians = apps.map(|(_, systems, frames)| {
        [systems, frames].map(|mut times| times.select_nth_unstable(100).1.as_secs_f64() * 1e3)
    });
    println!(
        "| | the system | times that | the whole frame | times that |\n| --- | ---: | ---: | ---: | ---: |"
    );
    for ((name, ..), [system, frame]) in cases.into_iter().zip(medians) {
        println!(
            "| {name} | {system:.2} ms | {:.1} | {frame:.2} ms | {:.1} |",
            system / medians[0][0],
            frame / medians[0][1]
        );
    }
    Ok(())
}
