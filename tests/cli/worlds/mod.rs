//! Folders of tiles, VRT mosaics and world files.

mod folders;
mod manifests;
mod names;
mod vrts;

use std::process::Command;

use crate::Folder;
use crate::common::{self, Random};

/// The samples of `land.asc`, which lie 2.5 apart from (500000, 4000000) on.
const SIZE: [usize; 2] = [42, 29];

impl Folder {
    /// With rough ground in `land.asc` and, without its place, in `land.csv`. One sample is a hole.
    fn with_land() -> Self {
        let (folder, mut random) = (Self::new(), Random(7));
        let mut sample = |column, row| {
            if [column, row] == [16, 9] { f32::NAN } else { (random.unit() * 900.0).round() / 100.0 }
        };
        let mut row =
            |row| Vec::from_iter((0..SIZE[0]).map(|column| sample(column, row).to_string())).join(" ") + "\n";
        let rows: String = (0..SIZE[1]).map(&mut row).collect();
        folder
            .put("land.csv", &rows)
            .put("land.asc", grid(SIZE, [500_000.0, 4_000_000.0], 2.5, &rows.replace("NaN", "-9999")));
        folder
    }

    fn nested(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.put(name, content)
    }

    fn remove(&self, name: &str) -> &Self {
        std::fs::remove_file(self.path(name)).unwrap();
        self
    }

    /// The standard output of one of GDAL's programs, if they are installed.
    #[track_caller]
    fn gdal(&self, line: &str) -> Option<String> {
        let (program, arguments) = line.split_once(' ').unwrap();
        let run = Command::new(program).args(arguments.split_whitespace()).current_dir(&self.0).output();
        let run = run.inspect_err(|_| common::skip(program)).ok()?;
        assert!(run.status.success(), "{line}: {}", String::from_utf8_lossy(&run.stderr));
        Some(String::from_utf8(run.stdout).unwrap())
    }

    /// What follows the coordinates in each row of `height`, for points that are given with spaces between them.
    #[track_caller]
    fn ask(&self, terrain_and_flags: &str, points: &str) -> Vec<String> {
        self.put("asked.csv", points.replace(' ', "\n"));
        let (out, columns) = (
            self.out(&format!("height {terrain_and_flags} asked.csv")),
            points.split(' ').next().unwrap().split(',').count(),
        );
        out.lines().skip(1).map(|row| row.splitn(columns + 1, ',').last().unwrap().into()).collect()
    }
}

/// An ASCII grid, by its south-west sample.
fn grid([columns, rows]: [usize; 2], [x, y]: [f64; 2], cell: f64, samples: &str) -> String {
    format!(
        "ncols {columns}\nnrows {rows}\nxllcenter {x}\nyllcenter {y}\ncellsize {cell}\nnodata_value -9999\n{samples}\n"
    )
}

fn level(size: [usize; 2], corner: [f64; 2], height: f32) -> String {
    grid(size, corner, 1.0, &format!("{height} ").repeat(size[0] * size[1]))
}

/// Rows of `count` points each, with Z up, over `land.asc` and a little beyond. Half of them lie on its lines.
fn scatter(rows: usize, count: usize) -> String {
    let mut random = Random(3);
    let mut point = |row: usize| {
        let [x, y] = SIZE.map(|side| f64::from(random.unit()) * (side + 1) as f64 - 1.0);
        let [x, y] = [x, y].map(|cells| 2.5 * if row.is_multiple_of(2) { cells.round() } else { cells });
        format!("{},{},{}", 500_000.0 + x, 4_000_000.0 + y, 4.0 + 12.0 * random.unit())
    };
    (0..rows).map(|row| Vec::from_iter((0..count).map(|_| point(row))).join(",") + "\n").collect()
}
