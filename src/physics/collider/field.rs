//! A mesh as a collider, at a cost that does not grow with its triangles.
//!
//! Space is cut into cells, and each holds the plane that touches the mesh nearest to it. Flat faces are exact, and a sheet
//! needs no thickness: a path is followed from the side on which it starts.

use super::kernel::Gap;
use crate::math::{Lane, Vec3};

/// The cells along the side of a brick.
pub const BRICK: u32 = 4;
/// The length of the normal of a plane that has no solid behind it.
pub const TWO_SIDED: f64 = 2.0;
/// How many looks a path gets: an ordinary one, and a bullet's.
pub const GLANCES: u32 = 8;
pub const BULLET_GLANCES: u32 = 96;

/// In the collider's own frame.
#[derive(Clone, Debug)]
pub struct Field {
    pub origin: Vec3<f64>,
    pub cell: f64,
    /// Of bricks.
    pub counts: [u32; 3],
    /// Where each brick's planes start. One that is far from the surface has a single plane p, and holds -1 - p.
    pub bricks: Vec<[f32; 1]>,
    /// A normal, and its product with any point of the plane.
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
    // Outside the cells, the way to the surface is first the way to them.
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
    // A long move ends under another cell's plane, and what is left of the way must not become a velocity.
    let first = found.normal * depth;
    let is_long = L::splat(field.cell / 2.0).less(depth);
    if !L::any(is_long) {
        return first;
    }
    let found = field_gap(field, point + first);
    Vec3::select(is_long, first + found.normal * (radius - found.distance).max(L::zero()), first)
}

/// Follows a path to where it comes close to the surface: the share of it so far, and the gap there. The share is over 1
/// if it never does.
#[inline(always)]
pub fn trace<L: Lane>(field: &Field, start: Vec3<L>, path: Vec3<L>, radius: L, glances: u32) -> (L, Gap<L>) {
    let length = path.length();
    let close = L::splat(field.cell / 2.0);
    let mut share = L::zero();
    let mut found = field_gap(field, start);
    for glance in 1..=glances {
        // No surface is nearer than the gap. One that is touched and not run into may still lead to a corner.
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
