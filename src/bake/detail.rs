//! Levels of detail, and the gap between any ground and any grid.

use super::Bake;
use super::certificate::{Certificate, certify};
use super::lattice::{Cut, Lattice, Patch, Twin};
use super::source::{Source, lines_of};
use crate::base::{Error, Result};
use crate::cpu::Cpu;
use crate::ground::Heightfield;
use crate::terrain::{Backend, Terrain};

impl Heightfield {
    /// A level of detail with cells `factor` times as wide, or a little less if they would not fill the same extent.
    /// Its samples lie on this surface; for one that stays over or under it, see [`Bake`].
    ///
    /// ```
    /// let fine = trueground::Heightfield::new([0.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0], [3, 3])?;
    /// let coarse = fine.coarsened(2)?;
    /// let gap = fine.gap_to(&coarse)?.below();
    /// assert_eq!((coarse.size(), gap.distance(), gap.place()), ([2, 2], 4.0, Some([1.0, 1.0])));
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// The factor is 0, or as for [`Terrain::bake`].
    pub fn coarsened(&self, factor: u32) -> Result<Self> {
        if factor == 0 {
            return Err(Error::input("a field cannot be coarsened by a factor of 0"));
        }
        let bake = Bake::new().with_size(self.size().map(|side| (side - 1).div_ceil(factor) + 1));
        Terrain::new(self.clone(), &Backend::cpu())?.resampled(&bake)
    }

    /// Exactly how far `other` lies over and under this surface. The two may have any size, place and diagonals.
    ///
    /// # Errors
    /// Their rows run opposite ways on the map, or they have no area in common.
    pub fn gap_to(&self, other: &Self) -> Result<Certificate> {
        gap(&Source::of_grid(self, Cpu::best()), other)
    }
}

impl Terrain {
    /// Exactly how far a grid, from wherever it came, lies over and under the top of this ground.
    ///
    /// # Errors
    /// As for [`Heightfield::gap_to`].
    pub fn gap_to(&self, field: &Heightfield) -> Result<Certificate> {
        gap(&Source::new(self, None), field)
            .map(|gaps| gaps.widened(self.ground().limit_tolerance(), [0.0; 2], field))
    }
}

fn gap(source: &Source, field: &Heightfield) -> Result<Certificate> {
    let (anchor, mut lines) = (source.whole.anchor, lines_of(field.axes));
    for (k, lines) in lines.iter_mut().enumerate() {
        let (stretch, shift) = (
            anchor.scale()[k] / field.anchor().scale()[k],
            field.anchor().position()[k] - anchor.position()[k],
        );
        if stretch < 0.0 {
            return Err(Error::input("the rows of one surface run south, and those of the other do not"));
        }
        lines.iter_mut().for_each(|line| *line = *line * stretch + shift * anchor.scale()[k]);
        let [low, high] = source.whole.extent()[k].map(f64::from);
        let overlaps = lines[0] < high && lines[lines.len() - 1] > low;
        if !overlaps || !lines.is_sorted_by(|a, b| a < b) {
            return Err(Error::input("the two surfaces have no area in common"));
        }
    }
    let lattice = Lattice { lines, cuts: vec![Cut::Like(Twin { field, first: [0; 2] })] };
    let heights = Patch { window: lattice.whole(), values: field.vertices().map(|[_, y, _]| y).collect() };
    Ok(certify(source, anchor, &lattice, [&heights; 2], None))
}
