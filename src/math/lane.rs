//! The number type that kernels are generic over, so that one kernel serves f32, f64 and SIMD vectors.

use std::f64::consts::{FRAC_PI_2, PI};
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// Denominators below this count as zero. Its reciprocal still fits an f32.
pub const TINY: f64 = 1e-30;

/// A float, or a SIMD vector of floats. Kernels use [`Lane::select`] in place of branches, so that they run on either.
///
/// Only correctly rounded operations are offered, so a kernel gives the same bits on every processor.
pub trait Lane:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    fn splat(value: f64) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn floor(self) -> Self;
    /// Gathers row `index` of a table, for each lane. An index out of range gives some row, and does not panic.
    fn fetch<const N: usize>(table: &[[f32; N]], index: Self) -> [Self; N];
    fn less(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    fn any(mask: Self::Mask) -> bool;

    /// Runs `work` with the instruction set enabled. That applies only to inlined code, so mark it `#[inline(always)]`.
    #[inline(always)]
    fn run<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn is_positive(self) -> Self::Mask {
        Self::zero().less(self)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::select(other.less(self), other, self)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::select(self.less(other), other, self)
    }

    /// Divides by a denominator that is never negative. Gives zero where it is [`TINY`] or less.
    #[inline(always)]
    fn div_or_zero(self, denominator: Self) -> Self {
        Self::select(Self::splat(TINY).less(denominator), self / denominator, Self::zero())
    }

    /// The angle of the point (`x`, `self`), within 2e-8 (Abramowitz and Stegun, 4.4.49).
    #[inline(always)]
    fn atan2(self, x: Self) -> Self {
        // The coefficients of t³, t⁵, … in the polynomial for the arctangent of t.
        const SERIES: [[f64; 2]; 4] = [
            [-0.3333314528, 0.1999355085],
            [-0.1420889944, 0.1065626393],
            [-0.07528964, 0.0429096138],
            [-0.0161657367, 0.0028662257],
        ];
        // The angle is measured from the nearest axis. In smooth cloth that is the x axis in every lane.
        let mut axis = Self::zero();
        let mut slope = self / x;
        let rise = self.abs();
        if Self::any(x.less(rise.max(Self::splat(2.0 * TINY)))) {
            let is_steep = x.abs().less(rise);
            let has_length = Self::splat(TINY).less(rise.max(x.abs()));
            slope = Self::select(has_length, Self::select(is_steep, -x / self, slope), Self::zero());
            axis = Self::select(x.less(Self::zero()), Self::splat(PI), Self::zero());
            axis = Self::select(is_steep, Self::splat(FRAC_PI_2), axis);
            axis = Self::select(self.less(Self::zero()), -axis, axis);
        }
        // Summed in pairs, by Estrin's scheme, so that few operations wait for each other.
        let square = slope * slope;
        let mut pairs = [Self::zero(); 4];
        for (pair, [first, second]) in pairs.iter_mut().zip(SERIES) {
            *pair = Self::splat(first) + square * Self::splat(second);
        }
        let fourth = square * square;
        let sum = (pairs[0] + fourth * pairs[1]) + (fourth * fourth) * (pairs[2] + fourth * pairs[3]);
        (axis + slope) + (slope * square) * sum
    }
}

/// A [`Lane`] that holds a single number: f32 or f64.
pub trait Scalar: Lane<Mask = bool> + Into<f64> + Send + Sync + 'static {}

macro_rules! scalar {
    ($float:ty) => {
        impl Scalar for $float {}

        impl Lane for $float {
            type Mask = bool;

            #[inline(always)]
            fn splat(value: f64) -> Self {
                value as $float
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                <$float>::sqrt(self)
            }
            #[inline(always)]
            fn abs(self) -> Self {
                <$float>::abs(self)
            }
            #[inline(always)]
            fn floor(self) -> Self {
                <$float>::floor(self)
            }
            #[inline(always)]
            fn fetch<const N: usize>(table: &[[f32; N]], index: Self) -> [Self; N] {
                table[(index as usize).min(table.len() - 1)].map(Self::from)
            }
            #[inline(always)]
            fn less(self, other: Self) -> bool {
                self < other
            }
            #[inline(always)]
            fn select(mask: bool, yes: Self, no: Self) -> Self {
                if mask { yes } else { no }
            }
            #[inline(always)]
            fn any(mask: bool) -> bool {
                mask
            }
        }
    };
}

scalar!(f32);
scalar!(f64);

#[cfg(test)]
mod tests {
    use crate::math::Lane;

    #[test]
    fn the_arctangent_matches_the_library_all_the_way_round() {
        for tenth_of_a_degree in -1799..1800 {
            let angle = (f64::from(tenth_of_a_degree) / 10.0).to_radians();
            assert!((Lane::atan2(3.0 * angle.sin(), 3.0 * angle.cos()) - angle).abs() < 2e-8, "{angle}");
        }
        assert_eq!(Lane::atan2(0.0, 0.0), 0.0);
    }
}
