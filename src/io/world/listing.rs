//! Every part of a world and the area that it covers, before any tile is read.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, RTreeObject, SelectionFunction};

use super::frame::{self, Frame};
use super::mosaic::Mosaic;
use super::tree::{self, Content, Placed};
use super::window::Window;
use crate::base::{Error, MAX_MAGNITUDE, Result};
use crate::ground::{Anchor, Heightfield};
use crate::io::HeightmapOptions;
use crate::world::Shape;

/// Smooth normals read this many cells round a point.
const MARGIN_CELLS: f64 = 2.0;

/// For each sample of a tile: its own, and its share of pages and their index. A grid that is turned becomes a mesh.
const BYTES_PER_SAMPLE: u64 = 16;
const BYTES_PER_TURNED_SAMPLE: u64 = 192;
const SIDE_OF_PAGES: i64 = 64;

/// Each tile is compared with those near it, and a small file can pile up a million.
const MOST_NEIGHBOURS_ON_AVERAGE: usize = 256;

/// The lowest and the highest corner on the map.
pub type Area = [[f64; 2]; 2];
type Boxed = GeomWithData<Rectangle<[f64; 2]>, u32>;

pub struct Listing {
    pub placed: Vec<Placed>,
    pub parts: Vec<Listed>,
    pub frame: Frame,
    pub extent: Area,
    /// Of the parts that come and go, with their margins.
    tree: RTree<Boxed>,
}

/// A tile of a mosaic, or a shape.
pub struct Listed {
    pub placed: usize,
    pub tile: usize,
    pub area: Area,
    /// `None` if it is always there.
    pub bytes: Option<u64>,
}

impl Listing {
    pub fn read(path: &Path, options: &HeightmapOptions) -> Result<Self> {
        let (placed, up) = tree::read(path, options)?;
        Self::new(placed, up).map_err(|error| error.at(path.display()))
    }

    fn new(mut placed: Vec<Placed>, up: crate::query::Up) -> Result<Self> {
        let units = frame::orient(&mut placed, up)?;
        let (mut parts, mut boxes) = (Vec::new(), Vec::new());
        let repeated = repeated_grids(&placed, units)?;
        let repeat_of = |placed: &Placed| repeated.get(&std::ptr::from_ref(placed.mosaic()?));
        for (number, own) in placed.iter().enumerate() {
            let mosaic = match (&own.content, repeat_of(own)) {
                (Content::Shape(shape), _) | (_, Some((shape, false))) => {
                    parts.push(Listed {
                        placed: number,
                        tile: 0,
                        area: own.around(shape, units)?.0,
                        bytes: None,
                    });
                    continue;
                }
                (Content::Tiles(mosaic), _) => mosaic,
            };
            for tile in 0..mosaic.tiles.len() {
                let [area, grown] = areas(own, mosaic, tile, units)?;
                boxes.push(Boxed::new(Rectangle::from_corners(grown[0], grown[1]), parts.len() as u32));
                parts.push(Listed {
                    placed: number,
                    tile,
                    area,
                    bytes: Some(bytes(own, own.window(mosaic, tile))),
                });
            }
        }
        let extent = around(parts.iter().flat_map(|part| part.area));
        if !(0..2).all(|k| (extent[1][k] - extent[0][k]) * units.scale()[k].abs() <= MAX_MAGNITUDE.into()) {
            let why = format!(
                "its parts lie from {:?} to {:?}, which is over {MAX_MAGNITUDE:e} apart",
                extent[0], extent[1]
            );
            return Err(Error::too_large(why));
        }
        let frame = Frame::new(&placed, up, units, extent)?;
        for own in &mut placed {
            if let Some((shape, _)) = repeat_of(own) {
                own.content = Content::Shape(shape.clone());
            }
        }
        let listing = Self { placed, parts, frame, extent, tree: RTree::bulk_load(boxes) };
        listing.check_crowding().map(|()| listing)
    }

    fn check_crowding(&self) -> Result<()> {
        let mut left = MOST_NEIGHBOURS_ON_AVERAGE * self.tree.size().max(1024);
        for part in &self.tree {
            let near = self.tree.locate_in_envelope_intersecting(part.envelope()).count();
            left = left.checked_sub(near).ok_or_else(|| {
                Error::too_large(format!(
                    "its tiles each touch over {MOST_NEIGHBOURS_ON_AVERAGE} others on average"
                ))
            })?;
        }
        Ok(())
    }

    /// With its longitude counted as the parts count theirs.
    pub fn wrapped(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.frame.axes.anchor().wrapped(x, || self.extent.map(|corner| corner[0])), y]
    }

    /// The parts that come and go, and whose margin meets the area between two corners.
    pub fn over(&self, [a, b]: Area) -> impl Iterator<Item = u32> {
        let middle = a[0].midpoint(b[0]);
        let turn = if middle.is_finite() { self.wrapped([middle, 0.0])[0] - middle } else { 0.0 };
        let [a, b] = [a, b].map(|[x, y]| [x + turn, y]);
        let is_area = !a.iter().chain(&b).any(|at| at.is_nan());
        let found = is_area.then(|| self.tree.locate_in_envelope_intersecting(AABB::from_corners(a, b)));
        found.into_iter().flatten().map(|part| part.data)
    }

    /// The same for a path on the map, with a radius in local units.
    pub fn along(&self, ends: [[f64; 2]; 2], radius: f64) -> impl Iterator<Item = u32> {
        let [from, to] = ends.map(|end| self.wrapped(end));
        let reach = self.frame.axes.anchor().scale().map(|scale| radius / scale.abs());
        let path = from.iter().chain(&to).all(|at| at.is_finite()).then_some(Swept { from, to, reach });
        path.into_iter().flat_map(|path| self.tree.locate_with_selection_function(path)).map(|part| part.data)
    }
}

struct Swept {
    from: [f64; 2],
    to: [f64; 2],
    reach: [f64; 2],
}

impl SelectionFunction<Boxed> for Swept {
    fn should_unpack_parent(&self, area: &AABB<[f64; 2]>) -> bool {
        let (mut enters, mut leaves) = (0.0f64, 1.0f64);
        for k in 0..2 {
            // A path is rounded to f32, which moves a long one by more than the margin.
            let way = self.to[k] - self.from[k];
            let reach = self.reach[k] + way.abs() * 4.0 * f64::from(f32::EPSILON);
            let [near, far] =
                [area.lower()[k] - reach, area.upper()[k] + reach].map(|side| side - self.from[k]);
            if way != 0.0 {
                (enters, leaves) =
                    (enters.max((near / way).min(far / way)), leaves.min((near / way).max(far / way)));
            } else if near > 0.0 || far < 0.0 {
                return false;
            }
        }
        enters <= leaves
    }

    fn should_unpack_leaf(&self, leaf: &Boxed) -> bool {
        self.should_unpack_parent(&leaf.envelope())
    }
}

impl Placed {
    pub fn anchor(&self) -> Anchor {
        match &self.content {
            Content::Tiles(mosaic) => mosaic.anchor,
            Content::Shape(shape) => shape.dressed.form.anchor,
        }
    }

    pub fn mosaic(&self) -> Option<&Mosaic> {
        if let Content::Tiles(mosaic) = &self.content { Some(mosaic) } else { None }
    }

    /// The samples of a tile's part. They take in a neighbour's if the tile alone has no cells, or if it is turned,
    /// since the world joins only tiles that are not.
    pub fn window(&self, mosaic: &Mosaic, tile: usize) -> Window {
        let mut window = mosaic.window(tile);
        for k in 0..2 {
            if window.end[k] < mosaic.size[k] && (!self.place.is_unturned() || window.size()[k] == 1) {
                window.end[k] += 1;
            }
            window.first[k] = window.first[k].min(window.end[k] - 2);
        }
        window
    }

    /// A grid that is turned becomes a mesh, which needs a triangle.
    pub fn can_place(&self, shape: &Shape) -> bool {
        let has_triangles = |field: &Heightfield| field.triangles().next().is_some();
        self.place.is_unturned() || shape.dressed.form.field.as_ref().is_none_or(has_triangles)
    }

    /// The area and the heights of a shape's box.
    pub fn around(&self, shape: &Shape, world: Anchor) -> Result<(Area, [f64; 2])> {
        let (form, [low, high]) = (&shape.dressed.form, shape.dressed.form.bounds);
        let corners = [low, high].map(|[x, _, z]| form.anchor.to_map([x, z]));
        self.put_box(corners, [low[1], high[1]], form.anchor, world)
    }

    fn put_box(
        &self,
        ends: [[f64; 2]; 2],
        heights: [f32; 2],
        own: Anchor,
        world: Anchor,
    ) -> Result<(Area, [f64; 2])> {
        let corner = |k: usize| {
            self.place.put([ends[k & 1][0], ends[k >> 1 & 1][1]], heights[k >> 2].into(), own, world)
        };
        let corners = (0..8).map(corner).collect::<Result<Vec<_>>>()?;
        if !corners.iter().all(|(map, _)| map.iter().all(|at| at.abs() <= 1e18)) {
            return Err(Error::input(format!(
                "{} would lie at {:?}, which is on no map",
                self.name, corners[7].0
            )));
        }
        let heights = around(corners.iter().map(|&(_, height)| [height; 2])).map(|[height, _]| height);
        Ok((around(corners.iter().map(|&(map, _)| map)), heights))
    }
}

/// A tile's area, and that with its margin.
fn areas(placed: &Placed, mosaic: &Mosaic, tile: usize, units: Anchor) -> Result<[Area; 2]> {
    let mut heights = [0.0; 2];
    if placed.place.is_tilted() {
        let range = |[low, high]: [f32; 2], &height: &f32| [low.min(height), high.max(height)];
        heights = mosaic.read(tile)?.0.heights.iter().fold([0.0; 2], range);
    }
    let Window { first, end } = placed.window(mosaic, tile);
    let area = |margin: f64| {
        let step = [0, 1].map(|k| margin * mosaic.spacing[k].copysign(mosaic.anchor.scale()[k]));
        let [near, far] = [first, end.map(|end| end - 1)].map(|sample| mosaic.point(sample));
        let ends = [[0, 1].map(|k| near[k] - step[k]), [0, 1].map(|k| far[k] + step[k])];
        placed.put_box(ends, heights, mosaic.anchor, units).map(|(area, _)| area)
    };
    Ok([area(0.0)?, area(MARGIN_CELLS)?])
}

fn bytes(placed: &Placed, window: Window) -> u64 {
    match placed.place.is_unturned() {
        true => window
            .size()
            .map(|side| side.max(SIDE_OF_PAGES) as u64)
            .iter()
            .product::<u64>()
            .saturating_mul(BYTES_PER_SAMPLE),
        false => (window.samples() as u64).saturating_mul(BYTES_PER_TURNED_SAMPLE),
    }
}

fn around(points: impl Iterator<Item = [f64; 2]>) -> Area {
    let grow = |[low, high]: Area, point: [f64; 2]| {
        [[0, 1].map(|k| low[k].min(point[k])), [0, 1].map(|k| high[k].max(point[k]))]
    };
    points.fold([[f64::MAX; 2], [f64::MIN; 2]], grow)
}

/// The shape of each heightmap that is placed more than once, and whether its placements are tiles of one lattice.
/// Else they are props, whose bits would depend on the order in which they came.
fn repeated_grids(all: &[Placed], units: Anchor) -> Result<HashMap<*const Mosaic, (Shape, bool)>> {
    let mut uses = HashMap::<_, Vec<&Placed>>::new();
    for placed in all {
        if let Content::Tiles(mosaic) = &placed.content
            && mosaic.tiles.len() == 1
            && !mosaic.options.to_pixel_edges
        {
            uses.entry(Arc::as_ptr(mosaic)).or_default().push(placed);
        }
    }
    let mut shapes = HashMap::new();
    for (placed, mosaic) in all.iter().filter_map(|placed| Some((placed, placed.mosaic()?))) {
        let Some(uses) = uses.remove(&std::ptr::from_ref(mosaic)).filter(|uses| uses.len() > 1) else {
            continue;
        };
        let (patch, pattern) = mosaic.read(0)?;
        let field = mosaic.field(patch.into_window(placed.window(mosaic, 0)), pattern);
        let shape = field.and_then(Shape::new).map_err(|error| error.at(mosaic.tiles[0].path.display()))?;
        let are_tiles = frame::shared_lattice(uses.into_iter(), units)?.is_some_and(|shared| shared.has_all);
        shapes.insert(std::ptr::from_ref(mosaic), (shape, are_tiles));
    }
    Ok(shapes)
}
