//! GDAL's virtual rasters, as far as they are mosaics. Those within others are flattened.

mod dataset;
mod source;

pub(super) use dataset::text_of;
pub(super) use source::source_path;

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use self::dataset::Dataset;
use self::source::Source;
use super::Kind;
use super::members::for_each_tile;
use super::mosaic::{Mosaic, Tile, with_sidecar_under};
use super::nesting::{Identity, Nesting, check_parts};
use super::window::Window;
use crate::base::{Error, Result};
use crate::io::heightmap::outline::{Outline, system_of};
use crate::io::heightmap::placement::Placement;
use crate::io::heightmap::recoding::{Recoding, Step, is_marked};
use crate::io::heightmap::system::Agreement;
use crate::io::{HeightmapOptions, file};

/// The options and its sidecar say of it what they would of a GeoTIFF.
pub fn read(path: &Path, options: &HeightmapOptions, system: &mut Agreement) -> Result<Mosaic> {
    let (options, mut reader) = (with_sidecar_under(options, path)?, Reader::default());
    let Flat { dataset, tiles, .. } = &*reader.flatten(path)?;
    let settled = options.over_engine_and_sidecar("");
    let (scale, offset) = (settled.height_scale.or(dataset.scale), settled.height_offset.or(dataset.offset));
    let (nodata, scale, offset) =
        (settled.nodata.or(dataset.nodata), scale.unwrap_or(1.0), offset.unwrap_or(0.0));
    let problem = match dataset.size {
        _ if tiles.is_empty() => Some("no source lies within it".into()),
        [width, height] if width.min(height) < 2 => Some(format!("a {width} x {height} grid has no cells")),
        _ => (!(scale + offset).is_finite())
            .then(|| format!("the height scale {scale} and offset {offset} must be finite")),
    };
    problem.map_or(Ok(()), |problem| Err(Error::input(problem).at(path.display())))?;

    let placement = Placement::of_any_size(
        dataset.size.map(|side| side as u32),
        dataset.georeference,
        dataset.units,
        &options,
    );
    let own = dataset.system.clone().map(|own| Agreement::of(own.of_ground_at(placement.anchor), path));
    system.add(&own.unwrap_or(reader.system))?;
    let mut tiles = tiles.clone();
    for recoding in tiles.iter_mut().flat_map(|tile| &mut tile.recoding) {
        (recoding.nodata, recoding.scale, recoding.offset) = (nodata, scale, offset);
    }
    Ok(Mosaic::new(placement, tiles, settled.z_up, &for_each_tile(&options)))
}

fn refused(what: &str) -> Error {
    Error::input(format!("{what} is not supported; convert it with: gdal_translate -b 1 IN.vrt OUT.tif"))
}

/// A VRT, with the files under it as its own tiles.
struct Flat {
    dataset: Dataset,
    tiles: Vec<Tile>,
    depth: usize,
}

#[derive(Default)]
struct Reader {
    known: HashMap<Identity, Rc<Flat>>,
    nesting: Nesting,
    /// That of the files. A VRT may rightly name another for them, but they must agree among themselves.
    system: Agreement,
    /// The tiles that have been looked at, in all VRTs.
    work: usize,
}

impl Reader {
    fn flatten(&mut self, path: &Path) -> Result<Rc<Flat>> {
        file::check_regular(path)?;
        let identity = Identity::of(path)?;
        let flat = match self.known.get(&identity) {
            Some(flat) => self.nesting.check_room(flat.depth).map(|()| Rc::clone(flat)),
            None => self.nesting.enter(&identity).and_then(|()| self.gather(path)).map(|flat| {
                self.nesting.leave();
                Rc::clone(self.known.entry(identity).or_insert(flat.into()))
            }),
        };
        flat.map_err(|error| error.at(path.display()))
    }

    fn gather(&mut self, path: &Path) -> Result<Flat> {
        let mut dataset = Dataset::read(path)?;
        let (mut tiles, mut depth, mut covered) = (Vec::new(), 1, Vec::<Window>::new());
        for source in std::mem::take(&mut dataset.sources) {
            let is_nested = Kind::of(&source.path) == Some(Kind::Vrt);
            let inner = is_nested.then(|| self.flatten(&source.path)).transpose()?;
            let size = match &inner {
                Some(inner) => inner.dataset.size,
                None => self.size_of(&source)?,
            };
            self.work += inner.as_ref().map_or(1, |inner| inner.tiles.len());
            check_parts(self.work)?;

            let whole = Window::new([0; 2], size);
            let (taken, to) = source.taken.unwrap_or((whole, [0; 2]));
            let shift = [0, 1].map(|k| to[k] - taken.first[k]);
            let window = whole
                .common(taken)
                .and_then(|taken| taken.moved(shift).common(Window::new([0; 2], dataset.size)));
            let Some(window) = window else { continue };
            let placed = |tile: &Tile, step: Step| {
                let mut recoding = tile.recoding.clone().unwrap_or_default();
                recoding.steps.push(step);
                let (window, file) = (
                    tile.window.moved(shift).common(window)?,
                    tile.file.clone().map(|file| file.moved(shift)),
                );
                Some(Tile { window, file, recoding: Some(recoding), ..tile.clone() })
            };
            match inner {
                None => tiles.extend(placed(&Tile::new(&source.path, &source.name, whole), source.step)),
                Some(inner) => {
                    let hides = || covered.iter().any(|earlier| earlier.common(window).is_some());
                    let step = nested_step(&inner, source.step, hides, dataset.nodata)?;
                    tiles.extend(inner.tiles.iter().filter_map(|tile| placed(tile, step)));
                    depth = depth.max(inner.depth + 1);
                }
            }
            covered.push(window);
        }
        Ok(Flat { dataset, tiles, depth })
    }

    fn size_of(&mut self, source: &Source) -> Result<[i64; 2]> {
        self.system.add(&Agreement::of(system_of(&source.path), &source.path))?;
        if let Some(size) = source.size {
            return Ok(size);
        }
        let options = HeightmapOptions::for_recoding(&source.path, Recoding::default())?;
        file::check_regular(&source.path)?;
        Ok(Outline::read(&source.path, &options)?.placement.size.map(i64::from))
    }
}

/// GDAL draws a VRT whole, with its nodata value as the backdrop, and then draws that into the next. Drawing each of
/// its tiles straight into the next gives the same if the same values are transparent, or if nothing lies below.
fn nested_step(
    inner: &Flat,
    step: Step,
    hides_others: impl Fn() -> bool,
    nodata: Option<f64>,
) -> Result<Step> {
    let is_same = |other: Option<f64>| match (step.transparent, other) {
        (Some(mark), Some(other)) => is_marked(other, mark),
        (mark, other) => mark.is_none() && other.is_none(),
    };
    let is_plain = |own: &Step| {
        is_same(own.transparent) && own.backdrop.is_none() && (own.ratio, own.offset) == (1.0, 0.0)
    };
    let mut steps = inner.tiles.iter().flat_map(|tile| &tile.recoding).flat_map(|recoding| &recoding.steps);
    match is_same(inner.dataset.nodata) && (step.transparent.is_none() || steps.all(is_plain)) {
        true => Ok(step),
        false if !hides_others() => Ok(Step { backdrop: Some(nodata.unwrap_or(f64::NAN)), ..step }),
        false => {
            Err(refused("a VRT that lies over other sources, with a NODATA other than that of its own,"))
        }
    }
}
