//! The structs that the compute shaders read and write, and conversions to and from the model's types.

use super::islands::MOST_SUBSTEPS;
use crate::compute::device::layout::{Narrow, shader_structs};
use crate::math::{Bounds, Vec3};
use crate::physics::particles::emitter::LiveSlots;
use crate::solver::schedule::KINDS;
use crate::{physics, solver, world};

/// The Rust side of WGSL's `vec3f`.
pub type Vec3f = [f32; 3];

/// The flag in a constraint's first word that marks it
/// [linearised](crate::physics::constraint::Parameters::linearised).
pub const LINEARISED: u32 = 0x8000;

shader_structs! {
    World {
        gravity: Vec3f, drag: f32,
        h: f32, inverse_h: f32, resting_speed: f32, least_softness: f32,
        speed_limit: f32, time: f32, step: u32, particle_slots: u32,
        body_slots: u32, sweep_softness: f32, softness_per_compliance: f32, force_share: f32,
    }
    Motion { displacement: Vec3f, padding: u32, velocity: Vec3f, padding_2: u32 }
    Weight from world::Weight { mass: f32, inverse_mass: f32 }
    Ring from LiveSlots { slots: u32, oldest_slot: u32, live: u32, born_earlier: u32 }
    Tether from world::Tether { pin: u32, length: f32 }
    Member { tethers: [Tether; 2], radius: f32, bullet: u32, inverse_mass: f32, may_tunnel: u32 }
    Pull { acceleration: Vec3f, potential: f32 }
    Progress { displacement: Vec3f, inverse_mass: f32 }

    Summary { low: Vec3f, kinetic: f32, high: Vec3f, potential: f32, not_finite: u32, padding: [u32; 3] }

    Substep { number: u32, is_first_substep: u32 }
    BodyJob { first: u32, first_slot: u32, slots: u32, first_item: u32, items: u32, substeps: u32, is_first_substep: u32 }
    ConstraintTables { offsets: [[u32; 4]; KINDS], shrinks_since: f32, shrink_duration: f32, padding: [u32; 2] }
    Project { constraints: ConstraintTables, first_patch: u32, substep: u32, is_first_substep: u32, later_iteration: u32 }
    SubstepStages { substep: Substep, flags: u32, first_sweep: u32, end_sweep: u32 }
    IslandJob { constraints: ConstraintTables, islands: u32, count: u32, substeps: [SubstepStages; MOST_SUBSTEPS], padding: [u32; 2] }
    Measure { first: u32, count: u32, first_slot: u32, first_summary: u32 }
}

pub fn narrow(vector: Vec3<f64>) -> Vec3f {
    vector.narrow()
}

pub fn widen([x, y, z]: Vec3f) -> Vec3<f64> {
    Vec3::new(x, y, z).cast()
}

impl From<crate::solver::plan::Substep> for Substep {
    fn from(substep: crate::solver::plan::Substep) -> Self {
        Self { number: substep.number, is_first_substep: substep.is_first_substep.into() }
    }
}

impl From<&world::StepState> for World {
    fn from(step_state: &world::StepState) -> Self {
        let settings = &step_state.settings;
        let world = step_state.world::<f64>();
        Self {
            gravity: narrow(world.gravity),
            drag: world.drag as f32,
            h: world.h as f32,
            inverse_h: world.inverse_h as f32,
            resting_speed: world.resting_speed as f32,
            least_softness: world.least_softness as f32,
            sweep_softness: world.sweep_softness as f32,
            softness_per_compliance: world.softness_per_compliance as f32,
            force_share: world.force_share as f32,
            speed_limit: settings.speed_limit.unwrap_or_default() as f32,
            time: step_state.time() as f32,
            step: (step_state.step + 1).min(u32::MAX.into()) as u32,
            ..Self::default()
        }
    }
}

impl From<Motion> for physics::Motion<f64> {
    fn from(motion: Motion) -> Self {
        Self { displacement: widen(motion.displacement), velocity: widen(motion.velocity) }
    }
}

impl From<Pull> for physics::force::kernel::Pull<f64> {
    fn from(pull: Pull) -> Self {
        Self { acceleration: widen(pull.acceleration), potential: pull.potential.into() }
    }
}

impl From<&Summary> for solver::Summary {
    fn from(summary: &Summary) -> Self {
        let bounds = Bounds { min: widen(summary.low).wide(), max: widen(summary.high).wide() };
        Self {
            kinetic: summary.kinetic.into(),
            potential: summary.potential.into(),
            bounds: if bounds.is_empty() { Bounds::EMPTY } else { bounds },
            finite: summary.not_finite == 0,
        }
    }
}

/// A particle as `shaders/solver/store.wgsl` keeps it.
pub fn heads_and_tails(particle: &crate::physics::Particle<f64>) -> ([f32; 4], [f32; 2]) {
    let [x, y, z] = narrow(particle.position);
    let [u, v, w] = narrow(particle.carried);
    ([x, y, z, u], [v, w])
}
