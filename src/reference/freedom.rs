//! How far a particle that lies on the ground is free to slide.

use glam::{DVec3, Vec3Swizzles};

use super::atlas::Path;
use super::plane::Triangle;
use super::step::Step;
use super::{Deviation, Judge, Verdict, exact, require};
use crate::query::Response;

/// Among more planes than this, a particle may well be held.
const MOST_PLANES: usize = 8;

impl Judge<'_> {
    /// It must go a quarter as far as the planes that it touches and their friction allow, if nothing else is there.
    pub(super) fn has_moved_if_free(&self, step: &Step) -> Verdict {
        let ([start, aim], rule) = (step.ends(), step.rule);
        let (mut touched, mut normals, mut slack, mut is_plain) =
            (Vec::new(), Vec::<DVec3>::new(), 0f64, true);
        self.near(Path { ends: [start; 2], radius: step.reach() }, |index, triangle| {
            let away = start - triangle.nearest(start);
            if away.length() <= step.radius() + step.slack(triangle) {
                // Beside an edge, a point may meet a face that it does not lie on.
                let face = triangle.normal().normalize_or_zero();
                is_plain &= away.length() > step.radius() && away.normalize().dot(face).abs() > 1.0 - 1e-9;
                slack = slack.max(step.slack(triangle));
                touched.push((index, triangle.0[0]));
                normals.push(face * away.dot(face).signum());
            }
        });
        // Whatever lies on the ground is within the height formula's bound of it, so that bound is no excuse.
        let may_be_buried = |at: DVec3| {
            let column = self.column(at.xz());
            let is_over = column.0.iter().any(|layer| layer.is_certain && layer.height < at.y);
            !rule.is_two_sided && !is_over && column.may_bury(at.y)
        };
        let can_grip_in_flight = rule.friction > 0.0 && rule.restitution > 0.0 && normals.len() > 1;
        if rule.response != Response::Rebound
            || !is_plain
            || normals.len() > MOST_PLANES
            || can_grip_in_flight
        {
            return Ok(Deviation::default());
        }

        // Friction may hold it on any one plane, or between them.
        let grip = 2.0 * f64::from(rule.friction) * (1.0 + f64::from(rule.restitution));
        let left = |(along, pressure): (DVec3, f64)| along.length() - grip * pressure;
        let slid @ (along, _) = slide(aim - start, &normals);
        let allowed =
            normals.iter().map(|&normal| left(slide(aim - start, &[normal]))).fold(left(slid), f64::min);
        // A triangle that lies in or behind a touched plane is not in the way.
        let is_underfoot = |index: u32, Triangle(corners): Triangle| {
            touched.iter().zip(&normals).any(|(&(own, origin), normal)| {
                own == index
                    || corners
                        .iter()
                        .all(|&corner| normal.dot(corner - origin) <= 1e-9 * corner.distance(origin))
            })
        };
        let is_free = allowed > 4.0 * slack
            && self.is_open(step, [start, start + along], is_underfoot)
            && !may_be_buried(start)
            && !may_be_buried(start + along)
            && (rule.restitution == 0.0 || self.is_alone(step, &touched));
        let moved = exact(step.after.position).distance(start);
        require(!is_free || moved >= allowed / 4.0, "it was free to move, and has not")
    }

    /// Whether it could bounce any way and meet nothing else, nor come to a rim.
    fn is_alone(&self, step: &Step, touched: &[(u32, DVec3)]) -> bool {
        let ([start, aim], mut is_alone) = (step.ends(), true);
        self.near(Path { ends: [start; 2], radius: step.reach() + start.distance(aim) }, |index, _| {
            is_alone &= touched.iter().any(|&(own, _)| own == index);
        });
        is_alone
    }
}

/// The motion nearest to `wanted` that goes into no plane, and the sum of the planes' pushes. It tries every choice of
/// none, one or two planes to lie on.
fn slide(wanted: DVec3, normals: &[DVec3]) -> (DVec3, f64) {
    let on_planes =
        normals.iter().map(|&normal| (wanted.reject_from_normalized(normal), -wanted.dot(normal)));
    let pairs = normals.iter().enumerate().flat_map(|(k, &a)| normals[..k].iter().map(move |&b| (a, b)));
    let on_creases = pairs.filter_map(|(a, b)| {
        let along = wanted.project_onto_normalized(a.cross(b).try_normalize()?);
        Some((along, (along - wanted).dot(a + b) / (1.0 + a.dot(b))))
    });
    let is_allowed =
        |motion: &(DVec3, f64)| normals.iter().all(|normal| normal.dot(motion.0) >= -1e-9 * wanted.length());
    let choices = [(wanted, 0.0)].into_iter().chain(on_planes).chain(on_creases).filter(is_allowed);
    let nearest = choices.min_by(|a, b| a.0.distance(wanted).total_cmp(&b.0.distance(wanted)));
    nearest.map_or((DVec3::ZERO, 0.0), |(along, pressure)| (along, pressure.max(0.0)))
}
