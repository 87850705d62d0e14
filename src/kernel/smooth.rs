//! Drops a point onto a limit surface. A triangle close to it says where to start, and Newton's method does the rest.

use std::ops::ControlFlow::{self, Break, Continue};

use glam::{Vec3, Vec4};

use super::arithmetic::{divide, flush, half_to_the};
use super::patch::{Frame, Spot, flushed, frame_at};
use super::vector::Vector;
use crate::ground::Ground;
use crate::ground::cage::{NONE, Patches, Posed};
use crate::ground::smooth::{Chart, STEPS, Smooth};
use crate::ground::world::Stance;
use crate::query::{Contact, Height};

/// Two are usual. Beside an extraordinary vertex it takes more.
const MOST_TURNS: u32 = 20;
/// How many triangles that lie just above the step are looked through.
const MOST_LAYERS: u32 = 8;
/// A floor may lie this many tolerances under its triangle, which covers slopes of up to 75°.
const SLACK: f32 = 4.0;

/// An answer, and how it came about.
#[derive(Clone, Copy)]
pub(crate) struct Landing {
    pub contact: Contact,
    /// The highest triangle at or below `reach`.
    pub triangle: Contact,
    pub reach: f32,
    /// `None` if the answer is the triangle's.
    pub spot: Option<Spot>,
}

/// How high to look for triangles whose surface may be at or below a level.
#[inline(always)]
pub(crate) fn reach(level: f32, tolerance: f32) -> f32 {
    flush(flush(level) + SLACK * flush(tolerance))
}

/// `first` is the highest triangle within [`reach`], and `under` finds that for any other height.
#[inline(always)]
pub(crate) fn land_on_limit(
    ground: &Ground,
    [x, level, z]: [f32; 3],
    first: Contact,
    details: bool,
    under: impl Fn(f32) -> Contact,
) -> Landing {
    let (mut triangle, mut reach) = (first, reach(level, ground.limit_tolerance()));
    for _ in 0..MOST_LAYERS {
        let mut landing = Landing { contact: triangle, triangle, reach, spot: None };
        let Ok(rough) = triangle.height.get() else { return landing };
        let footing = Newton::start(ground, triangle, [x, z]).and_then(|newton| project(newton, details));
        let height = footing.map_or(rough, |(height, ..)| height);
        if let Some((_, normal, spot)) = footing {
            (landing.contact.height, landing.contact.normal, landing.spot) =
                (Height::from_bits(height.to_bits()), normal, Some(spot));
        }
        if flush(height) <= flush(level) {
            return landing;
        }
        reach = flush(flush(rough) - (flush(rough).abs() * half_to_the(22) + half_to_the(58)));
        triangle = under(reach);
    }
    let (reach, triangle) = (level, under(level));
    Landing { contact: triangle, triangle, reach, spot: None }
}

#[inline(always)]
fn spot_on(Chart { patch, corners }: Chart, [a, b, c]: [f32; 3], is_mirrored: bool) -> Spot {
    let weights = Vector(if is_mirrored { [a, c, b] } else { [a, b, c] });
    let along = |k: usize| {
        flush(weights.dot(Vector(corners.map(|corner| f32::from(corner[k])))) * (1.0 / STEPS as f32))
    };
    Spot { patch, at: [along(0).clamp(0.0, 1.0), along(1).clamp(0.0, 1.0)] }
}

#[inline(always)]
fn placed(frame: Frame, stance: &Stance) -> Frame {
    let turn = |vector: Vec4| {
        Vec3::from(stance.rows.map(|[x, y, z, _]| Vector([x, y, z]).dot(Vector(vector.truncate().into()))))
            .extend(0.0)
    };
    let origin = flushed(turn(frame.origin) + Vec3::from(stance.rows.map(|row| row[3])).extend(0.0));
    Frame { origin, offset: turn(frame.offset), ds: turn(frame.ds), dt: turn(frame.dt), ..frame }
}

/// The height, with `details` the upward normal, and the place.
pub(crate) type Footing = (f32, [f32; 3], Spot);

/// The search for the place under a point.
#[derive(Clone, Copy)]
pub(crate) struct Newton<'a> {
    pub posed: &'a Posed,
    pub spot: Spot,
    stance: Option<&'a Stance>,
    point: [f32; 2],
    turn: u32,
    faces_down: Option<bool>,
    height: Option<f32>,
}

/// `None` at a silhouette, and beyond a border.
#[inline(always)]
fn project(mut newton: Newton, details: bool) -> Option<Footing> {
    loop {
        if let Break(footing) = newton.turn(frame_at(newton.posed, newton.spot), details) {
            return footing;
        }
    }
}

impl<'a> Newton<'a> {
    /// From a contact with a triangle, if that stands for a limit surface.
    #[inline(always)]
    pub fn start(ground: &'a Ground, triangle: Contact, point: [f32; 2]) -> Option<Self> {
        let (Smooth { posed, charts, .. }, own, stance) = ground.limit_behind(triangle.triangle)?;
        let spot =
            spot_on(charts[own as usize], triangle.weights, stance.is_some_and(|stance| stance.is_mirrored));
        Some(Self { posed, spot, stance, point: point.map(flush), turn: 0, faces_down: None, height: None })
    }

    /// `frame` is that of its spot.
    #[inline(always)]
    pub fn turn(&mut self, frame: Frame, details: bool) -> ControlFlow<Option<Footing>> {
        let Self { posed, spot, stance, point: [x, z], .. } = *self;
        let frame @ Frame { origin, offset, ds, dt, scale } =
            stance.map_or(frame, |stance| placed(frame, stance));
        if let Some(height) = self.height {
            return Break(Some((height, frame.normal().upward().0, spot)));
        }
        let miss = flushed(flushed(Vec4::new(x, 0.0, z, 0.0) - origin) - offset);
        let (area, shares) = (area(ds, dt), [area(miss, dt), area(ds, miss)]);
        if self.turn == MOST_TURNS || area == 0.0 || self.faces_down.replace(area < 0.0) == Some(area > 0.0) {
            return Break(None);
        }
        // No step crosses more than half of a patch.
        let divisor = area.abs().max(2.0 * shares[0].abs().max(shares[1].abs())).copysign(area);
        let [a, b] = shares.map(|share| divide(share, divisor));
        let wanted = Spot { at: [flush(spot.at[0] + a), flush(spot.at[1] + b)], ..spot };
        let next = crossed(&posed.patches, wanted);

        // The tangent plane is off by the square of the step. Over a crease it is off by the step itself.
        let (size, step) = (ds.abs().max(dt.abs()).max_element(), a.abs().max(b.abs()));
        let noise = (origin.abs().max_element() + size) * half_to_the(23);
        let is_flat = flush(step * step) * size <= noise * scale;
        if is_flat && (next == wanted || miss.x.abs().max(miss.z.abs()) <= 2.0 * noise) {
            self.height = Some(flush(origin.y + flush(offset.y + flush(a * ds.y + b * dt.y))));
            if !details {
                return Break(self.height.map(|height| (height, [0.0; 3], next)));
            }
        } else if next == spot {
            return Break(None);
        }
        (self.spot, self.turn) = (next, self.turn + 1);
        Continue(())
    }
}

/// Of two vectors seen from above.
#[inline(always)]
fn area(a: Vec4, b: Vec4) -> f32 {
    flush(a.x * b.z - a.z * b.x)
}

/// A spot that has left its patch, in the one that it has come to. At a border it stops.
#[inline(always)]
fn crossed(patches: &Patches, mut spot: Spot) -> Spot {
    for _ in 0..2 {
        let [s, t] = spot.at;
        let (side, beyond, stopped) = match () {
            () if t < 0.0 => (0, [-t, s], [s, 0.0]),
            () if s > 1.0 => (1, [t, 2.0 - s], [1.0, t]),
            () if t > 1.0 => (2, [2.0 - t, s], [s, 1.0]),
            () if s < 0.0 => (3, [t, -s], [0.0, t]),
            () => return spot,
        };
        let patch = patches.patches[spot.patch as usize].across[side];
        spot = if patch == NONE { Spot { at: stopped, ..spot } } else { Spot { patch, at: beyond } };
    }
    Spot { at: spot.at.map(|t| t.clamp(0.0, 1.0)), ..spot }
}
