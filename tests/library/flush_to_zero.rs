//! A thread that flushes subnormals, as those of many engines do, gets the bits that any other does.

#![cfg(target_arch = "x86_64")]
#![allow(unsafe_code)]

use std::arch::asm;
use std::hint::black_box;

use trueground::{
    Backend, Clamp, Ground, Height, Heightfield, Hit, Miss, Probe, Processor, Segment, Terrain, Verify,
    workload,
};

use crate::common;

fn is_flushing() -> bool {
    black_box(1e-40f32) == 0.0
}

/// The mode must be the caller's again after each call.
fn flushing<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = || {
        // SAFETY: it sets MXCSR's flush-to-zero and denormals-are-zero, on a thread that ends with the test.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &0x9fc0u32) };
        let value = work();
        assert!(is_flushing());
        value
    };
    std::thread::scope(|scope| scope.spawn(thread).join().unwrap())
}

#[test]
fn workload_has_the_same_hash() {
    let outcome = flushing(|| workload::run(&Backend::cpu().with_verify(Verify::Full))).unwrap();
    assert_eq!((outcome.hash, outcome.report.mismatches), (workload::HASH, 0));
}

fn answers(ground: &Ground, backend: &Backend) -> Vec<u32> {
    let near = [-1e-40, -0.0, 1e-45, 1e-40, 0.4, -0.4];
    let points = Vec::from_iter(near.iter().flat_map(|&x| near.map(|z| [x, z])));
    let mut positions = Vec::from_iter(points.iter().flat_map(|&[x, z]| near.map(|y| [x, y, z])));
    let segments = Vec::from_iter(
        positions.iter().map(|&start| Segment::new(start, [0.3, -1.0, 0.3]).with_radius(start[0].abs())),
    );
    let terrain = Terrain::new(ground.clone(), &backend.clone().with_verify(Verify::Full)).unwrap();
    let (mut heights, mut hits) =
        (vec![Height::default(); points.len()], vec![Hit::default(); segments.len()]);
    terrain.heights(&points, &mut heights).unwrap();
    if backend.processor() == Processor::Cpu {
        terrain.cast(&segments, &mut hits).unwrap();
    }
    heights.extend(points.iter().map(|&point| terrain.height(point)));
    hits.extend(segments.iter().map(|&segment| terrain.hit(segment)));
    let contacts =
        Vec::from_iter(positions.iter().map(|&position| terrain.contact(position, Probe::step(0.0))));
    terrain.clamp(&mut positions, Clamp::above(0.0)).unwrap();
    use bytemuck::cast_slice;
    [cast_slice(&heights), cast_slice(&hits), cast_slice(&contacts), cast_slice(&positions)].concat()
}

#[test]
fn gpu_opens_and_points_a_subnormal_from_a_line_keep_their_side() {
    let gpu = flushing(Backend::gpu).inspect_err(|error| common::skip(&format!("a GPU adapter ({error})")));
    let level = Heightfield::new([0.0; 9], [3, 3]).unwrap();
    let terrain = Terrain::new(level.clone(), &Backend::cpu()).unwrap();
    assert_eq!(flushing(|| terrain.height([-1e-40, 0.5]).get()), Err(Miss::Outside));

    let around = level.clone().with_origin([-1.0, -2.0]).unwrap();
    for ground in [level.to_mesh().unwrap().into(), Ground::Grid(level), Ground::Grid(around)] {
        for backend in [&Backend::cpu()].into_iter().chain(&gpu) {
            assert_eq!(flushing(|| answers(&ground, backend)), answers(&ground, backend), "{backend}");
            assert_eq!(backend.notice(), None);
        }
    }
}
