//! The 3D vector that kernels use.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use glam::DVec3;

use super::{Lane, Scalar};

/// A 3D vector whose components are [`Lane`]s. Its operators are written out without closures, since a closure that is
/// not inlined is compiled without the caller's SIMD instruction set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

impl<L: Lane> Vec3<L> {
    #[inline(always)]
    pub fn new(x: L, y: L, z: L) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn zero() -> Self {
        Self::new(L::zero(), L::zero(), L::zero())
    }

    #[inline(always)]
    pub fn map<M: Lane>(self, each: impl Fn(L) -> M) -> Vec3<M> {
        Vec3::new(each(self.x), each(self.y), each(self.z))
    }

    #[inline(always)]
    pub fn zip(self, other: Self, each: impl Fn(L, L) -> L) -> Self {
        Self::new(each(self.x, other.x), each(self.y, other.y), each(self.z, other.z))
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self::new(L::select(mask, yes.x, no.x), L::select(mask, yes.y, no.y), L::select(mask, yes.z, no.z))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn length(self) -> L {
        self.dot(self).sqrt()
    }
}

impl<S: Scalar> Vec3<S> {
    /// Converts the vector to another lane type, with the same value in every lane.
    #[inline(always)]
    pub fn cast<L: Lane>(self) -> Vec3<L> {
        Vec3::new(L::splat(self.x.into()), L::splat(self.y.into()), L::splat(self.z.into()))
    }

    pub fn wide(self) -> DVec3 {
        DVec3::new(self.x.into(), self.y.into(), self.z.into())
    }
}

impl<L: Lane> From<DVec3> for Vec3<L> {
    #[inline(always)]
    fn from(vector: DVec3) -> Self {
        Self::new(L::splat(vector.x), L::splat(vector.y), L::splat(vector.z))
    }
}

impl<L: Lane> Add for Vec3<L> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<L: Lane> Sub for Vec3<L> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<L: Lane> Mul<L> for Vec3<L> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: L) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<L: Lane> Neg for Vec3<L> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<L: Lane> AddAssign for Vec3<L> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<L: Lane> SubAssign for Vec3<L> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
