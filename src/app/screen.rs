//! The open window: its events, its frames, and recovery from a lost device.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::command::Command;
use super::frame;
use super::playback::{checkpoint, stepping};
use super::state::{AppState, CloseReason, Launch};
use super::surface::{Surface, no_window};
use super::update::{self, files};
use crate::error::{Error, Result};

/// How soon to try again while there is nothing to draw on.
const HIDDEN_RETRY: Duration = Duration::from_millis(100);
/// If the device is lost again sooner than this, the window gives up.
const MIN_DEVICE_LIFETIME: Duration = Duration::from_secs(5);

pub struct Screen {
    /// The surface is None only while it is being made again.
    surface: Option<Surface>,
    state: AppState,
    last_frame: Instant,
    next_frame: Option<Instant>,
    recovered_at: Option<Instant>,
    title: String,
    window: Arc<Window>,
}

impl Screen {
    pub fn open(events: &ActiveEventLoop, launch: Launch) -> Result<Self> {
        launch.adapters.list()?;
        let attributes =
            Window::default_attributes().with_title("Muslin").with_inner_size(winit::dpi::LogicalSize::new(1280, 800));
        let window = Arc::new(events.create_window(attributes).map_err(no_window)?);
        let (surface, renderer) = Surface::new(&window, &launch.adapters)?;
        Ok(Self {
            surface: Some(surface),
            state: AppState::new(launch, renderer)?,
            last_frame: Instant::now(),
            next_frame: Some(Instant::now()),
            recovered_at: None,
            title: String::new(),
            window,
        })
    }

    /// Handles an event, and returns whether the window stays open.
    pub fn handle(&mut self, event: &WindowEvent) -> Result<bool> {
        match event {
            WindowEvent::Destroyed => return Ok(false),
            WindowEvent::CloseRequested => {
                update::apply(&mut self.state, Command::RequestClose(CloseReason::Quit));
                // A minimised window would hide the question about unsaved work.
                self.window.set_minimized(false);
                self.window.request_redraw();
            }
            WindowEvent::RedrawRequested => self.frame().or_else(|error| self.recover(error))?,
            _ if self.surface.iter_mut().any(|surface| surface.input.on_window_event(&self.window, event).repaint) => {
                self.window.request_redraw()
            }
            _ => {}
        }
        Ok(!self.state.has_quit)
    }

    pub fn close(mut self, warn: fn(&[String])) -> Result<()> {
        self.drop_surface();
        files::save_on_exit(&mut self.state, warn)
    }

    /// Asks for a frame if one is due, and otherwise says when one will be.
    pub fn redraw_when_due(&mut self) -> Option<Instant> {
        if files::reload_if_changed(&mut self.state) | self.next_frame.take_if(|due| *due <= Instant::now()).is_some() {
            self.window.request_redraw();
        }
        self.next_frame
    }

    /// Dropping a surface whose device was lost in mid-frame panics, though it is freed, so the panic is caught.
    fn drop_surface(&mut self) {
        self.surface.take().map(|surface| surface.gpu.clone().guarded(|| drop(surface)));
    }

    fn recover(&mut self, error: Error) -> Result<()> {
        let is_hopeless =
            self.recovered_at.replace(Instant::now()).is_some_and(|then| then.elapsed() < MIN_DEVICE_LIFETIME);
        if is_hopeless || !matches!(error, Error::Device(_)) {
            return Err(error);
        }
        // A window has one surface at a time.
        self.drop_surface();
        let adapters = self.state.player.factory.adapters.afresh();
        let (surface, renderer) = Surface::new(&self.window, &adapters)?;
        (self.surface, self.next_frame) = (Some(surface), Some(Instant::now()));
        self.state.tools.cancel_gesture();
        checkpoint::recover(&mut self.state.player, renderer, adapters)?;
        self.state.player.error = Some(
            "the GPU failed, and has been opened again. The scene is paused at its last snapshot, and Play goes on from there"
                .into(),
        );
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let (Some(surface), state, window) = (&mut self.surface, &mut self.state, &self.window) else {
            return Ok(());
        };
        let Some(canvas) = surface.acquire(window.inner_size().into())? else {
            self.next_frame = Some(Instant::now() + HIDDEN_RETRY);
            return Ok(());
        };
        stepping::advance(&mut state.player, seconds)?;

        let context = surface.input.egui_ctx().clone();
        let mut panes = Vec::new();
        let mut output = context.run_ui(surface.input.take_egui_input(window), |ui| panes = frame::run(ui, state));
        surface.input.handle_platform_output(window, std::mem::take(&mut output.platform_output));
        let rest = output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay);
        self.next_frame = Instant::now().checked_add(if state.player.is_busy() { Duration::ZERO } else { rest });

        surface.paint(&canvas.texture, &mut state.player, output, &panes)?;
        window.pre_present_notify();
        surface.gpu.queue.present(canvas);

        let title = format!("Muslin — {}{}", state.player.title(), if state.unsaved().is_any() { " •" } else { "" });
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
        surface.gpu.check()
    }
}
