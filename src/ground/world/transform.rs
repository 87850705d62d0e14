//! Where a part lies: in f64 on the map, and from that in f32 beside the world's origin.

use glam::{DVec3, Vec3};

use crate::base::{Error, MAX_MAGNITUDE, Result, flush, is_in_range};
use crate::ground::Anchor;

/// As in glTF, a part is scaled, then turned, then moved.
///
/// It starts where its own [`Anchor`] puts it. The scale and the rotation are about zero, in the local axes, where Y is
/// up and north is −Z. The translation's x and z are on the world's map.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Transform {
    translation: [f64; 3],
    rotation: [f64; 4],
    scale: [f64; 3],
}

impl Transform {
    /// Leaves a part where its own anchor puts it.
    pub const IDENTITY: Self = Self::at([0.0; 3]);

    /// Only moves it.
    pub const fn at(translation: [f64; 3]) -> Self {
        Self { translation, rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] }
    }

    /// Turns it by the quaternion `[x, y, z, w]`, which may have any length but 0.
    pub const fn with_rotation(self, rotation: [f64; 4]) -> Self {
        Self { rotation, ..self }
    }

    /// Scales it along its own axes, by anything but 0. A mirror keeps each triangle's front.
    pub const fn with_scale(self, scale: [f64; 3]) -> Self {
        Self { scale, ..self }
    }

    /// The columns of its rotation and scale. glam's product is avoided, since it rounds by target.
    pub(crate) fn linear(&self) -> Result<[DVec3; 3]> {
        let Self { translation, rotation: rotation @ [x, y, z, w], scale } = *self;
        let [xx, yy, zz, ww] = rotation.map(|part| part * part);
        let norm = xx + yy + zz + ww;
        let refused = |what: String, must: &str| Err(Error::input(format!("the {what}; it must be {must}")));
        if !translation.iter().all(|value| value.is_finite()) {
            return refused(format!("translation is {translation:?}"), "finite");
        } else if !norm.is_normal() {
            return refused(format!("rotation is {rotation:?}"), "finite and not zero");
        } else if !scale.iter().all(|value| (1e-9..=1e9).contains(&value.abs())) {
            return refused(format!("scale is {scale:?}"), "from 1e-9 to 1e9 in size along each axis");
        }
        // Dividing last keeps a quarter turn exact, and so walls vertical.
        let axes = [
            [(ww + xx) - (yy + zz), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)],
            [2.0 * (x * y - w * z), (ww + yy) - (xx + zz), 2.0 * (y * z + w * x)],
            [2.0 * (x * z + w * y), 2.0 * (y * z - w * x), (ww + zz) - (xx + yy)],
        ];
        Ok([0, 1, 2].map(|k| DVec3::from(axes[k]) / norm * scale[k]))
    }

    /// From the local frame of ground with its `own` anchor, to that of a world whose anchor is at the map's zero.
    pub(super) fn resolved(&self, own: Anchor, world: Anchor) -> Result<Placing> {
        if own.is_geographic() && !world.is_geographic() {
            return Err(Error::input("its anchor is in degrees, and the world's is not"));
        }
        let units = match own.is_geographic() {
            true => world,
            false if own.height_unit() == 1.0 => own,
            false => own.with_height_unit(world.height_unit()),
        };
        let [x, y, z] = self.linear()?;
        let (offset, [tx, ty, tz]) = (unanchored(units, own.position()), self.translation);
        let stretch = [0, 1].map(|k| units.scale()[k] / own.scale()[k]);
        Ok(Placing {
            columns: [x * stretch[0], y, z * stretch[1]],
            position: (x * offset.x + z * offset.z) + unanchored(world, [tx, tz]).with_y(ty),
        })
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A point of the map in local units and axes, but from the map's zero.
pub(super) fn unanchored(anchor: Anchor, [x, z]: [f64; 2]) -> DVec3 {
    DVec3::new(x * anchor.scale()[0], 0.0, z * anchor.scale()[1])
}

/// A [`Transform`] with both anchors worked in.
#[derive(Clone, Copy)]
pub(super) struct Placing {
    pub columns: [DVec3; 3],
    pub position: DVec3,
}

impl Placing {
    /// Whether it keeps a grid's rows along x and its columns along z.
    pub fn is_unturned(&self) -> bool {
        (0..3).all(|k| {
            (0..3).all(|j| if j == k { self.columns[k][j] > 0.0 } else { self.columns[k][j] == 0.0 })
        })
    }

    pub fn stance(&self, world: Anchor) -> Stance {
        let mut rows = [0, 1, 2]
            .map(|k| [0, 1, 2, 3].map(|j| self.columns.get(j).map_or(0.0, |axis| flush(axis[k] as f32))));
        let is_mirrored = self.columns[0].cross(self.columns[1]).dot(self.columns[2]) < 0.0;
        rows[1][3] = flush(self.position.y as f32);
        Stance { rows, position: [self.position.x, self.position.z], is_mirrored }.beside(world)
    }
}

/// Where a part lies at one time. It is packed, since every placement has one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(Rust, packed(4))]
pub(crate) struct Stance {
    /// The affine matrix from the shape's frame to the world's.
    pub rows: [[f32; 4]; 3],
    /// The x and z of its translation, before the origin is taken off.
    position: [f64; 2],
    /// Then each triangle's last two corners change places.
    pub is_mirrored: bool,
}

impl Stance {
    pub fn beside(mut self, world: Anchor) -> Self {
        let translation = self.translation(world).as_vec3();
        (self.rows[0][3], self.rows[2][3]) = (flush(translation.x), flush(translation.z));
        self
    }

    fn translation(&self, world: Anchor) -> DVec3 {
        DVec3::new(self.position[0], self.rows[1][3].into(), self.position[1])
            - unanchored(world, world.position())
    }

    /// The definition of a placed vertex, for the world's triangles and the queries alike.
    #[inline]
    pub fn place(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        self.rows.map(|row| flush(flush((row[0] * x + row[1] * y) + row[2] * z) + row[3]))
    }

    #[inline]
    pub fn place_triangle(&self, [a, b, c]: [[f32; 3]; 3]) -> [[f32; 3]; 3] {
        if self.is_mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| self.place(corner))
    }

    /// The box around whatever is placed from within a box. Rounding is monotonic, so this needs no margin.
    pub fn place_box(&self, ends: [[f32; 3]; 2]) -> [Vec3; 2] {
        let along = |end: usize, k: usize| {
            self.place([0, 1, 2].map(|j| ends[end ^ usize::from(self.rows[k][j] < 0.0)][j]))[k]
        };
        [0, 1].map(|end| Vec3::new(along(end, 0), along(end, 1), along(end, 2)))
    }

    pub(super) fn checked(self, bounds: [[f32; 3]; 2]) -> Result<Self> {
        let [low, high] = self.place_box(bounds);
        if [low, high].iter().flat_map(Vec3::to_array).all(is_in_range) {
            return Ok(self);
        }
        Err(Error::input(format!(
            "it would lie from {low} to {high}; it must stay within ±{MAX_MAGNITUDE:e} of the world's origin"
        )))
    }

    /// Where a point of the part has gone since the part lay `before`, whatever the origin was then.
    pub fn carried_from(&self, before: &Self, world: Anchor, point: DVec3) -> DVec3 {
        let mut offset = point - before.translation(world);
        if !self.is_parallel_to(before) {
            let [[a, b, c], rows] =
                [before, self].map(|stance| stance.rows.map(|[x, y, z, _]| Vec3::new(x, y, z).as_dvec3()));
            let own =
                (b.cross(c) * offset.x + c.cross(a) * offset.y + a.cross(b) * offset.z) / a.dot(b.cross(c));
            offset = rows.map(|row| row.dot(own)).into();
        }
        offset + self.translation(world)
    }

    pub fn is_parallel_to(&self, other: &Self) -> bool {
        (0..3).all(|k| self.rows[k][..3] == other.rows[k][..3])
    }

    /// Whatever the origin was for each.
    pub fn is_at(&self, other: &Self) -> bool {
        (self.position, self.rows[1][3]) == (other.position, other.rows[1][3]) && self.is_parallel_to(other)
    }
}
