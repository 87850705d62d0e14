//! A heightmap's size and place, from its header and its sidecar.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::Path;

use super::placement::{Georeference, Placement};
use super::system::System;
use super::{HeightmapOptions, ascii_grid, files_beside, geotiff, png, raw};
use crate::base::Result;
use crate::ground::Engine;
use crate::io::file;

/// Room for the header of an ASCII grid or a PNG.
const START_BYTES: u64 = 1 << 14;

pub struct Outline {
    pub placement: Placement,
    pub system: System,
    /// A TIFF in colour, such as an orthophoto.
    pub is_picture: bool,
}

impl Outline {
    /// The `options` have the file's sidecar. Only a format that has no header with its size, or that is gzipped and
    /// may have it at its end, is read whole.
    pub fn read(path: &Path, options: &HeightmapOptions) -> Result<Self> {
        Self::from_header(path, options).map_err(|error| error.at(path.display()))
    }

    /// If the sidecar says it all. The file is not opened.
    pub fn of_sidecar(options: &HeightmapOptions) -> Option<Result<Placement>> {
        let sidecar = options.sidecar.as_ref()?;
        let size = sidecar.origin.and(sidecar.spacing).and(sidecar.rows_descend).and(sidecar.size)?;
        Some(Placement::new(size.map(u64::from), None, options))
    }

    fn from_header(path: &Path, given: &HeightmapOptions) -> Result<Self> {
        let (name, start) = (file::plain_name(path), file::start(path, START_BYTES)?);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let options = &given.over_engine_and_sidecar(&name);
        let outline = |size, georeference: Option<Georeference>, system| {
            Ok(Self { placement: Placement::new(size, georeference, options)?, system, is_picture: false })
        };
        let is_mujoco = extension == "bin" && options.engine_or_sidecars() == Some(Engine::MuJoCo);
        let png_size = png::size(&start);
        match options.sample_type {
            _ if extension == "hgt" => {
                let (size, georeference) = raw::srtm_outline(file::length(path)?, stem, options)?;
                outline(size, Some(georeference), System::wgs_84())
            }
            Some(sample) if !is_mujoco => {
                outline(raw::size(file::length(path)?, sample, options)?, None, System::default())
            }
            None if geotiff::is_one(&start) => {
                let header = match file::is_named_gz(path) {
                    true => {
                        geotiff::header(Cursor::new(file::content(&std::fs::read(path)?, path)?), options)?
                    }
                    false => geotiff::header(BufReader::new(File::open(path)?), options)?,
                };
                Ok(Self {
                    is_picture: header.is_picture,
                    ..outline(header.size, header.georeference, header.system)?
                })
            }
            None if png_size.is_some() => outline(png_size.unwrap_or_default(), None, System::default()),
            None if ascii_grid::is_one(&start) => {
                let (size, georeference) = ascii_grid::outline(&start, options)?;
                outline(size, Some(georeference), system_of(path))
            }
            _ => {
                let grid = super::parse(&file::content(&std::fs::read(path)?, path)?, &name, given)?;
                Ok(Self { placement: grid.placement, system: System::default(), is_picture: false })
            }
        }
    }
}

/// As far as a TIFF's tags, a `.prj` or the name tell it at a glance. What is wrong with a file is left to its reader.
pub fn system_of(path: &Path) -> System {
    let of_tiff =
        || geotiff::system(BufReader::new(File::open(Some(path).filter(|path| path.is_file())?).ok()?));
    let of_prj = || Some(System::of_prj(&std::fs::read(files_beside(path)[0].as_ref()?).ok()?));
    let of_srtm = file::plain_name(path).ends_with(".hgt").then(System::wgs_84);
    of_srtm.or_else(of_tiff).or_else(of_prj).unwrap_or_default()
}
