//! One cell's triangles, and how far they are from the surface.

use glam::{DVec2, DVec3, Vec3};

use super::spot;
use crate::cpu::splines::Splines;
use crate::ground::cage::Posed;
use crate::ground::smooth::STEPS;
use crate::kernel::lanes::Isa;
use crate::kernel::patch::{Spot, frame_at};

/// A cell is measured at so many steps along each side.
const SAMPLES: u32 = 6;
/// For what lies between the samples.
const MARGIN: f64 = 1.1;

type Corner = [u16; 2];

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub patch: u32,
    low: Corner,
    side: u16,
}

pub(super) struct Fan {
    pub cell: Cell,
    /// Counter-clockwise.
    pub polygon: Vec<Corner>,
    /// One of those, or the cell's centre.
    apex: Corner,
    pub distance: f32,
}

struct Sample {
    /// Whole numbers, in steps of a sixth of a corner's.
    at: DVec2,
    position: DVec3,
    normal: DVec3,
    is_on_crease: bool,
}

impl Cell {
    pub fn whole(patch: u32) -> Self {
        Self { patch, low: [0; 2], side: STEPS as u16 }
    }

    pub fn can_split(self) -> bool {
        self.side > 2
    }

    pub fn corners(self) -> [Corner; 4] {
        [[0, 0], [1, 0], [1, 1], [0, 1]]
            .map(|[i, j]| [self.low[0] + i * self.side, self.low[1] + j * self.side])
    }

    pub fn children(self) -> [Self; 4] {
        let half = Self { side: self.side / 2, ..self };
        half.corners().map(|low| Self { low, ..half })
    }

    fn samples(self, isa: Isa, posed: &Posed) -> Vec<Sample> {
        let (end, sharp_sides) = (f64::from(SAMPLES * STEPS), posed.patches.sharp_sides[self.patch as usize]);
        let places: [DVec2; (SAMPLES as usize + 1).pow(2)] = std::array::from_fn(|index| {
            let steps =
                DVec2::from([index as u32 % (SAMPLES + 1), index as u32 / (SAMPLES + 1)].map(f64::from));
            fine(self.low) + steps * f64::from(self.side)
        });
        let (mut splines, spot) =
            (Splines::new(), |at: &DVec2| Spot { patch: self.patch, at: (at / end).as_vec2().into() });
        splines.evaluate(isa, places.len(), |k| (posed, spot(&places[k])));
        let sample = |(k, at): (usize, DVec2)| {
            let (frame, normal) = splines.frame(k);
            let sides = [at.y == 0.0, at.x == end, at.y == end, at.x == 0.0];
            let is_on_crease = (0..4).any(|side| sides[side] && sharp_sides >> side & 1 != 0);
            Sample { at, position: wide(frame.position()), normal: wide(normal), is_on_crease }
        };
        places.into_iter().enumerate().map(sample).collect()
    }
}

impl Fan {
    /// Two triangles, across the better diagonal.
    pub fn plain(isa: Isa, posed: &Posed, cell: Cell) -> Self {
        Self::best(isa, posed, cell, cell.corners().into(), f32::INFINITY)
    }

    /// The nearest of the fans that have the fewest triangles, unless only that around the centre is within `tolerance`.
    pub fn best(isa: Isa, posed: &Posed, cell: Cell, polygon: Vec<Corner>, tolerance: f32) -> Self {
        let (samples, count) = (cell.samples(isa, posed), polygon.len());
        let is_in_line = |[a, b, c]: [Corner; 3]| (fine(b) - fine(a)).perp_dot(fine(c) - fine(a)) == 0.0;
        let mut fan = Self { cell, polygon, apex: cell.low, distance: f32::INFINITY };
        let mut best = (f32::INFINITY, cell.low);
        for index in 0..if count == 4 { 2 } else { count } {
            fan.apex = fan.polygon[index];
            if !fan.triangles().any(is_in_line) {
                best = Some((fan.measure(posed, &samples), fan.apex))
                    .filter(|own| own.0 < best.0)
                    .unwrap_or(best);
            }
        }
        if best.0 > tolerance {
            fan.apex = cell.children()[2].low;
            best = (fan.measure(posed, &samples), fan.apex);
        }
        Self { distance: best.0, apex: best.1, ..fan }
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Corner; 3]> {
        let sides = self.polygon.iter().zip(self.polygon.iter().cycle().skip(1));
        sides
            .filter(|&(&from, &to)| from != self.apex && to != self.apex)
            .map(|(&from, &to)| [self.apex, from, to])
    }

    /// A sample that has slid off its triangle along the surface is over the next one, and counts by how much the surface
    /// turns. So flat ground needs no triangles for being unevenly parameterised. Over a crease or a border it counts in full.
    fn measure(&self, posed: &Posed, samples: &[Sample]) -> f32 {
        let mut worst = 0f64;
        for corners in self.triangles() {
            let (flat, points) = (
                corners.map(fine),
                corners.map(|corner| wide(frame_at(posed, spot(self.cell.patch, corner)).position())),
            );
            let normal = (points[1] - points[0]).cross(points[2] - points[0]).normalize_or_zero();
            for sample in samples.iter().filter(|sample| {
                (0..3).all(|k| (flat[(k + 1) % 3] - flat[k]).perp_dot(sample.at - flat[k]) >= 0.0)
            }) {
                let (off, aside) = off_and_aside(points, normal, sample.position);
                let share = if sample.is_on_crease || normal == DVec3::ZERO {
                    1.0
                } else {
                    (2.0 * sample.normal.distance(normal)).min(1.0)
                };
                worst = worst.max((off + share * aside).min((off * off + aside * aside).sqrt()));
            }
        }
        (MARGIN * worst) as f32
    }
}

/// How far a point is from a triangle's plane, and within that from the triangle.
fn off_and_aside(corners: [DVec3; 3], normal: DVec3, point: DVec3) -> (f64, f64) {
    let off = normal.dot(point - corners[0]);
    let (foot, mut aside, mut is_inside) = (point - normal * off, f64::MAX, normal != DVec3::ZERO);
    for k in 0..3 {
        let (edge, to_foot) = (corners[(k + 1) % 3] - corners[k], foot - corners[k]);
        is_inside &= edge.cross(to_foot).dot(normal) >= 0.0;
        let share = (edge.dot(to_foot) / edge.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        aside = aside.min(to_foot.distance_squared(edge * share));
    }
    (off.abs(), if is_inside { 0.0 } else { aside.sqrt() })
}

fn fine(corner: Corner) -> DVec2 {
    f64::from(SAMPLES) * DVec2::from(corner.map(f64::from))
}

fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}
