//! The window's surface, and one frame on it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use wgpu::CurrentSurfaceTexture;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::player::Player;
use super::{Launch, theme, view};
use crate::device::Gpu;
use crate::error::{Error, Result};
use crate::render::{Quality, Renderer, Target};

/// How soon to try again while there is nothing to draw on.
const HIDDEN_RETRY: Duration = Duration::from_millis(100);

pub struct Screen {
    surface: Surface,
    player: Player,
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
    last_frame: Instant,
    next_frame: Option<Instant>,
    title: String,
    window: Arc<Window>,
}

struct Surface {
    gpu: Gpu,
    raw: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

fn no_window(error: impl std::fmt::Display) -> Error {
    Error::Device(format!("cannot open a window on this display: {error}"))
}

impl Screen {
    pub fn open(events: &ActiveEventLoop, launch: Launch) -> Result<Self> {
        launch.adapters.list()?;
        let size = winit::dpi::LogicalSize::new(1280, 800);
        let window = Arc::new(
            events
                .create_window(Window::default_attributes().with_title("Muslin").with_inner_size(size))
                .map_err(no_window)?,
        );
        let raw = launch.adapters.instance().create_surface(window.clone()).map_err(no_window)?;
        let gpu = launch.adapters.open_where(|adapter| adapter.is_surface_supported(&raw))?;

        let mut config = raw.get_default_config(&gpu.adapter, 1, 1).ok_or_else(|| no_window("it offers no format"))?;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let offered = raw.get_capabilities(&gpu.adapter).formats;
        config.format = plain.into_iter().find(|format| offered.contains(format)).unwrap_or(config.format);
        let format = config.format.remove_srgb_suffix();
        config.view_formats = vec![format];
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let context = egui::Context::default();
        theme::apply(&context);
        let largest_texture = Some(gpu.device.limits().max_texture_dimension_2d as usize);
        let scale = Some(window.scale_factor() as f32);
        let renderer = Renderer::new(&gpu, format, Quality::for_window(&gpu));
        Ok(Self {
            player: Player::new(launch, renderer)?,
            input: egui_winit::State::new(context, egui::ViewportId::ROOT, &window, scale, None, largest_texture),
            painter: egui_wgpu::Renderer::new(&gpu.device, format, Default::default()),
            surface: Surface { gpu, raw, config, is_configured: false },
            last_frame: Instant::now(),
            next_frame: Some(Instant::now()),
            title: String::new(),
            window,
        })
    }

    /// Whether the window stays open.
    pub fn handle(&mut self, event: &WindowEvent) -> Result<bool> {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Ok(false),
            WindowEvent::RedrawRequested => return self.frame(),
            _ if self.input.on_window_event(&self.window, event).repaint => self.window.request_redraw(),
            _ => {}
        }
        Ok(true)
    }

    /// Asks for a frame if one is due, and otherwise says when one will be.
    pub fn redraw_when_due(&mut self) -> Option<Instant> {
        if self.next_frame.take_if(|due| *due <= Instant::now()).is_some() {
            self.window.request_redraw();
        }
        self.next_frame
    }

    fn frame(&mut self) -> Result<bool> {
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let size: [u32; 2] = self.window.inner_size().into();
        let Some(canvas) = self.surface.acquire(size)? else {
            self.next_frame = Some(Instant::now() + HIDDEN_RETRY);
            return Ok(true);
        };
        self.player.advance(seconds)?;

        let (context, mut shown) = (self.input.egui_ctx().clone(), view::Shown::default());
        let mut output =
            context.run_ui(self.input.take_egui_input(&self.window), |ui| shown = view::show(ui, &mut self.player));
        self.input.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        let rest = output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay);
        self.next_frame = Instant::now().checked_add(if self.player.is_busy() { Duration::ZERO } else { rest });

        self.paint(&canvas.texture, &context, output, shown.stage);
        self.window.pre_present_notify();
        self.surface.gpu.queue.present(canvas);

        let title = format!("Muslin — {}", self.player.title());
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        self.surface.gpu.check().map(|()| !shown.quit)
    }

    fn paint(
        &mut self,
        canvas: &wgpu::Texture,
        context: &egui::Context,
        mut output: egui::FullOutput,
        stage: egui::Rect,
    ) {
        let (gpu, size) = (&self.surface.gpu, [canvas.width(), canvas.height()]);
        let view = canvas.create_view(&wgpu::TextureViewDescriptor {
            format: Some(canvas.format().remove_srgb_suffix()),
            ..Default::default()
        });
        let left = ((stage.left() * output.pixels_per_point) as u32).min(size[0] - 1);
        let height = ((stage.bottom() * output.pixels_per_point).ceil() as u32).clamp(1, size[1]);
        let mut encoder = gpu.encoder();
        self.player.draw(&mut encoder, &Target { view: &view, size, viewport: [left, 0, size[0] - left, height] });

        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.painter.update_texture(&gpu.device, &gpu.queue, id, change));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size, pixels_per_point: output.pixels_per_point };
        let uploads = self.painter.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &shapes, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let over_the_scene =
            wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(over_the_scene)],
            ..Default::default()
        });
        self.painter.render(&mut pass.forget_lifetime(), &shapes, &screen);
        gpu.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        output.textures_delta.free.drain().for_each(|id| self.painter.free_texture(&id));
    }
}

impl Surface {
    /// None while the window is minimised, hidden or changing size.
    fn acquire(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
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
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                (None, false)
            }
        };
        Ok(texture)
    }
}
