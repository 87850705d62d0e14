//! Where tiles of a mosaic overlap, each gets the samples of the last that has one. So they are one surface.
//!
//! Only tiles that are in memory have a say. That is enough, since a query has all that lie under it.

use super::window::{Patch, Window};
use crate::ground::Heightfield;
use crate::io::heightmap::recoding::OPAQUE_HOLE;

/// A tile's own samples, wherever another may lie over them.
#[derive(Default)]
pub struct Margins(Vec<Patch>);

impl Margins {
    pub fn new(own: &Patch, neighbours: impl Iterator<Item = Window>) -> Self {
        let mut windows: Vec<_> = neighbours.filter_map(|window| window.common(own.window)).collect();
        if windows.iter().map(|window| window.samples()).sum::<usize>() > own.window.samples() {
            windows = vec![own.window];
        }
        Self(windows.into_iter().map(|window| own.copy(window)).collect())
    }

    pub fn draw_over(&self, patch: &mut Patch) {
        self.0.iter().for_each(|own| patch.blend(own, |below, above| over(above, below)));
    }

    pub fn draw_under(&self, patch: &mut Patch) {
        self.0.iter().for_each(|own| patch.blend(own, over));
    }

    /// Whether another tile may have all of these samples too.
    pub fn reach(&self, samples: Window) -> bool {
        self.0.iter().any(|own| own.window.common(samples) == Some(samples))
    }

    /// Whether it has a height at each of the samples.
    pub fn has(&self, samples: Window) -> bool {
        let has_all =
            |own: &Patch| samples.places().all(|place| !own.heights[own.window.index(place)].is_nan());
        self.0.iter().any(|own| own.window.common(samples) == Some(samples) && has_all(own))
    }
}

fn over(above: f32, below: f32) -> f32 {
    if above.is_nan() && above.to_bits() != OPAQUE_HOLE.to_bits() { below } else { above }
}

/// The `old` grid with the samples that it shares with the `new`, if any of them differs.
pub fn corrected(old: (&Heightfield, Window), new: (&Heightfield, Window)) -> Option<Patch> {
    let common = old.1.common(new.1)?;
    let height = |(field, window): (&Heightfield, Window), place| field.samples.get(window.index(place));
    common.places().find(|&place| height(old, place).to_bits() != height(new, place).to_bits())?;
    let copy = |grid, window: Window| Patch {
        window,
        heights: window.places().map(|place| height(grid, place)).collect(),
    };
    let mut patch = copy(old, old.1);
    patch.blend(&copy(new, common), |_, new| new);
    Some(patch)
}
