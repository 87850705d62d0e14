//! Judges a step over ground that has moved, by which side of each triangle the particle is on before and after.

use glam::{DVec3, Vec3Swizzles};

use super::atlas::Path;
use super::plane::Triangle;
use super::step::Step;
use super::{Judge, Verdict, exact, require};
use crate::ground::Ground;

pub(crate) struct Motion<'a> {
    last: Judge<'a>,
    /// The longest move of a mesh's vertex.
    farthest: f64,
}

impl<'a> Motion<'a> {
    pub fn new(last: Judge<'a>, now: &Judge) -> Self {
        let farthest = match (last.ground, now.ground) {
            (Ground::Mesh(before), Ground::Mesh(after)) => {
                longest(before.vertices().iter().copied().zip(after.vertices().iter().copied()))
            }
            // An affine move is longest at some corner of a box.
            (_, Ground::World(world)) => longest(world.contents.moving.iter().flat_map(|&slot| {
                let part = &world.contents.parts[slot];
                let corners = (0..8).map(|bits| [0, 1, 2].map(|k| part.shape.form.bounds[bits >> k & 1][k]));
                corners.map(|corner| (part.stance_at(true).place(corner), part.stance.place(corner)))
            })),
            _ => 0.0,
        };
        Self { last, farthest }
    }

    /// Visits both poses of each triangle that may have come near the step.
    fn near(&self, now: &Judge, step: &Step, mut visit: impl FnMut(Triangle, Triangle)) {
        let [from, to] = step.ends();
        let radius = step.reach() + from.distance(to);
        let path = match now.ground {
            Ground::Grid(_) => Path::vertical(from.xz(), radius),
            _ => Path { ends: [from; 2], radius: radius + 2.0 * self.farthest },
        };
        now.near(path, |index, triangle| visit(self.last.triangle(index).unwrap_or(triangle), triangle));
    }

    pub(super) fn comes_near(&self, now: &Judge, step: &Step) -> bool {
        let mut comes_near = false;
        self.near(now, step, |before, after| comes_near |= before.0 != after.0);
        comes_near
    }

    /// It has passed through a triangle if it is over the face at both ends of the step, on different sides, and what
    /// is said to be its way does not lead round.
    pub(super) fn keeps_its_side(&self, now: &Judge, step: &Step, end: DVec3) -> Verdict {
        let start = step.ends()[0];
        let column = self.last.column(start.xz());
        let is_on_floor =
            |layer: &super::column::Layer| (0.0..=layer.bound).contains(&(layer.height - start.y));
        let is_sunk =
            column.0.iter().any(is_on_floor) || (!step.rule.is_two_sided && column.may_bury(start.y));
        let carried = step.route.first().map_or(end, |&first| exact(first));
        // Ground that has come over it, with none below, has buried it.
        let is_overtaken = !step.rule.is_two_sided && column.least_floor(start.y).is_none();

        let mut has_passed = false;
        self.near(now, step, |before, after| {
            let is_over = |triangle: Triangle, at| triangle.surrounds(at, triangle.normal());
            let sides = before.side_of(start) * after.side_of(carried);
            has_passed |= sides < 0.0 && is_over(before, start) && is_over(after, carried);
        });
        require(is_sunk || is_overtaken || !has_passed, "the ground has passed through it")?;
        require(
            step.route.is_empty() || now.has_a_way(step, carried, end),
            "it has passed through the ground",
        )
    }
}

fn longest(moves: impl Iterator<Item = ([f32; 3], [f32; 3])>) -> f64 {
    moves.map(|(from, to)| exact(from).distance(exact(to))).fold(0.0, f64::max)
}
