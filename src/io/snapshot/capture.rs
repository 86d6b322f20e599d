//! Takes a snapshot of a simulation. A snapshot refers to particles by index, never by slot.

use std::sync::Arc;

use super::contacts::{compressions, contacts};
use super::rigid::SavedRigid;
use super::state::{BodyState, Particles};
use super::{Hand, Provenance, Snapshot};
use crate::compute::device::Pending;
use crate::error::{Error, Result};
use crate::memory;
use crate::physics::Particle;
use crate::physics::contact::cache::ContactCache;
use crate::physics::rigid::state::RigidState;
use crate::physics::tear::Tears;
use crate::simulation::Simulation;
use crate::world::{Body, Model, StepState};

/// All of a simulation's state but its particles.
struct Capture {
    model: Arc<Model>,
    step_state: StepState,
    is_single_precision: bool,
    tears: Tears,
    touches: ContactCache,
    rigid: RigidState,
}

/// Where one body's particles go.
struct Stored<'a> {
    particles: &'a mut Particles,
    live: usize,
    /// Where the backend keeps each vertex that tearing has made.
    born: &'a [u64],
}

impl Simulation {
    pub(crate) fn stored_snapshot(&self) -> Result<Snapshot> {
        let batches = |body| self.backend.request_body(body, &self.step_state);
        self.request_capture()?.wait()?.snapshot(|body, stored| stored.extend(batches(body)))
    }

    pub(crate) fn request_snapshot(&self) -> Result<Pending<Snapshot>> {
        if self.backend.on_device().is_none() {
            // There is nothing to wait for, and a batch at a time takes less memory.
            return self.stored_snapshot().map(Pending::ready);
        }
        let capture = self.request_capture()?;
        let batches = |body| Pending::all(self.backend.request_body(body, &self.step_state));
        Ok(capture.zip(Pending::all((0..self.model().bodies.len()).map(batches))).try_map(|(capture, bodies)| {
            let mut bodies = bodies.into_iter();
            capture.snapshot(|_, stored| stored.extend(bodies.next().expect("each body was asked for").wait()?))
        }))
    }

    /// A snapshot as if the settings took effect now, so that every particle carries its true velocity.
    pub(crate) fn restart_snapshot(&self) -> Result<Snapshot> {
        let snapshot = self.request_capture()?.wait()?.snapshot(|body, Stored { particles, .. }| {
            self.visit(body, |sample| {
                let [position, carried] = [sample.position, sample.velocity].map(|each| glam::DVec3::from(each).into());
                particles.push(Particle { position, carried });
                Ok(())
            })
        })?;
        Ok(Snapshot { since: (self.steps(), self.time()), ..snapshot })
    }

    /// Checks that memory can hold a later snapshot, however many particles are alive by then.
    pub(crate) fn require_room_for_snapshot(&self) -> Result<()> {
        self.require_room_to_copy(self.model().bodies.iter().map(|body| u64::from(body.room())).sum())
    }

    fn require_room_to_copy(&self, particles: u64) -> Result<()> {
        let each = if self.is_single_precision() { 24 } else { 48 };
        memory::require(particles, each, "particles in a snapshot").map_err(Error::Input)
    }

    fn request_capture(&self) -> Result<Pending<Capture>> {
        let model = self.model().clone();
        let step_state = self.step_state;
        let is_single_precision = self.is_single_precision();
        self.require_room_to_copy(model.live_count(&step_state))?;
        let reads = self.backend.read_tears().zip(self.backend.read_contact_cache()).zip(self.backend.read_rigid());
        Ok(reads.map(move |((tears, touches), rigid)| Capture {
            model,
            step_state,
            is_single_precision,
            tears,
            touches,
            rigid,
        }))
    }

    pub(crate) fn maker(&self) -> Provenance {
        Provenance {
            release: env!("CARGO_PKG_VERSION").into(),
            backend: self.backend.kind().name().into(),
            adapter: self.adapter_name().map(String::from),
        }
    }
}

impl Stored<'_> {
    /// Adds the live particles, and then the vertices that tearing has made, from a backend's batches.
    fn extend(self, batches: impl IntoIterator<Item = Pending<Vec<Particle<f64>>>>) -> Result<()> {
        let mut spares = Vec::new();
        for batch in batches {
            for particle in batch.wait()? {
                match self.particles.len() < self.live {
                    true => self.particles.push(particle),
                    false => spares.push(particle),
                }
            }
        }
        self.born.iter().for_each(|&stored| self.particles.push(spares[stored as usize - self.live]));
        Ok(())
    }
}

impl Capture {
    /// `read` adds the particles of each body in turn, given its number.
    fn snapshot(&self, mut read: impl FnMut(usize, Stored) -> Result<()>) -> Result<Snapshot> {
        let Self { model, step_state, is_single_precision, tears, touches, rigid } = self;
        let state = |(number, body): (usize, &Body)| {
            let born = body.born(tears);
            let slots = u64::from(body.slots);
            let live = body.live(step_state).count();
            let mut particles = Particles::with_room(live + born.len(), *is_single_precision);
            read(number, Stored { particles: &mut particles, live, born: &born })?;
            let record = |vertex: u64| tears.records[(u64::from(body.mesh().first_candidate) + vertex) as usize];
            let tearable = if body.spares > 0 { body.slots } else { 0 };
            Ok(BodyState {
                name: body.name.clone(),
                particles,
                compressions: compressions(body, step_state, touches),
                triangles: if born.is_empty() { Vec::new() } else { body.triangles_after(tears) },
                spent: (0..tearable).filter(|&vertex| record(vertex.into()).is_out_of_spares).collect(),
                born: born.iter().map(|stored| record(stored % slots).born[(stored / slots) as usize - 1]).collect(),
            })
        };
        Ok(Snapshot {
            step: step_state.step,
            settings: step_state.settings,
            substeps: Some(step_state.substeps),
            since: step_state.since,
            bodies: model.bodies.iter().enumerate().map(state).collect::<Result<_>>()?,
            contacts: contacts(model, step_state, tears, touches),
            rigid: SavedRigid::new(model, rigid),
            hand: Hand::Idle,
            shift: step_state.shift.map(|shift| (shift.collider, shift.to)),
            variable_step: None,
        })
    }
}
