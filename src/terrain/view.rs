//! Ask about your memory as it is: fields of your structs, an array for each axis, padded vectors, f64 and Z-up.
//!
//! [`Terrain::views`] has the batch calls of a [`Terrain`], for views in place of slices. They run on the CPU or the GPU
//! as the others do, and give the same bits.
//!
//! ```
//! use trueground::view::{Particles, Vectors, VectorsMut, View, fields};
//! use trueground::{Backend, Clamp, Collision, Heightfield, Terrain, Up};
//!
//! let terrain = Terrain::new(Heightfield::new([2.0; 4], [2, 2])?, &Backend::auto())?;
//!
//! // An array for each axis, in f64, with Z up.
//! let (mut x, mut y, mut z) = (vec![0.1f64], vec![0.7], vec![-5.0]);
//! terrain.views(Up::Z).clamp(VectorsMut::apart([&mut x, &mut y, &mut z]), Clamp::above(0.5))?;
//! assert_eq!([x[0], y[0], z[0]], [0.1, 0.7, 2.5]);
//!
//! // Fields of your own struct.
//! struct Spark { name: &'static str, last: [f32; 4], position: [f32; 4], velocity: [f32; 3] }
//! let (last, position) = ([0.3, 3.0, 0.6, 1.0], [0.3, 1.0, 0.6, 1.0]);
//! let mut sparks = [Spark { name: "ember", last, position, velocity: [0.0, -2.0, 0.0] }];
//! let (last, positions, velocities) = fields!(&mut sparks => Spark { last, position, velocity });
//! let particles =
//!     Particles::new(Vectors::new(last), VectorsMut::new(positions)).with_velocities(VectorsMut::new(velocities));
//! terrain.views(Up::Y).collide(particles, Collision::bounce(0.5))?;
//! assert_eq!(sparks[0].velocity, [0.0, 1.0, 0.0]);
//! # Ok::<(), trueground::Error>(())
//! ```
//!
//! # Coordinates
//!
//! | your positions | are |
//! | --- | --- |
//! | `f32`, Y up | local, as in every other call |
//! | `f32`, Z up | local, with y and z exchanged |
//! | `f64` | on the map: they go through the [`Anchor`](crate::Anchor), as in [`Ground::to_local`](crate::Ground::to_local) |
//!
//! On ground whose anchor has north up, the second horizontal axis points north in every call that is Z-up or has an
//! f64 position. Directions, velocities and normals turn with it, and are in local units. A Z-up file that is read with
//! its own axes has such an anchor, so its coordinates are yours.
//!
//! An f64 that a call does not move keeps every digit. One that it does move is as fine as the local f32.

use super::{Pending, Refiner, Terrain, check_room};
#[doc(inline)]
pub use crate::__fields as fields;
use crate::base::Result;
use crate::ground::Placed;
pub use crate::query::view::{
    Contacts, Hits, Particles, Scalar, Segments, Vectors, VectorsMut, View, ViewMut,
};
use crate::query::view::{Frame, Layout};
use crate::query::{
    Clamp, Collision, Column, Contact, Height, Hit, Map, Normals, Probe, Query, Question, Report, Turn, Up,
};

/// The batch calls of a [`Terrain`], for views.
///
/// Each fails as its namesake does, and if its views differ in length.
#[derive(Clone, Copy, Debug)]
pub struct Views<'t> {
    terrain: &'t Terrain,
    up: Up,
}

impl Terrain {
    /// The batch calls, for your memory and your axes: see [`view`](crate::view).
    pub fn views(&self, up: Up) -> Views<'_> {
        Views { terrain: self, up }
    }

    /// As [`set_positions`](Self::set_positions), from a view. The heights of f64 positions include a cage's elevation.
    ///
    /// # Errors
    /// As for [`set_positions`](Self::set_positions).
    pub fn set_positions_from(&mut self, up: Up, positions: Vectors<3>) -> Result<()> {
        let placed = self.placed;
        let mut layout = Layout::of_positions(positions, frame(up, &placed, positions.is_f64()))?;
        let column = Column::viewed(&mut layout);
        self.move_vertices(column.len().unwrap_or(0), positions.is_f64(), |to| column.pack_all(to))
    }

    /// A mesh that has moved is not refitted for this.
    pub(super) fn map(&self) -> &dyn Map {
        self.scene.get().map_or(&self.placed, |scene| &scene.ground)
    }
}

fn frame(up: Up, map: &dyn Map, is_f64: bool) -> Frame<'_> {
    Frame { turn: Turn::new(up, map, is_f64), map }
}

#[allow(clippy::missing_errors_doc)]
impl<'t> Views<'t> {
    /// As [`Terrain::heights`]. A point is its two horizontal coordinates, and a miss is NaN.
    pub fn heights<'a, S: Scalar>(
        self,
        points: Vectors<2>,
        heights: impl Into<ViewMut<'a, S>>,
    ) -> Result<Report> {
        let frame = self.frame(points.is_f64());
        let layouts = [Some(Layout::for_heights(heights.into(), frame)?), None];
        self.ask(Question::Heights { normals: None }, Layout::of_points(points, frame)?, layouts)
    }

    /// As [`Terrain::heights_and_normals`].
    pub fn heights_and_normals<'a, S: Scalar>(
        self,
        points: Vectors<2>,
        kind: Normals,
        heights: impl Into<ViewMut<'a, S>>,
        normals: VectorsMut<3>,
    ) -> Result<Report> {
        let frame = self.frame(points.is_f64());
        let layouts = [Layout::for_heights(heights.into(), frame)?, Layout::for_normals(normals, frame)?];
        self.ask(
            Question::Heights { normals: Some(kind) },
            Layout::of_points(points, frame)?,
            layouts.map(Some),
        )
    }

    /// As [`Terrain::floors`].
    pub fn floors<'a, S: Scalar>(
        self,
        positions: Vectors<3>,
        probe: Probe,
        heights: impl Into<ViewMut<'a, S>>,
    ) -> Result<Report> {
        let (frame, question) =
            (self.frame(positions.is_f64()), Question::Drop { probe: probe.checked()?, has_details: false });
        let layouts = [Some(Layout::for_heights(heights.into(), frame)?), None];
        self.ask(question, Layout::of_positions(positions, frame)?, layouts)
    }

    /// As [`Terrain::contacts`].
    pub fn contacts<'a>(
        self,
        positions: Vectors<3>,
        probe: Probe,
        contacts: impl Into<Contacts<'a>>,
    ) -> Result<Report> {
        let (frame, question) =
            (self.frame(positions.is_f64()), Question::Drop { probe: probe.checked()?, has_details: true });
        let contacts: Contacts = contacts.into();
        self.ask(question, Layout::of_positions(positions, frame)?, [Some(contacts.layout(frame)?), None])
    }

    /// As [`Terrain::clamp`]. Only the coordinate that points up is written.
    pub fn clamp(self, positions: VectorsMut<3>, rule: Clamp) -> Result<Report> {
        let (frame, rule) = (self.frame(positions.is_f64()), rule.checked()?);
        let [positions, heights] = Layout::for_clamp(positions, rule, frame)?;
        self.ask(Question::Drop { probe: rule.probe, has_details: false }, positions, [Some(heights), None])
    }

    /// As [`Terrain::cast`].
    pub fn cast<'a>(self, segments: impl Into<Segments<'a>>, hits: impl Into<Hits<'a>>) -> Result<Report> {
        let (segments, hits): (Segments, Hits) = (segments.into(), hits.into());
        let frame = self.frame(segments.is_f64() || hits.is_f64());
        self.ask(self.casting(&segments, true), segments.layout(frame)?, [Some(hits.layout(frame)?), None])
    }

    /// As [`Terrain::lines_of_sight`].
    pub fn lines_of_sight<'a>(
        self,
        segments: impl Into<Segments<'a>>,
        are_clear: impl Into<ViewMut<'a, bool>>,
    ) -> Result<Report> {
        let segments: Segments = segments.into();
        let frame = self.frame(segments.is_f64());
        let layouts = [Some(Layout::for_sightings(are_clear.into(), frame)?), None];
        self.ask(self.casting(&segments, false), segments.layout(frame)?, layouts)
    }

    /// As [`Terrain::collide_with`].
    pub fn collide<'a>(self, particles: impl Into<Particles<'a>>, rule: Collision) -> Result<Report> {
        let (particles, rule): (Particles, _) = (particles.into(), rule.checked()?);
        let frame = self.frame(particles.is_f64());
        let (particles, [touches, mut radii]) = particles.layouts(frame)?;
        radii.iter_mut().try_for_each(|radii| super::collide::check_radii(&Column::viewed(radii)))?;
        let question = Question::Collide { rule, has_radii: radii.is_some(), has_touches: touches.is_some() };
        self.ask(question, particles, [touches, radii])
    }

    /// As [`Terrain::submit_heights`].
    pub fn submit_heights(self, points: Vectors<2>) -> Result<Pending<Height>> {
        let frame = self.frame(points.is_f64());
        self.submit(Question::Heights { normals: None }, Layout::of_points(points, frame)?, frame)
    }

    /// As [`Terrain::submit_contacts`].
    pub fn submit_contacts(self, positions: Vectors<3>, probe: Probe) -> Result<Pending<Contact>> {
        let (frame, question) =
            (self.frame(positions.is_f64()), Question::Drop { probe: probe.checked()?, has_details: true });
        self.submit(question, Layout::of_positions(positions, frame)?, frame)
    }

    /// As [`Terrain::submit_cast`]. A hit's point is f32, and so is local.
    pub fn submit_cast<'a>(self, segments: impl Into<Segments<'a>>) -> Result<Pending<Hit>> {
        let segments: Segments = segments.into();
        let frame = self.frame(segments.is_f64());
        self.submit(self.casting(&segments, true), segments.layout(frame)?, frame)
    }

    fn frame(self, is_f64: bool) -> Frame<'t> {
        frame(self.up, self.terrain.map(), is_f64)
    }

    fn casting(self, segments: &Segments, has_details: bool) -> Question {
        self.terrain.casting(has_details, || segments.may_have_radii())
    }

    fn ask(self, question: Question, mut items: Layout, mut others: [Option<Layout>; 2]) -> Result<Report> {
        for other in others.iter().flatten() {
            items.check_length_of(other)?;
        }
        let [answers, beside] =
            others.each_mut().map(|layout| layout.as_mut().map_or(Column::none(), Column::viewed));
        self.terrain.answer(Query::new(question, [Column::viewed(&mut items), answers, beside]))
    }

    fn submit<A>(self, question: Question, mut items: Layout, frame: Frame) -> Result<Pending<A>>
    where
        A: bytemuck::Pod + Send + Sync + std::fmt::Debug,
    {
        self.terrain.submit(question, Column::viewed(&mut items), frame.turn)
    }
}

impl Refiner {
    /// As [`refine`](Self::refine), from a view into another. With room for normals, it is as [`limit`](Self::limit).
    ///
    /// f64 positions go through the cage's [anchor](crate::Cage::anchor) and [elevation](crate::Cage::elevation).
    ///
    /// # Errors
    /// As for [`refine`](Self::refine), or there is room for another count of vertices than the poses give.
    pub fn refine_into(
        &mut self,
        up: Up,
        poses: Vectors<3>,
        positions: VectorsMut<3>,
        normals: Option<VectorsMut<3>>,
    ) -> Result<Report> {
        let placed: Placed = self.placed();
        let frame = frame(up, &placed, poses.is_f64() || positions.is_f64());
        let (mut poses, mut positions) =
            (Layout::of_positions(poses, frame)?, Layout::for_positions(positions, frame)?);
        let mut normals = normals.map(|normals| Layout::for_normals(normals, frame)).transpose()?;
        self.take_with(poses.len(), |to| Column::viewed(&mut poses).pack_all(to))?;
        let count = poses.len() / self.plan.inputs * self.vertex_count();
        check_room(count, positions.len(), ["refined vertices", "positions"])?;
        normals
            .iter()
            .try_for_each(|normals| check_room(count, normals.len(), ["refined vertices", "normals"]))?;
        let surface = self.run(normals.is_some())?;
        for (layout, vectors) in [(&mut positions, surface.positions)]
            .into_iter()
            .chain(normals.as_mut().zip(Some(surface.normals)))
        {
            Column::viewed(layout).unpack(0..count, bytemuck::must_cast_slice(vectors), 3);
        }
        Ok(surface.report)
    }
}
