//! The sandbox in a browser. It is one long call, which is suspended between frames and whenever it waits for the GPU.

mod files;
mod input;
mod keeper;
mod output;
mod page;
mod start;

use std::time::Duration;

use egui::os::OperatingSystem;

use self::input::Input;
use self::keeper::Keeper;
use self::output::Output;
use self::page::Page;
use super::screen::Screen;
use super::state::{AppState, CloseReason, PageRequest};
use super::theme;
use crate::error::Result;

/// How soon to try again to keep work that could not be kept yet.
const KEEPING_RETRY: Duration = Duration::from_millis(100);

#[expect(deprecated, reason = "wasm-bindgen marks its support for JSPI as experimental in this way")]
mod export {
    use wasm_bindgen::prelude::*;

    /// Runs the sandbox on the page's canvas. It returns only if the sandbox has failed.
    #[wasm_bindgen(jspi)]
    pub fn run(page: super::Page) {
        let on_panic = page.clone();
        std::panic::set_hook(Box::new(move |panic| on_panic.fail(&format!("This is a bug in Muslin: it {panic}"))));
        let Err(error) = super::Tab::open(page.clone()).and_then(super::Tab::run);
        page.fail(&error.to_string());
    }
}

struct Tab {
    page: Page,
    screen: Screen,
    keeper: Keeper,
    modifiers: egui::Modifiers,
    has_drawn: bool,
}

impl Tab {
    fn open(page: Page) -> Result<Self> {
        let screen = start::open(&page)?;
        Ok(Self { keeper: Keeper::new(&screen.state), page, screen, modifiers: Default::default(), has_drawn: false })
    }

    fn run(mut self) -> Result<std::convert::Infallible> {
        let mut rest = Duration::ZERO;
        loop {
            let input = self.page.next_frame(rest.as_secs_f64() * 1e3);
            let input = serde_json::from_str(&input).expect("the page and this module agree on what input is");
            rest = self.frame(&input).or_else(|error| self.screen.recover(error).map(|()| Duration::ZERO))?;
        }
    }

    /// Runs one frame, and returns how long until the next is due.
    fn frame(&mut self, input: &Input) -> Result<Duration> {
        let Self { page, screen, keeper, modifiers, has_drawn } = self;
        adapt(screen, input);
        for offer in &input.offers {
            let received = files::receive(page, &mut screen.state, offer);
            screen.state.player.report(received);
        }
        let frame = screen.run(input.for_egui(modifiers))?;
        let mut rest = frame.rest;
        for command in &frame.output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                page.copy_text(text);
            }
        }
        let is_at_risk = screen.state.work_at_risk(&CloseReason::New).is_any() || screen.state.export.is_some();
        let output = Output::new(&frame.output.platform_output, screen.title(), is_at_risk);
        // The canvas's texture lasts only until the next wait, so it is taken as late as it can be.
        if let Some(canvas) = screen.acquire(input.pixels)? {
            screen.present(canvas, frame, || ())?;
        }
        if !std::mem::replace(has_drawn, true) {
            // The page shows its progress until now, and the first picture waits for its shaders.
            screen.state.player.factory.adapters.open()?.wait()?;
        }
        page.end_frame(&serde_json::to_string(&output).expect("it has only strings and numbers"));

        let state = &mut screen.state;
        let news = (state.toast.clone(), state.player.error.clone());
        let served = serve(page, state).and(files::send_downloads(page, state));
        state.player.report(served);
        if keeper.follow(page, state, screen.context.input(|input| input.pointer.any_down())) {
            rest = rest.min(KEEPING_RETRY);
        }
        let has_news = news != (state.toast.clone(), state.player.error.clone());
        Ok(if has_news { Duration::ZERO } else { rest })
    }
}

/// Follows what the page says of itself and of the device.
fn adapt(screen: &mut Screen, input: &Input) {
    let context = &screen.context;
    context.set_os(if input.is_mac { OperatingSystem::Mac } else { OperatingSystem::Unknown });
    // The browser has keys of its own for zooming a page.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    theme::set_touch(context, input.is_touch);
    if input.wants_widgets {
        context.enable_accesskit()
    } else {
        context.disable_accesskit()
    }
    if let Some(error) = input.errors.last() {
        screen.state.player.error = Some(error.clone());
    }
    if input.was_hidden {
        screen.skip_frame();
    }
}

/// Does what the frame's commands have asked of the page.
fn serve(page: &Page, state: &mut AppState) -> Result<()> {
    match state.page_request.take() {
        Some(PageRequest::Open) => page.pick_files(true),
        Some(PageRequest::Import) => page.pick_files(false),
        Some(PageRequest::CopyLink) => {
            page.copy_text(&page.address_of(&keeper::link_to(state)?));
            let rest = ", as it starts. “Save everything” also keeps what you have done with the tools";
            let has_timeline = state.unsaved().needs_timeline();
            state.notify(format!("Copied a link to this scene{}", if has_timeline { rest } else { "" }));
        }
        None => {}
    }
    Ok(())
}
