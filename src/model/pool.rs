//! The pool: every particle that something joins to another, in one array.

use std::ops::Range;

use glam::DVec3;

use super::schedule::{self, Constraint, Schedule};
use super::{Body, Family, Home, Settings};
use crate::kernel::force::Spring;
use crate::kernel::integrate::Integrator;
use crate::mesh::Adjacency;

/// Everything here is in slot order: `[[particles]]` first, then cloth and ropes, and then anchors.
#[derive(Debug)]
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
}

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
            body.in_slot_order(&(0..body.slots).map(|index| body.start(index).position.wide()).collect::<Vec<_>>())
        };
        pooled.flat_map(starts).chain(self.anchors.iter().copied()).collect()
    }
}

/// Particles are numbered here in the order of their admission, until the schedule gives them slots.
#[derive(Default)]
pub(super) struct PoolBuilder {
    pub edges: Vec<Constraint<u32, 2>>,
    pub hinges: Vec<Constraint<u32, 4>>,
    pub springs: Vec<([u32; 2], Spring<f64>)>,
    pub gravitation: Option<Gravitation>,
    pub ties: Vec<Tie>,
    pub positions: Vec<DVec3>,
    members: Vec<Member>,
    tethers: Vec<[Option<Tether>; 2]>,
    bodies: Vec<Range<u32>>,
    particle_slots: u32,
}

impl PoolBuilder {
    pub fn len(&self) -> u32 {
        self.members.len() as u32
    }

    /// Takes in a body's particles, and returns the number of the first.
    pub fn admit(&mut self, body: &mut Body) -> u32 {
        let first = self.len();
        for index in 0..body.slots {
            let super::Weight { mass, inverse_mass } = body.weight(index as usize);
            self.positions.push(body.start(index).position.wide());
            self.members.push(Member { mass, inverse_mass, radius: body.radius, bullet: body.bullet });
        }
        self.bodies.push(first..self.len());
        if body.family == Family::Particles {
            self.particle_slots = self.len();
        }
        body.home = Home::Pool { first, slot_of_index: Vec::new() };
        first
    }

    /// Only after the last body.
    pub fn anchor(&mut self, position: DVec3) -> u32 {
        self.positions.push(position);
        self.members.push(Member { mass: 1.0, inverse_mass: 0.0, radius: 0.0, bullet: false });
        self.len() - 1
    }

    pub fn tether(&mut self, particle: u32, tethers: impl Iterator<Item = Tether>) {
        self.tethers.resize(self.members.len(), [None; 2]);
        self.tethers[particle as usize].iter_mut().zip(tethers).for_each(|(place, tether)| *place = Some(tether));
    }

    pub fn finish(mut self, bodies: &mut [Body]) -> Pool {
        let body_slots = self.bodies.last().map_or(0, |last| last.end);
        self.bodies.extend((body_slots < self.len()).then_some(body_slots..self.len()));
        let (order, schedule) =
            schedule::build(&self.positions, &self.bodies, self.particle_slots, self.edges, self.hinges);
        let mut slot_of = vec![0; order.len()];
        (0..).zip(&order).for_each(|(slot, &particle)| slot_of[particle as usize] = slot);
        let slot = |particle: u32| slot_of[particle as usize];

        for body in bodies {
            if let Home::Pool { first, slot_of_index } = &mut body.home {
                *slot_of_index = (0..body.slots).map(|index| slot(*first + index) - *first).collect();
            }
        }
        let mut tethers = Vec::new();
        if !self.tethers.is_empty() {
            self.tethers.resize(order.len(), [None; 2]);
            tethers.extend(order.iter().map(|&particle| {
                let tethers = self.tethers[particle as usize]
                    .map(|tether| tether.unwrap_or(Tether { pin: particle, length: 1e30 }));
                tethers.map(|tether| Tether { pin: slot(tether.pin), ..tether })
            }));
        }
        let spring_ends = self.springs.iter().flat_map(|&([a, b], spring)| {
            [(a, b), (b, a)].map(|(end, other)| (slot(end), SpringEnd { other: slot(other), spring }))
        });
        Pool {
            members: order.iter().map(|&particle| self.members[particle as usize]).collect(),
            particle_slots: self.particle_slots,
            body_slots,
            anchors: order[body_slots as usize..].iter().map(|&anchor| self.positions[anchor as usize]).collect(),
            tethers,
            schedule,
            springs: Adjacency::new(order.len(), spring_ends),
            gravitation: self.gravitation,
            ties: self.ties.iter().map(|tie| Tie { ends: tie.ends.map(slot), ..*tie }).collect(),
        }
    }
}
