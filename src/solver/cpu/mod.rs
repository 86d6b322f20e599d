//! The CPU backend: the reference's kernels over SIMD lanes and threads, bit for bit the same as the reference in f32.

#![expect(clippy::needless_range_loop, reason = "hot loops must unroll, and iterator adaptors are not always inlined")]

pub mod coupled;
pub mod lanes;
mod measure;
mod patch;
pub mod records;
#[cfg(test)]
mod tests;
pub mod tile;

use std::ops::Range;
use std::sync::Arc;

use self::coupled::{CoupledParticles, can_fuse};
use super::backend::{Lap, time_on_host};
use super::plan::Pass;
use super::reference::{BodyParticles, Step};
use super::{Backend, BackendKind, Measurement, Scratch};
use crate::compute::device::Pending;
use crate::compute::simd::InstructionSet;
use crate::compute::threads;
use crate::compute::vector::{Vector, WithVector};
use crate::error::Result;
use crate::physics::Particle;
use crate::physics::collider::face::cpu::FaceCache;
use crate::physics::contact::cache::ContactCache;
use crate::physics::contact::cpu::ContactSolver;
use crate::physics::dust_contact::cpu::DustSolver;
use crate::physics::fabric_contact::reference::FabricSolver;
use crate::physics::force::kernel::Pull;
use crate::physics::integrate::cpu::Advance;
use crate::physics::integrate::surroundings::Surroundings;
use crate::physics::rigid::cpu::solve_in_lanes;
use crate::physics::rigid::kernel::Kinematics;
use crate::physics::rigid::reference::RigidSolver;
use crate::physics::rigid::state::{RigidMemory, RigidState};
use crate::physics::tear::reference::Torn;
use crate::physics::tear::{TearRanges, Tears};
use crate::scene::Integrator;
use crate::text::counted;
use crate::world::{Body, Home, Model, StepControl, StepState};

struct Cpu<L: Vector> {
    model: Arc<Model>,
    /// The particles of each free body. A coupled body's list is empty.
    free: Vec<Vec<Particle<L>>>,
    coupled: CoupledParticles<L>,
    torn: Torn,
    face_cache: FaceCache<L>,
    contact_solver: Option<ContactSolver<L>>,
    fabric_solver: FabricSolver<f32>,
    dust_solver: DustSolver<L>,
    rigid_solver: RigidSolver<f32>,
    control: StepControl,
    measurements: Vec<Measurement>,
}

/// What every pass of a step needs.
pub struct Context<'a, L> {
    pub around: Surroundings<L>,
    /// The same step for scalar code, which handles one particle at a time.
    pub scalar: Step<'a, f32>,
}

/// As [`Vector::run`], with a copy of `work` for each integrator: choosing within a loop would double its cost.
#[inline(always)]
pub fn run_under<L: Vector>(integrator: Integrator, work: impl FnOnce(Integrator)) {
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
            let coupled = CoupledParticles::new(&model.coupled);
            Box::new(Cpu::<L> {
                free,
                contact_solver: model.contacts.as_ref().map(|contacts| ContactSolver::new(&model, contacts, &coupled)),
                fabric_solver: FabricSolver::new(model.fabric_contact.as_ref()),
                coupled,
                torn: Torn::new(&model, model.coupled.tearing.whole()),
                face_cache: FaceCache::new(),
                dust_solver: DustSolver::new(&model),
                rigid_solver: RigidSolver::new(&model, solve_in_lanes::<L>),
                control: StepControl::default(),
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
            Home::Coupled { first, .. } => self.coupled.particle(first + slot),
        }
        .cast()
    }

    /// Runs passes up to the first [`Pass::Split`], and returns the new tears if that pass changed them.
    fn run_until_split(&mut self, step_state: &StepState, passes: &[Pass]) -> Result<Option<Tears>> {
        let Self { model, free, coupled, torn, contact_solver, fabric_solver, control, .. } = self;
        let step = &Context {
            around: Surroundings::over(model, step_state, &control.driven)?,
            scalar: Step::new(model, torn.coupled(model), step_state, &control.driven)?,
        };
        for together in passes.chunk_by(can_fuse) {
            let work = together.iter().map(|pass| pass.work(model)).sum();
            match together[0] {
                Pass::Advance { body: number, ref slots, ref substeps, is_first_substep } => {
                    let body = &model.bodies[number];
                    let slots = slots.start as usize..slots.end as usize;
                    let live_slots = body.live_slots(step_state);
                    let substeps = substeps.clone();
                    let advance = Advance { step, body, live_slots, slots, substeps, is_first_substep };
                    match body.home {
                        Home::Free => advance.run(&mut free[number], work),
                        Home::Coupled { first, .. } => advance.give_birth(coupled, first),
                    }
                }
                Pass::ScaleMasses => contact_solver.iter().for_each(|all| all.scale_masses(coupled, step)),
                Pass::RestoreMasses => {
                    contact_solver.iter().for_each(|all| all.restore_masses(coupled.gathered(), step))
                }
                Pass::Search { always } => {
                    contact_solver.iter_mut().for_each(|all| all.search(coupled.gathered(), step, always, work))
                }
                Pass::Pressure { substep } => {
                    let pressures = |slot| contact_solver.as_ref()?.pressure(slot);
                    let from_rigid = self.rigid_solver.densities(&step.scalar, substep, coupled.gathered(), &pressures);
                    contact_solver.iter_mut().for_each(|all| all.find_pressures(step, &from_rigid, substep, work))
                }
                Pass::Rigid { pass, substep } => {
                    let pressures = |slot| contact_solver.as_ref()?.pressure(slot);
                    self.rigid_solver.run(&step.scalar, control, (pass, substep), coupled.gathered(), &pressures)
                }
                Pass::Pairs { substep } => {
                    contact_solver.iter_mut().for_each(|all| all.solve_pairs(coupled, step, substep, work))
                }
                Pass::Primitives { substep } => {
                    contact_solver.iter_mut().for_each(|all| all.solve_primitives(coupled, step, substep))
                }
                Pass::BeginFabricContact => fabric_solver.begin_step(&step.scalar, coupled),
                Pass::FabricContact { substep, changes_velocities } => {
                    fabric_solver.solve(&step.scalar, coupled, substep, changes_velocities)
                }
                Pass::MoveAttachedPins { substep } => {
                    step.scalar.coupled.attached_pins.iter().for_each(|attached_pin| {
                        coupled.set_particle(attached_pin.slot, step.scalar.attached_pin_state(attached_pin, substep))
                    })
                }
                Pass::MovePins { substeps_left, .. } => control.pin_targets.iter().for_each(|pin| {
                    let position = coupled.particle(pin.slot).position;
                    coupled.set_particle(pin.slot, step.scalar.moved_pin(pin, position, substeps_left))
                }),
                Pass::Attach { body, ref attachments, is_first_substep } => {
                    let mut particles = OwnSlots { body: &model.bodies[body], free: &mut free[body], coupled };
                    let attachments = control.some_attachments(attachments);
                    step.scalar.attach(particles.body, &mut particles, attachments, is_first_substep);
                }
                Pass::WindZone { body, zone, is_first_substep } => {
                    let mut particles = OwnSlots { body: &model.bodies[body], free: &mut free[body], coupled };
                    let zone = &control.wind_zones[zone as usize];
                    step.scalar.apply_wind_zone(particles.body, &mut particles, zone, is_first_substep);
                }
                Pass::Springs { is_first_substep } => coupled.pull_springs(step, is_first_substep, work),
                Pass::Gravitate { ref slots, ref sources } => coupled.gravitate(step, slots, sources, work),
                Pass::Project { phase: phase @ 1.., start, substep_number } => {
                    coupled.project_later_phase(step, phase, start, substep_number, work)
                }
                Pass::Inflate { substep } => step.scalar.inflate(coupled.gathered(), substep),
                Pass::Follow { substep } => step.scalar.follow(coupled.gathered(), substep),
                Pass::Sew { substep } => step.scalar.sew(coupled.gathered(), substep),
                Pass::CollideFaces { substep } => self.face_cache.collide(step, coupled.gathered(), substep),
                Pass::BeginDustContact => self.dust_solver.begin_step(&step.scalar, free, coupled),
                Pass::RefitForDust => {
                    self.dust_solver.cloth.refit(&step.scalar, |slot| coupled.particle(slot).position)
                }
                Pass::DustContact { body, ref slots } => {
                    self.dust_solver.solve(&step.scalar, body, &mut free[body], coupled, slots, work)
                }
                Pass::ProposeSplits => coupled.strain(step, &torn.tears, work),
                Pass::Split => return Ok(coupled.split(step, &torn.tears)),
                Pass::Areas
                | Pass::Aerodynamics { .. }
                | Pass::SetEvaluationPoints { .. }
                | Pass::Stage { .. }
                | Pass::Project { .. }
                | Pass::Commit { .. }
                | Pass::Kick => coupled.run_in_tiles(step, together, work),
            }
        }
        Ok(None)
    }
}

/// A body's particles, which are either its `free` ones or among the coupled ones.
struct OwnSlots<'a, L: Vector> {
    body: &'a Body,
    free: &'a mut [Particle<L>],
    coupled: &'a mut CoupledParticles<L>,
}

impl<L: Vector> BodyParticles<f32> for OwnSlots<'_, L> {
    fn update(&mut self, slot: u32, change: impl FnOnce(Particle<f32>) -> Particle<f32>) {
        match self.body.home {
            Home::Free => lanes::set(self.free, slot as usize, change(lanes::get(self.free, slot as usize))),
            Home::Coupled { first, .. } => self.coupled.update(first + slot, change),
        }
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
                Home::Coupled { first, .. } => self.coupled.set_particle(first + slot, particle.cast()),
            }
        }
        Ok(())
    }

    fn read(&self, body: usize, slots: Range<u32>) -> Pending<Vec<Particle<f64>>> {
        Pending::ready(slots.map(|slot| self.particle(body, slot)).collect())
    }

    fn read_positions(&self, body: usize, slots: Range<u32>, stride: u32) -> Pending<Vec<[f32; 4]>> {
        let position = |slot| self.particle(body, slot).position.wide().as_vec3().extend(0.0).into();
        Pending::ready(slots.step_by(stride as usize).map(position).collect())
    }

    fn read_pair_forces(&self, slots: Range<u32>) -> Pending<Vec<Pull<f64>>> {
        Pending::ready(slots.map(|slot| self.coupled.pair_force(slot)).collect())
    }

    fn read_scratch(&self) -> Pending<Scratch> {
        Pending::ready(Scratch {
            points: self.contact_solver.iter().flat_map(|all| all.points(&self.coupled)).collect(),
            handovers: self.fabric_solver.handovers(),
            rigid: self.rigid_solver.scratch(),
            ..self.coupled.scratch(&self.model)
        })
    }

    fn read_tears_in(&self, ranges: TearRanges) -> Pending<Tears> {
        Pending::ready(self.torn.tears.part(ranges))
    }

    fn write_tears(&mut self, tears: &Tears) -> Result<()> {
        if *tears != self.torn.tears {
            self.torn.renew(&self.model, tears.clone());
            self.coupled.refit(self.torn.coupled(&self.model));
        }
        Ok(())
    }

    fn read_contact_cache(&self) -> Pending<ContactCache> {
        Pending::ready(self.contact_solver.as_ref().map(ContactSolver::read_contact_cache).unwrap_or_default())
    }

    fn write_contact_cache(&mut self, touches: &ContactCache) -> Result<()> {
        self.contact_solver.iter_mut().for_each(|contact_solver| contact_solver.write_contact_cache(touches));
        Ok(())
    }

    fn read_rigid_bodies(&self) -> Pending<Vec<Kinematics>> {
        Pending::ready(self.rigid_solver.bodies())
    }

    fn read_rigid_memory(&self) -> Pending<RigidMemory> {
        Pending::ready(self.rigid_solver.memory())
    }

    fn write_rigid(&mut self, state: &RigidState) -> Result<()> {
        self.rigid_solver.write(&self.model, state);
        Ok(())
    }

    fn write_control(&mut self, control: &StepControl) {
        self.control.clone_from(control);
    }

    fn run(&mut self, step_state: &StepState, passes: &[Pass]) -> Result<()> {
        threads::enter(passes.iter().map(|pass| pass.work(&self.model)).sum(), || {
            for passes in passes.split_inclusive(|pass| *pass == Pass::Split) {
                if let Some(tears) = self.run_until_split(step_state, passes)? {
                    self.write_tears(&tears)?;
                }
            }
            Ok(())
        })
    }

    fn run_timed(&mut self, step_state: &StepState, passes: &[Pass]) -> Result<Option<Vec<Lap>>> {
        let work = passes.iter().map(|pass| pass.work(&self.model)).sum();
        threads::enter(work, || time_on_host(self, step_state, passes))
    }

    fn request_measurement(&mut self, step_state: &StepState) -> Result<()> {
        let bodies =
            (0..self.model.bodies.len()).map(|body| self.summarise(body, step_state)).collect::<Result<_>>()?;
        let rigid = <dyn Backend>::read_for_energies(self).wait()?;
        self.measurements.push(Measurement::new(&self.model, *step_state, bodies, &rigid));
        Ok(())
    }

    fn take_measurements(&mut self, _wait: bool) -> Result<Vec<Measurement>> {
        Ok(std::mem::take(&mut self.measurements))
    }
}
