//! Where points come from: a table, or a seeded scatter.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use trueground::Heightfield;
use trueground::io::{Dialect, Table};

use super::columns::{Columns, known_names};
use super::{Chunk, Movement};
use crate::axes::Axes;
use crate::number::Number;
use crate::options::is_standard_stream;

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
    random: SplitMix64,
    top: f64,
}

pub struct TableSource {
    pub table: Table<'static>,
    pub columns: Columns,
    name: String,
    movement: Movement,
    /// Counts the bytes read.
    bytes: ProgressBar,
}

impl Source {
    pub fn random(count: u64, seed: u64, field: &Heightfield) -> Self {
        let top = field.height_range().map_or(0.0, |[_, highest]| highest.into());
        Self::Random(Scatter { count, done: 0, random: SplitMix64::seed_from_u64(seed), top })
    }

    pub fn table(
        path: &Path,
        dialect: Dialect,
        chosen: Option<&[String]>,
        axes: Axes,
        movement: Movement,
    ) -> Result<Self> {
        let name =
            if is_standard_stream(path) { "standard input".into() } else { path.display().to_string() };
        let open = || {
            let bytes = ProgressBar::hidden();
            let reader: Box<dyn Read> = if is_standard_stream(path) {
                Box::new(std::io::stdin())
            } else {
                let file = File::open(path)?;
                file.metadata()
                    .iter()
                    .filter(|file| file.is_file())
                    .for_each(|file| bytes.set_length(file.len()));
                Box::new(file)
            };
            let table = Table::new(bytes.wrap_read(reader), dialect, &known_names(chosen))?;
            let columns = Columns::find(&table, chosen, axes)?;
            if movement == Movement::Adjusts && columns.up.is_none() && table.width() > 0 {
                bail!(
                    "it has no {} column to lift; name one with --columns",
                    axes.reorder(["x", "y", "z"])[1]
                );
            }
            Ok(Self::Table(TableSource { table, columns, name: name.clone(), movement, bytes }))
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
    pub fn fill(&mut self, chunk: &mut Chunk, field: &Heightfield) -> Result<()> {
        chunk.map.clear();
        chunk.up.clear();
        chunk.text.clear();
        chunk.cell_ends.clear();
        match self {
            Self::Random(scatter) => scatter.fill(chunk, field),
            Self::Table(source) => source.fill(chunk).with_context(|| source.name.clone())?,
        }
        chunk.local.clear();
        chunk.local.extend(chunk.map.iter().map(|&map| field.to_local(map)));
        chunk.ground.resize(chunk.map.len(), Default::default());
        Ok(())
    }
}

impl Scatter {
    fn fill(&mut self, chunk: &mut Chunk, field: &Heightfield) {
        let count = (self.count - self.done).min(CHUNK_POINTS as u64);
        let (start, [end_x, _, end_z]) = (field.origin(), field.vertex(field.size().map(|side| side - 1)));
        let mut between = |start: f32, end: f32| {
            let share = (self.random.next_u64() >> 40) as f32 / (1 << 24) as f32;
            (start + share * (end - start)).min(end)
        };
        let anchor = field.anchor();
        chunk
            .map
            .extend((0..count).map(|_| anchor.to_map([between(start[0], end_x), between(start[1], end_z)])));
        chunk.up.resize(chunk.map.len(), Some(self.top));
        self.done += count;
    }
}

impl TableSource {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let (table, Columns { horizontal, up }) = (&mut self.table, self.columns);
        let mut buffer = zmij::Buffer::new();
        let is_full = |chunk: &Chunk| chunk.text.len() + 4 * chunk.cell_ends.len() >= CHUNK_TEXT_BYTES;
        while chunk.map.len() < CHUNK_POINTS && !is_full(chunk) && table.next_row()? {
            chunk.map.push([table.number(horizontal[0])?, table.number(horizontal[1])?]);
            // A height that is yet to be found may be left blank, and one that is not used may be anything.
            let is_blank = |column| table.text(column).is_some_and(|text| text.trim_ascii().is_empty());
            chunk.up.push(match (up, self.movement) {
                (None, _) => None,
                (Some(column), Movement::None) => table.number(column).ok(),
                (Some(column), Movement::Replaces) if is_blank(column) => None,
                (Some(column), _) => Some(table.number(column)?),
            });
            for column in 0..table.width() {
                match table.text(column) {
                    Some(text) => chunk.text.extend_from_slice(text),
                    // An array's coordinates are printed from their values; its other columns need a text.
                    None if horizontal.contains(&column) || up == Some(column) => {}
                    None => {
                        chunk.text.extend(Number::Double(table.number(column)?).text(&mut buffer).bytes())
                    }
                }
                chunk.cell_ends.push(chunk.text.len() as u32);
            }
        }
        Ok(())
    }
}
