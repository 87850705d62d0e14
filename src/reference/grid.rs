//! The reference for a heightfield, and the bounds of `docs/exactness.md`.

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};

use super::plane::Triangle;
use super::{Deviation, ROUNDING, exact};
use crate::ground::{Diagonal, Heightfield};
use crate::query::{Height, Miss, Normals};

/// The kernels answer for a place whose u and v are, together, at most this far from the point's.
const DRIFT: f64 = 16.0 * ROUNDING;

/// The height of the emitted triangles at the local point `[x, z]`.
///
/// # Errors
/// The [`Miss`], if no triangle covers the point.
pub fn height(field: &Heightfield, point: impl Into<[f32; 2]>) -> Result<f64, Miss> {
    let point = Vec2::from(point.into()).as_dvec2();
    find_facet(field, point, 0.0, |facet| Some(facet.triangle.height(point)))?.ok_or(Miss::Hole)
}

/// Measures an answer against the reference. `None` means that it has the wrong status or a wrong normal.
///
/// Beside an edge the kernels may rightly have taken either triangle, so an answer stands if it is right for any
/// triangle within [`DRIFT`]. A miss stands only if no triangle covers the point.
pub(crate) fn judge(
    field: &Heightfield,
    point: [f32; 2],
    answer: Height,
    normal: Option<(Normals, [f32; 3])>,
) -> Option<Deviation> {
    let Ok(found) = answer.get().map(f64::from) else {
        let agrees = height(field, point).is_err_and(|miss| answer == miss.into());
        return (agrees && normal.is_none_or(|(_, normal)| normal == [0.0; 3])).then(Deviation::default);
    };
    let point = Vec2::from(point).as_dvec2();
    let mut outside_bound = None;
    let within_bound = find_facet(field, point, DRIFT, |facet| {
        if normal.is_some_and(|(kind, normal)| !facet.has_normal(field, point, kind, normal)) {
            return None;
        }
        let deviation = Deviation {
            error: (found - facet.triangle.height(point)).abs(),
            bound: ROUNDING * found.abs() + (2.0 * ROUNDING + DRIFT) * facet.triangle.rise(),
        };
        outside_bound.get_or_insert(deviation);
        deviation.is_within_bound().then_some(deviation)
    });
    within_bound.ok()?.or(outside_bound)
}

/// An emitted triangle and the samples at its corners.
struct Facet {
    triangle: Triangle,
    samples: [[u32; 2]; 3],
}

/// Offers `accept` each emitted triangle that the point is inside, or outside by a share of at most `slack`.
fn find_facet<T>(
    field: &Heightfield,
    point: DVec2,
    slack: f64,
    mut accept: impl FnMut(&Facet) -> Option<T>,
) -> Result<Option<T>, Miss> {
    if !point.is_finite() {
        return Err(Miss::NonFinite);
    }
    let cells = UVec2::from(field.size()) - 1;
    let [x, z] = &field.axes;
    let (start, end) = (Vec2::new(x.origin, z.origin).as_dvec2(), Vec2::new(x.end, z.end).as_dvec2());
    if point.cmplt(start).any() || point.cmpgt(end).any() {
        return Err(Miss::Outside);
    }

    // The cell that f64 division names nearly always settles the matter. Its neighbours follow.
    let place = (point - start) * (cells.as_dvec2() / (end - start));
    let guess = place.as_ivec2().as_uvec2();
    for step in [[0, 0], [-1, 0], [1, 0], [0, -1], [-1, -1], [1, -1], [0, 1], [-1, 1], [1, 1]] {
        let cell = guess.wrapping_add_signed(step.into());
        if cell.cmpge(cells).any() {
            continue;
        }
        // Either order would do. Beginning with the likelier half saves a test that fails.
        let (corners, DVec2 { x: u, y: v }) = (field.corners(cell.into()), place - cell.as_dvec2());
        let likelier =
            usize::from(v > if field.diagonal(cell.into()) == Diagonal::Main { u } else { 1.0 - u });
        for half in [likelier, 1 - likelier] {
            let half = field.half(cell.into(), half);
            let corner = |k: usize| exact(corners[half.numbers[k] as usize % 4]);
            let triangle = Triangle([corner(0), corner(1), corner(2)]);
            if !half.is_hole
                && triangle.covers(point, slack)
                && let Some(accepted) = accept(&Facet { triangle, samples: half.corners })
            {
                return Ok(Some(accepted));
            }
        }
    }
    Ok(None)
}

fn vertex(field: &Heightfield, sample: [u32; 2]) -> DVec3 {
    exact(field.vertex(sample))
}

impl Facet {
    fn has_normal(&self, field: &Heightfield, point: DVec2, kind: Normals, found: [f32; 3]) -> bool {
        let plane = self.triangle.normal();
        let face_slope = -DVec2::new(plane.x, plane.z) / plane.y;
        let (slope, slope_error) = match kind {
            Normals::Face => (face_slope, 3.0 * ROUNDING * face_slope.length()),
            Normals::Smooth => {
                let [a, b, c] = self.samples.map(|sample| vertex_slope(field, sample, face_slope));
                let (weights, steepest) =
                    (self.triangle.areas(point) / plane.y, a.abs().max(b.abs()).max(c.abs()).length());
                let spread = (a.max(b).max(c) - a.min(b).min(c)).length();
                let error = 4.0 * ROUNDING * steepest + (2.0 * ROUNDING + DRIFT) * spread;
                (weights.x * a + weights.y * b + weights.z * c, error)
            }
        };
        let normal = DVec3::new(-slope.x, 1.0, -slope.y);
        let bound = 2.0 * slope_error / normal.length() + 4.0 * ROUNDING;
        normal.normalize().distance(Vec3::from(found).as_dvec3()) <= bound
    }
}

/// The slope between a sample's two neighbours along each axis. The sample stands in for one that is missing, and
/// the face's own slope for both.
fn vertex_slope(field: &Heightfield, sample: [u32; 2], face_slope: DVec2) -> DVec2 {
    DVec2::from([0, 1].map(|axis| {
        let [before, after] = [-1, 1].map(|step| {
            let mut neighbour = sample;
            neighbour[axis] = sample[axis].saturating_add_signed(step).min(field.size()[axis] - 1);
            Some(vertex(field, neighbour)).filter(|v| v.is_finite()).unwrap_or(vertex(field, sample))
        });
        if before == after { face_slope[axis] } else { (after.y - before.y) / (after - before)[2 * axis] }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(point: [f32; 2], answer: Height, normal: Option<(Normals, [f32; 3])>) -> bool {
        let field = Heightfield::new([0.0, 0.0, 0.0, 4.0], [2, 2]).unwrap().with_holes(|_| [false, true]);
        judge(&field, point, answer, normal).is_some_and(Deviation::is_within_bound)
    }

    fn height(value: f32) -> Height {
        Height::from_bits(value.to_bits())
    }

    #[test]
    fn wrong_heights_and_statuses_fail() {
        assert!(passes([0.75, 0.5], height(2.0), None));
        for wrong in [height(2.00001), height(1.5), Miss::Hole.into(), Miss::Outside.into()] {
            assert!(!passes([0.75, 0.5], wrong, None), "{wrong:?}");
        }
        assert!(passes([0.25, 0.5], Miss::Hole.into(), None));
        assert!(!passes([0.25, 0.5], height(1.0), None));
        assert!(!passes([0.5, 0.5], Miss::Hole.into(), None));
        assert!(!passes([1.5, 0.5], height(2.0), None));
    }

    #[test]
    fn wrong_normals_fail() {
        let normal = Vec3::new(0.0, 1.0, -4.0).normalize();
        assert!(passes([0.75, 0.25], height(1.0), Some((Normals::Face, normal.into()))));
        assert!(!passes([0.75, 0.25], height(1.0), Some((Normals::Face, (normal + 1e-5).into()))));
        assert!(!passes([0.75, 0.25], height(1.0), Some((Normals::Smooth, normal.into()))));
    }
}
