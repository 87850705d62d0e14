//! The small vector interface over which every kernel is written once.
//!
//! Each operation is one correctly rounded IEEE operation in every lane, so all widths give the same bits. All the
//! kernels' `unsafe` is in this folder. The vector types are private to it and reach a kernel only through
//! [`Isa::run`], after the CPU has been found to have their instructions: that is the safety argument for every
//! intrinsic that touches no memory.

#![allow(unsafe_code)]

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Shl, Shr, Sub};

/// Implements binary operators by intrinsics.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident $intrinsic:expr),+ $(,)?) => {$(
        impl std::ops::$trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: see the module's comment.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )+};
}

/// Implements methods whose bodies are intrinsics that touch no memory.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($(fn $name:ident($($parameters:tt)*) -> $output:ty $body:block)+) => {$(
        #[inline(always)]
        fn $name($($parameters)*) -> $output {
            // SAFETY: see the module's comment.
            unsafe { $body }
        }
    )+};
}

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod memory;
#[cfg(target_arch = "aarch64")]
mod neon;
mod point;
mod scalar;

pub(crate) use memory::{Records, Squares, lane_of, prefetch};
pub(crate) use point::{MAX_POINTS, Pack, Point, Points, unpack};

/// The most lanes that any vector has.
pub(crate) const MAX_WIDTH: usize = 16;

/// A bitonic sort of eight. In each round, a word is compared with the one whose place differs by these bits.
const SORTING_NETWORK: [usize; 6] = [1, 3, 1, 7, 2, 1];

/// A vector of f32.
pub(crate) trait Lanes:
    bytemuck::Pod + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const WIDTH: usize;
    type Mask: Mask;
    type Int: Ints;

    fn splat(value: f32) -> Self;
    fn from_bits(bits: Self::Int) -> Self;
    fn to_bits(self) -> Self::Int;

    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn eq(self, other: Self) -> Self::Mask;
    /// Whether any of the `wanted` bits is set.
    fn has(bits: Self::Int, wanted: u32) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Not for NaN, nor for zeros of different signs.
    fn min(self, other: Self) -> Self;
    /// Not for NaN, nor for zeros of different signs.
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn floor(self) -> Self;

    /// What rounding took from `product`, which is `self * other`. It is exact, so every way to get it agrees.
    fn product_error(self, other: Self, product: Self) -> Self;

    fn load(from: &[f32]) -> Self;
    fn store(self, to: &mut [f32]);
    /// Splits `WIDTH` pairs into their firsts and their seconds.
    fn load_pairs(from: &[[f32; 2]]) -> [Self; 2];

    /// Splits `WIDTH` triples likewise.
    #[inline(always)]
    fn load_triples(from: &[[f32; 3]]) -> [Self; 3] {
        let mut rows = [[0.0; MAX_WIDTH]; 3];
        for (lane, triple) in from[..Self::WIDTH].iter().enumerate() {
            [rows[0][lane], rows[1][lane], rows[2][lane]] = *triple;
        }
        [Self::load(&rows[0]), Self::load(&rows[1]), Self::load(&rows[2])]
    }

    /// The reverse.
    #[inline(always)]
    fn store_triples([x, y, z]: [Self; 3], to: &mut [[f32; 3]]) {
        for (lane, triple) in to[..Self::WIDTH].iter_mut().enumerate() {
            *triple = [x.lane(lane), y.lane(lane), z.lane(lane)];
        }
    }

    /// Splits four words for each lane into four vectors.
    #[inline(always)]
    fn load_quads(quad: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        let row = |k: usize| {
            Self::load(&std::array::from_fn::<_, MAX_WIDTH, _>(|lane| quad(lane % Self::WIDTH)[k]))
        };
        [row(0), row(1), row(2), row(3)]
    }

    /// Writes the lanes whose bits are set one after another. The rest of a vector's room may get anything.
    #[inline(always)]
    fn compress(words: Self::Int, bits: u32, to: &mut [u32]) {
        let mut count = 0;
        for (lane, &word) in words.lanes().iter().enumerate() {
            to[count] = word;
            count += (bits >> lane & 1) as usize;
        }
    }

    /// From the greatest to the least.
    #[inline(always)]
    fn sorted(mut row: [u32; 8]) -> [u32; 8] {
        for partner in SORTING_NETWORK {
            row = std::array::from_fn(|k| {
                if k < k ^ partner { row[k].max(row[k ^ partner]) } else { row[k].min(row[k ^ partner]) }
            });
        }
        row
    }

    /// For each of `places`, the word of the row that its lowest three bits name.
    #[inline(always)]
    fn picked(row: [u32; 8], places: [u32; 8]) -> [u32; 8] {
        places.map(|place| row[place as usize % 8])
    }

    /// `from[index]`. An index past the end is clamped.
    #[inline(always)]
    fn gather(from: &[f32], index: Self::Int) -> Self {
        memory::gather(from, index)
    }

    #[inline(always)]
    fn lane(self, lane: usize) -> f32 {
        f32::from_bits(self.to_bits().lane(lane))
    }

    /// 0, 1, 2 and so on.
    #[inline(always)]
    fn lane_numbers() -> Self::Int {
        Self::load(&std::array::from_fn::<_, MAX_WIDTH, _>(|lane| f32::from_bits(lane as u32))).to_bits()
    }

    /// The place of each word's lowest set bit. The word is not 0.
    #[inline(always)]
    fn lowest_bit(words: Self::Int) -> Self::Int {
        let lowest = words & (Self::Int::splat(0) - words);
        // It is the exponent of that bit as a float. Adding to 2²³ converts sixteen bits.
        let (low, high) = (
            (lowest & Self::Int::splat(0xffff)) + Self::Int::splat(0x4b00_0000),
            (lowest >> Self::Int::splat(16)) + Self::Int::splat(0x4b00_0000),
        );
        let (low, high) = (
            Self::from_bits(low) - Self::splat(8_388_608.0),
            Self::from_bits(high) - Self::splat(8_388_608.0),
        );
        ((low + high * Self::splat(65_536.0)).to_bits() >> Self::Int::splat(23)) - Self::Int::splat(127)
    }

    /// +0 where the mask is set.
    #[inline(always)]
    fn zeroed(self, mask: Self::Mask) -> Self {
        Self::select(mask, Self::splat(0.0), self)
    }

    /// +0 where the magnitude is under `least`.
    #[inline(always)]
    fn zeroed_under(self, least: f32) -> Self {
        self.zeroed(self.abs().lt(Self::splat(least)))
    }

    #[inline(always)]
    fn is_nan(self) -> Self::Mask {
        !self.eq(self)
    }

    #[inline(always)]
    fn is_finite(self) -> Self::Mask {
        self.abs().le(Self::splat(f32::MAX))
    }
}

/// A vector of u32. Arithmetic wraps.
pub(crate) trait Ints:
    bytemuck::Pod
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + BitXor<Output = Self>
    + Shl<Output = Self>
    + Shr<Output = Self>
{
    fn splat(value: u32) -> Self;
    fn min(self, other: Self) -> Self;

    #[inline(always)]
    fn load(from: &[u32]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::must_cast_slice(&from[..size_of::<Self>() / 4]))
    }

    #[inline(always)]
    fn store(self, to: &mut [u32]) {
        to[..size_of::<Self>() / 4].copy_from_slice(self.lanes());
    }

    #[inline(always)]
    fn lanes(&self) -> &[u32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    fn lane(self, lane: usize) -> u32 {
        self.lanes()[lane]
    }
}

/// A vector of bool.
pub(crate) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    fn splat(value: bool) -> Self;
    /// One bit for each lane, from the lowest.
    fn bits(self) -> u32;

    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }
}

/// Work that can run at any width. `run`, and all that it calls, must be `#[inline(always)]`: only code inlined into
/// [`Isa::run`] is compiled for the wider instructions.
pub(crate) trait Kernel {
    fn run<L: Lanes>(self);
}

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Isa(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Isa {
    pub const SCALAR: Self = Self(Level::Scalar);

    /// From the narrowest to the widest.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let has_avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        let levels = [
            (Level::Scalar, true),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, has_avx2),
            #[cfg(target_arch = "x86_64")]
            (
                Level::Avx512,
                has_avx2
                    && is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512dq")
                    && is_x86_feature_detected!("avx512vl"),
            ),
            #[cfg(target_arch = "aarch64")]
            (Level::Neon, std::arch::is_aarch64_feature_detected!("neon")),
        ];
        levels.into_iter().filter_map(|(level, present)| present.then_some(Self(level)))
    }

    pub fn widest() -> Self {
        Self::available().last().unwrap_or(Self::SCALAR)
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "AVX-512",
            #[cfg(target_arch = "aarch64")]
            Level::Neon => "NEON",
        }
    }

    pub fn run(self, kernel: impl Kernel) {
        match self.0 {
            Level::Scalar => kernel.run::<f32>(),
            // SAFETY: only `available` makes this level, and only when the CPU has it.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2::run(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { avx512::run(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "aarch64")]
            Level::Neon => unsafe { neon::run(kernel) },
        }
    }

    /// As [`run`](Self::run), with at most eight lanes.
    #[inline]
    pub fn run_narrow(self, kernel: impl Kernel) {
        match self.0 {
            Level::Scalar => run_scalar(kernel),
            // SAFETY: as in `run`.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2::run(kernel) },
            // SAFETY: as in `run`.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { avx2::run_with_avx512(kernel) },
            // SAFETY: as in `run`.
            #[cfg(target_arch = "aarch64")]
            Level::Neon => unsafe { neon::run(kernel) },
        }
    }
}

/// Kept out of line, as the wider instances are.
#[inline(never)]
fn run_scalar(kernel: impl Kernel) {
    kernel.run::<f32>();
}
