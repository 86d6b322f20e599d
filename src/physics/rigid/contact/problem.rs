//! What the [solver](super::solve) takes and gives. It holds only numbers, so that each lane can have its own manifold.

use super::manifold::{Manifold, shared_tolerance};
use crate::math::{Lane, Scalar, Vec3};
use crate::physics::rigid::kernel::{InverseMass, Solid, Twist};

/// A [`Manifold`] without its points, and its two solids.
#[derive(Clone, Copy)]
pub struct Problem<L> {
    pub sides: [Side<L>; 2],
    pub tolerance: L,
    pub weight: L,
    pub shock: L,
    pub footings: [L; 2],
}

/// What the solver needs of a [`Solid`].
#[derive(Clone, Copy)]
pub struct Side<L> {
    pub centre: Vec3<L>,
    pub offset: Vec3<L>,
    pub axes: [Vec3<L>; 3],
    pub rounding: L,
    pub friction: L,
    pub restitution: L,
    pub twist: Twist<L>,
    pub before: Twist<L>,
    pub w: InverseMass<L>,
    pub load: L,
    pub footing: L,
}

/// What a manifold does to each of its two solids in one pass.
#[derive(Clone, Copy)]
pub struct Impulses<L> {
    pub lasting: [Twist<L>; 2],
    /// These move them out of overlap, and leave no velocity.
    pub parting: [Twist<L>; 2],
}

impl<S: Scalar> Problem<S> {
    #[inline(always)]
    pub fn new(manifold: &Manifold<S>, solids: &[Solid<S>]) -> Self {
        let Manifold { weight, shock, footings, .. } = *manifold;
        let [a, b] = manifold.sides(solids);
        let footings = [S::splat(footings[0].into()), S::splat(footings[1].into())];
        Self { sides: [Side::new(a), Side::new(b)], tolerance: shared_tolerance([a, b]), weight, shock, footings }
    }

    /// Writes back what the solver changes.
    #[inline(always)]
    pub fn store(&self, manifold: &mut Manifold<S>) {
        (manifold.weight, manifold.shock) = (self.weight, self.shock);
        manifold.footings = [self.footings[0].into() as u32, self.footings[1].into() as u32];
    }
}

impl<S: Scalar> Side<S> {
    #[inline(always)]
    fn new(&Solid { ref surface, offset, twist, before, w, load, footing, .. }: &Solid<S>) -> Self {
        Self {
            centre: surface.centre,
            offset,
            axes: surface.axes,
            rounding: surface.rounding,
            friction: surface.friction.unwrap_or(S::zero()),
            restitution: surface.restitution,
            twist,
            before,
            w,
            load,
            footing: S::splat(footing.into()),
        }
    }
}

impl<L: Lane> Side<L> {
    /// From the other's centre of mass to its own.
    #[inline(always)]
    pub fn apart_from(&self, other: &Self) -> Vec3<L> {
        (self.centre - other.centre) + (other.offset - self.offset)
    }

    #[inline(always)]
    pub fn world_from_local(&self, vector: Vec3<L>) -> Vec3<L> {
        self.axes[0] * vector.x + self.axes[1] * vector.y + self.axes[2] * vector.z
    }
}
