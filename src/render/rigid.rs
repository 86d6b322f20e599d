//! Draws rigid bodies, with all that have one shape in one call, and what joins them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use wgpu::{Buffer, BufferUsages};

use super::figures::Store;
use super::layouts::{FixedPoint, Look, RigidInstance, SceneryVertex};
use super::parts::{Part, Shape, Tie, of_ties};
use super::pipelines::{GATHER, Material};
use super::scenery::{ARC_SEGMENTS, bevel, mesh_vertices, rounded_box, vertex};
use super::{Renderer, linear};
use crate::compute::device::shader::buffers;
use crate::compute::device::{Dispatch, Gpu};
use crate::error::Result;
use crate::physics::rigid::RigidBody;
use crate::physics::rigid::gpu::layouts::Rigid;
use crate::physics::rigid::joint::{JointForm, Party};
use crate::simulation::Simulation;
use crate::world::Model;

/// With more round bodies than this, each has a quarter of the triangles.
const MOST_FINE: usize = 200;
/// What joins bodies is sized as if for a particle of this share of their radius.
const TIE_SIZE: f64 = 0.3;

/// Fills a [`Store`] with the bodies' positions, then their orientations, and then the points of their joints.
pub struct RigidPoses {
    /// A position and an orientation for each body. None if the backend's own buffer is read.
    uploaded: Option<Buffer>,
    gather: Dispatch,
}

/// The points of the joints that are drawn: the two ends of each, with the fixed ones last. Pins are not drawn.
struct Joints {
    points: Vec<FixedPoint>,
    ties: Vec<Tie>,
    anchors: usize,
}

impl Joints {
    fn of(model: &Model) -> Self {
        let bodies = model.rigid.bodies.len() as u32;
        let mut moving = Vec::new();
        let mut fixed = Vec::new();
        let mut ties = Vec::new();
        let drawn = model
            .rigid
            .joints
            .iter()
            .filter(|joint| !matches!((joint.form, joint.parties[1]), (JointForm::Ball, Party::Particle(_))));
        let first_fixed = 2 * bodies
            + drawn.clone().flat_map(|joint| joint.parties).filter(|&party| party != Party::World).count() as u32;
        for joint in drawn {
            let ends = [0, 1].map(|nth| {
                let point = FixedPoint {
                    point: joint.points[nth].wide().as_vec3().into(),
                    party: joint.parties[nth].number(bodies),
                };
                let (list, first) = if joint.parties[nth] == Party::World {
                    (&mut fixed, first_fixed)
                } else {
                    (&mut moving, 2 * bodies)
                };
                list.push(point);
                first + list.len() as u32 - 1
            });
            let held = (0..2).filter_map(|nth| {
                if let Party::Body(body) = joint.parties[nth] { Some((body, ends[nth])) } else { None }
            });
            let radii = held.clone().map(|(body, _)| model.rigid.bodies[body as usize].shape.radius);
            let size = (TIE_SIZE * radii.fold(f64::MAX, f64::min)) as f32;
            match joint.form {
                JointForm::Link | JointForm::Spring => {
                    ties.push(Tie { ends, size, is_spring: joint.form == JointForm::Spring })
                }
                // A rod from each centre, which shows only where the joint is outside the body.
                JointForm::Ball | JointForm::Hinge => {
                    let thickness = |body: u32| model.rigid.bodies[body as usize].shape.thickness as f32;
                    ties.extend(held.map(|(body, end)| Tie {
                        ends: [body, end],
                        size: size.min(4.0 * thickness(body)),
                        is_spring: false,
                    }))
                }
            }
        }
        Self { anchors: fixed.len(), points: [moving, fixed].concat(), ties }
    }
}

/// The number of entries in the rigid bodies' [`Store`].
pub fn store_size(model: &Model) -> usize {
    2 * model.rigid.bodies.len() + Joints::of(model).points.len()
}

impl RigidPoses {
    /// `coupled` has the latest positions of the coupled particles.
    pub fn new(gpu: &Gpu, simulation: &Simulation, store: &Store, coupled: &Buffer) -> Result<Self> {
        let model = simulation.model();
        let on_device = simulation.backend.on_device().and_then(|device| device.rigid_bodies());
        let uploaded = on_device
            .is_none()
            .then(|| gpu.storage::<[[f32; 4]; 2]>("rigid bodies", model.rigid.bodies.len()))
            .transpose()?;
        let stride = if on_device.is_some() { size_of::<Rigid>() / size_of::<[f32; 4]>() } else { 2 };
        let points = gpu.storage_with("joints", &Joints::of(model).points)?;
        let poses = on_device.or(uploaded.as_ref()).expect("it is one or the other");
        let resources = buffers([
            ("poses", poses),
            ("fixed_points", &points),
            ("particles", coupled),
            ("gathered", &store.current),
        ]);
        let pipeline =
            gpu.pipeline((GATHER, String::new()), || GATHER.into(), "gather", vec![("STRIDE", stride as u32)]);
        let gather = pipeline.dispatch(gpu, &resources, store_size(model).div_ceil(256) as u32);
        let colors = model.rigid.bodies.iter().map(|body| body.color.0).map(|[r, g, b]| [r, g, b, 0]);
        gpu.write(&store.paints, 0, &Vec::from_iter(colors));
        Ok(Self { uploaded, gather })
    }

    /// Call it once the coupled particles' positions are up to date.
    pub fn refresh(&self, gpu: &Gpu, simulation: &Simulation) -> Result<()> {
        if let Some(uploaded) = &self.uploaded {
            let bodies = simulation.backend.read_rigid_bodies().wait()?;
            let poses = bodies.iter().map(|now| {
                [now.position.wide().as_vec3().extend(0.0).to_array(), now.orientation.wide().as_quat().to_array()]
            });
            gpu.write(uploaded, 0, &Vec::from_iter(poses));
        }
        let mut encoder = gpu.encoder();
        self.gather.record(&mut encoder.begin_compute_pass(&Default::default()));
        gpu.submit(encoder);
        Ok(())
    }
}

/// The parts for all rigid bodies and their joints. Picking reports a body as a slot of the body after the model's last.
pub fn parts(renderer: &mut Renderer, model: &Model, store: &Store) -> Result<Vec<Part>> {
    let bodies = &model.rigid.bodies;
    let mut groups = BTreeMap::<_, Vec<u32>>::new();
    for (number, body) in (0..).zip(bodies) {
        let mesh = body.shape.mesh.as_ref().map(|_| (Arc::as_ptr(&body.shape), body.has_own_color));
        groups.entry((mesh, body.shape.rounding > 0.0)).or_default().push(number);
    }
    let mut parts = Vec::new();
    for numbers in groups.values() {
        let instances = Vec::from_iter(numbers.iter().map(|&number| instance(number, bodies)));
        let instances = renderer.gpu.storage_with("rigid bodies", &instances)?;
        for (mut shape, has_own_paints) in shapes(renderer, &bodies[numbers[0] as usize], numbers.len())? {
            shape.buffers.push(("instances", instances.clone()));
            let mut part = Part::new(renderer, store, Some(model.bodies.len()), shape);
            part.drawing.instances = numbers.len() as u32;
            part.has_own_paints = has_own_paints;
            parts.push(part);
        }
    }
    let Joints { points, ties, anchors } = Joints::of(model);
    let end = (2 * bodies.len() + points.len()) as u32;
    parts.extend(of_ties(renderer, &ties, end - anchors as u32..end, store)?);
    Ok(parts)
}

fn instance(number: u32, bodies: &[RigidBody]) -> RigidInstance {
    let shape = &bodies[number as usize].shape;
    let bevel = bevel(shape.half_size);
    let (half_size, rounding) =
        if shape.mesh.is_some() { (DVec3::ONE, 0.0) } else { (shape.half_size - bevel, shape.rounding + bevel) };
    RigidInstance {
        half_size: half_size.as_vec3().into(),
        rounding: rounding as f32,
        body: number,
        orientation: bodies.len() as u32 + number,
        quarters: if shape.rounding > 0.0 { 1.0 } else { 0.0 },
        padding: 0,
    }
}

/// The draw calls for `count` bodies like this one, each with whether it takes the bodies' own colours.
fn shapes(renderer: &mut Renderer, body: &RigidBody, count: usize) -> Result<Vec<(Shape, bool)>> {
    let gpu = &renderer.gpu.clone();
    let look = Look { color: linear(body.color), stride: 1, ..Look::default() };
    let shape = |look: Look, vertices: &Buffer, indices: &[u32]| Shape {
        buffers: vec![("vertices", vertices.clone())],
        indices: Some(gpu.buffer_with("rigid bodies", indices, BufferUsages::INDEX)),
        ..Shape::new(Material::Rigid, look, indices.len() as u32)
    };
    let Some(mesh) = &body.shape.mesh else {
        let round = if count > MOST_FINE { ARC_SEGMENTS / 2 } else { ARC_SEGMENTS };
        let (points, indices) = rounded_box(if body.shape.rounding > 0.0 { round } else { 1 }, 1.0);
        let vertices: Vec<SceneryVertex> =
            points.iter().map(|point| vertex(point.corner, point.normal, [1.0; 3])).collect();
        return Ok(vec![(shape(look, &gpu.storage_with("rigid bodies", &vertices)?, &indices), true)]);
    };
    let points =
        Vec::from_iter(mesh.points.iter().map(|&point| body.shape.principal_from_own().transform_point3(point)));
    let vertices = gpu.storage_with("rigid bodies", &mesh_vertices(mesh, &points, false))?;
    let file = mesh.file.as_deref().filter(|_| !body.has_own_color);
    let batches =
        renderer.textures.batches(file, mesh.triangles.len(), !mesh.uvs.is_empty()).into_iter().map(|batch| {
            let own = shape(Look { color: batch.color.unwrap_or(look.color), ..look }, &vertices, &batch.corners);
            (Shape { texture: batch.texture, ..own }, batch.color.is_none())
        });
    Ok(batches.collect())
}
