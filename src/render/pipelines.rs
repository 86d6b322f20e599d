//! The render pipelines: one for each material and purpose.

use std::collections::HashMap;

use wgpu::CompareFunction::{Always, Greater};

use super::liquid::BULK_FORMAT;
use super::pick::PICK_FORMAT;
use super::{DEPTH_FORMAT, Quality};
use crate::compute::device::shader::{Bindings, Shader, wgsl};
use crate::compute::device::{Gpu, Stall};

pub const SOURCE: &str = wgsl![
    "solver/types",
    "render/studio",
    "render/bodies",
    "render/strands",
    "render/liquid",
    "render/scenery",
    "render/pick"
];

/// The pass that picks a sample of the particles of a body that has too many to draw.
pub const THIN: &str = wgsl!["render/thin"];

/// The kind of thing that a draw call draws, which selects its shaders and pipeline state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Material {
    Backdrop,
    Cloth,
    TornCloth,
    SphereImpostor,
    /// A particle drawn as one pixel. It casts no shadow.
    Point,
    Strand,
    Solid,
    /// A mesh collider, drawn from both sides.
    Shell,
    /// A container. It is drawn from inside only and casts no shadow, so that it does not hide its contents.
    Hollow,
    Plane,
    /// Liquid particles: `Front` writes their nearest depth, and `Bulk` sums their thickness.
    Front,
    Bulk,
    /// Full-screen passes for liquid: the first two blur the depth from `Front`, and `Liquid` shades the result.
    SmoothAcross,
    SmoothDown,
    Liquid,
}

/// The kind of pass that a pipeline is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Color,
    Shadow,
    Pick,
    Wireframe,
}

impl Material {
    /// The vertex and any fragment entry point. Empty if the material is not drawn for that purpose.
    fn entry_points(self, purpose: Purpose) -> &'static [&'static str] {
        use Purpose::{Color, Pick, Shadow, Wireframe};
        match (self, purpose) {
            (Self::Backdrop, Color) => &["backdrop_vertex", "backdrop_fragment"],
            (Self::Cloth | Self::TornCloth, Color) => &["cloth_vertex", "cloth_fragment"],
            (Self::Cloth | Self::TornCloth, Shadow) => &["cloth_shadow_vertex"],
            (Self::Cloth | Self::TornCloth, Pick) => &["pick_cloth_vertex", "pick_cloth_fragment"],
            (Self::Cloth | Self::TornCloth, Wireframe) => &["wire_vertex", "wire_fragment"],
            (Self::SphereImpostor, Color) => &["bead_vertex", "bead_fragment"],
            (Self::SphereImpostor, Shadow) => &["bead_vertex", "bead_shadow_fragment"],
            (Self::SphereImpostor | Self::Front | Self::Point, Pick) => &["bead_vertex", "pick_bead_fragment"],
            (Self::Point, Color) => &["point_vertex", "point_fragment"],
            (Self::Strand, Color) => &["strand_vertex", "strand_fragment"],
            (Self::Strand, Shadow) => &["strand_vertex"],
            (Self::Strand, Pick) => &["strand_vertex", "pick_strand_fragment"],
            (Self::Solid | Self::Shell | Self::Hollow, Color) => &["scenery_vertex", "solid_fragment"],
            (Self::Solid | Self::Shell, Shadow) => &["scenery_vertex"],
            (Self::Solid | Self::Shell | Self::Hollow | Self::Plane, Pick) => {
                &["scenery_vertex", "pick_scenery_fragment"]
            }
            (Self::Plane, Color) => &["scenery_vertex", "plane_fragment"],
            (Self::Front, Color) => &["splat_vertex", "front_fragment"],
            (Self::Bulk, Color) => &["splat_vertex", "bulk_fragment"],
            (Self::SmoothAcross, Color) => &["backdrop_vertex", "smooth_across_fragment"],
            (Self::SmoothDown, Color) => &["backdrop_vertex", "smooth_down_fragment"],
            (Self::Liquid, Color) => &["backdrop_vertex", "liquid_fragment"],
            _ => &[],
        }
    }
}

/// A render pipeline, with the bindings that its shaders use.
pub struct Pipeline {
    pub raw: wgpu::RenderPipeline,
    pub bindings: Bindings,
}

/// The drawing shader, and a cache of the pipelines made from it.
pub struct Pipelines {
    shader: Shader,
    format: wgpu::TextureFormat,
    quality: Quality,
    /// Each pipeline is built when it is first needed.
    built: HashMap<(Material, Purpose), Pipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, quality: Quality) -> Self {
        Self { shader: Shader::new(gpu, SOURCE), format, quality, built: HashMap::new() }
    }

    /// None if the material is not drawn for that purpose.
    pub fn get(&mut self, gpu: &Gpu, material: Material, purpose: Purpose) -> Option<&Pipeline> {
        let key = (material, purpose);
        if !self.built.contains_key(&key) && !material.entry_points(purpose).is_empty() {
            self.built.insert(key, self.build(gpu, material, purpose));
        }
        self.built.get(&key)
    }

    fn build(&self, gpu: &Gpu, material: Material, purpose: Purpose) -> Pipeline {
        let entry_points = material.entry_points(purpose);
        let is_liquid_depth = matches!(material, Material::Front | Material::SmoothAcross | Material::SmoothDown);
        let depth_alone = purpose == Purpose::Shadow || (purpose == Purpose::Color && is_liquid_depth);
        let tears = material == Material::TornCloth;
        let constants = [("SHADOW_TAPS", self.quality.shadow_taps.into()), ("TEARS", tears.into())];
        let module = &self.shader.module;
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let sum = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let (format, blend) = match material {
            _ if purpose == Purpose::Pick => (PICK_FORMAT, None),
            _ if purpose == Purpose::Wireframe => (self.format, Some(wgpu::BlendState::ALPHA_BLENDING)),
            Material::Plane | Material::Liquid => (self.format, Some(wgpu::BlendState::ALPHA_BLENDING)),
            Material::Bulk => (BULK_FORMAT, Some(wgpu::BlendState { color: sum, alpha: sum })),
            _ => (self.format, None),
        };
        let color = [Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })];
        let one_sided = matches!(material, Material::Solid | Material::Hollow | Material::Plane);
        let topology = match (material, purpose) {
            (Material::Point, Purpose::Color) => wgpu::PrimitiveTopology::PointList,
            (_, Purpose::Wireframe) => wgpu::PrimitiveTopology::LineList,
            _ => Default::default(),
        };
        let count = if depth_alone || purpose == Purpose::Pick { 1 } else { self.quality.samples };
        gpu.stalls.note(Stall::Compilation);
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
                depth_write_enabled: Some(!matches!(material, Material::Backdrop | Material::Bulk | Material::Liquid)),
                depth_compare: Some(if material == Material::Backdrop { Always } else { Greater }),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count,
                mask: !0,
                alpha_to_coverage_enabled: count > 1 && material == Material::SphereImpostor,
            },
            multiview_mask: None,
            cache: None,
        });
        Pipeline { raw, bindings: self.shader.bindings(entry_points) }
    }
}
