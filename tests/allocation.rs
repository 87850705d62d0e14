//! Warm calls allocate nothing. This is one test in a process of its own, because the count is global.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use trueground::follow::{
    Aircraft, Boat, Bodies, Camera, Car, Chase, ChaseCameras, Model, Move, Pose, Walker,
};
use trueground::view::VectorsMut;
use trueground::world::{Part, Shape, Transform, World};
use trueground::{
    Backend, Cage, Clamp, Collision, Edit, Ground, Height, Heightfield, Hit, Normals, Particle, Probe,
    Refiner, Segment, Terrain, TriMesh, Up,
};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn allocations_when_warm(mut work: impl FnMut()) -> usize {
    work();
    // The test harness and new threads allocate for a moment on their own account.
    let mut count = || {
        let region = Region::new(ALLOCATOR);
        work();
        region.change().allocations + region.change().reallocations
    };
    (0..3).map(|_| count()).min().unwrap()
}

#[test]
fn warm_cpu_calls_and_steps_do_not_allocate() {
    steps();
    calls();
    frames_of_a_world();
}

fn calls() {
    assert_eq!(allocations_when_warm(|| drop(std::hint::black_box(vec![1u8]))), 1);
    let points: Vec<_> = (0..100_003).map(|k| [k as f32 / 100.0, 5.5]).collect();
    let (mut heights, mut vectors) = (vec![Height::default(); points.len()], vec![[1.0f32; 3]; points.len()]);
    for backend in [Backend::cpu().single_threaded(), Backend::cpu()] {
        let terrain = Terrain::new(Heightfield::demo(), &backend).unwrap();
        let queries = || {
            heights[0] = terrain.height(points[0]);
            terrain.heights(&points, &mut heights).unwrap();
            terrain.heights_and_normals(&points, Normals::Smooth, &mut heights, &mut vectors).unwrap();
            terrain.clamp(&mut vectors, Clamp::snap(0.0)).unwrap();
            terrain.views(Up::Z).clamp(VectorsMut::new(&mut vectors), Clamp::snap(0.0)).unwrap();
        };
        assert_eq!(allocations_when_warm(queries), 0, "{backend}");

        let field = Heightfield::new((0..900).map(|k| (k % 7) as f32).collect::<Vec<_>>(), [30, 30]).unwrap();
        let segments: Vec<_> = points[..600]
            .iter()
            .map(|&[x, z]| Segment::new([x, 9.0, z], [z, 0.0, x]).with_radius(x % 0.5))
            .collect();
        let (mut hits, mut particles) = (vec![Hit::default(); 600], vec![Particle::default(); 600]);
        for ground in [Ground::from(field.to_mesh().unwrap()), field.into()] {
            let (is_grid, mut terrain) =
                (matches!(ground, Ground::Grid(_)), Terrain::new(ground, &backend).unwrap());
            let searches = || {
                terrain.begin_frame(0.01).unwrap();
                if is_grid {
                    terrain.edit(Edit::heights([3, 3], [2, 2], &[1.0; 4])).unwrap();
                }
                terrain
                    .floors(&vectors[..3000], Probe::step(1.0).with_radius(0.5), &mut heights[..3000])
                    .unwrap();
                terrain.cast(&segments, &mut hits).unwrap();
                terrain.collide(&mut particles, Collision::slide()).unwrap();
            };
            assert_eq!(allocations_when_warm(searches), 0, "{backend}");
        }

        let town = trueground::internal::town(1);
        let (mut positions, mut terrain) = (town.vertices().to_vec(), Terrain::new(town, &backend).unwrap());
        for moving in [5, usize::MAX] {
            let frame = || {
                positions.iter_mut().rev().take(moving).for_each(|position| position[1] += 0.001);
                terrain.set_positions(&positions).unwrap();
                terrain.heights(&points[..9000], &mut heights[..9000]).unwrap();
            };
            assert_eq!(allocations_when_warm(frame), 0, "{backend}");
        }

        let cage = Cage::new(vectors[..4].to_vec(), [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]).unwrap();
        let mut refiner = Refiner::new(&cage, 6, &backend).unwrap();
        let frame = || {
            refiner.refine(&vectors[..8]).unwrap();
            refiner.limit(&vectors[8..16]).unwrap();
        };
        assert_eq!(allocations_when_warm(frame), 0, "{backend}");
    }
}

fn frames_of_a_world() {
    let mut terrain =
        Terrain::new(World::new(Default::default()).unwrap(), &Backend::cpu().single_threaded()).unwrap();
    let [land, house] = [
        Ground::from(Heightfield::new(vec![0.0; 10_000], [100; 2]).unwrap()),
        trueground::internal::town(1).into(),
    ]
    .map(|ground| Part::new(&Shape::new(ground).unwrap()));
    terrain.add_part(land).unwrap();
    let ids = [(); 30].map(|()| terrain.add_part(house.clone()).unwrap());
    let mut positions = Vec::from_iter((0..600).map(|k| [k as f32 / 7.0, 2.0, (k % 90) as f32]));
    let segments = Vec::from_iter(positions.iter().map(|&start| Segment::new(start, [50.0, 0.0, 50.0])));
    let (mut hits, mut particles) = (vec![Hit::default(); 600], vec![Particle::default(); 600]);
    let mut crowd = Bodies::new(Walker::default()).unwrap();
    crowd.add(&terrain, &[Pose::above([20.0, 20.0], 0.0); 9]).unwrap();
    let mut cameras =
        ChaseCameras::new(Chase::default().with_aim_smoothing(0.2).with_look_ahead(0.45)).unwrap();
    let mut time = 0.0;
    let mut frame = || {
        time += 0.01;
        terrain.begin_frame(0.01).unwrap();
        terrain
            .move_parts(&std::array::from_fn::<_, 30, _>(|k| {
                (ids[k], Transform::at([3.0 * k as f64 + time, 0.1, 20.0]))
            }))
            .unwrap();
        terrain.on_layers(1).clamp(&mut positions, Clamp::snap(0.0)).unwrap();
        terrain.cast(&segments, &mut hits).unwrap();
        terrain.collide(&mut particles, Collision::slide()).unwrap();
        crowd.step(&terrain, &[Move::heading(0.0, 1.0); 9], 0.01).unwrap();
        cameras.step(&terrain, crowd.poses(), 0.01).unwrap();
    };
    frame();
    assert_eq!(allocations_when_warm(frame), 0);
}

/// Of a first step, and of the 40 after it. In those, ever more bodies meet slopes and the map's edge.
fn allocations(model: impl Model, terrain: &Terrain) -> [usize; 2] {
    let (mut bodies, mut cameras) =
        (Bodies::new(model).unwrap(), ChaseCameras::new(Chase::default()).unwrap());
    let starts: Vec<_> = (0..50).map(|k| Pose::above([4.0 + k as f32 / 8.0, 7.0], k as f32)).collect();
    let moves: Vec<_> = starts.iter().map(|start| Move::heading(start.yaw, 5.0)).collect();
    bodies.add(terrain, &starts).unwrap();
    [1, 40].map(|steps| {
        let region = Region::new(ALLOCATOR);
        for _ in 0..steps {
            bodies.step(terrain, &moves, 0.04).unwrap();
            cameras.step(terrain, bodies.poses(), 0.04).unwrap();
        }
        region.change().allocations + region.change().reallocations
    })
}

fn steps() {
    let heights: Vec<_> = (0..256).map(|k| (k * k % 7) as f32 / 3.0).collect();
    let field = Heightfield::new(heights, [16, 16]).unwrap();
    let mesh =
        TriMesh::new(field.vertices().collect::<Vec<_>>(), field.triangles().collect::<Vec<_>>()).unwrap();
    let backend = Backend::cpu().single_threaded();
    for terrain in [Terrain::new(field, &backend), Terrain::new(mesh, &backend)].map(Result::unwrap) {
        let counts = [
            allocations(Camera::default(), &terrain),
            allocations(Walker::default(), &terrain),
            allocations(Car::default(), &terrain),
            allocations(Boat::new(2.0, 0.5), &terrain),
            allocations(Aircraft::new(3.0), &terrain),
        ];
        assert!(counts.iter().all(|&[cold, warm]| cold > 0 && warm == 0), "{counts:?}");
    }
}
