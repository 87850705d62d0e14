//! Judges one step of a particle by what its user cares about: it ends on the side on which it started, and it has
//! moved if it was free to. No tolerance applies to the side.

use glam::{DVec3, Vec3Swizzles};

use super::atlas::Path;
use super::motion::Motion;
use super::plane::Triangle;
use super::step::Step;
use super::{Deviation, Judge, ROUNDING, Verdict, exact, require};
use crate::base::is_radius;
use crate::ground::Ground;
use crate::query::{Particle, Response};

impl Judge<'_> {
    pub fn collision(&self, step: &Step, motion: Option<&Motion>) -> Verdict {
        let Step { before, after, touch, rule, .. } = *step;
        let bits = |particle: Particle| {
            [particle.position, particle.velocity].map(|vector| vector.map(f32::to_bits))
        };
        let is_unchanged = bits(before) == bits(after);
        let vectors = [before.previous, before.position, before.velocity];
        if !(vectors.as_flattened().iter().all(|value| value.abs() <= 2f32.powi(32))
            && is_radius(rule.radius))
        {
            return require(
                is_unchanged && after.impacts == 0,
                "a number is out of range, so it is left as it is",
            );
        }
        require(exact(after.position).is_finite() && exact(after.velocity).is_finite(), "all stays finite")?;
        require(touch.point().is_some() == (after.impacts > 0), "an impact comes with a touch")?;
        require(is_unchanged || rule.response != Response::Report, "a report changes nothing")?;

        let is_still = motion.is_none_or(|motion| !motion.comes_near(self, step));
        if is_still && self.is_unhindered(step) {
            return require(is_unchanged && after.impacts == 0, "nothing is in its way");
        }
        if touch.is_crushed() && !is_still {
            return Ok(Deviation::default());
        }
        let end = match (rule.response, touch.point()) {
            (Response::Report, Some(point)) => exact(point),
            _ => exact(after.position),
        };
        if rule.response != Response::Report && !rule.is_two_sided {
            require(!self.is_under_the_ground(end), "it has ended under the ground")?;
        }
        match motion.filter(|_| !is_still) {
            Some(motion) => motion.keeps_its_side(self, step, end),
            None => self.keeps_its_side(step, end).and_then(|_| self.has_moved_if_free(step)),
        }
    }

    /// Whether the straight way is plainly open, and in the open.
    fn is_unhindered(&self, step: &Step) -> bool {
        let ends = step.ends();
        let may_be_buried = |at: DVec3| !step.rule.is_two_sided && self.column(at.xz()).may_bury(at.y);
        self.is_open(step, ends, |_, _| false) && !ends.into_iter().any(may_be_buried)
    }

    /// Whether a way passes no water, and no triangle but those that are excused.
    pub(super) fn is_open(
        &self,
        step: &Step,
        ends: [DVec3; 2],
        is_excused: impl Fn(u32, Triangle) -> bool,
    ) -> bool {
        let level = f64::from(step.rule.water);
        let mut is_open = ends[0].y < level
            || ends[0].y.min(ends[1].y) - level > step.reach() + 16.0 * ROUNDING * level.abs();
        self.near(Path { ends, radius: step.reach() }, |index, triangle| {
            // On a grid, a plane is followed a little way past its edge.
            let overhang =
                if self.field_of(index).is_some() { triangle.reach(triangle.0[0]) / 4096.0 } else { 0.0 };
            let least = step.radius() + step.slack(triangle) + overhang;
            is_open &= is_excused(index, triangle) || triangle.distance_to_segment(ends) > least;
        });
        is_open
    }

    fn is_under_the_ground(&self, point: DVec3) -> bool {
        let layers = self.column(point.xz()).0;
        layers.iter().any(|layer| layer.is_certain) && layers.iter().all(|layer| point.y < layer.height)
    }

    fn keeps_its_side(&self, step: &Step, end: DVec3) -> Verdict {
        let start = step.ends()[0];
        // A start under the ground is lifted, and so is one that only rounding keeps from standing on a floor.
        let column = self.column(start.xz());
        let floors = column
            .0
            .iter()
            .filter(|layer| (layer.height - start.y).abs() <= layer.bound + step.slack(layer.triangle));
        let is_sunk = floors.clone().any(|layer| start.y <= layer.height)
            || (!step.rule.is_two_sided && column.may_bury(start.y));
        let lifted = step
            .route
            .first()
            .copied()
            .map(exact)
            .filter(|first| is_sunk && first.xz() == start.xz() && first.y > start.y);
        let start = lifted.unwrap_or(start);

        let is_over_grid = |at: DVec3| {
            let layers = self.column(at.xz()).0;
            layers.iter().any(|layer| layer.height < at.y && self.field_of(layer.index).is_some())
        };
        // A grid has one surface, so whatever is over it is on one side, however it has bounced.
        let stays_over = (is_sunk || (step.after.impacts > 0 && is_over_grid(start)))
            && is_over_grid(end)
            && self.is_alone_with_a_grid(step, [start, end]);
        let is_reported_buried = step.rule.response == Response::Report && is_sunk;
        require(
            stays_over || is_reported_buried || self.has_a_way(step, start, end),
            "it has passed through the ground",
        )?;

        let level = f64::from(step.rule.water);
        require(start.y < level || level <= end.y, "it has passed through the water")?;
        let has_room = |at: DVec3, share: f64| {
            let mut has_room = true;
            self.near(Path { ends: [at; 2], radius: step.radius() }, |_, triangle| {
                has_room &= triangle.distance(at) >= step.radius() - share * step.slack(triangle);
            });
            has_room
        };
        let may_overlap =
            step.rule.response == Response::Report || step.touch.is_crushed() || !has_room(start, 0.0);
        require(may_overlap || has_room(end, 8.0), "the sphere has gone into the ground")
    }

    /// Whether all that lies beside a way is of one grid.
    fn is_alone_with_a_grid(&self, step: &Step, ends: [DVec3; 2]) -> bool {
        let (mut first, mut is_alone) = (None, true);
        if let Ground::World(_) = self.ground {
            self.near(Path { ends, radius: step.reach() }, |index, _| {
                is_alone &= self
                    .field_of(index)
                    .is_some_and(|field| std::ptr::eq(field, *first.get_or_insert(field)));
            });
        }
        is_alone
    }

    /// Whether it can get from the start to the end, straight or by the way that it is said to have taken.
    pub(super) fn has_a_way(&self, step: &Step, start: DVec3, end: DVec3) -> bool {
        let way =
            Vec::from_iter([start].into_iter().chain(step.route.iter().copied().map(exact)).chain([end]));
        !self.is_crossed([start, end]) || way.windows(2).all(|leg| !self.is_crossed([leg[0], leg[1]]))
    }

    /// Whether a segment goes from one side of a triangle to the other, or onto it. An edge belongs to both its triangles.
    fn is_crossed(&self, ends @ [from, to]: [DVec3; 2]) -> bool {
        let mut is_crossed = false;
        self.near(Path { ends, radius: 0.0 }, |_, triangle| {
            let [before, after] = ends.map(|end| triangle.side_of(end));
            let turns = DVec3::from(triangle.edges().map(|[a, b]| (a - from).cross(b - from).dot(to - from)));
            let is_within = turns.cmpge(DVec3::ZERO).all() || turns.cmple(DVec3::ZERO).all();
            is_crossed |= before != 0.0 && before != after && is_within;
        });
        is_crossed
    }
}

impl Triangle {
    /// 1 in front of its plane, -1 behind it, and 0 where f64 cannot tell.
    pub(super) fn side_of(&self, point: DVec3) -> f64 {
        let [a, b, c] = self.0;
        let (u, v, w) = ((b - a).abs(), (c - a).abs(), point - a);
        let noise = 8.0 * f64::EPSILON * (u.yzx() * v.zxy() + u.zxy() * v.yzx()).dot(w.abs());
        let volume = self.normal().dot(w);
        if volume.abs() <= noise { 0.0 } else { volume.signum() }
    }
}
