//! The plain answer to a drop.

use std::fmt;

/// The ground under one point: a finite height, or the reason why there is none.
///
/// It is four bytes, the same on the CPU and the GPU: an `f32`, or a NaN whose payload names the [`Miss`].
/// Two are equal when their bits are. The default is a miss, so a slot that was never written does not read as
/// sea level.
#[derive(Clone, Copy, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Height(u32);

/// Why there is no ground under a point.
///
/// Its number is its status in [WGSL](crate::wgsl). As a [`Height`], its bits are `0x7fc0_0000` plus that number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Miss {
    /// The point is beyond the terrain's border.
    Outside = 1,
    /// Every triangle at the point has been removed.
    Hole = 2,
    /// There is ground at this place, but none low enough for the query.
    NothingBelow = 3,
    /// A coordinate is NaN or infinite.
    NonFinite = 4,
    /// The search was too long for a shader. Only an answer that the CPU does not wait for can be this.
    Unfinished = 7,
}

/// Which normal a query returns. Slope jumps at every edge, so the two are different answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Normals {
    /// The normal of the triangle under the point: what a collision feels.
    #[default]
    Face,
    /// The normal of the slope blended from the triangle's corners: continuous across edges.
    Smooth,
}

impl Height {
    /// The height, or the reason for the miss.
    #[inline]
    pub fn get(self) -> Result<f32, Miss> {
        let height = f32::from_bits(self.0);
        if height.is_finite() {
            return Ok(height);
        }
        let named = [Miss::Outside, Miss::Hole, Miss::NothingBelow, Miss::Unfinished]
            .into_iter()
            .find(|miss| miss.bits() == self.0);
        Err(named.unwrap_or(Miss::NonFinite))
    }

    /// The four bytes, as a shader writes them.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The answer that a shader wrote as `bits`.
    #[inline]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

impl Miss {
    /// A quiet NaN with this miss as its payload.
    pub(crate) const fn bits(self) -> u32 {
        0x7fc0_0000 | self as u32
    }
}

impl From<Miss> for Height {
    fn from(miss: Miss) -> Self {
        Self(miss.bits())
    }
}

impl Default for Height {
    fn default() -> Self {
        Miss::Outside.into()
    }
}

impl fmt::Debug for Height {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get() {
            Ok(height) => height.fmt(f),
            Err(miss) => miss.fmt(f),
        }
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Outside => "outside",
            Self::Hole => "hole",
            Self::NothingBelow => "nothing-below",
            Self::NonFinite => "non-finite",
            Self::Unfinished => "unfinished",
        })
    }
}

impl std::error::Error for Miss {}
