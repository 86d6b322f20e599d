//! The drag of a wind zone on one particle.

use super::Zone;
use crate::math::random::{branch, in_cube};
use crate::math::{Scalar, Vec3};

/// The rate at which a particle on the axis takes up the wind's speed, in 1/s.
pub const ZONE_RATE: f64 = 6.0;
/// At the zone's edge the wind also blows outwards, at this share of its speed, so that it clears a floor.
pub const ZONE_SPREAD: f64 = 0.6;
/// The rate differs at random by up to this share, from particle to particle and from step to step.
pub const ZONE_GUSTS: f64 = 0.3;

/// What the zone adds in `dt` to the velocity of the particle in `slot`. The drag is implicit, so it never overshoots.
pub fn wind_zone_impulse<S: Scalar>(zone: &Zone, slot: u32, position: Vec3<S>, velocity: Vec3<S>, dt: S) -> Vec3<S> {
    let one = S::splat(1.0);
    let axis: Vec3<S> = zone.axis.cast();
    let offset = position - zone.through.cast();
    let aside = (offset - axis * axis.dot(offset)) * (one / S::splat(zone.radius));
    let nearness = one - aside.dot(aside);
    if !nearness.is_positive() {
        return Vec3::zero();
    }
    let wind = (axis + aside * S::splat(ZONE_SPREAD)) * S::splat(zone.speed);
    let gust = one + S::splat(ZONE_GUSTS) * in_cube::<S>(branch(zone.key, slot), 0).x;
    let rate = S::splat(ZONE_RATE) * nearness * gust * dt;
    (wind - velocity) * (rate / (one + rate))
}
