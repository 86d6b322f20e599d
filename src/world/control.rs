//! The inputs that the caller sets between steps: gravity, wind, attachments and wind zones.

use std::ops::Range;

use glam::DVec3;

use crate::physics::attachment::SlotAttachment;
use crate::physics::collider::driven::Driven;
use crate::physics::pin_target::PinTarget;
use crate::physics::rigid::kernel::Hold;
use crate::physics::wind_zone::Zone;

/// The external inputs to a simulation. Each stays in effect until it is set again.
///
/// Get it from [`Simulation::control`](crate::simulation::Simulation::control), change it, and give it to
/// [`Simulation::set_control`](crate::simulation::Simulation::set_control). Colliders and pins have calls of their own, such
/// as [`Simulation::set_pose`](crate::simulation::Simulation::set_pose).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Control {
    /// The acceleration of gravity, in m/s².
    /// Under Verlet, whose velocities lag by half a substep, a change counts from half a substep ago.
    pub gravity: [f64; 3],
    /// The air's velocity, in m/s. It must be zero in a scene with no air.
    pub wind: [f64; 3],
    /// The attachments. Together they may hold up to 4,096 particles, and no particle may appear twice.
    pub attachments: Vec<Attachment>,
    /// The wind zones, of which there may be up to 16.
    pub wind_zones: Vec<WindZone>,
    /// The number of a collider that the model's alterations allow to move, and its offset at the end of the next step.
    /// With none, every collider stays as far moved as it is.
    pub(crate) collider_offset: Option<(usize, DVec3)>,
    /// An attachment to any point of a rigid body.
    pub(crate) grip: Option<Hold>,
}

/// Pulls some particles of a body softly towards target points.
///
/// Constraints and contacts still act on the particles, so cloth is dragged and not torn apart. Pinned particles stay
/// where they are, and an emitter's particle is held only while it is alive. A rigid body is held by its centre of mass,
/// as its particle 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    /// The body's name.
    pub body: String,
    /// Pairs of a particle's [index](crate::simulation::Sample::index) and the point that it is pulled to.
    pub targets: Vec<(u64, [f64; 3])>,
    /// The distance beyond which the pull grows no stronger, in metres. Within it, a particle is pulled at 40 m/s for
    /// each metre that it is from its target.
    pub reach: f64,
}

/// An infinitely long cylinder of gusty wind. Its effect does not depend on mass, and the scene needs no air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WindZone {
    /// A point on the cylinder's axis.
    pub through: [f64; 3],
    /// The wind's velocity on the axis, in m/s. The axis runs in the same direction.
    pub velocity: [f64; 3],
    /// The distance from the axis at which the wind has faded to nothing, in metres.
    pub radius: f64,
}

/// A [`Control`] in the form that one step's passes use: particles are given by slot, and only if they are alive.
#[derive(Clone, Debug, Default)]
pub struct StepControl {
    /// Sorted by body.
    pub attachments: Vec<SlotAttachment>,
    /// The attachments on rigid bodies.
    pub holds: Vec<Hold>,
    pub wind_zones: Vec<Zone>,
    pub pin_targets: Vec<PinTarget>,
    pub driven: Driven,
}

impl StepControl {
    pub fn some_attachments(&self, range: &Range<u32>) -> &[SlotAttachment] {
        &self.attachments[range.start as usize..range.end as usize]
    }
}
