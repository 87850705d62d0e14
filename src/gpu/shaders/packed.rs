//! Ground as the one array of words that the shader library reads.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::must_cast_slice;

use super::limit::{TABLES_AT, TOLERANCE_AT, Tables};
use crate::base::{Count, Error, Result};
use crate::cpu::{AnyTree, Scene};
use crate::ground::Edit;
use crate::kernel::grid_tree::GridTree;
use crate::kernel::lanes::Isa;
use crate::kernel::mesh_tree::MeshTree;

/// Word 15 stays 0, for the fence.
pub(super) const HEADER_WORDS: usize = 32;
const FLAGS_AT: usize = 13;
const PYRAMID_AT: usize = 14;
pub(crate) const SELF_TEST_AT: usize = 20;
/// Of a last pose: whether the ground has moved on from it, and the frame rate.
pub(crate) const MOTION_AT: usize = 21;
pub(super) const KIND_AT: usize = 23;
pub(crate) const SECOND_GROUND_AT: usize = 24;
const PYRAMID_HEADER_WORDS: usize = 64;

/// A grid or a mesh in the layout of `grid.wgsl` or `mesh_tree.wgsl`. It borrows the bulk, so that uploading needs no copy.
pub(crate) struct Packed<'a> {
    header: [u32; HEADER_WORDS],
    body: Vec<Cow<'a, [u32]>>,
}

impl<'a> Packed<'a> {
    /// The extras are what is built on first use: a grid's pyramid, or a mesh's rings.
    pub fn new(scene: &'a Scene, with_extras: bool) -> Self {
        let mut packed = Self { header: [0; HEADER_WORDS], body: Vec::new() };
        match scene.tree(Isa::SCALAR) {
            AnyTree::Grid(tree) => packed.add_grid(&tree, with_extras),
            AnyTree::Mesh(tree) => packed.add_mesh(&tree, with_extras),
            AnyTree::World(_) => unreachable!("a world has a mirror"),
        }
        packed
    }

    fn add_grid(&mut self, tree: &GridTree<'a>, with_pyramid: bool) {
        let field = tree.grid.field;
        for (words, axis) in self.header.chunks_mut(5).zip(&field.axes) {
            let floats = [axis.origin, axis.spacing, axis.reciprocal, axis.end];
            words[..4].copy_from_slice(&floats.map(f32::to_bits));
            words[4] = axis.cells;
        }
        self.header[10..13].copy_from_slice(&[field.parity.column, field.parity.row, field.parity.base]);
        if let Some(coding) = field.samples.coding {
            self.header[16..19].copy_from_slice(&[
                coding.scale.to_bits(),
                coding.offset.to_bits(),
                coding.missing,
            ]);
        }
        self.append(&field.samples.words);
        self.header[FLAGS_AT] = self.append(field.flags.words());
        if with_pyramid {
            let pyramid = tree.pyramid();
            let mut tiers = [&[pyramid.tiers.len() as u32], must_cast_slice(&pyramid.tiers)].concat();
            tiers.resize(PYRAMID_HEADER_WORDS, 0);
            self.header[PYRAMID_AT] = self.append(tiers);
            self.append(must_cast_slice(&pyramid.nodes));
        }
    }

    fn add_mesh(&mut self, tree: &MeshTree<'a>, with_rings: bool) {
        let bvh = tree.index.pinned();
        self.header[KIND_AT] = 1;
        self.header[0] = tree.mesh.triangles().len() as u32;
        self.append(must_cast_slice(&bvh.branches));
        self.header[1] = self.append(must_cast_slice(bvh.slots()));
        self.header[2] = self.append(must_cast_slice(&bvh.slabs));
        if let Some(smooth) = &tree.mesh.smooth {
            (self.header[TABLES_AT], self.header[TOLERANCE_AT]) =
                (self.append(Tables::of_ground(smooth).words()), smooth.tolerance.to_bits());
        }
        if with_rings {
            self.header[3] = self.append(tree.rings());
        }
    }

    /// Returns where the words start, or 0 if there are none.
    fn append(&mut self, words: impl Into<Cow<'a, [u32]>>) -> u32 {
        let (words, start) = (words.into(), self.length());
        let start = if words.is_empty() { 0 } else { start as u32 };
        self.body.push(words);
        start
    }

    pub fn length(&self) -> usize {
        self.parts().map(<[u32]>::len).sum()
    }

    pub fn check_length(&self) -> Result<()> {
        u32::try_from(self.length()).map(drop).map_err(|_| {
            Error::too_large(format!(
                "the ground takes {} words, beyond a shader's 32-bit indices",
                Count(self.length())
            ))
        })
    }

    /// Hands `write` the runs of words that an edit has touched, unless the layout is no longer `length` long.
    pub fn changes(
        &self,
        scene: &Scene,
        edit: &Edit,
        length: usize,
        mut write: impl FnMut(usize, &[u32]),
    ) -> bool {
        let AnyTree::Grid(tree) = scene.tree(Isa::SCALAR) else { return false };
        let field = tree.grid.field;
        if length != self.length() || !field.holds(edit) {
            return false;
        }
        // Of one part, which starts at `at`: the words that hold a rectangle of items.
        let mut rows =
            |at: usize, words: &[u32], [columns, rows]: [Range<u32>; 2], width: u32, bits: usize| {
                for row in rows.filter(|_| !columns.is_empty() && !words.is_empty()) {
                    let [start, end] = [columns.start, columns.end]
                        .map(|column| u64::from(row) * u64::from(width) + u64::from(column));
                    let run = (start * bits as u64 / 32) as usize..(end * bits as u64).div_ceil(32) as usize;
                    write(at + run.start, &words[run]);
                }
            };
        if !edit.is_of_samples() {
            rows(
                self.header[FLAGS_AT] as usize,
                field.flags.words(),
                edit.rectangle(),
                field.axes[0].cells,
                4,
            );
            return true;
        }
        let bits = if field.samples.coding.is_some() { 16 } else { 32 };
        rows(HEADER_WORDS, &field.samples.words, edit.rectangle(), field.size()[0], bits);
        if self.header[PYRAMID_AT] != 0 {
            let (pyramid, at) = (tree.pyramid(), self.header[PYRAMID_AT] as usize + PYRAMID_HEADER_WORDS);
            for tier in &pyramid.tiers {
                let (nodes, words) =
                    (&pyramid.nodes[tier.start as usize..], size_of_val(&pyramid.nodes[0]) / 4);
                let touched = tier.nodes_over(&field.cells_touched_by(edit));
                rows(
                    at + words * tier.start as usize,
                    must_cast_slice(nodes),
                    touched,
                    tier.columns,
                    32 * words,
                );
            }
        }
        true
    }

    /// The words, when joined.
    pub fn parts(&self) -> impl Iterator<Item = &[u32]> + Clone {
        [&self.header[..]].into_iter().chain(self.body.iter().map(|part| &**part))
    }
}
