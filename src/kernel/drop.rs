//! Drops a point or a sphere onto any ground.

use super::arithmetic::{flush, half_to_the};
use super::rest::{Resting, rest_on_triangle};
use super::search::{Bracket, Found, NOWHERE, Tree, walk};
use crate::query::{Contact, Height, Miss, Normals, Probe};

/// The position with its y replaced by the height of the highest floor that counts.
#[inline(always)]
pub(crate) fn ceiling([x, y, z]: [f32; 3], probe: Probe) -> Result<[f32; 3], Miss> {
    let level = match probe.step {
        None => NOWHERE,
        Some(0.0) => y,
        Some(step) => flush(flush(y) + step),
    };
    if x.is_finite() && level.is_finite() && z.is_finite() { Ok([x, level, z]) } else { Err(Miss::NonFinite) }
}

/// Without `details` only the height is filled in.
#[inline]
pub(crate) fn drop(tree: &impl Tree, position: [f32; 3], probe: Probe, details: bool) -> Contact {
    match ceiling(position, probe) {
        Ok(ceiling) => land(tree, ceiling, &tree.bracket(ceiling), probe, details),
        Err(miss) => miss.into(),
    }
}

#[inline(always)]
pub(crate) fn land(
    tree: &impl Tree,
    ceiling: [f32; 3],
    column: &Bracket,
    probe: Probe,
    details: bool,
) -> Contact {
    let floor = column.floor_height();
    if probe.radius > 0.0 && floor != Err(Miss::NothingBelow) {
        return land_sphere(tree, ceiling, column, probe.radius, details);
    }
    match floor {
        Ok(height) => on_floor(tree, column.floor, [ceiling[0], height, ceiling[2]], probe.normals, details),
        Err(miss) => miss.into(),
    }
}

#[inline(always)]
fn on_floor(
    tree: &impl Tree,
    floor: Found,
    [x, height, z]: [f32; 3],
    kind: Normals,
    details: bool,
) -> Contact {
    let [weights, normal] = if details { tree.surface(floor, [x, z], kind) } else { Default::default() };
    Contact { height: Height::from_bits(height.to_bits()), normal, weights, triangle: floor.triangle }
}

fn land_sphere(
    tree: &impl Tree,
    ceiling @ [x, _, z]: [f32; 3],
    column: &Bracket,
    radius: f32,
    details: bool,
) -> Contact {
    let mut sphere = sphere_over(ceiling, column, radius);
    let reach = radius + (radius + x.abs() + z.abs()) * half_to_the(16);
    walk(tree, tree.node_around(sphere.point.map(|at| [at - reach, at + reach])), &mut sphere);
    at_rest(tree, ceiling, column, &sphere, details)
}

/// The centre is at least a radius above its own floor. So no sphere is small enough to slip between triangles.
#[inline(always)]
fn lowest_centre(column: &Bracket, radius: f32) -> Result<f32, Miss> {
    column.floor_height().map(|floor| flush(flush(floor) + radius))
}

/// A sphere that has yet to search for whatever holds it higher than its own floor does.
#[inline(always)]
pub(crate) fn sphere_over([x, level, z]: [f32; 3], column: &Bracket, radius: f32) -> Resting {
    let lowest = lowest_centre(column, radius).unwrap_or(-NOWHERE);
    let best = Found { key: 0.0 - lowest, triangle: 0, ..Found::NOTHING };
    Resting { point: [flush(x), flush(z)], radius, limit: flush(level).max(lowest), best }
}

/// Where such a sphere rests, once it has searched.
#[inline(always)]
pub(crate) fn at_rest(
    tree: &impl Tree,
    [x, _, z]: [f32; 3],
    column: &Bracket,
    sphere: &Resting,
    details: bool,
) -> Contact {
    let lowest = lowest_centre(column, sphere.radius);
    match lowest {
        _ if sphere.best.key < 0.0 - lowest.unwrap_or(-NOWHERE) => {
            let (height, triangle) =
                (Height::from_bits((0.0 - sphere.best.key).to_bits()), sphere.best.triangle);
            let rest = details.then(|| rest_on_triangle(sphere, tree.corners(sphere.best)));
            let [normal, weights] = rest.map(|rest| [rest.normal.unit().0, rest.weights]).unwrap_or_default();
            Contact { height, normal, weights, triangle }
        }
        Ok(height) => Contact {
            normal: [0.0, 1.0, 0.0],
            ..on_floor(tree, column.floor, [x, height, z], Normals::Face, details)
        },
        Err(miss) => miss.into(),
    }
}
