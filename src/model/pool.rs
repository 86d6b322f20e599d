//! The pool: every particle that something joins to another, in one array.

use std::ops::Range;

use glam::DVec3;

use super::schedule::{self, Constraint, Schedule};
use super::{Body, Home};

/// Everything here is in slot order.
#[derive(Debug)]
pub struct Pool {
    pub members: Vec<Member>,
    /// Empty when nothing is tethered. A particle with fewer than two has slack ones to itself.
    pub tethers: Vec<[Tether; 2]>,
    pub schedule: Schedule,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub inverse_mass: f64,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Tether {
    pub pin: u32,
    pub length: f64,
}

impl Pool {
    pub fn len(&self) -> u32 {
        self.members.len() as u32
    }
}

/// Particles are numbered here in the order of their admission, until the schedule gives them slots.
#[derive(Default)]
pub(super) struct PoolBuilder {
    pub edges: Vec<Constraint<u32, 2>>,
    pub hinges: Vec<Constraint<u32, 4>>,
    positions: Vec<DVec3>,
    members: Vec<Member>,
    tethers: Vec<[Option<Tether>; 2]>,
    bodies: Vec<Range<u32>>,
}

impl PoolBuilder {
    pub fn len(&self) -> u32 {
        self.members.len() as u32
    }

    /// Takes in a body's particles, and returns the number of the first.
    pub fn admit(&mut self, body: &mut Body) -> u32 {
        let first = self.len();
        for index in 0..body.slots {
            self.positions.push(body.start(index).position.wide());
            self.members.push(Member { inverse_mass: body.weight(index as usize).inverse_mass, radius: body.radius });
        }
        self.bodies.push(first..self.len());
        body.home = Home::Pool { first, slot_of_index: Vec::new() };
        first
    }

    pub fn tether(&mut self, particle: u32, tethers: impl Iterator<Item = Tether>) {
        self.tethers.resize(self.members.len(), [None; 2]);
        self.tethers[particle as usize].iter_mut().zip(tethers).for_each(|(place, tether)| *place = Some(tether));
    }

    pub fn finish(mut self, bodies: &mut [Body]) -> Pool {
        let (order, schedule) = schedule::build(&self.positions, &self.bodies, self.edges, self.hinges);
        let mut slot_of = vec![0; order.len()];
        (0..).zip(&order).for_each(|(slot, &particle)| slot_of[particle as usize] = slot);

        for body in bodies {
            if let Home::Pool { first, slot_of_index } = &mut body.home {
                *slot_of_index = (0..body.slots).map(|index| slot_of[(*first + index) as usize] - *first).collect();
            }
        }
        let mut tethers = Vec::new();
        if !self.tethers.is_empty() {
            self.tethers.resize(order.len(), [None; 2]);
            tethers.extend(order.iter().map(|&particle| {
                let tethers = self.tethers[particle as usize]
                    .map(|tether| tether.unwrap_or(Tether { pin: particle, length: 1e30 }));
                tethers.map(|tether| Tether { pin: slot_of[tether.pin as usize], ..tether })
            }));
        }
        Pool { members: order.iter().map(|&particle| self.members[particle as usize]).collect(), tethers, schedule }
    }
}
