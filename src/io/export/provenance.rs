//! The reference system of a bake's source, for its GeoTIFF keys and its `.prj`.

use std::io::Cursor;
use std::path::Path;

use crate::io::heightmap::archive::{self, Archive};
use crate::io::heightmap::beside::Role;
use crate::io::heightmap::geo_keys::{self, GeoKeys};
use crate::io::heightmap::geotiff::{self, Header};
use crate::io::heightmap::outline::wkt_beside;
use crate::io::heightmap::units::Units;
use crate::io::heightmap::wkt::Wkt;
use crate::io::{HeightmapOptions, file};

/// Entries of the key directory: a key, where its value is, a count, and the value.
const MODEL_IS_GEOGRAPHIC: [u16; 4] = [geo_keys::MODEL, 0, 1, 2];
const PIXEL_IS_POINT: [u16; 4] = [geo_keys::RASTER_TYPE, 0, 1, 2];
const WGS_84: [u16; 4] = [geo_keys::GEOGRAPHIC, 0, 1, 4326];

#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub keys: GeoKeys,
    /// As well-known text.
    pub prj: Option<String>,
}

impl Provenance {
    /// What is wrong with the file is left to its reader.
    pub fn of(bytes: &[u8], name: &Path, options: &HeightmapOptions) -> Self {
        if !archive::is_one(bytes) {
            return Self::of_plain(bytes, name, options);
        }
        let inner = Archive::new(bytes).and_then(|archive| {
            let member = archive.heightmap()?;
            archive
                .unpack(member, options)
                .map(|(bytes, options)| Self::of_plain(&bytes, &member.path, &options))
        });
        inner.unwrap_or_default()
    }

    fn of_plain(bytes: &[u8], name: &Path, options: &HeightmapOptions) -> Self {
        let of_keys = |keys: GeoKeys| Self { prj: keys.wkt().map(String::from), keys };
        let beside =
            |role| wkt_beside(options, role).map(|text| Self { keys: keys_for(&text), prj: Some(text) });
        let of_tiff = || {
            geotiff::is_one(&file::signature(bytes, name)).then_some(())?;
            let keys = Header::read(Cursor::new(file::content(bytes, name).ok()?)).ok()?.keys;
            (!keys.directory.is_empty()).then(|| of_keys(keys))
        };
        let is_srtm = file::plain_name(name).ends_with(".hgt");
        let of_srtm = is_srtm.then(|| of_keys(listed(&[MODEL_IS_GEOGRAPHIC, PIXEL_IS_POINT, WGS_84])));
        of_srtm
            .or_else(|| beside(Role::AuxXml))
            .or_else(of_tiff)
            .or_else(|| beside(Role::Prj))
            .unwrap_or_default()
    }

    /// Options may have moved a raster in degrees to other units.
    pub fn for_ground(&self, in_degrees: bool) -> Self {
        match (self.keys.units().in_degrees, in_degrees) {
            (false, true) => Self { keys: listed(&[MODEL_IS_GEOGRAPHIC]), prj: None },
            (true, false) => Self::default(),
            _ => self.clone(),
        }
    }
}

fn listed(entries: &[[u16; 4]]) -> GeoKeys {
    GeoKeys {
        directory: [&[1, 1, 0, entries.len() as u16], entries.as_flattened()].concat(),
        ..GeoKeys::default()
    }
}

/// The system's code if it has one, and else its text as ArcGIS puts it there, which GDAL reads too.
fn keys_for(prj: &str) -> GeoKeys {
    let (wkt, in_degrees) =
        (Wkt::new(prj.as_bytes()), Units::of_prj(prj.as_bytes()).is_ok_and(|units| units.in_degrees));
    let text = geo_keys::ascii(&format!("{}{}|", geo_keys::ESRI_PREFIX, prj.trim().replace('|', " ")));
    match (wkt.code().and_then(|code| u16::try_from(code).ok()), u16::try_from(text.len())) {
        (Some(code), _) if in_degrees => listed(&[MODEL_IS_GEOGRAPHIC, [geo_keys::GEOGRAPHIC, 0, 1, code]]),
        (Some(code), _) => listed(&[[geo_keys::MODEL, 0, 1, 1], [geo_keys::PROJECTED, 0, 1, code]]),
        (None, Ok(length)) if wkt.horizontal().is_some() => {
            let citation = [geo_keys::PROJECTED_CITATION, geo_keys::TEXT_TAG, length, 0];
            GeoKeys { text, ..listed(&[[geo_keys::MODEL, 0, 1, geo_keys::USER_DEFINED], citation]) }
        }
        _ if in_degrees => listed(&[MODEL_IS_GEOGRAPHIC]),
        _ => GeoKeys::default(),
    }
}
