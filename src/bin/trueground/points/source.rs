//! Where points come from: a table, or a seeded scatter.

use std::path::Path;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use trueground::internal::Random;
use trueground::io::{Dialect, Table};
use trueground::{Anchor, Axes};

use super::chunk::Chunk;
use super::job::{Job, UpUse};
use crate::input;
use crate::site::Site;
use crate::table::columns::{Columns, known_names};
use crate::table::{self, Opened, is_blank};

/// A chunk ends at either limit. It is long enough for the GPU to overlap its transfers.
const CHUNK_POINTS: usize = 3 << 19;
const CHUNK_TEXT_BYTES: usize = 32 << 20;

pub enum Source {
    Random(Scatter),
    Table(TableSource),
}

pub struct Scatter {
    count: u64,
    done: u64,
    random: Random,
    bounds: [[f32; 3]; 2],
}

pub struct TableSource {
    pub table: Table<'static>,
    /// For each point of a row.
    pub columns: Vec<Columns>,
    name: String,
    up_use: UpUse,
    /// Whether the cells are written out again.
    keeps_text: bool,
    /// Counts the bytes read.
    bytes: ProgressBar,
}

impl Source {
    pub fn random(count: u64, seed: u64, bounds: [[f32; 3]; 2]) -> Self {
        Self::Random(Scatter { count, done: 0, random: Random(seed), bounds })
    }

    pub fn table(
        path: &Path,
        dialect: Dialect,
        chosen: Option<&[String]>,
        axes: Axes,
        job: &dyn Job,
        keeps_text: bool,
    ) -> Result<Self> {
        let name = input::name(path);
        let open = || {
            let Opened { table, bytes } = table::open(path, dialect, &known_names(chosen, job.rows()))?;
            let (columns, up_use) = (Columns::find(&table, chosen, axes, job.rows())?, job.up_use());
            if up_use == UpUse::Needed && columns[0].up.is_none() && table.width() > 0 {
                let up = axes.reorder(["x", "y", "z"])[1];
                bail!("it has no {up} column, which --step and --mode above need; name one with --columns");
            }
            Ok(Self::Table(TableSource { table, columns, name: name.clone(), up_use, keeps_text, bytes }))
        };
        open().context(name.clone())
    }

    /// The whole, in the units of [`Self::position`], if it is known.
    pub fn length(&self) -> Option<u64> {
        match self {
            Self::Random(scatter) => Some(scatter.count),
            Self::Table(source) => source.bytes.length(),
        }
    }

    pub fn position(&self) -> u64 {
        match self {
            Self::Random(scatter) => scatter.done,
            Self::Table(source) => source.bytes.position(),
        }
    }

    /// Replaces the chunk's points with the next ones. It is empty at the end.
    pub fn fill(&mut self, chunk: &mut Chunk, site: &Site) -> Result<()> {
        chunk.map.clear();
        chunk.up.clear();
        chunk.moved.clear();
        chunk.statuses.clear();
        chunk.values.clear();
        chunk.ground.clear();
        chunk.triangles.clear();
        chunk.frames.clear();
        chunk.frame_of.clear();
        chunk.cells.clear();
        match self {
            Self::Random(scatter) => scatter.fill(chunk, site.axes.anchor()),
            Self::Table(source) => source.fill(chunk).with_context(|| source.name.clone())?,
        }
        chunk.local.clear();
        let (map, ground) = (chunk.map.iter().copied(), site.terrain.ground());
        match site.stream() {
            Some(stream) => chunk.local.extend(map.map(|map| stream.to_home(map))),
            None => chunk.local.extend(map.map(|map| ground.to_local(map))),
        }
        Ok(())
    }
}

impl Scatter {
    fn fill(&mut self, chunk: &mut Chunk, anchor: Anchor) {
        let count = (self.count - self.done).min(CHUNK_POINTS as u64);
        let [start, end] = self.bounds;
        let mut between = |start: f32, end: f32| {
            let share = self.random.unit();
            (start + share * (end - start)).min(end)
        };
        chunk.map.extend(
            (0..count).map(|_| anchor.to_map([between(start[0], end[0]), between(start[2], end[2])])),
        );
        chunk.up.resize(chunk.map.len(), Some(end[1].into()));
        self.done += count;
    }
}

impl TableSource {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let table = &mut self.table;
        let mut coordinates = vec![None; table.width()];
        while chunk.map.len() < CHUNK_POINTS && chunk.cells.bytes() < CHUNK_TEXT_BYTES && table.next_row()? {
            for &Columns { horizontal: [first, second], up } in &self.columns {
                let map = [table.number(first)?, table.number(second)?];
                [coordinates[first], coordinates[second]] = map.map(Some);
                chunk.map.push(map);
                // A height that is yet to be found may be left blank, and one that is not used may be anything.
                let height = match (up, self.up_use) {
                    (None, _) => None,
                    (Some(column), UpUse::Ignored | UpUse::Replaced) if is_blank(table, column) => None,
                    (Some(column), UpUse::Ignored) => table.number(column).ok(),
                    (Some(column), _) => Some(table.number(column)?),
                };
                up.into_iter().for_each(|column| coordinates[column] = height);
                chunk.up.push(height);
            }
            for (column, &coordinate) in coordinates.iter().enumerate().take_while(|_| self.keeps_text) {
                match coordinate {
                    Some(value) => chunk.cells.push_coordinate(table, column, value),
                    None => chunk.cells.push_untouched(table, column)?,
                }
            }
        }
        Ok(())
    }
}
