//! The path of a particle through a substep, as a row that SIMD lanes can gather.

use super::proximity::Arms;
use crate::math::{Lane, Scalar, Vec3};

/// A particle's straight path through a substep: its start, its inverse mass, its end, and a zero.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Path<S>(pub [S; 8]);

impl<S: Scalar> Path<S> {
    #[inline(always)]
    pub fn new(start: Vec3<S>, w: S, end: Vec3<S>) -> Self {
        Self([start.x, start.y, start.z, w, end.x, end.y, end.z, S::zero()])
    }

    #[inline(always)]
    pub fn start(&self) -> Vec3<S> {
        Vec3::new(self.0[0], self.0[1], self.0[2])
    }

    #[inline(always)]
    pub fn w(&self) -> S {
        self.0[3]
    }

    #[inline(always)]
    pub fn set_w(&mut self, w: S) {
        self.0[3] = w;
    }

    #[inline(always)]
    pub fn end(&self) -> Vec3<S> {
        Vec3::new(self.0[4], self.0[5], self.0[6])
    }

    #[inline(always)]
    pub fn displacement(&self) -> Vec3<S> {
        self.end() - self.start()
    }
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
