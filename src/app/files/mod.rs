//! Opening, saving and reloading.

pub mod dialog;
pub mod export;
pub mod gallery;
pub mod menu;
mod watch;

use std::path::{Path, PathBuf};

use self::dialog::{Dialog, Errand};
use self::watch::Watch;
use super::building::History;
use super::player::Player;
use super::sandbox::Sandbox;
use crate::backend::BackendKind;
use crate::error::{Error, Result};
use crate::export::Output;
use crate::files::extension;
use crate::scene::edit::Edit;
use crate::scene::saved::{Archive, Script};
use crate::scene::{Override, Scene};
use crate::text::cause;

const EMPTY: &str = include_str!("../../../assets/empty.toml");

/// What would lose unsaved edits.
#[derive(Clone)]
pub enum Departure {
    Quit,
    New,
    /// A file, or a built-in scene's name.
    Open(PathBuf),
}

pub struct Desk {
    /// What the scene is reloaded from, and with which changes.
    path: PathBuf,
    overrides: Vec<Override>,
    /// Whether the file is newer than the scene, since it would not load.
    is_outdated: bool,
    saved: Script,
    watch: Watch,
    /// What waits for an answer about unsaved edits, or for their saving.
    pub departure: Option<Departure>,
    pub dialog: Option<Dialog>,
    /// Tests have no desktop to ask.
    pub has_system_dialogs: bool,
    pub shows_gallery: bool,
    pub order: Option<export::Order>,
    pub export: Option<export::Export>,
}

impl Desk {
    pub fn new(path: &Path, scene: &Scene) -> Self {
        Self {
            path: path.into(),
            overrides: scene.overrides().to_vec(),
            is_outdated: false,
            saved: scene.script(),
            watch: Watch::of(path, scene),
            departure: None,
            dialog: None,
            has_system_dialogs: true,
            shows_gallery: false,
            order: None,
            export: None,
        }
    }

    fn turn_to(&mut self, path: &Path, scene: &Scene) {
        (self.path, self.overrides, self.is_outdated, self.saved) = (path.into(), Vec::new(), false, scene.script());
        self.watch = Watch::of(path, scene);
    }

    /// Call when the scene may name more files than it did.
    pub fn watch(&mut self, scene: &Scene) {
        self.watch.add(Watch::of(&self.path, scene));
    }

    /// Where Save writes without asking.
    fn own_file(&self) -> Option<PathBuf> {
        Some(self.path.clone()).filter(|path| extension(path) == "toml" && !self.is_outdated)
    }
}

/// A snapshot brings its timeline, unless it was opened with changes.
pub fn take_any_recording(player: &mut Player, path: &Path, backend: BackendKind, at_start: bool) -> Result<()> {
    let Some(archive) = Archive::is_named_by(path).then(|| Archive::read(path)).transpose()? else { return Ok(()) };
    let is_as_recorded = archive.recording.is_some() && archive.scene(&[])?.script() == player.model.scene.script();
    if is_as_recorded { player.take_recording(&archive, backend, at_start) } else { Ok(()) }
}

impl Sandbox {
    pub fn has_unsaved_edits(&self) -> bool {
        !self.scene().script().is_written_like(&self.desk.saved)
    }

    /// Asks first, if there are unsaved edits, or an export would be cut short.
    pub fn depart(&mut self, departure: Departure) {
        let stops_an_export = matches!(departure, Departure::Quit) && self.desk.export.is_some();
        if self.has_unsaved_edits() || stops_an_export {
            self.desk.departure = Some(departure)
        } else {
            self.leave(departure)
        }
    }

    pub fn leave(&mut self, departure: Departure) {
        let (path, scene) = match departure {
            Departure::Quit => return self.has_quit = true,
            Departure::New => (PathBuf::new(), Scene::named("untitled", EMPTY, &[])),
            Departure::Open(path) => (path.clone(), Scene::load(path)),
        };
        let opened = scene.and_then(|scene| self.player.open(&scene));
        if self.player.attempt(opened).is_some() {
            let recorded = take_any_recording(&mut self.player, &path, BackendKind::Auto, false);
            self.player.attempt(recorded);
            self.desk.turn_to(&path, &self.player.scene);
            self.hands.drop_everything();
            (self.player.picture.camera, self.selection, self.history, self.lockstep) =
                (None, None, History::default(), None);
        }
    }

    /// Whether a file had changed. The scene that it replaces can be had back by undoing.
    pub fn reload_if_changed(&mut self) -> bool {
        if !self.desk.watch.has_changed() {
            return false;
        }
        let (path, overrides) = (self.desk.path.clone(), self.desk.overrides.clone());
        let (before, was_paused) = (self.player.scene.clone(), self.player.paused);
        let reloaded = Scene::load_with(&path, &overrides).and_then(|scene| self.player.open(&scene));
        self.desk.is_outdated = reloaded.is_err();
        if self.player.attempt(reloaded).is_some() {
            let had_edits = !before.script().is_written_like(&self.desk.saved);
            self.say(format!(
                "Reloaded {}{}",
                path.display(),
                if had_edits { ". Undo brings your edits back" } else { "" }
            ));
            self.player.picture.camera.take_if(|_| before.file.camera != self.player.scene.file.camera);
            self.desk.turn_to(&path, &self.player.scene);
            (self.desk.overrides, self.player.paused) = (overrides, was_paused);
            self.history.remember(before);
            self.hands.drop_everything();
        }
        true
    }

    pub fn save(&mut self) {
        match self.desk.own_file() {
            Some(path) => self.use_file(Errand::SaveScene, &path),
            None => self.ask_for(Errand::SaveScene),
        }
    }

    /// The folder and the stem of a name.
    fn usual_place(&self) -> (PathBuf, String) {
        let source = Some(&*self.desk.path).filter(|path| path.is_file());
        let stem =
            source.unwrap_or(Path::new(self.player.scene.name())).file_stem().unwrap_or_default().to_string_lossy();
        let folder = Path::new(".").join(source.and_then(Path::parent).unwrap_or(Path::new("")));
        (folder, stem.into())
    }

    pub fn ask_for(&mut self, errand: Errand) {
        let (folder, stem) = self.usual_place();
        self.desk.dialog = Some(Dialog::open(errand, &folder, &stem, self.desk.has_system_dialogs));
    }

    /// Does what a file was asked for.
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
        if let (Some(departure), Some(())) = (self.desk.departure.take(), self.player.attempt(outcome)) {
            self.leave(departure);
        }
    }

    /// For a window that is closed with no chance to ask. It never replaces a file.
    pub fn rescue_edits(&mut self) -> Result<PathBuf> {
        let (folder, stem) = self.usual_place();
        let path = (1..).map(|nth| folder.join(format!("{stem}-unsaved-{nth}.toml"))).find(|path| !path.exists());
        let path = path.expect("the names have no end");
        self.save_scene(&path).map(|()| path)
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
        self.desk.turn_to(path, &self.player.scene);
        let has_more = self.player.entries[0].simulation.model().scene.alterations.is_by_hand();
        let rest =
            if has_more { ", as it starts. “Save everything” also keeps what your hands have done" } else { "" };
        self.player.refusal = None;
        self.say(format!("Saved {}{rest}", path.display()));
        Ok(())
    }

    fn save_everything(&mut self, path: &Path) -> Result<()> {
        let archive = self.player.archive()?;
        Output::create(path)?.finish_with(|out| archive.write(out))?;
        self.desk.saved = self.player.scene.script();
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
