//! Other people's answers for the same ground.

use trueground::{Diagonals, Heightfield};

use crate::common::shared;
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
