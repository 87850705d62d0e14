//! Judges a cast by backward error: the answer lies within δ of its triangle, and nothing earlier is entered by more.

use glam::{DVec3, Vec3Swizzles};

use super::atlas::Path;
use super::distance::nearest_on_segment;
use super::plane::Triangle;
use super::{BACKWARD, Deviation, FLUSHED, Judge, ROUNDING, Verdict, exact, require};
use crate::base::{MAX_MAGNITUDE, flush};
use crate::query::{Hit, Impact, NoHit, Segment};

/// The part of a cast that has been travelled.
struct Flight {
    ends: [DVec3; 2],
    radius: f64,
    /// The part of δ that does not depend on the triangle.
    slack: f64,
}

impl Flight {
    fn tolerance(&self, triangle: Triangle) -> f64 {
        BACKWARD * triangle.reach(self.ends[0]) + self.slack
    }
}

impl Judge<'_> {
    pub fn cast(&self, segment: &Segment, found: Hit) -> Verdict {
        let (start, aim, radius) = (exact(segment.start), exact(segment.aim), f64::from(segment.radius));
        let found = found.get();
        if !(start.is_finite() && aim.is_finite() && (0.0..=MAX_MAGNITUDE.into()).contains(&radius)) {
            return require(
                found == Err(NoHit::NonFinite),
                "a number is not finite, or the radius is out of range",
            );
        }
        let vector = if segment.is_ray() { exact(segment.aim.map(flush)) } else { aim - start };
        let length = vector.abs().max_element();
        let mut slack = BACKWARD * (radius + start.abs().max_element() / 2.0) + FLUSHED.sqrt();
        slack +=
            9.0 * (self.nudge(start, 0.0) + if segment.is_ray() { 0.0 } else { self.nudge(aim, length) });
        // Ground ends long before this.
        let farthest = if length < FLUSHED / 8.0 { 0.0 } else { 2e10 / length };
        let until = |t: f64| Flight { ends: [start, start + t.min(farthest) * vector], radius, slack };

        let column = self.column(start.xz());
        match found {
            Err(NoHit::StartsInside) => {
                require(column.may_bury(start.y) || self.may_overlap(&until(0.0)), "the start is in the open")
            }
            _ if column.must_bury(start.y) => Err("the start is under the ground"),
            Err(NoHit::NonFinite) => {
                require(start.abs().max_element() > 2f64.powi(32), "all numbers are in range")
            }
            Err(NoHit::Unfinished) => Err("there is an answer"),
            Err(NoHit::Clear) => self.is_free(&until(if segment.is_ray() { farthest } else { 1.0 })),
            Ok(impact) => {
                require(impact.t >= 0.0 && (segment.is_ray() || impact.t <= 1.0), "t is out of range")?;
                // A t under 2⁻¹²⁰ is flushed.
                let slack = slack + self.nudge(exact(impact.point), 0.0) + FLUSHED * FLUSHED * length;
                let flight = Flight { slack, ..until(impact.t.into()) };
                self.is_free(&flight).and_then(|_| self.impact(&flight, impact))
            }
        }
    }

    /// The most by which the kernel may move a position that lies this near a surface.
    fn nudge(&self, position: DVec3, length: f64) -> f64 {
        let layers = self.column(position.xz()).0.into_iter().filter_map(|layer| {
            let most =
                ROUNDING * (4.1 * layer.height.abs() + 65.0 * layer.triangle.rise() + 33.0 * length) + 1e-12;
            ((position.y - layer.height).abs() <= most + layer.bound + BACKWARD * position.length())
                .then_some(most)
        });
        layers.fold(0.0, f64::max)
    }

    fn may_overlap(&self, flight: &Flight) -> bool {
        let mut overlaps = false;
        self.near(Path { ends: flight.ends, radius: flight.radius }, |_, triangle| {
            overlaps |= triangle.distance(flight.ends[0]) < flight.radius + flight.tolerance(triangle);
        });
        overlaps && flight.radius > 0.0
    }

    fn impact(&self, flight: &Flight, Impact { point, normal, triangle, .. }: Impact) -> Verdict {
        let (triangle, point, normal) = (self.triangle(triangle)?, exact(point), exact(normal));
        let (bound, radius) = (flight.tolerance(triangle), flight.radius);
        let has_normal = if radius <= bound {
            radius > 0.0 || triangle.has_normal(normal)
        } else {
            triangle.distance(point - radius * normal) <= 2.0 * bound
                && (normal.length() - 1.0).abs() <= 8.0 * ROUNDING
        };
        require(has_normal, "the normal is another")?;
        Ok(Deviation {
            error: point.distance(flight.ends[1]).max((triangle.distance(point) - radius).abs()),
            bound,
        })
    }

    fn is_free(&self, flight: &Flight) -> Verdict {
        let mut is_free = true;
        self.near(Path { ends: flight.ends, radius: flight.radius }, |_, triangle| {
            let tolerance = flight.tolerance(triangle);
            is_free &= match flight.radius - tolerance {
                least if least > 0.0 => triangle.distance_to_segment(flight.ends) >= least,
                _ => !self.is_pierced(flight, triangle),
            };
        });
        require(is_free, "ground is in the way")
    }

    /// Whether the flight passes through a triangle, and not just by the rim of the surface that it is part of.
    ///
    /// Seen along the flight, an edge with a triangle on either side is no rim. So a leak between two is found.
    fn is_pierced(&self, flight: &Flight, triangle: Triangle) -> bool {
        let tolerance = flight.tolerance(triangle);
        let Some(crossing) = triangle.plane_crossing(flight.ends, tolerance) else { return false };
        if triangle.distance(crossing) > 1e-6 * tolerance {
            return false;
        }
        let view = (flight.ends[1] - flight.ends[0]).normalize();
        let seen = |point: DVec3| (point - crossing).reject_from_normalized(view);
        let is_close = |edge: &[DVec3; 2], other| {
            nearest_on_segment(edge.map(seen), DVec3::ZERO).length() <= flight.tolerance(other)
        };
        if !triangle.edges().iter().any(|edge| is_close(edge, triangle)) {
            return true;
        }

        let (mut rim, mut is_all_passed) = (Vec::new(), true);
        self.near(Path { ends: [crossing; 2], radius: tolerance }, |_, other| {
            if other.distance(crossing) <= tolerance {
                is_all_passed &= other.plane_crossing(flight.ends, flight.tolerance(other)).is_some();
                for [a, b] in other.edges().into_iter().filter(|edge| is_close(edge, other)) {
                    rim.push(if other.normal().dot(view) < 0.0 { [b, a] } else { [a, b] });
                }
            }
        });
        is_all_passed && rim.iter().all(|&[a, b]| rim.contains(&[b, a]))
    }
}
