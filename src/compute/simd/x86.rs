//! The [`Vector`] types for AVX2 and AVX-512.

#![expect(clippy::needless_range_loop, reason = "hot loops must unroll, and iterator adaptors are not always inlined")]

// SAFETY, throughout: `InstructionSet::choose` names each of these types only once it knows that the processor has it.

use std::arch::x86_64::*;
use std::mem::transmute;

use fearless_simd::{f32x8, x86 as token};

use super::*;

vector!(Avx2, "AVX2", f32x8<token::Avx2>, unsafe { token::Avx2::assume_supported() }, |v| [v.split().0, v.split().1]);

/// Applies each instruction to the same two vectors, and returns an array of the results.
macro_rules! both {
    ($a:expr, $b:expr, $($instruction:expr),*) => {
        [$(Self::from(unsafe { $instruction($a.0.into(), $b.0.into()) })),*]
    };
}

impl From<__m256> for Avx2 {
    #[inline(always)]
    fn from(register: __m256) -> Self {
        Self(register.simd_into(Self::token()))
    }
}

#[inline(always)]
fn two(low: &[f32; 4], high: &[f32; 4]) -> __m256 {
    unsafe { _mm256_loadu2_m128(high.as_ptr(), low.as_ptr()) }
}

impl Shuffles for Avx2 {
    #[inline(always)]
    fn from_quads<'a>(quad: impl Fn(usize) -> &'a [f32; 4]) -> Self {
        two(quad(0), quad(1)).into()
    }
    #[inline(always)]
    fn load_eights<'a>(eight: impl Fn(usize) -> &'a [f32; 8]) -> [Self; 2] {
        [Self::load(eight(0)), Self::load(eight(1))]
    }
    // This needs one shuffle across the register's halves, where the default needs two.
    #[inline(always)]
    fn add_halves([a, b]: [Self; 2]) -> Self {
        let [outer, inner] = both!(a, b, _mm256_blend_ps::<0xf0>, _mm256_permute2f128_ps::<0x21>);
        outer + inner
    }
    #[inline(always)]
    fn halves([low, high]: [Self; 2]) -> [Self; 2] {
        both!(low, high, _mm256_permute2f128_ps::<0x20>, _mm256_permute2f128_ps::<0x31>)
    }
    #[inline(always)]
    fn zip_lanes(a: Self, b: Self) -> [Self; 2] {
        both!(a, b, _mm256_unpacklo_ps, _mm256_unpackhi_ps)
    }
    #[inline(always)]
    fn zip_pairs(a: Self, b: Self) -> [Self; 2] {
        both!(a, b, _mm256_shuffle_ps::<0x44>, _mm256_shuffle_ps::<0xee>)
    }
}

/// Sixteen lanes, on raw intrinsics: fearless_simd's AVX-512 needs Ice Lake, while all that is used here is in Skylake.
#[derive(Clone, Copy)]
pub struct Avx512(__m512);

pub fn has_avx512() -> bool {
    fearless_simd::Level::new().as_avx2().is_some()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
}

impl From<__m512> for Avx512 {
    #[inline(always)]
    fn from(register: __m512) -> Self {
        Self(register)
    }
}

operators!(Avx512, |a, b|
    Add add unsafe { _mm512_add_ps(a, b) },
    Sub sub unsafe { _mm512_sub_ps(a, b) },
    Mul mul unsafe { _mm512_mul_ps(a, b) },
    Div div unsafe { _mm512_div_ps(a, b) }
);

impl Neg for Avx512 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(unsafe { _mm512_xor_ps(self.0, _mm512_set1_ps(-0.0)) })
    }
}

impl Lane for Avx512 {
    type Mask = __mmask16;

    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self(unsafe { _mm512_set1_ps(value as f32) })
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(unsafe { _mm512_sqrt_ps(self.0) })
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(unsafe { _mm512_abs_ps(self.0) })
    }
    #[inline(always)]
    fn floor(self) -> Self {
        Self(unsafe { _mm512_roundscale_ps::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>(self.0) })
    }
    #[inline(always)]
    fn fetch<const N: usize>(table: &[[f32; N]], index: Self) -> [Self; N] {
        fetch_rows(table, index)
    }
    #[inline(always)]
    fn less(self, other: Self) -> Self::Mask {
        unsafe { _mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0) }
    }
    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(unsafe { _mm512_mask_blend_ps(mask, no.0, yes.0) })
    }
    #[inline(always)]
    fn run<R>(work: impl FnOnce() -> R) -> R {
        #[inline]
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
            align_frame::<Avx512>();
            work()
        }
        unsafe { with_avx512(work) }
    }
    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        mask != 0
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(unsafe { _mm512_min_ps(other.0, self.0) })
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(unsafe { _mm512_max_ps(other.0, self.0) })
    }
}

impl Vector for Avx512 {
    const NAME: &str = "AVX-512";
    const WIDTH: usize = 16;
    type Places = [Place; Self::WIDTH];

    #[inline(always)]
    fn from_fn(mut lane: impl FnMut(usize) -> f32) -> Self {
        let mut lanes = [0.0; Self::WIDTH];
        for nth in 0..Self::WIDTH {
            lanes[nth] = lane(nth);
        }
        Self::load(&lanes)
    }
    #[inline(always)]
    fn lanes(&self) -> &[f32] {
        unsafe { transmute::<&__m512, &[f32; 16]>(&self.0) }
    }
    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f32] {
        unsafe { transmute::<&mut __m512, &mut [f32; 16]>(&mut self.0) }
    }
    #[inline(always)]
    fn store_quad(self, nth: usize, place: &mut [f32; 4]) {
        unsafe {
            let quads = [
                _mm512_extractf32x4_ps::<0>(self.0),
                _mm512_extractf32x4_ps::<1>(self.0),
                _mm512_extractf32x4_ps::<2>(self.0),
                _mm512_extractf32x4_ps::<3>(self.0),
            ];
            _mm_storeu_ps(place.as_mut_ptr(), quads[nth]);
        }
    }
    #[inline(always)]
    fn add_quad(self, nth: usize, place: &mut [f32; 4]) {
        let mut own = [0.0; 4];
        self.store_quad(nth, &mut own);
        place.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
    }
    #[inline(always)]
    fn load(numbers: &[f32]) -> Self {
        Self(unsafe { _mm512_loadu_ps(numbers[..Self::WIDTH].as_ptr()) })
    }
    #[inline(always)]
    fn truncate(self) -> impl AsRef<[i32]> {
        unsafe { transmute::<__m512i, [i32; 16]>(_mm512_cvttps_epi32(self.0)) }
    }
    #[inline(always)]
    fn bits(mask: Self::Mask) -> u32 {
        mask.into()
    }
    #[inline(always)]
    fn keep(self, mask: Self::Mask) -> (Self, usize) {
        (Self(unsafe { _mm512_maskz_compress_ps(mask, self.0) }), mask.count_ones() as usize)
    }
}

#[inline(always)]
fn joined(low: __m256, high: __m256) -> Avx512 {
    Avx512(unsafe { _mm512_insertf32x8::<1>(_mm512_castps256_ps512(low), high) })
}

impl Shuffles for Avx512 {
    #[inline(always)]
    fn from_quads<'a>(quad: impl Fn(usize) -> &'a [f32; 4]) -> Self {
        joined(two(quad(0), quad(1)), two(quad(2), quad(3)))
    }
    #[inline(always)]
    fn load_eights<'a>(eight: impl Fn(usize) -> &'a [f32; 8]) -> [Self; 2] {
        let [a, b, c, d] = [eight(0).as_ptr(), eight(1).as_ptr(), eight(2).as_ptr(), eight(3).as_ptr()];
        unsafe { [joined(_mm256_loadu_ps(a), _mm256_loadu_ps(b)), joined(_mm256_loadu_ps(c), _mm256_loadu_ps(d))] }
    }
    #[inline(always)]
    fn halves([low, high]: [Self; 2]) -> [Self; 2] {
        both!(low, high, _mm512_shuffle_f32x4::<0x88>, _mm512_shuffle_f32x4::<0xdd>)
    }
    #[inline(always)]
    fn zip_lanes(a: Self, b: Self) -> [Self; 2] {
        both!(a, b, _mm512_unpacklo_ps, _mm512_unpackhi_ps)
    }
    #[inline(always)]
    fn zip_pairs(a: Self, b: Self) -> [Self; 2] {
        both!(a, b, _mm512_shuffle_ps::<0x44>, _mm512_shuffle_ps::<0xee>)
    }
}
