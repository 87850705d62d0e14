//! Passes whose parts lie in different buffers, or have Z up.

use trueground::view::{Particles as HostParticles, Vectors, VectorsMut};
use trueground::wgpu_31::{Count, Items, Particles, Pass, wgpu};
use trueground::{
    Anchor, Backend, Clamp, Collision, Hit, NoHit, Probe, Segment, Terrain, Touch, TriMesh, Up,
};

use crate::common::Random;
use crate::frame::{OWN, Own};
use crate::rough_field;

const COUNT: usize = 1000;

/// With Z up, around the ground of `terrain`.
fn positions(seed: u64) -> Vec<[f32; 3]> {
    let mut random = Random(seed);
    (0..COUNT)
        .map(|_| [(-3.5, 5.5), (-6.5, 12.0), (10.0, 4.0)].map(|(start, reach)| start + reach * random.unit()))
        .collect()
}

fn terrain(backend: &Backend) -> Terrain {
    Terrain::new(rough_field(17, &mut Random(1)).with_anchor(Anchor::north_up([7.0, 9.0])).unwrap(), backend)
        .unwrap()
}

#[test]
fn positions_and_velocities_come_from_different_buffers() {
    // So that they are gathered in several pieces.
    let small = wgpu::Limits { max_storage_buffer_binding_size: 40_000, ..Default::default() };
    let Some(own) = Own::open(small) else { return };
    let (on_gpu, rule, previous) = (terrain(&own.backend), Collision::bounce(0.5), positions(1));
    let (mut now, mut velocities, mut touches) =
        (positions(2), vec![[0.1f32, 0.2, -1.0, 7.0]; COUNT], vec![Touch::default(); COUNT]);
    let buffers = [
        own.buffer(&previous),
        own.buffer(&now),
        own.buffer(&velocities),
        own.buffer(&touches),
        own.buffer(&[700u32]),
    ];
    let [last, here, speeds, met, _] = buffers.each_ref().map(Items::new);
    let particles = Particles::new(last, here).with_velocities(speeds.with_stride(16)).with_touches(met);
    let pass = Pass::collide(&on_gpu, particles, rule).unwrap().with_up(Up::Z).unwrap();
    assert_eq!(own.checked(&on_gpu, pass, Count::InBuffer(&buffers[4], 0)), COUNT as u64);

    let particles = HostParticles::new(Vectors::new(&previous[..700]), VectorsMut::new(&mut now[..700]))
        .with_velocities(VectorsMut::new(&mut velocities[..700]))
        .with_touches(&mut touches[..700]);
    terrain(&Backend::cpu()).views(Up::Z).collide(particles, rule).unwrap();
    assert!(
        own.read::<[f32; 3]>(here) == now
            && own.read::<[f32; 4]>(speeds) == velocities
            && own.read::<Touch>(met) == touches
    );
    assert!(touches.iter().filter(|touch| touch.point().is_some()).count() > 100);
}

#[test]
fn each_axis_may_have_a_buffer_and_z_may_be_up() {
    let Some(own) = &*OWN else { return };
    let (on_gpu, mut expected, rule) = (terrain(&own.backend), positions(1), Clamp::above(0.25));
    let axes = [0, 1, 2].map(|axis| own.buffer(&Vec::from_iter(expected.iter().map(|at| at[axis]))));
    let segments = own
        .buffer(&Vec::from_iter(positions(1).into_iter().zip(positions(2)).map(|(a, b)| Segment::new(a, b))));
    let ([x, y, z], whole, answers) =
        (axes.each_ref().map(Items::new), own.buffer(&expected), own.buffer(&[0u32; 8 * COUNT]));
    let passes = [
        Pass::heights(&on_gpu, Items::apart([x, y]), Items::new(&answers)),
        Pass::contacts(&on_gpu, Items::apart([x, y, z]), Probe::step(0.5), Items::new(&answers)),
        Pass::cast(&on_gpu, Items::new(&segments).without_radii(), Items::new(&answers)),
        Pass::clamp(&on_gpu, Items::apart([x, y, z]), rule),
        Pass::clamp(&on_gpu, Items::new(&whole), rule),
    ];
    for pass in passes {
        assert_eq!(
            own.checked(&on_gpu, pass.unwrap().with_up(Up::Z).unwrap(), Count::First(900)),
            COUNT as u64
        );
    }
    terrain(&Backend::cpu()).views(Up::Z).clamp(VectorsMut::new(&mut expected[..900]), rule).unwrap();
    assert!(own.read::<[f32; 3]>(Items::new(&whole)) == expected && expected != positions(1));
    assert!(own.read::<f32>(z).into_iter().eq(expected.iter().map(|at| at[2])));
}

#[test]
fn line_of_sight_that_is_unfinished_reads_as_blocked() {
    let Some(own) = &*OWN else { return };
    // The line passes through the box of every triangle, and meets none.
    let corners = |k: u32| [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|[y, z]| [k as f32 / 100.0, y, z]);
    let slats = TriMesh::new(
        Vec::from_iter((0..160_000).flat_map(corners)),
        (0..160_000).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]),
    );
    let terrain = Terrain::new(slats.unwrap(), &own.backend).unwrap();
    let paths = [0.9, 5.0].map(|y| Segment::new([-1.0, y, 0.9], [2000.0, y, 0.9]));
    let (segments, sightings, hits) =
        (own.buffer(&paths), own.buffer(&[9u32; 2]), own.buffer(&[Hit::default(); 2]));
    let segments = Items::new(&segments).without_radii();
    for pass in [
        Pass::lines_of_sight(&terrain, segments, Items::new(&sightings)),
        Pass::cast(&terrain, segments, Items::new(&hits)),
    ] {
        assert_eq!(own.checked(&terrain, pass.unwrap(), Count::All), 1);
    }
    assert_eq!(own.read::<Hit>(Items::new(&hits))[0].get(), Err(NoHit::Unfinished));
    assert_eq!(own.read::<u32>(Items::new(&sightings)), [0, 1]);

    let mut are_clear = [false; 2];
    assert_eq!(
        (terrain.lines_of_sight(&paths, &mut are_clear).unwrap().finished_on_cpu, are_clear),
        (1, [true; 2])
    );
}

#[test]
fn sweep_among_segments_without_radii_is_refused_and_not_cast_as_a_line() {
    let Some(own) = &*OWN else { return };
    let (terrain, hits) = (terrain(&own.backend), own.buffer(&[Hit::default()]));
    let sweep = own.buffer(&[Segment::new([0.0, 20.0, 0.0], [0.0, 19.0, 0.0]).with_radius(0.1)]);
    let mut pass = Pass::cast(&terrain, Items::new(&sweep).without_radii(), Items::new(&hits)).unwrap();
    own.submit(|encoder| pass.record(&terrain, encoder, Count::All)).unwrap();
    assert_eq!(own.read::<Hit>(Items::new(&hits))[0].get(), Err(NoHit::NonFinite));
}
