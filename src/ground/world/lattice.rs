//! The lines that some tiles share, and the sparse grid that they make.

use std::collections::BTreeMap;

use super::tile::{Rectangle, Tile};
use super::transform::{Placing, unanchored};
use crate::base::{Count, Error, Result, Slots, serial};
use crate::ground::{Anchor, Axis, Heightfield, PageTable, page};

/// The most entries in a lattice's table of pages.
const MOST_PAGES: i64 = 1 << 24;

/// Lines that are no more than this share of a cell apart are the same, since files round their corners.
const SNAP: f64 = 1e-3;

/// Evenly spaced lines along one axis, in local units from the map's zero.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    zero: f64,
    spacing: f64,
    /// How far f32 may have rounded `zero`.
    doubt: f64,
}

impl Lines {
    /// Those of a grid that is placed unturned.
    pub fn of(field: &Heightfield, placing: &Placing) -> [Self; 2] {
        [0, 1].map(|k| {
            let (scale, origin) = (placing.columns[2 * k][2 * k], f64::from(field.axes[k].origin));
            let (zero, spacing) = (
                placing.position[2 * k] + scale * origin,
                field.spacing()[k] * field.anchor().scale()[k].abs(),
            );
            Self {
                zero,
                spacing: scale * spacing,
                doubt: (scale * origin).abs() * 2.5e-7 + zero.abs() * 1e-14,
            }
        })
    }

    /// The numbers that `count` other lines have among these, if they lie on them.
    fn numbers_of(self, other: Self, count: u32) -> Option<std::ops::Range<i64>> {
        let first = ((other.zero - self.zero) / self.spacing).round();
        let is_on_line = |k: f64| {
            let apart = (other.zero + k * other.spacing) - (self.zero + (first + k) * self.spacing);
            apart.abs() <= (SNAP * self.spacing + self.doubt + other.doubt).min(self.spacing / 8.0)
        };
        let fits = first.abs() < 1e12 && is_on_line(0.0) && is_on_line((count - 1).into());
        fits.then(|| first as i64..first as i64 + i64::from(count))
    }

    /// The number of the line nearest to a world's origin, and its local coordinate. Kernels count from that line, so
    /// their bits do not depend on which tiles are there.
    fn nearest(self, origin: f64) -> (i64, f32) {
        let number = ((origin - self.zero) / self.spacing).round();
        let local = (self.zero - origin) + number * self.spacing;
        let is_zero = local.abs() <= self.doubt + origin.abs() * 1e-14 + self.spacing * 1e-6;
        (number as i64, if is_zero { 0.0 } else { local as f32 })
    }
}

/// The place of a page along a lattice: its row, and then its column.
pub(super) type Key = [i64; 2];

/// A square of a lattice that some tiles touch.
#[derive(Clone, Default)]
pub(super) struct Square {
    /// By precedence.
    pub tiles: Vec<u32>,
    /// With its entry.
    pub page: Option<(u32, u32)>,
}

#[derive(Clone)]
pub(crate) struct Lattice {
    /// It spans the tiles exactly.
    pub field: Heightfield,
    pub layers: u32,
    /// Changes with the field's axes and its table.
    pub version: u64,
    pub(super) lines: [Lines; 2],
    /// The numbers of the lines nearest to the origin.
    pub(super) middle: [i64; 2],
    pub(super) window: Rectangle,
    pub(super) tiles: Slots<Tile>,
    pub(super) squares: BTreeMap<Key, Square>,
    /// The first words of pages that can be used again.
    pub(super) spare: Vec<u32>,
}

/// What a lattice's field needs, to span a window beside an origin.
pub(super) struct Framing {
    window: Rectangle,
    middle: [i64; 2],
    axes: [Axis; 2],
    anchor: Anchor,
}

impl Framing {
    pub fn new(lines: [Lines; 2], window: Rectangle, anchor: Anchor) -> Result<Self> {
        let ([width, depth], pages) =
            (window.clone().map(|side| side.end - side.start), keys_over(&window, 0));
        let most = i64::from(Heightfield::MAX_SIDE);
        if width.max(depth) > most
            || pages.iter().map(|side| side.end - side.start).product::<i64>() > MOST_PAGES
        {
            return Err(Error::too_large(format!(
                "the tiles of its lattice would span {width} x {depth} samples; the limits are {} a side, and {} pages of 64 x 64",
                Count(most),
                Count(MOST_PAGES)
            )));
        }
        let origin = unanchored(anchor, anchor.position());
        let nearest = [0, 1].map(|k| lines[k].nearest(origin[2 * k]));
        let axis = |k: usize| {
            let (first, cells) = (window[k].start.saturating_sub(nearest[k].0), [width, depth][k] - 1);
            Axis::counted_from(
                ['x', 'z'][k],
                nearest[k].1,
                first as f32,
                lines[k].spacing as f32,
                cells as u32,
            )
        };
        Ok(Self { axes: [axis(0)?, axis(1)?], window, middle: nearest.map(|(number, _)| number), anchor })
    }
}

/// The columns and rows of the pages in which some samples are looked up. With an `apron` of 1, those that repeat them too.
pub(super) fn keys_over(samples: &Rectangle, apron: i64) -> Rectangle {
    samples.clone().map(|side| (side.start - apron) >> page::SHIFT..((side.end - 1) >> page::SHIFT) + 1)
}

impl Lattice {
    /// It has no pages yet.
    pub(super) fn new(lines: [Lines; 2], layers: u32, spacing: [f64; 2], framing: Framing) -> Self {
        let (version, middle, window, tiles, squares, spare) = Default::default();
        let field = Heightfield::paged(framing.axes, spacing, framing.anchor);
        let mut lattice = Self { field, layers, version, lines, middle, window, tiles, squares, spare };
        lattice.reframe(framing);
        lattice
    }

    #[inline(always)]
    pub fn table(&self) -> &PageTable {
        self.field.pages.as_ref().expect("a lattice is paged")
    }

    /// Whether it lies so near the origin that no [rank](super::Page::first_rank) wraps.
    pub fn ranks_in_order(&self) -> bool {
        self.field.axes.iter().all(|axis| axis.first.abs() + (axis.cells as f32) < 131_000.0)
    }

    pub(super) fn table_mut(&mut self) -> &mut PageTable {
        self.field.pages.as_mut().expect("a lattice is paged")
    }

    /// The samples of a grid with these lines, if those are its own.
    pub(super) fn samples_of(&self, lines: [Lines; 2], size: [u32; 2]) -> Option<Rectangle> {
        Some([self.lines[0].numbers_of(lines[0], size[0])?, self.lines[1].numbers_of(lines[1], size[1])?])
    }

    pub(super) fn has_room_for(&self, tile: &Tile) -> bool {
        let [columns, rows] = keys_over(&tile.samples, 0);
        let squares = rows.flat_map(|row| self.squares.range([row, columns.start]..[row, columns.end]));
        let mut near: Vec<u32> = squares.flat_map(|(_, square)| &square.tiles).copied().collect();
        near.sort_unstable();
        near.dedup();
        !near.into_iter().any(|other| tile.conflicts_with(&self.tiles[other]))
    }

    /// What spans some samples, unless the field does as it is.
    pub(super) fn framing_for(&self, window: Rectangle) -> Result<Option<Framing>> {
        (window != self.window).then(|| Framing::new(self.lines, window, self.field.anchor())).transpose()
    }

    pub(super) fn reframe(&mut self, Framing { window, middle, axes, anchor }: Framing) {
        let is_same = !self.table().entries.is_empty() && keys_over(&window, 0) == keys_over(&self.window, 0);
        self.field.set_frame(axes, anchor);
        self.table_mut().offset = window.clone().map(|side| side.start.rem_euclid(page::CELLS.into()) as u32);
        (self.window, self.middle, self.version) = (window, middle, serial());
        if is_same {
            return;
        }
        let [columns, rows] = keys_over(&self.window, 0).map(|side| (side.end - side.start) as usize);
        let mut entries = vec![page::VOID; columns * rows];
        for (&key, square) in &self.squares {
            if let (Some(at), Some((_, entry))) = (self.place_in_table(key), square.page) {
                entries[at] = entry;
            }
        }
        (self.table_mut().columns, self.table_mut().entries) = (columns as u32, entries);
    }

    pub(super) fn place_in_table(&self, [row, column]: Key) -> Option<usize> {
        let [columns, rows] = keys_over(&self.window, 0);
        let at = (row - rows.start) * (columns.end - columns.start) + (column - columns.start);
        (columns.contains(&column) && rows.contains(&row)).then_some(at as usize)
    }

    /// Each page's number, and its place in the table.
    pub fn pages(&self) -> impl Iterator<Item = (u32, usize)> {
        self.squares.iter().filter_map(|(&key, square)| Some((square.page?.0, self.place_in_table(key)?)))
    }
}
