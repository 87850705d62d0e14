//! The local frame of a world that is read from files.

use std::collections::HashMap;
use std::sync::Arc;

use super::members::line_number;
use super::mosaic::Mosaic;
use super::place::Place;
use super::tree::{Content, Placed};
use crate::base::{Count, Error, Result};
use crate::ground::{Anchor, Axes, Axis, Heightfield};
use crate::query::Up;

/// A lone lattice of up to this many cells a side keeps the frame that it would have as one file.
const MOST_CELLS: i64 = 16_384;
/// So does any other world up to this width in local units, at which f32 still has half-millimetres.
const MOST_WIDTH: f64 = 8000.0;
/// Else the origin moves by about this much, or in this many steps across the world if those are longer.
const ORIGIN_STEP: f64 = 4096.0;
const MOST_STEPS: f64 = 64.0;
/// Coordinates below this are a model's own, and are left as they are.
const NEAR: f64 = 1024.0;

/// The one grid that all parts of a world make.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "it is no part of the API")]
pub struct Lattice {
    pub size: [i64; 2],
    /// In map units.
    pub spacing: [f64; 2],
}

impl Lattice {
    /// A field with no samples, whose corner is at the anchor.
    pub(super) fn lines(self, anchor: Anchor) -> Result<Heightfield> {
        let Self { size, spacing } = self;
        if size.iter().any(|&side| side > Heightfield::MAX_SIDE.into()) {
            let most = Count(Heightfield::MAX_SIDE);
            return Err(Error::too_large(format!(
                "its tiles span {} x {} samples, and the limit is {most} a side",
                size[0], size[1]
            )));
        }
        let axis = |k: usize| {
            Axis::new(['x', 'z'][k], 0.0, (spacing[k] * anchor.scale()[k].abs()) as f32, size[k] as u32 - 1)
        };
        Ok(Heightfield::paged([axis(0)?, axis(1)?], spacing, anchor))
    }
}

pub struct Frame {
    pub axes: Axes,
    /// If it is alone. Its sample (0, 0) is at the anchor.
    pub lattice: Option<Lattice>,
    /// Its lines with no samples, unless the origin moves.
    pub lines: Option<Heightfield>,
    /// On the map, if the origin moves.
    pub step: Option<[f64; 2]>,
}

/// Chooses the directions and the units of the world's local axes, and brings the parts into them.
pub fn orient(all: &mut [Placed], up: Up) -> Result<Anchor> {
    let height_unit = height_unit(all)?;
    let is_mirrored = |placed: &Placed| {
        let is_alike = |mosaic: &Mosaic| mosaic.axes().is_mirrored() && mosaic.axes().up() == up;
        placed.mosaic().is_some_and(is_alike) && placed.place.is_unturned()
    };
    // They then keep their own, as one file would.
    let stays_mirrored = all.iter().all(is_mirrored);
    let mut turned = HashMap::new();
    for Placed { content, place, .. } in all.iter_mut() {
        match content {
            _ if stays_mirrored => place.translation.z = 0.0 - place.translation.z,
            Content::Tiles(mosaic) if mosaic.axes().is_mirrored() && !mosaic.anchor.is_geographic() => {
                // The original is kept, so that no other can get its address.
                let both = turned
                    .entry(Arc::as_ptr(mosaic))
                    .or_insert_with(|| [Arc::clone(mosaic), mosaic.right_handed().into()]);
                *mosaic = Arc::clone(&both[1]);
            }
            _ => {}
        }
    }

    let in_degrees = all.iter().filter_map(|placed| Some((placed.mosaic()?, placed.place.degrees[1])));
    let in_degrees: Vec<_> = in_degrees.filter(|(mosaic, _)| mosaic.anchor.is_geographic()).collect();
    let latitudes = || {
        in_degrees
            .iter()
            .flat_map(|&(mosaic, shift)| [0, mosaic.size[1] - 1].map(|row| mosaic.point([0, row])[1] + shift))
    };
    let of_a_mesh = all.iter().map(Placed::anchor).find(|own| own.is_geographic());
    let units = match in_degrees[..] {
        [] if of_a_mesh.is_some() => of_a_mesh.unwrap_or_default(),
        [] if (up == Up::Z) != stays_mirrored => Anchor::north_up([0.0; 2]),
        [] => Anchor::at([0.0; 2]),
        [(mosaic, 0.0)] => mosaic.anchor,
        _ => Anchor::geographic(
            [0.0; 2],
            latitudes().fold(f64::MAX, f64::min).midpoint(latitudes().fold(f64::MIN, f64::max)),
        ),
    };
    Ok(units.with_height_unit(height_unit))
}

/// Heights may be in another unit than the map only if all parts agree, and lie where their files say.
fn height_unit(all: &[Placed]) -> Result<f64> {
    let unit = |placed: &Placed| placed.anchor().height_unit();
    let Some(odd) = all.iter().find(|placed| unit(placed) != 1.0) else { return Ok(1.0) };
    if all.iter().all(|placed| unit(placed) == unit(odd) && placed.place.is_identity()) {
        return Ok(unit(odd));
    }
    Err(Error::input(format!(
        "{} has heights in another unit than its map; bring them into that with a \"height_scale\" of {} times its own",
        odd.name,
        unit(odd)
    )))
}

impl Frame {
    /// It is anchored at the corner of the first lattice, so that its tiles have the bits of their whole grid.
    pub fn new(all: &[Placed], up: Up, units: Anchor, [low, high]: [[f64; 2]; 2]) -> Result<Self> {
        let per_unit = units.scale().map(f64::abs);
        let width = (0..2).map(|k| (high[k] - low[k]) * per_unit[k]).fold(0.0, f64::max);
        let first = shared_lattice(all.iter(), units)?;
        let middle = |k: usize| (low[k].midpoint(high[k]) * per_unit[k]).round();
        let position = match (&first, all) {
            (Some(first), _) => first.corner,
            (None, [Placed { content: Content::Shape(shape), place, .. }]) if place.is_identity() => {
                place.put(shape.dressed.form.anchor.position(), 0.0, shape.dressed.form.anchor, units)?.0
            }
            (None, _) => {
                [0, 1].map(|k| if middle(k).abs() > width.max(NEAR) { middle(k) / per_unit[k] } else { 0.0 })
            }
        };

        let lattice = first.as_ref().filter(|first| first.has_all).map(|first| first.lattice);
        let is_wide = lattice
            .map_or(width > MOST_WIDTH, |lattice| lattice.size.iter().any(|&side| side - 1 > MOST_CELLS));
        let step = |k: usize| {
            let step = ORIGIN_STEP.max(width / MOST_STEPS) / per_unit[k];
            let in_cells = |cell: f64| (step / cell).round().clamp(1.0, MOST_CELLS as f64) * cell;
            first.as_ref().map_or(step, |first| in_cells(first.lattice.spacing[k]))
        };
        let anchor = units.moved_to(position.map(|at| at + 0.0)).checked()?;
        let lines = lattice.filter(|_| !is_wide).map(|lattice| lattice.lines(anchor));
        Ok(Self {
            axes: Axes::new(Some(up), anchor),
            lattice,
            lines: lines.transpose()?,
            step: is_wide.then(|| [step(0), step(1)]),
        })
    }
}

pub struct Shared {
    corner: [f64; 2],
    lattice: Lattice,
    pub has_all: bool,
}

/// The lattice of the first mosaic that is not turned, as far as the mosaics on it reach.
pub fn shared_lattice<'a>(all: impl Iterator<Item = &'a Placed>, units: Anchor) -> Result<Option<Shared>> {
    let (mut first, mut has_all) = (None, true);
    // For each axis, the first line with its place, and the end.
    let mut span = [(i64::MAX, 0.0, i64::MIN); 2];
    for placed @ Placed { place, layers, .. } in all {
        let is_tiling =
            |mosaic: &&Mosaic| place.is_unturned() && mosaic.anchor.is_geographic() == units.is_geographic();
        let Some(mosaic) = placed.mosaic().filter(is_tiling) else {
            has_all = false;
            continue;
        };
        let (corner, spacing) = lines(mosaic, place, units)?;
        let (zero, cell, own_layers) = *first.get_or_insert((corner, spacing, layers.unwrap_or(1)));
        let line = |k: usize| {
            line_number(
                (corner[k] - zero[k]) * units.scale()[k].signum(),
                spacing[k],
                mosaic.size[k],
                cell[k],
            )
        };
        match [line(0), line(1)] {
            [Some(column), Some(row)] if layers.unwrap_or(1) == own_layers => {
                for (k, line) in [column, row].into_iter().enumerate() {
                    let (start, at, end) = span[k];
                    span[k] = (
                        start.min(line),
                        if line < start { corner[k] } else { at },
                        end.max(line + mosaic.size[k]),
                    );
                }
            }
            _ => has_all = false,
        }
    }
    Ok(first.map(|(_, spacing, _)| {
        let lattice = Lattice { size: span.map(|(start, _, end)| end - start), spacing };
        Shared { corner: span.map(|(_, at, _)| at), lattice, has_all }
    }))
}

/// The corner and the spacing on the world's map.
fn lines(mosaic: &Mosaic, place: &Place, units: Anchor) -> Result<([f64; 2], [f64; 2])> {
    let (corner, _) = place.put(mosaic.anchor.position(), 0.0, mosaic.anchor, units)?;
    Ok((corner, [0, 1].map(|k| mosaic.spacing[k] * place.scale[2 * k])))
}
