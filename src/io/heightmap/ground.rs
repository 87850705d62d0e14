//! Rasters that are more than a grid: rotated, or reaching the edges of their pixels.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::raster::Grid;
use super::{HeightmapOptions, parse_named, rim};
use crate::base::{Count, Result, memory};
use crate::ground::{Ground, Heightfield, TriMesh};
use crate::terrain::{Backend, Terrain};
use crate::world::{Part, Shape, World};

/// Its vertex, its two triangles and their index.
const MESH_BYTES_PER_SAMPLE: u64 = 192;

/// As [`parse_heightfield`](super::parse_heightfield), for any raster, as a terrain on the CPU. One that is rotated becomes
/// a mesh, and one that reaches [the edges of its pixels](HeightmapOptions::to_pixel_edges) a world.
///
/// # Errors
/// As for `parse_heightfield`.
pub fn parse_raster(bytes: &[u8], name: impl AsRef<Path>, options: &HeightmapOptions) -> Result<Terrain> {
    open_raster(bytes, name.as_ref(), options).map(|(terrain, _)| terrain)
}

/// Any raster on the CPU, and the companions that were used.
pub fn open_raster(bytes: &[u8], name: &Path, options: &HeightmapOptions) -> Result<(Terrain, Vec<PathBuf>)> {
    let open = |grid: Grid| {
        let field = match grid.placement.rotated {
            Some(_) => return Terrain::new(turned(grid, options)?, &Backend::cpu()),
            None => grid.into_field()?,
        };
        let Some(rim) =
            options.to_pixel_edges.then(|| rim_of(&field, everywhere(&field))).transpose()?.flatten()
        else {
            return Terrain::new(field, &Backend::cpu());
        };
        let mut terrain = Terrain::new(World::new(field.anchor())?, &Backend::cpu())?;
        for ground in [Ground::from(field), rim.into()] {
            terrain.add_part(Part::new(&Shape::new(ground)?))?;
        }
        Ok(terrain)
    };
    parse_named(bytes, name, options, open)
}

/// The mesh of a rotated raster.
pub fn read_turned(bytes: &[u8], name: &Path, options: &HeightmapOptions) -> Result<TriMesh> {
    parse_named(bytes, name, options, |grid| turned(grid, options)).map(|(mesh, _)| mesh)
}

/// `None` if no pixel is left to fill.
pub fn rim_of(field: &Heightfield, samples: [Range<u32>; 2]) -> Result<Option<TriMesh>> {
    let corners = rim::triangles(field, samples);
    let mesh = || {
        TriMesh::new(corners.as_flattened().iter().copied(), soup(0, corners.len()))?
            .with_anchor(field.anchor())
    };
    (!corners.is_empty()).then(mesh).transpose()
}

fn everywhere(field: &Heightfield) -> [Range<u32>; 2] {
    field.size().map(|side| 0..side)
}

fn soup(first: usize, triangles: usize) -> impl Iterator<Item = [u32; 3]> {
    (0..triangles).map(move |k| [0, 1, 2].map(|corner| (first + 3 * k + corner) as u32))
}

fn turned(mut grid: Grid, options: &HeightmapOptions) -> Result<TriMesh> {
    let (anchor, count) = (std::mem::take(&mut grid.placement.anchor), grid.heights.len());
    let georeference = grid.placement.rotated.take().expect("the raster is rotated");
    memory::check(count as u64 * MESH_BYTES_PER_SAMPLE, format_args!("a mesh of {} samples", Count(count)))?;
    let field = grid.into_field()?;
    let rim = if options.to_pixel_edges { rim::triangles(&field, everywhere(&field)) } else { Vec::new() };

    // A missing sample keeps its number, and no triangle has it.
    let lowest = field.height_range().unwrap_or_default()[0];
    let placed = |[column, height, row]: [f32; 3]| {
        let ([east, north], [per_east, per_north]) =
            (georeference.offset([column.into(), row.into()]), anchor.scale());
        [(east * per_east) as f32, if height.is_nan() { lowest } else { height }, (north * per_north) as f32]
    };
    let ([a, b], [c, d]) = (georeference.offset([1.0, 0.0]), georeference.offset([0.0, 1.0]));
    let facing_up = |[p, q, r]: [u32; 3]| if a * d < b * c { [p, q, r] } else { [p, r, q] };
    let vertices = field.vertices().chain(rim.as_flattened().iter().copied()).map(placed);
    TriMesh::new(vertices, field.triangles().chain(soup(count, rim.len())).map(facing_up))?
        .with_anchor(anchor)
}
