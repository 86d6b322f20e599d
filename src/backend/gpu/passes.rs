//! The dispatches that carry out each pass.

use bytemuck::Pod;

use super::layouts;
use super::programs::{ADVANCE, COMMIT, PARTICLE_GROUP, PROJECT, Pipelines, Program};
use super::storage::Storage;
use crate::device::Gpu;
use crate::device::shader::{Constants, Dispatch, Resources};
use crate::kernel::collide::Form;
use crate::model::{Model, Settings};
use crate::plan::{Pass, Start};

pub struct Builder<'a> {
    pub gpu: &'a Gpu,
    pub model: &'a Model,
    pub settings: &'a Settings,
    pub storage: &'a Storage,
    pub pipelines: &'a mut Pipelines,
}

/// Whether dispatches built under one of these serve the other. The rest of the settings reach shaders as uniforms.
pub fn same_dispatches(one: &Settings, other: &Settings) -> bool {
    let built_in = |settings: &Settings| {
        (settings.particle_integrator, settings.cloth_integrator, settings.substeps, settings.iterations > 1)
    };
    built_in(one) == built_in(other)
}

impl Builder<'_> {
    pub fn dispatches(&mut self, pass: &Pass) -> Vec<Dispatch> {
        let (storage, pool) = (self.storage, &self.model.pool);
        match pass {
            Pass::Advance { body, slots, substeps, opening } => {
                let about = &self.model.bodies[*body];
                let constants = vec![
                    ("INTEGRATOR", self.settings.integrator(about.family) as u32),
                    ("EMITS", about.emitter().is_some().into()),
                    ("HAS_PINS", about.weights.iter().any(|weight| weight.is_pinned()).into()),
                ];
                let chunks = storage.bodies[*body].spans_over(slots).map(|(span, slots)| {
                    let job = layouts::Advance {
                        first: span.place(slots.start),
                        count: slots.len() as u32,
                        chunk_start: span.slots.start,
                        first_substep: substeps.start,
                        end_substep: substeps.end,
                        opening: (*opening).into(),
                        radius: about.radius as f32,
                    };
                    let workgroups = job.count.div_ceil(PARTICLE_GROUP);
                    self.dispatch(ADVANCE, constants.clone(), storage.span_resources(*body, span), job, workgroups)
                });
                chunks.collect()
            }
            Pass::Project { phase, start } => {
                let patches = &pool.schedule.phases[*phase as usize];
                let constants = vec![
                    ("INTEGRATOR", self.settings.cloth_integrator as u32),
                    ("INTEGRATES", matches!(start, Start::Integrate { .. }).into()),
                    ("FIRST_PHASE", (*phase == 0).into()),
                    ("HAS_TETHERS", (!pool.tethers.is_empty()).into()),
                    ("KEEPS_MULTIPLIERS", (self.settings.iterations > 1).into()),
                ];
                let job = layouts::Project {
                    first_patch: patches.start,
                    opening: (*start == Start::Integrate { opening: true }).into(),
                    later_iteration: (*start == Start::LaterIteration).into(),
                };
                vec![self.dispatch(PROJECT, constants, storage.pool_resources(), job, patches.len() as u32)]
            }
            Pass::Commit => {
                vec![self.dispatch(
                    COMMIT,
                    Vec::new(),
                    storage.pool_resources(),
                    pool.len(),
                    pool.len().div_ceil(PARTICLE_GROUP),
                )]
            }
        }
    }

    fn dispatch(
        &mut self,
        program: Program,
        mut constants: Constants,
        resources: Resources,
        job: impl Pod,
        workgroups: u32,
    ) -> Dispatch {
        let surfaces = &self.model.surfaces;
        constants.push(("SURFACES", surfaces.len() as u32));
        constants.push(("ONLY_PLANES", surfaces.iter().all(|surface| surface.form == Form::Plane).into()));
        let job = self.gpu.uniform(job);
        let resources = [resources, vec![("job", job.as_entire_binding())]].concat();
        self.pipelines.get(self.gpu, program, constants).dispatch(self.gpu, &resources, workgroups)
    }
}
