//! Several vectors as one lane. A kernel is one long chain of operations that wait for each other, and a processor
//! overlaps several chains only if their instructions alternate.

use std::ops::{Add, BitAnd, Div, Mul, Neg, Sub};

use crate::math::Lane;

#[derive(Clone, Copy)]
pub struct Abreast<T, const N: usize>(pub [T; N]);

/// As `std::array::from_fn`, which is not always inlined.
macro_rules! each {
    (|$nth:ident| $value:expr) => {{
        let mut $nth = 0;
        let mut all = [$value; N];
        while $nth + 1 < N {
            $nth += 1;
            all[$nth] = $value;
        }
        Abreast(all)
    }};
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<T: Copy + $operator<Output = T>, const N: usize> $operator for Abreast<T, N> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each!(|nth| self.0[nth].$method(other.0[nth]))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div, BitAnd bitand);

impl<L: Lane, const N: usize> Neg for Abreast<L, N> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        each!(|nth| -self.0[nth])
    }
}

impl<L: Lane, const N: usize> Lane for Abreast<L, N> {
    type Mask = Abreast<L::Mask, N>;

    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self([L::splat(value); N])
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        each!(|nth| self.0[nth].sqrt())
    }
    #[inline(always)]
    fn abs(self) -> Self {
        each!(|nth| self.0[nth].abs())
    }
    #[inline(always)]
    fn floor(self) -> Self {
        each!(|nth| self.0[nth].floor())
    }
    fn fetch<const M: usize>(table: &[[f32; M]], index: Self) -> [Self; M] {
        let rows = each!(|nth| L::fetch(table, index.0[nth]));
        std::array::from_fn(|field| each!(|nth| rows.0[nth][field]))
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        each!(|nth| self.0[nth].min(other.0[nth]))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        each!(|nth| self.0[nth].max(other.0[nth]))
    }
    #[inline(always)]
    fn less(self, other: Self) -> Self::Mask {
        each!(|nth| self.0[nth].less(other.0[nth]))
    }
    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        each!(|nth| L::select(mask.0[nth], yes.0[nth], no.0[nth]))
    }
    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        each!(|nth| L::any(mask.0[nth])).0 != [false; N]
    }
}
