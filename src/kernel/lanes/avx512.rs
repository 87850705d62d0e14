//! Sixteen lanes.

use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::{Ints, Kernel, Lanes, Mask};

#[target_feature(enable = "avx512f,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt")]
pub(super) fn run(kernel: impl Kernel) {
    kernel.run::<F32x16>();
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct F32x16(__m512);
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct U32x16(__m512i);

operators!(F32x16: Add add _mm512_add_ps, Sub sub _mm512_sub_ps, Mul mul _mm512_mul_ps, Div div _mm512_div_ps);
operators!(U32x16: Add add _mm512_add_epi32, Sub sub _mm512_sub_epi32, Mul mul _mm512_mullo_epi32);
operators!(U32x16: BitAnd bitand _mm512_and_si512, BitXor bitxor _mm512_xor_si512);
operators!(U32x16: Shl shl _mm512_sllv_epi32, Shr shr _mm512_srlv_epi32);

impl Lanes for F32x16 {
    const WIDTH: usize = 16;
    type Mask = __mmask16;
    type Int = U32x16;

    intrinsics! {
        fn splat(value: f32) -> Self { Self(_mm512_set1_ps(value)) }
        fn from_bits(bits: U32x16) -> Self { Self(_mm512_castsi512_ps(bits.0)) }
        fn to_bits(self) -> U32x16 { U32x16(_mm512_castps_si512(self.0)) }
        fn lt(self, other: Self) -> __mmask16 { _mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0) }
        fn le(self, other: Self) -> __mmask16 { _mm512_cmp_ps_mask::<_CMP_LE_OQ>(self.0, other.0) }
        fn eq(self, other: Self) -> __mmask16 { _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(self.0, other.0) }
        fn has(bits: U32x16, wanted: u32) -> __mmask16 { _mm512_test_epi32_mask(bits.0, U32x16::splat(wanted).0) }
        fn select(mask: __mmask16, yes: Self, no: Self) -> Self { Self(_mm512_mask_blend_ps(mask, no.0, yes.0)) }
        fn min(self, other: Self) -> Self { Self(_mm512_min_ps(self.0, other.0)) }
        fn max(self, other: Self) -> Self { Self(_mm512_max_ps(self.0, other.0)) }
        fn abs(self) -> Self { Self(_mm512_abs_ps(self.0)) }
        fn sqrt(self) -> Self { Self(_mm512_sqrt_ps(self.0)) }
        fn floor(self) -> Self { Self(_mm512_roundscale_ps::<_MM_FROUND_FLOOR>(self.0)) }
        fn product_error(self, other: Self, product: Self) -> Self { Self(_mm512_fmsub_ps(self.0, other.0, product.0)) }
        // As integers, the compiler does not turn the comparison round and then invert its mask.
        fn zeroed_under(self, least: f32) -> Self {
            Self(_mm512_maskz_mov_ps(_mm512_cmpge_epi32_mask(self.abs().to_bits().0, U32x16::splat(least.to_bits()).0), self.0))
        }
        fn compress(words: U32x16, bits: u32, to: &mut [u32]) -> () { U32x16(_mm512_maskz_compress_epi32(bits as u16, words.0)).store(to) }

        fn load_quads(quad: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
            let (a, b, c, d) = (every_fourth(&quad, 0), every_fourth(&quad, 1), every_fourth(&quad, 2), every_fourth(&quad, 3));
            let (xy, more_xy) = (_mm512_shuffle_ps::<0b01_00_01_00>(a, b), _mm512_shuffle_ps::<0b01_00_01_00>(c, d));
            let (zw, more_zw) = (_mm512_shuffle_ps::<0b11_10_11_10>(a, b), _mm512_shuffle_ps::<0b11_10_11_10>(c, d));
            [
                Self(_mm512_shuffle_ps::<0b10_00_10_00>(xy, more_xy)),
                Self(_mm512_shuffle_ps::<0b11_01_11_01>(xy, more_xy)),
                Self(_mm512_shuffle_ps::<0b10_00_10_00>(zw, more_zw)),
                Self(_mm512_shuffle_ps::<0b11_01_11_01>(zw, more_zw)),
            ]
        }
    }

    #[inline(always)]
    fn load(from: &[f32]) -> Self {
        Self(must_cast(from.as_chunks::<16>().0[0]))
    }

    #[inline(always)]
    fn store(self, to: &mut [f32]) {
        to[..16].copy_from_slice(&must_cast::<_, [f32; 16]>(self.0));
    }

    #[inline(always)]
    fn load_triples(from: &[[f32; 3]]) -> [Self; 3] {
        let words = must_cast(from.as_chunks::<16>().0[0]);
        [
            from_three(words, const { places(3, 0) }),
            from_three(words, const { places(3, 1) }),
            from_three(words, const { places(3, 2) }),
        ]
    }

    #[inline(always)]
    fn store_triples(triples: [Self; 3], to: &mut [[f32; 3]]) {
        let words = [
            from_three(triples, const { places(16, 0) }),
            from_three(triples, const { places(16, 21) }),
            from_three(triples, const { places(16, 42) }),
        ];
        to.as_chunks_mut::<16>().0[0] = must_cast(words);
    }

    #[inline(always)]
    fn load_pairs(from: &[[f32; 2]]) -> [Self; 2] {
        let (halves, _) = from[..16].as_chunks::<8>();
        unzip(must_cast(halves[0]), must_cast(halves[1]))
    }
}

/// Transposing 48 words multiplies each one's place by the length of a row, modulo 47.
const fn places(row: u32, first: u32) -> [u32; 16] {
    let (mut places, mut lane) = ([0; 16], 0);
    while lane < 16 {
        places[lane] = (first + row * lane as u32 + 46) % 47 + 1;
        lane += 1;
    }
    if first == 0 {
        places[0] = 0;
    }
    places
}

#[inline(always)]
fn from_three([a, b, c]: [F32x16; 3], places: [u32; 16]) -> F32x16 {
    let places = U32x16(must_cast(places));
    // SAFETY: see the module's comment.
    F32x16(unsafe {
        _mm512_mask_permutexvar_ps(
            _mm512_permutex2var_ps(a.0, places.0, b.0),
            F32x16::has(places, 32),
            places.0,
            c.0,
        )
    })
}

#[inline(always)]
fn every_fourth(quad: &impl Fn(usize) -> [f32; 4], first: usize) -> __m512 {
    // SAFETY: see the module's comment.
    unsafe {
        let one = _mm512_castps128_ps512(must_cast(quad(first)));
        let two = _mm512_insertf32x4::<1>(one, must_cast(quad(first + 4)));
        let three = _mm512_insertf32x4::<2>(two, must_cast(quad(first + 8)));
        _mm512_insertf32x4::<3>(three, must_cast(quad(first + 12)))
    }
}

#[inline(always)]
fn unzip(low: __m512, high: __m512) -> [F32x16; 2] {
    let even = U32x16(must_cast([0u32, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30]));
    let odd = even + U32x16::splat(1);
    // SAFETY: see the module's comment.
    unsafe {
        [F32x16(_mm512_permutex2var_ps(low, even.0, high)), F32x16(_mm512_permutex2var_ps(low, odd.0, high))]
    }
}

impl Ints for U32x16 {
    intrinsics! {
        fn splat(value: u32) -> Self { Self(_mm512_set1_epi32(value as i32)) }
        fn min(self, other: Self) -> Self { Self(_mm512_min_epu32(self.0, other.0)) }
    }
}

impl Mask for __mmask16 {
    #[inline(always)]
    fn splat(value: bool) -> Self {
        if value { Self::MAX } else { 0 }
    }

    #[inline(always)]
    fn bits(self) -> u32 {
        self.into()
    }
}
