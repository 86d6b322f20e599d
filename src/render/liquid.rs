//! The render passes that draw a liquid's particles as one surface. `shaders/render/liquid.wgsl` has the method.

use wgpu::{CommandEncoder, LoadOp, TextureUsages, TextureView};

use super::drawing::Drawing;
use super::pipelines::Material;
use super::screen::{DEPTH_FORMAT, FAR, Screen, colour, texture};
use super::{Renderer, Target};

pub const BULK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// The textures and full-screen draw calls for drawing liquid, at one size of target. Each blur goes across from the
/// first of two textures to the second, and then down from the second to the first.
pub struct Surface {
    /// The liquid's nearest depth.
    fronts: [TextureView; 2],
    /// Its thickness, and its churn.
    layers: [[TextureView; 2]; 2],
    smoothing: [Drawing; 2],
    blurring: [Drawing; 2],
    shading: Drawing,
    rounds: usize,
}

impl Surface {
    pub fn new(renderer: &mut Renderer, screen: &Screen) -> Self {
        let view = |format| texture(&renderer.gpu, screen.size, format, 1, TextureUsages::TEXTURE_BINDING);
        let fronts = [DEPTH_FORMAT; 2].map(view);
        let layers = [[BULK_FORMAT; 2]; 2].map(|pair| pair.map(view));
        let mut pass = |material, front: usize, layer: usize| {
            let [bulk, churn] = &layers[layer];
            let solids = [("solid_color", &screen.color), ("solid_depth", &screen.depth)];
            let liquid = [("fronts", &fronts[front]), ("bulk", bulk), ("churn", churn)];
            renderer.over_screen(material, &[&solids[..], &liquid].concat())
        };
        Self {
            smoothing: [pass(Material::SmoothAcross, 0, 0), pass(Material::SmoothDown, 1, 0)],
            blurring: [pass(Material::BlurAcross, 0, 0), pass(Material::BlurDown, 0, 1)],
            shading: pass(Material::Liquid, 0, 0),
            fronts,
            layers,
            rounds: renderer.quality.smoothing_rounds,
        }
    }

    /// Draws the liquid over the solid things, which the screen and the target must hold already.
    pub fn draw(&self, encoder: &mut CommandEncoder, target: &Target, screen: &Screen, drawings: &[&Drawing]) {
        let of = |material| Vec::from_iter(drawings.iter().copied().filter(|drawing| drawing.material == material));
        let [front, bulk, churn] = &Material::SPLATS.map(of);
        let layers = |nth: usize| self.layers[nth].each_ref().map(|view| colour(view, LoadOp::default()));
        target.pass(encoder, &[], Some((&self.fronts[0], FAR)), front);
        for turn in 0..2 * self.rounds {
            target.pass(encoder, &[], Some((&self.fronts[1 - turn % 2], FAR)), &[&self.smoothing[turn % 2]]);
        }
        target.pass(
            encoder,
            &[colour(&self.layers[0][0], LoadOp::default())],
            Some((&screen.depth, LoadOp::Load)),
            bulk,
        );
        target.pass(
            encoder,
            &[colour(&self.layers[0][1], LoadOp::default())],
            Some((&self.fronts[0], LoadOp::Load)),
            churn,
        );
        let mask = Some((&self.fronts[1], LoadOp::Load));
        target.pass(encoder, &layers(1), mask, &[&self.blurring[0]]);
        target.pass(encoder, &layers(0), mask, &[&self.blurring[1]]);
        target.pass(encoder, &[colour(target.view, LoadOp::Load)], mask, &[&self.shading]);
    }
}
