//! Which particles are far from all of a world's meshes, with one in each lane.

use super::world_drops::may_cover;
use crate::index::Occupancy;
use crate::kernel::collide::is_in_range;
use crate::kernel::lanes::Lanes;
use crate::kernel::vector::Vector;
use crate::kernel::world_particles::REACH;

/// Whether the occupancy shows that no mesh is within a step's reach.
#[inline(always)]
pub(super) fn is_alone<L: Lanes>(
    occupancy: &Occupancy,
    [previous, position]: [Vector<L>; 2],
    radius: L,
    overhang: f32,
) -> L::Mask {
    let start = previous.flushed();
    let reach =
        ((position.flushed() - start).largest_magnitude() + radius) * L::splat(REACH) + L::splat(overhang);
    let ([left, _, near], [right, _, far]) = ((start - Vector([reach; 3])).0, (start + Vector([reach; 3])).0);
    // Its four corners then have all of its cells, with room for rounding.
    let is_short =
        (right - left).max(far - near).lt(L::splat(0.9 / occupancy.scale[0].max(occupancy.scale[1])));
    let is_short = is_short & is_in_range(previous) & is_in_range(position);
    is_short
        & !(may_cover(occupancy, [left, near], is_short) | may_cover(occupancy, [right, near], is_short))
        & !(may_cover(occupancy, [left, far], is_short) | may_cover(occupancy, [right, far], is_short))
}
