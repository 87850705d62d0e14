//! The `.aux.xml` file, in which GDAL and ArcGIS keep what a raster's own format cannot hold.

use roxmltree::Node;

use super::georeference::{Georeference, by_control_points};
use super::raster::Meaning;
use super::units::{Units, length_named};
use crate::base::Result;
use crate::io::xml;

fn read<T>(bytes: &[u8], take: impl FnOnce(Node, Option<Node>) -> Result<Option<T>>) -> Result<Option<T>> {
    let text = xml::decoded(bytes);
    if text.trim().is_empty() {
        return Ok(None);
    }
    let document = xml::parse(&text)?;
    let root = document.root_element();
    let is_first_band = |&node: &Node| xml::is(node, "PAMRasterBand") && xml::text(node, "band") == Some("1");
    take(root, root.children().find(is_first_band))
}

pub fn meaning(bytes: &[u8]) -> Result<Option<Meaning>> {
    read(bytes, |_, band| {
        let Some(band) = band else { return Ok(None) };
        let [scale, offset, nodata] = ["Scale", "Offset", "NoDataValue"].map(|name| xml::number(band, name));
        let meaning = Meaning { scale: scale?, offset: offset?, nodata: nodata?, ..Meaning::default() };
        Ok(meaning.scale.or(meaning.offset).or(meaning.nodata).map(|_| meaning))
    })
}

pub fn georeference(bytes: &[u8]) -> Result<Option<Georeference>> {
    read(bytes, |root, _| {
        let has_control_points =
            || root.descendants().any(|node| xml::is(node, "GCP") || xml::is(node, "SourceGCPs"));
        match xml::text(root, "GeoTransform") {
            Some(text) => Georeference::of_gdal_text(text).map(Some),
            None if has_control_points() => Err(by_control_points()),
            None => Ok(None),
        }
    })
}

/// As well-known text.
pub fn system(bytes: &[u8]) -> Result<Option<String>> {
    read(bytes, |root, _| Ok(xml::text(root, "SRS").filter(|text| !text.is_empty()).map(String::from)))
}

pub fn units(bytes: &[u8]) -> Result<Option<Units>> {
    let of_band =
        read(bytes, |_, band| Ok(band.and_then(|band| length_named(xml::text(band, "UnitType")?))))?;
    let of_system = system(bytes)?.map(|text| Units::of_prj(text.as_bytes())).transpose()?;
    let of_band = of_band.map(|up| Units { up: Some(up), ..Units::default() });
    Ok(of_band.into_iter().chain(of_system).reduce(Units::or))
}
