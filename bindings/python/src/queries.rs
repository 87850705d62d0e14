//! The queries of positions, segments and particles.

use pyo3::prelude::*;
use trueground::view::{Contacts, Hits, Particles, Segments};
use trueground::{Clamp, Collision, Normals};

use crate::arrays::{In, Out, with_float};
use crate::options::probe;
use crate::terrain::Terrain;
use crate::work::detached;

/// A step, unless the topmost ground is wanted, and a radius.
type Probe = (Option<f32>, f32);

fn kind(is_smooth: bool) -> Normals {
    if is_smooth { Normals::Smooth } else { Normals::Face }
}

#[pyfunction]
pub fn normals(
    py: Python,
    terrain: &Terrain,
    points: In<2>,
    mut heights: Out<1>,
    mut normals: Out<3>,
    is_smooth: bool,
) -> PyResult<()> {
    detached(py, || {
        let (points, normals) = (points.vectors()?, normals.vectors_mut()?);
        with_float!(heights, F => terrain.views().heights_and_normals(points, kind(is_smooth), heights.view_mut::<F>()?, normals)).map(drop)
    })
}

#[pyfunction]
pub fn floors(
    py: Python,
    terrain: &Terrain,
    positions: In<3>,
    mut heights: Out<1>,
    rule: Probe,
) -> PyResult<()> {
    detached(py, || {
        with_float!(heights, F => terrain.views().floors(positions.vectors()?, probe(rule), heights.view_mut::<F>()?)).map(drop)
    })
}

#[pyfunction]
pub fn contacts(
    py: Python,
    terrain: &Terrain,
    positions: In<3>,
    mut heights: Out<1>,
    mut normals: Out<3>,
    mut triangles: Out<1>,
    rule: Probe,
    is_smooth: bool,
) -> PyResult<()> {
    detached(py, || {
        let contacts = with_float!(heights, F => Contacts::new(heights.view_mut::<F>()?));
        let contacts = contacts.with_normals(normals.vectors_mut()?).with_triangles(triangles.view_mut()?);
        terrain
            .views()
            .contacts(positions.vectors()?, probe(rule).with_normals(kind(is_smooth)), contacts)
            .map(drop)
    })
}

#[pyfunction]
pub fn clamp(
    py: Python,
    terrain: &Terrain,
    mut positions: Out<3>,
    offset: f32,
    snaps: bool,
    rule: Probe,
) -> PyResult<()> {
    let clamp = if snaps { Clamp::snap(offset) } else { Clamp::above(offset) };
    detached(py, || terrain.views().clamp(positions.vectors_mut()?, clamp.with_probe(probe(rule))).map(drop))
}

fn segments<'a>(
    starts: &'a In<3>,
    aims: &'a In<3>,
    are_rays: bool,
    radius: f32,
) -> trueground::Result<Segments<'a>> {
    let make = if are_rays { Segments::rays } else { Segments::new };
    Ok(make(starts.vectors()?, aims.vectors()?).with_radius(radius))
}

#[pyfunction]
pub fn cast(
    py: Python,
    terrain: &Terrain,
    starts: In<3>,
    aims: In<3>,
    mut t: Out<1>,
    mut points: Out<3>,
    mut normals: Out<3>,
    mut triangles: Out<1>,
    are_rays: bool,
    radius: f32,
) -> PyResult<()> {
    detached(py, || {
        let hits = with_float!(t, F => Hits::new(t.view_mut::<F>()?)).with_points(points.vectors_mut()?);
        let hits = hits.with_normals(normals.vectors_mut()?).with_triangles(triangles.view_mut()?);
        terrain.views().cast(segments(&starts, &aims, are_rays, radius)?, hits).map(drop)
    })
}

/// A byte for each.
#[pyfunction]
pub fn is_clear(py: Python, terrain: &Terrain, starts: In<3>, ends: In<3>, radius: f32) -> PyResult<Vec<u8>> {
    detached(py, || {
        let mut are_clear = vec![false; starts.len()];
        terrain.views().lines_of_sight(segments(&starts, &ends, false, radius)?, &mut are_clear)?;
        Ok(are_clear.into_iter().map(u8::from).collect())
    })
}

#[derive(FromPyObject)]
pub struct Rule {
    response: String,
    restitution: f32,
    friction: f32,
    radius: f32,
    water: Option<f32>,
    open_underside: bool,
}

#[pyfunction]
pub fn collide(
    py: Python,
    terrain: &Terrain,
    previous: In<3>,
    mut positions: Out<3>,
    mut impacts: Out<1>,
    mut velocities: Option<Out<3>>,
    rule: Rule,
) -> PyResult<()> {
    let collision = match &*rule.response {
        "stick" => Collision::stick(),
        "report" => Collision::report(),
        _ => Collision::bounce(rule.restitution),
    };
    let collision = rule
        .water
        .into_iter()
        .fold(collision.with_friction(rule.friction).with_radius(rule.radius), Collision::with_water);
    let collision = if rule.open_underside { collision.with_open_underside() } else { collision };
    detached(py, || {
        let particles =
            Particles::new(previous.vectors()?, positions.vectors_mut()?).with_impacts(impacts.view_mut()?);
        let velocities = velocities.as_mut().map(Out::vectors_mut).transpose()?;
        terrain
            .views()
            .collide(velocities.into_iter().fold(particles, Particles::with_velocities), collision)
            .map(drop)
    })
}
