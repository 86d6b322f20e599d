//! The unit quaternion that kernels use.

use std::ops::Mul;

use glam::DQuat;

use super::{Lane, Scalar, Vec3};

/// A rotation: `vector` is its axis times the sine of half its angle, and `w` is the cosine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quat<L> {
    pub vector: Vec3<L>,
    pub w: L,
}

impl<L: Lane> Quat<L> {
    /// The Cayley transform of a small rotation vector, which needs no sine. Its angle is short by a share of θ² / 12.
    pub fn cayley(turn: Vec3<L>) -> Self {
        Self { vector: turn * L::splat(0.5), w: L::splat(1.0) }.normalised()
    }

    pub fn normalised(self) -> Self {
        let scale = L::splat(1.0) / (self.vector.dot(self.vector) + self.w * self.w).sqrt();
        Self { vector: self.vector * scale, w: self.w * scale }
    }

    pub fn inverse(self) -> Self {
        Self { vector: -self.vector, ..self }
    }

    pub fn rotate(self, point: Vec3<L>) -> Vec3<L> {
        let twice = self.vector.cross(point) * L::splat(2.0);
        point + twice * self.w + self.vector.cross(twice)
    }

    /// Where it takes the X, Y and Z axes.
    pub fn axes(self) -> [Vec3<L>; 3] {
        glam::DVec3::AXES.map(|axis| self.rotate(axis.into()))
    }
}

impl<S: Scalar> Quat<S> {
    pub fn wide(self) -> DQuat {
        DQuat::from_vec4(self.vector.wide().extend(self.w.into()))
    }
}

impl<L: Lane> From<DQuat> for Quat<L> {
    fn from(rotation: DQuat) -> Self {
        Self { vector: rotation.xyz().into(), w: L::splat(rotation.w) }
    }
}

/// The right-hand rotation comes first.
impl<L: Lane> Mul for Quat<L> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self {
            vector: other.vector * self.w + self.vector * other.w + self.vector.cross(other.vector),
            w: self.w * other.w - self.vector.dot(other.vector),
        }
    }
}
