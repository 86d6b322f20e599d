//! The surface of a window or a canvas, with egui's renderer.

use std::rc::Rc;

use wgpu::CurrentSurfaceTexture;

use super::playback::{Player, drawing};
use crate::compute::device::{Adapters, Gpu};
use crate::error::{Error, Result};
use crate::render::{Quality, Renderer, Target};

/// Gives the window or the canvas, each time that a surface is made for it.
pub type SurfaceSource = Rc<dyn Fn() -> wgpu::SurfaceTarget<'static>>;

/// Everything that must be made again when the device is lost.
pub struct Surface {
    pub gpu: Gpu,
    instance: wgpu::Instance,
    source: SurfaceSource,
    raw: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    painter: egui_wgpu::Renderer,
}

pub fn no_window(error: impl std::fmt::Display) -> Error {
    Error::Device(format!("cannot open a window on this display: {error}"))
}

impl Surface {
    pub fn new(source: SurfaceSource, adapters: &Adapters) -> Result<(Self, Renderer)> {
        let instance = adapters.instance().clone();
        let raw = instance.create_surface(source()).map_err(no_window)?;
        let gpu = adapters.open_where(|adapter| adapter.is_surface_supported(&raw))?;

        let mut config = raw.get_default_config(&gpu.adapter, 1, 1).ok_or_else(|| no_window("it offers no format"))?;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        // The first is the one that the display prefers.
        let offered = raw.get_capabilities(&gpu.adapter).formats;
        config.format = offered.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
        let format = config.format.remove_srgb_suffix();
        config.view_formats = vec![format];
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let renderer = Renderer::new(&gpu, format, Quality::for_window(&gpu));
        let painter = egui_wgpu::Renderer::new(&gpu.device, format, Default::default());
        Ok((Self { gpu, instance, source, raw, config, is_configured: false, painter }, renderer))
    }

    pub fn paint(
        &mut self,
        canvas: &wgpu::Texture,
        player: &mut Player,
        context: &egui::Context,
        mut output: egui::FullOutput,
        panes: &[egui::Rect],
    ) -> Result<()> {
        let gpu = &self.gpu;
        let size = [canvas.width(), canvas.height()];
        let view = canvas.create_view(&wgpu::TextureViewDescriptor {
            format: Some(canvas.format().remove_srgb_suffix()),
            ..Default::default()
        });
        let changed = Vec::from_iter(output.textures_delta.set.drain());
        let freed = Vec::from_iter(output.textures_delta.free.drain());
        for (number, pane) in panes.iter().enumerate() {
            let pixels = |at: egui::Pos2, least: [u32; 2], spare: u32| {
                [0, 1].map(|axis| {
                    ((at[axis] * output.pixels_per_point).round() as u32).clamp(least[axis], size[axis] - spare)
                })
            };
            let [left, top] = pixels(pane.min, [0; 2], 1);
            let [right, bottom] = pixels(pane.max, [left + 1, top + 1], 0);
            let target =
                Target { view: &view, size, viewport: [left, top, right - left, bottom - top], keeps: number > 0 };
            let drawn = drawing::draw(player, number, &target);
            player.pause_on_input_error(drawn)?;
        }

        let mut encoder = gpu.encoder();
        for (id, changes) in changed {
            changes.iter().for_each(|change| self.painter.update_texture(&gpu.device, &gpu.queue, id, change));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size, pixels_per_point: output.pixels_per_point };
        let uploads =
            gpu.guarded(|| self.painter.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &shapes, &screen))?;
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let over_the_scene =
            wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(over_the_scene)],
            ..Default::default()
        });
        self.painter.render(&mut pass.forget_lifetime(), &shapes, &screen);
        gpu.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        freed.iter().for_each(|id| self.painter.free_texture(id));
        Ok(())
    }

    /// The texture to draw on. None while the window is minimised, hidden or changing size, or its surface is lost.
    pub fn acquire(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        if size.contains(&0) {
            return Ok(None);
        }
        let size = size.map(|side| side.min(self.gpu.device.limits().max_texture_dimension_2d));
        if !self.is_configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.raw.configure(&self.gpu.device, &self.config);
        }
        self.gpu.check()?;
        let texture;
        (texture, self.is_configured) = match self.raw.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => (Some(texture), true),
            CurrentSurfaceTexture::Suboptimal(texture) => (Some(texture), false),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => (None, true),
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => (None, false),
            CurrentSurfaceTexture::Lost => {
                // A lost surface stays lost however it is configured. The device is sound, so the simulation goes on.
                let fresh = self.instance.create_surface((self.source)()).map_err(no_window)?;
                self.gpu.guarded(|| self.raw = fresh)?;
                (None, false)
            }
        };
        Ok(texture)
    }
}
