//! The corners and edges of an obstacle, which are its *features*. All is in the obstacle's own frame.
//!
//! A sphere is one corner, and a capsule is an edge with a corner at each end. Their `rounding` is added to every reach.

use crate::math::{Lane, Scalar, Vec3};
use crate::physics::closest::{Foot, feet_on_segments, foot_on_triangle};
use crate::physics::collider::hierarchy::{NO_TRIANGLE, Posed, spread};
use crate::physics::collider::kernel::{Form, Gap, Meshes, Surface, box_gap};
use crate::physics::collider::mesh::{glance, mesh_gap};

/// The tolerance, as a cosine, in telling which way a feature faces.
pub const CONE_TOLERANCE: f64 = 0.1;
/// An edge of a rigid mesh is no feature if its two triangles are flat to within this angle, in radians.
pub const FLAT_ANGLE: f64 = 1e-4;
/// The search for features goes this much farther than it is asked to, so that rounding loses none.
pub const SEARCH_LEEWAY: f64 = 1.02;

/// A solid or a mesh. A mesh's feature 6 t + k is the one of [bit k](crate::physics::collider::hierarchy::Triangle::owns)
/// of its triangle t. A solid's is x + 3 y + 9 z, where each is 0 at the low side, 2 at the high, and 1 along an edge.
#[derive(Clone, Copy)]
pub struct Obstacle<'a, S> {
    pub surface: &'a Surface<S>,
    /// The mesh, and -1 for a container or else 1.
    pub mesh: Option<(Posed<'a>, S)>,
}

/// A feature's place. `along` is zero for a corner.
#[derive(Clone, Copy)]
pub struct Segment<S> {
    pub from: Vec3<S>,
    pub along: Vec3<S>,
    pub is_edge: bool,
}

impl<L: Lane> Segment<L> {
    /// The shortest way from the feature to a face's side, and how far along the side and the feature its ends are.
    #[inline(always)]
    pub fn to_side(self, start: Vec3<L>, end: Vec3<L>) -> (Vec3<L>, [L; 2]) {
        let apart = start - self.from;
        let side = end - start;
        let [own, other] = feet_on_segments(apart, side, self.along);
        (apart + side * own - self.along * other, [own, other])
    }

    /// The point of a triangle that is closest to a corner, as seen from the corner.
    #[inline(always)]
    pub fn to_triangle(self, [a, b, c]: [Vec3<L>; 3]) -> Foot<L> {
        foot_on_triangle(a - self.from, b - a, c - a)
    }
}

/// How a direction from a feature lies to the surface round it.
pub struct Facing {
    /// None of the surface is in front.
    pub is_outward: bool,
    /// It points into the solid, and has no more of the surface behind it than in front.
    pub is_inward: bool,
}

#[inline(always)]
fn sides<S: Scalar>(feature: u32) -> Vec3<S> {
    // A table, since the divisions would take a good part of a pair's time.
    const SIDES: [[f32; 3]; 27] = {
        let mut all = [[0.0; 3]; 27];
        let mut nth = 0;
        while nth < 27 {
            all[nth] = [(nth % 3) as f32 - 1.0, (nth / 3 % 3) as f32 - 1.0, (nth / 9) as f32 - 1.0];
            nth += 1;
        }
        all
    };
    spread(SIDES[feature as usize])
}

/// The points at the ends of a mesh's feature. A corner's are the same.
#[inline(always)]
pub fn ends_of(mesh: Posed, feature: u32) -> [u32; 2] {
    let corners = mesh.triangles[feature as usize / 6].corners;
    [corners[feature as usize % 3], corners[(feature + u32::from(feature % 6 >= 3)) as usize % 3]]
}

impl<'a, S: Scalar> Obstacle<'a, S> {
    #[inline(always)]
    pub fn new(surface: &'a Surface<S>, meshes: &'a Meshes) -> Self {
        let Form::Mesh(instance) = surface.form else { return Self { surface, mesh: None } };
        Self { surface, mesh: Some((surface.posed(meshes, instance), instance.sense())) }
    }

    /// Its mesh, if that deforms.
    #[inline(always)]
    pub fn deforming(&self) -> Option<Posed<'a>> {
        self.mesh.map(|(mesh, _)| mesh).filter(|mesh| mesh.deformation.is_some())
    }

    /// The gap at a point, which for a mesh is not looked for beyond `reach`.
    pub fn gap(&self, point: Vec3<S>, reach: S) -> Gap<S> {
        if let Some((mesh, sense)) = self.mesh {
            return mesh_gap(mesh, sense, point, reach, reach).gap;
        }
        let gap = box_gap(point, self.surface.half_size);
        Gap { distance: gap.distance - self.surface.rounding, ..gap }
    }

    /// Whether a point is in the solid. `reach` is as for [`Self::gap`].
    #[inline(always)]
    pub fn contains(&self, point: Vec3<S>, reach: S) -> bool {
        match self.mesh {
            Some(_) => self.gap(point, reach).distance.less(S::zero()),
            None => box_gap(point, self.surface.half_size).distance.less(self.surface.rounding),
        }
    }

    /// Visits, in a fixed order, each feature that may be within `range` of a triangle: now, or if a mesh deforms, at
    /// any time from now `until` a share of the step.
    #[inline(always)]
    pub fn features(
        &self,
        [a, b, c]: [Vec3<S>; 3],
        range: S,
        until: Option<f32>,
        mut visit: impl FnMut(u32, Segment<S>),
    ) {
        let half = S::splat(0.5);
        let range = (range + self.surface.rounding) * S::splat(SEARCH_LEEWAY);
        let low = a.zip(b, S::min).zip(c, S::min);
        let high = a.zip(b, S::max).zip(c, S::max);
        let (centre, size) = ((low + high) * half, (high - low) * half);
        let clearance = match self.mesh {
            Some((mesh, _)) => glance(mesh, centre).clearance,
            None => box_gap(centre, self.surface.half_size).distance,
        };
        if !clearance.less(size.length() + range) {
            return;
        }
        let normal = (b - a).cross(c - a);
        let height = range * normal.length();
        let is_near = |min: Vec3<S>, max: Vec3<S>| {
            let (middle, extent) = ((min + max) * half, (max - min) * half);
            let apart = ((middle - centre).map(S::abs) - extent - size).map(|each| each.max(S::zero()));
            apart.dot(apart).less(range * range)
                && !height.less(normal.dot(middle - a).abs() - normal.map(S::abs).dot(extent))
        };
        let mut offer = |feature| {
            let segment @ Segment { from, along, .. } = self.segment(feature);
            let (mut min, mut max) = (from.zip(from + along, S::min), from.zip(from + along, S::max));
            if let Some((mesh, share)) = self.deforming().zip(until) {
                for end in ends_of(mesh, feature).map(|point| Posed { share, ..mesh }.point(point)) {
                    (min, max) = (min.zip(end, S::min), max.zip(end, S::max));
                }
            }
            if is_near(min, max) && !self.is_flat(feature, segment) {
                visit(feature, segment);
            }
        };
        let Some((mesh, _)) = self.mesh else {
            (0..27).filter(|&feature| self.solid_has(feature)).for_each(offer);
            return;
        };
        mesh.walk_until(until, |node| {
            let enters = is_near(spread(node.min), spread(node.max));
            if enters && node.triangle != NO_TRIANGLE {
                let owns = mesh.triangles[node.triangle as usize].owns;
                (0..6).filter(|bit| owns >> bit & 1 == 1).for_each(|bit| offer(6 * node.triangle + bit));
            }
            enters
        });
    }

    /// Along an axis in which a solid has no size, its two sides are one.
    fn solid_has(&self, feature: u32) -> bool {
        let Vec3 { x, y, z } = self.surface.half_size;
        let digits = [(feature % 3, x), (feature / 3 % 3, y), (feature / 9, z)];
        digits.iter().filter(|&&(digit, _)| digit == 1).count() < 2
            && digits.iter().all(|&(digit, size)| digit == 2 || size.is_positive())
    }

    #[inline(always)]
    pub fn segment(&self, feature: u32) -> Segment<S> {
        if let Some((mesh, _)) = self.mesh {
            let [from, to] = ends_of(mesh, feature);
            let from = mesh.point(from);
            return Segment { from, along: mesh.point(to) - from, is_edge: feature % 6 >= 3 };
        }
        let half_size = self.surface.half_size;
        let middle = sides::<S>(feature).zip(half_size, |side, size| side * size);
        let half = half_size - middle.map(S::abs);
        Segment { from: middle - half, along: half + half, is_edge: half.dot(half).is_positive() }
    }

    /// For an edge of a mesh, the directions from its start to the far corners of the triangles at either side.
    fn wings(mesh: Posed, feature: u32, from: Vec3<S>) -> [Vec3<S>; 2] {
        let triangle = &mesh.triangles[feature as usize / 6];
        let edge = feature as usize % 3;
        [mesh.point(triangle.corners[(edge + 2) % 3]) - from, mesh.point(triangle.wings[edge]) - from]
    }

    fn is_flat(&self, feature: u32, Segment { from, along, is_edge }: Segment<S>) -> bool {
        let Some((mesh, _)) = self.mesh.filter(|(mesh, _)| is_edge && mesh.deformation.is_none()) else { return false };
        let [one, other] = Self::wings(mesh, feature, from);
        let (one, other) = (along.cross(one), along.cross(other));
        one.cross(other).length().less(-one.dot(other) * S::splat(FLAT_ANGLE))
    }

    /// How a unit `direction` from a feature lies.
    pub fn facing(&self, feature: u32, Segment { from, along, is_edge }: Segment<S>, direction: Vec3<S>) -> Facing {
        let zero = S::zero();
        let mut least = zero;
        let mut most = zero;
        let mut note = |wing: Vec3<S>| {
            let across = wing - along * wing.dot(along).div_or_zero(along.dot(along));
            let cosine = direction.dot(across).div_or_zero(across.length());
            least = least.min(cosine);
            most = most.max(cosine);
        };
        if let Some((mesh, _)) = self.mesh {
            if is_edge {
                Self::wings(mesh, feature, from).into_iter().for_each(note);
            } else {
                let corner = mesh.triangles[feature as usize / 6].corners[feature as usize % 3];
                mesh.rings[corner as usize].into_iter().for_each(|point| note(mesh.point(point) - from));
            }
        } else {
            // A solid's wings lie along its axes, at right angles to the feature.
            let wings = sides::<S>(feature).zip(self.surface.half_size, |side, size| -side * size);
            let Vec3 { x, y, z } = direction.zip(wings, |each, wing| (each * wing).div_or_zero(wing.abs()));
            least = zero.min(x).min(y).min(z);
            most = zero.max(x).max(y).max(z);
        }
        let is_inward = S::splat(-CONE_TOLERANCE).less(least + most) && direction.dot(self.outward(feature)).less(zero);
        Facing { is_outward: !is_inward && most.less(S::splat(CONE_TOLERANCE)), is_inward }
    }

    /// A direction out of the solid at a feature, of any length. It is zero if the obstacle is round or has no inside.
    #[inline(always)]
    pub fn outward(&self, feature: u32) -> Vec3<S> {
        match self.mesh {
            Some((mesh, sense)) if mesh.is_closed => {
                let [a, b, c] = mesh.corners(feature / 6);
                (b - a).cross(c - a) * (sense * S::splat(mesh.triangles[feature as usize / 6].winding.into()))
            }
            None if !self.surface.rounding.is_positive() => sides(feature),
            _ => Vec3::zero(),
        }
    }
}
