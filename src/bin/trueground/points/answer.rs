//! Answers a chunk: at once on one file, and on a world in groups of rows that need the same tiles.

use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::HumanCount;
use trueground::{Axes, Contact, Height, Report};

use super::chunk::Chunk;
use super::job::{Job, UpUse};
use crate::site::Site;

pub struct Answerer<'a> {
    pub job: &'a dyn Job,
    pub names_parts: bool,
    /// The rows of earlier chunks.
    pub done: u64,
}

impl Answerer<'_> {
    /// Returns the time that it took too, apart from the reading of tiles.
    pub fn answer(&self, site: &mut Site, chunk: &mut Chunk) -> Result<(Report, Duration)> {
        let (points, started) = (self.job.rows().suffixes().len(), Instant::now());
        let rows = chunk.map.len() / points;
        chunk.names.clear(if self.names_parts { rows } else { 0 });
        if site.stream().is_none() {
            let report = self.ask(site, site.axes, chunk, |row| row)?;
            let triangles = std::mem::take(&mut chunk.triangles);
            (0..)
                .zip(triangles)
                .take_while(|_| self.names_parts)
                .for_each(|(row, triangle)| chunk.names.set(row, triangle, site));
            return Ok((report, started.elapsed()));
        }

        let (map, values) = (std::mem::take(&mut chunk.map), self.job.columns().len());
        chunk.statuses.resize(rows, 0);
        chunk.values.resize(rows * values, 0.0);
        chunk.moved.resize(if self.job.moves() { rows } else { 0 }, None);
        chunk.ground.resize(if self.job.probe().is_some() { rows } else { 0 }, Height::default());
        chunk.frame_of.resize(rows, 0);
        let (mut report, mut elapsed) = (Report::default(), Duration::ZERO);
        let ends = |row: usize| [map[row * points], map[(row + 1) * points - 1]];
        site.in_groups(rows, ends, self.job.radius(), |site, axes, rows| {
            let own = || rows.iter().flat_map(|&row| row as usize * points..(row as usize + 1) * points);
            let mut group = Chunk::default();
            group.local.extend(own().map(|point| site.to_local(map[point])));
            group.up.extend(own().map(|point| chunk.up[point]));
            let started = Instant::now();
            report.absorb(self.ask(site, axes, &mut group, |row| rows[row as usize].into())?, 0);
            elapsed += started.elapsed();

            for (k, row) in rows.iter().map(|&row| row as usize).enumerate() {
                (chunk.statuses[row], chunk.frame_of[row]) = (group.statuses[k], chunk.frames.len() as u32);
                chunk.values[row * values..][..values].copy_from_slice(&group.values[k * values..][..values]);
                group.moved.get(k).inspect(|&&moved| chunk.moved[row] = moved);
                group.ground.get(k).inspect(|&&ground| chunk.ground[row] = ground);
                if self.names_parts {
                    chunk.names.set(row, group.triangles[k], site);
                }
            }
            chunk.frames.push(axes);
            Ok(())
        })?;
        chunk.map = map;
        Ok((report, elapsed))
    }

    fn ask(&self, site: &Site, axes: Axes, chunk: &mut Chunk, row_of: impl Fn(u64) -> u64) -> Result<Report> {
        let answered = self.job.answer(&site.terrain, axes, chunk).and_then(|mut report| {
            if let Some(probe) = self.job.probe().filter(|_| self.names_parts) {
                let has_height = self.job.up_use() == UpUse::Needed;
                let position = |point: usize| {
                    [
                        chunk.local[point][0],
                        if has_height { chunk.position(point)[1] } else { 0.0 },
                        chunk.local[point][1],
                    ]
                };
                let positions: Vec<_> = (0..chunk.local.len()).map(position).collect();
                let mut contacts = vec![Contact::default(); positions.len()];
                report.checking_time +=
                    site.terrain.contacts(&positions, probe, &mut contacts)?.checking_time;
                let pairs = contacts.iter().zip(&chunk.statuses);
                chunk.triangles =
                    pairs.map(|(contact, &status)| contact.triangle().filter(|_| status == 0)).collect();
            }
            Ok(report)
        });
        // A report counts from the start of its batch, and the user from the start of the table.
        answered.map_err(|error| match error.report().and_then(|report| report.first_mismatch.as_ref()) {
            Some(mismatch) => {
                let place = format!(
                    "{} {}",
                    self.job.rows().noun(),
                    HumanCount(self.done + row_of(mismatch.index) + 1)
                );
                anyhow::Error::from(error).context(place)
            }
            None => error.into(),
        })
    }
}
