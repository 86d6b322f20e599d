//! The shape that a cloth, a rigid body or a collider starts in, which gives the gizmo its pivot and its outline.

use glam::{DAffine3, DVec3};

use crate::geometry::{Mesh, MeshEdge};
use crate::io::scene::BuiltScene;
use crate::math::Bounds;
use crate::physics::collider::Collider;
use crate::scene::things::Thing;
use crate::world::Body;
use crate::world::shape::rotation;

/// The pivot is found on every frame, so it looks at no more vertices of a mesh than this.
const SAMPLES: usize = 4096;
/// A rough mesh has a silhouette at every bump. No more edges than this are drawn.
const MOST_EDGES: usize = 10_000;
/// An origin counts as part of a mesh if it is outside the mesh's box by no more than this share of the box's size.
const NEAR: f64 = 0.05;

fn cloths(built: &BuiltScene, thing: Thing) -> impl Iterator<Item = &Body> {
    let name = built.scene.description.name_of(thing).unwrap_or_default();
    built.bodies.iter().filter(move |body| match thing.kind {
        "cloth" => body.name == name,
        "garment" => body.name.strip_prefix(&name).is_some_and(|panel| panel.starts_with('.')),
        _ => false,
    })
}

fn collider(built: &BuiltScene, thing: Thing) -> Option<&Collider> {
    built.colliders.get(thing.number).filter(|_| thing.kind == "collider")
}

/// The point that a thing turns and scales about: its `position`, so that a figure stays on its feet. A mesh that was
/// modelled away from its origin, as a garment is, has the centre of its box instead.
pub fn pivot(built: &BuiltScene, thing: Thing) -> Option<DVec3> {
    // The thing may be newer than the model.
    built.scene.description.name_of(thing)?;
    let Some((position, degrees)) = built.scene.pose_of(thing) else { return built.scene.middle_of(thing) };
    let turn = rotation(degrees);
    let of_cloth = cloths(built, thing).flat_map(|body| {
        let sampled = (0..body.slots).step_by((body.slots as usize).div_ceil(SAMPLES));
        sampled.map(|index| turn.transpose() * (body.start(index).position.wide() - position))
    });
    let mesh = collider(built, thing).and_then(|collider| collider.mesh.as_ref());
    let of_collider = mesh.iter().flat_map(|mesh| mesh.points.iter().step_by(mesh.points.len().div_ceil(SAMPLES)));
    let own = Bounds::around(of_cloth.chain(of_collider.copied()));
    let has_origin = own.is_empty() || own.grown(NEAR * own.size().max_element()).contains(DVec3::ZERO);
    Some(if has_origin { position } else { position + turn * own.centre() })
}

/// A thing's surface as it starts. A collider that is a sphere, a box or a capsule gives only the eight corners of the box round it.
pub fn start_mesh(built: &BuiltScene, thing: Thing) -> Mesh {
    let mut mesh = Mesh::default();
    for body in cloths(built, thing) {
        let first = mesh.points.len() as u32;
        mesh.points.extend((0..body.slots).map(|index| body.start(index).position.wide()));
        mesh.triangles.extend(body.mesh().triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
    }
    if let Some(collider) = collider(built, thing) {
        let half = collider.surface.half_size.wide() + collider.surface.rounding;
        (mesh.points, mesh.triangles) = match &collider.mesh {
            Some(own) => (own.points.clone(), own.triangles.clone()),
            None => (Bounds { min: -half, max: half }.corners().into(), Vec::new()),
        };
        let world_from_local = collider.track.world_from_local(0.0);
        mesh.points.iter_mut().for_each(|point| *point = world_from_local.transform_point3(*point));
    }
    if let Some(body) = built.rigid.bodies.get(thing.number).filter(|_| thing.kind == "rigid") {
        let own = body.shape.surface();
        let world_from_own = body.world_from_own(&body.start);
        mesh.points = own.points.iter().map(|&point| world_from_own.transform_point3(point)).collect();
        mesh.triangles = own.triangles.clone();
    }
    mesh
}

/// A thing's starting shape, to be drawn as lines.
pub struct Outline {
    pub mesh: Mesh,
    /// Each edge's ends, and the vertices that face it if it is between two triangles.
    edges: Vec<([u32; 2], Option<[u32; 2]>)>,
}

impl Outline {
    pub fn of(built: &BuiltScene, thing: Thing) -> Self {
        let mesh = start_mesh(built, thing);
        let mut edges = Vec::new();
        if mesh.triangles.is_empty() {
            let sides = (0..mesh.points.len() as u32).flat_map(|corner| [1, 2, 4].map(|axis| [corner, corner | axis]));
            edges.extend(sides.filter(|[from, to]| from != to).map(|ends| (ends, None)));
        }
        mesh.for_each_edge(|MeshEdge { ends, facing }| {
            let facing = <[u32; 2]>::try_from(facing).ok();
            edges.push((ends, facing.map(|corners| corners.map(|corner| mesh.vertex_at(corner)))));
        });
        Self { mesh, edges }
    }

    /// The borders and the silhouette, after a transform, as seen from `eye`.
    pub fn lines(&self, transform: DAffine3, eye: DVec3) -> impl Iterator<Item = [DVec3; 2]> {
        let eye = transform.inverse().transform_point3(eye);
        let point = |index: u32| self.mesh.points[index as usize];
        let seen = self.edges.iter().filter(move |(ends, facing)| {
            // The surface turns away where both triangles are on one side of the plane through the eye and the edge.
            let across = (point(ends[0]) - eye).cross(point(ends[1]) - eye);
            facing.is_none_or(|[one, other]| across.dot(point(one) - eye) * across.dot(point(other) - eye) > 0.0)
        });
        seen.take(MOST_EDGES).map(move |(ends, _)| ends.map(|end| transform.transform_point3(point(end))))
    }
}
