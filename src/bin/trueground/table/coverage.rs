//! When most rows miss: what the terrain covers, and whether the table has two of its axes exchanged.

use super::columns::Columns;
use crate::output::tell;
use crate::site::Site;

/// At least this many of the rows that miss are tried again, and fewer than twice as many.
const SAMPLE: usize = 512;

/// Two of (first horizontal, up, second horizontal).
const SWAPS: [[usize; 2]; 2] = [[0, 2], [1, 2]];

/// A row's two ends on the map, as (first horizontal, up, second horizontal). Those of a point are the same.
pub type Ends = [[f64; 3]; 2];

#[derive(Default)]
pub struct Misses {
    count: u64,
    /// Spread evenly over them, because a table is often sorted.
    sample: Vec<Ends>,
    halvings: u32,
}

impl Misses {
    pub fn add(&mut self, ends: Ends) {
        if self.count.trailing_zeros() >= self.halvings {
            self.sample.push(ends);
        }
        if self.sample.len() == 2 * SAMPLE {
            self.sample = self.sample.iter().copied().step_by(2).collect();
            self.halvings += 1;
        }
        self.count += 1;
    }

    /// Warns if they are most of the `rows`. `--columns` would list `leading` before the points' columns.
    pub fn explain(&self, rows: u64, site: &Site, leading: Option<usize>, points: &[Columns]) {
        if 2 * self.count <= rows {
            return;
        }
        let (axes, bounds) = (site.stream().map_or(site.axes, |stream| stream.axes()), site.outline());
        let names = axes.reorder(["x", "y", "z"]);
        let [low, high] = crate::bounds::corners(axes, bounds).map(|corner| axes.reorder(corner));
        let [first, up, second] = [0, 1, 2].map(|k| format!("{} from {} to {}", names[k], low[k], high[k]));
        let up = if site.stream().is_some() { String::new() } else { format!(", with {up}") };
        tell(format_args!("warning: most rows miss; the terrain covers {first} and {second}{up}"));

        let swaps = SWAPS.into_iter().map(|swap| (self.hits_with(swap, site, bounds), swap));
        match swaps.rev().max_by_key(|&(hits, _)| hits) {
            Some((hits, [a, b])) if 2 * hits > self.sample.len() => {
                let swapped = points.iter().flat_map(|point| {
                    let mut columns = [Some(point.horizontal[0]), point.up, Some(point.horizontal[1])];
                    columns.swap(a, b);
                    axes.reorder(columns).into_iter().flatten()
                });
                let numbers: Vec<_> =
                    leading.into_iter().chain(swapped).map(|column| (column + 1).to_string()).collect();
                tell(format_args!(
                    "warning: with {} and {} swapped, most of them would be over the ground; give --columns {}",
                    names[a],
                    names[b],
                    numbers.join(",")
                ));
            }
            _ => tell(
                "warning: swapping axes would not help; check --columns, --origin, --spacing, --up and the units",
            ),
        }
    }

    fn hits_with(&self, [a, b]: [usize; 2], site: &Site, bounds: [[f32; 3]; 2]) -> usize {
        let hits = |ends: &&Ends| {
            let [start, end] = ends.map(|mut point| {
                point.swap(a, b);
                [point[0], point[2]]
            });
            match site.stream() {
                Some(stream) if start == end => stream.covers(start),
                Some(stream) => overlaps([start, end].map(|map| stream.to_home(map)), bounds),
                None => match [start, end].map(|map| site.to_local(map)) {
                    [start, end] if start == end => site.terrain.height(start).get().is_ok(),
                    ends => overlaps(ends, bounds),
                },
            }
        };
        self.sample.iter().filter(hits).count()
    }
}

/// Whether the box of a segment meets the terrain's, seen from above.
pub fn overlaps([start, end]: [[f32; 2]; 2], [low, high]: [[f32; 3]; 2]) -> bool {
    (0..2).all(|k| {
        (start[k] + end[k]).is_finite()
            && start[k].min(end[k]) <= high[2 * k]
            && start[k].max(end[k]) >= low[2 * k]
    })
}
