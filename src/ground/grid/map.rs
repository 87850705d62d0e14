//! Map coordinates on a grid.

use super::{Axis, Heightfield};

impl Heightfield {
    /// The local point for map coordinates. The anchor is subtracted before anything becomes f32.
    ///
    /// Coordinates that name a grid line to 15 digits land exactly on it, whatever f32 made of the spacing. So a
    /// sample's coordinates as GDAL prints them return that sample, and those of a corner are inside. A longitude
    /// may be counted either way round the globe.
    #[inline]
    pub fn to_local(&self, map: [f64; 2]) -> [f32; 2] {
        [self.along(0, map[0]), self.along(1, map[1])]
    }

    #[inline]
    pub(crate) fn along(&self, axis: usize, coordinate: f64) -> f32 {
        let (position, scale) = (self.anchor.position()[axis], self.anchor.scale()[axis]);
        let coordinate =
            if axis == 0 { self.anchor.wrapped(coordinate, || self.west_and_east()) } else { coordinate };
        let digits = 1e-14 * (coordinate.abs() + position.abs()) * scale.abs();
        onto_axis(&self.axes[axis], self.spacing[axis] * scale.abs(), (coordinate - position) * scale, digits)
    }

    /// [`along`](Self::along) for many. Those inside the grid and clear of its lines are just rounded, with no branch.
    pub(crate) fn all_along(&self, axis: usize, coordinates: &[f64], local: &mut [f32]) {
        const ROUNDER: f64 = (3u64 << 51) as f64;
        let (position, scale, lines) =
            (self.anchor.position()[axis], self.anchor.scale()[axis], &self.axes[axis]);
        let (zero, reciprocal) = (f64::from(lines.zero), 1.0 / (self.spacing[axis] * scale.abs()));
        // In cells, twice the most that `along` allows anywhere on the grid.
        let reach =
            [lines.zero, lines.origin, lines.end].into_iter().map(|end| f64::from(end.abs())).sum::<f64>();
        let doubt = 2e-14 * (reach + 2.0 * (position * scale).abs()) * reciprocal;
        let mut are_plain = true;
        for (local, coordinate) in local.iter_mut().zip(coordinates) {
            let exact = (coordinate - position) * scale;
            let (cells, rounded) = ((exact - zero) * reciprocal, exact as f32);
            let is_clear = (cells - ((cells + ROUNDER) - ROUNDER)).abs() > doubt;
            let is_plain = is_clear & (lines.origin < rounded) & (rounded < lines.end);
            (*local, are_plain) = (if is_plain { rounded } else { f32::NAN }, are_plain & is_plain);
        }
        if !are_plain {
            let rest = local.iter_mut().zip(coordinates).filter(|(local, _)| local.is_nan());
            rest.for_each(|(local, &coordinate)| *local = self.along(axis, coordinate));
        }
    }

    pub(crate) fn west_and_east(&self) -> [f64; 2] {
        [self.axes[0].origin, self.axes[0].end].map(|x| self.anchor.to_map([x, 0.0])[0])
    }
}

/// Rounds `local` to f32, minding where the grid lines would be if `spacing` had not been rounded.
#[inline]
fn onto_axis(axis: &Axis, spacing: f64, local: f64, tolerance: f64) -> f32 {
    if !local.is_finite() {
        return local as f32;
    }
    let (along, first) = (local - f64::from(axis.zero), f64::from(axis.first));
    let line = ((along / spacing + 0.5 - first) as u32).min(axis.cells);
    if (along - (f64::from(line) + first) * spacing).abs() <= tolerance {
        axis.line(line)
    } else if along < (f64::from(axis.cells) + first) * spacing {
        (local as f32).clamp(f32::MIN, axis.end)
    } else {
        (local as f32).min(f32::MAX)
    }
}
