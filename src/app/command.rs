//! What the views ask for. `update::apply` carries each command out.

use std::path::PathBuf;

use egui::Event;

use super::files::{ExportOptions, FileDialog, FilePurpose, Import};
use super::gizmo::Mode;
use super::history::Direction;
use super::playback::RunSettings;
use super::state::CloseReason;
use super::tools::{Tool, ToolSettings};
use super::viewport::Pane;
use crate::io::scene::Scale;
use crate::io::scene::edit::Edit;
use crate::io::snapshot::Stuff;
use crate::render::Overlay;
use crate::scene::Integrator;
use crate::scene::lab::{Chart, PanelControl};
use crate::scene::things::Thing;
use crate::solver::BackendKind;

pub enum Command {
    TogglePause,
    Step,
    StepBack,
    Reset,
    /// Pauses, and goes to this time on the timeline.
    Seek(f64),
    /// Plays on from this moment, and forgets the rest of the timeline.
    Branch,
    UndoOrRedo(Direction),

    /// Gives one control the value that it has in these settings.
    SetControl(PanelControl, RunSettings),
    SetTwinControl(RunSettings),
    /// Starts again with a twin that differs in this control, or with no twin.
    SetTwin(Option<PanelControl>),
    Rescale(Scale),
    ChangeLab(LabChange),
    SetLogH(f64),
    SetProfiling(bool),
    StartLockstep(BackendKind),
    StopLockstep,
    ChooseLadder(usize),
    StartBenchmark,
    StopBenchmark,

    Select(Option<Thing>),
    /// Adds a thing of this kind, with these keys in TOML.
    Add(&'static str, &'static str),
    Edit(Edit),
    DuplicateSelection,
    /// Adds a joint of this `type` to the selected rigid body.
    AddJoint(&'static str),
    DeleteSelection,
    SetTool(Tool),
    SetGizmoMode(Mode),
    SetToolSettings(ToolSettings),
    /// Takes away all of this that has been poured or shot.
    Remove(Stuff),
    Pointer(Box<PointerInput>),

    Zoom(f32),
    ResetCamera,
    SetOverlay(Option<Overlay>),
    ToggleWireframe,
    DismissError,
    ShowGallery(bool),
    ShowPanel(bool),
    ShowHelp(bool),

    /// Closes the scene, after asking about any unsaved work.
    RequestClose(CloseReason),
    DiscardAndClose(CloseReason),
    /// Shuts the file dialog and the question about unsaved work, and does nothing more.
    CancelDialog,
    Save,
    CopyLink,
    OpenFileDialog(FilePurpose),
    SetFileDialog(FileDialog),
    UseFile(FilePurpose, PathBuf),
    /// A file was dropped on the window.
    Drop(PathBuf),
    /// Sets a collider's `animation` or its `cache`, and removes the other.
    Animate(Thing, &'static str, Option<toml::Value>),
    SetImportForm(Option<Box<Import>>),
    Import(Box<Import>),
    SetExportForm(Option<ExportOptions>),
    /// Reports an export that has finished, or stops one that has not.
    EndExport,
}

/// A change to the scene's `[lab]` table.
pub enum LabChange {
    Trail(f64),
    Exact(bool),
    ToggleIntegrator(Integrator),
    TogglePlot(Chart),
}

/// What the pointer did over the viewport in one frame.
pub struct PointerInput {
    /// The frame's events, without any press that landed on a widget.
    pub events: Vec<Event>,
    pub state: egui::PointerState,
    /// What two or more fingers did, if they came down on the viewport.
    pub fingers: Option<egui::MultiTouchInfo>,
    /// The real time, in seconds.
    pub time: f64,
    pub panes: Vec<Pane>,
}
