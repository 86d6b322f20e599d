//! The force of one damped spring.

use crate::math::{Lane, Vec3};
use crate::physics::force::kernel::Pull;

/// A spring's stiffness in N/m, rest length in metres, and damping in N s/m.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spring<L> {
    pub stiffness: L,
    pub rest: L,
    pub damping: L,
}

/// Hooke's law with a dashpot, acting on one end. `span` and `parting` are the other end's position and velocity
/// relative to it, and `share` is this end's part of the potential energy.
#[inline(always)]
pub fn spring_pull<L: Lane>(spring: Spring<L>, span: Vec3<L>, parting: Vec3<L>, mass: L, share: L) -> Pull<L> {
    let length = span.length();
    let stretch = length - spring.rest;
    let direction = span * L::splat(1.0).div_or_zero(length);
    let tension = spring.stiffness * stretch + spring.damping * direction.dot(parting);
    Pull {
        acceleration: direction * (tension / mass),
        potential: spring.stiffness * stretch * stretch * L::splat(0.5) * share / mass,
    }
}
