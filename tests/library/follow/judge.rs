//! Measures bodies against a grid's triangles in f64, with no query of the library's. Nothing is sampled: between
//! edges the ground is flat, so a least gap is at an end, on an edge or at a vertex.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use trueground::{Heightfield, reference};

use super::grid;

pub fn exact(point: impl Into<Vec3>) -> DVec3 {
    point.into().as_dvec3()
}

/// The triangles of every cell that comes within `margin` of the box around some points.
fn triangles(field: &Heightfield, points: &[DVec3], margin: f64) -> impl Iterator<Item = [DVec3; 3]> {
    let cell = |point: DVec2| {
        let last = DVec2::from(field.size().map(f64::from)) - 2.0;
        (point / DVec2::from(field.spacing())).floor().clamp(DVec2::ZERO, last).as_uvec2()
    };
    let low = cell(points.iter().fold(DVec2::MAX, |low, point| low.min(point.xz())) - margin - 0.01);
    let high = cell(points.iter().fold(DVec2::MIN, |high, point| high.max(point.xz())) + margin + 0.01);
    (low.y..=high.y).flat_map(move |j| (low.x..=high.x).map(move |i| [i, j])).flat_map(|[i, j]| {
        assert_eq!(field.diagonal([i, j]), trueground::Diagonal::Main);
        let [a, b, c, d] = [[i, j], [i + 1, j], [i, j + 1], [i + 1, j + 1]].map(|at| exact(field.vertex(at)));
        [[a, d, b], [a, c, d]]
    })
}

fn edges([a, b, c]: [DVec3; 3]) -> [[DVec3; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// How far a point is above the ground, or infinity off the map.
pub fn height_of(field: &Heightfield, point: [f32; 3]) -> f64 {
    reference::height(field, [point[0], point[2]])
        .map_or(f64::INFINITY, |ground| f64::from(point[1]) - ground)
}

/// The distance from a point to the ground, if that is under `reach`. It is negative under the ground.
pub fn distance_of(field: &Heightfield, point: [f32; 3], reach: f64) -> f64 {
    let centre = exact(point);
    let to_edge = |[a, b]: [DVec3; 2]| {
        centre.distance(a.lerp(b, ((centre - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
    };
    let to_triangle = |triangle @ [a, b, c]: [DVec3; 3]| {
        let normal = (b - a).cross(c - a).normalize();
        match edges(triangle).iter().all(|&[p, q]| (q - p).cross(centre - p).dot(normal) >= 0.0) {
            true => normal.dot(centre - a).abs(),
            false => edges(triangle).map(to_edge).into_iter().fold(f64::MAX, f64::min),
        }
    };
    triangles(field, &[centre], reach)
        .map(to_triangle)
        .fold(f64::MAX, f64::min)
        .copysign(height_of(field, point))
}

/// The least height of a line above the ground.
pub fn line_gap(field: &Heightfield, line @ [from, to]: [DVec3; 2]) -> f64 {
    let over_edge = |[a, b]: [DVec3; 2]| {
        let (along, other, apart) = ((to - from).xz(), (b - a).xz(), (a - from).xz());
        let [s, t] = [other, along].map(|way| apart.perp_dot(way) / along.perp_dot(other));
        [s, t].iter().all(|share| (0.0..=1.0).contains(share)).then(|| from.lerp(to, s).y - a.lerp(b, t).y)
    };
    let over_face = |end: DVec3, triangle: [DVec3; 3]| {
        let is_inside = edges(triangle).iter().all(|&[p, q]| (q - p).cross(end - p).y >= 0.0);
        is_inside.then(|| end.y - reference::plane_height(triangle.map(Into::into), end.xz().into()).unwrap())
    };
    let gaps =
        |triangle| edges(triangle).map(over_edge).into_iter().chain(line.map(|end| over_face(end, triangle)));
    triangles(field, &line, 0.0).flat_map(gaps).flatten().fold(f64::INFINITY, f64::min)
}

/// The least height of a rectangle above the ground. Its corners are in order around it.
pub fn plate_gap(field: &Heightfield, corners @ [a, b, c, _]: [DVec3; 4]) -> f64 {
    let sides = [0, 1, 2, 3].map(|k| [corners[k], corners[(k + 1) % 4]]);
    let under = |vertex: DVec3| {
        let turns = sides.map(|[p, q]| (q - p).cross(vertex - p).y > 0.0);
        let plate = reference::plane_height([a, b, c].map(Into::into), vertex.xz().into())?;
        (turns == [turns[0]; 4]).then_some(plate - vertex.y)
    };
    let vertices = triangles(field, &corners, 0.0).flatten().filter_map(under);
    vertices.chain(sides.map(|side| line_gap(field, side))).fold(f64::INFINITY, f64::min)
}

#[test]
fn judge_sees_a_peak_between_the_ends() {
    let peak = grid(5, |x, z| if (x, z) == (2.0, 2.0) { 4.0 } else { 0.0 });
    let plate = [[0.5, 0.5], [3.5, 0.5], [3.5, 3.5], [0.5, 3.5]].map(|[x, z]| DVec3::new(x, 1.0, z));
    assert_eq!(plate_gap(&peak, plate), -3.0);
    assert_eq!(line_gap(&peak, [DVec3::new(0.0, 1.0, 2.0), DVec3::new(4.0, 1.0, 2.0)]), -3.0);
    assert_eq!(line_gap(&peak, [DVec3::new(0.6, -1.0, 0.1), DVec3::new(0.7, 1.0, 0.1)]), -1.0);
    assert_eq!(distance_of(&peak, [2.0, 5.0, 2.0], 2.0), 1.0);
    assert!((distance_of(&peak, [2.5, 3.0, 2.0], 2.0) - 17f64.sqrt().recip()).abs() < 1e-12);
    assert!(distance_of(&peak, [2.0, 3.0, 2.0], 2.0) < 0.0);
}
