//! [`frame_at`] for a block of spots, with one in each lane.

use glam::Vec4;

use crate::base::prefetch_line;
use crate::ground::cage::{Leaf, Posed};
use crate::kernel::arithmetic::flush;
use crate::kernel::lanes::{Isa, Kernel, Lanes};
use crate::kernel::patch::{Frame, Spot, descend, frame_at, normal};
use crate::kernel::vector::{Vector, each_axis};

pub(super) const BLOCK: usize = 64;

/// Stands in for a leaf that no pose keeps.
static NO_LEAF: Leaf = Leaf { origin: Vec4::ZERO, controls: [Vec4::ZERO; 16] };

type Rows = [[f32; BLOCK]; 3];

pub(super) struct Splines<'a> {
    count: usize,
    leaves: [&'a Leaf; BLOCK],
    /// Each one's place in its leaf, and that leaf's scale.
    places: Rows,
    origins: [Vec4; BLOCK],
    /// The offset, both derivatives and the normal.
    results: [Rows; 4],
}

impl<'a> Splines<'a> {
    pub fn new() -> Self {
        let (places, results) = ([[0.0; BLOCK]; 3], [[[0.0; BLOCK]; 3]; 4]);
        Self { count: 0, leaves: [&NO_LEAF; BLOCK], places, origins: [Vec4::ZERO; BLOCK], results }
    }

    /// Of up to a block. All their leaves are asked of the cache before the first is read.
    #[inline(always)]
    pub fn evaluate(&mut self, isa: Isa, count: usize, spot: impl Fn(usize) -> (&'a Posed, Spot)) {
        let mut not_kept = 0u64;
        for k in 0..count {
            let (posed, spot) = spot(k);
            let descent = descend(&posed.patches, spot);
            let kept = posed.kept(spot.patch, descent.node);
            not_kept |= u64::from(kept.is_none()) << k;
            self.leaves[k] = kept.unwrap_or(&NO_LEAF);
            (0..=4).for_each(|line| {
                prefetch_line(std::ptr::from_ref(self.leaves[k]).cast::<u8>().wrapping_add(64 * line))
            });
            [self.places[0][k], self.places[1][k], self.places[2][k]] =
                [descent.at[0], descent.at[1], descent.scale];
        }
        self.count = count;
        isa.run(&mut *self);
        while not_kept != 0 {
            let k = not_kept.trailing_zeros() as usize;
            self.evaluate_alone(k, spot(k));
            not_kept &= not_kept - 1;
        }
    }

    #[inline(never)]
    fn evaluate_alone(&mut self, k: usize, (posed, spot): (&Posed, Spot)) {
        let frame @ Frame { origin, offset, ds, dt, .. } = frame_at(posed, spot);
        self.origins[k] = origin;
        for (rows, vector) in self.results.iter_mut().zip([
            offset.truncate(),
            ds.truncate(),
            dt.truncate(),
            frame.normal().0.into(),
        ]) {
            [rows[0][k], rows[1][k], rows[2][k]] = vector.into();
        }
    }

    /// With its normal.
    #[inline(always)]
    pub fn frame(&self, k: usize) -> (Frame, [f32; 3]) {
        let vector = |[x, y, z]: &Rows| Vec4::new(x[k], y[k], z[k], 0.0);
        let [offset, ds, dt, [x, y, z]] = &self.results;
        let frame = Frame {
            origin: self.origins[k],
            offset: vector(offset),
            ds: vector(ds),
            dt: vector(dt),
            scale: self.places[2][k],
        };
        (frame, [x[k], y[k], z[k]])
    }
}

impl Kernel for &mut Splines<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        for first in (0..self.count).step_by(L::WIDTH) {
            let (Vector([s, t, scale]), leaves) =
                (Vector::<L>::load(&self.places, first), &self.leaves[first..][..L::WIDTH]);
            let ([across, across_slopes], [along, along_slopes]) = (basis(s), basis(t));
            let [mut position, mut ds, mut dt] = [Vector::splat([0.0; 3]); 3];
            for column in 0..4 {
                let [mut value, mut slope] = [Vector::splat([0.0; 3]); 2];
                for row in 0..4 {
                    let [x, y, z, _] =
                        L::load_quads(|lane| leaves[lane].controls[4 * row + column].to_array());
                    value = plus(value, Vector([x, y, z]), along[row]);
                    slope = plus(slope, Vector([x, y, z]), along_slopes[row]);
                }
                position = plus(position, value.flushed(), across[column]);
                ds = plus(ds, value.flushed(), across_slopes[column]);
                dt = plus(dt, slope.flushed(), across[column]);
            }
            self.origins[first..].iter_mut().zip(leaves).for_each(|(origin, leaf)| *origin = leaf.origin);
            (position.flushed() * scale).store(&mut self.results[0], first);
            ds.flushed().store(&mut self.results[1], first);
            dt.flushed().store(&mut self.results[2], first);
            normal(ds.flushed(), dt.flushed()).store(&mut self.results[3], first);
        }
    }
}

#[inline(always)]
fn plus<L: Lanes>(sum: Vector<L>, term: Vector<L>, weight: L) -> Vector<L> {
    each_axis!(k => sum.0[k] + term.0[k] * weight)
}

#[inline(always)]
fn basis<L: Lanes>(t: L) -> [[L; 4]; 2] {
    let (rest, sixth) = (L::splat(1.0) - t, 1.0 / 6.0);
    let [a, b] = [cubic(rest, [0.0, 0.0, sixth, 0.0, -0.5]), cubic(t, [2.0 / 3.0, -1.0, 0.5, -2.0, 1.5])];
    let [c, d] = [cubic(rest, [2.0 / 3.0, -1.0, 0.5, 2.0, -1.5]), cubic(t, [0.0, 0.0, sixth, 0.0, 0.5])];
    [[a[0], b[0], c[0], d[0]], [a[1], b[1], c[1], d[1]]]
}

/// `a + x²(b + cx)` and its slope `x(d + ex)`.
#[inline(always)]
fn cubic<L: Lanes>(x: L, [a, b, c, d, e]: [f32; 5]) -> [L; 2] {
    [
        flush(L::splat(a) + flush(x * x) * flush(L::splat(b) + x * L::splat(c))),
        flush(x * flush(L::splat(d) + x * L::splat(e))),
    ]
}
