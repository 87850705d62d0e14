//! The top of a world's hierarchy: R-trees (Guttman, 1984) of boxes that come, go and move one at a time.
//!
//! Branch 0 has two children, the roots of the trees of meshes and of pages. All of a tree's leaves are equally deep.

use glam::Vec3A;

use crate::ground::world::Piece;
use crate::index::bounds::Bounds;
use crate::index::{Branch, Child, FAN};

/// A branch with fewer children is dissolved, unless it is a root. This bounds the depth.
const FEWEST: usize = 3;

const NOWHERE: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct RTree {
    pub branches: Vec<Branch>,
    /// For each branch, the [`clock`](Self::clock) at the last change in it or under it.
    pub stamps: Vec<u64>,
    pub clock: u64,
    spare: Vec<u32>,
    /// The branch that holds each mesh, and each page.
    holders: [Vec<u32>; 2],
}

type Entry = (Child, Bounds);

impl Child {
    fn of(piece: Piece) -> Self {
        Self::leaf(piece.0 as usize, 1)
    }

    inline! { pub fn piece(self) -> Piece { Piece(self.place() as u32) } }
}

impl RTree {
    pub fn new() -> Self {
        let mut branches = vec![Branch::under(0); 3];
        (1..3).for_each(|root| branches[0].push(Child::branch(root), Bounds::EMPTY));
        Self { branches, stamps: vec![1; 3], clock: 1, spare: Vec::new(), holders: Default::default() }
    }

    #[inline(always)]
    pub fn root(&self, of_pages: bool) -> usize {
        self.branches[0].children[usize::from(of_pages)].place()
    }

    /// Gives a piece its box, or takes it out.
    pub(super) fn set(&mut self, piece: Piece, bounds: Option<Bounds>) {
        self.clock += 1;
        let holders = &mut self.holders[usize::from(piece.is_page())];
        super::reach(holders, piece.slot(), NOWHERE);
        let (holder, leaf) = (holders[piece.slot() as usize], Child::of(piece));
        if holder != NOWHERE {
            let (holder, place) = (holder as usize, self.branches[holder as usize].place_of(leaf));
            let room = self.branches[holder].whole();
            if let Some(bounds) = bounds.filter(|bounds| room.holds(bounds.low) && room.holds(bounds.high)) {
                self.branches[holder].set_bounds(place, bounds);
                return self.refit(holder);
            }
            holders_of(&mut self.holders, piece)[piece.slot() as usize] = NOWHERE;
            self.take_out(piece.is_page(), holder, leaf, 0);
        }
        bounds.into_iter().for_each(|bounds| self.insert(piece.is_page(), (leaf, bounds), 0));
    }

    /// Gives every piece a new box, and keeps the branches.
    pub(super) fn refit_all(&mut self, branch: usize, bounds_of: &impl Fn(Piece) -> Bounds) {
        self.clock += 1;
        for place in 0..self.branches[branch].count as usize {
            let child = self.branches[branch].children[place];
            let bounds = if child.is_leaf() {
                bounds_of(child.piece())
            } else {
                self.refit_all(child.place(), bounds_of);
                self.branches[child.place()].whole()
            };
            self.branches[branch].set_bounds(place, bounds);
        }
        self.stamps[branch] = self.clock;
    }

    pub(super) fn for_each_leaf(&self, branch: usize, visit: &mut impl FnMut(Bounds)) {
        for (child, bounds) in self.branches[branch].boxes() {
            if child.is_leaf() { visit(bounds) } else { self.for_each_leaf(child.place(), visit) }
        }
    }

    /// Of a branch that holds leaves, it is 0.
    fn height(&self, branch: usize) -> usize {
        match self.branches[branch].boxes().next() {
            Some((child, _)) if !child.is_leaf() => 1 + self.height(child.place()),
            _ => 0,
        }
    }

    /// Into the branch of that height whose box it enlarges least.
    fn insert(&mut self, of_pages: bool, entry @ (_, bounds): Entry, height: usize) {
        let mut branch = self.root(of_pages);
        for _ in height..self.height(branch) {
            let cost = |&(_, own): &Entry| (size(own.joined(bounds)) - size(own), size(own));
            let costs = self.branches[branch].boxes().map(|entry| (cost(&entry), entry.0));
            branch =
                costs.reduce(|a, b| if b.0 < a.0 { b } else { a }).map_or(branch, |(_, child)| child.place());
        }
        self.add(branch, entry);
    }

    fn add(&mut self, branch: usize, entry: Entry) {
        if (self.branches[branch].count as usize) < FAN {
            self.adopt(branch, entry);
            return self.refit(branch);
        }
        let mut entries = [entry; FAN + 1];
        entries.iter_mut().zip(self.branches[branch].boxes()).for_each(|(to, from)| *to = from);
        let cut = split(&mut entries);
        let mut parent = self.branches[branch].parent as usize;
        if parent == 0 {
            parent = self.new_branch(0);
            self.replace_root(branch, parent);
            self.adopt(parent, (Child::branch(branch), Bounds::EMPTY));
        }
        self.branches[branch] = Branch::under(parent as u32);
        let sibling = self.new_branch(parent);
        for (k, entry) in entries.into_iter().enumerate() {
            self.adopt(if k < cut { branch } else { sibling }, entry);
        }
        self.refit(branch);
        self.add(parent, (Child::branch(sibling), self.branches[sibling].whole()));
    }

    fn take_out(&mut self, of_pages: bool, branch: usize, child: Child, height: usize) {
        let old = self.branches[branch];
        let (parent, others) = (old.parent as usize, old.boxes().filter(|(other, _)| other.0 != child.0));
        if parent != 0 && old.count as usize <= FEWEST {
            self.spare.push(branch as u32);
            self.take_out(of_pages, parent, Child::branch(branch), height + 1);
            others.for_each(|entry| self.insert(of_pages, entry, height));
        } else if parent == 0 && height > 0 && old.count == 2 {
            self.spare.push(branch as u32);
            others.for_each(|(heir, _)| self.replace_root(branch, heir.place()));
            self.refit(self.root(of_pages));
        } else {
            self.branches[branch] = Branch::under(old.parent);
            others.for_each(|(child, bounds)| self.branches[branch].push(child, bounds));
            self.refit(branch);
        }
    }

    fn replace_root(&mut self, old: usize, new: usize) {
        let place = self.branches[0].place_of(Child::branch(old));
        (self.branches[0].children[place], self.branches[new].parent) = (Child::branch(new), 0);
    }

    fn new_branch(&mut self, parent: usize) -> usize {
        let number = self.spare.pop().map_or(self.branches.len(), |number| number as usize);
        if number == self.branches.len() {
            self.branches.reserve_exact(if number < self.branches.capacity() { 0 } else { 1 + number / 8 });
            self.branches.push(Branch::under(0));
            self.stamps.push(0);
        }
        (self.branches[number], self.stamps[number]) = (Branch::under(parent as u32), self.clock);
        number
    }

    fn adopt(&mut self, branch: usize, (child, bounds): Entry) {
        self.branches[branch].push(child, bounds);
        match child.is_leaf() {
            true => {
                holders_of(&mut self.holders, child.piece())[child.piece().slot() as usize] = branch as u32
            }
            false => {
                (self.branches[child.place()].parent, self.stamps[child.place()]) =
                    (branch as u32, self.clock)
            }
        }
    }

    /// Brings the boxes over a branch up to date.
    fn refit(&mut self, mut branch: usize) {
        while branch != 0 {
            let (parent, whole) = (self.branches[branch].parent as usize, self.branches[branch].whole());
            let place = self.branches[parent].place_of(Child::branch(branch));
            self.branches[parent].set_bounds(place, whole);
            (self.stamps[branch], branch) = (self.clock, parent);
        }
        self.stamps[0] = self.clock;
    }
}

fn holders_of(holders: &mut [Vec<u32>; 2], piece: Piece) -> &mut [u32] {
    &mut holders[usize::from(piece.is_page())]
}

/// Its perimeter counts a little, so that parts in a row, which have no area, are kept in order too.
fn size(bounds: Bounds) -> f32 {
    bounds.exposure() + bounds.size().length_squared() / 16.0
}

/// Sorts the entries along the axis that parts them best, and returns where to cut them.
fn split(entries: &mut [Entry; FAN + 1]) -> usize {
    let around =
        |entries: &[Entry]| size(entries.iter().fold(Bounds::EMPTY, |all, entry| all.joined(entry.1)));
    let middle = |&(_, Bounds { low, high }): &Entry| -> Vec3A { low + high };
    let mut best = (f32::INFINITY, *entries, FEWEST);
    for axis in [0, 2, 1] {
        entries.sort_by(|a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
        for cut in FEWEST..=entries.len() - FEWEST {
            let cost = around(&entries[..cut]) + around(&entries[cut..]);
            best = if cost < best.0 { (cost, *entries, cut) } else { best };
        }
    }
    *entries = best.1;
    best.2
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    /// Returns the leaves under a branch.
    fn checked(tree: &RTree, branch: usize, height: usize) -> Vec<(u32, Vec3A)> {
        let own = &tree.branches[branch];
        assert!(own.parent == 0 || own.count as usize >= FEWEST);
        let under = |(child, bounds): Entry| {
            assert_eq!(child.is_leaf(), height == 0);
            if child.is_leaf() {
                return vec![(child.piece().slot(), bounds.low)];
            }
            let inner = &tree.branches[child.place()];
            assert_eq!(
                (inner.parent, inner.whole().low, inner.whole().high),
                (branch as u32, bounds.low, bounds.high)
            );
            assert!(tree.stamps[child.place()] <= tree.stamps[branch]);
            checked(tree, child.place(), height - 1)
        };
        own.boxes().flat_map(under).collect()
    }

    #[test]
    fn stays_balanced_and_tight_as_boxes_come_move_and_go() {
        let (mut tree, mut random, mut lows) = (RTree::new(), Random(1), vec![None; 700]);
        for turn in 0..30_000 {
            let (slot, low) = (random.bits() % 700, Vec3A::from([(); 3].map(|()| 100.0 * random.unit())));
            let low = Some(low).filter(|_| turn / 7500 % 2 == 0 && !random.bits().is_multiple_of(8));
            tree.set(Piece::part(slot), low.map(|low| Bounds { low, high: low + 3.0 }));
            lows[slot as usize] = low;
            if turn % 97 == 0 {
                let mut found = checked(&tree, tree.root(false), tree.height(tree.root(false)));
                found.sort_by_key(|&(slot, _)| slot);
                assert_eq!(
                    found,
                    Vec::from_iter((0..).zip(&lows).filter_map(|(slot, low)| Some((slot, (*low)?))))
                );
            }
        }
        assert!(tree.branches.len() < 300);
    }
}
