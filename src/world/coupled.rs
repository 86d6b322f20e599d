//! The coupled particles: every particle that interacts with another, stored in one array.

use std::sync::Arc;

use glam::DVec3;

use super::{Body, Family, Weight};
use crate::geometry::Adjacency;
use crate::physics::air::kernel::Aerodynamics;
use crate::physics::balloon::Balloon;
use crate::physics::cloth::shrink::Shrinking;
use crate::physics::collider::pins::AttachedPin;
use crate::physics::force::Gravitation;
use crate::physics::seam::Stitch;
use crate::physics::spring::{Connection, SpringEnd};
use crate::physics::tear::Tearing;
use crate::scene::Integrator;
use crate::scene::settings::Settings;
use crate::solver::schedule::{Constraint, PackedParameters, Schedule};

/// The constant data of the coupled particles. Per-particle arrays are in slot order: `[[particles]]` first, then cloth
/// and ropes, and then anchors.
#[derive(Clone, Debug)]
pub struct CoupledParticles {
    pub members: Vec<Member>,
    /// The number of slots that belong to dust, grains and liquid.
    pub particle_slots: u32,
    /// The number of slots that belong to any body. The anchors' slots follow.
    pub body_slots: u32,
    /// The fixed points at which springs and links end. They are pinned particles that belong to no body.
    pub anchors: Vec<DVec3>,
    /// Two tethers for each slot, or empty if nothing is tethered. An unused one is a slack tether to the slot itself.
    pub tethers: Vec<[Tether; 2]>,
    pub schedule: Schedule,
    /// The rows of every constraint. See [`Constraint::first_row`].
    pub rows: Arc<Vec<PackedParameters>>,
    pub shrinking: Arc<Shrinking>,
    /// The springs at each slot. A spring is listed at both ends, so that each particle sums its forces in a fixed
    /// order.
    pub springs: Adjacency<SpringEnd>,
    pub gravitation: Option<Gravitation>,
    /// The `[[spring]]`s and `[[link]]`s, for drawing.
    pub connections: Vec<Connection>,
    /// Whether any constraint has a damping time above zero.
    pub is_damped: bool,
    /// Whether any constraint is [linearised](crate::physics::constraint::Parameters::linearised).
    pub has_linearised: bool,
    pub surface_mesh: SurfaceMesh,
    /// The aerodynamic coefficients of each slot. Empty if the scene has no air.
    pub aerodynamics: Vec<Aerodynamics<f64>>,
    pub balloons: Vec<Balloon>,
    pub stitches: Vec<Stitch>,
    pub attached_pins: Vec<AttachedPin>,
    pub tearing: Tearing,
}

/// The constant properties of one coupled slot. A spare slot has no mass, and acts as a pin until tearing uses it.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub mass: f64,
    pub inverse_mass: f64,
    pub radius: f64,
    /// Whether its body has `bullet = true`.
    pub bullet: bool,
    /// Whether its body has `bullet = false`.
    pub may_tunnel: bool,
}

impl Member {
    pub fn weight(&self) -> Weight {
        Weight { mass: self.mass, inverse_mass: self.inverse_mass }
    }
}

/// A long-range attachment: it keeps a particle within `length` metres of the pinned particle in slot `pin`.
#[derive(Clone, Copy, Debug)]
pub struct Tether {
    pub pin: u32,
    pub length: f64,
}

impl Tether {
    pub fn slack(slot: u32) -> Self {
        Self { pin: slot, length: 1e30 }
    }
}

impl CoupledParticles {
    /// The first `count` rows of a constraint.
    pub fn rows_of(&self, constraint: &Constraint<u16>, count: usize) -> &[PackedParameters] {
        &self.rows[constraint.first_row as usize..][..count]
    }

    /// Whether any particle's acceleration depends on another particle.
    pub fn has_pair_forces(&self) -> bool {
        !self.springs.items.is_empty() || self.gravitation.is_some()
    }

    /// The number of slots that need storage for evaluation points and pair forces: all of them, or none.
    pub fn pair_force_slots(&self) -> usize {
        if self.has_pair_forces() { self.members.len() } else { 0 }
    }

    /// The number of slots that need storage for their area: all of them, or none.
    pub fn area_slots(&self) -> usize {
        if self.aerodynamics.is_empty() && self.surface_mesh.corners.is_empty() { 0 } else { self.members.len() }
    }

    /// The integrators of the first and the last body slot: the particles' and then the cloth's. If only one family is
    /// present, both are that family's.
    pub fn integrators(&self, settings: &Settings) -> [Integrator; 2] {
        [0, self.body_slots.saturating_sub(1)].map(|slot| settings.integrator(self.family(slot)))
    }

    pub fn family(&self, slot: u32) -> Family {
        if slot < self.particle_slots { Family::Particles } else { Family::Cloth }
    }

    /// The initial position of every slot, including the anchors.
    pub fn start_positions(&self, bodies: &[Body]) -> Vec<DVec3> {
        let starts = |body: &Body| Vec::from_iter((0..body.room()).map(|index| body.start(index).position.wide()));
        let of_bodies = bodies.iter().filter(|body| !body.is_free()).flat_map(|body| body.in_slot_order(&starts(body)));
        of_bodies.chain(self.anchors.iter().copied()).collect()
    }
}

/// The triangles as slots, with the corners that meet at each vertex. Air, pressure, tearing and contact use them.
#[derive(Clone, Debug)]
pub struct SurfaceMesh {
    /// The slot at each corner, three to a triangle. Entries at the end may be contact primitives only, and are in no
    /// fan.
    pub corners: Vec<u32>,
    /// For each slot, the corners at its vertex. After that vertex has torn, some of them belong to its other copies.
    pub fans: Adjacency<u32>,
}

/// The other two corners of the triangle that `corner` belongs to, in winding order.
pub fn beside(corner: u32) -> [usize; 2] {
    [1, 2].map(|turn| (corner / 3 * 3 + (corner + turn) % 3) as usize)
}

impl SurfaceMesh {
    /// For each triangle that has a corner at `slot`, the slots at its other two corners.
    pub fn around(&self, slot: u32) -> impl Iterator<Item = [u32; 2]> {
        let own = self.fans.of(slot).iter().filter(move |&&corner| self.corners[corner as usize] == slot);
        own.map(|&corner| beside(corner).map(|other| self.corners[other]))
    }
}
