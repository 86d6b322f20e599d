//! The programs and the dispatches of the rigid passes.

use super::RigidStorage;
use super::layouts::RigidJob;
use crate::compute::device::Dispatch;
use crate::compute::device::shader::{resources_of, wgsl};
use crate::physics::rigid::coupling::ElementKind;
use crate::physics::rigid::{ROUNDS, RigidPass};
use crate::solver::gpu::dispatch::Dispatcher;
use crate::solver::gpu::programs::{PARTICLE_GROUP, Program};
use crate::solver::plan::Substep;

pub const SMALL_GROUP: u32 = 64;

/// The WGSL of these passes, after all that any rigid pass needs.
macro_rules! with_bodies {
    ($($pass:literal),*) => {
        wgsl![
            "solver/coupled",
            "math/quat",
            "math/fixed_point",
            "attachment/kernel",
            "rigid/kernel",
            "rigid/buffers",
            "rigid/outline",
            "rigid/search",
            $($pass),*
        ]
    };
}

pub const CONTACTS: &str = with_bodies!(
    "wind_zone/kernel",
    "rigid/contact/picks",
    "rigid/contact/convex",
    "rigid/contact/mesh",
    "rigid/contact/pairs",
    "rigid/contact/manifold",
    "rigid/contact/solve",
    "rigid/pass"
);
pub const COUPLING: &str = with_bodies!(
    "solver/surface_mesh",
    "contact/kernel",
    "contact/point",
    "liquid/kernel",
    "liquid/solid",
    "liquid/walls",
    "rigid/joint/kernel",
    "rigid/joint/pass",
    "rigid/coupling/solve",
    "rigid/coupling/resilience",
    "rigid/coupling/find",
    "rigid/coupling/pass"
);

impl<'a> Dispatcher<'a> {
    fn rigid_storage(&self) -> &'a RigidStorage {
        self.storage.rigid.as_ref().expect("no plan has a rigid pass where the model has no rigid body")
    }

    fn rigid_job(&self, substep: Substep) -> RigidJob {
        RigidJob { substep: substep.number, substeps: self.substeps, ..self.rigid_storage().job }
    }

    /// A dispatch of `count` invocations, in workgroups of the size `group`.
    fn on_rigid(
        &mut self,
        source: &'static str,
        entry_point: &'static str,
        job: RigidJob,
        count: u32,
        group: u32,
    ) -> Dispatch {
        let storage = self.storage;
        let mut own = storage.contact.as_ref().map(|contact| contact.resources()).unwrap_or_default();
        own.extend(resources_of(&self.rigid_storage().buffers).into_iter().chain(resources_of(&storage.control)));
        let has_faces = self.model.rigid.elements.iter().any(|element| element.kind == ElementKind::Face);
        let constants = Vec::from_iter((source == COUPLING).then_some(("HAS_FACES", has_faces.into())));
        let workgroups = count.div_ceil(group).max(1);
        self.on_coupled(Program::new(entry_point, source), constants, own, job, workgroups).remove(0)
    }

    fn on_joints(&mut self, entry_point: &'static str, job: RigidJob) -> Option<Dispatch> {
        (job.joints > 0).then(|| self.on_rigid(COUPLING, entry_point, job, job.joints, SMALL_GROUP))
    }

    pub fn rigid(&mut self, pass: RigidPass, substep: Substep) -> Vec<Dispatch> {
        let job = self.rigid_job(substep);
        let RigidJob { bodies, manifolds, .. } = job;
        match pass {
            RigidPass::Begin { holds, zones, is_pre_roll } => {
                let job = RigidJob { holds, zones, is_pre_roll: is_pre_roll.into(), ..job };
                let mut all = vec![
                    self.on_rigid(CONTACTS, "accelerate", job, bodies, PARTICLE_GROUP),
                    self.on_rigid(CONTACTS, "list_boxes", job, job.buckets.max(job.pair_buckets), PARTICLE_GROUP),
                    self.on_rigid(CONTACTS, "fill_buckets", job, bodies.max(manifolds), PARTICLE_GROUP),
                    self.on_rigid(CONTACTS, "add_pairs", job, bodies, PARTICLE_GROUP),
                    self.on_rigid(CONTACTS, "refresh_manifolds", job, manifolds, SMALL_GROUP),
                ];
                if self.model.has_meshes() {
                    let arguments = &self.rigid_storage().buffers["mesh_workgroups"];
                    all.push(self.on_rigid(CONTACTS, "refresh_meshes", job, manifolds, 1).indirect(arguments, 0));
                }
                all
            }
            RigidPass::WarmStart => vec![
                self.on_rigid(CONTACTS, "warm_start", job, manifolds, SMALL_GROUP),
                self.on_rigid(CONTACTS, "apply_warm_start", job, bodies, PARTICLE_GROUP),
            ],
            RigidPass::Couple { is_pre_roll } => self.couple(RigidJob { is_pre_roll: is_pre_roll.into(), ..job }),
            RigidPass::Solve { is_last } => {
                let job = RigidJob { is_last: is_last.into(), ..job };
                let mut all = vec![self.on_rigid(CONTACTS, "solve_manifolds", job, manifolds, SMALL_GROUP)];
                all.extend(is_last.then(|| self.on_joints("close_joints", job)).flatten());
                all.push(self.on_rigid(CONTACTS, "apply_solve", job, bodies, PARTICLE_GROUP));
                all
            }
        }
    }

    /// Adds the bodies to the densities from balls, if any can meet liquid.
    pub fn weigh_rigid_bodies(&mut self, substep: Substep) -> Option<Dispatch> {
        let job = self.model.rigid.has_liquid().then(|| self.rigid_job(substep))?;
        Some(self.on_rigid(COUPLING, "weigh_bodies", job, job.elements, PARTICLE_GROUP))
    }

    fn couple(&mut self, job: RigidJob) -> Vec<Dispatch> {
        let parties = job.bodies.max(self.model.coupled.body_slots);
        let has_liquid = self.model.rigid.has_liquid();
        let has_tethers = !self.model.coupled.tethers.is_empty();
        let mut all = Vec::new();
        let mut add =
            |entry_point, job, count, group| all.push(self.on_rigid(COUPLING, entry_point, job, count, group));
        if job.elements > 0 {
            add("find_touches", job, job.elements, PARTICLE_GROUP);
            if has_tethers {
                add("find_losses", job, job.touches, PARTICLE_GROUP);
            }
        }
        if has_liquid {
            add("press_bodies", job, job.touches, PARTICLE_GROUP);
            add("apply_round", job, parties, PARTICLE_GROUP);
        }
        for round in 0..ROUNDS {
            if job.joints > 0 {
                add("solve_joints", RigidJob { is_first: (round == 0).into(), ..job }, job.joints, SMALL_GROUP);
                add("apply_round", job, parties, PARTICLE_GROUP);
            }
            if job.elements > 0 {
                add("load_touches", job, job.touches, PARTICLE_GROUP);
                add("solve_touches", job, job.touches, PARTICLE_GROUP);
                add("apply_round", RigidJob { is_last: (round + 1 == ROUNDS).into(), ..job }, parties, PARTICLE_GROUP);
            }
        }
        all.extend(self.on_joints("remember_joints", job));
        all
    }
}
