//! Bakes a world from its files, with no more of them in memory than the budget allows.

use std::sync::Arc;

use super::listing::{Area, Listed};
use super::stream::Stream;
use super::tree::Content;
use super::window::Window;
use crate::bake::{Bake, Baker, Overview, Supply, WholeGrid};
use crate::base::Result;
use crate::ground::{Diagonals, World};
use crate::io::export::format::AllSamples;
use crate::io::export::recipe::Fingerprint;
use crate::io::{Export, ExportOptions, ExportedFile};
use crate::terrain::Terrain;
use crate::world::Shape;

#[allow(missing_docs, reason = "it is no part of the API")]
impl Stream {
    /// Reads each part once, alone. `blank` is an empty world at this one's anchor.
    pub fn export<'a>(&self, blank: &'a Terrain, bake: &Bake, options: &ExportOptions) -> Result<Export<'a>> {
        let (mut whole, mut content) = (Overview::empty(self.axes().anchor()), Fingerprint::default());
        let (mut is_solid, mut patterns) = (true, Vec::new());
        for part in 0..self.part_count() {
            let (shape, pattern) = self.shape_alone(part)?;
            let world = self.world_of(part, &shape)?;
            whole.take_in(&Overview::of_world(&world));
            match (&shape.dressed.form.field, world.sole_lattice()) {
                (Some(own), Some(placed)) => {
                    content.feed_text(&format!("{placed:?}"));
                    content.feed_grid(placed);
                    is_solid &= own.is_solid() && self.is_surrounded(part);
                    patterns.push(pattern.filter(|_| self.listing.placed.len() == 1).or(placed.diagonals()));
                }
                _ => content.feed_world(&world),
            }
        }
        if let Some(lattice) = self.lattice() {
            let lines = lattice.lines(whole.anchor)?;
            let [x, z] = lines.axes;
            whole.corners =
                [whole.corners[0].with_x(0.0).with_z(0.0), whole.corners[1].with_x(x.end).with_z(z.end)];
            whole.triangles = 2.0 * lattice.size[0] as f64 * lattice.size[1] as f64;
            patterns.dedup();
            whole.cells = Some((lattice.spacing, patterns[0].filter(|_| patterns.len() == 1)));
            whole.grid = Some(WholeGrid { lines, is_solid });
        }

        let samples: AllSamples = &mut |test| {
            for part in 0..self.part_count() {
                let world = self.world_of(part, &self.shape_alone(part)?.0)?;
                if !world.lattices().all(|field| field.all_samples(test)) {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let baker = Baker::of(blank, Some(&whole), bake)?;
        Export::of(blank, (&baker, samples), bake, options, |recipe| recipe.feed_text(&content.text()))
    }

    /// As [`Export::file`], for an export of this world. The terrain's origin must not have moved.
    pub fn bake(
        &mut self,
        terrain: &mut Terrain,
        export: &Export,
        file: [u32; 2],
        mut progress: impl FnMut(),
    ) -> Result<ExportedFile> {
        export.file_from(Some(&mut Supplier { stream: self, terrain }), file, &mut progress)
    }

    /// As its own file has it, whatever lies over it. A tile comes with its mosaic's pattern.
    fn shape_alone(&self, part: u32) -> Result<(Shape, Option<Diagonals>)> {
        let Listed { placed, tile, .. } = self.listing.parts[part as usize];
        let placed = &self.listing.placed[placed];
        match &placed.content {
            Content::Shape(shape) => Ok((shape.clone(), None)),
            Content::Tiles(mosaic) => {
                let (own, pattern) = mosaic.read(tile)?;
                let patch = own.widened_to(placed.window(mosaic, tile));
                Ok((self.shape(part, patch, pattern)?, Some(pattern)))
            }
        }
    }

    fn world_of(&self, part: u32, shape: &Shape) -> Result<World> {
        let (anchor, placed) =
            (self.axes().anchor(), &self.listing.placed[self.listing.parts[part as usize].placed]);
        let mut world = World::new(anchor)?;
        if !placed.can_place(shape) {
            return Ok(world);
        }
        let added =
            Arc::make_mut(&mut world.contents).add(&shape.dressed, &placed.place.transform(anchor), "", 1);
        added.map(|_| world).map_err(|error| error.at(self.name(part)))
    }

    /// Whether, in a world of one lattice, some part has each sample next to this one. If all do, there is no gap.
    fn is_surrounded(&self, part: u32) -> bool {
        let Some(lattice) = self.lattice() else { return false };
        let home = self.axes().anchor().position();
        let window = |part: u32| {
            let [low, high] = self.listing.parts[part as usize].area;
            let line = |k: usize, at: f64| ((at - home[k]).abs() / lattice.spacing[k]).round() as i64;
            let ends = [0, 1].map(|k| [line(k, low[k]), line(k, high[k])]);
            Window { first: ends.map(|[a, b]| a.min(b)), end: ends.map(|[a, b]| a.max(b) + 1) }
        };
        let near: Vec<_> = self.listing.over(self.listing.parts[part as usize].area).map(window).collect();
        let ([width, depth], corner) = (window(part).size(), window(part).first);
        let sides = [
            ([-1, 0], [1, depth]),
            ([width, 0], [1, depth]),
            ([0, -1], [width, 1]),
            ([0, depth], [width, 1]),
        ];
        let sides = sides.map(|(first, size)| {
            Window::new(first, size).moved(corner).common(Window::new([0; 2], lattice.size))
        });
        let is_had = |sample| near.iter().any(|other| other.common(Window::new(sample, [1; 2])).is_some());
        sides.into_iter().flatten().flat_map(Window::places).all(is_had)
    }
}

struct Supplier<'a> {
    stream: &'a mut Stream,
    terrain: &'a mut Terrain,
}

impl Supply for Supplier<'_> {
    /// Half of the budget is left to the tiles that later pieces share. Four meet at any corner, so cutting
    /// finer would not help.
    fn has_room_for(&self, area: Area) -> bool {
        let sizes = self.stream.listing.over(area).map(|part| self.stream.bytes(part));
        let (count, bytes) =
            sizes.fold((0, 0u64), |(count, sum), bytes| (count + 1, sum.saturating_add(bytes)));
        count <= 4 || bytes <= self.stream.budget() / 2
    }

    fn terrain_over(&mut self, area: Area) -> Result<&Terrain> {
        let parts: Vec<_> = self.stream.listing.over(area).collect();
        self.stream.hold(self.terrain, &parts).map(|()| &*self.terrain)
    }
}
