//! One straight leg of a particle's step, and the first thing in its way.

use super::arithmetic::{divide, flush, half_to_the, root};
use super::bearing::{bounds, skin};
use super::casting::overlap;
use super::lanes::Lanes;
use super::search::{Boxes, Found, NOWHERE, Search, Strip, Tree, Triangles, lanes_of};
use super::vector::{Vector, each_axis};
use crate::base::TINY;
use crate::query::NO_WATER;

/// The key of a face that a leg ends against. It comes after all that the leg runs into.
pub(crate) const AT_THE_END: f32 = 2.0;

/// Motion into a surface under this share of the step is rounding.
pub(crate) const GRAZE: f32 = half_to_the(19);

/// The triangle of the water's surface. No ground has so many.
pub(crate) const WATER: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub from: Vector<f32>,
    pub delta: Vector<f32>,
    /// What is left of the particle's own motion. `delta` also has the rounding of its end, and any push.
    pub motion: Vector<f32>,
    pub radius: f32,
    /// The largest coordinate of the whole step.
    pub travel: f32,
    /// Whether only the centre's crossing counts.
    pub is_bare: bool,
}

/// The plane that touches what is in the way.
#[derive(Clone, Copy)]
pub(crate) struct Obstacle {
    pub normal: Vector<f32>,
    /// From the particle's surface, at the leg's start. It is negative for an overlap.
    pub gap: f32,
    pub skin: f32,
    pub found: Found,
}

/// The key is a share of the leg, or for an overlap its negative gap.
#[derive(Clone, Copy)]
pub(crate) struct Meeting<L> {
    pub key: L,
    /// Near unit length.
    pub normal: Vector<L>,
    /// The normal times the way from what is met to the leg's start.
    pub distance: L,
}

impl<L: Lanes> Meeting<L> {
    inline! {
        pub fn none() -> Self { Self { key: L::splat(NOWHERE), normal: Vector::splat([0.0; 3]), distance: L::splat(0.0) } }
    }

    #[inline(always)]
    pub fn or_earlier(self, other: Self) -> Self {
        let wins = other.key.lt(self.key);
        Self {
            key: L::select(wins, other.key, self.key),
            normal: Vector::select(wins, other.normal, self.normal),
            distance: L::select(wins, other.distance, self.distance),
        }
    }
}

impl Leg {
    inline! {
        pub fn stride(&self) -> f32 { self.travel + self.radius }
    }

    pub fn search<M: Meet>(&self, tree: &impl Tree, meet: M) -> Option<Obstacle> {
        let reciprocal =
            each_axis!(k => divide(1.0, if self.delta.0[k] == 0.0 { TINY } else { self.delta.0[k] }));
        let margin = M::margin(self, tree.bounds()) + self.radius;
        let ranges = [0, 2].map(|k| {
            let (from, delta) = (self.from.0[k], self.delta.0[k]);
            [from + Lanes::min(delta, 0.0) - margin, from + Lanes::max(delta, 0.0) + margin]
        });
        let mut search = Searching {
            path: Path { leg: self, reciprocal },
            meet,
            best: Found::NOTHING,
            met: Meeting::none(),
        };
        tree.search_around(ranges, &mut search);

        let (found, Meeting { normal, distance, .. }) = (tree.placed(search.best.get()?), search.met);
        let length = root(normal.dot(normal));
        let normal = each_axis!(k => divide(normal.0[k], length));
        let skin = skin(normal, bounds(tree.corners(found)), self.stride());
        Some(Obstacle { normal, gap: flush(divide(distance, length) - self.radius), skin, found })
    }

    /// The water's surface is met from above alone.
    pub fn or_water(&self, ground: Option<Obstacle>, level: f32) -> Option<Obstacle> {
        if level == NO_WATER || self.from.0[1] < level {
            return ground;
        }
        let (normal, surface) = (Vector([0.0, 1.0, 0.0]), Vector([0.0, level, 0.0]));
        let (gap, fall) = (flush((self.from.0[1] - level) - self.radius), 0.0 - self.delta.0[1]);
        let skin = skin(normal, [surface; 2], self.stride());
        let (clear, inward) =
            if self.is_bare { (self.from.0[1] - level, 0.0) } else { (gap, 0.0 - self.motion.0[1]) };
        let key = match () {
            () if clear < 0.0 => clear,
            () if clear < fall => divide(clear, fall),
            () if self.ends_against(clear - fall, skin, inward) && (0.0 < fall || !self.is_bare) => {
                AT_THE_END
            }
            () => return ground,
        };
        let water = Obstacle { normal, gap, skin, found: Found { key, triangle: WATER, ..Found::NOTHING } };
        ground.filter(|ground| ground.found.key <= key).or(Some(water))
    }

    /// Coming within two skins is an impact. So whatever starts a step that near has been lying there.
    #[inline(always)]
    pub fn ends_against<L: Lanes>(&self, gap: L, skin: L, inward: L) -> L::Mask {
        let is_closing = L::splat(self.travel * GRAZE).lt(inward);
        gap.lt(skin * L::select(is_closing, L::splat(2.0), L::splat(0.5)))
    }
}

/// A leg, ready for tests of boxes.
pub(crate) struct Path<'a> {
    pub leg: &'a Leg,
    reciprocal: Vector<f32>,
}

impl Path<'_> {
    /// From when to when the centre is within `margin` of each box.
    #[inline(always)]
    pub fn span<L: Lanes>(&self, [low, high]: [Vector<L>; 2], margin: L) -> [L; 2] {
        let mut span = [L::splat(0.0), L::splat(1.0)];
        for k in 0..3 {
            let from = L::splat(self.leg.from.0[k]);
            let (before, beyond) = (flush((from - low.0[k]) + margin), flush((high.0[k] - from) + margin));
            span = overlap(span, before, beyond, L::splat(self.reciprocal.0[k]));
        }
        span
    }
}

/// How a leg meets triangles.
pub(crate) trait Meet {
    /// Beyond its radius, a leg meets nothing in a box from farther than this.
    fn margin<L: Lanes>(leg: &Leg, bounds: [Vector<L>; 2]) -> L;
    /// The least key in a box that the leg enters then.
    fn least_key<L: Lanes>(enters: L) -> L;
    fn meet<L: Lanes>(&self, path: &Path, triangles: &Triangles<L>) -> Meeting<L>;
}

struct Searching<'a, M> {
    path: Path<'a>,
    meet: M,
    best: Found,
    met: Meeting<f32>,
}

impl<M: Meet> Search for Searching<'_, M> {
    #[inline(always)]
    fn enter<L: Lanes>(&self, boxes: &Boxes<L>) -> (L::Mask, L) {
        let (leg, bounds) = (self.path.leg, [Vector(boxes.low), Vector(boxes.high)]);
        let margin = M::margin(leg, bounds) + L::splat(leg.radius);
        let [enters, leaves] = self.path.span(bounds, margin);
        let mut is_entered = enters.le(leaves) & boxes.low[1].le(boxes.high[1]);
        if let Some(Strip { normal: [x, z], low, high }) = boxes.slab {
            let first = x * L::splat(leg.from.0[0]) + z * L::splat(leg.from.0[2]);
            let last = first + (x * L::splat(leg.delta.0[0]) + z * L::splat(leg.delta.0[2]));
            let outside = (low - first.max(last)).max(first.min(last) - high);
            is_entered = is_entered & outside.le(margin * L::splat(3.0));
        }
        (is_entered, M::least_key(enters))
    }

    #[inline(always)]
    fn visit<L: Lanes>(&mut self, triangles: &Triangles<L>) {
        let Meeting { key, normal, distance } = self.meet.meet(&self.path, triangles);
        for lane in lanes_of::<L>(key.lt(L::splat(NOWHERE))) {
            if self.best.take(triangles.found(lane, key)) {
                let (normal, distance) = (Vector(normal.lane(lane)), distance.lane(lane));
                self.met = Meeting { key: self.best.key, normal, distance };
            }
        }
    }

    inline! { fn bound(&self) -> f32 { self.best.key } }
}
