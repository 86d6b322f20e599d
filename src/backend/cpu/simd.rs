//! A [`Lane`] for each instruction set, and the choice among them at run time. All of the crate's `unsafe` is here.

#![expect(unsafe_code, reason = "a lane has no room to carry the proof that the processor can run it")]

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x4, f64x2};

use crate::math::Lane;

/// The lanes of the widest vector.
pub const WIDEST: usize = 16;

/// Some f32s in one register. Four neighbouring lanes are a *quad*.
pub trait Vector: Lane + Shuffles + Send + Sync + 'static {
    const NAME: &str;
    const WIDTH: usize;
    /// One for each lane.
    type Places: Copy + Default + AsRef<[Place]> + AsMut<[Place]> + Send + Sync;

    /// Compiles `work` for the instruction set. That reaches only what is inlined, so mark it `#[inline(always)]`.
    fn run<R>(work: impl FnOnce() -> R) -> R;
    fn from_fn(lane: impl FnMut(usize) -> f32) -> Self;
    fn lanes(&self) -> &[f32];
    fn lanes_mut(&mut self) -> &mut [f32];
    fn store_quad(self, nth: usize, place: &mut [f32; 4]);
    /// The first numbers of a slice.
    fn load(numbers: &[f32]) -> Self;
    /// The lanes of the mask, moved to the front; and how many they are.
    fn keep(self, mask: Self::Mask) -> (Self, usize);
}

/// Moving numbers between lanes. Compilers make a poor job of this unless they are told the instructions.
pub trait Shuffles: Sized {
    fn from_quads<'a>(quad: impl Fn(usize) -> &'a [f32; 4]) -> Self;
    /// Two vectors' worth of numbers, eight at a time.
    fn from_eights<'a>(eight: impl Fn(usize) -> &'a [f32; 8]) -> [Self; 2];
    /// Of two vectors laid end to end, the even quads and the odd ones.
    fn deal_quads(both: [Self; 2]) -> [Self; 2];
    /// Within each quad, a₀b₀a₁b₁ and a₂b₂a₃b₃.
    fn zip_lanes(a: Self, b: Self) -> [Self; 2];
    /// Within each quad, a₀a₁b₀b₁ and a₂a₃b₂b₃.
    fn zip_pairs(a: Self, b: Self) -> [Self; 2];
}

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

/// Work that is written for any vector.
pub trait WithVector {
    type Output;
    fn with<L: Vector>(self) -> Self::Output;
}

/// One that this processor has. The types below are private, and only [`InstructionSet::choose`] hands them out.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "elsewhere there is only the baseline"))]
pub struct InstructionSet(Level);

impl InstructionSet {
    pub fn widest() -> Self {
        Self(Level::new())
    }

    #[cfg(test)]
    pub fn all() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let narrower = [Level::new().as_avx2().map(Level::Avx2), Level::new().as_sse2().map(Level::Sse2)];
        #[cfg(not(target_arch = "x86_64"))]
        let narrower = [None];
        narrower.into_iter().flatten().map(Self).chain([Self::widest()]).collect()
    }

    pub fn choose<W: WithVector>(self, work: W) -> W::Output {
        #[cfg(target_arch = "x86_64")]
        if self.0.as_avx512().is_some() {
            return work.with::<x86::Avx512>();
        } else if self.0.as_avx2().is_some() {
            return work.with::<x86::Avx2>();
        }
        work.with::<Baseline>()
    }
}

#[inline(always)]
fn by_column<'a, L: Vector, const N: usize>(row: impl Fn(usize) -> &'a [f32; N]) -> [L; N] {
    let mut columns = [L::zero(); N];
    if N == 4 {
        let mut rows = [L::zero(); 4];
        for first in 0..4 {
            rows[first] = L::from_quads(|nth| row(4 * nth + first).first_chunk().expect("a row has four"));
        }
        columns.copy_from_slice(&transpose(rows));
    } else if N == 8 {
        let (mut low, mut high) = ([L::zero(); 4], [L::zero(); 4]);
        for first in 0..4 {
            [low[first], high[first]] =
                L::deal_quads(L::from_eights(|nth| row(4 * nth + first).first_chunk().expect("a row has eight")));
        }
        columns[..4].copy_from_slice(&transpose(low));
        columns[4..].copy_from_slice(&transpose(high));
    } else {
        for field in 0..N {
            columns[field] = L::from_fn(|lane| row(lane)[field]);
        }
    }
    columns
}

/// Within each quad.
#[inline(always)]
pub fn transpose<L: Vector>([a, b, c, d]: [L; 4]) -> [L; 4] {
    let ([ab_first, ab_last], [cd_first, cd_last]) = (L::zip_lanes(a, b), L::zip_lanes(c, d));
    let ([first, second], [third, fourth]) = (L::zip_pairs(ab_first, cd_first), L::zip_pairs(ab_last, cd_last));
    [first, second, third, fourth]
}

macro_rules! operators {
    ($name:ident: $($operator:ident $method:ident),*) => {$(
        impl $operator for $name {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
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

        operators!($name: Add add, Sub sub, Mul mul, Div div);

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
                // Up to 2²⁴, every index is an f32.
                let last = table.len().checked_sub(1).expect("a table has a row").min(1 << 24);
                let within = Self::zero().max(index).min(Self::splat(last as f64));
                let indices = within.0.to_int::<<$token as Simd>::i32s>().to_array();
                // SAFETY: each has just been held to the table. NaN is not more than zero, and so became zero.
                by_column(#[inline(always)] |lane| unsafe { table.get_unchecked(indices[lane] as u32 as usize) })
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
                Self::token().vectorize(work)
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

// SAFETY, throughout: `InstructionSet::choose` names each of these types only once it holds the token for it.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::{f32x8, f32x16, x86 as token};

    use super::*;

    vector!(Avx2, "AVX2", f32x8<token::Avx2>, unsafe { token::Avx2::assume_supported() }, |v| [
        v.split().0,
        v.split().1
    ]);
    vector!(Avx512, "AVX-512", f32x16<token::Avx512>, unsafe { token::Avx512::assume_supported() }, |v| {
        let ((a, b), (c, d)) = (v.split().0.split(), v.split().1.split());
        [a, b, c, d]
    });

    /// Two instructions, each on the same two vectors.
    macro_rules! both {
        ($a:expr, $b:expr, $($instruction:expr),*) => {
            [$(Self(unsafe { $instruction($a.0.into(), $b.0.into()) }.simd_into(Self::token()))),*]
        };
    }

    #[inline(always)]
    fn two<S: Simd>(simd: S, low: &[f32; 4], high: &[f32; 4]) -> f32x8<S> {
        f32x4::load_array_ref(simd, low).combine(f32x4::load_array_ref(simd, high))
    }

    impl Shuffles for Avx2 {
        #[inline(always)]
        fn from_quads<'a>(quad: impl Fn(usize) -> &'a [f32; 4]) -> Self {
            Self(two(Self::token(), quad(0), quad(1)))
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

    impl Shuffles for Avx512 {
        #[inline(always)]
        fn from_quads<'a>(quad: impl Fn(usize) -> &'a [f32; 4]) -> Self {
            Self(two(Self::token(), quad(0), quad(1)).combine(two(Self::token(), quad(2), quad(3))))
        }
        #[inline(always)]
        fn from_eights<'a>(eight: impl Fn(usize) -> &'a [f32; 8]) -> [Self; 2] {
            let simd = Self::token();
            [
                Self(f32x8::load_array_ref(simd, eight(0)).combine(f32x8::load_array_ref(simd, eight(1)))),
                Self(f32x8::load_array_ref(simd, eight(2)).combine(f32x8::load_array_ref(simd, eight(3)))),
            ]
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
