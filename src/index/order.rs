//! Sorts triangles so that each run of 8, 64, 512, … lies close together.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::{EMPTY, widened};
use crate::ground::TriMesh;

/// How many triangles of a group choose its cut.
const VOTERS: usize = 32;

/// Height counts for less in a cut, since most searches come from above and slopes overlap when cut by height.
const UPRIGHT: f32 = 0.25;

#[derive(Clone, Copy)]
struct Item {
    /// The low and high ends of the triangle's box along x, z and y.
    ends: [f32; 6],
    triangle: u32,
}

pub(super) fn spatial_order(mesh: &TriMesh) -> Vec<u32> {
    let item = |triangle| {
        let [a, b, c] = mesh.corners(triangle);
        let [x, y, z] = [0, 1, 2].map(|k| widened(widened([a[k]; 2], [b[k]; 2]), [c[k]; 2]));
        Item { ends: [x[0], x[1], z[0], z[1], UPRIGHT * y[0], UPRIGHT * y[1]], triangle }
    };
    let mut items: Vec<_> = (0..mesh.triangles().len() as u32).map(item).collect();
    split(&mut items);
    items.iter().map(|item| item.triangle).collect()
}

/// Cuts by whichever end of the boxes varies most. Unlike a cut by centres, that also parts large from small.
fn split(items: &mut [Item]) {
    if items.len() <= super::FAN {
        return;
    }
    let mut ranges = [EMPTY; 6];
    for item in items.iter().step_by((items.len() / VOTERS) | 1) {
        for (range, end) in ranges.iter_mut().zip(item.ends) {
            *range = widened(*range, [end; 2]);
        }
    }
    let spread = |end: usize| ranges[end][1] - ranges[end][0];
    let end = (1..6).fold(0, |widest, end| if spread(end) > spread(widest) { end } else { widest });

    // The earlier part is a power of two, so that it fills whole nodes.
    let middle = items.len().next_power_of_two() / 2;
    items.select_nth_unstable_by(middle, |a, b| {
        if a.ends[end] < b.ends[end] {
            Less
        } else if a.ends[end] > b.ends[end] {
            Greater
        } else {
            Equal
        }
    });
    let (earlier, later) = items.split_at_mut(middle);
    split(earlier);
    split(later);
}
