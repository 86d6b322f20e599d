//! Turns colliders into triangles for drawing.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use glam::{DAffine3, DMat3, DMat4, DVec3};

use super::drawing::Drawing;
use super::layouts::{Placement, SceneryVertex};
use super::pipelines::Material;
use super::{Renderer, linear};
use crate::compute::device::Uniform;
use crate::compute::device::shader::buffers;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::math::Bounds;
use crate::physics::collider::Collider;
use crate::physics::collider::kernel::{Form, Surface};
use crate::scene::Color;
use crate::scene::description::Studio;
use crate::world::{Model, StepState};

/// How far a plane is drawn, in radii of [`Scenery::focus`].
pub const PLANE_REACH: f64 = 3.0;
/// Segments in an eighth of a circle.
pub(super) const ARC_SEGMENTS: usize = 8;

/// Two faces are shaded with a sharp edge if the cosine of the angle between their normals is below this.
const CREASE: f64 = 0.7;
/// How many tiles go along the longest side of a container.
const TILES: f64 = 16.0;
const WHITE: [f32; 3] = [1.0; 3];

/// The draw calls for a model's colliders.
pub struct Scenery {
    /// The region where the bodies are expected. The shadow map covers it, and planes fade out around it.
    pub focus: Bounds,
    pub(super) backdrop: [f32; 3],
    pub(super) opaque: Vec<Drawing>,
    pub(super) planes: Vec<Drawing>,
    placed: Vec<Placed>,
    deformed: Vec<Deformed>,
}

/// Where one draw call puts its vertices.
struct Placed {
    first_collider: usize,
    tint: [f32; 3],
    placement: Uniform<Placement>,
}

/// What one draw call draws.
struct Call<'a> {
    vertices: &'a wgpu::Buffer,
    indices: Option<wgpu::Buffer>,
    count: usize,
    tint: [f32; 3],
    texture: Option<&'a wgpu::TextureView>,
}

/// The vertices of a mesh that deforms, and the time that they are for.
struct Deformed {
    collider: usize,
    vertices: wgpu::Buffer,
    time: f64,
}

fn color(collider: &Collider, studio: Studio) -> [f32; 3] {
    let default = match (collider.surface.form, studio) {
        (Form::Plane, Studio::Light) => 0xcbccce,
        (Form::Plane, Studio::Dark) => 0x3f4452,
        (Form::Hollow, Studio::Light) => 0xf2f4f6,
        (Form::Hollow, Studio::Dark) => 0x565c6b,
        (Form::Solid | Form::Mesh(_), _) => 0xb4b7bd,
    };
    linear(collider.color.unwrap_or(Color::hex(default)))
}

fn material(collider: &Collider) -> Material {
    match collider.surface.form {
        Form::Plane => Material::Plane,
        Form::Solid => Material::Solid,
        Form::Hollow => Material::Tiled,
        Form::Mesh(_) if collider.is_container => Material::Hollow,
        Form::Mesh(_) => Material::Shell,
    }
}

impl Scenery {
    pub fn new(renderer: &mut Renderer, model: &Model, focus: Bounds) -> Result<Self> {
        let backdrop = linear(Color::hex(if model.studio == Studio::Dark { 0x282c3a } else { 0xd3d6dc }));
        let mut scenery =
            Self { focus, backdrop, opaque: Vec::new(), planes: Vec::new(), placed: Vec::new(), deformed: Vec::new() };
        let mut meshes = HashMap::new();
        let is_fixed_shape = |collider: &Collider| !collider.track.moves() && collider.mesh.is_none();
        let share_a_call = |one, next| material(one) == material(next) && is_fixed_shape(one) && is_fixed_shape(next);
        let numbered = Vec::from_iter(model.colliders.iter().enumerate());
        for together in numbered.chunk_by(|(_, one), (_, next)| share_a_call(one, next)) {
            let gpu = &renderer.gpu.clone();
            let (first_collider, first) = together[0];
            let mut add = |renderer: &mut Renderer, call: Call| {
                let placement = Uniform::new(gpu);
                let resources = buffers([("vertices", call.vertices), ("placement", &placement.buffer)]);
                let material = material(first);
                let drawing = renderer.drawing(material, &resources, call.texture, call.indices, call.count as u32);
                if material == Material::Plane { &mut scenery.planes } else { &mut scenery.opaque }.push(drawing);
                scenery.placed.push(Placed { first_collider, tint: call.tint, placement });
            };
            let index_buffer = |indices: &[u32]| gpu.buffer_with("colliders", indices, wgpu::BufferUsages::INDEX);
            let Some(mesh) = &first.mesh else {
                let mut shapes = Shapes::default();
                (0..)
                    .zip(together)
                    .for_each(|(nth, (_, collider))| shapes.add(nth, collider, color(collider, model.studio), focus));
                let vertices = &gpu.storage_with("colliders", &shapes.vertices)?;
                let indices = Some(index_buffer(&shapes.indices));
                add(renderer, Call { vertices, indices, count: shapes.indices.len(), tint: WHITE, texture: None });
                continue;
            };
            let vertices = match meshes.entry((Arc::as_ptr(mesh), first.is_container)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let vertices =
                        gpu.storage_with("colliders", &mesh_vertices(mesh, &mesh.points, first.is_container))?;
                    let deformed = || Deformed { collider: first_collider, vertices: vertices.clone(), time: f64::NAN };
                    scenery.deformed.extend(first.deforms().then(deformed));
                    new.insert(vertices)
                }
            };
            let file = mesh.file.as_deref().filter(|_| first.color.is_none());
            let batches = renderer.textures.batches(file, mesh.triangles.len(), !mesh.uvs.is_empty());
            for batch in &batches {
                let indices = (batches.len() > 1).then(|| index_buffer(&batch.corners));
                let tint = batch.color.unwrap_or(color(first, model.studio));
                add(
                    renderer,
                    Call { vertices, indices, count: batch.corners.len(), tint, texture: batch.texture.as_ref() },
                );
            }
        }
        Ok(scenery)
    }

    /// Poses the colliders at `seconds` into the step that starts at `step_state`. `model` is the one given to `new`.
    pub fn pose(&mut self, renderer: &Renderer, model: &Model, step_state: &StepState, seconds: f64) {
        for placed in &mut self.placed {
            let collider = &model.colliders[placed.first_collider];
            // A mesh's vertices are in its own frame, so that copies can share them. Others are in their starting pose.
            let start_from_vertex =
                if collider.mesh.is_some() { collider.track.world_from_local(0.0) } else { DAffine3::IDENTITY };
            let world_from_start = model.world_from_start(placed.first_collider, step_state, seconds);
            let placement = Placement {
                world_from_vertex: DMat4::from(world_from_start * start_from_vertex).as_mat4().to_cols_array(),
                tint: placed.tint,
                first_collider: placed.first_collider as u32,
            };
            placed.placement.set(&renderer.gpu, placement);
        }
        let now = step_state.time() + seconds;
        for Deformed { collider, vertices, time } in self.deformed.iter_mut().filter(|each| each.time != now) {
            let collider = &model.colliders[*collider];
            if let Some((mesh, points)) = collider.mesh.as_deref().zip(collider.points_at(now)) {
                renderer.gpu.write(vertices, 0, &mesh_vertices(mesh, &points, collider.is_container));
            }
            *time = now;
        }
    }
}

/// Three vertices for each triangle, with smooth normals except across edges that are sharper than [`CREASE`].
pub(super) fn mesh_vertices(mesh: &Mesh, points: &[DVec3], is_container: bool) -> Vec<SceneryVertex> {
    let fans = mesh.fans();
    let side = if is_container { -1.0 } else { 1.0 };
    let area_vector = |triangle: [u32; 3]| {
        let [a, b, c] = triangle.map(|corner| points[corner as usize]);
        (b - a).cross(c - a)
    };
    let mut vertices = Vec::with_capacity(3 * mesh.triangles.len());
    for (nth, &triangle) in mesh.triangles.iter().enumerate() {
        let own = area_vector(triangle).normalize_or_zero();
        for turn in if is_container { [0, 2, 1] } else { [0, 1, 2] } {
            let corner = triangle[turn];
            let around = fans.of(corner).iter().map(|&[next, last]| area_vector([corner, next, last]));
            let normal =
                around.filter(|area| area.normalize().dot(own) > CREASE).sum::<DVec3>().normalize_or_zero() * side;
            let [u, v] = mesh.uvs.get(nth).map_or([0.0; 2], |uvs| uvs[turn]);
            vertices.push(SceneryVertex { u, v, ..vertex(points[corner as usize], normal, WHITE) });
        }
    }
    vertices
}

/// The triangles of colliders that are not meshes.
#[derive(Default)]
struct Shapes {
    vertices: Vec<SceneryVertex>,
    indices: Vec<u32>,
}

impl Shapes {
    fn add(&mut self, nth: u32, collider: &Collider, color: [f32; 3], focus: Bounds) {
        let first = self.vertices.len();
        let surface = &collider.surface;
        match surface.form {
            Form::Plane => self.add_plane(surface, focus, color),
            form => self.add_rounded_box(surface, if form == Form::Hollow { -1.0 } else { 1.0 }, color),
        }
        self.vertices[first..].iter_mut().for_each(|vertex| vertex.collider = nth);
    }

    fn add_plane(&mut self, plane: &Surface<f64>, focus: Bounds, color: [f32; 3]) {
        let ([across, up, along], reach) = (plane.axes.map(|axis| axis.wide()), focus.size().length() / 2.0);
        let middle = (focus.centre() - plane.centre.wide()).reject_from_normalized(up);
        // The grid's spacing is 1 or 5 times a power of ten of metres, so that it shows the scene's scale.
        let decade = 10_f64.powf((reach / 2.0).log10().floor());
        let spacing = if reach > 10.0 * decade { 5.0 * decade } else { decade };
        self.add_triangles(
            grid_indices(2),
            [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().map(|[row, column]| {
                let offset = middle
                    + (along * (f64::from(column) - 0.5) + across * (f64::from(row) - 0.5)) * 2.0 * PLANE_REACH * reach;
                let [u, v] = [across, along].map(|axis| (offset.dot(axis) / spacing) as f32);
                SceneryVertex { u, v, ..vertex(plane.centre.wide() + offset, up, color) }
            }),
        );
    }

    /// Adds a box, sphere or capsule. `side` is 1 to see it from outside, and -1 from inside.
    fn add_rounded_box(&mut self, surface: &Surface<f64>, side: f64, color: [f32; 3]) {
        let [x, y, z] = surface.axes.map(|axis| axis.wide());
        let world_from_local = DMat3::from_cols(x, y, z);
        let bevel = bevel(surface.half_size.wide());
        let half_size = surface.half_size.wide() - bevel;
        let radius = surface.rounding + bevel;
        let tile = 2.0 * (half_size.max_element() + radius) / TILES;
        let (points, indices) = rounded_box(ARC_SEGMENTS, side);
        self.add_triangles(
            indices,
            points.into_iter().map(|RoundedPoint { corner, normal, face_axes }| {
                let local = corner * half_size + normal * radius;
                let [u, v] = face_axes.map(|axis| (local.dot(axis.abs()) / tile) as f32);
                let position = surface.centre.wide() + world_from_local * local;
                SceneryVertex { u, v, ..vertex(position, world_from_local * normal * side, color) }
            }),
        );
    }

    /// `indices` count from the first of these `vertices`.
    fn add_triangles(&mut self, indices: impl IntoIterator<Item = u32>, vertices: impl Iterator<Item = SceneryVertex>) {
        let first = self.vertices.len() as u32;
        self.indices.extend(indices.into_iter().map(|index| first + index));
        self.vertices.extend(vertices);
    }
}

/// The triangles of a grid of `side` by `side` vertices, which faces along (column direction) × (row direction).
fn grid_indices(side: usize) -> impl Iterator<Item = u32> {
    let corners = (0..side - 1).flat_map(move |row| (0..side - 1).map(move |column| row * side + column));
    corners.flat_map(move |corner| [0, 1, side + 1, 0, side + 1, side].map(|offset| (corner + offset) as u32))
}

/// The radius of the small bevel that a sharp box gets, to catch the light.
pub(super) fn bevel(half_size: DVec3) -> f64 {
    (half_size.min_element() * 0.1).min(half_size.max_element() * 0.015)
}

/// A vertex of a rounded box of any size, which lies at `corner` × the half size + `normal` × the radius.
pub(super) struct RoundedPoint {
    pub corner: DVec3,
    pub normal: DVec3,
    face_axes: [DVec3; 2],
}

/// A cube's faces, projected onto a sphere whose octants can be moved apart. An eighth of a circle has so many `segments`.
pub(super) fn rounded_box(segments: usize, side: f64) -> (Vec<RoundedPoint>, Vec<u32>) {
    let count = 2 * segments + 2;
    let station = |at: usize| {
        let (sign, from_middle) = if at <= segments { (-1.0, segments - at) } else { (1.0, at - segments - 1) };
        (sign, sign * (from_middle as f64 / segments as f64 * std::f64::consts::FRAC_PI_4).tan())
    };
    let mut points = Vec::new();
    let mut indices = Vec::new();
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let [out, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
        let out = out * sign;
        let v = v * sign * side;
        indices.extend(grid_indices(count).map(|index| points.len() as u32 + index));
        points.extend((0..count * count).map(|at| {
            let (u_side, u_slope) = station(at % count);
            let (v_side, v_slope) = station(at / count);
            let normal = (out + u * u_slope + v * v_slope).normalize();
            RoundedPoint { corner: out + u * u_side + v * v_side, normal, face_axes: [u, v] }
        }));
    }
    (points, indices)
}

pub(super) fn vertex(position: DVec3, normal: DVec3, color: [f32; 3]) -> SceneryVertex {
    SceneryVertex { position: position.as_vec3().into(), normal: normal.as_vec3().into(), color, ..Default::default() }
}
