//! The corners, edges and triangles of a box or a mesh, which meet those of other meshes and of cloth.

use crate::math::{Scalar, Vec3};
use crate::physics::collider::hierarchy::{NO_TRIANGLE, Node, Posed, Triangle, spread};
use crate::physics::collider::kernel::{Form, Gap, Surface};
use crate::physics::collider::mesh::Instance;
use crate::physics::integrate::surroundings::Surroundings;

/// An edge is flat, and nothing can catch on it, if the sine of the angle between its triangles is under this.
pub const FLAT: f64 = 1e-4;

/// Gives the outline of any box or mesh in the scene.
pub struct Outlines<'a, S> {
    pub around: &'a Surroundings<S>,
    /// The number of the mesh that stands for every box.
    pub cube: u32,
}

/// A mesh, or a cube that is scaled to a box. All is in the shape's own frame.
pub struct Outline<'a, S> {
    pub mesh: Posed<'a>,
    scale: Vec3<S>,
    /// 1, or -1 for a container.
    sense: S,
}

/// One triangle of an outline.
pub struct Facet<S> {
    pub number: u32,
    pub triangle: Triangle,
    pub corners: [Vec3<S>; 3],
    /// Its unit normal, which points out of the solid if the mesh is closed.
    pub outward: Vec3<S>,
}

/// Whether it is a sphere or a capsule.
#[inline(always)]
pub fn is_round<S: Scalar>(shape: &Surface<S>) -> bool {
    shape.form == Form::Solid && shape.rounding.is_positive()
}

/// The start of the segment at the core of a sphere or a capsule, and the way to its end.
pub fn segment_of<S: Scalar>(shape: &Surface<S>) -> [Vec3<S>; 2] {
    let half = shape.axes[1] * shape.half_size.y;
    [shape.centre - half, half + half]
}

/// The lowest and the highest corner of the box round some points, grown by `margin`.
pub fn bounds_of<S: Scalar>([a, b, c]: [Vec3<S>; 3], margin: S) -> [Vec3<S>; 2] {
    [a.zip(b, S::min).zip(c, S::min).map(|low| low - margin), a.zip(b, S::max).zip(c, S::max).map(|high| high + margin)]
}

#[inline(always)]
pub fn overlap<S: Scalar>([low, high]: [Vec3<S>; 2], [min, max]: [Vec3<S>; 2]) -> bool {
    let beyond = (low - max).zip(min - high, S::max);
    !beyond.x.max(beyond.y).max(beyond.z).is_positive()
}

impl<'a, S: Scalar> Outlines<'a, S> {
    pub fn of(&self, shape: &Surface<S>) -> Outline<'a, S> {
        let (instance, scale) = match shape.form {
            Form::Mesh(instance) => (instance, spread([1.0; 3])),
            _ => (Instance { number: self.cube, is_container: false }, shape.half_size),
        };
        Outline { mesh: shape.posed(self.around.meshes(), instance), scale, sense: instance.sense() }
    }

    /// The gap from any shape to a point, and the velocity with which it deforms there. A mesh is searched within `reach`.
    #[inline(always)]
    pub fn gap(&self, shape: &Surface<S>, point: Vec3<S>, reach: S) -> (Gap<S>, Vec3<S>) {
        self.around.gap_to(shape, point, Vec3::zero(), reach)
    }

    #[inline(always)]
    pub fn deforming_speed(&self, shape: &Surface<S>) -> S {
        if matches!(shape.form, Form::Mesh(_)) { S::splat(self.of(shape).mesh.speed().into()) } else { S::zero() }
    }
}

impl<S: Scalar> Outline<'_, S> {
    fn scaled(&self, point: Vec3<S>) -> Vec3<S> {
        point.zip(self.scale, |each, scale| each * scale)
    }

    pub fn point(&self, number: u32) -> Vec3<S> {
        self.scaled(self.mesh.point(number))
    }

    /// Visits each triangle whose box, and every box above it, `is_wanted`.
    pub fn visit(&self, is_wanted: impl Fn([Vec3<S>; 2]) -> bool, mut visit: impl FnMut(&Facet<S>)) {
        self.mesh.walk(|&Node { min, max, triangle: number, .. }| {
            let enters = is_wanted([self.scaled(spread(min)), self.scaled(spread(max))]);
            if enters && number != NO_TRIANGLE {
                let triangle = self.mesh.triangles[number as usize];
                let corners @ [a, b, c] = triangle.corners.map(|corner| self.point(corner));
                let outward =
                    super::kernel::unit((b - a).cross(c - a)) * (S::splat(triangle.winding.into()) * self.sense);
                visit(&Facet { number, triangle, corners, outward });
            }
            enters
        });
    }

    /// The edges that a triangle stands for, less any flat ones: each one's number, its start and the way to its end.
    pub fn edges<'b>(&'b self, facet: &'b Facet<S>) -> impl Iterator<Item = (usize, Vec3<S>, Vec3<S>)> + 'b {
        let is_sharp = |&nth: &usize| {
            let wing = self.point(facet.triangle.wings[nth]) - facet.corners[nth];
            let is_border = facet.triangle.wings[nth] == facet.triangle.corners[(nth + 2) % 3];
            is_border || (wing.length() * S::splat(FLAT)).less(wing.dot(facet.outward).abs())
        };
        let owned = (0..3).filter(|nth| facet.triangle.owns & (8 << nth) != 0).filter(is_sharp);
        owned.map(|nth| (nth, facet.corners[nth], facet.corners[(nth + 1) % 3] - facet.corners[nth]))
    }

    /// Whether `normal` leads out of the solid at a triangle's corner. Its neighbours may rise by the slope `cone`.
    pub fn corner_faces(&self, facet: &Facet<S>, nth: usize, normal: Vec3<S>, cone: S) -> bool {
        let ring = self.mesh.rings[facet.triangle.corners[nth] as usize];
        self.is_outward(facet, normal)
            && ring.iter().all(|&other| is_below(self.point(other) - facet.corners[nth], normal, cone))
    }

    /// The same for an edge, and the two triangles beside it.
    pub fn edge_faces(&self, facet: &Facet<S>, nth: usize, normal: Vec3<S>, cone: S) -> bool {
        let start = facet.corners[nth];
        let along = super::kernel::unit(facet.corners[(nth + 1) % 3] - start);
        let wings = [facet.corners[(nth + 2) % 3], self.point(facet.triangle.wings[nth])].map(|wing| wing - start);
        self.is_outward(facet, normal)
            && wings.iter().all(|&wing| is_below(wing - along * along.dot(wing), normal, cone))
    }

    /// Where a mesh is nearly flat, the neighbours alone cannot tell its inside from its outside.
    fn is_outward(&self, facet: &Facet<S>, normal: Vec3<S>) -> bool {
        !self.mesh.is_closed || S::splat(-0.9).less(facet.outward.dot(normal))
    }
}

impl<S: Scalar> Facet<S> {
    /// The numbers of the corners that it stands for.
    pub fn own_corners(&self) -> impl Iterator<Item = usize> {
        (0..3).filter(|nth| self.triangle.owns & (1 << nth) != 0)
    }
}

fn is_below<S: Scalar>(arm: Vec3<S>, normal: Vec3<S>, cone: S) -> bool {
    !(arm.length() * cone).less(arm.dot(normal))
}
