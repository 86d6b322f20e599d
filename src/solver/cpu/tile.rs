//! The CPU passes that work on one tile of coupled particles, with no writes to any other.

use std::ops::Range;

use super::coupled::Cell;
use super::lanes::{self, Lanes, across, blanks};
use super::records::{Records, store_quads};
use super::{Context, run_under};
use crate::compute::lookahead::span;
use crate::compute::vector::Vector;
use crate::math::Vec3;
use crate::physics::air::kernel::Aerodynamics;
use crate::physics::cloth::tether::project_tether;
use crate::physics::contact::kernel::Response;
use crate::physics::force::kernel::Pull;
use crate::physics::integrate::kernel::{Stages, carried_velocity, commit, correct, first_evaluation_point};
use crate::physics::integrate::surroundings::Mover;
use crate::physics::{Motion, Particle, World};
use crate::scene::Integrator;
use crate::solver::plan::Substep;
use crate::world::{CoupledParticles, Family};

/// The number of vectors in each of a tile's [runs](Tile::runs).
const RUN: usize = 16;

/// The particles of one patch of the first phase, packed into SIMD vectors.
pub struct Tile<L> {
    pub slots: Range<u32>,
    pub particles: Vec<Particle<L>>,
    pub proposals: Vec<Motion<L>>,
    pub residuals: Vec<Vec3<L>>,
    /// Empty if the model has no pair forces.
    pub evaluation_points: Vec<Motion<L>>,
    /// Empty where there is no air and no surface mesh.
    pub areas: Vec<Vec3<L>>,
    /// The mass that mass scaling adds to each particle, as a multiple of its own. Empty until some is added.
    pub added_masses: Vec<L>,
    pub members: Vec<Member<L>>,
    /// Empty where nothing is tethered.
    tethers: Vec<[Tether<L>; 2]>,
    /// Empty in a vacuum.
    pub aerodynamics: Vec<Aerodynamics<L>>,
    /// For each vector, the [`Cell`]s at the other two corners of each triangle round its vertices. A lane with fewer
    /// triangles is padded with degenerate ones.
    pub fans: Vec<Vec<[L; 2]>>,
    family: Family,
    has_bullets: bool,
}

/// The inverse masses and radii of a vector of particles. A lane past the tile's end counts as a pin.
pub struct Member<L> {
    pub inverse_mass: L,
    radius: L,
    /// 1 where a particle must not pass through colliders, and 0 for a pin or one that may tunnel.
    is_guarded: L,
}

#[derive(Clone, Copy)]
struct Tether<L> {
    /// The pin's [`Cell`], as a float.
    pin: L,
    length: L,
}

impl<L: Vector> Member<L> {
    #[inline(always)]
    fn moves(&self) -> L::Mask {
        self.inverse_mass.is_positive()
    }

    /// Writes `value` in every lane that is not pinned. Few vectors have pins, so most skip the mask.
    #[inline(always)]
    pub fn set<T: Lanes<L>>(&self, place: &mut T, value: T) {
        if L::any(self.inverse_mass.less(L::splat(f32::MIN_POSITIVE.into()))) {
            place.set_where(self.moves(), value);
        } else {
            *place = value;
        }
    }

    #[inline(always)]
    pub fn mover(&self, integrator: Integrator, Substep { number, is_first_substep }: Substep) -> Mover<L> {
        Mover { integrator, is_first_substep, substep: number, radius: self.radius, is_coupled: true }
    }
}

impl<L: Vector> Tile<L> {
    pub fn new(coupled: &CoupledParticles, slots: Range<u32>) -> Self {
        let own = slots.start as usize..slots.end as usize;
        let count = slots.len();
        let aerodynamics =
            coupled.aerodynamics.get(own.clone()).unwrap_or_default().chunks(L::WIDTH).map(|aerodynamics| {
                Aerodynamics {
                    face: across(aerodynamics, |aero| aero.face),
                    lift: across(aerodynamics, |aero| aero.lift),
                    skin_friction: across(aerodynamics, |aero| aero.skin_friction),
                    scoop: across(aerodynamics, |aero| aero.scoop),
                    body_drag: across(aerodynamics, |aero| aero.body_drag),
                }
            });
        Self {
            particles: blanks(count),
            proposals: blanks(count),
            residuals: blanks(count),
            evaluation_points: blanks(count.min(coupled.pair_force_slots())),
            areas: blanks(count.min(coupled.area_slots())),
            added_masses: Vec::new(),
            members: Vec::new(),
            tethers: Vec::new(),
            aerodynamics: aerodynamics.collect(),
            fans: Vec::new(),
            family: coupled.family(slots.start),
            has_bullets: coupled.members[own].iter().any(|member| member.bullet),
            slots,
        }
    }

    /// Rebuilds all that tearing can change.
    pub fn refit(&mut self, coupled: &CoupledParticles, homes: &[Cell]) {
        let own = self.slots.start as usize..self.slots.end as usize;
        let cell = |slot: u32| f64::from(homes[slot as usize].0);
        let members = coupled.members[own.clone()].chunks(L::WIDTH).map(|members| Member {
            inverse_mass: across(members, |member| member.inverse_mass),
            radius: across(members, |member| member.radius),
            is_guarded: across(members, |member| (member.inverse_mass > 0.0 && !member.may_tunnel).into()),
        });
        let tethers = coupled.tethers.get(own).unwrap_or_default().chunks(L::WIDTH).map(|pairs| {
            [0, 1].map(|nth| Tether {
                pin: across(pairs, |pair| cell(pair[nth].pin)),
                length: across(pairs, |pair| pair[nth].length),
            })
        });
        (self.members, self.tethers) = (members.collect(), tethers.collect());
        self.fans = vec![Vec::new(); self.areas.len()];
        for (place, slot) in self.slots.clone().enumerate().filter(|_| !coupled.surface_mesh.corners.is_empty()) {
            let fan = &mut self.fans[place / L::WIDTH];
            for (nth, others) in coupled.surface_mesh.around(slot).enumerate() {
                fan.resize(fan.len().max(nth + 1), [L::zero(); 2]);
                fan[nth]
                    .iter_mut()
                    .zip(others)
                    .for_each(|(cells, other)| cells.set_lane(place % L::WIDTH, cell(other) as f32));
            }
        }
    }

    pub fn spans(&self) -> [Range<usize>; 5] {
        [span(&self.particles), span(&self.proposals), span(&self.residuals), span(&self.members), span(&self.tethers)]
    }

    pub fn list_positions(&self, positions: &mut [[f32; 4]]) {
        L::run(
            #[inline(always)]
            || {
                for nth in 0..self.particles.len() {
                    store_quads(self.particles[nth].position, &mut positions[nth * L::WIDTH..]);
                }
            },
        );
    }

    /// The tile's vectors, a few at a time, so that they stay in the first-level cache from one pass to the next.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> + use<L> {
        let count = self.particles.len();
        (0..count).step_by(RUN).map(move |first| first..count.min(first + RUN))
    }

    pub fn integrator(&self, step: &Context<L>) -> Integrator {
        step.scalar.step_state.settings.integrator(self.family)
    }

    /// Starts the substep by moving particles part of the way out of any collider that they are inside.
    pub fn extract(&mut self, run: Range<usize>, step: &Context<L>, substep: Substep) {
        let around = &step.around;
        let integrator = self.integrator(step);
        if around.surfaces(substep.number).is_empty() {
            return;
        }
        L::run(
            #[inline(always)]
            || {
                for nth in run {
                    let member = &self.members[nth];
                    let particle = &mut self.particles[nth];
                    member.set(particle, around.extract(member.mover(integrator, substep), *particle));
                }
            },
        );
    }

    pub fn set_evaluation_points(&mut self, run: Range<usize>, step: &Context<L>, at_start: bool, substep: Substep) {
        if at_start {
            self.extract(run.clone(), step, substep);
        }
        let world = &step.around.world;
        let integrator = self.integrator(step);
        let is_first_substep = substep.is_first_substep;
        L::run(
            #[inline(always)]
            || {
                for nth in run {
                    let particle = self.particles[nth];
                    let next = if at_start {
                        first_evaluation_point(world, integrator, particle, is_first_substep)
                    } else {
                        Motion {
                            displacement: Vec3::zero(),
                            velocity: carried_velocity(world, integrator, particle, is_first_substep),
                        }
                    };
                    self.members[nth].set(&mut self.evaluation_points[nth], next);
                }
            },
        );
    }

    /// Runs one stage of the integrator. It fills the records too, for the commit to read if no constraint follows.
    pub fn stage(
        &mut self,
        run: Range<usize>,
        step: &Context<L>,
        records: &mut Records,
        pair_forces: &[Pull<L>],
        number: u32,
        is_first_substep: bool,
    ) {
        let integrator = self.integrator(step);
        L::run(
            #[inline(always)]
            || {
                for nth in run {
                    let member = &self.members[nth];
                    let particle = self.particles[nth];
                    if number < integrator.stages() {
                        let mover = member.mover(integrator, Substep { number: 0, is_first_substep });
                        let so_far =
                            Stages { evaluation_point: self.evaluation_points[nth], proposal: self.proposals[nth] };
                        let next =
                            step.around.stage(mover, number, particle, so_far, Some(pair_forces[nth].acceleration));
                        member.set(&mut self.evaluation_points[nth], next.evaluation_point);
                        member.set(&mut self.proposals[nth], next.proposal);
                    }
                    records.store(nth, particle.position, member.inverse_mass, self.proposals[nth].displacement);
                }
            },
        );
    }

    pub fn integrate(&mut self, run: Range<usize>, step: &Context<L>, substep: Substep) {
        self.extract(run.clone(), step, substep);
        let around = &step.around;
        let integrator = self.integrator(step);
        let members = &self.members[run.clone()];
        let particles = &self.particles[run.clone()];
        let proposals = &mut self.proposals[run];
        run_under::<L>(
            integrator,
            #[inline(always)]
            move |integrator| {
                for nth in 0..members.len() {
                    let proposal = around.propose(members[nth].mover(integrator, substep), particles[nth]);
                    members[nth].set(&mut proposals[nth], proposal);
                }
            },
        );
    }

    /// Fills the records for the constraints, and applies tethers and added mass. The displacements start from the
    /// proposals if `from_proposals` is set, and otherwise from the records.
    pub fn prepare_records(
        &self,
        run: Range<usize>,
        records: &mut Records,
        positions: &[[f32; 4]],
        from_proposals: bool,
    ) {
        L::run(
            #[inline(always)]
            move || {
                // Neighbours mostly hang from the same pins, so keep the last pins' positions.
                let mut anchors = [(L::splat(-1.0), Vec3::zero()); 2];
                for nth in run {
                    let x = self.particles[nth].position;
                    let mut d =
                        if from_proposals { self.proposals[nth].displacement } else { records.displacements(nth) };
                    let mut w = self.members[nth].inverse_mass;
                    let mut own_share = L::splat(1.0);
                    if let Some(&added_mass) = self.added_masses.get(nth) {
                        w = w / (L::splat(1.0) + added_mass);
                        own_share = own_share / (L::splat(1.0) + added_mass);
                    }
                    if let Some(tethers) = self.tethers.get(nth) {
                        for (&Tether { pin, length }, (last, anchor)) in tethers.iter().zip(&mut anchors) {
                            if L::any((pin - *last).abs().is_positive()) {
                                (*last, *anchor) = (pin, position(positions, pin));
                            }
                            d += project_tether(x - *anchor + d, length, own_share);
                        }
                    }
                    records.store(nth, x, w, d);
                }
            },
        );
    }

    /// Applies the summed contact response to the `nth` vector.
    #[inline(always)]
    pub fn respond(
        &mut self,
        step: &Context<L>,
        records: &mut Records,
        nth: usize,
        substep: Substep,
        sum: Response<L>,
    ) {
        let integrator = self.integrator(step);
        let member = &self.members[nth];
        let particle = &mut self.particles[nth];
        let is_separated = member.moves() & sum.separation.dot(sum.separation).is_positive();
        if L::any(is_separated) {
            particle.set_where(
                is_separated,
                step.around.separate(member.mover(integrator, substep), *particle, sum.separation),
            );
        }
        records.store(nth, particle.position, member.inverse_mass, records.displacements(nth) + sum.push);
    }

    pub fn commit(&mut self, run: Range<usize>, step: &Context<L>, records: &Records, substep: Substep) {
        if substep.starts_step() {
            self.residuals[run.clone()].fill(Vec3::zero());
        }
        if self.has_bullets {
            return self.commit_one_at_a_time(run, step, records, substep);
        }
        let around = &step.around;
        let integrator = self.integrator(step);
        let first = run.start;
        let members = &self.members[run.clone()];
        let proposals = &self.proposals[run.clone()];
        let particles = &mut self.particles[run.clone()];
        let residuals = &mut self.residuals[run.clone()];
        if around.surfaces(substep.number).is_empty() {
            // With no colliders to loop over, everything stays in registers.
            run_under::<L>(
                integrator,
                #[inline(always)]
                move |integrator| {
                    let world = around.world;
                    for nth in 0..members.len() {
                        let motion = corrected(&world, proposals[nth], records, first + nth);
                        let end = commit(&world, integrator, particles[nth], motion, &mut residuals[nth]);
                        members[nth].set(&mut particles[nth], end);
                    }
                },
            );
        } else {
            L::run(
                #[inline(always)]
                move || {
                    for nth in 0..members.len() {
                        let motion = corrected(&around.world, proposals[nth], records, first + nth);
                        let mover = members[nth].mover(integrator, substep);
                        let end =
                            step.finish(mover, members[nth].is_guarded, particles[nth], motion, &mut residuals[nth]);
                        members[nth].set(&mut particles[nth], end);
                    }
                },
            );
        }
        if !step.scalar.coupled.has_pair_forces() {
            self.kick(run, step, &[]);
        }
    }

    fn commit_one_at_a_time(&mut self, run: Range<usize>, step: &Context<L>, records: &Records, substep: Substep) {
        for (place, slot) in self.slots.clone().enumerate().take(run.end * L::WIDTH).skip(run.start * L::WIDTH) {
            if let Some(mover) = step.scalar.mover(slot, substep) {
                let particle = lanes::get(&self.particles, place);
                let proposed = lanes::get(&self.proposals, place);
                let mut residual = lanes::get(&self.residuals, place);
                let end =
                    step.scalar.commit(slot, mover, particle, proposed, records.0[place].displacement(), &mut residual);
                lanes::set(&mut self.residuals, place, residual);
                lanes::set(&mut self.particles, place, end);
            }
        }
    }

    /// Velocity Verlet's second kick. `pair_forces` is empty if the model has none.
    pub fn kick(&mut self, run: Range<usize>, step: &Context<L>, pair_forces: &[Pull<L>]) {
        let integrator = self.integrator(step);
        if !integrator.kicks_again() {
            return;
        }
        L::run(
            #[inline(always)]
            || {
                for nth in run {
                    let particle = &mut self.particles[nth];
                    let pair_force = pair_forces.get(nth).map(|pair_force| pair_force.acceleration);
                    self.members[nth].set(particle, step.around.kick(integrator, *particle, pair_force));
                }
            },
        );
    }
}

/// The proposed motion of the `nth` vector, with the corrections that have since been made to its records.
#[inline(always)]
fn corrected<L: Vector>(world: &World<L>, proposed: Motion<L>, records: &Records, nth: usize) -> Motion<L> {
    correct(world, proposed, records.displacements(nth) - proposed.displacement)
}

#[inline(always)]
pub fn position<L: Vector>(positions: &[[f32; 4]], cells: L) -> Vec3<L> {
    let [x, y, z, _] = L::fetch(positions, cells);
    Vec3::new(x, y, z)
}
