//! Limit surfaces: at places, as ground and as triangles.

#[cfg(feature = "io")]
mod evaluation;
mod ground;
#[cfg(feature = "io")]
mod triangles;

use glam::Vec3;
use trueground::Cage;
use trueground::limit::{Evaluation, LimitSurface, Place, Point};

use crate::common::Random;

/// Anywhere on any face, holes included.
fn random_places(cage: &Cage, count: usize, random: &mut Random) -> Vec<Place> {
    let sizes = Vec::from_iter(cage.faces().map(<[u32]>::len));
    let place = |_| {
        let face = random.below(sizes.len() as u32) as usize;
        let corner = if sizes[face] == 4 { 0 } else { random.below(sizes[face] as u32) };
        Place::new(face as u32, random.unit(), random.unit()).with_corner(corner)
    };
    (0..count).map(place).collect()
}

fn evaluated(surface: &LimitSurface, places: &[Place]) -> Vec<Evaluation> {
    let mut answers = vec![Evaluation::default(); places.len()];
    surface.evaluate(places, &mut answers).unwrap_or_else(|why| panic!("{surface:?}: {why}"));
    answers
}

fn points(surface: &LimitSurface, places: &[Place]) -> Vec<Point> {
    evaluated(surface, places).into_iter().filter_map(|answer| answer.get().ok()).collect()
}

fn size_of_cage(cage: &Cage) -> f32 {
    let all = cage.positions().iter().map(|&position| Vec3::from(position));
    all.clone().fold(Vec3::MIN, Vec3::max).distance(all.fold(Vec3::MAX, Vec3::min))
}

/// They keep the outline of [`hills`] square.
const CORNERS: [(u32, f32); 2] = [(0, 10.0), (48, 10.0)];

/// Hills on 6 by 6 uneven cells from (0, 0). Some cells are two triangles, and it has a fading crease and a sharp one.
fn hills() -> Cage {
    let mut random = Random(9);
    let vertex = |k: u32| {
        let [i, j] = [k % 7, k / 7]
            .map(|line| line as f32 + if line % 6 == 0 { 0.0 } else { 0.4 * random.unit() - 0.2 });
        [i, random.unit(), j]
    };
    let positions = Vec::from_iter((0..49).map(vertex));
    let cell = |k: u32| match k % 5 {
        0 => vec![vec![k, k + 7, k + 8], vec![k, k + 8, k + 1]],
        _ => vec![vec![k, k + 7, k + 8, k + 1]],
    };
    let creases = [([16, 17], 2.5), ([17, 18], 0.7), ([30, 31], 10.0), ([31, 32], 10.0)];
    Cage::new(positions, (0..41).filter(|k| k % 7 != 6).flat_map(cell))
        .unwrap()
        .with_creases(creases)
        .unwrap()
        .with_corners(CORNERS)
        .unwrap()
}

/// Each cage of the reference data, with each of its rules.
#[cfg(feature = "io")]
fn shared_cages() -> Vec<([String; 3], Cage)> {
    use trueground::{Boundary, CreaseMethod, io};

    let Some(folder) = crate::common::shared("subdivision") else { return Vec::new() };
    let manifest = std::fs::read_to_string(folder.join("manifest.csv")).unwrap();
    let rows = manifest.lines().skip(1).map(|row| Vec::from_iter(row.split(',')));
    let rows = std::collections::BTreeSet::from_iter(
        rows.map(|row| [&folder.join(row[0]).to_string_lossy(), row[2], row[3]].map(String::from)),
    );
    let read = |row: [String; 3]| {
        let cage = io::read_cage(&row[0], &Default::default()).unwrap();
        let cage = cage.with_boundary(if row[1] == "edge_only" {
            Boundary::EdgeOnly
        } else {
            Boundary::EdgeAndCorner
        });
        let cage = cage.with_crease_method(if row[2] == "chaikin" {
            CreaseMethod::Chaikin
        } else {
            CreaseMethod::Uniform
        });
        (row, cage)
    };
    rows.into_iter().map(read).collect()
}
