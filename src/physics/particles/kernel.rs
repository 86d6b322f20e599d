//! The birth of an emitter's particles. Each has its own time within a substep, or a jet would come out in clumps.

use crate::math::random::{POSITION_DRAW, VELOCITY_DRAW, branch, in_ball, in_cube};
use crate::math::{Lane, Vec3};
use crate::physics::{Motion, Particle, World};
use crate::scene::Integrator;

/// Where an emitter's particles start, and at what velocity. `key` seeds their random spread.
#[derive(Clone, Copy, Debug)]
pub struct Nozzle {
    pub key: u32,
    pub position: Vec3<f64>,
    pub radius: f64,
    pub velocity: Vec3<f64>,
    pub velocity_spread: Vec3<f64>,
}

/// The times of a step's births. They are in whole ticks, so that every backend puts a birth in the same substep.
#[derive(Clone, Copy, Debug, Default)]
pub struct Births {
    pub first_tick: u32,
    pub ticks_between: u32,
    pub ticks_per_substep: u32,
}

/// The substep of a step's `nth` birth, and the share of that substep left to the newborn.
#[inline(always)]
pub fn birth_time<L: Lane>(births: Births, nth: u32) -> (u32, L) {
    let tick = births.first_tick + nth * births.ticks_between;
    let left = births.ticks_per_substep - tick % births.ticks_per_substep;
    (tick / births.ticks_per_substep, L::splat(left.into()) / L::splat(births.ticks_per_substep.into()))
}

#[inline(always)]
pub fn newborn<L: Lane>(nozzle: &Nozzle, number: u32) -> Particle<L> {
    let key = branch(nozzle.key, number);
    Particle {
        position: nozzle.position.cast() + in_ball(key, POSITION_DRAW) * L::splat(nozzle.radius),
        carried: nozzle.velocity.cast() + in_cube(key, VELOCITY_DRAW).zip(nozzle.velocity_spread.cast(), L::mul),
    }
}

/// A new particle's motion over the `share` of its substep that is left. Where the integrator has its velocities half a
/// substep behind at this point, so does this one.
#[inline(always)]
pub fn first_motion<L: Lane>(world: &World<L>, integrator: Integrator, v: Vec3<L>, a: Vec3<L>, share: L) -> Motion<L> {
    let time = world.h * share;
    let half = L::splat(0.5);
    let velocity_delay = if integrator.staggers() || integrator.kicks_again() { world.h * half } else { L::zero() };
    Motion { displacement: (v + a * (time * half)) * time, velocity: v + a * (time - velocity_delay) }
}
