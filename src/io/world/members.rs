//! Makes a mosaic of heightmaps that each say where they lie.

use std::path::PathBuf;

use super::mosaic::{Mosaic, Tile};
use super::window::Window;
use crate::base::{Error, Result};
use crate::ground::{Anchor, Heightfield};
use crate::io::HeightmapOptions;
use crate::io::heightmap::georeference::Georeference;
use crate::io::heightmap::placement::Placement;
use crate::io::heightmap::units::Units;

/// Lines that are no more than this share of a cell apart are the same, since files round their corners.
const SNAP: f64 = 1e-3;

pub struct Member {
    pub path: PathBuf,
    pub placement: Placement,
    pub z_up: Option<bool>,
    pub crc32: Option<u32>,
}

impl Member {
    /// Its samples, if they lie on the lattice of the `other`, whose sample (0, 0) they count from.
    pub fn window_beside(&self, other: &Self) -> Option<Window> {
        let [ours, theirs] = [self.placement, other.placement];
        let kind = |anchor: Anchor| (anchor.is_north_up(), anchor.is_geographic());
        let first = |k: usize| {
            let offset =
                (ours.anchor.position()[k] - theirs.anchor.position()[k]) * theirs.anchor.scale()[k].signum();
            line_number(offset, ours.spacing[k], ours.size[k].into(), theirs.spacing[k])
        };
        let is_alike = kind(ours.anchor) == kind(theirs.anchor) && self.z_up == other.z_up;
        is_alike.then_some(Window::new([first(0)?, first(1)?], ours.size.map(i64::from)))
    }

    /// The lowest and the highest corner of its samples on the map.
    pub fn area(&self) -> [[f64; 2]; 2] {
        let Placement { size, spacing, anchor, .. } = self.placement;
        let near = anchor.position();
        let far = [0, 1].map(|k| near[k] + (spacing[k] * f64::from(size[k] - 1)).copysign(anchor.scale()[k]));
        [f64::min, f64::max].map(|pick| [0, 1].map(|k| pick(near[k], far[k])))
    }
}

/// The number that the first of `count` lines has among lines `spacing` apart, if they all lie on those.
pub fn line_number(offset: f64, own_spacing: f64, count: i64, spacing: f64) -> Option<i64> {
    let first = (offset / spacing).round();
    let is_on_line = |k: f64| ((offset + k * own_spacing) / spacing - (first + k)).abs() <= SNAP;
    let is_near = first.abs() < f64::from(Heightfield::MAX_SIDE) * 64.0;
    (is_near && is_on_line(0.0) && is_on_line((count - 1).max(1) as f64)).then_some(first as i64)
}

/// Members on one lattice, with their windows beside any one sample, and tiles that stand for gaps among them.
/// The options' origin and spacing are those of the whole.
pub fn mosaic(members: Vec<(Member, Window)>, gaps: Vec<Tile>, options: &HeightmapOptions) -> Result<Mosaic> {
    let nearest =
        |k: usize| members.iter().min_by_key(|(_, window)| window.first[k]).expect("there is a member");
    let corner = [0, 1].map(|k| nearest(k).1.first[k]);
    let end = [0, 1].map(|k| members.iter().map(|(_, window)| window.end[k]).max().unwrap_or_default());
    let first = [0, 1].map(|k| nearest(k).0.placement.anchor.position()[k]);
    let (Placement { spacing, anchor, .. }, z_up) = (members[0].0.placement, members[0].0.z_up);
    let size = Window { first: corner, end }.size().map(|side| side as u32);
    if size.contains(&1) {
        let why = format!("a {} x {} grid has no cells; it needs at least 2 x 2", size[0], size[1]);
        return Err(Error::input(why).at(members[0].0.path.display()));
    }

    let keys = options.sidecar.clone().unwrap_or_default();
    let mut whole = HeightmapOptions::default();
    whole.origin = options.origin.or(keys.origin);
    whole.spacing = options.spacing.or(keys.spacing);
    let step = [spacing[0], -spacing[1]];
    let georeference = anchor.is_north_up().then_some(Georeference::new(first, step));
    let units =
        Units { in_degrees: anchor.is_geographic(), across: Some(1.0), up: Some(anchor.height_unit()) };
    if georeference.is_none() {
        (whole.origin, whole.spacing) = (whole.origin.or(Some(first)), whole.spacing.or(Some(spacing)));
    }

    let tiles = members.into_iter().map(|(member, window)| {
        let name = member.path.file_name().unwrap_or_default().to_string_lossy();
        Tile { crc32: member.crc32, ..Tile::new(&member.path, &name, window) }
    });
    let counted_from_corner = |tile: Tile| {
        let window = tile.window.moved(corner.map(|at| -at));
        Tile { window, file: tile.file.map(|_| window), ..tile }
    };
    let tiles = tiles.chain(gaps).map(counted_from_corner).collect();
    Ok(Mosaic::new(
        Placement::of_any_size(size, georeference, units, &whole),
        tiles,
        z_up,
        &for_each_tile(options),
    ))
}

/// Without what places the whole.
pub fn for_each_tile(options: &HeightmapOptions) -> HeightmapOptions {
    let mut options = options.clone();
    (options.origin, options.spacing) = (None, None);
    options.sidecar.iter_mut().for_each(|keys| (keys.origin, keys.spacing) = (None, None));
    options
}
