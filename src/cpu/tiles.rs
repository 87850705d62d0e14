//! Refines the lattices of edges and patches a tile at a time, so that each point is loaded and each face point computed
//! once. A vector holds the same point of several edges or patches, each in its own *slot*.

use std::ops::Range;

use bytemuck::Zeroable;

use super::owners::Owners;
use crate::ground::cage::{Lattice, Line, Step};
use crate::kernel::lanes::{Kernel, Lanes, MAX_POINTS, Pack, Point, Points, prefetch, unpack};
use crate::kernel::subdivide::*;

/// The most cells along a tile. A larger tile leaves the cache, and a smaller one overlaps its neighbours more.
pub(super) const SPAN: usize = 17;

type Row<P> = [P; SPAN + 1];

/// The old points, the face points and the new points of one tile.
#[derive(Zeroable)]
struct Tile<P> {
    rows: [Row<P>; SPAN + 1],
    faces: [Row<P>; SPAN],
    new: [P; (2 * SPAN - 1) * (2 * SPAN - 1)],
}

/// One pose of the level that is read.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub lattice: Lattice<'a>,
    /// With at least one point to spare at the end.
    pub old: &'a [[f32; 3]],
    pub step: &'a Step,
}

/// Writes the points inside some edges, or inside some patches.
pub(super) struct Refine<'a> {
    pub level: Level<'a>,
    pub are_edges: bool,
    pub owners: Owners<&'a mut [[f32; 3]]>,
}

impl Kernel for Refine<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        if const { L::WIDTH > 4 } { self.with::<Pack<L>>() } else { self.with::<Point>() }
    }
}

impl Refine<'_> {
    #[inline(always)]
    fn with<P: Points>(self) {
        let mut tile = Tile::<P>::zeroed();
        // A constant size lets the compiler unroll the loops of small lattices, which are mostly overhead.
        macro_rules! with_cells {
            ($cells:expr) => {{
                let level = Level { lattice: Lattice { cells: $cells, ..self.level.lattice }, ..self.level };
                if self.are_edges {
                    level.refine_edges(self.owners, &mut tile)
                } else {
                    level.refine_patches(self.owners, &mut tile)
                }
            }};
        }
        match self.level.lattice.cells {
            1 => with_cells!(1),
            2 => with_cells!(2),
            4 => with_cells!(4),
            8 => with_cells!(8),
            cells => with_cells!(cells),
        }
    }
}

impl Level<'_> {
    /// Ranges of cells that overlap by one, so that every inner point is strictly inside one of them.
    #[inline(always)]
    pub fn spans(self) -> impl DoubleEndedIterator<Item = Range<usize>> {
        let cells = self.lattice.cells as usize;
        (0..cells.div_ceil(SPAN - 1)).map(move |nth| nth * (SPAN - 1)..cells.min(nth * (SPAN - 1) + SPAN))
    }

    #[inline(always)]
    fn load<P: Points>(self, row: &mut Row<P>, slot: usize, span: &Range<usize>, line: Line) {
        // One load for a point, which takes in the next one's x.
        let point =
            |index: u32| self.old.as_flattened()[3 * index as usize..3 * index as usize + 4].as_chunks().0[0];
        let (first, cells) = (span.start as u32, (span.end - span.start).min(SPAN));
        *row[0].slot(slot) = point(line.at(first));
        if line.is_run() && cells > 2 {
            let run = &self.old.as_flattened()[3 * line.inside(first + 1) as usize..][..3 * cells - 2];
            for k in 1..cells {
                *row[k].slot(slot) = run[3 * (k - 1)..].as_chunks().0[0];
            }
        } else {
            for (along, points) in (first + 1..).zip(&mut row[1..cells]) {
                *points.slot(slot) = point(line.inside(along));
            }
        }
        *row[cells].slot(slot) = point(line.at(span.end as u32));
    }

    #[inline(always)]
    fn load_edge<P: Points>(
        self,
        [above, row, below]: [&mut Row<P>; 3],
        slot: usize,
        span: &Range<usize>,
        edge: u32,
    ) {
        self.load(above, slot, span, self.lattice.across(edge, 0));
        self.load(row, slot, span, self.lattice.across(edge, 1));
        self.load(below, slot, span, self.lattice.across(edge, 2));
    }

    #[inline(always)]
    fn refine_edges<P: Points>(self, owners: Owners<&mut [[f32; 3]]>, tile: &mut Tile<P>) {
        let (edges, inside, output) = owners.into_parts();
        let Tile { rows: [above, row, below, ..], faces: [upper, lower, ..], new } = tile;
        for (group, count) in ByRule::new(self.step, edges.clone(), P::COUNT) {
            let group = &group[..count.min(P::COUNT)];
            for span in self.spans() {
                for (slot, &edge) in group.iter().enumerate() {
                    self.load_edge([above, row, below], slot, &span, edge);
                }
                let cells = (span.end - span.start).min(SPAN);
                face_row(above, row, upper, cells);
                face_row(row, below, lower, cells);
                let (rows, faces, new) = ([&*above, row, below], [&*upper, lower], &mut new[..2 * cells - 1]);
                match self.step.edge_rules[group[0] as usize] {
                    // A constant share lets the compiler drop the other rule.
                    Step::SMOOTH => old_row(rows, faces, |_| 0.0, new),
                    _ => {
                        old_row(rows, faces, |k| self.step.share(group[0], (2 * span.start + k) as u32), new)
                    }
                }
                for (slot, &edge) in group.iter().enumerate() {
                    unpack(new, slot, &mut output[(edge - edges.start) as usize * inside + 2 * span.start..]);
                }
            }
        }
    }

    #[inline(always)]
    fn refine_patches<P: Points>(self, owners: Owners<&mut [[f32; 3]]>, tile: &mut Tile<P>) {
        let ((patches, each, output), Tile { rows, faces, new }) = (owners.into_parts(), tile);
        let inside = 2 * self.lattice.cells as usize - 1;
        for (first, output) in patches.step_by(P::COUNT).zip(output.chunks_mut(P::COUNT * each)) {
            for down in self.spans() {
                for span in self.spans() {
                    let [cells, depth] = [&span, &down].map(|span| (span.end - span.start).min(SPAN));
                    for slot in (0..P::COUNT).take_while(|slot| slot * each < output.len()) {
                        let frame = self.lattice.frame(first + slot as u32);
                        for (j, row) in (down.start as u32..).zip(&mut rows[..=depth]) {
                            self.load(row, slot, &span, frame.line(j));
                        }
                    }
                    let width = 2 * cells - 1;
                    let corner = 2 * (down.start * inside + span.start);
                    for j in 0..depth {
                        // The output comes in one burst, which would wait for each line in turn.
                        for slot in 0..P::COUNT {
                            prefetch(output, slot * each + corner + 2 * j * inside, width);
                            prefetch(output, slot * each + corner + (2 * j + 1) * inside, width);
                        }
                        face_row(&rows[j], &rows[j + 1], &mut faces[j], cells);
                        if j > 0 {
                            let (rows, faces) =
                                ([&rows[j - 1], &rows[j], &rows[j + 1]], [&faces[j - 1], &faces[j]]);
                            old_row(rows, faces, |_| 0.0, &mut new[(2 * j - 1) * width..][..width]);
                        }
                        new_row([&rows[j], &rows[j + 1]], &faces[j], &mut new[2 * j * width..][..width]);
                    }
                    // A tile that spans its patch is one run of the output.
                    let new = &new[..width * (2 * depth - 1)];
                    for (slot, output) in (0..P::COUNT).zip(output.chunks_mut(each)) {
                        for (j, run) in
                            new.chunks(if width == inside { new.len() } else { width }).enumerate()
                        {
                            unpack(run, slot, &mut output[corner + j * inside..]);
                        }
                    }
                }
            }
        }
    }
}

/// Groups edges that have one rule. A semi-sharp edge has a rule of its own.
struct ByRule<'a> {
    step: &'a Step,
    edges: Range<u32>,
    size: usize,
    /// The smooth and the sharp ones.
    waiting: [([u32; MAX_POINTS], usize); 2],
}

impl<'a> ByRule<'a> {
    fn new(step: &'a Step, edges: Range<u32>, size: usize) -> Self {
        Self { step, edges, size, waiting: Default::default() }
    }
}

impl Iterator for ByRule<'_> {
    type Item = ([u32; MAX_POINTS], usize);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        for edge in &mut self.edges {
            let kind = Step::SMOOTH - self.step.edge_rules[edge as usize];
            let Some((group, count)) = self.waiting.get_mut(kind as usize) else {
                return Some(([edge; _], 1));
            };
            group[*count % MAX_POINTS] = edge;
            *count += 1;
            if *count == self.size {
                return Some((*group, std::mem::take(count)));
            }
        }
        self.waiting.iter_mut().find(|(_, count)| *count > 0).map(std::mem::take)
    }
}

#[inline(always)]
fn face_row<P: Points>(above: &Row<P>, below: &Row<P>, faces: &mut Row<P>, cells: usize) {
    for i in 0..cells {
        faces[i] = mean(above[i], above[i + 1], below[i], below[i + 1]);
    }
}

/// The row between two old ones: face points, and edge points between them.
#[inline(always)]
fn new_row<P: Points>([above, below]: [&Row<P>; 2], faces: &Row<P>, new: &mut [P]) {
    new[0] = faces[0].flush();
    for (i, [edge, face]) in (1..SPAN).zip(new[1..].as_chunks_mut().0) {
        *edge = mean(above[i], below[i], faces[i - 1], faces[i]).flush();
        *face = faces[i].flush();
    }
}

/// What an old row becomes: edge points, and vertex points between them.
#[inline(always)]
fn old_row<P: Points>(rows: [&Row<P>; 3], faces: [&Row<P>; 2], share: impl Fn(usize) -> f32, new: &mut [P]) {
    let ([above, row, below], [upper, lower]) = (rows, faces);
    new[0] = edge_point(row, faces, 0, share(0));
    for (i, [vertex, edge]) in (1..SPAN).zip(new[1..].as_chunks_mut().0) {
        let neighbours = mean(row[i - 1], row[i + 1], above[i], below[i]);
        let smooth = vertex_point(row[i], neighbours, mean(upper[i - 1], upper[i], lower[i - 1], lower[i]));
        *vertex = sharpen(smooth, crease_point(row[i - 1], row[i], row[i + 1]), share(2 * i - 1)).flush();
        *edge = edge_point(row, faces, i, share(2 * i));
    }
}

#[inline(always)]
fn edge_point<P: Points>(row: &Row<P>, [upper, lower]: [&Row<P>; 2], i: usize, share: f32) -> P {
    sharpen(mean(row[i], row[i + 1], upper[i], lower[i]), middle(row[i], row[i + 1]), share).flush()
}
