use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use glam::DVec3;
use trueground::limit::NoPoint;
use trueground::{Backend, CreaseMethod, ErrorKind, LinearUvs, Refiner, Verify, io};

use super::*;
use crate::common::{shared, skip};
use crate::{FAST_BACKENDS, both_backends};

/// On and very near the corners and the sides.
fn awkward_places(cage: &Cage, count: usize, random: &mut Random) -> Vec<Place> {
    let mut places = random_places(cage, count, random);
    for share in places.iter_mut().flat_map(|place| [&mut place.u, &mut place.v]) {
        *share = random.pick(&[0.0, 1.0, 0.5, share.powi(20), 1.0 - share.powi(9), *share]);
    }
    places
}

#[test]
fn every_cage_is_within_the_bound_of_the_reference_with_the_same_bits_on_a_gpu() {
    let mut random = Random(1);
    for (_, cage) in shared_cages()
        .into_iter()
        .chain([(Default::default(), hills().with_crease_method(CreaseMethod::Chaikin))])
    {
        let places =
            [random_places(&cage, 200, &mut random), awkward_places(&cage, 30, &mut random)].concat();
        evaluated(&LimitSurface::new(&cage, both_backends().last().unwrap()).unwrap(), &places);
    }
}

#[test]
fn every_backend_has_the_bits_of_a_single_place_in_any_pose() {
    let (cage, mut random) = (hills(), Random(2));
    let places = awkward_places(&cage, 3000, &mut random);
    let pose = Vec::from_iter(cage.positions().iter().map(|&[x, y, z]| [x - z, y * x, z]));
    let fresh = LimitSurface::new(&Cage::new(pose.clone(), cage.faces()).unwrap(), &Backend::cpu()).unwrap();
    let singly = Vec::from_iter(places.iter().map(|&place| fresh.at(place)));
    for backend in FAST_BACKENDS.iter() {
        let mut surface =
            LimitSurface::new(&Cage::new(cage.positions().to_vec(), cage.faces()).unwrap(), backend).unwrap();
        assert!(evaluated(&surface, &places) != singly);
        surface.set_positions(&pose).unwrap();
        assert!(evaluated(&surface, &places) == singly, "{backend}");
    }
}

#[test]
fn opensubdiv_has_the_same_surface() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Random(3));
    let [peer, asked, answered] = ["bfr", "places", "answers"].map(|name| folder.path().join(name));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/library/limit/bfr.cpp");
    if !Command::new("c++")
        .args(["-std=c++17", "-o"])
        .args([&peer, &source])
        .arg("-losdCPU")
        .output()
        .is_ok_and(|built| built.status.success())
    {
        return skip("a C++ compiler with OpenSubdiv");
    }
    for (row, cage) in shared_cages() {
        if row[0].ends_with("/crease_chain.obj") && row[2] == "chaikin" {
            // Here Bfr is 0.009 from OpenSubdiv's own uniform refinement, whose eighth level has this.
            let ours =
                LimitSurface::new(&cage, &Backend::cpu()).unwrap().at(Place::new(5, 1.0, 1.0)).get().unwrap();
            assert!(Vec3::from(ours.position).abs_diff_eq(Vec3::new(0.203706, -0.73385, 0.634168), 2e-6));
            continue;
        }
        // Away from the corners and the centres, and then on them.
        let mut places = random_places(&cage, 2000, &mut random);
        places.retain(|place| [place.u, place.v].iter().any(|t| (0.004..0.996).contains(t)));
        let inner = places.len();
        places.extend(random_places(&cage, 500, &mut random).into_iter().map(|place| Place {
            u: place.u.round(),
            v: place.v.round(),
            ..place
        }));
        std::fs::write(&asked, bytemuck::cast_slice(&places)).unwrap();
        assert!(Command::new(&peer).args(&row).args([&asked, &answered]).output().unwrap().status.success());
        let theirs: Vec<[DVec3; 3]> = bytemuck::pod_collect_to_vec(&std::fs::read(&answered).unwrap());

        let (surface, mut worst) = (LimitSurface::new(&cage, &Backend::cpu()).unwrap(), [0f64; 3]);
        for (index, (ours, theirs)) in evaluated(&surface, &places).into_iter().zip(theirs).enumerate() {
            let ours = ours.get().map(|point| [point.position, point.du, point.dv]).unwrap_or_default();
            let [position, du, dv] = [0, 1, 2]
                .map(|k| Vec3::from(ours[k]).as_dvec3().distance(theirs[k]) / f64::from(size_of_cage(&cage)));
            let errors = if index < inner { [position, du.max(dv), 0.0] } else { [0.0, 0.0, position] };
            worst = [0, 1, 2].map(|k| worst[k].max(errors[k]));
        }
        // Bfr stops ten levels short of the end of an infinitely sharp crease, and nears our point with each.
        let has_dart = ["/dart.obj", "/crease_chain.obj"].iter().any(|name| row[0].ends_with(name));
        assert!(
            worst[0] < 1e-6 && worst[1] < 1e-6 && worst[2] < if has_dart { 1e-5 } else { 1e-6 },
            "{row:?}: {worst:?}"
        );
    }
}

#[test]
fn faces_that_meet_have_the_same_bits_there() {
    for (row, cage) in shared_cages().into_iter().chain([(Default::default(), hills())]) {
        let (surface, mut seen) = (LimitSurface::new(&cage, &Backend::cpu()).unwrap(), HashMap::new());
        for (face, vertices) in (0..).zip(cage.faces()).take(300) {
            for (k, t) in (0..vertices.len())
                .flat_map(|k| [0.0, 1.0, 160.0, 256.0, 352.0, 511.0, 512.0].map(|t| (k, t / 512.0)))
            {
                let next = (k + 1) % vertices.len();
                let place = match vertices.len() {
                    4 => Place::new(face, [t, 1.0, 1.0 - t, 0.0][k], [0.0, t, 1.0, 1.0 - t][k]),
                    _ if t <= 0.5 => Place::new(face, 2.0 * t, 0.0).with_corner(k as u32),
                    _ => Place::new(face, 0.0, 2.0 - 2.0 * t).with_corner(next as u32),
                };
                let mut shares = [(vertices[k], 1.0 - t), (vertices[next], t)]
                    .map(|(vertex, share)| (share > 0.0).then_some((vertex, share.to_bits())));
                shares.sort();
                if let Ok(point) = surface.at(place).get() {
                    assert_eq!(
                        *seen.entry(shares).or_insert(point.position),
                        point.position,
                        "{row:?} {place:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn uvs_are_the_limit_of_the_refined_ones_under_every_rule() {
    for name in ["uv_cube", "uv_dart", "uv_islands"] {
        let Some(path) = shared(&format!("subdivision/cages/{name}.obj")) else { return };
        for rule in [
            LinearUvs::None,
            LinearUvs::CornersOnly,
            LinearUvs::CornersPlus1,
            LinearUvs::CornersPlus2,
            LinearUvs::Boundaries,
            LinearUvs::All,
        ] {
            let cage = io::read_cage(&path, &Default::default()).unwrap().with_linear_uvs(rule);
            let (mut refiner, cpu) = (Refiner::new(&cage, 6, &Backend::cpu()).unwrap(), Backend::cpu());
            let (uvs, quads) = (refiner.uvs().unwrap().unwrap(), refiner.quads().to_vec());
            let (positions, surface) =
                (refiner.limit(cage.positions()).unwrap().positions, LimitSurface::new(&cage, &cpu).unwrap());
            let of_uvs = LimitSurface::of_uvs(&cage, &cpu).unwrap().unwrap();
            for place in random_places(&cage, 8, &mut Random(4)) {
                let [u, v] = [place.u, place.v].map(|t| (1.0 + (15.0 * t).floor()) / 16.0);
                let [position, uv] = [&surface, &of_uvs]
                    .map(|surface| Vec3::from(surface.at(Place { u, v, ..place }).get().unwrap().position));
                let corners = quads.as_flattened().iter().zip(uvs.quads.as_flattened());
                let (_, &nearest) = corners
                    .min_by_key(|(vertex, _)| {
                        position.distance(positions[**vertex as usize].into()).to_bits()
                    })
                    .unwrap();
                assert!(
                    uv.truncate().distance(uvs.values[nearest as usize].into()) < 2e-4,
                    "{name} {rule:?} {place:?}"
                );
            }
        }
    }
}

#[test]
fn bad_place_is_its_own_answer_and_too_great_a_valence_is_refused() {
    let cage = hills().with_holes([2]).unwrap();
    let cases = [
        (Place::new(u32::MAX, 0.5, 0.5), Some(NoPoint::NoSuchFace)),
        (Place::new(cage.faces().len() as u32, 0.5, 0.5), Some(NoPoint::NoSuchFace)),
        (Place::new(0, 0.5, 0.5).with_corner(3), Some(NoPoint::NoSuchFace)),
        (Place::new(3, 0.5, 0.5).with_corner(1), Some(NoPoint::NoSuchFace)),
        (Place::new(2, 0.5, 0.5), Some(NoPoint::Hole)),
        (Place::new(3, -1e-40, 0.5), Some(NoPoint::OutOfRange)),
        (Place::new(3, 0.5, f32::NAN), Some(NoPoint::OutOfRange)),
        (Place::new(3, -0.0, 1.0), None),
    ];
    for backend in both_backends() {
        let answers = evaluated(&LimitSurface::new(&cage, &backend).unwrap(), &cases.map(|case| case.0));
        assert_eq!(Vec::from_iter(answers.iter().map(|answer| answer.get().err())), cases.map(|case| case.1));
    }
    let polygon = |corners: u32| {
        Cage::new(
            (0..corners).map(|k| [(k as f32).sin(), (k % 3) as f32, k as f32]),
            [Vec::from_iter(0..corners)],
        )
        .unwrap()
    };
    assert_eq!(LimitSurface::new(&polygon(257), &Backend::cpu()).unwrap_err().kind(), ErrorKind::TooLarge);
    let surface = LimitSurface::new(&polygon(64), &Backend::cpu().with_verify(Verify::Full)).unwrap();
    assert_eq!(points(&surface, &[Place::new(0, 0.999, 0.99).with_corner(5)]).len(), 1);
}

#[cfg(feature = "wgpu_31")]
#[test]
fn pass_evaluates_the_pose_in_the_callers_buffer() {
    use trueground::wgpu_31::{Items, LimitPass};

    let (Some(own), cage) = (&*crate::frame::OWN, hills()) else { return };
    let (surface, places) =
        (LimitSurface::new(&cage, &own.backend).unwrap(), random_places(&cage, 500, &mut Random(5)));
    let pose = own.buffer(&Vec::from_iter(cage.positions().iter().map(|&[x, y, z]| [x, 2.0 * y, z, 7.0])));
    let items = own.buffer(&Vec::from_iter(
        places.iter().flat_map(|&place| [bytemuck::cast(place), [9u32; 4], [9; 4], [9; 4], [9; 4]]),
    ));
    let at = |offset| Items::new(&items).with_offset(offset).with_stride(80);
    let pass = LimitPass::new(&surface, Items::new(&pose).with_stride(16), at(0), at(16)).unwrap();
    let snapshot = own.submit(|encoder| pass.record_checked(encoder)).unwrap();
    assert_eq!(pass.check(&surface, snapshot).unwrap().checked, 500);
    assert_eq!(
        own.read::<Evaluation>(at(16))[7].get().unwrap().position[1],
        2.0 * surface.at(places[7]).get().unwrap().position[1]
    );
    assert!(own.read::<u32>(at(68)).iter().all(|&word| word == 9));
}
