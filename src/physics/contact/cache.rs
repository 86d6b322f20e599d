use std::ops::Range;

use super::kernel::Memory;
use super::primitive::Spot;
use crate::math::{Scalar, Vec3};

/// What touches what: part of the state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ContactCache<S = f64> {
    /// Both are in the order of `slot`, and then of `other`. A pair is listed from both sides.
    pub pairs: Vec<CachedContact<S>>,
    pub primitives: Vec<CachedContact<S>>,
    /// By slot, the [compression](crate::physics::liquid::kernel::pressure_of) of liquid. Slots past the end have none.
    pub liquid: Vec<S>,
    /// How often a list has had no room for all that was near.
    pub overflows: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CachedContact<S = f64> {
    pub slot: u32,
    /// A slot, or a facet.
    pub other: u32,
    pub memory: Memory<S>,
    /// On a facet, where the anchor runs from.
    pub spot: Spot<S>,
    /// Between a particle and a fabric, the [loan](crate::physics::contact::primitive::mass_share).
    pub mass_share: S,
    /// On a facet, as the last substep found it.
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
        ContactCache { pairs, primitives, liquid, overflows: self.overflows }
    }

    pub fn liquid_compression(&self, slot: u32) -> S {
        self.liquid.get(slot as usize).copied().unwrap_or(S::zero())
    }
}

/// The part of a list of touches that belongs to some slots.
pub fn contacts_of<S>(list: &[CachedContact<S>], slots: Range<u32>) -> &[CachedContact<S>] {
    &list[list.partition_point(|touch| touch.slot < slots.start)..list.partition_point(|touch| touch.slot < slots.end)]
}
