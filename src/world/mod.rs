//! The data of a simulation: the [`Model`], which never changes; the [`State`], which a step changes; and the
//! [`Control`], which the caller sets between steps. All are in f64 until a backend converts them.

mod alterations;
mod body;
mod build;
mod builder;
mod context;
pub mod control;
mod coupled;
mod crossings;
mod names;
mod pattern;
mod renumbered;
pub mod shape;
pub mod state;
mod units;

use crate::solver::substeps::Limits;
use std::sync::Arc;

pub use self::alterations::{Alterations, Altered, MOST_RESERVES, Reserve};
pub use self::body::{Body, Family, Home, Placement, Substance, Weight};
pub use self::builder::CoupledBuilder;
pub use self::context::BuildContext;
pub use self::control::{Attachment, Control, StepControl, WindZone};
pub use self::coupled::{CoupledParticles, Tether, beside};
pub use self::crossings::Crossing;
pub use self::names::Names;
pub use self::state::{Shift, State, StepState};
use crate::error::{Diagnostic, Error, Result};
use crate::physics::Particle;
use crate::physics::air::Air;
use crate::physics::collider::Collider;
use crate::physics::collider::face::Faces;
use crate::physics::collider::kernel::{Meshes, Surface};
use crate::physics::contact::Contacts;
use crate::physics::dust_contact::DustContact;
use crate::physics::fabric_contact::FabricContact;
use crate::physics::follow::Follower;
use crate::physics::force::kernel::Attractor;
use crate::physics::rigid::RigidBodies;

/// The data that is built from a scene and does not change while the simulation runs.
#[derive(Debug)]
pub struct Model {
    /// The `[[particles]]` bodies, then any reserves, then cloth and then ropes, each in file order.
    pub bodies: Vec<Body>,
    pub coupled: CoupledParticles,
    /// `None` if no particle can touch another particle or any cloth.
    pub contacts: Option<Contacts>,
    /// `None` if no cloth or rope can touch anything but colliders.
    pub fabric_contact: Option<FabricContact>,
    /// `None` if no dust can touch any cloth.
    pub dust_contact: Option<DustContact>,
    /// The rigid bodies. Where one number names any body, theirs follow those of `bodies`.
    pub rigid: RigidBodies,
    /// The colliders as the scene describes them, for drawing.
    pub colliders: Vec<Collider>,
    /// The collision surfaces that particles are tested against.
    pub surfaces: Vec<Surface<f64>>,
    pub meshes: Arc<Meshes>,
    /// The triangles and links that meet the colliders' corners and edges.
    pub faces: Faces,
    pub followers: Vec<Follower>,
    pub air: Option<Air>,
    pub attractors: Vec<Attractor<f64>>,
    pub substep_limits: Limits,
    /// Step 0 under the scene's own settings, and the seconds of pre-roll before it.
    pub start: StepState,
    pub pre_roll: f64,
    pub studio: crate::scene::description::Studio,
    pub warnings: Vec<Diagnostic>,
    pub origins: pattern::Origins,
}

impl Model {
    /// Whether substeps differ in anything but the particles' state, such as a collider's pose or the wind.
    pub fn varies_in_time(&self) -> bool {
        self.has_moving_colliders()
            || self.air.is_some()
            || self.coupled.shrinking.is_used()
            || !self.coupled.balloons.is_empty()
            || !self.coupled.stitches.is_empty()
    }

    /// Checks that memory can hold every particle at `bytes_each`, and what contact notes of them too. The rest of the
    /// coupled particles' data was checked while it was built.
    pub fn require_memory(&self, bytes_each: usize) -> Result<()> {
        let count: u64 = self.bodies.iter().map(|body| u64::from(body.room())).sum();
        let lists =
            self.contacts.as_ref().map_or(0, Contacts::bytes) * (bytes_each / size_of::<Particle<f32>>()) as u64;
        let dust = self.dust_contact.iter().flat_map(|contact| &contact.dust);
        let starts = dust.map(|(_, slots)| (slots.len() * bytes_each / 2) as u64).sum::<u64>();
        crate::memory::require(count, bytes_each as u64 + (lists + starts) / count.max(1), "particles")
            .map_err(|cause| Error::at("", cause))
    }

    /// The names of `bodies`, and then those of the rigid bodies.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.bodies.iter().map(|body| body.name.as_str()).chain(self.rigid.bodies.iter().map(|body| body.name.as_str()))
    }

    pub fn name_of(&self, body: usize) -> &str {
        self.bodies.get(body).map_or_else(|| &self.rigid.bodies[body - self.bodies.len()].name, |body| &body.name)
    }

    pub fn live_count(&self, step_state: &StepState) -> u64 {
        self.bodies.iter().map(|body| body.live(step_state)).map(|live| live.end - live.start).sum::<u64>()
            + self.rigid.bodies.len() as u64
    }

    /// Whether no balloon, soft pin or seam corrects the displacements after the constraints.
    pub fn only_constraints_correct(&self) -> bool {
        self.coupled.balloons.is_empty() && self.followers.is_empty() && self.coupled.stitches.is_empty()
    }
}
