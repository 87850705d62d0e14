//! Where world files put a part.

use glam::DVec3;

use crate::base::{Error, Result};
use crate::ground::Anchor;
use crate::ground::world::Transform;

const NO_ROTATION: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// A scale, a rotation and a translation, in upright axes: Y is up, and north is −Z.
#[derive(Clone, Copy)]
pub struct Place {
    /// Longitude and latitude, on top of the translation.
    pub degrees: [f64; 2],
    pub translation: DVec3,
    pub rotation: [f64; 4],
    pub scale: DVec3,
}

impl Default for Place {
    fn default() -> Self {
        Self { degrees: [0.0; 2], translation: DVec3::ZERO, rotation: NO_ROTATION, scale: DVec3::ONE }
    }
}

impl Place {
    /// From numbers that were given with Z up.
    pub fn turned_upright(self) -> Self {
        let ([tx, ty, tz], [x, y, z, w], [sx, sy, sz]) =
            (self.translation.into(), self.rotation, self.scale.into());
        Self {
            translation: DVec3::new(tx, tz, 0.0 - ty),
            rotation: [x, z, 0.0 - y, w],
            scale: DVec3::new(sx, sz, sy),
            ..self
        }
    }

    /// From an upright translation whose horizontal numbers are degrees.
    pub fn in_degrees(self) -> Self {
        let DVec3 { x, y, z } = self.translation;
        Self { degrees: [x, 0.0 - z], translation: DVec3::new(0.0, y, 0.0), ..self }
    }

    pub fn is_identity(&self) -> bool {
        self.is_unturned()
            && (self.degrees, self.translation, self.scale) == ([0.0; 2], DVec3::ZERO, DVec3::ONE)
    }

    pub fn is_unturned(&self) -> bool {
        self.rotation[..3] == [0.0; 3] && self.scale.min_element() > 0.0
    }

    /// Whether where a point goes on the map depends on its height.
    pub fn is_tilted(&self) -> bool {
        self.rotation[0] != 0.0 || self.rotation[2] != 0.0
    }

    /// The columns of its rotation and scale.
    pub fn linear(&self) -> Result<[DVec3; 3]> {
        Transform::at(self.translation.into())
            .with_rotation(self.rotation)
            .with_scale(self.scale.into())
            .linear()
    }

    /// This, and then the `outer`. glam's products are avoided, since they round by target.
    pub fn within(self, outer: &Self) -> Result<Self> {
        let axes = Self { scale: DVec3::ONE, ..self }.linear()?;
        let stretch = |i: usize, j: usize| (axes[i] * outer.scale * axes[j]).element_sum();
        let is_uniform = outer.scale == DVec3::splat(outer.scale.x);
        if [[0, 1], [0, 2], [1, 2]]
            .iter()
            .any(|&[i, j]| stretch(i, j).abs() > 1e-9 * outer.scale.abs().max_element())
        {
            return Err(Error::input(
                "it is turned, and a world file round it is scaled unevenly, which would shear it",
            ));
        }
        let outer_scale =
            if is_uniform { outer.scale } else { DVec3::from([0, 1, 2].map(|k| stretch(k, k))) };
        let ([a, b, c, d], [x, y, z, w]) = (outer.rotation, self.rotation);
        Ok(Self {
            degrees: [0, 1].map(|k| self.degrees[k] + outer.degrees[k]),
            translation: times(outer.linear()?, self.translation) + outer.translation,
            rotation: [
                (d * x + a * w) + (b * z - c * y),
                (d * y + b * w) + (c * x - a * z),
                (d * z + c * w) + (a * y - b * x),
                (d * w - a * x) - (b * y + c * z),
            ],
            scale: self.scale * outer_scale,
        })
    }

    pub fn transform(&self, world: Anchor) -> Transform {
        let [x, second] = self.on_map(self.translation, world);
        Transform::at([x, self.translation.y, second])
            .with_rotation(self.rotation)
            .with_scale(self.scale.into())
    }

    /// Where a point goes on the world's map, and its height, from those on the map of its `own` anchor.
    pub fn put(
        &self,
        [x, second]: [f64; 2],
        height: f64,
        own: Anchor,
        world: Anchor,
    ) -> Result<([f64; 2], f64)> {
        // Ground in degrees or in two units is only ever moved, and must not be rounded on the way.
        let (flat, kept) = if own.is_geographic() || own.height_unit() != 1.0 {
            ([0.0; 2], [x, second])
        } else {
            ([x, second], [0.0; 2])
        };
        let upright = DVec3::new(flat[0] * own.scale()[0], height, flat[1] * own.scale()[1]);
        let placed = times(self.linear()?, upright) + self.translation;
        let map = self.on_map(placed, world);
        Ok(([0, 1].map(|k| map[k] + kept[k]), placed.y))
    }

    fn on_map(&self, upright: DVec3, world: Anchor) -> [f64; 2] {
        [0, 1].map(|k| upright[2 * k] / world.scale()[k] + self.degrees[k])
    }
}

fn times([x, y, z]: [DVec3; 3], vector: DVec3) -> DVec3 {
    (x * vector.x + y * vector.y) + z * vector.z
}
