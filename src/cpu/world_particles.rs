//! Particles over a world of one lattice, with one in each lane. Those that are far from every mesh [`glide`].

use super::slices::Swarm;
use super::world_drops::may_cover;
use crate::ground::world::Lattice;
use crate::kernel::collide::is_in_range;
use crate::kernel::glide::{Glider, glide};
use crate::kernel::grid::Grid;
use crate::kernel::lanes::{Kernel, Lanes, MAX_WIDTH, Mask};
use crate::kernel::step::Outcome;
use crate::kernel::vector::Vector;
use crate::kernel::world_particles::{REACH, overhang};
use crate::kernel::world_tree::WorldTree;
use crate::query::Collision;

pub(super) struct Glide<'a, 'b> {
    pub tree: &'a WorldTree<'a>,
    pub lattice: &'a Lattice,
    pub swarm: &'a mut Swarm<'b>,
    pub rule: Collision,
    /// Is given each particle that is left to move, and whether it may still glide.
    pub handed_back: &'a mut dyn FnMut(usize, &mut Swarm, bool),
}

impl Kernel for Glide<'_, '_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { tree, lattice, swarm, rule, handed_back } = self;
        let whole = swarm.particles.len() / L::WIDTH * L::WIDTH;
        for first in (0..whole).step_by(L::WIDTH) {
            let mut rows = [[[0.0; 3]; MAX_WIDTH]; 3];
            for (lane, particle) in swarm.particles[first..][..L::WIDTH].iter().enumerate() {
                [rows[0][lane], rows[1][lane], rows[2][lane]] =
                    [particle.previous, particle.position, particle.velocity];
            }
            let glider = Glider {
                previous: Vector(L::load_triples(&rows[0])),
                position: Vector(L::load_triples(&rows[1])),
                velocity: Vector(L::load_triples(&rows[2])),
                radius: swarm.radii.map_or(L::splat(rule.radius), |radii| L::load(&radii[first..])),
            };
            let is_alone =
                if tree.index.has_meshes() { is_alone(tree, lattice, &glider) } else { L::Mask::splat(true) };
            let glided = glide(Grid::paged(&lattice.field), None, glider, rule);
            let (alone, settled, changed) =
                (is_alone.bits(), glided.is_settled.bits(), glided.is_changed.bits());
            for (lane, index) in (first..first + L::WIDTH).enumerate() {
                if (alone & settled) >> lane & 1 == 0 {
                    handed_back(index, swarm, settled >> lane & 1 != 0);
                    continue;
                }
                let outcome = (changed >> lane & 1 != 0).then(|| glided.outcome(lane));
                let touch = Outcome::apply(outcome, &mut swarm.particles[index], rule);
                swarm.tell(index, touch);
            }
        }
        (whole..swarm.particles.len()).for_each(|index| handed_back(index, swarm, true));
    }
}

/// Whether the occupancy shows that no mesh is within a step's reach.
#[inline(always)]
fn is_alone<L: Lanes>(tree: &WorldTree, lattice: &Lattice, glider: &Glider<L>) -> L::Mask {
    let (occupancy, start) = (&tree.index.occupancy, glider.previous.flushed());
    let stride = (glider.position.flushed() - start).largest_magnitude() + glider.radius;
    let reach = stride * L::splat(REACH) + L::splat(overhang(lattice));
    let (low, high) = (start - Vector([reach; 3]), start + Vector([reach; 3]));
    // Its four corners then have all of its cells, with room for rounding.
    let is_short =
        (high - low).largest_magnitude().lt(L::splat(0.5 / occupancy.scale[0].max(occupancy.scale[1])));
    let is_short = is_short & is_in_range(glider.previous) & is_in_range(glider.position);
    let ([left, _, near], [right, _, far]) = (low.0, high.0);
    is_short
        & !(may_cover(occupancy, [left, near], is_short) | may_cover(occupancy, [right, near], is_short))
        & !(may_cover(occupancy, [left, far], is_short) | may_cover(occupancy, [right, far], is_short))
}
