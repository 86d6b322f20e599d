//! What the caller sets between steps.

use std::ops::Range;

use glam::DVec3;

use crate::physics::attachment::SlotAttachment;
use crate::physics::wind_zone::Zone;

/// What acts on a simulation from outside. Each part stays in effect until it is set again.
///
/// Get it from [`Simulation::control`](crate::simulation::Simulation::control), change it, and give it to
/// [`Simulation::set_control`](crate::simulation::Simulation::set_control).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Control {
    /// In m/s².
    pub gravity: [f64; 3],
    /// The air's velocity, in m/s. It must be zero in a scene with no air.
    pub wind: [f64; 3],
    /// They may hold 4,096 particles in all, each of them once.
    pub attachments: Vec<Attachment>,
    /// There may be 16.
    pub wind_zones: Vec<WindZone>,
    /// The number of a collider that the model's alterations allow to move, and its offset at the end of the next step.
    pub(crate) collider_offset: Option<(usize, DVec3)>,
}

/// Draws some particles of a body softly towards targets.
///
/// Constraints and contacts still act on them, so cloth is dragged and not torn apart. Pins stay where they are, and an
/// emitter's particle is held only while it lives.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    /// The body's name.
    pub body: String,
    /// Each is a particle's [index](crate::simulation::Sample::index), and the point that it is drawn to.
    pub targets: Vec<(u64, [f64; 3])>,
    /// In metres. A particle is drawn at 40 m/s for each metre that it is from its target, up to this distance.
    pub reach: f64,
}

/// An endless cylinder of gusty wind. It moves light and heavy things alike, and needs no air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WindZone {
    /// A point on its axis.
    pub through: [f64; 3],
    /// The wind on its axis, which gives the direction of the axis too. In m/s.
    pub velocity: [f64; 3],
    /// The wind fades to nothing at this distance from the axis, in metres.
    pub radius: f64,
}

/// A [`Control`] as the passes of one step take it: by slot, and with nothing that is absent in that step.
#[derive(Clone, Debug, Default)]
pub struct StepControl {
    /// In the order of their bodies.
    pub attachments: Vec<SlotAttachment>,
    pub wind_zones: Vec<Zone>,
}

impl StepControl {
    pub fn some_attachments(&self, range: &Range<u32>) -> &[SlotAttachment] {
        &self.attachments[range.start as usize..range.end as usize]
    }
}
