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

    /// Where it starts.
    #[inline]
    pub const fn start(&self) -> [f32; 3] {
        self.start
    }

    /// Where it ends, unless it is a ray.
    #[inline]
    pub const fn end(&self) -> Option<[f32; 3]> {
        if self.is_ray() { None } else { Some(self.aim) }
    }

    /// How far it goes from t = 0 to t = 1: a ray's direction, or the end less the start.
    #[inline]
    pub fn direction(&self) -> [f32; 3] {
        self.end().map_or(self.aim, |end| [0, 1, 2].map(|axis| end[axis] - self.start[axis]))
    }

    /// The radius of the sphere that takes this path, or 0 for a point.
    #[inline]
    pub const fn radius(&self) -> f32 {
        self.radius
    }

    /// Whether it has no end.
    #[inline]
    pub const fn is_ray(&self) -> bool {
        self.is_ray != 0
    }
}
