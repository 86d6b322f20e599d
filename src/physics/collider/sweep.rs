//! Continuous collision for bullets, which tests a whole path and not only its end. It branches, so it is scalar code.

use super::field::{BULLET_TRACE_STEPS, Field, trace};
use super::kernel::{Form, Gap, Surface, gap, push_with_friction};
use crate::math::{Scalar, Vec3};

/// The most bounces in one substep. A bullet with more to make waits at the last for the next substep.
pub const MOST_BOUNCES: u32 = 16;
pub const NEWTON_ITERATIONS: u32 = 24;

/// Where a path first hits a surface.
#[derive(Clone, Copy, Debug)]
pub struct Impact<S> {
    /// How far along the path the hit is, from 0 to 1.
    pub share: S,
    pub normal: Vec3<S>,
}

/// Where a particle at `position + done` first meets a surface on its way along `path`.
///
/// The gap along a line is convex outside a solid and concave within a hollow, so Newton's method never oversteps if it
/// starts from the start of the path for a solid, and from its end for a hollow. A hit that would penetrate by less
/// than `shallowest` is left to the ordinary collision test.
pub fn find_impact<S: Scalar>(
    surface: &Surface<S>,
    fields: &[Field],
    position: Vec3<S>,
    done: Vec3<S>,
    path: Vec3<S>,
    radius: S,
    shallowest: S,
) -> Option<Impact<S>> {
    let zero = S::zero();
    let one = S::splat(1.0);
    let mut impact = Impact { share: if surface.form == Form::Hollow { one } else { zero }, normal: Vec3::zero() };
    if let Form::Mesh(field) = surface.form {
        let start = surface.local_from_world(position - surface.centre + done);
        let (share, found) =
            trace(&fields[field as usize], start, surface.local_from_world(path), radius, BULLET_TRACE_STEPS);
        let normal = surface.world_from_local(found.normal);
        if one.less(share) {
            return None;
        }
        let share = (share + (found.distance - radius).div_or_zero(-normal.dot(path))).max(zero);
        let depth = -normal.dot(path) * (one - share);
        return (share.less(one) && shallowest.less(depth)).then_some(Impact { share, normal });
    }
    for _ in 0..NEWTON_ITERATIONS {
        let Gap { distance, normal } = gap(surface, position, done + path * impact.share);
        let clearance = distance - radius;
        let closing = -normal.dot(path);
        if !closing.is_positive() || (closing * (one - impact.share)).less(clearance) {
            return None;
        }
        impact = Impact { share: (impact.share + clearance / closing).max(zero), normal };
        if clearance.abs().less(radius * S::splat(1e-4)) {
            break;
        }
    }
    shallowest.less(-impact.normal.dot(path) * (one - impact.share)).then_some(impact)
}

/// A velocity, or what is left of a path, after a bounce.
pub fn deflect<S: Scalar>(surface: &Surface<S>, normal: Vec3<S>, travel: Vec3<S>) -> Vec3<S> {
    let push = (S::splat(1.0) + surface.restitution) * (-normal.dot(travel)).max(S::zero());
    travel + push_with_friction(normal, push, travel, surface.friction)
}
