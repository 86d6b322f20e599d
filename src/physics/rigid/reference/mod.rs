//! The rigid passes on the host. The CPU backend runs the same code in f32, and shares its loops among threads.

pub mod contacts;
mod coupling;
mod joints;

use rayon::prelude::*;

use self::contacts::{BatchPass, Outcome};
use super::contact::manifold::Manifold;
use super::contact::search::{Corners, Index};
use super::coupling::solve::Touch;
use super::joint::kernel::JointMemory;
use super::kernel::{FIRMEST, InverseMass, Kinematics, Solid, Twist, turn_freely};
use super::outline::Outlines;
use super::state::{RigidMemory, RigidScratch, RigidState};
use super::{RigidBody, RigidPass};
use crate::compute::threads::share;
use crate::math::{Quat, Scalar, Vec3};
use crate::physics::air::kernel::Aerodynamics;
use crate::physics::collider::kernel::Surface;
use crate::physics::integrate::kernel::{commit, without_denormals};
use crate::physics::integrate::surroundings::Mover;
use crate::physics::wind_zone::kernel::wind_zone_impulse;
use crate::physics::{Motion, Particle, World};
use crate::scene::Integrator;
use crate::solver::plan::Substep;
use crate::solver::reference::{Progress, Step};
use crate::world::{Model, StepControl};

/// The pressure of the particle in a slot, which is zero in a grain. None if the slot takes no part in this step.
pub type Pressures<'a, S> = &'a (dyn Fn(u32) -> Option<S> + Sync);

/// Holds the rigid bodies, and runs their passes.
pub struct RigidSolver<S> {
    /// The bodies, and then within a substep the colliders' surfaces.
    solids: Vec<Solid<S>>,
    orientations: Vec<Quat<S>>,
    residuals: Vec<Vec3<S>>,
    listed_boxes: Vec<Corners<S>>,
    index: Index,
    manifolds: Vec<Manifold<S>>,
    /// Empty, but for within a search. It is kept for its memory.
    old_manifolds: Vec<Manifold<S>>,
    /// What the last pass gave, for each batch of manifolds.
    outcomes: Vec<Vec<Outcome<S>>>,
    solve_batch: BatchPass<S>,
    joints: Vec<JointMemory<S>>,
    touches: Vec<Touch<S>>,
    /// For each coupled slot, its load and its correction in a round. Both are zero between rounds.
    slot_sums: Vec<(S, Vec3<S>)>,
}

impl<S: Scalar> RigidSolver<S> {
    pub fn new(model: &Model, solve_batch: BatchPass<S>) -> Self {
        let count = model.rigid.bodies.len();
        let slots = if count > 0 { model.coupled.members.len() } else { 0 };
        let mut solver = Self {
            solids: Vec::new(),
            orientations: Vec::new(),
            residuals: vec![Vec3::zero(); count],
            listed_boxes: vec![[Vec3::zero(); 2]; count],
            index: Index::default(),
            manifolds: Vec::new(),
            old_manifolds: Vec::new(),
            outcomes: Vec::new(),
            solve_batch,
            joints: Vec::new(),
            touches: Vec::new(),
            slot_sums: vec![(S::zero(), Vec3::zero()); slots],
        };
        solver.write(model, &model.rigid.start());
        solver
    }

    pub fn write(&mut self, model: &Model, state: &RigidState) {
        let bodies = model.rigid.bodies.iter().zip(state.bodies.iter().map(Kinematics::cast));
        (self.solids, self.orientations) = bodies.map(|(body, now)| (body.solid(&now), now.orientation)).unzip();
        self.manifolds = state.memory.manifolds.iter().map(Manifold::cast).collect();
        self.joints = state.memory.joints.iter().map(JointMemory::cast).collect();
    }

    pub fn bodies(&self) -> Vec<Kinematics> {
        let each = self.solids.iter().zip(&self.orientations);
        each.map(|(solid, &orientation)| {
            Kinematics { position: solid.surface.centre, orientation, twist: solid.twist }.cast()
        })
        .collect()
    }

    pub fn memory(&self) -> RigidMemory {
        RigidMemory {
            manifolds: self.manifolds.iter().map(Manifold::cast).collect(),
            joints: self.joints.iter().map(JointMemory::cast).collect(),
        }
    }

    pub fn scratch(&self) -> Vec<RigidScratch> {
        let each = self.solids.iter().zip(&self.residuals).zip(&self.listed_boxes);
        each.map(|((solid, &residual), &listed_box)| {
            RigidScratch { before: solid.before, load: solid.load, footing: solid.footing, residual, listed_box }.cast()
        })
        .collect()
    }

    /// Takes over another backend's scratch, in the middle of a step.
    pub fn take_over(&mut self, model: &Model, scratch: &[RigidScratch<S>]) {
        for (number, each) in scratch.iter().enumerate() {
            self.solids[number].before = each.before;
            self.solids[number].load = each.load;
            self.solids[number].footing = each.footing;
            self.residuals[number] = each.residual;
            self.listed_boxes[number] = each.listed_box;
        }
        self.make_index(model);
    }

    pub fn run(
        &mut self,
        step: &Step<S>,
        control: &StepControl,
        (pass, substep): (RigidPass, Substep),
        particles: &mut (impl Progress<S> + Sync),
        pressures: Pressures<S>,
    ) {
        let work = pass.work(step.model);
        self.place_colliders(step, substep);
        match pass {
            RigidPass::Begin { is_pre_roll, .. } => {
                self.accelerate(step, control, substep, is_pre_roll);
                self.search(step, substep.starts_step());
                self.refresh_manifolds(step, work);
            }
            RigidPass::WarmStart => self.warm_start(step, work),
            RigidPass::Couple { is_pre_roll } => self.couple(step, substep, particles, pressures, is_pre_roll),
            RigidPass::Solve { is_last } => {
                let closings = if is_last { self.close_joints(step, particles) } else { Vec::new() };
                let mut partings = self.solve_manifolds(step, work);
                if is_last {
                    closings.into_iter().for_each(|(number, impulse)| partings[number] += impulse);
                    let each = (
                        &step.model.rigid.bodies,
                        &mut self.solids,
                        &mut self.orientations,
                        &mut self.residuals,
                        partings,
                    );
                    share(each.into_par_iter(), work / 8, |(body, solid, orientation, residual, parting)| {
                        advance(&step.around.world, body, solid, orientation, residual, parting)
                    });
                }
            }
        }
    }

    fn place_colliders(&mut self, step: &Step<S>, substep: Substep) {
        let poses = step.around.surfaces(substep.number).iter().zip(step.around.surfaces(substep.number + 1));
        self.solids.truncate(self.orientations.len());
        self.solids.extend(poses.map(|(&start, end)| {
            let twist = end.drift.map_or(Twist::zero(), |drift| Twist { linear: drift.velocity, angular: drift.spin });
            let zero = S::zero();
            let surface = Surface { drift: None, ..start };
            Solid {
                surface,
                twist,
                before: twist,
                w: InverseMass::of_point(zero),
                radius: zero,
                thickness: zero,
                load: zero,
                footing: FIRMEST,
            }
        }));
    }

    fn accelerate(&mut self, step: &Step<S>, control: &StepControl, substep: Substep, is_pre_roll: bool) {
        let around = &step.around;
        let world = &around.world;
        if substep.starts_step() {
            self.residuals.fill(Vec3::zero());
        }
        let integrator = Integrator::SemiImplicit;
        let mover = Mover {
            integrator,
            is_first_substep: false,
            substep: substep.number,
            radius: S::zero(),
            is_coupled: false,
        };
        for ((number, body), solid) in (0..).zip(&step.model.rigid.bodies).zip(&mut self.solids) {
            solid.before = solid.twist;
            if is_pre_roll {
                solid.twist = Twist::zero();
                continue;
            }
            let mut centre = Particle { position: solid.surface.centre, carried: solid.twist.linear };
            if let Some(air) = &step.model.air {
                let aero =
                    Aerodynamics { body_drag: air.drag_of_solid(body.shape.properties.area), ..Default::default() };
                centre = around.blow(mover, centre, None, aero.cast(), solid.w.linear);
            }
            for zone in &control.wind_zones {
                centre.carried += wind_zone_impulse(zone, number, centre.position, centre.carried, world.h);
            }
            solid.twist.linear = around.propose(mover, centre).velocity;
            solid.twist.angular -= solid.twist.angular * (world.drag * world.h * world.force_share);
        }
        for hold in &control.holds {
            let solid = &mut self.solids[hold.body as usize];
            solid.twist += solid.pulled(world, hold);
        }
    }
}

/// Moves a body by its twist, and by a `parting` impulse that it does not keep.
fn advance<S: Scalar>(
    world: &World<S>,
    body: &RigidBody,
    solid: &mut Solid<S>,
    orientation: &mut Quat<S>,
    residual: &mut Vec3<S>,
    parting: Twist<S>,
) {
    let parting = solid.w.response(parting).times(world.h);
    let seconds = world.h * solid.share_of_path(world.h);
    let centre = Particle { position: solid.surface.centre, carried: solid.twist.linear };
    let motion = Motion { displacement: centre.carried * seconds + parting.linear, velocity: centre.carried };
    let centre = commit(world, Integrator::SemiImplicit, centre, motion, residual);
    let moments = body.inverse_moments().into();
    let (turned, spin) = turn_freely(*orientation, solid.twist.angular, moments, seconds);
    *orientation = Quat::cayley(parting.angular) * turned;
    solid.surface.centre = centre.position;
    solid.surface.axes = orientation.axes();
    solid.twist = Twist { linear: centre.carried, angular: without_denormals(spin) };
    solid.w = InverseMass::new(solid.w.linear, moments, solid.surface.axes);
}

fn outlines<'a, S>(step: &'a Step<S>) -> Outlines<'a, S> {
    Outlines { around: &step.around, cube: step.model.rigid.cube }
}
