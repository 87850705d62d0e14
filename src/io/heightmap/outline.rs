//! A heightmap's size and place, from its header and its sidecar.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::Path;

use super::archive::{self, Archive};
use super::beside::Role;
use super::georeference::Claim;
use super::geotiff::{self, Header};
use super::placement::Placement;
use super::system::System;
use super::{HeightmapOptions, ascii_grid, aux_xml, png, raw};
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
    /// The `options` have the file's sidecar. Only a format that has no header with its size, or that is zipped and
    /// may have it at its end, is read whole.
    pub fn read(path: &Path, options: &HeightmapOptions) -> Result<Self> {
        Self::from_header(path, options).map_err(|error| error.at(path.display()))
    }

    /// If the sidecar says it all. The file is not opened.
    pub fn of_sidecar(options: &HeightmapOptions) -> Option<Result<Placement>> {
        let sidecar = options.sidecar.as_ref()?;
        let size = sidecar.origin.and(sidecar.spacing).and(sidecar.rows_descend).and(sidecar.size)?;
        Some(Placement::new(size.map(u64::from), Claim::none(), options))
    }

    fn from_header(path: &Path, given: &HeightmapOptions) -> Result<Self> {
        let (name, start) = (file::plain_name(path), file::start(path, START_BYTES)?);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let options = &given.for_reading(&name);
        let outline = |size, claim, system| {
            Ok(Self { placement: Placement::new(size, claim, options)?, system, is_picture: false })
        };
        let srtm = |length, stem| {
            let (size, claim) = raw::srtm_outline(length, stem, options)?;
            outline(size, claim, System::wgs_84())
        };
        let whole = |bytes: &[u8], name: &str, given: &HeightmapOptions| {
            let placement = super::parse(bytes, name, given)?.placement;
            let own = geotiff::is_one(bytes).then(|| Header::read(Cursor::new(bytes))).transpose()?;
            Ok(Self { placement, system: system(own.as_ref(), given), is_picture: false })
        };
        let is_mujoco = extension == "bin" && options.engine_or_sidecars() == Some(Engine::MuJoCo);
        let png_size = png::size(&start);
        match options.sample_type {
            _ if extension == "hgt" => srtm(file::length(path)?, stem),
            _ if extension == "zip" && archive::is_one(&start) => {
                let bytes = std::fs::read(path)?;
                let archive = Archive::new(&bytes)?;
                let (member, name) =
                    archive.heightmap().map(|member| (member, file::plain_name(&member.path)))?;
                match name.strip_suffix(".hgt").filter(|_| !file::is_named_gz(&member.path)) {
                    Some(stem) => srtm(member.length as usize, stem),
                    None => {
                        archive.unpack(member, given).and_then(|(bytes, given)| whole(&bytes, &name, &given))
                    }
                }
            }
            Some(sample) if !is_mujoco && options.companion(Role::Header).is_none() => {
                outline(raw::size(file::length(path)?, sample, options)?, Claim::none(), System::default())
            }
            None if geotiff::is_one(&start) => {
                let header = match file::is_named_gz(path) {
                    true => Header::read(Cursor::new(file::content(&std::fs::read(path)?, path)?))?,
                    false => Header::read(BufReader::new(File::open(path)?))?,
                };
                let (system, is_picture) =
                    (system(Some(&header), options), header.is_picture && options.encoding.is_none());
                Ok(Self { is_picture, ..outline(header.size, header.claim, system)? })
            }
            None if png_size.is_some() => {
                outline(png_size.unwrap_or_default(), Claim::none(), system(None, options))
            }
            None if ascii_grid::is_one(&start) => {
                let (size, claim) = ascii_grid::outline(&start, options)?;
                outline(size, claim, system(None, options))
            }
            _ => whole(&file::content(&std::fs::read(path)?, path)?, &name, given),
        }
    }
}

/// The well-known text that a raster's companions have.
pub fn wkt_beside(options: &HeightmapOptions, role: Role) -> Option<String> {
    let bytes = &options.companion(role)?.bytes;
    match role {
        Role::AuxXml => aux_xml::system(bytes).ok()?,
        _ => Some(String::from_utf8_lossy(&file::unmarked(bytes)).into_owned()),
    }
}

fn system(tiff: Option<&Header>, options: &HeightmapOptions) -> System {
    let beside = |role| wkt_beside(options, role).map(|text| System::of_prj(text.as_bytes()));
    let own =
        || tiff.filter(|tiff| !tiff.keys.directory.is_empty()).map(|tiff| System::of_geo_keys(&tiff.keys));
    beside(Role::AuxXml).or_else(own).or_else(|| beside(Role::Prj)).unwrap_or_default()
}

/// As far as a TIFF's tags, its companions or the name tell it at a glance. What is wrong with a file is left to its
/// reader.
pub fn system_of(path: &Path) -> System {
    if file::plain_name(path).ends_with(".hgt") {
        return System::wgs_84();
    }
    let file = Some(path).filter(|path| path.is_file()).and_then(|path| File::open(path).ok());
    let tiff = file.and_then(|file| Header::read(BufReader::new(file)).ok());
    system(tiff.as_ref(), &HeightmapOptions::default().with_companions_of(path).unwrap_or_default())
}
