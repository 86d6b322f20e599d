//! Copies particles into and out of any backend in index order, in batches, so that a huge body is never held twice.

use std::ops::Range;

use super::Backend;
use crate::compute::device::Pending;
use crate::error::Result;
use crate::physics::Particle;
use crate::physics::contact::cache::ContactCache;
use crate::physics::rigid::state::{RigidReading, RigidState};
use crate::world::{Body, Home, State, StepState};

const BATCH: u64 = 1 << 18;

/// Cuts a range of a body's indices into batches, each with the range of slots that holds it.
pub fn batches(body: &Body, indices: Range<u64>) -> impl Iterator<Item = (Range<u64>, Range<u32>)> {
    let mut start = indices.start;
    std::iter::from_fn(move || {
        let (slots, count) = match body.home {
            _ if start == indices.end => return None,
            Home::Coupled { .. } => (0..body.room(), indices.end - start),
            Home::Free => {
                let first = body.slot(start);
                let count = (indices.end - start).min(BATCH).min((body.slots - first).into());
                (first..first + count as u32, count)
            }
        };
        start += count;
        Some((start - count..start, slots))
    })
}

impl dyn Backend + '_ {
    /// Requests the particles of a body that are alive at `step_state`, in the order of their indices. Each batch is
    /// requested only when the iterator reaches it.
    pub fn request_body(
        &self,
        body: usize,
        step_state: &StepState,
    ) -> impl Iterator<Item = Pending<Vec<Particle<f64>>>> {
        let about = &self.model().bodies[body];
        batches(about, about.stored(step_state)).map(move |(indices, slots)| {
            let model = self.model().clone();
            self.read(body, slots.clone()).map(move |particles| {
                indices.map(|index| particles[(model.bodies[body].slot(index) - slots.start) as usize]).collect()
            })
        })
    }

    /// Sets each particle of a body that is alive at `step_state`, from its index.
    pub fn fill(&mut self, body: usize, step_state: &StepState, particle: impl Fn(u64) -> Particle<f64>) -> Result<()> {
        let model = self.model().clone();
        let about = &model.bodies[body];
        for (indices, slots) in batches(about, about.stored(step_state)) {
            let mut particles = vec![Particle::default(); slots.len()];
            indices.for_each(|index| particles[(about.slot(index) - slots.start) as usize] = particle(index));
            self.write(body, slots.start, &particles)?;
        }
        Ok(())
    }

    /// Puts every particle where the model starts it.
    pub fn seed(&mut self, start: &StepState) -> Result<()> {
        let model = self.model().clone();
        self.write_tears(&model.coupled.tearing.whole())?;
        self.write_contact_cache(&ContactCache::default())?;
        self.write_rigid(&model.rigid.start())?;
        (model.bodies.iter().enumerate())
            .try_for_each(|(body, about)| self.fill(body, start, |index| about.start(index as u32)))
    }

    pub fn read_body(&self, body: usize, step_state: &StepState) -> Result<Vec<Particle<f64>>> {
        let mut particles = Vec::new();
        self.request_body(body, step_state).try_for_each(|batch| batch.wait().map(|own| particles.extend(own)))?;
        Ok(particles)
    }

    pub fn load_body(&mut self, body: usize, step_state: &StepState, particles: &[Particle<f64>]) -> Result<()> {
        let oldest = self.model().bodies[body].stored(step_state).start;
        self.fill(body, step_state, |index| particles[(index - oldest) as usize])
    }

    pub fn read_state(&self, step_state: StepState) -> Result<State> {
        let bodies = (0..self.model().bodies.len()).map(|body| self.read_body(body, &step_state));
        let bodies = bodies.collect::<Result<_>>()?;
        let rigid = self.read_rigid().wait()?;
        Ok(State {
            step_state,
            bodies,
            tears: self.read_tears().wait()?,
            touches: self.read_contact_cache().wait()?,
            rigid,
        })
    }

    pub fn read_rigid(&self) -> Pending<RigidState> {
        self.read_rigid_bodies().zip(self.read_rigid_memory()).map(|(bodies, memory)| RigidState { bodies, memory })
    }

    pub fn read_for_energies(&self) -> Pending<RigidReading> {
        let model = self.model();
        let sprung = model.rigid.sprung_slots().map(|slot| {
            let body = model.bodies.iter().position(|body| body.coupled_slots().contains(&slot));
            let body = body.expect("whatever is joined is coupled");
            let own = slot - model.bodies[body].coupled_slots().start;
            self.read(body, own..own + 1).map_each(|particle| particle.position)
        });
        self.read_rigid_bodies().zip(Pending::concat(sprung)).map(|(bodies, sprung)| RigidReading { bodies, sprung })
    }

    pub fn load_state(&mut self, state: &State) -> Result<()> {
        self.write_tears(&state.tears)?;
        self.write_contact_cache(&state.touches)?;
        self.write_rigid(&state.rigid)?;
        (state.bodies.iter().enumerate())
            .try_for_each(|(body, particles)| self.load_body(body, &state.step_state, particles))
    }
}
