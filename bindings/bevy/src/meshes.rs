//! To and from Bevy's meshes.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use trueground::{Backend, Cage, Refiner, TriMesh};

/// A cage after `levels` steps of Catmull–Clark, with smooth normals, and its UVs if it has any. As
/// [ground](crate::Ground::mesh), it has the triangles of [`Terrain::subdivided`](trueground::Terrain::subdivided).
///
/// # Errors
/// As for [`Refiner::new`].
pub fn subdivided_mesh(cage: &Cage, levels: u32) -> trueground::Result<Mesh> {
    let mut refiner = Refiner::new(cage, levels, &Backend::cpu())?;
    let raised = cage.positions().iter().map(|&[x, y, z]| [x, (f64::from(y) + cage.elevation()) as f32, z]);
    let positions = refiner.refine(&Vec::from_iter(raised))?.positions.to_vec();
    let mesh = mesh_of(positions.clone(), refiner.triangles().flatten().collect())
        .with_computed_area_weighted_normals();
    let Some(uvs) = refiner.uvs()? else { return Ok(mesh) };

    // A vertex on a seam is repeated for each of its UVs, and keeps the normal that it has across the seam.
    let (mut corners, mut numbers, mut indices) = (Vec::new(), HashMap::new(), Vec::new());
    let (quads, triangles) = (refiner.quads().iter().zip(&uvs.quads), refiner.triangles());
    for ((quad, uv_quad), triangle) in quads.flat_map(|quad| [quad; 2]).zip(triangles) {
        for vertex in triangle {
            let uv = quad.iter().zip(uv_quad).find(|&(&own, _)| own == vertex).map_or(0, |(_, &uv)| uv);
            indices.push(*numbers.entry((vertex, uv)).or_insert_with(|| {
                corners.push((vertex as usize, uv as usize));
                corners.len() as u32 - 1
            }));
        }
    }
    let normals =
        mesh.attribute(Mesh::ATTRIBUTE_NORMAL).and_then(|normals| normals.as_float3()).unwrap_or_default();
    let picked = |values: &[[f32; 3]]| Vec::from_iter(corners.iter().map(|&(vertex, _)| values[vertex]));
    Ok(mesh_of(picked(&positions), indices)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, picked(normals))
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_UV_0,
            Vec::from_iter(corners.iter().map(|&(_, uv)| uvs.values[uv])),
        ))
}

pub(crate) fn mesh_of(positions: Vec<[f32; 3]>, indices: Vec<u32>) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_indices(Indices::U32(indices))
}

pub(crate) fn triangles_of(mesh: &Mesh) -> Result<TriMesh> {
    let positions =
        mesh.try_attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3().ok_or("its positions are not Float32x3")?;
    let (indices, restart): (Vec<u32>, _) = match mesh.try_indices_option()? {
        Some(Indices::U16(indices)) => (indices.iter().copied().map(u32::from).collect(), u16::MAX.into()),
        Some(Indices::U32(indices)) => (indices.clone(), u32::MAX),
        None => ((0..positions.len() as u32).collect(), u32::MAX),
    };
    let triangles: Vec<_> = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => {
            let corners =
                indices.split(|&index| index == restart).flat_map(|strip| strip.windows(3).enumerate());
            corners.map(|(nth, three)| [three[nth % 2], three[1 - nth % 2], three[2]]).collect()
        }
        other => return Err(format!("its mesh is a {other:?}, which has no triangles").into()),
    };
    Ok(TriMesh::new(positions.iter().copied(), triangles)?)
}
