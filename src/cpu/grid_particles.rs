//! Particles over a grid or a world's one lattice, with one in each lane.
//!
//! Most touch nothing, and a cheap cull passes over those. The rest are packed into full vectors to
//! [`glide`], and what that leaves is handed back.

use super::slices::Swarm;
use super::world_particles::is_alone;
use crate::cpu::{AnyTree, LastPose};
use crate::ground::world::Lattice;
use crate::index::{Occupancy, Skyline};
use crate::kernel::arithmetic::half_to_the;
use crate::kernel::bearing::zone;
use crate::kernel::collide::is_near_water;
use crate::kernel::glide::{Glider, OVERHANG, glide};
use crate::kernel::grid::{self, Dense, Grid, InPages, Place, Storage};
use crate::kernel::grid_tree::GridTree;
use crate::kernel::headroom::has_headroom;
use crate::kernel::lanes::{Ints, Isa, Kernel, Lanes, MAX_WIDTH, Mask, prefetch};
use crate::kernel::search::{Tree, lanes_of};
use crate::kernel::step::Outcome;
use crate::kernel::vector::Vector;
use crate::kernel::world_tree::WorldTree;
use crate::query::{Collision, NO_WATER, Particle, Touch};

/// So few that their cells are still in the cache when they glide.
const BLOCK: usize = 256;

/// This many vectors are located before any is tested, so that their cache misses overlap.
const OVERLAPPED: usize = 4;

/// Calls `handed_back` with the index of each particle that is left to move.
pub(super) fn over_grid(
    tree: &GridTree,
    last: Option<LastPose>,
    swarm: &mut Swarm,
    rule: Collision,
    handed_back: &mut dyn FnMut(usize, &mut Swarm),
) {
    let last_tree = last.map(|last| last.scene.tree(tree.isa));
    let last_grid = if let Some(AnyTree::Grid(last)) = &last_tree { Some(last.grid) } else { None };
    over(tree.isa, &Sky::of_grid(tree, last, rule), last_grid, swarm, handed_back);
}

/// The same. Those that are near a mesh are left too.
pub(super) fn over_lattice(
    tree: &WorldTree,
    lattice: &Lattice,
    swarm: &mut Swarm,
    rule: Collision,
    handed_back: &mut dyn FnMut(usize, &mut Swarm),
) {
    let occupancy = tree.index.has_meshes().then_some(&tree.index.occupancy);
    let sky = Sky { occupancy, ..Sky::<InPages>::new(Grid::paged(&lattice.field), tree.bounds(), rule) };
    over(tree.isa, &sky, None, swarm, handed_back);
}

fn over(
    isa: Isa,
    sky: &Sky<impl Storage>,
    last: Option<Grid>,
    swarm: &mut Swarm,
    handed_back: &mut dyn FnMut(usize, &mut Swarm),
) {
    let (mut near, mut left) = (List::EMPTY, List::EMPTY);
    for first in (0..swarm.particles.len()).step_by(BLOCK) {
        let end = swarm.particles.len().min(first + BLOCK);
        swarm.touches.iter_mut().for_each(|touches| touches[first..end].fill(Touch::default()));
        let (particles, radii) =
            (&mut swarm.particles[first..end], swarm.radii.map(|radii| &radii[first..end]));
        isa.run(Cull { sky, particles, radii, first, near: &mut near });
        let is_last = end == swarm.particles.len();
        isa.run(Glide { sky, last, swarm, is_last, near: &mut near, left: &mut left });
        left.indices[..left.count].iter().for_each(|&index| handed_back(index, swarm));
        left.count = 0;
    }
}

struct List {
    indices: [usize; BLOCK + 2 * MAX_WIDTH],
    count: usize,
}

impl List {
    const EMPTY: Self = Self { indices: [0; _], count: 0 };

    #[inline(always)]
    fn push_if(&mut self, index: usize, is_wanted: bool) {
        self.indices[self.count] = index;
        self.count += usize::from(is_wanted);
    }
}

/// What says that a particle is too high to touch anything.
struct Sky<'a, S> {
    grid: Grid<'a, S>,
    skyline: Option<&'a Skyline>,
    /// Where a world's meshes may be.
    occupancy: Option<&'a Occupancy>,
    rule: Collision,
    top: f32,
    /// Beyond its radius and a share of its step, nothing is met from farther than this.
    reach: f32,
    /// How much more room it needs underneath.
    spare: f32,
    /// The ranges of x and z in which the ground has moved.
    moved: Option<[[f32; 2]; 2]>,
}

/// A vector of steps, and how near to each anything must be to matter.
#[derive(Clone, Copy)]
struct Paths<L: Lanes> {
    ends: [Vector<L>; 2],
    reach: L,
    /// The lowest ground that could be touched.
    lowest: L,
    /// Whether the grid as it is now is all that it could meet.
    is_plain: L::Mask,
}

impl<'a> Sky<'a, Dense> {
    fn of_grid(tree: &GridTree<'a>, last: Option<LastPose>, rule: Collision) -> Self {
        let (field, mut bounds) = (tree.grid.field, tree.bounds());
        if let Some(AnyTree::Grid(last)) = last.map(|last| last.scene.tree(tree.isa)) {
            bounds = [bounds[0].min(last.bounds()[0]), bounds[1].max(last.bounds()[1])];
        }
        let moved = last.map(|last| [0, 1].map(|k| last.cells[k].map(|line| field.axes[k].line(line))));
        Self { skyline: Some(&tree.pyramid().skyline), moved, ..Self::new(tree.grid, bounds, rule) }
    }
}

impl<'a, S: Storage> Sky<'a, S> {
    fn new(grid: Grid<'a, S>, bounds: [Vector<f32>; 2], rule: Collision) -> Self {
        // No triangle is wider than a cell.
        let [x, z] = grid.field.axes.map(|axis| axis.spacing);
        let cell = Vector([x, bounds[1].0[1] - bounds[0].0[1], z]);
        let corner = bounds[0].abs().max(bounds[1].abs());
        Self {
            grid,
            skyline: None,
            occupancy: None,
            rule,
            top: bounds[1].0[1],
            reach: 1.5 * zone([corner, corner + cell], 0.0),
            spare: OVERHANG * x.max(z),
            moved: None,
        }
    }

    /// Whether no mesh is within reach.
    #[inline(always)]
    fn is_alone<L: Lanes>(&self, ends: [Vector<L>; 2], radius: L) -> L::Mask {
        match self.occupancy.filter(|_| S::IS_PAGED) {
            Some(occupancy) => is_alone(occupancy, ends, radius, self.spare),
            None => L::Mask::splat(true),
        }
    }

    #[inline(always)]
    fn paths<L: Lanes>(&self, ends @ [from, to]: [Vector<L>; 2], radius: L) -> Paths<L> {
        let [a, b] = [from.0, to.0];
        let travel = (b[0] - a[0]).abs().max((b[1] - a[1]).abs()).max((b[2] - a[2]).abs());
        let reach = (radius + L::splat(self.reach)) + (travel + radius) * L::splat(half_to_the(15));
        let mut is_plain = L::Mask::splat(true);
        if self.rule.water != NO_WATER {
            is_plain = !is_near_water(a[1], travel, radius, self.rule.water);
        }
        if let Some([x, z]) = self.moved {
            let beside_x = (L::splat(x[0]) - a[0]).max(a[0] - L::splat(x[1]));
            let beside_z = (L::splat(z[0]) - a[2]).max(a[2] - L::splat(z[1]));
            let is_over_all = L::splat(self.top + self.spare).lt(a[1].min(b[1]) - reach);
            is_plain = is_plain & (is_over_all | (travel + reach).lt(beside_x.max(beside_z)));
        }
        is_plain = is_plain & self.is_alone(ends, radius);
        Paths { ends, reach, lowest: a[1].min(b[1]) - (reach + L::splat(self.spare)), is_plain }
    }
}

/// Where paths lie, in cells: their middles, and how far they reach from there.
#[derive(Clone, Copy)]
struct Footprints<L> {
    middles: [L; 2],
    halves: [L; 2],
}

impl<L: Lanes> Footprints<L> {
    #[inline(always)]
    fn new(grid: Grid<impl Storage>, Paths { ends: [from, to], reach, .. }: &Paths<L>) -> Self {
        let (mut middles, mut halves) = ([*reach; 2], [*reach; 2]);
        for (k, axis) in grid.field.axes.iter().enumerate() {
            let (half_way, per_unit) =
                ((to.0[2 * k] - from.0[2 * k]) * L::splat(0.5), L::splat(axis.reciprocal));
            middles[k] = ((from.0[2 * k] - L::splat(axis.origin)) + half_way) * per_unit;
            halves[k] = (half_way.abs() + *reach) * per_unit;
        }
        Self { middles, halves }
    }

    /// The cell at each middle, and whether all of the footprint is in it.
    #[inline(always)]
    fn place(&self, grid: Grid<impl Storage>) -> (Place<L>, L::Mask) {
        let (mut cell, mut fractions, mut fits) = (self.middles, self.middles, L::Mask::splat(true));
        for (k, axis) in grid.field.axes.iter().enumerate() {
            let is_inside = L::splat(0.0).le(cell[k]) & cell[k].lt(L::splat(axis.cells as f32));
            cell[k] = L::select(is_inside, cell[k].floor(), L::splat(0.0));
            fractions[k] = fractions[k] - cell[k];
            fits = fits & self.halves[k].le(fractions[k].min(L::splat(1.0) - fractions[k]));
        }
        (Place { i: cell[0], j: cell[1], u: fractions[0], v: fractions[1] }, fits)
    }

    /// No ground in a footprint that fits its cell is higher. Either diagonal is within a quarter of the twist of the
    /// bilinear height.
    #[inline(always)]
    fn top_in_cell(&self, place: Place<L>, [h00, h10, h01, h11]: [L; 4]) -> L {
        let (along, across) = (h10 - h00, h01 - h00);
        let twist = (h11 - h01) - along;
        let slopes = [along.abs() + twist.abs(), across.abs() + twist.abs()];
        let bilinear = h00 + (along * place.u + (across + twist * place.u) * place.v);
        bilinear + (twist.abs() * L::splat(0.25) + (slopes[0] * self.halves[0] + slopes[1] * self.halves[1]))
    }

    /// Whether each is over one block of the skyline, and that is under `lowest`.
    #[inline(always)]
    fn is_over_skyline(&self, grid: Grid<impl Storage>, skyline: &Skyline, lowest: L) -> L::Mask {
        let (side, mut block, mut fits) = ((1 << Skyline::FINEST) as f32, self.middles, L::Mask::splat(true));
        for (k, axis) in grid.field.axes.iter().enumerate() {
            let (low, high) = (self.middles[k] - self.halves[k], self.middles[k] + self.halves[k]);
            let is_inside = L::splat(0.0).le(low) & low.lt(L::splat(axis.cells as f32));
            block[k] = L::select(is_inside, (low * L::splat(1.0 / side)).floor(), L::splat(0.0));
            fits = fits
                & is_inside
                & high.le(block[k] * L::splat(side) + L::splat(side + Skyline::OVERLAP as f32));
        }
        let index = grid::integer(block[1]) * L::Int::splat(skyline.pitch) + grid::integer(block[0]);
        fits & L::gather(&skyline.tops, index).lt(lowest)
    }
}

/// Lists the particles of a block that may touch something, and clears the impacts of all.
struct Cull<'a, S> {
    sky: &'a Sky<'a, S>,
    particles: &'a mut [Particle],
    radii: Option<&'a [f32]>,
    first: usize,
    near: &'a mut List,
}

impl<S: Storage> Kernel for Cull<'_, S> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { sky, particles, radii, first, near } = self;
        let (grid, group, zero) = (sky.grid, OVERLAPPED * L::WIDTH, L::splat(0.0));
        let whole = particles.len() / group * group;
        for start in (0..whole).step_by(group) {
            prefetch(particles, start + BLOCK / 2, group);
            let nothing = (Footprints { middles: [zero; 2], halves: [zero; 2] }, zero, L::Mask::splat(false));
            let (mut located, mut is_any_low) = ([nothing; OVERLAPPED], false);
            for (at, located) in (start..).step_by(L::WIDTH).zip(&mut located) {
                let own = &mut particles[at..][..L::WIDTH];
                let radius = match radii {
                    Some(radii) => L::load(&radii[at..]),
                    None => L::splat(sky.rule.radius),
                };
                let paths = sky.paths(ends_of(own), radius);
                is_any_low |= (!(paths.is_plain & L::splat(sky.top).lt(paths.lowest))).any();
                *located = (Footprints::new(grid, &paths), paths.lowest, paths.is_plain);
                // A line that is not written need not go back to memory.
                if own.iter().fold(0, |any, particle| any | particle.impacts) != 0 {
                    own.iter_mut().for_each(|particle| particle.impacts = 0);
                }
            }
            if !is_any_low {
                continue;
            }
            let mut are_clear = [L::Mask::splat(false); OVERLAPPED];
            let mut are_astride = are_clear;
            for (k, (footprints, lowest, _)) in located.iter().enumerate() {
                let (place, fits) = footprints.place(grid);
                let top = footprints.top_in_cell(place, grid::heights_of(grid, [place.i, place.j]));
                (are_clear[k], are_astride[k]) = (fits & top.lt(*lowest), !fits);
            }
            for (k, (footprints, lowest, is_plain)) in located.iter().enumerate() {
                let mut is_clear = are_clear[k];
                if are_astride[k].any() {
                    is_clear = is_clear | L::splat(sky.top).lt(*lowest);
                    if let Some(skyline) = sky.skyline {
                        is_clear = is_clear | footprints.is_over_skyline(grid, skyline, *lowest);
                    }
                }
                let are_near = (!(is_clear & *is_plain)).bits();
                (0..L::WIDTH).for_each(|lane| {
                    near.push_if(first + start + k * L::WIDTH + lane, are_near >> lane & 1 != 0)
                });
            }
        }
        for (index, particle) in (first + whole..).zip(&mut particles[whole..]) {
            particle.impacts = 0;
            near.push_if(index, true);
        }
    }
}

/// The previous and the new position of a vector of particles.
#[inline(always)]
fn ends_of<L: Lanes>(particles: &[Particle]) -> [Vector<L>; 2] {
    let mut pairs = [[[0.0; 2]; MAX_WIDTH]; 3];
    for (lane, particle) in particles[..L::WIDTH].iter().enumerate() {
        let words: &[[f32; 2]; 5] = bytemuck::must_cast_ref(particle);
        [pairs[0][lane], pairs[1][lane], pairs[2][lane]] = [words[0], words[1], words[2]];
    }
    let ([a, b], [c, d], [e, f]) =
        (L::load_pairs(&pairs[0]), L::load_pairs(&pairs[1]), L::load_pairs(&pairs[2]));
    [Vector([a, b, c]), Vector([d, e, f])]
}

/// Moves whole vectors of the listed particles, or at the last all of them.
struct Glide<'a, 'b, S> {
    sky: &'a Sky<'a, S>,
    last: Option<Grid<'a>>,
    swarm: &'a mut Swarm<'b>,
    is_last: bool,
    near: &'a mut List,
    left: &'a mut List,
}

impl<S: Storage> Kernel for Glide<'_, '_, S> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { sky, last, swarm, is_last, near, left } = self;
        let kept = if is_last { 0 } else { near.count % L::WIDTH };
        for indices in near.indices[kept..near.count].chunks(L::WIDTH) {
            let glider = gathered::<L>(swarm, indices, sky.rule.radius);
            let mut is_clear = L::Mask::splat(false);
            if L::splat(0.0).lt(glider.radius).any() {
                let Paths { ends, reach, is_plain, .. } =
                    sky.paths([glider.previous, glider.position], glider.radius);
                is_clear = is_plain & has_headroom(sky.grid, ends, reach, L::splat(sky.spare));
                if !(!is_clear).any() {
                    continue;
                }
            }
            let mut glided = glide(sky.grid, last, glider, sky.rule);
            glided.is_settled =
                glided.is_settled & sky.is_alone([glider.previous, glider.position], glider.radius);
            for lane in
                lanes_of::<L>(glided.is_settled & glided.is_changed).take_while(|&lane| lane < indices.len())
            {
                let touch =
                    Outcome::apply(Some(glided.outcome(lane)), &mut swarm.particles[indices[lane]], sky.rule);
                swarm.tell(indices[lane], touch);
            }
            for lane in
                lanes_of::<L>(!(glided.is_settled | is_clear)).take_while(|&lane| lane < indices.len())
            {
                left.push_if(indices[lane], true);
            }
        }
        near.count = kept;
    }
}

/// The last one fills any lanes that are left.
#[inline(always)]
fn gathered<L: Lanes>(swarm: &Swarm, indices: &[usize], radius: f32) -> Glider<L> {
    let mut pairs = [[[0.0; 2]; MAX_WIDTH]; 5];
    for lane in 0..L::WIDTH {
        let index = indices[lane.min(indices.len() - 1)];
        let mut words: [[f32; 2]; 5] = bytemuck::must_cast(swarm.particles[index]);
        words[4][1] = swarm.radii.map_or(radius, |radii| radii[index]);
        pairs.iter_mut().zip(words).for_each(|(pairs, pair)| pairs[lane] = pair);
    }
    let ([a, b], [c, d], [e, f]) =
        (L::load_pairs(&pairs[0]), L::load_pairs(&pairs[1]), L::load_pairs(&pairs[2]));
    let ([g, h], [i, radius]) = (L::load_pairs(&pairs[3]), L::load_pairs(&pairs[4]));
    Glider { previous: Vector([a, b, c]), position: Vector([d, e, f]), velocity: Vector([g, h, i]), radius }
}
