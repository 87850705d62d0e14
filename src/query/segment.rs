//! The path of a cast.

/// The path of a cast: a segment or a ray, travelled by a point or a sphere.
///
/// It is eight words, the same on the CPU and the GPU: the start, the radius, the end or direction, and 1 for a ray.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Segment {
    pub(crate) start: [f32; 3],
    pub(crate) radius: f32,
    /// The end, or a ray's direction.
    pub(crate) aim: [f32; 3],
    is_ray: u32,
}

impl Segment {
    /// From `start`, where t is 0, to `end`, where it is 1.
    #[inline]
    pub fn new(start: impl Into<[f32; 3]>, end: impl Into<[f32; 3]>) -> Self {
        Self { start: start.into(), radius: 0.0, aim: end.into(), is_ray: 0 }
    }

    /// From `start` without end. t counts lengths of `direction`, whose coordinates under 2⁻⁶⁰ count as 0.
    #[inline]
    pub fn ray(start: impl Into<[f32; 3]>, direction: impl Into<[f32; 3]>) -> Self {
        Self { is_ray: 1, ..Self::new(start, direction) }
    }

    /// Sweeps a sphere whose centre takes this path.
    #[inline]
    #[must_use]
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    #[inline]
    pub(crate) fn is_ray(&self) -> bool {
        self.is_ray != 0
    }
}
