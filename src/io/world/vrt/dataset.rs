//! What a VRT's own text says.

use std::path::Path;

use roxmltree::Node;

use super::refused;
use super::source::{Source, pixels};
use crate::base::{Error, Result};
use crate::io::heightmap::georeference::{Georeference, by_control_points, rotated};
use crate::io::heightmap::recoding::BandType;
use crate::io::heightmap::system::System;
use crate::io::heightmap::units::{Units, length_named};
use crate::io::text::quoted;
use crate::io::{file, xml};

/// Its first band, as of a GeoTIFF.
pub struct Dataset {
    pub size: [i64; 2],
    pub georeference: Option<Georeference>,
    pub units: Units,
    pub system: Option<System>,
    pub nodata: Option<f64>,
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub sources: Vec<Source>,
}

impl Dataset {
    pub fn read(path: &Path) -> Result<Self> {
        let text = text_of(path)?;
        let document = xml::parse(&text)?;
        let root = Some(document.root_element()).filter(|&root| xml::is(root, "VRTDataset"));
        let root = root.ok_or_else(|| Error::input("it is no VRTDataset, so it is not a raster"))?;
        let band = first_band(root)?;
        let (size, kind) = (pixels(root, ["rasterXSize", "rasterYSize"])?, band_type(band)?);
        if size.iter().any(|&side| side < 1) {
            return Err(Error::input(format!("its size is {} x {}", size[0], size[1])));
        }

        let is_source = |node: &Node| node.tag_name().name().to_ascii_lowercase().ends_with("source");
        let source = |node| Source::parse(node, kind, path).map_err(xml::at_line_of(node));
        let srs = xml::text(root, "SRS").map(str::as_bytes);
        let of_band = Units { up: xml::text(band, "UnitType").and_then(length_named), ..Units::default() };
        Ok(Self {
            size,
            georeference: georeference(root)?,
            units: of_band.or(srs.map(Units::of_prj).transpose()?.unwrap_or_default()),
            system: srs.map(System::of_prj),
            nodata: xml::number(band, "NoDataValue")?.filter(|_| !xml::is_true(band, "HideNoDataValue")),
            scale: xml::number(band, "Scale")?,
            offset: xml::number(band, "Offset")?,
            sources: band.children().filter(is_source).map(source).collect::<Result<_>>()?,
        })
    }
}

fn first_band<'a, 'i>(root: Node<'a, 'i>) -> Result<Node<'a, 'i>> {
    let bands = || root.children().filter(|&node| xml::is(node, "VRTRasterBand"));
    let subclass =
        |node| xml::text(node, "subClass").filter(|name| !["", "VRTSourcedRasterBand"].contains(name));
    if let Some(name) = subclass(root).or_else(|| subclass(bands().next()?)) {
        return Err(refused(&format!("the subclass {}", quoted(name.as_bytes()))));
    }
    let band = bands().next().ok_or_else(|| Error::input("it has no VRTRasterBand"))?;
    let shows = |band, colour: &str| {
        xml::text(band, "ColorInterp").is_some_and(|own| own.eq_ignore_ascii_case(colour))
    };
    let has_mask = xml::child(root, "MaskBand").or(xml::child(band, "MaskBand")).is_some();
    if bands().any(|band| shows(band, "Alpha")) || has_mask {
        return Err(Error::input(
            "an alpha band or a mask is not supported; turn it into nodata with: \
             gdalwarp -ot Float32 -dstnodata -32768 IN.vrt WARPED.vrt && gdal_translate -b 1 WARPED.vrt OUT.tif",
        ));
    } else if shows(band, "Red") {
        return Err(refused("a picture in colour"));
    }
    Ok(band)
}

fn band_type(band: Node) -> Result<BandType> {
    let signed =
        |bits: u32| BandType::Integer([-((1u128 << (bits - 1)) as f64), ((1u128 << (bits - 1)) - 1) as f64]);
    let unsigned = |bits: u32| BandType::Integer([0.0, ((1u128 << bits) - 1) as f64]);
    let name = xml::text(band, "dataType").unwrap_or("Byte");
    Ok(match name.to_ascii_lowercase().as_str() {
        "byte" => unsigned(8),
        "uint16" => unsigned(16),
        "uint32" => unsigned(32),
        "uint64" => unsigned(64),
        "int8" => signed(8),
        "int16" => signed(16),
        "int32" => signed(32),
        "int64" => signed(64),
        "float32" => BandType::Single,
        "float64" => BandType::Double,
        _ => return Err(refused(&format!("the data type {}", quoted(name.as_bytes())))),
    })
}

fn georeference(root: Node) -> Result<Option<Georeference>> {
    match xml::text(root, "GeoTransform").map(Georeference::of_gdal_text).transpose()? {
        Some(own) if own.is_rotated() => Err(rotated()),
        None if xml::child(root, "GCPList").is_some() => Err(by_control_points()),
        own => Ok(own),
    }
}

pub fn text_of(path: &Path) -> Result<String> {
    Ok(xml::decoded(&file::content(&std::fs::read(path)?, path)?))
}
