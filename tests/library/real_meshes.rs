//! Real meshes, against brute force in f64.

use glam::{DVec3, Vec3};
use trueground::{Backend, Ground, NoHit, Probe, Segment, Terrain, TriMesh, io};

use crate::common::{self, Random};
use crate::leaks::ask_everything;
use crate::{both_backends, contacts, hits};

fn meshes() -> Vec<(String, TriMesh)> {
    let files = common::shared("data/meshes").into_iter().flat_map(|folder| folder.read_dir().unwrap());
    let read = |path: std::path::PathBuf| {
        (path.display().to_string(), io::read_mesh(path, &Default::default()).unwrap())
    };
    files.map(|file| read(file.unwrap().path())).collect()
}

fn corners(mesh: &TriMesh) -> impl Iterator<Item = [DVec3; 3]> {
    mesh.triangles()
        .iter()
        .map(|triangle| triangle.map(|vertex| Vec3::from(mesh.vertices()[vertex as usize]).as_dvec3()))
}

/// The t at which the whole line crosses each triangle that it does.
fn crossings(mesh: &TriMesh, start: Vec3, vector: Vec3) -> Vec<f64> {
    let (start, vector) = (start.as_dvec3(), vector.as_dvec3());
    let crossing = |[a, b, c]: [DVec3; 3]| {
        let solved = glam::DMat3::from_cols(b - a, c - a, -vector).inverse() * (start - a);
        (solved.x >= 0.0 && solved.y >= 0.0 && solved.x + solved.y <= 1.0).then_some(solved.z)
    };
    let faces_the_line = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).dot(vector) != 0.0;
    corners(mesh).filter(faces_the_line).filter_map(crossing).collect()
}

#[test]
fn drops_and_casts_agree_with_brute_force() {
    for (name, mesh) in meshes() {
        let ([low, high], mut random, ground) =
            (mesh.bounds().map(Vec3::from), Random(1), Ground::from(mesh.clone()));
        let positions: Vec<_> = (0..300)
            .map(|_| low + (high - low) * Vec3::from([(); 3].map(|()| 1.2 * random.unit() - 0.1)))
            .collect();
        let close = |a: Option<f64>, b: Option<f64>, size: f32| {
            a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() < 1e-5 * f64::from(size))
        };

        let floors = contacts(&ground, bytemuck::cast_slice(&positions), Probe::step(0.0));
        let segments: Vec<_> = positions
            .iter()
            .zip(positions.iter().rev())
            .map(|(&start, &end)| Segment::new(start, end))
            .collect();
        for (k, (floor, hit)) in floors.into_iter().zip(hits(&ground, &segments)).enumerate() {
            let (start, vector) = (positions[k], positions[299 - k] - positions[k]);
            let layers = crossings(&mesh, start, Vec3::Y);
            let expected =
                layers.iter().filter(|&&up| up <= 0.0).map(|up| f64::from(start.y) + up).reduce(f64::max);
            assert!(
                close(floor.height().get().ok().map(f64::from), expected, (high - low).length()),
                "{name}: {start}: {floor:?}"
            );
            assert_eq!(
                hit == Err(NoHit::StartsInside),
                expected.is_none() && !layers.is_empty(),
                "{name}: {start}"
            );
            if hit != Err(NoHit::StartsInside) {
                let first = crossings(&mesh, start, vector)
                    .into_iter()
                    .filter(|t| (0.0..=1.0).contains(t))
                    .reduce(f64::min);
                let ours = hit.ok().map(|hit| f64::from(hit.t));
                assert!(close(ours, first, 1.0), "{name}: {start}: {ours:?} {first:?}");
            }
        }
    }
}

#[test]
fn queries_aimed_at_their_edges_pass_the_reference() {
    let count = std::env::var("TRUEGROUND_QUERIES").map_or(1000, |count| count.parse().unwrap());
    let backends = [both_backends().pop().unwrap().with_verify(trueground::Verify::Off)];
    for (_, mesh) in meshes() {
        ask_everything(&mesh.clone().into(), mesh.triangles().len() as u32, count, &backends, &mut Random(2));
    }
}

#[test]
fn each_storey_is_found_from_above_it() {
    for (name, mesh) in meshes().into_iter().filter(|(name, _)| name.ends_with(".obj")) {
        let (terrain, mut most) = (Terrain::new(mesh.clone(), &Backend::cpu()).unwrap(), 0);
        let is_floor = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).normalize_or_zero().y > 0.7;
        for [a, b, c] in corners(&mesh).filter(is_floor).step_by(7) {
            let place = (0.21 * a + 0.33 * b + 0.46 * c).as_vec3().with_y(0.0);
            let mut storeys = crossings(&mesh, place, Vec3::Y);
            storeys.sort_by(|a, b| b.total_cmp(a));
            storeys.dedup_by(|lower, higher| *higher - *lower < 0.02);
            for &storey in &storeys {
                let found =
                    terrain.contact(place.with_y(storey as f32 + 1e-3), Probe::step(0.0)).height().get();
                assert!(
                    found.is_ok_and(|found| (f64::from(found) - storey).abs() < 1e-3),
                    "{name}: {place}: {storeys:?}: {found:?}"
                );
            }
            most = most.max(storeys.len());
        }
        assert!(most >= 3, "{name} has {most} storeys");
    }
}
