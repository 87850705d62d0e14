//! A mesh where a world has placed it. Its vertices are moved as they are read, so that one copy serves all placements.

use super::lanes::Lanes;
use super::search::Boxes;
use super::vector::{Vector, each_axis};
use crate::ground::world::Stance;

#[inline(always)]
fn place_along<L: Lanes>([x, y, z, shift]: [f32; 4], point: Vector<L>) -> L {
    Vector::splat([x, y, z]).dot(point) + L::splat(shift)
}

#[inline(always)]
fn place<L: Lanes>(stance: &Stance, point: Vector<L>) -> Vector<L> {
    each_axis!(k => place_along(stance.rows[k], point)).flushed()
}

#[inline(always)]
pub(crate) fn place_triangle<L: Lanes>(stance: &Stance, [a, b, c]: [Vector<L>; 3]) -> [Vector<L>; 3] {
    let (b, c) = if stance.is_mirrored { (c, b) } else { (b, c) };
    [place(stance, a), place(stance, b), place(stance, c)]
}

/// Rounding is monotonic, so these hold the placed triangles with no margin. An empty box stays inside out.
#[inline(always)]
pub(crate) fn place_boxes<L: Lanes>(stance: &Stance, Boxes { low, high, .. }: Boxes<L>) -> Boxes<L> {
    let ends = each_axis!(k => {
        let row = stance.rows[k];
        let least = each_axis!(j => if row[j] < 0.0 { high[j] } else { low[j] });
        let most = each_axis!(j => if row[j] < 0.0 { low[j] } else { high[j] });
        [place_along(row, least), place_along(row, most)]
    });
    let is_empty = high[1].lt(low[1]);
    let mut boxes = Boxes {
        low: each_axis!(k => ends.0[k][0]).flushed().0,
        high: each_axis!(k => ends.0[k][1]).flushed().0,
        slab: None,
    };
    (boxes.low[1], boxes.high[1]) =
        (L::select(is_empty, low[1], boxes.low[1]), L::select(is_empty, high[1], boxes.high[1]));
    boxes
}
