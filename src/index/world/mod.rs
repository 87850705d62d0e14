//! All that is built to search a world, and how it is kept in step as parts come, go and move.

mod lazy_skyline;
mod occupancy;
mod page_pyramid;
mod rtree;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::Vec3A;
use lazy_skyline::LazySkyline;
pub(crate) use occupancy::Occupancy;
pub(crate) use page_pyramid::{PAGE_TIERS, PagePyramid};
pub(crate) use rtree::RTree;

use super::bounds::Bounds;
use super::{MeshIndex, Skyline};
use crate::base::serial;
use crate::ground::world::{Contents, Form, Piece};
use crate::ground::{Heightfield, page};

/// A form, and the index of its mesh once it has been placed as one. All of its placements share this, in any world.
pub(crate) struct IndexedForm {
    pub form: Arc<Form>,
    index: OnceLock<MeshIndex>,
}

impl IndexedForm {
    pub fn new(form: Arc<Form>) -> Self {
        Self { form, index: OnceLock::new() }
    }

    #[inline(always)]
    pub fn index(&self) -> &MeshIndex {
        self.index.get_or_init(|| {
            // On rayon's pool this thread could pick up work that waits for this very index.
            let index = MeshIndex::new(self.form.mesh(), false);
            index.rings(self.form.mesh());
            index
        })
    }
}

pub(crate) struct WorldIndex {
    /// A copy of its tree elsewhere is good only for the index with this serial.
    pub serial: u64,
    pub tree: RTree,
    pub occupancy: Occupancy,
    /// For each part. A tile becomes a mesh if it is moved.
    pub meshes: Vec<Option<Arc<IndexedForm>>>,
    /// For each page, with the version that it was made from.
    pub pyramids: Vec<(u64, Box<PagePyramid>)>,
    /// For each lattice, with the version that it is good for.
    skylines: Vec<(u64, LazySkyline)>,
    /// Counts the parts that have gone.
    pub removals: u64,
    /// How many boxes have changed since the occupancy was cleared.
    stale: usize,
}

impl WorldIndex {
    pub fn new(contents: &Contents) -> Self {
        let (meshes, pyramids, skylines, removals, stale) = Default::default();
        let (tree, occupancy) = (RTree::new(), Occupancy::new());
        let mut index =
            Self { serial: serial(), tree, occupancy, meshes, pyramids, skylines, removals, stale };
        let mut forms = HashMap::new();
        for (slot, part) in contents.parts.iter() {
            let form = &part.shape.form;
            let indexed =
                forms.entry(form.serial).or_insert_with(|| Arc::new(IndexedForm::new(Arc::clone(form))));
            index.hold(slot, Some(Arc::clone(indexed)));
        }
        contents.all_pieces().for_each(|piece| index.follow(contents, piece));
        index.follow_lattices(contents);
        index
    }

    /// After any change.
    pub fn follow_lattices(&mut self, contents: &Contents) {
        self.skylines.resize_with(contents.lattices.end(), Default::default);
        for (number, held) in (0..).zip(&mut self.skylines) {
            let version = contents.lattices.get(number).map_or(0, |lattice| lattice.version);
            if held.0 != version {
                *held = (version, LazySkyline::default());
            }
        }
    }

    /// If it has one by now. `casts` more count toward that.
    pub fn skyline_of(&self, lattice: u32, field: &Heightfield, casts: usize) -> Option<&Skyline> {
        self.skylines.get(lattice as usize)?.1.get(field, casts)
    }

    pub fn heights_of_pages(&self) -> [f32; 2] {
        let Bounds { low, high } = self.tree.branches[0].bounds(1);
        [low.y, high.y]
    }

    /// Takes in a piece that has come, gone or changed.
    pub fn follow(&mut self, contents: &Contents, piece: Piece) {
        let (slot, is_there) = (piece.slot() as usize, contents.has(piece));
        if piece.is_page() {
            let page = contents.pages.get(piece.slot());
            if let Some(page) = page {
                self.pyramids
                    .resize_with(self.pyramids.len().max(slot + 1), || (0, Box::new(page_pyramid::BARE)));
                let (version, nodes) = &mut self.pyramids[slot];
                let words = &contents.lattices[page.lattice].field.samples.words
                    [(page.entry & !page::FLAGS) as usize..];
                if std::mem::replace(version, page.version) != page.version {
                    page_pyramid::survey(nodes, bytemuck::must_cast_slice(&words[..page::NUMBER_AT]));
                }
            }
            let has_ground = page.is_some_and(|page| page.range[0] <= page.range[1]);
            return self.tree.set(piece, has_ground.then(|| padded(contents, piece)));
        }
        let bounds = is_there.then(|| padded(contents, piece));
        self.tree.set(piece, bounds);
        bounds.into_iter().for_each(|bounds| self.occupancy.mark(bounds));
        match &self.meshes[slot] {
            Some(form) if is_there => _ = form.index(),
            _ => self.hold(piece.slot(), None),
        }
        self.stale += 1;
        if self.stale > contents.parts.count() / 2 {
            self.clear_occupancy(contents);
        }
    }

    /// Keeps a part's form, or lets it go.
    pub fn hold(&mut self, slot: u32, form: Option<Arc<IndexedForm>>) {
        reach(&mut self.meshes, slot, None);
        self.removals += u64::from(form.is_none());
        self.meshes[slot as usize] = form;
    }

    /// After the origin has moved.
    pub fn follow_all(&mut self, contents: &Contents) {
        self.tree.refit_all(0, &|piece| padded(contents, piece));
        self.clear_occupancy(contents);
    }

    fn clear_occupancy(&mut self, contents: &Contents) {
        let root = self.tree.root(false);
        self.occupancy.reset(contents.parts.count(), self.tree.branches[root].whole());
        self.tree.for_each_leaf(root, &mut |bounds| self.occupancy.mark(bounds));
        self.stale = 0;
    }

    #[inline(always)]
    pub fn has_meshes(&self) -> bool {
        self.tree.branches[self.tree.root(false)].count > 0
    }

    /// The low and the high corner of a box around everything.
    #[inline(always)]
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        let top = &self.tree.branches[0];
        let Bounds { low, high } = top.bounds(0).joined(top.bounds(1));
        [low.into(), high.into()]
    }
}

impl Clone for WorldIndex {
    fn clone(&self) -> Self {
        let Self { tree, occupancy, meshes, pyramids, .. } = self;
        let (tree, occupancy, meshes, pyramids) =
            (tree.clone(), occupancy.clone(), meshes.clone(), pyramids.clone());
        Self { serial: serial(), tree, occupancy, meshes, pyramids, skylines: Vec::new(), ..*self }
    }
}

/// Makes room for a slot. Doubling would leave up to half of a large table unused.
fn reach<T: Clone>(table: &mut Vec<T>, slot: u32, filler: T) {
    let length = table.len().max(slot as usize + 1);
    if length > table.capacity() {
        table.reserve_exact(length + length / 8 - table.len());
    }
    table.resize(length, filler);
}

/// A piece's box, grown by more than the skin that a particle keeps from it, and by what a mesh that turns may sweep.
/// Whether a particle is near it is part of the definition of a collision, so this rounds alike on all targets.
fn padded(contents: &Contents, piece: Piece) -> Bounds {
    let [low, high] = contents.box_of(piece);
    let (place, size) = (low.abs().max(high.abs()).max_element(), (high - low).max_element());
    let is_moving = !piece.is_page() && contents.parts[piece.slot()].last().is_some();
    let pad = (place / 131_072.0 + size / if is_moving { 3.0 } else { 32_768.0 }) + 1e-10;
    Bounds { low: Vec3A::from(low - pad), high: Vec3A::from(high + pad) }
}
