//! The textures that a picture is drawn in, and the passes that go over all of it.

use wgpu::{BindingResource, CommandEncoder, LoadOp, Operations, TextureFormat, TextureUsages, TextureView};

use super::drawing::Drawing;
use super::pipelines::Material;
use super::{Renderer, Target};
use crate::compute::device::Gpu;

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
pub const OCCLUSION_FORMAT: TextureFormat = TextureFormat::R8Unorm;

/// The textures for one size of target.
pub struct Screen {
    pub size: [u32; 2],
    /// All that is not liquid, with one sample a pixel.
    pub color: TextureView,
    pub depth: TextureView,
    /// The same with many samples, and the pass that takes one of the depth's.
    multisampled: Option<(TextureView, TextureView, Drawing)>,
    /// The texture, the pass that fills it, and the pass that darkens the picture by it.
    occlusion: Option<(TextureView, [Drawing; 2])>,
    backdrop: Drawing,
    copy: Drawing,
}

impl Screen {
    pub fn new(renderer: &mut Renderer, size: [u32; 2]) -> Self {
        let Renderer { format, quality, .. } = *renderer;
        let gpu = renderer.gpu.clone();
        let view = |format, samples| texture(&gpu, size, format, samples, TextureUsages::TEXTURE_BINDING);
        let color = view(format, 1);
        let depth = view(DEPTH_FORMAT, 1);
        let multisampled = (quality.samples > 1).then(|| {
            let depth = view(DEPTH_FORMAT, quality.samples);
            let resolve = renderer.over_screen(Material::ResolveDepth, &[("sampled_depth", &depth)]);
            (view(format, quality.samples), depth, resolve)
        });
        let occlusion = (quality.occlusion_taps > 0).then(|| {
            let occlusion = view(OCCLUSION_FORMAT, 1);
            let read = [("solid_depth", &depth), ("occlusion", &occlusion)];
            let passes = [Material::Occlusion, Material::Darken].map(|material| renderer.over_screen(material, &read));
            (occlusion, passes)
        });
        let backdrop = renderer.over_screen(Material::Backdrop, &[]);
        let copy = renderer.over_screen(Material::Copy, &[("solid_color", &color)]);
        Self { size, color, depth, multisampled, occlusion, backdrop, copy }
    }

    /// Draws the backdrop and these drawings into `color` and `depth`, with ambient occlusion.
    pub fn draw_solids(&self, encoder: &mut CommandEncoder, target: &Target, drawings: &[&Drawing]) {
        let drawings = [&[&self.backdrop], drawings].concat();
        let color = colour(&self.color, LoadOp::default());
        if let Some((samples, depth, resolve)) = &self.multisampled {
            let resolved =
                wgpu::RenderPassColorAttachment { view: samples, resolve_target: Some(&self.color), ..color };
            target.pass(encoder, &[resolved], Some((depth, FAR)), &drawings);
            target.pass(encoder, &[], Some((&self.depth, FAR)), &[resolve]);
        } else {
            target.pass(encoder, &[color], Some((&self.depth, FAR)), &drawings);
        }
        if let Some((occlusion, [find, darken])) = &self.occlusion {
            target.pass(encoder, &[colour(occlusion, LoadOp::default())], None, &[find]);
            target.pass(encoder, &[colour(&self.color, LoadOp::Load)], None, &[darken]);
        }
    }

    /// Copies `color` to the target's viewport.
    pub fn finish(&self, encoder: &mut CommandEncoder, target: &Target) {
        let load = if target.keeps { LoadOp::Load } else { LoadOp::default() };
        target.pass(encoder, &[colour(target.view, load)], None, &[&self.copy]);
    }
}

impl Renderer {
    /// A draw call that covers the picture, and reads these textures.
    pub(super) fn over_screen(&mut self, material: Material, textures: &[(&str, &TextureView)]) -> Drawing {
        let resources = textures.iter().map(|&(name, view)| (name, BindingResource::TextureView(view))).collect();
        self.drawing(material, &resources, None, None, 3)
    }
}

impl Target<'_> {
    /// Records a render pass that is confined to the viewport.
    pub(super) fn pass(&self, encoder: &mut CommandEncoder, colours: &[Colour], depth: Depth, drawings: &[&Drawing]) {
        let mut pass = begin(encoder, colours, depth);
        let [left, top, width, height] = self.viewport.map(|pixels| pixels as f32);
        pass.set_viewport(left, top, width, height, 0.0, 1.0);
        drawings.iter().for_each(|drawing| drawing.record(&mut pass));
    }
}

type Colour<'a> = wgpu::RenderPassColorAttachment<'a>;
type Depth<'a> = Option<(&'a TextureView, LoadOp<f32>)>;

/// Depth is reversed, from 1 at the near plane to 0 at infinity, for even float precision.
pub const FAR: LoadOp<f32> = LoadOp::Clear(0.0);

pub fn colour(view: &TextureView, load: LoadOp<wgpu::Color>) -> Colour<'_> {
    Colour { view, depth_slice: None, resolve_target: None, ops: Operations { load, ..Default::default() } }
}

pub fn begin<'a>(encoder: &'a mut CommandEncoder, colours: &[Colour], depth: Depth) -> wgpu::RenderPass<'a> {
    let depth = depth.map(|(view, load)| {
        let depth_ops = Some(Operations { load, ..Default::default() });
        wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &Vec::from_iter(colours.iter().cloned().map(Some)),
        depth_stencil_attachment: depth,
        ..Default::default()
    })
}

pub fn texture(gpu: &Gpu, size: [u32; 2], format: TextureFormat, samples: u32, usage: TextureUsages) -> TextureView {
    let texture = gpu.texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
