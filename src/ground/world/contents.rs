//! The parts of a world, and the pages of its tiles.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::Vec3;

use super::form::Dressed;
use super::lattice::{Key, Lattice};
use super::transform::Stance;
use crate::base::{Error, FreeList, Result, Slots, serial};
use crate::ground::{Anchor, page};

pub(super) const MAX_PARTS: usize = 1 << 20;
pub(super) const MAX_LATTICES: usize = 256;

pub(super) fn too_many_triangles() -> Error {
    Error::too_large("a world has under 2^32 triangles, counting every placement")
}

/// Names a part of a world. Once that has been removed it names nothing, in any world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PartId {
    pub(super) serial: u64,
    pub(crate) slot: u32,
}

/// What has a run of the world's triangle numbers, and a leaf in its index: a placed mesh or a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Piece(pub u32);

impl Piece {
    inline! {
        pub fn part(slot: u32) -> Self { Self(2 * slot) }
        pub fn page(slot: u32) -> Self { Self(2 * slot + 1) }
        pub fn is_page(self) -> bool { self.0 % 2 == 1 }
        pub fn slot(self) -> u32 { self.0 / 2 }
    }
}

#[derive(Clone)]
pub(crate) struct Placement {
    pub(super) serial: u64,
    pub shape: Arc<Dressed>,
    pub(super) name: Option<Arc<String>>,
    pub layers: u32,
    pub stance: Stance,
    /// The number of a mesh's first triangle, or a tile's number in its lattice.
    pub first: u32,
    /// Of a tile.
    pub lattice: Option<u8>,
    /// From its first move on.
    pub past: Option<Box<Past>>,
}

#[derive(Clone)]
pub(crate) struct Past {
    /// Where it was added.
    pub first: Stance,
    /// Where it lay when the frame began, if it has moved since.
    pub last: Option<Stance>,
}

#[derive(Clone, Copy)]
pub(crate) struct Page {
    pub lattice: u32,
    pub(super) key: Key,
    /// The numbers of its first lines, from those nearest to the origin.
    pub corner: [i32; 2],
    /// As its lattice's table has it.
    pub entry: u32,
    /// The number of its first triangle.
    pub first: u32,
    /// The lowest and the highest sample.
    pub range: [f32; 2],
    /// Changes with its words.
    pub version: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Contents {
    pub limits: Limits,
    pub anchor: Anchor,
    pub parts: Slots<Placement>,
    pub lattices: Slots<Lattice>,
    pub pages: Slots<Page>,
    pub numbers: FreeList,
    /// By their first triangles.
    pub pieces: BTreeMap<u32, Piece>,
    /// Changes with those.
    pub numbering: u64,
    /// How often each grid is placed, by its form's serial.
    pub(super) grids: HashMap<u64, u32>,
    /// Once frames are marked.
    pub frame_rate: Option<f32>,
    /// The parts that have moved in this frame, and those that ever have.
    pub moving: Vec<u32>,
    pub movers: Vec<u32>,
    /// What has come, gone or changed since the index last looked.
    pub touched: Vec<Piece>,
}

impl Placement {
    /// Where it lies now, or lay when the frame began.
    #[inline(always)]
    pub fn stance_at(&self, is_last: bool) -> &Stance {
        self.last().filter(|_| is_last).unwrap_or(&self.stance)
    }

    #[inline(always)]
    pub fn last(&self) -> Option<&Stance> {
        self.past.as_ref()?.last.as_ref()
    }
}

impl Page {
    pub(super) fn beside(self, lattice: &Lattice) -> Self {
        let corner = [0, 1].map(|k| ((self.key[1 - k] << page::SHIFT) - lattice.middle[k]) as i32);
        Self { corner, ..self }
    }

    /// Twenty bits for its first row, over twelve for its column among pages. Both wrap far from the origin.
    #[inline(always)]
    pub fn first_rank(&self) -> u32 {
        ((self.corner[1] + (1 << 19)) as u32) << 12
            | ((self.corner[0] >> page::SHIFT) + (1 << 11)) as u32 & 0xfff
    }

    /// Its first cell in its lattice's field. That may lie before the field's own first, and then wraps.
    pub fn first_cell(&self, lattice: &Lattice) -> [u32; 2] {
        [0, 1].map(|k| ((self.key[1 - k] << page::SHIFT) - lattice.window[k].start) as u32)
    }
}

impl Contents {
    pub fn id(&self, slot: u32) -> PartId {
        PartId { serial: self.parts[slot].serial, slot }
    }

    pub fn part(&self, id: PartId) -> Option<&Placement> {
        self.parts.get(id.slot).filter(|part| part.serial == id.serial)
    }

    /// Placed meshes, and then pages.
    pub fn all_pieces(&self) -> impl Iterator<Item = Piece> + Clone {
        let meshes = self.parts.iter().filter(|(_, part)| part.lattice.is_none());
        meshes.map(|(slot, _)| Piece::part(slot)).chain(self.pages.iter().map(|(slot, _)| Piece::page(slot)))
    }

    pub fn has(&self, piece: Piece) -> bool {
        match piece.is_page() {
            true => self.pages.get(piece.slot()).is_some(),
            false => self.parts.get(piece.slot()).is_some_and(|part| part.lattice.is_none()),
        }
    }

    #[inline(always)]
    pub fn layers_of(&self, piece: Piece) -> u32 {
        match piece.is_page() {
            true => self.lattices[self.pages[piece.slot()].lattice].layers,
            false => self.parts[piece.slot()].layers,
        }
    }

    /// A box around a piece, in both of its poses. That of a page with no samples is inside out.
    pub fn box_of(&self, piece: Piece) -> [Vec3; 2] {
        if piece.is_page() {
            let page = &self.pages[piece.slot()];
            let axes = &self.lattices[page.lattice].field.axes;
            let line = |k: usize, end: usize| {
                axes[k].line_from_zero((page.corner[k] + end as i32 * page::CELLS as i32) as f32)
            };
            return [0, 1].map(|end| Vec3::new(line(0, end), page.range[end], line(1, end)));
        }
        let part = &self.parts[piece.slot()];
        let [now, last] =
            [false, true].map(|is_last| part.stance_at(is_last).place_box(part.shape.form.bounds));
        [now[0].min(last[0]), now[1].max(last[1])]
    }

    /// Gives a piece's triangles their numbers, and returns the first.
    pub(super) fn enrol(&mut self, piece: Piece, triangles: usize) -> Result<u32> {
        let first = self.numbers.take(triangles).ok_or_else(too_many_triangles)?;
        self.pieces.insert(first, piece);
        self.numbering = serial();
        self.touched.push(piece);
        Ok(first)
    }

    pub(super) fn strike_off(&mut self, first: u32, triangles: usize) {
        self.numbers.give_back(first, triangles);
        self.touched.extend(self.pieces.remove(&first));
        self.numbering = serial();
    }

    /// The piece that has a triangle, and the triangle's number in it.
    pub fn locate(&self, triangle: u32) -> Option<(Piece, u32)> {
        let (first, &piece) = self.pieces.range(..=triangle).next_back()?;
        Some((piece, triangle - first)).filter(|&(_, own)| (own as usize) < self.triangles_in(piece))
    }

    pub fn triangles_in(&self, piece: Piece) -> usize {
        if piece.is_page() {
            page::TRIANGLES
        } else {
            self.parts[piece.slot()].shape.form.mesh().triangles().len()
        }
    }

    /// One of a piece's triangles, unless it is a hole.
    pub fn corners(&self, piece: Piece, own: u32, is_last: bool) -> Option<[[f32; 3]; 3]> {
        if !piece.is_page() {
            let part = &self.parts[piece.slot()];
            return Some(part.stance_at(is_last).place_triangle(part.shape.form.mesh().corners(own)));
        }
        let page = &self.pages[piece.slot()];
        let lattice = &self.lattices[page.lattice];
        let ([i, j], field) = (page.first_cell(lattice), &lattice.field);
        let cell = [i.wrapping_add(own / 2 % page::CELLS), j.wrapping_add(own / 2 / page::CELLS)];
        let half =
            (0..2).all(|k| cell[k] < field.axes[k].cells).then(|| field.half(cell, own as usize % 2))?;
        (!half.is_hole).then(|| half.corners.map(|corner| field.vertex(corner)))
    }
}

/// The parts that are limit surfaces.
#[derive(Clone, Copy, Default)]
pub(crate) struct Limits {
    pub count: usize,
    /// At least that of each, as it is scaled.
    pub tolerance: f32,
}

impl Limits {
    pub(super) fn allow_for(&mut self, form: &super::Form, stance: &Stance) {
        let Some(smooth) = form.smooth() else { return };
        let squares = [0, 1, 2].map(|k| stance.rows.iter().map(|row| row[k] * row[k]).sum::<f32>());
        self.tolerance =
            self.tolerance.max(smooth.tolerance * squares.into_iter().fold(0.0, f32::max).sqrt());
    }
}
