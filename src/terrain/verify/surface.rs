//! Checks a refined surface.

use std::ops::Range;

use glam::Vec3;

use super::Selection;
use crate::ground::cage::{Cage, Plan};
use crate::query::{Mismatch, Report};
use crate::reference::{Deviation, Limit, Mesh};

const UNMATCHED: u32 = u32::MAX;

/// Positions, and normals if they are of the limit.
pub(crate) type Vertices<'a> = (&'a [[f32; 3]], &'a [[f32; 3]]);

/// What one pose should have become.
pub(crate) struct Expected {
    surface: Limit,
    /// For each vertex, the reference's number for it.
    counterparts: Vec<u32>,
}

impl Expected {
    pub fn new(cage: &Cage, plan: &Plan, levels: u32, pose: &[[f32; 3]], to_limit: bool) -> Self {
        let mesh = (0..levels).fold(Mesh::new(cage, pose), |mesh, _| mesh.refined());
        // The two number their vertices differently but list their quads alike, so this checks the topology too.
        let mut counterparts = vec![UNMATCHED; plan.outputs()];
        (0..).zip(&mut counterparts[..pose.len()]).for_each(|(vertex, counterpart)| *counterpart = vertex);
        let (lattice, mut is_torn) = (plan.lattice(), vec![false; plan.outputs()]);
        let each = lattice.cells * lattice.cells;
        for (number, theirs) in (0..).zip(mesh.quads()) {
            for (ours, theirs) in lattice.quad(number / each, number % each).into_iter().zip(theirs) {
                let before = std::mem::replace(&mut counterparts[ours as usize], theirs);
                is_torn[ours as usize] |= before != UNMATCHED && before != theirs;
            }
        }
        counterparts
            .iter_mut()
            .zip(is_torn)
            .filter(|(_, is_torn)| *is_torn)
            .for_each(|(vertex, _)| *vertex = UNMATCHED);
        let surface = match to_limit {
            true => Limit::of(&mesh),
            false => Limit { bound: mesh.bound, positions: mesh.points, normals: Vec::new() },
        };
        Self { surface, counterparts }
    }

    /// `None` if the normal is wrong or the vertex has no counterpart.
    fn judge(&self, vertex: usize, position: [f32; 3], normal: Option<[f32; 3]>) -> Option<Deviation> {
        let counterpart = self.counterparts[vertex] as usize;
        let error =
            (Vec3::from(position).as_dvec3() - *self.surface.positions.get(counterpart)?).abs().max_element();
        let is_right = |normal: Vec3| {
            let is_near = |(expected, bound)| normal.as_dvec3().distance(expected) <= bound + 1e-6;
            (normal == Vec3::ZERO || (normal.length() - 1.0).abs() <= 1e-6)
                && self.surface.normals[counterpart].is_none_or(is_near)
        };
        normal.map(Vec3::from).is_none_or(is_right).then_some(Deviation { error, bound: self.surface.bound })
    }

    fn describe(&self, vertex: usize) -> String {
        let counterpart = self.counterparts[vertex] as usize;
        let Some(position) = self.surface.positions.get(counterpart) else {
            return "the reference joins its faces differently".into();
        };
        let normal = self.surface.normals.get(counterpart).copied().flatten();
        format!(
            "the reference has {position}{}",
            normal.map(|(normal, _)| format!(" with normal {normal}")).unwrap_or_default()
        )
    }
}

/// `witness` is the CPU's result, where `found` is the GPU's.
pub(crate) fn check_surface(
    found: Vertices,
    witness: Option<Vertices>,
    expected: Option<&Expected>,
    selection: Selection,
    range: Range<usize>,
) -> Report {
    let mut report = Report::default();
    for vertex in range.map(|nth| selection.index(nth)) {
        let of = |(positions, normals): Vertices| (positions[vertex], normals.get(vertex).copied());
        let bits = |(position, normal): ([f32; 3], Option<[f32; 3]>)| {
            [position, normal.unwrap_or_default()].map(|v| v.map(f32::to_bits))
        };
        let text = |(position, normal): ([f32; 3], Option<[f32; 3]>)| {
            format!(
                "{position:?}{}",
                normal.map(|normal| format!(" with normal {normal:?}")).unwrap_or_default()
            )
        };
        let (position, normal) = of(found);
        let differing = witness.map(of).filter(|&witness| bits(witness) != bits(of(found)));
        let deviation =
            expected.map_or(Some(Deviation::default()), |expected| expected.judge(vertex, position, normal));
        report.count(deviation.filter(|_| differing.is_none()), || Mismatch {
            index: vertex as u64,
            query: "a refined vertex".into(),
            found: text(of(found)),
            expected: match differing {
                Some(witness) => format!("the CPU has {}", text(witness)),
                None => expected.map(|expected| expected.describe(vertex)).unwrap_or_default(),
            },
        });
    }
    report
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::Cpu;

    #[test]
    fn reference_rejects_a_moved_vertex_and_a_turned_normal() {
        let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        let cage = Cage::new(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]).unwrap();
        let plan = Plan::new(&cage, 2);
        let ([positions, normals], expected) =
            (Cpu::best().refined(&plan, &corners, true), Expected::new(&cage, &plan, 2, &corners, true));
        for (vertex, (position, normal)) in positions.into_iter().zip(normals).enumerate() {
            let passes = |position, normal| {
                expected.judge(vertex, position, Some(normal)).is_some_and(Deviation::is_within_bound)
            };
            let normal = Vec3::from(normal);
            assert!(passes(position, normal.into()));
            assert!(!passes(position.map(|t| t + 1e-5), normal.into()));
            assert!(!passes(position, (normal + 0.02 * normal.any_orthonormal_vector()).normalize().into()));
        }
    }
}
