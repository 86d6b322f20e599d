//! Derives true velocities and energies from the state that particles carry.

use std::ops::Range;
use std::sync::Arc;

use super::{Backend, Summary};
use crate::compute::device::Pending;
use crate::math::{Bounds, Vec3};
use crate::physics::Particle;
use crate::physics::force::kernel::Pull;
use crate::physics::integrate::surroundings::Surroundings;
use crate::physics::tear::Tears;
use crate::scene::Integrator;
use crate::world::{Body, Model, StepState, Weight};

/// Computes velocities and energies for a range of one body's slots, at one step.
pub struct Observer {
    model: Arc<Model>,
    body: usize,
    around: Surroundings<f64>,
    staggered_by: Option<Integrator>,
    first_slot: u32,
    /// The pair forces on the slots, from `first_slot` on. Empty if the body is free or the model has none.
    pair_forces: Vec<Pull<f64>>,
    /// The masses after tearing, by slot. Empty unless the body can tear; its own weights apply then.
    weights: Vec<Weight>,
    /// The vertices that tearing has made: see [`Body::born`].
    pub born: Vec<u64>,
}

impl Observer {
    pub fn request(backend: &dyn Backend, step_state: &StepState, body: usize, slots: Range<u32>) -> Pending<Self> {
        let model = backend.model().clone();
        let about = &model.bodies[body];
        let first = about.coupled_slots().start;
        let is_pulled = !about.is_free() && model.coupled.has_pair_forces();
        let pair_forces =
            Pending::concat(is_pulled.then(|| backend.read_pair_forces(first + slots.start..first + slots.end)));
        let can_tear = about.spares > 0;
        let tears =
            if can_tear { backend.read_tears_in(about.tear_ranges()) } else { Pending::ready(Tears::default()) };
        let around = Surroundings::forces_alone(&model, &step_state.of(about));
        let staggered_by = step_state.staggered_by(about.family());
        pair_forces.zip(tears).map(move |(pair_forces, tears)| {
            let about = &model.bodies[body];
            let torn_slots = if can_tear { about.coupled_slots() } else { 0..0 };
            let weights = model.coupled.weights_in(torn_slots, about.tear_ranges(), &tears);
            let born = about.born_of(&tears.records);
            Self { model, body, around, staggered_by, first_slot: slots.start, pair_forces, weights, born }
        })
    }

    pub fn body(&self) -> &Body {
        &self.model.bodies[self.body]
    }

    fn weight(&self, index: u64) -> Weight {
        if self.weights.is_empty() {
            self.body().weight(index as usize)
        } else {
            self.weights[self.body().slot(index) as usize]
        }
    }

    fn pair_force(&self, index: u64) -> Option<Pull<f64>> {
        (!self.pair_forces.is_empty()).then(|| self.pair_forces[(self.body().slot(index) - self.first_slot) as usize])
    }

    /// The true velocity, at the same instant as the position even where the integrator staggers them.
    pub fn velocity(&self, index: u64, particle: Particle<f64>) -> Vec3<f64> {
        match self.staggered_by {
            Some(integrator) if !self.weight(index).is_pinned() => {
                let pulled = self.pair_force(index).map(|pair_force| pair_force.acceleration);
                self.around.synchronised_velocity(integrator, particle, pulled)
            }
            _ => particle.carried,
        }
    }

    pub fn summary(&self, index: u64, particle: Particle<f64>) -> Summary {
        let x = particle.position.wide();
        let v = self.velocity(index, particle).wide();
        let mass = self.weight(index).mass;
        if mass == 0.0 {
            return Summary::EMPTY;
        }
        let potential = self.around.pull(particle.position, Vec3::zero()).potential
            + self.pair_force(index).map_or(0.0, |pair_force| pair_force.potential);
        Summary {
            kinetic: 0.5 * mass * v.length_squared(),
            potential: mass * potential,
            bounds: Bounds { min: x, max: x },
            finite: x.is_finite() && v.is_finite(),
        }
    }
}
