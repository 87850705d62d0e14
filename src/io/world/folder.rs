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
use crate::io::heightmap::files_beside;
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
        0 => {
            "it has no tiles of `bake --tile`, with their sidecars, and no georeferenced GeoTIFF, .asc or .hgt files"
        }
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

/// Whether it is of a format that can say where it lies, or has a sidecar that can.
pub fn may_be_placed(path: &Path) -> bool {
    matches!(file::extension(path).as_str(), "tif" | "tiff" | "asc" | "hgt")
        || (is_heightmap(path) && files_beside(path)[1].is_some())
}

fn rasters(paths: &[PathBuf], options: &HeightmapOptions, system: &mut Agreement) -> Result<Vec<Mosaic>> {
    let (each, mut members) = (members::for_each_tile(options), Vec::new());
    for path in paths.iter().filter(|path| may_be_placed(path)) {
        file::check_regular(path)?;
        let mut own = with_sidecar_under(&each, path)?;
        (own.transpose, own.flip) = Default::default();
        let Outline { placement, system: its_system, is_picture } = Outline::read(path, &own)?;
        let has_origin = own.sidecar.as_ref().is_some_and(|sidecar| sidecar.origin.is_some());
        if !is_picture && (placement.anchor.is_north_up() || has_origin) {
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
