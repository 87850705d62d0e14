//! Where a triangle can cover a point, a row of bins at a time.

use glam::DVec2;

/// A triangle seen from above, in the steps of the bins.
pub(super) struct Footprint {
    /// By rising z.
    corners: [DVec2; 3],
    /// How x changes with z along the long edge, the first short one and the second.
    slopes: [f64; 3],
    margin: f64,
}

impl Footprint {
    pub fn new([mut a, mut b, mut c]: [DVec2; 3]) -> Self {
        let ordered = |p: DVec2, q: DVec2| if q.y < p.y { (q, p) } else { (p, q) };
        (a, b) = ordered(a, b);
        (b, c) = ordered(b, c);
        (a, b) = ordered(a, b);
        let slope = |from: DVec2, to: DVec2| (to.x - from.x) / (to.y - from.y).max(1e-200);
        // For the slack with which a triangle covers a point, and the rounding of the point's own step.
        let margin = a.abs().max(b.abs()).max(c.abs()).max_element() / f64::from(1 << 17) + 1e-6;
        Self { corners: [a, b, c], slopes: [slope(a, c), slope(a, b), slope(b, c)], margin }
    }

    /// Its range of x between two values of z.
    #[inline]
    pub fn between(&self, near: f64, far: f64) -> [f64; 2] {
        let ([a, b, c], [long, first, second]) = (self.corners, self.slopes);
        let (near, far) = ((near - self.margin).max(a.y).min(c.y), (far + self.margin).max(a.y).min(c.y));
        let on_short_edges = |z: f64| b.x + (z - b.y) * if z < b.y { first } else { second };
        let ends = DVec2::new(a.x + (near - a.y) * long, a.x + (far - a.y) * long);
        let others = DVec2::new(on_short_edges(near), on_short_edges(far));
        let middle = if near <= b.y && b.y <= far { DVec2::splat(b.x) } else { ends };
        [
            ends.min(others).min(middle).min_element() - self.margin,
            ends.max(others).max(middle).max_element() + self.margin,
        ]
    }
}
