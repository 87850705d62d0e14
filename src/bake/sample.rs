//! The source's height at each baked vertex.

use std::sync::Mutex;

use super::lattice::{Lattice, Patch, Ruler, Window};
use super::source::{Kind, Source};
use crate::base::{Result, TINY, into_inner, lock};
use crate::ground::TriMesh;
use crate::kernel::arithmetic::flush;
use crate::kernel::column::height_at;
use crate::kernel::lanes::{Kernel, Lanes, MAX_WIDTH};
use crate::kernel::vector::Vector;
use crate::query::{Height, Processor, Report};
use crate::terrain::Terrain;
use crate::terrain::verify::Verify;

/// Long enough for a GPU to overlap its transfers.
const BATCH: usize = 3 << 19;

/// When the boxes of a block's triangles cover it more often than this, searching for each sample is cheaper.
const MOST_OVERDRAW: usize = 32;

/// The bits of [`Terrain::heights`], with NaN for a miss. `probes` has the lines at which to ask.
pub(super) fn sample(
    terrain: &Terrain,
    source: &Source,
    probes: &Lattice,
    window: Window,
) -> Result<(Patch, Report)> {
    let (mut samples, backend) = (Patch::new(window)?, terrain.backend());
    let point = |window: Window, index: usize| probes.point(window.sample(index)).as_vec2().to_array();
    let value = |height: Height| height.get().unwrap_or(f32::NAN);

    if let Kind::Mesh { mesh, boxes, .. } = &source.kind
        && terrain.ground().limit_tolerance() == 0.0
        && backend.processor() == Processor::Cpu
        && backend.verify == Verify::Off
    {
        let samples = Mutex::new(samples);
        source.for_each_block(probes, window, |block| {
            let (window, mut values) = (block.window.within(window), Vec::new());
            let rulers = probes.lines_of(window).map(Ruler::new);
            backend.cpu.isa.run(Raster {
                mesh,
                boxes,
                triangles: block.triangles,
                rulers,
                heights: &mut values,
            });
            if values.is_empty() {
                values.extend((0..window.count()).map(|index| value(terrain.height(point(window, index)))));
            }
            lock(&samples).merge(&Patch { window, values }, |_, height| height);
        });
        return Ok((into_inner(samples), Report::default()));
    }

    let (mut report, mut points, mut heights) = (Report::default(), Vec::new(), Vec::new());
    for (start, values) in (0..).step_by(BATCH).zip(samples.values.chunks_mut(BATCH)) {
        points.clear();
        points.extend((start..start + values.len()).map(|index| point(window, index)));
        heights.resize(values.len(), Height::default());
        report.absorb(terrain.heights(&points, &mut heights)?, start as u64);
        values.iter_mut().zip(&heights).for_each(|(sample, &height)| *sample = value(height));
    }
    Ok((samples, report))
}

/// The drop kernel turned inside out: one triangle against many samples, with no search. The arithmetic is the
/// kernel's own, and the highest triangle wins in any order, so the bits are the same.
struct Raster<'a> {
    mesh: &'a TriMesh,
    boxes: &'a [[f32; 4]],
    triangles: &'a [u32],
    rulers: [Ruler<'a>; 2],
    /// Left empty if there is too much overdraw.
    heights: &'a mut Vec<f32>,
}

impl Kernel for Raster<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { mesh, boxes, triangles, rulers, heights } = self;
        let [width, depth] = rulers.map(|ruler| ruler.lines.len());
        // Rows are interleaved in pairs, because small triangles fill a wide vector better that way. A vector may run
        // past the triangle's box or the end of a row: a triangle covers what it covers, so no lane needs a mask.
        let (stride, pairs) = (2 * width + MAX_WIDTH, depth.div_ceil(2));
        let line = |k: usize, index: usize| rulers[k].lines[index.min(rulers[k].lines.len() - 1)] as f32;
        let across: Vec<_> = (0..stride).map(|at| line(0, at / 2)).collect();
        let down: Vec<[f32; MAX_WIDTH + 1]> =
            (0..pairs).map(|pair| std::array::from_fn(|at| line(1, 2 * pair + at % 2))).collect();
        let (mut tops, mut budget) = (vec![f32::MIN; stride * pairs], MOST_OVERDRAW * width * depth);

        for &triangle in triangles {
            let (corners, [x0, z0, x1, z1]) = (mesh.corners(triangle), boxes[triangle as usize]);
            let tiny = f64::from(TINY);
            let columns = rulers[0].between(f64::from(x0) - tiny, f64::from(x1) + tiny);
            let rows = rulers[1].between(f64::from(z0) - tiny, f64::from(z1) + tiny);
            let Some(left) = budget.checked_sub(columns.len() * rows.len()) else { return };
            budget = left;
            for at in (2 * columns.start..2 * columns.end).step_by(L::WIDTH) {
                let x = L::load(&across[at..]);
                for pair in rows.start / 2..rows.end.div_ceil(2) {
                    let (z, top) = (L::load(&down[pair][at % 2..]), &mut tops[pair * stride + at..]);
                    height_on(corners, x, z).max(L::load(top)).store(top);
                }
            }
        }
        for row in 0..depth {
            let tops = tops[row / 2 * stride..].as_chunks::<2>().0[..width].iter().map(|pair| pair[row % 2]);
            heights.extend(tops.map(|top| if top == f32::MIN { f32::NAN } else { top }));
        }
    }
}

/// `f32::MIN` where the triangle does not cover the point.
#[inline(always)]
fn height_on<L: Lanes>([a, b, c]: [[f32; 3]; 3], x: L, z: L) -> L {
    let (corners, missed) = ([Vector::splat(a), Vector::splat(b), Vector::splat(c)], L::splat(f32::MIN));
    let Some((is_covered, height)) = height_at(corners, [flush(x), flush(z)]) else { return missed };
    L::select(is_covered, height, missed)
}
