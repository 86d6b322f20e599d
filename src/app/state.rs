//! All the state of the window. Views read it, and `update` changes it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::benchmark::Benchmark;
use super::convergence::Convergence;
use super::files::{Document, Export, ExportOptions, FileDialog, Import, Unsaved};
use super::gizmo::{self, Gizmo, Mode};
use super::history::{Change, History};
use super::job::Job;
use super::playback::{Checkpoint, Player, RunFactory, sync};
use super::tools::{Paint, Tool, Tools};
use crate::compute::device::Adapters;
use crate::error::Result;
use crate::io::scene::{BuiltScene, Scene};
use crate::io::snapshot::Stuff;
use crate::render::{Camera, Overlay, Renderer};
use crate::scene::things::Thing;
use crate::solver::BackendKind;
use crate::study::Comparison;

/// What the window opens with.
pub struct Launch {
    pub model: Arc<BuiltScene>,
    /// The path or the built-in name that the scene was loaded by.
    pub path: PathBuf,
    pub backend: BackendKind,
    pub adapters: Adapters,
    /// Where to keep the timeline as the window closes.
    pub record: Option<PathBuf>,
    /// Whether a recording plays from its start.
    pub replays: bool,
}

pub struct AppState {
    pub player: Player,
    pub tools: Tools,
    pub selection: Option<Thing>,
    /// The selection as the last frame left it, with its name.
    pub last_selected: Option<(Thing, String)>,
    /// The scene with the edits that the player has not been given yet: this frame's, or those of a slow drag.
    pub edited_scene: Option<Scene>,
    /// How long the player took over the last edit.
    pub edit_cost: Duration,
    pub history: History<UndoStep>,
    /// The change that the current drag has put in the history.
    pub dragged: Option<Change>,
    pub document: Document,
    pub dialogs: Dialogs,
    pub export: Option<Export>,
    /// Where the timeline is written as the window closes.
    pub record_path: Option<PathBuf>,
    /// The last check against the reference, with the backend that it checks.
    pub lockstep: Option<(BackendKind, Job<Comparison>)>,
    pub convergence: Convergence,
    pub benchmark: Benchmark,
    /// Whether the user wants the panel. Until they say, the size of the screen decides.
    pub shows_panel: Option<bool>,
    pub page_request: Option<PageRequest>,
    /// The power of ten of the step in the plot of a finite difference.
    pub log_h: f64,
    /// A message of success, and when it was posted.
    pub toast: Option<(String, Instant)>,
    pub has_quit: bool,
}

/// What only a browser's page can do. It does so at the end of the frame.
pub enum PageRequest {
    Open,
    Import,
    CopyLink,
}

/// The modal dialogs that are open.
#[derive(Default)]
pub struct Dialogs {
    /// A close that waits for an answer about unsaved work, or for that work to be saved.
    pub closing: Option<CloseReason>,
    pub file: Option<FileDialog>,
    /// Whether to skip the system's file dialog. Tests have no desktop to show it.
    pub is_built_in_only: bool,
    pub shows_gallery: bool,
    pub shows_help: bool,
    pub export: Option<ExportOptions>,
    pub import: Option<Import>,
    /// The files that the import form is still to ask about.
    pub waiting_imports: VecDeque<PathBuf>,
}

/// Why the open scene is being closed.
#[derive(Clone)]
pub enum CloseReason {
    Quit,
    New,
    /// Opens a file, or a built-in scene by its name.
    Open(PathBuf),
}

/// One change, with the state on its other side: before it in the past, and after it once it has been undone.
pub struct UndoStep {
    pub change: Change,
    pub checkpoint: Checkpoint,
    /// If the change opened another scene, the document and the camera on the other side of it.
    pub other: Option<(Document, Option<Camera>)>,
}

impl AppState {
    pub fn new(launch: Launch, renderer: Renderer) -> Result<Self> {
        let Launch { model, path, backend, adapters, record, replays } = launch;
        let factory = RunFactory { renderer, adapters, hashes_every_step: record.is_some(), runs_made: 0 };
        let mut player = Player::new(model, backend, factory)?;
        sync::load_recording(&mut player, &path, backend, replays)?;
        Ok(Self {
            document: Document::new(&path, &player),
            player,
            tools: Tools::default(),
            selection: None,
            last_selected: None,
            edited_scene: None,
            edit_cost: Duration::ZERO,
            history: History::new(),
            dragged: None,
            dialogs: Dialogs::default(),
            export: None,
            record_path: record,
            lockstep: None,
            convergence: Convergence::default(),
            benchmark: Benchmark::default(),
            shows_panel: None,
            page_request: None,
            log_h: -2.0,
            toast: None,
            has_quit: false,
        })
    }

    /// The scene, with any edits that the player has not been given yet.
    pub fn scene(&self) -> &Scene {
        self.edited_scene.as_ref().unwrap_or(&self.player.scene)
    }

    /// The selection and its name, unless the edit that was to add it has failed.
    pub fn named_selection(&self) -> Option<(Thing, String)> {
        self.selection.and_then(|thing| Some((thing, self.scene().description.name_of(thing)?)))
    }

    pub fn selected(&self) -> Option<Thing> {
        self.named_selection().map(|(thing, _)| thing)
    }

    /// The gizmo on the selected thing, which only the grab tool shows. It moves a thing that its mode does not suit.
    pub fn gizmo(&self) -> Option<Gizmo> {
        let thing = self.selected().filter(|_| self.tools.tool == Tool::Grab)?;
        let mode = [self.tools.gizmo_mode, Mode::Move].into_iter().find(|mode| mode.suits(self.scene(), thing))?;
        Some(Gizmo { thing, mode, pivot: gizmo::pivot(&self.player.built, thing)? })
    }

    pub fn set_tool(&mut self, tool: Tool) {
        self.tools.tool = tool;
        let view = &mut self.player.view;
        let paint = (tool == Tool::Paint).then_some(self.tools.settings.paint);
        view.shows_pins = tool == Tool::Pin || paint == Some(Paint::Pins);
        view.overlay.take_if(|overlay| matches!(overlay, Overlay::Map(_)));
        if let Some(Paint::Map(map)) = paint {
            view.overlay = Some(Overlay::Map(map));
        }
        // Only the grab tool has a gizmo to show what is selected.
        self.selection.take_if(|_| tool != Tool::Grab);
    }

    /// The power of ten of metres that suits the scene, which the tools are sized by.
    pub fn unit(&self) -> f64 {
        10_f64.powf((self.player.focus().size().length() / 3.0).log10().round())
    }

    pub fn shot_radius(&self) -> f64 {
        0.04 * self.unit()
    }

    pub fn shot_mass(&self) -> f64 {
        self.tools.settings.shot_mass.unwrap_or(Stuff::usual_shot_mass(self.shot_radius()))
    }

    pub fn unsaved(&self) -> Unsaved {
        self.document.unsaved(&self.player)
    }

    /// The unsaved work that is worth asking about before the scene closes.
    pub fn work_at_risk(&self, closing: &CloseReason) -> Unsaved {
        let mut unsaved = self.unsaved();
        let asks_about_tools = match closing {
            CloseReason::Quit => self.record_path.is_none(),
            // Undo can reverse these, and a tug at each scene in the gallery should not prompt a question.
            CloseReason::New | CloseReason::Open(_) => unsaved.is_altered || unsaved.has_edits,
        };
        unsaved.tools.retain(|_| asks_about_tools);
        unsaved
    }

    pub fn notify(&mut self, news: impl Into<String>) {
        self.toast = Some((news.into(), Instant::now()));
    }
}
