//! The view of a simulation that every export format reads.

use glam::{DAffine3, DVec3};

use crate::error::Result;
use crate::math::Bounds;
use crate::physics::rigid::RigidBody;
use crate::physics::rigid::kernel::Kinematics;
use crate::sandbox::Session;
use crate::simulation::Sample;

/// The instant to be written: the end of a step, or a frame interpolated between the last two steps.
pub struct View<'a> {
    /// The number of the step, or of the frame.
    pub number: u64,
    /// Whether the run ends here.
    pub is_last: bool,
    pub simulation: &'a Session,
    /// For a frame: each body's particles a step ago, and the fraction of the way from those to the latest. Where only
    /// pictures are taken there are no particles, since the renderer keeps its own.
    pub blend: Option<(&'a [Vec<Sample>], f64)>,
    /// For a frame, the rigid bodies a step ago.
    pub rigid_before: &'a [Kinematics],
    /// The box around all the bodies. It is empty for a frame of a simulated display.
    pub bounds: Bounds,
}

impl View<'_> {
    /// How long before the end of the last step this instant is, in seconds.
    pub fn lag(&self) -> f64 {
        self.blend.map_or(0.0, |(_, share)| (1.0 - share) * self.simulation.step_state.settings.dt)
    }

    pub fn time(&self) -> f64 {
        self.simulation.time() - self.lag()
    }

    /// The transform from a collider's own frame to the world.
    pub fn world_from_collider(&self, number: usize) -> DAffine3 {
        let model = self.simulation.model();
        model.world_from_start(number, &self.simulation.step_state, -self.lag())
            * model.colliders[number].track.world_from_local(0.0)
    }

    /// Each rigid body, with its state at this instant.
    pub fn rigid_bodies(&self) -> Result<impl Iterator<Item = (&RigidBody, Kinematics)>> {
        let mut states = self.simulation.backend.read_rigid_bodies().wait()?;
        if let Some((_, share)) = self.blend {
            for (now, then) in states.iter_mut().zip(self.rigid_before) {
                now.position = then.position.wide().lerp(now.position.wide(), share).into();
                now.orientation = then.orientation.wide().slerp(now.orientation.wide(), share).into();
                now.twist = then.twist.times(1.0 - share) + now.twist.times(share);
            }
        }
        Ok(self.simulation.model().rigid.bodies.iter().zip(states))
    }

    pub fn visit(&self, body: usize, mut visit: impl FnMut(Sample) -> Result<()>) -> Result<()> {
        self.simulation.visit(body, |mut now| {
            // A particle that was emitted in the last step has no earlier sample, and is not interpolated.
            if let Some((bodies, share)) = self.blend
                && let Some(first) = bodies.get(body).and_then(|samples| samples.first())
                && let Some(then) = bodies[body].get((now.index - first.index) as usize)
            {
                now.position = DVec3::from(then.position).lerp(now.position.into(), share).into();
                now.velocity = DVec3::from(then.velocity).lerp(now.velocity.into(), share).into();
            }
            visit(now)
        })
    }

    /// Displays three numbers, each in the fewest digits that read back exactly at the backend's precision.
    pub fn exact(&self, [x, y, z]: [f64; 3], separator: char) -> impl std::fmt::Display {
        std::fmt::from_fn(move |out| match self.simulation.is_single_precision() {
            true => write!(out, "{:?}{separator}{:?}{separator}{:?}", x as f32, y as f32, z as f32),
            false => write!(out, "{x:?}{separator}{y:?}{separator}{z:?}"),
        })
    }
}
