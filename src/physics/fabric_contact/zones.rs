//! Impact zones, the guard's last resort (Provot 1997).
//!
//! The particles of pairs that are still unsafe all take their mean displacement. That keeps their momentum, and leaves
//! them no motion relative to each other by which they could cross.

use super::path::Path;
use crate::geometry::DisjointSets;
use crate::math::{Scalar, Vec3};

/// The most times that zones are merged in a substep.
pub const MOST_MERGES: u32 = 64;
/// A pin's mass in a zone, in kilograms.
pub const PIN_MASS: f64 = 1e12;

/// The impact zones of one substep.
pub struct Zones {
    sets: DisjointSets,
    members: Vec<u32>,
}

impl Zones {
    pub fn new(slots: u32) -> Self {
        Self { sets: DisjointSets::new(slots), members: Vec::new() }
    }

    /// Puts a pair's particles into one zone. Returns whether they were not in one already.
    pub fn merge(&mut self, slots: [u32; 4]) -> bool {
        self.members.extend(slots);
        slots[1..].iter().fold(false, |has_merged, &slot| self.sets.join(slots[0], slot) | has_merged)
    }

    /// Each member, with the correction that gives it its zone's mean displacement.
    pub fn corrections<S: Scalar>(&mut self, paths: &[Path<S>]) -> Vec<(u32, Vec3<S>)> {
        self.members.sort_unstable();
        self.members.dedup();
        let mut members = Vec::from_iter(self.members.iter().map(|&slot| (self.sets.root(slot), slot)));
        members.sort_unstable();
        let mut corrections = Vec::new();
        for zone in members.chunk_by(|one, next| one.0 == next.0) {
            // Displacements are taken relative to the root's, so that a fast zone loses no digits.
            let shift = |slot: u32| paths[slot as usize].displacement() - paths[zone[0].0 as usize].displacement();
            let mut momentum = Vec3::zero();
            let mut total = S::zero();
            for &(_, slot) in zone {
                let mass = S::splat(1.0) / paths[slot as usize].w().max(S::splat(1.0 / PIN_MASS));
                momentum += shift(slot) * mass;
                total = total + mass;
            }
            let mean = momentum * (S::splat(1.0) / total);
            corrections.extend(zone.iter().map(|&(_, slot)| (slot, mean - shift(slot))));
        }
        corrections
    }
}
