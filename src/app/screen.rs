//! What a window and a browser share: the stages of a frame, and recovery from a lost device.

use std::time::Duration;

use web_time::Instant;

use super::playback::{checkpoint, stepping};
use super::state::{AppState, Launch};
use super::surface::{Surface, SurfaceSource};
use super::{frame, theme};
use crate::error::{Error, Result};

/// If the device is lost again sooner than this, the window gives up.
const MIN_DEVICE_LIFETIME: Duration = Duration::from_secs(5);

pub struct Screen {
    /// The surface is None only while it is being made again.
    surface: Option<Surface>,
    pub state: AppState,
    /// A recovery replaces it, since its textures were on the lost device.
    pub context: egui::Context,
    source: SurfaceSource,
    last_frame: Instant,
    recovered_at: Option<Instant>,
}

/// A frame that has been laid out, and is ready to be drawn.
pub struct Frame {
    pub output: egui::FullOutput,
    panes: Vec<egui::Rect>,
    /// How long until the next frame is due, if there is no input.
    pub rest: Duration,
}

fn new_context() -> egui::Context {
    let context = egui::Context::default();
    theme::apply(&context);
    context
}

fn no_surface() -> Error {
    Error::Device("there is no surface to draw on".into())
}

impl Screen {
    pub fn open(source: SurfaceSource, launch: Launch) -> Result<Self> {
        let (surface, renderer) = Surface::new(source.clone(), &launch.adapters)?;
        Ok(Self {
            surface: Some(surface),
            state: AppState::new(launch, renderer)?,
            context: new_context(),
            source,
            last_frame: Instant::now(),
            recovered_at: None,
        })
    }

    pub fn title(&self) -> String {
        format!("Muslin — {}{}", self.state.player.title(), if self.state.unsaved().is_any() { " •" } else { "" })
    }

    /// The texture to draw on, with this size in pixels. None while there is nothing to draw on.
    pub fn acquire(&mut self, size: [u32; 2]) -> Result<Option<wgpu::SurfaceTexture>> {
        self.surface.as_mut().ok_or_else(no_surface)?.acquire(size)
    }

    /// Lets the time since the last frame go by without simulating it.
    pub fn skip_frame(&mut self) {
        self.last_frame = Instant::now();
    }

    /// Steps the simulation by the time since the last frame, and then lays out the interface and acts on the input.
    pub fn run(&mut self, mut input: egui::RawInput) -> Result<Frame> {
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let limits = self.surface.as_ref().ok_or_else(no_surface)?.gpu.device.limits();
        input.max_texture_side = Some(limits.max_texture_dimension_2d as usize);
        let state = &mut self.state;
        stepping::advance(&mut state.player, seconds)?;

        let mut panes = Vec::new();
        let output = self.context.run_ui(input, |ui| panes = frame::run(ui, state));
        let rest = output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay);
        Ok(Frame { output, panes, rest: if state.player.is_busy() { Duration::ZERO } else { rest } })
    }

    /// Draws a frame, calls `when_drawn`, and shows it.
    pub fn present(&mut self, canvas: wgpu::SurfaceTexture, frame: Frame, when_drawn: impl FnOnce()) -> Result<()> {
        let surface = self.surface.as_mut().ok_or_else(no_surface)?;
        surface.paint(&canvas.texture, &mut self.state.player, &self.context, frame.output, &frame.panes)?;
        when_drawn();
        surface.gpu.queue.present(canvas);
        surface.gpu.check()
    }

    /// Dropping a surface whose device was lost in mid-frame panics, though it is freed, so the panic is caught.
    pub fn drop_surface(&mut self) {
        self.surface.take().map(|surface| surface.gpu.clone().guarded(|| drop(surface)));
    }

    /// Opens the device again after a frame has failed, or returns the error if that would not help.
    pub fn recover(&mut self, error: Error) -> Result<()> {
        let is_hopeless =
            self.recovered_at.replace(Instant::now()).is_some_and(|then| then.elapsed() < MIN_DEVICE_LIFETIME);
        if is_hopeless || !matches!(error, Error::Device(_)) {
            return Err(error);
        }
        // A window has one surface at a time.
        self.drop_surface();
        let adapters = self.state.player.factory.adapters.afresh();
        let (surface, renderer) = Surface::new(self.source.clone(), &adapters)?;
        self.surface = Some(surface);
        self.context = new_context();
        self.state.tools.cancel_gesture();
        checkpoint::recover(&mut self.state.player, renderer, adapters)?;
        self.state.player.error = Some(
            "the GPU failed, and has been opened again. The scene is paused at its last snapshot, and Play goes on from there"
                .into(),
        );
        Ok(())
    }
}
