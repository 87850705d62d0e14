//! A mesh's index only culls: blocks, bins, refits and rebuilds give the bits of a plain walk down a fresh tree.

use glam::Vec3;
use trueground::internal::town;
use trueground::{Backend, Contact, Ground, Height, Hit, NoHit, Probe, Processor, Segment, Terrain, TriMesh};

use crate::common::Random;
use crate::leaks::ask_everything;
use crate::meshes::soup;
use crate::{FAST_BACKENDS, both_backends};

fn cpus() -> Vec<Backend> {
    Backend::all().flatten().take_while(|backend| backend.processor() == Processor::Cpu).collect()
}

fn mesh_of(ground: Ground) -> TriMesh {
    let Ground::Mesh(mesh) = ground else { unreachable!() };
    mesh
}

struct Questions {
    positions: Vec<[f32; 3]>,
    segments: Vec<Segment>,
    probes: [Probe; 5],
}

#[derive(Debug, Default, PartialEq)]
struct Answers {
    contacts: Vec<Contact>,
    heights: Vec<Height>,
    hits: Vec<Hit>,
    are_clear: Vec<bool>,
}

impl Questions {
    /// Anywhere, and on or a step of f32 beside vertices, edges and faces. Points and spheres are mixed.
    fn about(mesh: &TriMesh, count: usize, random: &mut Random) -> Self {
        let [low, high] = mesh.bounds().map(Vec3::from);
        let size = (high - low).max_element();
        let position = |random: &mut Random| {
            let [a, b, c] =
                random.pick(mesh.triangles()).map(|vertex| Vec3::from(mesh.vertices()[vertex as usize]));
            let [u, v, w] = [(); 3].map(|()| random.unit());
            let anywhere = low + (high - low) * (1.2 * Vec3::new(u, v, w) - 0.1);
            let at = random.pick(&[a, a.lerp(b, u), a.lerp(b, u).lerp(c, v), anywhere, anywhere]);
            let at = at + Vec3::Y * size * random.pick(&[0.0, 1e-6, 1e-3, 0.02]);
            at.to_array().map(|at| random.pick(&[at, at, at.next_up(), at.next_down()]))
        };
        let mut positions: Vec<_> = (0..count).map(|_| position(random)).collect();
        let segment = |&start: &[f32; 3]| {
            let end = position(random);
            let (near, far) =
                (Vec3::from(start).lerp(end.into(), 0.03), Vec3::from(end).lerp(start.into(), 3e4));
            let ray = Segment::ray(start, Vec3::from(end) - Vec3::from(start));
            let segment = random.pick(&[Segment::new(start, end), Segment::new(start, near), ray]);
            let segment = if random.below(400) == 0 { Segment::new(far, end) } else { segment };
            segment.with_radius(size * random.pick(&[0.0, 0.0, 0.0, 0.0, 1e-7, 1e-3, 5e-3]))
        };
        let mut segments: Vec<_> = positions.iter().map(segment).collect();
        (positions[3][0], positions[40][1], positions[41][2]) = (f32::NAN, f32::INFINITY, 3e38);
        (segments[5], segments[6]) = (segments[5].with_radius(f32::NAN), segments[6].with_radius(-1.0));
        segments[7] = Segment::new(positions[3], positions[4]);
        // So wide that its stack of nodes overflows.
        segments[8] = Segment::new(high + Vec3::Y * size, low).with_radius(0.9 * size);
        let step = Probe::step(0.01 * size);
        Self {
            positions,
            segments,
            probes: [
                Probe::topmost(),
                Probe::step(0.0),
                step,
                step.with_radius(0.004 * size),
                Probe::topmost().with_radius(0.01 * size),
            ],
        }
    }

    fn in_batches(&self, terrain: &Terrain) -> Answers {
        let count = self.positions.len();
        let (mut contacts, mut heights) =
            (vec![Contact::default(); 5 * count], vec![Height::default(); 5 * count]);
        for (k, probe) in self.probes.into_iter().enumerate() {
            terrain.contacts(&self.positions, probe, &mut contacts[k * count..][..count]).unwrap();
            terrain.floors(&self.positions, probe, &mut heights[k * count..][..count]).unwrap();
        }
        let (mut hits, mut are_clear) = (vec![Hit::default(); count], vec![false; count]);
        terrain.cast(&self.segments, &mut hits).unwrap();
        terrain.lines_of_sight(&self.segments, &mut are_clear).unwrap();
        Answers { contacts, heights, hits, are_clear }
    }

    fn one_by_one(&self, terrain: &Terrain) -> Answers {
        let contacts: Vec<_> = self
            .probes
            .iter()
            .flat_map(|&probe| self.positions.iter().map(move |&at| terrain.contact(at, probe)))
            .collect();
        let hits: Vec<_> = self.segments.iter().map(|&segment| terrain.hit(segment)).collect();
        let are_clear = hits.iter().map(|hit| hit.get() == Err(NoHit::Clear)).collect();
        Answers { heights: contacts.iter().map(Contact::height).collect(), contacts, hits, are_clear }
    }

    /// Single queries in scalar code use neither blocks nor bins.
    fn by_plain_walk(&self, mesh: &TriMesh) -> Answers {
        let scalar = cpus().swap_remove(0);
        assert!(scalar.to_string().contains("scalar"));
        self.one_by_one(&Terrain::new(mesh.clone(), &scalar).unwrap())
    }

    fn assert_same(&self, found: &Answers, expected: &Answers, what: &str) {
        for (k, (found, expected)) in found.contacts.iter().zip(&expected.contacts).enumerate() {
            assert_eq!(
                found,
                expected,
                "{what}: {:?} with {:?}",
                self.positions[k % self.positions.len()],
                self.probes[k / self.positions.len()]
            );
        }
        for ((found, expected), segment) in found.hits.iter().zip(&expected.hits).zip(&self.segments) {
            assert_eq!(found, expected, "{what}: {segment:?}");
        }
        assert!(found == expected, "{what}");
    }
}

fn assert_all_ways_agree(name: &str, mesh: &TriMesh, count: usize) -> Answers {
    let count = std::env::var("TRUEGROUND_QUERIES").map_or(count, |count| count.parse().unwrap());
    let questions = Questions::about(mesh, count, &mut Random(1));
    let expected = questions.by_plain_walk(mesh);
    for backend in cpus() {
        let (terrain, what) = (Terrain::new(mesh.clone(), &backend).unwrap(), format!("{name} on {backend}"));
        questions.assert_same(&questions.in_batches(&terrain), &expected, &what);
        if backend.to_string() == Backend::cpu().to_string() {
            questions.assert_same(&questions.one_by_one(&terrain), &expected, &what);
        }
    }
    expected
}

#[test]
fn every_way_through_a_town_gives_the_same_bits() {
    let far_away = glam::Mat4::from_translation(Vec3::new(3e4, -2e3, -1e5)).to_cols_array_2d();
    for (name, mesh) in [("town", town(3)), ("distant town", town(2).with_transform(far_away).unwrap())] {
        let hits = assert_all_ways_agree(name, &mesh, 3000).hits;
        for outcome in [Ok(()), Err(NoHit::Clear), Err(NoHit::StartsInside)] {
            assert!(hits.iter().filter(|hit| hit.get().map(drop) == outcome).count() > 200, "{outcome:?}");
        }
    }
}

#[cfg(feature = "io")]
#[test]
fn every_way_through_real_levels_gives_the_same_bits() {
    let names = [
        "meshes/dungeon.obj",
        "meshes/nav_test.obj",
        "meshes/three_storey_building.glb",
        "levels/godot_room.glb",
    ];
    for path in names.iter().filter_map(|name| crate::common::shared(&format!("data/{name}"))) {
        let mesh = trueground::io::read_mesh(&path, &Default::default()).unwrap();
        assert_all_ways_agree(&path.display().to_string(), &mesh, 2000);
    }
}

#[test]
fn meshes_that_no_heuristic_can_sort_are_searched_all_the_same() {
    let flat = |x: f32, y: f32, size: f32| [[x, y, 0.0], [x, y, size], [x + size, y, 0.0]];
    let shrinking = (0..2400).map(|k| 1e6 * 0.5f32.powi(k / 40)).map(|size| flat(size, 0.0, size / 4.0));
    let meshes = [
        ("one triangle", soup([flat(0.0, 1.0, 2.0)])),
        ("one triangle many times", soup(vec![flat(0.0, 1.0, 2.0); 300])),
        ("a stack of sheets", soup((0..200).map(|k| flat(0.0, k as f32 / 64.0, 5.0)))),
        (
            "walls alone",
            soup((0..50).map(|k| k as f32).map(|x| [[x, 0.0, 0.0], [x, 3.0, 0.0], [x, 0.0, 9.0]])),
        ),
        ("ever smaller triangles", soup(shrinking)),
    ];
    for (name, ground) in meshes {
        let mesh = mesh_of(ground.clone());
        assert_all_ways_agree(name, &mesh, 300);
        let gpu = [both_backends().pop().unwrap().with_verify(trueground::Verify::Off)];
        if name != "ever smaller triangles" {
            ask_everything(&ground, mesh.triangles().len() as u32, 100, &gpu, &mut Random(2));
        }
        let questions = Questions::about(&mesh, 100, &mut Random(3));
        let found = questions.in_batches(&Terrain::new(ground, &gpu[0]).unwrap());
        questions.assert_same(&found, &questions.by_plain_walk(&mesh), name);
    }
}

#[test]
fn moved_mesh_answers_as_a_fresh_one_whether_little_or_all_has_moved() {
    let (mesh, mut random) = (town(2), Random(4));
    let count = mesh.vertices().len();
    type Move<'a> = &'a dyn Fn(usize, Vec3) -> Vec3;
    let moves: [(&str, Move); 7] = [
        ("a vertex", &|k, at| if k == 700 { at + 0.5 } else { at }),
        ("a storey", &|k, at| if (4..28).contains(&k) { at + Vec3::new(1.0, 9.0, 0.0) } else { at }),
        ("some clutter, beyond the bins", &|k, at| if k + 121 >= count { at + 90.0 } else { at }),
        ("nothing", &|_, at| at),
        ("the floor", &|k, at| if k < 4 { at - 0.5 } else { at }),
        ("everything a little", &|_, at| at + 0.3 * Vec3::new(at.z.sin(), at.x.cos(), 0.0)),
        ("everything apart", &|k, at| at + 40.0 * Vec3::new((k / 16 % 5) as f32, 0.0, (k / 16 % 3) as f32)),
    ];
    let gpu = FAST_BACKENDS.iter().find(|backend| backend.processor() != Processor::Cpu).cloned();
    let backends = [Backend::cpu(), Backend::cpu()].into_iter().chain(gpu);
    let mut terrains: Vec<_> =
        backends.map(|backend| Terrain::new(mesh.clone(), &backend).unwrap()).collect();
    let mut positions: Vec<_> = mesh.vertices().iter().map(|&at| Vec3::from(at)).collect();
    for (name, moved) in moves.into_iter().chain(moves).take(9) {
        positions.iter_mut().enumerate().for_each(|(k, at)| *at = moved(k, *at));
        let fresh = TriMesh::new(positions.clone(), mesh.triangles().iter().copied()).unwrap();
        // They are enough for the bins to be made again on the way.
        let questions = Questions::about(&fresh, 1200, &mut random);
        let expected = questions.by_plain_walk(&fresh);
        terrains[1].begin_frame(0.1).unwrap();
        for terrain in &mut terrains {
            terrain.set_positions(&positions).unwrap();
            questions.assert_same(&questions.in_batches(terrain), &expected, &format!("{name}: {terrain:?}"));
        }
    }
}
