//! Explains why heights that were seen in other software differ from a terrain's.
//!
//! It tries every diagonal, interpolation, flip, transposition and half-cell shift, each with a fitted scale and offset,
//! and keeps the simplest that explains them.
//!
//! ```
//! use trueground::doctor::{Observation, Surface, diagnose};
//! use trueground::{Backend, Diagonals, Heightfield, Terrain};
//!
//! let field = Heightfield::new([0.0, 3.0, 1.0, 9.0, 2.0, 7.0, 4.0, 8.0, 5.0], [3, 3])?;
//! let engine = Terrain::new(field.clone().with_diagonals(Diagonals::Anti), &Backend::cpu())?;
//! let seen = |k: u32| {
//!     let point = [0.3 + 0.2 * (k % 8) as f32, 0.15 + 0.45 * (k / 8) as f32];
//!     Some(Observation::new(point.map(f64::from), engine.height(point).get().ok()?.into()))
//! };
//! let observed: Vec<_> = (0..32).filter_map(seen).collect();
//!
//! let diagnosis = diagnose(&Terrain::new(field, &Backend::cpu())?, &observed, None)?;
//! assert!(diagnosis.fits && diagnosis.best.theory.surface == Surface::Triangles(Diagonals::Anti));
//! # Ok::<(), trueground::Error>(())
//! ```

mod diagnosis;
mod theory;

pub use diagnosis::{Diagnosis, Explanation, Observation, diagnose};
pub use theory::{Surface, Theory};
