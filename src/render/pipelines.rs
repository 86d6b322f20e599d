//! The render pipelines: one for each material and purpose.

use std::collections::HashMap;

use wgpu::CompareFunction::{Always, Greater, Less};

use super::Quality;
use super::liquid::BULK_FORMAT;
use super::pick::PICK_FORMAT;
use super::screen::{DEPTH_FORMAT, OCCLUSION_FORMAT};
use crate::compute::device::shader::{Bindings, Shader, wgsl};
use crate::compute::device::{Gpu, Stall};

pub const SOURCE: &str = wgsl![
    "solver/types",
    "math/quat",
    "render/studio",
    "render/shadow",
    "render/material",
    "render/screen",
    "render/bodies",
    "render/cloth",
    "render/particles",
    "render/strands",
    "render/liquid",
    "render/scenery",
    "render/rigid",
    "render/pick"
];

/// The pass that picks a sample of the particles of a body that has too many to draw.
pub const THIN: &str = wgsl!["render/thin"];

/// The pass that gathers the poses of the rigid bodies.
pub const GATHER: &str = wgsl!["math/quat", "render/gather"];

/// The kind of thing that a draw call draws, which selects its shaders and pipeline state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Material {
    Backdrop,
    Cloth,
    TornCloth,
    SphereImpostor,
    Grain,
    /// A particle drawn as one pixel. It casts no shadow.
    Point,
    Strand,
    /// Each edge of cloth that can tear, if it has come apart.
    TornEdge,
    Rigid,
    Solid,
    /// A mesh collider, drawn from both sides.
    Shell,
    /// A container. It is drawn from inside only and casts no shadow, so that it does not hide its contents.
    Hollow,
    /// A container that is no mesh. Its walls are tiled, which shows their shape, and the refraction in what they hold.
    Tiled,
    Plane,
    /// Liquid particles: `Front` writes their nearest depth, `Bulk` sums their thickness, and `Churn` their velocities.
    Front,
    Bulk,
    Churn,
    /// Full-screen passes for liquid: two smooth its depth, two blur its sums, and `Liquid` shades the result.
    SmoothAcross,
    SmoothDown,
    BlurAcross,
    BlurDown,
    Liquid,
    /// The full-screen passes of [`Screen`](super::screen::Screen).
    ResolveDepth,
    Occlusion,
    Darken,
    Copy,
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
    pub const SPLATS: [Self; 3] = [Self::Front, Self::Bulk, Self::Churn];

    /// The vertex and any fragment entry point. Empty if the material is not drawn for that purpose.
    fn entry_points(self, purpose: Purpose) -> &'static [&'static str] {
        use Purpose::{Color, Pick, Shadow, Wireframe};
        match (self, purpose) {
            (Self::Backdrop, Color) => &["screen_vertex", "backdrop_fragment"],
            (Self::Cloth | Self::TornCloth, Color) => &["cloth_vertex", "cloth_fragment"],
            (Self::Cloth | Self::TornCloth, Shadow) => &["cloth_shadow_vertex"],
            (Self::Cloth | Self::TornCloth, Pick) => &["pick_cloth_vertex", "pick_cloth_fragment"],
            (Self::Cloth | Self::TornCloth, Wireframe) => &["wire_vertex", "wire_fragment"],
            (Self::SphereImpostor, Color) => &["bead_vertex", "bead_fragment"],
            (Self::Grain, Color) => &["grain_vertex", "grain_fragment"],
            (Self::SphereImpostor | Self::Grain, Shadow) => &["bead_vertex", "bead_shadow_fragment"],
            (Self::SphereImpostor | Self::Grain | Self::Front | Self::Point, Pick) => {
                &["bead_vertex", "pick_bead_fragment"]
            }
            (Self::Point, Color) => &["point_vertex", "point_fragment"],
            (Self::Strand | Self::TornEdge, Color) => &["strand_vertex", "strand_fragment"],
            (Self::Strand, Shadow) => &["strand_vertex"],
            (Self::Strand, Pick) => &["strand_vertex", "pick_strand_fragment"],
            (Self::Rigid, Color) => &["rigid_vertex", "rigid_fragment"],
            (Self::Rigid, Shadow) => &["rigid_vertex"],
            (Self::Rigid, Pick) => &["rigid_vertex", "pick_rigid_fragment"],
            (Self::Solid | Self::Shell | Self::Hollow, Color) => &["scenery_vertex", "solid_fragment"],
            (Self::Solid | Self::Shell, Shadow) => &["scenery_vertex"],
            (Self::Solid | Self::Shell | Self::Hollow | Self::Tiled | Self::Plane, Pick) => {
                &["scenery_vertex", "pick_scenery_fragment"]
            }
            (Self::Tiled, Color) => &["scenery_vertex", "tiled_fragment"],
            (Self::Plane, Color) => &["scenery_vertex", "plane_fragment"],
            (Self::Front, Color) => &["splat_vertex", "front_fragment"],
            (Self::Front, Shadow) => &["splat_vertex", "liquid_shadow_fragment"],
            (Self::Bulk, Color) => &["splat_vertex", "bulk_fragment"],
            (Self::Churn, Color) => &["churn_vertex", "bulk_fragment"],
            (Self::BlurAcross, Color) => &["screen_vertex", "blur_across_fragment"],
            (Self::BlurDown, Color) => &["screen_vertex", "blur_down_fragment"],
            (Self::ResolveDepth, Color) => &["screen_vertex", "resolve_depth_fragment"],
            (Self::Occlusion, Color) => &["screen_vertex", "occlusion_fragment"],
            (Self::Darken, Color) => &["screen_vertex", "darken_fragment"],
            (Self::Copy, Color) => &["screen_vertex", "copy_fragment"],
            (Self::SmoothAcross, Color) => &["screen_vertex", "smooth_across_fragment"],
            (Self::SmoothDown, Color) => &["screen_vertex", "smooth_down_fragment"],
            (Self::Liquid, Color) => &["screen_vertex", "liquid_fragment"],
            _ => &[],
        }
    }
}

struct Outputs {
    formats: Vec<wgpu::TextureFormat>,
    blend: Option<wgpu::BlendState>,
    /// The depth test, and whether depth is written.
    depth: Option<(wgpu::CompareFunction, bool)>,
    samples: u32,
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
        // A liquid's shadow is a dither, which takes many taps to average.
        let is_too_coarse = key == (Material::Front, Purpose::Shadow) && self.quality.shadow_taps == 1;
        if !self.built.contains_key(&key) && !is_too_coarse && !material.entry_points(purpose).is_empty() {
            self.built.insert(key, self.build(gpu, material, purpose));
        }
        self.built.get(&key)
    }

    /// What a pipeline draws into.
    fn outputs(&self, material: Material, purpose: Purpose) -> Outputs {
        use wgpu::{BlendComponent, BlendFactor, BlendState};
        let blend = |src_factor, dst_factor| {
            let both = BlendComponent { src_factor, dst_factor, ..BlendComponent::REPLACE };
            Some(BlendState { color: both, alpha: both })
        };
        let solid = Outputs {
            formats: vec![self.format],
            blend: None,
            depth: Some((Greater, true)),
            samples: self.quality.samples,
        };
        let over_screen = |formats: &[_]| Outputs { formats: formats.into(), blend: None, depth: None, samples: 1 };
        let depth_alone = Outputs { depth: solid.depth, ..over_screen(&[]) };
        // The screen's triangle lies at infinity, so this test passes wherever the liquid has a depth.
        let over_liquid = |formats: &[_]| Outputs { depth: Some((Less, false)), ..over_screen(formats) };
        match (material, purpose) {
            (_, Purpose::Shadow) => depth_alone,
            (_, Purpose::Pick) => Outputs { formats: vec![PICK_FORMAT], ..depth_alone },
            (Material::Plane, _) | (_, Purpose::Wireframe) => {
                Outputs { blend: Some(BlendState::ALPHA_BLENDING), ..solid }
            }
            (Material::Backdrop, _) => Outputs { depth: Some((Always, false)), ..solid },
            (Material::Front | Material::SmoothAcross | Material::SmoothDown | Material::ResolveDepth, _) => {
                depth_alone
            }
            (Material::Bulk | Material::Churn, _) => {
                let blend = blend(BlendFactor::One, BlendFactor::One);
                Outputs { blend, depth: Some((Greater, false)), ..over_screen(&[BULK_FORMAT]) }
            }
            (Material::BlurAcross | Material::BlurDown, _) => over_liquid(&[BULK_FORMAT; 2]),
            (Material::Occlusion, _) => over_screen(&[OCCLUSION_FORMAT]),
            (Material::Darken, _) => {
                Outputs { blend: blend(BlendFactor::Zero, BlendFactor::Src), ..over_screen(&[self.format]) }
            }
            (Material::Liquid, _) => over_liquid(&[self.format]),
            (Material::Copy, _) => over_screen(&[self.format]),
            _ => solid,
        }
    }

    fn build(&self, gpu: &Gpu, material: Material, purpose: Purpose) -> Pipeline {
        let entry_points = material.entry_points(purpose);
        let constants = [
            ("SHADOW_TAPS", self.quality.shadow_taps.into()),
            ("OCCLUSION_TAPS", self.quality.occlusion_taps.into()),
            ("REFLECTION_STEPS", self.quality.reflection_steps.into()),
            ("TEARS", matches!(material, Material::TornCloth | Material::TornEdge).into()),
        ];
        let module = &self.shader.module;
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let Outputs { formats, blend, depth, samples } = self.outputs(material, purpose);
        let target = |format| Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL });
        let targets = Vec::from_iter(formats.into_iter().map(target));
        let one_sided = matches!(material, Material::Solid | Material::Hollow | Material::Tiled | Material::Plane);
        let topology = match (material, purpose) {
            (Material::Point, Purpose::Color) => wgpu::PrimitiveTopology::PointList,
            (_, Purpose::Wireframe) => wgpu::PrimitiveTopology::LineList,
            _ => Default::default(),
        };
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
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState {
                topology,
                cull_mode: one_sided.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: depth.map(|(compare, is_written)| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(is_written),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: samples,
                mask: !0,
                alpha_to_coverage_enabled: samples > 1
                    && matches!(material, Material::SphereImpostor | Material::Grain),
            },
            multiview_mask: None,
            cache: None,
        });
        Pipeline { raw, bindings: self.shader.bindings(entry_points) }
    }
}
