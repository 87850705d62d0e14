//! glTF 2, as JSON or as GLB.

mod accessors;
mod buffers;
mod document;
mod draco;
mod meshopt;
mod names;
mod primitives;
mod scene;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use self::accessors::Accessors;
use self::buffers::Buffers;
use self::document::{Document, old_version};
use self::names::Names;
use self::primitives::Shape;
use self::scene::Instance;
use super::MeshOptions;
use super::polygons::{Polygons, Purpose};
use crate::base::{Count, Error, Result, memory};
use crate::ground::TriMesh;
use crate::io::file;

/// Somewhat more than was measured, from the buffers to ground that can be searched.
const BYTES_PER_VERTEX: u64 = 64;
const BYTES_PER_TRIANGLE: u64 = 128;
/// Welding and topology take more.
const TIMES_FOR_A_CAGE: u64 = 3;

pub fn is_one(bytes: &[u8]) -> bool {
    let (is_glb, text) =
        (bytes.starts_with(b"glTF") && bytes.get(16..20) == Some(b"JSON"), file::unmarked(bytes));
    is_glb || (text.trim_ascii_start().starts_with(b"{") && text.windows(7).any(|key| key == b"\"asset\""))
}

/// Buffers that are files of their own are looked for in `folder`. The options get the axes that the file records.
pub fn read(bytes: &[u8], folder: &Path, purpose: Purpose, options: &mut MeshOptions) -> Result<Polygons> {
    let (json, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let document = Document::parse(&file::unmarked(json))?;
    let instances = scene::instances(&document)?;
    let mut copies = BTreeMap::new();
    for instance in &instances {
        let count = copies.entry(instance.mesh).or_insert(0u64);
        *count = count.saturating_add(instance.count(&document)? as u64);
    }
    if let Some(record) = &document.record {
        (options.z_up, options.anchor) = (true, record.anchor()?);
    }
    copies.retain(|_, count| *count > 0);
    let mut polygons = with_room(total_size(&document, &copies)?, purpose)?;

    let accessors = Accessors { document: &document, buffers: Buffers::new(&document, binary, folder) };
    let shape = |&mesh: &usize| {
        Ok((mesh, Shape::read(&accessors, &document.meshes[mesh], purpose).map_err(in_mesh(mesh))?))
    };
    let shapes = copies.keys().map(shape).collect::<Result<BTreeMap<_, _>>>()?;
    let mut names = Names::parse(&file::unmarked(json));
    for instance in instances {
        let Some(shape) = shapes.get(&instance.mesh).filter(|shape| !shape.positions.is_empty()) else {
            continue;
        };
        instance.copies(&accessors)?.iter().for_each(|copy| append(&mut polygons, shape, copy, &mut names));
    }
    if !polygons.uvs.is_empty() {
        polygons.uvs.resize(polygons.positions.len(), [0.0; 2]);
    }
    Ok(polygons)
}

/// The files that hold its buffers.
pub fn buffer_paths(json: &[u8], folder: &Path) -> Result<Vec<PathBuf>> {
    let uris = Document::parse(&file::unmarked(json))?.buffers.into_iter().filter_map(|buffer| buffer.uri);
    Ok(uris.filter_map(|uri| buffers::path_of(folder, &uri).ok()).collect())
}

fn in_mesh(mesh: usize) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("mesh {mesh}"))
}

/// The JSON of a GLB, and its binary chunk.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short = || {
        Error::input(format!("it ends early, at {} bytes; it is cut short or damaged", Count(bytes.len())))
    };
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(|rest| rest.first_chunk()).ok_or_else(cut_short)?;
        Ok::<_, Error>(u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize| {
        let length = word(at)?;
        let content = bytes.get(at + 8..).and_then(|rest| rest.get(..length)).ok_or_else(cut_short)?;
        Ok::<_, Error>((&bytes[at + 4..at + 8], content))
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(old_version(&version.to_string()));
    }
    let (_, json) = chunk(12)?;
    let next = 20 + json.len();
    let second = (next < length).then(|| chunk(next)).transpose()?;
    // The padding should be spaces, but some programs use zeros.
    let json = &json[..json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    Ok((json, second.filter(|(kind, _)| kind == b"BIN\0").map(|(_, content)| content)))
}

/// The vertices and the triangles of the scene, from the number of copies of each mesh. No buffer is read.
fn total_size(document: &Document, copies: &BTreeMap<usize, u64>) -> Result<[usize; 2]> {
    let mut total = [0u64; 2];
    for (&mesh, &copies) in copies {
        let size = primitives::size(document, &document.meshes[mesh]).map_err(in_mesh(mesh))?;
        total = [0, 1].map(|k| total[k].saturating_add(size[k].saturating_mul(copies)));
    }
    if total[0].max(total[1]) > TriMesh::MAX_TRIANGLES.into() {
        let ([vertices, triangles], most) = (total.map(Count), Count(TriMesh::MAX_TRIANGLES));
        return Err(Error::too_large(format!(
            "its scene comes to {triangles} triangles and {vertices} vertices, and the limit is {most} of each; \
             export a part of it"
        )));
    } else if total[1] == 0 {
        return Err(Error::input("its scene has no triangles; points and lines are not read"));
    }
    Ok(total.map(|count| count as usize))
}

/// A small file can fill the memory with copies.
fn with_room([vertices, triangles]: [usize; 2], purpose: Purpose) -> Result<Polygons> {
    let times = if purpose == Purpose::Cage { TIMES_FOR_A_CAGE } else { 1 };
    let bytes = times * (vertices as u64 * BYTES_PER_VERTEX + triangles as u64 * BYTES_PER_TRIANGLE);
    memory::check(
        bytes,
        format_args!("its {} triangles and {} vertices", Count(triangles), Count(vertices)),
    )?;
    Ok(Polygons {
        positions: Vec::with_capacity(vertices),
        corners: Vec::with_capacity(3 * triangles),
        ends: Vec::with_capacity(triangles),
        ..Polygons::default()
    })
}

fn append(polygons: &mut Polygons, shape: &Shape, instance: &Instance, names: &mut Names) {
    for &(first, primitive) in &shape.starts {
        let id = names.id(instance.node, instance.mesh, primitive, &mut polygons.labels);
        polygons.labels.start_run(polygons.ends.len() + first, id);
    }
    let (start, is_mirrored) = (polygons.positions.len(), instance.is_mirrored());
    polygons.positions.extend(shape.positions.iter().map(|&position| instance.place(position)));
    if !shape.uvs.is_empty() {
        polygons.uvs.resize(start, [0.0; 2]);
        polygons.uvs.extend(&shape.uvs);
    }
    for &[a, b, c] in &shape.triangles {
        let triangle = if is_mirrored { [a, c, b] } else { [a, b, c] };
        polygons.corners.extend(triangle.map(|vertex| start as u32 + vertex));
        polygons.end_face();
    }
}
