//! Heightmaps as the colliders of physics engines.

use bevy::prelude::*;

use crate::heightmap::Heightmap;

/// Each engine has a parry of its own.
macro_rules! collider {
    ($heightmap:expr, $($parry:ident)::+) => {{
        use $($parry)::+::shape::{HeightField, HeightFieldCellStatus, SharedShape};

        let layout = $heightmap.field().to_parry();
        let heights = $($parry)::+::utils::Array2::new(layout.rows, layout.columns, layout.heights);
        let mut shape = HeightField::new(heights, layout.scale.into());
        for (status, bits) in shape.cells_statuses_mut().data_mut().iter_mut().zip(layout.statuses) {
            *status = HeightFieldCellStatus::from_bits_retain(bits);
        }
        (SharedShape::new(shape).into(), Transform::from_translation(layout.translation.into()))
    }};
}

impl Heightmap {
    /// The same triangles for Avian, with each cell's diagonal and holes. Spawn the pair as a child of the ground: Avian
    /// centres a heightfield, and the transform puts it back.
    #[cfg(feature = "avian_0_7")]
    pub fn avian_collider(&self) -> (avian3d::prelude::Collider, Transform) {
        collider!(self, avian3d::parry)
    }

    /// The same triangles for Rapier, with each cell's diagonal and holes. Spawn the pair as a child of the ground: Rapier
    /// centres a heightfield, and the transform puts it back.
    #[cfg(feature = "rapier_0_36")]
    pub fn rapier_collider(&self) -> (bevy_rapier3d::prelude::Collider, Transform) {
        collider!(self, bevy_rapier3d::parry)
    }
}
