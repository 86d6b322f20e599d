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
use crate::geometry::Adjacency;
use crate::physics::collider::deformer::Deformer;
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
    /// The start and the length of the step that the texture is for.
    step: Option<[f64; 2]>,
}

struct Skin {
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
        for (mesh, &hierarchy) in meshes.iter().zip(&layout.starts) {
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
            skins.push(Skin { deformer, bind_points, joints, holds_own_points: [false; 2], dispatches });
        }
        Ok(Self { deformed, meshes: skins, step: None })
    }

    /// Gives the `hierarchies` the shapes that they take in the step that starts at `step_state`.
    pub fn deform(&mut self, gpu: &Gpu, hierarchies: &Table, step_state: &StepState) {
        let step @ [time, dt] = [step_state.time(), step_state.settings.dt];
        if self.meshes.is_empty() || self.step.replace(step) == Some(step) {
            return;
        }
        let mut encoder = gpu.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for skin in &mut self.meshes {
            skin.upload(gpu, 0, time);
            skin.upload(gpu, 1, time + dt);
            skin.dispatches.iter().for_each(|dispatch| _ = dispatch.record(&mut pass));
        }
        drop(pass);
        hierarchies.copy_rows(&mut encoder, &self.deformed);
        gpu.submit(encoder);
    }
}

impl Skin {
    fn upload(&mut self, gpu: &Gpu, half: usize, time: f64) {
        let skinning = self.deformer.playback.skinning(time);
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
