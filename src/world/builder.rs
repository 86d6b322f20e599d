//! Collects the coupled particles and their constraints, and then assigns each particle its slot.

use crate::solver::substeps::Limits;
use glam::DVec3;

use super::coupled::{Member, SurfaceMesh};
use super::{Body, CoupledParticles, Family, Home, Tether};
use crate::geometry::Adjacency;
use crate::physics::ConstraintKind;
use crate::physics::air::Air;
use crate::physics::air::kernel::Aerodynamics;
use crate::physics::balloon::Balloon;
use crate::physics::cloth::shrink::Shrinking;
use crate::physics::collider::pins::AttachedPin;
use crate::physics::force::Gravitation;
use crate::physics::seam::{BorderTriangle, Stitch};
use crate::physics::spring::kernel::Spring;
use crate::physics::spring::{Connection, SpringEnd};
use crate::physics::tear::Tearing;
use crate::solver::schedule::{self, Constraint, KINDS, PackedParameters, Run};

/// Builds [`CoupledParticles`]. Particles are numbered in the order in which they are added, until `finish` has the
/// schedule give them slots.
#[derive(Default)]
pub struct CoupledBuilder {
    /// One list for each [`ConstraintKind`].
    pub constraints: [Vec<Constraint<u32>>; KINDS],
    /// The rows of every constraint. See [`Constraint::first_row`].
    pub rows: Vec<PackedParameters>,
    pub shrinking: Shrinking,
    pub springs: Vec<([u32; 2], Spring<f64>)>,
    pub gravitation: Option<Gravitation>,
    pub connections: Vec<Connection>,
    pub positions: Vec<DVec3>,
    pub corners: Vec<u32>,
    pub balloons: Vec<Balloon>,
    pub stitches: Vec<Stitch>,
    /// Empty unless the scene has seams.
    pub border_triangles: Vec<BorderTriangle>,
    pub attached_pins: Vec<AttachedPin>,
    pub tearing: Tearing,
    pub substep_limits: Limits,
    pub members: Vec<Member>,
    tethers: Vec<(u32, usize, Tether)>,
    bodies: Vec<Run>,
    particle_slots: u32,
    body_slots: u32,
}

const ANCHOR: Member = Member { mass: 1.0, inverse_mass: 0.0, radius: 0.0, bullet: false, may_tunnel: false };

impl CoupledBuilder {
    fn len(&self) -> u32 {
        self.members.len() as u32
    }

    /// The number of slots that the bodies added so far need, including their spares.
    pub fn slots(&self) -> u32 {
        self.body_slots
    }

    /// Adds a body's particles, and returns the number of the first.
    pub fn admit(&mut self, body: &mut Body) -> u32 {
        let first = self.len();
        for index in 0..body.slots {
            let super::Weight { mass, inverse_mass } = body.weight(index as usize);
            self.positions.push(body.start(index).position.wide());
            let [bullet, may_tunnel] = [true, false].map(|value| body.contact.bullet == Some(value));
            self.members.push(Member { mass, inverse_mass, radius: body.contact.radius, bullet, may_tunnel });
        }
        self.bodies.push(Run { particles: first..self.len(), width: body.room() / body.slots });
        self.body_slots += body.room();
        if body.family() == Family::Particles {
            self.particle_slots = self.len();
        }
        body.home = Home::Coupled { first, slot_of_index: Vec::new() };
        first
    }

    /// Adds a constraint on these particles, which must all differ.
    pub fn add<const N: usize>(
        &mut self,
        kind: ConstraintKind,
        particles: [u32; N],
        rows: &[PackedParameters],
    ) -> &mut Constraint<u32> {
        debug_assert_eq!((N, rows.len()), (kind.particles(), kind.rows()));
        let constraint = Constraint::new(particles, self.rows.len() as u32);
        self.rows.extend(rows);
        self.constraints[kind as usize].push_mut(constraint)
    }

    /// Adds a fixed point, and returns its number. Call it only after the last body.
    pub fn anchor(&mut self, position: DVec3) -> u32 {
        self.positions.push(position);
        self.members.push(ANCHOR);
        self.len() - 1
    }

    pub fn tether(&mut self, particle: u32, tethers: impl Iterator<Item = Tether>) {
        self.tethers.extend(tethers.enumerate().map(|(which, tether)| (particle, which, tether)));
    }

    /// Schedules the constraints, and replaces each particle number with its slot, in `bodies` too.
    pub fn finish(mut self, bodies: &mut [Body], air: Option<&Air>) -> CoupledParticles {
        let body_slots = self.slots();
        let anchors = self.bodies.last().map_or(0, |last| last.particles.end)..self.len();
        self.bodies.extend((!anchors.is_empty()).then(|| Run { particles: anchors.clone(), width: 1 }));
        let is_damped = self.rows.iter().any(|packed| packed.damping_time > 0.0);
        let (slot_of, schedule) = schedule::build(&self.positions, &self.bodies, self.particle_slots, self.constraints);
        let slot = |particle: u32| slot_of[particle as usize];
        let count = body_slots as usize + anchors.len();
        let mut members = vec![ANCHOR; count];
        let mut aerodynamics = vec![Aerodynamics::default(); if air.is_some() { count } else { 0 }];

        let mut first_slot = 0;
        let mut width_of = vec![1; slot_of.len()];
        for body in bodies {
            let (Home::Coupled { first, .. }, slots) = (&body.home, body.slots) else { continue };
            let own = |index: u32| (first + index % slots, index / slots);
            let slot_of_index: Vec<u32> =
                (0..body.room()).map(own).map(|(particle, copy)| slot(particle) + copy - first_slot).collect();
            for ((particle, copy), at) in (0..).map(own).zip(slot_of_index.iter().map(|at| (first_slot + at) as usize))
            {
                let member = self.members[particle as usize];
                members[at] = if copy == 0 { member } else { Member { mass: 0.0, inverse_mass: 0.0, ..member } };
                air.into_iter().for_each(|air| aerodynamics[at] = air.aerodynamics(body, member.mass));
                width_of[particle as usize] = copy + 1;
            }
            body.home = Home::Coupled { first: first_slot, slot_of_index };
            first_slot += body.room();
        }

        let mut tethers: Vec<_> =
            (0..if self.tethers.is_empty() { 0 } else { count as u32 }).map(|slot| [Tether::slack(slot); 2]).collect();
        for &(particle, which, tether) in &self.tethers {
            tethers[slot(particle) as usize][which] = Tether { pin: slot(tether.pin), ..tether };
        }
        let mut fixed = vec![DVec3::ZERO; anchors.len()];
        anchors.for_each(|anchor| fixed[(slot(anchor) - body_slots) as usize] = self.positions[anchor as usize]);
        let spring_ends = self.springs.iter().flat_map(|&([a, b], spring)| {
            [(a, b), (b, a)].map(|(end, other)| (slot(end), SpringEnd { other: slot(other), spring }))
        });
        let fans = (0..)
            .zip(&self.corners)
            .flat_map(|(corner, &at)| (0..width_of[at as usize]).map(move |copy| (slot(at) + copy, corner)));
        self.stitches.iter_mut().flat_map(|stitch| &mut stitch.slots).for_each(|each| *each = slot(*each));
        self.attached_pins.iter_mut().for_each(|attached_pin| attached_pin.slot = slot(attached_pin.slot));
        self.tearing.candidates.iter_mut().for_each(|candidate| candidate.slot = slot(candidate.slot));
        CoupledParticles {
            members,
            particle_slots: self.particle_slots,
            body_slots,
            anchors: fixed,
            tethers,
            schedule,
            rows: self.rows.into(),
            shrinking: self.shrinking.into(),
            springs: Adjacency::new(count, spring_ends),
            gravitation: self.gravitation,
            connections: self.connections.iter().map(|tie| Connection { ends: tie.ends.map(slot), ..*tie }).collect(),
            is_damped,
            has_linearised: !self.balloons.is_empty(),
            surface_mesh: SurfaceMesh {
                corners: self.corners.iter().copied().map(slot).collect(),
                fans: Adjacency::new(count, fans),
            },
            aerodynamics,
            balloons: self.balloons,
            stitches: self.stitches,
            attached_pins: self.attached_pins,
            tearing: self.tearing,
        }
    }
}
