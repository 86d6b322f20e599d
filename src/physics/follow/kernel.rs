//! What holds a vertex near its *target*: the place where it started, carried along by a collider.
//!
//! `stray` runs from the target to where the vertex would end the substep.

use crate::math::{Scalar, Vec3};

/// The move by a soft pin: a backward Euler step of a spring, with half the critical damping for the vertex's own mass.
/// `travel` is the vertex's displacement less the target's.
pub fn pull_to_target<S: Scalar>(stray: Vec3<S>, travel: Vec3<S>, stiffness: S, w: S, h: S) -> Vec3<S> {
    let spring = stiffness * w * h * h;
    let damper = spring.sqrt();
    (stray * spring + travel * damper) * (S::splat(-1.0) / (S::splat(1.0) + spring + damper))
}

/// The move that leaves a vertex at most `backstop` behind its target, and then within `max_distance` of it.
pub fn keep_near_target<S: Scalar>(stray: Vec3<S>, outward: Vec3<S>, max_distance: S, backstop: S) -> Vec3<S> {
    let in_front = stray + outward * (-outward.dot(stray) - backstop).max(S::zero());
    let size = in_front.length();
    Vec3::select(max_distance.less(size), in_front * max_distance.div_or_zero(size), in_front) - stray
}
