//! What a 32 × 32 edit costs on a small and on a large grid, pyramid included: `cargo bench -p benches --bench edits`.

mod common;

use std::time::Instant;

use trueground::{Backend, Edit, Heightfield, Hit, Segment, Terrain};

const EDITS: u32 = 200;

fn main() -> trueground::Result<()> {
    for backend in [Backend::cpu()].into_iter().chain(Backend::gpu()) {
        let mut terrains = Vec::new();
        for side in [1025, 8129] {
            terrains.push((
                Terrain::new(Heightfield::new(vec![1.0; side * side], [side as u32; 2])?, &backend)?,
                side,
                f64::MAX,
            ));
        }
        let mut random = common::Random(1);
        for _ in 0..10 {
            for (terrain, side, best) in &mut terrains {
                // The cast needs the pyramid, and on a GPU it waits for the edits before it.
                let cast = |terrain: &Terrain| {
                    terrain.cast(&[Segment::new([0.0, 9.0, 0.0], [9.0, 0.0, 9.0])], &mut [Hit::default()])
                };
                cast(terrain)?;
                let started = Instant::now();
                for _ in 0..EDITS {
                    let first = [(); 2].map(|()| (random.unit() * (*side - 32) as f32) as u32);
                    terrain.edit(Edit::heights(first, [32, 32], &[random.unit(); 32 * 32]))?;
                }
                cast(terrain)?;
                *best = best.min(started.elapsed().as_secs_f64() / f64::from(EDITS));
            }
        }
        for (_, side, best) in terrains {
            println!("{:8.1} µs on {side}², {backend}", 1e6 * best);
        }
    }
    Ok(())
}
