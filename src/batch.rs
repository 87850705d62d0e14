//! A batch of height queries with room for its answers, as every backend takes it.

use crate::answer::{Height, Normals};

/// The slices have one length.
pub(crate) struct Batch<'a> {
    pub points: &'a [[f32; 2]],
    pub heights: &'a mut [Height],
    pub normals: Option<(Normals, &'a mut [[f32; 3]])>,
}

impl Batch<'_> {
    pub fn reborrow(&mut self) -> Batch<'_> {
        let normals = self.normals.as_mut().map(|(kind, normals)| (*kind, &mut **normals));
        Batch { points: self.points, heights: self.heights, normals }
    }
}
