//! Converts between the particle indices that users see and the slots that backends store particles in.

use crate::physics::tear::Tears;
use crate::world::{Body, Home, StepState};

/// The map from one body's public indices to its slots. Vertices made by tearing are numbered after the others, oldest
/// first, but are stored in the spare slots of the vertex that they split from.
pub(crate) struct Numbering<'a> {
    body: &'a Body,
    pub live: std::ops::Range<u64>,
    born: Vec<u64>,
}

impl<'a> Numbering<'a> {
    pub fn new(body: &'a Body, step_state: &StepState, tears: &Tears) -> Self {
        Self { body, live: body.live(step_state), born: body.born(tears) }
    }

    /// The particle's slot, counted from the body's first. `None` if there is no such particle.
    pub fn slot(&self, index: u64) -> Option<u32> {
        let stored = match index.checked_sub(self.live.end) {
            Some(nth) => *self.born.get(nth as usize)?,
            None => Some(index).filter(|index| self.live.contains(index))?,
        };
        Some(self.body.slot(stored))
    }

    /// The index of a vertex, followed by those of the vertices that tearing has split from it.
    pub fn pieces(&self, vertex: u64) -> impl Iterator<Item = u64> {
        let born =
            (self.live.end..).zip(&self.born).filter(move |(_, stored)| *stored % u64::from(self.body.slots) == vertex);
        std::iter::once(vertex).chain(born.map(|(index, _)| index))
    }

    /// The index of the particle in a body's `slot`. For a vertex made by tearing, it gives the original vertex.
    pub fn vertex_in(body: &Body, step_state: &StepState, slot: u32) -> u64 {
        match &body.home {
            Home::Coupled { slot_of_index, .. } if body.has_fixed_particles() => {
                slot_of_index.iter().position(|&own| own == slot).unwrap_or(0) as u64 % u64::from(body.slots)
            }
            _ => body.live(step_state).start + u64::from(body.live_slots_at(step_state).rank(slot)),
        }
    }

    /// The particle's slot among all the coupled particles. `None` if it does not exist, or its body is free.
    pub fn coupled_slot(&self, index: u64) -> Option<u32> {
        Some(self.body.coupled_slots().next()? + self.slot(index)?)
    }
}
