//! From a file's f64 coordinates to the local f32 frame.

use glam::DVec3;

use super::MeshOptions;
use super::bulk::{Bounds, bulk};
use super::polygons::Polygons;
use crate::base::{Count, Error, MAX_MAGNITUDE, Result};
use crate::ground::Anchor;

/// Coordinates below this are a model's own, and its users expect to meet them unchanged.
const NEAR: f64 = 1024.0;
/// Beyond this f32 has steps of two millimetres.
const FAR: f64 = 16_384.0;

pub struct Frame {
    z_up: bool,
    scale: f64,
    offset: f64,
    /// The local zero, in upright coordinates.
    zero: DVec3,
    recorded: Option<Anchor>,
}

impl Frame {
    /// Anchored at the middle, along each horizontal axis on which that lies further out than the mesh is wide.
    pub fn for_ground(polygons: &Polygons, options: &MeshOptions) -> Result<Self> {
        Self::new(polygons, options, DVec3::new(1.0, 0.0, 1.0), |[low, high]| {
            let width = (high.x - low.x).max(high.z - low.z);
            // A Z-up map may be in degrees, where all is near zero and a whole unit is too coarse a step.
            let far = if options.z_up { width } else { width.max(NEAR) };
            let step = (0..32).map(|k| 1.0 / f64::from(1u32 << k)).find(|&step| step <= width).unwrap_or(1.0);
            beyond(far, (low.midpoint(high) / step).round() * step).with_y(0.0)
        })
    }

    /// Anchored at the middle, along the axes on which that lies far out for the cage's size.
    pub fn for_cage(polygons: &Polygons, options: &MeshOptions) -> Result<Self> {
        Self::new(polygons, options, DVec3::ONE, |[low, high]| {
            beyond((16.0 * (high - low).max_element()).max(NEAR), low.midpoint(high).round())
        })
    }

    /// `zero_for` a box moves only along the `axes` that are 1.
    fn new(
        polygons: &Polygons,
        options: &MeshOptions,
        axes: DVec3,
        zero_for: impl Fn(Bounds) -> DVec3,
    ) -> Result<Self> {
        let (mut frame, all) = Self::measure(polygons, options)?;
        if frame.recorded.is_some() {
            return Ok(frame);
        }
        frame.zero = zero_for(all);
        let farthest = |[low, high]: Bounds, zero: DVec3| (low - zero).abs().max((high - zero).abs());
        if options.z_up || farthest(all, frame.zero).max_element() > FAR {
            let faces =
                polygons.faces().map(|face| frame.corners(polygons, face).map(|corner| corner * axes));
            if let Some(most @ [low, high]) = bulk(faces) {
                let (width, distance) =
                    ((high - low).max_element(), (farthest(most, frame.zero) * axes).max_element());
                let is_coarse =
                    (distance > FAR && distance > 4.0 * width) || (options.z_up && distance > NEAR * width);
                frame.zero = if is_coarse { zero_for(most) } else { frame.zero };
            }
        }
        if farthest(all, frame.zero).max_element() > FAR {
            frame.loss(polygons).into_iter().for_each(|warning| options.notes.warn(warning));
        }
        Ok(frame)
    }

    /// The frame with no anchor, and the box around the vertices that faces use.
    fn measure(
        Polygons { positions, corners, .. }: &Polygons,
        options: &MeshOptions,
    ) -> Result<(Self, Bounds)> {
        let (scale, offset) = (options.height_scale.unwrap_or(1.0), options.height_offset.unwrap_or(0.0));
        if !scale.is_finite() || !offset.is_finite() {
            let error = Error::input("")
                .option("height_scale")
                .then(format!(" is {scale} and "))
                .option("height_offset");
            return Err(error.then(format!(" is {offset}; both must be finite")));
        }
        let frame = Self { z_up: options.z_up, scale, offset, zero: DVec3::ZERO, recorded: options.anchor };
        let (mut low, mut high) = (DVec3::MAX, DVec3::MIN);
        for &vertex in corners {
            let position = positions[vertex as usize];
            let upright = frame.upright(position);
            if !is_in_range(upright) {
                let when = if is_in_range(position.into()) { "with its height scaled, " } else { "" };
                return Err(Error::input(format!(
                    "vertex {vertex} is {position:?}; {when}it must be finite and within ±{MAX_MAGNITUDE:e}"
                )));
            }
            (low, high) = (low.min(upright), high.max(upright));
        }
        Ok((frame, [low, high]))
    }

    fn corners(
        &self,
        polygons: &Polygons,
        face: std::ops::Range<usize>,
    ) -> impl Iterator<Item = DVec3> + Clone {
        polygons.corners[face].iter().map(|&vertex| self.upright(polygons.positions[vertex as usize]))
    }

    /// Says by how much f32 rounds the faces that it rounds by over a thousandth of their size.
    fn loss(&self, polygons: &Polygons) -> Option<Error> {
        let rounding = |face| {
            let grow = |[low, high]: Bounds, corner: DVec3| [low.min(corner), high.max(corner)];
            let [low, high] = self.corners(polygons, face).fold([DVec3::MAX, DVec3::MIN], grow);
            let reach = (low - self.zero).abs().max((high - self.zero).abs()).max_element() as f32;
            let (rounding, size) = (f64::from(reach.next_up() - reach) / 2.0, (high - low).max_element());
            (f64::from(reach) > FAR && size > 0.0 && rounding > size / 1000.0).then_some(rounding)
        };
        let coarse =
            || polygons.faces().enumerate().filter_map(|(number, face)| Some((rounding(face)?, number)));
        let (most, face) = coarse().reduce(|worst, next| if next.0 > worst.0 { next } else { worst })?;
        Some(Error::input(format!(
            "it is too wide for f32, which rounds positions by up to {most} at face {face}, counted from 0, and too \
             much at {} of its {} faces; delete strays, or cut it into the parts of a world",
            Count(coarse().count()),
            Count(polygons.ends.len())
        )))
    }

    /// The first horizontal coordinate, the height and the second horizontal one.
    fn upright(&self, [x, y, z]: [f64; 3]) -> DVec3 {
        let (up, second) = if self.z_up { (z, y) } else { (y, z) };
        // Adding a zero would lose the sign of another.
        DVec3::new(
            x,
            if self.offset == 0.0 { up * self.scale } else { up * self.scale + self.offset },
            second,
        )
    }

    /// Scanners leave NaN in vertices that no face uses. Such a vertex keeps its index, and lies at zero.
    pub fn local(&self, position: [f64; 3]) -> [f32; 3] {
        let local = self.upright(position) - self.zero;
        let local = if self.z_up { local.with_z(0.0 - local.z) } else { local };
        if is_in_range(local) { local.as_vec3().into() } else { [0.0; 3] }
    }

    pub fn anchor(&self) -> Anchor {
        let position = [self.zero.x, self.zero.z];
        self.recorded.unwrap_or(if self.z_up { Anchor::north_up(position) } else { Anchor::at(position) })
    }

    pub fn elevation(&self) -> f64 {
        self.zero.y
    }

    /// Whether faces must be reversed to keep their fronts.
    pub fn is_mirrored(&self) -> bool {
        self.scale < 0.0
    }
}

fn beyond(far: f64, middle: DVec3) -> DVec3 {
    middle.map(|middle| if middle.abs() > far { middle } else { 0.0 })
}

fn is_in_range(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(MAX_MAGNITUDE.into())).all()
}
