//! Triangles within a tolerance of a limit surface, with no cracks.
//!
//! Each patch is cut into square cells. A cell's polygon takes in every vertex that finer neighbours have put on its
//! sides, and is cut into a fan. A cell whose fan is too far from the surface is split, until there is none such.

mod fan;

use std::collections::HashMap;

use fan::{Cell, Fan};

use crate::base::{Count, Error, Result, Subnormals, memory};
use crate::ground::cage::Posed;
use crate::ground::smooth::{Chart, STEPS};
use crate::kernel::lanes::Isa;
use crate::kernel::patch::{Spot, owner, position_at};

pub(crate) const MOST_TRIANGLES: usize = 1 << 24;
/// While they are made, and then as ground.
const BYTES_PER_TRIANGLE: u64 = 200;

pub(crate) struct Tessellated {
    pub positions: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    pub charts: Vec<Chart>,
    pub distance: f32,
}

pub(crate) fn spot(patch: u32, corner: [u16; 2]) -> Spot {
    Spot { patch, at: corner.map(|steps| f32::from(steps) / STEPS as f32) }
}

struct Cutter<'a> {
    isa: Isa,
    posed: &'a Posed,
    tolerance: f32,
    /// Each vertex's number, by the place that its owner has for it.
    numbers: HashMap<(u32, [u32; 2]), u32>,
    positions: Vec<[f32; 3]>,
}

pub(crate) fn tessellate(isa: Isa, posed: &Posed, tolerance: f32) -> Result<Tessellated> {
    let _mode = Subnormals::kept();
    check(posed, tolerance)?;
    posed.keep_leaves();
    let visible = (0..).zip(&posed.patches.patches).filter(|(_, patch)| patch.ring[1] > 0);
    let mut fans = Vec::from_iter(visible.map(|(patch, _)| Fan::plain(isa, posed, Cell::whole(patch))));
    // The distance falls with the square of a cell's side.
    check_count(fans.iter().map(|fan| 2.0 * f64::from(fan.distance / tolerance).max(1.0)).sum(), tolerance)?;

    let mut cutter = Cutter { isa, posed, tolerance, numbers: HashMap::new(), positions: Vec::new() };
    loop {
        for fan in std::mem::take(&mut fans) {
            cutter.split(fan, &mut fans);
            check_limit(2.0 * fans.len() as f64, tolerance)?;
        }
        fans.iter_mut().for_each(|fan| cutter.stitch(fan));
        if !fans.iter().any(|fan| cutter.is_too_far(fan)) {
            break;
        }
    }

    let mut charts = Vec::from_iter(
        fans.iter().flat_map(|fan| fan.triangles().map(|corners| Chart { patch: fan.cell.patch, corners })),
    );
    check_limit(charts.len() as f64, tolerance)?;
    let triangles =
        charts.iter().map(|chart| chart.corners.map(|corner| cutter.vertex(chart.patch, corner))).collect();
    let distance = fans.iter().map(|fan| fan.distance).fold(0.0, f32::max);
    charts.shrink_to_fit();
    cutter.positions.shrink_to_fit();
    Ok(Tessellated { positions: cutter.positions, triangles, charts, distance })
}

/// Nearer than this, the surface's own rounding would be taken for its shape.
pub(crate) fn least_tolerance(posed: &Posed) -> f32 {
    posed.points.as_flattened().iter().fold(1e-9f32, |most, value| most.max(value.abs())) * 8.0 * f32::EPSILON
}

fn check(posed: &Posed, tolerance: f32) -> Result<()> {
    let least = least_tolerance(posed);
    match (least..=crate::base::MAX_MAGNITUDE).contains(&tolerance) {
        true => Ok(()),
        false => Err(Error::input(format!(
            "the tolerance is {tolerance}; for a cage of this size it must be from {least:.1e} to 1e9"
        ))),
    }
}

fn check_limit(triangles: f64, tolerance: f32) -> Result<()> {
    match triangles > MOST_TRIANGLES as f64 {
        true => Err(Error::too_large(format!(
            "a tolerance of {tolerance} takes more than the limit of {} triangles",
            Count(MOST_TRIANGLES)
        ))),
        false => Ok(()),
    }
}

fn check_count(triangles: f64, tolerance: f32) -> Result<()> {
    check_limit(triangles, tolerance)?;
    memory::check(
        triangles as u64 * BYTES_PER_TRIANGLE,
        format_args!("about {} triangles", Count(triangles as u64)),
    )
}

impl Cutter<'_> {
    fn is_too_far(&self, fan: &Fan) -> bool {
        fan.distance > self.tolerance && fan.cell.can_split()
    }

    fn split(&mut self, fan: Fan, fans: &mut Vec<Fan>) {
        if self.is_too_far(&fan) {
            return fan
                .cell
                .children()
                .into_iter()
                .for_each(|child| self.split(Fan::plain(self.isa, self.posed, child), fans));
        }
        fan.cell.corners().into_iter().for_each(|corner| _ = self.vertex(fan.cell.patch, corner));
        fans.push(fan);
    }

    /// Takes in the vertices that lie on a cell's sides.
    fn stitch(&self, fan: &mut Fan) {
        let (corners, mut polygon) = (fan.cell.corners(), Vec::new());
        (0..4).for_each(|side| {
            self.along(fan.cell.patch, [corners[side], corners[(side + 1) % 4]], &mut polygon)
        });
        if polygon.len() != fan.polygon.len() {
            *fan = Fan::best(self.isa, self.posed, fan.cell, polygon, self.tolerance);
        }
    }

    /// The vertices from one up to another.
    fn along(&self, patch: u32, [from, to]: [[u16; 2]; 2], polygon: &mut Vec<[u16; 2]>) {
        let middle = [0, 1].map(|k| from[k].midpoint(to[k]));
        if middle == from || middle == to || !self.numbers.contains_key(&self.key(patch, middle).0) {
            return polygon.push(from);
        }
        self.along(patch, [from, middle], polygon);
        self.along(patch, [middle, to], polygon);
    }

    fn key(&self, patch: u32, corner: [u16; 2]) -> ((u32, [u32; 2]), Spot) {
        let owner = owner(&self.posed.patches, spot(patch, corner));
        ((owner.patch, owner.at.map(f32::to_bits)), owner)
    }

    fn vertex(&mut self, patch: u32, corner: [u16; 2]) -> u32 {
        let (key, owner) = self.key(patch, corner);
        *self.numbers.entry(key).or_insert_with(|| {
            self.positions.push(position_at(self.posed, owner));
            self.positions.len() as u32 - 1
        })
    }
}
