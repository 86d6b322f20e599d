//! Builds shaders from WGSL files joined end to end, and binds their resources by name.

use std::borrow::Cow;
use std::collections::BTreeMap;

use wgpu::naga;

use super::{Buffers, Gpu, Stall};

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
pub type Resources<'a> = Vec<(&'a str, wgpu::BindingResource<'a>)>;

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
    entry_points: BTreeMap<String, EntryPoint>,
}

#[derive(Clone, Debug)]
struct EntryPoint {
    bindings: Bindings,
    workgroup_size: u32,
    /// The name of the `override` that sets the workgroup's size instead, if one does.
    size_constant: Option<String>,
}

/// The name and the address space of each binding that is in use, by its number.
#[derive(Clone, Debug)]
pub struct Bindings(BTreeMap<u32, (String, naga::AddressSpace)>);

pub fn analyse(source: &str) -> (naga::Module, naga::valid::ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let capabilities = naga::valid::Capabilities::default() | naga::valid::Capabilities::SUBGROUP;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), capabilities);
    let info = validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    (module, info)
}

impl Shader {
    pub fn new(gpu: &Gpu, source: &str) -> Self {
        let (parsed, info) = analyse(source);
        gpu.stalls.note(Stall::Compilation);
        let entry_points = parsed.entry_points.iter().enumerate().map(|(number, entry)| {
            let used =
                parsed.global_variables.iter().filter(|&(handle, _)| !info.get_entry_point(number)[handle].is_empty());
            let bindings =
                used.filter_map(|(_, global)| Some((global.binding?.binding, (global.name.clone()?, global.space))));
            let size = entry.workgroup_size_overrides.and_then(|sizes| sizes[0]);
            let size_constant = size.and_then(|size| match parsed.global_expressions[size] {
                naga::Expression::Override(constant) => parsed.overrides[constant].name.clone(),
                _ => None,
            });
            let bindings = Bindings(bindings.collect());
            (entry.name.clone(), EntryPoint { bindings, workgroup_size: entry.workgroup_size[0], size_constant })
        });
        let entry_points = entry_points.collect();
        // For a browser wgpu would write the module as WGSL again, and the largest f32 as a number that is out of range.
        let source = match cfg!(target_arch = "wasm32") {
            true => wgpu::ShaderSource::Wgsl(source.into()),
            false => wgpu::ShaderSource::Naga(Cow::Owned(parsed)),
        };
        Self {
            module: gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_points,
        }
    }

    pub fn bindings(&self, entry_points: &[&str]) -> Bindings {
        Bindings(entry_points.iter().flat_map(|&entry| self.entry_points[entry].bindings.0.clone()).collect())
    }

    /// The invocations in each of an entry point's workgroups, which one of the `constants` may set.
    pub(super) fn workgroup_size(&self, entry_point: &str, constants: &Constants) -> u32 {
        let EntryPoint { workgroup_size, size_constant, .. } = &self.entry_points[entry_point];
        let given = constants.iter().find(|(name, _)| Some(*name) == size_constant.as_deref());
        given.map_or(*workgroup_size, |&(_, value)| value)
    }
}

impl Bindings {
    pub(super) fn spaces(&self) -> impl Iterator<Item = (u32, naga::AddressSpace)> {
        self.0.iter().map(|(&binding, &(_, space))| (binding, space))
    }

    /// Picks from `resources` those that the shader uses.
    pub fn group(&self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, resources: &Resources) -> wgpu::BindGroup {
        let entry = |(&binding, (name, _)): (&u32, &(String, _))| {
            let offered = resources.iter().find(|(offered, _)| offered == name);
            let (_, resource) = offered.unwrap_or_else(|| panic!("nothing is bound to `{name}`"));
            wgpu::BindGroupEntry { binding, resource: resource.clone() }
        };
        let entries: Vec<_> = self.0.iter().map(entry).collect();
        gpu.stalls.note(Stall::Allocation);
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

/// Translates every entry point for Metal, DirectX and Vulkan, with all `override`s at 0 and then at 1.
///
/// Those that have a default are sizes, and keep it. With `MUSLIN_HLSL_FOLDER` set, it writes the HLSL there, for
/// `.ci/check-hlsl`. `MUSLIN_WGSL_FOLDER` does the same with the WGSL, for `.ci/check-wasm`.
#[cfg(test)]
pub fn assert_portable(source: &str) -> naga::Module {
    use naga::back::{PipelineConstants, hlsl, msl, pipeline_constants, spv};

    if let Some(folder) = std::env::var_os("MUSLIN_WGSL_FOLDER") {
        let file = format!("{:x}.wgsl", xxhash_rust::xxh3::xxh3_64(source.as_bytes()));
        std::fs::write(std::path::Path::new(&folder).join(file), source).unwrap();
    }
    let (whole, info) = analyse(source);
    // Mesa 22's software driver writes past an array when a shader branches on a fourth uniform buffer.
    let uniforms = whole.global_variables.iter().filter(|(_, global)| global.space == naga::AddressSpace::Uniform);
    assert!(uniforms.count() <= 3, "a shader has over three uniform buffers");
    for (entry, value) in whole.entry_points.iter().flat_map(|entry| [(entry, 0.0), (entry, 1.0)]) {
        let constants: PipelineConstants = whole
            .overrides
            .iter()
            .filter(|(_, each)| each.init.is_none())
            .map(|(_, each)| (each.name.clone().unwrap(), value))
            .collect();
        let only = Some((entry.stage, entry.name.as_str()));
        let (module, info) = pipeline_constants::process_overrides(&whole, &info, only, &constants).unwrap();

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(metal.entry_point_names.iter().all(Result::is_ok), "{}: {:?}", entry.name, metal.entry_point_names);
        let mut text = String::new();
        let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
        let pipeline = Default::default();
        let direct = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(direct.entry_point_names.iter().all(Result::is_ok), "{}: {:?}", entry.name, direct.entry_point_names);
        if let Some(folder) = std::env::var_os("MUSLIN_HLSL_FOLDER") {
            let stage = hlsl::shader_stage_to_hlsl_str(entry.stage);
            let name = direct.entry_point_names[0].as_ref().unwrap();
            let file = format!("{stage}_6_0-{name}-{:x}.hlsl", xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
            std::fs::write(std::path::Path::new(&folder).join(file), text).unwrap();
        }
        spv::write_vec(&module, &info, &Default::default(), None).unwrap();
    }
    whole
}
