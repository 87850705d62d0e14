//! The reference's own way to find the triangles near a path: halve the ground, and skip halves that are far away.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::plane::Triangle;
use crate::ground::{Ground, Heightfield, TriMesh};

/// Parts with no more cells or triangles than this have no record of their own.
const SMALL: usize = 16;

/// Every box is taken to be larger by this share of its size, which covers all tolerances that grow with a triangle.
const GENEROSITY: f64 = 1.0 / 4096.0;

/// Parts are numbered as in a heap: the halves of part n are 2n and 2n + 1.
#[derive(Default)]
pub(crate) struct Atlas {
    pub(super) parts: Vec<Part>,
    /// A mesh's triangles, or a world's pieces, sorted so that each part is a run of them.
    pub(super) order: Vec<u32>,
    /// Of a world's meshes, by their forms' serials.
    pub(super) meshes: HashMap<u64, Atlas>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Part {
    pub low: Vec3,
    pub high: Vec3,
    /// A direction seen from above, and the part's range along it. This is what holds slivers that run askew.
    across: [f32; 2],
    range: [f32; 2],
}

/// Everything within `radius` of a segment.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub ends: [DVec3; 2],
    pub radius: f64,
}

impl Part {
    pub fn between(low: Vec3, high: Vec3) -> Self {
        Self { low, high, ..Self::default() }
    }
}

pub(super) type Cells = [Range<u32>; 2];

impl Atlas {
    pub fn new(ground: &Ground) -> Self {
        match ground {
            Ground::Grid(field) => {
                let mut atlas = Self::default();
                atlas.survey_grid(field, 1, all_cells(field));
                atlas
            }
            Ground::Mesh(mesh) => Self::of_mesh(mesh),
            Ground::World(world) => Self::of_world(&world.contents, None),
        }
    }

    pub(super) fn of_mesh(mesh: &TriMesh) -> Self {
        let centre = |index| (mesh.corners(index).map(Vec3::from).into_iter().sum(), index);
        let (mut atlas, mut centres) =
            (Self::default(), Vec::from_iter((0..mesh.triangles().len() as u32).map(centre)));
        atlas.survey_mesh(mesh, 1, &mut centres);
        atlas.order = centres.into_iter().map(|(_, index)| index).collect();
        atlas
    }

    pub(super) fn record(&mut self, number: usize, part: Part) {
        self.parts.resize(self.parts.len().max(number + 1), Part::default());
        self.parts[number] = part;
    }

    fn survey_grid(&mut self, field: &Heightfield, number: usize, cells: Cells) -> [f32; 2] {
        let [columns, rows] = cells.clone();
        let is_small = columns.len() * rows.len() <= SMALL;
        let widen = |[low, high]: [f32; 2], other: [f32; 2]| [low.min(other[0]), high.max(other[1])];
        let [low, high] = if is_small {
            let row = |j| (columns.start..=columns.end).map(move |i| [field.vertex([i, j])[1]; 2]);
            (rows.start..=rows.end).flat_map(row).fold([f32::MAX, f32::MIN], widen)
        } else {
            let [earlier, later] = halves(cells);
            widen(
                self.survey_grid(field, 2 * number, earlier),
                self.survey_grid(field, 2 * number + 1, later),
            )
        };
        if !is_small || number == 1 {
            self.record(number, Part::between(Vec3::splat(low), Vec3::splat(high)));
        }
        [low, high]
    }

    fn survey_mesh(&mut self, mesh: &TriMesh, number: usize, centres: &mut [(Vec3, u32)]) {
        let spread =
            centres.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], (at, _)| [low.min(*at), high.max(*at)]);
        let (axis, middle) = ((spread[1] - spread[0]).max_position(), centres.len() / 2);
        centres.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));

        let [a, b, c] = mesh.corners(centres[middle].1).map(|corner| Vec3::from(corner).xz());
        let longest = [b - a, c - b, a - c].into_iter().max_by(|p, q| p.length().total_cmp(&q.length()));
        let across = longest.unwrap_or_default().perp().normalize_or_zero();
        let mut part =
            Part { low: Vec3::MAX, high: Vec3::MIN, across: across.into(), range: [f32::MAX, f32::MIN] };
        for corner in centres.iter().flat_map(|&(_, index)| mesh.corners(index)).map(Vec3::from) {
            let along = across.as_dvec2().dot(corner.xz().as_dvec2()) as f32;
            (part.low, part.high) = (part.low.min(corner), part.high.max(corner));
            part.range = [part.range[0].min(along.next_down()), part.range[1].max(along.next_up())];
        }
        self.record(number, part);
        if centres.len() > SMALL {
            let (earlier, later) = centres.split_at_mut(middle);
            self.survey_mesh(mesh, 2 * number, earlier);
            self.survey_mesh(mesh, 2 * number + 1, later);
        }
    }

    /// Offers `visit` every triangle that is near the path, and some that are not.
    pub(super) fn near(&self, ground: &Ground, path: Path, visit: &mut dyn FnMut(u32, Triangle)) {
        let mut offer = |index| {
            let Some(corners) = ground.triangle(index).map(|corners| corners.map(Vec3::from)) else { return };
            let [a, b, c] = corners;
            if path.meets(&Part::between(a.min(b).min(c), a.max(b).max(c))) {
                visit(index, Triangle(corners.map(Vec3::as_dvec3)));
            }
        };
        match ground {
            Ground::Grid(field) => self.near_in_grid(field, path, (1, all_cells(field)), &mut offer),
            Ground::Mesh(_) => self.near_in_mesh(&|part| path.meets(part), (1, &self.order), &mut offer),
            Ground::World(world) => self.near_in_world(world, path, (1, &self.order), &mut offer),
        }
    }

    fn near_in_grid(
        &self,
        field: &Heightfield,
        path: Path,
        (number, cells): (usize, Cells),
        offer: &mut dyn FnMut(u32),
    ) {
        let ([columns, rows], heights) = (cells.clone(), &self.parts[number]);
        let low = Vec3::from(field.vertex([columns.start, rows.start])).with_y(heights.low.y);
        let high = Vec3::from(field.vertex([columns.end, rows.end])).with_y(heights.high.y);
        if low.y > high.y || !path.meets(&Part::between(low, high)) {
            return;
        }
        if columns.len() * rows.len() == 1 {
            let cell = rows.start * (field.size()[0] - 1) + columns.start;
            return [2 * cell, 2 * cell + 1].into_iter().for_each(offer);
        }
        for (half, cells) in halves(cells).into_iter().enumerate() {
            let has_record = cells[0].len() * cells[1].len() > SMALL;
            self.near_in_grid(
                field,
                path,
                (if has_record { 2 * number + half } else { number }, cells),
                offer,
            );
        }
    }

    pub(super) fn near_in_mesh(
        &self,
        meets: &dyn Fn(&Part) -> bool,
        (number, triangles): (usize, &[u32]),
        offer: &mut dyn FnMut(u32),
    ) {
        if !meets(&self.parts[number]) {
            return;
        }
        if triangles.len() <= SMALL {
            return triangles.iter().copied().for_each(offer);
        }
        let (earlier, later) = triangles.split_at(triangles.len() / 2);
        self.near_in_mesh(meets, (2 * number, earlier), offer);
        self.near_in_mesh(meets, (2 * number + 1, later), offer);
    }
}

impl Path {
    /// All of the vertical through a point.
    pub fn vertical(point: DVec2, radius: f64) -> Self {
        Self { ends: [-4e9, 4e9].map(|y| DVec3::new(point.x, y, point.y)), radius }
    }

    pub fn meets(&self, part: &Part) -> bool {
        let ([from, to], low, high) = (self.ends, part.low.as_dvec3(), part.high.as_dvec3());
        let (margin, across) = (
            self.radius + GENEROSITY * (high - low).max_element() + 1e-9,
            glam::Vec2::from(part.across).as_dvec2(),
        );
        let (mut enters, mut leaves) = (0.0f64, 1.0f64);
        let mut stays = |from: f64, to: f64, low: f64, high: f64| {
            let (low, high) = (low - margin - from, high + margin - from);
            if from == to {
                return low <= 0.0 && 0.0 <= high;
            }
            let (a, b) = (low / (to - from), high / (to - from));
            (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
            enters <= leaves
        };
        [0, 2, 1].into_iter().all(|k| stays(from[k], to[k], low[k], high[k]))
            && stays(across.dot(from.xz()), across.dot(to.xz()), part.range[0].into(), part.range[1].into())
    }
}

fn all_cells(field: &Heightfield) -> Cells {
    field.size().map(|side| 0..side - 1)
}

pub(super) fn halves(cells: Cells) -> [Cells; 2] {
    let axis = usize::from(cells[1].len() > cells[0].len());
    let (mut earlier, mut later, middle) =
        (cells.clone(), cells.clone(), cells[axis].start.midpoint(cells[axis].end));
    (earlier[axis].end, later[axis].start) = (middle, middle);
    [earlier, later]
}
