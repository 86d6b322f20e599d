//! Builds shaders from WGSL files joined end to end, and binds their resources by name.

use std::borrow::Cow;
use std::collections::BTreeMap;

use wgpu::naga;

use super::{Buffers, Gpu};

/// The text of some files under `shaders/`, joined.
macro_rules! wgsl {
    ($($file:literal),* $(,)?) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $file, ".wgsl"))),*)
    };
}
pub(crate) use wgsl;

/// Values for a shader's `override`s.
pub type Constants = Vec<(&'static str, u32)>;

/// Resources by their names in the shader.
pub type Resources<'a> = Vec<(&'static str, wgpu::BindingResource<'a>)>;

pub fn buffers<'a, const N: usize>(named: [(&'static str, &'a wgpu::Buffer); N]) -> Resources<'a> {
    named.into_iter().map(|(name, buffer)| (name, buffer.as_entire_binding())).collect()
}

pub fn resources_of(buffers: &Buffers) -> Resources<'_> {
    buffers.iter().map(|(&name, buffer)| (name, buffer.as_entire_binding())).collect()
}

/// A compiled shader module, with the bindings that its entry points use.
#[derive(Clone, Debug)]
pub struct Shader {
    pub module: wgpu::ShaderModule,
    /// For each entry point, the number and the name of each binding that it uses.
    uses: BTreeMap<String, Bindings>,
}

/// The name of each binding that is in use, by its number.
#[derive(Clone, Debug)]
pub struct Bindings(BTreeMap<u32, String>);

pub fn analyse(source: &str) -> (naga::Module, naga::valid::ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    let info = validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    (module, info)
}

impl Shader {
    pub fn new(gpu: &Gpu, source: &str) -> Self {
        let (parsed, info) = analyse(source);
        let uses = parsed.entry_points.iter().enumerate().map(|(number, entry)| {
            let used =
                parsed.global_variables.iter().filter(|&(handle, _)| !info.get_entry_point(number)[handle].is_empty());
            let bindings = used.filter_map(|(_, global)| Some((global.binding?.binding, global.name.clone()?)));
            (entry.name.clone(), Bindings(bindings.collect()))
        });
        let uses = uses.collect();
        let source = wgpu::ShaderSource::Naga(Cow::Owned(parsed));
        Self { module: gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }), uses }
    }

    pub fn bindings(&self, entry_points: &[&str]) -> Bindings {
        Bindings(entry_points.iter().flat_map(|&entry| self.uses[entry].0.clone()).collect())
    }

    pub fn compute(&self, gpu: &Gpu, entry_point: &str, constants: &Constants) -> Compute {
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: None,
            module: &self.module,
            entry_point: Some(entry_point),
            // Every shader here writes its workgroup memory before it reads it.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants.iter().map(|&(name, value)| (name, value.into())).collect::<Vec<_>>(),
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Compute { pipeline, bindings: self.bindings(&[entry_point]) }
    }
}

impl Bindings {
    /// Picks from `resources` those that the shader uses.
    pub fn group(&self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, resources: &Resources) -> wgpu::BindGroup {
        let entry = |(&binding, name): (&u32, &String)| {
            let offered = resources.iter().find(|(offered, _)| offered == name);
            let (_, resource) = offered.unwrap_or_else(|| panic!("nothing is bound to `{name}`"));
            wgpu::BindGroupEntry { binding, resource: resource.clone() }
        };
        let entries: Vec<_> = self.0.iter().map(entry).collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

/// A compute pipeline for one entry point.
#[derive(Clone, Debug)]
pub struct Compute {
    pipeline: wgpu::ComputePipeline,
    bindings: Bindings,
}

impl Compute {
    pub fn dispatch(&self, gpu: &Gpu, resources: &Resources, workgroups: u32) -> Dispatch {
        let group = self.bindings.group(gpu, &self.pipeline.get_bind_group_layout(0), resources);
        Dispatch { pipeline: self.pipeline.clone(), group, workgroups: Workgroups::Count(workgroups) }
    }
}

/// A pipeline with its bind group and workgroup count. It is made once, and recorded as often as it is needed.
pub struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    workgroups: Workgroups,
}

enum Workgroups {
    Count(u32),
    /// As many as the device finds in a buffer, at an offset in bytes.
    Indirect(wgpu::Buffer, u64),
}

impl Dispatch {
    /// The same dispatch, with its counts of workgroups read from `arguments` at this word when it runs.
    pub fn indirect(self, arguments: &wgpu::Buffer, word: usize) -> Self {
        Self { workgroups: Workgroups::Indirect(arguments.clone(), 4 * word as u64), ..self }
    }

    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        match &self.workgroups {
            Workgroups::Count(count) => pass.dispatch_workgroups(*count, 1, 1),
            Workgroups::Indirect(arguments, offset) => pass.dispatch_workgroups_indirect(arguments, *offset),
        }
    }
}

/// Translates every entry point for Metal, DirectX and Vulkan, with all `override`s at 0 and then at 1.
#[cfg(test)]
pub fn assert_portable(source: &str) -> naga::Module {
    use naga::back::{PipelineConstants, hlsl, msl, pipeline_constants, spv};

    let (whole, info) = analyse(source);
    // Mesa 22's software driver writes past an array when a shader branches on a fourth uniform buffer.
    let uniforms = whole.global_variables.iter().filter(|(_, global)| global.space == naga::AddressSpace::Uniform);
    assert!(uniforms.count() <= 3, "a shader has over three uniform buffers");
    for (entry, value) in whole.entry_points.iter().flat_map(|entry| [(entry, 0.0), (entry, 1.0)]) {
        let constants: PipelineConstants =
            whole.overrides.iter().map(|(_, each)| (each.name.clone().unwrap(), value)).collect();
        let only = Some((entry.stage, entry.name.as_str()));
        let (module, info) = pipeline_constants::process_overrides(&whole, &info, only, &constants).unwrap();

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(metal.entry_point_names.iter().all(Result::is_ok), "{}: {:?}", entry.name, metal.entry_point_names);
        let mut text = String::new();
        let options = hlsl::Options::default();
        let pipeline = Default::default();
        let direct = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(direct.entry_point_names.iter().all(Result::is_ok), "{}: {:?}", entry.name, direct.entry_point_names);
        spv::write_vec(&module, &info, &Default::default(), None).unwrap();
    }
    whole
}
