//! Poses as the types of each version of glam.

use super::Pose;

macro_rules! conversions {
    ($glam:ident) => {
        impl From<Pose> for $glam::Affine3A {
            fn from(pose: Pose) -> Self {
                Self::from_mat4(pose.into())
            }
        }

        impl From<Pose> for $glam::Mat4 {
            fn from(pose: Pose) -> Self {
                Self::from_cols_array_2d(&pose.matrix())
            }
        }

        impl From<Pose> for $glam::Quat {
            fn from(pose: Pose) -> Self {
                Self::from_array(pose.rotation())
            }
        }

        impl From<Pose> for $glam::Vec3 {
            fn from(pose: Pose) -> Self {
                Self::from_array(pose.position)
            }
        }
    };
}

#[cfg(feature = "glam_0_32")]
conversions!(glam_0_32);
#[cfg(feature = "glam_0_33")]
conversions!(glam_0_33);
#[cfg(feature = "glam_0_34")]
conversions!(glam);
