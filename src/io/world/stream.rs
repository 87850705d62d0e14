//! Keeps in a terrain the parts that are asked for, and as many others as the budget allows.

#![allow(missing_docs, reason = "it is no part of the API")]

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::frame::Lattice;
use super::listing::{Area, Listed, Listing};
use super::mosaic::Mosaic;
use super::overlap::{self, Margins};
use super::tree::Content;
use super::window::{Patch, Window};
use crate::base::Result;
use crate::ground::{Axes, Diagonals, Heightfield};
use crate::io::HeightmapOptions;
use crate::io::heightmap::ground::rim_of;
use crate::terrain::Terrain;
use crate::world::{Part, PartId, Shape};

/// Parts go by their numbers in the listing.
pub struct Stream {
    pub(super) listing: Listing,
    budget: u64,
    residents: HashMap<u32, Resident>,
    numbers: HashMap<PartId, u32>,
    /// The residents that come and go, by when they were last asked for.
    by_age: BTreeSet<(u64, u32)>,
    clock: u64,
    bytes: u64,
    /// How far the parts that are always there have been added.
    settled: usize,
    /// How many times a tile has been read, and the most bytes that tiles have taken.
    pub reads: u64,
    pub most_bytes: u64,
}

struct Resident {
    /// `None` for a turned tile that is all holes.
    id: Option<PartId>,
    /// What fills its pixels where its triangles do not, if that is wanted.
    rim: Option<PartId>,
    shape: Shape,
    asked: u64,
    pattern: Diagonals,
    margins: Margins,
}

/// What answered.
pub struct Named<'a> {
    pub part: u32,
    pub material: Option<(u32, &'a str)>,
}

impl Stream {
    pub fn open(path: &Path, options: &HeightmapOptions) -> Result<Self> {
        let (residents, numbers, by_age, clock, bytes, settled, reads, most_bytes) = Default::default();
        let listing = Listing::read(path, options)?;
        Ok(Self {
            listing,
            budget: u64::MAX,
            residents,
            numbers,
            by_age,
            clock,
            bytes,
            settled,
            reads,
            most_bytes,
        })
    }

    pub fn with_budget(self, budget: u64) -> Self {
        Self { budget, ..self }
    }

    pub fn budget(&self) -> u64 {
        self.budget
    }

    pub fn axes(&self) -> Axes {
        self.listing.frame.axes
    }

    pub fn extent(&self) -> Area {
        self.listing.extent
    }

    /// If all parts make one grid, whose corner is then the anchor.
    pub fn lattice(&self) -> Option<Lattice> {
        self.listing.frame.lattice
    }

    /// The origin for a query at a place on the map, as a number of steps from the anchor.
    pub fn square(&self, map: [f64; 2]) -> [i32; 2] {
        let map = self.listing.wrapped(map);
        let ([low, high], home) = (self.extent(), self.axes().anchor().position());
        let steps = |step: [f64; 2]| {
            [0, 1].map(|k| ((map[k].clamp(low[k], high[k]) - home[k]) / step[k]).round() as i32)
        };
        self.listing.frame.step.map_or([0; 2], steps)
    }

    pub fn axes_in(&self, square: [i32; 2]) -> Axes {
        let (home, step) = (self.axes().anchor(), self.listing.frame.step.unwrap_or_default());
        let position = [0, 1].map(|k| home.position()[k] + f64::from(square[k]) * step[k]);
        Axes::new(Some(self.axes().up()), home.moved_to(position))
    }

    /// In the terrain's frame, whichever tiles it has beyond those that the place needs.
    pub fn to_local(&self, terrain: &Terrain, map: [f64; 2]) -> [f32; 2] {
        let map = self.listing.wrapped(map);
        match &self.listing.frame.lines {
            Some(lines) => lines.to_local(map),
            None if self.listing.over([map; 2]).next().is_some() => terrain.ground().to_local(map),
            None => terrain.ground().anchor().to_local(map),
        }
    }

    /// In the frame of its [axes](Self::axes), whatever the terrain's is.
    pub fn to_home(&self, map: [f64; 2]) -> [f32; 2] {
        let map = self.listing.wrapped(map);
        self.listing
            .frame
            .lines
            .as_ref()
            .map_or_else(|| self.axes().anchor().to_local(map), |lines| lines.to_local(map))
    }

    /// Its extent in that frame, as a box with no height.
    pub fn outline(&self) -> [[f32; 3]; 2] {
        let ([ax, az], [bx, bz]) = match &self.listing.frame.lines {
            Some(lines) => (lines.origin(), lines.axes.map(|axis| axis.end)),
            None => self.extent().map(|corner| self.to_home(corner)).into(),
        };
        [[ax, 0.0, az.min(bz)], [bx, 0.0, az.max(bz)]]
    }

    pub fn part_count(&self) -> u32 {
        self.listing.parts.len() as u32
    }

    pub fn name(&self, part: u32) -> String {
        let Listed { placed, tile, .. } = self.listing.parts[part as usize];
        let placed = &self.listing.placed[placed];
        let own =
            placed.mosaic().filter(|_| placed.names_tiles).map_or("", |mosaic| &mosaic.tiles[tile].name);
        format!("{}{own}", placed.name)
    }

    /// The first heightmap that there is, for its reference system.
    pub fn first_heightmap(&self) -> Option<&Path> {
        let tiles =
            self.listing.placed.iter().filter_map(|placed| placed.mosaic()).flat_map(|mosaic| &mosaic.tiles);
        tiles.map(|tile| &*tile.path).find(|path| path.is_file())
    }

    /// What a part counts against the budget.
    pub fn bytes(&self, part: u32) -> u64 {
        self.listing.parts[part as usize].bytes.unwrap_or(0)
    }

    /// Appends those that queries in an area need.
    pub fn parts_over(&self, corners: Area, parts: &mut Vec<u32>) {
        parts.extend(self.listing.over(corners));
    }

    /// Appends those that a sphere needs on its way between two places on the map.
    pub fn parts_along(&self, ends: [[f64; 2]; 2], radius: f64, parts: &mut Vec<u32>) {
        parts.extend(self.listing.along(ends, radius));
    }

    /// Whether a place on the map is within the box of some part.
    pub fn covers(&self, map: [f64; 2]) -> bool {
        let map = self.listing.wrapped(map);
        let is_under =
            |Listed { area: [low, high], .. }: &Listed| (0..2).all(|k| (low[k]..=high[k]).contains(&map[k]));
        self.listing.parts.iter().any(is_under)
    }

    /// Sees to it that the terrain has these parts, and those that are always there.
    pub fn hold(&mut self, terrain: &mut Terrain, parts: &[u32]) -> Result<()> {
        while let Some(part) = self.listing.parts.get(self.settled) {
            if part.bytes.is_none() {
                self.load(terrain, self.settled as u32)?;
            }
            self.settled += 1;
        }

        self.clock += 1;
        let mut absent = BTreeSet::new();
        for &part in parts {
            match self.residents.get_mut(&part) {
                Some(resident) if self.by_age.remove(&(resident.asked, part)) => {
                    resident.asked = self.clock;
                    self.by_age.insert((self.clock, part));
                }
                Some(_) => {}
                None => _ = absent.insert(part),
            }
        }
        let coming = absent.iter().map(|&part| self.bytes(part)).fold(0, u64::saturating_add);
        while let Some(&(asked, oldest)) = self.by_age.first()
            && asked < self.clock
            && self.bytes.saturating_add(coming) > self.budget
        {
            self.remove(terrain, oldest)?;
        }
        absent.iter().try_for_each(|&part| self.load(terrain, part))?;
        let has_rim =
            |part: &&u32| self.tile(**part).is_some_and(|(mosaic, _)| mosaic.options.to_pixel_edges);
        let touched: BTreeSet<_> =
            absent.iter().filter(has_rim).flat_map(|&part| self.residents_round(part)).collect();
        touched.into_iter().try_for_each(|part| self.renew_rim(terrain, part))
    }

    /// The same, with the origin at a place on the map.
    pub fn hold_at(&mut self, terrain: &mut Terrain, parts: &[u32], origin: [f64; 2]) -> Result<()> {
        if terrain.ground().anchor().position() != origin {
            terrain.set_origin(origin)?;
        }
        self.hold(terrain, parts)
    }

    /// Reads every part in turn, for the lowest and the highest ground.
    pub fn height_range(&mut self, terrain: &mut Terrain) -> Result<Option<[f32; 2]>> {
        let mut range = None::<[f32; 2]>;
        for part in 0..self.part_count() {
            let window = self.tile(part).map(|(_, window)| window);
            let hides = |(other, theirs): (u32, Window)| window?.shares_cells_with(theirs).then_some(other);
            let parts: Vec<_> = self.neighbours(part).into_iter().filter_map(hides).chain([part]).collect();
            self.hold(terrain, &parts)?;
            let (shape, placed) = (&self.residents[&part].shape, self.listing.parts[part as usize].placed);
            let is_void = |field: &Heightfield| {
                shape.dressed.form.bounds.map(|end| end[1]) == [0.0; 2] && field.height_range().is_none()
            };
            if !shape.dressed.form.field.as_ref().is_some_and(is_void) {
                let [low, high] =
                    self.listing.placed[placed].around(shape, self.axes().anchor())?.1.map(|end| end as f32);
                range = Some(range.map_or([low, high], |[least, most]| [least.min(low), most.max(high)]));
            }
        }
        Ok(range)
    }

    /// Of a triangle that has just answered.
    pub fn identify<'a>(&self, terrain: &'a Terrain, triangle: u32) -> Option<Named<'a>> {
        let identity = terrain.identify(triangle)?;
        let part = *self.numbers.get(&identity.part)?;
        let part = identity
            .triangle
            .filter(|_| self.residents[&part].id == Some(identity.part))
            .and_then(|own| self.topmost(part, own))
            .unwrap_or(part);
        Some(Named { part, material: identity.material.zip(identity.material_name) })
    }

    /// Of the tiles that have a triangle's cell, the one whose samples were taken.
    fn topmost(&self, part: u32, triangle: u32) -> Option<u32> {
        let (window, cell) = (self.tile(part)?.1, i64::from(triangle / 2));
        let columns = window.size()[0] - 1;
        let corners = Window::new([cell % columns, cell / columns], [2; 2]).moved(window.first);
        let has_it = |other: &u32| self.residents.get(other).is_some_and(|other| other.margins.has(corners));
        self.residents[&part].margins.reach(corners).then_some(())?;
        self.neighbours(part).into_iter().map(|(other, _)| other).chain([part]).filter(has_it).max()
    }

    fn tile(&self, part: u32) -> Option<(&Mosaic, Window)> {
        let Listed { placed, tile, .. } = self.listing.parts[part as usize];
        let placed = &self.listing.placed[placed];
        placed.mosaic().map(|mosaic| (mosaic, placed.window(mosaic, tile)))
    }

    /// In order, the other tiles of its mosaic with which it shares samples.
    fn neighbours(&self, part: u32) -> Vec<(u32, Window)> {
        let (own, Some((_, window))) = (&self.listing.parts[part as usize], self.tile(part)) else {
            return Vec::new();
        };
        let is_akin = |&other: &u32| other != part && self.listing.parts[other as usize].placed == own.placed;
        let others = self
            .listing
            .over(own.area)
            .filter(is_akin)
            .filter_map(|other| Some((other, self.tile(other)?.1)));
        let mut others: Vec<_> = others.filter(|(_, theirs)| theirs.common(window).is_some()).collect();
        others.sort_by_key(|&(other, _)| other);
        others
    }

    /// The tiles of its mosaic that are held and lie within a cell or two, itself too.
    fn residents_round(&self, part: u32) -> Vec<u32> {
        let own = &self.listing.parts[part as usize];
        let is_akin = |other: &u32| self.listing.parts[*other as usize].placed == own.placed;
        self.listing
            .over(own.area)
            .filter(is_akin)
            .filter(|other| self.residents.contains_key(other))
            .collect()
    }

    /// Towards a tile that is not held a rim is wrong, but no query comes there before that tile does.
    fn renew_rim(&mut self, terrain: &mut Terrain, part: u32) -> Result<()> {
        let (mosaic, own) = self.tile(part).expect("it is a tile");
        let window = Window { first: own.first.map(|at| at - 1), end: own.end.map(|at| at + 1) };
        let mut patch = Patch { window, heights: vec![f32::NAN; window.samples()] };
        for other in self.residents_round(part) {
            let (field, (_, theirs)) =
                (field_of(&self.residents[&other].shape), self.tile(other).expect("it is a tile"));
            for place in theirs.common(window).into_iter().flat_map(Window::places) {
                let height = field.vertex([0, 1].map(|k| (place[k] - theirs.first[k]) as u32))[1];
                let known = &mut patch.heights[window.index(place)];
                *known = known.max(height);
            }
        }
        let field = mosaic.field(patch, self.residents[&part].pattern)?;
        let rim = rim_of(&field, field.size().map(|side| 1..side - 1))?.map(Shape::new).transpose()?;
        let rim = rim.map(|shape| terrain.add_part(self.part_of(part, &shape))).transpose()?;
        self.numbers.extend(rim.map(|id| (id, part)));
        let old = std::mem::replace(&mut self.residents.get_mut(&part).expect("it is held").rim, rim);
        self.take_out(terrain, old)
    }

    fn part_of(&self, part: u32, shape: &Shape) -> Part {
        let placed = &self.listing.placed[self.listing.parts[part as usize].placed];
        let made = Part::new(shape).with_transform(placed.place.transform(self.axes().anchor()));
        placed.layers.into_iter().fold(made.with_name(self.name(part)), Part::with_layers)
    }

    fn take_out(&mut self, terrain: &mut Terrain, id: Option<PartId>) -> Result<()> {
        if let Some(id) = id {
            terrain.remove_part(id)?;
            self.numbers.remove(&id);
        }
        Ok(())
    }

    fn load(&mut self, terrain: &mut Terrain, part: u32) -> Result<()> {
        let Listed { placed, tile, .. } = self.listing.parts[part as usize];
        let placed = &self.listing.placed[placed];
        let (mosaic, window) = match &placed.content {
            Content::Shape(shape) => {
                return self.add(
                    terrain,
                    part,
                    (shape.clone(), Default::default(), Default::default()),
                    self.clock,
                );
            }
            Content::Tiles(mosaic) => (mosaic, placed.window(mosaic, tile)),
        };
        let (own, pattern) = mosaic.read(tile)?;
        self.reads += 1;

        let mut neighbours = self.neighbours(part);
        let margins = Margins::new(&own, neighbours.iter().map(|&(_, window)| window));
        neighbours.retain(|(other, _)| self.residents.contains_key(other));
        let (earlier, later) = neighbours.split_at(neighbours.partition_point(|&(other, _)| other < part));
        let mut patch = own.into_window(window);
        earlier.iter().rev().for_each(|(other, _)| self.residents[other].margins.draw_under(&mut patch));
        later.iter().for_each(|(other, _)| self.residents[other].margins.draw_over(&mut patch));
        let shape = self.shape(part, patch, pattern)?;

        // All that are out of date leave before any comes back, or the world would see two surfaces.
        let mut returning = Vec::new();
        for (other, theirs) in neighbours {
            let Resident { shape: old, pattern, .. } = &self.residents[&other];
            if let Some(patch) = overlap::corrected((field_of(old), theirs), (field_of(&shape), window)) {
                let new = self.shape(other, patch, *pattern)?;
                let Resident { pattern, margins, asked, .. } = self.remove(terrain, other)?;
                returning.push((other, (new, pattern, margins), asked));
            }
        }
        returning.push((part, (shape, pattern, margins), self.clock));
        returning.into_iter().try_for_each(|(part, content, asked)| self.add(terrain, part, content, asked))
    }

    pub(super) fn shape(&self, part: u32, patch: Patch, pattern: Diagonals) -> Result<Shape> {
        let ((mosaic, _), tile) =
            (self.tile(part).expect("it is a tile"), self.listing.parts[part as usize].tile);
        mosaic
            .field(patch, pattern)
            .and_then(Shape::new)
            .map_err(|error| error.at(mosaic.tiles[tile].path.display()))
    }

    fn add(
        &mut self,
        terrain: &mut Terrain,
        part: u32,
        (shape, pattern, margins): (Shape, Diagonals, Margins),
        asked: u64,
    ) -> Result<()> {
        let Listed { placed, bytes, .. } = self.listing.parts[part as usize];
        let placed = &self.listing.placed[placed];
        let id =
            placed.can_place(&shape).then(|| terrain.add_part(self.part_of(part, &shape))).transpose()?;
        self.numbers.extend(id.map(|id| (id, part)));
        self.residents.insert(part, Resident { id, rim: None, shape, asked, pattern, margins });
        self.by_age.extend(bytes.map(|_| (asked, part)));
        self.bytes += self.bytes(part);
        self.most_bytes = self.most_bytes.max(self.bytes);
        Ok(())
    }

    fn remove(&mut self, terrain: &mut Terrain, part: u32) -> Result<Resident> {
        let Resident { id, rim, .. } = self.residents[&part];
        [id, rim].into_iter().try_for_each(|id| self.take_out(terrain, id))?;
        let resident = self.residents.remove(&part).expect("it has just been looked up");
        self.by_age.remove(&(resident.asked, part));
        self.bytes -= self.bytes(part);
        Ok(resident)
    }
}

fn field_of(tile: &Shape) -> &Heightfield {
    tile.dressed.form.field.as_ref().expect("a tile is a grid")
}
