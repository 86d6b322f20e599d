//! Contact with a mesh, which may be concave: corners against triangles, and edges against edges.
//!
//! A pair of features counts only if its normal leads out of the solid at both. That rules out the far side of a thin
//! wall, and the inner edges of a floor. Whatever is deeper than the skin is pushed out by the signed distance instead.

use super::manifold::{SKIN, SLOP};
use super::picks::Picks;
use crate::math::{Scalar, Vec3};
use crate::physics::closest::{feet_on_segments, foot_on_segment, foot_on_triangle};
use crate::physics::collider::kernel::{Form, Gap, Surface};
use crate::physics::collider::mesh::glance;
use crate::physics::rigid::kernel::unit;
use crate::physics::rigid::outline::{Facet, Outline, Outlines, bounds_of, overlap, segment_of};

/// The slopes by which a feature's neighbours may rise towards what it touches. That of a corner is generous, so that a
/// tilted face has all its corners ready before it lands. That of a round shape is small, so that it rolls smoothly.
pub const VERTEX_CONE: f64 = 0.2;
pub const EDGE_CONE: f64 = 0.02;
pub const ROUND_CONE: f64 = 0.001;

/// A shape with its outline.
struct Polyhedron<'a, S> {
    shape: &'a Surface<S>,
    outline: Outline<'a, S>,
}

impl<S: Scalar> Polyhedron<'_, S> {
    fn world_from_local(&self, point: Vec3<S>) -> Vec3<S> {
        self.shape.centre + self.shape.world_from_local(point)
    }

    fn local_from_world(&self, point: Vec3<S>) -> Vec3<S> {
        self.shape.local_from_world(point - self.shape.centre)
    }

    /// The velocity with which it deforms at a triangle.
    fn flow(&self, facet: &Facet<S>) -> Vec3<S> {
        self.shape.world_from_local(self.outline.mesh.velocity_on(facet.number, [S::splat(1.0 / 3.0); 2]))
    }
}

/// A sphere or a capsule against a mesh.
pub fn segment_on_mesh<S: Scalar>(
    outlines: &Outlines<S>,
    first: &Surface<S>,
    second: &Surface<S>,
    picks: &mut Picks<S>,
) {
    let radius = first.rounding;
    let [start, along] = segment_of(first);
    let mut is_inside = false;
    for end in [start, start + along] {
        let (Gap { distance, normal }, flow) = outlines.gap(second, end, radius);
        if distance.less(S::zero()) {
            picks.offer(end - normal * radius, Gap { distance: distance - radius, normal }, flow);
            is_inside = true;
        }
    }
    let mesh = Polyhedron { shape: second, outline: outlines.of(second) };
    let outline = &mesh.outline;
    let start = mesh.local_from_world(start);
    let along = second.local_from_world(along);
    let near = bounds_of([start, start, start + along], radius + picks.reach);
    let cone = S::splat(ROUND_CONE);
    outline.visit(
        |bounds| !is_inside && overlap(bounds, near),
        |facet| {
            let mut offer = |core: Vec3<S>, away: Vec3<S>| {
                let normal = second.world_from_local(unit(away));
                let gap = Gap { distance: away.length() - radius, normal };
                picks.offer(mesh.world_from_local(core) - normal * radius, gap, mesh.flow(facet));
            };
            let [a, b, c] = facet.corners;
            for end in [start, start + along] {
                let foot = foot_on_triangle(a - end, b - a, c - a);
                // A foot on a side counts too, if it is straight below. It is then on a flat edge, which nothing else tests.
                let height = -foot.point.dot(facet.outward);
                let height = if outline.mesh.is_closed { height } else { height.abs() };
                if (foot.point.length() * S::splat(1.0 - 1e-5)).less(height) {
                    offer(end, -foot.point);
                }
            }
            for (nth, from, edge) in outline.edges(facet) {
                let [s, t] = feet_on_segments(start - from, along, edge);
                let away = start + along * s - (from + edge * t);
                if (t * (S::splat(1.0) - t)).is_positive() && outline.edge_faces(facet, nth, unit(away), cone) {
                    offer(start + along * s, away);
                }
            }
            for nth in facet.own_corners() {
                let core = start + along * foot_on_segment(start - facet.corners[nth], along);
                if outline.corner_faces(facet, nth, unit(core - facet.corners[nth]), cone) {
                    offer(core, core - facet.corners[nth]);
                }
            }
        },
    );
}

/// A box or a mesh against a mesh, or a mesh against anything that is not round.
pub fn meet_polyhedra<S: Scalar>(
    outlines: &Outlines<S>,
    first: &Surface<S>,
    second: &Surface<S>,
    picks: &mut Picks<S>,
) {
    let one = Polyhedron { shape: first, outline: outlines.of(first) };
    let reach = picks.reach;
    let skin = picks.tolerance * S::splat(SKIN);
    let may_touch = |[low, high]: [Vec3<S>; 2]| {
        let middle = one.world_from_local((low + high) * S::splat(0.5));
        clearance_from(outlines, second, middle).less((high - low).length() * S::splat(0.5) + reach)
    };
    one.outline.visit(may_touch, |facet| {
        let corners @ [a, b, c] = facet.corners.map(|corner| one.world_from_local(corner));
        // The middle of a triangle may be inside a solid that none of its corners is in.
        let middle = second.form.is_obstacle().then(|| (a + b + c) * S::splat(1.0 / 3.0));
        for point in facet.own_corners().map(|nth| corners[nth]).chain(middle) {
            let (gap, flow) = outlines.gap(second, point, skin);
            if !second.form.is_obstacle() || gap.distance.less(-skin) {
                picks.offer(point, gap, flow);
            }
        }
        if second.form.is_obstacle() {
            let other = Polyhedron { shape: second, outline: outlines.of(second) };
            let near = bounds_of(corners.map(|corner| other.local_from_world(corner)), reach);
            other
                .outline
                .visit(|bounds| overlap(bounds, near), |theirs| facets([&one, &other], [facet, theirs], picks));
        }
    });
}

/// A lower bound on the signed distance from a shape, which takes no search. Inside a mesh it is zero or less.
fn clearance_from<S: Scalar>(outlines: &Outlines<S>, shape: &Surface<S>, point: Vec3<S>) -> S {
    let Form::Mesh(instance) = shape.form else { return outlines.gap(shape, point, S::zero()).0.distance };
    let mesh = outlines.of(shape).mesh;
    let seen = glance(mesh, shape.local_from_world(point - shape.centre));
    if mesh.is_closed && (seen.side * instance.sense()).less(S::zero()) { S::zero() } else { seen.clearance }
}

/// Offers the contacts between the features that two triangles stand for.
fn facets<S: Scalar>(shapes: [&Polyhedron<S>; 2], facets: [&Facet<S>; 2], picks: &mut Picks<S>) {
    let skin = picks.tolerance * S::splat(SKIN);
    let reach = picks.reach;
    let is_near = |distance: S| (-skin).less(distance) && distance.less(reach);
    let flow = shapes[1].flow(facets[1]);
    let corners = [0, 1].map(|side| facets[side].corners.map(|corner| shapes[side].world_from_local(corner)));
    // Features are tested where they will be as they meet, since a fast one is not yet over what it will hit.
    let path = picks.path(corners[0][0]);
    let until_touching = |path: Vec3<S>, Gap { distance, normal }: Gap<S>| {
        path * distance.max(S::zero()).div_or_zero(-normal.dot(path)).min(S::splat(1.0))
    };
    for (own, other, sign) in [(0, 1, S::splat(1.0)), (1, 0, S::splat(-1.0))] {
        let Polyhedron { shape, outline } = shapes[own];
        let [a, b, c] = corners[other];
        let outward = shapes[other].shape.world_from_local(facets[other].outward);
        let normals = [outward, -outward];
        for nth in facets[own].own_corners() {
            let point = corners[own][nth];
            for &normal in &normals[..if shapes[other].outline.mesh.is_closed { 1 } else { 2 }] {
                let distance = normal.dot(point - a);
                if !is_near(distance) {
                    continue;
                }
                let later = point + until_touching(path * sign, Gap { distance, normal });
                let foot = foot_on_triangle(a - later, b - a, c - a).point;
                let is_over = (foot - normal * normal.dot(foot)).length().less(picks.tolerance * S::splat(SLOP));
                if is_over
                    && outline.corner_faces(facets[own], nth, -shape.local_from_world(normal), S::splat(VERTEX_CONE))
                {
                    let on_first = if own == 0 { point } else { point - normal * distance };
                    picks.offer(on_first, Gap { distance, normal: normal * sign }, flow);
                }
            }
        }
    }
    for (nth, _, along) in shapes[0].outline.edges(facets[0]) {
        let along = shapes[0].shape.world_from_local(along);
        for (other_nth, _, other_along) in shapes[1].outline.edges(facets[1]) {
            let other_along = shapes[1].shape.world_from_local(other_along);
            let across = along.cross(other_along);
            if !(along.dot(along) * other_along.dot(other_along) * S::splat(1e-4)).less(across.dot(across)) {
                continue;
            }
            let apart = corners[0][nth] - corners[1][other_nth];
            let faces = |side: usize, nth: usize, normal: Vec3<S>| {
                let Polyhedron { shape, outline } = shapes[side];
                outline.edge_faces(facets[side], nth, shape.local_from_world(normal), S::splat(EDGE_CONE))
            };
            for normal in [unit(across), -unit(across)] {
                let gap = Gap { distance: normal.dot(apart), normal };
                if !is_near(gap.distance) {
                    continue;
                }
                let shares = feet_on_segments(apart + until_touching(path, gap), along, other_along);
                let cross = shares.iter().all(|&share| (share * (S::splat(1.0) - share)).is_positive());
                if cross && faces(1, other_nth, normal) && faces(0, nth, -normal) {
                    picks.offer(corners[0][nth] + along * shares[0], gap, flow);
                }
            }
        }
    }
}
