//! Which way a particle's step goes in a world: as over a grid where only tiles are near, and as over still ground unless
//! something near has moved. That choice is part of the definition, so it is made by comparisons alone.

use super::arithmetic::flush;
use super::carry::Moving;
use super::collide::collide;
use super::glide::{Glider, OVERHANG, glide};
use super::grid::{self, Grid};
use super::lanes::Isa;
use super::step::{Outcome, Watch};
use super::vector::Vector;
use super::world_tree::WorldTree;
use crate::ground::world::Lattice;
use crate::index::Child;
use crate::query::{Collision, Particle};

/// A step and its skins keep within this many strides of its start, however it is turned.
pub(crate) const REACH: f32 = 2.0;

/// What lies within reach of a step.
#[derive(Clone, Copy, Default)]
struct Company {
    /// Anything but the pages of its own lattice.
    has_others: bool,
    has_moved: bool,
}

/// Without `may_glide`, that has been tried.
pub(crate) fn collide_in_world(
    tree: &WorldTree,
    particle: &Particle,
    rule: Collision,
    may_glide: bool,
    watch: Watch,
) -> Option<Outcome> {
    let [previous, position, velocity] =
        [particle.previous, particle.position, particle.velocity].map(Vector);
    let start = previous.flushed();
    let home = home_of(tree, start);
    let stride = (position.flushed() - start).largest_magnitude() + flush(rule.radius);
    let reach = Vector([stride * REACH + home.map_or(0.0, |(_, lattice)| overhang(lattice)); 3]);
    let company = company(tree, home.map(|(number, _)| number), [start - reach, start + reach]);
    if let Some((_, lattice)) = home.filter(|_| may_glide && !company.has_others) {
        let glided = glide(
            Grid::paged(&lattice.field),
            None,
            Glider { previous, position, velocity, radius: rule.radius },
            rule,
        );
        if glided.is_settled {
            return glided.is_changed.then(|| glided.outcome(0));
        }
    }
    let last = WorldTree { is_last: true, ..*tree };
    let frame_rate = tree.contents.frame_rate.filter(|_| company.has_moved);
    collide(tree, frame_rate.map(|frame_rate| Moving { last: &last, frame_rate }), particle, rule, watch)
}

/// The first lattice that spans a position.
fn home_of<'a>(tree: &WorldTree<'a>, Vector([x, _, z]): Vector<f32>) -> Option<(u32, &'a Lattice)> {
    tree.lattices().find(|(_, lattice)| grid::is_inside(Grid::paged(&lattice.field), [x, z]))
}

#[inline]
pub(crate) fn overhang(lattice: &Lattice) -> f32 {
    lattice.field.axes[0].spacing.max(lattice.field.axes[1].spacing) * OVERHANG
}

fn company(tree: &WorldTree, home: Option<u32>, reach @ [low, high]: [Vector<f32>; 2]) -> Company {
    let (mut company, index) = (Company::default(), tree.index);
    if tree.isa == Isa::SCALAR || index.occupancy.may_touch([0, 2].map(|k| [low.0[k], high.0[k]])) {
        gather(tree, index.tree.root(false), home, reach, &mut company);
    }
    if tree.contents.lattices.count() > 1 && !company.has_others {
        gather(tree, index.tree.root(true), home, reach, &mut company);
    }
    company
}

fn gather(
    tree: &WorldTree,
    branch: usize,
    home: Option<u32>,
    reach: [Vector<f32>; 2],
    company: &mut Company,
) {
    for child in tree.index.tree.branches[branch].touching(reach.map(|corner| corner.0)) {
        match Child::is_leaf(child).then(|| child.piece()) {
            None => gather(tree, child.place(), home, reach, company),
            Some(piece) if !tree.has(piece) => {}
            Some(piece) if piece.is_page() => {
                company.has_others |= Some(tree.contents.pages[piece.slot()].lattice) != home
            }
            Some(piece) => {
                company.has_others = true;
                company.has_moved |= tree.contents.parts[piece.slot()].last().is_some();
            }
        }
    }
}
