//! The CPU backend: the reference's kernels in f32, over SIMD lanes and threads, with the reference's bits.

#![expect(clippy::needless_range_loop, reason = "hot loops must unroll, and iterator adaptors are not always inlined")]

mod ahead;
mod cloth;
mod contact;
mod free;
mod joint;
mod lanes;
mod measure;
mod patch;
mod pool;
mod records;
mod simd;
#[cfg(test)]
mod tests;
mod threads;
mod tile;
mod vector;

use std::ops::Range;
use std::sync::Arc;

use self::contact::Touching;
use self::pool::{Pool, runs_on_into};
pub use self::simd::InstructionSet;
use self::vector::{Vector, WithVector};
use super::reference::{Step, Torn};
use super::surroundings::Surroundings;
use super::{Backend, BackendKind, Measurement, Scratch};
use crate::error::Result;
use crate::kernel::Particle;
use crate::kernel::force::Pull;
use crate::kernel::integrate::Integrator;
use crate::model::{Held, Home, Model, Moment, Tears, Touches};
use crate::plan::Pass;
use crate::text::counted;

struct Cpu<L: Vector> {
    model: Arc<Model>,
    /// By body. Those in the pool have nothing here.
    free: Vec<Vec<Particle<L>>>,
    pool: Pool<L>,
    torn: Torn,
    touching: Option<Touching<L>>,
    grip: Vec<Held>,
    measurements: Vec<Measurement>,
}

/// What every pass of a step needs.
struct Context<'a, L> {
    around: Surroundings<L>,
    /// For whatever goes one particle at a time.
    scalar: Step<'a, f32>,
}

/// As [`Vector::run`], with a copy of `work` for each integrator: choosing within a loop would double its cost.
#[inline(always)]
fn run_under<L: Vector>(integrator: Integrator, work: impl FnOnce(Integrator)) {
    macro_rules! one_of {
        ($($each:ident),*) => {
            match integrator {
                $(Integrator::$each => L::run(
                    #[inline(always)]
                    || work(Integrator::$each),
                ),)*
            }
        };
    }
    one_of!(Euler, SemiImplicit, Verlet, VerletTextbook, VelocityVerlet, Leapfrog, Rk4)
}

pub fn create(model: Arc<Model>, instructions: InstructionSet) -> Result<Box<dyn Backend>> {
    struct Create(Arc<Model>);

    impl WithVector for Create {
        type Output = Box<dyn Backend>;

        fn with<L: Vector>(self) -> Self::Output {
            let Self(model) = self;
            let free = model.bodies.iter().map(|body| lanes::blanks(body.free_slots())).collect();
            let pool = Pool::new(&model.pool);
            Box::new(Cpu::<L> {
                free,
                touching: model.contacts.as_ref().map(|contacts| Touching::new(&model, contacts, &pool)),
                pool,
                torn: Torn::new(&model, model.pool.tearing.whole()),
                grip: Vec::new(),
                measurements: Vec::new(),
                model,
            })
        }
    }

    model.require_memory(size_of::<Particle<f32>>())?;
    Ok(instructions.choose(Create(model)))
}

impl<L: Vector> Cpu<L> {
    #[inline(always)]
    fn particle(&self, body: usize, slot: u32) -> Particle<f64> {
        match self.model.bodies[body].home {
            Home::Free => lanes::get(&self.free[body], slot as usize),
            Home::Pool { first, .. } => self.pool.particle(first + slot),
        }
        .cast()
    }

    /// Returns the tears, if the last pass has changed them.
    fn run_until_split(&mut self, moment: &Moment, passes: &[Pass]) -> Result<Option<Tears>> {
        let Self { model, free, pool, torn, touching, grip, .. } = self;
        let step = &Context {
            around: Surroundings::over(model, moment)?,
            scalar: Step::new(model, torn.pool(model), moment)?,
        };
        for together in passes.chunk_by(runs_on_into) {
            let work = together.iter().map(|pass| pass.work(model)).sum();
            match together[0] {
                Pass::Advance { body: number, ref slots, ref substeps, opening } => {
                    let (body, slots) = (&model.bodies[number], slots.start as usize..slots.end as usize);
                    let (roll, substeps) = (body.roll_call(moment), substeps.clone());
                    let advance = free::Advance { step, body, roll, slots, substeps, opening };
                    match body.home {
                        Home::Free => advance.run(&mut free[number], work),
                        Home::Pool { first, .. } => advance.give_birth(pool, first),
                    }
                }
                Pass::Lend => touching.iter().for_each(|all| all.lend(pool, step)),
                Pass::Repay => touching.iter().for_each(|all| all.repay(pool.gathered(), step)),
                Pass::Search { always } => {
                    touching.iter_mut().for_each(|all| all.search(pool.gathered(), step, always, work))
                }
                Pass::Pressure { substep } => {
                    touching.iter_mut().for_each(|all| all.find_pressures(step, substep, work))
                }
                Pass::Pairs { substep } => {
                    touching.iter_mut().for_each(|all| all.meet_pairs(pool, step, substep, work))
                }
                Pass::Facets { substep } => touching.iter_mut().for_each(|all| all.meet_facets(pool, step, substep)),
                Pass::CarryPins { substep } => step
                    .scalar
                    .pool
                    .riders
                    .iter()
                    .for_each(|rider| pool.set_particle(rider.slot, step.scalar.carried(rider, substep))),
                Pass::Hold { opening, .. } => grip.iter().for_each(|held| {
                    pool.set_particle(held.slot, step.scalar.held(held, pool.particle(held.slot), opening))
                }),
                Pass::Springs { opening } => pool.pull_springs(step, opening, work),
                Pass::Gravitate { ref slots, ref sources } => pool.gravitate(step, slots, sources, work),
                Pass::Project { phase: phase @ 1.., start } => pool.project_later_phase(step, phase, start, work),
                Pass::Inflate { substep } => step.scalar.inflate(pool.gathered(), substep),
                Pass::Sew { substep } => step.scalar.sew(pool.gathered(), substep),
                Pass::Strain => pool.strain(step, &torn.tears, work),
                Pass::Split => return Ok(pool.split(step, &torn.tears)),
                Pass::Areas
                | Pass::Blow { .. }
                | Pass::Probe { .. }
                | Pass::Stage { .. }
                | Pass::Project { .. }
                | Pass::Commit { .. }
                | Pass::Kick => pool.run_in_tiles(step, together, work),
            }
        }
        Ok(None)
    }
}

impl<L: Vector> Backend for Cpu<L> {
    fn kind(&self) -> BackendKind {
        BackendKind::Cpu
    }

    fn hardware(&self) -> String {
        format!("{}, {}", L::NAME, counted(rayon::current_num_threads(), "thread", "threads"))
    }

    fn model(&self) -> &Arc<Model> {
        &self.model
    }

    fn remade(&self, model: Arc<Model>) -> Result<Box<dyn Backend>> {
        create(model, InstructionSet::widest())
    }

    fn write(&mut self, body: usize, first_slot: u32, particles: &[Particle<f64>]) -> Result<()> {
        for (slot, particle) in (first_slot..).zip(particles) {
            match self.model.bodies[body].home {
                Home::Free => lanes::set(&mut self.free[body], slot as usize, particle.cast()),
                Home::Pool { first, .. } => self.pool.set_particle(first + slot, particle.cast()),
            }
        }
        Ok(())
    }

    fn read(&self, body: usize, slots: Range<u32>) -> Result<Vec<Particle<f64>>> {
        Ok(slots.map(|slot| self.particle(body, slot)).collect())
    }

    fn read_positions(&self, body: usize, slots: Range<u32>, stride: u32) -> Result<Vec<[f32; 4]>> {
        let position = |slot| self.particle(body, slot).position.wide().as_vec3().extend(0.0).into();
        Ok(slots.step_by(stride as usize).map(position).collect())
    }

    fn read_joints(&self, slots: Range<u32>) -> Result<Vec<Pull<f64>>> {
        Ok(slots.map(|slot| self.pool.joint(slot)).collect())
    }

    fn read_scratch(&self) -> Result<Scratch> {
        Ok(Scratch {
            points: self.touching.iter().flat_map(|all| all.points(&self.pool)).collect(),
            ..self.pool.scratch(&self.model)
        })
    }

    fn read_tears(&self) -> Result<Tears> {
        Ok(self.torn.tears.clone())
    }

    fn write_tears(&mut self, tears: &Tears) -> Result<()> {
        if *tears != self.torn.tears {
            self.torn.renew(&self.model, tears.clone());
            self.pool.refit(self.torn.pool(&self.model));
        }
        Ok(())
    }

    fn read_touches(&self) -> Result<Touches> {
        Ok(self.touching.as_ref().map(Touching::read_touches).unwrap_or_default())
    }

    fn write_touches(&mut self, touches: &Touches) -> Result<()> {
        self.touching.iter_mut().for_each(|touching| touching.write_touches(touches));
        Ok(())
    }

    fn read_overflows(&self) -> Result<u64> {
        Ok(self.touching.as_ref().map_or(0, |touching| touching.overflows))
    }

    fn write_grip(&mut self, grip: &[Held]) {
        self.grip = grip.to_vec();
    }

    fn run(&mut self, moment: &Moment, passes: &[Pass]) -> Result<()> {
        threads::enter(passes.iter().map(|pass| pass.work(&self.model)).sum(), || {
            for passes in passes.split_inclusive(|pass| *pass == Pass::Split) {
                if let Some(tears) = self.run_until_split(moment, passes)? {
                    self.write_tears(&tears)?;
                }
            }
            Ok(())
        })
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }

    fn run_timed(&mut self, moment: &Moment, passes: &[Pass]) -> Result<Option<Vec<f64>>> {
        let work = passes.iter().map(|pass| pass.work(&self.model)).sum();
        threads::enter(work, || super::time_on_host(self, moment, passes))
    }

    fn request_measurement(&mut self, moment: &Moment) -> Result<()> {
        let bodies = (0..self.model.bodies.len()).map(|body| self.summarise(body, moment)).collect::<Result<_>>()?;
        self.measurements.push(Measurement { moment: *moment, bodies });
        Ok(())
    }

    fn take_measurements(&mut self, _wait: bool) -> Result<Vec<Measurement>> {
        Ok(std::mem::take(&mut self.measurements))
    }
}
