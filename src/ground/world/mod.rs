//! Ground as many parts: tiles on lattices, and placed meshes.

mod changes;
mod contents;
mod form;
mod lattice;
mod tile;
mod tiling;
mod transform;

use std::fmt;
use std::sync::Arc;

pub(crate) use changes::label;
pub use contents::PartId;
pub(crate) use contents::{Contents, Page, Piece, Placement};
pub use form::Materials;
pub(crate) use form::{Dressed, Faces, Form};
use glam::Vec3;
pub(crate) use lattice::Lattice;
pub(crate) use transform::Stance;
pub use transform::Transform;

use super::{Anchor, Heightfield, page};
use crate::base::Result;

/// Parts that are asked as one ground. A [`Terrain`](crate::Terrain) adds, moves and removes them: see
/// [`world`](crate::world).
///
/// A clone shares everything, until one of the two changes.
#[derive(Clone)]
pub struct World {
    pub(crate) contents: Arc<Contents>,
    /// It has only the parts on one of these.
    pub(crate) layers: u32,
    /// Whether its parts lie as they did when the frame began.
    pub(crate) is_last: bool,
}

/// Whose a triangle of a world is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity<'a> {
    /// Between tiles that do not overlap, one of those.
    pub part: PartId,
    /// The part's name, which may be empty.
    pub name: &'a str,
    /// The shape's own number for it, unless it lies between tiles.
    pub triangle: Option<u32>,
    /// Its id, if the shape has materials. Between tiles it is that of the part's nearest cell.
    pub material: Option<u32>,
    /// That id's name, if it has one.
    pub material_name: Option<&'a str>,
}

impl World {
    /// The most parts.
    pub const MAX_PARTS: usize = contents::MAX_PARTS;
    /// The most lattices that its tiles may lie on.
    pub const MAX_LATTICES: usize = contents::MAX_LATTICES;

    /// It is empty. Its origin is the anchor's position.
    ///
    /// # Errors
    /// The anchor is not finite.
    pub fn new(anchor: Anchor) -> Result<Self> {
        let contents = Arc::new(Contents { anchor: anchor.checked()?, ..Contents::default() });
        Ok(Self { contents, layers: u32::MAX, is_last: false })
    }

    /// The place of the local frame on the map.
    pub fn anchor(&self) -> Anchor {
        self.contents.anchor
    }

    /// The local `[x, z]` for map coordinates. On tiles it is as [`Heightfield::to_local`].
    pub fn to_local(&self, map: [f64; 2]) -> [f32; 2] {
        [self.along(0, map[0]), self.along(1, map[1])]
    }

    pub(crate) fn along(&self, axis: usize, coordinate: f64) -> f32 {
        let ends = || {
            let all = self.lattices().map(Heightfield::west_and_east);
            all.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([coordinate; 2])
        };
        let coordinate = if axis == 0 { self.anchor().wrapped(coordinate, ends) } else { coordinate };
        let plain = self.anchor().along(axis, coordinate);
        let is_near = |field: &&Heightfield| {
            let lines = &field.axes[axis];
            (lines.origin - lines.spacing..=lines.end + lines.spacing).contains(&plain)
        };
        self.lattices().find(is_near).map_or(plain, |field| field.along(axis, coordinate))
    }

    /// Its parts, in no order.
    pub fn parts(&self) -> impl Iterator<Item = PartId> + '_ {
        self.placements().map(|(slot, _)| self.contents.id(slot))
    }

    /// The name of a part, which may be empty. `None` if it has been removed.
    pub fn name(&self, part: PartId) -> Option<&str> {
        self.contents.part(part).map(|part| part.name.as_deref().map_or("", String::as_str))
    }

    /// The part and the material of the triangle that an answer names.
    ///
    /// A number holds while its part stays in the world, and may then be given to another.
    pub fn identify(&self, triangle: u32) -> Option<Identity<'_>> {
        let (piece, own) = self.locate(triangle)?;
        let (slot, triangle, is_own) = match piece.is_page() {
            true => self.tile_at(piece, own)?,
            false => (piece.slot(), self.contents.parts[piece.slot()].shape.form.own_triangle(own), true),
        };
        let (part, material) = (self.contents.id(slot), self.contents.parts[slot].shape.material(triangle));
        Some(Identity {
            part,
            name: self.name(part)?,
            triangle: is_own.then_some(triangle),
            material: material.map(|(id, _)| id),
            material_name: material.and_then(|(_, name)| name),
        })
    }

    /// The part nearest to a page's triangle, its nearest triangle, and whether that is the same one.
    fn tile_at(&self, piece: Piece, own: u32) -> Option<(u32, u32, bool)> {
        self.contents.corners(piece, own, false)?;
        let page = &self.contents.pages[piece.slot()];
        let lattice = &self.contents.lattices[page.lattice];
        let cell = [0, 1].map(|k| {
            (page.key[1 - k] << page::SHIFT) + i64::from([own / 2 % page::CELLS, own / 2 / page::CELLS][k])
        });
        let tiles = lattice.squares[&page.key].tiles.iter().rev().map(|&tile| &lattice.tiles[tile]);
        let nearest = tiles.map(|tile| {
            let [i, j] = [0, 1].map(|k| cell[k].clamp(tile.samples[k].start, tile.samples[k].end - 2));
            let number = (j - tile.samples[1].start) * i64::from(tile.field().axes[0].cells)
                + (i - tile.samples[0].start);
            ((i - cell[0]).abs() + (j - cell[1]).abs(), tile.part, 2 * number as u32 + own % 2)
        });
        nearest.min_by_key(|&(away, ..)| away).map(|(away, part, triangle)| (part, triangle, away == 0))
    }

    /// The lowest and the highest corner of the box around its parts, or zeros if there are none. This reads every
    /// vertex of a mesh that is turned.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        let tiles = self.lattices().map(|field| field.bounds().map(Vec3::from));
        self.boxes_of_meshes().chain(tiles).reduce(joined).unwrap_or_default().map(Vec3::into)
    }

    pub(crate) fn boxes_of_meshes(&self) -> impl Iterator<Item = [Vec3; 2]> {
        self.placements().filter(|(_, part)| part.lattice.is_none()).map(|(_, part)| {
            let (stance, form) = (part.stance_at(self.is_last), &part.shape.form);
            if stance.rows.iter().all(|row| row[..3].iter().filter(|&&share| share != 0.0).count() == 1) {
                return stance.place_box(form.bounds);
            }
            let corners = form.mesh().triangles().as_flattened().iter();
            let corners =
                corners.map(|&vertex| [stance.place(form.mesh().vertices()[vertex as usize]).into(); 2]);
            corners.fold([Vec3::MAX, Vec3::MIN], joined)
        })
    }

    /// Every triangle's number is under this. Holes, and parts that have gone, leave gaps among them.
    pub fn triangle_numbers(&self) -> u32 {
        self.contents.numbers.end()
    }

    pub(super) fn triangle(&self, index: u32) -> Option<[[f32; 3]; 3]> {
        self.locate(index).and_then(|(piece, own)| self.contents.corners(piece, own, self.is_last))
    }

    pub(crate) fn locate(&self, triangle: u32) -> Option<(Piece, u32)> {
        self.contents.locate(triangle).filter(|&(piece, _)| self.contents.layers_of(piece) & self.layers != 0)
    }

    fn placements(&self) -> impl Iterator<Item = (u32, &Placement)> {
        self.contents.parts.iter().filter(|(_, part)| part.layers & self.layers != 0)
    }

    pub(crate) fn pieces(&self) -> impl Iterator<Item = Piece> + Clone {
        self.contents.all_pieces().filter(|&piece| self.contents.layers_of(piece) & self.layers != 0)
    }

    /// Each is a paged grid.
    #[inline]
    pub(crate) fn lattices(&self) -> impl Iterator<Item = &Heightfield> + Clone {
        let all = self.contents.lattices.iter().map(|(_, lattice)| lattice);
        all.filter(|lattice| lattice.layers & self.layers != 0).map(|lattice| &lattice.field)
    }

    /// If there is one, and nothing else.
    pub(crate) fn sole_lattice(&self) -> Option<&Heightfield> {
        let mut lattices = self.lattices();
        lattices.next().filter(|_| lattices.next().is_none() && self.pieces().all(Piece::is_page))
    }

    /// With the holes of its pages.
    pub(crate) fn triangle_count(&self) -> u64 {
        self.pieces().map(|piece| self.contents.triangles_in(piece) as u64).sum()
    }

    #[cfg(feature = "io")]
    pub(crate) fn triangles(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        self.pieces().flat_map(move |piece| {
            let all = 0..self.contents.triangles_in(piece) as u32;
            all.filter_map(move |own| self.contents.corners(piece, own, self.is_last))
        })
    }
}

fn joined(a: [Vec3; 2], b: [Vec3; 2]) -> [Vec3; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("parts", &self.parts().count())
            .field("anchor", &self.anchor())
            .finish_non_exhaustive()
    }
}
