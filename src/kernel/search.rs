//! The walk down a tree, nearest child first, which every search shares.
//!
//! A search looks for the triangle with the least key, and among equals for the lowest rank and index. Its test of boxes only
//! has to be generous: how it rounds, and the order of the walk, cannot change the answer.

use super::arithmetic::half_to_the;
use super::lanes::{Ints, Isa, Kernel, Lanes, Mask};
use super::vector::{Vector, each_axis};
use crate::index::{FAN, MAX_DEPTH};
use crate::query::{Miss, Normals};

/// The key of no triangle.
pub(crate) const NOWHERE: f32 = f32::MAX;

/// Leaves are level 0. All the branches of a mesh are level 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    pub level: u32,
    pub place: [u32; 2],
}

/// Some children of a node. One that holds nothing has its low end above its high end.
pub(crate) struct Boxes<L> {
    pub low: [L; 3],
    pub high: [L; 3],
    pub slab: Option<Strip<L>>,
}

/// Seen from above, `low <= normal · [x, z] <= high`.
pub(crate) struct Strip<L> {
    pub normal: [L; 2],
    pub low: L,
    pub high: L,
}

/// Some triangles of a leaf, from the slot `first` on.
pub(crate) struct Triangles<L: Lanes> {
    pub corners: [Vector<L>; 3],
    pub indices: L::Int,
    /// 0, except in a page of a world.
    pub ranks: L::Int,
    pub is_solid: L::Mask,
    pub leaf: [u32; 2],
    pub first: usize,
}

/// The best triangle so far.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub key: f32,
    pub triangle: u32,
    pub rank: u32,
    pub leaf: [u32; 2],
    pub slot: u32,
}

/// The surfaces on either side of a position. The floor's key is minus its height, and the roof's is its height.
#[derive(Clone, Copy)]
pub(crate) struct Bracket {
    /// The highest at or below it.
    pub floor: Found,
    /// The lowest above it.
    pub roof: Found,
    /// What to say if there is neither.
    pub void: Miss,
}

/// Ground as the searches see it.
pub(crate) trait Tree: Sync {
    /// A triangle that turns may be met outside the box of its two poses, by this share of its move.
    const TURNING: f32;
    /// Whether it is a tree of trees, and so twice as deep.
    const IS_NESTED: bool = false;

    fn isa(&self) -> Isa;
    fn root(&self) -> Node;
    /// The low and the high corner of a box around all of it.
    fn bounds(&self) -> [Vector<f32>; 2];
    /// The length of a usual triangle.
    fn grain(&self) -> f32;
    fn child(&self, node: Node, child: u32) -> Node;
    fn boxes<L: Lanes>(&self, node: Node, first: usize) -> Boxes<L>;
    fn triangles<L: Lanes>(&self, leaf: [u32; 2], first: usize) -> Triangles<L>;
    /// By the ground's own height formula.
    fn bracket(&self, position: [f32; 3]) -> Bracket;
    /// The weights and the upward normal at a point of the floor that `bracket` found.
    fn surface(&self, floor: Found, point: [f32; 2], kind: Normals) -> [[f32; 3]; 2];

    /// How many of a leaf's slots may be solid.
    #[inline(always)]
    fn slots_in(&self, _leaf: [u32; 2]) -> usize {
        FAN
    }

    /// A margin that would do for every box on a line from `start`, and whether it is so small that it costs nothing.
    #[inline(always)]
    fn common_margin<L: Lanes>(&self, start: Vector<L>) -> (L, L::Mask) {
        let [low, high] = self.bounds();
        let reach = each_axis!(k => (start.0[k] - L::splat(low.0[k])).max(L::splat(high.0[k]) - start.0[k]))
            .largest_magnitude();
        let margin =
            reach * L::splat(half_to_the(16)) + start.largest_magnitude() * L::splat(half_to_the(21));
        (margin, (margin * L::splat(8.0)).lt(L::splat(self.grain())))
    }

    /// No triangle rises more.
    #[inline(always)]
    fn greatest_rise(&self) -> f32 {
        let [low, high] = self.bounds();
        high.0[1] - low.0[1]
    }

    /// Asks the cache for what lies under a node, where that is little.
    #[inline(always)]
    fn prefetch_under(&self, _: Node) {}

    /// A node that holds all the ground in a range of x and of z.
    #[inline(always)]
    fn node_around(&self, _: [[f32; 2]; 2]) -> Node {
        self.root()
    }

    /// Searches all the ground in a range of x and of z. What it finds must go through [`placed`](Self::placed).
    #[inline(always)]
    fn search_around(&self, ranges: [[f32; 2]; 2], search: &mut impl Search)
    where
        Self: Sized,
    {
        walk(self, self.node_around(ranges), search);
    }

    /// With its leaf and slot.
    #[inline(always)]
    fn placed(&self, found: Found) -> Found {
        found
    }

    #[inline(always)]
    fn corners(&self, found: Found) -> [Vector<f32>; 3] {
        self.triangles(found.leaf, found.slot as usize).corners
    }
}

pub(crate) trait Search {
    /// Which boxes may hold something better, and the least key that each could hold.
    fn enter<L: Lanes>(&self, boxes: &Boxes<L>) -> (L::Mask, L);
    fn visit<L: Lanes>(&mut self, triangles: &Triangles<L>);
    /// No greater key is of interest.
    fn bound(&self) -> f32;

    /// Catches up on whatever `visit` has put off: all of it at the end, and else if there is enough.
    #[inline(always)]
    fn catch_up<L: Lanes>(&mut self, _is_at_end: bool) {}
}

impl Found {
    pub const NOTHING: Self = Self { key: NOWHERE, triangle: u32::MAX, rank: 0, leaf: [0; 2], slot: 0 };

    #[inline(always)]
    pub fn get(self) -> Option<Self> {
        (self.key != NOWHERE).then_some(self)
    }

    /// Returns whether the other was better.
    #[inline(always)]
    pub fn take(&mut self, other: Self) -> bool {
        let is_better = other.key < self.key
            || (other.key == self.key && (other.rank, other.triangle) < (self.rank, self.triangle));
        if is_better {
            *self = other;
        }
        is_better
    }
}

impl<L: Lanes> Triangles<L> {
    #[inline(always)]
    pub fn found(&self, lane: usize, keys: L) -> Found {
        let (key, triangle) = (keys.lane(lane), self.indices.lane(lane));
        Found {
            key,
            triangle,
            rank: self.ranks.lane(lane),
            leaf: self.leaf,
            slot: (self.first + lane) as u32,
        }
    }
}

impl<L: Lanes> Boxes<L> {
    #[inline(always)]
    pub fn around([a, b, c]: [Vector<L>; 3]) -> Self {
        Self { low: a.min(b).min(c).0, high: a.max(b).max(c).0, slab: None }
    }
}

impl Bracket {
    pub const OPEN: Self = Self { floor: Found::NOTHING, roof: Found::NOTHING, void: Miss::Outside };

    /// The floor's height, or why there is none.
    #[inline(always)]
    pub fn floor_height(&self) -> Result<f32, Miss> {
        match (self.floor.get(), self.roof.get()) {
            (Some(floor), _) => Ok(0.0 - floor.key),
            (None, Some(_)) => Err(Miss::NothingBelow),
            (None, None) => Err(self.void),
        }
    }
}

#[inline(always)]
pub(crate) fn lanes_of<L: Lanes>(mask: L::Mask) -> impl Iterator<Item = usize> {
    let mut bits = mask.bits();
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

#[inline]
pub(crate) fn walk<T: Tree>(tree: &T, top: Node, search: &mut impl Search) {
    if T::IS_NESTED {
        tree.isa().run_narrow(Walk::<_, _, { 2 * MAX_DEPTH }> { tree, top, search });
    } else {
        tree.isa().run_narrow(Walk::<_, _, { MAX_DEPTH + 1 }> { tree, top, search });
    }
}

struct Walk<'a, T, S, const LEVELS: usize> {
    tree: &'a T,
    top: Node,
    search: &'a mut S,
}

impl<T: Tree, S: Search, const LEVELS: usize> Kernel for Walk<'_, T, S, LEVELS> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { tree, top: mut node, search } = self;
        // For each level on the way down: the node, its children's keys, and those not yet visited.
        let mut trail = [(Node::default(), [0.0; FAN], 0); LEVELS];
        let mut depth = 0;
        loop {
            let (mut keys, mut waiting) = ([0.0; FAN], 0);
            tree.prefetch_under(node);
            for first in (0..FAN).step_by(L::WIDTH) {
                if node.level > 0 {
                    let (is_entered, key) = search.enter(&tree.boxes::<L>(node, first));
                    key.store(&mut keys[first..]);
                    waiting |= is_entered.bits() << first;
                } else if first < tree.slots_in(node.place) {
                    search.visit(&tree.triangles::<L>(node.place, first));
                }
            }
            trail[depth] = (node, keys, waiting);

            let next = loop {
                let (parent, keys, waiting) = &mut trail[depth];
                match nearest(keys, *waiting) {
                    Some(child) if keys[child] <= search.bound() => {
                        *waiting &= !(1 << child);
                        break Some(tree.child(*parent, child as u32));
                    }
                    _ if depth == 0 => break None,
                    _ => depth -= 1,
                }
            };
            search.catch_up::<L>(next.is_none());
            let Some(next) = next else { return };
            (node, depth) = (next, depth + 1);
        }
    }
}

#[inline(always)]
fn nearest(keys: &[f32; FAN], mut waiting: u32) -> Option<usize> {
    let mut nearest = (waiting != 0).then_some(waiting.trailing_zeros() as usize % FAN)?;
    waiting &= waiting - 1;
    while waiting != 0 {
        let child = waiting.trailing_zeros() as usize % FAN;
        nearest = std::hint::select_unpredictable(keys[child] < keys[nearest], child, nearest);
        waiting &= waiting - 1;
    }
    Some(nearest)
}
