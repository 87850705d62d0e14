//! Makes a grid of heights from any ground, and says exactly how far the two are apart.
//!
//! The difference of two triangle surfaces is linear wherever a triangle of one lies over a triangle of the other. So
//! it is extreme at a vertex of either, or where their edges cross. `overlay` visits those points, the witnesses:
//! `fit` moves the samples until none objects, and `certificate` keeps the worst.

mod baker;
mod certificate;
mod detail;
pub mod doctor;
mod envelope;
mod fit;
mod gather;
mod lattice;
mod overlay;
mod overview;
mod placement;
mod quantizer;
mod sample;
mod source;
#[cfg(feature = "io")]
mod supply;

pub use baker::{Baked, Baker};
pub use certificate::{Certificate, Gap};
pub use fit::Fit;
#[cfg(feature = "io")]
pub(crate) use overview::{Overview, WholeGrid};
pub use quantizer::Quantizer;
#[cfg(feature = "io")]
pub(crate) use supply::Supply;

use crate::base::Result;
use crate::ground::{Diagonals, Heightfield};
use crate::terrain::Terrain;

/// The grid to bake, and how. By default a grid keeps its own lines and diagonals, and comes back unchanged.
///
/// ```
/// use trueground::{Backend, Bake, Fit, Heightfield, Terrain};
///
/// let peak = Heightfield::new([0.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0], [3, 3])?;
/// let terrain = Terrain::new(peak, &Backend::cpu())?;
///
/// let sampled = terrain.bake(&Bake::new().with_size([2, 2]))?;
/// assert_eq!(sampled.certificate().below().distance(), 4.0); // the peak sticks out
///
/// let safe = terrain.bake(&Bake::new().with_size([2, 2]).with_fit(Fit::Above))?;
/// assert_eq!(safe.certificate().below().distance(), 0.0);
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Bake {
    pub(crate) size: Option<[u32; 2]>,
    pub(crate) spacing: Option<[f64; 2]>,
    pub(crate) bounds: Option<[[f64; 2]; 2]>,
    pub(crate) diagonals: Option<Diagonals>,
    pub(crate) either_diagonal: bool,
    pub(crate) fit: Fit,
    quantizer: Option<Quantizer>,
    /// Without a quantizer: what the f32 of a file are multiplied by.
    pub(crate) stored_unit: Option<f64>,
    pub(crate) fills_holes: bool,
    pub(crate) tile: Option<u32>,
    pub(crate) error_map: bool,
}

impl Bake {
    /// The defaults. A mesh gets about as many cells as it has triangles, from 256 to 4,096 along its longer side.
    /// A world gets the spacing of its finest tiles, if it has any.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the number of samples along X and Z. They span the bounds, unless the spacing is set too.
    pub fn with_size(self, size: [u32; 2]) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Sets the distance between samples, in map units. The grid covers bounds that were set, and otherwise ends with
    /// the last whole cell inside the source.
    pub fn with_spacing(self, spacing: [impl Into<f64>; 2]) -> Self {
        Self { spacing: Some(spacing.map(Into::into)), ..self }
    }

    /// Sets two opposite corners, in map coordinates. Without an [`Anchor`](crate::Anchor) those are the local ones.
    pub fn with_bounds(self, corner: [f64; 2], opposite: [f64; 2]) -> Self {
        Self { bounds: Some([corner, opposite]), ..self }
    }

    /// Sets how cells are cut.
    pub fn with_diagonals(self, diagonals: Diagonals) -> Self {
        Self { diagonals: Some(diagonals), ..self }
    }

    /// Makes the fit and the certificate hold however each cell is cut, for an engine whose diagonals are not known.
    pub fn with_either_diagonal(self) -> Self {
        Self { either_diagonal: true, ..self }
    }

    /// Sets the side of the source on which the grid stays.
    pub fn with_fit(self, fit: Fit) -> Self {
        Self { fit, ..self }
    }

    /// Rounds heights to what an integer format holds, in the direction of the fit, before they are certified.
    pub fn with_quantizer(self, quantizer: Quantizer) -> Self {
        Self { quantizer: Some(quantizer), ..self }
    }

    /// Gives a sample with no ground under it the source's lowest height, instead of NaN. Under [`Fit::Above`], one
    /// next to ground gets the highest of that ground.
    pub fn with_holes_filled(self) -> Self {
        Self { fills_holes: true, ..self }
    }

    /// Divides the grid into tiles of this many cells a side, for [`Baker::tile`].
    pub fn with_tiles(self, cells: u32) -> Self {
        Self { tile: Some(cells), ..self }
    }

    /// Also keeps the worst gap around each sample: see [`Baked::error_map`].
    pub fn with_error_map(self) -> Self {
        Self { error_map: true, ..self }
    }
}

impl Terrain {
    /// Bakes the whole grid, with the same bits on every backend. For tiles, see [`Baker`].
    ///
    /// # Errors
    /// As for [`Baker::new`] and [`Baker::tile`].
    pub fn bake(&self, bake: &Bake) -> Result<Baked> {
        Baker::new(self, &Bake { tile: None, ..bake.clone() })?.tile([0, 0])
    }

    /// The grid of [`bake`](Self::bake), without the time that its certificate takes.
    ///
    /// # Errors
    /// As for `bake`.
    pub fn resampled(&self, bake: &Bake) -> Result<Heightfield> {
        Baker::new(self, &Bake { tile: None, ..bake.clone() })?.uncertified([0, 0])
    }
}
