//! The reference backend: plain loops, one particle at a time. `passes.rs` is the whole of the physics' order.

mod passes;

use std::ops::Range;
use std::sync::Arc;

use super::{Backend, BackendKind, Measurement, Scratch, Summary};
use crate::error::{Error, Result};
use crate::kernel::{Motion, Particle, force};
use crate::math::{Bounds, Scalar, Vec3};
use crate::model::{Home, Model, Moment};
use crate::plan::Pass;
use crate::text::grouped;

pub struct Reference<S> {
    model: Arc<Model>,
    /// By body. Those in the pool have nothing here.
    free: Vec<Vec<Particle<S>>>,
    pool: Vec<Particle<S>>,
    pub scratch: Scratch<S>,
    measurements: Vec<Measurement>,
}

impl<S: Scalar> Reference<S> {
    pub fn new(model: Arc<Model>) -> Result<Self> {
        let (zero, pooled, schedule) = (Vec3::zero(), model.pool.members.len(), &model.pool.schedule);
        let at_rest = Particle { position: zero, carried: zero };
        let free = model.bodies.iter().map(|body| {
            let (mut particles, slots) =
                (Vec::new(), if matches!(body.home, Home::Free) { body.slots as usize } else { 0 });
            particles.try_reserve_exact(slots).map_err(|_| {
                let count = grouped(slots as u64);
                Error::Input(format!(
                    "there is not enough memory for the {count} particles of `{}`; use fewer",
                    body.name
                ))
            })?;
            particles.resize(slots, at_rest);
            Ok(particles)
        });
        let scratch = Scratch {
            proposals: vec![Motion { displacement: zero, velocity: zero }; pooled],
            displacements: vec![zero; pooled],
            multipliers: vec![S::zero(); schedule.constraint_count()],
        };
        Ok(Self {
            free: free.collect::<Result<_>>()?,
            pool: vec![at_rest; pooled],
            scratch,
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

    fn summarise(&self, body: usize, moment: &Moment) -> Summary {
        let (about, world) = (&self.model.bodies[body], moment.settings.world::<f64>());
        let each = about.live(moment.time()).map(|index| {
            let particle = self.particles(body)[about.slot(index) as usize].cast();
            let (x, mass) = (particle.position.wide(), about.weight(index as usize).mass);
            let v = moment.velocity(&world, about, index, particle).wide();
            Summary {
                kinetic: 0.5 * mass * v.length_squared(),
                potential: mass * force::potential(&world, particle.position),
                bounds: Bounds { min: x, max: x },
                finite: x.is_finite() && v.is_finite(),
            }
        });
        each.fold(Summary::EMPTY, Summary::merge)
    }
}

impl<S: Scalar> Backend for Reference<S> {
    fn kind(&self) -> BackendKind {
        BackendKind::Reference
    }

    fn model(&self) -> &Arc<Model> {
        &self.model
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

    fn read_scratch(&self) -> Result<Scratch> {
        let Scratch { proposals, displacements, multipliers } = &self.scratch;
        let widen =
            |motion: &Motion<S>| Motion { displacement: motion.displacement.cast(), velocity: motion.velocity.cast() };
        Ok(Scratch {
            proposals: proposals.iter().map(widen).collect(),
            displacements: displacements.iter().map(|each| each.cast()).collect(),
            multipliers: multipliers.iter().map(|&each| each.into()).collect(),
        })
    }

    fn run(&mut self, moment: &Moment, passes: &[Pass]) -> Result<()> {
        let step = passes::Step::new(&self.model, moment);
        for pass in passes {
            match pass {
                Pass::Advance { body, slots, substeps, opening } => {
                    step.advance(&self.model.bodies[*body], &mut self.free[*body], slots, substeps, *opening);
                }
                Pass::Project { phase, start } => step.project(&mut self.pool, &mut self.scratch, *phase, *start),
                Pass::Commit => step.commit_pool(&mut self.pool, &self.scratch),
            }
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }

    fn request_measurement(&mut self, moment: &Moment) -> Result<()> {
        let bodies = (0..self.model.bodies.len()).map(|body| self.summarise(body, moment)).collect();
        self.measurements.push(Measurement { moment: *moment, bodies });
        Ok(())
    }

    fn take_measurements(&mut self, _wait: bool) -> Result<Vec<Measurement>> {
        Ok(std::mem::take(&mut self.measurements))
    }
}
