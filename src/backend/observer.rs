//! What particles carry, turned into what people ask about: velocities and energies.

use std::ops::Range;

use super::surroundings::Surroundings;
use super::{Backend, Summary};
use crate::error::Result;
use crate::kernel::Particle;
use crate::kernel::force::Pull;
use crate::kernel::integrate::Integrator;
use crate::math::{Bounds, Vec3};
use crate::model::{Body, Home, Model, Moment, Weight};

/// For some of one body's slots, at one moment.
pub struct Observer<'a> {
    body: &'a Body,
    around: Surroundings<f64>,
    staggered_by: Option<Integrator>,
    first_slot: u32,
    /// Empty where no other particle pulls on these.
    joints: Vec<Pull<f64>>,
    /// By slot. Empty where they are the body's own, as they are unless it can tear.
    weights: Vec<Weight>,
}

impl<'a> Observer<'a> {
    pub fn new(
        backend: &dyn Backend,
        model: &'a Model,
        moment: &Moment,
        body: usize,
        slots: Range<u32>,
    ) -> Result<Self> {
        let body = &model.bodies[body];
        let joints = match body.home {
            Home::Pool { first, .. } if model.pool.has_joint_forces() => {
                backend.read_joints(first + slots.start..first + slots.end)?
            }
            _ => Vec::new(),
        };
        let (around, staggered_by) =
            (Surroundings::forces_alone(model, &moment.settings), moment.staggered_by(body.family));
        let weights = match body.home {
            Home::Pool { first, .. } if body.spares > 0 => {
                model.pool.weights_after(&backend.read_tears()?).split_off(first as usize)
            }
            _ => Vec::new(),
        };
        Ok(Self { body, around, staggered_by, first_slot: slots.start, joints, weights })
    }

    fn weight(&self, index: u64) -> Weight {
        if self.weights.is_empty() {
            self.body.weight(index as usize)
        } else {
            self.weights[self.body.slot(index) as usize]
        }
    }

    fn joint(&self, index: u64) -> Option<Pull<f64>> {
        (!self.joints.is_empty()).then(|| self.joints[(self.body.slot(index) - self.first_slot) as usize])
    }

    /// At the instant of the position.
    pub fn velocity(&self, index: u64, particle: Particle<f64>) -> Vec3<f64> {
        match self.staggered_by {
            Some(integrator) if !self.weight(index).is_pinned() => {
                self.around.caught_up(integrator, particle, self.joint(index).map(|joint| joint.acceleration))
            }
            _ => particle.carried,
        }
    }

    pub fn summary(&self, index: u64, particle: Particle<f64>) -> Summary {
        let (x, v, mass) = (particle.position.wide(), self.velocity(index, particle).wide(), self.weight(index).mass);
        if mass == 0.0 {
            return Summary::EMPTY;
        }
        let potential = self.around.pull(particle.position, Vec3::zero()).potential
            + self.joint(index).map_or(0.0, |joint| joint.potential);
        Summary {
            kinetic: 0.5 * mass * v.length_squared(),
            potential: mass * potential,
            bounds: Bounds { min: x, max: x },
            finite: x.is_finite() && v.is_finite(),
        }
    }
}
