//! A limit surface at any place: down a patch's quadtree, and then one bicubic B-spline.

use glam::Vec4;

use super::arithmetic::flush;
use super::lanes::Lanes;
use super::vector::Vector;
use crate::base::TINY;
use crate::ground::cage::{Leaf, NONE, Node, Patch, Patches, Posed, ROWS};
use crate::query::place::{NoPoint, Place, Point};

/// A place in a patch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    pub patch: u32,
    pub at: [f32; 2],
}

/// A place in a leaf, which spans `scale` of its patch.
#[derive(Clone, Copy)]
pub(crate) struct Descent {
    pub node: Node,
    pub at: [f32; 2],
    pub scale: f32,
}

/// The position, in two parts so that differences from it keep their digits, and its derivatives by s and t.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub origin: Vec4,
    pub offset: Vec4,
    pub ds: Vec4,
    pub dt: Vec4,
    pub scale: f32,
}

/// Elementwise arithmetic in glam has the same bits on every target.
#[inline(always)]
pub(crate) fn flushed(vector: Vec4) -> Vec4 {
    Vec4::select(vector.abs().cmplt(Vec4::splat(TINY)), Vec4::ZERO, vector)
}

/// With it, the quarter of a quad that it lies in.
#[inline(always)]
pub(crate) fn spot_of(patches: &Patches, place: Place) -> Result<(Spot, Option<u32>), NoPoint> {
    let Some(&[first, end, ..]) = patches.faces.get(place.face as usize..) else {
        return Err(NoPoint::NoSuchFace);
    };
    let (is_quad, [u, v]) = (end - first == 4, [place.u, place.v].map(flush));
    if place.corner >= if is_quad { 1 } else { end - first } {
        return Err(NoPoint::NoSuchFace);
    } else if !((0.0..=1.0).contains(&place.u) && (0.0..=1.0).contains(&place.v)) {
        return Err(NoPoint::OutOfRange);
    }
    let quarter = [0, 1, 3, 2][usize::from(u > 0.5) + 2 * usize::from(v > 0.5)];
    let folded = [u, v].map(|t| 2.0 * t.min(1.0 - t));
    let spot = match is_quad {
        true => {
            Spot { patch: first + quarter, at: [folded[quarter as usize & 1], folded[!quarter as usize & 1]] }
        }
        false => Spot { patch: first + place.corner, at: [u, v] },
    };
    if patches.tops[spot.patch as usize].first_kept == NONE {
        Err(NoPoint::Hole)
    } else {
        Ok((spot, is_quad.then_some(quarter)))
    }
}

/// The same point, as all the patches that meet there name it.
#[inline(always)]
pub(crate) fn owner(patches: &Patches, spot @ Spot { patch, at: [s, t] }: Spot) -> Spot {
    let own = &patches.patches[patch as usize];
    let on_side = |owner: u32, along: f32| Spot {
        patch: owner / 4,
        at: [[along, 0.0], [1.0, along], [along, 1.0], [0.0, along]][owner as usize % 4],
    };
    match [s, t].map(|end| (end == 0.0) | (end == 1.0)) {
        [false, false] => spot,
        [true, false] => on_side(own.side_owners[if s == 0.0 { 3 } else { 1 }], t),
        [false, true] => on_side(own.side_owners[if t == 0.0 { 0 } else { 2 }], s),
        [true, true] => {
            let owner = own.corner_owners[[0, 1, 3, 2][s as usize + 2 * t as usize]];
            on_side(owner, f32::from(owner & 2 != 0))
        }
    }
}

#[inline(always)]
pub(crate) fn descend(patches: &Patches, Spot { patch, at }: Spot) -> Descent {
    let (mut node, mut at, mut scale) =
        (patches.tops[patch as usize].root, Vec4::new(at[0], at[1], 0.0, 0.0), 1.0);
    while let Some(branch) = node.branch() {
        let is_high = at.cmpge(Vec4::splat(0.5));
        node = patches.forest.branches[branch][is_high.bitmask() as usize & 3];
        (at, scale) = ((at + at) - Vec4::select(is_high, Vec4::ONE, Vec4::ZERO), 0.5 * scale);
    }
    Descent { node, at: [at.x, at.y], scale }
}

/// Each control point is a sum over the ring, of differences from its first vertex.
pub(crate) fn leaf(Posed { patches, points, .. }: &Posed, patch: &Patch, node: Node) -> Leaf {
    let ring = &patches.rings[patch.ring[0] as usize..][..patch.ring[1] as usize];
    let point = |vertex: u32| glam::Vec3::from(points[vertex as usize]).extend(0.0);
    if node == Node::PLAIN {
        let origin = point(ring[5]);
        return Leaf { origin, controls: std::array::from_fn(|row| flushed(point(ring[row]) - origin)) };
    }
    let (first, mut sums) = (point(ring[0]), [Vec4::ZERO; ROWS]);
    for (&vertex, weights) in ring[1..].iter().zip(&patches.forest.weights[node.first_weights()..]) {
        let difference = flushed(point(vertex) - first);
        sums.iter_mut().zip(weights).for_each(|(sum, &weight)| *sum += difference * weight);
    }
    Leaf {
        origin: flushed(first + flushed(sums[16])),
        controls: std::array::from_fn(|row| flushed(sums[row])),
    }
}

/// The four cubic B-splines, and their derivatives.
#[inline(always)]
fn basis(t: f32) -> [Vec4; 2] {
    let x = Vec4::new(1.0 - t, t, 1.0 - t, t);
    let square = flushed(x * x);
    let values = Vec4::new(0.0, 2.0 / 3.0, 2.0 / 3.0, 0.0)
        + square * flushed(Vec4::new(0.0, -1.0, -1.0, 0.0) + x * Vec4::new(1.0 / 6.0, 0.5, 0.5, 1.0 / 6.0));
    let slopes = x * flushed(Vec4::new(0.0, -2.0, 2.0, 0.0) + x * Vec4::new(-0.5, 1.5, -1.5, 0.5));
    [flushed(values), flushed(slopes)]
}

#[inline(always)]
pub(crate) fn spline(Leaf { origin, controls }: &Leaf, Descent { at, scale, .. }: Descent) -> Frame {
    let ([across, across_slopes], [along, along_slopes]) = (basis(at[0]), basis(at[1]));
    let [mut position, mut ds, mut dt] = [Vec4::ZERO; 3];
    for column in 0..4 {
        let [mut value, mut slope] = [Vec4::ZERO; 2];
        for row in 0..4 {
            value += controls[4 * row + column] * along[row];
            slope += controls[4 * row + column] * along_slopes[row];
        }
        position += flushed(value) * across[column];
        ds += flushed(value) * across_slopes[column];
        dt += flushed(slope) * across[column];
    }
    Frame {
        origin: *origin,
        offset: flushed(flushed(position) * scale),
        ds: flushed(ds),
        dt: flushed(dt),
        scale,
    }
}

impl Posed {
    #[inline(always)]
    pub fn kept(&self, patch: u32, node: Node) -> Option<&Leaf> {
        Some(&self.leaves.get()?[self.patches.tops[patch as usize].first_kept as usize + node.kept_as()?])
    }
}

#[inline(always)]
pub(crate) fn frame_at(posed: &Posed, spot: Spot) -> Frame {
    let descent = descend(&posed.patches, spot);
    match posed.kept(spot.patch, descent.node) {
        Some(kept) => spline(kept, descent),
        None => spline(&leaf(posed, &posed.patches.patches[spot.patch as usize], descent.node), descent),
    }
}

impl Frame {
    #[inline(always)]
    pub fn position(&self) -> [f32; 3] {
        flushed(self.origin + self.offset).truncate().into()
    }

    #[inline(always)]
    pub fn normal(&self) -> Vector<f32> {
        normal(Vector(self.ds.truncate().into()), Vector(self.dt.truncate().into()))
    }
}

#[inline(always)]
pub(crate) fn normal<L: Lanes>(ds: Vector<L>, dt: Vector<L>) -> Vector<L> {
    ds.rescaled().plain_cross(dt.rescaled()).unit()
}

/// The frame and its normal are those of the spot. The position is its owner's.
#[inline(always)]
pub(crate) fn point(
    posed: &Posed,
    spot: Spot,
    quarter: Option<u32>,
    (frame, normal): (Frame, [f32; 3]),
) -> Point {
    let (owner, Frame { ds, dt, .. }) = (owner(&posed.patches, spot), frame);
    let position = if owner == spot { frame.position() } else { position_at(posed, owner) };
    let [du, dv] = quarter.map_or([ds, dt], |quarter| {
        const SIGNS: [f32; 7] = [2.0, -2.0, -2.0, 2.0, 2.0, -2.0, -2.0];
        let [first, second] = [quarter, !quarter].map(|turns| [ds, dt][turns as usize & 1]);
        [flushed(first * SIGNS[quarter as usize]), flushed(second * SIGNS[quarter as usize + 3])]
    });
    Point { position, du: du.truncate().into(), dv: dv.truncate().into(), normal }
}

#[inline(never)]
pub(crate) fn position_at(posed: &Posed, spot: Spot) -> [f32; 3] {
    frame_at(posed, spot).position()
}
