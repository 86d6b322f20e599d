//! What the CPU backend asks of a SIMD register, whatever the instruction set.

#![expect(clippy::needless_range_loop, reason = "hot loops must unroll, and iterator adaptors are not always inlined")]

use super::simd::Place;
use crate::math::Lane;

/// The lanes of the widest vector.
pub const WIDEST: usize = 16;

/// A SIMD register of f32s. Four neighbouring lanes are a *quad*.
pub trait Vector: Lane + Shuffles + Send + Sync + 'static {
    const NAME: &str;
    const WIDTH: usize;
    /// An array with one [`Place`] for each lane.
    type Places: Copy + Default + AsRef<[Place]> + AsMut<[Place]> + Send + Sync;

    fn from_fn(lane: impl FnMut(usize) -> f32) -> Self;
    fn lanes(&self) -> &[f32];
    fn lanes_mut(&mut self) -> &mut [f32];
    fn store_quad(self, nth: usize, place: &mut [f32; 4]);
    fn add_quad(self, nth: usize, place: &mut [f32; 4]);
    /// Loads the first `WIDTH` numbers of a slice.
    fn load(numbers: &[f32]) -> Self;
    /// Each lane, rounded towards zero. It must fit an i32.
    fn truncate(self) -> impl AsRef<[i32]>;
    /// A bit for each lane of the mask, from the lowest.
    fn bits(mask: Self::Mask) -> u32;
    /// Packs the lanes of the mask at the front, and returns their count too.
    fn keep(self, mask: Self::Mask) -> (Self, usize);
}

/// Moving numbers between lanes. Compilers make a poor job of this unless they are told the instructions.
pub trait Shuffles: Lane {
    fn from_quads<'a>(quad: impl Fn(usize) -> &'a [f32; 4]) -> Self;
    /// Loads an array of eight floats for each quad, in whichever order of lanes is quickest.
    fn load_eights<'a>(eight: impl Fn(usize) -> &'a [f32; 8]) -> [Self; 2];
    /// Sorts the result of `load_eights` into the first four floats of each array, and the last four.
    fn halves(eights: [Self; 2]) -> [Self; 2];
    #[inline(always)]
    fn add_halves(eights: [Self; 2]) -> Self {
        let [first, second] = Self::halves(eights);
        first + second
    }
    /// Within each quad, a₀b₀a₁b₁ and a₂b₂a₃b₃.
    fn zip_lanes(a: Self, b: Self) -> [Self; 2];
    /// Within each quad, a₀a₁b₀b₁ and a₂a₃b₂b₃.
    fn zip_pairs(a: Self, b: Self) -> [Self; 2];
}

/// Work that is generic over the vector type, so that the instruction set can be chosen at run time.
pub trait WithVector {
    type Output;
    fn with<L: Vector>(self) -> Self::Output;
}

/// Gathers one row for each lane, and returns one vector for each column.
#[inline(always)]
pub fn by_column<'a, L: Vector, const N: usize>(row: impl Fn(usize) -> &'a [f32; N]) -> [L; N] {
    let mut columns = [L::zero(); N];
    if N.is_multiple_of(4) {
        for quad in 0..N / 4 {
            let mut rows = [L::zero(); 4];
            for first in 0..4 {
                rows[first] = L::from_quads(|nth| &row(4 * nth + first).as_chunks().0[quad]);
            }
            columns[4 * quad..][..4].copy_from_slice(&transpose(rows));
        }
    } else {
        for field in 0..N {
            columns[field] = L::from_fn(|lane| row(lane)[field]);
        }
    }
    columns
}

/// Transposes the 4 by 4 matrix in each quad of the four vectors.
#[inline(always)]
pub fn transpose<L: Vector>([a, b, c, d]: [L; 4]) -> [L; 4] {
    let ([ab_first, ab_last], [cd_first, cd_last]) = (L::zip_lanes(a, b), L::zip_lanes(c, d));
    let ([first, second], [third, fourth]) = (L::zip_pairs(ab_first, cd_first), L::zip_pairs(ab_last, cd_last));
    [first, second, third, fourth]
}
