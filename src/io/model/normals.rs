//! Normals for vertices that have none, as at a pole whose vertices were never welded.

use std::borrow::Cow;
use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::Model;

impl<'a> Model<'a> {
    /// One that is zero becomes that of all the faces round its place, or else points up.
    pub(super) fn whole_normals(self) -> Cow<'a, [[f32; 3]]> {
        if !self.normals.contains(&[0.0; 3]) {
            return self.normals.into();
        }
        let place = |vertex: usize| self.positions[vertex].map(|at| (at + 0.0).to_bits());
        let point = |vertex: &u32| Vec3::from(self.positions[*vertex as usize]).as_dvec3();
        let mut sums = HashMap::<_, DVec3>::new();
        for face in self.corners.chunks(self.arity) {
            for vertex in face.iter().filter(|&&vertex| self.normals[vertex as usize] == [0.0; 3]) {
                let arms = face.iter().map(|corner| point(corner) - point(vertex));
                let area: DVec3 = arms.clone().zip(arms.cycle().skip(1)).map(|(a, b)| a.cross(b)).sum();
                *sums.entry(place(*vertex as usize)).or_default() += area;
            }
        }
        let mend = |(vertex, &normal): (usize, &[f32; 3])| match sums.get(&place(vertex)) {
            _ if normal != [0.0; 3] => normal,
            // What is left of a sum that cancels is rounding.
            Some(sum) => sum
                .normalize_or(DVec3::Y)
                .to_array()
                .map(|part| if part.abs() < 1e-6 { 0.0 } else { part as f32 }),
            None => Vec3::Y.into(),
        };
        self.normals.iter().enumerate().map(mend).collect()
    }
}
