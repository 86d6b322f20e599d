//! Builds the `[[collider]]`s.

pub mod binding;
pub mod deformation;
mod deformer;
pub mod driven;
pub mod face;
mod fit;
pub mod gpu;
pub mod hierarchy;
pub mod kernel;
pub mod mesh;
pub mod pins;
pub mod playback;
mod poses;
pub mod sweep;
#[cfg(test)]
mod test_meshes;
#[cfg(test)]
mod tests;
mod track;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use glam::{DMat3, DVec3};

use self::deformation::ColliderMesh;
use self::deformer::Deformer;
use self::hierarchy::Hierarchy;
use self::kernel::{Form, Surface};
use self::mesh::Instance;
use self::playback::Playback;
use self::track::Track;
use crate::error::{Diagnostic, Error, Result};
use crate::geometry::{Mesh, mannequin};
use crate::math::Bounds;
use crate::memory;
use crate::scene::{self, Color, Description, MeshSource, Shape};
use crate::world::{Alterations, Body, BuildContext, Model, shape};

/// As many surfaces as fit in the largest uniform buffer that every GPU supports.
pub const MOST_SURFACES: usize = 700;
/// The memory that a triangle needs while its mesh's hierarchy is built.
const BYTES_A_TRIANGLE: u64 = 250;
/// The most memory that a mesh's grid needs.
const BYTES_A_GRID: u64 = 1 << 20;

/// A `[[collider]]` of the scene: its shape, how it moves, and how it is drawn.
#[derive(Debug)]
pub struct Collider {
    pub name: String,
    /// Its shape and material, in its starting pose.
    pub surface: Surface<f64>,
    pub color: Option<Color>,
    pub track: Track,
    /// For a mesh collider, the mesh in the collider's own frame, as the scene starts. Copies of a mesh share it.
    pub mesh: Option<Arc<Mesh>>,
    deformer: Option<Arc<Deformer>>,
    /// The names of the clips that its mesh could play.
    pub clips: Vec<String>,
    pub is_container: bool,
    /// Its range of [`Model::surfaces`]: six for a hollow box, and otherwise one.
    pub surfaces: Range<usize>,
}

impl Collider {
    /// The box round it, in its own frame. That of a plane is a point.
    pub fn local_bounds(&self) -> Bounds {
        let half = self.surface.half_size.wide() + self.surface.rounding;
        self.mesh.as_ref().map_or(Bounds { min: -half, max: half }, |mesh| mesh.bounds())
    }

    /// Whether it changes its pose or its shape.
    pub fn moves(&self) -> bool {
        self.track.moves() || self.deforms()
    }

    pub fn deforms(&self) -> bool {
        self.deformer.is_some()
    }

    /// The number of its mesh among the model's.
    pub fn mesh_number(&self) -> Option<usize> {
        if let Form::Mesh(instance) = self.surface.form { Some(instance.number as usize) } else { None }
    }

    pub fn playback(&self) -> Option<&Playback> {
        self.deformer.as_ref().map(|deformer| &deformer.playback)
    }

    /// The vertices of its mesh at a time, in its own frame. None if it does not deform.
    pub fn points_at(&self, time: f64) -> Option<Vec<DVec3>> {
        self.playback().map(|playback| playback.points_at(time))
    }
}

/// Checks, before any collider is built, that there are not too many and that no two share a name.
pub fn check(scene: &Description) -> Result<()> {
    let mut surfaces = 0;
    let mut names = HashSet::new();
    for (thing, name) in scene.things().filter(|(thing, _)| thing.kind == "collider") {
        let keys = &scene.collider[thing.number];
        surfaces += if keys.inside && keys.shape == Some(Shape::Box) { 6 } else { 1 };
        if surfaces > MOST_SURFACES {
            let cause = format!("a scene takes {MOST_SURFACES} colliders, and a box with `inside` counts as six");
            return Err(Error::at(&thing.key("shape"), cause));
        } else if !names.insert(name.clone()) {
            let cause = format!("two colliders are named `{name}`; give one another `name`");
            return Err(Error::at(&thing.key("name"), cause));
        }
    }
    Ok(())
}

/// The colliders, the surfaces that particles meet, and the meshes among those.
pub type Colliders = (Vec<Collider>, Vec<Surface<f64>>, Vec<ColliderMesh>);

pub fn build_all(
    scene: &Description,
    alterations: &Alterations,
    bodies: &[Body],
    earlier: Option<&Model>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Colliders> {
    let (mut colliders, mut surfaces, mut meshes) = Colliders::default();
    // For each of `meshes`, its triangles and the keys that made it.
    let mut made: Vec<(Arc<Mesh>, &scene::Collider)> = Vec::new();
    for (number, keys) in scene.collider.iter().enumerate() {
        let mut context = BuildContext { scene, alterations, warnings, kind: "collider", number, earlier: bodies };
        let mut instance = None;
        if keys.shape == Some(Shape::Mesh) {
            let nth = made.iter().position(|(_, other)| have_one_mesh(keys, other)).unwrap_or(made.len());
            if nth == made.len() {
                memory::require(nth as u64 + 1, BYTES_A_GRID, "mesh colliders")
                    .map_err(|cause| context.error("", cause))?;
                let (mesh, playback) = mesh(&mut context, keys)?;
                let known = earlier.and_then(|earlier| earlier.hierarchy_of(&mesh));
                let hierarchy = known.unwrap_or_else(|| Hierarchy::new(&mesh).into());
                let deformer = playback.map(|playback| Deformer::new(playback).into());
                meshes.push(ColliderMesh { hierarchy, deformer, deformation: None });
                made.push((mesh.into(), keys));
            }
            // An open mesh is two-sided already, so `inside` does not apply to it.
            let is_container = keys.inside && meshes[nth].hierarchy.is_closed;
            instance = Some((made[nth].0.clone(), Instance { number: nth as u32, is_container }));
        }
        let offset = alterations.colliders.get(&number).copied();
        let deformer = instance.as_ref().and_then(|(_, instance)| meshes[instance.number as usize].deformer.clone());
        colliders.push(Collider { deformer, ..build(&mut context, keys, offset, instance, &mut surfaces)? });
    }
    Ok((colliders, surfaces, meshes))
}

/// Whether two `mesh` keys are equal. Copies usually share their arrays, which then need not be compared.
pub fn have_one_source(one: &Option<MeshSource>, other: &Option<MeshSource>) -> bool {
    matches!((one, other), (Some(MeshSource::Arrays(one)), Some(MeshSource::Arrays(other))) if Arc::ptr_eq(one, other))
        || one == other
}

/// Whether two mesh colliders are copies: the same mesh, at the same size, with the same animation.
fn have_one_mesh(one: &scene::Collider, other: &scene::Collider) -> bool {
    fn shape(keys: &scene::Collider) -> impl PartialEq {
        let loops = (keys.animation.is_some() || keys.cache.is_some()) && keys.r#loop;
        (&keys.lathe, &keys.mannequin, keys.fit, keys.scale, &keys.animation, &keys.cache, keys.fps, keys.speed, loops)
    }
    have_one_source(&one.mesh, &other.mesh) && !one.deformable && !other.deformable && shape(one) == shape(other)
}

/// Builds one collider and appends its surfaces.
fn build(
    context: &mut BuildContext,
    keys: &scene::Collider,
    offset: Option<DVec3>,
    mesh: Option<(Arc<Mesh>, Instance)>,
    surfaces: &mut Vec<Surface<f64>>,
) -> Result<Collider> {
    let shape = keys
        .shape
        .ok_or_else(|| context.error("", "[[collider]] needs a `shape`: plane, sphere, box, capsule or mesh"))?;
    if keys.deformable && shape != Shape::Mesh {
        return Err(context.error("deformable", "only a mesh can be deformed; for a pose, use `kinematic`"));
    }
    let (half_size, rounding) = dimensions(shape, keys);
    let track = Track::new(context, keys, offset)?;
    let (mesh, instance) = mesh.unzip();
    let start = track.world_from_local(0.0);
    let (form, turn) = match (instance, shape, keys.inside) {
        (Some(instance), ..) => (Form::Mesh(instance), start.matrix3),
        (_, Shape::Plane, false) => (Form::Plane, start.matrix3),
        (_, Shape::Plane, true) => (Form::Plane, start.matrix3 * DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0))),
        (.., false) => (Form::Solid, start.matrix3),
        (.., true) => (Form::Hollow, start.matrix3),
    };
    let is_container = instance.map_or(keys.inside, |instance| instance.is_container);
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
        share: 0.0,
    };

    let own: Vec<_> =
        if form == Form::Hollow && shape == Shape::Box { walls(surface).collect() } else { vec![surface] };
    let is_floor = |each: &Surface<f64>| each.form == Form::Plane && each.axes[1].wide() == DVec3::Y && !track.moves();
    surfaces.extend(own.iter().map(|each| Surface { is_floor: is_floor(each), ..*each }));
    Ok(Collider {
        name: keys.name.clone().unwrap_or_else(|| format!("collider{}", context.number)),
        surface,
        color: keys.color,
        track,
        clips: match keys.mannequin {
            Some(_) => vec![mannequin::WALK.into()],
            None => mesh.as_ref().and_then(|mesh| mesh.file.as_ref()).map_or(Vec::new(), |file| file.clips.clone()),
        },
        mesh,
        deformer: None,
        is_container,
        surfaces: surfaces.len() - own.len()..surfaces.len(),
    })
}

/// A shape's half size and rounding radius, as a rounded box.
pub fn dimensions(shape: Shape, keys: &scene::Collider) -> (DVec3, f64) {
    match shape {
        Shape::Plane | Shape::Mesh => (DVec3::ZERO, 0.0),
        Shape::Sphere => (DVec3::ZERO, keys.radius.unwrap_or(0.5)),
        Shape::Box => (keys.size.map_or(DVec3::ONE, DVec3::from) / 2.0, 0.0),
        Shape::Capsule => (DVec3::Y * keys.length.unwrap_or(1.0) / 2.0, keys.radius.unwrap_or(0.1)),
    }
}

/// A collider's mesh as the scene starts, and what deforms it.
fn mesh(context: &mut BuildContext, keys: &scene::Collider) -> Result<(Mesh, Option<Playback>)> {
    let (mut mesh, rig) = match (&keys.mesh, &keys.lathe, &keys.mannequin) {
        (Some(source), None, None) => (shape::from_source(context, source, keys.fit.or(keys.scale).is_some())?, None),
        (None, Some(lathe), None) => (shape::turn(context, lathe, true)?, None),
        (None, None, Some(mannequin)) if !(0.005..=0.04).contains(&mannequin.spacing) => {
            return Err(context.error("mannequin.spacing", "a mannequin's `spacing` must be from 0.005 to 0.04"));
        }
        (None, None, Some(keys)) => {
            let (mesh, rig) = mannequin::build(keys.spacing);
            (mesh, Some(rig))
        }
        _ => return Err(context.error("", "a mesh collider needs exactly one of `mesh`, `lathe` and `mannequin`")),
    };
    memory::require(mesh.triangles.len() as u64, BYTES_A_TRIANGLE, "triangles")
        .map_err(|cause| context.error("mesh", cause))?;
    let scale = keys.scale.unwrap_or(1.0);
    let playback = Playback::new(context, keys, &mesh, rig, shape::resizing(mesh.bounds(), keys.fit, scale))?;
    match &playback {
        Some(playback) => mesh.points = playback.points_at(-context.scene.time.pre_roll),
        None => shape::resize(&mut mesh, keys.fit, scale),
    }
    let area = mesh.area();
    if !(1e-12..1e24).contains(&area) {
        let cause = format!("the mesh's area comes to {area:e} m², outside 1e-12 to 1e24; give its size in `fit`");
        return Err(context.error("", cause));
    }
    Ok((mesh, playback))
}

/// A hollow box as six planes, so that a particle in a corner meets each wall with that wall's own normal.
fn walls(room: Surface<f64>) -> impl Iterator<Item = Surface<f64>> {
    (0..3).flat_map(move |axis| {
        [1.0, -1.0].map(|side| {
            let inward = room.axes[axis] * side;
            let across = room.axes[(axis + 1) % 3];
            let centre = room.centre - inward * room.half_size.wide()[axis];
            Surface { form: Form::Plane, centre, axes: [across, inward, across.cross(inward)], ..room }
        })
    })
}

impl Model {
    /// The hierarchy of exactly this mesh, if there is one. Reusing it saves most of the cost of a rebuild.
    fn hierarchy_of(&self, mesh: &Mesh) -> Option<Arc<Hierarchy>> {
        self.colliders.iter().find_map(|collider| match collider.surface.form {
            Form::Mesh(instance) if collider.mesh.as_deref() == Some(mesh) => {
                Some(self.meshes[instance.number as usize].hierarchy.clone())
            }
            _ => None,
        })
    }

    pub fn has_obstacles(&self) -> bool {
        self.surfaces.iter().any(|surface| surface.form.is_obstacle())
    }
}
