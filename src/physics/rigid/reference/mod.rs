//! The rigid passes on the host. The CPU backend runs the same code in f32, and shares its loops among threads.

pub mod contacts;
mod coupling;
mod joints;
mod motion;

use self::contacts::{BatchPass, Outcome};
use super::RigidPass;
use super::contact::manifold::Manifold;
use super::contact::search::{Corners, Index};
use super::coupling::solve::Touch;
use super::joint::kernel::JointMemory;
use super::kernel::{FIRMEST, InverseMass, Kinematics, Solid, Twist};
use super::outline::Outlines;
use super::state::{RigidMemory, RigidScratch, RigidState};
use crate::math::{Quat, Scalar, Vec3};
use crate::physics::collider::kernel::Surface;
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
                let mut partings = self.solve_manifolds(step, work, is_last);
                if is_last {
                    closings.into_iter().for_each(|(number, impulse)| partings[number] += impulse);
                    self.advance(step, partings, work);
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
                offset: Vec3::zero(),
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
}

fn outlines<'a, S>(step: &'a Step<S>) -> Outlines<'a, S> {
    Outlines { around: &step.around, cube: step.model.rigid.cube }
}
