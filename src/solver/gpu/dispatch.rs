//! The dispatches that carry out each pass.

use std::ops::Range;

use bytemuck::Pod;

use super::layouts::{self, BodyJob};
use super::programs::{PARTICLE_GROUP, Program};
use super::storage::Storage;
use crate::compute::device::shader::{Constants, Resources};
use crate::compute::device::{Dispatch, Gpu};
use crate::physics::integrate::gpu::PairForceJob;
use crate::physics::{air, attachment, balloon, collider, follow, integrate, seam, spring, tear, wind_zone};
use crate::scene::settings::Settings;
use crate::solver::plan::{Pass, Start, Substep};
use crate::world::Model;

/// Turns a [`Pass`] into dispatches.
pub struct Dispatcher<'a> {
    pub gpu: &'a Gpu,
    pub model: &'a Model,
    pub settings: &'a Settings,
    pub substeps: u32,
    pub storage: &'a Storage,
}

impl BodyJob {
    /// A job that covers no slots yet. `shaders/solver/body.wgsl` describes its fields.
    fn new(items: Range<u32>, substeps: u32, is_first_substep: bool) -> Self {
        let is_first_substep = is_first_substep.into();
        Self { first_item: items.start, items: items.len() as u32, substeps, is_first_substep, ..Self::default() }
    }
}

/// Whether dispatches built under `one` are valid under `other`. All other settings reach the shaders as uniforms.
pub fn same_dispatches(one: &Settings, other: &Settings) -> bool {
    let built_in = |settings: &Settings| {
        let integrators = (settings.particle_integrator, settings.cloth_integrator);
        let has_gusts = settings.turbulence * settings.wind.length() > 0.0;
        (integrators, settings.substeps, settings.iterations > 1, settings.speed_limit.is_some(), has_gusts)
    };
    built_in(one) == built_in(other)
}

impl Dispatcher<'_> {
    /// The dispatches of one of the [runs](Storage::runs) that passes are cut into.
    pub fn dispatches(&mut self, run: &[Pass]) -> Vec<Dispatch> {
        match &self.storage.coupled.islands {
            Some(islands) if islands.run_length(self.model, run) > 0 => self.step_islands(islands, run),
            _ => self.of_pass(&run[0]),
        }
    }

    fn of_pass(&mut self, pass: &Pass) -> Vec<Dispatch> {
        let coupled = &self.model.coupled;
        let all_coupled = PairForceJob { end: coupled.body_slots, ..PairForceJob::default() };
        let in_substep = |is_first: bool| PairForceJob { is_first_substep: is_first.into(), ..all_coupled };
        match *pass {
            Pass::Advance { body, ref slots, ref substeps, is_first_substep } => {
                self.advance(body, slots, substeps, is_first_substep)
            }
            Pass::SetEvaluationPoints { at_start, substep: Substep { number, is_first_substep } } => {
                let job = PairForceJob { at_start: at_start.into(), substep: number, ..in_substep(is_first_substep) };
                self.pair_force(integrate::gpu::SET_EVALUATION_POINTS, job)
            }
            Pass::Springs { is_first_substep } => self.pair_force(spring::gpu::SPRINGS, in_substep(is_first_substep)),
            Pass::Gravitate { ref slots, ref sources } => self.gravitate(slots, sources),
            Pass::Stage { number, is_first_substep } => {
                self.pair_force(integrate::gpu::STAGE, PairForceJob { number, ..in_substep(is_first_substep) })
            }
            Pass::Kick => self.pair_force(integrate::gpu::KICK, all_coupled),
            Pass::Project { start: Start::Integrate { substep }, .. } if self.watches_as_it_integrates() => {
                self.integrate_and_watch(substep)
            }
            Pass::Project { phase, start, substep_number } => self.project(phase, start, substep_number),
            Pass::Commit { substep } => self.commit(substep),
            Pass::MoveAttachedPins { substep } => {
                self.over(collider::gpu::MOVE_ATTACHED_PINS, substep, coupled.attached_pins.len())
            }
            Pass::MovePins { count, substeps_left } => self.move_pins(count, substeps_left),
            Pass::Attach { body, ref attachments, is_first_substep } => {
                let substeps = if self.model.bodies[body].is_free() { self.substeps } else { 1 };
                let job = BodyJob::new(attachments.clone(), substeps, is_first_substep);
                self.over_body(attachment::gpu::ATTACH, body, job, |job| job.items)
            }
            Pass::WindZone { body, zone, is_first_substep } => {
                let job = BodyJob::new(zone..zone + 1, self.substeps, is_first_substep);
                self.over_body(wind_zone::gpu::APPLY_WIND_ZONE, body, job, |job| job.slots)
            }
            Pass::Areas => self.over(air::gpu::SUM_AREAS, Substep::default(), coupled.body_slots as usize),
            Pass::Aerodynamics { substep } => self.over(air::gpu::APPLY_AIR, substep, coupled.body_slots as usize),
            Pass::Inflate { substep } => {
                self.over(balloon::gpu::INFLATE, substep, coupled.balloons.len() * PARTICLE_GROUP as usize)
            }
            Pass::Follow { substep } => self.over(follow::gpu::FOLLOW, substep, self.model.followers.len()),
            Pass::Sew { substep } => self.over(seam::gpu::SEW, substep, coupled.stitches.len()),
            Pass::CollideFaces { substep } => self.collide_faces(substep),
            Pass::ScaleMasses => self.scale_masses(),
            Pass::RestoreMasses => self.restore_masses(),
            Pass::Search { always } => self.search(always),
            Pass::Pressure { substep } => self.find_pressures(substep),
            Pass::Pairs { substep } => self.solve_pairs(substep),
            Pass::Primitives { substep } => self.solve_primitives(substep),
            Pass::BeginFabricContact => self.begin_fabric_contact(),
            Pass::FabricContact { substep, changes_velocities } => self.fabric_contact(substep, changes_velocities),
            Pass::BeginDustContact => self.begin_dust_contact(),
            Pass::RefitForDust => self.refit_for_dust(),
            Pass::DustContact { body, ref slots } => self.dust_contact(body, slots),
            Pass::Rigid { pass, substep } => self.rigid(pass, substep),
            Pass::ProposeSplits => self.over(tear::gpu::STRAIN, Substep::default(), coupled.tearing.candidates.len()),
            Pass::Split => self.split(),
        }
    }

    /// A dispatch for each binding that holds some of a body. `count` gives the invocations that each one's job needs.
    fn over_body(&mut self, program: Program, body: usize, job: BodyJob, count: fn(BodyJob) -> u32) -> Vec<Dispatch> {
        let storage = self.storage;
        let constants = vec![("INTEGRATOR", self.settings.integrator(self.model.bodies[body].family()) as u32)];
        let each = storage.bodies[body].spans.iter().map(|span| {
            let job =
                BodyJob { first: span.first, first_slot: span.slots.start, slots: span.slots.len() as u32, ..job };
            let workgroups = count(job).div_ceil(PARTICLE_GROUP);
            self.dispatch(program.clone(), constants.clone(), storage.span_resources(body, span), job, workgroups)
        });
        each.collect()
    }

    /// Dispatches `count` invocations, with the coupled particles' buffers bound.
    pub fn over(&mut self, program: Program, substep: Substep, count: usize) -> Vec<Dispatch> {
        let workgroups = (count as u32).div_ceil(PARTICLE_GROUP);
        self.on_coupled(program, Vec::new(), Vec::new(), layouts::Substep::from(substep), workgroups)
    }

    pub fn on_coupled(
        &mut self,
        program: Program,
        mut constants: Constants,
        own: Resources,
        job: impl Pod,
        workgroups: u32,
    ) -> Vec<Dispatch> {
        let [of_particles, of_cloth] = self.model.coupled.integrators(self.settings);
        constants.extend([("PARTICLE_INTEGRATOR", of_particles as u32), ("CLOTH_INTEGRATOR", of_cloth as u32)]);
        vec![self.dispatch(program, constants, [self.storage.coupled_resources(), own].concat(), job, workgroups)]
    }

    pub fn dispatch(
        &mut self,
        program: Program,
        mut constants: Constants,
        resources: Resources,
        job: impl Pod,
        workgroups: u32,
    ) -> Dispatch {
        constants.extend(super::surroundings::constants(self.model, Some(self.settings)));
        let job = self.gpu.uniform(job);
        let resources = [resources, vec![("job", job.as_entire_binding())]].concat();
        program.pipeline(self.gpu, constants).dispatch(self.gpu, &resources, workgroups)
    }
}
