//! Feeds batches of particles through the collision kernels.

use super::Cpu;
use super::grid_particles::{over_grid, over_lattice};
use super::slices::Swarm;
use crate::cpu::{AnyTree, Poses};
use crate::kernel::carry::Moving;
use crate::kernel::collide::collide;
use crate::kernel::glide::{Glider, glide};
use crate::kernel::lanes::Isa;
use crate::kernel::step::{Outcome, Watch};
use crate::kernel::vector::Vector;
use crate::kernel::world_particles::collide_in_world;
use crate::query::{Collision, Particle, Touch};

impl Cpu {
    /// Returns how many were crushed.
    pub(super) fn collisions(self, poses: Poses, mut swarm: Swarm, rule: Collision) -> u64 {
        let trees = Trees::new(self.isa, poses);
        let mut crushed = 0;
        let mut finish = |index, swarm: &mut Swarm, is_gliding| {
            let rule = swarm.rule_of(index, rule);
            let outcome = trees.step(&swarm.particles[index], rule, is_gliding, &mut |_, _| ());
            let touch = Outcome::apply(outcome, &mut swarm.particles[index], rule);
            crushed += u64::from(touch.is_crushed());
            swarm.tell(index, touch);
        };
        match &trees.now {
            // Scalar code takes no short cut, and so is a witness to them.
            AnyTree::Grid(tree) if self.isa != Isa::SCALAR => {
                over_grid(tree, poses.last, &mut swarm, rule, &mut |index, swarm| {
                    finish(index, swarm, false)
                });
            }
            AnyTree::World(tree) if self.isa != Isa::SCALAR && tree.sole_lattice().is_some() => {
                let lattice = tree.sole_lattice().expect("it has just been found");
                over_lattice(tree, lattice, &mut swarm, rule, &mut |index, swarm| finish(index, swarm, true));
            }
            _ => (0..swarm.particles.len()).for_each(|index| finish(index, &mut swarm, true)),
        }
        crushed
    }

    /// `watch` sees the way that it takes, for verification.
    pub fn collide_one(
        self,
        poses: Poses,
        mut particle: Particle,
        rule: Collision,
        watch: Watch,
    ) -> (Particle, Touch) {
        let outcome = Trees::new(self.isa, poses).step(&particle, rule, true, watch);
        let touch = Outcome::apply(outcome, &mut particle, rule);
        (particle, touch)
    }
}

struct Trees<'a> {
    now: AnyTree<'a>,
    /// With the frame rate.
    last: Option<(AnyTree<'a>, f32)>,
}

impl<'a> Trees<'a> {
    fn new(isa: Isa, Poses { now, last }: Poses<'a>) -> Self {
        Self { now: now.tree(isa), last: last.map(|last| (last.scene.tree(isa), last.frame_rate)) }
    }

    /// Without `may_glide`, that has been tried.
    fn step(&self, particle: &Particle, rule: Collision, may_glide: bool, watch: Watch) -> Option<Outcome> {
        match (&self.now, &self.last) {
            (AnyTree::Mesh(tree), Some((AnyTree::Mesh(last), frame_rate))) => {
                collide(tree, Some(Moving { last, frame_rate: *frame_rate }), particle, rule, watch)
            }
            (AnyTree::Mesh(tree), _) => collide(tree, None, particle, rule, watch),
            (AnyTree::World(tree), _) => collide_in_world(tree, particle, rule, may_glide, watch),
            (AnyTree::Grid(tree), last) => {
                let moving = match last {
                    Some((AnyTree::Grid(last), frame_rate)) => Some(Moving { last, frame_rate: *frame_rate }),
                    _ => None,
                };
                let [previous, position, velocity] =
                    [particle.previous, particle.position, particle.velocity].map(Vector);
                let glider = Glider { previous, position, velocity, radius: rule.radius };
                match may_glide.then(|| glide(tree.grid, moving.map(|moving| moving.last.grid), glider, rule))
                {
                    Some(glided) if glided.is_settled => glided.is_changed.then(|| glided.outcome(0)),
                    _ => collide(tree, moving, particle, rule, watch),
                }
            }
        }
    }
}
