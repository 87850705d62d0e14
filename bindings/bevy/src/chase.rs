//! A camera behind another entity.

use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use trueground::follow::{Chase, ChaseCameras};

use crate::follower::{pose_of, transform_of};
use crate::ground::MainGround;

/// Keeps an entity behind its subject, where no ground hides that. It must have no parent.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct ChaseCamera {
    /// Any entity with a `Transform`. While there is none such, the camera stays where it is.
    #[entities]
    pub subject: Entity,
    /// The layers that it keeps clear of. The default is all.
    pub layers: u32,
    rig: ChaseCameras,
}

impl ChaseCamera {
    /// At rest behind the subject.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn new(subject: Entity, chase: Chase) -> trueground::Result<Self> {
        Ok(Self { subject, layers: u32::MAX, rig: ChaseCameras::new(chase)? })
    }
}

pub(crate) fn step(
    main: Res<MainGround>,
    time: Res<Time>,
    mut cameras: Query<(Entity, &mut ChaseCamera)>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
) -> Result {
    for (entity, mut camera) in &mut cameras {
        let Ok(subject) = transforms.p0().compute_global_transform(camera.subject) else { continue };
        let terrain = main.parts.terrain.on_layers(camera.layers);
        camera.rig.step(&terrain, &[pose_of(&subject.compute_transform())], time.delta_secs())?;
        if let Ok(mut transform) = transforms.p1().get_mut(entity) {
            transform.set_if_neq(transform_of(camera.rig.poses()[0]).with_scale(transform.scale));
        }
    }
    Ok(())
}
