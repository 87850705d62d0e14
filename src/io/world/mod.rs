//! Folders of tiles, VRT mosaics and world files: listed from their headers, and read by area.

mod bakes;
mod baking;
mod files;
mod folder;
mod frame;
mod listing;
mod manifest;
mod members;
mod mosaic;
mod nesting;
mod overlap;
mod place;
mod stream;
mod tree;
mod vrt;
mod whole;
mod window;

use std::fmt;
use std::path::Path;

pub(super) use files::files_of;
pub use frame::Lattice;
pub use stream::{Named, Stream};
pub use whole::{as_grid, as_mesh, material_of, mesh_of};

use super::{HeightmapOptions, file};
use crate::base::Result;
use crate::ground::Axes;
use crate::terrain::Terrain;

/// Whether a path is one for [`WorldFiles`]: a folder, a `.vrt`, or a file named `*.world.json`.
pub fn is_world(path: impl AsRef<Path>) -> bool {
    Kind::of(path.as_ref()).is_some()
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Folder,
    Vrt,
    Manifest,
}

impl Kind {
    fn of(path: &Path) -> Option<Self> {
        match file::plain_name(path) {
            _ if path.is_dir() => Some(Self::Folder),
            name if name.ends_with(".vrt") => Some(Self::Vrt),
            name => (name.ends_with(".world.json") || name == "world.json").then_some(Self::Manifest),
        }
    }
}

/// A folder of tiles, a GDAL `.vrt` mosaic or a `*.world.json`, whose tiles are read when their area is asked for.
///
/// It fills one [`Terrain`], in which it leaves alone the parts that you add yourself.
///
/// ```
/// use trueground::io::{HeightmapOptions, WorldFiles};
/// use trueground::world::World;
/// use trueground::{Backend, Terrain};
///
/// # let folder = tempfile::tempdir()?;
/// # let tiles = folder.path();
/// # std::fs::write(tiles.join("a.asc"), "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 10\n1 1\n1 1")?;
/// # std::fs::write(tiles.join("b.asc"), "ncols 2\nnrows 2\nxllcenter 20\nyllcenter 0\ncellsize 10\n3 3\n3 3")?;
/// let mut files = WorldFiles::open(tiles, &HeightmapOptions::default())?.with_budget(256 << 20);
/// let mut terrain = Terrain::new(World::new(files.axes().anchor())?, &Backend::cpu())?;
///
/// files.load(&mut terrain, &[[[10.0, 0.0], [20.0, 10.0]]])?;
/// assert_eq!(terrain.height(terrain.ground().to_local([15.0, 5.0])).get(), Ok(2.0));
///
/// // Or all of it, whatever the budget.
/// files.load(&mut terrain, &[files.extent()])?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct WorldFiles(Stream);

impl WorldFiles {
    /// Reads the headers and sidecars of its tiles, and its meshes. The options apply to a folder or a VRT as to one
    /// heightmap. A world file takes only those that move nothing.
    ///
    /// # Errors
    /// A file is damaged or refused, reference systems are mixed, a file includes itself, or there are too many parts.
    /// The message names the file.
    pub fn open(path: impl AsRef<Path>, options: &HeightmapOptions) -> Result<Self> {
        Stream::open(path.as_ref(), options).map(Self)
    }

    /// Sets about how many bytes its tiles may take. By default none is ever removed.
    #[must_use]
    pub fn with_budget(self, bytes: u64) -> Self {
        Self(self.0.with_budget(bytes))
    }

    /// Which way is up in its files, and the anchor to make the [`World`](crate::world::World) with.
    pub fn axes(&self) -> Axes {
        self.0.axes()
    }

    /// The lowest and the highest corner of all its parts on the map.
    pub fn extent(&self) -> [[f64; 2]; 2] {
        self.0.extent()
    }

    /// Adds its meshes, and the tiles within two cells of the areas, each of which is two opposite corners on the map.
    /// To stay within the budget it first removes other tiles, starting with those asked for longest ago.
    ///
    /// # Errors
    /// A tile is missing or damaged, or as for [`Terrain::add_part`]. The tiles that were read before it stay.
    pub fn load(&mut self, terrain: &mut Terrain, areas: &[[[f64; 2]; 2]]) -> Result<()> {
        let mut parts = Vec::new();
        areas.iter().for_each(|&area| self.0.parts_over(area, &mut parts));
        self.0.hold(terrain, &parts)
    }
}

impl fmt::Debug for WorldFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldFiles").field("extent", &self.extent()).finish_non_exhaustive()
    }
}
