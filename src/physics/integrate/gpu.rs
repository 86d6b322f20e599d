//! The GPU programs and dispatches for integration.

use std::ops::Range;

use crate::compute::device::Dispatch;
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::{Constants, wgsl};
use crate::solver::gpu::dispatch::Dispatcher;
use crate::solver::gpu::layouts::Substep as SubstepJob;
use crate::solver::gpu::programs::{PARTICLE_GROUP, Program};
use crate::solver::plan::Substep;

const STAGES: &str = wgsl!["solver/coupled", "integrate/stages"];
pub const ADVANCE: Program = Program::new("advance", wgsl!["particles/kernel", "integrate/advance"]);
pub const SET_EVALUATION_POINTS: Program = Program::new("set_evaluation_points", STAGES);
pub const STAGE: Program = Program::new("stage_coupled", STAGES);
pub const KICK: Program = Program::new("kick_coupled", STAGES);
pub const COMMIT: Program = Program::new(
    "commit_coupled",
    wgsl!["solver/coupled", "solver/substep", "integrate/commit", "integrate/commit_pass"],
);

shader_structs! {
    Advance { first: u32, count: u32, first_slot: u32, start_substep: u32, end_substep: u32, is_first_substep: u32, radius: f32, body_drag: f32 }
    PairForceJob { first: u32, end: u32, first_source: u32, end_source: u32, number: u32, is_first_substep: u32, substep: u32, at_start: u32, gravitation: f32, softening: f32 }
}

impl Dispatcher<'_> {
    pub fn advance(
        &mut self,
        body: usize,
        slots: &Range<u32>,
        substeps: &Range<u32>,
        is_first_substep: bool,
    ) -> Vec<Dispatch> {
        let storage = self.storage;
        let about = &self.model.bodies[body];
        let constants = vec![
            ("INTEGRATOR", self.settings.integrator(about.family()) as u32),
            ("EMITS", about.emitter().is_some().into()),
            ("HAS_PINS", about.weights.iter().any(|weight| weight.is_pinned()).into()),
            ("BULLET", (about.contact.bullet == Some(true)).into()),
            ("MAY_TUNNEL", (about.contact.bullet == Some(false)).into()),
            ("IS_COUPLED", (!about.is_free()).into()),
        ];
        let chunks = storage.bodies[body].spans_over(slots).map(|(span, slots)| {
            let job = Advance {
                first: span.place(slots.start),
                count: slots.len() as u32,
                first_slot: slots.start,
                start_substep: substeps.start,
                end_substep: substeps.end,
                is_first_substep: is_first_substep.into(),
                radius: about.contact.radius as f32,
                body_drag: self.model.air.as_ref().map_or(0.0, |air| air.aerodynamics(about, 1.0).body_drag as f32),
            };
            let workgroups = job.count.div_ceil(PARTICLE_GROUP);
            self.dispatch(ADVANCE, constants.clone(), storage.span_resources(body, span), job, workgroups)
        });
        chunks.collect()
    }

    /// Dispatches a program that takes a [`PairForceJob`], over the job's range of coupled slots.
    pub fn pair_force(&mut self, program: Program, job: PairForceJob) -> Vec<Dispatch> {
        self.on_coupled(program, Vec::new(), Vec::new(), job, (job.end - job.first).div_ceil(PARTICLE_GROUP))
    }

    pub fn commit(&mut self, substep: Substep) -> Vec<Dispatch> {
        let workgroups = self.model.coupled.body_slots.div_ceil(PARTICLE_GROUP);
        self.on_coupled(COMMIT, self.commit_constants(), Vec::new(), SubstepJob::from(substep), workgroups)
    }

    /// The `override`s of `shaders/integrate/commit.wgsl`.
    pub fn commit_constants(&self) -> Constants {
        let coupled = &self.model.coupled;
        vec![
            ("HAS_BULLETS", coupled.members.iter().any(|member| member.bullet).into()),
            ("SOME_MAY_TUNNEL", coupled.members.iter().any(|member| member.may_tunnel).into()),
            ("KICKS", (!coupled.has_pair_forces()).into()),
        ]
    }
}
