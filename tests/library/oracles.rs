//! Other people's answers for the same ground.

use approx::assert_abs_diff_eq;
use parry3d::math::Vector;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{HeightField, HeightFieldCellStatus as Status};
use parry3d::utils::Array2;
use trueground::{Diagonal, Diagonals, Heightfield};

use crate::common::{Random, shared};
use crate::heights;

fn rows(path: std::path::PathBuf) -> Vec<Vec<f32>> {
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.lines().filter(|line| !line.starts_with(['#', 'x']));
    lines.map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[test]
fn each_engine_matches_its_pattern_and_no_other() {
    let Some(folder) = shared("engines") else { return };
    let field = Heightfield::new(rows(folder.join("field.csv")).concat(), [9, 7])
        .unwrap()
        .with_spacing([1.5, 2.0])
        .unwrap();
    for (engine, own) in [
        ("parry", Diagonals::Anti),
        ("bullet_default", Diagonals::Anti),
        ("bullet_flip", Diagonals::Main),
        ("bullet_diamond", Diagonals::CheckerEven),
        ("bullet_zigzag", Diagonals::RowsEven),
    ] {
        let rows = rows(folder.join(format!("{engine}.csv")));
        let points: Vec<_> = rows.iter().map(|row| [row[0], row[1]]).collect();
        for &pattern in Diagonals::ALL {
            let found = heights(&field.clone().with_diagonals(pattern), &points);
            let agrees = found.iter().zip(&rows).all(|(found, row)| (found.unwrap() - row[2]).abs() < 1e-5);
            assert_eq!(agrees, pattern == own, "{engine} as {pattern}");
        }
    }
}

#[test]
fn parry_agrees_with_a_diagonal_and_holes_for_each_cell() {
    let (mut random, [columns, rows]) = (Random(5), [33, 21]);
    let samples: Vec<_> = (0..columns * rows).map(|_| 10.0 * random.unit()).collect();
    let mut theirs = HeightField::new(
        Array2::from_fn(rows, columns, |j, i| samples[j * columns + i]),
        Vector::new(16.0, 1.0, 40.0),
    );
    for status in theirs.cells_statuses_mut().data_mut() {
        let removed = if random.below(6) == 0 { Status::CELL_REMOVED } else { Status::empty() };
        *status = random.pick(&[Status::empty(), Status::ZIGZAG_SUBDIVISION]) | removed;
    }
    let has = |[i, j]: [u32; 2], flag| theirs.cell_status(j as usize, i as usize).contains(flag);
    let ours = Heightfield::new(samples.clone(), [33, 21]).unwrap().with_spacing([0.5, 2.0]).unwrap();
    let ours =
        ours.with_origin([-8.0, -20.0]).unwrap().with_holes(|cell| [has(cell, Status::CELL_REMOVED); 2]);
    let ours = ours.with_cell_diagonals(|cell| {
        if has(cell, Status::ZIGZAG_SUBDIVISION) { Diagonal::Main } else { Diagonal::Anti }
    });

    let points: Vec<_> =
        (0..20_000).map(|_| [18.0 * random.unit() - 9.0, 42.0 * random.unit() - 21.0]).collect();
    for (&[x, z], found) in points.iter().zip(heights(&ours, &points)) {
        let hit = theirs.cast_local_ray(&Ray::new(Vector::new(x, 11.0, z), -Vector::Y), 20.0, false);
        assert_eq!(hit.is_some(), found.is_ok(), "at {x}, {z}");
        assert_abs_diff_eq!(hit.map_or(0.0, |t| 11.0 - t), found.unwrap_or(0.0), epsilon = 5e-5);
    }
}
