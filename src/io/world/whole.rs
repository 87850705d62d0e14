//! Worlds and shapes as plain ground, for the commands that take nothing else.

use std::collections::HashMap;

use super::frame::Lattice;
use crate::base::{Count, Error, Result, memory};
use crate::ground::{Diagonals, Heightfield, TriMesh};
use crate::world::{Shape, World};

/// The grid that all of a world's tiles make, if it has nothing else.
pub fn as_grid(world: &World, lattice: Lattice) -> Result<Option<Heightfield>> {
    let Some(paged) = world.sole_lattice() else { return Ok(None) };
    let (size @ [width, height], mut heights) = (paged.size(), Vec::new());
    let count = Heightfield::sample_count(size.map(u64::from))?;
    memory::reserve(&mut heights, count, format_args!("{} samples", Count(count)))?;
    heights.extend((0..height).flat_map(|j| (0..width).map(move |i| paged.vertex([i, j])[1])));
    let field = Heightfield::new(heights, size)?
        .with_placement(lattice.spacing, world.anchor())?
        .with_origin(paged.origin())?;

    let cells = || (0..height - 1).flat_map(|j| (0..width - 1).map(move |i| [i, j]));
    let is_void = |cell| paged.halves(cell).iter().all(|half| half.is_hole);
    let fits =
        |pattern: &&Diagonals| cells().all(|cell| pattern.of(cell) == paged.diagonal(cell) || is_void(cell));
    Ok(Some(match Diagonals::ALL.iter().find(fits) {
        Some(&pattern) => field.with_diagonals(pattern),
        None => field.with_cell_diagonals(|cell| paged.diagonal(cell)),
    }))
}

/// Its triangles, with equal corners as one vertex.
pub fn as_mesh(world: &World) -> Result<TriMesh> {
    let count = world.triangle_count();
    if count > TriMesh::MAX_TRIANGLES.into() {
        let [count, most] = [count, TriMesh::MAX_TRIANGLES.into()].map(Count);
        return Err(Error::too_large(format!(
            "it comes to about {count} triangles, and a mesh has at most {most}"
        )));
    }
    let (mut vertices, mut numbers, mut triangles) = (Vec::new(), HashMap::new(), Vec::new());
    memory::reserve(&mut triangles, count as usize, format_args!("{} triangles", Count(count)))?;
    let mut number = |vertex: [f32; 3]| {
        *numbers.entry(vertex.map(f32::to_bits)).or_insert_with(|| {
            vertices.push(vertex);
            vertices.len() as u32 - 1
        })
    };
    triangles.extend(world.triangles().map(|corners| corners.map(&mut number)));
    TriMesh::new(vertices, triangles)?.with_anchor(world.anchor())
}

/// The triangles of a shape.
pub fn mesh_of(shape: &Shape) -> Result<TriMesh> {
    shape.dressed.form.to_mesh().cloned()
}

/// The id and the name of the material of one of them.
pub fn material_of(shape: &Shape, triangle: u32) -> Option<(u32, &str)> {
    shape.dressed.material(triangle).and_then(|(id, name)| Some((id, name?)))
}
