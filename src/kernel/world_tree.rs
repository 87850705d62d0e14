//! A world as one [`Tree`]: an R-tree of pieces, and under each its mesh's hierarchy or its page's pyramid.
//!
//! Every search sees the placed triangles themselves, in the world's frame. So all that holds for a mesh holds for a world.

use super::column::Column;
use super::grid::{self, Grid};
use super::grid_tree::{surface_at, triangle_index};
use super::lanes::{Ints, Isa, Lanes, prefetch};
use super::mesh_tree::{MeshTree, boxes_of};
use super::pages::{Paged, block, page_boxes, page_child, page_rank, page_triangles, void_at};
use super::placed::{place_boxes, place_triangle};
use super::search::{Boxes, Bracket, Found, Node, Search, Tree, Triangles, walk};
use super::upright::AmongMeshes;
use super::vector::Vector;
use crate::ground::page;
use crate::ground::world::{Contents, Lattice, Page, Piece, Stance, World};
use crate::index::{Child, FAN, PAGE_TIERS, WorldIndex};
use crate::query::{Miss, Normals};

/// The levels of nodes. Those of a page's pyramid are from 1 to 4.
const PAGE_ROOT: u32 = PAGE_TIERS.len() as u32;
const IN_MESH: u32 = 5;
const OVER_PIECES: u32 = 6;

/// A leaf with no triangles.
const NOTHING: Node = Node { level: 0, place: [0; 2] };

/// Besides its layers, what a search of a world is held to.
#[derive(Clone, Copy)]
pub(crate) enum Among<'a> {
    All,
    Only(Piece),
    /// They are in order.
    AllBut(&'a [Piece]),
}

#[derive(Clone, Copy)]
pub(crate) struct WorldTree<'a> {
    pub contents: &'a Contents,
    pub index: &'a WorldIndex,
    pub layers: u32,
    pub is_last: bool,
    pub among: Among<'a>,
    pub isa: Isa,
}

/// Under a piece, the second word of a node's place is that piece, over four bits for a leaf's length.
#[inline(always)]
fn node_in(piece: Piece, level: u32, place: u32, length: usize) -> Node {
    Node { level, place: [place, piece.0 << 4 | length as u32] }
}

#[inline(always)]
fn piece_of(place: [u32; 2]) -> Piece {
    Piece(place[1] >> 4)
}

impl<'a> WorldTree<'a> {
    pub fn new(world: &'a World, index: &'a WorldIndex, isa: Isa) -> Self {
        Self {
            contents: &world.contents,
            index,
            layers: world.layers,
            is_last: world.is_last,
            among: Among::All,
            isa,
        }
    }

    #[inline(always)]
    pub fn has(&self, piece: Piece) -> bool {
        let is_among = match self.among {
            Among::All => true,
            Among::Only(other) => piece == other,
            Among::AllBut(others) => others.binary_search(&piece).is_err(),
        };
        is_among && self.contents.layers_of(piece) & self.layers != 0
    }

    #[inline(always)]
    pub fn lattices(&self) -> impl Iterator<Item = (u32, &'a Lattice)> + use<'a> {
        let layers = if matches!(self.among, Among::Only(_)) { 0 } else { self.layers };
        self.contents.lattices.iter().filter(move |(_, lattice)| lattice.layers & layers != 0)
    }

    /// If it has one and no other.
    #[inline(always)]
    pub fn sole_lattice(&self) -> Option<&'a Lattice> {
        let mut lattices = self.lattices();
        lattices.next().filter(|_| lattices.next().is_none()).map(|(_, lattice)| lattice)
    }

    #[inline(always)]
    pub fn mesh(&self, piece: Piece) -> (MeshTree<'a>, &'a Stance) {
        let indexed = self.index.meshes[piece.slot() as usize].as_ref().expect("a mesh is held");
        let stance = self.contents.parts[piece.slot()].stance_at(self.is_last);
        (MeshTree::new(indexed.form.mesh(), indexed.index(), self.isa), stance)
    }

    #[inline(always)]
    fn page(&self, piece: Piece) -> (&'a Lattice, &'a Page) {
        let page = &self.contents.pages[piece.slot()];
        (&self.contents.lattices[page.lattice], page)
    }

    #[inline(always)]
    pub fn top(&self, of_pages: bool) -> Node {
        Node { level: OVER_PIECES, place: [self.index.tree.root(of_pages) as u32, 0] }
    }

    /// A lattice's surface, by a grid's own formula.
    #[inline(always)]
    fn bracket_lattice(&self, lattice: &Lattice, [x, z]: [f32; 2], column: &mut Column) {
        let grid = Grid::paged(&lattice.field);
        if !grid::is_inside(grid, [x, z]) {
            return;
        }
        let facet = grid::facet_at(grid, [x, z], true);
        if facet.is_hole {
            if void_at(grid, facet.place) == Miss::Hole {
                column.bracket.void = Miss::Hole;
            }
            return;
        }
        let paged = Paged::new(lattice.table(), facet.place.i, facet.place.j);
        let piece = Piece::page(paged.word(grid.field, Ints::splat(page::OWNER_AT as u32)).lane(0));
        let ((leaf, slot), triangle) = (paged.leaf(), triangle_index(grid, facet).lane(0));
        let row = Ints::splat(2 * (leaf >> 8) + slot / 4);
        let (leaf, rank) =
            (node_in(piece, 0, leaf, FAN).place, page_rank::<f32>(self.page(piece).1, row).lane(0));
        column.offer(Found { key: grid::height(facet), triangle, rank, leaf, slot: slot + triangle % 2 });
    }

    #[inline]
    pub fn search_meshes(&self, search: &mut impl Search) {
        walk(self, self.top(false), search);
    }

    #[inline]
    pub fn search_mesh(&self, piece: Piece, search: &mut impl Search) {
        walk(self, node_in(piece, IN_MESH, Child::ROOT.0, 0), search);
    }

    /// Scalar code keeps to the walk, and so is a witness to the short cuts.
    #[inline]
    pub fn bracket_meshes(&self, column: &mut Column) {
        if self.isa == Isa::SCALAR {
            self.search_meshes(column);
        } else if self.index.occupancy.may_cover(column.point) {
            self.isa.run_narrow(AmongMeshes { tree: self, column });
        }
    }

    /// Whether some mesh lies over or under a position.
    #[inline]
    pub fn has_mesh_in_line_with(&self, position: [f32; 3]) -> bool {
        let mut column = Column::new(position);
        self.bracket_meshes(&mut column);
        column.bracket.floor.get().or(column.bracket.roof.get()).is_some()
    }

    /// From a leaf of the piece's own mesh.
    #[inline(always)]
    pub fn placed_triangles<L: Lanes>(
        &self,
        piece: Piece,
        stance: &Stance,
        own: &Triangles<L>,
    ) -> Triangles<L> {
        Triangles {
            corners: place_triangle(stance, own.corners),
            indices: own.indices + L::Int::splat(self.contents.parts[piece.slot()].first),
            leaf: node_in(piece, 0, own.leaf[0], own.leaf[1] as usize).place,
            ..*own
        }
    }
}

impl Tree for WorldTree<'_> {
    const TURNING: f32 = MeshTree::TURNING;
    const IS_NESTED: bool = true;

    inline! {
        fn isa(&self) -> Isa { self.isa }
        fn bounds(&self) -> [Vector<f32>; 2] { self.index.bounds().map(Vector) }
        fn root(&self) -> Node { Node { level: OVER_PIECES, place: [0; 2] } }
        fn slots_in(&self, leaf: [u32; 2]) -> usize { leaf[1] as usize % 16 }
        fn grain(&self) -> f32 { self.lattices().next().map_or(1.0, |(_, lattice)| lattice.field.axes[0].spacing) }
    }

    #[inline(always)]
    fn child(&self, Node { level, place }: Node, child: u32) -> Node {
        let piece = piece_of(place);
        if level < IN_MESH {
            return node_in(piece, level - 1, page_child(level, place[0], child), FAN);
        }
        if level == IN_MESH {
            let child = self.mesh(piece).0.branch(place[0] as usize).children[child as usize % FAN];
            return node_in(
                piece,
                if child.is_leaf() { 0 } else { IN_MESH },
                child.place() as u32,
                child.count(),
            );
        }
        match self.index.tree.branches[place[0] as usize].children[child as usize % FAN] {
            child if !child.is_leaf() => Node { level, place: [child.place() as u32, 0] },
            leaf if !self.has(leaf.piece()) => NOTHING,
            leaf if leaf.piece().is_page() => node_in(leaf.piece(), PAGE_ROOT, 0, FAN),
            leaf => node_in(leaf.piece(), IN_MESH, Child::ROOT.0, 0),
        }
    }

    /// Away from meshes, and within one page of the only lattice, a search starts in that page.
    #[inline(always)]
    fn node_around(&self, ranges: [[f32; 2]; 2]) -> Node {
        if matches!(self.among, Among::Only(_)) || self.index.occupancy.may_touch(ranges) {
            return self.root();
        }
        let Some(lattice) = self.sole_lattice() else { return self.top(true) };
        let (table, mut cells) = (lattice.table(), [[0; 2]; 2]);
        for ((axis, [low, high]), cells) in lattice.field.axes.iter().zip(ranges).zip(&mut cells) {
            // The guess of a cell may be one out.
            let cell = |at: f32, beside: f32| {
                (((at - axis.origin) * axis.reciprocal + beside) as u32).min(axis.cells - 1)
            };
            *cells = [cell(low, -1.0), cell(high, 1.0)];
        }
        let ((entry, [i, j]), [x, z]) = (table.find([cells[0][0], cells[1][0]]), cells);
        let apart = [i ^ (i + x[1] - x[0]), j ^ (j + z[1] - z[0])];
        if (apart[0] | apart[1]) >= page::CELLS || entry == page::VOID {
            return self.top(true);
        }
        let piece =
            Piece::page(lattice.field.samples.words[(entry & !page::FLAGS) as usize + page::OWNER_AT]);
        for (level, tier) in (1..).zip(&PAGE_TIERS) {
            let [x_bits, z_bits] = tier.node_shift();
            if apart[0] >> x_bits == 0 && apart[1] >> z_bits == 0 {
                return node_in(piece, level, block([i >> x_bits, j >> z_bits]), FAN);
            }
        }
        self.top(true)
    }

    #[inline(always)]
    fn prefetch_under(&self, Node { level, place }: Node) {
        if level == 1 {
            let (lattice, page) = self.page(piece_of(place));
            let first =
                (page.entry & !page::FLAGS) + 4 * (place[0] >> 8) * page::ROW as u32 + 8 * (place[0] & 0xff);
            (0..5).for_each(|row| {
                prefetch(&lattice.field.samples.words, first as usize + row * page::ROW + 4, 1)
            });
        }
    }

    #[inline(always)]
    fn boxes<L: Lanes>(&self, Node { level, place }: Node, first: usize) -> Boxes<L> {
        let piece = piece_of(place);
        if level < IN_MESH {
            let ((lattice, page), (_, pyramid)) =
                (self.page(piece), &self.index.pyramids[piece.slot() as usize]);
            page_boxes(&lattice.field, (page, pyramid), [level, place[0]], first)
        } else if level == IN_MESH {
            let (mesh, stance) = self.mesh(piece);
            place_boxes(stance, boxes_of(mesh.branch(place[0] as usize), first))
        } else {
            boxes_of(&self.index.tree.branches[place[0] as usize], first)
        }
    }

    #[inline(always)]
    fn triangles<L: Lanes>(&self, leaf: [u32; 2], first: usize) -> Triangles<L> {
        let piece = piece_of(leaf);
        if piece.is_page() {
            let (lattice, page) = self.page(piece);
            return page_triangles(&lattice.field, page, leaf, first);
        }
        let (mesh, stance) = self.mesh(piece);
        self.placed_triangles(piece, stance, &mesh.triangles::<L>([leaf[0], leaf[1] % 16], first))
    }

    #[inline(never)]
    fn corners(&self, found: Found) -> [Vector<f32>; 3] {
        self.triangles(found.leaf, found.slot as usize).corners
    }

    #[inline(never)]
    fn bracket(&self, position @ [x, _, z]: [f32; 3]) -> Bracket {
        let mut column = Column::new(position);
        self.lattices().for_each(|(_, lattice)| self.bracket_lattice(lattice, [x, z], &mut column));
        self.bracket_meshes(&mut column);
        column.bracket
    }

    fn surface(&self, floor: Found, point: [f32; 2], kind: Normals) -> [[f32; 3]; 2] {
        let piece = piece_of(floor.leaf);
        if piece.is_page() {
            return surface_at(Grid::paged(&self.page(piece).0.field), point, kind);
        }
        let (mesh, stance) = self.mesh(piece);
        mesh.surface_in_slot((floor.leaf[0] + floor.slot) as usize, Some(stance), point, kind)
    }
}
