//! The integrators. Under all of them, a substep's stages propose a motion, constraints and colliders [`correct`] it,
//! and then it is committed.
//!
//! `is_first_substep` means that a particle carries its true velocity, as at the start and after a change of settings.

use crate::math::{Lane, Vec3};
use crate::physics::{Motion, Particle, World};
use crate::scene::Integrator;

/// A velocity component below this, in m/s, is set to zero. Otherwise drag would decay it into denormal numbers, which
/// are very slow on some processors.
pub const STILL: f64 = 1e-15;

/// What an integrator passes from one stage to the next.
#[derive(Clone, Copy, Debug)]
pub struct Stages<L> {
    /// The displacement and velocity at which the forces are evaluated next.
    pub evaluation_point: Motion<L>,
    /// After the last stage, the motion before any constraint or contact.
    pub proposal: Motion<L>,
}

/// The velocity that a particle carries. Under Verlet and textbook Verlet, it is that of half a substep ago.
#[inline(always)]
pub fn carried_velocity<L: Lane>(
    world: &World<L>,
    integrator: Integrator,
    particle: Particle<L>,
    is_first_substep: bool,
) -> Vec3<L> {
    if integrator.carries_position(is_first_substep) {
        (particle.position - particle.carried) * world.inverse_h
    } else {
        particle.carried
    }
}

#[inline(always)]
pub fn first_evaluation_point<L: Lane>(
    world: &World<L>,
    integrator: Integrator,
    particle: Particle<L>,
    is_first_substep: bool,
) -> Motion<L> {
    let velocity = carried_velocity(world, integrator, particle, is_first_substep);
    let displacement =
        if integrator == Integrator::Leapfrog { velocity * (world.h * L::splat(0.5)) } else { Vec3::zero() };
    Motion { displacement, velocity }
}

/// Takes one stage, given the acceleration `a` at its evaluation point.
#[inline(always)]
pub fn stage<L: Lane>(
    world: &World<L>,
    integrator: Integrator,
    number: u32,
    particle: Particle<L>,
    is_first_substep: bool,
    so_far: Stages<L>,
    a: Vec3<L>,
) -> Stages<L> {
    let v = particle.carried;
    let h = world.h;
    let half = world.h * L::splat(0.5);
    let proposal = match integrator {
        Integrator::Euler => Motion { displacement: v * h, velocity: v + a * h },
        Integrator::SemiImplicit => drift(v + a * h, h),
        Integrator::Verlet => drift(v + a * if is_first_substep { half } else { h }, h),
        Integrator::VerletTextbook => {
            let displacement =
                if is_first_substep { (v + a * half) * h } else { particle.position - particle.carried + a * (h * h) };
            Motion { displacement, velocity: displacement * world.inverse_h }
        }
        Integrator::VelocityVerlet => drift(v + a * half, h),
        Integrator::Leapfrog => Motion { displacement: (v + a * half) * h, velocity: v + a * h },
        Integrator::Rk4 => return runge_kutta(h, number, v, so_far, a),
    };
    Stages { evaluation_point: so_far.evaluation_point, proposal }
}

#[inline(always)]
fn drift<L: Lane>(velocity: Vec3<L>, h: L) -> Motion<L> {
    Motion { displacement: velocity * h, velocity }
}

/// One stage of RK4. Until the last, the proposal holds only the weighted sums of the slopes.
#[inline(always)]
fn runge_kutta<L: Lane>(h: L, number: u32, v: Vec3<L>, so_far: Stages<L>, a: Vec3<L>) -> Stages<L> {
    let weight = h * L::splat(if number == 0 || number == 3 { 1.0 / 6.0 } else { 1.0 / 3.0 });
    let reach = if number == 2 { h } else { h * L::splat(0.5) };
    let mut sum = Motion { displacement: so_far.evaluation_point.velocity * weight, velocity: a * weight };
    if number > 0 {
        sum.displacement += so_far.proposal.displacement;
        sum.velocity += so_far.proposal.velocity;
    }
    if number == 3 {
        sum.velocity += v;
    }
    Stages {
        evaluation_point: Motion { displacement: so_far.evaluation_point.velocity * reach, velocity: v + a * reach },
        proposal: sum,
    }
}

#[inline(always)]
pub fn limit_speed<L: Lane>(world: &World<L>, motion: Motion<L>, limit: L) -> Motion<L> {
    Motion { displacement: shorten(motion.displacement, limit * world.h), velocity: shorten(motion.velocity, limit) }
}

#[inline(always)]
fn shorten<L: Lane>(vector: Vec3<L>, longest: L) -> Vec3<L> {
    vector * (longest / vector.length().max(longest))
}

/// The motion after a constraint or a contact has moved its end by `shift`.
#[inline(always)]
pub fn correct<L: Lane>(world: &World<L>, motion: Motion<L>, shift: Vec3<L>) -> Motion<L> {
    Motion { displacement: motion.displacement + shift, velocity: motion.velocity + shift * world.inverse_h }
}

/// Ends a substep. `residual` is what rounding has kept out of the position so far in this step, and goes in with the
/// next substep (Kahan's summation). Otherwise a displacement of under half a rounding would never move anything.
#[inline(always)]
pub fn commit<L: Lane>(
    world: &World<L>,
    integrator: Integrator,
    particle: Particle<L>,
    motion: Motion<L>,
    residual: &mut Vec3<L>,
) -> Particle<L> {
    if integrator.carries_position(false) {
        let position = particle.position + motion.displacement;
        // A bounce changes the velocity by more than the displacement shows, so the previous position is moved too.
        let rebound = motion.velocity - motion.displacement * world.inverse_h;
        return Particle { position, carried: particle.position - rebound * world.h };
    }
    let owed = motion.displacement + *residual;
    let position = particle.position + owed;
    *residual = owed - (position - particle.position);
    Particle { position, carried: without_denormals(motion.velocity) }
}

/// A velocity with each component under [`STILL`] set to zero.
#[inline(always)]
pub fn without_denormals<L: Lane>(velocity: Vec3<L>) -> Vec3<L> {
    velocity.map(|each| L::select(each.abs().less(L::splat(STILL)), L::zero(), each))
}

/// A particle whose committed substep a contact has corrected by `shift`, which changes its velocity too.
#[inline(always)]
pub fn nudge<L: Lane>(world: &World<L>, integrator: Integrator, particle: Particle<L>, shift: Vec3<L>) -> Particle<L> {
    let change = if integrator.carries_position(false) { Vec3::zero() } else { shift * world.inverse_h };
    Particle { position: particle.position + shift, carried: particle.carried + change }
}

/// The same particle somewhere else, at the same velocity.
#[inline(always)]
pub fn relocate<L: Lane>(
    integrator: Integrator,
    particle: Particle<L>,
    is_first_substep: bool,
    position: Vec3<L>,
) -> Particle<L> {
    let carried = if integrator.carries_position(is_first_substep) {
        particle.carried + (position - particle.position)
    } else {
        particle.carried
    };
    Particle { position, carried }
}

/// Adds half a substep of acceleration: velocity Verlet's second kick, which also catches a staggered velocity up.
#[inline(always)]
pub fn half_kick<L: Lane>(world: &World<L>, velocity: Vec3<L>, a: Vec3<L>) -> Vec3<L> {
    velocity + a * (world.h * L::splat(0.5))
}

/// The same particle, with something added to its velocity.
#[inline(always)]
pub fn add_velocity<L: Lane>(
    world: &World<L>,
    integrator: Integrator,
    particle: Particle<L>,
    is_first_substep: bool,
    change: Vec3<L>,
) -> Particle<L> {
    let change = if integrator.carries_position(is_first_substep) { -change * world.h } else { change };
    Particle { carried: particle.carried + change, ..particle }
}
