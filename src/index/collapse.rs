//! Turns a binary tree into the eight-wide one whose branches have the least area (Ylitie, Karras and Laine, 2017).

use super::bounds::Bounds;
use super::bvh::{Branch, Child};
use super::{FAN, MAX_DEPTH};
use crate::base::huge_pages;

/// A branch can always take in three levels.
pub(super) const MAX_HEIGHT: u32 = 3 * MAX_DEPTH as u32;

pub(super) struct Binary {
    bounds: Bounds,
    height: u32,
    /// The least area of the branches that it needs, if it is given 1, 2, … places in a branch.
    costs: [f32; FAN - 1],
    content: Content,
}

enum Content {
    Leaf(Child),
    Halves(Box<[Binary; 2]>),
}

impl Binary {
    pub fn leaf(bounds: Bounds, leaf: Child) -> Self {
        Self { bounds, height: 0, costs: [0.0; _], content: Content::Leaf(leaf) }
    }

    pub fn fork(bounds: Bounds, halves: [Self; 2]) -> Self {
        let mut costs = [bounds.exposure() + shared(&halves, FAN).0; FAN - 1];
        for places in 2..FAN {
            costs[places - 1] = shared(&halves, places).0.min(costs[0]);
        }
        let height = 1 + halves[0].height.max(halves[1].height);
        Self { bounds, height, costs, content: Content::Halves(halves.into()) }
    }

    /// The branches, level after level from the root, and where each level ends.
    pub fn collapse(&self) -> (Vec<Branch>, Vec<u32>) {
        let (mut sources, mut children, mut level_ends) = (vec![(self, 0)], Vec::new(), Vec::new());
        while children.len() < FAN * sources.len() {
            let room_below = MAX_HEIGHT - 3 * (level_ends.len() as u32 + 1);
            level_ends.push(sources.len() as u32);
            for number in children.len() / FAN..sources.len() {
                let (source, first) = (sources[number].0, children.len());
                source.spread(FAN, source.height > room_below, &mut children);
                let inner = children[first..].iter().filter(|child| child.height > 0);
                sources.extend(inner.map(|&child| (child, number as u32)));
                children.resize(first + FAN, &NOTHING);
            }
        }

        let (mut branches, mut next) = (huge_pages::with_capacity(sources.len()), 0);
        for (&(_, parent), children) in sources.iter().zip(children.chunks(FAN)) {
            let mut branch = Branch::under(parent);
            for child in children.iter().take_while(|child| !std::ptr::eq(**child, &NOTHING)) {
                next += usize::from(child.height > 0);
                let content =
                    if let Content::Leaf(leaf) = child.content { leaf } else { Child::branch(next) };
                branch.push(content, child.bounds);
            }
            branches.push(branch);
        }
        (branches, level_ends)
    }

    /// Lists the nodes that fill its places. If it is too tall they are shared evenly, whatever that costs.
    fn spread<'a>(&'a self, places: usize, is_too_tall: bool, nodes: &mut Vec<&'a Self>) {
        let pays = || places == FAN || is_too_tall || self.costs[places - 1] < self.costs[0];
        match &self.content {
            Content::Halves(halves) if places > 1 && pays() => {
                let earlier = if is_too_tall { places / 2 } else { shared(halves, places).1 };
                halves[0].spread(earlier, is_too_tall, nodes);
                halves[1].spread(places - earlier, is_too_tall, nodes);
            }
            _ => nodes.push(self),
        }
    }
}

static NOTHING: Binary =
    Binary { bounds: Bounds::EMPTY, height: 0, costs: [0.0; _], content: Content::Leaf(Child::ROOT) };

/// The least cost of two halves that share some places, and how many the earlier one takes then.
#[inline]
fn shared([earlier, later]: &[Binary; 2], places: usize) -> (f32, usize) {
    let cost = |taken: usize| (earlier.costs[taken - 1] + later.costs[places - taken - 1], taken);
    (2..places)
        .map(cost)
        .fold(cost(1), |best, next| std::hint::select_unpredictable(next.0 < best.0, next, best))
}
