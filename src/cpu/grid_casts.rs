//! Casts across a grid, with a cast in each lane.
//!
//! This is [`cast`](crate::kernel::cast::cast) for the ordinary case, in which it takes no detour: a sweep, or a line
//! that is not vertical, whose ends are plainly off the ground. Whatever is not ordinary is handed back.

use super::grid_sweeps::Sweeps;
use super::lines::{BLOCK, Each, Launch, Lines};
use super::march::{self, Flock, Paths, Watcher};
use super::slices::Sightings;
use crate::kernel::arithmetic::flush;
use crate::kernel::cast::{clearance, comes_from_above, point_error, within_box};
use crate::kernel::casting::meeting;
use crate::kernel::grid::{self, Grid};
use crate::kernel::grid_tree::{GridTree, emitted, half_of, triangle_index};
use crate::kernel::lanes::{Ints, Kernel, Lanes, MAX_WIDTH, Mask};
use crate::kernel::ray::Line;
use crate::kernel::search::{NOWHERE, Tree, lanes_of};
use crate::kernel::vector::{Vector, area_normal, each_axis, rise};
use crate::query::{Hit, Impact, NoHit, Segment};

/// Room for what one advance of the flock can add, and for enough before it to fill some vectors.
const CANDIDATES: usize = march::ROOM + 4 * MAX_WIDTH;

/// The key of a cast that is not ordinary, of one that starts inside, and of a sweep. No s is negative.
const HANDED_BACK: f32 = -1.0;
const STARTS_INSIDE: f32 = -2.0;
const TO_SWEEP: f32 = -3.0;

/// A block of casts and the best triangle of each.
struct Block {
    lines: Lines,
    /// Up to this s, the march has missed no triangle.
    horizons: Each,
    keys: Each,
    triangles: Each<u32>,
    cells: [Each; 2],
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
    let mut block = Block::EMPTY;
    for (first, segments) in (0..).step_by(BLOCK).zip(segments.chunks(BLOCK)) {
        tree.isa.run(Search { tree, segments, block: &mut block });
        if let Sightings::Hits(hits) = answers {
            tree.isa.run(Describe {
                grid: tree.grid,
                block: &block,
                hits: &mut hits[first..][..segments.len()],
            });
        }
        for (index, (&key, &horizon)) in
            (first..).zip(block.keys.iter().zip(&block.horizons)).take(segments.len())
        {
            match (key, &mut *answers) {
                (TO_SWEEP, _) => {}
                (STARTS_INSIDE, answers) => answers.set(index, NoHit::StartsInside.into()),
                (key, answers) if key == HANDED_BACK || horizon < key => handed_back(index, answers),
                (key, Sightings::AreClear(are_clear)) => are_clear[index] = (key == NOWHERE).into(),
                (_, Sightings::Hits(_)) => {}
            }
        }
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

struct Search<'a> {
    tree: &'a GridTree<'a>,
    segments: &'a [Segment],
    block: &'a mut Block,
}

impl Kernel for Search<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { tree, segments, block } = self;
        let mut flock = Flock::<L>::new(tree.grid, &tree.pyramid().skyline);
        let mut launched = 0;
        while launched < segments.len() || !flock.is_empty() {
            while launched < segments.len() && flock.has_room() {
                flock.add(block.launch::<L>(tree, segments, launched));
                launched += L::WIDTH;
            }
            flock.advance(block);
            let (waiting, is_last) = (block.candidates.count, flock.is_empty());
            if is_last || waiting + march::ROOM > CANDIDATES {
                block.candidates.count = if is_last { 0 } else { waiting % L::WIDTH };
                for at in (block.candidates.count..waiting).step_by(L::WIDTH) {
                    block.test::<L>(tree.grid, at, waiting - at);
                }
            }
        }
    }
}

impl Block {
    const EMPTY: Self = Self {
        lines: Lines {
            starts: [[0.0; _]; _],
            headings: [[0.0; _]; _],
            scales: [0.0; _],
            radii: [0.0; _],
            bounds: [0.0; _],
        },
        horizons: [0.0; _],
        keys: [0.0; _],
        triangles: [0; _],
        cells: [[0.0; _]; _],
        candidates: Candidates { owners: [0; _], cells: [[0.0; 2]; _], count: 0 },
    };

    /// Sets up a vector of casts from `at` on.
    #[inline(always)]
    fn launch<L: Lanes>(&mut self, tree: &GridTree, segments: &[Segment], at: usize) -> Paths<L> {
        let Launch { from, aim, radius, line, bound, end_clearance, is_valid, is_ray, is_sphere, is_slanted } =
            Launch::<L>::load(&segments[at..]);
        let [here, there] = [(from, is_valid, L::splat(0.0)), (aim, is_valid & !is_ray, end_clearance)];
        let ([is_buried, starts_near], [_, ends_near]) =
            (beside_ground(tree, here), beside_ground(tree, there));
        let is_ordinary = is_valid & !(is_buried | starts_near | ends_near);

        let owner = L::from_bits(L::Int::splat(at as u32) + L::lane_numbers());
        let wanted = is_ordinary & is_slanted & !is_sphere;
        let (paths, marches) = Paths::new(tree.grid, tree.pyramid(), &line, bound, owner, wanted);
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
    fn test<L: Lanes>(&mut self, grid: Grid, at: usize, count: usize) {
        let (owners, zero) = (&self.candidates.owners[at..][..L::WIDTH], L::splat(0.0));
        let owner = L::load(bytemuck::must_cast_slice(owners)).to_bits();
        let (line, _, bound) = self.lines.gather::<L>(owner);

        let mut cell = L::load_pairs(&self.candidates.cells[at..]);
        for (cell, axis) in cell.iter_mut().zip(&grid.field.axes) {
            *cell = cell.min(L::splat((axis.cells - 1) as f32));
        }
        let both = half_of(grid, cell, L::Mask::splat(true));
        let (mut keys, mut triangles) = (L::splat(NOWHERE), zero);
        for is_first in [true, false] {
            let facet = grid::facet_of(grid, both.place, both.cell, L::Mask::splat(is_first));
            let s = meeting(&line, emitted(grid, facet));
            let is_better = s.lt(keys) & s.le(bound) & !facet.is_hole;
            keys = L::select(is_better, s, keys);
            triangles = L::select(is_better, L::from_bits(triangle_index(grid, facet)), triangles);
        }
        for lane in lanes_of::<L>(keys.le(bound)).take_while(|&lane| lane < count) {
            let (owner, found) =
                (owners[lane] as usize % BLOCK, (keys.lane(lane), triangles.to_bits().lane(lane)));
            if found < (self.keys[owner], self.triangles[owner]) {
                (self.keys[owner], self.triangles[owner]) = found;
                (self.cells[0][owner], self.cells[1][owner]) = (cell[0].lane(lane), cell[1].lane(lane));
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
    tree: &GridTree,
    (Vector([x, y, z]), wanted, extra): (Vector<L>, L::Mask, L),
) -> [L::Mask; 2] {
    let inside = wanted & grid::is_inside(tree.grid, [x, z]);
    if !inside.any() {
        return [inside; 2];
    }
    let facet = grid::facet_at(tree.grid, [x, z], inside);
    let (height, is_ground) = (grid::height(facet), inside & !facet.is_hole);
    let is_far =
        (clearance(height, L::splat(tree.greatest_rise())) + extra).lt(flush(flush(height) - flush(y)).abs());
    [is_ground & y.lt(height), is_ground & !is_far]
}

/// Gives each cast its impact on its best triangle, or says that it is clear.
struct Describe<'a> {
    grid: Grid<'a>,
    block: &'a Block,
    hits: &'a mut [Hit],
}

impl Kernel for Describe<'_> {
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
            let triangle = L::load(bytemuck::must_cast_slice(&block.triangles[at..])).to_bits();
            let cell = [L::load(&block.cells[0][at..]), L::load(&block.cells[1][at..])];
            let corners = emitted(grid, half_of(grid, cell, !L::has(triangle, 1)));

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
fn onto_roof<L: Lanes>(grid: Grid, point @ Vector([x, y, z]): Vector<L>, s: L, wanted: L::Mask) -> L {
    let inside = wanted & grid::is_inside(grid, [x, z]);
    let facet = grid::facet_at(grid, [x, z], inside);
    let height = grid::height(facet);
    let is_near =
        flush(flush(height) - y).le(point_error(point, s) + clearance(height, rise(emitted(grid, facet))));
    L::select(inside & !facet.is_hole & y.lt(height) & is_near, height, y)
}
