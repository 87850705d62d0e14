//! Ground and queries that show up any difference between two processors' arithmetic.

use std::sync::Arc;

use super::{Kind, Traits};
use crate::base::{Random, Result, flush};
use crate::cpu::Scene;
use crate::ground::world::{Dressed, Form, Transform};
use crate::ground::{Anchor, Diagonals, Edit, Ground, Heightfield, World};
use crate::query::Segment;

const SIDE: u32 = 17;

pub(crate) const FRAME_RATE: f32 = 60.0;

pub(crate) fn queries(
    field: Heightfield,
    kind: Kind,
    with_spheres: bool,
    count: usize,
) -> (Scene, Vec<Segment>) {
    let segments = segments(&field, &points(&field, count), with_spheres);
    let ground = match kind {
        Kind::Grid => field.into(),
        Kind::Mesh => field.to_mesh().expect("the field is small").into(),
        Kind::World => world(field).expect("the world is fixed, and valid").into(),
    };
    (Scene::new(ground, false), segments)
}

/// The field, a second tile that a seam joins to it, and some rough plates over its gentle rows.
fn world(field: Heightfield) -> Result<World> {
    let (mut world, mut random) = (World::new(Anchor::default())?, Random(6));
    let contents = Arc::make_mut(&mut world.contents);
    let shape = |form| Arc::new(Dressed { form: Arc::new(form), materials: None });
    let mut gentle = |size: [u32; 2]| {
        Heightfield::new(Vec::from_iter((0..size[0] * size[1]).map(|_| 0.2 * random.unit())), size)
    };
    let (spacing, plate) = (field.spacing(), shape(Form::of_mesh(gentle([5, 5])?.to_mesh()?, None)));
    let strip = gentle([2, 8])?.with_spacing(spacing)?.with_origin(field.origin())?;
    for (tile, x) in [(strip, -2.0 * spacing[0]), (field, 0.0)] {
        contents.add(&shape(Form::of_grid(tile)), &Transform::at([x, 0.0, 0.0]), "", 1)?;
    }
    for number in 0..10 {
        contents.add(&plate, &plate_at(number, 0.0), "", 1)?;
    }
    Ok(world)
}

fn plate_at(number: u32, time: f64) -> Transform {
    let along = f64::from(number);
    Transform::at([0.45 * along + 0.05 * time, 0.1 * (along + time), -4.0 + 1.1 * along])
        .with_rotation([0.03 * along, 0.2 * along + 0.02 * time, 0.01, 1.0])
        .with_scale([if number % 3 == 1 { -0.3 } else { 0.4 }, 1.0, 0.7])
}

/// The same ground a frame later: a mesh has shifted and sheared, some rows of a grid have risen, and a world's
/// plates have turned.
pub(crate) fn moved(scene: &Scene) -> Scene {
    let mut moved = scene.twin();
    match &scene.ground {
        Ground::Mesh(mesh) => {
            moved.move_vertices(
                &mesh
                    .vertices()
                    .iter()
                    .map(|&[x, y, z]| [x + 0.05, y + 0.1 * x, z - 0.01 * x])
                    .collect::<Vec<_>>(),
            );
        }
        Ground::Grid(field) => {
            let rows: Vec<_> = field
                .vertices()
                .take(6 * SIDE as usize)
                .map(|[x, y, _]| (y + 0.3 * x).clamp(-60.0, 60.0))
                .collect();
            moved.edit(&Edit::heights([0, 0], [SIDE, 6], &rows)).expect("the edit is fixed, and valid");
        }
        Ground::World(world) => {
            let moves = Vec::from_iter(
                (0..).zip(world.parts().skip(2)).map(|(number, id)| (id, plate_at(number, 1.0))),
            );
            let changed = moved.change_world(None, |contents| {
                contents.begin_frame(FRAME_RATE);
                contents.move_parts(&moves)
            });
            changed.expect("the moves are fixed, and valid");
        }
    }
    moved
}

/// A rough field with holes and heights of every size. What the traits leave open differs with `is_second`.
pub(crate) fn field(traits: Traits, is_second: bool) -> Heightfield {
    field_with(traits, is_second, 0)
}

/// Every leg of a particle comes near all of the highest cells. With more of them lavapipe would run out of turns.
pub(crate) fn field_for_particles(traits: Traits, is_second: bool) -> Heightfield {
    field_with(traits, is_second, SIDE - 3)
}

fn field_with(traits: Traits, is_second: bool, first_high_column: u32) -> Heightfield {
    let Traits { is_narrow, has_flags, scales_exactly, is_mixed } = traits;
    let made = || -> Result<_> {
        let mut field = rough(is_narrow.unwrap_or(is_second), first_high_column)?;
        field = match scales_exactly.unwrap_or(is_second) {
            true => field.with_spacing([0.25, 2.0])?,
            false => field.with_spacing([0.3, 1.7])?.with_origin([0.0, -11.1])?,
        };
        if is_mixed.unwrap_or(!is_second) {
            field = field.with_diagonals(Diagonals::CheckerOdd);
        }
        if has_flags.unwrap_or(!is_second) {
            field = field.with_holes(|[i, j]| [(i + 3 * j) % 11 == 0, (i + 5 * j) % 13 == 0]);
        }
        Ok(field)
    };
    made().expect("the field is fixed, and valid")
}

fn rough(is_narrow: bool, first_high_column: u32) -> Result<Heightfield> {
    let mut random = Random(2);
    let shares = (0..SIDE * SIDE).map(|index| (index, (index % 61 != 0).then(|| random.unit())));
    if is_narrow {
        let values = shares.map(|(_, share)| share.map_or(0, |share| 1 + (65_000.0 * share) as u16));
        return Heightfield::from_u16(&Vec::from_iter(values), [SIDE; 2], 0.0019, -61.3, Some(0));
    }
    let highest = |index: u32| if index % SIDE < first_high_column { 10.0 } else { 1e9 };
    let relief = |index: u32| [100.0, 1.0, 1e-17, highest(index)][(index / SIDE / 4 % 4) as usize];
    let heights = shares.map(|(index, share)| share.map_or(f32::NAN, |share| (share - 0.5) * relief(index)));
    Heightfield::new(Vec::from_iter(heights), [SIDE; 2])
}

/// On and beside a field's lines, its border and zero.
pub(crate) fn points(field: &Heightfield, count: usize) -> Vec<[f32; 2]> {
    let mut random = Random(5);
    let mut coordinate = |k: usize| {
        let line = field.axes[k].line(random.bits() % SIDE);
        match random.bits() % 16 {
            0..3 => line,
            3 => line.next_up(),
            4 => line.next_down(),
            5 => [f32::NAN, f32::INFINITY, -0.0, 1e-40, -1e-40, 1e30][random.bits() as usize % 6],
            _ => line + random.unit() * field.axes[k].spacing,
        }
    };
    (0..count).map(|_| [coordinate(0), coordinate(1)]).collect()
}

/// Short paths that start or end on, just beside and well off the ground at those points.
fn segments(field: &Heightfield, points: &[[f32; 2]], with_spheres: bool) -> Vec<Segment> {
    let mut random = Random(4);
    let segment = |&[x, z]: &[f32; 2]| {
        let ground = crate::cpu::height(field, [x, z]).get().unwrap_or(0.0);
        let near =
            [x, [ground, ground.next_down(), ground + 0.6, ground + 70.0][random.bits() as usize % 4], z];
        let flat = f32::from(!random.bits().is_multiple_of(8));
        let step = [flat, 20.0, 4.0 * flat].map(|size| size * (random.unit() - 0.5));
        let other = [0, 1, 2].map(|k| near[k] + step[k]);
        let segment = [Segment::new(near, other), Segment::new(other, near), Segment::ray(near, step)];
        let radius = if with_spheres { [0.0, 1e-7, 0.1, 0.5][random.bits() as usize % 4] } else { 0.0 };
        segment[random.bits() as usize % 3].with_radius(radius)
    };
    points.iter().map(segment).collect()
}

pub(crate) fn operands(count: usize) -> Vec<[f32; 4]> {
    let mut random = Random(1);
    (0..count).map(|_| [(); 4].map(|()| operand(&mut random))).collect()
}

/// Twin of `tg_operations`.
pub(crate) fn operations([a, b, c, d]: [f32; 4]) -> [f32; 6] {
    [a * b + c, (a + b) - a, ((a + b) + c) + d, a * d + b * d, flush(a / b), d.abs().sqrt()]
}

/// Mostly of like size, so that sums cancel, and often with a short significand, so that roundings tie.
fn operand(random: &mut Random) -> f32 {
    let (shape, bits) = (random.bits(), random.bits());
    let exponent = if shape & 3 == 0 { 87 + (shape >> 8) % 80 } else { 126 + (shape >> 8) % 3 };
    let significand = match (shape >> 2) & 7 {
        0 => bits & 0x7f_f800,
        1 => bits & 3,
        2 => 0x7f_ffff - (bits & 3),
        _ => bits & 0x7f_ffff,
    };
    f32::from_bits((bits & 1 << 31) | exponent << 23 | significand)
}
