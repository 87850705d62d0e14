//! The mosaics in a folder: the tiles of bakes or, if it has none, rasters that say where they lie.

use std::path::{Path, PathBuf};

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{RTree, RTreeObject};

use super::bakes;
use super::members::{self, Member};
use super::mosaic::{Mosaic, with_sidecar_under};
use super::nesting::check_parts;
use super::window::Window;
use crate::base::{Error, Result};
use crate::ground::world::World;
use crate::io::heightmap::archive::Archive;
use crate::io::heightmap::beside::{self, LABELLED, Role};
use crate::io::heightmap::find_sidecar;
use crate::io::heightmap::georeference::rotated;
use crate::io::heightmap::outline::Outline;
use crate::io::heightmap::system::Agreement;
use crate::io::mesh::names_a_heightmap;
use crate::io::{HeightmapOptions, file};

pub fn read(folder: &Path, options: &HeightmapOptions, system: &mut Agreement) -> Result<Vec<Mosaic>> {
    let paths = entries(folder).map_err(|error| error.at(folder.display()))?;
    let mut mosaics = bakes::read(&paths, options, system)?;
    if mosaics.is_empty() {
        mosaics = rasters(&paths, options, system)?;
    }
    let keys = options.sidecar.clone().unwrap_or_default();
    let is_rearranged = options.transpose
        || options.flip.contains(&true)
        || [options.origin, options.spacing, keys.origin, keys.spacing].iter().any(Option::is_some);
    let problem = match mosaics.len() {
        0 => "it has no tiles of `bake --tile`, with their sidecars, and no georeferenced rasters",
        2.. if is_rearranged => {
            "its tiles are not of one grid, so they cannot be moved, spaced or flipped as one"
        }
        _ => return Ok(mosaics),
    };
    Err(Error::input(problem).at(folder.display()))
}

/// In the order of their names, without folders and hidden files.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") && !entry.path().is_dir() {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

pub fn is_heightmap(path: &Path) -> bool {
    names_a_heightmap(path) || file::extension(path) == "bin"
}

/// Whether it is of a format that can say where it lies, or has a file beside it that can.
pub fn may_be_placed(path: &Path) -> bool {
    let extension = file::extension(path);
    let places = |(role, _): &(Role, PathBuf)| matches!(role, Role::WorldFile | Role::AuxXml | Role::Header);
    [&["tif", "tiff", "asc", "hgt", "xyz", "zip"][..], &LABELLED].concat().contains(&extension.as_str())
        || (is_heightmap(path)
            && (find_sidecar(path).is_some() || beside::find(path, file::find).iter().any(places)))
}

/// An archive may hold something else, or have been unpacked where it lies.
fn is_zipped_tile(path: &Path) -> bool {
    let Ok(bytes) = std::fs::read(path) else { return true };
    let Ok(archive) = Archive::new(&bytes) else { return true };
    let is_unpacked = |inner: &Path| inner.file_name().is_some_and(|name| path.with_file_name(name).exists());
    archive.heightmaps().iter().any(|member| is_heightmap(&member.path) && !is_unpacked(&member.path))
}

/// A list of points or a picture among other rasters is seldom one of the tiles.
fn tiles_among(paths: &[PathBuf]) -> Vec<&PathBuf> {
    let is_candidate = |path: &&PathBuf| {
        may_be_placed(path) && (file::extension(path) != "zip" || !path.is_file() || is_zipped_tile(path))
    };
    let is_doubtful = |path: &&PathBuf| {
        matches!(file::extension(path).as_str(), "xyz" | "png" | "bmp") && find_sidecar(path).is_none()
    };
    let (doubtful, sure): (Vec<_>, _) = paths.iter().filter(is_candidate).partition(is_doubtful);
    if sure.is_empty() { doubtful } else { sure }
}

fn rasters(paths: &[PathBuf], options: &HeightmapOptions, system: &mut Agreement) -> Result<Vec<Mosaic>> {
    let (each, mut members) = (members::for_each_tile(options), Vec::new());
    for path in tiles_among(paths) {
        file::check_regular(path)?;
        let mut own = with_sidecar_under(&each, path)?;
        (own.transpose, own.flip) = Default::default();
        let Outline { placement, system: its_system, is_picture } = Outline::read(path, &own)?;
        let has_origin = own.sidecar.as_ref().is_some_and(|sidecar| sidecar.origin.is_some());
        if placement.rotated.is_some() && !is_picture {
            return Err(rotated().at(path.display()));
        } else if !is_picture && (placement.anchor.is_north_up() || has_origin) {
            system.add(&Agreement::of(its_system.of_ground_at(placement.anchor), path))?;
            let z_up = own.over_engine_and_sidecar(&file::plain_name(path)).z_up;
            let z_up = z_up.or(placement.anchor.is_north_up().then_some(true)).or(Some(false));
            members.push(Member { path: path.clone(), placement, z_up, crc32: None });
            check_parts(members.len()).map_err(|error| error.at(path.display()))?;
        }
    }
    check_apart(&members)?;

    let mut lattices: Vec<Vec<(Member, Window)>> = Vec::new();
    for member in members {
        let beside = |(number, lattice): (usize, &Vec<(Member, Window)>)| {
            Some((number, member.window_beside(&lattice[0].0)?))
        };
        match lattices.iter().enumerate().find_map(beside) {
            Some((number, window)) => lattices[number].push((member, window)),
            None if lattices.len() == World::MAX_LATTICES => {
                return Err(Error::too_large(format!(
                    "the rasters lie on over {} different lattices; resample them with: gdalwarp *.tif OUT.tif",
                    World::MAX_LATTICES
                ))
                .at(member.path.display()));
            }
            None => {
                let window = Window::new([0; 2], member.placement.size.map(i64::from));
                lattices.push(vec![(member, window)]);
            }
        }
    }
    lattices.into_iter().map(|members| members::mosaic(members, Vec::new(), options)).collect()
}

/// A raster that lies within another is no tile beside it, but another version, a hillshade or an overview.
fn check_apart(members: &[Member]) -> Result<()> {
    let boxed = |(number, member): (usize, &Member)| {
        let [low, high] = member.area();
        GeomWithData::new(Rectangle::from_corners(low, high), number)
    };
    // A tile that is one sample wide may repeat its neighbour's border.
    let with_cells = members.iter().enumerate().filter(|(_, member)| !member.placement.size.contains(&1));
    let tree = RTree::bulk_load(with_cells.map(boxed).collect());
    for outer in &tree {
        let (around, slack) =
            (outer.envelope(), members[outer.data].placement.spacing.map(|step| step / 2.0));
        let [low, high] = [(around.lower(), -1.0), (around.upper(), 1.0)]
            .map(|(at, sign)| [0, 1].map(|k| at[k] + sign * slack[k]));
        if let Some(inner) = tree
            .locate_in_envelope(rstar::AABB::from_corners(low, high))
            .find(|inner| inner.data != outer.data)
        {
            let [inner, outer] = [inner, outer].map(|raster| members[raster.data].path.display());
            return Err(Error::input(format!(
                "{inner} lies within {outer}, so they are not tiles of one ground; \
                 move one away, or say which wins with: gdalbuildvrt OUT.vrt LOSER WINNER"
            )));
        }
    }
    Ok(())
}
