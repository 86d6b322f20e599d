//! The reference backend: plain loops, one particle at a time. The plan gives their order.

mod project;
mod step;

use std::ops::Range;
use std::sync::Arc;

pub use self::step::{BodyParticles, Progress, Step};
use super::plan::Pass;
use super::{Backend, BackendKind, Measurement, Observer, Scratch, Summary};
use crate::compute::device::Pending;
use crate::error::Result;
use crate::math::{Scalar, Vec3};
use crate::physics::Particle;
use crate::physics::contact::cache::ContactCache;
use crate::physics::contact::reference::Neighbours;
use crate::physics::dust_contact::reference::DustSolver;
use crate::physics::fabric_contact::reference::FabricSolver;
use crate::physics::force::kernel::Pull;
use crate::physics::rigid::RigidPass;
use crate::physics::rigid::kernel::Kinematics;
use crate::physics::rigid::reference::RigidSolver;
use crate::physics::rigid::reference::contacts::solve_one_by_one;
use crate::physics::rigid::state::{RigidMemory, RigidState};
use crate::physics::tear::reference::Torn;
use crate::physics::tear::{TearRanges, Tears};
use crate::world::{Body, Home, Model, StepControl, StepState};

/// The backend that the others are tested against. `S` is f64, or f32 to compare bits with the CPU backend.
pub struct Reference<S> {
    model: Arc<Model>,
    /// The particles of each free body. A coupled body's list is empty.
    free: Vec<Vec<Particle<S>>>,
    coupled: Vec<Particle<S>>,
    scratch: Scratch<S>,
    torn: Torn,
    near: Neighbours<S>,
    fabric_solver: FabricSolver<S>,
    dust_solver: DustSolver<S>,
    rigid_solver: RigidSolver<S>,
    control: StepControl,
    measurements: Vec<Measurement>,
}

impl<S: Scalar> Reference<S> {
    pub fn new(model: Arc<Model>) -> Result<Self> {
        model.require_memory(size_of::<Particle<S>>())?;
        let at_rest = Particle { position: Vec3::zero(), carried: Vec3::zero() };
        let free = model.bodies.iter().map(|body| vec![at_rest; body.free_slots()]).collect();
        let mut coupled = vec![at_rest; model.coupled.body_slots as usize];
        coupled.extend(model.coupled.anchors.iter().map(|&anchor| Particle { position: anchor.into(), ..at_rest }));
        Ok(Self {
            free,
            coupled,
            scratch: Scratch::new(&model),
            near: Neighbours::new(),
            fabric_solver: FabricSolver::new(model.fabric_contact.as_ref()),
            dust_solver: DustSolver::new(model.bodies.len()),
            rigid_solver: RigidSolver::new(&model, solve_one_by_one),
            control: StepControl::default(),
            torn: Torn::new(&model, model.coupled.tearing.whole()),
            measurements: Vec::new(),
            model,
        })
    }

    /// Takes over another backend's scratch, in the middle of the step that starts at `step_state`.
    pub fn write_scratch(&mut self, step_state: &StepState, scratch: &Scratch) -> Result<()> {
        self.scratch = scratch.cast();
        self.rigid_solver.take_over(&self.model, &self.scratch.rigid);
        let step = Step::new(&self.model, self.torn.coupled(&self.model), step_state, &self.control.driven)?;
        self.fabric_solver.take_over(&step, &scratch.handovers);
        self.dust_solver.take_over(&step, &self.coupled);
        Ok(())
    }

    fn particles(&self, body: usize) -> &[Particle<S>] {
        match self.model.bodies[body].home {
            Home::Free => &self.free[body],
            Home::Coupled { first, .. } => &self.coupled[first as usize..],
        }
    }

    /// Runs passes up to the first [`Pass::Split`], and returns the new tears if that pass changed them.
    fn run_until_split(&mut self, step_state: &StepState, passes: &[Pass]) -> Result<Option<Tears>> {
        let step = Step::new(&self.model, self.torn.coupled(&self.model), step_state, &self.control.driven)?;
        let tears = &self.torn.tears;
        let Self { coupled, scratch, near, fabric_solver, .. } = self;
        for pass in passes {
            match *pass {
                Pass::Advance { body, ref slots, ref substeps, is_first_substep } => {
                    let about = &self.model.bodies[body];
                    let particles = own_slots(about, &mut self.free[body], coupled);
                    let live_slots = about.live_slots(step_state);
                    for slot in slots.clone() {
                        let particle = &mut particles[slot as usize];
                        step.advance(about, &live_slots, slot, particle, substeps.clone(), is_first_substep);
                    }
                }
                Pass::MoveAttachedPins { substep } => step.coupled.attached_pins.iter().for_each(|attached_pin| {
                    coupled[attached_pin.slot as usize] = step.attached_pin_state(attached_pin, substep)
                }),
                Pass::MovePins { substeps_left, .. } => self.control.pin_targets.iter().for_each(|pin| {
                    coupled[pin.slot as usize] = step.moved_pin(pin, coupled[pin.slot as usize].position, substeps_left)
                }),
                Pass::Attach { body, ref attachments, is_first_substep } => {
                    let about = &self.model.bodies[body];
                    let particles = own_slots(about, &mut self.free[body], coupled);
                    step.attach(about, particles, self.control.some_attachments(attachments), is_first_substep);
                }
                Pass::WindZone { body, zone, is_first_substep } => {
                    let about = &self.model.bodies[body];
                    let particles = own_slots(about, &mut self.free[body], coupled);
                    step.apply_wind_zone(about, particles, &self.control.wind_zones[zone as usize], is_first_substep);
                }
                Pass::Areas => step.sum_areas(coupled, scratch),
                Pass::Aerodynamics { substep } => step.apply_air(coupled, scratch, substep),
                Pass::SetEvaluationPoints { at_start, substep } => {
                    step.set_evaluation_points(coupled, scratch, at_start, substep)
                }
                Pass::Springs { is_first_substep } => step.pull_springs(coupled, scratch, is_first_substep),
                Pass::Gravitate { ref slots, ref sources } => step.gravitate(coupled, scratch, slots, sources),
                Pass::Stage { number, is_first_substep } => {
                    step.stage_coupled(coupled, scratch, number, is_first_substep)
                }
                Pass::Project { phase, start, substep_number } => {
                    step.project(coupled, scratch, phase, start, substep_number)
                }
                Pass::Inflate { substep } => step.inflate(&mut (&coupled[..], &mut *scratch), substep),
                Pass::Follow { substep } => step.follow(&mut (&coupled[..], &mut *scratch), substep),
                Pass::Sew { substep } => step.sew(&mut (&coupled[..], &mut *scratch), substep),
                Pass::CollideFaces { substep } => step.collide_faces(&mut (&coupled[..], &mut *scratch), substep),
                Pass::ScaleMasses => step.scale_masses(scratch, near),
                Pass::RestoreMasses => step.restore_masses(scratch, near),
                Pass::Search { always } => step.search(coupled, scratch, near, always),
                Pass::Pressure { substep } => {
                    let pressures = if step.model.rigid.has_liquid() { scratch.pressures() } else { Vec::new() };
                    let particles = &(&coupled[..], &mut *scratch);
                    let from_rigid =
                        self.rigid_solver.densities(&step, substep, particles, &|slot| pressures[slot as usize]);
                    step.find_pressures(coupled, scratch, near, &from_rigid, substep)
                }
                Pass::Rigid { pass, substep } => {
                    let pressures =
                        if matches!(pass, RigidPass::Couple { .. }) { scratch.pressures() } else { Vec::new() };
                    let particles = &mut (&coupled[..], &mut *scratch);
                    self.rigid_solver
                        .run(&step, &self.control, (pass, substep), particles, &|slot| pressures[slot as usize])
                }
                Pass::Pairs { substep } => step.solve_pairs(coupled, scratch, near, substep),
                Pass::Primitives { substep } => step.solve_primitives(coupled, scratch, near, substep),
                Pass::Commit { substep } => step.commit_coupled(coupled, scratch, substep),
                Pass::BeginFabricContact => fabric_solver.begin_step(&step, &coupled[..]),
                Pass::FabricContact { substep, changes_velocities } => {
                    fabric_solver.solve(&step, &mut coupled[..], substep, changes_velocities)
                }
                Pass::BeginDustContact => self.dust_solver.begin_step(&step, &self.free, coupled),
                Pass::RefitForDust => self.dust_solver.cloth.refit(&step, |slot| coupled[slot as usize].position),
                Pass::DustContact { body, ref slots } => {
                    let particles = own_slots(&self.model.bodies[body], &mut self.free[body], coupled);
                    self.dust_solver.solve(&step, body, particles, slots.clone());
                }
                Pass::Kick => step.kick_coupled(coupled, scratch),
                Pass::ProposeSplits => {
                    for (candidate, proposed_split) in scratch.proposed_splits.iter_mut().enumerate() {
                        *proposed_split = step.proposed_split(candidate, tears, |slot| coupled[slot as usize].position);
                    }
                }
                Pass::Split => {
                    let (tears, splits) =
                        step.split(&scratch.proposed_splits, tears, |slot| coupled[slot as usize].position).unzip();
                    splits.iter().flatten().for_each(|&[old, new]| coupled[new as usize] = coupled[old as usize]);
                    return Ok(tears);
                }
            }
        }
        Ok(None)
    }

    fn summarise(&self, body: usize, step_state: &StepState) -> Result<Summary> {
        let about = &self.model.bodies[body];
        let particles = self.particles(body);
        let observer = Observer::request(self, step_state, body, 0..about.room()).wait()?;
        let each =
            about.stored(step_state).map(|index| observer.summary(index, particles[about.slot(index) as usize].cast()));
        Ok(each.fold(Summary::EMPTY, Summary::merge))
    }
}

/// A body's particles, which are either its `free` ones or among the coupled ones.
fn own_slots<'a, T>(body: &Body, free: &'a mut [T], coupled: &'a mut [T]) -> &'a mut [T] {
    match body.home {
        Home::Free => free,
        Home::Coupled { first, .. } => &mut coupled[first as usize..],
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
        let slots =
            &mut own_slots(&self.model.bodies[body], &mut self.free[body], &mut self.coupled)[first_slot as usize..];
        slots.iter_mut().zip(particles).for_each(|(slot, particle)| *slot = particle.cast());
        Ok(())
    }

    fn read(&self, body: usize, slots: Range<u32>) -> Pending<Vec<Particle<f64>>> {
        Pending::ready(slots.map(|slot| self.particles(body)[slot as usize].cast()).collect())
    }

    fn read_pair_forces(&self, slots: Range<u32>) -> Pending<Vec<Pull<f64>>> {
        Pending::ready(slots.map(|slot| self.scratch.pair_forces[slot as usize].cast()).collect())
    }

    fn read_scratch(&self) -> Pending<Scratch> {
        Pending::ready(Scratch {
            handovers: self.fabric_solver.handovers(),
            rigid: self.rigid_solver.scratch(),
            ..self.scratch.cast()
        })
    }

    fn read_tears_in(&self, ranges: TearRanges) -> Pending<Tears> {
        Pending::ready(self.torn.tears.part(ranges))
    }

    fn write_tears(&mut self, tears: &Tears) -> Result<()> {
        if *tears != self.torn.tears {
            self.torn.renew(&self.model, tears.clone());
        }
        Ok(())
    }

    fn read_contact_cache(&self) -> Pending<ContactCache> {
        Pending::ready(self.near.touches.cast())
    }

    fn write_contact_cache(&mut self, touches: &ContactCache) -> Result<()> {
        self.near.touches = touches.cast();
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
        for passes in passes.split_inclusive(|pass| *pass == Pass::Split) {
            if let Some(tears) = self.run_until_split(step_state, passes)? {
                self.write_tears(&tears)?;
            }
        }
        Ok(())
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
