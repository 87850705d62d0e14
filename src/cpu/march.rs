//! Finds the cells of a grid that paths may hit, with a path in each lane.
//!
//! A path is measured in cells, mirrored so that both coordinates grow, and with its faster coordinate first: that one
//! counts its *columns*, and the other its *rows*. It leaps over the columns that the [`Skyline`] shows to be clear and
//! steps through the rest. Like the boxes of a tree, this only culls, and so it only has to be generous.

use crate::index::Skyline;
use crate::kernel::arithmetic::half_to_the;
use crate::kernel::casting::{overlap, reciprocal};
use crate::kernel::grid::{self, Cell, Grid, Place, Storage, integer};
use crate::kernel::lanes::{Ints, Lanes, MAX_WIDTH, Mask, Squares};
use crate::kernel::ray::Line;
use crate::kernel::search::{NOWHERE, lanes_of};
use crate::kernel::vector::{Vector, each_axis};

/// Enough paths to hide each other's cache misses, and few enough to stay in the nearest cache.
const VECTORS: usize = 8;
pub(super) const ROOM: usize = VECTORS * MAX_WIDTH;

/// In cells. With a wider margin, a column could touch more rows than the blocks overlap by.
const WIDEST_MARGIN: f32 = 0.25;

const FINEST_SIZE: f32 = (1 << Skyline::FINEST) as f32;

/// Declares [`Paths`], with the operations that go over all its fields.
macro_rules! paths {
    ($($(#[$doc:meta])* $field:ident,)+) => {
        /// Paths, with each field in its own vector or array.
        #[derive(Clone, Copy)]
        pub(super) struct Paths<T> {
            $($(#[$doc])* $field: T,)+
        }

        impl Paths<Field> {
            const DONE: Self = Self { end: Field([-1.0; ROOM]), ..Self { $($field: Field([0.0; ROOM]),)+ } };

            #[inline(always)]
            fn load<L: Lanes>(&self, at: usize) -> Paths<L> {
                Paths { $($field: L::load(&self.$field.0[at..]),)+ }
            }

            #[inline(always)]
            fn store<L: Lanes>(&mut self, at: usize, paths: Paths<L>) {
                $(paths.$field.store(&mut self.$field.0[at..]);)+
            }
        }
    };
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Field([f32; ROOM]);

paths! {
    /// Along the columns and along the rows: the coordinate where s is 0, its rate, and the reciprocal of that.
    column_origin, column_rate, per_column,
    row_origin, row_rate, per_row,
    y, climb, per_climb,
    /// How far rounding can move a hit, in cells and in height.
    margin, y_margin,
    /// Beyond this s there is no hit, or none of interest.
    end,
    /// Where the path was found to be plainly under the samples and given up, or [`NOWHERE`].
    horizon,
    /// 1 if columns count along z, and else 0.
    transposed,
    /// The earlier columns are done. The path nears this one at `s`, in `first_row`, and is done with it up to `row`.
    column, s, first_row, row,
    /// The size of the block to try next. Under that of the finest, the next cell is to be looked at.
    size,
    /// The bits of the caller's number for the path.
    owner,
}

/// A block of the skyline, and where a path leaves it.
#[derive(Clone, Copy)]
struct Block<L: Lanes> {
    position: L::Int,
    column_end: L,
    leaves_rows: L,
}

/// What a march reports.
pub(super) trait Watcher {
    fn may_hit(&mut self, owner: usize, cell: [f32; 2]);
    /// Every cell that the path may hit up to s = `horizon` has been reported.
    fn is_done(&mut self, owner: usize, horizon: f32);
}

impl<L: Lanes> Paths<L> {
    /// The lines from s = 0 to `bound`, and which of them march: those that are `wanted`, and near enough for f32 to
    /// tell their cells apart. The others are done at once, whatever they hold.
    #[inline(always)]
    pub fn new(
        grid: Grid<impl Storage>,
        [low, high]: [f32; 2],
        line: &Line<L>,
        bound: L,
        owner: L,
        wanted: L::Mask,
    ) -> (Self, L::Mask) {
        let ([x, z], zero) = (&grid.field.axes, L::splat(0.0));
        let (low, high) = (Vector([x.origin, low, z.origin]), Vector([x.end, high, z.end]));
        let (start, heading) = (line.start.0, line.heading.0);
        let before = each_axis!(k => start[k] - L::splat(low.0[k]));
        let beyond = each_axis!(k => L::splat(high.0[k]) - start[k]);
        let per_step = each_axis!(k => reciprocal(heading[k])).0;

        // The margin grows with the distance to the farthest corner that can be hit, which clipping narrows down.
        let magnitude =
            line.start.largest_magnitude() + L::splat(low.abs().max(high.abs()).largest_magnitude());
        let triangle = L::splat(x.spacing.max(z.spacing) + (high.0[1] - low.0[1]).abs());
        let (mut span, mut reach, mut y_margin) =
            ([zero, bound], before.max(beyond).largest_magnitude(), zero);
        for _ in 0..2 {
            y_margin = reach * L::splat(half_to_the(16)) + magnitude * L::splat(half_to_the(20));
            y_margin = y_margin + L::splat(half_to_the(28));
            for (k, per_step) in per_step.into_iter().enumerate() {
                span = overlap(span, before.0[k] + y_margin, beyond.0[k] + y_margin, per_step);
            }
            reach = reach.min(span[1].max(zero) * line.heading.largest_magnitude() + triangle);
        }
        let ([begin, end], margin) = (span, y_margin * L::splat(x.reciprocal.max(z.reciprocal)));

        let along_x = in_cells(before.0[0], heading[0], x.reciprocal);
        let along_z = in_cells(before.0[2], heading[2], z.reciprocal);
        let is_transposed = along_x[1].lt(along_z[1]);
        let [column_origin, row_origin] = swapped(is_transposed, [along_x[0], along_z[0]]);
        let [column_rate, row_rate] = swapped(is_transposed, [along_x[1], along_z[1]]);
        let first_row = (row_origin + row_rate * begin - margin).floor();
        let marches = wanted & margin.le(L::splat(WIDEST_MARGIN));
        let paths = Self {
            column_origin,
            column_rate,
            per_column: inverse(column_rate),
            row_origin,
            row_rate,
            per_row: inverse(row_rate),
            y: start[1],
            climb: heading[1],
            per_climb: per_step[1],
            margin,
            y_margin,
            end: L::select(marches, end, L::splat(-1.0)),
            horizon: L::splat(NOWHERE),
            transposed: L::splat(1.0).zeroed(!is_transposed),
            column: (column_origin + column_rate * begin - margin).floor(),
            s: begin.zeroed(!marches),
            first_row,
            row: first_row,
            size: L::splat(16.0),
            owner,
        };
        (paths, marches)
    }

    /// Puts the paths that move at the start of another column.
    #[inline(always)]
    fn move_to(&mut self, column: L, moves: L::Mask) {
        let s = ((column - (self.column_origin + self.margin)) * self.per_column).max(self.s);
        let row = ((self.row_origin - self.margin) + self.row_rate * s).floor();
        (self.column, self.s) = (L::select(moves, column, self.column), L::select(moves, s, self.s));
        (self.first_row, self.row) = (L::select(moves, row, self.first_row), L::select(moves, row, self.row));
    }

    inline! {
        /// The s at which the path comes within its margin of a row.
        fn nears_row(&self, row: L) -> L { (row - (self.row_origin + self.margin)) * self.per_row }
        fn is_low(&self) -> L::Mask { self.size.lt(L::splat(FINEST_SIZE)) }
        fn is_done(&self) -> L::Mask { !self.s.le(self.end) }
    }

    /// The cell to look at next. Paths that are not low get the grid's first, which costs no cache miss.
    #[inline(always)]
    fn place(&self) -> Place<L> {
        let ([i, j], zero) = (self.on_grid([self.column, self.row]), L::splat(0.0));
        Place { i: i.zeroed(!self.is_low()), j: j.zeroed(!self.is_low()), u: zero, v: zero }
    }

    /// A column and a row as the grid counts them. What lies a cell before the grid comes out as its first.
    #[inline(always)]
    fn on_grid(&self, [column, row]: [L; 2]) -> [L; 2] {
        let half = L::splat(0.5);
        swapped(half.lt(self.transposed), [(column + half).abs() - half, (row + half).abs() - half])
    }

    #[inline(always)]
    fn block_ahead(&self, skyline: &Skyline) -> Block<L> {
        let (int, finest) = (L::Int::splat, L::splat(FINEST_SIZE));
        let size = self.size.max(finest);
        let ([column, column_end], [row, row_end]) =
            (block_of(self.column, size), block_of(self.first_row, size));
        let [i, j] = self.on_grid([column, row]);
        let (level, rows) = ((size.to_bits() - finest.to_bits()) >> int(23), int(2 * skyline.rows));
        let position = (rows - (rows >> level) + level + integer(j)) * int(skyline.pitch) + integer(i);
        Block { position, column_end, leaves_rows: self.nears_row(row_end) }
    }

    /// Passes the columns of a block in which the path is over its top. Then tries a larger block if that was all of
    /// them, or else a smaller one.
    #[inline(always)]
    fn leap(&mut self, Block { column_end, leaves_rows, .. }: Block<L>, top: L) {
        let (zero, size) = (L::splat(0.0), self.size.max(L::splat(FINEST_SIZE)));
        let headroom = self.y - self.y_margin - top;
        let is_over = zero.lt(headroom + self.climb * self.s);
        let sinks = L::select(self.climb.lt(zero), (zero - headroom) * self.per_climb, L::splat(f32::MAX));
        let clear_until = sinks.min(leaves_rows);
        let reached = ((self.column_origin - self.margin) + self.column_rate * clear_until).floor();
        let next = L::select(self.end.lt(clear_until), column_end, reached.min(column_end));

        let moves = is_over & self.column.lt(next);
        let has_passed = moves & (next.eq(column_end) | leaves_rows.le(sinks));
        let larger = (size + size).min(L::splat(FINEST_SIZE * (1 << (Skyline::LEVELS - 1)) as f32));
        self.size = L::select(has_passed, larger, size * L::splat(0.5));
        self.move_to(next, moves);
    }

    /// Compares the path with the plane that fits one cell best. On either diagonal, the triangles stray from that by
    /// a quarter of the cell's twist.
    #[inline(always)]
    fn step(&mut self, place: Place<L>, cell: Cell<L>, watcher: &mut impl Watcher) {
        let (zero, half, one, quarter) = (L::splat(0.0), L::splat(0.5), L::splat(1.0), L::splat(0.25));
        let (column, row, is_low) = (self.column, self.row, self.is_low());
        let leaves_column =
            ((column + one + self.margin - self.column_origin) * self.per_column).min(self.end);
        let enters = self.s.max(self.nears_row(row));
        let leaves = leaves_column.min((row + one + self.margin - self.row_origin) * self.per_row);

        let (main, anti) = (cell.h00 + cell.h11, cell.h10 + cell.h01);
        let (along_main, along_anti) = ((cell.h11 - cell.h00) * half, (cell.h10 - cell.h01) * half);
        let rises = swapped(half.lt(self.transposed), [along_main + along_anti, along_main - along_anti]);
        let column_rise = L::select(column.lt(zero), zero - rises[0], rises[0]);
        let row_rise = L::select(row.lt(zero), zero - rises[1], rises[1]);

        let gap = self.y
            - (main + anti) * quarter
            - column_rise * (self.column_origin - (column + half))
            - row_rise * (self.row_origin - (row + half));
        let opening = self.climb - column_rise * self.column_rate - row_rise * self.row_rate;
        let (first_gap, last_gap) = (gap + opening * enters, gap + opening * leaves);
        let doubt =
            (main - anti).abs() * quarter + self.y_margin + self.margin * (rises[0].abs() + rises[1].abs());

        // A missing sample fails every comparison, and so leaves the cell to the exact test.
        let is_near = is_low & enters.le(leaves) & !(doubt.lt(first_gap) & doubt.lt(last_gap));
        let is_under = is_near & last_gap.lt(zero - doubt);
        for lane in lanes_of::<L>(is_near) {
            watcher
                .may_hit(self.owner.to_bits().lane(lane) as usize, [place.i.lane(lane), place.j.lane(lane)]);
        }

        (self.end, self.horizon) =
            (L::select(is_under, leaves, self.end), L::select(is_under, leaves, self.horizon));
        let stays = self.nears_row(row + one).le(leaves_column.min(self.end));
        self.row = L::select(is_low, row + one, row);
        self.move_to(column + one, is_low & !stays);
    }
}

/// A path's place and rate along one axis, in cells, mirrored if that makes the rate positive.
#[inline(always)]
fn in_cells<L: Lanes>(offset: L, rate: L, per_spacing: f32) -> [L; 2] {
    let signed = L::select(rate.lt(L::splat(0.0)), L::splat(-per_spacing), L::splat(per_spacing));
    [offset * signed, rate * signed]
}

#[inline(always)]
fn inverse<L: Lanes>(rate: L) -> L {
    L::splat(1.0) / rate.max(L::splat(half_to_the(100)))
}

#[inline(always)]
fn swapped<L: Lanes>(swap: L::Mask, [a, b]: [L; 2]) -> [L; 2] {
    [L::select(swap, b, a), L::select(swap, a, b)]
}

/// The block that reaches farthest ahead from a cell, and where it ends. In a mirror, blocks overlap backwards.
#[inline(always)]
fn block_of<L: Lanes>(cell: L, size: L) -> [L; 2] {
    let (overlap, is_mirrored) = (L::splat(Skyline::OVERLAP as f32), cell.lt(L::splat(0.0)));
    let per_size = L::from_bits(L::Int::splat(254 << 23) - size.to_bits());
    let block = ((cell + overlap.zeroed(!is_mirrored)) * per_size).floor();
    [block, block * size + size + overlap.zeroed(is_mirrored)]
}

/// The paths that are under way. The places after them hold paths that are done.
pub(super) struct Flock<'a, L: Lanes, S> {
    grid: Grid<'a, S>,
    skyline: &'a Skyline,
    paths: Paths<Field>,
    count: usize,
    /// What each pass of an advance leaves for the next.
    blocks: [Block<L>; VECTORS],
    tops: [L; VECTORS],
    places: [(Place<L>, Squares<'a, L>); VECTORS],
    cells: [Cell<L>; VECTORS],
}

impl<'a, L: Lanes, S: Storage> Flock<'a, L, S> {
    #[inline(always)]
    pub fn new(grid: Grid<'a, S>, skyline: &'a Skyline) -> Self {
        let (grid, paths) = (Grid { mixed: false, holed: false, ..grid }, Paths::DONE);
        let done = paths.load::<L>(0);
        let (place, address) = (done.place(), grid::address(grid, done.place()));
        let (blocks, tops) = ([done.block_ahead(skyline); _], [done.y; _]);
        let (places, cells) = ([(place, address); _], [grid::load_cell(grid, place, &address); _]);
        Self { grid, skyline, paths, count: 0, blocks, tops, places, cells }
    }

    inline! {
        pub fn is_empty(&self) -> bool { self.count == 0 }
        pub fn has_room(&self) -> bool { self.count + L::WIDTH <= VECTORS * L::WIDTH }
    }

    #[inline(always)]
    pub fn add(&mut self, paths: Paths<L>) {
        self.paths.store(self.count, paths);
        self.count += L::WIDTH;
    }

    /// Takes every path a little further. Each pass is short, so that the processor overlaps several vectors of it.
    #[inline(always)]
    pub fn advance(&mut self, watcher: &mut impl Watcher) {
        let (grid, vectors) = (self.grid, self.count.div_ceil(L::WIDTH).min(VECTORS));
        for k in 0..vectors {
            self.blocks[k] = self.paths.load::<L>(k * L::WIDTH).block_ahead(self.skyline);
        }
        for k in 0..vectors {
            self.tops[k] = L::gather(&self.skyline.tops, self.blocks[k].position);
        }
        for k in 0..vectors {
            let mut paths = self.paths.load(k * L::WIDTH);
            paths.leap(self.blocks[k], self.tops[k]);
            self.keep_progress(k * L::WIDTH, &paths);
        }
        for k in 0..vectors {
            let place = self.paths.load::<L>(k * L::WIDTH).place();
            self.places[k] = (place, grid::address(grid, place));
        }
        for k in 0..vectors {
            self.cells[k] = grid::load_cell(grid, self.places[k].0, &self.places[k].1);
        }
        let mut done = 0u128;
        for k in 0..vectors {
            let mut paths = self.paths.load(k * L::WIDTH);
            paths.step(self.places[k].0, self.cells[k], watcher);
            self.keep_progress(k * L::WIDTH, &paths);
            done |= u128::from(paths.is_done().bits()) << (k * L::WIDTH);
        }
        while let Some(at) = done.checked_ilog2() {
            done ^= 1 << at;
            self.remove(at as usize, watcher);
        }
    }

    #[inline(always)]
    fn keep_progress(&mut self, at: usize, paths: &Paths<L>) {
        macro_rules! keep {
            ($($field:ident),+) => { $(paths.$field.store(&mut self.paths.$field.0[at..]);)+ };
        }
        keep!(end, horizon, column, s, first_row, row, size);
    }

    /// The last path takes its place.
    #[inline(always)]
    fn remove(&mut self, at: usize, watcher: &mut impl Watcher) {
        if at < self.count.min(ROOM) {
            watcher.is_done(self.paths.owner.0[at].to_bits() as usize, self.paths.horizon.0[at]);
            self.count -= 1;
            let last = self.count % ROOM;
            self.paths.store(at, self.paths.load::<f32>(last));
            self.paths.end.0[last] = -1.0;
        }
    }
}
