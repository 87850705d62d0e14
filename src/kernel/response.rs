//! What impacts do to a motion: restitution, Coulomb friction, and sliding along several planes at once.

use super::arithmetic::{divide, flush, half_to_the, root};
use super::lanes::{Lanes, Mask};
use super::vector::Vector;

/// The most planes that a particle can lean on in one place.
pub(crate) const MOST_PLANES: usize = 8;

/// A particle that is sliding does not bounce off what it meets at under this many times its weight.
pub(crate) const SOFT: f32 = 2.0;

/// A push may be this many times what any one plane asks for, as in a wedge of half a degree.
const LEVERAGE: f32 = 256.0;

/// A motion that has met one plane, and whether friction has gripped it.
#[inline(always)]
pub(crate) fn rebound<L: Lanes>(
    motion: Vector<L>,
    normal: Vector<L>,
    restitution: L,
    friction: f32,
) -> (Vector<L>, L::Mask) {
    let inward = (L::splat(0.0) - motion.dot(normal)).max(L::splat(0.0));
    let outward = flush(restitution * inward);
    let (along, is_gripped) = braked(motion + normal * inward, inward + outward, friction);
    (along + normal * outward, is_gripped)
}

/// Whether a motion that slides along either plane goes into the other by more than `noise`.
#[inline(always)]
pub(crate) fn is_wedged<L: Lanes>(motion: Vector<L>, [a, b]: [Vector<L>; 2], noise: L) -> L::Mask {
    let (along_a, along_b, cosine) = (motion.dot(a), motion.dot(b), a.dot(b));
    noise.lt(cosine * along_a - along_b) & noise.lt(cosine * along_b - along_a)
}

/// `pressure` is the change of motion across the surfaces.
#[inline(always)]
fn braked<L: Lanes>(along: Vector<L>, pressure: L, friction: f32) -> (Vector<L>, L::Mask) {
    if friction == 0.0 {
        return (along, L::Mask::splat(false));
    }
    let (speed, braking) = (root(along.dot(along)), flush(L::splat(friction) * pressure));
    let slips = braking.lt(speed);
    (along * L::select(slips, divide(flush(speed - braking), speed), L::splat(0.0)), !slips)
}

/// One value for each plane.
pub(crate) type Each = [f32; MOST_PLANES];

/// The planes that a particle has met without getting anywhere.
#[derive(Clone, Copy)]
pub(crate) struct Planes {
    pub count: usize,
    pub normals: [Vector<f32>; MOST_PLANES],
    /// How far the particle must move along each normal to lie a skin away.
    pub needs: Each,
    /// Of the ground, along each normal.
    pub speeds: Each,
}

impl Planes {
    pub const NONE: Self =
        Self { count: 0, normals: [Vector([0.0; 3]); MOST_PLANES], needs: [0.0; _], speeds: [0.0; _] };

    pub fn add(&mut self, normal: Vector<f32>, need: f32, speed: f32) {
        (self.normals[self.count], self.needs[self.count], self.speeds[self.count]) = (normal, need, speed);
        self.count += 1;
    }

    /// The particle has moved.
    pub fn shift(&mut self, by: Vector<f32>) {
        for k in 0..self.count {
            self.needs[k] = flush(self.needs[k] - self.normals[k].dot(by));
        }
    }

    /// The move nearest to `wanted` that leaves the particle a skin from every plane, if there is room.
    pub fn pushed(&self, wanted: Vector<f32>) -> Option<Vector<f32>> {
        let shortfall = |at: Vector<f32>| {
            (0..self.count)
                .fold(0.0, |most, k| Lanes::max(most, flush(self.needs[k] - self.normals[k].dot(at))))
        };
        let (asked, pushed) = (shortfall(wanted), self.nearest(wanted, &self.needs).0);
        let noise = wanted.largest_magnitude() * half_to_the(19);
        let fits = shortfall(pushed) <= asked * half_to_the(6) + noise
            && (pushed - wanted).largest_magnitude() <= asked * LEVERAGE + noise;
        fits.then_some(pushed)
    }

    /// A motion along the planes, which move at `speeds`.
    pub fn slid(&self, motion: Vector<f32>, speeds: &Each, friction: f32) -> Vector<f32> {
        let (along, pressure) = self.nearest(motion, speeds);
        let is_cornered = along.largest_magnitude() <= motion.largest_magnitude() * half_to_the(19);
        if is_cornered { Vector([0.0; 3]) } else { braked(along, pressure, friction).0 }
    }

    /// The vector nearest to `wanted` that has at least `least` along each normal, and the sum of the planes' pushes.
    ///
    /// A plane that the answer so far breaks is one that the new answer lies on (Seidel, 1991). Three leave no freedom.
    fn nearest(&self, wanted: Vector<f32>, least: &Each) -> (Vector<f32>, f32) {
        let noise = wanted.largest_magnitude() * half_to_the(21);
        let short = |k: usize, at: Vector<f32>| flush(least[k] - self.normals[k].dot(at));
        let (mut answer, mut pressure) = (wanted, 0.0);
        for i in 0..self.count {
            if short(i, answer) <= noise {
                continue;
            }
            let (first, push) = (self.normals[i], short(i, wanted));
            let on_plane = wanted + first * push;
            (answer, pressure) = (on_plane, push);
            for j in 0..i {
                if short(j, answer) <= noise {
                    continue;
                }
                let second = self.normals[j];
                let crease = first.cross(second).unit();
                let across = crease.plain_cross(first);
                let sideways = lever(short(j, on_plane), across.dot(second));
                answer = on_plane + across * sideways;
                pressure = flush(push + lever(sideways, across.dot(second)) * flush(1.0 - first.dot(second)));
                for k in 0..j {
                    if short(k, answer) > noise {
                        answer = answer + crease * lever(short(k, answer), crease.dot(self.normals[k]));
                    }
                }
            }
        }
        (answer, Lanes::max(pressure, 0.0))
    }
}

/// How far to go to gain `short`, at this gain for each unit. Nowhere, if the planes are as good as parallel.
fn lever(short: f32, gain: f32) -> f32 {
    if gain.abs() < half_to_the(16) || short.abs() > 1.0 / half_to_the(40) {
        0.0
    } else {
        divide(short, gain)
    }
}
