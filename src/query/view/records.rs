//! Where the parts of segments, particles and detailed answers lie.

use std::marker::PhantomData;

use super::layout::{Frame, Layout, Meaning, Source};
use super::vectors::Component;
use super::{Scalar, Vectors, VectorsMut, View, ViewMut};
use crate::base::Result;
use crate::query::{Contact, Hit, Particle, Segment, Touch};

type Vector = [Component; 3];

fn scalar<'a, S: Scalar>(view: impl Into<ViewMut<'a, S>>) -> Component {
    Component::of_scalar(view.into().into())
}

/// The words of a type that is nothing else.
fn words<'a, T: 'a, const N: usize>(view: impl Into<View<'a, T>>) -> [Component; N] {
    const { assert!(size_of::<T>() == 4 * N) };
    Component::of(view.into(), false).and_following()
}

fn is_f64(vectors: Option<Vector>) -> bool {
    vectors.is_some_and(|vectors| vectors[0].is_f64)
}

/// The paths of casts: see [`Segment`]. A view of whole segments converts to this.
#[derive(Clone, Copy, Debug)]
pub struct Segments<'a> {
    starts: Vector,
    aims: Vector,
    radii: Source,
    are_rays: Source,
    items: PhantomData<&'a [f32]>,
}

impl<'a> Segments<'a> {
    /// As [`Segment::new`].
    pub fn new(starts: Vectors<'a, 3>, ends: Vectors<'a, 3>) -> Self {
        let (starts, aims) = (starts.components, ends.components);
        Self { starts, aims, radii: Source::All(0), are_rays: Source::All(0), items: PhantomData }
    }

    /// As [`Segment::ray`].
    pub fn rays(starts: Vectors<'a, 3>, directions: Vectors<'a, 3>) -> Self {
        Self { are_rays: Source::All(1), ..Self::new(starts, directions) }
    }

    /// Sweeps a sphere of this radius along each.
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radii: Source::All(radius.to_bits()), ..self }
    }

    /// Sweeps a sphere of its own radius along each.
    #[must_use]
    pub fn with_radii<S: Scalar>(self, radii: impl Into<View<'a, S>>) -> Self {
        Self { radii: Source::Each(Component::of_scalar(radii.into())), ..self }
    }

    pub(crate) fn is_f64(&self) -> bool {
        is_f64(Some(self.starts)) || (matches!(self.are_rays, Source::All(0)) && is_f64(Some(self.aims)))
    }

    /// Radii of their own are not read for this.
    pub(crate) fn may_have_radii(&self) -> bool {
        !matches!(self.radii, Source::All(0))
    }

    pub(crate) fn layout(self, frame: Frame<'a>) -> Result<Layout<'a>> {
        let (name, meaning) = match self.are_rays {
            Source::All(1) => ("directions", Meaning::Direction),
            _ => ("ends", Meaning::Position),
        };
        Layout::new(8, frame)
            .with_vector(0, "starts", Meaning::Position, Some(self.starts))?
            .with_source(3, "radii", self.radii)?
            .with_vector(4, name, meaning, Some(self.aims))?
            .with_source(7, "segments", self.are_rays)
    }
}

impl<'a, V: Into<View<'a, Segment>>> From<V> for Segments<'a> {
    fn from(segments: V) -> Self {
        let [a, b, c, radii, d, e, f, are_rays] = words(segments);
        let [radii, are_rays] = [radii, are_rays].map(Source::Each);
        Self { starts: [a, b, c], aims: [d, e, f], radii, are_rays, items: PhantomData }
    }
}

/// Room for as much of each [`Hit`] as you want. A view of whole hits converts to this.
///
/// Without an impact, t is NaN and the rest is local zero.
#[derive(Debug)]
pub struct Hits<'a> {
    t: Component,
    points: Option<Vector>,
    normals: Option<Vector>,
    triangles: Option<Component>,
    items: PhantomData<&'a mut [f32]>,
}

impl<'a> Hits<'a> {
    /// How far along its path each impact is.
    pub fn new<S: Scalar>(t: impl Into<ViewMut<'a, S>>) -> Self {
        Self { t: scalar(t), points: None, normals: None, triangles: None, items: PhantomData }
    }

    /// Where it is.
    #[must_use]
    pub fn with_points(self, points: VectorsMut<'a, 3>) -> Self {
        Self { points: Some(points.components), ..self }
    }

    /// The normal there.
    #[must_use]
    pub fn with_normals(self, normals: VectorsMut<'a, 3>) -> Self {
        Self { normals: Some(normals.components), ..self }
    }

    /// The triangle that is hit.
    #[must_use]
    pub fn with_triangles(self, triangles: impl Into<ViewMut<'a, u32>>) -> Self {
        Self { triangles: Some(words::<_, 1>(triangles.into())[0]), ..self }
    }

    pub(crate) fn is_f64(&self) -> bool {
        is_f64(self.points)
    }

    pub(crate) fn layout(self, frame: Frame<'a>) -> Result<Layout<'a>> {
        Layout::new(8, frame)
            .written_from(0)
            .with_vector(0, "points", Meaning::Position, self.points)?
            .with_number(3, "hits", Some(self.t))?
            .with_vector(4, "normals", Meaning::Direction, self.normals)?
            .with_number(7, "triangles", self.triangles)
    }
}

impl<'a, V: Into<ViewMut<'a, Hit>>> From<V> for Hits<'a> {
    fn from(hits: V) -> Self {
        let [a, b, c, t, d, e, f, triangles] = words(hits.into());
        let (points, normals) = (Some([a, b, c]), Some([d, e, f]));
        Self { t, points, normals, triangles: Some(triangles), items: PhantomData }
    }
}

/// Room for as much of each [`Contact`] as you want. A view of whole contacts converts to this.
///
/// At a miss, the height is NaN and the rest is zero.
#[derive(Debug)]
pub struct Contacts<'a> {
    heights: Component,
    normals: Option<Vector>,
    weights: Option<Vector>,
    triangles: Option<Component>,
    items: PhantomData<&'a mut [f32]>,
}

impl<'a> Contacts<'a> {
    /// The height at which each lands.
    pub fn new<S: Scalar>(heights: impl Into<ViewMut<'a, S>>) -> Self {
        Self { heights: scalar(heights), normals: None, weights: None, triangles: None, items: PhantomData }
    }

    /// The normal there.
    #[must_use]
    pub fn with_normals(self, normals: VectorsMut<'a, 3>) -> Self {
        Self { normals: Some(normals.components), ..self }
    }

    /// The barycentric weights of the touched point.
    #[must_use]
    pub fn with_weights(self, weights: VectorsMut<'a, 3>) -> Self {
        Self { weights: Some(weights.components), ..self }
    }

    /// The triangle that is touched.
    #[must_use]
    pub fn with_triangles(self, triangles: impl Into<ViewMut<'a, u32>>) -> Self {
        Self { triangles: Some(words::<_, 1>(triangles.into())[0]), ..self }
    }

    pub(crate) fn layout(self, frame: Frame<'a>) -> Result<Layout<'a>> {
        let layout = Layout::new(8, frame).written_from(0).with_number(0, "heights", Some(self.heights))?;
        let layout = layout.with_vector(1, "normals", Meaning::Direction, self.normals)?;
        let mut weights = (4..).zip(self.weights.into_iter().flatten());
        weights
            .try_fold(layout, |layout, (at, weight)| layout.with_number(at, "weights", Some(weight)))?
            .with_number(7, "triangles", self.triangles)
    }
}

impl<'a, V: Into<ViewMut<'a, Contact>>> From<V> for Contacts<'a> {
    fn from(contacts: V) -> Self {
        let [heights, a, b, c, d, e, f, triangles] = words(contacts.into());
        let (normals, weights) = (Some([a, b, c]), Some([d, e, f]));
        Self { heights, normals, weights, triangles: Some(triangles), items: PhantomData }
    }
}

/// Where the parts of your particles lie: see [`Particle`]. A view of whole particles converts to this.
#[derive(Debug)]
pub struct Particles<'a> {
    previous: Vector,
    positions: Vector,
    velocities: Option<Vector>,
    impacts: Option<Component>,
    radii: Option<Component>,
    touches: Option<[Component; 8]>,
    items: PhantomData<&'a mut [f32]>,
}

impl<'a> Particles<'a> {
    /// Where each was, and where it would be without the ground.
    pub fn new(previous: Vectors<'a, 3>, positions: VectorsMut<'a, 3>) -> Self {
        Self::at(previous.components, positions.components)
    }

    fn at(previous: Vector, positions: Vector) -> Self {
        Self {
            previous,
            positions,
            velocities: None,
            impacts: None,
            radii: None,
            touches: None,
            items: PhantomData,
        }
    }

    /// These are turned as the steps are.
    #[must_use]
    pub fn with_velocities(self, velocities: VectorsMut<'a, 3>) -> Self {
        Self { velocities: Some(velocities.components), ..self }
    }

    /// Room for how often each meets the ground.
    #[must_use]
    pub fn with_impacts(self, impacts: impl Into<ViewMut<'a, u32>>) -> Self {
        Self { impacts: Some(words::<_, 1>(impacts.into())[0]), ..self }
    }

    /// A radius for each, in place of the rule's.
    #[must_use]
    pub fn with_radii<S: Scalar>(self, radii: impl Into<View<'a, S>>) -> Self {
        Self { radii: Some(Component::of_scalar(radii.into())), ..self }
    }

    /// Room for what each meets.
    #[must_use]
    pub fn with_touches(self, touches: impl Into<ViewMut<'a, Touch>>) -> Self {
        Self { touches: Some(words(touches.into())), ..self }
    }

    pub(crate) fn is_f64(&self) -> bool {
        is_f64(Some(self.previous)) || is_f64(Some(self.positions))
    }

    /// Of the particles, their touches and their radii.
    pub(crate) fn layouts(self, frame: Frame<'a>) -> Result<(Layout<'a>, [Option<Layout<'a>>; 2])> {
        let particles = Layout::new(10, frame)
            .with_vector(0, "previous positions", Meaning::Position, Some(self.previous))?
            .with_vector(3, "positions", Meaning::Position, Some(self.positions))?
            .with_vector(6, "velocities", Meaning::Direction, self.velocities)?
            .with_number(9, "impacts", self.impacts)?;
        let touches = self.touches.map(|[flags, triangle, a, b, c, d, e, f]| {
            Layout::new(8, frame)
                .written_from(0)
                .with_number(0, "touches", Some(flags))?
                .with_number(1, "touches", Some(triangle))?
                .with_vector(2, "touches", Meaning::Position, Some([a, b, c]))?
                .with_vector(5, "touches", Meaning::Direction, Some([d, e, f]))
        });
        let radii = self.radii.map(|radii| Layout::new(1, frame).with_number(0, "radii", Some(radii)));
        Ok((particles.written_from(3), [touches.transpose()?, radii.transpose()?]))
    }
}

impl<'a, V: Into<ViewMut<'a, Particle>>> From<V> for Particles<'a> {
    fn from(particles: V) -> Self {
        let [a, b, c, d, e, f, g, h, i, impacts] = words(particles.into());
        Self { velocities: Some([g, h, i]), impacts: Some(impacts), ..Self::at([a, b, c], [d, e, f]) }
    }
}
