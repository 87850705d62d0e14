//! Links the triangles around each vertex of a mesh, for smooth normals.

use super::bvh::Bvh;
use crate::ground::TriMesh;

/// For each corner of each slot, the next corner at the same vertex. The last leads back to the first.
///
/// They follow the triangles' own order, so that a sum around a ring does not depend on the tree.
pub(super) fn rings(mesh: &TriMesh, bvh: &Bvh) -> Vec<u32> {
    let mut slots = vec![0; mesh.triangles().len()];
    for (slot, triangle) in (0..).zip(bvh.slots()) {
        slots[triangle.index as usize] = slot;
    }
    let mut next: Vec<u32> = (0..3 * slots.len() as u32).collect();
    let mut latest = vec![u32::MAX; mesh.vertices().len()];
    for (vertices, slot) in mesh.triangles().iter().zip(slots) {
        for (corner, &vertex) in (3 * slot..).zip(vertices) {
            let before = std::mem::replace(&mut latest[vertex as usize], corner);
            if before != u32::MAX {
                next.swap(before as usize, corner as usize);
            }
        }
    }
    next
}
