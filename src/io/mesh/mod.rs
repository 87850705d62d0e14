//! Mesh files, as ground or as cages.

mod bulk;
mod ears;
mod format;
mod frame;
pub(super) mod gltf;
mod labels;
mod obj;
mod ply;
mod point_tree;
mod polygons;
mod stl;
mod triangulate;
mod weld;

use std::path::Path;

use self::format::Format;
pub(super) use self::format::names_a_heightmap;
use self::polygons::{Named, Polygons, Purpose};
use super::model::record::Z_UP_COMMENT;
use super::notes::Notes;
use super::{file, foreign};
use crate::base::{Error, Result};
use crate::ground::cage::Cage;
use crate::ground::{Anchor, TriMesh};
use crate::terrain::Backend;
use crate::terrain::limit::LimitSurface;
use crate::world::{Materials, Shape};

/// What a mesh file does not say about itself.
///
/// ```
/// use trueground::io::{MeshOptions, parse_mesh};
///
/// let mut options = MeshOptions::default();
/// options.z_up = true;
/// let mesh = parse_mesh(b"v 0 0 5\nv 2 0 5\nv 0 3 5\nf 1 2 3\n", "floor.obj", &options)?;
/// assert_eq!(mesh.vertices()[2], [0.0, 5.0, -3.0]);
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MeshOptions {
    /// The file's z is up. Its (x, y, z) becomes local (x, z, −y), under an
    /// [`Anchor::north_up`](crate::Anchor::north_up). A file of ours may say so itself.
    pub z_up: bool,
    /// The up coordinate is the stored one times this, plus the offset. A negative scale keeps each face's front.
    pub height_scale: Option<f64>,
    /// See [`height_scale`](Self::height_scale).
    pub height_offset: Option<f64>,
    /// Hears of what is lost or passed over, such as precision in a mesh that is too wide for f32.
    pub on_warning: Option<fn(Error)>,
    /// The one that the file records, in whose frame its positions already are.
    anchor: Option<Anchor>,
    notes: Notes,
}

/// Reads the triangles of an OBJ, glTF, GLB, PLY or STL file, gzipped or not.
///
/// Vertices and faces keep their order. Large horizontal coordinates go into the mesh's
/// [`anchor`](TriMesh::anchor) before anything becomes f32.
///
/// # Errors
/// The file cannot be read, is damaged, has no faces or is too large. The message starts with its path.
pub fn read_mesh(path: impl AsRef<Path>, options: &MeshOptions) -> Result<TriMesh> {
    let path = path.as_ref();
    parse_mesh(&file::read(path)?, path, options)
}

/// As [`read_mesh`], from memory. The file's `name` tells apart the formats that have no signature, and a glTF's
/// `.bin` files are read from beside it.
///
/// ```
/// use trueground::io::{MeshOptions, parse_mesh};
///
/// let floor = b"v 0 0 0\nv 0 0 2\nv 3 0 2\nv 3 0 0\nf 1 2 3 4\n";
/// assert_eq!(parse_mesh(floor, "floor.obj", &MeshOptions::default())?.triangles(), [[0, 1, 2], [0, 2, 3]]);
/// # Ok::<(), trueground::Error>(())
/// ```
///
/// # Errors
/// The content is damaged, has no faces or is too large. The message starts with `name`.
pub fn parse_mesh(bytes: &[u8], name: impl AsRef<Path>, options: &MeshOptions) -> Result<TriMesh> {
    Ok(named_mesh(bytes, name.as_ref(), options)?.0)
}

fn named_mesh(bytes: &[u8], name: &Path, options: &MeshOptions) -> Result<Named<TriMesh>> {
    parse(bytes, name, options, |format, bytes, options| {
        polygons(format, bytes, name, Purpose::Ground, options)?.into_mesh(options)
    })
}

/// Reads the polygons and UVs of any file that [`read_mesh`] does, and an OBJ's tags of
/// OpenSubdiv. Except in an OBJ, vertices at equal positions are welded, so that seams do not tear the surface.
///
/// # Errors
/// The file cannot be read or is no valid cage. The message starts with its path.
pub fn read_cage(path: impl AsRef<Path>, options: &MeshOptions) -> Result<Cage> {
    let path = path.as_ref();
    parse_cage(&file::read(path)?, path, options)
}

/// As [`read_cage`], from memory. `name` serves as it does for [`parse_mesh`].
///
/// # Errors
/// The content is no valid cage. The message starts with `name`.
pub fn parse_cage(bytes: &[u8], name: impl AsRef<Path>, options: &MeshOptions) -> Result<Cage> {
    Ok(named_cage(bytes, name.as_ref(), options)?.0)
}

fn named_cage(bytes: &[u8], name: &Path, options: &MeshOptions) -> Result<Named<Cage>> {
    parse(bytes, name, options, |format, bytes, options| match format {
        Format::Obj => obj::read_cage(bytes, options),
        _ => weld::cage(polygons(format, bytes, name, Purpose::Cage, options)?, options),
    })
}

/// Reads a mesh as a shape for a world, after `levels` of subdivision if there are any.
///
/// Its [`Materials`] are the names that the file gives its faces, if it gives any: a glTF primitive's material, else
/// its node; an OBJ's group, else its material, else its object. Ids count from 0 in the order in which faces first
/// have them.
///
/// # Errors
/// As for [`read_mesh`], or for [`read_cage`] and [`Shape::subdivided`].
pub fn read_shape(path: impl AsRef<Path>, options: &MeshOptions, levels: u32) -> Result<Shape> {
    let path = path.as_ref();
    parse_shape(&file::read(path)?, path, options, levels)
}

/// As [`read_shape`], from memory. `name` serves as it does for [`parse_mesh`].
///
/// # Errors
/// As for `read_shape`. The message starts with `name`.
pub fn parse_shape(
    bytes: &[u8],
    name: impl AsRef<Path>,
    options: &MeshOptions,
    levels: u32,
) -> Result<Shape> {
    parse_smoothed(bytes, name.as_ref(), options, Smoothing::Levels(levels))
}

/// What is made of a mesh.
#[derive(Clone, Copy, PartialEq)]
pub enum Smoothing {
    /// So many levels of subdivision, or none.
    Levels(u32),
    /// Its limit surface, with triangles within a tolerance.
    Limit(Option<f32>),
}

impl Default for Smoothing {
    fn default() -> Self {
        Self::Levels(0)
    }
}

/// As [`parse_shape`].
pub fn parse_smoothed(
    bytes: &[u8],
    name: &Path,
    options: &MeshOptions,
    smoothing: Smoothing,
) -> Result<Shape> {
    let limit =
        |cage, tolerance| Shape::new(LimitSurface::new(&cage, &Backend::cpu())?.to_ground(tolerance)?);
    let (shape, names) = match smoothing {
        Smoothing::Levels(0) => {
            named_mesh(bytes, name, options).map(|(mesh, names)| (Shape::new(mesh), names))?
        }
        Smoothing::Levels(levels) => {
            named_cage(bytes, name, options).map(|(cage, names)| (Shape::subdivided(&cage, levels), names))?
        }
        Smoothing::Limit(tolerance) => {
            named_cage(bytes, name, options).map(|(cage, names)| (limit(cage, tolerance), names))?
        }
    };
    let dressed = |shape: Shape| match names {
        Some((ids, names)) => shape.with_materials(Materials::new(ids).with_names(names)),
        None => Ok(shape),
    };
    shape.and_then(dressed).map_err(|error| error.at(name.display()))
}

/// Whether a file is one for [`parse_mesh`] rather than for [`parse_heightfield`](super::parse_heightfield).
///
/// The extension decides if it is a mesh's or a heightmap's. Under any other name, such as `-`, the content does.
pub fn is_mesh(bytes: &[u8], name: impl AsRef<Path>) -> bool {
    let name = name.as_ref();
    let has_signature = || file::content(bytes, name).is_ok_and(|bytes| Format::of_content(&bytes).is_some());
    Format::of_name(name).is_some() || (!names_a_heightmap(name) && has_signature())
}

/// `read` may add to the options what the file says.
fn parse<T>(
    bytes: &[u8],
    name: &Path,
    options: &MeshOptions,
    read: impl FnOnce(Format, &[u8], &mut MeshOptions) -> Result<T>,
) -> Result<T> {
    let mut options = MeshOptions { notes: Notes::default(), ..options.clone() };
    let result = file::content(bytes, name).and_then(|bytes| {
        let format = Format::of_content(&bytes).or(Format::of_name(name));
        if format.is_none() {
            foreign::check_start(&bytes).and(foreign::check_extension(&file::extension(name)))?;
        }
        options.z_up |= bytes.starts_with(Z_UP_COMMENT.as_bytes());
        // OBJ has no signature, so it is what remains.
        read(format.unwrap_or(Format::Obj), &bytes, &mut options)
    });
    options.notes.deliver(name, options.on_warning);
    result.map_err(|error| error.at(name.display()))
}

fn polygons(
    format: Format,
    bytes: &[u8],
    name: &Path,
    purpose: Purpose,
    options: &mut MeshOptions,
) -> Result<Polygons> {
    match format {
        Format::Obj => obj::read(bytes),
        Format::Gltf => gltf::read(bytes, name.parent().unwrap_or(name), purpose, options),
        Format::Ply => ply::read(bytes, purpose),
        Format::Stl => stl::read(bytes),
    }
}
