//! Judges the drop of a point or a sphere.

use glam::{DVec3, Vec3Swizzles};

use super::atlas::Path;
use super::column::Column;
use super::plane::Triangle;
use super::world::may_be_void;
use super::{BACKWARD, Deviation, FLUSHED, Judge, ROUNDING, Verdict, exact, require};
use crate::ground::Ground;
use crate::query::{Contact, Miss, Normals, Probe};

/// With more triangles at a vertex, the kernel's smooth normal takes in just some of them.
const LONGEST_RING: usize = 1024;

impl Judge<'_> {
    pub fn drop(&self, position: [f32; 3], probe: Probe, found: Contact) -> Verdict {
        let (point, miss) = (exact(position).xz(), found.height.get().err());
        let level = probe.step.map_or(f32::MAX, |step| position[1] + step).into();
        if !(point.is_finite() && f64::is_finite(level)) {
            return require(miss == Some(Miss::NonFinite), "a coordinate is not finite");
        }
        let (column, radius) = (self.column(point), f64::from(probe.radius));
        match (found.height.get(), self.ground) {
            (Err(Miss::NonFinite), _) => Err("all coordinates are finite"),
            (Err(Miss::NothingBelow), _) => {
                require(column.may_bury(level), "there is a floor, or no ground at all")
            }
            (Ok(_), _) if column.must_bury(level) => Err("all ground is above the step"),
            (Ok(height), _) if radius > 0.0 => {
                self.sphere(&column, point.extend(height.into()).xzy(), radius, level, found)
            }
            (Ok(height), _) => {
                self.point(&column, point.extend(height.into()).xzy(), probe.normals, level, found)
            }
            (Err(miss), ground) => {
                let is_right = match ground {
                    Ground::Grid(field) => super::height(field, [position[0], position[2]]) == Err(miss),
                    Ground::Mesh(_) => column.may_be_empty() && miss == Miss::Outside,
                    Ground::World(world) => column.may_be_empty() && may_be_void(world, point, miss),
                };
                require(is_right, "there is ground here, or another reason for none")?;
                require(
                    radius == 0.0 || self.is_free_above(point.extend(-4e9).xzy(), radius, level),
                    "it touches ground",
                )
            }
        }
    }

    fn point(&self, column: &Column, at: DVec3, kind: Normals, level: f64, found: Contact) -> Verdict {
        let layer = column
            .0
            .iter()
            .find(|layer| layer.index == found.triangle)
            .ok_or("that triangle is not there")?;
        require(at.y <= level + FLUSHED, "that is above the step")?;
        require(column.least_floor(level).is_none_or(|least| least <= at.y), "there is a higher floor")?;
        let weighted = weighted(layer.triangle, found.weights).ok_or("those are not barycentric weights")?;
        require(weighted.xz().distance(at.xz()) <= layer.drift, "the weights give another point")?;
        let deviation = Deviation { error: (at.y - layer.height).abs(), bound: layer.bound };
        let has_normal = match (self.field_of(found.triangle), kind) {
            (Some(field), _) => {
                let point = at.xz().as_vec2().into();
                return super::judge(field, point, found.height, Some((kind, found.normal)))
                    .ok_or("the normal is another");
            }
            (None, Normals::Smooth) => self.has_smooth_normal(layer.triangle, found),
            (None, _) => [1.0, -1.0].iter().any(|side| layer.triangle.has_normal(side * exact(found.normal))),
        };
        require(has_normal && found.normal[1] >= 0.0, "the normal is another").and(Ok(deviation))
    }

    fn has_smooth_normal(&self, own: Triangle, found: Contact) -> bool {
        let (mut blended, mut error) = (DVec3::ZERO, 8.0 * ROUNDING);
        for (corner, vertex) in self.vertices_of(found.triangle).into_iter().flatten().enumerate() {
            let (mut sum, mut sizes, mut doubt, mut count) = (DVec3::ZERO, 0.0, 0.0, 0);
            self.near(Path { ends: [own.0[corner]; 2], radius: 0.0 }, |index, triangle| {
                let uses =
                    self.vertices_of(index).into_iter().flatten().filter(|&other| other == vertex).count();
                let (normal, noise) = (triangle.normal(), triangle.normal_error());
                // Whether a wall faces up or down is a matter of rounding.
                let is_doubtful = [triangle, own].iter().any(|t| t.normal().y.abs() <= t.normal_error());
                if uses > 0 {
                    sum += if normal.y * own.normal().y > 0.0 {
                        normal * normal.y.signum()
                    } else {
                        DVec3::ZERO
                    };
                    (sizes, count) = (sizes + normal.length(), count + uses);
                    doubt += noise
                        + FLUSHED
                        + if is_doubtful && !triangle.is_plumb() { 2.0 * normal.length() } else { 0.0 };
                }
            });
            let weight = f64::from(found.weights[corner]);
            let share = 2.0 * (doubt + count as f64 * ROUNDING * sizes) / sum.length();
            error += weight * if count > LONGEST_RING { 2.0 } else { share.min(2.0) };
            blended += weight * sum.normalize_or_zero();
        }
        let normal = exact(found.normal);
        (normal.length() - 1.0).abs() <= 8.0 * ROUNDING
            && normal.distance(blended.normalize_or_zero())
                <= (2.0 * error / blended.length()).min(2.0) + 8.0 * ROUNDING
    }

    fn sphere(&self, column: &Column, centre: DVec3, radius: f64, level: f64, found: Contact) -> Verdict {
        let triangle = self.triangle(found.triangle)?;
        let contact = weighted(triangle, found.weights).ok_or("those are not barycentric weights")?;
        let (normal, bound) = (exact(found.normal), tolerance(triangle, centre, radius));
        let [least, most] = [column.least_floor(level), column.greatest_floor(level)]
            .map(|floor| floor.map_or(level, |floor| level.max(floor + radius)));
        require(contact.y <= most + bound, "the contact is above the step")?;
        require(
            (normal.length() - 1.0).abs() <= 8.0 * ROUNDING && normal.y >= 0.0,
            "the normal is no unit vector, or points down",
        )?;
        require(self.is_free_above(centre, radius, least), "the sphere is stopped higher up")?;
        Ok(Deviation { error: (contact + radius * normal).distance(centre), bound })
    }

    /// Whether a sphere can rise from `centre` without entering any triangle that lies wholly under `limit`.
    fn is_free_above(&self, centre: DVec3, radius: f64, limit: f64) -> bool {
        let mut is_free = true;
        self.near(Path { ends: [centre, centre.with_y(4e9)], radius }, |_, triangle| {
            let heights = DVec3::from(triangle.0.map(|corner| corner.y));
            let ends = [heights.min_element(), heights.max_element()].map(|y| centre.with_y(y.max(centre.y)));
            let tolerance = tolerance(triangle, ends[0], radius);
            is_free &= heights.max_element() > limit - tolerance
                || triangle.distance_to_segment(ends) >= radius - tolerance;
        });
        is_free
    }
}

fn tolerance(triangle: Triangle, centre: DVec3, radius: f64) -> f64 {
    BACKWARD * (triangle.reach(centre) + radius) + 8.0 * ROUNDING * centre.y.abs() + FLUSHED.sqrt()
}

/// The point that barycentric weights name.
fn weighted(Triangle([a, b, c]): Triangle, weights: [f32; 3]) -> Option<DVec3> {
    let (weights, sum) = (exact(weights), exact(weights).element_sum());
    let are_barycentric = weights.min_element() >= 0.0 && (sum - 1.0).abs() <= 4.0 * ROUNDING;
    are_barycentric.then(|| a + (weights.y * (b - a) + weights.z * (c - a)) / sum)
}
