//! What a particle last met in a step.

use std::fmt;

const GROUND: u32 = 1;
const WATER: u32 = 2;
const CRUSHED: u32 = 4;

/// A particle's last impact in one step, and whether it was crushed. The default is neither.
///
/// It is eight words, the same on the CPU and the GPU: flags, the triangle, the point and the normal. The flags are 1
/// for ground, 2 for water and 4 for crushed, and what does not apply is zero. Two are equal when their bits are.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Touch {
    flags: u32,
    triangle: u32,
    point: [f32; 3],
    normal: [f32; 3],
}

impl Touch {
    /// Where the particle's centre was at the impact, if there was one.
    #[inline]
    pub fn point(&self) -> Option<[f32; 3]> {
        (self.flags & (GROUND | WATER) != 0).then_some(self.point)
    }

    /// The unit normal there, which points at the particle.
    #[inline]
    pub fn normal(&self) -> Option<[f32; 3]> {
        self.point().map(|_| self.normal)
    }

    /// The triangle that it hit, unless that was water: see [`Ground::triangle`](crate::Ground::triangle).
    #[inline]
    pub fn triangle(&self) -> Option<u32> {
        (self.flags & GROUND != 0).then_some(self.triangle)
    }

    /// Whether it hit the [water](crate::Collision::with_water).
    #[inline]
    pub const fn is_water(&self) -> bool {
        self.flags & WATER != 0
    }

    /// Whether the ground left it no room. A sphere then overlaps the ground, and a point may be on either side.
    #[inline]
    pub const fn is_crushed(&self) -> bool {
        self.flags & CRUSHED != 0
    }

    pub(crate) const fn of_ground(point: [f32; 3], normal: [f32; 3], triangle: u32) -> Self {
        Self { flags: GROUND, triangle, point, normal }
    }

    pub(crate) const fn of_water(point: [f32; 3]) -> Self {
        Self { flags: WATER, triangle: 0, point, normal: [0.0, 1.0, 0.0] }
    }

    pub(crate) const fn crushed_if(self, is_crushed: bool) -> Self {
        Self { flags: self.flags | if is_crushed { CRUSHED } else { 0 }, ..self }
    }

    pub(crate) fn of_flags(flags: u32) -> Self {
        Self { flags, ..Self::default() }
    }
}

impl PartialEq for Touch {
    fn eq(&self, other: &Self) -> bool {
        bytemuck::bytes_of(self) == bytemuck::bytes_of(other)
    }
}

impl Eq for Touch {}

impl fmt::Debug for Touch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Touch")
            .field("point", &self.point())
            .field("normal", &self.normal())
            .field("triangle", &self.triangle())
            .field("is_water", &self.is_water())
            .field("is_crushed", &self.is_crushed())
            .finish()
    }
}
