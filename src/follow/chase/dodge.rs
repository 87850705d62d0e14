//! Moves an eye a short way to where it sees its aim: along a wall, over a bank or round a corner.

use glam::Vec3;

use super::damped::Rig;
use crate::follow::limits::skin;
use crate::follow::search::{Search, bisect};
use crate::follow::survey::{Survey, Sweep};
use crate::{Hit, Impact, NoHit, Result};

/// Enough for a corner of three planes.
const SLIDES: usize = 4;
const ROUNDS: usize = 12;

/// What an eye must be able to do.
#[derive(Clone, Copy, Default)]
pub struct Demands {
    /// It sees this point.
    pub aim: Vec3,
    /// A sphere gets to it from the boom's foot.
    pub pivot: Vec3,
    pub boom_radius: f32,
    /// Another gets to it from where it is now.
    pub last_eye: Vec3,
    pub eye_radius: f32,
    /// The sine of the elevation beyond which it is not lifted.
    pub steepest: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Dodge {
    demands: Demands,
    wanted: Vec3,
    /// A clear place, once the sliding is over. The answer lies between the two.
    refuge: Vec3,
    slides_left: usize,
}

impl Dodge {
    pub fn new(wanted: Vec3, demands: Demands) -> Self {
        Self { demands, wanted, refuge: wanted, slides_left: SLIDES }
    }

    pub fn wanted(&self) -> Vec3 {
        self.wanted
    }

    /// At a share of the way from the refuge to where it is wanted.
    pub fn eye(&self, share: f32) -> Vec3 {
        self.refuge + (self.wanted - self.refuge) * share
    }

    /// The line of sight starts at the eye, so that an eye under the ground is never clear.
    fn ways(&self, eye: Vec3) -> [Sweep; 3] {
        let Demands { aim, pivot, boom_radius, last_eye, eye_radius, .. } = self.demands;
        [
            Sweep { from: pivot, to: eye, radius: boom_radius },
            Sweep { from: last_eye, to: eye, radius: eye_radius },
            Sweep { from: eye, to: aim + Vec3::Y * skin(aim), radius: 0.0 },
        ]
    }

    fn learn(&mut self, hits: &[Hit]) {
        self.slides_left -= 1;
        match hits.iter().position(|hit| hit.get() != Err(NoHit::Clear)).map(|way| (way, hits[way].get())) {
            None => self.slides_left = 0,
            Some((0 | 1, Ok(impact))) if self.slides_left > 0 => self.slide(impact),
            // It comes in along the boom, through whatever is in the way.
            Some(_) => {
                let Demands { pivot, boom_radius, eye_radius, .. } = self.demands;
                (self.demands.last_eye, self.demands.eye_radius) = (pivot, boom_radius.max(eye_radius));
                (self.refuge, self.slides_left) = (pivot, 0);
            }
        }
    }

    /// Puts the refuge on the near side of the plane that touches what was hit. On a wall that is the nearest clear
    /// place, and it moves as smoothly as the wall runs.
    fn slide(&mut self, impact: Impact) {
        let (point, normal) = (Vec3::from(impact.point), Vec3::from(impact.normal));
        let Demands { pivot, eye_radius, steepest, .. } = self.demands;
        let depth = (point - self.refuge).dot(normal);
        let on_plane = self.refuge + normal * depth;

        // What it may not lift, it shortens.
        let steepest = steepest.max((self.wanted - pivot).normalize_or_zero().y);
        let [over, under] = [on_plane, point].map(|at| (at - pivot).y - steepest * at.distance(pivot));
        let share = if over > 0.0 { over / (over - under.min(0.0)) } else { 0.0 };
        let margin = eye_radius / 256.0 + skin(point) + skin(on_plane - pivot);
        self.refuge = on_plane + (point - on_plane) * share + normal * margin.copysign(depth);
    }
}

/// Leaves in each rig's search the share at which its [eye](Dodge::eye) is clear.
pub fn dodge(survey: &mut Survey, rigs: &mut [Rig]) -> Result<()> {
    let mut goes_on = true;
    while std::mem::take(&mut goes_on) {
        survey.sweeps(
            rigs,
            |Rig { dodge, .. }| {
                (dodge.slides_left > 0).then(|| dodge.ways(dodge.refuge)).into_iter().flatten()
            },
            |rig, hits| {
                rig.dodge.learn(hits);
                goes_on |= rig.dodge.slides_left > 0;
            },
        )?;
    }
    // Round a corner, the plane takes it much further than it needs to go.
    for Rig { dodge, search, .. } in rigs.iter_mut() {
        *search = if dodge.refuge == dodge.wanted { Search::settled(0.0) } else { Search::new(1.0, 0.0) };
    }
    bisect(survey, rigs, ROUNDS, |rig, share| rig.dodge.ways(rig.dodge.eye(share)))
}
