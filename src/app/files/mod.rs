//! Opening, saving and reloading.

pub mod dialog;
pub mod document;
pub mod export;
pub mod gallery;
pub mod menu;
mod watch;

use std::path::{Path, PathBuf};

use self::dialog::{Dialog, Errand};
use self::document::{Document, Unsaved};
use super::player::{Change, Player};
use super::sandbox::Sandbox;
use crate::error::{Error, Result};
use crate::io::export::Output;
use crate::io::scene::Scene;
use crate::io::scene::edit::Edit;
use crate::io::snapshot::Archive;
use crate::solver::BackendKind;
use crate::text::cause;

const EMPTY: &str = include_str!("../../../assets/empty.toml");

/// What would leave unsaved work behind.
#[derive(Clone)]
pub enum Departure {
    Quit,
    New,
    /// A file, or a built-in scene's name.
    Open(PathBuf),
}

pub struct Desk {
    pub document: Document,
    /// What waits for an answer about unsaved work, or for its saving.
    pub departure: Option<Departure>,
    pub dialog: Option<Dialog>,
    /// Tests have no desktop to ask.
    pub has_system_dialogs: bool,
    pub shows_gallery: bool,
    pub order: Option<export::Order>,
    pub export: Option<export::Export>,
    /// Where the timeline is written as the window closes.
    record: Option<PathBuf>,
}

impl Desk {
    pub fn new(document: Document, record: Option<PathBuf>) -> Self {
        Self {
            document,
            departure: None,
            dialog: None,
            has_system_dialogs: true,
            shows_gallery: false,
            order: None,
            export: None,
            record,
        }
    }
}

/// A snapshot brings its timeline, unless it was opened with changes.
pub fn take_any_recording(player: &mut Player, path: &Path, backend: BackendKind, at_start: bool) -> Result<()> {
    let Some(archive) = Archive::is_named_by(path).then(|| Archive::read(path)).transpose()? else { return Ok(()) };
    let is_as_recorded = archive.recording.is_some() && archive.scene(&[])?.script() == player.model.scene.script();
    if is_as_recorded { player.take_recording(&archive, backend, at_start) } else { Ok(()) }
}

impl Sandbox {
    pub fn unsaved(&self) -> Unsaved {
        self.desk.document.unsaved(&self.player)
    }

    /// The unsaved work that is worth a question before a departure.
    fn at_stake(&self, departure: &Departure) -> Unsaved {
        let mut unsaved = self.unsaved();
        let asks_about_tools = match departure {
            Departure::Quit => self.desk.record.is_none(),
            // Undo comes back from these, and a tug at each scene in the gallery should not cost a question.
            Departure::New | Departure::Open(_) => unsaved.is_altered || unsaved.has_edits,
        };
        unsaved.tools.retain(|_| asks_about_tools);
        unsaved
    }

    /// Asks first, if there is unsaved work, or an export would be cut short.
    pub fn depart(&mut self, departure: Departure) {
        let stops_an_export = matches!(departure, Departure::Quit) && self.desk.export.is_some();
        if self.at_stake(&departure).is_any() || stops_an_export {
            self.desk.departure = Some(departure)
        } else {
            self.leave(departure)
        }
    }

    pub fn leave(&mut self, departure: Departure) {
        self.desk.departure = None;
        let (path, scene) = match departure {
            Departure::Quit => return self.has_quit = true,
            Departure::New => (PathBuf::new(), Scene::named("untitled", EMPTY, &[])),
            Departure::Open(path) => (path.clone(), Scene::load(path)),
        };
        let Some(scene) = self.player.attempt(scene) else { return };
        let before = self.player.bookmark();
        let opened = self.player.open(&scene);
        if self.player.attempt(opened).is_some() {
            let recorded = take_any_recording(&mut self.player, &path, BackendKind::Auto, false);
            self.player.attempt(recorded);
            self.turn_to(Document::new(&path, &self.player), before);
        }
    }

    /// Whether a file had changed. The scene that it replaces can be had back by undoing.
    pub fn reload_if_changed(&mut self) -> bool {
        if !self.desk.document.watch.has_changed() {
            return false;
        }
        let path = self.desk.document.path.clone();
        let overrides = self.desk.document.overrides.clone();
        let camera = self.player.scene.file.camera.clone();
        let was_paused = self.player.paused;
        let had_work = self.unsaved().is_any();
        let reloaded = Scene::load_with(&path, &overrides)
            .and_then(|scene| self.player.undoable(Change::Restart("reload"), |player| player.open(&scene)));
        self.desk.document.is_outdated = reloaded.is_err();
        if self.player.attempt(reloaded).is_some() {
            self.record_changes();
            self.say(format!(
                "Reloaded {}{}",
                path.display(),
                if had_work { ". Undo brings your work back" } else { "" }
            ));
            self.player.picture.camera.take_if(|_| camera != self.player.scene.file.camera);
            self.player.paused = was_paused;
            self.desk.document.note_scene_saved(&path, &self.player);
            self.desk.document.overrides = overrides;
        }
        true
    }

    pub fn save(&mut self) {
        match self.desk.document.own_file() {
            Some(path) => self.use_file(Errand::SaveScene, &path),
            None => self.ask_for(Errand::SaveScene),
        }
    }

    /// The folder and the stem of a name.
    fn usual_place(&self) -> (PathBuf, String) {
        let source = Some(&*self.desk.document.path).filter(|path| path.is_file());
        let stem =
            source.unwrap_or(Path::new(self.player.scene.name())).file_stem().unwrap_or_default().to_string_lossy();
        let folder = Path::new(".").join(source.and_then(Path::parent).unwrap_or(Path::new("")));
        (folder, stem.into())
    }

    pub fn ask_for(&mut self, errand: Errand) {
        let (folder, stem) = self.usual_place();
        self.desk.dialog = Some(Dialog::open(errand, &folder, &stem, self.desk.has_system_dialogs));
    }

    /// Does what a file was asked for. A departure that was waiting goes ahead once all that it would lose is saved.
    pub fn use_file(&mut self, errand: Errand, path: &Path) {
        let outcome = match errand {
            Errand::Open => return self.depart(Departure::Open(path.into())),
            Errand::AddMesh(kind) => return self.add(kind, Edit::Add(kind, mesh_keys(kind, path))),
            Errand::SaveScene => self.save_scene(path),
            Errand::SaveEverything => self.save_everything(path),
            Errand::Export(order) => {
                let started = order.start(&mut self.player, path);
                return self.desk.export = self.player.attempt(started);
            }
        };
        if self.player.attempt(outcome).is_none() {
            self.desk.departure = None;
        }
        if let Some(departure) = self.desk.departure.clone().filter(|departure| !self.at_stake(departure).is_any()) {
            self.leave(departure);
        }
    }

    /// Call as the window closes, for whatever reason. What the user had no chance to save goes into new files.
    pub fn close(mut self, warn: fn(&[String])) -> Result<()> {
        self.desk.export.take().into_iter().for_each(|export| export.job.stop());
        let recorded = self.desk.record.clone().map(|path| self.write_at_any_cost(&path));
        let unsaved = self.unsaved();
        let needs_rescue = match recorded {
            Some(Ok(())) => false,
            // The user was not asked, since the recording was to keep it.
            Some(Err(_)) => true,
            None => !self.has_quit,
        };
        let [scene_path, timeline_path] = self.free_paths();
        let mut news = Vec::new();
        if unsaved.has_edits && !unsaved.has_later_edits && !self.has_quit {
            news.push(match self.save_scene(&scene_path) {
                Ok(()) => format!("your unsaved edits are in {}", scene_path.display()),
                Err(error) => format!("your unsaved edits are lost: {error}"),
            });
        }
        if unsaved.needs_timeline() && needs_rescue {
            news.push(match self.write_at_any_cost(&timeline_path) {
                Ok(()) => format!("your unsaved work, with its timeline, is in {}", timeline_path.display()),
                Err(error) => format!("your unsaved work is lost: {error}"),
            });
        }
        warn(&news);
        recorded.unwrap_or(Ok(()))
    }

    /// Names for a scene file and a `.muslin` file of unsaved work, which no file has yet.
    fn free_paths(&self) -> [PathBuf; 2] {
        let (folder, stem) = self.usual_place();
        let paths = |nth: u64| ["toml", "muslin"].map(|format| folder.join(format!("{stem}-unsaved-{nth}.{format}")));
        (1..).map(paths).find(|paths| !paths.iter().any(|path| path.exists())).expect("the names have no end")
    }

    /// If the device is lost or a step will not end, the file has the whole timeline, and opens at its last snapshot.
    fn write_at_any_cost(&mut self, path: &Path) -> Result<()> {
        let archive = self.player.archive().or_else(|_| self.player.entries[0].timeline.archive(None))?;
        Output::create(path)?.finish_with(|out| archive.write(out))
    }

    /// The panel's settings go into the file too.
    fn save_scene(&mut self, path: &Path) -> Result<()> {
        let scene = &self.player.scene;
        let bundle = scene.with_keys(&self.player.knobs.settings.overrides(&scene.file, "the panel"))?.bundle(path)?;
        for (mesh, bytes) in &bundle[1..] {
            let failed = |error| Error::Output(format!("cannot write {}: {}", mesh.display(), cause(&error)));
            std::fs::create_dir_all(mesh.parent().unwrap_or(mesh)).map_err(failed)?;
            Output::whole(mesh, bytes)?;
        }
        Output::whole(path, &bundle[0].1)?;
        self.desk.document.note_scene_saved(path, &self.player);
        let unsaved = self.unsaved();
        let is_by_hand = self.player.entries[0].simulation.scene().alterations.is_by_hand();
        let rest = if unsaved.has_later_edits {
            ", without the edits that come later on the timeline. “Save everything” keeps those too"
        } else if is_by_hand || unsaved.needs_timeline() {
            ", as it starts. “Save everything” also keeps what you have done with the tools"
        } else {
            ""
        };
        self.player.refusal = None;
        self.say(format!("Saved {}{rest}", path.display()));
        Ok(())
    }

    fn save_everything(&mut self, path: &Path) -> Result<()> {
        let archive = self.player.archive()?;
        Output::create(path)?.finish_with(|out| archive.write(out))?;
        self.desk.document.note_everything_saved(&self.player);
        self.say(format!("Saved {}, with its timeline", path.display()));
        Ok(())
    }
}

fn mesh_keys(kind: &str, path: &Path) -> String {
    let [name, mesh] = [Path::new(path.file_stem().unwrap_or_default()), path]
        .map(|path| toml::Value::from(path.display().to_string()));
    let rest = if kind == "cloth" {
        "fit = 1\nposition = [0, 0.8, 0]\npin_top = 0.02"
    } else {
        "shape = \"mesh\"\nfit = 0.6\nposition = [0, 0.3, 0]"
    };
    format!("name = {name}\nmesh = {mesh}\n{rest}\n")
}
