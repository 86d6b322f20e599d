//! The signed distance from a point to a mesh collider, in the collider's own frame.

use super::hierarchy::{Posed, spread};
use super::kernel::{Gap, box_gap};
use crate::math::{Lane, Vec3};

/// A point that is more than this many cells inside a mesh heads for the point that its cell holds. Near the middle of
/// a round mesh, finding the very nearest would mean looking at every triangle.
pub const DEEPEST_SEARCH: f64 = 4.0;

/// The mesh of a surface. Copies of a mesh have the same `number`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instance {
    /// The number of its hierarchy in the model.
    pub number: u32,
    /// Whether the solid is outside the mesh.
    pub is_container: bool,
}

impl Instance {
    /// -1 for a container, and otherwise 1.
    #[inline(always)]
    pub fn sense<L: Lane>(self) -> L {
        L::splat(if self.is_container { -1.0 } else { 1.0 })
    }
}

/// What the grid knows of a point.
#[derive(Clone, Copy)]
pub struct Glance<L> {
    /// A lower bound on the distance to the mesh. If it is positive, `side` is the point's own.
    pub clearance: L,
    /// Positive if the cell's centre is outside the mesh, negative if it is inside, and zero in doubt.
    pub side: L,
    centre: Vec3<L>,
    /// A point of the mesh that is about the nearest.
    foot: Vec3<L>,
    /// How far a search from inside the mesh may go.
    deepest: L,
}

/// A point's gap to a mesh.
#[derive(Clone, Copy)]
pub struct MeshGap<L: Lane> {
    pub gap: Gap<L>,
    /// The velocity with which the mesh deforms at the nearest point.
    pub velocity: Vec3<L>,
    /// Whether a second wall is within the radius too.
    pub is_in_crease: L::Mask,
}

/// A mesh that deforms has no grid, which would have to be made again in each step. In place of a cell's centre, it
/// has a point beyond the nearest face of its box.
#[inline(always)]
fn glance_at_box<L: Lane>(mesh: Posed, point: Vec3<L>) -> Glance<L> {
    let root = mesh.root();
    let (min, max) = (spread::<L>(root.min), spread::<L>(root.max));
    let Gap { distance, normal } = box_gap(point - (min + max) * L::splat(0.5), (max - min) * L::splat(0.5));
    // The way there is skew, so that it does not run along an edge of a regular mesh.
    let centre = point + (normal + spread([0.113, 0.137, 0.173])) * (max - min).length();
    let deepest = L::splat(f32::MAX.into());
    Glance { clearance: distance.max(L::zero()), side: L::splat(1.0), centre, foot: mesh.point(0), deepest }
}

#[inline(always)]
pub fn glance<L: Lane>(mesh: Posed, point: Vec3<L>) -> Glance<L> {
    if mesh.deformation.is_some() {
        return glance_at_box(mesh, point);
    }
    let zero = L::zero();
    let grid = &mesh.grid;
    let size = L::splat(grid.cell.into());
    let counts = spread::<L>([grid.counts[0] as f32, grid.counts[1] as f32, grid.counts[2] as f32]);
    let held = mesh.nodes[0].clamp(point);
    let at = ((held - spread(grid.origin)) * L::splat(1.0 / f64::from(grid.cell))).zip(
        counts,
        #[inline(always)]
        |each, count| each.floor().min(count - L::splat(1.0)),
    );
    let [x, y, z, bound] = L::fetch(&grid.cells, at.x + counts.x * (at.y + counts.y * at.z));
    let centre = spread(grid.origin) + (at + spread([0.5; 3])) * size;
    let within = (bound.abs() - (held - centre).length()).max(zero);
    let beyond = (point - held).dot(point - held);
    Glance {
        clearance: (beyond + within * within).sqrt(),
        side: L::select(beyond.is_positive(), L::splat(1.0), bound),
        centre,
        foot: Vec3::new(x, y, z),
        deepest: L::splat(DEEPEST_SEARCH) * size,
    }
}

/// Where the mesh is farther than `reach`, and the point is not in the solid, the gap has that distance and no normal.
///
/// It is not inlined, since there is a copy of its callers for each integrator.
#[inline(never)]
pub fn mesh_gap<L: Lane>(mesh: Posed, sense: L, point: Vec3<L>, radius: L, reach: L) -> MeshGap<L> {
    L::run(
        #[inline(always)]
        || signed_gap(mesh, sense, point, radius, reach),
    )
}

#[inline(always)]
fn signed_gap<L: Lane>(mesh: Posed, sense: L, point: Vec3<L>, radius: L, reach: L) -> MeshGap<L> {
    let zero = L::zero();
    let one = L::splat(1.0);
    let Glance { clearance, side, centre, foot, deepest } = glance(mesh, point);
    let mut side = if mesh.is_closed { side * sense } else { one };
    let may_be_near = clearance.less(reach);
    if !L::any(may_be_near | side.less(zero)) {
        let gap = Gap { distance: reach, normal: Vec3::zero() };
        return MeshGap { gap, velocity: Vec3::zero(), is_in_crease: may_be_near };
    }
    let farthest = (point - foot).length() + radius;
    let mut nearest = mesh.nearest(point, L::select(may_be_near, reach.min(farthest), zero), radius);
    let is_in_crease = nearest.is_in_crease;
    if mesh.is_closed {
        // The side is guessed from the nearest triangle, or else from the cell. Only a guess of solid is checked.
        let is_unsure = !clearance.is_positive();
        let [_, parity] = mesh.parities(is_unsure & !nearest.is_found, point, centre - point, zero);
        side = L::select(is_unsure & nearest.is_found, nearest.away.dot(nearest.outward) * sense, side * parity);
        let is_suspect = is_unsure & !side.is_positive();
        if L::any(is_suspect) {
            side = L::select(is_suspect, mesh.side(is_suspect, point) * sense, side);
        }
        let is_deep = side.less(zero) & !nearest.is_found;
        if L::any(is_deep) {
            let deeper = mesh.nearest(point, L::select(is_deep, farthest.min(deepest), zero), zero);
            let away = Vec3::select(deeper.is_found, deeper.away, point - foot);
            nearest.away = Vec3::select(is_deep, away, nearest.away);
            nearest.velocity = Vec3::select(is_deep, deeper.velocity, nearest.velocity);
            nearest.is_found = nearest.is_found | is_deep;
        }
    }
    let sign = L::select(side.less(zero), -one, one);
    let distance = nearest.away.length();
    let direction = Vec3::select(distance.is_positive(), nearest.away * sign, nearest.outward * sense);
    let gap = Gap {
        distance: L::select(nearest.is_found, distance * sign, reach),
        normal: Vec3::select(nearest.is_found, direction * one.div_or_zero(direction.length()), Vec3::zero()),
    };
    MeshGap { gap, velocity: nearest.velocity, is_in_crease }
}
