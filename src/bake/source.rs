//! Hands out the source's triangles, a block of baked cells at a time.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::lattice::{Area, Lattice, Ruler, Window};
use super::overview::Overview;
use crate::cpu::{AnyTree, Cpu};
use crate::ground::{Axis, Ground, Heightfield, TriMesh};
use crate::kernel::world_tree::WorldTree;
use crate::terrain::Terrain;

/// A block is sized to hold about this many triangles, and to stay in the cache.
const BLOCK_TRIANGLES: f64 = 512.0;
const WIDEST_BLOCK: u32 = 64;

/// Triangles that follow each other mostly lie together, so one box around this many saves most tests.
const GROUP: usize = 32;

pub(super) type Triangle = [DVec3; 3];

pub(super) struct Source<'a> {
    pub kind: Kind<'a>,
    pub whole: Overview,
    cpu: Cpu,
}

pub(super) enum Kind<'a> {
    Grid(Lined<'a>),
    Mesh { mesh: &'a TriMesh, boxes: Vec<[f32; 4]>, groups: Vec<[f32; 4]> },
    World { tree: WorldTree<'a>, lattices: Vec<Lined<'a>> },
}

pub(super) struct Lined<'a> {
    pub field: &'a Heightfield,
    pub lines: [Vec<f64>; 2],
}

impl<'a> Lined<'a> {
    fn new(field: &'a Heightfield) -> Self {
        Self { field, lines: lines_of(field.axes) }
    }

    /// The cells that touch an area.
    pub fn cells(&self, area: Area) -> [Range<usize>; 2] {
        [0, 1].map(|k| Ruler::new(&self.lines[k]).cells(area.low[k], area.high[k]))
    }

    /// Visits the triangles of the cells that touch an area.
    #[inline(always)]
    pub fn for_each_triangle(&self, area: Area, mut visit: impl FnMut([[f32; 3]; 3])) {
        let field = self.field;
        let [columns, rows] = self.cells(area);
        for cell in rows.flat_map(|j| columns.clone().map(move |i| [i, j])) {
            for half in field.halves(cell.map(|k| k as u32)).into_iter().filter(|half| !half.is_hole) {
                visit(half.corners.map(|corner| field.vertex(corner)));
            }
        }
    }
}

/// Some cells of the lattice. Blocks are the same for every tile, so that tiles round alike.
pub(super) struct Block<'a> {
    pub window: Window,
    /// Those of a mesh that touch it.
    pub triangles: &'a [u32],
}

impl<'a> Source<'a> {
    /// The terrain may be only part of a world that is `whole`.
    pub fn new(terrain: &'a Terrain, whole: Option<&Overview>) -> Self {
        let cpu = terrain.backend().cpu;
        match (terrain.ground(), whole) {
            (Ground::Grid(field), _) => Self::of_grid(field, cpu),
            (Ground::Mesh(mesh), _) => Self::of_mesh(mesh, cpu),
            (Ground::World(world), whole) => {
                let whole = whole.map_or_else(|| Overview::of_world(world), Clone::clone);
                let AnyTree::World(tree) = terrain.scene().tree(cpu.isa) else {
                    unreachable!("it is a world")
                };
                let kind = match whole.grid.as_ref().and_then(|_| world.sole_lattice()) {
                    Some(field) => Kind::Grid(Lined::new(field)),
                    None => Kind::World { tree, lattices: world.lattices().map(Lined::new).collect() },
                };
                Self { kind, whole, cpu }
            }
        }
    }

    pub fn of_grid(field: &'a Heightfield, cpu: Cpu) -> Self {
        Self { kind: Kind::Grid(Lined::new(field)), whole: Overview::of_grid(field), cpu }
    }

    fn of_mesh(mesh: &'a TriMesh, cpu: Cpu) -> Self {
        // Faster than `f32::min` and `max`, which mind NaN.
        let (min, max) =
            (|a: f32, b: f32| if a < b { a } else { b }, |a: f32, b: f32| if a > b { a } else { b });
        let union =
            |a: [f32; 4], b: [f32; 4]| [min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])];
        let mut range = [f32::MAX, f32::MIN];
        let around = |triangle| {
            let [a, b, c] = mesh.corners(triangle);
            range = [min(range[0], min(a[1], min(b[1], c[1]))), max(range[1], max(a[1], max(b[1], c[1])))];
            let flat = |[x, _, z]: [f32; 3]| [x, z, x, z];
            union(union(flat(a), flat(b)), flat(c))
        };
        let boxes: Vec<_> = (0..mesh.triangles().len() as u32).map(around).collect();
        let groups: Vec<_> =
            boxes.chunks(GROUP).filter_map(|group| group.iter().copied().reduce(union)).collect();
        let [x0, z0, x1, z1] = groups.iter().copied().reduce(union).unwrap_or_default();
        let corners = [Vec3::new(x0, range[0], z0), Vec3::new(x1, range[1], z1)];
        let limit_tolerance = mesh.smooth.as_ref().map_or(0.0, |smooth| smooth.tolerance);
        let whole = Overview {
            corners,
            triangles: boxes.len() as f64,
            limit_tolerance,
            ..Overview::empty(mesh.anchor())
        };
        Self { kind: Kind::Mesh { mesh, boxes, groups }, whole, cpu }
    }

    /// A difference in height under this is the rounding of f64, and no gap. It is far below what f32 can show.
    pub fn noise(&self) -> f64 {
        let [low, high] = self.whole.range();
        f64::from(low.abs().max(high.abs())) / (1u64 << 33) as f64
    }

    /// Visits, on every thread, the blocks that have a cell in the window.
    pub fn for_each_block(&self, lattice: &Lattice, window: Window, visit: impl Fn(Block) + Sync) {
        let (side, whole) = (self.block_side(lattice), lattice.whole());
        let [columns, rows] = [0, 1].map(|k| window.first[k] / side..window.last[k].div_ceil(side));
        let edge = |k: usize, block: u32| (block * side).min(whole.last[k]);
        let borders: Vec<_> =
            (columns.start..=columns.end).map(|i| lattice.lines[0][edge(0, i) as usize]).collect();
        self.cpu.for_each(rows.start as usize..rows.end as usize, 1, |rows: Range<usize>| {
            let mut lists = vec![Vec::new(); columns.len()];
            for j in rows.map(|j| j as u32) {
                let depth = [j, j + 1].map(|j| lattice.lines[1][edge(1, j) as usize]);
                self.sort_into(&mut lists, Ruler::new(&borders), depth);
                for (i, triangles) in columns.clone().zip(&lists) {
                    let window =
                        Window { first: [edge(0, i), edge(1, j)], last: [edge(0, i + 1), edge(1, j + 1)] };
                    visit(Block { window, triangles });
                }
            }
        });
    }

    /// Visits the numbers up to `count` on every thread.
    pub fn for_each(&self, count: usize, visit: impl Fn(usize) + Sync) {
        self.cpu.for_each(0..count, 1, |numbers: Range<usize>| numbers.for_each(&visit));
    }

    pub fn block_side(&self, lattice: &Lattice) -> u32 {
        // A grid's triangles are never held together.
        let triangles = if self.whole.grid.is_some() { 16.0 * BLOCK_TRIANGLES } else { BLOCK_TRIANGLES };
        ((triangles / self.triangles_per_cell(lattice)).sqrt() as u32).clamp(1, WIDEST_BLOCK)
    }

    /// On average. The lattice may cover only part of the source.
    pub fn triangles_per_cell(&self, lattice: &Lattice) -> f64 {
        let (all, cells) = (lattice.area(lattice.whole()), lattice.whole().last.map(f64::from));
        let across = |k: usize| {
            let [low, high] = self.whole.extent()[k].map(f64::from);
            cells[k] * ((high - low) / (all.high[k] - all.low[k])).max(1.0)
        };
        self.whole.triangles / (across(0) * across(1))
    }

    /// Lists, in the mesh's own order, the triangles of each block in one row of blocks.
    fn sort_into(&self, lists: &mut [Vec<u32>], borders: Ruler, [near, far]: [f64; 2]) {
        let Kind::Mesh { mesh, boxes, groups } = &self.kind else { return };
        let span = |first: usize, end: usize| Area {
            low: DVec2::new(borders.lines[first], near),
            high: DVec2::new(borders.lines[end], far),
        };
        let area = |&[x0, z0, x1, z1]: &[f32; 4]| Area {
            low: DVec2::new(x0.into(), z0.into()),
            high: DVec2::new(x1.into(), z1.into()),
        };
        let (band, mut latest) = (span(0, lists.len()), 0);
        lists.iter_mut().for_each(Vec::clear);
        for group in (0..groups.len()).filter(|&group| area(&groups[group]).touches(band)) {
            for (index, around) in (group as u32 * GROUP as u32..).zip(&boxes[group * GROUP..]).take(GROUP) {
                let around = area(around);
                if !around.touches(band) {
                    continue;
                }
                // Most are small, and in the same block as the one before.
                let is_inside =
                    borders.lines[latest] < around.low.x && around.high.x < borders.lines[latest + 1];
                if is_inside && around.high.y - around.low.y <= far - near {
                    lists[latest].push(index);
                    continue;
                }
                for block in borders.cells(around.low.x, around.high.x) {
                    latest = block;
                    let area = span(block, block + 1);
                    let is_long = (around.high - around.low).cmpgt(area.high - area.low).any();
                    if !is_long || may_touch(widened(mesh.corners(index)), area) {
                        lists[block].push(index);
                    }
                }
            }
        }
    }
}

pub(super) fn lines_of(axes: [Axis; 2]) -> [Vec<f64>; 2] {
    axes.map(|axis| (0..=axis.cells).map(|index| axis.line(index).into()).collect())
}

#[inline]
pub(super) fn widened(corners: [[f32; 3]; 3]) -> Triangle {
    let widen = |corner: [f32; 3]| Vec3::from(corner).as_dvec3();
    [widen(corners[0]), widen(corners[1]), widen(corners[2])]
}

/// False only if a line separates them, by more than the slack with which a triangle covers a point.
fn may_touch(triangle: Triangle, area: Area) -> bool {
    let [a, b, c] = triangle.map(|corner| corner.xz());
    let (middle, half) = (area.low.midpoint(area.high), (area.high - area.low) / 2.0);
    let reach = half + ((b - a).abs() + (c - a).abs()).element_sum() / f64::from(1 << 16);
    [b - a, c - b, a - c].into_iter().all(|edge| {
        let [p, q, r] = [a, b, c].map(|corner| edge.perp_dot(corner - middle));
        let radius = edge.perp().abs().dot(reach);
        p.min(q).min(r) <= radius && p.max(q).max(r) >= -radius
    })
}
