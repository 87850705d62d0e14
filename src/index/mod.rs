//! What lets a search skip most of the ground. It only culls, so it never changes an answer.
//!
//! Both trees have up to eight children to a node and eight triangles to a leaf, so that one vector tests them all.

mod bins;
mod bounds;
mod bvh;
mod collapse;
mod footprint;
mod mesh;
mod pyramid;
mod refit;
mod rings;
mod skyline;
mod slabs;
mod split;
mod world;

pub(crate) use bins::{BORROWS, Bins, CROWDED, DEPTHS, Entry, MOST_ENTRIES, STEPS};
pub(crate) use bvh::{Branch, Bvh, Child, Triangle};
pub(crate) use mesh::MeshIndex;
pub(crate) use pyramid::Pyramid;
pub(crate) use skyline::Skyline;
pub(crate) use world::{IndexedForm, Occupancy, PAGE_TIERS, PagePyramid, WorldIndex};

/// The most children in a node, and triangles in a leaf.
pub(crate) const FAN: usize = 8;

/// The most levels above the leaves, in either tree.
pub(crate) const MAX_DEPTH: usize = 16;

/// One value for each child or triangle.
pub(crate) type Row = [f32; FAN];

/// A range that holds nothing, and that any other swallows.
const EMPTY: [f32; 2] = [4e9, -4e9];

/// From the least of `low` to the greatest of `high`.
fn merged(low: &Row, high: &Row) -> [f32; 2] {
    low.iter().zip(high).fold(EMPTY, |range, (&low, &high)| widened(range, [low, high]))
}

/// NaN in `other` is passed over.
#[inline]
fn widened([low, high]: [f32; 2], other: [f32; 2]) -> [f32; 2] {
    [if other[0] < low { other[0] } else { low }, if other[1] > high { other[1] } else { high }]
}
