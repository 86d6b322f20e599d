//! The dispatches that carry out each pass.

use bytemuck::Pod;

use super::layouts;
use super::programs::{self, PARTICLE_GROUP, Pipelines, Program};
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
        let integrators = (settings.particle_integrator, settings.cloth_integrator);
        (integrators, settings.substeps, settings.iterations > 1, settings.speed_limit.is_some())
    };
    built_in(one) == built_in(other)
}

/// The constants of `shaders/shared/surroundings.wgsl`.
pub fn surroundings(model: &Model, limits_speed: bool) -> Constants {
    vec![
        ("SURFACES", model.surfaces.len() as u32),
        ("ONLY_PLANES", model.surfaces.iter().all(|surface| surface.form == Form::Plane).into()),
        ("ATTRACTORS", model.attractors.len() as u32),
        ("LIMITS_SPEED", limits_speed.into()),
    ]
}

impl Builder<'_> {
    pub fn dispatches(&mut self, pass: &Pass) -> Vec<Dispatch> {
        let (storage, pool) = (self.storage, &self.model.pool);
        let whole_pool = layouts::Joint { end: pool.body_slots, ..Default::default() };
        match *pass {
            Pass::Advance { body, ref slots, ref substeps, opening } => {
                let about = &self.model.bodies[body];
                let constants = vec![
                    ("INTEGRATOR", self.settings.integrator(about.family) as u32),
                    ("EMITS", about.emitter().is_some().into()),
                    ("HAS_PINS", about.weights.iter().any(|weight| weight.is_pinned()).into()),
                    ("BULLET", about.bullet.into()),
                ];
                let chunks = storage.bodies[body].spans_over(slots).map(|(span, slots)| {
                    let job = layouts::Advance {
                        first: span.place(slots.start),
                        count: slots.len() as u32,
                        chunk_start: span.slots.start,
                        first_substep: substeps.start,
                        end_substep: substeps.end,
                        opening: opening.into(),
                        radius: about.radius as f32,
                    };
                    let workgroups = job.count.div_ceil(PARTICLE_GROUP);
                    self.dispatch(
                        programs::ADVANCE,
                        constants.clone(),
                        storage.span_resources(body, span),
                        job,
                        workgroups,
                    )
                });
                chunks.collect()
            }
            Pass::Probe { at_start, opening } => self.joint(
                programs::PROBE,
                layouts::Joint { at_start: at_start.into(), opening: opening.into(), ..whole_pool },
            ),
            Pass::Springs { opening } => {
                self.joint(programs::SPRINGS, layouts::Joint { opening: opening.into(), ..whole_pool })
            }
            Pass::Gravitate { ref slots, ref sources } => {
                let (first, end, first_source, end_source) = (slots.start, slots.end, sources.start, sources.end);
                let law = pool.gravitation.unwrap_or_default();
                let (gravitation, softening) = (law.constant as f32, law.softening as f32);
                let job = layouts::Joint { first, end, first_source, end_source, gravitation, softening, ..whole_pool };
                self.joint(programs::GRAVITATE, job)
            }
            Pass::Stage { number, opening } => {
                self.joint(programs::STAGE, layouts::Joint { number, opening: opening.into(), ..whole_pool })
            }
            Pass::Kick => self.joint(programs::KICK, whole_pool),
            Pass::Project { phase, start } => {
                let patches = &pool.schedule.phases[phase as usize];
                let constants = vec![
                    ("INTEGRATES", matches!(start, Start::Integrate { .. }).into()),
                    ("FIRST_PHASE", (phase == 0).into()),
                    ("HAS_TETHERS", (!pool.tethers.is_empty()).into()),
                    ("KEEPS_MULTIPLIERS", (self.settings.iterations > 1).into()),
                ];
                let sections = storage.pool.sections.iter().map(|section| {
                    (section, patches.start.max(section.patches.start)..patches.end.min(section.patches.end))
                });
                let each = sections.filter(|(_, patches)| !patches.is_empty()).flat_map(|(section, patches)| {
                    let job = layouts::Project {
                        first_patch: patches.start,
                        opening: (start == Start::Integrate { opening: true }).into(),
                        later_iteration: (start == Start::LaterIteration).into(),
                        edge_shift: (section.edges.start as u32).wrapping_neg(),
                        hinge_shift: (section.edges.len() as u32).wrapping_sub(section.hinges.start as u32),
                    };
                    self.on_pool(programs::PROJECT, constants.clone(), section.resources(), job, patches.len() as u32)
                });
                each.collect()
            }
            Pass::Commit { opening } => {
                let has_bullets = pool.members.iter().any(|member| member.bullet);
                let constants = vec![("HAS_BULLETS", has_bullets.into()), ("KICKS", (!pool.has_joint_forces()).into())];
                self.on_pool(
                    programs::COMMIT,
                    constants,
                    Vec::new(),
                    u32::from(opening),
                    pool.body_slots.div_ceil(PARTICLE_GROUP),
                )
            }
        }
    }

    fn joint(&mut self, program: Program, job: layouts::Joint) -> Vec<Dispatch> {
        self.on_pool(program, Vec::new(), Vec::new(), job, (job.end - job.first).div_ceil(PARTICLE_GROUP))
    }

    fn on_pool(
        &mut self,
        program: Program,
        mut constants: Constants,
        own: Resources,
        job: impl Pod,
        workgroups: u32,
    ) -> Vec<Dispatch> {
        let pool = &self.model.pool;
        let [of_particles, of_cloth] = pool.integrators(self.settings);
        constants.extend([("PARTICLE_SLOTS", pool.particle_slots), ("BODY_SLOTS", pool.body_slots)]);
        constants.extend([("PARTICLE_INTEGRATOR", of_particles as u32), ("CLOTH_INTEGRATOR", of_cloth as u32)]);
        vec![self.dispatch(program, constants, [self.storage.pool_resources(), own].concat(), job, workgroups)]
    }

    fn dispatch(
        &mut self,
        program: Program,
        mut constants: Constants,
        resources: Resources,
        job: impl Pod,
        workgroups: u32,
    ) -> Dispatch {
        constants.extend(surroundings(self.model, self.settings.speed_limit.is_some()));
        let job = self.gpu.uniform(job);
        let resources = [resources, vec![("job", job.as_entire_binding())]].concat();
        self.pipelines.get(self.gpu, program, constants).dispatch(self.gpu, &resources, workgroups)
    }
}
