//! The ground between a grid's last samples and the edges of their pixels, at its border and round its holes.

use std::ops::Range;

use glam::Vec3;

use crate::ground::Heightfield;

/// The triangles that fill the pixels of some of a grid's samples, where its own do not. They are level towards
/// the side on which there is no sample.
pub fn triangles(field: &Heightfield, [columns, rows]: [Range<u32>; 2]) -> Vec<[[f32; 3]; 3]> {
    let (size, mut all) = (field.size(), Vec::new());
    let sample = |at: [u32; 2]| {
        (at[0] < size[0] && at[1] < size[1])
            .then(|| Vec3::from(field.vertex(at)))
            .filter(|vertex| !vertex.y.is_nan())
    };
    for at @ [i, j] in rows.flat_map(|j| columns.clone().map(move |i| [i, j])) {
        let Some(own) = sample(at) else { continue };
        for [east, south] in [[-1, -1], [1, -1], [-1, 1], [1, 1]] {
            let [column, row] = [i.wrapping_add_signed(east), j.wrapping_add_signed(south)];
            let others @ [beside, below, across] = [[column, j], [i, row], [column, row]].map(sample);
            let valid = others.iter().flatten().count();
            let has_triangle =
                valid == 2 && field.halves([i.min(column), j.min(row)]).iter().any(|half| !half.is_hole);
            if valid == 3 || (has_triangle && across.is_none()) {
                continue;
            }
            let halfway = |k: usize, step: i32, line: u32| match field.axes[k] {
                axis if line < size[k] => axis.line(at[k]).midpoint(axis.line(line)),
                axis => axis.line(at[k]) + step as f32 * axis.spacing / 2.0,
            };
            let (x, z) = (halfway(0, east, column), halfway(1, south, row));
            let towards = |other: Option<Vec3>| other.map_or(own.y, |other| own.y.midpoint(other.y));
            let middle = match others {
                [Some(beside), Some(below), None] => beside.y.midpoint(below.y),
                [None, None, _] => own.y,
                _ => towards(across.or(beside).or(below)),
            };
            let (own_corner, centre) = (own.to_array(), [x, middle, z]);
            let halves = [
                (beside, [own_corner, centre, [x, towards(beside), own.z]]),
                (below, [own_corner, [own.x, towards(below), z], centre]),
            ];
            let open = halves.into_iter().filter(|(neighbour, _)| !has_triangle || neighbour.is_none());
            all.extend(open.map(|(_, [a, b, c])| if east == south { [a, b, c] } else { [a, c, b] }));
        }
    }
    all
}
