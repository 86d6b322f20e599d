//! The path of a particle through a substep, as a row that SIMD lanes can gather.

use super::proximity::Arms;
use crate::compute::vector::{Vector, by_column};
use crate::math::{Lane, Scalar, Vec3};

/// A particle's straight path through a substep.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub struct Path<S> {
    /// Its start, its inverse mass, its end, and a zero.
    pub row: [S; 8],
    /// How far it has moved in the earlier substeps of this step, and a zero.
    pub earlier: [S; 4],
}

impl<S: Scalar> Path<S> {
    #[inline(always)]
    pub fn new(start: Vec3<S>, w: S, end: Vec3<S>, earlier: Vec3<S>) -> Self {
        let row = [start.x, start.y, start.z, w, end.x, end.y, end.z, S::zero()];
        Self { row, earlier: [earlier.x, earlier.y, earlier.z, S::zero()] }
    }

    /// The path from this one's end.
    #[inline(always)]
    pub fn next(&self, end: Vec3<S>) -> Self {
        Self::new(self.end(), self.w(), end, self.earlier() + self.displacement())
    }

    #[inline(always)]
    pub fn earlier(&self) -> Vec3<S> {
        Vec3::new(self.earlier[0], self.earlier[1], self.earlier[2])
    }

    #[inline(always)]
    pub fn start(&self) -> Vec3<S> {
        Vec3::new(self.row[0], self.row[1], self.row[2])
    }

    #[inline(always)]
    pub fn w(&self) -> S {
        self.row[3]
    }

    #[inline(always)]
    pub fn set_w(&mut self, w: S) {
        self.row[3] = w;
    }

    #[inline(always)]
    pub fn end(&self) -> Vec3<S> {
        Vec3::new(self.row[4], self.row[5], self.row[6])
    }

    #[inline(always)]
    pub fn displacement(&self) -> Vec3<S> {
        self.end() - self.start()
    }
}

/// Gathers a row for each of the four particles of a vector of pairs.
#[inline(always)]
pub fn gather<'a, L: Vector, const N: usize>(slots: &[[u32; 4]], row: impl Fn(usize) -> &'a [f32; N]) -> [[L; N]; 4] {
    let slots = &slots[..L::WIDTH];
    macro_rules! particle {
        ($nth:literal) => {
            by_column(
                #[inline(always)]
                |lane| row(slots[lane][$nth] as usize),
            )
        };
    }
    [particle!(0), particle!(1), particle!(2), particle!(3)]
}

/// The arms of four rows that each hold a position at `column`.
#[inline(always)]
pub fn arms<L: Lane>(rows: &[[L; 8]; 4], column: usize) -> Arms<L> {
    let mut points = [Vec3::zero(); 4];
    for (point, row) in points.iter_mut().zip(rows) {
        *point = Vec3::new(row[column], row[column + 1], row[column + 2]);
    }
    [points[1] - points[0], points[2] - points[0], points[3] - points[0]]
}

/// The sum of each particle's [earlier](Path::earlier) motion times its lever.
#[inline(always)]
pub fn relative<L: Lane>(earlier: &[[L; 4]; 4], levers: [L; 4]) -> Vec3<L> {
    let mut sum = Vec3::zero();
    for (row, lever) in earlier.iter().zip(levers) {
        sum += Vec3::new(row[0], row[1], row[2]) * lever;
    }
    sum
}
