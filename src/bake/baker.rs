//! Bakes one tile at a time: sample, fit, round, certify.

use std::fmt;

use super::certificate::{Certificate, certify};
use super::lattice::{Cut, Lattice, Patch, Twin, Window};
use super::overview::Overview;
use super::placement::Placement;
use super::quantizer::in_units;
use super::sample::sample;
use super::source::{Kind, Source, lines_of};
use super::{Bake, Fit, fit};
use crate::base::{Count, Error, Result, Subnormals, flush};
use crate::ground::{Diagonals, Heightfield};
use crate::query::Report;
use crate::terrain::Terrain;

const MOST_SAMPLES_IN_A_TILE: u64 = 1 << 29;

/// A [`Bake`] of one terrain, settled and ready to give any of its tiles.
///
/// A tile has the bits that the whole grid has there, so neighbours share their borders. Memory follows the tile.
///
/// ```
/// use trueground::{Backend, Bake, Baker, Fit, Heightfield, Terrain};
///
/// let terrain = Terrain::new(Heightfield::demo(), &Backend::cpu())?;
/// let baker = Baker::new(&terrain, &Bake::new().with_size([513, 513]).with_fit(Fit::Above).with_tiles(64))?;
/// assert_eq!(baker.tiles(), [8, 8]);
///
/// let (left, right) = (baker.tile([2, 5])?, baker.tile([3, 5])?);
/// assert_eq!(left.field().vertex([64, 7]), right.field().vertex([0, 7]));
/// # Ok::<(), trueground::Error>(())
/// ```
pub struct Baker<'a> {
    terrain: &'a Terrain,
    bake: Bake,
    source: Source<'a>,
    placement: Placement,
    lattice: Lattice<'a>,
    probes: Lattice<'a>,
    cut: Cut<'a>,
    /// The source, if it is a grid on the very same lines.
    twin: Option<Twin<'a>>,
}

/// A baked grid or tile, and its certificate.
#[derive(Clone)]
pub struct Baked {
    field: Heightfield,
    certificate: Certificate,
    error_map: Option<Vec<f32>>,
    report: Report,
}

impl<'a> Baker<'a> {
    /// Settles the grid, and bakes nothing yet.
    ///
    /// # Errors
    /// The grid has no cells or too many, f32 cannot tell its lines apart, or the quantizer does not span the source.
    pub fn new(terrain: &'a Terrain, bake: &Bake) -> Result<Self> {
        Self::of(terrain, None, bake)
    }

    /// The terrain may be only part of a world that is `whole`.
    pub(crate) fn of(terrain: &'a Terrain, whole: Option<&Overview>, bake: &Bake) -> Result<Self> {
        let source = Source::new(terrain, whole);
        let (placement, range) =
            (Placement::new(terrain.ground(), &source.whole, bake)?, source.whole.range());
        if bake.tile == Some(0) {
            return Err(Error::input("a tile needs at least one cell a side"));
        }
        if let Some(quantizer) = bake.quantizer.filter(|quantizer| !quantizer.covers(range)) {
            let ([low, high], [first, last]) = (range, quantizer.range());
            return Err(Error::input(format!(
                "the ground runs from {low} to {high}, but the levels only from {first} to {last}"
            )));
        }
        Ok(Self::settled(terrain, source, placement, bake))
    }

    fn settled(terrain: &'a Terrain, source: Source<'a>, placement: Placement, bake: &Bake) -> Self {
        let twin = match (&source.kind, &source.whole.grid) {
            (Kind::Grid(part), Some(whole)) if whole.lines.axes == placement.axes => {
                let first = [0, 1].map(|k| (part.field.axes[k].first - placement.axes[k].first) as u32);
                Some(Twin { field: part.field, first })
            }
            _ => None,
        };
        let cut = match (bake.diagonals, twin) {
            (Some(pattern), _) => Cut::Pattern(pattern),
            (None, Some(twin)) if !bake.fills_holes && !bake.either_diagonal => Cut::Like(twin),
            (None, _) => Cut::Pattern(source.whole.diagonals().unwrap_or_default()),
        };
        let cuts = match bake.either_diagonal {
            true => vec![Cut::Pattern(Diagonals::Main), Cut::Pattern(Diagonals::Anti)],
            false => vec![cut],
        };
        let lattice = Lattice { lines: lines_of(placement.axes), cuts };
        let probes = Lattice { lines: placement.probes(), cuts: Vec::new() };
        Self { terrain, bake: bake.clone(), source, placement, lattice, probes, cut, twin }
    }

    /// The same bake, of another part of the same world.
    #[cfg(feature = "io")]
    pub(super) fn on<'b>(&self, terrain: &'b Terrain) -> Baker<'b> {
        Baker::settled(terrain, Source::new(terrain, Some(self.whole())), self.placement, &self.bake)
    }

    pub(crate) fn whole(&self) -> &Overview {
        &self.source.whole
    }

    /// Two corners on the map, between which lies all the source that a window depends on.
    #[cfg(feature = "io")]
    pub(super) fn area_behind(&self, window: Window) -> [[f64; 2]; 2] {
        let (Window { first, last }, side) = (self.apron(window), self.source.block_side(&self.lattice));
        let blocks =
            Window { first: first.map(|k| k - k % side), last: last.map(|k| k.next_multiple_of(side)) };
        let area = self.lattice.area(blocks.within(self.lattice.whole()));
        [area.low, area.high].map(|corner| self.whole().anchor.to_map(corner.as_vec2().to_array()))
    }

    /// The number of samples along X and Z in the whole grid.
    pub fn size(&self) -> [u32; 2] {
        self.lattice.whole().size()
    }

    /// The distance between samples, in map units.
    pub fn spacing(&self) -> [f64; 2] {
        self.placement.spacing
    }

    /// The map coordinates of the whole grid's sample (0, 0).
    pub fn origin(&self) -> [f64; 2] {
        self.placement.origin
    }

    /// The number of tiles along X and Z. The last may be smaller than the others.
    pub fn tiles(&self) -> [u32; 2] {
        self.size().map(|side| (side - 1).div_ceil(self.tile_side()))
    }

    /// Bakes tile `[i, j]`.
    ///
    /// It is certified on the whole grid's lines. Its own field counts them from its own corner, which f32 may round
    /// differently in the last place, unless spacing and origin are multiples of one power of two.
    ///
    /// # Errors
    /// There is no such tile, it has over 2²⁹ samples or no memory, the GPU fails, or verification does.
    pub fn tile(&self, tile: [u32; 2]) -> Result<Baked> {
        self.piece(self.window(tile)?)
    }

    pub(super) fn piece(&self, window: Window) -> Result<Baked> {
        let _mode = Subnormals::kept();
        let (heights, unfilled, report) = self.heights(window)?;
        let mut errors = self.bake.error_map.then(|| Patch::new(heights.window)).transpose()?;
        let anchor = self.terrain.ground().anchor();
        let certificate = certify(
            &self.source,
            anchor,
            &self.lattice,
            [&heights, unfilled.as_ref().unwrap_or(&heights)],
            errors.as_mut(),
        );
        let (field, whole) = (self.field(heights)?, self.whole());
        // The rest of the clearance is for the rounding of its sum.
        let cleared = [Fit::Below, Fit::Above]
            .map(|fit| if self.bake.fit == fit { 0.9 * whole.clearance() } else { 0.0 });
        Ok(Baked {
            certificate: certificate.widened(whole.limit_tolerance, cleared, &field),
            field,
            error_map: errors.map(|errors| errors.values),
            report,
        })
    }

    pub(super) fn uncertified(&self, tile: [u32; 2]) -> Result<Heightfield> {
        self.field(self.heights(self.window(tile)?)?.0)
    }

    /// The samples that those of a window depend on. Filling looks one cell further than a fit.
    pub(super) fn apron(&self, window: Window) -> Window {
        match self.bake.fit {
            Fit::Exact => window,
            _ => fit::apron(&self.source, &self.lattice, window)
                .grown(self.bake.fills_holes.into())
                .within(self.lattice.whole()),
        }
    }

    /// With the samples as they were before any hole was filled, if one was.
    fn heights(&self, window: Window) -> Result<(Patch, Option<Patch>, Report)> {
        let Self { bake, source, lattice, .. } = self;
        let (mut heights, report) = self.samples(self.apron(window))?;
        let fills_holes = bake.fills_holes && heights.values.iter().any(|height| height.is_nan());
        let unfilled = fills_holes.then(|| heights.part(window));
        if fills_holes {
            if bake.fit == Fit::Above {
                fit::fill_rims(source, lattice, &mut heights)?;
            }
            heights
                .values
                .iter_mut()
                .filter(|height| height.is_nan())
                .for_each(|height| *height = source.whole.range()[0]);
        }
        if bake.fit != Fit::Exact {
            heights = fit::fitted(source, lattice, heights, window, bake.fit)?;
            let clearance = source.whole.clearance();
            if clearance > 0.0 {
                let ([low, high], lift) =
                    (source.whole.range(), if bake.fit == Fit::Above { clearance } else { -clearance });
                heights.values.iter_mut().for_each(|height| *height = (*height + lift).clamp(low, high));
            }
            // The sign of a NaN that has been through arithmetic differs from one machine to another.
            heights
                .values
                .iter_mut()
                .for_each(|height| *height = if height.is_nan() { f32::NAN } else { flush(*height) });
        }
        if let Some(quantizer) = bake.quantizer {
            heights.values.iter_mut().for_each(|height| *height = quantizer.round(*height, bake.fit));
        } else if let Some(unit) = bake.stored_unit {
            heights.values.iter_mut().for_each(|height| *height = in_units(*height, unit, bake.fit));
        }
        Ok((heights, unfilled, report))
    }

    fn tile_side(&self) -> u32 {
        self.bake.tile.unwrap_or(u32::MAX).min(Heightfield::MAX_SIDE)
    }

    pub(super) fn window(&self, tile @ [i, j]: [u32; 2]) -> Result<Window> {
        let ([columns, rows], side) = (self.tiles(), self.tile_side());
        if i >= columns || j >= rows {
            return Err(Error::input(format!(
                "there is no tile {i},{j}; there are {columns} x {rows}, counted from 0"
            )));
        }
        let window = Window { first: tile.map(|k| k * side), last: tile.map(|k| (k + 1) * side) };
        let window = window.within(self.lattice.whole());
        match window.size().map(u64::from) {
            [width, height] if width * height > MOST_SAMPLES_IN_A_TILE => Err(Error::too_large(format!(
                "{width} x {height} is over the {} samples that are baked at once; bake it in smaller tiles",
                Count(MOST_SAMPLES_IN_A_TILE)
            ))),
            _ => Ok(window),
        }
    }

    fn samples(&self, window: Window) -> Result<(Patch, Report)> {
        let (mut samples, report) = sample(self.terrain, &self.source, &self.probes, window)?;
        // A sample that holes surround is no ground, but a copy of the grid keeps it.
        if let Some(twin) = self.twin {
            let missing = samples.values.iter_mut().enumerate().filter(|(_, sample)| sample.is_nan());
            missing.for_each(|(index, sample)| *sample = twin.height(window.sample(index)));
        }
        Ok((samples, report))
    }

    fn field(&self, Patch { window, values }: Patch) -> Result<Heightfield> {
        let field = Heightfield::new(values, window.size())?
            .with_placement(self.placement.spacing, self.terrain.ground().anchor())?
            .with_origin(self.lattice.point(window.first).as_vec2().to_array())?;
        let in_whole = |[i, j]: [u32; 2]| [window.first[0] + i, window.first[1] + j];
        let shifted = |pattern: Diagonals| {
            let agrees = |own: &&Diagonals| {
                [[0, 0], [1, 0], [0, 1]].iter().all(|&cell| own.of(cell) == pattern.of(in_whole(cell)))
            };
            *Diagonals::ALL.iter().find(agrees).unwrap_or(&pattern)
        };
        Ok(match self.cut {
            Cut::Pattern(pattern) => field.with_diagonals(shifted(pattern)),
            Cut::Like(_) => match self.whole().diagonals() {
                Some(pattern) => field.with_diagonals(shifted(pattern)),
                None => field.with_cell_diagonals(|cell| self.cut.diagonal(in_whole(cell))),
            }
            .with_holes(|cell| self.cut.holes(in_whole(cell))),
        })
    }
}

impl Baked {
    /// The grid, in the source's frame. A sample with no ground under it is NaN, unless holes were filled.
    pub fn field(&self) -> &Heightfield {
        &self.field
    }

    /// The grid, to keep.
    pub fn into_field(self) -> Heightfield {
        self.field
    }

    /// How far the grid lies from the source, after all rounding.
    pub fn certificate(&self) -> Certificate {
        self.certificate
    }

    /// If [asked for](Bake::with_error_map): row by row, the worst gap in which each sample has a part. It is positive
    /// where the grid is over the source, and NaN for a missing sample.
    pub fn error_map(&self) -> Option<&[f32]> {
        self.error_map.as_deref()
    }

    /// Where the source was sampled, and what verification found.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl fmt::Debug for Baker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baker").field("bake", &self.bake).field("size", &self.size()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Baked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baked")
            .field("field", &self.field)
            .field("certificate", &self.certificate)
            .finish_non_exhaustive()
    }
}
