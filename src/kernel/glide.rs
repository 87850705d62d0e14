//! The ordinary step over a grid, with a particle in each lane: a point that crosses a few triangles, or a sphere that
//! stays over one. Creases, holes, borders, cliffs and ground that has moved are left to [`collide`](super::collide).
//!
//! A grid has one surface, so a particle that keeps over solid triangles and ends above one has passed through nothing.
//! That needs no double-float.

use super::arithmetic::{divide, flush, half_to_the, root};
use super::bearing::{skin, zone};
use super::collide::{is_in_range, is_near_water};
use super::grid::{self, Cell, Facet, Grid, Place, Storage};
use super::grid_tree::triangle_index;
use super::lanes::{Lanes, Mask};
use super::leg::GRAZE;
use super::response::{SOFT, is_wedged, rebound};
use super::step::Outcome;
use super::vector::{Vector, each_axis};
use crate::base::MAX_MAGNITUDE;
use crate::query::{Collision, Response};

const MOST_TRIANGLES: u32 = 6;
const STEEPEST: f32 = 16.0;

/// A particle goes this share of a cell past an edge, so that it is plainly over the next triangle.
const OVERSHOOT: f32 = half_to_the(14);

/// How far a plane that has been followed past its edge can be from the ground, as a share of the longer spacing.
pub(crate) const OVERHANG: f32 = half_to_the(7);

#[derive(Clone, Copy)]
pub(crate) struct Glider<L> {
    pub previous: Vector<L>,
    pub position: Vector<L>,
    pub velocity: Vector<L>,
    pub radius: L,
}

#[derive(Clone, Copy)]
pub(crate) struct Glided<L: Lanes> {
    /// Where this is false, the rest means nothing.
    pub is_settled: L::Mask,
    /// Where this is false, nothing was in the way.
    pub is_changed: L::Mask,
    pub position: Vector<L>,
    pub velocity: Vector<L>,
    pub impacts: L,
    /// Of the last impact.
    pub point: Vector<L>,
    pub normal: Vector<L>,
    /// As bits.
    pub triangle: L,
}

impl<L: Lanes> Glided<L> {
    #[inline(always)]
    pub fn outcome(&self, lane: usize) -> Outcome {
        Outcome {
            position: Vector(self.position.lane(lane)),
            velocity: Vector(self.velocity.lane(lane)),
            impacts: self.impacts.lane(lane) as i32 as u32,
            point: Vector(self.point.lane(lane)),
            normal: Vector(self.normal.lane(lane)),
            triangle: self.triangle.lane(lane).to_bits(),
            is_crushed: false,
        }
    }
}

/// One triangle, measured from its right angle in shares of its two sides.
struct Patch<L: Lanes> {
    facet: Facet<L>,
    /// Along x and z: one over the cell's width, negative where the side runs backward.
    per_unit: [L; 2],
    /// Where the particle is along each side, and how high over the plane.
    shares: [L; 2],
    height: L,
    /// Its place in the cell.
    fractions: [L; 2],
    normal: Vector<L>,
    is_gentle: L::Mask,
    bounds: [Vector<L>; 2],
}

#[inline(always)]
pub(crate) fn glide<L: Lanes>(
    grid: Grid<impl Storage>,
    last: Option<Grid>,
    glider: Glider<L>,
    rule: Collision,
) -> Glided<L> {
    let (zero, one, none) = (L::splat(0.0), L::splat(1.0), Vector::splat([0.0; 3]));
    let is_valid = is_in_range(glider.previous) & is_in_range(glider.position) & is_in_range(glider.velocity);
    let is_valid = is_valid & zero.le(glider.radius) & glider.radius.le(L::splat(MAX_MAGNITUDE));
    let (previous, radius) = (glider.previous.flushed(), flush(glider.radius));
    let asked = glider.position.flushed() - previous;
    let (mut offset, mut motion, travel) = (none, asked, asked.largest_magnitude());
    let (stride, graze, is_point) = (travel + radius, travel * L::splat(GRAZE), radius.eq(zero));

    let [x, y, z] = previous.0;
    let mut is_going =
        is_valid & grid::is_inside(grid, [x, z]) & !is_near_water(y, travel, radius, rule.water);
    let Place { i, j, .. } = grid::locate(grid, [x, z], is_going);
    let (mut cell, mut weight) = ([i, j], zero);
    let mut glided = Glided {
        is_settled: L::Mask::splat(false),
        is_changed: L::Mask::splat(false),
        position: none,
        velocity: glider.velocity.flushed(),
        impacts: zero,
        point: none,
        normal: none,
        triangle: zero,
    };
    for round in 0..MOST_TRIANGLES {
        let patch = Patch::new(grid, cell, previous, offset);
        let (normal, skin) = (patch.normal, skin(patch.normal, patch.bounds, stride));
        let mut gap = flush(patch.height * normal.0[1] - radius);
        let margins = patch.margins(radius, stride);
        is_going = is_going & patch.is_gentle & !patch.facet.is_hole;
        if let Some(last) = last {
            is_going = is_going & is_unmoved(last, patch.facet);
        }
        if round == 0 {
            // A clamped start may be under the plane by rounding. So may one that is truly on the other side.
            let least = skin * L::splat(if rule.is_two_sided { 0.5 } else { -1.0 });
            is_going = is_going & least.le(gap) & (is_point | is_within(sides(patch.shares), margins));
        }

        let (mut shares, inward) = (patch.shares, zero - normal.dot(motion));
        let is_near = gap.le(skin + skin);
        let t = L::select(is_near, zero, divide(flush(gap - skin), inward).min(one));
        let met = patch.moved(shares, motion * t);
        let is_impact = is_going & graze.lt(inward) & (gap - inward).lt(skin + skin);
        let is_impact = is_impact & is_within(sides(met), [L::splat(-2.0 * OVERSHOOT); 3]);
        if is_impact.any() {
            let is_lying = is_near & (skin * L::splat(0.25)).le(gap) & L::Mask::splat(round == 0);
            weight = L::select(is_impact & is_lying, inward, weight);
            let is_soft = zero.lt(weight) & (zero - normal.dot(asked)).le(weight * L::splat(SOFT));
            weight = weight.zeroed(is_impact & !is_soft);
            let (onward, velocity) = turned_by([motion * (one - t), glided.velocity], normal, is_soft, rule);
            let is_in_crease =
                glided.normal.dot(onward).lt(zero - graze) | is_wedged(asked, [glided.normal, normal], graze);
            is_going =
                is_going & !(is_impact & (is_in_crease | !(is_point | is_within(sides(met), margins))));

            let (reached, left) = (offset + motion * t, flush(gap - inward * t));
            let moves = zero.lt(onward.largest_magnitude());
            // An overshoot into a crease leaves it under the next plane.
            let point = raised(reached, left.lt(skin * L::splat(0.25)), skin - left, normal);
            glided.point = Vector::select(is_impact, previous + point, glided.point);
            glided.normal = Vector::select(is_impact, normal, glided.normal);
            glided.triangle =
                L::select(is_impact, L::from_bits(triangle_index(grid, patch.facet)), glided.triangle);
            glided.velocity = Vector::select(is_impact, velocity, glided.velocity);
            glided.impacts = glided.impacts + L::select(is_impact, one, zero);
            offset = Vector::select(is_impact, raised(reached, moves, skin - left, normal), offset);
            gap = L::select(is_impact, L::select(moves, skin, left), gap);
            motion = Vector::select(is_impact, onward, motion);
            shares = [L::select(is_impact, met[0], shares[0]), L::select(is_impact, met[1], shares[1])];
        }

        let (here, there) = (sides(shares), sides(patch.moved(shares, motion)));
        let ends = is_going & is_within(there, margins);
        let gap = flush(gap + normal.dot(motion));
        let is_too_near = gap.lt(skin * L::splat(0.75));
        let position = previous + raised(offset + motion, is_too_near, skin - gap, normal);
        glided.position = Vector::select(ends, position, glided.position);
        glided.is_changed = glided.is_changed | (ends & (is_too_near | zero.lt(glided.impacts)));
        glided.is_settled =
            glided.is_settled | (ends & !is_near_water(position.0[1], travel, radius, rule.water));

        is_going = is_going & is_point & !is_within(there, [L::splat(-2.0 * OVERSHOOT); 3]);
        if !is_going.any() {
            break;
        }
        let [a, b, c] = each_axis!(k => exit(here[k], there[k])).0;
        let t = a.min(b).min(c);
        let (gone, left_at) = (motion * t, patch.moved(shares, motion * t));
        // Beside a vertex, the overshoot could skip a triangle.
        let [a, b, c] = sides(left_at);
        is_going = is_going & a.max(b).max(c).lt(L::splat(1.0 - 4.0 * OVERSHOOT));
        (offset, motion) = (offset + gone, motion - gone);
        for k in 0..2 {
            let turn = L::select(patch.per_unit[k].lt(zero), L::splat(-1.0), one);
            let next = cell[k] + (patch.fractions[k] + flush(left_at[k] - patch.shares[k]) * turn).floor();
            is_going = is_going & zero.le(next) & next.lt(L::splat(grid.field.axes[k].cells as f32));
            cell[k] = L::select(is_going, next, cell[k]);
        }
    }
    glided
}

impl<L: Lanes> Patch<L> {
    /// The triangle of a cell that lies under `previous + offset`.
    #[inline(always)]
    fn new(grid: Grid<impl Storage>, [i, j]: [L; 2], previous: Vector<L>, offset: Vector<L>) -> Self {
        let (zero, one, [along_x, along_z]) = (L::splat(0.0), L::splat(1.0), &grid.field.axes);
        let (x0, x1) = (grid::grid_line(along_x, i), grid::grid_line(along_x, i + one));
        let (z0, z1) = (grid::grid_line(along_z, j), grid::grid_line(along_z, j + one));
        let per_unit = [divide(one, x1 - x0), divide(one, z1 - z0)];
        let u = flush(flush((previous.0[0] - x0) + offset.0[0]) * per_unit[0]);
        let v = flush(flush((previous.0[2] - z0) + offset.0[2]) * per_unit[1]);
        let place = Place { i, j, u, v };
        let cell @ Cell { h00, h10, h01, h11, is_anti, .. } =
            grid::load_cell(grid, place, &grid::address(grid, place));
        let is_first = v.le(grid::diagonal_at(cell, u));

        // The right angle is on the cell's far row for a second triangle, and then the diagonal says in which column.
        let is_right = is_first ^ is_anti;
        let (left, right) = (L::select(is_first, h00, h01), L::select(is_first, h10, h11));
        let (near, far) = (L::select(is_right, h10, h00), L::select(is_right, h11, h01));
        let (corner, along, across) = (
            L::select(is_right, right, left),
            L::select(is_right, left, right),
            L::select(is_first, far, near),
        );
        let rises = [flush(along - corner), flush(across - corner)];
        let shares = [L::select(is_right, one - u, u), L::select(is_first, v, one - v)];
        let per_unit = [
            L::select(is_right, zero - per_unit[0], per_unit[0]),
            L::select(is_first, per_unit[1], zero - per_unit[1]),
        ];

        let slopes = [flush(rises[0] * per_unit[0]), flush(rises[1] * per_unit[1])];
        let upright = divide(one, root((slopes[0] * slopes[0] + slopes[1] * slopes[1]) + one));
        let ground = flush(shares[0] * rises[0] + shares[1] * rises[1]);
        Self {
            facet: grid::facet_of(grid, place, cell, is_first),
            per_unit,
            shares,
            height: flush(((previous.0[1] - corner) + offset.0[1]) - ground),
            fractions: [u, v],
            normal: Vector([zero - slopes[0], one, zero - slopes[1]]) * upright,
            is_gentle: slopes[0].abs().le(L::splat(STEEPEST)) & slopes[1].abs().le(L::splat(STEEPEST)),
            bounds: [
                Vector([x0, corner.min(along).min(across), z0]),
                Vector([x1, corner.max(along).max(across), z1]),
            ],
        }
    }

    #[inline(always)]
    fn moved(&self, shares: [L; 2], by: Vector<L>) -> [L; 2] {
        [
            flush(shares[0] + flush(by.0[0] * self.per_unit[0])),
            flush(shares[1] + flush(by.0[2] * self.per_unit[1])),
        ]
    }

    /// How far inside each side a point must end for rounding to leave it there, or a sphere must stay.
    #[inline(always)]
    fn margins(&self, radius: L, stride: L) -> [L; 3] {
        let [low, high] = self.bounds;
        let place = low.abs().max(high.abs()).0;
        let reach = L::select(radius.eq(L::splat(0.0)), radius, radius + zone(self.bounds, stride));
        let [a, b, _] = each_axis!(k => {
            let reach = flush(reach + place[2 * (k % 2)] * L::splat(half_to_the(22)));
            reach * self.per_unit[k % 2].abs() + L::splat(half_to_the(17))
        })
        .0;
        [a, b, a + b]
    }
}

/// How far inside each of the three sides.
#[inline(always)]
fn sides<L: Lanes>([a, b]: [L; 2]) -> [L; 3] {
    [a, b, (L::splat(1.0) - a) - b]
}

#[inline(always)]
fn is_within<L: Lanes>(sides: [L; 3], margins: [L; 3]) -> L::Mask {
    margins[0].le(sides[0]) & margins[1].le(sides[1]) & margins[2].le(sides[2])
}

/// When a path is just past one side, or 1 if it never is.
#[inline(always)]
fn exit<L: Lanes>(here: L, there: L) -> L {
    let (past, zero) = (L::splat(OVERSHOOT), L::splat(0.0));
    let leaves = there.lt(zero - past) & there.lt(here);
    L::select(leaves, divide(flush(here + past).max(zero), here - there), L::splat(1.0))
}

/// Moves straight up, where it is `wanted`, so as to gain a distance along the normal.
#[inline(always)]
fn raised<L: Lanes>(Vector([x, y, z]): Vector<L>, wanted: L::Mask, gain: L, normal: Vector<L>) -> Vector<L> {
    Vector([x, L::select(wanted, flush(y + divide(flush(gain), normal.0[1])), y), z])
}

/// The motion and the velocity after an impact.
#[inline(always)]
fn turned_by<L: Lanes>(
    [motion, velocity]: [Vector<L>; 2],
    normal: Vector<L>,
    is_soft: L::Mask,
    rule: Collision,
) -> (Vector<L>, Vector<L>) {
    let none = Vector::splat([0.0; 3]);
    if rule.response != Response::Rebound {
        return (none, none);
    }
    let restitution = L::splat(rule.restitution).zeroed(is_soft);
    let (motion, is_gripped) = rebound(motion, normal, restitution, rule.friction);
    (Vector::select(is_gripped, none, motion), rebound(velocity, normal, restitution, rule.friction).0)
}

#[inline(always)]
fn is_unmoved<L: Lanes>(last: Grid, Facet { place, cell, .. }: Facet<L>) -> L::Mask {
    let was = grid::load_cell(last, place, &grid::address(last, place));
    was.h00.eq(cell.h00) & was.h10.eq(cell.h10) & was.h01.eq(cell.h01) & was.h11.eq(cell.h11)
}
