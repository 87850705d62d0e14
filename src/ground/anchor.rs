//! The step between f64 map coordinates and the f32 frame in which everything is computed.

use crate::base::{Error, Result};

/// Metres in a degree of arc on a sphere of the Earth's mean radius.
const METRES_PER_DEGREE: f64 = 6_371_008.8 * std::f64::consts::PI / 180.0;

/// The place of the f32 frame on a map.
///
/// An f32 northing is only good to half a metre. So ground keeps small local coordinates, and the large part goes
/// here: see [`Heightfield::to_local`](crate::Heightfield::to_local). The default is no offset at all.
///
/// ```
/// use trueground::{Anchor, Heightfield};
///
/// let field = Heightfield::new([0.0; 4], [2, 2])?.with_anchor(Anchor::north_up([500_000.0, 5_000_000.0]))?;
/// let local = field.to_local([500_000.125, 4_999_999.75]);
/// assert_eq!(local, [0.125, 0.25]);
/// assert_eq!(field.anchor().to_map(local), [500_000.125, 4_999_999.75]);
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    position: [f64; 2],
    scale: [f64; 2],
    in_degrees: bool,
    height_unit: f64,
}

impl Anchor {
    /// The frame's zero lies at `[x, z]`, and its axes are the map's.
    pub const fn at(position: [f64; 2]) -> Self {
        Self { position, scale: [1.0, 1.0], in_degrees: false, height_unit: 1.0 }
    }

    /// The frame's zero lies at `[easting, northing]`, with +X east and +Z south, as a raster's rows run.
    pub const fn north_up(position: [f64; 2]) -> Self {
        Self { scale: [1.0, -1.0], ..Self::at(position) }
    }

    /// Like [`north_up`](Self::north_up) for a map in degrees, `[longitude, latitude]`. The frame is in metres,
    /// true to scale at the latitude `true_at`, so that slopes and normals mean what they say.
    pub fn geographic(position: [f64; 2], true_at: f64) -> Self {
        // The platform's cosine may differ in its last bit, and the answers must not.
        let cosine = libm::cos(true_at.to_radians());
        Self {
            scale: [METRES_PER_DEGREE * cosine, -METRES_PER_DEGREE],
            in_degrees: true,
            ..Self::at(position)
        }
    }

    /// The map coordinates of the frame's zero.
    pub const fn position(&self) -> [f64; 2] {
        self.position
    }

    /// Local units for each map unit, along X and Z. The second is negative when north is up.
    ///
    /// The frame is in the unit of the heights, so this is not 1 for a raster in metres whose heights are in feet.
    pub const fn scale(&self) -> [f64; 2] {
        self.scale
    }

    /// The map coordinates of a local point.
    #[inline]
    pub fn to_map(&self, point: impl Into<[f32; 2]>) -> [f64; 2] {
        let [x, z] = point.into();
        [self.position[0] + f64::from(x) / self.scale[0], self.position[1] + f64::from(z) / self.scale[1]]
    }

    #[inline]
    pub(crate) fn to_local(self, map: [f64; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.along(axis, map[axis]))
    }

    /// The local coordinate along the first or the second horizontal axis.
    #[inline]
    pub(crate) fn along(self, axis: usize, coordinate: f64) -> f32 {
        narrowed((coordinate - self.position[axis]) * self.scale[axis])
    }

    pub(crate) fn is_north_up(self) -> bool {
        self.scale[1] < 0.0
    }

    /// Whether the map is in degrees of longitude and latitude.
    pub fn is_geographic(self) -> bool {
        self.in_degrees
    }

    #[cfg(feature = "io")]
    pub(crate) fn recorded(position: [f64; 2], scale: [f64; 2], in_degrees: bool, height_unit: f64) -> Self {
        Self { position, scale, in_degrees, height_unit }
    }

    /// A unit of height in units of the map, or in metres if those are degrees.
    pub(crate) fn height_unit(self) -> f64 {
        self.height_unit
    }

    pub(crate) fn with_height_unit(self, unit: f64) -> Self {
        let scale = match unit == self.height_unit {
            true => self.scale,
            false if self.in_degrees => self.scale.map(|scale| scale * self.height_unit / unit),
            false => self.scale.map(|scale| scale.signum() / unit),
        };
        Self { scale, height_unit: unit, ..self }
    }

    /// Of the names that a longitude has, the one nearest to ground that runs from `west` to `east`.
    #[inline]
    pub(crate) fn wrapped(self, longitude: f64, ends: impl FnOnce() -> [f64; 2]) -> f64 {
        if !self.in_degrees || longitude.abs() > 360.0 {
            return longitude;
        }
        let [west, east] = ends();
        let beyond = longitude - west.midpoint(east);
        if beyond.abs() > (0.5 * (east - west)).max(180.0) {
            longitude - 360f64.copysign(beyond)
        } else {
            longitude
        }
    }

    pub(crate) fn moved_to(self, position: [f64; 2]) -> Self {
        Self { position, ..self }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        if self.position.iter().chain(&self.scale).all(|value| value.is_finite()) {
            return Ok(self);
        }
        Err(Error::input(format!("the anchor is at {:?}; it must be finite", self.position)))
    }
}

impl Default for Anchor {
    fn default() -> Self {
        Self::at([0.0, 0.0])
    }
}

/// A coordinate too large for f32 is far outside, not infinite.
#[inline]
pub(super) fn narrowed(local: f64) -> f32 {
    if local.is_finite() { (local as f32).clamp(f32::MIN, f32::MAX) } else { local as f32 }
}
