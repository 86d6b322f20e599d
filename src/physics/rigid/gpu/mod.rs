//! Rigid bodies on the GPU: their buffers, which `shaders/rigid/buffers.wgsl` describes.

pub mod layouts;
pub mod passes;

use wgpu::{Buffer, BufferUsages};

use self::layouts::{COLLIDES, OVERFLOWED, Rigid, RigidJob};
use super::compound::Compound;
use super::contact::manifold::Manifold;
use super::coupling::{ElementKind, NO_BODY};
use super::kernel::{Hold, Kinematics};
use super::state::{RigidMemory, RigidScratch, RigidState};
use crate::compute::device::{Buffers, Gpu, Pending};
use crate::error::{Error, Result};
use crate::physics::attachment::MOST_ATTACHED;
use crate::physics::collider::gpu::Surface;
use crate::physics::{contact, liquid};
use crate::text::grouped;
use crate::world::Model;

pub const COUNTERS: u32 = 4;
pub const BODY_SUMS: u32 = 14;
pub const SLOT_SUMS: u32 = 4;
/// The room for manifolds: so many for each body, and so many more. A dense pile of cubes has about ten for each.
const MANIFOLDS: [usize; 2] = [24, 4096];
/// The room for touches: so many for each particle, for each face, and in all so many more.
const TOUCHES: [usize; 3] = [2, 4, 1 << 14];
/// The most workgroups in one dimension of a dispatch, on any GPU.
const MOST_WORKGROUPS: usize = u16::MAX as usize;

/// The device buffers of the rigid bodies.
pub struct RigidStorage {
    buffers: Buffers,
    /// Each body's constants, and each joint's.
    blanks: Vec<Rigid>,
    joints: Vec<layouts::Joint>,
    /// The fields that every dispatch has in common.
    job: RigidJob,
}

impl RigidStorage {
    /// `starts` gives the entry at which each mesh's hierarchy starts.
    pub fn new(gpu: &Gpu, model: &Model, starts: &[u32]) -> Result<Self> {
        let rigid = &model.rigid;
        let count = rigid.bodies.len();
        let all_pairs = count * (count - 1) / 2 + count * model.surfaces.len();
        let manifolds =
            all_pairs.min(MANIFOLDS[0] * count + MANIFOLDS[1]).min(gpu.most_in_a_binding::<layouts::Manifold>());
        // A pair with a mesh takes a workgroup.
        let manifolds = if model.has_meshes() { manifolds.min(MOST_WORKGROUPS) } else { manifolds };
        let each = rigid.elements.iter().map(|element| TOUCHES[usize::from(element.kind == ElementKind::Face)]);
        let touches = each.reduce(|sum, own| sum + own).map_or(0, |sum| sum + TOUCHES[2]);
        let touches = touches.min(gpu.most_in_a_binding::<layouts::Touch>()).min(MOST_WORKGROUPS * 256);
        let job = RigidJob {
            bodies: count as u32,
            joints: rigid.joints.len() as u32,
            elements: rigid.elements.len() as u32,
            manifolds: manifolds as u32,
            touches: touches as u32,
            cube: starts.get(rigid.cube as usize).copied().unwrap_or(0),
            cell: 2.0 * rigid.bodies.iter().map(|body| body.shape.radius).fold(f64::MAX, f64::min) as f32,
            buckets: 2 * count as u32,
            pair_buckets: manifolds.max(1) as u32,
            ..RigidJob::default()
        };
        let first_jointed = COUNTERS + job.buckets + job.bodies + job.pair_buckets + 3 * job.manifolds;
        let lists =
            Vec::from_iter(std::iter::repeat_n(0, first_jointed as usize).chain(rigid.jointed.items.iter().copied()));
        let blanks = rigid.bodies.iter().zip(rigid.jointed.starts.windows(2)).map(|(body, jointed)| {
            let Surface { form, rounding, friction, restitution, half_size, hierarchy, .. } =
                Surface::new(&body.solid(&body.start).surface, starts);
            let Compound { lead, next, area, offset, axes, .. } = body.compound;
            Rigid {
                radius: body.shape.radius as f32,
                thickness: body.shape.thickness as f32,
                inverse_mass: body.solved_mass().recip() as f32,
                area: area as f32,
                friction,
                restitution,
                rounding,
                half_size,
                form,
                moments: body.inverse_moments().as_vec3().into(),
                hierarchy,
                jointed: [first_jointed + jointed[0], first_jointed + jointed[1]],
                body_drag: model.air.as_ref().map_or(0.0, |air| air.drag_of_solid(area) as f32),
                flags: u32::from(body.collides) * COLLIDES,
                offset: offset.as_vec3().into(),
                compound_axes: axes.as_quat().to_array(),
                lead,
                next: next.unwrap_or(NO_BODY),
                ..Rigid::default()
            }
        });
        let joints = Vec::from_iter(rigid.joints.iter().map(|joint| layouts::Joint::new(joint, job.bodies)));
        let sums = job.bodies * BODY_SUMS + model.coupled.body_slots * SLOT_SUMS;
        let buffers = Buffers::from([
            ("rigids", gpu.storage::<Rigid>("rigid bodies", count)?),
            ("lists", gpu.storage_with("rigid bodies", &lists)?),
            ("rigid_sums", gpu.storage::<[i32; 2]>("rigid bodies' contacts", sums as usize)?),
            ("manifolds", gpu.storage::<layouts::Manifold>("rigid bodies' contacts", manifolds)?),
            (
                "mesh_workgroups",
                gpu.buffer_with("workgroups", &[0_u32, 1, 1], BufferUsages::STORAGE | BufferUsages::INDIRECT),
            ),
            ("holds", gpu.storage::<layouts::Hold>("attachments", MOST_ATTACHED.min(count))?),
            ("elements", gpu.storage_as::<layouts::Element>("particles that meet rigid bodies", &rigid.elements)?),
            ("touch_list", gpu.storage::<layouts::Touch>("particles that meet rigid bodies", touches)?),
            ("joints", gpu.storage_with("joints", &joints)?),
            // These stand in for the buffers of grains and liquid, where the scene has none.
            ("points", gpu.storage::<contact::gpu::layouts::Point>("particles that touch", 0)?),
            ("pressures", gpu.storage::<liquid::gpu::Pressure>("liquid", 0)?),
        ]);
        Ok(Self { buffers, blanks: blanks.collect(), joints, job })
    }

    /// The bodies, as an array of [`Rigid`].
    pub fn bodies(&self) -> &Buffer {
        &self.buffers["rigids"]
    }

    pub fn write(&self, gpu: &Gpu, state: &RigidState) -> Result<()> {
        if state.memory.manifolds.len() > self.job.manifolds as usize {
            return Err(self.overflow(gpu));
        }
        let bodies = self.blanks.iter().zip(&state.bodies).map(|(blank, now)| blank.moving_as(now));
        gpu.write(self.bodies(), 0, &Vec::from_iter(bodies));
        let mut manifolds = Vec::from_iter(state.memory.manifolds.iter().map(layouts::Manifold::from));
        manifolds.resize(self.job.manifolds as usize, Default::default());
        gpu.write(&self.buffers["manifolds"], 0, &manifolds);
        gpu.write(
            &self.buffers["joints"],
            0,
            &Vec::from_iter(
                self.joints.iter().zip(&state.memory.joints).map(|(joint, memory)| joint.remembering(memory)),
            ),
        );
        gpu.check()
    }

    pub fn write_holds(&self, gpu: &Gpu, holds: &[Hold]) {
        gpu.write_as::<layouts::Hold>(&self.buffers["holds"], holds);
    }

    /// It fails if a contact has had no room, since the bodies are then wrong.
    pub fn read_bodies(&self, gpu: &Gpu) -> Pending<Vec<Kinematics>> {
        let overflow = self.overflow(gpu);
        gpu.read::<Rigid>(self.bodies(), 0, self.blanks.len()).try_map(|bodies| match bodies[0].flags & OVERFLOWED {
            0 => Ok(bodies.iter().map(Rigid::kinematics).collect()),
            _ => Err(overflow),
        })
    }

    pub fn read_memory(&self, gpu: &Gpu) -> Pending<RigidMemory> {
        let pool = gpu.read::<layouts::Manifold>(&self.buffers["manifolds"], 0, self.job.manifolds as usize);
        pool.zip(gpu.read::<layouts::Joint>(&self.buffers["joints"], 0, self.joints.len())).map(|(pool, joints)| {
            let mut manifolds = Vec::from_iter(pool.iter().filter(|entry| entry.is_used != 0).map(Manifold::from));
            manifolds.sort_unstable_by_key(|manifold| manifold.solids);
            RigidMemory { manifolds, joints: joints.iter().map(layouts::Joint::remembered).collect() }
        })
    }

    pub fn read_scratch(&self, gpu: &Gpu) -> Pending<Vec<RigidScratch>> {
        gpu.read::<Rigid>(self.bodies(), 0, self.blanks.len()).map_each(|body| body.scratch())
    }

    fn overflow(&self, gpu: &Gpu) -> Error {
        let [pairs, touches] = [self.job.manifolds, self.job.touches].map(|room| grouped(room.into()));
        let room = format!("{} has room for {pairs} pairs of them and {touches} contacts with particles", gpu.name);
        Error::Input(format!("the rigid bodies are too crowded: {room}; spread them out, or use the cpu backend"))
    }
}
