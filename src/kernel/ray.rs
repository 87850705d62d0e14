//! Where a line crosses a triangle.

use super::arithmetic::{clamp, divide, flush, half_to_the, power_below};
use super::cover::{cover, cover_weights, weighted};
use super::lanes::{Lanes, Mask};
use super::vector::{Vector, area_normal, each_axis};

/// The points `start + lift · up + s · heading`. The lift is kept apart because it may be less than one step of f32.
#[derive(Clone, Copy)]
pub(crate) struct Line<L: Lanes = f32> {
    pub start: Vector<L>,
    pub lift: L,
    /// The cast's own vector times `scale`, a power of two that brings it near 1. So t is `s · scale`.
    pub heading: Vector<L>,
    pub scale: L,
    /// The s at which t is 1.
    pub length: L,
}

impl<L: Lanes> Line<L> {
    #[inline(always)]
    pub fn new(start: Vector<L>, lift: L, vector: Vector<L>) -> Self {
        let [length, scale] = power_below(vector.largest_magnitude());
        Self { start, lift, heading: vector * scale, scale, length }
    }

    /// A segment may be so long that t is far under 2⁻⁶⁰, so this flushes only what is nearly subnormal.
    #[inline(always)]
    pub fn t(&self, s: L) -> L {
        let t = s * self.scale;
        t.zeroed(t.lt(L::splat(half_to_the(120))))
    }

    /// Each corner comes out the same for all its triangles, so the moved surface is as closed as the real one.
    #[inline(always)]
    pub fn relative(&self, corners: [Vector<L>; 3]) -> [Vector<L>; 3] {
        let mut corners = each_axis!(k => corners[k] - self.start).0;
        for corner in &mut corners {
            corner.0[1] = flush(corner.0[1] - self.lift);
        }
        corners
    }

    /// The same vector with the axis first along which the line runs fastest.
    #[inline(always)]
    pub fn rotated(&self, vector: Vector<L>) -> [L; 3] {
        let ([x, y, z], from) = (self.heading.abs().0, vector.0);
        let (x_is_major, z_beats_y) = (y.max(z).le(x), y.lt(z));
        each_axis!(k => L::select(x_is_major, from[k], L::select(z_beats_y, from[(k + 2) % 3], from[(k + 1) % 3]))).0
    }
}

impl Line {
    /// The same line in every lane.
    #[inline(always)]
    pub fn splat<L: Lanes>(&self) -> Line<L> {
        let (start, heading) = (Vector::splat(self.start.0), Vector::splat(self.heading.0));
        Line {
            start,
            lift: L::splat(self.lift),
            heading,
            scale: L::splat(self.scale),
            length: L::splat(self.length),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Crossing<L: Lanes> {
    pub is_crossed: L::Mask,
    pub s: L,
    pub is_from_front: L::Mask,
}

/// Shears space so that the line is one point, and asks which triangles cover that (Woop, Benthin and Wald, 2013).
#[inline(always)]
pub(crate) fn crossing<L: Lanes>(line: &Line<L>, triangle: [Vector<L>; 3]) -> Crossing<L> {
    let (corners, heading, zero) = (line.relative(triangle), line.heading, L::splat(0.0));
    let [along, across @ ..] = line.rotated(heading);
    let turned = each_axis!(k => line.rotated(corners[k])).0;
    let cover = cover(
        each_axis!(k => {
            let [depth, u, v] = turned[k];
            [flush(u * along - depth * across[0]), flush(v * along - depth * across[1])]
        })
        .0,
    );
    let Some(cover) = cover else {
        return Crossing { is_crossed: L::Mask::splat(false), s: zero, is_from_front: L::Mask::splat(false) };
    };

    // The plane's equation is exact on level ground of any size. The weights keep a grazing line on the triangle.
    let by_weights = divide(weighted(cover_weights(&cover), each_axis!(k => turned[k][0]).0), along);
    let normal = area_normal(triangle).rescaled();
    let approach = normal.dot(heading);
    let by_plane = L::select(approach.eq(zero), by_weights, divide(normal.dot(corners[0]), approach));
    let window = divide(extent(corners).largest_magnitude() * L::splat(half_to_the(18)), along.abs());
    let s = clamp(by_plane, flush(by_weights - window), flush(by_weights + window));
    Crossing { is_crossed: cover.is_covered, s, is_from_front: approach.lt(zero) }
}

/// The greatest magnitude of any corner, along each axis.
#[inline(always)]
pub(crate) fn extent<L: Lanes>([a, b, c]: [Vector<L>; 3]) -> Vector<L> {
    a.abs().max(b.abs()).max(c.abs())
}
