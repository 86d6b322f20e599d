//! The contacts that persist from one substep to the next, in a form that every backend can read and write.

use std::ops::Range;

use super::kernel::Memory;
use super::primitive::Spot;
use crate::math::{Scalar, Vec3};

/// The current contacts, with their friction anchors and compressions. It is part of the simulation's state.
/// Contacts that [a list has no room for](super::crowd) are not in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ContactCache<S = f64> {
    /// This list and `primitives` are sorted by `slot`, and then by `other`. A pair is listed from both sides.
    pub pairs: Vec<CachedContact<S>>,
    pub primitives: Vec<CachedContact<S>>,
    /// Each slot's liquid [compression](crate::physics::liquid::kernel::pressure_of). Slots past the end have zero.
    pub liquid: Vec<S>,
}

/// One contact of the particle in `slot`, with another particle or with a primitive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CachedContact<S = f64> {
    pub slot: u32,
    /// The other particle's slot, or the primitive's number.
    pub other: u32,
    pub memory: Memory<S>,
    /// The point of the primitive from which the friction anchor is measured. Zero for a pair.
    pub spot: Spot<S>,
    /// The fraction of a particle's mass that is [added](crate::physics::contact::primitive::mass_share) to a fabric.
    pub mass_share: S,
    /// The overlap with the primitive in the last substep, in metres. Zero for a pair.
    pub overlap: S,
}

impl<S: Scalar> CachedContact<S> {
    pub fn apart(slot: u32, other: u32) -> Self {
        Self { slot, other, memory: Memory::apart(), spot: [S::zero(); 2], mass_share: S::zero(), overlap: S::zero() }
    }

    pub fn cast<T: Scalar>(&self) -> CachedContact<T> {
        let (Memory { anchor, compression }, cast) = (self.memory, |each: S| T::splat(each.into()));
        let memory = Memory { anchor: Vec3::cast(anchor), compression: cast(compression) };
        CachedContact {
            slot: self.slot,
            other: self.other,
            memory,
            spot: self.spot.map(cast),
            mass_share: cast(self.mass_share),
            overlap: cast(self.overlap),
        }
    }
}

impl<S: Scalar> ContactCache<S> {
    pub fn cast<T: Scalar>(&self) -> ContactCache<T> {
        let [pairs, primitives] =
            [&self.pairs, &self.primitives].map(|list| list.iter().map(CachedContact::cast).collect());
        let liquid = self.liquid.iter().map(|&each| T::splat(each.into())).collect();
        ContactCache { pairs, primitives, liquid }
    }

    pub fn liquid_compression(&self, slot: u32) -> S {
        self.liquid.get(slot as usize).copied().unwrap_or(S::zero())
    }
}

/// The contacts of a range of slots, from a list that is sorted by slot.
pub fn contacts_of<S>(list: &[CachedContact<S>], slots: Range<u32>) -> &[CachedContact<S>] {
    &list[list.partition_point(|touch| touch.slot < slots.start)..list.partition_point(|touch| touch.slot < slots.end)]
}
