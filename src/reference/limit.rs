//! The limit surface at the vertices of a refined mesh, in f64.

use std::f64::consts::TAU;

use glam::DVec3;

use super::subdivision::Mesh;

pub(crate) struct Limit {
    pub positions: Vec<DVec3>,
    pub bound: f64,
    /// The unit normal and its bound, where the surface has just one.
    pub normals: Vec<Option<(DVec3, f64)>>,
}

impl Limit {
    pub fn of(mesh: &Mesh) -> Self {
        // Each quad as seen from each of its vertices: that one, the next, the opposite and the previous.
        let turns = |quad: [u32; 4]| [0, 1, 2, 3].map(|k| [0, 1, 2, 3].map(|step| quad[(k + step) % 4]));
        let mut wedges: Vec<[u32; 4]> = mesh.quads().flat_map(turns).collect();
        wedges.sort_unstable_by_key(|wedge| wedge[0]);

        let (sums, bound) = mesh.limit_sums();
        let (mut positions, mut normals) = (mesh.points.clone(), vec![None; mesh.points.len()]);
        let at = |vertex: u32| mesh.points[vertex as usize];
        for fan in wedges.chunk_by_mut(|a, b| a[0] == b[0]) {
            let vertex = fan[0][0] as usize;
            let (centre, sums, n) = (mesh.points[vertex], sums[vertex], sums[vertex].valence);
            let tangents = match sums.sharp {
                _ if mesh.is_corner(vertex) => None,
                0 | 1 => {
                    let opposites: DVec3 = fan.iter().map(|wedge| at(wedge[2])).sum();
                    positions[vertex] = (n * n * centre + 4.0 * sums.ends + opposites) / (n * (n + 5.0));
                    in_order(fan).filter(|fan| fan.len() >= 3).map(|fan| smooth_tangents(fan, at))
                }
                2 => {
                    positions[vertex] = (4.0 * centre + sums.sharp_ends) / 6.0;
                    in_order(fan)
                        .filter(|fan| fan.len() as f64 + 1.0 == n)
                        .and_then(|fan| boundary_tangents(fan, at))
                }
                _ => None,
            };
            normals[vertex] = tangents.and_then(|([a, b], weight)| {
                let (normal, slack) = (a.cross(b), 2.0 * weight * bound);
                Some((
                    normal.try_normalize()?,
                    2.0 * slack * (a.length() + b.length() + slack) / normal.length(),
                ))
            });
        }
        Self { positions, bound, normals }
    }
}

/// Counter-clockwise, from the boundary if there is one. A face that doubles back on itself leaves no such order.
fn in_order(fan: &mut [[u32; 4]]) -> Option<&[[u32; 4]]> {
    if (1..fan.len()).any(|k| fan[..k].iter().any(|other| other[1] == fan[k][1] || other[3] == fan[k][3])) {
        return None;
    }
    let opening = fan.iter().position(|wedge| fan.iter().all(|other| other[3] != wedge[1]));
    fan.swap(0, opening.unwrap_or(0));
    for k in 1..fan.len() {
        let next = fan[k..].iter().position(|wedge| wedge[1] == fan[k - 1][3]);
        fan.swap(k, k + next?);
    }
    Some(fan)
}

/// Two tangents, and a bound on the sum of the magnitudes of either's weights.
type Tangents = ([DVec3; 2], f64);

/// Halstead, Kass and DeRose's masks.
fn smooth_tangents(fan: &[[u32; 4]], at: impl Fn(u32) -> DVec3) -> Tangents {
    let angle = TAU / fan.len() as f64;
    let edge_weight = 1.0 + angle.cos() + (angle / 2.0).cos() * (18.0 + 2.0 * angle.cos()).sqrt();
    let tangent = |phase: f64| {
        let wave = |k: usize| ((k as f64 - phase) * angle).cos();
        let term = |(k, wedge): (usize, &[u32; 4])| {
            edge_weight * wave(k) * (at(wedge[1]) - at(wedge[0]))
                + (wave(k) + wave(k + 1)) * (at(wedge[2]) - at(wedge[0]))
        };
        fan.iter().enumerate().map(term).sum()
    };
    ([tangent(0.0), tangent(fan.len() as f64 / 4.0)], fan.len() as f64 * (edge_weight + 2.0))
}

fn boundary_tangents(fan: &[[u32; 4]], at: impl Fn(u32) -> DVec3) -> Option<Tangents> {
    match *fan {
        [[centre, next, _, previous]] => Some(([at(next) - at(centre), at(previous) - at(centre)], 2.0)),
        [[centre, right, right_inner, inner], [_, _, left_inner, left]] => {
            let across =
                4.0 * (at(inner) - at(centre)) + (at(right_inner) - at(right)) + (at(left_inner) - at(left));
            Some(([at(right) - at(left), across], 12.0))
        }
        _ => None,
    }
}
