//! The distance field of a mesh collider, whose cost to query does not grow with the number of triangles.
//!
//! Space is cut into cells, and each holds the tangent plane at the nearest point of the mesh. Flat faces are exact,
//! and a sheet needs no thickness: a path is traced from the side on which it starts.

use super::kernel::Gap;
use crate::math::{Lane, Vec3};

/// Cells are grouped into cubic bricks, with this many along a side.
pub const BRICK: u32 = 4;
/// A plane with no solid behind it is marked by storing its normal at this length.
pub const TWO_SIDED: f64 = 2.0;
/// The most samples that [`trace`] takes along a path: for an ordinary particle, and for a bullet.
pub const TRACE_STEPS: u32 = 8;
pub const BULLET_TRACE_STEPS: u32 = 96;

/// A sparse grid of planes that approximates a mesh, in the collider's own frame.
#[derive(Clone, Debug)]
pub struct Field {
    pub origin: Vec3<f64>,
    pub cell: f64,
    /// The number of bricks along each axis.
    pub counts: [u32; 3],
    /// Each brick's first index in `planes`. A brick far from the surface has one plane p, and holds -1 - p.
    pub bricks: Vec<[f32; 1]>,
    /// Each plane's normal, and the dot product of the unit normal with any point of the plane.
    pub planes: Vec<[f32; 4]>,
}

#[inline(always)]
pub fn field_gap<L: Lane>(field: &Field, point: Vec3<L>) -> Gap<L> {
    let zero = L::zero();
    let one = L::splat(1.0);
    let brick = L::splat(BRICK.into());
    let counts =
        Vec3::new(L::splat(field.counts[0].into()), L::splat(field.counts[1].into()), L::splat(field.counts[2].into()));
    let free = (point - field.origin.cast()) * L::splat(1.0 / field.cell);
    let held = free.zip(
        counts * brick,
        #[inline(always)]
        |each, end| zero.max(each).min(end - L::splat(0.5)),
    );
    let cell = held.map(L::floor);
    let at = (held * L::splat(1.0 / f64::from(BRICK))).map(L::floor);
    let ([first], within) = (L::fetch(&field.bricks, at.x + counts.x * (at.y + counts.y * at.z)), cell - at * brick);
    let index = L::select(first.less(zero), -one - first, first + within.x + brick * (within.y + brick * within.z));
    let [x, y, z, offset] = L::fetch(&field.planes, index);

    let stored = Vec3::new(x, y, z);
    let beyond = (free - held) * L::splat(field.cell);
    let has_two_sides = L::splat(2.0).less(stored.dot(stored));
    let normal = stored * L::select(has_two_sides, L::splat(1.0 / TWO_SIDED), one);
    let height = normal.dot(point - beyond) - offset;
    let side = L::select(has_two_sides & height.less(zero), -one, one);
    let distance = height * side;
    let normal = normal * side;
    let is_beyond = beyond.dot(beyond).is_positive();
    if !L::any(is_beyond) {
        return Gap { distance, normal };
    }
    // Outside the grid, the offset from the surface is the offset from the grid plus the distance found there.
    let side = L::select(distance.less(zero), -one, one);
    let away = beyond + normal * distance;
    Gap {
        distance: L::select(is_beyond, (beyond.dot(beyond) + distance * distance).sqrt() * side, distance),
        normal: Vec3::select(is_beyond, away * side.div_or_zero(away.length()), normal),
    }
}

/// The move that takes a particle clear of the surface.
#[inline(always)]
pub fn way_out<L: Lane>(field: &Field, point: Vec3<L>, radius: L) -> Vec3<L> {
    let found = field_gap(field, point);
    let depth = (radius - found.distance).max(L::zero());
    // A long move ends under another cell's plane, so it is repeated. Any depth left over would become a velocity.
    let first = found.normal * depth;
    let is_long = L::splat(field.cell / 2.0).less(depth);
    if !L::any(is_long) {
        return first;
    }
    let found = field_gap(field, point + first);
    Vec3::select(is_long, first + found.normal * (radius - found.distance).max(L::zero()), first)
}

/// Sphere-traces a path until it runs into the surface, in at most `glances` samples. Returns the share of the path
/// covered, and the gap there. The share is over 1 if the path hits nothing.
#[inline(always)]
pub fn trace<L: Lane>(field: &Field, start: Vec3<L>, path: Vec3<L>, radius: L, glances: u32) -> (L, Gap<L>) {
    let length = path.length();
    let close = L::splat(field.cell / 2.0);
    let mut share = L::zero();
    let mut found = field_gap(field, start);
    for glance in 1..=glances {
        // It is safe to step by the clearance. A path that only grazes the surface goes on, as it may reach a corner.
        let clearance = found.distance - radius;
        let left = (L::splat(1.0) - share) * length;
        let runs_into =
            clearance.less(close) & (clearance + found.normal.dot(path) * (L::splat(1.0) - share)).less(L::zero());
        let stride = L::select(runs_into, L::zero(), clearance.max(close));
        let goes_on = stride.is_positive() & stride.less(left);
        if glance == glances || !L::any(goes_on) {
            return (L::select(stride.is_positive(), L::splat(2.0), share), found);
        }
        share = L::select(goes_on, share + stride / length, share);
        found = field_gap(field, start + path * share);
    }
    (L::splat(2.0), found)
}
