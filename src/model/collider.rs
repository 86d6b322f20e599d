//! Builds the `[[collider]]`s.

use std::collections::HashSet;
use std::ops::Range;

use glam::{DMat3, DVec3};

use super::site::Site;
use super::track::Track;
use super::{Model, shape};
use crate::error::Result;
use crate::kernel::collide::{Form, Surface};
use crate::kernel::field::Field;
use crate::memory;
use crate::mesh::{Mesh, distance};
use crate::scene::Scene;
use crate::scene::file::{self, Shape};
use crate::scene::values::Color;

/// As many as fit the uniform buffer that every GPU has.
pub const MOST_SURFACES: usize = 700;
/// While its field is baked.
const BYTES_A_TRIANGLE: u64 = 200;

#[derive(Debug)]
pub struct Collider {
    /// As it starts.
    pub surface: Surface<f64>,
    pub color: Option<Color>,
    pub track: Track,
    /// In its own frame.
    pub mesh: Option<Mesh>,
    pub is_container: bool,
    /// Its part of the model's.
    pub surfaces: Range<usize>,
}

/// What is wrong with them as a whole, found before any is built.
pub(super) fn check(scene: &Scene) -> Result<()> {
    let (mut surfaces, mut names) = (0, HashSet::new());
    for (thing, name) in scene.things().filter(|(thing, _)| thing.kind == "collider") {
        let keys = &scene.file.collider[thing.number];
        surfaces += if keys.inside && keys.shape == Some(Shape::Box) { 6 } else { 1 };
        if surfaces > MOST_SURFACES {
            let cause = format!("a scene takes {MOST_SURFACES} colliders, and a box with `inside` counts as six");
            return Err(scene.error(&thing.key("shape"), cause));
        } else if !names.insert(name.clone()) {
            return Err(
                scene.error(&thing.key("name"), format!("two colliders are named `{name}`; give one another `name`"))
            );
        }
    }
    Ok(())
}

/// `bake` gives the field of a mesh, which may be a container.
pub(super) fn build(
    site: &mut Site,
    keys: &file::Collider,
    handled: Option<DVec3>,
    bake: impl Fn(&Mesh, bool) -> Field,
    surfaces: &mut Vec<Surface<f64>>,
    fields: &mut Vec<Field>,
) -> Result<Collider> {
    let shape = keys
        .shape
        .ok_or_else(|| site.error("", "[[collider]] needs a `shape`: plane, sphere, box, capsule or mesh"))?;
    let (half_size, rounding) = dimensions(shape, keys);
    let (track, mesh) =
        (Track::new(site, keys, handled)?, (shape == Shape::Mesh).then(|| mesh(site, keys)).transpose()?);
    let start = track.world_from_local(0.0);
    let (form, turn) = match (shape, keys.inside) {
        (Shape::Mesh, _) => (Form::Mesh(fields.len() as u32), start.matrix3),
        (Shape::Plane, false) => (Form::Plane, start.matrix3),
        (Shape::Plane, true) => (Form::Plane, start.matrix3 * DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0))),
        (_, false) => (Form::Solid, start.matrix3),
        (_, true) => (Form::Hollow, start.matrix3),
    };
    memory::require(fields.len() as u64 + 1, distance::USUAL_BYTES, "mesh colliders")
        .map_err(|cause| site.error("", cause))?;
    // An open mesh has two sides already.
    let is_container = keys.inside && mesh.as_ref().is_none_or(distance::is_solid);
    fields.extend(mesh.iter().map(|mesh| bake(mesh, is_container)));
    let surface = Surface {
        form,
        is_floor: false,
        centre: start.translation.into(),
        axes: [turn.x_axis, turn.y_axis, turn.z_axis].map(Into::into),
        half_size: half_size.into(),
        rounding,
        friction: (keys.friction > 0.0).then_some(keys.friction),
        restitution: keys.restitution,
        drift: None,
    };

    let own: Vec<_> =
        if form == Form::Hollow && shape == Shape::Box { walls(surface).collect() } else { vec![surface] };
    let is_floor = |each: &Surface<f64>| each.form == Form::Plane && each.axes[1].wide() == DVec3::Y && !track.moves();
    surfaces.extend(own.iter().map(|each| Surface { is_floor: is_floor(each), ..*each }));
    Ok(Collider {
        surface,
        color: keys.color,
        track,
        mesh,
        is_container,
        surfaces: surfaces.len() - own.len()..surfaces.len(),
    })
}

/// Its half size and its rounding.
fn dimensions(shape: Shape, keys: &file::Collider) -> (DVec3, f64) {
    match shape {
        Shape::Plane | Shape::Mesh => (DVec3::ZERO, 0.0),
        Shape::Sphere => (DVec3::ZERO, keys.radius.unwrap_or(0.5)),
        Shape::Box => (keys.size.map_or(DVec3::ONE, DVec3::from) / 2.0, 0.0),
        Shape::Capsule => (DVec3::Y * keys.length.unwrap_or(1.0) / 2.0, keys.radius.unwrap_or(0.1)),
    }
}

fn mesh(site: &mut Site, keys: &file::Collider) -> Result<Mesh> {
    let mut mesh = match (&keys.mesh, &keys.lathe) {
        (Some(name), None) => shape::read(site, name, true, keys.fit.or(keys.scale).is_some())?,
        (None, Some(lathe)) => shape::turn(site, lathe)?,
        _ => return Err(site.error("", "a mesh collider needs exactly one of `mesh` and `lathe`")),
    };
    memory::require(mesh.triangles.len() as u64, BYTES_A_TRIANGLE, "triangles")
        .map_err(|cause| site.error("mesh", cause))?;
    shape::resize(&mut mesh, keys.fit, keys.scale.unwrap_or(1.0));
    if !(1e-12..1e24).contains(&mesh.area()) {
        return Err(site.error(
            "",
            format!("the mesh's area comes to {:e} m², outside 1e-12 to 1e24; give its size in `fit`", mesh.area()),
        ));
    }
    Ok(mesh)
}

/// A hollow box as six planes, so that a particle in a corner meets each wall with that wall's own normal.
fn walls(room: Surface<f64>) -> impl Iterator<Item = Surface<f64>> {
    (0..3).flat_map(move |axis| {
        [1.0, -1.0].map(|side| {
            let (inward, across) = (room.axes[axis] * side, room.axes[(axis + 1) % 3]);
            let centre = room.centre - inward * room.half_size.wide()[axis];
            Surface { form: Form::Plane, centre, axes: [across, inward, across.cross(inward)], ..room }
        })
    })
}

impl Model {
    /// The field that it has for just this mesh, if any. Baking is most of the cost of building.
    pub(super) fn field_of(&self, mesh: &Mesh, is_container: bool) -> Option<&Field> {
        let meshes = self.colliders.iter().filter(|collider| collider.mesh.is_some());
        let mut each = meshes.zip(self.fields.iter());
        each.find(|(own, _)| own.is_container == is_container && own.mesh.as_ref() == Some(mesh))
            .map(|(_, field)| field)
    }
}
