//! Each vector width against one query at a time, on awkward grids and with coordinates that are no numbers at all.

use glam::Vec3;
use trueground::{
    Backend, Cage, Clamp, Contact, Diagonal, Diagonals, Edit, Ground, Height, Heightfield, Hit, NoHit,
    Normals, Probe, Processor, Refiner, Segment, Terrain, Verify,
};

use crate::common::Random;
use crate::{BACKENDS, aimed_points};

pub const WILD: [f32; 10] =
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 3e9, -3e9, 4.3e9, 1e-45, -0.0];

fn cpus() -> impl Iterator<Item = &'static Backend> {
    BACKENDS.iter().filter(|backend| backend.processor() == Processor::Cpu)
}

pub fn fields(random: &mut Random) -> Vec<Heightfield> {
    let mut hills = |[width, depth]: [u32; 2], roughness: f32| {
        let wave = |k: u32| 9.0 * ((k % width) as f32 / 17.0).sin() * ((k / width) as f32 / 29.0).cos();
        (0..width * depth).map(|k| wave(k) + roughness * random.unit()).collect::<Vec<_>>()
    };
    let mut field = |size, roughness| Heightfield::new(hills(size, roughness), size).unwrap();
    let mut fields = vec![
        field([300, 171], 0.5),
        field([130, 129], 0.0).with_diagonals(Diagonals::CheckerOdd),
        field([97, 140], 40.0).with_spacing([0.3, 7.0]).unwrap().with_origin([-9.1, 1000.7]).unwrap(),
        field([65, 65], 1.0).with_spacing([1e-3, 1e-3]).unwrap(),
        field([2, 2], 3.0),
        field([2, 700], 3.0),
        field([700, 3], 3.0).with_diagonals(Diagonals::Anti),
        field([90, 90], 2.0).with_holes(|[i, j]| [(i / 5 + j / 7) % 3 == 0, (i + j) % 11 == 0]),
    ];
    let (mut spiked, narrow) = (hills([150, 150], 0.1), hills([111, 77], 2.0));
    for _ in 0..300 {
        spiked[random.below(150 * 150) as usize] = random.pick(&[f32::NAN, 60.0, -60.0]);
    }
    let spiked = Heightfield::new(spiked, [150, 150]).unwrap();
    fields.push(spiked.with_cell_diagonals(|_| random.pick(&[Diagonal::Main, Diagonal::Anti])));
    let narrow: Vec<_> = narrow.iter().map(|height| (100.0 * height) as u16).collect();
    fields.push(Heightfield::from_u16(&narrow, [111, 77], 0.01, -3.0, Some(0)).unwrap());
    fields.push(Heightfield::new(vec![7.0; 80 * 80], [80, 80]).unwrap());
    fields
}

/// Grazing, steep, along grid lines and diagonals, from near and far outside, and short sweeps.
fn segments(terrain: &Terrain, field: &Heightfield, random: &mut Random) -> Vec<Segment> {
    let aimed = aimed_points(field, 6_000, random);
    let segment = |pair: &[[f32; 2]]| {
        let ([x, z], [far_x, far_z]) = (pair[0], pair[1]);
        let cells = random.pick(&[-16.0, 1.0, 32.0]);
        let [dx, dz] = field.spacing().map(|spacing| cells * spacing as f32);
        let other = random.pick(&[[far_x, far_z], [far_x, far_z], [far_x, z], [x, far_z], [x + dx, z + dz]]);
        let [start, end] = [other, [x, z]].map(|[x, z]| {
            let lift = random.pick(&[0.0, 1e-5, -1e-5, 0.01, -0.3, 2.0, 2.0, 25.0, 25.0]);
            Vec3::new(x, terrain.height([x, z]).get().unwrap_or(0.0) + lift, z)
        });
        // From very far, every cell is within rounding of the path, which is slow.
        let far = if random.below(300) == 0 { 1e6 } else { 30.0 };
        let start = start + (start - end) * random.pick(&[0.0, 0.0, 0.0, 3.0, far]);
        if random.below(3) == 0 {
            let (radius, cell) = (random.pick(&[1e-4, 0.3, 1.7]), dx.abs().min(dz.abs()) / cells.abs());
            let [start, end] = [end + (start - end).clamp_length_max(5.0 * cell), end];
            return Segment::new(start + Vec3::Y * 2.0 * radius * cell, end).with_radius(radius * cell);
        }
        random.pick(&[Segment::new(start, end), Segment::ray(start, end - start)])
    };
    aimed.chunks(2).map(segment).collect()
}

/// A start, an end and a radius: under a cell long, and as likely to touch the ground as not.
pub fn low_paths(terrain: &Terrain, field: &Heightfield, random: &mut Random) -> Vec<([Vec3; 2], f32)> {
    let cell = field.spacing()[0].min(field.spacing()[1]) as f32;
    let path = |[x, z]: [f32; 2]| {
        let mut aside =
            || Vec3::from([(); 3].map(|()| (random.unit() - 0.5) * cell * random.pick(&[0.0, 0.1, 1.0])));
        let (start, step) = (Vec3::new(x, 0.0, z) + aside(), aside());
        let (radius, lift) = (
            cell * random.pick(&[1e-5, 0.05, 0.3]),
            random.pick(&[0.0, 1e-4, 0.1, 1.0, 9.0]) * random.unit(),
        );
        let start = start.with_y(terrain.height([start.x, start.z]).get().unwrap_or(0.0) + radius + lift);
        ([start, start + step], radius)
    };
    aimed_points(field, 500, &mut Random(7)).into_iter().map(path).collect()
}

fn low_sweeps(terrain: &Terrain, field: &Heightfield, random: &mut Random) -> Vec<Segment> {
    let sweep = |([start, end], radius): ([Vec3; 2], f32)| Segment::new(start, end).with_radius(radius);
    low_paths(terrain, field, random).into_iter().map(sweep).collect()
}

/// Returns how many hit.
fn compare_casts(terrains: &[Terrain], segments: &[Segment]) -> usize {
    let best = terrains.last().unwrap();
    let singly: Vec<_> = segments.iter().map(|&segment| best.hit(segment)).collect();
    let (mut hits, mut clear) = (vec![Hit::default(); segments.len()], vec![false; segments.len()]);
    for terrain in terrains {
        terrain.cast(segments, &mut hits).unwrap();
        terrain.lines_of_sight(segments, &mut clear).unwrap();
        for (k, segment) in segments.iter().enumerate() {
            let expected = (singly[k], singly[k].get() == Err(NoHit::Clear));
            assert_eq!(
                (hits[k], clear[k]),
                expected,
                "{segment:?}, {:?}, {}",
                best.ground(),
                terrain.backend()
            );
        }
    }
    hits.iter().filter(|hit| hit.get().is_ok()).count()
}

fn terrains(ground: impl Into<Ground> + Clone) -> Vec<Terrain> {
    cpus().map(|backend| Terrain::new(ground.clone(), backend).unwrap()).collect()
}

#[test]
fn batch_of_casts_gives_the_single_casts_before_and_after_edits() {
    let mut random = Random(1);
    for field in fields(&mut random) {
        let mut terrains = terrains(field.clone());
        for _ in 0..2 {
            let segments = segments(&terrains[0], &field, &mut random);
            let hits = compare_casts(&terrains, &segments);
            compare_casts(&terrains, &low_sweeps(&terrains[0], &field, &mut random));
            assert!((segments.len() / 10..segments.len() * 9 / 10).contains(&hits), "{hits} on {field:?}");
            for _ in 0..20 {
                let first = field.size().map(|side| random.below(side - 1));
                let heights = [random.pick(&[-2.0, 90.0]); 2];
                for terrain in &mut terrains {
                    terrain.edit(Edit::heights(first, [2, 1], &heights)).unwrap();
                }
            }
        }
    }
}

#[test]
fn wild_coordinates_get_their_own_answers_in_any_lane() {
    let mut random = Random(2);
    for field in fields(&mut random) {
        let mut position = |&[x, z]: &[f32; 2]| {
            [x, 30.0, z].map(|plain| if random.below(5) == 0 { random.pick(&WILD) } else { plain })
        };
        let positions: Vec<_> = aimed_points(&field, 301, &mut Random(3)).iter().map(&mut position).collect();
        let points: Vec<_> = positions.iter().map(|&[x, _, z]| [x, z]).collect();
        let segment = |pair: &[[f32; 3]]| {
            let end = [pair[1][0], -pair[1][1], pair[1][2]];
            let segment = random.pick(&[Segment::new(pair[0], end), Segment::ray(pair[0], end)]);
            segment.with_radius(random.pick(&[0.0, 0.0, 0.0, 1e-3, f32::NAN]))
        };
        let segments: Vec<_> = positions.windows(2).map(segment).collect();

        for terrains in [terrains(field.to_mesh().unwrap()), terrains(field)] {
            compare_casts(&terrains, &segments);
            for terrain in terrains {
                let backend = terrain.backend();
                let (mut heights, mut normals) = ([Height::default(); 301], [[0f32; 3]; 301]);
                let singly: Vec<_> = points.iter().map(|&point| terrain.height(point)).collect();
                terrain.heights(&points, &mut heights).unwrap();
                assert_eq!(heights[..], singly, "{backend}");
                terrain.heights_and_normals(&points, Normals::Face, &mut heights, &mut normals).unwrap();
                assert_eq!(heights[..], singly, "{backend}");

                let mut contacts = [Contact::default(); 301];
                for probe in [Probe::topmost(), Probe::step(-29.0).with_normals(Normals::Smooth)] {
                    terrain.contacts(&positions, probe, &mut contacts).unwrap();
                    assert!(
                        (0..301).all(|k| contacts[k] == terrain.contact(positions[k], probe)),
                        "{backend}"
                    );
                }
                for rule in [Clamp::snap(0.5), Clamp::above(30.0)] {
                    let clamped = |items: &mut [([f32; 3], Height)]| {
                        terrain
                            .clamp_field(items, rule, |item| &mut item.0, |item, ground| item.1 = ground)
                            .unwrap();
                        Vec::from_iter(
                            items.iter().map(|(position, ground)| (position.map(f32::to_bits), *ground)),
                        )
                    };
                    let mut items =
                        Vec::from_iter(positions.iter().map(|&position| (position, Height::default())));
                    let singly: Vec<_> = items.clone().chunks_mut(1).flat_map(clamped).collect();
                    assert_eq!(clamped(&mut items), singly, "{backend}");
                }

                let probe = Probe::step(0.5).with_radius(1e-3);
                let singly: Vec<_> =
                    positions.iter().map(|&at| terrain.contact(at, probe).height()).collect();
                terrain.floors(&positions, probe, &mut heights).unwrap();
                assert_eq!(heights[..], singly, "{backend}");
            }
        }
    }
}

#[test]
fn refinement_is_the_same_where_tiles_and_vectors_do_not_come_out_even() {
    let positions = [[0.0, 0.0, 0.0], [1.0, 0.3, 0.0], [1.0, 0.0, 1.0], [0.0, 0.7, 1.0], [0.5, 1e9, -1.0]];
    let cage = Cage::new(positions, [&[0, 1, 2, 3][..], &[1, 0, 4]]).unwrap();
    for levels in 1..8 {
        let mut judge = Refiner::new(&cage, levels, &Backend::cpu().with_verify(Verify::Sample)).unwrap();
        let expected = judge.refine(&positions).unwrap().positions;
        for backend in cpus() {
            let mut refiner = Refiner::new(&cage, levels, backend).unwrap();
            assert!(refiner.refine(&positions).unwrap().positions == expected, "{levels}, {backend}");
        }
    }
}

#[test]
fn longest_grids_are_answered_at_their_far_end() {
    let side = Heightfield::MAX_SIDE;
    for (size, along) in [([side, 2], 0), ([2, side], 2)] {
        let mut heights = vec![0.0; 2 * side as usize];
        heights[2 * side as usize - 1] = 8.0;
        let terrain = Terrain::new(Heightfield::new(heights, size).unwrap(), &Backend::cpu()).unwrap();
        let back = |cells: f32, y: f32| {
            let mut position = [1.0, y, 1.0];
            position[along] = (side - 1) as f32 - cells;
            position
        };
        let (mut heights, mut hits) = ([Height::default(); 32], [Hit::default(); 32]);
        terrain.floors(&[back(0.5, 0.0); 32], Probe::topmost(), &mut heights).unwrap();
        terrain.cast(&[Segment::new(back(32.5, 4.0), back(-31.5, 4.0)); 32], &mut hits).unwrap();
        assert_eq!(
            (heights.map(Height::get), hits.map(|hit| hit.get().unwrap().t)),
            ([Ok(4.0); 32], [0.5; 32])
        );
    }
}
