//! From a file's f64 coordinates to the local f32 frame.

use glam::DVec3;

use super::MeshOptions;
use crate::base::{Error, MAX_MAGNITUDE, Result};
use crate::ground::Anchor;

/// Coordinates below this are a model's own, and its users expect to meet them unchanged.
const NEAR: f64 = 1024.0;

pub struct Frame {
    z_up: bool,
    scale: f64,
    offset: f64,
    /// The local zero, in upright coordinates.
    zero: DVec3,
}

impl Frame {
    /// Anchored at the middle, along each horizontal axis on which that lies further out than the mesh is wide.
    pub fn for_ground(positions: &[[f64; 3]], corners: &[u32], options: &MeshOptions) -> Result<Self> {
        let (frame, [low, high]) = Self::measure(positions, corners, options)?;
        let width = (high.x - low.x).max(high.z - low.z);
        // A Z-up map may be in degrees, where all is near zero and a whole unit is too coarse a step.
        let far = if options.z_up { width } else { width.max(NEAR) };
        let step = (0..32).map(|k| 1.0 / f64::from(1u32 << k)).find(|&step| step <= width).unwrap_or(1.0);
        let middle = (low.midpoint(high) / step).round() * step;
        Ok(Self { zero: beyond(far, middle).with_y(0.0), ..frame })
    }

    /// Anchored at the middle, along the axes on which that lies far out for the cage's size.
    pub fn for_cage(positions: &[[f64; 3]], corners: &[u32], options: &MeshOptions) -> Result<Self> {
        let (frame, [low, high]) = Self::measure(positions, corners, options)?;
        let far = (16.0 * (high - low).max_element()).max(NEAR);
        Ok(Self { zero: beyond(far, low.midpoint(high).round()), ..frame })
    }

    /// The frame with no anchor, and the box around the vertices that faces use.
    fn measure(positions: &[[f64; 3]], corners: &[u32], options: &MeshOptions) -> Result<(Self, [DVec3; 2])> {
        let (scale, offset) = (options.height_scale.unwrap_or(1.0), options.height_offset.unwrap_or(0.0));
        if !scale.is_finite() || !offset.is_finite() {
            let error = Error::input("")
                .option("height_scale")
                .then(format!(" is {scale} and "))
                .option("height_offset");
            return Err(error.then(format!(" is {offset}; both must be finite")));
        }
        let frame = Self { z_up: options.z_up, scale, offset, zero: DVec3::ZERO };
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
        if self.z_up { Anchor::north_up(position) } else { Anchor::at(position) }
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
