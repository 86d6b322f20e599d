//! The pool: every particle that something joins to another, in one array.

use glam::DVec3;

use super::schedule::Schedule;
use super::seam::Stitch;
use super::skin::{Balloon, Skin};
use super::tearing::Tearing;
use super::{Body, Family, Home, Settings};
use crate::kernel::air::Sail;
use crate::kernel::force::Spring;
use crate::kernel::integrate::Integrator;
use crate::mesh::Adjacency;

/// Everything here is in slot order: `[[particles]]` first, then cloth and ropes, and then anchors.
#[derive(Clone, Debug)]
pub struct Pool {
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
    /// Whether any constraint is [linearised](crate::kernel::constraint::Law::linearised).
    pub has_linearised: bool,
    pub skin: Skin,
    /// Empty in a vacuum.
    pub sails: Vec<Sail<f64>>,
    pub balloons: Vec<Balloon>,
    pub stitches: Vec<Stitch>,
    pub riders: Vec<Rider>,
    pub tearing: Tearing,
}

/// A pin that a collider carries.
#[derive(Clone, Copy, Debug)]
pub struct Rider {
    pub slot: u32,
    pub surface: u32,
    /// In that surface's frame.
    pub position: DVec3,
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

#[derive(Clone, Copy, Debug, Default)]
pub struct SpringEnd {
    pub other: u32,
    pub spring: Spring<f64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Gravitation {
    pub constant: f64,
    pub softening: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Tie {
    pub ends: [u32; 2],
    pub rest: f64,
    pub is_spring: bool,
}

impl Pool {
    /// Whether any particle's acceleration depends on another particle.
    pub fn has_joint_forces(&self) -> bool {
        !self.springs.items.is_empty() || self.gravitation.is_some()
    }

    /// How many slots need room for probes and joint forces: all, or none.
    pub fn joint_slots(&self) -> usize {
        if self.has_joint_forces() { self.members.len() } else { 0 }
    }

    /// How many need room for their area: all, or none.
    pub fn area_slots(&self) -> usize {
        if self.sails.is_empty() && self.skin.corners.is_empty() { 0 } else { self.members.len() }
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
        let pooled = bodies.iter().filter(|body| matches!(body.home, Home::Pool { .. }));
        let starts = |body: &Body| {
            body.in_slot_order(&(0..body.room()).map(|index| body.start(index).position.wide()).collect::<Vec<_>>())
        };
        pooled.flat_map(starts).chain(self.anchors.iter().copied()).collect()
    }
}
