//! A pipeline for each kind of thing, and for its shadow.

use wgpu::BindingResource;

use super::liquid::BULK_FORMAT;
use super::{DEPTH_FORMAT, Quality, Renderer};
use crate::device::Gpu;
use crate::device::shader::{Bindings, Resources, Shader, wgsl};

pub const SOURCE: &str =
    wgsl!["shared/types", "render/studio", "render/bodies", "render/strands", "render/liquid", "render/scenery"];

pub const THIN: &str = wgsl!["render/thin"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Material {
    Cloth,
    TornCloth,
    Bead,
    /// One pixel, and no shadow.
    Point,
    Strand,
    Solid,
    /// A collider that is seen from both sides.
    Shell,
    /// Seen from inside only, and casting no shadow, so that a container hides nothing in it.
    Hollow,
    Plane,
    /// The particles of a liquid: their nearest depth, and their summed thickness.
    Front,
    Bulk,
    /// These three cover the screen, and make a surface of those.
    SmoothAcross,
    SmoothDown,
    Liquid,
}

impl Material {
    fn has_depth_alone(self) -> bool {
        matches!(self, Self::Front | Self::SmoothAcross | Self::SmoothDown)
    }
}

struct Pipeline {
    raw: wgpu::RenderPipeline,
    bindings: Bindings,
}

pub struct Pipelines {
    shader: Shader,
    format: wgpu::TextureFormat,
    quality: Quality,
    backdrop: Option<wgpu::RenderPipeline>,
    /// As they are first needed: in colour, and into the shadow map.
    built: Vec<(Material, Pipeline, Option<Pipeline>)>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, quality: Quality) -> Self {
        let mut pipelines =
            Self { shader: Shader::new(gpu, SOURCE), format, quality, backdrop: None, built: Vec::new() };
        pipelines.backdrop = Some(pipelines.build(gpu, &["backdrop_vertex", "backdrop_fragment"], None, false).raw);
        pipelines
    }

    pub fn record_backdrop(&self, pass: &mut wgpu::RenderPass) {
        if let Some(backdrop) = &self.backdrop {
            pass.set_pipeline(backdrop);
            pass.draw(0..3, 0..1);
        }
    }

    fn get(&mut self, gpu: &Gpu, material: Material) -> &(Material, Pipeline, Option<Pipeline>) {
        let known = self.built.iter().position(|(built, ..)| *built == material).unwrap_or_else(|| {
            let (color, shadow): (_, &[&str]) = match material {
                Material::Cloth | Material::TornCloth => (["cloth_vertex", "cloth_fragment"], &["cloth_shadow_vertex"]),
                Material::Bead => (["bead_vertex", "bead_fragment"], &["bead_vertex", "bead_shadow_fragment"]),
                Material::Point => (["point_vertex", "point_fragment"], &[]),
                Material::Strand => (["strand_vertex", "strand_fragment"], &["strand_vertex"]),
                Material::Solid | Material::Shell => (["scenery_vertex", "solid_fragment"], &["scenery_vertex"]),
                Material::Hollow => (["scenery_vertex", "solid_fragment"], &[]),
                Material::Plane => (["scenery_vertex", "plane_fragment"], &[]),
                Material::Front => (["splat_vertex", "front_fragment"], &[]),
                Material::Bulk => (["splat_vertex", "bulk_fragment"], &[]),
                Material::SmoothAcross => (["backdrop_vertex", "smooth_across_fragment"], &[]),
                Material::SmoothDown => (["backdrop_vertex", "smooth_down_fragment"], &[]),
                Material::Liquid => (["backdrop_vertex", "liquid_fragment"], &[]),
            };
            let shadow = (!shadow.is_empty()).then(|| self.build(gpu, shadow, Some(material), true));
            self.built.push((material, self.build(gpu, &color, Some(material), material.has_depth_alone()), shadow));
            self.built.len() - 1
        });
        &self.built[known]
    }

    fn build(&self, gpu: &Gpu, entry_points: &[&str], material: Option<Material>, depth_alone: bool) -> Pipeline {
        let constants = [
            ("SHADOW_TAPS", self.quality.shadow_taps.into()),
            ("TEARS", (material == Some(Material::TornCloth)).into()),
        ];
        let (module, options) =
            (&self.shader.module, wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() });
        let sum = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let (format, blend) = match material {
            Some(Material::Plane | Material::Liquid) => (self.format, Some(wgpu::BlendState::ALPHA_BLENDING)),
            Some(Material::Bulk) => (BULK_FORMAT, Some(wgpu::BlendState { color: sum, alpha: sum })),
            _ => (self.format, None),
        };
        let color = [Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })];
        let one_sided = matches!(material, Some(Material::Solid | Material::Hollow | Material::Plane));
        let topology =
            if material == Some(Material::Point) { wgpu::PrimitiveTopology::PointList } else { Default::default() };
        let count = if depth_alone { 1 } else { self.quality.samples };
        let raw = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(entry_points[0]),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(entry_points[0]),
                compilation_options: options.clone(),
                buffers: &[],
            },
            fragment: entry_points.get(1).map(|&entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: options,
                targets: if depth_alone { &[] } else { &color },
            }),
            primitive: wgpu::PrimitiveState {
                topology,
                cull_mode: one_sided.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(!matches!(material, None | Some(Material::Bulk | Material::Liquid))),
                depth_compare: Some(if material.is_some() {
                    wgpu::CompareFunction::Greater
                } else {
                    wgpu::CompareFunction::Always
                }),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count,
                mask: !0,
                alpha_to_coverage_enabled: count > 1 && material == Some(Material::Bead),
            },
            multiview_mask: None,
            cache: None,
        });
        Pipeline { raw, bindings: self.shader.bindings(entry_points) }
    }
}

/// One thing, bound and ready to be drawn every frame.
pub struct Drawing {
    pub material: Material,
    color: (wgpu::RenderPipeline, wgpu::BindGroup),
    shadow: Option<(wgpu::RenderPipeline, wgpu::BindGroup)>,
    indices: Option<wgpu::Buffer>,
    count: u32,
}

impl Renderer {
    /// `count` is of indices, or of vertices where there are none.
    pub(super) fn drawing(
        &mut self,
        material: Material,
        resources: &Resources,
        indices: Option<wgpu::Buffer>,
        count: u32,
    ) -> Drawing {
        let (_, color, shadow) = self.pipelines.get(&self.gpu, material);
        let bind = |pipeline: &Pipeline, frame: &wgpu::Buffer| {
            let shared = [
                ("frame", frame.as_entire_binding()),
                ("shadow_map", BindingResource::TextureView(&self.shadow_map)),
                ("shadow_sampler", BindingResource::Sampler(&self.shadow_sampler)),
            ];
            let layout = pipeline.raw.get_bind_group_layout(0);
            (pipeline.raw.clone(), pipeline.bindings.group(&self.gpu, &layout, &[resources, &shared[..]].concat()))
        };
        let shadow = shadow.as_ref().map(|shadow| bind(shadow, &self.from_light.buffer));
        Drawing { material, color: bind(color, &self.from_eye.buffer), shadow, indices, count }
    }
}

impl Drawing {
    pub fn record(&self, pass: &mut wgpu::RenderPass) {
        self.record_with(pass, &self.color);
    }

    pub fn record_shadow(&self, pass: &mut wgpu::RenderPass) {
        self.shadow.iter().for_each(|shadow| self.record_with(pass, shadow));
    }

    fn record_with(&self, pass: &mut wgpu::RenderPass, (pipeline, group): &(wgpu::RenderPipeline, wgpu::BindGroup)) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
        match &self.indices {
            Some(indices) => {
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..self.count, 0, 0..1);
            }
            None => pass.draw(0..self.count, 0..1),
        }
    }
}
