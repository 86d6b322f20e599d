//! Reading and placing rigid bodies.

use glam::DVec3;

use super::control::require_finite;
use super::drive::Pose;
use super::{Sample, Simulation};
use crate::compute::device::Pending;
use crate::error::{Error, Result};
use crate::physics::rigid::body::{RigidBody, none_is_named};
use crate::physics::rigid::kernel::{Kinematics, Twist};

/// Where a rigid body is, and how it moves. The fields mean what the keys of `[[rigid]]` do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RigidMotion {
    /// The place and the rotation of the body's own frame.
    pub pose: Pose,
    /// The velocity of its centre of mass, in m/s.
    pub velocity: [f64; 3],
    /// Its angular velocity about the world's axes, in degrees a second.
    pub spin: [f64; 3],
}

impl RigidBody {
    pub(super) fn moving_as(&self, motion: RigidMotion) -> Result<Kinematics> {
        let rotation = motion.pose.checked_rotation()?;
        require_finite("velocity", &motion.velocity)?;
        require_finite("spin", &motion.spin)?;
        let twist = Twist {
            linear: DVec3::from(motion.velocity).into(),
            angular: DVec3::from(motion.spin.map(f64::to_radians)).into(),
        };
        Ok(self.shape.placed(motion.pose.position.into(), rotation, twist))
    }

    pub(crate) fn motion(&self, now: &Kinematics) -> RigidMotion {
        RigidMotion {
            pose: Pose {
                position: self.world_from_own(now).translation.into(),
                rotation: self.orientation(now).into(),
            },
            velocity: now.twist.linear.wide().into(),
            spin: now.twist.angular.wide().to_array().map(f64::to_degrees),
        }
    }
}

impl Kinematics {
    /// The centre of mass, as the one particle of its body.
    pub(crate) fn sample(&self) -> Sample {
        Sample { index: 0, position: self.position.wide().into(), velocity: self.twist.linear.wide().into() }
    }
}

impl Simulation {
    /// The names of the rigid bodies, which are the last of [`Simulation::bodies`].
    pub fn rigid_bodies(&self) -> impl Iterator<Item = &str> {
        self.model().rigid.bodies.iter().map(|body| body.name.as_str())
    }

    /// Requests the motion of every rigid body, in the order of [`Simulation::rigid_bodies`], as it will be after the
    /// steps submitted so far.
    pub fn request_rigid_motions(&self) -> Pending<Vec<RigidMotion>> {
        let model = self.model().clone();
        let read = self.backend.read_rigid_bodies();
        read.map(move |all| model.rigid.bodies.iter().zip(&all).map(|(body, now)| body.motion(now)).collect())
    }

    pub(super) fn rigid_named(&self, name: &str) -> Result<usize> {
        let rigid = &self.model().rigid;
        rigid.number_of(name).ok_or_else(|| Error::Input(none_is_named(name, &rigid.bodies)))
    }

    /// Requests the state of the rigid body of this name, if there is one.
    pub(crate) fn request_rigid(&self, name: &str) -> Option<(usize, Pending<Kinematics>)> {
        let number = self.model().rigid.number_of(name)?;
        Some((number, self.backend.read_rigid_bodies().map(move |all| all[number])))
    }
}
