//! Opens the page's first scene: the work that a reload interrupted, or else what the address asks for.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::page::{KeptWork, Page};
use crate::app::command::Command;
use crate::app::link::Link;
use crate::app::screen::Screen;
use crate::app::state::Launch;
use crate::app::update;
use crate::compute::device::Adapters;
use crate::error::Result;
use crate::io::scene::{Scale, Scene};
use crate::io::transfers::add_upload;
use crate::solver::BackendKind;

/// Whatever cannot be opened is reported over the next best scene.
pub fn open(page: &Page) -> Result<Screen> {
    let adapters = Adapters::new(None);
    adapters.open()?;
    let mut failures = Vec::new();
    if let Some(work) = page.kept_work() {
        match open_work(page, &adapters, &work) {
            Ok(screen) => return Ok(screen),
            Err(error) => {
                page.download(&work.name(), &work.bytes());
                failures.push(format!("your earlier work has been downloaded, since it would not open: {error}"));
            }
        }
    }
    let mut screen = open_link(page, &adapters, &page.link()).or_else(|error| {
        failures.push(format!("cannot open this link: {error}"));
        open_link(page, &adapters, "")
    })?;
    failures.extend(screen.state.player.error.take());
    screen.state.player.error = (!failures.is_empty()).then(|| failures.join(".\n"));
    Ok(screen)
}

fn launch(page: &Page, adapters: &Adapters, scene: &Scene, path: PathBuf, backend: BackendKind) -> Result<Screen> {
    let canvas = page.canvas();
    let launch =
        Launch { model: scene.build()?, path, backend, adapters: adapters.clone(), record: None, replays: false };
    Screen::open(Rc::new(move || wgpu::SurfaceTarget::Canvas(canvas.clone())), launch)
}

fn open_work(page: &Page, adapters: &Adapters, work: &KeptWork) -> Result<Screen> {
    let name = work.name();
    add_upload(Path::new(&name), work.bytes().into());
    let mut screen = launch(page, adapters, &Scene::load(&name)?, name.into(), BackendKind::Auto)?;
    if work.is_unsaved() {
        screen.state.document.note_unsaved(work.has_edits());
    }
    screen.state.notify("Your work is as you left it. Press Play to go on");
    Ok(screen)
}

fn open_link(page: &Page, adapters: &Adapters, link: &str) -> Result<Screen> {
    let Link { scene, backend, scale, ignored } = Link::read(link)?;
    let mut screen = launch(page, adapters, &scene, scene.name().into(), backend)?;
    if scale != Scale::AS_WRITTEN {
        update::apply(&mut screen.state, Command::Rescale(scale));
    }
    if let [first, rest @ ..] = &ignored[..] {
        let more = if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
        screen.state.notify(format!("Ignored the link's `{first}`{more}"));
    }
    Ok(screen)
}
