//! Measures the batch size from which the GPU is faster, transfers included.

use std::time::Duration;

use crate::base::Result;

const SMALL: usize = 1 << 12;
const LARGE: usize = 1 << 20;

/// A smaller batch cannot show how the cost grows.
pub(super) const SMALLEST_TIMED: usize = 16 * SMALL;

/// Seconds for a batch, as `fixed + each * count`.
#[derive(Clone, Copy)]
struct Cost {
    fixed: f64,
    each: f64,
}

/// `run(on_gpu, count)` times the first `count` of `available` items. `None` means never.
pub(super) fn measure(
    available: usize,
    mut run: impl FnMut(bool, usize) -> Result<Duration>,
) -> Result<Option<usize>> {
    let most = available.min(LARGE);
    let mut cost = |on_gpu| -> Result<Cost> {
        let [small, large] = [SMALL, most].map(|count| best_of_three(|| run(on_gpu, count)));
        let (small, large) = (small?, large?);
        let each = ((large - small) / (most - SMALL) as f64).max(0.0);
        Ok(Cost { fixed: small - each * SMALL as f64, each })
    };
    Ok(crossover(cost(false)?, cost(true)?))
}

pub(crate) fn best_of_three(mut run: impl FnMut() -> Result<Duration>) -> Result<f64> {
    (0..3).try_fold(f64::INFINITY, |best, _| run().map(|time| best.min(time.as_secs_f64())))
}

fn crossover(cpu: Cost, gpu: Cost) -> Option<usize> {
    (gpu.each < cpu.each)
        .then(|| (((gpu.fixed - cpu.fixed) / (cpu.each - gpu.each)).round() as usize).max(SMALL))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CPU: Cost = Cost { fixed: 0.0, each: 3e-9 };

    #[test]
    fn gpu_wins_once_its_latency_is_paid_off() {
        assert_eq!(crossover(CPU, Cost { fixed: 2e-4, each: 1e-9 }), Some(100_000));
    }

    #[test]
    fn gpu_with_dearer_points_never_wins() {
        assert_eq!(crossover(CPU, Cost { fixed: 0.0, each: 4e-9 }), None);
    }

    #[test]
    fn small_batches_stay_on_the_cpu_whatever_was_measured() {
        assert_eq!(crossover(CPU, Cost { fixed: -1e-3, each: 1e-9 }), Some(SMALL));
    }
}
