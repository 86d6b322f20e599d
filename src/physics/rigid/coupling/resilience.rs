//! The hysteresis of tethered cloth and rope under a rigid body.
//!
//! They should not stretch, but a heavy body stretches them a little. That give is a spring with almost no loss, which
//! would throw the body back. Damping in the constraints cannot help, since their particles are far lighter than the body.
//! So while a stretched tether recoils, the body feels only a part of the push, and the pin takes the rest.

use crate::math::{Scalar, Vec3};

/// The share of the work of stretching that comes back.
pub const RESILIENCE: f64 = 0.5;
/// The loss grows from nothing to its full size at this strain of a tether, so slack cloth keeps momentum.
pub const TAUT: f64 = 0.001;
/// And at this speed in m/s, so a body at rest feels its whole weight.
pub const RECOILING: f64 = 0.1;

/// The share of a push that the body does not feel. `reach` runs from a tether's pin to its particle. `speed` is that at
/// which the body gives way to the push, as seen from the pin.
pub fn recoil_loss<S: Scalar>(reach: Vec3<S>, length: S, speed: S) -> S {
    let ramp = |value: S, full: f64| (value * S::splat(1.0 / full)).max(S::zero()).min(S::splat(1.0));
    let strain = (reach.length() - length).div_or_zero(length);
    ramp(strain, TAUT) * ramp(speed, RECOILING) * S::splat(1.0 - RESILIENCE)
}
