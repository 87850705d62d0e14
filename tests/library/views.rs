//! Any layout, axes and precision give the bits of the packed call.

use bytemuck::{cast_slice, must_cast};
use trueground::view::{Contacts, Hits, Particles, Segments, Vectors, VectorsMut, View, ViewMut, fields};
use trueground::{
    Anchor, Axes, Backend, Cage, Clamp, Collision, Contact, Ground, Height, Heightfield, Hit, Normals,
    Particle, PerParticle, Probe, Refiner, Segment, Terrain, Touch, Up, Verify,
};

use crate::common::Random;
use crate::{both_backends, rough_field};

/// More than one block, with a remainder.
const COUNT: usize = 1100;

const ANCHOR: Anchor = Anchor::north_up([500_000.0, 5_000_000.0]);

/// A grid and a mesh on a map, on the CPU unchecked, and on the CPU and the GPU checked.
fn terrains() -> Vec<Terrain> {
    let field = rough_field(17, &mut Random(1)).with_anchor(ANCHOR).unwrap();
    let grounds = [Ground::from(field.to_mesh().unwrap()), field.into()];
    let backends = both_backends().into_iter().chain([Backend::cpu()]);
    backends
        .flat_map(|backend| grounds.clone().map(|ground| Terrain::new(ground, &backend).unwrap()))
        .collect()
}

/// Local, around the ground and beside it.
fn positions(seed: u64) -> Vec<[f32; 3]> {
    let mut random = Random(seed);
    (0..COUNT)
        .map(|_| [(-3.5, 5.5), (10.0, 4.0), (-5.5, 12.0)].map(|(start, reach)| start + reach * random.unit()))
        .collect()
}

/// How f32 vectors lie with this axis up.
fn turned(up: Up, local: [f32; 3]) -> [f32; 3] {
    if up == Up::Y { local } else { Axes::new(Some(up), ANCHOR).direction(local) }
}

fn apart<T: Copy>(vectors: &[[T; 3]]) -> [Vec<T>; 3] {
    [0, 1, 2].map(|axis| vectors.iter().map(|vector| vector[axis]).collect())
}

fn padded(up: Up, positions: &[[f32; 3]]) -> Vec<[f32; 4]> {
    positions.iter().map(|&at| glam::Vec3::from(turned(up, at)).extend(7.0).into()).collect()
}

fn bits<T: bytemuck::Pod>(values: &[T]) -> &[u32] {
    cast_slice(values)
}

#[test]
fn drops_take_fields_separate_axes_and_padded_vectors_with_either_axis_up() {
    struct Walker {
        name: String,
        ground: f32,
        is_alive: bool,
        point: [f32; 2],
        normal: [f32; 3],
    }

    let (local, probe) = (positions(1), Probe::step(0.5));
    let points: Vec<_> = local.iter().map(|&[x, _, z]| [x, z]).collect();
    for (terrain, up) in terrains().iter().flat_map(|terrain| [(terrain, Up::Y), (terrain, Up::Z)]) {
        let (mut heights, mut normals) = (vec![Height::default(); COUNT], vec![[0.0f32; 3]; COUNT]);
        terrain.heights_and_normals(&points, Normals::Smooth, &mut heights, &mut normals).unwrap();
        let walker = |&at: &[f32; 3]| {
            let [x, _, z] = up.reorder(turned(up, at));
            Walker { name: "kept".into(), ground: 0.0, is_alive: true, point: [x, z], normal: [9.0; 3] }
        };
        let mut walkers: Vec<_> = local.iter().map(walker).collect();
        let (own_points, own_heights, own_normals) =
            fields!(&mut walkers => Walker { point, ground, normal });
        let (views, own_points) = (terrain.views(up), Vectors::new(own_points));
        views
            .heights_and_normals(own_points, Normals::Smooth, own_heights, VectorsMut::new(own_normals))
            .unwrap();
        let mut wide = vec![0f64; COUNT];
        views.heights(own_points, &mut wide).unwrap();
        assert_eq!(views.submit_heights(own_points).unwrap().wait().unwrap(), heights);
        for (k, walker) in walkers.iter().enumerate() {
            assert_eq!(
                (walker.ground.to_bits(), walker.normal),
                (heights[k].to_bits(), turned(up, normals[k]))
            );
            assert_eq!(Some(wide[k]).filter(|height| !height.is_nan()), heights[k].get().ok().map(f64::from));
            assert!(walker.name == "kept" && walker.is_alive);
        }

        let [mut expected, mut found] = [(); 2].map(|()| vec![Contact::default(); COUNT]);
        terrain.contacts(&local, probe, &mut expected).unwrap();
        let axes = apart(&Vec::from_iter(local.iter().map(|&at| turned(up, at))));
        views.contacts(Vectors::apart(axes.each_ref()), probe, &mut found).unwrap();
        assert_eq!(
            views.submit_contacts(Vectors::apart(axes.each_ref()), probe).unwrap().wait().unwrap(),
            found
        );
        let (mut triangles, mut weights, mut vectors) =
            (vec![0; COUNT], vec![[0f32; 4]; COUNT], padded(up, &local));
        let parts = Contacts::new(&mut heights)
            .with_triangles(&mut triangles)
            .with_weights(VectorsMut::new(&mut weights));
        views.contacts(Vectors::new(&vectors), probe, parts).unwrap();
        for (k, expected) in expected.iter().enumerate() {
            assert_eq!(
                (found[k].height(), found[k].normal()),
                (expected.height(), turned(up, expected.normal()))
            );
            assert_eq!((heights[k], triangles[k]), (expected.height(), expected.triangle().unwrap_or(0)));
            assert_eq!(weights[k][..3], expected.weights());
        }

        for rule in
            [Clamp::above(0.25), Clamp::snap(-1.0), Clamp::snap(0.0).with_probe(probe.with_radius(0.1))]
        {
            let (mut expected, mut axes) = (local.clone(), axes.clone());
            (expected[3][1], axes[up.reorder([0, 1, 2])[1]][3]) = (f32::NAN, f32::NAN);
            vectors = padded(up, &expected);
            terrain.clamp(&mut expected, rule).unwrap();
            views.clamp(VectorsMut::new(&mut vectors), rule).unwrap();
            views.clamp(VectorsMut::apart(axes.each_mut()), rule).unwrap();
            assert_eq!(bits(&vectors), bits(&padded(up, &expected)));
            assert_eq!(
                bits(&axes.concat()),
                bits(&apart(&Vec::from_iter(expected.iter().map(|&at| turned(up, at)))).concat())
            );
        }
    }
}

#[test]
fn casts_take_their_ends_from_anywhere_and_give_as_much_as_is_wanted() {
    let (starts, ends, radii) =
        (positions(1), positions(2), Vec::from_iter((0..COUNT).map(|k| (k % 3) as f32 / 20.0)));
    for (terrain, up) in terrains().iter().flat_map(|terrain| [(terrain, Up::Y), (terrain, Up::Z)]) {
        let (views, [own_starts, own_ends]) =
            (terrain.views(up), [&starts, &ends].map(|local| padded(up, local)));
        let [from, to] = [&own_starts, &own_ends].map(Vectors::new);
        let kinds: [(Segments, &dyn Fn(usize) -> Segment); 3] = [
            (Segments::new(from, to).with_radii(&radii), &|k| {
                Segment::new(starts[k], ends[k]).with_radius(radii[k])
            }),
            (Segments::new(from, to).with_radius(0.1), &|k| {
                Segment::new(starts[k], ends[k]).with_radius(0.1)
            }),
            (Segments::rays(from, to), &|k| Segment::ray(starts[k], ends[k])),
        ];
        for (segments, packed) in kinds {
            let (mut hits, mut t, mut are_clear) =
                (vec![Hit::default(); COUNT], vec![0f32; COUNT], vec![true; COUNT]);
            views.cast(segments, &mut hits).unwrap();
            views.cast(segments, Hits::new(&mut t)).unwrap();
            views.lines_of_sight(segments, &mut are_clear).unwrap();
            assert_eq!(views.submit_cast(segments).unwrap().wait().unwrap(), hits);
            for k in 0..COUNT {
                let [x, y, z, own_t, a, b, c, triangle]: [f32; 8] = must_cast(terrain.hit(packed(k)));
                let ([x, y, z], [a, b, c]) = (turned(up, [x, y, z]), turned(up, [a, b, c]));
                assert_eq!(hits[k].get(), must_cast::<_, Hit>([x, y, z, own_t, a, b, c, triangle]).get());
                assert_eq!((t[k].to_bits(), are_clear[k]), (own_t.to_bits(), terrain.is_clear(packed(k))));
            }
        }
    }
}

#[test]
fn particles_in_any_layout_move_as_packed_ones_do_frame_after_frame() {
    #[derive(Clone, Default)]
    struct Spark {
        is_alive: bool,
        last: [f32; 4],
        radius: f32,
        touch: Touch,
        impacts: u32,
    }

    let rule = Collision::bounce(0.5).with_friction(0.2);
    let radii = Vec::from_iter((0..COUNT).map(|k| (k % 2) as f32 / 20.0));
    for (terrain, up) in terrains().iter().zip([Up::Z, Up::Z, Up::Z, Up::Y].into_iter().cycle()) {
        let start =
            |position| Particle { previous: position, position, velocity: [0.3, -1.0, -0.4], impacts: 0 };
        let (mut packed, mut touches) =
            (Vec::from_iter(positions(1).into_iter().map(start)), vec![Touch::default(); COUNT]);
        let mut sparks =
            Vec::from_iter(radii.iter().map(|&radius| Spark { is_alive: true, radius, ..Spark::default() }));
        let mut axes = apart(&Vec::from_iter(packed.iter().map(|particle| turned(up, particle.position))));
        let mut velocities = padded(up, &Vec::from_iter(packed.iter().map(|particle| particle.velocity)));
        for _ in 0..3 {
            for (k, Particle { previous, position, velocity, .. }) in packed.iter_mut().enumerate() {
                (*previous, *position) = (*position, [0, 1, 2].map(|axis| position[axis] + velocity[axis]));
                for (axis, own) in axes.iter_mut().enumerate() {
                    (sparks[k].last[axis], own[k]) = (own[k], own[k] + velocities[k][axis]);
                }
            }
            let each = PerParticle::new().with_radii(&radii).with_touches(&mut touches);
            let expected = terrain.collide_with(&mut packed, rule, each).unwrap();
            let (last, radius, touch, impacts) =
                fields!(&mut sparks => Spark { last, radius, touch, impacts });
            let particles = Particles::new(Vectors::new(last), VectorsMut::apart(axes.each_mut()))
                .with_velocities(VectorsMut::new(&mut velocities))
                .with_radii(radius)
                .with_touches(touch)
                .with_impacts(impacts);
            let report = terrain.views(up).collide(particles, rule).unwrap();
            assert_eq!((report.checked, report.crushed), (expected.checked, expected.crushed));
            for (k, (particle, spark)) in packed.iter().zip(&sparks).enumerate() {
                assert_eq!(axes.each_ref().map(|axis| axis[k]), turned(up, particle.position));
                assert_eq!(
                    (velocities[k], spark.impacts),
                    (padded(up, &[particle.velocity])[0], particle.impacts)
                );
                assert_eq!(spark.touch.normal(), touches[k].normal().map(|normal| turned(up, normal)));
                assert_eq!(spark.touch.point(), touches[k].point().map(|point| turned(up, point)));
                assert!(spark.is_alive);
            }
        }
        assert!(packed.iter().filter(|particle| particle.impacts > 0).count() > 50);

        let mut whole = packed.clone();
        terrain.collide(&mut packed, rule).unwrap();
        terrain.views(Up::Y).collide(&mut whole, rule).unwrap();
        assert_eq!(bits(&whole), bits(&packed));
    }
}

#[test]
fn f64_goes_through_the_anchor_and_keeps_every_digit_that_is_not_moved() {
    for (terrain, up) in terrains().iter().flat_map(|terrain| [(terrain, Up::Y), (terrain, Up::Z)]) {
        let (axes, views) = (Axes::new(Some(up), ANCHOR), terrain.views(up));
        let on_map = |seed| {
            Vec::from_iter(
                positions(seed).into_iter().map(|at| axes.position(at).map(|value| value + 1.234_567e-8)),
            )
        };
        let local = |at: [f64; 3]| {
            let [x, y, z] = up.reorder(at);
            let [x, z] = terrain.ground().to_local([x, z]);
            [x, y as f32, z]
        };
        let (before, mut clamped) = (on_map(1), on_map(1));
        views.clamp(VectorsMut::new(&mut clamped), Clamp::above(0.5)).unwrap();
        for (&before, &after) in before.iter().zip(&clamped) {
            let ([x, y, z], floor) =
                (up.reorder(before), terrain.floor(local(before), Probe::topmost()).get());
            assert_eq!(up.reorder(after), [x, floor.map_or(y, |floor| y.max((floor + 0.5).into())), z]);
        }

        let (mut after, mut velocities) = (on_map(2), vec![[0.1f64, -0.2, 0.3]; COUNT]);
        let particles = Particles::new(Vectors::new(&clamped), VectorsMut::new(&mut after));
        views
            .collide(particles.with_velocities(VectorsMut::new(&mut velocities)), Collision::slide())
            .unwrap();
        let [x, y, z] = up.reorder([0.1, -0.2, 0.3]);
        let packed = |(&previous, position)| Particle {
            previous: local(previous),
            position: local(position),
            velocity: [x, y, -z],
            impacts: 0,
        };
        let asked: Vec<_> = clamped.iter().zip(on_map(2)).map(packed).collect();
        let mut moved = asked.clone();
        terrain.collide(&mut moved, Collision::slide()).unwrap();
        for (k, aim) in on_map(2).into_iter().enumerate() {
            if moved[k] == asked[k] {
                assert_eq!((after[k], velocities[k]), (aim, [0.1, -0.2, 0.3]));
            }
            let (aimed, reached) = (axes.position(asked[k].position), axes.position(moved[k].position));
            assert_eq!(
                after[k],
                [0, 1, 2].map(|axis| if reached[axis] == aimed[axis] { aim[axis] } else { reached[axis] })
            );
            assert_eq!(velocities[k].map(|value| value as f32), axes.direction(moved[k].velocity));
        }
        assert!((100..COUNT - 100).contains(&moved.iter().filter(|particle| particle.impacts > 0).count()));

        let (mut t, mut points) = (vec![0f64; COUNT], vec![[0f64; 3]; COUNT]);
        let hits = Hits::new(&mut t).with_points(VectorsMut::new(&mut points));
        views.cast(Segments::new(Vectors::new(&clamped), Vectors::new(&before)), hits).unwrap();
        for k in 0..COUNT {
            let hit = terrain.hit(Segment::new(local(clamped[k]), local(before[k]))).get().ok();
            assert_eq!(
                hit.map(|hit| (hit.t.into(), axes.position(hit.point))),
                (!t[k].is_nan()).then_some((t[k], points[k]))
            );
        }
    }
}

#[test]
fn f64_particles_far_out_on_the_map_never_sink() {
    let terrain = terrains().pop().unwrap();
    let axes = Axes::new(None, ANCHOR);
    let mut now = Vec::from_iter(
        positions(3).into_iter().take(200).map(|[x, _, z]| axes.position([x / 3.0, 14.0, z / 3.0])),
    );
    let mut velocities = vec![[0f64; 3]; now.len()];
    for _ in 0..300 {
        let previous = now.clone();
        for (at, velocity) in now.iter_mut().zip(&mut velocities) {
            velocity[2] -= 0.16;
            *at = [0, 1, 2].map(|axis| at[axis] + velocity[axis] / 60.0);
        }
        let particles = Particles::new(Vectors::new(&previous), VectorsMut::new(&mut now));
        let rule = Collision::slide().with_friction(0.3).with_open_underside();
        terrain
            .views(Up::Z)
            .collide(particles.with_velocities(VectorsMut::new(&mut velocities)), rule)
            .unwrap();
    }
    let heights: Vec<_> = now
        .iter()
        .filter_map(|&[x, y, z]| {
            Some(z as f32 - terrain.height(terrain.ground().to_local([x, y])).get().ok()?)
        })
        .collect();
    assert!(heights.len() > 150 && heights.iter().all(|height| (0.0..0.01).contains(height)), "{heights:?}");
}

#[test]
fn interleaved_vertices_are_refined_and_moved_in_place() {
    let square = [[0.0, 0.0, 0.0], [0.0, 1.0, 1.0], [1.0, 0.0, 1.0], [1.0, 2.0, 0.0]];
    let cage = Cage::new(square, [[0, 1, 2, 3]]).unwrap();
    for backend in both_backends() {
        let mut refiner = Refiner::new(&cage, 2, &backend).unwrap();
        let (z_up, mut bytes) = (square.map(|at| Up::Z.reorder(at)), vec![0xaau8; 1 + 25 * 15]);
        let (positions, mut normals) =
            (ViewMut::<[f32; 3]>::interleaved(&mut bytes, 1, 15).unwrap(), vec![[0f64; 3]; 25]);
        let normals_view = Some(VectorsMut::new(&mut normals));
        refiner.refine_into(Up::Z, Vectors::new(&z_up), VectorsMut::new(positions), normals_view).unwrap();
        let surface = refiner.limit(&square).unwrap();
        for (k, vertex) in bytes[1..].chunks(15).enumerate() {
            assert_eq!(
                bytemuck::pod_read_unaligned::<[f32; 3]>(&vertex[..12]),
                Up::Z.reorder(surface.positions[k])
            );
            assert_eq!(
                (&vertex[12..], normals[k]),
                (&[0xaa; 3][..], Up::Z.reorder(surface.normals[k]).map(f64::from))
            );
        }

        let mut terrain = Terrain::subdivided(&cage, 2, &backend).unwrap();
        terrain
            .set_positions_from(Up::Z, Vectors::new(&z_up.map(|[x, y, _]| [x, y, 5.0].map(f64::from))))
            .unwrap();
        assert!(format!("{terrain:?}").contains("Mesh(..)"), "printing refits nothing");
        assert_eq!(terrain.height([0.3, 0.6]).get(), Ok(5.0));
    }
}

#[test]
fn views_that_do_not_match_are_named_and_nothing_moves() {
    let terrain =
        Terrain::new(Heightfield::new([1.0; 4], [2, 2]).unwrap(), &Backend::cpu().with_verify(Verify::Full))
            .unwrap();
    let (views, mut positions, [mut x, mut y, mut z]) =
        (terrain.views(Up::Y), [[0.5f32; 3]; 2], [2, 2, 1].map(|len| vec![0.5f32; len]));
    let previous = positions;
    let particles =
        Particles::new(Vectors::new(&previous), VectorsMut::new(&mut positions)).with_radii(&[0.1f64, -1.0]);
    for (result, message) in [
        (views.collide(particles, Collision::slide()).map(drop), "radius 1 is -1.0"),
        (
            views.floors(Vectors::new(&previous), Probe::topmost(), &mut [0f32; 3]).map(drop),
            "there are 2 positions, but 3 heights",
        ),
        (
            views.clamp(VectorsMut::apart([&mut x, &mut y, &mut z]), Clamp::snap(0.0)).map(drop),
            "2 numbers along one axis, but 1",
        ),
        (View::<[f32; 3]>::interleaved(&previous, 0, 8).map(drop), "the stride is 8 bytes"),
    ] {
        assert!(result.as_ref().unwrap_err().to_string().contains(message), "{result:?}");
    }
    assert_eq!((positions, y), (previous, vec![0.5; 2]));
    let none = View::<[f32; 3]>::interleaved(&previous, usize::MAX, 12).unwrap();
    assert_eq!(views.floors(Vectors::new(none), Probe::topmost(), &mut [0f32; 0]).unwrap().checked, 0);
}

#[test]
fn segment_tells_what_it_was_made_of() {
    let (segment, ray) =
        (Segment::new([1.0; 3], [3.0; 3]).with_radius(0.5), Segment::ray([1.0; 3], [3.0; 3]));
    let parts = |path: Segment| (path.start(), path.end(), path.direction(), path.radius(), path.is_ray());
    assert_eq!(parts(segment), ([1.0; 3], Some([3.0; 3]), [2.0; 3], 0.5, false));
    assert_eq!(parts(ray), ([1.0; 3], None, [3.0; 3], 0.0, true));
}

#[test]
fn map_coordinates_on_and_beside_lines_are_rounded_as_one_point_is() {
    let mut random = Random(11);
    for (anchor, spacing) in [([0.0, 0.0], 0.1), ([500_000.3, -4_000_000.7], 0.3), ([-7.0, 1e-3], 1.0)] {
        let field =
            Heightfield::new(Vec::from_iter((0..1600).map(|k| (k % 3) as f32 * 1e6)), [40, 40]).unwrap();
        let field = field.with_spacing([spacing; 2]).unwrap().with_anchor(Anchor::at(anchor)).unwrap();
        let mut near = |start: f64| {
            let line = start + spacing * (f64::from(random.below(42)) - 1.0);
            line + f64::from(random.unit() - 0.5)
                * random.pick(&[0.0, 3e-14 * line, 1e-13 * line, 1e-7, spacing, f64::NAN])
        };
        let points = Vec::from_iter((0..20_000).map(|_| anchor.map(&mut near)));
        let (terrain, mut heights) =
            (Terrain::new(field, &Backend::cpu()).unwrap(), vec![Height::default(); points.len()]);
        terrain.views(Up::Y).heights(Vectors::new(&points[..]), &mut heights).unwrap();
        assert!(points.iter().map(|&point| terrain.height(terrain.ground().to_local(point))).eq(heights));
    }
}
