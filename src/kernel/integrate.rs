//! A substep has one shape under every integrator: [`propose`] a motion, [`correct`] it, and [`commit`] it.

use super::force::acceleration;
use super::{Motion, Particle, World};
use crate::math::{Lane, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Integrator {
    Euler,
    SemiImplicit,
    Verlet,
}

impl Integrator {
    pub const ALL: [Self; 3] = [Self::Euler, Self::SemiImplicit, Self::Verlet];

    pub fn name(self) -> &'static str {
        match self {
            Self::Euler => "euler",
            Self::SemiImplicit => "semi-implicit",
            Self::Verlet => "verlet",
        }
    }

    /// Whether what it carries between substeps is something other than the velocity.
    pub fn staggers(self) -> bool {
        self == Self::Verlet
    }
}

/// The motion of a particle that nothing holds or touches.
///
/// `opening` says that the particle carries its true velocity, as it does at the start and after a change of settings.
#[inline(always)]
pub fn propose<L: Lane>(world: &World<L>, integrator: Integrator, particle: Particle<L>, opening: bool) -> Motion<L> {
    let (v, h) = (particle.carried, world.h);
    let a = acceleration(world, v);
    match integrator {
        Integrator::Euler => Motion { displacement: v * h, velocity: v + a * h },
        Integrator::SemiImplicit => drift(v + a * h, h),
        Integrator::Verlet => drift(v + a * if opening { h * L::splat(0.5) } else { h }, h),
    }
}

#[inline(always)]
fn drift<L: Lane>(velocity: Vec3<L>, h: L) -> Motion<L> {
    Motion { displacement: velocity * h, velocity }
}

/// The motion after a constraint or a contact has moved its end by `shift`.
#[inline(always)]
pub fn correct<L: Lane>(world: &World<L>, motion: Motion<L>, shift: Vec3<L>) -> Motion<L> {
    Motion { displacement: motion.displacement + shift, velocity: motion.velocity + shift * world.inverse_h }
}

#[inline(always)]
pub fn commit<L: Lane>(particle: Particle<L>, motion: Motion<L>) -> Particle<L> {
    Particle { position: particle.position + motion.displacement, carried: motion.velocity }
}

/// The velocity at the instant of the position. Verlet carries the last displacement over h, half a substep behind.
#[inline(always)]
pub fn velocity<L: Lane>(world: &World<L>, integrator: Integrator, particle: Particle<L>) -> Vec3<L> {
    if integrator.staggers() {
        particle.carried + acceleration(world, particle.carried) * (world.h * L::splat(0.5))
    } else {
        particle.carried
    }
}
