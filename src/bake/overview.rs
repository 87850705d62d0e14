//! What a bake must know of the whole source, even if that is in memory only a part at a time.

use glam::Vec3;

use crate::ground::{Anchor, Diagonals, Heightfield, World};

#[derive(Clone, Debug)]
pub(crate) struct Overview {
    pub anchor: Anchor,
    /// The lowest and the highest corner. The heights are inside out if there is no ground.
    pub corners: [Vec3; 2],
    pub triangles: f64,
    /// The spacing and the diagonals of a grid, or of a world's finest lattice.
    pub cells: Option<([f64; 2], Option<Diagonals>)>,
    pub grid: Option<WholeGrid>,
    /// The most that any triangles are from a limit surface that they stand for.
    pub limit_tolerance: f32,
}

/// A source that is one grid.
#[derive(Clone, Debug)]
pub(crate) struct WholeGrid {
    /// It has no samples.
    pub lines: Heightfield,
    /// Whether it has every sample.
    #[cfg_attr(not(feature = "io"), allow(dead_code, reason = "it decides how a file marks holes"))]
    pub is_solid: bool,
}

impl Overview {
    pub fn empty(anchor: Anchor) -> Self {
        Self {
            anchor,
            corners: [Vec3::MAX, Vec3::MIN],
            triangles: 0.0,
            cells: None,
            grid: None,
            limit_tolerance: 0.0,
        }
    }

    pub fn of_grid(field: &Heightfield) -> Self {
        let ([x, z], [low, high]) = (field.axes, field.height_range().unwrap_or([f32::MAX, f32::MIN]));
        let grid = WholeGrid {
            lines: Heightfield::paged(field.axes, field.spacing(), field.anchor()),
            is_solid: field.is_solid(),
        };
        Self {
            anchor: field.anchor(),
            corners: [Vec3::new(x.origin, low, z.origin), Vec3::new(x.end, high, z.end)],
            triangles: 2.0 * field.size().map(f64::from).iter().product::<f64>(),
            cells: Some((field.spacing(), field.diagonals())),
            grid: Some(grid),
            limit_tolerance: 0.0,
        }
    }

    pub fn of_world(world: &World) -> Self {
        if let Some(field) = world.sole_lattice() {
            return Self::of_grid(field);
        }
        let mut whole = Self::empty(world.anchor());
        world.lattices().for_each(|field| whole.take_in(&Self::of_grid(field)));
        world
            .boxes_of_meshes()
            .for_each(|corners| whole.take_in(&Self { corners, ..Self::empty(world.anchor()) }));
        Self {
            triangles: world.triangle_count() as f64,
            limit_tolerance: world.contents.limits.tolerance,
            ..whole
        }
    }

    /// Grows by another part in the same frame.
    pub fn take_in(&mut self, part: &Self) {
        self.corners = [self.corners[0].min(part.corners[0]), self.corners[1].max(part.corners[1])];
        self.triangles += part.triangles;
        self.limit_tolerance = self.limit_tolerance.max(part.limit_tolerance);
        let area = |([x, z], _): &([f64; 2], _)| x * z;
        self.cells = self.cells.into_iter().chain(part.cells).min_by(|a, b| area(a).total_cmp(&area(b)));
    }

    /// The lowest and the highest ground, with room for a limit surface and its clearance.
    pub fn range(&self) -> [f32; 2] {
        let ([low, high], room) =
            (self.corners.map(|corner| corner.y), self.limit_tolerance + self.clearance());
        match (low <= high, room > 0.0) {
            (false, _) => [0.0; 2],
            (true, false) => [low, high],
            (true, true) => [low - room, high + room],
        }
    }

    /// How far a fit keeps from triangles, so that it clears their limit surface too under slopes of about 70°.
    pub fn clearance(&self) -> f32 {
        4.0 * self.limit_tolerance
    }

    /// The lowest and the highest x, and the same of z.
    pub fn extent(&self) -> [[f32; 2]; 2] {
        [0, 2].map(|k| {
            Some(self.corners.map(|corner| corner[k])).filter(|[low, high]| low <= high).unwrap_or_default()
        })
    }

    pub fn diagonals(&self) -> Option<Diagonals> {
        self.cells?.1
    }
}
