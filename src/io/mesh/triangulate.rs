//! Cuts a polygon of n corners into n − 2 triangles that are wound as it is.

use glam::{DVec2, DVec3};

use super::ears;
use crate::base::Result;

/// The share of a polygon's area by which rounding may turn a flat triangle of its fan over.
const ROUNDING: f64 = 1e-9;

pub fn append(face: &[u32], positions: &[[f64; 3]], triangles: &mut Vec<[u32; 3]>) -> Result<()> {
    let fan = || face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]]);
    let spoke =
        |vertex: u32| DVec3::from(positions[vertex as usize]) - DVec3::from(positions[face[0] as usize]);
    let normals = || fan().map(|[_, b, c]| spoke(b).cross(spoke(c)));
    let normal: DVec3 = normals().sum();
    // A fan covers its polygon exactly unless a triangle of it is turned over, which takes a concave corner.
    if normals().all(|own| own.dot(normal) >= -ROUNDING * normal.length_squared()) {
        triangles.extend(fan());
        return Ok(());
    }

    // Dropping an axis rounds nothing, so corners that are in line stay so.
    let dropped = normal.abs().max_position();
    let flatten = |point: DVec3| {
        DVec2::new(point[(dropped + 1) % 3], point[(dropped + 2) % 3] * normal[dropped].signum())
    };
    let outline: Vec<_> = face.iter().map(|&vertex| flatten(spoke(vertex))).collect();
    triangles.extend(ears::clip(&outline)?.into_iter().map(|triangle| triangle.map(|corner| face[corner])));
    Ok(())
}
