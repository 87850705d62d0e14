//! Moves samples until the baked triangles stay on one side of the source, and as near to it as they can.
//!
//! All of it is written for `above`. `below` is the same, upside down.
//!
//! The least gap is that of a linear program, which no tile could solve alone. So overlapping districts each solve
//! their own, and the results are blended. A last pass then lifts whatever is still short, and it alone is what the
//! promise of a fit rests on.

mod blend;
mod demands;
mod lift;
mod press;

pub(super) use blend::apron;
pub(super) use lift::fill_rims;

use super::lattice::{Lattice, Patch, Window};
use super::source::Source;
use crate::base::Result;

/// The side of the source's top surface on which the baked triangles stay.
///
/// No sample goes beyond the highest, or the lowest, of the source in the four cells around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fit {
    /// Neither: each sample is the source's height there, as [`Terrain::heights`](crate::Terrain::heights) gives it.
    #[default]
    Exact,
    /// Nowhere under it, so that nothing sinks into what is drawn.
    Above,
    /// Nowhere over it, so that nothing floats.
    Below,
}

/// The samples of `window`, fitted. The `samples` need the [`apron`] round it.
pub(super) fn fitted(
    source: &Source,
    lattice: &Lattice,
    mut samples: Patch,
    window: Window,
    fit: Fit,
) -> Result<Patch> {
    let sign = if fit == Fit::Above { 1.0 } else { -1.0 };
    samples.values.iter_mut().for_each(|height| *height *= sign);
    let (near, caps) =
        blend::pressed(source, lattice, &samples, window.grown(1).within(lattice.whole()), sign)?;
    drop(samples);
    let mut safe = lift::lifted(source, lattice, [&near, &caps], window, sign)?;
    safe.values.iter_mut().for_each(|height| *height *= sign);
    Ok(safe)
}

#[inline]
fn rounded_up(value: f64) -> f32 {
    let nearest = value as f32;
    std::hint::select_unpredictable(f64::from(nearest) < value, nearest.next_up(), nearest)
}
