//! The reference backend: plain loops, one particle at a time. The plan gives their order.

mod balloon;
mod cloth;
mod contact;
mod joint;
mod passes;
mod search;
mod tear;

use std::ops::Range;
use std::sync::Arc;

pub use self::cloth::Progress;
use self::contact::Neighbours;
pub use self::contact::{Press, recall};
pub use self::passes::Step;
#[cfg(test)]
pub use self::search::Lists;
pub use self::tear::Torn;
use super::{Backend, BackendKind, Measurement, Observer, Scratch, Summary};
use crate::error::Result;
use crate::kernel::Particle;
use crate::kernel::force::Pull;
use crate::math::{Scalar, Vec3};
use crate::model::{Held, Home, Model, Moment, Tears, Touches};
use crate::plan::Pass;

pub struct Reference<S> {
    model: Arc<Model>,
    /// By body. Those in the pool have nothing here.
    free: Vec<Vec<Particle<S>>>,
    pool: Vec<Particle<S>>,
    pub scratch: Scratch<S>,
    torn: Torn,
    near: Neighbours<S>,
    grip: Vec<Held>,
    measurements: Vec<Measurement>,
}

impl<S: Scalar> Reference<S> {
    pub fn new(model: Arc<Model>) -> Result<Self> {
        model.require_memory(size_of::<Particle<S>>())?;
        let at_rest = Particle { position: Vec3::zero(), carried: Vec3::zero() };
        let free = model.bodies.iter().map(|body| vec![at_rest; body.free_slots()]).collect();
        let mut pool = vec![at_rest; model.pool.body_slots as usize];
        pool.extend(model.pool.anchors.iter().map(|&anchor| Particle { position: anchor.into(), ..at_rest }));
        Ok(Self {
            free,
            pool,
            scratch: Scratch::new(&model),
            near: Neighbours::new(),
            grip: Vec::new(),
            torn: Torn::new(&model, model.pool.tearing.whole()),
            measurements: Vec::new(),
            model,
        })
    }

    fn particles(&self, body: usize) -> &[Particle<S>] {
        match self.model.bodies[body].home {
            Home::Free => &self.free[body],
            Home::Pool { first, .. } => &self.pool[first as usize..],
        }
    }

    /// Returns the tears, if the last pass has changed them.
    fn run_until_split(&mut self, moment: &Moment, passes: &[Pass]) -> Result<Option<Tears>> {
        let (step, tears) = (Step::new(&self.model, self.torn.pool(&self.model), moment)?, &self.torn.tears);
        let (pool, scratch, near) = (&mut self.pool, &mut self.scratch, &mut self.near);
        for pass in passes {
            match *pass {
                Pass::Advance { body, ref slots, ref substeps, opening } => {
                    let about = &self.model.bodies[body];
                    let particles = match about.home {
                        Home::Free => &mut self.free[body],
                        Home::Pool { first, .. } => &mut pool[first as usize..],
                    };
                    let roll = about.roll_call(moment);
                    for slot in slots.clone() {
                        step.advance(about, &roll, slot, &mut particles[slot as usize], substeps.clone(), opening);
                    }
                }
                Pass::CarryPins { substep } => {
                    step.pool.riders.iter().for_each(|rider| pool[rider.slot as usize] = step.carried(rider, substep))
                }
                Pass::Hold { opening, .. } => self
                    .grip
                    .iter()
                    .for_each(|held| pool[held.slot as usize] = step.held(held, pool[held.slot as usize], opening)),
                Pass::Areas => step.sum_areas(pool, scratch),
                Pass::Blow { substep } => step.blow_pool(pool, scratch, substep),
                Pass::Probe { at_start, substep } => step.probe(pool, scratch, at_start, substep),
                Pass::Springs { opening } => step.pull_springs(pool, scratch, opening),
                Pass::Gravitate { ref slots, ref sources } => step.gravitate(pool, scratch, slots, sources),
                Pass::Stage { number, opening } => step.stage_pool(pool, scratch, number, opening),
                Pass::Project { phase, start } => step.project(pool, scratch, phase, start),
                Pass::Inflate { substep } => step.inflate(&mut (&pool[..], &mut *scratch), substep),
                Pass::Sew { substep } => step.sew(&mut (&pool[..], &mut *scratch), substep),
                Pass::Lend => step.lend(scratch, near),
                Pass::Repay => step.repay(scratch, near),
                Pass::Search { always } => step.search(pool, scratch, near, always),
                Pass::Pressure { substep } => step.find_pressures(pool, scratch, near, substep),
                Pass::Pairs { substep } => step.meet_pairs(pool, scratch, near, substep),
                Pass::Facets { substep } => step.meet_facets(pool, scratch, near, substep),
                Pass::Commit { substep } => step.commit_pool(pool, scratch, substep),
                Pass::Kick => step.kick_pool(pool, scratch),
                Pass::Strain => {
                    for (fray, wish) in scratch.wishes.iter_mut().enumerate() {
                        *wish = step.wish(fray, tears, |slot| pool[slot as usize].position);
                    }
                }
                Pass::Split => {
                    let (tears, splits) =
                        step.split(&scratch.wishes, tears, |slot| pool[slot as usize].position).unzip();
                    splits.iter().flatten().for_each(|&[old, new]| pool[new as usize] = pool[old as usize]);
                    return Ok(tears);
                }
            }
        }
        Ok(None)
    }

    fn summarise(&self, body: usize, moment: &Moment) -> Result<Summary> {
        let (about, particles) = (&self.model.bodies[body], self.particles(body));
        let observer = Observer::new(self, &self.model, moment, body, 0..about.room())?;
        let each =
            about.stored(moment).map(|index| observer.summary(index, particles[about.slot(index) as usize].cast()));
        Ok(each.fold(Summary::EMPTY, Summary::merge))
    }
}

impl<S: Scalar> Backend for Reference<S> {
    fn kind(&self) -> BackendKind {
        BackendKind::Reference
    }

    fn hardware(&self) -> String {
        "no SIMD, 1 thread".into()
    }

    fn model(&self) -> &Arc<Model> {
        &self.model
    }

    fn remade(&self, model: Arc<Model>) -> Result<Box<dyn Backend>> {
        Ok(Box::new(Self::new(model)?))
    }

    fn write(&mut self, body: usize, first_slot: u32, particles: &[Particle<f64>]) -> Result<()> {
        let slots = match self.model.bodies[body].home {
            Home::Free => &mut self.free[body][first_slot as usize..],
            Home::Pool { first, .. } => &mut self.pool[(first + first_slot) as usize..],
        };
        slots.iter_mut().zip(particles).for_each(|(slot, particle)| *slot = particle.cast());
        Ok(())
    }

    fn read(&self, body: usize, slots: Range<u32>) -> Result<Vec<Particle<f64>>> {
        Ok(slots.map(|slot| self.particles(body)[slot as usize].cast()).collect())
    }

    fn read_joints(&self, slots: Range<u32>) -> Result<Vec<Pull<f64>>> {
        Ok(slots.map(|slot| self.scratch.joints[slot as usize].cast()).collect())
    }

    fn read_scratch(&self) -> Result<Scratch> {
        Ok(self.scratch.cast())
    }

    fn read_tears(&self) -> Result<Tears> {
        Ok(self.torn.tears.clone())
    }

    fn write_tears(&mut self, tears: &Tears) -> Result<()> {
        if *tears != self.torn.tears {
            self.torn.renew(&self.model, tears.clone());
        }
        Ok(())
    }

    fn read_touches(&self) -> Result<Touches> {
        Ok(self.near.touches.cast())
    }

    fn write_touches(&mut self, touches: &Touches) -> Result<()> {
        self.near.touches = touches.cast();
        Ok(())
    }

    fn read_overflows(&self) -> Result<u64> {
        Ok(self.near.touches.overflows)
    }

    fn write_grip(&mut self, grip: &[Held]) {
        self.grip = grip.to_vec();
    }

    fn run(&mut self, moment: &Moment, passes: &[Pass]) -> Result<()> {
        for passes in passes.split_inclusive(|pass| *pass == Pass::Split) {
            if let Some(tears) = self.run_until_split(moment, passes)? {
                self.write_tears(&tears)?;
            }
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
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
