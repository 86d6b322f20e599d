//! A [`Vector`] for each instruction set, and the choice among them at run time.
//!
//! All of the crate's `unsafe` is here, and so are the unchecked reads and the hints about memory.

#![expect(unsafe_code, reason = "a lane has no room to carry the proof that the processor can run it")]

pub mod hints;
pub mod place;

use std::mem::MaybeUninit;
use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f64x2};

pub use self::place::Place;
use super::vector::{Shuffles, Vector, WithVector, by_column};
use crate::math::Lane;

/// An instruction set that this processor supports. The vector types are private, so that only
/// [`InstructionSet::choose`] can hand them out.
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
    /// Every supported instruction set, the narrowest first.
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

/// Makes the compiler align the stack frame, by putting a vector in it. Otherwise spills straddle cache lines.
#[inline(always)]
fn align_frame<L>() {
    std::hint::black_box(&mut MaybeUninit::<L>::uninit());
}

/// Gathers the table's row at each lane's index, clamped to the table. It trusts [`Vector::truncate`], so it is only
/// for this module's own vectors.
#[inline(always)]
fn fetch_rows<L: Vector, const N: usize>(table: &[[f32; N]], index: L) -> [L; N] {
    // Up to 2²⁴, every index is exact in f32.
    let last = table.len().checked_sub(1).expect("a table has a row").min(1 << 24);
    let indices = L::zero().max(index).min(L::splat(last as f64)).truncate();
    // SAFETY: each index has just been clamped to the table. NaN is not more than zero, and so became zero.
    by_column(
        #[inline(always)]
        |lane| unsafe { table.get_unchecked(indices.as_ref()[lane] as u32 as usize) },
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
        pub struct $name($raw<$token>);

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
            // Use bit operations: the compiler would turn a blend into a masked store, which is very slow on AMD.
            #[inline(always)]
            fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
                let (yes, no): (<$token as Simd>::i32s, <$token as Simd>::i32s) = (yes.0.bitcast(), no.0.bitcast());
                Self((mask.to_vector() & yes | !mask.to_vector() & no).bitcast())
            }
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
            fn any(mask: Self::Mask) -> bool {
                mask.any_true()
            }
            // On x86, min and max behave exactly as a comparison and a select do, even for NaN.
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
            fn add_quad(self, nth: usize, place: &mut [f32; 4]) {
                (self.quad(nth) + f32x4::load_array_ref(Self::token(), place)).store_array(place);
            }
            #[inline(always)]
            fn load(numbers: &[f32]) -> Self {
                Self($raw::from_slice(Self::token(), &numbers[..Self::WIDTH]))
            }
            #[inline(always)]
            fn truncate(self) -> impl AsRef<[i32]> {
                self.0.to_int::<<$token as Simd>::i32s>().to_array()
            }
            #[inline(always)]
            fn bits(mask: Self::Mask) -> u32 {
                mask.to_bitmask() as u32
            }
            #[inline(always)]
            fn keep(self, mask: Self::Mask) -> (Self, usize) {
                (Self(self.0.compress(mask)), mask.to_bitmask().count_ones() as usize)
            }
        }
    };
}

// Declared after the macros, because it uses them.
#[cfg(target_arch = "x86_64")]
mod x86;

// SAFETY: SSE2 is part of x86-64, and NEON of AArch64.
#[cfg(target_arch = "x86_64")]
vector!(Baseline, "SSE2", f32x4<fearless_simd::Sse2>, unsafe { fearless_simd::Sse2::assume_supported() }, |v| [v]);
#[cfg(target_arch = "aarch64")]
vector!(Baseline, "NEON", f32x4<fearless_simd::Neon>, unsafe { fearless_simd::Neon::assume_supported() }, |v| [v]);
#[cfg(target_feature = "simd128")]
vector!(Baseline, "SIMD128", f32x4<fearless_simd::WasmSimd128>, fearless_simd::WasmSimd128::assume_supported(), |v| [
    v
]);
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128")))]
vector!(Baseline, "no SIMD", f32x4<fearless_simd::Fallback>, fearless_simd::Fallback::new(), |v| [v]);

impl Shuffles for Baseline {
    #[inline(always)]
    fn from_quads<'a>(quad: impl Fn(usize) -> &'a [f32; 4]) -> Self {
        Self(f32x4::load_array_ref(Self::token(), quad(0)))
    }
    #[inline(always)]
    fn load_eights<'a>(eight: impl Fn(usize) -> &'a [f32; 8]) -> [Self; 2] {
        let (low, high) = eight(0).split_at(4);
        [Self(f32x4::from_slice(Self::token(), low)), Self(f32x4::from_slice(Self::token(), high))]
    }
    #[inline(always)]
    fn halves(eights: [Self; 2]) -> [Self; 2] {
        eights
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
