//! The search along a line. Its keys are values of s.

use super::arithmetic::half_to_the;
use super::lanes::Lanes;
use super::ray::{Line, crossing};
use super::search::{Boxes, Found, NOWHERE, Node, Search, Strip, Tree, Triangles, lanes_of, walk};
use super::sweep::{OVERLAP, Touch, sweep_triangle};
use super::vector::{Vector, each_axis};
use crate::base::TINY;
use crate::index::FAN;

pub(crate) struct Casting {
    pub line: Line,
    pub radius: f32,
    pub reciprocal: [f32; 3],
    /// How much larger than itself any box is taken to be.
    pub margin: f32,
    /// If the margin is enough for every box: the start, moved forward and back by it.
    pub padded_start: Option<[[f32; 3]; 2]>,
    pub bound: f32,
    pub any: bool,
    pub best: Found,
    /// For a sphere, from the contact to the centre. Zero if its centre's own line came first.
    pub normal: Vector<f32>,
}

impl Casting {
    #[inline(always)]
    pub fn new(line: Line, radius: f32, bound: f32, any: bool) -> Self {
        let reciprocal = each_axis!(k => reciprocal(line.heading.0[k])).0;
        let margin = line_margin(&line, radius);
        Self {
            line,
            radius,
            reciprocal,
            margin,
            padded_start: None,
            bound,
            any,
            best: Found::NOTHING,
            normal: Vector([0.0; 3]),
        }
    }

    #[inline(always)]
    pub fn run(&mut self, tree: &impl Tree) {
        self.run_from(
            tree,
            #[inline(always)]
            |ranges| ranges.map_or_else(|| tree.root(), |ranges| tree.node_around(ranges)),
        );
    }

    /// `top` chooses the node to start at, given the [footprint](Self::footprint) if there is one.
    #[inline(always)]
    pub fn run_from(&mut self, tree: &impl Tree, top: impl FnOnce(Option<[[f32; 2]; 2]>) -> Node) {
        let (start, (common, is_small)) = (self.line.start, tree.common_margin(self.line.start));
        self.padded_start = is_small.then(|| padded(start, self.margin + common));
        let top = top(is_small.then(|| self.footprint(common)));
        if self.radius == 0.0 {
            return walk(tree, top, &mut Ray(self));
        }
        walk(
            tree,
            top,
            &mut Sweep {
                search: self,
                corners: [[[0.0; ROOM]; 3]; 3],
                waiting: [Found::NOTHING; ROOM],
                count: 0,
            },
        );
    }

    /// The ranges of x and of z in which anything can be touched, given a margin that does for every box.
    #[inline(always)]
    pub fn footprint(&self, common_margin: f32) -> [[f32; 2]; 2] {
        let (Line { start, heading, .. }, margin) = (self.line, self.margin + common_margin);
        let Vector([x, _, z]) = each_axis!(k => {
            let end = start.0[k] + heading.0[k] * self.bound;
            [Lanes::min(start.0[k], end) - margin, Lanes::max(start.0[k], end) + margin]
        });
        [x, z]
    }

    /// From where to where the line is in each box, and how far a box's corner can be from the line's start.
    #[inline(always)]
    fn spans<L: Lanes>(&self, boxes: &Boxes<L>) -> ([L; 2], L) {
        let start = self.line.start.0;
        let before = each_axis!(k => L::splat(start[k]) - boxes.low[k]).0;
        let beyond = each_axis!(k => boxes.high[k] - L::splat(start[k])).0;
        let [x, y, z] = each_axis!(k => before[k].max(beyond[k])).0;
        let reach = x.max(y).max(z);
        let margin = L::splat(self.margin) + reach * L::splat(half_to_the(16));
        // A box around the start may hold an overlap, which beats s = 0.
        let mut span = [L::splat(0.0), L::splat(self.bound)];
        for k in 0..3 {
            span = overlap(span, before[k] + margin, beyond[k] + margin, L::splat(self.reciprocal[k]));
        }
        if let Some(Strip { normal, low, high }) = boxes.slab {
            let [heading_x, _, heading_z] = self.line.heading.0;
            let across = normal[0] * L::splat(start[0]) + normal[1] * L::splat(start[2]);
            let rate = normal[0] * L::splat(heading_x) + normal[1] * L::splat(heading_z);
            span = overlap(span, (across - low) + margin, (high - across) + margin, reciprocal(rate));
        }
        (span, reach)
    }

    #[inline(always)]
    pub fn enter<L: Lanes>(&self, boxes: &Boxes<L>) -> (L::Mask, L) {
        let mut span = [L::splat(0.0), L::splat(self.bound)];
        match self.padded_start.filter(|_| boxes.slab.is_none()) {
            None => span = self.spans(boxes).0,
            Some([forward, back]) => {
                for k in 0..3 {
                    let reciprocal = L::splat(self.reciprocal[k]);
                    let (a, b) = (
                        (boxes.low[k] - L::splat(forward[k])) * reciprocal,
                        (boxes.high[k] - L::splat(back[k])) * reciprocal,
                    );
                    span = [span[0].max(a.min(b)), span[1].min(a.max(b))];
                }
            }
        }
        let [enters, leaves] = span;
        (enters.le(leaves) & boxes.low[1].le(boxes.high[1]), enters)
    }

    /// Whether the line comes near each triangle's box and near its plane. Like the test of boxes, it is just generous.
    #[inline(always)]
    pub fn is_near<L: Lanes>(&self, corners @ [a, b, c]: [Vector<L>; 3]) -> L::Mask {
        let ([enters, leaves], reach) = self.spans(&Boxes::around(corners));
        let (u, v) = (each_axis!(k => b.0[k] - a.0[k]), each_axis!(k => c.0[k] - a.0[k]));
        let normal =
            each_axis!(k => u.0[(k + 1) % 3] * v.0[(k + 2) % 3] - u.0[(k + 2) % 3] * v.0[(k + 1) % 3]);
        let distance = plain_dot(normal, each_axis!(k => L::splat(self.line.start.0[k]) - a.0[k]));
        let rate = plain_dot(normal, Vector::splat(self.line.heading.0));
        let (first, last) = (distance + rate * enters, distance + rate * leaves);

        let (margin, tiny) = (L::splat(self.margin), L::splat(TINY));
        let noise =
            u.largest_magnitude() * v.largest_magnitude() * (reach + margin) * L::splat(half_to_the(14));
        let near = (plain_dot(normal, normal).sqrt() + tiny) * margin + (noise + tiny);
        enters.le(leaves) & !near.lt(first.min(last).max(L::splat(0.0) - first.max(last)))
    }

    #[inline(always)]
    fn take(&mut self, found: Found) -> bool {
        let is_taken = found.key <= self.bound && self.best.take(found);
        if is_taken {
            self.bound = bound_after(found.key, self.any);
        }
        is_taken
    }
}

/// Nothing beats an overlap, and a search for any hit ends at the first.
#[inline(always)]
pub(crate) fn bound_after(key: f32, any: bool) -> f32 {
    if any || key == OVERLAP { -NOWHERE } else { key }
}

/// The least by which every box is grown.
#[inline(always)]
pub(crate) fn line_margin<L: Lanes>(line: &Line<L>, radius: L) -> L {
    let noise =
        radius * L::splat(half_to_the(15)) + line.start.largest_magnitude() * L::splat(half_to_the(19));
    (radius + noise.zeroed(radius.eq(L::splat(0.0)))) + (line.lift.abs() + L::splat(half_to_the(28)))
}

#[inline(always)]
pub(crate) fn padded<L: Lanes>(Vector(start): Vector<L>, margin: L) -> [[L; 3]; 2] {
    [each_axis!(k => start[k] + margin).0, each_axis!(k => start[k] - margin).0]
}

#[inline(always)]
fn plain_dot<L: Lanes>(Vector(a): Vector<L>, Vector(b): Vector<L>) -> L {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(crate) fn reciprocal<L: Lanes>(rate: L) -> L {
    L::splat(1.0) / L::select(rate.abs().lt(L::splat(TINY)), L::splat(TINY), rate)
}

/// Narrows a span to where the line is between two parallel planes, which lie `before` and `beyond` its start.
#[inline(always)]
pub(crate) fn overlap<L: Lanes>([enters, leaves]: [L; 2], before: L, beyond: L, reciprocal: L) -> [L; 2] {
    let (a, b) = (before * (L::splat(0.0) - reciprocal), beyond * reciprocal);
    [enters.max(a.min(b)), leaves.min(a.max(b))]
}

/// Where the line meets each triangle, or [`NOWHERE`]. From a start on a wall, it may leave by the front.
#[inline(always)]
pub(crate) fn meeting<L: Lanes>(line: &Line<L>, triangle: [Vector<L>; 3]) -> L {
    let (crossing, zero) = (crossing(line, triangle), L::splat(0.0));
    let is_ahead = zero.lt(crossing.s) | (crossing.s.eq(zero) & crossing.is_from_front);
    L::select(crossing.is_crossed & is_ahead, crossing.s, L::splat(NOWHERE))
}

/// The centre's own line is tested too, so no sphere is small enough to slip between triangles. If that comes first,
/// the normal is zero.
#[inline(always)]
pub(crate) fn first_touch<L: Lanes>(line: &Line<L>, radius: L, triangle: [Vector<L>; 3]) -> Touch<L> {
    let (touch, meeting) = (sweep_triangle(line, radius, triangle), meeting(line, triangle));
    let normal = Vector::select(meeting.lt(touch.s), Vector::splat([0.0; 3]), touch.normal);
    Touch { s: touch.s.min(meeting), normal }
}

struct Ray<'a>(&'a mut Casting);

impl Search for Ray<'_> {
    inline! {
        fn enter<L: Lanes>(&self, boxes: &Boxes<L>) -> (L::Mask, L) { self.0.enter(boxes) }
        fn bound(&self) -> f32 { self.0.bound }
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, triangles: &Triangles<L>) {
        let s = meeting(&self.0.line.splat::<L>(), triangles.corners);
        for lane in lanes_of::<L>(s.le(L::splat(self.0.bound)) & triangles.is_solid) {
            self.0.take(triangles.found(lane, s));
        }
    }
}

/// For nearly a vector of triangles, and one more leaf.
const ROOM: usize = 2 * FAN;

/// A sweep costs ten times a crossing, so the triangles that are near wait until they fill a vector.
struct Sweep<'a> {
    search: &'a mut Casting,
    corners: [[[f32; ROOM]; 3]; 3],
    waiting: [Found; ROOM],
    count: usize,
}

impl Search for Sweep<'_> {
    inline! {
        fn enter<L: Lanes>(&self, boxes: &Boxes<L>) -> (L::Mask, L) { self.search.enter(boxes) }
        fn bound(&self) -> f32 { self.search.bound }
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, triangles: &Triangles<L>) {
        for lane in lanes_of::<L>(self.search.is_near(triangles.corners) & triangles.is_solid) {
            let slot = self.count % ROOM;
            for (rows, corner) in self.corners.iter_mut().zip(&triangles.corners) {
                for (row, coordinate) in rows.iter_mut().zip(&corner.0) {
                    row[slot] = coordinate.lane(lane);
                }
            }
            (self.waiting[slot], self.count) = (triangles.found(lane, L::splat(NOWHERE)), slot + 1);
        }
    }

    #[inline(always)]
    fn catch_up<L: Lanes>(&mut self, is_at_end: bool) {
        // The latest whole vector, so that the rest stay where they are.
        let (count, search) = (self.count, &mut *self.search);
        let line = search.line.splat::<L>();
        self.count = if is_at_end { 0 } else { count % FAN };
        for first in (self.count..count).step_by(L::WIDTH) {
            let triangle =
                each_axis!(corner => each_axis!(k => L::load(&self.corners[corner][k][first..]))).0;
            let Touch { s, normal } = first_touch(&line, L::splat(search.radius), triangle);
            for lane in lanes_of::<L>(s.le(L::splat(search.bound))).take_while(|lane| first + lane < count) {
                if search.take(Found { key: s.lane(lane), ..self.waiting[first + lane] }) {
                    search.normal = Vector(normal.lane(lane));
                }
            }
        }
    }
}
