//! A step as a flat list of passes. The plan alone decides order, substeps and fusion; backends only carry it out.

mod cost;
mod pass;

use std::ops::Range;

pub use self::cost::fitting;
use self::cost::{PAIRS_A_WORK, particle_work};
pub use self::pass::{Pass, Start, Substep};
use crate::kernel::sweep::{MOST_BOUNCES, SEARCH_TURNS};
use crate::model::{Body, Family, Model, Moment};

/// Work is counted in particles or constraints visited once. This much takes a slow GPU a fraction of a second, which
/// is well short of any watchdog.
pub const COARSE_GRAIN: u64 = 1 << 28;
/// Some drivers end a shader's loops after 65,535 turns in all.
const MOST_TURNS: u64 = 1 << 15;
/// However fine the grain, or a large cluster's step would be millions of passes.
const LEAST_GRAVITATING: u64 = 256;
/// The passes of the step that starts at `moment`. Those that can be are cut to about `grain` work at most, which
/// changes no bit of the result.
pub fn plan(model: &Model, moment: &Moment, grain: u64) -> Vec<Pass> {
    let mut plan = Planner { model, moment, grain, passes: Vec::new() };
    for (number, body) in model.bodies.iter().enumerate().filter(|(_, body)| body.is_free()) {
        plan.advance(number, body);
    }
    for substep in (0..moment.settings.substeps).filter(|_| model.pool.body_slots > 0) {
        let number = if model.varies_in_time() { substep } else { 0 };
        plan.pool_substep(Substep { number, opening: moment.is_opening() && substep == 0 }, substep == 0);
    }
    for (number, body) in
        model.bodies.iter().enumerate().filter(|(_, body)| body.emitter().is_some() && !body.is_free())
    {
        plan.advance(number, body);
    }
    plan.passes.extend([Pass::Strain, Pass::Split].into_iter().filter(|_| !model.pool.tearing.frays.is_empty()));
    plan.joint_forces_as_they_stand(false);
    plan.passes
}

/// Energies and staggered velocities need the joint forces where the particles stand. A step leaves them so, and
/// these passes do the same for a state that has just been loaded.
pub fn refresh(model: &Model, moment: &Moment) -> Vec<Pass> {
    let mut plan = Planner { model, moment, grain: COARSE_GRAIN, passes: Vec::new() };
    plan.joint_forces_as_they_stand(moment.is_opening());
    plan.passes
}

/// The work of one step.
pub fn work(model: &Model, moment: &Moment) -> u64 {
    plan(model, moment, COARSE_GRAIN).iter().map(|pass| pass.work(model)).sum()
}

struct Planner<'a> {
    model: &'a Model,
    moment: &'a Moment,
    grain: u64,
    passes: Vec<Pass>,
}

impl Planner<'_> {
    fn advance(&mut self, number: usize, body: &Body) {
        let (substeps, opening) = (self.moment.settings.substeps, self.moment.is_opening());
        let turns = particle_work(self.model) * if body.bullet { u64::from(MOST_BOUNCES * SEARCH_TURNS) } else { 5 };
        let substeps_at_once = (MOST_TURNS / turns).clamp(1, substeps.into());
        for slots in pieces(body.slots, self.grain / (substeps_at_once * particle_work(self.model))) {
            self.passes.extend(pieces(substeps, substeps_at_once).map(|substeps| Pass::Advance {
                body: number,
                slots: slots.clone(),
                opening: opening && substeps.start == 0,
                substeps,
            }));
        }
    }

    fn pool_substep(&mut self, substep: Substep, is_first: bool) {
        let (pool, settings, opening) = (&self.model.pool, &self.moment.settings, substep.opening);
        let (has_air, has_balloons) = (self.model.air.is_some(), !pool.balloons.is_empty());
        self.passes.extend((!pool.riders.is_empty()).then_some(Pass::CarryPins { substep }));
        self.passes.extend(((has_air && !pool.skin.corners.is_empty()) || has_balloons).then_some(Pass::Areas));
        self.passes.extend(has_air.then_some(Pass::Blow { substep }));
        self.passes.extend((self.moment.held > 0).then_some(Pass::Hold { count: self.moment.held, opening }));
        let [of_particles, of_cloth] = pool.integrators(settings);
        if pool.has_joint_forces() {
            self.passes.push(Pass::Probe { at_start: true, substep });
            for number in 0..of_particles.stages().max(of_cloth.stages()) {
                self.joint_forces(opening, number < settings.integrator(Family::Particles).stages());
                self.passes.push(Pass::Stage { number, opening });
            }
        }

        let has_constraints = pool.schedule.constraint_count() > 0 || !pool.tethers.is_empty();
        let has_loans = has_constraints && self.model.contacts.as_ref().is_some_and(|contacts| contacts.has_loans);
        self.passes.extend(has_loans.then_some(Pass::Lend));
        for iteration in (0..settings.iterations).filter(|_| has_constraints || !pool.has_joint_forces()) {
            self.passes.extend((0..pool.schedule.phases.len() as u32).map(|phase| {
                let start = match (iteration, phase) {
                    (0, 0) if !pool.has_joint_forces() => Start::Integrate { substep },
                    (0, _) => Start::FirstIteration,
                    _ => Start::LaterIteration,
                };
                Pass::Project { phase, start }
            }));
        }

        self.passes.extend(has_loans.then_some(Pass::Repay));
        self.passes.extend(has_balloons.then_some(Pass::Inflate { substep }));
        self.passes.extend((!pool.stitches.is_empty()).then_some(Pass::Sew { substep }));
        if let Some(contacts) = &self.model.contacts {
            // Every step makes its own lists, so that they follow from the state alone, even where they overflow.
            self.passes.push(Pass::Search { always: is_first });
            self.passes.extend(contacts.has_liquid().then_some(Pass::Pressure { substep }));
            self.passes.extend(contacts.has_pairs().then_some(Pass::Pairs { substep }));
            self.passes.extend(contacts.has_facets().then_some(Pass::Facets { substep }));
        }
        self.passes.push(Pass::Commit { substep });
        if pool.has_joint_forces() && (of_particles.kicks_again() || of_cloth.kicks_again()) {
            self.joint_forces_as_they_stand(false);
            self.passes.push(Pass::Kick);
        }
    }

    fn joint_forces_as_they_stand(&mut self, opening: bool) {
        if self.model.pool.has_joint_forces() {
            self.passes.push(Pass::Probe { at_start: false, substep: Substep { number: 0, opening } });
            self.joint_forces(opening, true);
        }
    }

    fn joint_forces(&mut self, opening: bool, with_gravity: bool) {
        self.passes.push(Pass::Springs { opening });
        let count =
            if with_gravity && self.model.pool.gravitation.is_some() { self.model.pool.particle_slots } else { 0 };
        // The sources are cut the same way at any grain, since that decides the order of a sum.
        for sources in pieces(count, MOST_TURNS) {
            let slots = pieces(count, (self.grain * PAIRS_A_WORK / sources.len() as u64).max(LEAST_GRAVITATING));
            self.passes.extend(slots.map(|slots| Pass::Gravitate { slots, sources: sources.clone() }));
        }
    }
}

/// `0..count` in runs of `length`, the last of them shorter.
pub fn pieces(count: u32, length: u64) -> impl Iterator<Item = Range<u32>> {
    let length = length.clamp(1, u32::MAX.into()) as u32;
    (0..count).step_by(length as usize).map(move |start| start..start.saturating_add(length).min(count))
}
