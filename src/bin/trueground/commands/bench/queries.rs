//! Times heights and casts on every path.

use std::collections::VecDeque;

use anyhow::Result;
use bytemuck::Pod;
use serde_json::Value;
use trueground::{Backend, Ground, Height, Processor, Segment, Terrain, Verify};

use super::baseline::Baseline;
use super::level::Level;
use super::query::{DEPTH, Query};
use super::results::{Path, Row, Series};
use super::timing::timed;
use super::{Bench, resident, workload};
use crate::failure::Disagreement;

/// Small batches are repeated on further queries, up to this many in all, so that the clock can see them.
const LEAST_TIMED: usize = 1 << 12;

impl Bench {
    pub(super) fn terrain(&mut self, ground: &Ground, name: Value) -> Result<()> {
        let is_grid = matches!(ground, Ground::Grid(_));
        let kind = match ground {
            Ground::Grid(_) => "grid",
            Ground::World(_) => "world",
            _ => "mesh",
        };
        let terrains = self.terrains(ground, &format!("the {kind} {name}"))?;
        let judge = Terrain::new(ground.clone(), &Backend::cpu().with_verify(Verify::Sample))?;
        let (most, bounds) = (self.effort.batches[self.effort.batches.len() - 1], ground.bounds());
        for (pattern, is_coherent) in [("random", false), ("coherent", true)] {
            let series = |job| Series { job, terrain: name.clone(), pattern };
            // Much of a level's box is empty, and a miss is quick.
            if !is_grid && name.is_string() && !is_coherent {
                self.level(&name, &terrains, &judge)?;
                continue;
            }
            let points = workload::points(bounds, most, is_coherent);
            let expected = self.queries(
                &series(if is_grid { "height" } else { "mesh-height" }),
                &terrains,
                &judge,
                &points,
            )?;
            if let Some(baseline) = Baseline::new(ground) {
                let tolerance = 1e-3 * (bounds[1][1] - bounds[0][1]) + 1e-5 * bounds[1][1].abs();
                self.baseline(&series("height"), &baseline, &points, &expected, tolerance)?;
            }
            // The built-in mesh is the built-in grid again.
            if is_grid || name.is_string() {
                let segments = workload::segments(
                    &judge,
                    &workload::points(bounds, most / 16, is_coherent),
                    is_coherent,
                );
                self.queries(&series("cast"), &terrains, &judge, &segments)?;
            }
        }
        Ok(())
    }

    /// From random places that have ground, on every storey.
    fn level(&mut self, name: &Value, terrains: &[Terrain], judge: &Terrain) -> Result<()> {
        let series = |job| Series { job, terrain: name.clone(), pattern: "random" };
        let most = self.effort.batches[self.effort.batches.len() - 1];
        let level = Level::new(&terrains[1], most / 16)?;
        let points: Vec<_> = level.standing().iter().map(|at| [at.x, at.z]).cycle().take(most).collect();
        self.queries(&series("mesh-height"), terrains, judge, &points)?;
        let rays: Vec<_> = level.rays().into_iter().map(|[start, end]| Segment::new(start, end)).collect();
        self.queries(&series("cast"), terrains, judge, &rays).map(drop)
    }

    /// Every timed answer must have the CPU's bits, a sample of which the reference has judged. Returns those.
    fn queries<Q: Query>(
        &mut self,
        series: &Series,
        terrains: &[Terrain],
        judge: &Terrain,
        queries: &[Q],
    ) -> Result<Vec<Q::Answer>> {
        let (mut expected, mut found) =
            (vec![Q::Answer::default(); queries.len()], vec![Q::Answer::default(); queries.len()]);
        Q::ask(judge, queries, &mut expected)?;
        let (effort, bytes) = (self.effort, size_of::<Q>() + size_of::<Q::Answer>());
        for (path, terrain) in [
            (Path::OneThread, 0),
            (Path::AllThreads, 1),
            (Path::RoundTrip, 2),
            (Path::Pipelined, 2),
            (Path::Resident, 2),
        ] {
            let Some(terrain) =
                terrains.get(terrain).filter(|_| path != Path::Resident || resident::IS_BUILT)
            else {
                continue;
            };
            // Its shader is a second large one, which a software adapter takes seconds to compile.
            let is_software = terrain.backend().processor() == Processor::SoftwareGpu;
            if effort.is_quick && is_software && (series.job, path) == ("cast", Path::Resident) {
                continue;
            }
            self.each_batch(series, path, bytes, queries.len(), |batch| {
                let repeats = if path.is_on_gpu() {
                    1 + usize::from(path == Path::Pipelined) * DEPTH
                } else {
                    LEAST_TIMED.div_ceil(batch)
                };
                let mut on_gpu = (path == Path::Resident)
                    .then(|| resident::Queries::new(terrain, &queries[..batch]))
                    .transpose()?;
                // Each batch takes the next queries, so that small ones do not find their ground in the cache.
                let mut starts = (0..=queries.len() - batch)
                    .step_by(batch)
                    .cycle()
                    .map(|start| start * usize::from(path != Path::Resident));
                effort.rate(|| {
                    let ranges: Vec<_> =
                        starts.by_ref().take(repeats).map(|start| start..start + batch).collect();
                    ranges
                        .iter()
                        .for_each(|range| bytemuck::cast_slice_mut(&mut found[range.clone()]).fill(u32::MAX));
                    let seconds = match (&mut on_gpu, path) {
                        (Some(on_gpu), _) => on_gpu.run(terrain, &mut found[..batch])?,
                        (None, Path::Pipelined) => {
                            timed(|| pipelined(terrain, queries, &ranges, &mut found))?
                        }
                        (None, _) => timed(|| {
                            let mut ask = |range: &std::ops::Range<usize>| {
                                Q::ask(terrain, &queries[range.clone()], &mut found[range.clone()])
                            };
                            Ok(ranges.iter().try_for_each(|range| ask(range).map(drop))?)
                        })?,
                    };
                    for range in ranges {
                        same_bits(&found[range.clone()], &expected[range], series, path)?;
                    }
                    Ok((batch * repeats, seconds))
                })
            })?;
        }
        Ok(expected)
    }

    fn baseline(
        &mut self,
        series: &Series,
        baseline: &Baseline,
        points: &[[f32; 2]],
        expected: &[Height],
        tolerance: f32,
    ) -> Result<()> {
        let (effort, mut found) = (self.effort, vec![0.0; points.len()]);
        self.each_batch(series, Path::Baseline, 12, points.len(), |batch| {
            // It has no cost for a call, so a batch is just so many points.
            let count = batch.max(LEAST_TIMED);
            let mut starts = (0..=points.len() - count).step_by(count).cycle();
            effort.rate(|| {
                let start = starts.next().unwrap_or(0);
                let seconds = timed(|| {
                    found[..count]
                        .iter_mut()
                        .zip(&points[start..])
                        .for_each(|(height, &point)| *height = baseline.height(point));
                    Ok(())
                })?;
                let is_near = |(found, exact): (&f32, &Height)| {
                    exact.get().is_ok_and(|exact| (found - exact).abs() <= tolerance)
                };
                anyhow::ensure!(
                    found[..count].iter().zip(&expected[start..]).all(is_near),
                    "{series}: the baseline is far off"
                );
                Ok((count, seconds))
            })
        })
    }

    /// Goes up through the batch sizes until one would take too long.
    fn each_batch(
        &mut self,
        series: &Series,
        path: Path,
        bytes: usize,
        most: usize,
        mut measure: impl FnMut(usize) -> Result<super::timing::Rate>,
    ) -> Result<()> {
        let mut rate = f64::INFINITY;
        for &batch in self.effort.batches.iter().filter(|&&batch| batch <= most) {
            // A small batch's rate is mostly latency, and the million random heights are always wanted.
            let is_headline = (series.job, series.pattern) == ("height", "random");
            let is_wanted = batch <= if is_headline { 1 << 20 } else { 1 << 10 };
            if !is_wanted && batch as f64 / rate > self.effort.longest_run {
                break;
            }
            self.progress.set_message(format!("{series}: {path}, {batch}"));
            let row = Row { series: series.clone(), path, batch, bytes, rate: measure(batch)? };
            rate = row.rate.median;
            self.results.rows.push(row);
        }
        Ok(())
    }
}

fn pipelined<Q: Query>(
    terrain: &Terrain,
    queries: &[Q],
    ranges: &[std::ops::Range<usize>],
    found: &mut [Q::Answer],
) -> Result<()> {
    let (mut flying, mut unsent) = (VecDeque::new(), ranges.iter());
    loop {
        for range in unsent.by_ref().take(DEPTH - flying.len()) {
            flying.push_back((range, Q::submit(terrain, &queries[range.clone()])?));
        }
        let Some((range, pending)) = flying.pop_front() else { return Ok(()) };
        found[range.clone()].copy_from_slice(&pending.wait()?);
    }
}

/// An answer that says that its search was too long for a shader is not wrong.
pub fn same_bits<A: Pod>(found: &[A], expected: &[A], series: &Series, path: Path) -> Result<()> {
    let unfinished = Height::from(trueground::Miss::Unfinished).to_bits();
    let words = |answer| bytemuck::cast_slice::<A, u32>(std::slice::from_ref(answer));
    match found
        .iter()
        .zip(expected)
        .position(|(found, expected)| words(found) != words(expected) && !words(found).contains(&unfinished))
    {
        Some(index) => {
            Err(Disagreement(format!("{series}: answer {index} on {path} does not have the CPU's bits"))
                .into())
        }
        None => Ok(()),
    }
}
