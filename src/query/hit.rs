//! The detailed answers: a [`Contact`] for a drop, a [`Hit`] for a cast.

use std::fmt;

use crate::query::{Height, Miss};

/// The ground under one position, with the triangle that answers for it.
///
/// It is eight words, the same on the CPU and the GPU: the height, the normal, the weights and the triangle. Two are
/// equal when their bits are.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Contact {
    pub(crate) height: Height,
    pub(crate) normal: [f32; 3],
    pub(crate) weights: [f32; 3],
    pub(crate) triangle: u32,
}

impl Contact {
    /// The height, or the reason why there is none.
    #[inline]
    pub const fn height(&self) -> Height {
        self.height
    }

    /// The unit normal, which points up however the triangle is wound. Zero for a miss.
    #[inline]
    pub const fn normal(&self) -> [f32; 3] {
        self.normal
    }

    /// The triangle that is touched: see [`Ground::triangle`](crate::Ground::triangle).
    #[inline]
    pub fn triangle(&self) -> Option<u32> {
        self.height.get().is_ok().then_some(self.triangle)
    }

    /// The barycentric weights of the touched point, for the triangle's corners in order. Zero for a miss.
    #[inline]
    pub const fn weights(&self) -> [f32; 3] {
        self.weights
    }
}

impl From<Miss> for Contact {
    #[inline]
    fn from(miss: Miss) -> Self {
        Self { height: miss.into(), ..bytemuck::Zeroable::zeroed() }
    }
}

impl Default for Contact {
    fn default() -> Self {
        Miss::Outside.into()
    }
}

impl fmt::Debug for Contact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.triangle().is_none() {
            return self.height.fmt(f);
        }
        f.debug_struct("Contact")
            .field("height", &self.height)
            .field("normal", &self.normal)
            .field("weights", &self.weights)
            .field("triangle", &self.triangle)
            .finish()
    }
}

/// The answer to one cast: an [`Impact`], or the reason why there is none.
///
/// It is eight words, the same on the CPU and the GPU: the point, t, the normal and the triangle. Without an impact,
/// t is a NaN whose payload names the [`NoHit`] and the rest is zero. Two are equal when their bits are.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Hit {
    pub(crate) point: [f32; 3],
    t: f32,
    normal: [f32; 3],
    triangle: u32,
}

/// The first contact of a cast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// How far along: from 0 to 1 on a segment, and in lengths of its direction on a ray.
    pub t: f32,
    /// Where the point, or the sphere's centre, is then.
    pub point: [f32; 3],
    /// The triangle's own unit normal, from whichever side it is hit. For a sphere it points at the centre.
    pub normal: [f32; 3],
    /// See [`Ground::triangle`](crate::Ground::triangle).
    pub triangle: u32,
}

/// Why a cast has no impact. It is numbered, and stored in t, as a [`Miss`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoHit {
    /// A coordinate is NaN or infinite, the radius is out of range, or the path comes in from beyond ±2³².
    NonFinite = 4,
    /// Nothing is in the way.
    Clear = 5,
    /// There is ground above the start and none at or below it, or the sphere starts in overlap with the ground.
    StartsInside = 6,
    /// As [`Miss::Unfinished`].
    Unfinished = 7,
}

impl Hit {
    /// The impact, or the reason why there is none.
    #[inline]
    pub fn get(self) -> Result<Impact, NoHit> {
        let Self { point, t, normal, triangle } = self;
        if t.is_finite() {
            return Ok(Impact { t, point, normal, triangle });
        }
        let named = [NoHit::Clear, NoHit::StartsInside, NoHit::Unfinished]
            .into_iter()
            .find(|why| why.bits() == t.to_bits());
        Err(named.unwrap_or(NoHit::NonFinite))
    }
}

impl NoHit {
    /// A quiet NaN with this reason as its payload.
    pub(crate) const fn bits(self) -> u32 {
        0x7fc0_0000 | self as u32
    }
}

impl From<NoHit> for Hit {
    #[inline]
    fn from(why: NoHit) -> Self {
        Self { t: f32::from_bits(why.bits()), ..bytemuck::Zeroable::zeroed() }
    }
}

impl From<Impact> for Hit {
    #[inline]
    fn from(Impact { t, point, normal, triangle }: Impact) -> Self {
        Self { point, t, normal, triangle }
    }
}

impl Default for Hit {
    fn default() -> Self {
        NoHit::Clear.into()
    }
}

impl fmt::Debug for Hit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get() {
            Ok(impact) => impact.fmt(f),
            Err(why) => why.fmt(f),
        }
    }
}

impl fmt::Display for NoHit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NonFinite => "non-finite",
            Self::Clear => "clear",
            Self::StartsInside => "starts-inside",
            Self::Unfinished => "unfinished",
        })
    }
}

impl std::error::Error for NoHit {}

macro_rules! equal_by_bits {
    ($($type:ty),+) => {$(
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                bytemuck::bytes_of(self) == bytemuck::bytes_of(other)
            }
        }

        impl Eq for $type {}
    )+};
}

equal_by_bits!(Contact, Hit);
