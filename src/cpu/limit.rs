//! Projects the lattices of edges and patches onto the limit surface, a row at a time.
//!
//! Positions and tangents treat x, y and z alike, so they are worked out on rows of coordinates just as those lie. Only
//! the normal needs a vector for each axis.

use std::ops::Range;

use super::owners::Owners;
use super::tiles::{Level, SPAN};
use crate::ground::cage::{Line, NONE, Step};
use crate::kernel::lanes::{Kernel, Lanes, MAX_WIDTH, Pack, Point, Points, prefetch};
use crate::kernel::subdivide::{limit_point, limit_tangents, unit_normal};

/// The points of a span, and room for the last one's copy to overhang.
type Row = [[f32; 3]; SPAN + 2];

/// How many points ahead the cache is asked for.
const AHEAD: usize = 256;

/// Positions and normals.
type Limits<'a> = (&'a mut [[f32; 3]], &'a mut [[f32; 3]]);

/// Writes the points inside some edges, or inside some patches.
pub(super) struct Limit<'a> {
    pub level: Level<'a>,
    pub are_edges: bool,
    pub owners: Owners<Limits<'a>>,
}

impl Kernel for Limit<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (level @ Level { lattice, step, .. }, (owners, each, mut output)) =
            (self.level, self.owners.into_parts());
        let (mut rows, inside): ([Row; SPAN + 1], _) = ([[[0.0; 3]; _]; _], lattice.cells as usize - 1);
        for (start, owner) in (0..).step_by(each).zip(owners) {
            // The last span is a point short of whole vectors. It goes first, as it writes over the start of the next row.
            for span in level.spans().rev() {
                let (at, count) = (start + span.start, span.len() - 1);
                if self.are_edges {
                    for k in 0..3 {
                        copy_row(level.old, lattice.across(owner, k), &span, &mut rows[k as usize]);
                    }
                    let is_boundary = lattice.base.edges[owner as usize][1] == NONE;
                    project_row::<L>(&rows, is_boundary, count, at, &mut output);
                    sharpen_row(&rows[1], step, owner, span.start, &mut output.0[at..][..count]);
                    continue;
                }
                let frame = lattice.frame(owner);
                for down in level.spans() {
                    for (j, row) in (down.start..=down.end).zip(&mut rows) {
                        copy_row(level.old, frame.line(j as u32), &span, row);
                    }
                    for j in 0..down.len() - 1 {
                        project_row::<L>(
                            &rows[j..],
                            false,
                            count,
                            at + (down.start + j) * inside,
                            &mut output,
                        );
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn copy_row(old: &[[f32; 3]], line: Line, span: &Range<usize>, row: &mut Row) {
    let (first, cells) = (span.start as u32, span.len().min(SPAN));
    row[0] = old[line.at(first) as usize];
    match old.get(line.inside(first + 1) as usize..).and_then(<[_]>::first_chunk::<{ SPAN - 1 }>) {
        Some(run) if line.is_run() => {
            prefetch(run, AHEAD, SPAN - 1);
            row[1..SPAN].copy_from_slice(run);
        }
        _ => {
            for (k, along) in (1..cells).zip(first + 1..) {
                let point = &old.as_flattened()[3 * line.inside(along) as usize..][..4];
                row.as_flattened_mut()[3 * k..][..4].copy_from_slice(point);
            }
        }
    }
    row[cells] = old[line.at(span.end as u32) as usize];
}

/// Writes the `count` inner points of the second row from `at` on, and may write anything to the rest of a vector.
#[inline(always)]
fn project_row<L: Lanes>(
    rows: &[Row],
    is_boundary: bool,
    count: usize,
    at: usize,
    (positions, normals): &mut Limits,
) {
    let rows = [rows[0].as_flattened(), rows[1].as_flattened(), rows[2].as_flattened()];
    prefetch(positions, at + AHEAD, SPAN - 1);
    prefetch(normals, at + AHEAD, SPAN - 1);
    for first in (0..count.min(SPAN - 1)).step_by(L::WIDTH) {
        let [mut points, mut along, mut across, mut units] = [[[0.0; 3]; MAX_WIDTH]; 4];
        for word in [0, L::WIDTH, 2 * L::WIDTH] {
            let from = 3 * first + word;
            let window =
                [neighbours::<L>(rows[0], from), neighbours(rows[1], from), neighbours(rows[2], from)];
            limit_point(window, false).flush().0.store(&mut points.as_flattened_mut()[word..]);
            let tangents = limit_tangents(window, is_boundary);
            tangents[0].0.store(&mut along.as_flattened_mut()[word..]);
            tangents[1].0.store(&mut across.as_flattened_mut()[word..]);
        }
        L::store_triples(unit_normal(L::load_triples(&along), L::load_triples(&across)), &mut units);
        for (to, from) in [(&mut positions[at + first..], &points), (&mut normals[at + first..], &units)] {
            match to.get_mut(..L::WIDTH) {
                Some(to) => to.copy_from_slice(&from[..L::WIDTH]),
                None => to.iter_mut().zip(*from).for_each(|(to, from)| *to = from),
            }
        }
    }
}

/// Some coordinates, and the same ones of the next two points.
#[inline(always)]
fn neighbours<L: Lanes>(row: &[f32], from: usize) -> [Pack<L>; 3] {
    [Pack(L::load(&row[from..])), Pack(L::load(&row[from + 3..])), Pack(L::load(&row[from + 6..]))]
}

/// Moves the points of an edge that lie on a crease. The first of `positions` is number `first` inside the edge.
#[inline(always)]
fn sharpen_row(row: &Row, step: &Step, edge: u32, first: usize, positions: &mut [[f32; 3]]) {
    if step.edge_rules[edge as usize] == Step::SMOOTH {
        return;
    }
    for ((index, position), three) in (first as u32..).zip(positions).zip(row.windows(3)) {
        if step.share(edge, index) != 0.0 {
            *position = limit_point([[0, 1, 2].map(|k| Point::load(&three[k])); 3], true).flush().to_array();
        }
    }
}
