//! Points that ride on a collider.

use glam::DVec3;

use super::hierarchy::{NO_TRIANGLE, Posed};
use super::kernel::{Form, Gap, Meshes, Surface, gap, gap_to_mesh};
use crate::math::{Scalar, Vec3};
use crate::physics::closest::foot_on_triangle;
use crate::physics::integrate::surroundings::Surroundings;

/// The `surface` of a point that stays where it is.
pub const NO_SURFACE: u32 = u32::MAX;

/// A point that is fixed in a collider's frame, or if the collider deforms, in the frame of one of its triangles.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub surface: u32,
    pub triangle: u32,
    /// Where on the triangle the frame's origin is, as the weights of the second and the third corner.
    pub weights: [f64; 2],
    /// The point, and the direction away from the collider, in that frame.
    pub offset: Vec3<f64>,
    pub outward: Vec3<f64>,
}

/// Where a [`Binding`] is, in world space.
pub struct Bound<S> {
    pub position: Vec3<S>,
    pub outward: Vec3<S>,
}

/// The gap from a surface to a point at any distance, as the scene starts.
pub fn gap_at_start(surface: &Surface<f64>, meshes: &Meshes, point: DVec3) -> Gap<f64> {
    let Form::Mesh(instance) = surface.form else { return gap(surface, point.into(), Vec3::zero()) };
    gap_to_mesh(surface, meshes, instance, Vec3::from(point) - surface.centre, 1e-9, f64::from(f32::MAX)).gap
}

/// A point on a triangle, and axes along its first side, across it and out of it.
fn triangle_frame<S: Scalar>(mesh: Posed, triangle: u32, [u, v]: [f64; 2]) -> (Vec3<S>, [Vec3<S>; 3]) {
    let unit = |vector: Vec3<S>| vector * S::splat(1.0).div_or_zero(vector.length());
    let [a, b, c] = mesh.corners::<S>(triangle);
    let along = unit(b - a);
    let normal = unit((b - a).cross(c - a));
    (a + (b - a) * S::splat(u) + (c - a) * S::splat(v), [along, normal.cross(along), normal])
}

impl Binding {
    pub fn fixed_at(point: DVec3) -> Self {
        let (offset, outward) = (point.into(), Vec3::zero());
        Self { surface: NO_SURFACE, triangle: NO_TRIANGLE, weights: [0.0; 2], offset, outward }
    }

    /// Binds a point to the surface of this number, as the scene starts.
    pub fn new(surfaces: &[Surface<f64>], meshes: &Meshes, number: usize, point: DVec3) -> Self {
        let surface = &surfaces[number];
        let Gap { distance, normal } = gap_at_start(surface, meshes, point);
        let offset = surface.local_from_world(Vec3::from(point) - surface.centre);
        let outward = surface.local_from_world(normal);
        let mut binding = Self { surface: number as u32, offset, outward, ..Self::fixed_at(point) };
        let mesh = match surface.form {
            Form::Mesh(instance) if meshes[instance.number as usize].deformer.is_some() => {
                surface.posed(meshes, instance)
            }
            _ => return binding,
        };
        let mut least = 1.01 * distance.abs() + 1e-6;
        mesh.walk(|node| {
            let is_near = (offset - node.clamp(offset)).length() < least;
            if is_near && node.triangle != NO_TRIANGLE {
                let [a, b, c] = mesh.corners::<f64>(node.triangle);
                let foot = foot_on_triangle(a - offset, b - a, c - a);
                if foot.point.length() < least {
                    least = foot.point.length();
                    let (origin, axes) = triangle_frame(mesh, node.triangle, foot.weights);
                    let in_frame = |vector| DVec3::from(axes.map(|axis: Vec3<f64>| axis.dot(vector))).into();
                    let (offset, outward) = (in_frame(offset - origin), in_frame(outward));
                    binding = Self { triangle: node.triangle, weights: foot.weights, offset, outward, ..binding };
                }
            }
            is_near
        });
        binding
    }

    /// Where it is after this many substeps of the step.
    pub fn bound<S: Scalar>(&self, around: &Surroundings<S>, substeps: u32) -> Bound<S> {
        let (mut position, mut outward) = (self.offset.cast(), self.outward.cast());
        let Some(surface) = around.surfaces(substeps).get(self.surface as usize) else {
            return Bound { position, outward };
        };
        if let Form::Mesh(instance) = surface.form
            && self.triangle != NO_TRIANGLE
        {
            let (origin, [x, y, z]) =
                triangle_frame(surface.posed(around.meshes(), instance), self.triangle, self.weights);
            let from_frame = |vector: Vec3<S>| x * vector.x + y * vector.y + z * vector.z;
            (position, outward) = (origin + from_frame(position), from_frame(outward));
        }
        let position = surface.centre + surface.world_from_local(position);
        Bound { position, outward: surface.world_from_local(outward) }
    }
}
