//! What the timed queries have in common.

use bytemuck::Pod;
use trueground::{Height, Hit, Pending, Report, Segment, Terrain};

/// Batches in flight on the pipelined path.
pub const DEPTH: usize = 3;

/// A kind of query.
pub trait Query: Pod + Sync {
    type Answer: Pod + Default + Send + Sync;

    fn ask(terrain: &Terrain, queries: &[Self], answers: &mut [Self::Answer]) -> trueground::Result<Report>;
    fn submit(terrain: &Terrain, queries: &[Self]) -> trueground::Result<Pending<Self::Answer>>;
}

impl Query for [f32; 2] {
    type Answer = Height;

    fn ask(terrain: &Terrain, points: &[Self], heights: &mut [Height]) -> trueground::Result<Report> {
        terrain.heights(points, heights)
    }

    fn submit(terrain: &Terrain, points: &[Self]) -> trueground::Result<Pending<Height>> {
        terrain.submit_heights(points)
    }
}

impl Query for Segment {
    type Answer = Hit;

    fn ask(terrain: &Terrain, segments: &[Self], hits: &mut [Hit]) -> trueground::Result<Report> {
        terrain.cast(segments, hits)
    }

    fn submit(terrain: &Terrain, segments: &[Self]) -> trueground::Result<Pending<Hit>> {
        terrain.submit_cast(segments)
    }
}
