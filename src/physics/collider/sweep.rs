//! Continuous collision, which tests a whole path and not only its end.
//!
//! A sweep branches, so it is scalar code. Few paths need one, and [`may_skip`] finds those a vector at a time.

use super::hierarchy::{NO_TRIANGLE, Posed, slowness};
use super::kernel::{Form, Gap, Meshes, Surface, gap, push_with_friction};
use super::mesh::glance;
use crate::math::{Lane, Scalar, Vec3};
use crate::physics::closest::foot_on_triangle;

/// The most bounces in one substep. A particle with more to make waits at the last for the next substep.
pub const MOST_BOUNCES: u32 = 16;
pub const NEWTON_ITERATIONS: u32 = 24;
/// A particle that sinks into a collider by less than this share of its radius cannot have passed through any of it,
/// so the test at the end of the substep is enough.
pub const SAFE_SHARE: f64 = 0.3;

/// Where a path first hits a surface.
#[derive(Clone, Copy, Debug)]
pub struct Impact<S> {
    /// How far along the path the hit is, from 0 to 1.
    pub share: S,
    pub normal: Vec3<S>,
    /// The velocity with which a mesh deforms there.
    pub velocity: Vec3<S>,
}

/// What is left of a particle's substep, relative to the frame of a surface.
#[derive(Clone, Copy)]
pub struct Path<S> {
    /// It starts at `position + done`.
    pub position: Vec3<S>,
    pub done: Vec3<S>,
    pub along: Vec3<S>,
    /// In seconds.
    pub duration: S,
}

/// Whether either of two displacements from `position` might pass through some of an [obstacle](Form::is_obstacle).
#[inline(always)]
pub fn may_skip<L: Lane>(
    surface: &Surface<L>,
    meshes: &Meshes,
    h: L,
    position: Vec3<L>,
    displacements: [Vec3<L>; 2],
    radius: L,
) -> L::Mask {
    let carried = surface.velocity_at(position).unwrap_or(Vec3::zero()) * h;
    let (one, other) = (displacements[0] - carried, displacements[1] - carried);
    if let Form::Mesh(instance) = surface.form
        && let mesh @ Posed { deformation: Some(_), .. } = surface.posed(meshes, instance)
    {
        let start = surface.local_from_world(position - surface.centre + carried);
        let paths = [surface.local_from_world(one), surface.local_from_world(other)];
        return may_skip_deforming(mesh, h, start, paths, radius);
    }
    let square = one.dot(one).max(other.dot(other));
    let safe = radius * L::splat(SAFE_SHARE);
    let is_fast = (safe * safe).less(square);
    if !L::any(is_fast) {
        return is_fast;
    }
    let least = if let Form::Mesh(instance) = surface.form {
        let start = surface.local_from_world(position - surface.centre + carried);
        glance(surface.posed(meshes, instance), start).clearance - square.sqrt()
    } else {
        // A solid is convex, so it lies wholly behind the tangent plane.
        let Gap { distance, normal } = gap(surface, position, carried);
        distance + normal.dot(one).min(normal.dot(other))
    };
    is_fast & least.less(radius - safe)
}

/// Whether either path is fast relative to a triangle that it may come near.
#[inline(never)]
fn may_skip_deforming<L: Lane>(mesh: Posed, h: L, start: Vec3<L>, [one, other]: [Vec3<L>; 2], radius: L) -> L::Mask {
    L::run(
        #[inline(always)]
        || {
            let safe = radius * L::splat(SAFE_SHARE);
            let longest = one.dot(one).max(other.dot(other)).sqrt() + h * L::splat(mesh.speed().into());
            let reach = L::select(safe.less(longest), longest + (radius - safe), L::zero());
            let mut may = L::zero().is_positive();
            mesh.walk(
                #[inline(always)]
                |node| {
                    let outside = start - node.clamp(start);
                    let is_near = outside.dot(outside).less(reach * reach) & !may;
                    if node.triangle != NO_TRIANGLE && L::any(is_near) {
                        for corner in mesh.triangles[node.triangle as usize].corners {
                            let carried = mesh.point_velocity(corner) * h;
                            let (one, other) = (one - carried, other - carried);
                            may = may | (is_near & (safe * safe).less(one.dot(one).max(other.dot(other))));
                        }
                    }
                    L::any(is_near)
                },
            );
            may
        },
    )
}

/// Where a particle first meets a surface on its path. A hit that would penetrate by less than `shallowest` is left to
/// the ordinary collision test, and so is a particle that is inside an obstacle.
pub fn find_impact<S: Scalar>(
    surface: &Surface<S>,
    meshes: &Meshes,
    Path { position, done, along: path, duration }: Path<S>,
    radius: S,
    shallowest: S,
) -> Option<Impact<S>> {
    let one = S::splat(1.0);
    let gap_at = |share| gap(surface, position, done + path * share);
    match surface.form {
        Form::Plane | Form::Hollow => {
            let from = if surface.form == Form::Hollow { one } else { S::zero() };
            first_root(gap_at, path, radius, from)
                .filter(|impact| shallowest.less(-impact.normal.dot(path) * (one - impact.share)))
        }
        Form::Solid => {
            let core = core_radius(gap_at(S::zero()).distance, radius, shallowest)?;
            Some(backed_up(first_root(gap_at, path, core, S::zero())?, path, radius - core))
        }
        Form::Mesh(instance) => {
            let mesh = surface.posed(meshes, instance);
            let start = surface.local_from_world(position - surface.centre + done);
            let impact = mesh_impact(mesh, start, surface.local_from_world(path), duration, radius)?;
            let start = start + impact.velocity * duration;
            let is_inside = mesh.is_closed && (mesh.side(true, start) * instance.sense()).less(S::zero());
            let [normal, velocity] = [impact.normal, impact.velocity].map(|local| surface.world_from_local(local));
            (!is_inside).then_some(Impact { normal, velocity, ..impact })
        }
    }
}

/// An obstacle is swept with a core that is smaller than the particle. The whole particle, sliding along a flat
/// surface, would trip on the edge of each triangle or box that it came to. None if the particle is inside.
fn core_radius<S: Scalar>(distance: S, radius: S, shallowest: S) -> Option<S> {
    let free = radius.min(distance);
    free.is_positive().then(|| free - shallowest.min(free * S::splat(SAFE_SHARE)))
}

/// The impact of a whole particle, from that of a core that is smaller by `skin`.
fn backed_up<S: Scalar>(impact: Impact<S>, path: Vec3<S>, skin: S) -> Impact<S> {
    Impact { share: (impact.share - skin.div_or_zero(-impact.normal.dot(path))).max(S::zero()), ..impact }
}

/// Where the gap along a path first falls to `radius`, by Newton's method.
///
/// The gap along a line is convex outside a solid and concave within a hollow, so the method never oversteps if it
/// starts `from` the start of the path for a solid, and from its end for a hollow.
fn first_root<S: Scalar>(gap_at: impl Fn(S) -> Gap<S>, path: Vec3<S>, radius: S, from: S) -> Option<Impact<S>> {
    let mut impact = Impact { share: from, normal: Vec3::zero(), velocity: Vec3::zero() };
    for _ in 0..NEWTON_ITERATIONS {
        let Gap { distance, normal } = gap_at(impact.share);
        let clearance = distance - radius;
        let closing = -normal.dot(path);
        if !closing.is_positive() || (closing * (S::splat(1.0) - impact.share)).less(clearance) {
            return None;
        }
        impact = Impact { share: (impact.share + clearance / closing).max(S::zero()), normal, ..impact };
        if clearance.abs().less(radius * S::splat(1e-4)) {
            break;
        }
    }
    Some(impact)
}

/// The first impact on any triangle, from either side. In so short a time, a triangle that deforms is taken to move as
/// a whole, with its point that is nearest to the particle.
fn mesh_impact<S: Scalar>(mesh: Posed, start: Vec3<S>, path: Vec3<S>, duration: S, radius: S) -> Option<Impact<S>> {
    let slowness = slowness(path);
    let reach = radius * S::splat(1.0 - SAFE_SHARE) + duration * S::splat(mesh.speed().into());
    let mut earliest = S::splat(1.0);
    let mut found = None;
    mesh.walk(|node| {
        let is_near = node.is_on_path(start, slowness, reach, [S::zero(), earliest]);
        if is_near && node.triangle != NO_TRIANGLE {
            let [a, b, c] = mesh.corners::<S>(node.triangle);
            let nearest = |_| mesh.velocity_on(node.triangle, foot_on_triangle(a - start, b - a, c - a).weights);
            let velocity = mesh.deformation.map_or(Vec3::zero(), nearest);
            let (start, path) = (start + velocity * duration, path - velocity * duration);
            let gap_at = |share| {
                let foot = foot_on_triangle((a - start) - path * share, b - a, c - a).point;
                Gap { distance: foot.length(), normal: foot * S::splat(-1.0).div_or_zero(foot.length()) }
            };
            if let Some(core) = core_radius(gap_at(S::zero()).distance, radius, radius)
                && let Some(impact) = first_root(gap_at, path, core, S::zero())
                && impact.share.less(earliest)
            {
                earliest = impact.share;
                found = Some(Impact { velocity, ..backed_up(impact, path, radius - core) });
            }
        }
        is_near
    });
    found
}

/// A velocity, or what is left of a path, after an impact. One that closes by no more than `resting` does not bounce.
pub fn deflect<S: Scalar>(surface: &Surface<S>, normal: Vec3<S>, travel: Vec3<S>, resting: S) -> Vec3<S> {
    let closing = (-normal.dot(travel)).max(S::zero());
    let restitution = S::select(resting.less(closing), surface.restitution, S::zero());
    travel + push_with_friction(normal, (S::splat(1.0) + restitution) * closing, travel, surface.friction)
}
