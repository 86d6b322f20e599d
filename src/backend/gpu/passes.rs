//! The dispatches that carry out each pass.

use bytemuck::Pod;

use super::layouts;
use super::programs::{self, PARTICLE_GROUP, Pipelines, Program};
use super::storage::Storage;
use crate::device::Gpu;
use crate::device::shader::{Constants, Dispatch, Resources};
use crate::model::{Model, Settings};
use crate::plan::{Pass, Start, Substep};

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
        (
            integrators,
            settings.substeps,
            settings.iterations > 1,
            settings.speed_limit.is_some(),
            settings.turbulence * settings.wind.length() > 0.0,
        )
    };
    built_in(one) == built_in(other)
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
                    ("POOLED", (!about.is_free()).into()),
                ];
                let chunks = storage.bodies[body].spans_over(slots).map(|(span, slots)| {
                    let job = layouts::Advance {
                        first: span.place(slots.start),
                        count: slots.len() as u32,
                        first_slot: slots.start,
                        first_substep: substeps.start,
                        end_substep: substeps.end,
                        opening: opening.into(),
                        radius: about.radius as f32,
                        bluff: self.model.air.as_ref().map_or(0.0, |air| air.sail(about, 1.0).bluff as f32),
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
            Pass::Probe { at_start, substep: Substep { number, opening } } => self.joint(
                programs::PROBE,
                layouts::Joint { at_start: at_start.into(), substep: number, opening: opening.into(), ..whole_pool },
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
                let substep = if let Start::Integrate { substep } = start { substep } else { Substep::default() };
                let constants = vec![
                    ("INTEGRATES", matches!(start, Start::Integrate { .. }).into()),
                    ("FIRST_PHASE", (phase == 0).into()),
                    ("HAS_TETHERS", (!pool.tethers.is_empty()).into()),
                    ("KEEPS_MULTIPLIERS", (self.settings.iterations > 1).into()),
                    ("IS_DAMPED", pool.is_damped.into()),
                    ("HAS_LINEARISED", pool.has_linearised.into()),
                ];
                let sections = storage.pool.sections.iter().map(|section| {
                    (section, patches.start.max(section.patches.start)..patches.end.min(section.patches.end))
                });
                let each = sections.filter(|(_, patches)| !patches.is_empty()).flat_map(|(section, patches)| {
                    let job = layouts::Project {
                        first_patch: patches.start,
                        substep: substep.number,
                        opening: substep.opening.into(),
                        edge_lags: storage.pool.lags[0],
                        hinge_lags: storage.pool.lags[1],
                        later_iteration: (start == Start::LaterIteration).into(),
                        edge_shift: (section.edges.start as u32).wrapping_neg(),
                        hinge_shift: (section.edges.len() as u32).wrapping_sub(section.hinges.start as u32),
                    };
                    self.on_pool(programs::PROJECT, constants.clone(), section.resources(), job, patches.len() as u32)
                });
                each.collect()
            }
            Pass::CarryPins { substep } => self.over(programs::CARRY_PINS, substep, pool.riders.len()),
            Pass::Hold { count, opening } => {
                let job = layouts::Hold { count, opening: opening.into() };
                self.on_pool(programs::HOLD, Vec::new(), Vec::new(), job, count.div_ceil(PARTICLE_GROUP))
            }
            Pass::Areas => self.over(programs::SUM_AREAS, Substep::default(), pool.body_slots as usize),
            Pass::Blow { substep } => self.over(programs::BLOW_POOL, substep, pool.body_slots as usize),
            Pass::Inflate { substep } => {
                self.over(programs::INFLATE, substep, pool.balloons.len() * PARTICLE_GROUP as usize)
            }
            Pass::Sew { substep } => self.over(programs::SEW, substep, pool.stitches.len()),
            Pass::Lend => self.over_facets(&[programs::LEND], programs::TAKE_BALLAST, Substep::default()),
            Pass::Repay => self.over_facets(&[programs::REPAY], programs::GIVE_WAY, Substep::default()),
            Pass::Search { always } => self.search(always),
            Pass::Pressure { substep } => self.find_pressures(substep),
            Pass::Pairs { substep } => self.meet_pairs(substep),
            Pass::Facets { substep } => {
                self.over_facets(&[programs::LOAD_FACETS, programs::BEAR], programs::GIVE_WAY, substep)
            }
            Pass::Strain => self.over(programs::STRAIN, Substep::default(), pool.tearing.frays.len()),
            Pass::Split => {
                let mut all = self.over(programs::SPLIT, Substep::default(), pool.tearing.frays.len());
                all.extend(self.over(programs::REWEIGH, Substep::default(), pool.tearing.frays.len()));
                for section in storage.pool.sections.iter().filter(|section| section.wired > 0) {
                    all.extend(self.on_pool(
                        programs::REWIRE,
                        Vec::new(),
                        section.resources(),
                        0_u32,
                        section.wired.div_ceil(PARTICLE_GROUP),
                    ));
                }
                all
            }
            Pass::Commit { substep } => {
                let has_bullets = pool.members.iter().any(|member| member.bullet);
                let constants = vec![("HAS_BULLETS", has_bullets.into()), ("KICKS", (!pool.has_joint_forces()).into())];
                self.on_pool(
                    programs::COMMIT,
                    constants,
                    Vec::new(),
                    layouts::Substep::from(substep),
                    pool.body_slots.div_ceil(PARTICLE_GROUP),
                )
            }
        }
    }

    /// An invocation for each of so many things.
    fn over(&mut self, program: Program, substep: Substep, count: usize) -> Vec<Dispatch> {
        self.on_pool(
            program,
            Vec::new(),
            Vec::new(),
            layouts::Substep::from(substep),
            (count as u32).div_ceil(PARTICLE_GROUP),
        )
    }

    fn joint(&mut self, program: Program, job: layouts::Joint) -> Vec<Dispatch> {
        self.on_pool(program, Vec::new(), Vec::new(), job, (job.end - job.first).div_ceil(PARTICLE_GROUP))
    }

    pub fn on_pool(
        &mut self,
        program: Program,
        mut constants: Constants,
        own: Resources,
        job: impl Pod,
        workgroups: u32,
    ) -> Vec<Dispatch> {
        let [of_particles, of_cloth] = self.model.pool.integrators(self.settings);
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
        constants.extend(super::surroundings::constants(self.model, Some(self.settings)));
        let job = self.gpu.uniform(job);
        let resources = [resources, vec![("job", job.as_entire_binding())]].concat();
        self.pipelines.get(self.gpu, program, constants).dispatch(self.gpu, &resources, workgroups)
    }
}
