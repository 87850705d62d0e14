//! Where a heightmap lies, from the options, its sidecar and what the file says.

use super::HeightmapOptions;
use super::georeference::{Claim, Georeference, rotated};
use super::units::Units;
use crate::base::Result;
use crate::ground::Anchor;

#[derive(Clone, Copy)]
pub struct Placement {
    pub size: [u32; 2],
    pub spacing: [f64; 2],
    pub anchor: Anchor,
    /// Whether the stored columns, and the rows, must be reversed to put the north-west sample first.
    pub reversed: [bool; 2],
    /// If its rows do not run along the map's axes. The spacing is then 1, and the anchor is at its first sample.
    pub rotated: Option<Georeference>,
}

impl Placement {
    pub fn new(size: [u64; 2], claim: Claim, options: &HeightmapOptions) -> Result<Self> {
        super::raster::sample_count(size)?;
        if options.claimed_size().is_some_and(|claimed| claimed.map(u64::from) != size) {
            return Err(options.against_claim(format!("it has {} x {} samples", size[0], size[1])));
        }
        let sidecar = options.sidecar.clone().unwrap_or_default();
        let given = [options.origin.or(sidecar.origin), options.spacing.or(sidecar.spacing)];
        let (georeference, units) = if sidecar.rows_descend.is_some() || options.recoding.is_some() {
            (None, claim.units)
        } else if given.iter().all(Option::is_some) {
            // Only the directions are left to the file.
            let own = claim.georeference.clone().unwrap_or(Some(Georeference::NORTH_UP));
            let own = own.map(|own| if own.is_rotated() { Georeference::NORTH_UP } else { own });
            (own, if own.is_some() { claim.units_with_companions(options)? } else { claim.units })
        } else {
            let claim = claim.with_companions(options)?;
            (claim.georeference?, claim.units)
        };
        if georeference.is_some_and(Georeference::is_rotated) && given.iter().any(Option::is_some) {
            return Err(rotated());
        }
        Ok(Self::of_any_size(size.map(|side| side as u32), georeference, units, options))
    }

    /// A mosaic may have more samples than a file.
    pub fn of_any_size(
        size: [u32; 2],
        georeference: Option<Georeference>,
        units: Units,
        options: &HeightmapOptions,
    ) -> Self {
        let sidecar = options.sidecar.clone().unwrap_or_default();
        let (origin, spacing) = (options.origin.or(sidecar.origin), options.spacing.or(sidecar.spacing));
        let in_degrees = sidecar.in_degrees.unwrap_or(units.in_degrees && sidecar.rows_descend.is_none());
        let georeference =
            sidecar.rows_descend.map_or(georeference, |descend| descend.then_some(Georeference::NORTH_UP));
        let Some(own @ Georeference { mut first, step, .. }) = georeference else {
            let anchor = Anchor::at(origin.unwrap_or([0.0; 2]));
            return Self::plain(size, spacing.unwrap_or([1.0; 2]), anchor);
        };

        let rotated = Some(own).filter(|own| own.is_rotated());
        let reversed = [step[0] < 0.0, step[1] > 0.0].map(|is_reversed| is_reversed && rotated.is_none());
        for k in (0..2).filter(|&k| reversed[k]) {
            first[k] += step[k] * f64::from(size[k] - 1);
        }
        let (origin, spacing) = (origin.unwrap_or(first), spacing.unwrap_or(step.map(f64::abs)));
        let last = size.map(|side| f64::from(side - 1));
        let depth = rotated.map_or(spacing[1] * last[1], |own| -own.offset(last)[1]);
        let middle_latitude = origin[1] - depth / 2.0;
        // Flags that replace the whole placement, or put it beyond the poles, have given it other units.
        let is_replaced = options.origin.is_some() && options.spacing.is_some();
        let is_on_globe = middle_latitude.abs() < 90.0 && depth <= 181.0;
        let anchor = match in_degrees && is_on_globe && !is_replaced {
            true => Anchor::geographic(origin, middle_latitude),
            false => Anchor::north_up(origin),
        };
        let spacing = if rotated.is_some() { [1.0; 2] } else { spacing };
        Self {
            size,
            spacing,
            anchor: anchor.with_height_unit(height_unit(units, options)),
            reversed,
            rotated,
        }
    }

    pub fn plain(size: [u32; 2], spacing: [f64; 2], anchor: Anchor) -> Self {
        Self { size, spacing, anchor, reversed: [false; 2], rotated: None }
    }
}

/// Whoever sets the height scale or the spacing is taken to have brought both into one unit.
fn height_unit(units: Units, options: &HeightmapOptions) -> f64 {
    let sidecar = options.sidecar.clone().unwrap_or_default();
    let is_own = |scale| [sidecar.height_scale, options.files_scale].contains(&Some(scale));
    match sidecar.height_unit {
        _ if options.spacing.is_some() || !options.height_scale.is_none_or(is_own) => 1.0,
        Some(unit) => unit,
        None if sidecar.height_scale.is_some() || sidecar.spacing.is_some() => 1.0,
        None => units.height_unit(),
    }
}
