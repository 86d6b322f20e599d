//! The pool: every particle that something joins to another, in one array.

use glam::DVec3;

use super::surface_mesh::SurfaceMesh;
use super::{Body, Family, Home};
use crate::geometry::Adjacency;
use crate::physics::air::kernel::Aerodynamics;
use crate::physics::balloon::Balloon;
use crate::physics::collider::pins::AttachedPin;
use crate::physics::force::Gravitation;
use crate::physics::seam::Stitch;
use crate::physics::spring::{SpringEnd, Tie};
use crate::physics::tear::Tearing;
use crate::scene::Integrator;
use crate::scene::settings::Settings;
use crate::solver::schedule::Schedule;

/// Everything here is in slot order: `[[particles]]` first, then cloth and ropes, and then anchors.
#[derive(Clone, Debug)]
pub struct CoupledParticles {
    pub members: Vec<Member>,
    pub particle_slots: u32,
    pub body_slots: u32,
    /// The fixed points that springs and links end at. They are pins that belong to no body.
    pub anchors: Vec<DVec3>,
    /// Empty when nothing is tethered. A particle with fewer than two has slack ones to itself.
    pub tethers: Vec<[Tether; 2]>,
    pub schedule: Schedule,
    /// Each spring is listed at both of its ends, so that every particle sums its own in a fixed order.
    pub springs: Adjacency<SpringEnd>,
    pub gravitation: Option<Gravitation>,
    /// The `[[spring]]`s and `[[link]]`s, for drawing.
    pub ties: Vec<Tie>,
    /// Whether any constraint lags.
    pub is_damped: bool,
    /// Whether any constraint is [linearised](crate::physics::constraint::Parameters::linearised).
    pub has_linearised: bool,
    pub surface_mesh: SurfaceMesh,
    /// Empty in a vacuum.
    pub aerodynamics: Vec<Aerodynamics<f64>>,
    pub balloons: Vec<Balloon>,
    pub stitches: Vec<Stitch>,
    pub attached_pins: Vec<AttachedPin>,
    pub tearing: Tearing,
}

/// A spare that tearing has not taken has no mass, and counts as a pin.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub mass: f64,
    pub inverse_mass: f64,
    pub radius: f64,
    pub bullet: bool,
}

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
    /// Whether any particle's acceleration depends on another particle.
    pub fn has_pair_forces(&self) -> bool {
        !self.springs.items.is_empty() || self.gravitation.is_some()
    }

    /// How many slots need room for probes and joint forces: all, or none.
    pub fn pair_force_slots(&self) -> usize {
        if self.has_pair_forces() { self.members.len() } else { 0 }
    }

    /// How many need room for their area: all, or none.
    pub fn area_slots(&self) -> usize {
        if self.aerodynamics.is_empty() && self.surface_mesh.corners.is_empty() { 0 } else { self.members.len() }
    }

    /// Those of its particles and of its cloth. Where it has only one family, both are that one's.
    pub fn integrators(&self, settings: &Settings) -> [Integrator; 2] {
        [0, self.body_slots.saturating_sub(1)].map(|slot| settings.integrator(self.family(slot)))
    }

    pub fn family(&self, slot: u32) -> Family {
        if slot < self.particle_slots { Family::Particles } else { Family::Cloth }
    }

    /// Where every slot starts.
    pub fn start_positions(&self, bodies: &[Body]) -> Vec<DVec3> {
        let of_coupled = bodies.iter().filter(|body| matches!(body.home, Home::Coupled { .. }));
        let starts = |body: &Body| {
            body.in_slot_order(&(0..body.room()).map(|index| body.start(index).position.wide()).collect::<Vec<_>>())
        };
        of_coupled.flat_map(starts).chain(self.anchors.iter().copied()).collect()
    }
}
