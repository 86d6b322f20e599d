//! The state of the rigid bodies, in a form that every backend can read and write.

use super::RigidBodies;
use super::contact::manifold::Manifold;
use super::contact::search::Corners;
use super::joint::kernel::JointMemory;
use super::joint::{Joint, JointForm, Party};
use super::kernel::{Kinematics, Twist};
use crate::math::{Scalar, Vec3};
use crate::physics::integrate::surroundings::Surroundings;
use crate::solver::Summary;
use crate::world::{Model, StepState};

/// The rigid bodies' part of a [`State`](crate::world::State).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RigidState {
    pub bodies: Vec<Kinematics>,
    pub memory: RigidMemory,
}

/// What the solver carries from one substep to the next, to start from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RigidMemory {
    /// Sorted by their solids.
    pub manifolds: Vec<Manifold>,
    pub joints: Vec<JointMemory>,
}

/// What the rigid bodies' energies are worked out from.
pub struct RigidReading {
    pub bodies: Vec<Kinematics>,
    /// The position of each of the [`RigidBodies::sprung_slots`].
    pub sprung: Vec<Vec3<f64>>,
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
        let memory = RigidMemory { manifolds: Vec::new(), joints: vec![JointMemory::blank(); self.joints.len()] };
        RigidState { bodies: self.bodies.iter().map(|body| body.start).collect(), memory }
    }

    fn springs(&self) -> impl Iterator<Item = &Joint> {
        self.joints.iter().filter(|joint| joint.form == JointForm::Spring)
    }

    /// The coupled slot at the end of each spring that joins a body to a particle.
    pub fn sprung_slots(&self) -> impl Iterator<Item = u32> {
        self.springs()
            .filter_map(|spring| if let Party::Particle(slot) = spring.parties[1] { Some(slot) } else { None })
    }

    /// For each body, the energy of the springs whose first party it is.
    fn spring_energies(&self, RigidReading { bodies, sprung }: &RigidReading) -> Vec<f64> {
        let mut energies = vec![0.0; bodies.len()];
        let mut sprung = sprung.iter();
        for spring in self.springs() {
            let [from, to] = [0, 1].map(|nth| match (spring.parties[nth], spring.points[nth].wide()) {
                (Party::Body(number), point) => bodies[number as usize].world_from_principal().transform_point3(point),
                (Party::Particle(_), _) => sprung.next().expect("each was read").wide(),
                (Party::World, anchor) => anchor,
            });
            if let Party::Body(number) = spring.parties[0] {
                energies[number as usize] += 0.5 * spring.stiffness * (from.distance(to) - spring.rest).powi(2);
            }
        }
        energies
    }
}

/// Each rigid body's energies and bounds.
pub fn summaries(model: &Model, step_state: &StepState, reading: &RigidReading) -> Vec<Summary> {
    if model.rigid.is_empty() {
        return Vec::new();
    }
    let around = Surroundings::<f64>::forces_alone(model, step_state);
    let each = model.rigid.bodies.iter().zip(&reading.bodies).zip(model.rigid.spring_energies(reading)).map(
        |((body, now), of_springs)| {
            let kinetic = body.kinetic_energy(now);
            Summary {
                kinetic,
                potential: body.mass * around.pull(body.compound_centre(now).into(), Vec3::zero()).potential
                    + of_springs,
                bounds: body.loose_bounds(now),
                finite: kinetic.is_finite() && now.position.wide().is_finite(),
            }
        },
    );
    each.collect()
}
