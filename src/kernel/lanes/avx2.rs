//! Eight lanes.

use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::{Ints, Kernel, Lanes, Mask};

#[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
pub(super) fn run(kernel: impl Kernel) {
    kernel.run::<F32x8>();
}

/// The same lanes, compiled with twice the registers and with masks.
#[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512dq,avx512vl")]
pub(super) fn run_with_avx512(kernel: impl Kernel) {
    kernel.run::<F32x8>();
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct F32x8(__m256);
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct U32x8(__m256i);
#[derive(Clone, Copy)]
struct Mask8(__m256);

operators!(F32x8: Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);
operators!(U32x8: Add add _mm256_add_epi32, Sub sub _mm256_sub_epi32, Mul mul _mm256_mullo_epi32);
operators!(U32x8: BitAnd bitand _mm256_and_si256, BitXor bitxor _mm256_xor_si256);
operators!(U32x8: Shl shl _mm256_sllv_epi32, Shr shr _mm256_srlv_epi32);
operators!(Mask8: BitAnd bitand _mm256_and_ps, BitOr bitor _mm256_or_ps, BitXor bitxor _mm256_xor_ps);

/// Shuffle controls that pick the even or the odd lanes of two vectors.
const EVEN: i32 = 0b10_00_10_00;
const ODD: i32 = 0b11_01_11_01;

impl Lanes for F32x8 {
    const WIDTH: usize = 8;
    type Mask = Mask8;
    type Int = U32x8;

    intrinsics! {
        fn splat(value: f32) -> Self { Self(_mm256_set1_ps(value)) }
        fn from_bits(bits: U32x8) -> Self { Self(_mm256_castsi256_ps(bits.0)) }
        fn to_bits(self) -> U32x8 { U32x8(_mm256_castps_si256(self.0)) }
        fn lt(self, other: Self) -> Mask8 { Mask8(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)) }
        fn le(self, other: Self) -> Mask8 { Mask8(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)) }
        fn eq(self, other: Self) -> Mask8 { Mask8(_mm256_cmp_ps::<_CMP_EQ_OQ>(self.0, other.0)) }
        fn has(bits: U32x8, wanted: u32) -> Mask8 {
            !Mask8(_mm256_castsi256_ps(_mm256_cmpeq_epi32((bits & U32x8::splat(wanted)).0, _mm256_setzero_si256())))
        }
        fn select(mask: Mask8, yes: Self, no: Self) -> Self { Self(_mm256_blendv_ps(no.0, yes.0, mask.0)) }
        fn zeroed(self, mask: Mask8) -> Self { Self(_mm256_andnot_ps(mask.0, self.0)) }
        fn min(self, other: Self) -> Self { Self(_mm256_min_ps(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm256_max_ps(self.0, other.0)) }
        fn abs(self) -> Self { Self(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0)) }
        fn sqrt(self) -> Self { Self(_mm256_sqrt_ps(self.0)) }
        fn floor(self) -> Self { Self(_mm256_floor_ps(self.0)) }
        fn product_error(self, other: Self, product: Self) -> Self { Self(_mm256_fmsub_ps(self.0, other.0, product.0)) }

        fn load_pairs(from: &[[f32; 2]]) -> [Self; 2] {
            let from = &from[..8];
            let two = |at: usize| must_cast::<_, __m128>([from[at], from[at + 1]]);
            unzip(_mm256_setr_m128(two(0), two(4)), _mm256_setr_m128(two(2), two(6)))
        }

        fn load_triples(from: &[[f32; 3]]) -> [Self; 3] {
            let quarters: [__m128; 6] = must_cast(from.as_chunks::<8>().0[0]);
            // In each half: x0 y0 z0 x1, y1 z1 x2 y2, and z2 x3 y3 z3.
            let a = _mm256_setr_m128(quarters[0], quarters[3]);
            let b = _mm256_setr_m128(quarters[1], quarters[4]);
            let c = _mm256_setr_m128(quarters[2], quarters[5]);
            let (xy, yz) = (_mm256_shuffle_ps::<0b10_01_11_10>(b, c), _mm256_shuffle_ps::<0b01_00_10_01>(a, b));
            [
                Self(_mm256_shuffle_ps::<0b10_00_11_00>(a, xy)),
                Self(_mm256_shuffle_ps::<0b11_01_10_00>(yz, xy)),
                Self(_mm256_shuffle_ps::<0b11_00_11_01>(yz, c)),
            ]
        }

        fn store_triples(triples: [Self; 3], to: &mut [[f32; 3]]) -> () {
            let [Self(x), Self(y), Self(z)] = triples;
            let (xy, yz, zx) = (_mm256_shuffle_ps::<EVEN>(x, y), _mm256_shuffle_ps::<ODD>(y, z), _mm256_shuffle_ps::<0b11_01_10_00>(z, x));
            let [a, b, c]: [[__m128; 2]; 3] =
                must_cast([_mm256_shuffle_ps::<EVEN>(xy, zx), _mm256_shuffle_ps::<0b11_01_10_00>(yz, xy), _mm256_shuffle_ps::<ODD>(zx, yz)]);
            to.as_chunks_mut::<8>().0[0] = must_cast([a[0], b[0], c[0], a[1], b[1], c[1]]);
        }

        fn load_quads(quad: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
            let a = _mm256_setr_m128(must_cast(quad(0)), must_cast(quad(4)));
            let b = _mm256_setr_m128(must_cast(quad(1)), must_cast(quad(5)));
            let c = _mm256_setr_m128(must_cast(quad(2)), must_cast(quad(6)));
            let d = _mm256_setr_m128(must_cast(quad(3)), must_cast(quad(7)));
            let ([x, y], [z, w]) = (
                unzip(_mm256_shuffle_ps::<0b01_00_01_00>(a, b), _mm256_shuffle_ps::<0b01_00_01_00>(c, d)),
                unzip(_mm256_shuffle_ps::<0b11_10_11_10>(a, b), _mm256_shuffle_ps::<0b11_10_11_10>(c, d)),
            );
            [x, y, z, w]
        }

        fn compress(words: U32x8, bits: u32, to: &mut [u32]) -> () {
            let places = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(SET_BITS[bits as usize % 256]));
            U32x8(_mm256_permutevar8x32_epi32(words.0, places)).store(to);
        }

        fn sorted(row: [u32; 8]) -> [u32; 8] {
            const NEIGHBOURS: i32 = 0b10_11_00_01;
            let mut row = must_cast(row);
            row = exchange::<0xaa>(row, _mm256_shuffle_epi32::<NEIGHBOURS>(row));
            row = exchange::<0xcc>(row, _mm256_shuffle_epi32::<0b00_01_10_11>(row));
            row = exchange::<0xaa>(row, _mm256_shuffle_epi32::<NEIGHBOURS>(row));
            row = exchange::<0xf0>(row, _mm256_permutevar8x32_epi32(row, must_cast([7, 6, 5, 4, 3, 2, 1, 0])));
            row = exchange::<0xcc>(row, _mm256_shuffle_epi32::<0b01_00_11_10>(row));
            must_cast(exchange::<0xaa>(row, _mm256_shuffle_epi32::<NEIGHBOURS>(row)))
        }

        fn picked(row: [u32; 8], places: [u32; 8]) -> [u32; 8] {
            must_cast(_mm256_permutevar8x32_epi32(must_cast(row), must_cast(places)))
        }
    }

    #[inline(always)]
    fn load(from: &[f32]) -> Self {
        Self(must_cast(from.as_chunks::<8>().0[0]))
    }

    #[inline(always)]
    fn store(self, to: &mut [f32]) {
        to[..8].copy_from_slice(&must_cast::<_, [f32; 8]>(self.0));
    }
}

/// Takes pairs in the order 0 1 4 5 and 2 3 6 7, because shuffles stay within each half of a vector.
#[inline(always)]
fn unzip(a: __m256, b: __m256) -> [F32x8; 2] {
    // SAFETY: see the module's comment.
    unsafe { [F32x8(_mm256_shuffle_ps::<EVEN>(a, b)), F32x8(_mm256_shuffle_ps::<ODD>(a, b))] }
}

/// The lesser of each pair in the lanes that `LESSER` marks, and the greater in the rest.
#[inline(always)]
fn exchange<const LESSER: i32>(a: __m256i, b: __m256i) -> __m256i {
    // SAFETY: see the module's comment.
    unsafe { _mm256_blend_epi32::<LESSER>(_mm256_max_epu32(a, b), _mm256_min_epu32(a, b)) }
}

/// For each byte, the places of its set bits, a byte each.
static SET_BITS: [i64; 256] = {
    let (mut table, mut byte) = ([0; 256], 1usize);
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as i64;
        byte += 1;
    }
    table
};

impl Ints for U32x8 {
    intrinsics! {
        fn splat(value: u32) -> Self { Self(_mm256_set1_epi32(value as i32)) }
        fn min(self, other: Self) -> Self { Self(_mm256_min_epu32(self.0, other.0)) }
    }
}

impl Mask for Mask8 {
    intrinsics! {
        fn splat(value: bool) -> Self { Self(_mm256_castsi256_ps(_mm256_set1_epi32(-i32::from(value)))) }
        fn bits(self) -> u32 { _mm256_movemask_ps(self.0) as u32 }
    }
}

impl std::ops::Not for Mask8 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(true)
    }
}
