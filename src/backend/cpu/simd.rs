//! A [`Vector`] for each instruction set, and the choice among them at run time.
//!
//! All of the crate's `unsafe` is here, and so are the unchecked reads and the hints about memory.

#![expect(unsafe_code, reason = "a lane has no room to carry the proof that the processor can run it")]

use std::mem::MaybeUninit;
use std::ops::{Add, Div, Index, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f64x2};

use super::vector::{Shuffles, Vector, WithVector, by_column};
use crate::math::Lane;

/// A place in a patch of 32-byte records. It is checked once, and kept in bytes: fetching is most of a constraint's cost.
#[derive(Clone, Copy)]
pub struct Place(u16);

/// A patch's places, and a spare one for lanes that have nothing to do.
pub const PLACES: usize = 513;

impl Default for Place {
    fn default() -> Self {
        Self::new(PLACES as u16 - 1)
    }
}

impl Place {
    pub fn new(place: u16) -> Self {
        assert!(usize::from(place) < PLACES, "a patch has no place {place}");
        Self(place * 32)
    }

    #[inline(always)]
    pub fn of<T>(self, records: &[T; PLACES]) -> &T {
        const { assert!(size_of::<T>() == 32) };
        // SAFETY: this is the offset of one of the records.
        unsafe { &*records.as_ptr().byte_add(self.0.into()) }
    }

    #[inline(always)]
    pub fn of_mut<T>(self, records: &mut [T; PLACES]) -> &mut T {
        const { assert!(size_of::<T>() == 32) };
        // SAFETY: as above.
        unsafe { &mut *records.as_mut_ptr().byte_add(self.0.into()) }
    }
}

/// Asks for the cache line at any address, ahead of its use.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch reads nothing and never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::without_provenance(address));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Asks for huge pages under memory that is yet to be touched. A sweep over it then waits less for its addresses.
pub fn prefer_huge_pages<T>(room: &mut [MaybeUninit<T>]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = room.as_mut_ptr();
        let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
        if let Some(length @ HUGE_PAGE..) = size_of_val(room).checked_sub(skipped) {
            let advice = rustix::mm::Advice::LinuxHugepage;
            // SAFETY: these pages are within `room`, and the advice changes no byte. A refusal costs only speed.
            let _ =
                unsafe { rustix::mm::madvise(start.byte_add(skipped).cast(), length / HUGE_PAGE * HUGE_PAGE, advice) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = room;
}

/// One that this processor has. The types below are private, and only [`InstructionSet::choose`] hands them out.
#[derive(Clone, Copy)]
pub struct InstructionSet(Width);

#[derive(Clone, Copy)]
enum Width {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl InstructionSet {
    /// The narrowest first.
    pub fn all() -> impl Iterator<Item = Self> {
        let widths = [
            Some(Width::Baseline),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::new().as_avx2().map(|_| Width::Avx2),
            #[cfg(target_arch = "x86_64")]
            x86::has_avx512().then_some(Width::Avx512),
        ];
        widths.into_iter().flatten().map(Self)
    }

    pub fn widest() -> Self {
        Self::all().last().expect("every processor has the baseline")
    }

    pub fn choose<W: WithVector>(self, work: W) -> W::Output {
        match self.0 {
            Width::Baseline => work.with::<Baseline>(),
            #[cfg(target_arch = "x86_64")]
            Width::Avx2 => work.with::<x86::Avx2>(),
            #[cfg(target_arch = "x86_64")]
            Width::Avx512 => work.with::<x86::Avx512>(),
        }
    }
}

/// A vector in memory makes the compiler align the frame. Otherwise its spills straddle cache lines.
#[inline(always)]
fn align_frame<L>() {
    std::hint::black_box(&mut MaybeUninit::<L>::uninit());
}

/// An unchecked read trusts this, so it is private.
trait Truncate: Vector {
    /// Each lane, rounded towards zero.
    fn truncate(self) -> impl Index<usize, Output = i32>;
}

#[inline(always)]
fn fetch_rows<L: Truncate, const N: usize>(table: &[[f32; N]], index: L) -> [L; N] {
    // Up to 2²⁴, every index is an f32.
    let last = table.len().checked_sub(1).expect("a table has a row").min(1 << 24);
    let indices = L::zero().max(index).min(L::splat(last as f64)).truncate();
    // SAFETY: each has just been held to the table. NaN is not more than zero, and so became zero.
    by_column(
        #[inline(always)]
        |lane| unsafe { table.get_unchecked(indices[lane] as u32 as usize) },
    )
}

macro_rules! operators {
    ($name:ident, |$a:ident, $b:ident| $($operator:ident $method:ident $result:expr),*) => {$(
        impl $operator for $name {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                Self($result)
            }
        }
    )*};
}

macro_rules! vector {
    ($name:ident, $label:literal, $raw:ident<$token:ty>, $proof:expr, |$whole:ident| $quads:expr) => {
        #[derive(Clone, Copy)]
        pub(super) struct $name($raw<$token>);

        impl $name {
            #[inline(always)]
            fn token() -> $token {
                $proof
            }
            #[inline(always)]
            fn quad(self, nth: usize) -> f32x4<$token> {
                let $whole = self.0;
                let quads = $quads;
                quads[nth]
            }
        }

        impl Truncate for $name {
            #[inline(always)]
            fn truncate(self) -> impl Index<usize, Output = i32> {
                self.0.to_int::<<$token as Simd>::i32s>().to_array()
            }
        }

        operators!($name, |a, b| Add add a + b, Sub sub a - b, Mul mul a * b, Div div a / b);

        impl Neg for $name {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }

        impl Lane for $name {
            type Mask = <$raw<$token> as SimdBase<$token>>::Mask;

            #[inline(always)]
            fn splat(value: f64) -> Self {
                Self($raw::splat(Self::token(), value as f32))
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                Self(self.0.sqrt())
            }
            #[inline(always)]
            fn abs(self) -> Self {
                Self(self.0.abs())
            }
            #[inline(always)]
            fn floor(self) -> Self {
                Self(self.0.floor())
            }
            #[inline(always)]
            fn fetch<const N: usize>(table: &[[f32; N]], index: Self) -> [Self; N] {
                fetch_rows(table, index)
            }
            #[inline(always)]
            fn less(self, other: Self) -> Self::Mask {
                self.0.simd_lt(other.0)
            }
            #[inline(always)]
            fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
                Self(mask.select(yes.0, no.0))
            }
            #[inline(always)]
            fn any(mask: Self::Mask) -> bool {
                mask.any_true()
            }
            // On x86 these instructions are exactly a comparison and a choice, NaN and all.
            #[cfg(target_arch = "x86_64")]
            #[inline(always)]
            fn min(self, other: Self) -> Self {
                Self(other.0.min(self.0))
            }
            #[cfg(target_arch = "x86_64")]
            #[inline(always)]
            fn max(self, other: Self) -> Self {
                Self(other.0.max(self.0))
            }
        }

        impl Vector for $name {
            const NAME: &str = $label;
            const WIDTH: usize = <$raw<$token>>::LEN;
            type Places = [Place; Self::WIDTH];

            #[inline(always)]
            fn run<R>(work: impl FnOnce() -> R) -> R {
                Self::token().vectorize(
                    #[inline(always)]
                    || {
                        align_frame::<Self>();
                        work()
                    },
                )
            }
            #[inline(always)]
            fn from_fn(lane: impl FnMut(usize) -> f32) -> Self {
                Self($raw::from_fn(Self::token(), lane))
            }
            #[inline(always)]
            fn lanes(&self) -> &[f32] {
                self.0.as_slice()
            }
            #[inline(always)]
            fn lanes_mut(&mut self) -> &mut [f32] {
                self.0.as_mut_slice()
            }
            #[inline(always)]
            fn store_quad(self, nth: usize, place: &mut [f32; 4]) {
                self.quad(nth).store_array(place);
            }
            #[inline(always)]
            fn load(numbers: &[f32]) -> Self {
                Self($raw::from_slice(Self::token(), &numbers[..Self::WIDTH]))
            }
            #[inline(always)]
            fn keep(self, mask: Self::Mask) -> (Self, usize) {
                (Self(self.0.compress(mask)), mask.to_bitmask().count_ones() as usize)
            }
        }
    };
}

// SAFETY: SSE2 is part of x86-64, and NEON of AArch64.
#[cfg(target_arch = "x86_64")]
vector!(Baseline, "SSE2", f32x4<fearless_simd::Sse2>, unsafe { fearless_simd::Sse2::assume_supported() }, |v| [v]);
#[cfg(target_arch = "aarch64")]
vector!(Baseline, "NEON", f32x4<fearless_simd::Neon>, unsafe { fearless_simd::Neon::assume_supported() }, |v| [v]);
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
vector!(Baseline, "no SIMD", f32x4<fearless_simd::Fallback>, fearless_simd::Fallback::new(), |v| [v]);

impl Shuffles for Baseline {
    #[inline(always)]
    fn from_quads<'a>(quad: impl Fn(usize) -> &'a [f32; 4]) -> Self {
        Self(f32x4::load_array_ref(Self::token(), quad(0)))
    }
    #[inline(always)]
    fn from_eights<'a>(eight: impl Fn(usize) -> &'a [f32; 8]) -> [Self; 2] {
        let (low, high) = eight(0).split_at(4);
        [Self(f32x4::from_slice(Self::token(), low)), Self(f32x4::from_slice(Self::token(), high))]
    }
    #[inline(always)]
    fn deal_quads(both: [Self; 2]) -> [Self; 2] {
        both
    }
    #[inline(always)]
    fn zip_lanes(Self(a): Self, Self(b): Self) -> [Self; 2] {
        [Self(a.zip_low(b)), Self(a.zip_high(b))]
    }
    #[inline(always)]
    fn zip_pairs(Self(a): Self, Self(b): Self) -> [Self; 2] {
        let (a, b): (f64x2<_>, f64x2<_>) = (a.bitcast(), b.bitcast());
        [Self(a.zip_low(b).bitcast()), Self(a.zip_high(b).bitcast())]
    }
}

// SAFETY, throughout: `InstructionSet::choose` names each of these types only once it knows that the processor has it.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use fearless_simd::{f32x8, x86 as token};

    use super::*;

    vector!(Avx2, "AVX2", f32x8<token::Avx2>, unsafe { token::Avx2::assume_supported() }, |v| [
        v.split().0,
        v.split().1
    ]);

    /// Two instructions, each on the same two vectors.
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
        fn from_eights<'a>(eight: impl Fn(usize) -> &'a [f32; 8]) -> [Self; 2] {
            [Self(f32x8::load_array_ref(Self::token(), eight(0))), Self(f32x8::load_array_ref(Self::token(), eight(1)))]
        }
        #[inline(always)]
        fn deal_quads([a, b]: [Self; 2]) -> [Self; 2] {
            both!(a, b, _mm256_permute2f128_ps::<0x20>, _mm256_permute2f128_ps::<0x31>)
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

    /// On the bare instructions, because fearless_simd's AVX-512 asks for Ice Lake's, and all of this is in Skylake's.
    #[derive(Clone, Copy)]
    pub(super) struct Avx512(__m512);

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

    impl Truncate for Avx512 {
        #[inline(always)]
        fn truncate(self) -> impl Index<usize, Output = i32> {
            unsafe { transmute::<__m512i, [i32; 16]>(_mm512_cvttps_epi32(self.0)) }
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
        fn load(numbers: &[f32]) -> Self {
            Self(unsafe { _mm512_loadu_ps(numbers[..Self::WIDTH].as_ptr()) })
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
        fn from_eights<'a>(eight: impl Fn(usize) -> &'a [f32; 8]) -> [Self; 2] {
            let [a, b, c, d] = [eight(0).as_ptr(), eight(1).as_ptr(), eight(2).as_ptr(), eight(3).as_ptr()];
            unsafe { [joined(_mm256_loadu_ps(a), _mm256_loadu_ps(b)), joined(_mm256_loadu_ps(c), _mm256_loadu_ps(d))] }
        }
        #[inline(always)]
        fn deal_quads([a, b]: [Self; 2]) -> [Self; 2] {
            both!(a, b, _mm512_shuffle_f32x4::<0x88>, _mm512_shuffle_f32x4::<0xdd>)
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
}
