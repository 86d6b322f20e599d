//! Opens, saves and reloads scenes.

use std::path::{Path, PathBuf};

use super::changes;
use crate::app::files::{Document, EXPORT_FOLDER, FileDialog, FilePurpose};
use crate::app::history::Change;
use crate::app::playback::{checkpoint, sync};
use crate::app::state::{AppState, CloseReason, PageRequest, UndoStep};
use crate::error::{Error, Result};
use crate::io::export::Output;
use crate::io::files::is_file;
use crate::io::scene::Scene;
use crate::platform::IS_BROWSER;
use crate::solver::BackendKind;
use crate::text::cause;

const EMPTY: &str = include_str!("../../../assets/empty.toml");

/// Closes the scene, but asks first if there is unsaved work, or if an export would be cut short.
pub fn request_close(state: &mut AppState, closing: CloseReason) {
    let stops_an_export = matches!(closing, CloseReason::Quit) && state.export.is_some();
    if state.work_at_risk(&closing).is_any() || stops_an_export {
        state.dialogs.closing = Some(closing)
    } else {
        close_document(state, closing)
    }
}

pub fn close_document(state: &mut AppState, closing: CloseReason) {
    state.dialogs.closing = None;
    let (path, scene) = match closing {
        CloseReason::Quit => return state.has_quit = true,
        CloseReason::New => (PathBuf::new(), Scene::named("untitled", EMPTY, &[])),
        CloseReason::Open(path) => (path.clone(), Scene::load(path)),
    };
    let Some(scene) = state.player.report(scene) else { return };
    let before = checkpoint::take(&mut state.player);
    let opened = state.player.open(&scene);
    if state.player.report(opened).is_some() {
        let recorded = sync::load_recording(&mut state.player, &path, BackendKind::Auto, false);
        state.player.report(recorded);
        let document = std::mem::replace(&mut state.document, Document::new(&path, &state.player));
        let other = Some((document, state.player.view.camera.take()));
        changes::record(state, UndoStep { change: Change::Restart("change of scene"), checkpoint: before, other });
        state.selection = None;
        state.lockstep = None;
    }
}

/// Reloads the scene if one of its files has changed, and returns whether one had. The reload can be undone.
pub fn reload_if_changed(state: &mut AppState) -> bool {
    if !state.document.watch.has_changed() {
        return false;
    }
    let path = state.document.path.clone();
    let overrides = state.document.overrides.clone();
    let camera = state.player.scene.description.camera.clone();
    let was_paused = state.player.paused;
    let had_work = state.unsaved().is_any();
    let loaded = state.player.report(Scene::load_with(&path, &overrides));
    let is_reloaded =
        loaded.is_some_and(|scene| changes::undoable(state, Change::Restart("reload"), |player| player.open(&scene)));
    state.document.is_outdated = !is_reloaded;
    if is_reloaded {
        let hint = if had_work { ". Undo brings your work back" } else { "" };
        state.notify(format!("Reloaded {}{hint}", path.display()));
        state.player.view.camera.take_if(|_| camera != state.player.scene.description.camera);
        state.player.paused = was_paused;
        state.document.note_scene_saved(&path, &state.player);
        state.document.overrides = overrides;
    }
    true
}

pub fn save(state: &mut AppState) {
    match state.document.own_file() {
        Some(path) => use_file(state, FilePurpose::SaveScene, &path),
        None => open_dialog(state, FilePurpose::SaveScene),
    }
}

/// The folder and the file stem to suggest for saving.
fn default_location(state: &AppState) -> (PathBuf, String) {
    let source = Some(&*state.document.path).filter(|path| is_file(path));
    let stem = source.unwrap_or(Path::new(state.player.scene.name())).file_stem().unwrap_or_default().to_string_lossy();
    let folder = Path::new(".").join(source.and_then(Path::parent).unwrap_or(Path::new("")));
    (folder, stem.into())
}

pub fn open_dialog(state: &mut AppState, purpose: FilePurpose) {
    let (folder, stem) = default_location(state);
    if !IS_BROWSER {
        state.dialogs.file = Some(FileDialog::open(purpose, &folder, &stem, !state.dialogs.is_built_in_only));
        return;
    }
    // The browser has its own picker, and decides where a download goes.
    let name = purpose.suggested_name(&stem);
    match purpose {
        FilePurpose::Open => state.page_request = Some(PageRequest::Open),
        FilePurpose::Import => state.page_request = Some(PageRequest::Import),
        FilePurpose::Export(_) => use_file(state, purpose, &Path::new(EXPORT_FOLDER).join(name)),
        FilePurpose::SaveScene | FilePurpose::SaveEverything => use_file(state, purpose, Path::new(&name)),
    }
}

/// Uses the file that a dialog chose. A close that was waiting goes ahead once all that it would lose is saved.
pub fn use_file(state: &mut AppState, purpose: FilePurpose, path: &Path) {
    let outcome = match purpose {
        FilePurpose::Open => return request_close(state, CloseReason::Open(path.into())),
        FilePurpose::Import => return state.dialogs.waiting_imports.push_back(path.into()),
        FilePurpose::SaveScene => save_scene(state, path),
        FilePurpose::SaveEverything => save_everything(state, path),
        FilePurpose::Export(options) => {
            let started = options.start(&mut state.player, path);
            return state.export = state.player.report(started);
        }
    };
    if state.player.report(outcome).is_none() {
        state.dialogs.closing = None;
    }
    if let Some(closing) = state.dialogs.closing.clone().filter(|closing| !state.work_at_risk(closing).is_any()) {
        close_document(state, closing);
    }
}

/// Call as the window closes, for whatever reason. What the user had no chance to save goes into new files.
pub fn save_on_exit(state: &mut AppState, warn: fn(&[String])) -> Result<()> {
    state.export.take().into_iter().for_each(|export| export.job.stop());
    let recorded = state.record_path.clone().map(|path| write_last_resort(state, &path));
    let unsaved = state.unsaved();
    let needs_rescue = match recorded {
        Some(Ok(())) => false,
        // The user was not asked, since the recording was to keep it.
        Some(Err(_)) => true,
        None => !state.has_quit,
    };
    let [scene_path, timeline_path] = free_paths(state);
    let mut news = Vec::new();
    if unsaved.has_edits && !unsaved.has_later_edits && !state.has_quit {
        news.push(match save_scene(state, &scene_path) {
            Ok(()) => format!("your unsaved edits are in {}", scene_path.display()),
            Err(error) => format!("your unsaved edits are lost: {error}"),
        });
    }
    if unsaved.needs_timeline() && needs_rescue {
        news.push(match write_last_resort(state, &timeline_path) {
            Ok(()) => format!("your unsaved work, with its timeline, is in {}", timeline_path.display()),
            Err(error) => format!("your unsaved work is lost: {error}"),
        });
    }
    warn(&news);
    recorded.unwrap_or(Ok(()))
}

/// Unused names for a scene file and a `.muslin` file of unsaved work.
fn free_paths(state: &AppState) -> [PathBuf; 2] {
    let (folder, stem) = default_location(state);
    let paths = |nth: u64| ["toml", "muslin"].map(|format| folder.join(format!("{stem}-unsaved-{nth}.{format}")));
    (1..).map(paths).find(|paths| !paths.iter().any(|path| path.exists())).expect("the names have no end")
}

/// Writes a `.muslin` file. If the device is lost or a step will not end, the file opens at its last snapshot.
fn write_last_resort(state: &mut AppState, path: &Path) -> Result<()> {
    let archive = state.player.archive().or_else(|_| state.player.runs[0].timeline.archive(None))?;
    Output::create(path)?.finish_with(|out| archive.write(out))
}

/// Writes the scene, with the panel's settings, and the meshes that it needs.
fn save_scene(state: &mut AppState, path: &Path) -> Result<()> {
    let scene = &state.player.scene;
    let bundle =
        scene.with_keys(&state.player.settings.solver.overrides(&scene.description, "the panel"))?.bundle(path)?;
    for (mesh, bytes) in &bundle[1..] {
        let failed = |error| Error::Output(format!("cannot write {}: {}", mesh.display(), cause(&error)));
        if !IS_BROWSER {
            std::fs::create_dir_all(mesh.parent().unwrap_or(mesh)).map_err(failed)?;
        }
        Output::whole(mesh, bytes)?;
    }
    Output::whole(path, &bundle[0].1)?;
    state.document.note_scene_saved(path, &state.player);
    let unsaved = state.unsaved();
    let is_by_hand = state.player.runs[0].session.scene().alterations.is_by_hand();
    let rest = if unsaved.has_later_edits {
        ", without the edits that come later on the timeline. “Save everything” keeps those too"
    } else if is_by_hand || unsaved.needs_timeline() {
        ", as it starts. “Save everything” also keeps what you have done with the tools"
    } else {
        ""
    };
    state.player.error = None;
    state.notify(format!("Saved {}{rest}", path.display()));
    Ok(())
}

fn save_everything(state: &mut AppState, path: &Path) -> Result<()> {
    let archive = state.player.archive()?;
    Output::create(path)?.finish_with(|out| archive.write(out))?;
    state.document.note_everything_saved(&state.player);
    state.notify(format!("Saved {}, with its timeline", path.display()));
    Ok(())
}
