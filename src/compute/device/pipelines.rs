//! Compute pipelines, and a device's cache of them, which every simulation on it shares.
//!
//! A pipeline is described first and compiled later, so that all that a step needs can be compiled at once, in parallel.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock, PoisonError};

use rayon::prelude::*;
use wgpu::naga;

use super::shader::{Bindings, Constants, Resources, Shader};
use super::stalls::Stalls;
use super::{Dispatch, Gpu, Stall};

/// Past this many pipelines the cache starts again, since most of them would go unused.
const MOST_PIPELINES: usize = 400;

/// What tells one shader from another: the text that is its own, and any that was generated for it.
pub type ShaderKey = (&'static str, String);

#[derive(Debug, Default)]
pub struct Pipelines {
    shaders: HashMap<ShaderKey, Shader>,
    described: HashMap<(ShaderKey, &'static str, Constants), Compute>,
}

/// A compute pipeline for one entry point. Clones share it.
#[derive(Clone, Debug)]
pub struct Compute(Arc<Described>);

#[derive(Debug)]
struct Described {
    device: wgpu::Device,
    stalls: Arc<Stalls>,
    module: wgpu::ShaderModule,
    entry_point: &'static str,
    constants: Constants,
    bindings: Bindings,
    layout: wgpu::BindGroupLayout,
    workgroup_size: u32,
    compiled: OnceLock<wgpu::ComputePipeline>,
}

impl Gpu {
    /// The pipeline for an entry point of the shader that `key` stands for. `source` is called if that is new.
    pub fn pipeline(
        &self,
        key: ShaderKey,
        source: impl FnOnce() -> String,
        entry_point: &'static str,
        constants: Constants,
    ) -> Compute {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let Pipelines { shaders, described } = &mut *pipelines;
        if described.len() > MOST_PIPELINES {
            described.clear();
        }
        let describe = |(key, _, constants): &(ShaderKey, _, Constants)| {
            let shader = shaders.entry(key.clone()).or_insert_with(|| Shader::new(self, &source()));
            Compute::new(self, shader, entry_point, constants.clone())
        };
        described.entry((key, entry_point, constants)).or_insert_with_key(describe).clone()
    }
}

/// Compiles, in parallel, those of the dispatches' pipelines that have not been compiled yet.
pub fn compile<'a>(dispatches: impl IntoIterator<Item = &'a Dispatch>) {
    let mut seen = HashSet::new();
    let is_due = |Compute(each): &&Compute| each.compiled.get().is_none() && seen.insert(Arc::as_ptr(each));
    let due = Vec::from_iter(dispatches.into_iter().map(|dispatch| &dispatch.pipeline).filter(is_due));
    due.par_iter().with_max_len(1).for_each(|pipeline| _ = pipeline.compiled());
}

impl Compute {
    pub fn new(gpu: &Gpu, shader: &Shader, entry_point: &'static str, constants: Constants) -> Self {
        let bindings = shader.bindings(&[entry_point]);
        let entries = Vec::from_iter(bindings.spaces().map(|(binding, space)| layout_entry(binding, space)));
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(entry_point), entries: &entries };
        Self(Arc::new(Described {
            device: gpu.device.clone(),
            stalls: gpu.stalls.clone(),
            module: shader.module.clone(),
            entry_point,
            workgroup_size: shader.workgroup_size(entry_point, &constants),
            constants,
            bindings,
            layout: gpu.device.create_bind_group_layout(&descriptor),
            compiled: OnceLock::new(),
        }))
    }

    pub fn dispatch(&self, gpu: &Gpu, resources: &Resources, workgroups: u32) -> Dispatch {
        Dispatch::new(self.clone(), self.0.bindings.group(gpu, &self.0.layout, resources), workgroups)
    }

    pub(super) fn workgroup_size(&self) -> u32 {
        self.0.workgroup_size
    }

    pub(super) fn compiled(&self) -> &wgpu::ComputePipeline {
        let Described { device, stalls, module, entry_point, constants, layout, compiled, .. } = &*self.0;
        compiled.get_or_init(|| {
            stalls.note(Stall::Compilation);
            let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(layout)], ..Default::default() };
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry_point),
                layout: Some(&device.create_pipeline_layout(&layout)),
                module,
                entry_point: Some(entry_point),
                // Every shader here writes its workgroup memory before it reads it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &Vec::from_iter(constants.iter().map(|&(name, value)| (name, value.into()))),
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            })
        })
    }
}

/// The only textures that compute shaders bind are [tables](super::table::Table).
fn layout_entry(binding: u32, space: naga::AddressSpace) -> wgpu::BindGroupLayoutEntry {
    let buffer = |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let ty = match space {
        naga::AddressSpace::Uniform => buffer(wgpu::BufferBindingType::Uniform),
        naga::AddressSpace::Storage { access } => {
            buffer(wgpu::BufferBindingType::Storage { read_only: !access.contains(naga::StorageAccess::STORE) })
        }
        _ => wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Uint,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        },
    };
    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
}
