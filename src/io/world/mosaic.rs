//! Files that are windows of one grid.

use std::path::Path;
use std::sync::Arc;

use super::window::{Patch, Turn, Window};
use crate::base::{Error, Result};
use crate::ground::{Anchor, Axes, Diagonal, Diagonals, Heightfield};
use crate::io::heightmap::placement::Placement;
use crate::io::heightmap::raster::Grid;
use crate::io::heightmap::recoding::Recoding;

use crate::io::{HeightmapOptions, file, heightmap};
use crate::query::Up;

#[derive(Clone)]
pub struct Mosaic {
    /// At its sample (0, 0).
    pub anchor: Anchor,
    pub spacing: [f64; 2],
    pub size: [i64; 2],
    pub z_up: Option<bool>,
    /// Where they overlap, the later wins.
    pub tiles: Vec<Tile>,
    /// How each is read. Its sidecar wins over a tile's own.
    pub options: HeightmapOptions,
    pub turn: Turn,
    /// Whether, after that, the rows are reversed with the same triangles kept.
    pub is_mirrored: bool,
}

#[derive(Clone)]
pub struct Tile {
    pub path: Arc<Path>,
    pub name: Arc<str>,
    /// Before the mosaic's turn, as is `file`.
    pub window: Window,
    /// All of the file's samples, or why there are none.
    pub file: Result<Window>,
    pub recoding: Option<Recoding>,
    pub crc32: Option<u32>,
}

impl Mosaic {
    pub fn new(
        placement: Placement,
        tiles: Vec<Tile>,
        z_up: Option<bool>,
        options: &HeightmapOptions,
    ) -> Self {
        let Placement { size, spacing, anchor, reversed, .. } = placement;
        let (mut options, turn) = (options.clone(), Turn { transpose: false, flip: reversed });
        let own = Turn {
            transpose: std::mem::take(&mut options.transpose),
            flip: std::mem::take(&mut options.flip),
        };
        let size = own.window(Window::new([0; 2], size.map(i64::from)), [0; 2]).size();
        Self { anchor, spacing, size, z_up, tiles, options, turn: turn.then(own), is_mirrored: false }
    }

    pub fn axes(&self) -> Axes {
        Axes::new(self.z_up.map(|z_up| if z_up { Up::Z } else { Up::Y }), self.anchor)
    }

    /// The same ground, in local axes that are no mirror image of its own.
    pub fn right_handed(&self) -> Self {
        let position = self.point([0, self.size[1] - 1]);
        let anchor =
            if self.anchor.is_north_up() { Anchor::at(position) } else { Anchor::north_up(position) };
        Self { anchor, is_mirrored: true, ..self.clone() }
    }

    /// A sample's place on its own map.
    pub fn point(&self, sample: [i64; 2]) -> [f64; 2] {
        let step = [0, 1].map(|k| self.spacing[k].copysign(self.anchor.scale()[k]));
        [0, 1].map(|k| self.anchor.position()[k] + sample[k] as f64 * step[k])
    }

    pub fn window(&self, tile: usize) -> Window {
        self.whole_turn().window(self.tiles[tile].window, self.size)
    }

    fn whole_turn(&self) -> Turn {
        self.turn.then(Turn { transpose: false, flip: [false, self.is_mirrored] })
    }

    /// A tile's heights, and the pattern of its cells, counted from the mosaic's corner.
    pub fn read(&self, number: usize) -> Result<(Patch, Diagonals)> {
        let tile = &self.tiles[number];
        let whole = tile.file.clone()?;
        file::check_regular(&tile.path)?;
        let mut options = with_sidecar_under(&self.options, &tile.path)?;
        let (name, own) =
            (file::plain_name(&tile.path), options.sidecar.as_ref().and_then(|own| own.diagonals));
        if let Some(recoding) = &tile.recoding {
            options = HeightmapOptions::for_recoding(&tile.path, recoding.clone())?;
        }
        let bytes = file::read(&tile.path)?;
        let grid = file::content(&bytes, &tile.path).and_then(|bytes| {
            let grid = heightmap::parse(&bytes, &name, &options)?;
            tile.check(&bytes, grid.placement.size.map(i64::from), whole.size()).map(|()| grid)
        });
        let Grid { heights, notes, .. } = grid.map_err(|error| error.at(tile.path.display()))?;
        notes.deliver(&tile.path, options.on_warning);
        drop(bytes);

        let patch = Patch { window: whole, heights }.into_window(tile.window);
        let given = self.options.over_engine_and_sidecar(&name).diagonals;
        let pattern = given.or(own.map(|own| shifted(own, whole.first.map(|at| -at)))).unwrap_or_default();
        let other = |diagonal| if diagonal == Diagonal::Main { Diagonal::Anti } else { Diagonal::Main };
        let pattern = match self.is_mirrored {
            true => pattern_of(|[i, j]| other(pattern.of([i, j + self.size[1] as u32]))),
            false => pattern,
        };
        Ok((self.whole_turn().patch(patch, self.size), pattern))
    }

    /// Some of its samples as a grid, where they lie.
    pub fn field(&self, Patch { window, mut heights }: Patch, pattern: Diagonals) -> Result<Heightfield> {
        heights.iter_mut().for_each(|height| *height = if height.is_nan() { f32::NAN } else { *height });
        let (size, anchor) =
            (window.size().map(|side| side as u32), self.anchor.moved_to(self.point(window.first)));
        let (placement, diagonals) =
            (Placement::plain(size, self.spacing, anchor), shifted(pattern, window.first));
        Grid { heights, placement, diagonals, notes: Default::default() }.into_field()
    }
}

impl Tile {
    pub fn new(path: &Path, name: &str, window: Window) -> Self {
        Self { path: path.into(), name: name.into(), window, file: Ok(window), recoding: None, crc32: None }
    }

    fn check(&self, bytes: &[u8], found: [i64; 2], listed: [i64; 2]) -> Result<()> {
        let crc32 = || {
            let mut crc = flate2::Crc::new();
            crc.update(bytes);
            crc.sum()
        };
        if found != listed {
            let [[width, height], [columns, rows]] = [found, listed];
            Err(Error::input(format!(
                "it has {width} x {height} samples, but is listed with {columns} x {rows}"
            )))
        } else if self.crc32.is_some_and(|recorded| recorded != crc32()) {
            Err(Error::input(
                "it is damaged, or was edited after it was baked; bake it again, or take \"crc32\" out of its sidecar",
            ))
        } else {
            Ok(())
        }
    }
}

/// With the keys of the sidecar beside a file, where the options' own sidecar lacks them.
pub fn with_sidecar_under(options: &HeightmapOptions, path: &Path) -> Result<HeightmapOptions> {
    let mut merged = options.clone().with_sidecar_of(path)?;
    if let Some(keys) = &options.sidecar {
        merged.sidecar = Some(keys.over(merged.sidecar.unwrap_or_default()));
    }
    Ok(merged)
}

/// The pattern as it is from cell `first` on.
fn shifted(pattern: Diagonals, first: [i64; 2]) -> Diagonals {
    pattern_of(|cell| pattern.of([0, 1].map(|k| cell[k] + (first[k] & 1) as u32)))
}

fn pattern_of(diagonal: impl Fn([u32; 2]) -> Diagonal) -> Diagonals {
    let agrees =
        |own: &Diagonals| [[0, 0], [1, 0], [0, 1]].iter().all(|&cell| own.of(cell) == diagonal(cell));
    Diagonals::ALL.iter().copied().find(agrees).unwrap_or_default()
}
