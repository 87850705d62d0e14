//! The height at which a sphere rests on a triangle's face, edges and vertices.

use super::arithmetic::{clamp, determinant, divide, flush, half_to_the, root};
use super::cover::{cover, cover_weights, weighted};
use super::lanes::Lanes;
use super::search::{Boxes, Found, NOWHERE, Search, Strip, Triangles, lanes_of};
use super::vector::{Vector, area_normal, each_axis, rise};
use crate::base::TINY;

/// A triangle whose unit normal rises less than this is a wall.
const WALL: f32 = half_to_the(10);

/// A sphere that is let down along a vertical.
#[derive(Clone, Copy)]
pub(crate) struct Resting<L = f32> {
    pub point: [L; 2],
    pub radius: L,
    /// Higher contacts do not count.
    pub limit: L,
    /// Its key is minus the centre's height.
    pub best: Found,
}

#[derive(Clone, Copy)]
pub(crate) struct Rest<L> {
    /// Of the centre, or minus [`NOWHERE`] if the sphere passes by.
    pub height: L,
    pub contact_height: L,
    /// From the contact to the centre, of any length.
    pub normal: Vector<L>,
    pub weights: [L; 3],
}

#[inline(always)]
pub(crate) fn rest_on_triangle<L: Lanes>(sphere: &Resting<L>, corners: [Vector<L>; 3]) -> Rest<L> {
    let (centre, radius) = (Vector([sphere.point[0], L::splat(0.0), sphere.point[1]]), sphere.radius);
    let ([a, b, c], normal) = (corners, area_normal(corners).rescaled().upward());
    let (unit_normal, corners) = (normal.unit(), [a - centre, b - centre, c - centre]);
    let mut rest = rest_on_face(corners, normal, unit_normal, radius);
    for k in 0..3 {
        rest = higher(higher(rest, rest_on_edge(corners, k, radius)), rest_on_vertex(corners, k, radius));
    }
    // A wall counts whole or not at all, lest the sphere climb its diagonal.
    let top = L::select(unit_normal.0[1].lt(L::splat(WALL)), a.max(b).max(c).0[1], rest.contact_height);
    reached(top.le(sphere.limit), rest)
}

#[inline(always)]
fn rest_on_face<L: Lanes>(corners: [Vector<L>; 3], normal: Vector<L>, unit: Vector<L>, radius: L) -> Rest<L> {
    let (to_centre, [x, y, z]) = (unit * radius, corners[0].0);
    let from_contact = each_axis!(k => corners[k] + to_centre).0;
    let Some(cover) = cover(each_axis!(k => [from_contact[k].0[0], from_contact[k].0[2]]).0) else {
        return Rest { height: L::splat(-NOWHERE), contact_height: y, normal, weights: [y; 3] };
    };
    let weights = cover_weights(&cover);
    let contact_height = weighted(weights, each_axis!(k => corners[k].0[1]).0);

    // The plane's equation is exact on round numbers. The weights keep a steep one from leaving the triangle.
    let reach = radius * root(normal.dot(normal)) + normal.dot(Vector([x, L::splat(0.0), z]));
    let by_plane = flush(y + divide(flush(reach), normal.0[1]));
    let by_weights = flush(contact_height + to_centre.0[1]);
    let window =
        (rise(corners) + radius) * L::splat(half_to_the(19)) + by_weights.abs() * L::splat(half_to_the(22));
    let height = clamp(by_plane, flush(by_weights - window), flush(by_weights + window));
    reached(
        cover.is_covered & L::splat(0.0).lt(normal.0[1]),
        Rest { height, contact_height, normal, weights },
    )
}

/// The edge's vertical plane cuts a circle from the sphere, and the circle rests on the edge.
#[inline(always)]
fn rest_on_edge<L: Lanes>(corners: [Vector<L>; 3], k: usize, radius: L) -> Rest<L> {
    let (zero, one, [x, y, z]) = (L::splat(0.0), L::splat(1.0), corners[k].0);
    let [run_x, climb, run_z] = (corners[(k + 1) % 3] - corners[k]).0;
    let run_squared = flush(run_x * run_x + run_z * run_z);
    let (run, length) = (root(run_squared), root(run_squared + climb * climb));
    let heading = [divide(run_x, run), divide(run_z, run)];
    let aside = flush(determinant([x, z], heading));
    let circle = root(radius * radius - aside * aside);

    let (sine, cosine) = (divide(climb, length), divide(run, length));
    let (uphill, up) = (flush(circle * sine), flush(circle * cosine));
    let share = divide(flush(uphill - flush(x * heading[0] + z * heading[1])), run);
    let is_reached = zero.lt(run) & zero.lt(circle) & zero.lt(share) & share.lt(one);

    // Where a sloping edge ties with its face, rounding must not let it win.
    let handicap = flush(climb.abs() + radius * sine.abs()) * L::splat(half_to_the(21));
    let (climbed, mut weights) = (flush(share * climb), [zero; 3]);
    (weights[k], weights[(k + 1) % 3]) = (one - share, share);
    let normal = Vector([zero, up, zero])
        - Vector([heading[1], zero, zero - heading[0]]) * aside
        - Vector([heading[0], zero, heading[1]]) * uphill;
    let (height, contact_height) = (flush(y + ((climbed + up) - handicap)), flush(y + climbed));
    reached(is_reached, Rest { height, contact_height, normal, weights })
}

#[inline(always)]
fn rest_on_vertex<L: Lanes>(corners: [Vector<L>; 3], k: usize, radius: L) -> Rest<L> {
    let (zero, [x, y, z]) = (L::splat(0.0), corners[k].0);
    let (up, mut weights) = (root(radius * radius - (x * x + z * z)), [zero; 3]);
    weights[k] = L::splat(1.0);
    let normal = Vector([zero - x, up, zero - z]);
    reached(zero.lt(up), Rest { height: flush(y + up), contact_height: y, normal, weights })
}

#[inline(always)]
fn reached<L: Lanes>(is_reached: L::Mask, rest: Rest<L>) -> Rest<L> {
    Rest { height: L::select(is_reached, rest.height, L::splat(-NOWHERE)), ..rest }
}

#[inline(always)]
fn higher<L: Lanes>(earlier: Rest<L>, later: Rest<L>) -> Rest<L> {
    let wins = earlier.height.lt(later.height);
    Rest {
        height: L::select(wins, later.height, earlier.height),
        contact_height: L::select(wins, later.contact_height, earlier.contact_height),
        normal: Vector::select(wins, later.normal, earlier.normal),
        weights: Vector::select(wins, Vector(later.weights), Vector(earlier.weights)).0,
    }
}

impl Search for Resting {
    #[inline(always)]
    fn enter<L: Lanes>(&self, Boxes { low, high, slab }: &Boxes<L>) -> (L::Mask, L) {
        let (zero, x, z) = (L::splat(0.0), L::splat(self.point[0]), L::splat(self.point[1]));
        let (dx, dz) = ((low[0] - x).max(x - high[0]).max(zero), (low[2] - z).max(z - high[2]).max(zero));
        let size = ((high[0] - low[0]) + (high[2] - low[2])) + (high[1] - low[1]);
        let radius =
            L::splat(self.radius + TINY) + (size + L::splat(self.radius)) * L::splat(half_to_the(16));
        let room = radius * radius - (dx * dx + dz * dz);
        let mut is_entered = zero.le(room) & low[1].le(high[1].min(L::splat(self.limit)));
        if let Some(Strip { normal, low, high }) = slab {
            let across = normal[0] * x + normal[1] * z;
            is_entered = is_entered & (*low - across).max(across - *high).le(radius);
        }
        let top = high[1] + (room.max(zero).sqrt() + high[1].abs() * L::splat(half_to_the(20)));
        (is_entered, zero - top)
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, triangles: &Triangles<L>) {
        let Self { point: [x, z], radius, limit, best } = *self;
        let sphere = Resting {
            point: [L::splat(x), L::splat(z)],
            radius: L::splat(radius),
            limit: L::splat(limit),
            best,
        };
        let key = L::splat(0.0) - rest_on_triangle(&sphere, triangles.corners).height;
        for lane in lanes_of::<L>(key.lt(L::splat(NOWHERE)) & triangles.is_solid) {
            self.best.take(triangles.found(lane, key));
        }
    }

    inline! { fn bound(&self) -> f32 { self.best.key } }
}
