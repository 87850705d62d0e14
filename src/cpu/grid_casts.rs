//! Casts across a grid, with a cast in each lane.
//!
//! This is [`cast`](crate::kernel::cast::cast) for the ordinary case, in which it takes no detour: a sweep, or a line
//! that is not vertical, whose ends are plainly off the ground. Whatever is not ordinary is handed back.

use super::grid_sweeps::Sweeps;
use super::lines::{BLOCK, Each, Launch, Lines};
use super::march::{self, Flock, Paths, Watcher};
use super::slices::Sightings;
use crate::index::Skyline;
use crate::kernel::arithmetic::flush;
use crate::kernel::cast::{clearance, comes_from_above, point_error, within_box};
use crate::kernel::casting::meeting;
use crate::kernel::grid::{self, Grid, Storage};
use crate::kernel::grid_tree::{GridTree, emitted, half_of, triangle_index};
use crate::kernel::lanes::{Ints, Isa, Kernel, Lanes, MAX_WIDTH, Mask};
use crate::kernel::ray::Line;
use crate::kernel::search::{NOWHERE, lanes_of};
use crate::kernel::vector::{Vector, area_normal, each_axis, rise};
use crate::query::{Hit, Impact, NoHit, Segment};

/// Room for what one advance of the flock can add, and for enough before it to fill some vectors.
const CANDIDATES: usize = march::ROOM + 4 * MAX_WIDTH;

/// The key of a cast that is not ordinary, of one that starts inside, and of a sweep. No s is negative.
const HANDED_BACK: f32 = -1.0;
const STARTS_INSIDE: f32 = -2.0;
const TO_SWEEP: f32 = -3.0;

/// A grid or a world's lattice, as paths march over it.
pub(super) struct Land<'a, S> {
    pub grid: Grid<'a, S>,
    pub skyline: &'a Skyline,
    /// The lowest and the highest sample, or beyond those.
    pub heights: [f32; 2],
    pub isa: Isa,
}

/// What a march has found for one cast.
pub(super) enum Marched {
    /// Its answer has been set. Up to this s it meets nothing.
    Until(f32),
    Sweep,
    HandedBack,
}

/// A block of casts and the best triangle of each.
pub(super) struct Block {
    lines: Lines,
    /// Up to this s, the march has missed no triangle.
    horizons: Each,
    keys: Each,
    cells: [Each; 2],
    halves: Each,
    candidates: Candidates,
}

/// Cells that wait for the exact test, and the cast that may hit each.
struct Candidates {
    owners: [u32; CANDIDATES],
    cells: [[f32; 2]; CANDIDATES],
    count: usize,
}

/// Calls `handed_back` with the index of each cast that is left to answer.
pub(super) fn across_grid(
    tree: &GridTree,
    segments: &[Segment],
    answers: &mut Sightings,
    handed_back: &mut dyn FnMut(usize, &mut Sightings),
) {
    let (mut block, pyramid) = (Block::EMPTY, tree.pyramid());
    let land = Land { grid: tree.grid, skyline: &pyramid.skyline, heights: pyramid.heights, isa: tree.isa };
    for (first, segments) in (0..).step_by(BLOCK).zip(segments.chunks(BLOCK)) {
        block.march(&land, (first, segments), answers, |index, marched, answers| {
            if let Marched::HandedBack = marched {
                handed_back(index, answers);
            }
        });
        let mut owners = (0..segments.len()).filter(|&owner| block.keys[owner] == TO_SWEEP).peekable();
        if owners.peek().is_some() {
            let answer = &mut |owner, hit| match hit {
                Some(hit) => answers.set(first + owner, hit),
                None => handed_back(first + owner, answers),
            };
            tree.isa.run(Sweeps { tree, lines: &block.lines, owners: &mut owners, answer });
        }
    }
}

struct Search<'a, S> {
    land: &'a Land<'a, S>,
    segments: &'a [Segment],
    block: &'a mut Block,
}

impl<S: Storage> Kernel for Search<'_, S> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { land, segments, block } = self;
        let mut flock = Flock::<L, S>::new(land.grid, land.skyline);
        let mut launched = 0;
        while launched < segments.len() || !flock.is_empty() {
            while launched < segments.len() && flock.has_room() {
                flock.add(block.launch::<L>(land, segments, launched));
                launched += L::WIDTH;
            }
            flock.advance(block);
            let (waiting, is_last) = (block.candidates.count, flock.is_empty());
            if is_last || waiting + march::ROOM > CANDIDATES {
                block.candidates.count = if is_last { 0 } else { waiting % L::WIDTH };
                for at in (block.candidates.count..waiting).step_by(L::WIDTH) {
                    block.test::<L>(land.grid, at, waiting - at);
                }
            }
        }
    }
}

impl Block {
    pub const EMPTY: Self = Self {
        lines: Lines {
            starts: [[0.0; _]; _],
            headings: [[0.0; _]; _],
            scales: [0.0; _],
            radii: [0.0; _],
            bounds: [0.0; _],
        },
        horizons: [0.0; _],
        keys: [0.0; _],
        halves: [0.0; _],
        cells: [[0.0; _]; _],
        candidates: Candidates { owners: [0; _], cells: [[0.0; 2]; _], count: 0 },
    };

    /// Answers what it can of a block of casts, from number `first` on, and then calls `each` with every number.
    #[inline(always)]
    pub fn march(
        &mut self,
        land: &Land<impl Storage>,
        (first, segments): (usize, &[Segment]),
        answers: &mut Sightings,
        mut each: impl FnMut(usize, Marched, &mut Sightings),
    ) {
        land.isa.run(Search { land, segments, block: self });
        if let Sightings::Hits(hits) = answers {
            land.isa.run(Describe {
                grid: land.grid,
                block: self,
                hits: &mut hits[first..][..segments.len()],
            });
        }
        for (index, (&key, &horizon)) in
            (first..).zip(self.keys.iter().zip(&self.horizons)).take(segments.len())
        {
            let marched = match key {
                TO_SWEEP => Marched::Sweep,
                STARTS_INSIDE => {
                    answers.set(index, NoHit::StartsInside.into());
                    Marched::Until(0.0)
                }
                key if key == HANDED_BACK || horizon < key => Marched::HandedBack,
                key => {
                    if let Sightings::AreClear(are_clear) = answers {
                        are_clear[index] = (key == NOWHERE).into();
                    }
                    Marched::Until(key)
                }
            };
            each(index, marched, answers);
        }
    }

    /// Sets up a vector of casts from `at` on.
    #[inline(always)]
    fn launch<L: Lanes>(&mut self, land: &Land<impl Storage>, segments: &[Segment], at: usize) -> Paths<L> {
        let Launch { from, aim, radius, line, bound, end_clearance, is_valid, is_ray, is_sphere, is_slanted } =
            Launch::<L>::load(&segments[at..]);
        let [here, there] = [(from, is_valid, L::splat(0.0)), (aim, is_valid & !is_ray, end_clearance)];
        let ([is_buried, starts_near], [_, ends_near]) =
            (beside_ground(land, here), beside_ground(land, there));
        let is_ordinary = is_valid & !(is_buried | starts_near | ends_near);

        let owner = L::from_bits(L::Int::splat(at as u32) + L::lane_numbers());
        let wanted = is_ordinary & is_slanted & !is_sphere;
        let (paths, marches) = Paths::new(land.grid, land.heights, &line, bound, owner, wanted);
        let key = L::select(is_buried, L::splat(STARTS_INSIDE), L::splat(HANDED_BACK));
        let key = L::select(is_ordinary & is_sphere, L::splat(TO_SWEEP), key);
        L::select(marches, L::splat(NOWHERE), key).store(&mut self.keys[at..]);
        line.scale.store(&mut self.lines.scales[at..]);
        radius.store(&mut self.lines.radii[at..]);
        bound.store(&mut self.lines.bounds[at..]);
        for k in 0..3 {
            line.start.0[k].store(&mut self.lines.starts[k][at..]);
            line.heading.0[k].store(&mut self.lines.headings[k][at..]);
        }
        paths
    }

    /// Tests both triangles of up to a vector of candidates.
    #[inline(always)]
    fn test<L: Lanes>(&mut self, grid: Grid<impl Storage>, at: usize, count: usize) {
        let (owners, zero) = (&self.candidates.owners[at..][..L::WIDTH], L::splat(0.0));
        let owner = L::load(bytemuck::must_cast_slice(owners)).to_bits();
        let (line, _, bound) = self.lines.gather::<L>(owner);

        let mut cell = L::load_pairs(&self.candidates.cells[at..]);
        for (cell, axis) in cell.iter_mut().zip(&grid.field.axes) {
            *cell = cell.min(L::splat((axis.cells - 1) as f32));
        }
        let both = half_of(grid, cell, L::Mask::splat(true));
        let (mut keys, mut halves) = (L::splat(NOWHERE), zero);
        for is_first in [true, false] {
            let facet = grid::facet_of(grid, both.place, both.cell, L::Mask::splat(is_first));
            let s = meeting(&line, emitted(grid, facet));
            let is_better = s.lt(keys) & s.le(bound) & !facet.is_hole;
            keys = L::select(is_better, s, keys);
            halves = L::select(is_better, L::splat(f32::from(!is_first)), halves);
        }
        for lane in lanes_of::<L>(keys.le(bound)).take_while(|&lane| lane < count) {
            // A tie goes to the earlier triangle.
            let (owner, found) =
                (owners[lane] as usize % BLOCK, [keys, cell[1], cell[0], halves].map(|all| all.lane(lane)));
            if found < [self.keys[owner], self.cells[1][owner], self.cells[0][owner], self.halves[owner]] {
                [self.keys[owner], self.cells[1][owner], self.cells[0][owner], self.halves[owner]] = found;
            }
        }
    }
}

impl Watcher for Block {
    #[inline(always)]
    fn may_hit(&mut self, owner: usize, cell: [f32; 2]) {
        let Candidates { owners, cells, count } = &mut self.candidates;
        (owners[*count], cells[*count]) = (owner as u32, cell);
        *count += 1;
    }

    #[inline(always)]
    fn is_done(&mut self, owner: usize, horizon: f32) {
        self.horizons[owner % BLOCK] = horizon;
    }
}

/// Whether each position that is `wanted` lies under the ground, and whether it might need a nudge.
#[inline(always)]
fn beside_ground<L: Lanes>(
    &Land { grid, heights: [low, high], .. }: &Land<impl Storage>,
    (Vector([x, y, z]), wanted, extra): (Vector<L>, L::Mask, L),
) -> [L::Mask; 2] {
    let inside = wanted & grid::is_inside(grid, [x, z]);
    if !inside.any() {
        return [inside; 2];
    }
    let facet = grid::facet_at(grid, [x, z], inside);
    let (height, is_ground) = (grid::height(facet), inside & !facet.is_hole);
    let is_far = (clearance(height, L::splat(high - low)) + extra).lt(flush(flush(height) - flush(y)).abs());
    [is_ground & y.lt(height), is_ground & !is_far]
}

/// Gives each cast its impact on its best triangle, or says that it is clear.
struct Describe<'a, S> {
    grid: Grid<'a, S>,
    block: &'a Block,
    hits: &'a mut [Hit],
}

impl<S: Storage> Kernel for Describe<'_, S> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (Self { grid, block, hits }, zero) = (self, L::splat(0.0));
        for (at, hits) in (0..BLOCK).step_by(L::WIDTH).zip(hits.chunks_mut(L::WIDTH)) {
            let key = L::load(&block.keys[at..]);
            let is_hit = zero.le(key) & key.lt(L::splat(NOWHERE));
            hits.fill(NoHit::Clear.into());
            if !is_hit.any() {
                continue;
            }
            let (start, heading) = (
                each_axis!(k => L::load(&block.lines.starts[k][at..])),
                each_axis!(k => L::load(&block.lines.headings[k][at..])),
            );
            let line =
                Line { start, heading, lift: zero, scale: L::load(&block.lines.scales[at..]), length: zero };
            let cell = [L::load(&block.cells[0][at..]), L::load(&block.cells[1][at..])];
            let facet = half_of(grid, cell, L::load(&block.halves[at..]).eq(zero));
            let (corners, triangle) = (emitted(grid, facet), triangle_index(grid, facet));

            let (s, normal) = (flush(key).zeroed(!is_hit), area_normal(corners));
            let mut point = within_box(start + heading * s, corners);
            let is_landing = is_hit & comes_from_above(&line, normal);
            point.0[1] = onto_roof(grid, point, s, is_landing);
            let (t, normal) = (line.t(s), normal.unit());
            for lane in lanes_of::<L>(is_hit) {
                let (point, normal) = (point.lane(lane), normal.lane(lane));
                if let Some(hit) = hits.get_mut(lane) {
                    *hit = Impact { t: t.lane(lane), point, normal, triangle: triangle.lane(lane) }.into();
                }
            }
        }
    }
}

/// The y of a point of impact that rounding may have left just under the ground.
#[inline(always)]
fn onto_roof<L: Lanes>(
    grid: Grid<impl Storage>,
    point @ Vector([x, y, z]): Vector<L>,
    s: L,
    wanted: L::Mask,
) -> L {
    let inside = wanted & grid::is_inside(grid, [x, z]);
    let facet = grid::facet_at(grid, [x, z], inside);
    let height = grid::height(facet);
    let is_near =
        flush(flush(height) - y).le(point_error(point, s) + clearance(height, rise(emitted(grid, facet))));
    L::select(inside & !facet.is_hole & y.lt(height) & is_near, height, y)
}
