//! One body's vertices and triangles in buffers that a render pass can bind.

use wgpu::{Buffer, BufferUsages, CommandEncoder};

use super::programs::{PARTICLE_GROUP, Program};
use super::storage::Storage;
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::{buffers, wgsl};
use crate::compute::device::{Dispatch, Gpu, Uniform};
use crate::error::{Error, Result};
use crate::geometry::Adjacency;
use crate::text::grouped;
use crate::world::{Body, Home, StepState};

const SOURCE: &str = wgsl!["solver/mesh"];
pub const WRITE_INDICES: Program = Program::new("write_indices", SOURCE);
const WRITE_POSITIONS: Program = Program::new("write_positions", SOURCE);
const WRITE_NORMALS: Program = Program::new("write_normals", SOURCE);

shader_structs! {
    MeshShape { first: u32, first_corner: u32, slots: u32, room: u32, is_reordered: u32, corners: u32 }
    MeshInstant { oldest: u32, count: u32, known: u32, blend: f32 }
}

/// A position and a normal.
type Vertex = [f32; 6];

/// A body on the device, ready to draw. See [`Simulation::record_mesh`](crate::Simulation::record_mesh).
///
/// Vertices are in the order of their [indices](crate::Sample::index), so texture coordinates can stay in a buffer of
/// your own. Cloth that can tear has four times its `n` vertices, and vertex `i` is a copy of vertex `i % n`.
/// Both buffers can also be bound as storage, or copied from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MeshBuffers {
    /// A position and a unit normal for each vertex, laid out as [`MeshBuffers::LAYOUT`] says.
    pub vertices: Buffer,
    /// The number of vertices. For particles it is the number that are alive, and their normals are zero.
    pub vertex_count: u32,
    /// Three `u32` for each triangle, anticlockwise about its normal.
    pub indices: Buffer,
    /// The number of indices. Only cloth has any.
    pub index_count: u32,
}

impl MeshBuffers {
    /// The layout of `vertices`: the position at location 0, and the normal at location 1, each a `vec3f`.
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
    };
}

pub struct DeviceMesh {
    buffers: MeshBuffers,
    instant: Uniform<MeshInstant>,
    /// The buffer that holds the body's positions, and the place in it of the first.
    heads: (Buffer, u32),
    /// The positions before the last step, by slot, and that step's state. None if it is not known.
    previous: Buffer,
    kept_at: Option<StepState>,
    /// None if the triangles never change.
    write_indices: Option<Dispatch>,
    write_vertices: Vec<Dispatch>,
}

impl DeviceMesh {
    pub fn new(gpu: &Gpu, body: &Body, storage: &Storage, number: usize) -> Result<Self> {
        let room = body.room();
        let most = gpu.most_in_a_binding::<Vertex>().min(super::CHUNK as usize);
        let ([span], true) = (&storage.bodies[number].spans[..], room as usize <= most) else {
            let most = grouped(most as u64);
            return Err(Error::Input(format!("one buffer holds {most} vertices, and `{}` has more", body.name)));
        };
        let origins = body.mesh().triangles.as_flattened();
        let corners = origins.len() as u32;
        // The table has each vertex's first entry, and then the corners at each vertex.
        let fans = Adjacency::new(if corners > 0 { body.slots as usize } else { 0 }, origins.iter().copied().zip(0..));
        let starts = fans.starts.iter().map(|start| start + fans.starts.len() as u32);
        let fans = gpu.storage_with("triangles", &Vec::from_iter(starts.chain(fans.items.iter().copied())))?;
        let slots = if let Home::Coupled { slot_of_index, .. } = &body.home { &slot_of_index[..] } else { &[] };
        let shape = gpu.uniform(MeshShape {
            first: span.first,
            first_corner: body.mesh().first_corner,
            slots: body.slots,
            room,
            is_reordered: (!slots.is_empty()).into(),
            corners,
        });
        let slots = gpu.storage_with("vertices", slots)?;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let size = u64::from(room) * size_of::<Vertex>() as u64;
        let vertices = gpu.buffer("vertices", size, usage | BufferUsages::VERTEX);
        let indices = gpu.buffer("indices", 4 * u64::from(corners.max(1)), usage | BufferUsages::INDEX);
        gpu.write(&indices, 0, origins);
        let previous = gpu.storage::<[f32; 4]>("positions", room as usize)?;
        let instant = Uniform::new(gpu);
        let origins = gpu.storage_with("triangles", if body.spares > 0 { origins } else { &[] })?;

        let resources = buffers([
            ("heads", &span.heads),
            ("corners", &storage.coupled.buffers["corners"]),
            ("shape", &shape),
            ("instant", &instant.buffer),
            ("previous", &previous),
            ("slot_of_index", &slots),
            ("origins", &origins),
            ("fans", &fans),
            ("vertices", &vertices),
            ("indices", &indices),
        ]);
        let over = |program: Program, count: u32| {
            program.pipeline(gpu, Vec::new()).dispatch(gpu, &resources, count.div_ceil(PARTICLE_GROUP))
        };
        let write_indices = (body.spares > 0).then(|| over(WRITE_INDICES, corners));
        let mut write_vertices = vec![over(WRITE_POSITIONS, room)];
        write_vertices.extend((corners > 0).then(|| over(WRITE_NORMALS, room)));
        let buffers = MeshBuffers { vertices, vertex_count: 0, indices, index_count: corners };
        let heads = (span.heads.clone(), span.first);
        Ok(Self { buffers, instant, heads, previous, kept_at: None, write_indices, write_vertices })
    }

    /// Keeps the positions and the triangles, before the step that starts at `step_state`. A step tears only at its
    /// end, so these triangles hold all through it.
    pub fn keep(&mut self, encoder: &mut CommandEncoder, step_state: &StepState) {
        let (heads, first) = &self.heads;
        encoder.copy_buffer_to_buffer(heads, 16 * u64::from(*first), &self.previous, 0, self.previous.size());
        self.record_indices(encoder);
        self.kept_at = Some(*step_state);
    }

    /// Call when anything but a step has changed the particles.
    pub fn forget(&mut self) {
        self.kept_at = None;
    }

    pub fn set_instant(&mut self, gpu: &Gpu, body: &Body, now: &StepState, blend: f64) {
        let stored = body.stored(now);
        let known = self.kept_at.map_or(0, |then| body.stored(&then).end.saturating_sub(stored.start));
        self.buffers.vertex_count = (stored.end - stored.start) as u32;
        let oldest = (stored.start % u64::from(body.room())) as u32;
        let instant =
            MeshInstant { oldest, count: self.buffers.vertex_count, known: known as u32, blend: blend as f32 };
        self.instant.set(gpu, instant);
    }

    pub fn record(&self, encoder: &mut CommandEncoder) -> MeshBuffers {
        if self.kept_at.is_none() {
            self.record_indices(encoder);
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        self.write_vertices.iter().for_each(|dispatch| _ = dispatch.record(&mut pass));
        self.buffers.clone()
    }

    fn record_indices(&self, encoder: &mut CommandEncoder) {
        if let Some(dispatch) = &self.write_indices {
            dispatch.record(&mut encoder.begin_compute_pass(&Default::default()));
        }
    }
}
