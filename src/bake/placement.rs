//! Settles where the baked grid lies, from whichever of size, spacing and bounds were given.

use super::Bake;
use super::overview::Overview;
use super::source::lines_of;
use crate::base::{Count, Error, Result};
use crate::ground::{Axis, Ground, Heightfield};

#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub axes: [Axis; 2],
    /// In map units, as are the coordinates of sample (0, 0).
    pub spacing: [f64; 2],
    pub origin: [f64; 2],
    /// The source's lowest and highest local coordinate along each axis.
    extent: [[f32; 2]; 2],
}

impl Placement {
    pub fn new(ground: &Ground, whole: &Overview, bake: &Bake) -> Result<Self> {
        let (extent, grid) = (whole.extent(), whole.grid.as_ref().map(|grid| &grid.lines));
        let (low, scale) = (extent.map(|[low, _]| low), ground.anchor().scale());
        let (origin, local, lengths) = match bake.bounds {
            Some([a, b]) => {
                if !(0..2).all(|k| (a[k] - b[k]).is_finite() && a[k] != b[k]) {
                    return Err(Error::input(format!(
                        "the bounds from {a:?} to {b:?} enclose no finite area"
                    )));
                }
                let origin = [0, 1].map(|k| if (a[k] < b[k]) == (scale[k] > 0.0) { a[k] } else { b[k] });
                (
                    origin,
                    grid.map_or(ground.to_local(origin), |field| field.to_local(origin)),
                    [0, 1].map(|k| (a[k] - b[k]).abs()),
                )
            }
            None => {
                let length = |k: usize| match grid {
                    Some(field) => field.spacing()[k] * f64::from(field.size()[k] - 1),
                    _ => (f64::from(extent[k][1]) - f64::from(extent[k][0])) / scale[k].abs(),
                };
                (ground.anchor().to_map(low), low, [length(0), length(1)])
            }
        };
        if lengths.contains(&0.0) {
            return Err(Error::input("seen from above, the ground has no area"));
        }
        let (cells, spacing) = divide(whole, bake, lengths)?;
        let axis =
            |k: usize| Axis::new(['x', 'z'][k], local[k], (spacing[k] * scale[k].abs()) as f32, cells[k]);
        // A world's lattice counts its lines from the origin, which rounds them otherwise.
        let (axes, key) = ([axis(0)?, axis(1)?], |axis: Axis| (axis.origin, axis.spacing, axis.cells));
        let own = grid.map(|field| field.axes).filter(|own| own.map(key) == axes.map(key));
        Ok(Self { axes: own.unwrap_or(axes), spacing, origin, extent })
    }

    /// Where to ask for heights. A line that only rounding has put beyond the source's border is asked on it.
    pub fn probes(&self) -> [Vec<f64>; 2] {
        let mut probes = lines_of(self.axes);
        for ((lines, axis), extent) in probes.iter_mut().zip(self.axes).zip(self.extent) {
            let rounding = 4.0 * f32::EPSILON * axis.origin.abs().max(axis.end.abs());
            let (reach, [low, high]) = (f64::from(rounding.min(axis.spacing / 4.0)), extent.map(f64::from));
            let near = lines.iter_mut().filter(|line| (low - reach..=high + reach).contains(&**line));
            near.for_each(|line| *line = line.clamp(low, high));
        }
        probes
    }
}

/// The number of cells along each axis, and their size.
fn divide(whole: &Overview, bake: &Bake, lengths: [f64; 2]) -> Result<([u32; 2], [f64; 2])> {
    if let Some(spacing) =
        bake.spacing.filter(|spacing| !spacing.iter().all(|step| step.is_normal() && *step > 0.0))
    {
        return Err(Error::input(format!("the spacing is {spacing:?}; it must be positive and finite")));
    }
    // A length that is a whole number of steps to f32's precision is one.
    let steps = |spacing: [f64; 2]| match bake.bounds {
        Some(_) => [0, 1].map(|k| (lengths[k] / spacing[k] * (1.0 - 2e-7)).ceil()),
        None => [0, 1].map(|k| (lengths[k] / spacing[k] * (1.0 + 2e-7)).floor()),
    };
    if let (None, Some(spacing)) = (bake.size, bake.spacing)
        && let Some(k) = steps(spacing).iter().position(|&cells| cells < 1.0)
    {
        let (step, length) = (spacing[k], lengths[k] as f32);
        return Err(Error::input(format!(
            "the spacing is {step}, but in its own units the source is just {length} across"
        )));
    }
    let grid = whole.grid.as_ref().map(|grid| &grid.lines).filter(|_| bake.bounds.is_none());
    let (cells, spacing) = match (bake.size, bake.spacing, grid, whole.cells) {
        (Some(size), spacing, ..) => (size.map(|side| f64::from(side) - 1.0), spacing),
        (None, None, Some(field), _) => (field.axes.map(|axis| axis.cells.into()), None),
        (None, Some(spacing), ..) | (None, None, None, Some((spacing, _))) => (steps(spacing), Some(spacing)),
        (None, None, None, None) => {
            let most = (whole.triangles as u64).isqrt().next_power_of_two().clamp(256, 4096) as f64;
            (lengths.map(|length| (most * length / lengths[0].max(lengths[1])).ceil()), None)
        }
    };
    if !cells.iter().all(|cells| (1.0..f64::from(Heightfield::MAX_SIDE)).contains(cells)) {
        let ([width, height], most) = (cells.map(|cells| cells + 1.0), Count(Heightfield::MAX_SIDE));
        let message =
            format!("the baked grid would be {width} x {height}; it must have 2 to {most} samples a side");
        return Err(if width.min(height) < 2.0 { Error::input(message) } else { Error::too_large(message) });
    }
    let even = |k: usize| match grid {
        // Dividing what was multiplied could change its last bit.
        Some(field) => field.spacing()[k] * (f64::from(field.axes[k].cells) / cells[k]),
        _ => lengths[k] / cells[k],
    };
    Ok((cells.map(|cells| cells as u32), spacing.unwrap_or([even(0), even(1)])))
}
