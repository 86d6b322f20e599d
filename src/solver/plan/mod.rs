//! A step as a flat list of passes. The plan alone decides order, substeps and fusion; backends only carry it out.

mod cost;
mod pass;

use std::collections::HashSet;
use std::ops::Range;

use self::cost::{PAIRS_A_WORK, SPECK_WORK, particle_work, substep_turns};
pub use self::cost::{commit_turns, fitting};
pub use self::pass::{Pass, Start, Substep, pass_label};
use crate::physics::rigid::RigidPass;
use crate::world::{Body, Family, Model, StepControl, StepState};

/// The most work in one GPU submission, counted in particles or constraints visited once. This much takes a slow GPU a
/// fraction of a second, which is well short of any watchdog.
pub const WORK_LIMIT: u64 = 1 << 28;
/// The most loop iterations to ask of one invocation. Some drivers end a shader's loops after 65,535 in all.
pub const MOST_TURNS: u64 = 1 << 15;
/// The fewest slots in a gravity pass under any work limit, or a large cluster would take millions of passes.
const LEAST_GRAVITATING: u64 = 256;
/// The passes of the step that starts at `step_state`. Passes that can be divided are cut to about `work_limit` at
/// most, which changes no bit of the result.
pub fn plan(model: &Model, step_state: &StepState, control: &StepControl, work_limit: u64) -> Vec<Pass> {
    let mut plan = Planner { model, step_state, control, work_limit, passes: Vec::new() };
    let is_first_substep = step_state.is_first_step();
    if step_state.is_pre_roll() {
        // Nothing is born or torn yet, and dust waits.
        plan.coupled_substeps();
        plan.pair_forces_as_they_stand(false);
        return plan.passes;
    }
    plan.passes.extend(model.dust_contact.is_some().then_some(Pass::BeginDustContact));
    for zone in 0..control.wind_zones.len() as u32 {
        plan.passes.extend((0..model.bodies.len()).map(|body| Pass::WindZone { body, zone, is_first_substep }));
    }
    // No constraint resists a free particle, so its attachments need to act only once a step.
    plan.attach(Body::is_free, is_first_substep);
    for (number, body) in model.bodies.iter().enumerate().filter(|(_, body)| body.is_free()) {
        plan.advance(number, body);
    }
    plan.coupled_substeps();
    for (number, body) in
        model.bodies.iter().enumerate().filter(|(_, body)| body.emitter().is_some() && !body.is_free())
    {
        plan.advance(number, body);
    }
    plan.dust_contact();
    plan.passes.extend(
        [Pass::ProposeSplits, Pass::Split].into_iter().filter(|_| !model.coupled.tearing.candidates.is_empty()),
    );
    plan.pair_forces_as_they_stand(false);
    plan.passes
}

/// The passes that evaluate pair forces at the current positions, for a state that has just been loaded. Energies and
/// staggered velocities need those forces, which a step otherwise leaves behind.
pub fn refresh(model: &Model, step_state: &StepState) -> Vec<Pass> {
    let control = &StepControl::default();
    let mut plan = Planner { model, step_state, control, work_limit: WORK_LIMIT, passes: Vec::new() };
    plan.pair_forces_as_they_stand(step_state.is_first_step());
    plan.passes
}

/// One of each sort of pass that a step can have under these settings, whatever the control. They are not for running.
pub fn samples(model: &Model, step_state: &StepState) -> Vec<Pass> {
    let mut passes = plan(model, &StepState { substeps: 1, ..*step_state }, &StepControl::default(), WORK_LIMIT);
    for family in [Family::Particles, Family::Cloth] {
        if let Some(body) = model.bodies.iter().position(|body| body.family() == family) {
            passes.push(Pass::Attach { body, attachments: 0..1, is_first_substep: false });
            passes.push(Pass::WindZone { body, zone: 0, is_first_substep: false });
        }
    }
    passes.extend((model.coupled_pins() > 0).then_some(Pass::MovePins { count: 1, substeps_left: 1 }));
    let mut seen = HashSet::new();
    passes.retain(|pass| seen.insert(pass.clone()));
    passes
}

/// The work of one step.
pub fn work(model: &Model, step_state: &StepState) -> u64 {
    plan(model, step_state, &StepControl::default(), WORK_LIMIT).iter().map(|pass| pass.work(model)).sum()
}

struct Planner<'a> {
    model: &'a Model,
    step_state: &'a StepState,
    control: &'a StepControl,
    work_limit: u64,
    passes: Vec<Pass>,
}

impl Planner<'_> {
    fn advance(&mut self, number: usize, body: &Body) {
        let substeps = self.step_state.of(body).substeps;
        let is_first_substep = self.step_state.is_first_step();
        let may_be_swept = body.contact.bullet.unwrap_or(self.model.has_obstacles());
        let turns = substep_turns(self.model, may_be_swept);
        let substeps_at_once = (MOST_TURNS / turns).clamp(1, substeps.into());
        for slots in pieces(body.slots, self.work_limit / (substeps_at_once * particle_work(self.model))) {
            self.passes.extend(pieces(substeps, substeps_at_once).map(|substeps| Pass::Advance {
                body: number,
                slots: slots.clone(),
                is_first_substep: is_first_substep && substeps.start == 0,
                substeps,
            }));
        }
    }

    fn dust_contact(&mut self) {
        let Some(contact) = &self.model.dust_contact else { return };
        self.passes.push(Pass::RefitForDust);
        for &(body, Range { start, end }) in &contact.dust {
            let each = pieces(end - start, self.work_limit / SPECK_WORK);
            self.passes.extend(each.map(|own| Pass::DustContact { body, slots: start + own.start..start + own.end }));
        }
    }

    fn attach(&mut self, is_wanted: fn(&Body) -> bool, is_first_substep: bool) {
        let mut start = 0;
        for own in self.control.attachments.chunk_by(|one, next| one.body == next.body) {
            let body = own[0].body;
            let end = start + own.len() as u32;
            if is_wanted(&self.model.bodies[body]) {
                self.passes.push(Pass::Attach { body, attachments: start..end, is_first_substep });
            }
            start = end;
        }
    }

    fn coupled_substeps(&mut self) {
        let Self { model, step_state, .. } = *self;
        let is_first_substep = step_state.is_first_step();
        if let Some(fabric) = &model.fabric_contact {
            let substep = Substep { number: 0, is_first_substep };
            for _ in 0..fabric.depenetrations(step_state) {
                self.passes
                    .extend([Pass::BeginFabricContact, Pass::FabricContact { substep, changes_velocities: false }]);
            }
            self.passes.push(Pass::BeginFabricContact);
        }
        for substep in (0..step_state.substeps).filter(|_| model.coupled.body_slots > 0 || !model.rigid.is_empty()) {
            let count = self.control.pin_targets.len() as u32;
            self.passes
                .extend((count > 0).then_some(Pass::MovePins { count, substeps_left: step_state.substeps - substep }));
            let number = if model.varies_in_time() { substep } else { substep.min(1) };
            let substep = Substep { number, is_first_substep: is_first_substep && substep == 0 };
            self.begin_rigid(substep);
            if model.coupled.body_slots > 0 {
                self.coupled_substep(substep);
            } else {
                self.end_rigid(substep);
            }
        }
    }

    fn rigid(&mut self, pass: RigidPass, substep: Substep) {
        self.passes.extend((!self.model.rigid.is_empty()).then_some(Pass::Rigid { pass, substep }));
    }

    fn begin_rigid(&mut self, substep: Substep) {
        let is_pre_roll = self.step_state.is_pre_roll();
        let [holds, zones] = [self.control.holds.len(), self.control.wind_zones.len()].map(|count| count as u32);
        self.rigid(RigidPass::Begin { holds, zones, is_pre_roll }, substep);
        self.rigid(RigidPass::WarmStart, substep);
    }

    fn end_rigid(&mut self, substep: Substep) {
        let (rigid, is_pre_roll) = (&self.model.rigid, self.step_state.is_pre_roll());
        if !(rigid.joints.is_empty() && rigid.elements.is_empty()) {
            self.rigid(RigidPass::Couple { is_pre_roll }, substep);
        }
        let iterations = self.step_state.settings.iterations.max(self.model.least_rigid_iterations());
        let iterations = if is_pre_roll { 0 } else { iterations };
        (1..=iterations).for_each(|nth| self.rigid(RigidPass::Solve { is_last: nth == iterations }, substep));
    }

    fn coupled_substep(&mut self, substep: Substep) {
        let coupled = &self.model.coupled;
        let settings = &self.step_state.settings;
        let is_first_substep = substep.is_first_substep;
        let has_air = self.model.air.is_some();
        let has_balloons = !coupled.balloons.is_empty();
        self.passes.extend((!coupled.attached_pins.is_empty()).then_some(Pass::MoveAttachedPins { substep }));
        self.passes
            .extend(((has_air && !coupled.surface_mesh.corners.is_empty()) || has_balloons).then_some(Pass::Areas));
        self.passes.extend(has_air.then_some(Pass::Aerodynamics { substep }));
        self.attach(|body| !body.is_free(), is_first_substep);
        let [of_particles, of_cloth] = coupled.integrators(settings);
        if coupled.has_pair_forces() {
            self.passes.push(Pass::SetEvaluationPoints { at_start: true, substep });
            for number in 0..of_particles.stages().max(of_cloth.stages()) {
                self.pair_forces(is_first_substep, number < settings.integrator(Family::Particles).stages());
                self.passes.push(Pass::Stage { number, is_first_substep });
            }
        }

        let has_constraints = coupled.schedule.constraint_count() > 0 || !coupled.tethers.is_empty();
        let scales_mass = has_constraints && self.model.contacts.as_ref().is_some_and(|contacts| contacts.scales_mass);
        self.passes.extend(scales_mass.then_some(Pass::ScaleMasses));
        for iteration in (0..settings.iterations).filter(|_| has_constraints || !coupled.has_pair_forces()) {
            self.passes.extend((0..coupled.schedule.phases.len() as u32).map(|phase| {
                let start = match (iteration, phase) {
                    (0, 0) if !coupled.has_pair_forces() => Start::Integrate { substep },
                    (0, _) => Start::FirstIteration,
                    _ => Start::LaterIteration,
                };
                Pass::Project {
                    phase,
                    start,
                    substep_number: if coupled.shrinking.is_used() { substep.number } else { 0 },
                }
            }));
        }

        self.passes.extend(scales_mass.then_some(Pass::RestoreMasses));
        self.passes.extend(has_balloons.then_some(Pass::Inflate { substep }));
        self.passes.extend((!self.model.followers.is_empty()).then_some(Pass::Follow { substep }));
        self.passes.extend((!coupled.stitches.is_empty()).then_some(Pass::Sew { substep }));
        if let Some(contacts) = &self.model.contacts {
            // Every step starts with new lists, so that they depend on the state alone.
            self.passes.push(Pass::Search { always: substep.starts_step() });
            self.passes.extend(contacts.has_liquid().then_some(Pass::Pressure { substep }));
            self.passes.extend(contacts.has_pairs().then_some(Pass::Pairs { substep }));
            self.passes.extend(contacts.has_primitives().then_some(Pass::Primitives { substep }));
        }
        self.end_rigid(substep);
        self.passes.extend((!self.model.faces.all.is_empty()).then_some(Pass::CollideFaces { substep }));
        self.passes.push(Pass::Commit { substep });
        self.passes.extend(
            self.model.fabric_contact.is_some().then_some(Pass::FabricContact { substep, changes_velocities: true }),
        );
        if coupled.has_pair_forces() && (of_particles.kicks_again() || of_cloth.kicks_again()) {
            self.pair_forces_as_they_stand(false);
            self.passes.push(Pass::Kick);
        }
    }

    fn pair_forces_as_they_stand(&mut self, is_first_substep: bool) {
        if self.model.coupled.has_pair_forces() {
            self.passes
                .push(Pass::SetEvaluationPoints { at_start: false, substep: Substep { number: 0, is_first_substep } });
            self.pair_forces(is_first_substep, true);
        }
    }

    fn pair_forces(&mut self, is_first_substep: bool, with_gravity: bool) {
        self.passes.push(Pass::Springs { is_first_substep });
        let count = if with_gravity && self.model.coupled.gravitation.is_some() {
            self.model.coupled.particle_slots
        } else {
            0
        };
        // The sources are cut the same way under any work limit, since the cuts decide the order of a sum.
        for sources in pieces(count, MOST_TURNS) {
            let slots = pieces(count, (self.work_limit * PAIRS_A_WORK / sources.len() as u64).max(LEAST_GRAVITATING));
            self.passes.extend(slots.map(|slots| Pass::Gravitate { slots, sources: sources.clone() }));
        }
    }
}

/// Cuts `0..count` into ranges of `length`. The last may be shorter.
pub fn pieces(count: u32, length: u64) -> impl Iterator<Item = Range<u32>> {
    let length = length.clamp(1, u32::MAX.into()) as u32;
    (0..count).step_by(length as usize).map(move |start| start..start.saturating_add(length).min(count))
}
