//! Writes cloth and mesh colliders as an animated GLB. Each pose is a morph target, whose weight is 1 at its own frame.

mod document;

use std::collections::HashMap;

use glam::{DAffine3, Vec3};
use serde_json::{Value, json};

pub use self::document::media_type;
use self::document::{Document, Target};
use super::surface::{ClosedStitches, Surface};
use super::{Output, View};
use crate::error::{Error, Result};
use crate::text::grouped;
use crate::world::Model;

/// Every frame has a weight for every pose, so the weights grow with the square of this.
const MOST_FRAMES: usize = 4000;

/// A GLB that is being written, a frame at a time.
#[derive(Default)]
pub struct Animation {
    /// Whether cloth may be cut later on. Set it before the first frame.
    pub expects_cuts: bool,
    document: Document,
    closed: ClosedStitches,
    objects: Vec<Object>,
    rigid: Vec<RigidObject>,
    /// The time of each frame, in seconds.
    times: Vec<f64>,
}

/// One mesh of the file.
struct Object {
    name: String,
    /// The vertex at each of the surface's corners, in the first frame.
    topology: Vec<u32>,
    /// Whether every corner is a vertex of its own, so that triangles can part.
    can_part: bool,
    /// For each of glTF's vertices, a corner that it stands for. A vertex there has one normal and one UV.
    corners: Vec<usize>,
    first: Pose,
    latest: Pose,
    primitives: Vec<Value>,
    targets: Vec<Value>,
    /// For each frame, the number of targets so far. The last of those is the frame's pose.
    shown: Vec<usize>,
}

/// A mesh that keeps its shape, with its translation and its rotation in each frame.
struct RigidObject {
    object: Object,
    translations: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
}

/// The positions and the normals of an object's vertices.
type Pose = [Vec<Vec3>; 2];

pub fn require_content(model: &Model) -> Result<()> {
    let has_mesh = model.bodies.iter().any(|body| !body.mesh().triangles.is_empty())
        || !model.rigid.is_empty()
        || model.colliders.iter().any(|collider| collider.mesh.is_some());
    let why = "a .glb holds cloth, rigid bodies and mesh colliders, and this scene has none; write a .usda or a .ply";
    has_mesh.then_some(()).ok_or(Error::Output(why.into()))
}

impl Animation {
    pub fn add(&mut self, view: &View) -> Result<()> {
        let model = view.simulation.model();
        // Times are stored in f32, and must rise.
        let stored = |time: f64| (time - self.times[0]) as f32;
        if self.times.last().is_some_and(|&last| stored(last) >= stored(view.time())) {
            return Ok(());
        } else if self.times.len() == MOST_FRAMES {
            let most = grouped(MOST_FRAMES as u64);
            return Err(Error::Output(format!("a .glb holds {most} frames at most; lower --fps, or write a .usda")));
        }
        let cloths = Surface::of_cloth(view, false, &mut self.closed)?.into_iter().map(|surface| {
            let can_tear = surface.vertices.iter().any(|vertex| model.bodies[vertex.particle.0].spares > 0);
            (surface, DAffine3::IDENTITY, can_tear || self.expects_cuts)
        });
        let colliders = model.colliders.iter().enumerate().filter_map(|(number, collider)| {
            Some((Surface::of_collider(collider, view.time(), false)?, view.world_from_collider(number), false))
        });
        let surfaces = Vec::from_iter(cloths.chain(colliders));
        if self.times.is_empty() {
            for (surface, world_from_local, can_part) in &surfaces {
                self.objects.push(Object::new(surface, *world_from_local, *can_part, &mut self.document)?);
            }
            for body in &model.rigid.bodies {
                let object =
                    Object::new(&Surface::of_rigid(body, false), DAffine3::IDENTITY, false, &mut self.document)?;
                self.rigid.push(RigidObject { object, translations: Vec::new(), rotations: Vec::new() });
            }
        }
        let pairs = self.objects.iter().zip(&surfaces);
        if self.objects.len() != surfaces.len()
            || !self.rigid.iter().map(|each| each.object.name.as_str()).eq(view.simulation.rigid_bodies())
            || !pairs.into_iter().all(|(object, (surface, ..))| object.fits(surface))
        {
            let why = format!("the scene's meshes change at {:.2} s, which a .glb cannot show", view.time());
            return Err(Error::Output(format!("{why}; write a .usda, or a sequence of .obj")));
        }
        for (object, (surface, world_from_local, _)) in self.objects.iter_mut().zip(&surfaces) {
            object.add(pose(surface, *world_from_local, &object.corners), &mut self.document)?;
        }
        for (object, (body, now)) in self.rigid.iter_mut().zip(view.rigid_bodies()?) {
            object.translations.push(body.world_from_own(&now).translation.as_vec3().into());
            object.rotations.push(body.orientation(&now).normalize().as_quat().into());
        }
        self.times.push(view.time());
        Ok(())
    }

    pub fn finish(mut self, output: Output) -> Result<()> {
        if self.times.is_empty() {
            return Ok(());
        }
        self.complete().map_err(|error| output.blame(error))?;
        self.document.finish(output)
    }

    /// Adds the meshes, their nodes and the animation of their weights and transforms.
    fn complete(&mut self) -> Result<()> {
        let document = &mut self.document;
        let times = Vec::from_iter(self.times.iter().map(|time| [(time - self.times[0]) as f32]));
        let mut nodes = Vec::new();
        let mut samplers = Vec::new();
        let mut channels = Vec::new();
        for Object { name, mut primitives, targets, shown, .. } in self.objects.drain(..) {
            if !targets.is_empty() {
                primitives.iter_mut().for_each(|primitive| primitive["targets"] = targets.clone().into());
                let row = |shown: usize| (1..=targets.len()).map(move |target| [f32::from(target == shown)]);
                let weights = document.floats(&Vec::from_iter(shown.into_iter().flat_map(row)), None)?;
                channels
                    .push(json!({ "sampler": samplers.len(), "target": { "node": nodes.len(), "path": "weights" } }));
                samplers.push(json!({ "input": document.floats(&times, None)?, "output": weights }));
            }
            let mesh = document.push("meshes", json!({ "name": name, "primitives": primitives }));
            nodes.push(document.push("nodes", json!({ "name": name, "mesh": mesh })));
        }
        let input = (!self.rigid.is_empty() && times.len() > 1).then(|| document.floats(&times, None)).transpose()?;
        for RigidObject { object: Object { name, primitives, .. }, translations, rotations } in self.rigid.drain(..) {
            if let Some(input) = input {
                let outputs = [document.floats(&translations, None)?, document.floats(&rotations, None)?];
                for (path, output) in ["translation", "rotation"].into_iter().zip(outputs) {
                    channels
                        .push(json!({ "sampler": samplers.len(), "target": { "node": nodes.len(), "path": path } }));
                    samplers.push(json!({ "input": input, "output": output }));
                }
            }
            let mesh = document.push("meshes", json!({ "name": name, "primitives": primitives }));
            let node = json!({ "name": name, "mesh": mesh, "translation": translations[0], "rotation": rotations[0] });
            nodes.push(document.push("nodes", node));
        }
        document.push("scenes", json!({ "nodes": nodes }));
        if !channels.is_empty() {
            document.push("animations", json!({ "name": "Muslin", "samplers": samplers, "channels": channels }));
        }
        Ok(())
    }
}

fn pose(surface: &Surface, world_from_local: DAffine3, corners: &[usize]) -> Pose {
    let corners = || corners.iter().map(|&corner| surface.corners[corner]);
    let positions =
        corners().map(|corner| world_from_local.transform_point3(surface.vertices[corner.vertex as usize].position));
    let normals = corners().map(|corner| world_from_local.transform_vector3(corner.normal.as_dvec3()));
    [positions.map(|point| point.as_vec3()).collect(), normals.map(|normal| normal.as_vec3()).collect()]
}

/// Adds the accessors of a pose, or of a pose's difference from the first.
fn attributes(pose: &Pose, document: &mut Document) -> Result<Value> {
    let mut accessor = |vectors: &[Vec3]| document.floats::<3>(bytemuck::cast_slice(vectors), Some(Target::Vertices));
    Ok(json!({ "POSITION": accessor(&pose[0])?, "NORMAL": accessor(&pose[1])? }))
}

impl Object {
    fn new(surface: &Surface, world_from_local: DAffine3, can_part: bool, document: &mut Document) -> Result<Self> {
        let mut known = HashMap::new();
        let mut corners = Vec::new();
        let mut vertex_at = Vec::with_capacity(surface.corners.len());
        for (nth, corner) in surface.corners.iter().enumerate() {
            let owner = if can_part { nth } else { corner.vertex as usize };
            let key = (owner, corner.uv.map(f32::to_bits), corner.normal.to_array().map(f32::to_bits));
            vertex_at.push(*known.entry(key).or_insert_with(|| {
                corners.push(nth);
                corners.len() as u32 - 1
            }));
        }
        let first = pose(surface, world_from_local, &corners);
        let mut attributes = attributes(&first, document)?;
        if surface.has_uvs {
            // glTF's v runs down.
            let uvs = corners.iter().map(|&corner| surface.corners[corner].uv).map(|[u, v]| [u, 1.0 - v]);
            attributes["TEXCOORD_0"] = document.floats(&Vec::from_iter(uvs), Some(Target::Vertices))?.into();
        }
        let mut primitives = Vec::new();
        for slot in surface.used_materials() {
            let faces = surface.faces.iter().filter(|face| face.material == slot);
            let indices =
                document.indices(&Vec::from_iter(faces.flat_map(|face| &vertex_at[face.corners.clone()]).copied()))?;
            let mut material = surface.materials[slot].clone();
            material.texture.take_if(|_| !surface.has_uvs);
            primitives.push(
                json!({ "attributes": attributes, "indices": indices, "material": document.material(&material)? }),
            );
        }
        Ok(Self {
            name: surface.name.clone(),
            topology: surface.corners.iter().map(|corner| corner.vertex).collect(),
            can_part,
            corners,
            latest: first.clone(),
            first,
            primitives,
            targets: Vec::new(),
            shown: Vec::new(),
        })
    }

    /// Whether a later surface is still this mesh.
    fn fits(&self, surface: &Surface) -> bool {
        let vertices = surface.corners.iter().map(|corner| &corner.vertex);
        self.topology.len() == vertices.len() && (self.can_part || vertices.eq(&self.topology))
    }

    /// Adds a frame. One in which nothing has moved needs no target of its own.
    fn add(&mut self, pose: Pose, document: &mut Document) -> Result<()> {
        if pose != self.latest {
            let change = |nth: usize| pose[nth].iter().zip(&self.first[nth]).map(|(now, first)| now - first).collect();
            self.targets.push(attributes(&[change(0), change(1)], document)?);
            self.latest = pose;
        }
        self.shown.push(self.targets.len());
        Ok(())
    }
}
