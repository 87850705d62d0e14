//! The limit surface at any place, in f64: the mesh around it is subdivided until it is a plain grid.

use std::sync::OnceLock;

use glam::{DMat3, DVec2, DVec3};

use super::subdivision::Mesh;
use super::{Deviation, FLUSHED, ROUNDING, Verdict, exact, require};
use crate::ground::cage::Cage;
use crate::query::place::{NoPoint, Place, Point};

/// On a border or at an extraordinary vertex the mesh never is a plain grid, but here it is as good as flat.
const DEEPEST: u32 = 34;
/// Down to here the levels are kept for the next place.
const DEEPEST_KEPT: u32 = 2;
/// The kernel's tree ends this close to a corner.
const CAP: f64 = 1.0 / (1 << 23) as f64;
/// The most that is left of a ring's size after each level, at any valence.
const SHRINKING: f64 = 0.655;

pub(crate) struct LimitSurface {
    first_level: Stars,
    /// For each face, its first quad, its number of corners and whether it is a hole.
    faces: Vec<(usize, usize, bool)>,
    quads: Vec<OnceLock<(Region, f64)>>,
}

/// Quads, and the corners at each of their vertices.
struct Stars {
    mesh: Mesh,
    corners: Vec<Vec<usize>>,
}

/// The surface over a square, from an origin.
struct Region {
    origin: DVec3,
    shape: Shape,
}

enum Shape {
    Spline(Box<[[DVec3; 4]; 4]>),
    Quarters(Box<[Region; 4]>),
    /// Its first quad, with two rings around it.
    Mesh(Box<Mesh>),
}

/// A position and its derivatives, and how far the kernel's may be from each.
struct Expected {
    frame: [DVec3; 3],
    bound: f64,
    slope_bound: f64,
}

impl LimitSurface {
    pub fn new(cage: &Cage, pose: &[[f32; 3]]) -> Self {
        let mut quads = 0;
        let faces = cage.faces().enumerate().map(|(face, corners)| {
            quads += corners.len();
            (quads - corners.len(), corners.len(), cage.is_hole(face))
        });
        let faces = faces.collect();
        Self {
            first_level: Stars::new(Mesh::new(cage, pose).refined()),
            faces,
            quads: (0..quads).map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn judge(&self, place: Place, found: Result<Point, NoPoint>) -> Verdict {
        let (corner, at) = (place.corner as usize, DVec2::new(place.u.into(), place.v.into()));
        let (first, corners) = match self
            .faces
            .get(place.face as usize)
            .filter(|&&(_, corners, _)| corner == 0 || (corners != 4 && corner < corners))
        {
            None => return require(found == Err(NoPoint::NoSuchFace), "there is no such face"),
            Some(_) if at.clamp(DVec2::ZERO, DVec2::ONE) != at => {
                return require(found == Err(NoPoint::OutOfRange), "u or v is out of range");
            }
            Some((.., true)) => return require(found == Err(NoPoint::Hole), "the face is a hole"),
            Some(&(first, corners, _)) => (first, corners),
        };
        let found = found.map_err(|_| "there is a surface here")?;

        // Of a quad's corner: where it is, and the ways in which its s and t run.
        let (quarter, start, along) = match (at.x > 0.5, at.y > 0.5) {
            _ if corners != 4 => (corner, DVec2::ZERO, DVec2::X),
            (false, false) => (0, DVec2::ZERO, 2.0 * DVec2::X),
            (true, false) => (1, DVec2::X, 2.0 * DVec2::Y),
            (true, true) => (2, DVec2::ONE, -2.0 * DVec2::X),
            (false, true) => (3, DVec2::Y, -2.0 * DVec2::Y),
        };
        let across = along.perp();
        let expected = self.at(first + quarter, DVec2::new(along.dot(at - start), across.dot(at - start)));
        let [position, ds, dt] = expected.frame;
        let slopes = [(found.du, ds * along.x + dt * across.x), (found.dv, ds * along.y + dt * across.y)];
        let is_near = |&(found, own): &([f32; 3], DVec3)| {
            (exact(found) - own).abs().max_element() <= 2.0 * expected.slope_bound
        };
        require(slopes.iter().all(is_near), "it has other derivatives")?;
        require(expected.has_normal(exact(found.normal)), "it has another normal")?;
        Ok(Deviation { error: (exact(found.position) - position).abs().max_element(), bound: expected.bound })
    }

    /// Whether a point is on the surface beside a place, where a world may have put that. Its normal points up.
    pub fn judge_landing(
        &self,
        quad: u32,
        at: [f32; 2],
        rows: Option<[[f32; 4]; 3]>,
        point: [f32; 3],
        normal: [f32; 3],
    ) -> Verdict {
        let mut expected = self.at(quad as usize, DVec2::from(at.map(f64::from)));
        if let Some(rows) = rows {
            let matrix =
                DMat3::from_cols_array_2d(&rows.map(|[x, y, z, _]| [x, y, z].map(f64::from))).transpose();
            let (gain, shift) = ((matrix.abs() * DVec3::ONE).max_element(), exact(rows.map(|row| row[3])));
            let bound = 2.0 * gain * expected.bound + 8.0 * ROUNDING * shift.abs().max_element();
            expected = Expected {
                frame: expected.frame.map(|vector| matrix * vector),
                bound,
                slope_bound: 2.0 * gain * expected.slope_bound,
            };
            expected.frame[0] += shift;
        }
        let [position, ds, dt] = expected.frame;
        require(
            normal[1] >= 0.0 && [1.0, -1.0].iter().any(|&side| expected.has_normal(side * exact(normal))),
            "it has another normal",
        )?;
        // The last step is taken along the tangent plane, and may stop at a border.
        let (away, bound) = (exact(point) - position, 2.0 * expected.bound);
        require(
            away.length() <= 2.0 * (bound * ds.length().max(dt.length())).sqrt() + 2.0 * bound,
            "the surface is elsewhere",
        )?;
        Ok(Deviation { error: away.dot(ds.cross(dt).normalize_or_zero()).abs(), bound })
    }

    /// See `docs/exactness.md` for the bounds.
    fn at(&self, quad: usize, at: DVec2) -> Expected {
        let (region, rounding) = self.quads[quad].get_or_init(|| {
            let Stars { mesh, corners } = &self.first_level;
            let ring = Vec::from_iter(
                self.first_level
                    .around(&[4 * quad])
                    .into_iter()
                    .flat_map(|corner| quad_of(corner).map(|corner| mesh.vertex_at(corner))),
            );
            let size = ring
                .iter()
                .map(|&vertex| mesh.points[vertex].distance(mesh.points[ring[0]]))
                .fold(0.0, f64::max);
            let faces: usize =
                quad_of(4 * quad).map(|corner| corners[mesh.vertex_at(corner)].len()).into_iter().sum();
            (self.first_level.region(4 * quad, 0), ROUNDING * size * (4.0 * faces as f64 + 32.0))
        });
        let from_corner = at.min(1.0 - at).max_element();
        let (bound, levels) =
            (self.first_level.mesh.bound + rounding + FLUSHED, -from_corner.max(CAP).log2());
        let frame = region.at(at, 0);
        if from_corner <= CAP {
            // Here the kernel is flat between four points of the surface.
            let flatness =
                if from_corner == 0.0 { 0.0 } else { rounding / ROUNDING / 96.0 * SHRINKING.powf(levels) };
            return Expected { frame, bound: bound + flatness, slope_bound: f64::INFINITY };
        }
        Expected { frame, bound, slope_bound: 4.0 * bound * (2.0 * SHRINKING).powf(levels) }
    }
}

impl Expected {
    fn has_normal(&self, normal: DVec3) -> bool {
        let ([_, ds, dt], slack) = (self.frame, 2.0 * self.slope_bound);
        let bound = 2.0 * slack * (ds.length() + dt.length() + slack) / ds.cross(dt).length() + 1e-6;
        let is_unit = normal == DVec3::ZERO || (normal.length() - 1.0).abs() <= 1e-6;
        is_unit && ds.cross(dt).try_normalize().is_none_or(|own| own.distance(normal) <= bound)
    }
}

/// The corners of a quad, from this one on.
fn quad_of(corner: usize) -> [usize; 4] {
    [0, 1, 2, 3].map(|k| corner / 4 * 4 + (corner + k) % 4)
}

impl Stars {
    fn new(mesh: Mesh) -> Self {
        let mut corners = vec![Vec::new(); mesh.points.len()];
        mesh.quads().flatten().enumerate().for_each(|(corner, vertex)| corners[vertex as usize].push(corner));
        Self { mesh, corners }
    }

    /// Some quads, and after them all that touch one. Each is named by a corner.
    fn around(&self, quads: &[usize]) -> Vec<usize> {
        let (mut all, mut seen) = (
            quads.to_vec(),
            std::collections::HashSet::<_>::from_iter(quads.iter().map(|corner| corner / 4)),
        );
        let touching = quads
            .iter()
            .flat_map(|&corner| quad_of(corner))
            .flat_map(|corner| &self.corners[self.mesh.vertex_at(corner)]);
        all.extend(touching.filter(|&corner| seen.insert(corner / 4)));
        all
    }

    /// Of the quad that has this corner at (0, 0).
    fn region(&self, corner: usize, depth: u32) -> Region {
        let origin = self.mesh.points[self.mesh.vertex_at(corner)];
        if let Some(grid) = self.grid(corner) {
            return Region {
                origin,
                shape: Shape::Spline(grid.map(|row| row.map(|point| point - origin)).into()),
            };
        }
        let mut part = self.mesh.part(&self.around(&self.around(&[corner])));
        part.points.iter_mut().for_each(|point| *point -= origin);
        if depth >= DEEPEST_KEPT {
            return Region { origin, shape: Shape::Mesh(part.into()) };
        }
        let finer = Self::new(part.refined());
        Region {
            origin,
            shape: Shape::Quarters(CHILDREN.map(|corner| finer.region(corner, depth + 1)).into()),
        }
    }

    /// The sixteen points around a quad whose vertices are smooth and have four faces each.
    fn grid(&self, corner: usize) -> Option<[[DVec3; 4]; 4]> {
        let (mut grid, mesh) = ([[DVec3::ZERO; 4]; 4], &self.mesh);
        for (turn, (own, [i, j])) in
            quad_of(corner).into_iter().zip([[1, 1], [2, 1], [2, 2], [1, 2]]).enumerate()
        {
            let star = &self.corners[mesh.vertex_at(own)];
            if star.len() != 4
                || star.iter().any(|&corner| mesh.is_sharp_at(corner) || mesh.is_sharp_at(quad_of(corner)[3]))
            {
                return None;
            }
            // Round the vertex, each quad leaves by the edge that the last came in by.
            let mut corner = own;
            for way in turn..turn + 4 {
                let ([a, b], [c, d]) = (WAYS[way % 4], WAYS[(way + 1) % 4]);
                for (corner, [x, y]) in
                    quad_of(corner).into_iter().zip([[0, 0], [a, b], [a + c, b + d], [c, d]])
                {
                    grid[(j + y) as usize][(i + x) as usize] = mesh.points[mesh.vertex_at(corner)];
                }
                corner =
                    *star.iter().find(|&&next| mesh.edge_at(next) == mesh.edge_at(quad_of(corner)[3]))?;
            }
        }
        Some(grid)
    }
}

const WAYS: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];
/// Row by row, the corner at which each child of the first quad has its (0, 0).
const CHILDREN: [usize; 4] = [0, 7, 13, 10];

impl Region {
    fn at(&self, at: DVec2, depth: u32) -> [DVec3; 3] {
        let half = DVec2::select(at.cmpge(DVec2::splat(0.5)), DVec2::ONE, DVec2::ZERO);
        let quarter = (half.x + 2.0 * half.y) as usize;
        let within = |child: &Self| {
            let [position, ds, dt] = child.at(2.0 * at - half, depth + 1);
            [position, 2.0 * ds, 2.0 * dt]
        };
        let [position, ds, dt] = match &self.shape {
            Shape::Spline(rows) => {
                let rows = rows.map(|row| de_boor(row, at.x));
                let ([position, dt], [ds, _]) =
                    (de_boor(rows.map(|row| row[0]), at.y), de_boor(rows.map(|row| row[1]), at.y));
                [position, ds, dt]
            }
            Shape::Quarters(quarters) => within(&quarters[quarter]),
            Shape::Mesh(mesh) if depth == DEEPEST => {
                let [a, b, c, d] = [0, 1, 2, 3].map(|corner| mesh.points[mesh.vertex_at(corner)]);
                [
                    a.lerp(b, at.x).lerp(d.lerp(c, at.x), at.y),
                    (b - a).lerp(c - d, at.y),
                    (d - a).lerp(c - b, at.x),
                ]
            }
            Shape::Mesh(mesh) => {
                within(&Stars::new(Mesh::clone(mesh).refined()).region(CHILDREN[quarter], depth + 1))
            }
        };
        [self.origin + position, ds, dt]
    }
}

/// A uniform cubic B-spline and its derivative, by repeated interpolation.
fn de_boor([a, b, c, d]: [DVec3; 4], t: f64) -> [DVec3; 2] {
    let [e, f, g] = [a.lerp(b, (t + 2.0) / 3.0), b.lerp(c, (t + 1.0) / 3.0), c.lerp(d, t / 3.0)];
    let [h, i] = [e.lerp(f, (t + 1.0) / 2.0), f.lerp(g, t / 2.0)];
    [h.lerp(i, t), 3.0 * (i - h)]
}
