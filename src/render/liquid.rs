//! The render passes that draw a liquid's particles as one surface. `shaders/render/liquid.wgsl` has the method.

use wgpu::{BindingResource, CommandEncoder, LoadOp, TextureUsages, TextureView};

use super::drawing::Drawing;
use super::pipelines::Material;
use super::{Attachments, DEPTH_FORMAT, Renderer, Target, begin, texture};

pub const BULK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// The textures and full-screen draw calls for drawing liquid, at one size of target.
pub struct Surface {
    /// The liquid's nearest depth. Each round of smoothing goes from the first texture to the second, and back.
    fronts: [TextureView; 2],
    bulk: TextureView,
    multisampled_bulk: Option<TextureView>,
    smoothing: [Drawing; 2],
    shading: Drawing,
    rounds: u32,
}

impl Surface {
    pub fn new(renderer: &mut Renderer, size: [u32; 2]) -> Self {
        let gpu = renderer.gpu.clone();
        let quality = renderer.quality;
        let view = |format, samples| texture(&gpu, size, format, samples, TextureUsages::TEXTURE_BINDING);
        let fronts = [view(DEPTH_FORMAT, 1), view(DEPTH_FORMAT, 1)];
        let bulk = view(BULK_FORMAT, 1);
        let mut over_screen = |material, from: usize| {
            let resources = [("fronts", &fronts[from]), ("bulk", &bulk)]
                .map(|(name, view)| (name, BindingResource::TextureView(view)));
            renderer.drawing(material, &resources.into(), None, None, 3)
        };
        Self {
            smoothing: [over_screen(Material::SmoothAcross, 0), over_screen(Material::SmoothDown, 1)],
            shading: over_screen(Material::Liquid, 0),
            multisampled_bulk: (quality.samples > 1).then(|| view(BULK_FORMAT, quality.samples)),
            fronts,
            bulk,
            rounds: quality.smoothing_rounds,
        }
    }

    /// Draws the liquid over what the attachments already hold.
    pub fn draw(
        &self,
        encoder: &mut CommandEncoder,
        target: &Target,
        attachments: &Attachments,
        drawings: &[&Drawing],
    ) {
        let of = |material| Vec::from_iter(drawings.iter().copied().filter(|drawing| drawing.material == material));
        let mut pass = |color, depth, load, drawings: &[&Drawing]| {
            let mut pass = begin(encoder, color, depth, load);
            target.confine(&mut pass);
            drawings.iter().for_each(|drawing| drawing.record(&mut pass));
        };
        pass(None, &self.fronts[0], LoadOp::Clear(0.0), &of(Material::Front));
        for turn in 0..2 * self.rounds as usize {
            pass(None, &self.fronts[1 - turn % 2], LoadOp::Clear(0.0), &[&self.smoothing[turn % 2]]);
        }
        let bulk = super::colour(&self.bulk, self.multisampled_bulk.as_ref(), LoadOp::default());
        pass(Some(bulk), &attachments.depth, LoadOp::Load, &of(Material::Bulk));
        let picture = super::colour(target.view, attachments.multisampled.as_ref(), LoadOp::Load);
        pass(Some(picture), &attachments.depth, LoadOp::Load, &[&self.shading]);
    }
}
