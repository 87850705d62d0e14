//! Lays tiles into lattices and takes them out, and keeps the pages in step.

use super::contents::{Contents, MAX_LATTICES, Page, Piece, too_many_triangles};
use super::lattice::{Framing, Key, Lattice, Lines, keys_over};
use super::tile::{Rectangle, Tile, fill};
use super::transform::Placing;
use crate::base::{Error, ErrorKind, Result, huge_pages, serial};
use crate::ground::page;

impl Contents {
    /// Returns its lattice and its number there. Without `may_found` it only joins a lattice that there is.
    pub(super) fn lay(
        &mut self,
        mut tile: Tile,
        layers: u32,
        placing: &Placing,
        may_found: bool,
    ) -> Result<Option<[u32; 2]>> {
        let (lines, size) = (Lines::of(tile.field(), placing), tile.field().size());
        let home = self.lattices.iter().filter(|(_, lattice)| lattice.layers == layers).find_map(
            |(number, lattice)| {
                tile.samples = lattice.samples_of(lines, size)?;
                lattice.has_room_for(&tile).then_some(number)
            },
        );
        let number = match home {
            Some(number) => {
                let lattice = &mut self.lattices[number];
                let framing = lattice.framing_for(around(&lattice.window, &tile.samples))?;
                framing.into_iter().for_each(|framing| lattice.reframe(framing));
                number
            }
            None if !may_found => return Ok(None),
            None if self.lattices.count() == MAX_LATTICES => {
                return Err(Error::too_large(format!(
                    "its lines are those of no other tile, and a world has at most {MAX_LATTICES} lattices; make it a mesh"
                )));
            }
            None => {
                tile.samples = size.map(|side| 0..side.into());
                let framing = Framing::new(lines, tile.samples.clone(), self.anchor)?;
                let units = [0, 1].map(|k| tile.field().anchor().scale()[k] / self.anchor.scale()[k]);
                let spacing = [0, 1]
                    .map(|k| tile.field().spacing()[k] * (placing.columns[2 * k][2 * k] * units[k]).abs());
                self.lattices.insert(Lattice::new(lines, layers, spacing, framing))
            }
        };

        let (lattice, keys) = (&mut self.lattices[number], keys_of(&tile));
        let slot = lattice.tiles.insert(tile);
        for key in keys.clone() {
            let tiles = &mut lattice.squares.entry(key).or_default().tiles;
            tiles.push(slot);
            tiles.sort_by_key(|&slot| lattice.tiles[slot].precedence());
        }
        match keys.into_iter().try_for_each(|key| self.refill(number, key)) {
            Ok(()) => Ok(Some([number, slot])),
            Err(error) => {
                self.lift(number, slot);
                Err(error)
            }
        }
    }

    pub(super) fn lift(&mut self, number: u32, slot: u32) {
        let tile = self.lattices[number].tiles.remove(slot);
        for key in keys_of(&tile) {
            self.lattices[number].squares.entry(key).or_default().tiles.retain(|&other| other != slot);
            self.refill(number, key).expect("fewer tiles need no more pages");
        }
        let lattice = &mut self.lattices[number];
        let is_inland = (0..2).all(|k| {
            lattice.window[k].start < tile.samples[k].start && tile.samples[k].end < lattice.window[k].end
        });
        if !is_inland {
            match lattice.tiles.iter().map(|(_, tile)| tile.samples.clone()).reduce(|a, b| around(&a, &b)) {
                None => drop(self.lattices.remove(number)),
                // A window that is too wide does no harm.
                Some(window) => lattice
                    .framing_for(window)
                    .into_iter()
                    .flatten()
                    .for_each(|framing| lattice.reframe(framing)),
            }
        }
    }

    /// Makes, fills or drops the page of a square.
    fn refill(&mut self, number: u32, key: Key) -> Result<()> {
        let (lattice, corner) = (&self.lattices[number], [key[1], key[0]].map(|at| at << page::SHIFT));
        let square = &lattice.squares[&key];
        let tiles = square.tiles.iter().map(|&slot| &lattice.tiles[slot]);
        if !tiles.clone().any(|tile| tile.dwells_in(corner)) {
            self.drop_page(number, key);
            return Ok(());
        }
        let mut words = [0; page::WORDS];
        let (flags, held) = (fill(&mut words, corner, tiles), square.page);
        let slot = held.map_or_else(|| self.make_page(number, key), |(slot, _)| Ok(slot))?;

        let (lattice, page) = (&mut self.lattices[number], &mut self.pages[slot]);
        let entry = (page.entry & !page::FLAGS) | flags;
        (words[page::NUMBER_AT], words[page::OWNER_AT]) = (page.first, slot);
        let old = &mut lattice.field.samples.words[(entry & !page::FLAGS) as usize..][..page::WORDS];
        // A tile that comes or goes leaves its neighbours' pages as they were, if they repeat its border.
        if held.is_some() && page.entry == entry && *old == words {
            return Ok(());
        }
        old.copy_from_slice(&words);
        (page.entry, page.range, page.version) = (entry, range_of(&words[..page::NUMBER_AT]), serial());
        lattice.set_page(key, Some((slot, entry)));
        self.touched.push(Piece::page(slot));
        Ok(())
    }

    fn make_page(&mut self, number: u32, key: Key) -> Result<u32> {
        let (lattice, slot) = (&mut self.lattices[number], self.pages.next());
        let words = &mut lattice.field.samples.words;
        if lattice.spare.is_empty() {
            let start = words.len();
            if start + page::WORDS > words.capacity() {
                let no_memory = |_| Error::new(ErrorKind::OutOfMemory, "there is no memory for its pages");
                words.try_reserve_exact(page::WORDS + start / 4).map_err(no_memory)?;
                huge_pages::expect(words);
            }
            lattice.spare.push(
                u32::try_from(start + page::WORDS).map(|_| start as u32).map_err(|_| too_many_triangles())?,
            );
            words.resize(start + page::WORDS, 0);
        }
        let first = self.enrol(Piece::page(slot), page::TRIANGLES)?;
        let lattice = &mut self.lattices[number];
        let entry = lattice.spare.pop().unwrap_or_default();
        let page = Page { lattice: number, key, entry, first, range: [0.0; 2], version: 0, corner: [0; 2] };
        Ok(self.pages.insert(page.beside(lattice)))
    }

    fn drop_page(&mut self, number: u32, key: Key) {
        let page = self.lattices[number].squares[&key].page.map(|(slot, _)| self.pages.remove(slot));
        page.into_iter().for_each(|page| self.strike_off(page.first, page::TRIANGLES));
        let lattice = &mut self.lattices[number];
        if let Some(page) = page {
            lattice.spare.push(page.entry & !page::FLAGS);
            lattice.set_page(key, None);
        }
        if lattice.squares[&key].tiles.is_empty() {
            lattice.squares.remove(&key);
        }
    }
}

impl Lattice {
    fn set_page(&mut self, key: Key, page: Option<(u32, u32)>) {
        self.squares.entry(key).or_default().page = page;
        if let Some(at) = self.place_in_table(key) {
            self.table_mut().entries[at] = page.map_or(page::VOID, |(_, entry)| entry);
        }
        self.version = serial();
    }
}

fn keys_of(tile: &Tile) -> impl Iterator<Item = Key> + Clone + use<> {
    let [columns, rows] = keys_over(&tile.samples, 1);
    rows.flat_map(move |row| columns.clone().map(move |column| [row, column]))
}

fn around(a: &Rectangle, b: &Rectangle) -> Rectangle {
    [0, 1].map(|k| a[k].start.min(b[k].start)..a[k].end.max(b[k].end))
}

/// NaN is passed over. Lanes are kept apart so that the loop is vectorised.
fn range_of(samples: &[u32]) -> [f32; 2] {
    let (mut lows, mut highs) = ([f32::MAX; page::ROW], [f32::MIN; page::ROW]);
    for row in bytemuck::must_cast_slice::<_, f32>(samples).chunks_exact(page::ROW) {
        for ((low, high), &sample) in lows.iter_mut().zip(&mut highs).zip(row) {
            (*low, *high) =
                (if sample < *low { sample } else { *low }, if sample > *high { sample } else { *high });
        }
    }
    [lows.into_iter().fold(f32::MAX, f32::min), highs.into_iter().fold(f32::MIN, f32::max)]
}
