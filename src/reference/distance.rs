//! Distances between points, segments and triangles.

use glam::DVec3;

use super::plane::Triangle;

pub(super) fn nearest_on_segment([a, b]: [DVec3; 2], point: DVec3) -> DVec3 {
    let share = (point - a).dot(b - a) / (b - a).length_squared();
    if share > 0.0 { a + share.min(1.0) * (b - a) } else { a }
}

fn between_segments(first: [DVec3; 2], second: [DVec3; 2]) -> f64 {
    let to = |segment, point: DVec3| point.distance(nearest_on_segment(segment, point));
    // Where the two lines come closest, unless they are parallel.
    let (along, other) = (first[1] - first[0], second[1] - second[0]);
    let towards = other.cross(along.cross(other));
    let share = (second[0] - first[0]).dot(towards) / along.dot(towards);
    let inner = if share > 0.0 { first[0] + share.min(1.0) * along } else { first[0] };
    [
        to(second, inner),
        to(second, first[0]),
        to(second, first[1]),
        to(first, second[0]),
        to(first, second[1]),
    ]
    .into_iter()
    .fold(f64::MAX, f64::min)
}

impl Triangle {
    pub fn edges(&self) -> [[DVec3; 2]; 3] {
        let [a, b, c] = self.0;
        [[a, b], [b, c], [c, a]]
    }

    /// The greatest distance of a corner from a point.
    pub fn reach(&self, point: DVec3) -> f64 {
        self.0.iter().map(|corner| corner.distance(point)).fold(0.0, f64::max)
    }

    /// Whether a point lies strictly inside, when seen along `view`.
    pub fn surrounds(&self, point: DVec3, view: DVec3) -> bool {
        let sides = DVec3::from(self.edges().map(|[a, b]| (a - point).cross(b - a).dot(view)));
        sides.cmpgt(DVec3::ZERO).all() || sides.cmplt(DVec3::ZERO).all()
    }

    pub fn nearest(&self, point: DVec3) -> DVec3 {
        let normal = self.normal();
        if self.surrounds(point, normal) {
            return point - normal * (normal.dot(point - self.0[0]) / normal.length_squared());
        }
        let [a, b, c] = self.edges().map(|edge| nearest_on_segment(edge, point));
        let nearer =
            |p: DVec3, q: DVec3| if p.distance_squared(point) <= q.distance_squared(point) { p } else { q };
        nearer(nearer(a, b), c)
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        self.nearest(point).distance(point)
    }

    /// Where a segment passes through the plane, if its ends lie more than `margin` to either side.
    pub fn plane_crossing(&self, [from, to]: [DVec3; 2], margin: f64) -> Option<DVec3> {
        let normal = self.normal().try_normalize()?;
        let [a, b] = [from, to].map(|end| normal.dot(end - self.0[0]));
        (a.min(b) < -margin && a.max(b) > margin).then(|| from + (to - from) * (a / (a - b)))
    }

    pub fn distance_to_segment(&self, segment: [DVec3; 2]) -> f64 {
        let crossing = self.plane_crossing(segment, 0.0).unwrap_or(segment[0]);
        let points = [segment[0], segment[1], crossing].map(|point| self.distance(point));
        points
            .into_iter()
            .chain(self.edges().map(|edge| between_segments(edge, segment)))
            .fold(f64::MAX, f64::min)
    }
}
