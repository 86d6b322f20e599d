//! The state of the rigid bodies, in a form that every backend can read and write.

use super::RigidBodies;
use super::contact::manifold::Manifold;
use super::contact::search::Corners;
use super::kernel::{Kinematics, Twist};
use crate::math::{Scalar, Vec3};
use crate::physics::integrate::surroundings::Surroundings;
use crate::solver::Summary;
use crate::world::{Model, StepState};

/// The rigid bodies' part of a [`State`](crate::world::State).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RigidState {
    pub bodies: Vec<Kinematics>,
    /// Sorted by their solids.
    pub manifolds: Vec<Manifold>,
}

/// What passes hand to each other about one body, within a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RigidScratch<S = f64> {
    /// See the fields of a [`Solid`](super::kernel::Solid).
    pub before: Twist<S>,
    pub load: S,
    pub footing: u32,
    /// What rounding has kept out of its position so far in the step.
    pub residual: Vec3<S>,
    pub listed_box: Corners<S>,
}

impl<S: Scalar> RigidScratch<S> {
    pub fn cast<T: Scalar>(&self) -> RigidScratch<T> {
        RigidScratch {
            before: self.before.cast(),
            load: T::splat(self.load.into()),
            footing: self.footing,
            residual: self.residual.cast(),
            listed_box: self.listed_box.map(Vec3::cast),
        }
    }
}

impl RigidBodies {
    pub fn start(&self) -> RigidState {
        RigidState { bodies: self.bodies.iter().map(|body| body.start).collect(), manifolds: Vec::new() }
    }
}

/// Each rigid body's energies and bounds.
pub fn summaries(model: &Model, step_state: &StepState, bodies: &[Kinematics]) -> Vec<Summary> {
    if bodies.is_empty() {
        return Vec::new();
    }
    let around = Surroundings::<f64>::forces_alone(model, step_state);
    let each = model.rigid.bodies.iter().zip(bodies).map(|(body, now)| {
        let kinetic = body.kinetic_energy(now);
        Summary {
            kinetic,
            potential: body.mass * around.pull(now.position, Vec3::zero()).potential,
            bounds: body.loose_bounds(now),
            finite: kinetic.is_finite() && now.position.wide().is_finite(),
        }
    });
    each.collect()
}
