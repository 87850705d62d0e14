//! One source of a VRT's band.

use std::path::{Path, PathBuf};

use roxmltree::Node;

use super::refused;
use crate::base::{Error, Result};
use crate::io::heightmap::recoding::{BandType, Step};
use crate::io::text::quoted;
use crate::io::world::nesting::folder_of;
use crate::io::world::window::Window;
use crate::io::xml;

/// GDAL's own rounding leaves offsets this far from a whole number of pixels.
const SLACK: f64 = 1e-3;

const HONOURED: [&str; 9] = [
    "SourceFilename",
    "SourceBand",
    "SourceProperties",
    "SrcRect",
    "DstRect",
    "NODATA",
    "ScaleOffset",
    "ScaleRatio",
    "UseMaskBand",
];

pub struct Source {
    pub path: PathBuf,
    pub name: String,
    /// That of the whole file, if the VRT gives it.
    pub size: Option<[i64; 2]>,
    /// The file's pixels that are taken, and where the first of them goes. Else all, to the corner.
    pub taken: Option<(Window, [i64; 2])>,
    pub step: Step,
}

impl Source {
    pub fn parse(node: Node, band: BandType, vrt: &Path) -> Result<Self> {
        let is_complex = xml::is(node, "ComplexSource");
        if !is_complex && !xml::is(node, "SimpleSource") {
            return Err(refused(node.tag_name().name()));
        }
        let is_other =
            |child: &Node| child.is_element() && !HONOURED.iter().any(|name| xml::is(*child, name));
        if let Some(other) = node.children().find(is_other) {
            return Err(refused(&format!("a source with {}", other.tag_name().name())));
        } else if xml::is_true(node, "UseMaskBand") {
            return Err(refused("a source with UseMaskBand"));
        } else if let Some(band) = xml::text(node, "SourceBand").filter(|&band| band != "1") {
            return Err(refused(&format!("SourceBand {}", quoted(band.as_bytes()))));
        }
        let element = xml::child(node, "SourceFilename").filter(|element| element.text().is_some());
        let (path, name) =
            source_path(element.ok_or_else(|| Error::input("the source has no SourceFilename"))?, vrt);
        if name.starts_with("/vsi") || name.contains("://") {
            return Err(refused(&format!("the source {}, which is no file,", quoted(name.as_bytes()))));
        }

        let properties = xml::child(node, "SourceProperties");
        let size = properties.map(|node| pixels(node, ["RasterXSize", "RasterYSize"])).transpose()?;
        let taken = match [rectangle(node, "SrcRect")?, rectangle(node, "DstRect")?] {
            [None, None] => None,
            [Some(from), Some(to)] if from.size() == to.size() => Some((from, to.first)),
            [Some(_), Some(_)] => return Err(resampled()),
            _ => return Err(refused("a source with only one of SrcRect and DstRect")),
        };
        // A simple source has no use for these.
        let number = |name| Ok::<_, Error>(xml::number(node, name)?.filter(|_| is_complex));
        let (ratio, offset) = (number("ScaleRatio")?.unwrap_or(1.0), number("ScaleOffset")?.unwrap_or(0.0));
        let step = Step { transparent: number("NODATA")?, backdrop: None, ratio, offset, band };
        Ok(Self { path, name: name.into(), size, taken, step })
    }
}

fn rectangle(source: Node, name: &str) -> Result<Option<Window>> {
    let window = |node| Ok(Window::new(pixels(node, ["xOff", "yOff"])?, pixels(node, ["xSize", "ySize"])?));
    xml::child(source, name).map(window).transpose()
}

pub fn pixels(node: Node, names: [&str; 2]) -> Result<[i64; 2]> {
    let one = |name| match xml::number(node, name)? {
        None => Err(Error::input(format!("{} has no {name}", node.tag_name().name()))),
        Some(value) if value.is_nan() || value.abs() > i32::MAX.into() => {
            Err(Error::input(format!("{name} is {value:?}, which is no count of pixels")))
        }
        Some(value) if (value - value.round()).abs() > SLACK => Err(resampled()),
        Some(value) => Ok(value.round() as i64),
    };
    Ok([one(names[0])?, one(names[1])?])
}

fn resampled() -> Error {
    refused("resampling, of a source whose pixels are not the mosaic's,")
}

/// The file that a `SourceFilename` names, and its name as it is written.
pub fn source_path<'a>(element: Node<'a, '_>, vrt: &Path) -> (PathBuf, &'a str) {
    let written = element.text().unwrap_or_default();
    let name = written.strip_prefix("/vsigzip/").unwrap_or(written);
    (if xml::is_true(element, "relativeToVRT") { folder_of(vrt).join(name) } else { name.into() }, name)
}
