//! The window. Only this module knows winit and egui.
//!
//! State flows down and commands flow up: `frame` passes the `state` to the `views`, which push `command`s, and
//! `update` applies those. No file here imports one that imports it, directly or through others.

mod command;
mod convergence;
mod files;
mod frame;
mod gizmo;
mod history;
mod job;
mod playback;
mod screen;
mod state;
mod surface;
#[cfg(test)]
mod tests;
mod theme;
mod tools;
mod update;
mod viewport;
mod views;

use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use self::screen::Screen;
pub use self::state::Launch;
use crate::error::{Error, Result};

/// How often an idle window checks whether it should stop or reload.
const HEARTBEAT: Duration = Duration::from_millis(200);

pub struct Display(EventLoop<()>);

impl Display {
    pub fn connect() -> Option<Self> {
        let mut builder = EventLoop::builder();
        // The default menu's Cmd+Q would end the process without asking about unsaved work.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        builder.build().ok().map(Self)
    }

    /// Returns when the window is closed, or when `should_stop` says so.
    pub fn run(self, launch: Launch, should_stop: fn() -> bool, warn: fn(&[String])) -> Result<()> {
        let mut app = App { launch: Some(launch), screen: None, should_stop, warn, outcome: Ok(()) };
        self.0.run_app(&mut app).map_err(|error| Error::Device(format!("the display failed: {error}")))?;
        app.outcome
    }
}

struct App {
    launch: Option<Launch>,
    screen: Option<Screen>,
    should_stop: fn() -> bool,
    warn: fn(&[String]),
    outcome: Result<()>,
}

impl App {
    fn end(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        // The surface must be dropped before the display is.
        let closed = self.screen.take().map_or(Ok(()), |screen| screen.close(self.warn));
        self.outcome = self.outcome.clone().and(outcome).and(closed);
        events.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.launch.take().map(|launch| Screen::open(events, launch)) {
            Some(Ok(screen)) => self.screen = Some(screen),
            Some(Err(error)) => self.end(events, Err(error)),
            None => {}
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match self.screen.as_mut().map(|screen| screen.handle(&event)) {
            Some(Ok(false)) => self.end(events, Ok(())),
            Some(Err(error)) => self.end(events, Err(error)),
            Some(Ok(true)) | None => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if (self.should_stop)() {
            return self.end(events, Ok(()));
        }
        let heartbeat = Instant::now() + HEARTBEAT;
        let wake = self.screen.as_mut().and_then(Screen::redraw_when_due).map_or(heartbeat, |due| due.min(heartbeat));
        events.set_control_flow(ControlFlow::WaitUntil(wake));
    }
}
