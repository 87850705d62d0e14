//! Every version of wgpu and glam at once, and the WGSL library as an import.

mod composers;

use trueground::follow::Pose;
use trueground::{
    Backend, Cage, Clamp, ErrorKind, Heightfield, Refiner, Terrain, wgpu_29, wgpu_30, wgpu_31, workload,
};

fn opened(backend: trueground::Result<Backend>) -> Option<Backend> {
    match backend {
        Err(why)
            if why.kind() == ErrorKind::NoAdapter && std::env::var_os("TRUEGROUND_REQUIRE_ALL").is_none() =>
        {
            eprintln!("skipped: {why}");
            None
        }
        backend => Some(backend.unwrap()),
    }
}

fn cell(backend: &Backend) -> Terrain {
    Terrain::new(Heightfield::new([0.0, 0.0, 0.0, 4.0], [2, 2]).unwrap(), backend).unwrap()
}

macro_rules! wgpu_tests {
    ($name:ident, $version:ident, $other:ident) => {
        mod $name {
            use $version::wgpu::BufferUsages;
            use $version::wgpu::util::{BufferInitDescriptor, DeviceExt};
            use $version::{Count, Items, Pass, RefinePass};

            use super::*;

            #[test]
            fn gives_the_pinned_hash() {
                let Some(backend) = opened($version::open()) else { return };
                assert_eq!(workload::run(&backend).unwrap().hash, workload::HASH);
            }

            #[test]
            fn records_passes_on_its_own_device_and_refuses_that_of_another_version() {
                let (Some(own), Some(other)) = (opened($version::open()), opened($other::open())) else {
                    return;
                };
                let (device, queue) = $version::device(&own).unwrap();
                let terrain = cell(&$version::adopt(device, queue).unwrap());
                let (contents, usage) = (
                    bytemuck::cast_slice(&[0.5f32, 0.0, 0.5]),
                    BufferUsages::STORAGE | BufferUsages::COPY_SRC,
                );
                let buffer =
                    device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
                let (items, mut encoder) =
                    (Items::new(&buffer), device.create_command_encoder(&Default::default()));

                let cage = Cage::new([[0.0; 3]; 3], [[0, 1, 2]]).unwrap();
                let refused = [
                    Pass::clamp(&cell(&other), items, Clamp::snap(1.0)).unwrap_err(),
                    RefinePass::refine(&Refiner::new(&cage, 1, &other).unwrap(), items, items).unwrap_err(),
                    $version::refine(&mut Refiner::new(&cage, 1, &other).unwrap(), cage.positions())
                        .unwrap_err(),
                    $version::read_back::<f32>(&other, &mut encoder, items).unwrap_err(),
                ];
                assert!(
                    refused.iter().all(|why| why.to_string().contains("another version of wgpu")),
                    "{refused:?}"
                );

                Pass::clamp(&terrain, items, Clamp::snap(1.0))
                    .unwrap()
                    .record(&terrain, &mut encoder, Count::All)
                    .unwrap();
                let pending = $version::read_back::<f32>(terrain.backend(), &mut encoder, items).unwrap();
                queue.submit([encoder.finish()]);
                assert_eq!(pending.wait().unwrap(), [0.5, 3.0, 0.5]);

                device.destroy();
                assert_eq!(
                    terrain.clamp(&mut [[0.5; 3]], Clamp::snap(0.0)).unwrap_err().kind(),
                    ErrorKind::DeviceLost
                );
            }
        }
    };
}

wgpu_tests!(on_wgpu_29, wgpu_29, wgpu_31);
wgpu_tests!(on_wgpu_30, wgpu_30, wgpu_29);
wgpu_tests!(on_wgpu_31, wgpu_31, wgpu_30);

macro_rules! glam_test {
    ($name:ident, $glam:ident) => {
        #[test]
        fn $name() {
            use $glam::{Affine3A, Mat4, Quat, Vec3};

            let mut pose = Pose::new(Vec3::new(1.0, 2.0, 3.0), 0.4);
            (pose.pitch, pose.roll) = (0.2, -0.7);
            let from_parts = Affine3A::from_rotation_translation(Quat::from(pose), Vec3::from(pose));
            assert!(Affine3A::from(pose).abs_diff_eq(from_parts, 1e-6));
            assert!(Mat4::from(pose).abs_diff_eq(from_parts.into(), 1e-6));

            let mut heights = [Default::default()];
            cell(&Backend::cpu()).heights(&[$glam::vec2(0.5, 0.5)], &mut heights).unwrap();
            assert_eq!(heights[0].get(), Ok(2.0));
        }
    };
}

glam_test!(glam_0_32_takes_poses_and_goes_into_batches, glam_0_32);
glam_test!(glam_0_33_takes_poses_and_goes_into_batches, glam_0_33);
glam_test!(glam_0_34_takes_poses_and_goes_into_batches, glam_0_34);
