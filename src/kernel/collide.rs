//! One step of one particle over any ground, from a start that is in the open to an end that is.

use super::arithmetic::{divide, flush, half_to_the};
use super::bearing::{bounds, face_from, skin, zone};
use super::carry::{Moving, carry};
use super::cast::FARTHEST_START;
use super::lanes::Lanes;
use super::leg::Leg;
use super::search::{NOWHERE, Tree};
use super::step::{Outcome, Step, Watch};
use super::vector::{Vector, each_axis};
use crate::base::is_radius;
use crate::query::{Collision, Particle, Response};

/// Whether every coordinate is one that the kernels take.
#[inline(always)]
pub(crate) fn is_in_range<L: Lanes>(vector: Vector<L>) -> L::Mask {
    let [x, y, z] = each_axis!(k => vector.0[k].abs().le(L::splat(FARTHEST_START))).0;
    x & y & z
}

/// Whether a step from this height might meet the water.
#[inline(always)]
pub(crate) fn is_near_water<L: Lanes>(y: L, travel: L, radius: L, level: f32) -> L::Mask {
    let reach = (travel + radius) * L::splat(2.0) + L::splat(level.abs() * half_to_the(20) + half_to_the(36));
    (y - L::splat(level)).abs().le(reach)
}

/// `None` if nothing is in the way.
pub(crate) fn collide<T: Tree>(
    tree: &T,
    moving: Option<Moving<T>>,
    particle: &Particle,
    rule: Collision,
    watch: Watch,
) -> Option<Outcome> {
    let vectors = [particle.previous, particle.position, particle.velocity].map(Vector);
    if !(vectors.into_iter().all(is_in_range) && is_radius(rule.radius)) {
        return None;
    }
    let ([previous, position, velocity], radius) = (vectors.map(Vector::flushed), flush(rule.radius));
    let (zero, travel) = (Vector([0.0; 3]), (position - previous).largest_magnitude());
    let (bounds, turning) = moving.map_or((tree.bounds(), 0.0), |moving| moving.bounds(tree));
    let clearance = Lanes::min(previous.0[1], position.0[1]) - bounds[1].0[1];
    let is_aloft = clearance > (radius + turning) + 2.0 * zone(bounds, travel + radius);
    if is_aloft && !is_near_water(previous.0[1], travel, radius, rule.water) {
        return None;
    }

    let (mut start, mut end, mut is_crushed, mut is_two_sided) =
        (previous, position, false, rule.is_two_sided);
    if let Some(Moving { last, .. }) = moving {
        let was = sunk(last, start, false);
        let from = was.filter(|was| !was.is_buried).map_or(start, |was| was.lifted);
        // Ground that cannot turn has one surface, and what was over it stays over it.
        is_two_sided &= T::TURNING > 0.0 || was.is_some_and(|was| was.is_buried);
        let step = Leg { from, delta: end - from, motion: zero, radius, travel, is_bare: false };
        (start, is_crushed) = carry(tree, last, step, rule.water);
    }
    let mut outcome =
        Outcome { position: start, velocity, impacts: 0, point: zero, normal: zero, triangle: 0, is_crushed };
    // A start that has been carried is on its right side, whatever the height formula says.
    let lift = sunk(tree, start, is_two_sided).filter(|sunk| moving.is_none() || sunk.distance == NOWHERE);
    if let Some(Sunk { lifted, normal, triangle, is_buried, .. }) = lift {
        if is_buried && rule.response == Response::Report {
            return Some(Outcome { impacts: 1, point: lifted, normal, triangle, ..outcome });
        }
        (outcome.position, end) = (lifted, end + (lifted - start));
    }
    let travel = Lanes::max(travel, (end - outcome.position).largest_magnitude());

    let mut step = Step::new(outcome, end, radius, travel);
    step.was_lifted = lift.is_some();
    watch(outcome.position.0, true);
    let (mut is_nudged, mut is_dropped) = (false, false);
    loop {
        step.run(tree, moving, rule, watch);
        let reached = step.outcome.position;
        match sunk(tree, reached, rule.is_two_sided) {
            _ if rule.response == Response::Report => break,
            None => break,
            // The height formula is out, by rounding.
            Some(Sunk { normal, distance, skin, .. }) if !is_nudged && distance < 4.0 * skin => {
                step.nudge(normal * (4.0 * skin));
                is_nudged = true;
            }
            // It has gone round a rim, to where the ground is solid. So it falls past that instead.
            Some(_) if !is_dropped => {
                let ([x, _, z], velocity) = (outcome.position.0, Vector([0.0, velocity.0[1], 0.0]));
                step = Step::new(Outcome { velocity, ..outcome }, Vector([x, end.0[1], z]), radius, travel);
                (is_nudged, is_dropped) = (false, true);
                watch(outcome.position.0, true);
            }
            Some(_) => return Some(Outcome { velocity: zero, ..outcome }),
        }
    }
    let Outcome { impacts, is_crushed, .. } = step.outcome;
    let is_free = impacts == 0 && !is_crushed && !is_dropped && step.outcome.position.0 == position.0;
    (!is_free).then_some(step.outcome)
}

/// A position that is under the ground, or that is on a floor by the height formula but not by the floor's plane.
#[derive(Clone, Copy)]
struct Sunk {
    is_buried: bool,
    /// A skin above that surface.
    lifted: Vector<f32>,
    /// Toward the position, or if it is well under the ground, up.
    normal: Vector<f32>,
    /// From the plane, or [`NOWHERE`] if it is truly under the ground.
    distance: f32,
    skin: f32,
    triangle: u32,
}

fn sunk(tree: &impl Tree, position: Vector<f32>, is_two_sided: bool) -> Option<Sunk> {
    let (column, [x, y, z]) = (tree.bracket(position.0), position.0);
    let is_buried = column.floor.get().is_none();
    let (found, height) = match column.floor.get() {
        Some(floor) => (floor, flush(0.0 - floor.key)),
        None => (column.roof.get().filter(|_| !is_two_sided)?, flush(column.roof.key)),
    };
    let corners = tree.corners(found);
    let bounds @ [low, high] = bounds(corners);
    if y - height > zone(bounds, 0.0) {
        return None;
    }
    let face = face_from(position, corners);
    let (up, above) = (face.normal * face.up(), flush(face.distance * face.up()));
    if !is_buried && (above > face.doubt || !face.has_area) {
        return None;
    }
    let (skin, upright) = (skin(up, bounds, 0.0), Lanes::max(up.0[1], half_to_the(10)));
    let on_plane = if is_buried { height } else { Lanes::min(y - divide(above, upright), high.0[1]) };
    let lifted =
        Vector([x, flush(Lanes::max(Lanes::max(on_plane, height), low.0[1]) + divide(skin, upright)), z]);
    let is_just_under = above < 0.0 && 0.0 - above < 4.0 * skin && !is_buried;
    let normal = if is_just_under { up * -1.0 } else { up };
    let distance = if is_buried && above < 0.0 { NOWHERE } else { above.abs() };
    Some(Sunk { is_buried, lifted, normal, distance, skin, triangle: found.triangle })
}
