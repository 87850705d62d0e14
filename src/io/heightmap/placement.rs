//! Where a heightmap lies, from the options, its sidecar and what the file says.

use super::HeightmapOptions;
use crate::base::Result;
use crate::ground::Anchor;

/// Where a file says that it lies.
#[derive(Clone, Copy)]
pub struct Georeference {
    /// The centre of the first stored sample.
    pub first: [f64; 2],
    /// East from one column to the next, and north from one stored row to the next.
    pub step: [f64; 2],
    pub in_degrees: bool,
}

#[derive(Clone, Copy)]
pub struct Placement {
    pub size: [u32; 2],
    pub spacing: [f64; 2],
    pub anchor: Anchor,
    /// Whether the stored columns, and the rows, must be reversed to put the north-west sample first.
    pub reversed: [bool; 2],
}

impl Placement {
    pub fn new(
        size: [u64; 2],
        georeference: Option<Georeference>,
        options: &HeightmapOptions,
    ) -> Result<Self> {
        super::raster::sample_count(size)?;
        if options.claimed_size().is_some_and(|claimed| claimed.map(u64::from) != size) {
            return Err(options.against_claim(format!("it has {} x {} samples", size[0], size[1])));
        }
        Ok(Self::of_any_size(size.map(|side| side as u32), georeference, options))
    }

    /// A mosaic may have more samples than a file.
    pub fn of_any_size(
        size: [u32; 2],
        georeference: Option<Georeference>,
        options: &HeightmapOptions,
    ) -> Self {
        let sidecar = options.sidecar.clone().unwrap_or_default();
        let (origin, spacing) = (options.origin.or(sidecar.origin), options.spacing.or(sidecar.spacing));
        let georeference = sidecar.rows_descend.map_or(georeference, |descend| {
            descend.then_some(Georeference { first: [0.0; 2], step: [1.0, -1.0], in_degrees: false })
        });
        let Some(Georeference { mut first, step, in_degrees }) = georeference else {
            let anchor = Anchor::at(origin.unwrap_or([0.0; 2]));
            return Self { size, spacing: spacing.unwrap_or([1.0; 2]), anchor, reversed: [false; 2] };
        };

        let reversed = [step[0] < 0.0, step[1] > 0.0];
        for k in (0..2).filter(|&k| reversed[k]) {
            first[k] += step[k] * f64::from(size[k] - 1);
        }
        let (origin, spacing) = (origin.unwrap_or(first), spacing.unwrap_or(step.map(f64::abs)));
        let depth = spacing[1] * f64::from(size[1] - 1);
        let middle_latitude = origin[1] - depth / 2.0;
        // Flags that replace the whole placement, or put it beyond the poles, have given it other units.
        let is_replaced = options.origin.is_some() && options.spacing.is_some();
        let is_on_globe = middle_latitude.abs() < 90.0 && depth <= 181.0;
        let anchor = match sidecar.in_degrees.unwrap_or(in_degrees) && is_on_globe && !is_replaced {
            true => Anchor::geographic(origin, middle_latitude),
            false => Anchor::north_up(origin),
        };
        Self { size, spacing, anchor, reversed }
    }
}
