//! Builds the `[[rigid]]` bodies.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

use super::compound::Compound;
use super::kernel::{InverseMass, Kinematics, Solid, Twist};
use super::mass::MassProperties;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::math::{Bounds, Lane, Quat, Scalar, Vec3};
use crate::physics::collider::deformation::ColliderMesh;
use crate::physics::collider::hierarchy::Hierarchy;
use crate::physics::collider::kernel::{Form, Surface};
use crate::physics::collider::mesh::Instance;
use crate::physics::collider::{dimensions, have_one_source};
use crate::scene;
use crate::scene::Color;
use crate::scene::rigid::{DEFAULT_DENSITY, Rigid, RigidShape};
use crate::text::suggest;
use crate::world::{BuildContext, shape};

/// A mesh is flat if its volume is under this, times its area to the power 3/2. A sheet of paper has 4e-4.
const LEAST_BULK: f64 = 1e-6;
/// A body that is fixed to the world is solved as this many times heavier, so that a light shelf is as firm as a wall.
const FIXED_HEAVINESS: f64 = 1e6;
const HAS_NO_VOLUME: &str =
    "so it has no volume; give a closed mesh or a thin box, or make it a [[cloth]] or a [[collider]]";

/// A `[[rigid]]` of the scene.
#[derive(Debug)]
pub struct RigidBody {
    pub name: String,
    pub color: Color,
    /// Whether the scene gives its colour, which then replaces the materials of a mesh's file.
    pub has_own_color: bool,
    pub shape: Arc<Shape>,
    /// In kilograms.
    pub mass: f64,
    pub friction: f64,
    pub restitution: f64,
    pub collides: bool,
    /// Whether fixed joints hold it to the world, directly or through other bodies.
    pub is_fixed: bool,
    pub compound: Compound,
    pub start: Kinematics,
}

/// A body's geometry, which copies of a mesh share. Its *principal frame* is at its centre of mass, along its principal
/// axes. The solver works in that frame, and users in the body's *own frame*, where its shape is given.
#[derive(Debug)]
pub struct Shape {
    pub form: Form,
    /// Half the size of its core, or of the box round a mesh, in the principal frame.
    pub half_size: DVec3,
    pub rounding: f64,
    /// How far the farthest point of its surface is from the centre of mass, in metres.
    pub radius: f64,
    /// Half its least width, in metres. For a mesh it is the volume over the area, which is half the width of a wall.
    pub thickness: f64,
    pub properties: MassProperties,
    /// In the body's own frame.
    pub mesh: Option<Mesh>,
}

impl Kinematics {
    pub fn world_from_principal(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.orientation.wide().normalize(), self.position.wide())
    }
}

impl Shape {
    pub fn principal_from_own(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.properties.principal_axes, self.properties.centre).inverse()
    }

    /// The state of a body of this shape whose own frame has this pose.
    pub fn placed(&self, position: DVec3, rotation: DQuat, twist: Twist) -> Kinematics {
        let MassProperties { centre, principal_axes, .. } = self.properties;
        Kinematics {
            position: (position + rotation * centre).into(),
            orientation: (rotation * principal_axes).into(),
            twist,
        }
    }

    /// Its surface as triangles, in the body's own frame. The faces of a box share no vertex, so that they shade flat.
    pub fn surface(&self) -> Cow<'_, Mesh> {
        match &self.mesh {
            Some(mesh) => Cow::Borrowed(mesh),
            None if self.rounding > 0.0 => Cow::Owned(Mesh::capsule(self.rounding, self.half_size.y)),
            None => Cow::Owned(Mesh::faceted_box(self.half_size)),
        }
    }

    fn rounded_box(half_size: DVec3, rounding: f64, properties: MassProperties) -> Self {
        let radius = half_size.length() + rounding;
        let thickness = half_size.min_element() + rounding;
        Self { form: Form::Solid, half_size, rounding, radius, thickness, properties, mesh: None }
    }

    /// Adds the mesh's hierarchy to `meshes`.
    fn of_mesh(context: &mut BuildContext, keys: &Rigid, meshes: &mut Vec<ColliderMesh>) -> Result<Self> {
        let (key, mut mesh) = match (&keys.mesh, &keys.lathe) {
            (Some(source), None) => ("mesh", shape::from_source(context, source, keys.fit.or(keys.scale).is_some())?),
            (None, Some(lathe)) => ("lathe", shape::turn(context, lathe, true)?),
            _ => return Err(context.error("", "a rigid mesh needs exactly one of `mesh` and `lathe`")),
        };
        shape::resize(&mut mesh, keys.fit, keys.scale.unwrap_or(1.0));
        if mesh.border_length() > 0.0 {
            return Err(context.error(key, format!("this mesh is open, {HAS_NO_VOLUME}")));
        }
        let area = mesh.area();
        if !(1e-12..1e24).contains(&area) {
            let cause = format!("the mesh's area comes to {area:e} m², outside 1e-12 to 1e24; give its size in `fit`");
            return Err(context.error(key, cause));
        }
        let properties = MassProperties::of_mesh(&Hierarchy::new(&mesh));
        if !(properties.volume > LEAST_BULK * area.powf(1.5) && properties.moments.min_element() > 0.0) {
            return Err(context.error(key, format!("this mesh is flat, {HAS_NO_VOLUME}")));
        }
        let principal = |point: &DVec3| properties.principal_axes.inverse() * (*point - properties.centre);
        let points = Vec::from_iter(mesh.points.iter().map(principal));
        let half_size = points.iter().fold(DVec3::ZERO, |most, point| most.max(point.abs()));
        let radius = points.iter().map(|point| point.length()).fold(0.0, f64::max);
        let form = Form::Mesh(add_mesh(&Mesh { points, triangles: mesh.triangles.clone(), ..Mesh::default() }, meshes));
        Ok(Self {
            form,
            half_size,
            rounding: 0.0,
            radius,
            thickness: properties.volume / area,
            properties,
            mesh: Some(mesh),
        })
    }
}

impl Rigid {
    /// The keys that give its shape, as those of a collider.
    pub(crate) fn as_collider(&self) -> scene::Collider {
        let shape = self.shape.map(|shape| match shape {
            RigidShape::Sphere => scene::Shape::Sphere,
            RigidShape::Box => scene::Shape::Box,
            RigidShape::Capsule => scene::Shape::Capsule,
            RigidShape::Mesh => scene::Shape::Mesh,
        });
        let Self { radius, size, length, fit, scale, .. } = *self;
        scene::Collider { shape, radius, size, length, fit, scale, ..Default::default() }
    }
}

/// The cause of an error for a name that none of the `bodies` has.
pub fn none_is_named(name: &str, bodies: &[RigidBody]) -> String {
    let names = Vec::from_iter(bodies.iter().map(|body| body.name.as_str()));
    format!("no rigid body is named `{name}`; {}", suggest(name, &names))
}

pub fn add_mesh(mesh: &Mesh, meshes: &mut Vec<ColliderMesh>) -> Instance {
    meshes.push(ColliderMesh { hierarchy: Hierarchy::new(mesh).into(), deformer: None, deformation: None });
    Instance { number: meshes.len() as u32 - 1, is_container: false }
}

/// Builds the scene's bodies, and makes each mesh once however many bodies have it.
#[derive(Default)]
pub struct BodyBuilder<'a> {
    made: Vec<(&'a Rigid, Arc<Shape>)>,
}

impl<'a> BodyBuilder<'a> {
    fn shape(
        &mut self,
        context: &mut BuildContext,
        keys: &'a Rigid,
        meshes: &mut Vec<ColliderMesh>,
    ) -> Result<Arc<Shape>> {
        let sized = keys.as_collider();
        let (half_size, rounding) = sized.shape.map_or_else(Default::default, |shape| dimensions(shape, &sized));
        let is_copy = |other: &Rigid| {
            have_one_source(&keys.mesh, &other.mesh)
                && (&keys.lathe, keys.fit, keys.scale) == (&other.lathe, other.fit, other.scale)
        };
        match keys.shape {
            None => Err(context.error("", "[[rigid]] needs a `shape`: sphere, box, capsule or mesh")),
            Some(RigidShape::Sphere | RigidShape::Capsule) => {
                Ok(Shape::rounded_box(half_size, rounding, MassProperties::of_capsule(rounding, 2.0 * half_size.y))
                    .into())
            }
            Some(RigidShape::Box) => {
                Ok(Shape::rounded_box(half_size, 0.0, MassProperties::of_box(2.0 * half_size)).into())
            }
            Some(RigidShape::Mesh) => match self.made.iter().find(|(other, _)| is_copy(other)) {
                Some((_, shape)) => Ok(shape.clone()),
                None => Ok(self.made.push_mut((keys, Shape::of_mesh(context, keys, meshes)?.into())).1.clone()),
            },
        }
    }

    pub fn build(
        &mut self,
        context: &mut BuildContext,
        keys: &'a Rigid,
        meshes: &mut Vec<ColliderMesh>,
    ) -> Result<RigidBody> {
        if keys.mass.is_some() && keys.density.is_some() {
            return Err(context.error("mass", "a rigid body takes `mass` or `density`, not both; remove one"));
        }
        let shape = self.shape(context, keys, meshes)?;
        let MassProperties { volume, moments, .. } = shape.properties;
        let mass = keys.mass.unwrap_or(keys.density.unwrap_or(DEFAULT_DENSITY) * volume);
        if !(1e-5..1e5).contains(&shape.thickness) || shape.radius > 1e5 {
            return Err(context.error("", "a rigid body must be from 0.02 mm to 200 km across; choose other units"));
        } else if !(1e-12..1e15).contains(&mass) || mass * moments.min_element() < 1e-20 {
            let key = if keys.mass.is_some() { "mass" } else { "density" };
            return Err(
                context.error(key, format!("the body's mass comes to {mass:e} kg, too far from 1; choose other units"))
            );
        }
        let rotation = DQuat::from_mat3(&shape::rotation(keys.rotation));
        let twist = Twist {
            linear: DVec3::from(keys.velocity).into(),
            angular: DVec3::from(keys.spin.map(f64::to_radians)).into(),
        };
        let start = shape.placed(keys.position.into(), rotation, twist);
        Ok(RigidBody {
            name: context.name(keys.name.as_deref())?,
            color: keys.color.unwrap_or(context.default_color(context.number)),
            has_own_color: keys.color.is_some(),
            compound: Compound::of_one(context.number as u32, &shape, mass),
            shape,
            mass,
            friction: keys.friction,
            restitution: keys.restitution,
            collides: keys.collide,
            is_fixed: false,
            start,
        })
    }
}

impl RigidBody {
    pub fn world_from_own(&self, now: &Kinematics) -> DAffine3 {
        now.world_from_principal() * self.shape.principal_from_own()
    }

    /// The rotation from its own frame to the world's.
    pub fn orientation(&self, now: &Kinematics) -> DQuat {
        now.orientation.wide() * self.shape.properties.principal_axes.inverse()
    }

    /// The mass with which it meets an impulse.
    pub fn solved_mass(&self) -> f64 {
        self.compound.mass * if self.is_fixed { FIXED_HEAVINESS } else { 1.0 }
    }

    pub fn inverse_moments(&self) -> DVec3 {
        (self.compound.moments * self.solved_mass()).recip()
    }

    pub fn kinetic_energy(&self, now: &Kinematics) -> f64 {
        let spin = now.orientation.wide().inverse() * now.twist.angular.wide();
        0.5 * self.mass * (now.twist.linear.wide().length_squared() + self.shape.properties.moments.dot(spin * spin))
    }

    /// A box that holds it, and takes no time to find. It is the least such box, unless the body is a mesh.
    pub fn loose_bounds(&self, now: &Kinematics) -> Bounds {
        let extent = self.solid(now).extent().wide();
        Bounds { min: now.position.wide() - extent, max: now.position.wide() + extent }
    }

    /// The least box that holds it.
    pub fn bounds(&self, now: &Kinematics) -> Bounds {
        let Some(mesh) = &self.shape.mesh else { return self.loose_bounds(now) };
        let world_from_own = self.world_from_own(now);
        Bounds::around(mesh.points.iter().map(|&point| world_from_own.transform_point3(point)))
    }

    pub fn solid<S: Scalar>(&self, now: &Kinematics<S>) -> Solid<S> {
        let Shape { form, half_size, rounding, radius, thickness, .. } = *self.shape;
        let surface = Surface {
            form,
            is_floor: false,
            centre: now.position,
            axes: [Vec3::zero(); 3],
            half_size: half_size.into(),
            rounding: S::splat(rounding),
            friction: Some(S::splat(self.friction)),
            restitution: S::splat(self.restitution),
            drift: None,
            share: 0.0,
        };
        let mut solid = Solid {
            surface,
            offset: Vec3::zero(),
            twist: now.twist,
            before: now.twist,
            w: InverseMass::of_point(S::splat(self.solved_mass().recip())),
            radius: S::splat(radius),
            thickness: S::splat(thickness),
            load: Lane::zero(),
            footing: 0,
        };
        self.orient(&mut solid, now.orientation);
        solid
    }

    /// Sets all of its solid that follows from its orientation.
    pub fn orient<S: Scalar>(&self, solid: &mut Solid<S>, orientation: Quat<S>) {
        solid.surface.axes = orientation.axes();
        let mut principal = solid.surface.axes;
        if self.compound.has_other_parts {
            solid.offset = orientation.rotate(self.compound.offset.into());
            principal = (orientation * self.compound.axes.into()).axes();
        }
        solid.w = InverseMass::new(solid.w.linear, self.inverse_moments().into(), principal);
    }
}
