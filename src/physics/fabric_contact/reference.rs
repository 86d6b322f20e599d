//! The passes of fabric contact on the host. The cpu backend runs them too, with [its own](super::cpu) test of pairs.

use rayon::prelude::*;

use super::contacts::{Contact, Found, PAIRS_A_LOOK, Sums, pick_due};
use super::kernel::{FIRM_REACH, PARTING_SPEED, RELAXATION, Round};
use super::path::Path;
use super::search::{Pair, Query, Search};
use super::untangle::{UNTANGLING_SPEED, crossing_levers, shortening, sorting, untangling_push};
use super::vertices::MEETS_OTHERS;
use super::zones::{MOST_MERGES, Zones};
use super::{FabricContact, ROUNDS};
use crate::compute::threads::share;
use crate::math::{Scalar, Vec3};
use crate::physics::integrate::kernel::{nudge, relocate};
use crate::physics::integrate::surroundings::Mover;
use crate::physics::{Motion, Particle};
use crate::solver::plan::Substep;
use crate::solver::reference::{BodyParticles, Step};

/// The factor on the inverse mass of a particle that a collider has stopped from giving way. Then whatever presses on
/// it takes most of the push in the next round, and a stack on the floor settles from the bottom up.
pub const BLOCKED: f64 = 0.1;

/// What one substep of fabric contact hands to the next, for one slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handover {
    pub start: Vec3<f64>,
    pub earlier: Vec3<f64>,
    pub is_tangled: bool,
}

/// The coupled particles of a backend, as fabric contact needs them.
pub trait Particles<S: Scalar>: BodyParticles<S> {
    /// Starts each path at its last end, and ends it at the particle's position.
    fn extend_paths(&self, paths: &mut [Path<S>]);

    /// Tests the pairs that are `due`, and adds each one's slack to its [`Pair::due_at`].
    fn test_pairs(
        round: &Round<S>,
        are_edges: bool,
        pairs: &mut [Pair],
        due: &[u16],
        paths: &[Path<S>],
        found: &mut Found<S>,
    ) {
        for &nth in due {
            pairs[nth as usize].due_at += found.test(round, are_edges, &pairs[nth as usize], paths);
        }
    }
}

impl<S: Scalar> Particles<S> for [Particle<S>] {
    fn extend_paths(&self, paths: &mut [Path<S>]) {
        paths.iter_mut().zip(self).for_each(|(path, own)| *path = path.next(own.position));
    }
}

/// The working data of fabric contact. None of it lasts from one step to the next.
pub struct FabricSolver<S> {
    paths: Vec<Path<S>>,
    /// Whether each slot was part of a crossing when the step began.
    tangled: Vec<bool>,
    /// The slots of the grains and the liquid that take part in this step.
    particles: Vec<u32>,
    search: Search,
    /// For each batch of the search, what was found in it.
    found: Vec<Found<S>>,
    /// One for each slot. They are zero between rounds.
    sums: Vec<Sums<S>>,
    /// How far each slot has gone in this step, corrections included. It tells which pairs cannot have come close.
    odometers: Vec<f32>,
    /// The slots that this round pushes.
    pushed: Vec<Pushed<S>>,
    /// The slots that a collider has [`BLOCKED`] in this substep.
    blocked: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Pushed<S> {
    slot: u32,
    by: Vec3<S>,
    is_blocked: bool,
}

/// One pass of fabric contact, and the particles that it corrects.
struct Solve<'a, S, P: ?Sized> {
    step: &'a Step<'a, S>,
    fabric: &'a FabricContact,
    particles: &'a mut P,
    substep: Substep,
    changes_velocities: bool,
}

impl<S: Scalar> FabricSolver<S> {
    pub fn new(fabric: Option<&FabricContact>) -> Self {
        let count = fabric.map_or(0, |fabric| fabric.vertices.len());
        Self {
            paths: vec![Path::new(Vec3::zero(), S::zero(), Vec3::zero(), Vec3::zero()); count],
            tangled: vec![false; count],
            particles: Vec::new(),
            search: Search::default(),
            found: Vec::new(),
            sums: vec![Sums::zero(); count],
            odometers: vec![0.0; count],
            pushed: Vec::new(),
            blocked: Vec::new(),
        }
    }

    pub fn handovers(&self) -> Vec<Handover> {
        let each = self.paths.iter().zip(&self.tangled);
        each.map(|(path, &is_tangled)| Handover {
            start: path.end().cast(),
            earlier: (path.earlier() + path.displacement()).cast(),
            is_tangled,
        })
        .collect()
    }

    /// Takes over from another backend in the middle of a step.
    pub fn take_over(&mut self, step: &Step<S>, handovers: &[Handover]) {
        for ((path, tangled), handover) in self.paths.iter_mut().zip(&mut self.tangled).zip(handovers) {
            *path = Path::new(handover.start.cast(), S::zero(), handover.start.cast(), handover.earlier.cast());
            *tangled = handover.is_tangled;
        }
        self.prepare(step);
    }

    /// Notes where the particles are before anything in the step moves them.
    pub fn begin_step<P: Particles<S> + ?Sized>(&mut self, step: &Step<S>, particles: &P) {
        particles.extend_paths(&mut self.paths);
        self.paths.iter_mut().for_each(|path| *path = Path::new(path.end(), S::zero(), path.end(), Vec3::zero()));
        self.tangled.fill(false);
        self.prepare(step);
    }

    fn prepare(&mut self, step: &Step<S>) {
        let Some(fabric) = &step.model.fabric_contact else { return };
        (0..).zip(&mut self.paths).for_each(|(slot, path)| path.set_w(step.w(slot)));
        self.odometers.fill(0.0);
        // Otherwise each batch's lists would stay as large as they had ever been.
        self.found.clear();
        self.search.reset(fabric, step.coupled, step.step_state.substeps);
        if fabric.has_particles {
            let present = step.contacts().present(&step.model.bodies, step.coupled, step.step_state);
            let takes_part = |slot: usize| present[slot] && fabric.vertices[slot].body & MEETS_OTHERS != 0;
            self.particles = (0..step.coupled.particle_slots).filter(|&slot| takes_part(slot as usize)).collect();
        }
    }

    /// Corrects the particles at the end of a substep.
    pub fn solve<P: Particles<S> + ?Sized>(
        &mut self,
        step: &Step<S>,
        particles: &mut P,
        substep: Substep,
        changes_velocities: bool,
    ) {
        let fabric = step.model.fabric_contact.as_ref().expect("no plan has fabric contact where the model has none");
        particles.extend_paths(&mut self.paths);
        self.search.forecasts.watch_all(step.coupled.particle_slots as usize, &self.paths);
        if self.search.pair_count() > 0 {
            let each = self.odometers.iter_mut().zip(&self.paths);
            each.for_each(|(odometer, path)| *odometer += path.displacement().length().into() as f32);
        }
        if substep.starts_step() {
            self.find_tangles(fabric);
        }

        let solve = &mut Solve { step, fabric, particles, substep, changes_velocities };
        let h = step.around.world.h;
        let mut round = Round { relaxation: S::splat(RELAXATION), parting: h * S::splat(PARTING_SPEED) };
        let mut is_settled = false;
        for number in 0..ROUNDS {
            self.test::<P>(fabric, &round, number == 0);
            let crossings = if number == 0 { self.crossings(fabric, h) } else { Vec::new() };
            is_settled = crossings.is_empty() && self.found.iter().all(Found::is_empty);
            if is_settled {
                break;
            }
            self.push_apart(solve, &crossings);
            round.relaxation = S::zero();
        }
        if !is_settled {
            self.merge_zones(solve, &round);
        }

        for slot in self.blocked.drain(..) {
            self.paths[slot as usize].set_w(step.w(slot));
        }
        self.search.forecasts.end_substep();
    }

    /// Marks the particles of every crossing. Pairs between marked particles are left out for the rest of the step,
    /// since they would hold the crossing in place.
    fn find_tangles(&mut self, fabric: &FabricContact) {
        self.search.relist(Query { fabric, tangled: &[], particles: &[] }, &self.paths);
        let mut has_found = false;
        for crossing in self.search.batches.iter_mut().flat_map(|batch| batch.crossings.drain(..)) {
            let mut starts = [Vec3::zero(); 5];
            (0..5).for_each(|nth| starts[nth] = self.paths[crossing.slots[nth] as usize].start());
            if crossing_levers(starts, thickness(fabric, &crossing.slots)).is_some() {
                crossing.slots.iter().for_each(|&slot| self.tangled[slot as usize] = true);
                has_found = true;
            }
        }
        if has_found {
            self.search.forecasts.forget();
        }
    }

    /// Tests every pair that may have come close enough to be pushed, or to be unsafe.
    fn test<P: Particles<S> + ?Sized>(&mut self, fabric: &FabricContact, round: &Round<S>, is_first: bool) {
        let query = Query { fabric, tangled: &self.tangled, particles: &self.particles };
        self.search.relist(query, &self.paths);
        if fabric.has_particles {
            self.search.list_particles(query, &self.paths);
        }
        let work = self.search.pair_count() as u64 / if is_first { 1 } else { 4 };
        // The first round pushes a pair that is within its whole reach, and the later ones only within its firm reach.
        let early = if is_first { 1.0 - FIRM_REACH as f32 } else { 0.0 };
        self.found.resize(self.search.batches.len(), Found::NOTHING);
        share((&mut self.search.batches, &mut self.found).into_par_iter(), work, |(batch, found)| {
            found.clear();
            for (pairs, are_edges) in batch.pairs.iter_mut().zip([false, true]) {
                for pairs in pairs.chunks_mut(PAIRS_A_LOOK) {
                    let mut due = [0; PAIRS_A_LOOK];
                    let count = pick_due(pairs, &self.odometers, early, &mut due);
                    P::test_pairs(round, are_edges, pairs, &due[..count], &self.paths, found);
                }
            }
        });
    }

    /// The pushes that draw this substep's crossings apart.
    fn crossings(&self, fabric: &FabricContact, h: S) -> Vec<Contact<S, 5>> {
        let listed = self.search.batches.iter().flat_map(|batch| &batch.crossings);
        let each = listed.filter_map(|crossing| {
            let paths = crossing.slots.map(|slot| self.paths[slot as usize]);
            let starts = paths.map(|path| path.start());
            let levers = crossing_levers(starts, thickness(fabric, &crossing.slots))?;
            let layers = [0, 2].map(|nth| fabric.vertices[crossing.slots[nth] as usize].layer);
            let wings = crossing.wings.map(|slot| self.paths[slot as usize].start());
            let way = sorting(starts, layers).unwrap_or_else(|| shortening(starts, wings));
            let shift = (0..5).fold(Vec3::zero(), |sum, nth| sum + paths[nth].displacement() * levers[nth]);
            let push = untangling_push(way, shift, h * S::splat(UNTANGLING_SPEED));
            push.overlap.is_positive().then_some(Contact { slots: crossing.slots, levers, push })
        });
        each.collect()
    }

    /// One Jacobi round: applies all contacts at once, and then the colliders to each particle that was pushed.
    fn push_apart<P: Particles<S> + ?Sized>(&mut self, solve: &mut Solve<S, P>, crossings: &[Contact<S, 5>]) {
        let Solve { step, substep, .. } = *solve;
        let pairs = || self.found.iter().flat_map(|found| &found.contacts);
        pairs().for_each(|contact| contact.add_loads(&mut self.sums));
        crossings.iter().for_each(|contact| contact.add_loads(&mut self.sums));
        pairs().for_each(|contact| contact.add_corrections(&self.paths, &mut self.sums));
        crossings.iter().for_each(|contact| contact.add_corrections(&self.paths, &mut self.sums));

        let mut pushed = std::mem::take(&mut self.pushed);
        for (slot, sums) in (0..).zip(&mut self.sums).filter(|(_, sums)| sums.load.is_positive()) {
            pushed.push(Pushed { slot, by: std::mem::replace(sums, Sums::zero()).correction, is_blocked: false });
        }
        let work = (4 * pushed.len() * step.model.surfaces.len()) as u64;
        if work > 0 {
            share(pushed.par_iter_mut(), work, |Pushed { slot, by, is_blocked }| {
                let Some(mover) = step.mover(*slot, substep) else { return };
                let stopped = stopped_by_colliders(step, mover, &self.paths[*slot as usize], *by);
                *is_blocked = (by.dot(*by) * S::splat(0.25)).less(stopped.dot(stopped));
                *by += stopped;
            });
        }
        for Pushed { slot, by, is_blocked } in pushed.drain(..) {
            if is_blocked {
                self.paths[slot as usize].set_w(step.w(slot) * S::splat(BLOCKED));
                self.blocked.push(slot);
            }
            self.correct(solve, slot, by);
        }
        self.pushed = pushed;
    }

    fn merge_zones<P: Particles<S> + ?Sized>(&mut self, solve: &mut Solve<S, P>, round: &Round<S>) {
        let mut zones = None;
        for _ in 0..MOST_MERGES {
            self.test::<P>(solve.fabric, round, false);
            let mut has_merged = false;
            for &slots in self.found.iter().flat_map(|found| &found.unsafe_pairs) {
                has_merged |= zones.get_or_insert_with(|| Zones::new(self.paths.len() as u32)).merge(slots);
            }
            let Some(zones) = zones.as_mut().filter(|_| has_merged) else { break };
            for (slot, correction) in zones.corrections(&self.paths) {
                self.correct(solve, slot, correction);
            }
        }
    }

    /// Moves the end of a particle's path, unless it is pinned.
    fn correct<P: Particles<S> + ?Sized>(&mut self, solve: &mut Solve<S, P>, slot: u32, by: Vec3<S>) {
        let Solve { step, substep, changes_velocities, .. } = *solve;
        let path = &mut self.paths[slot as usize];
        if !path.w().is_positive() {
            return;
        }
        let integrator = step.step_state.settings.integrator(step.coupled.family(slot));
        *path = Path::new(path.start(), path.w(), path.end() + by, path.earlier());
        solve.particles.update(slot, |particle| match changes_velocities {
            true => nudge(&step.around.world, integrator, particle, by),
            false => relocate(integrator, particle, substep.is_first_substep, path.end()),
        });
        self.odometers[slot as usize] += by.length().into() as f32;
        if slot >= step.coupled.particle_slots {
            self.search.forecasts.watch(slot as usize, path);
        }
    }
}

fn thickness<S: Scalar>(fabric: &FabricContact, slots: &[u32; 5]) -> S {
    S::splat((fabric.vertices[slots[0] as usize].radius + fabric.vertices[slots[4] as usize].radius).into())
}

/// The correction that the colliders add, friction included, once the end of a path has been `pushed`.
fn stopped_by_colliders<S: Scalar>(step: &Step<S>, mover: Mover<S>, path: &Path<S>, pushed: Vec3<S>) -> Vec3<S> {
    let displacement = path.displacement() + pushed;
    let start = Particle { position: path.start(), carried: Vec3::zero() };
    let motion = Motion { displacement, velocity: Vec3::zero() };
    step.around.stop(mover, false, start, motion).displacement - displacement
}
