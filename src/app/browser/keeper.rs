//! Keeps what a reload is to bring back: a link in the address bar, or a `.muslin` file where no link would do.

use std::path::Path;

use web_time::Instant;

use super::page::Page;
use crate::app::link::Link;
use crate::app::playback::sync;
use crate::app::state::AppState;
use crate::error::{Error, Result};
use crate::io::scene::Scale;
use crate::io::snapshot::{Action, Archive, Script};
use crate::scene::settings::Settings;
use crate::solver::BackendKind;

/// After keeping the work, the keeper waits this many times as long as that took.
const BACKOFF: u32 = 10;

pub struct Keeper {
    kept: Revision,
    not_before: Instant,
}

/// What differs whenever the user has done something. Time that merely passes is not work.
#[derive(PartialEq)]
struct Revision {
    script: Script,
    settings: Vec<(BackendKind, Settings)>,
    scale: Scale,
    inputs: usize,
    last_input: Option<(u64, Action)>,
    is_unsaved: bool,
}

impl Revision {
    fn of(state: &AppState) -> Self {
        let player = &state.player;
        let inputs = player.runs[0].timeline.inputs();
        Self {
            script: sync::final_script(player),
            settings: player.panel_settings(),
            scale: player.settings.scale,
            inputs: inputs.len(),
            last_input: inputs.last().cloned(),
            is_unsaved: state.unsaved().is_any(),
        }
    }
}

/// The link to the scene that is shown, with the panel's settings.
pub fn link_to(state: &AppState) -> Result<String> {
    let player = &state.player;
    let settings = &player.settings;
    let scene = player.scene.with_keys(&settings.solver.overrides(&player.scene.description, "the panel"))?;
    // Another machine may do best with another backend, so a link names one only if the user has chosen it.
    let is_usual = settings.backend == BackendKind::Auto.resolve(&player.factory.adapters)?;
    let backend = if is_usual { BackendKind::Auto } else { settings.backend };
    Link { scene, backend, scale: settings.scale, ignored: Vec::new() }.write()
}

impl Keeper {
    pub fn new(state: &AppState) -> Self {
        Self { kept: Revision::of(state), not_before: Instant::now() }
    }

    /// Keeps any new work, unless a drag is under way or it is too soon. Returns whether some is still to be kept.
    pub fn follow(&mut self, page: &Page, state: &mut AppState, is_dragging: bool) -> bool {
        let revision = Revision::of(state);
        let start = Instant::now();
        if revision == self.kept {
            return false;
        } else if is_dragging || start < self.not_before {
            return true;
        }
        if let Err(error) = keep(page, state) {
            state.player.error = Some(format!("a reload would lose your latest work, so save it: {error}"));
        }
        *self = Self { kept: revision, not_before: Instant::now() + start.elapsed() * BACKOFF };
        false
    }
}

fn keep(page: &Page, state: &mut AppState) -> Result<()> {
    let unsaved = state.unsaved();
    let has_timeline = state.player.has_user_input || Archive::is_named_by(&state.document.path);
    if let Some(Ok(link)) = (!unsaved.is_any() && !has_timeline).then(|| link_to(state)) {
        page.keep_link(&link);
        return Ok(());
    }
    let player = &mut state.player;
    let archive = player.archive().or_else(|_| player.runs[0].timeline.archive(None))?;
    let mut bytes = Vec::new();
    archive.write(&mut bytes).map_err(|error| Error::Output(error.to_string()))?;
    let stem = Path::new(player.scene.name()).file_stem().unwrap_or_default();
    page.keep_work(&format!("{}.muslin", stem.display()), &bytes, unsaved.has_edits, unsaved.is_any());
    Ok(())
}
