//! A world as one array of words, in the layout of `world_tree.wgsl`. It is a heap of blocks, so a change rewrites only its own.

use std::collections::HashMap;

use bytemuck::{cast_slice, must_cast_slice};

use super::limit::{TABLES_AT, TOLERANCE_AT, Tables};
use super::packed::{HEADER_WORDS, KIND_AT, MOTION_AT};
use crate::base::{Error, FreeList, Result};
use crate::ground::page;
use crate::ground::world::{Piece, World};
use crate::index::{Branch, Child, IndexedForm, PagePyramid};
use crate::kernel::world_tree::WorldTree;

/// Every block is a multiple of this long, so a child can name one in 27 bits.
const GRAIN: usize = 32;
const RECORD_WORDS: usize = 32;
const BRANCH_WORDS: usize = size_of::<Branch>() / 4;
const PAGE_WORDS: usize = RECORD_WORDS + page::WORDS + size_of::<PagePyramid>() / 4;

/// The flags of a record.
const IS_PAGE: u32 = 1;
const IS_MIRRORED: u32 = 2;
const HAS_MOVED: u32 = 4;

/// What is to be written.
#[derive(Clone, Copy)]
pub(crate) enum Block {
    Header,
    Branch(usize),
    /// With the branch that holds it.
    Record(Piece, usize),
    /// The mesh of this part.
    Mesh(u32),
    Page(u32),
    Lattice(u32),
    Directory,
}

/// A run of the heap, and what tells whether its content is still right.
#[derive(Clone, Copy, Default)]
struct Held {
    at: u32,
    words: usize,
    version: u64,
}

/// Where everything lies in somebody's copy, and how recent that is.
#[derive(Default)]
pub(crate) struct Mirror {
    heap: FreeList,
    /// Of the index that it follows: its serial, and its clock and count of removals when they were last seen.
    serial: u64,
    clock: u64,
    removals: u64,
    branches: Vec<u32>,
    /// A record's version is the serial of its form.
    records: Vec<Held>,
    /// With the number of records that use each.
    meshes: HashMap<u64, (Held, usize)>,
    pages: Vec<Held>,
    lattices: Vec<Held>,
    /// The pieces by their triangles' numbers, which only drawing needs.
    directory: Option<Held>,
}

impl Mirror {
    /// It holds nothing yet.
    pub fn new(tree: &WorldTree, with_directory: bool) -> Self {
        let mut mirror = Self {
            serial: tree.index.serial,
            directory: with_directory.then(Held::default),
            ..Self::default()
        };
        mirror.heap.take(HEADER_WORDS + World::MAX_LATTICES);
        mirror
    }

    pub fn follows(&self, tree: &WorldTree) -> bool {
        self.serial == tree.index.serial
    }

    pub fn length(&self) -> usize {
        self.heap.end() as usize
    }

    /// Finds room for what has changed, and lists it. After an error it is of no more use.
    pub fn plan(&mut self, tree: &WorldTree) -> Result<Vec<Block>> {
        let (mut blocks, contents, index) = (vec![Block::Header], tree.contents, tree.index);
        self.records.resize(contents.parts.end(), Held::default());
        // Looking through all of the records is paid for by the removals.
        if 64 * (index.removals - self.removals) > self.records.len() as u64 {
            (0..self.records.len() as u32)
                .filter(|&slot| !contents.has(Piece::part(slot)))
                .for_each(|slot| self.free_record(slot));
            self.removals = index.removals;
        }
        self.plan_lattices(tree, &mut blocks)?;
        while self.branches.len() < index.tree.branches.len() {
            self.branches.push(take(&mut self.heap, BRANCH_WORDS, 0)?.at);
        }
        self.plan_branch(tree, 0, &mut blocks)?;
        self.clock = index.tree.clock;
        if let Some(directory) =
            self.directory.as_mut().filter(|directory| directory.version != contents.numbering)
        {
            hold(&mut self.heap, directory, 2 * contents.pieces.len(), contents.numbering)?;
            blocks.push(Block::Directory);
        }
        Ok(blocks)
    }

    fn plan_lattices(
        &mut self,
        WorldTree { contents, .. }: &WorldTree,
        blocks: &mut Vec<Block>,
    ) -> Result<()> {
        self.lattices.resize(contents.lattices.end(), Held::default());
        self.pages.resize(contents.pages.end(), Held::default());
        let version = |slot: u32| contents.lattices.get(slot).map_or(0, |lattice| lattice.version);
        if (0..).zip(&self.lattices).all(|(slot, held)| held.version == version(slot)) {
            return Ok(());
        }
        // What has gone makes room for what comes.
        (0..)
            .zip(&mut self.pages)
            .filter(|(slot, _)| contents.pages.get(*slot).is_none())
            .for_each(|(_, held)| free(&mut self.heap, held));
        for (slot, held) in
            (0..).zip(&mut self.lattices).filter(|(slot, held)| held.version != version(*slot))
        {
            free(&mut self.heap, held);
            if let Some(lattice) = contents.lattices.get(slot) {
                *held = take(&mut self.heap, HEADER_WORDS + lattice.table().entries.len(), lattice.version)?;
                blocks.push(Block::Lattice(slot));
            }
        }
        for (slot, page) in contents.pages.iter() {
            if self.pages[slot as usize].version != page.version {
                hold(&mut self.heap, &mut self.pages[slot as usize], PAGE_WORDS, page.version)?;
                blocks.push(Block::Page(slot));
            }
        }
        Ok(())
    }

    fn plan_branch(&mut self, tree: &WorldTree, number: usize, blocks: &mut Vec<Block>) -> Result<()> {
        if tree.index.tree.stamps[number] <= self.clock {
            return Ok(());
        }
        blocks.push(Block::Branch(number));
        let branch = &tree.index.tree.branches[number];
        for &child in &branch.children[..branch.count as usize] {
            if !child.is_leaf() {
                self.plan_branch(tree, child.place(), blocks)?;
                continue;
            }
            if !child.piece().is_page() {
                self.plan_mesh(tree, child.piece().slot(), blocks)?;
            }
            blocks.push(Block::Record(child.piece(), number));
        }
        Ok(())
    }

    fn plan_mesh(&mut self, tree: &WorldTree, slot: u32, blocks: &mut Vec<Block>) -> Result<()> {
        let (form, serial) = (form_of(tree, slot), form_of(tree, slot).form.serial);
        if self.records[slot as usize].version == serial {
            return Ok(());
        }
        self.free_record(slot);
        self.records[slot as usize] = take(&mut self.heap, RECORD_WORDS, serial)?;
        let (held, uses) = self.meshes.entry(serial).or_default();
        if *uses == 0 {
            let tables = form.form.smooth().map_or(0, |smooth| Tables::of_ground(smooth).length());
            *held = take(
                &mut self.heap,
                mesh_layout(form)[3] as usize + form.form.mesh().triangles().len() + tables,
                serial,
            )?;
            blocks.push(Block::Mesh(slot));
        }
        *uses += 1;
        Ok(())
    }

    fn free_record(&mut self, slot: u32) {
        let serial = self.records[slot as usize].version;
        free(&mut self.heap, &mut self.records[slot as usize]);
        if let Some((held, uses)) = self.meshes.get_mut(&serial) {
            *uses -= 1;
            if *uses == 0 {
                free(&mut self.heap, held);
                self.meshes.remove(&serial);
            }
        }
    }

    /// Hands `write` the words of the blocks that were planned, each run with the index of its first.
    pub fn write(&self, tree: &WorldTree, blocks: &[Block], write: &mut dyn FnMut(usize, &[u32])) {
        let (contents, mut put) = (tree.contents, |at: u32, words: &[u32]| write(at as usize, words));
        for &block in blocks {
            match block {
                Block::Header => put(0, &self.header(tree)),
                Block::Branch(number) => put(self.branches[number], cast_slice(&[self.branch(tree, number)])),
                Block::Record(piece, holder) => put(self.record_of(piece), &self.record(tree, piece, holder)),
                Block::Mesh(slot) => write_mesh(form_of(tree, slot), self.mesh_of(slot), &mut put),
                Block::Page(slot) => {
                    let (page, at) =
                        (&contents.pages[slot], self.pages[slot as usize].at + RECORD_WORDS as u32);
                    let words = &contents.lattices[page.lattice].field.samples.words;
                    put(at, &words[(page.entry & !page::FLAGS) as usize..][..page::WORDS]);
                    put(at + page::WORDS as u32, must_cast_slice(&tree.index.pyramids[slot as usize].1[..]));
                    put(self.pages[slot as usize].at, &self.record(tree, Piece::page(slot), 0));
                }
                Block::Lattice(slot) => put(self.lattices[slot as usize].at, &self.lattice(tree, slot)),
                Block::Directory => {
                    let entries =
                        contents.pieces.iter().flat_map(|(&first, &piece)| [first, self.record_of(piece)]);
                    put(self.directory.unwrap_or_default().at, &Vec::from_iter(entries));
                }
            }
        }
    }

    fn record_of(&self, piece: Piece) -> u32 {
        (if piece.is_page() { &self.pages } else { &self.records })[piece.slot() as usize].at
    }

    fn mesh_of(&self, slot: u32) -> u32 {
        self.meshes[&self.records[slot as usize].version].0.at
    }

    /// The lattices' places follow it.
    fn header(&self, WorldTree { contents, .. }: &WorldTree) -> Vec<u32> {
        let mut words = vec![0; HEADER_WORDS];
        let directory = self.directory.map_or([0; 2], |held| [held.at, contents.pieces.len() as u32]);
        words[..4].copy_from_slice(&[
            self.branches[0],
            self.lattices.len() as u32,
            directory[0],
            directory[1],
        ]);
        words[TOLERANCE_AT] = contents.limits.tolerance.to_bits();
        words[MOTION_AT] = (!contents.moving.is_empty()).into();
        (words[MOTION_AT + 1], words[KIND_AT]) = (contents.frame_rate.unwrap_or(0.0).to_bits(), 2);
        words.extend(self.lattices.iter().map(|held| held.at));
        words
    }

    /// Its children and its parent are named by where they lie.
    fn branch(&self, tree: &WorldTree, number: usize) -> Branch {
        let mut branch = tree.index.tree.branches[number];
        for child in &mut branch.children[..branch.count as usize] {
            *child = match child.is_leaf() {
                true => Child::leaf(self.record_of(child.piece()) as usize / GRAIN, 1),
                false => Child::branch(self.branches[child.place()] as usize / GRAIN),
            };
        }
        branch.parent = self.branches[branch.parent as usize];
        branch
    }

    fn record(
        &self,
        WorldTree { contents, .. }: &WorldTree,
        piece: Piece,
        holder: usize,
    ) -> [u32; RECORD_WORDS] {
        let mut words = [0; RECORD_WORDS];
        let [first, source, flags] = if piece.is_page() {
            let page = &contents.pages[piece.slot()];
            let [x, z] = &contents.lattices[page.lattice].field.axes;
            let lines = [x.zero, z.zero, x.spacing, z.spacing, page.corner[0] as f32, page.corner[1] as f32];
            words[..6].copy_from_slice(&lines.map(f32::to_bits));
            (words[6], words[7]) = (page.first_rank(), page.entry & page::FLAGS);
            [page.first, page.lattice, IS_PAGE]
        } else {
            let part = &contents.parts[piece.slot()];
            words[..24]
                .copy_from_slice(cast_slice(&[false, true].map(|is_last| part.stance_at(is_last).rows)));
            let flags = u32::from(part.stance.is_mirrored) * IS_MIRRORED
                + u32::from(part.last().is_some()) * HAS_MOVED;
            [part.first, self.mesh_of(piece.slot()), flags]
        };
        words[24..29].copy_from_slice(&[
            first,
            contents.layers_of(piece),
            source,
            self.branches[holder],
            flags,
        ]);
        words
    }

    fn lattice(&self, WorldTree { contents, .. }: &WorldTree, slot: u32) -> Vec<u32> {
        let (lattice, mut words) = (&contents.lattices[slot], vec![0; HEADER_WORDS]);
        let table = lattice.table();
        for ((words, axis), offset) in words.chunks_mut(8).zip(&lattice.field.axes).zip(table.offset) {
            let floats = [axis.origin, axis.spacing, axis.reciprocal, axis.end, axis.zero, axis.first];
            words[..6].copy_from_slice(&floats.map(f32::to_bits));
            (words[6], words[7]) = (axis.cells, offset);
        }
        (words[16], words[17]) = (table.columns, lattice.layers);
        words.extend(table.entries.iter().map(|entry| entry & page::FLAGS));
        for (page, place) in lattice.pages() {
            words[HEADER_WORDS + place] += self.pages[page as usize].at + RECORD_WORDS as u32;
        }
        words
    }
}

fn take(heap: &mut FreeList, words: usize, version: u64) -> Result<Held> {
    let words = words.max(1).next_multiple_of(GRAIN);
    let at =
        heap.take(words).ok_or_else(|| Error::too_large("the world is beyond a shader's 32-bit indices"))?;
    Ok(Held { at, words, version })
}

fn free(heap: &mut FreeList, held: &mut Held) {
    if let Held { at, words: words @ 1.., .. } = std::mem::take(held) {
        heap.give_back(at, words);
    }
}

/// It stays where it is, if it has room there.
fn hold(heap: &mut FreeList, held: &mut Held, words: usize, version: u64) -> Result<()> {
    if held.words < words.max(1) {
        free(heap, held);
        *held = take(heap, words, version)?;
    }
    held.version = version;
    Ok(())
}

fn form_of<'a>(tree: &WorldTree<'a>, slot: u32) -> &'a IndexedForm {
    tree.index.meshes[slot as usize].as_ref().expect("a mesh is held")
}

/// From a mesh's first word: where its triangles, rings and slots start, after its count of triangles.
fn mesh_layout(form: &IndexedForm) -> [u32; 4] {
    let (bvh, words) = (&form.index().bvh, |bytes: usize| bytes as u64 / 4);
    let (count, triangles) =
        (bvh.slots().len() as u64, HEADER_WORDS as u64 + words(size_of_val(&bvh.branches[..])));
    let rings = triangles + words(size_of_val(bvh.slots()));
    [count, triangles, rings, rings + 3 * count].map(|at| at.try_into().unwrap_or(u32::MAX))
}

fn write_mesh(form: &IndexedForm, at: u32, put: &mut dyn FnMut(u32, &[u32])) {
    let (index, layout @ [count, triangles, rings, slots_at]) = (form.index(), mesh_layout(form));
    let mut slots = vec![0; count as usize];
    (0..).zip(index.bvh.slots()).for_each(|(slot, triangle)| slots[triangle.index as usize] = slot);
    put(at, &layout);
    put(at + HEADER_WORDS as u32, must_cast_slice(&index.bvh.branches));
    put(at + triangles, must_cast_slice(index.bvh.slots()));
    put(at + rings, index.rings(form.form.mesh()));
    put(at + slots_at, &slots);
    put(at + TABLES_AT as u32, &[form.form.smooth().map_or(0, |_| slots_at + count)]);
    form.form
        .smooth()
        .into_iter()
        .for_each(|smooth| put(at + slots_at + count, &Tables::of_ground(smooth).words()));
}
