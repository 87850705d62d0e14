//! One way in which other software might have understood the terrain.

use std::fmt;

use crate::ground::{Diagonals, Ground, Heightfield, cell_height};
use crate::terrain::Terrain;

/// What lies between the samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Surface {
    /// Two triangles in each cell.
    Triangles(Diagonals),
    /// Bilinear interpolation, which no triangles have.
    Bilinear,
    /// The nearest sample.
    Nearest,
    /// The mean of a cell's four corners, over all of it.
    Average,
    /// The terrain is a mesh, whose triangles leave nothing open.
    Mesh,
}

/// One way in which other software might have understood the terrain.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Theory {
    /// What lies between the samples.
    pub surface: Surface,
    /// Whether rows and columns are swapped.
    pub transposed: bool,
    /// Whether the columns, and the rows, are reversed after that.
    pub flip: [bool; 2],
    /// How many cells the ground has moved, towards later columns and rows.
    pub shift: [f64; 2],
    /// Whether that shift puts the middle where the first sample was.
    pub is_centred: bool,
}

impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Triangles(pattern) => pattern.fmt(f),
            Self::Bilinear => f.pad("bilinear"),
            Self::Nearest => f.pad("nearest"),
            Self::Average => f.pad("average"),
            Self::Mesh => f.pad("mesh"),
        }
    }
}

impl Theory {
    /// The terrain as it was loaded.
    pub fn plain(ground: &Ground) -> Self {
        let surface = match ground {
            Ground::Grid(field) => Surface::Triangles(field.diagonals().unwrap_or_default()),
            _ => Surface::Mesh,
        };
        Self { surface, transposed: false, flip: [false; 2], shift: [0.0; 2], is_centred: false }
    }

    /// Where it puts a grid's sample (0, 0) on the map.
    pub fn origin(&self, field: &Heightfield) -> [f64; 2] {
        let (origin, step) = placement(field);
        [0, 1].map(|k| origin[k] + self.shift[k] * step[k])
    }

    pub(super) fn all(ground: &Ground) -> Vec<Self> {
        let Ground::Grid(field) = ground else { return vec![Self::plain(ground)] };
        let patterns = Diagonals::ALL.iter().map(|&pattern| Surface::Triangles(pattern));
        let mut all = Vec::new();
        for surface in patterns.chain([Surface::Bilinear, Surface::Nearest, Surface::Average]) {
            for [flip_x, flip_z, transposed] in (0..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0)) {
                let theory = Self { surface, transposed, flip: [flip_x, flip_z], ..Self::plain(ground) };
                let halves = [0.0, 0.5, -0.5];
                all.extend(halves.iter().flat_map(|&x| halves.map(|z| Self { shift: [x, z], ..theory })));
                all.push(Self {
                    shift: theory.cells(field).map(|cells| -cells / 2.0),
                    is_centred: true,
                    ..theory
                });
            }
        }
        all
    }

    /// The number of cells along each axis, once any transposition is done.
    pub(super) fn cells(&self, field: &Heightfield) -> [f64; 2] {
        let [width, height] = field.size().map(|side| f64::from(side - 1));
        if self.transposed { [height, width] } else { [width, height] }
    }

    /// How far-fetched it is beside the plain one. A flip or a shift is a worse fault than another diagonal.
    pub(super) fn faults(&self, plain: &Self) -> u32 {
        let surface = match self.surface {
            _ if self.surface == plain.surface => 0,
            Surface::Triangles(Diagonals::Main | Diagonals::Anti) => 2,
            _ => 3,
        };
        let turns = [self.transposed, self.flip[0], self.flip[1]].into_iter().filter(|&is| is).count() as u32;
        let shift = match self.shift {
            [0.0, 0.0] => 0,
            [x, z] if x == z || self.is_centred => 5,
            _ => 6,
        };
        surface + 4 * turns + shift
    }

    /// The height at a point of the map, or `None` where there would be no ground.
    pub(super) fn height(&self, terrain: &Terrain, map: [f64; 2]) -> Option<f64> {
        let Ground::Grid(field) = terrain.ground() else {
            return terrain.height(terrain.ground().to_local(map)).get().ok().map(f64::from);
        };
        let (cells, (origin, step)) = (self.cells(field), placement(field));
        let along = [0, 1].map(|k| (map[k] - origin[k]) / step[k] - self.shift[k]);
        // Samplers clamp over the half cell that a shift leaves bare.
        if !(0..2).all(|k| (-0.501..=cells[k] + 0.501).contains(&along[k])) {
            return None;
        }
        let cell = [0, 1].map(|k| along[k].floor().clamp(0.0, cells[k] - 1.0));
        let [u, v] = [0, 1].map(|k| (along[k] - cell[k]).clamp(0.0, 1.0));
        let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|corner| {
            let [i, j] = [0, 1].map(
                |k| if self.flip[k] { cells[k] - cell[k] - corner[k] } else { cell[k] + corner[k] } as u32,
            );
            f64::from(field.vertex(if self.transposed { [j, i] } else { [i, j] })[1])
        });
        let [h00, h10, h01, h11] = corners;
        let height = match self.surface {
            Surface::Triangles(pattern) => {
                let diagonal = pattern.of(cell.map(|k| k as u32));
                let filled = |fill: f64| {
                    cell_height(corners.map(|h| if h.is_nan() { fill } else { h }), diagonal, [u, v]).ok()
                };
                // A missing corner matters only if it has weight.
                let has_hole = corners.iter().any(|height| height.is_nan());
                filled(0.0).filter(|&height| !has_hole || filled(1e9) == Some(height))?
            }
            Surface::Nearest => corners[usize::from(u >= 0.5) + 2 * usize::from(v >= 0.5)],
            Surface::Average => (h00 + h10 + h01 + h11) / 4.0,
            _ => (1.0 - v) * (h00 + u * (h10 - h00)) + v * (h01 + u * (h11 - h01)),
        };
        (!height.is_nan()).then_some(height)
    }
}

/// On the map: sample (0, 0), and the step to the next column and row.
pub(super) fn placement(field: &Heightfield) -> ([f64; 2], [f64; 2]) {
    let anchor = field.anchor();
    (anchor.to_map(field.origin()), [0, 1].map(|k| field.spacing()[k].copysign(anchor.scale()[k])))
}
