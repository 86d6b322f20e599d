//! All that joins a rigid body to something else: the `[[joint]]`s, and the links, springs and pins that name one.

pub mod build;
pub mod kernel;

use std::collections::HashMap;

use super::body::RigidBody;
use crate::math::Vec3;

/// What is at one end of a joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Party {
    Body(u32),
    /// A coupled particle: by its number in the builder at first, and later by its slot.
    Particle(u32),
    World,
}

impl Party {
    /// The party that takes its impulses: a body's is the lead of its compound.
    pub fn lead(self, bodies: &[RigidBody]) -> Self {
        if let Self::Body(number) = self { Self::Body(bodies[number as usize].compound.lead) } else { self }
    }

    /// Its number in a shader, where the slots follow so many rigid `bodies`.
    pub fn number(self, bodies: u32) -> u32 {
        match self {
            Self::Body(number) => number,
            Self::Particle(slot) => bodies + slot,
            Self::World => u32::MAX,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointForm {
    Ball,
    Hinge,
    Link,
    Spring,
}

/// A joint between a rigid body and any party. Each pair of vectors has one in the frame of each party.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub form: JointForm,
    pub parties: [Party; 2],
    pub points: [Vec3<f64>; 2],
    /// How many joints share each party's mass.
    pub splits: [u32; 2],
    /// Of a link or a spring, in metres.
    pub rest: f64,
    /// A link's, in m/N.
    pub compliance: f64,
    /// A spring's, in N/m and N s/m.
    pub stiffness: f64,
    pub damping: f64,
    /// A hinge's axis, and a direction across it. The two `zeros` agree halfway between its limits.
    pub axes: [Vec3<f64>; 2],
    pub zeros: [Vec3<f64>; 2],
    /// How far it may turn from there either way, in radians.
    pub swing: f64,
    /// Its motor's speed in radians a second, and its greatest torque.
    pub speed: f64,
    pub torque: f64,
}

impl Joint {
    /// Its parties, if both are rigid bodies.
    pub fn bodies(&self) -> Option<[u32; 2]> {
        if let [Party::Body(one), Party::Body(other)] = self.parties { Some([one, other]) } else { None }
    }

    /// Whether it is a hinge that cannot turn.
    pub fn is_fixed(&self) -> bool {
        self.form == JointForm::Hinge && self.swing == 0.0
    }

    /// Whether it is a spring, or a link with a stiffness.
    pub fn is_elastic(&self) -> bool {
        self.form == JointForm::Spring || self.compliance > 0.0
    }

    /// Whether it is rigid, and joins a body to a body or to the world.
    pub fn is_between_solids(&self) -> bool {
        !self.is_elastic() && !matches!(self.parties[1], Party::Particle(_))
    }
}

/// Counts the joints that share each party's mass.
pub fn split_masses(joints: &mut [Joint], bodies: &[RigidBody]) {
    let mut counts = HashMap::<Party, u32>::new();
    let stiff = joints.iter().filter(|joint| joint.form != JointForm::Spring);
    stiff.flat_map(|joint| joint.parties).for_each(|party| *counts.entry(party.lead(bodies)).or_default() += 1);
    for joint in joints {
        joint.splits = joint.parties.map(|party| counts.get(&party.lead(bodies)).copied().unwrap_or(1));
    }
}
