//! Deforms mesh colliders on the device: skins their points, and refits their hierarchies, once a step.
//!
//! The host works out the joints' matrices and any morph targets. Results go to a buffer, and are copied from there to
//! the first rows of the hierarchies' texture.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DAffine3, Vec3};
use wgpu::{BindingResource, Buffer};

use super::Layout;
use crate::compute::device::layout::shader_structs;
use crate::compute::device::shader::{buffers, wgsl};
use crate::compute::device::table::Table;
use crate::compute::device::{Dispatch, Gpu};
use crate::error::Result;
use crate::geometry::{Adjacency, Skinning};
use crate::physics::collider::deformer::Deformer;
use crate::physics::collider::driven::Driven;
use crate::physics::collider::hierarchy::{Hierarchy, NO_TRIANGLE};
use crate::physics::collider::kernel::Meshes;
use crate::solver::gpu::programs::{PARTICLE_GROUP, Program};
use crate::world::StepState;

pub const SKIN_POINTS: Program = Program::new("skin_points", wgsl!["collider/skin"]);
const REFIT_NODES: Program = Program::new("refit_nodes", wgsl!["collider/skin"]);

shader_structs! {
    SkinJob { hierarchy: u32, first: u32, count: u32, joints: u32 }
}

/// All deforming meshes of a model, on the device.
pub struct Skins {
    /// The texels that change.
    deformed: Buffer,
    meshes: Vec<Skin>,
    /// Whether poses have been uploaded that the texture does not show yet.
    is_due: bool,
}

struct Skin {
    /// The number of the mesh.
    number: usize,
    deformer: Arc<Deformer>,
    /// Each holds the step's start, and then its end.
    bind_points: Buffer,
    joints: Buffer,
    /// Whether the rig's own points are what each half of `bind_points` holds.
    holds_own_points: [bool; 2],
    dispatches: Vec<Dispatch>,
}

impl Skins {
    pub fn new(gpu: &Gpu, meshes: &Meshes, layout: &Layout, hierarchies: &Table) -> Result<Self> {
        let label = "colliders that deform";
        let deformed = gpu.storage_with(label, &layout.texels[..layout.deformed])?;
        let mut skins = Vec::new();
        for (number, (mesh, &hierarchy)) in meshes.iter().zip(&layout.starts).enumerate() {
            let Some(deformer) = mesh.deformer.clone() else { continue };
            let rig = &deformer.playback.rig;
            let Adjacency { starts, items } = &rig.influences;
            let influences = Vec::from_iter(items.iter().map(|&(joint, weight)| [joint, weight.to_bits()]));
            let levels = levels(&mesh.hierarchy);
            let bind_points = gpu.storage::<[f32; 4]>(label, 2 * rig.points.len())?;
            let joints = gpu.storage::<[[f32; 4]; 4]>(label, 2 * rig.joints.len())?;
            let influence_starts = gpu.storage_with(label, starts)?;
            let influences = gpu.storage_with(label, &influences)?;
            let refit_order = gpu.storage_with(label, &levels.items)?;
            let dispatch = |program: Program, first: u32, count: u32| {
                let job = gpu.uniform(SkinJob { hierarchy, first, count, joints: rig.joints.len() as u32 });
                let mut resources = buffers([
                    ("job", &job),
                    ("deformed", &deformed),
                    ("bind_points", &bind_points),
                    ("joints", &joints),
                    ("influence_starts", &influence_starts),
                    ("influences", &influences),
                    ("refit_order", &refit_order),
                ]);
                resources.push(("hierarchies", BindingResource::TextureView(&hierarchies.view)));
                program.pipeline(gpu, Vec::new()).dispatch(gpu, &resources, count.div_ceil(PARTICLE_GROUP))
            };
            let mut dispatches = vec![dispatch(SKIN_POINTS, 0, rig.points.len() as u32)];
            dispatches.extend(levels.starts.windows(2).map(|ends| dispatch(REFIT_NODES, ends[0], ends[1] - ends[0])));
            skins.push(Skin { number, deformer, bind_points, joints, holds_own_points: [false; 2], dispatches });
        }
        Ok(Self { deformed, meshes: skins, is_due: false })
    }

    /// Uploads the poses of the step that starts at `step_state`.
    pub fn upload(&mut self, gpu: &Gpu, step_state: &StepState, driven: &Driven) {
        for skin in &mut self.meshes {
            let deformer = skin.deformer.clone();
            let skinnings = deformer.playback.skinnings(step_state, driven.skins.get(&skin.number));
            skinnings.iter().enumerate().for_each(|(half, skinning)| skin.upload(gpu, half, skinning));
            self.is_due = true;
        }
    }

    /// Gives the `hierarchies` the shapes that were last uploaded, unless they have them.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, hierarchies: &Table) {
        if std::mem::take(&mut self.is_due) {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            self.meshes.iter().flat_map(|skin| &skin.dispatches).for_each(|dispatch| _ = dispatch.record(&mut pass));
            drop(pass);
            hierarchies.copy_rows(encoder, &self.deformed);
        }
    }
}

impl Skin {
    fn upload(&mut self, gpu: &Gpu, half: usize, skinning: &Skinning) {
        let padded = |vector: Vec3| vector.extend(0.0).to_array();
        let columns =
            |joint: &DAffine3| joint.to_cols_array_2d().map(|column| padded(glam::DVec3::from(column).as_vec3()));
        gpu.write(&self.joints, half * skinning.joints.len(), &Vec::from_iter(skinning.joints.iter().map(columns)));
        let are_own = matches!(skinning.points, Cow::Borrowed(_));
        if !(std::mem::replace(&mut self.holds_own_points[half], are_own) && are_own) {
            let points = Vec::from_iter(skinning.points.iter().copied().map(padded));
            gpu.write(&self.bind_points, half * points.len(), &points);
        }
    }
}

/// The nodes by their height over the leaves. Those of one height can be fitted at the same time.
fn levels(Hierarchy { nodes, .. }: &Hierarchy) -> Adjacency<u32> {
    let mut heights = vec![0_u32; nodes.len()];
    for at in (0..nodes.len()).rev().filter(|&at| nodes[at].triangle == NO_TRIANGLE) {
        heights[at] = 1 + heights[at + 1].max(heights[nodes[at + 1].end as usize]);
    }
    Adjacency::new(heights[0] as usize + 1, heights.iter().copied().zip(0..))
}
