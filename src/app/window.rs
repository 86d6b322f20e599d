//! The desktop's window: its event loop, and when it draws.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::command::Command;
use super::screen::Screen;
use super::state::{CloseReason, Launch};
use super::surface::no_window;
use super::update::{self, files};
use crate::error::{Error, Result};

/// How soon to try again while there is nothing to draw on.
const HIDDEN_RETRY: Duration = Duration::from_millis(100);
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
        let mut app = App { launch: Some(launch), window: None, should_stop, warn, outcome: Ok(()) };
        self.0.run_app(&mut app).map_err(|error| Error::Device(format!("the display failed: {error}")))?;
        app.outcome
    }
}

struct App {
    launch: Option<Launch>,
    window: Option<OpenWindow>,
    should_stop: fn() -> bool,
    warn: fn(&[String]),
    outcome: Result<()>,
}

impl App {
    fn end(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        // The surface must be dropped before the display is.
        let closed = self.window.take().map_or(Ok(()), |window| window.close(self.warn));
        self.outcome = self.outcome.clone().and(outcome).and(closed);
        events.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.launch.take().map(|launch| OpenWindow::open(events, launch)) {
            Some(Ok(window)) => self.window = Some(window),
            Some(Err(error)) => self.end(events, Err(error)),
            None => {}
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match self.window.as_mut().map(|window| window.handle(&event)) {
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
        let wake =
            self.window.as_mut().and_then(OpenWindow::redraw_when_due).map_or(heartbeat, |due| due.min(heartbeat));
        events.set_control_flow(ControlFlow::WaitUntil(wake));
    }
}

struct OpenWindow {
    screen: Screen,
    input: egui_winit::State,
    next_frame: Option<Instant>,
    title: String,
    window: Arc<Window>,
}

fn input_for(screen: &Screen, window: &Window) -> egui_winit::State {
    let scale = Some(window.scale_factor() as f32);
    egui_winit::State::new(screen.context.clone(), egui::ViewportId::ROOT, window, scale, None, None)
}

impl OpenWindow {
    fn open(events: &ActiveEventLoop, launch: Launch) -> Result<Self> {
        launch.adapters.list()?;
        let attributes =
            Window::default_attributes().with_title("Muslin").with_inner_size(winit::dpi::LogicalSize::new(1280, 800));
        let window = Arc::new(events.create_window(attributes).map_err(no_window)?);
        let target = window.clone();
        let screen = Screen::open(std::rc::Rc::new(move || target.clone().into()), launch)?;
        let input = input_for(&screen, &window);
        Ok(Self { screen, input, next_frame: Some(Instant::now()), title: String::new(), window })
    }

    /// Handles an event, and returns whether the window stays open.
    fn handle(&mut self, event: &WindowEvent) -> Result<bool> {
        match event {
            WindowEvent::Destroyed => return Ok(false),
            WindowEvent::CloseRequested => {
                update::apply(&mut self.screen.state, Command::RequestClose(CloseReason::Quit));
                // A minimised window would hide the question about unsaved work.
                self.window.set_minimized(false);
                self.window.request_redraw();
            }
            WindowEvent::RedrawRequested => self.frame().or_else(|error| self.recover(error))?,
            _ if self.input.on_window_event(&self.window, event).repaint => self.window.request_redraw(),
            _ => {}
        }
        Ok(!self.screen.state.has_quit)
    }

    fn close(mut self, warn: fn(&[String])) -> Result<()> {
        self.screen.drop_surface();
        files::save_on_exit(&mut self.screen.state, warn)
    }

    /// Asks for a frame if one is due, and otherwise says when one will be.
    fn redraw_when_due(&mut self) -> Option<Instant> {
        let is_due = self.next_frame.take_if(|due| *due <= Instant::now()).is_some();
        if files::reload_if_changed(&mut self.screen.state) || is_due {
            self.window.request_redraw();
        }
        self.next_frame
    }

    fn recover(&mut self, error: Error) -> Result<()> {
        self.screen.recover(error)?;
        self.input = input_for(&self.screen, &self.window);
        self.next_frame = Some(Instant::now());
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        let Self { screen, input, window, .. } = self;
        let Some(canvas) = screen.acquire(window.inner_size().into())? else {
            screen.skip_frame();
            self.next_frame = Some(Instant::now() + HIDDEN_RETRY);
            return Ok(());
        };
        let mut frame = screen.run(input.take_egui_input(window))?;
        input.handle_platform_output(window, std::mem::take(&mut frame.output.platform_output));
        self.next_frame = Instant::now().checked_add(frame.rest);
        screen.present(canvas, frame, || window.pre_present_notify())?;

        let title = screen.title();
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
        Ok(())
    }
}
