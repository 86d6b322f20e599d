//! Applies commands to the state. All that the user does takes effect here.

mod brush;
mod changes;
pub mod editing;
pub mod files;
pub mod import;
mod join;
mod pointer;

use super::benchmark;
use super::command::Command;
use super::files::Export;
use super::job::{Job, Status};
use super::state::{AppState, PageRequest};
use crate::error::Result;
use crate::io::scene::edit::Edit;
use crate::io::snapshot::Action;
use crate::sandbox::Session;
use crate::study::lockstep;

const LOCKSTEP_STEPS: u64 = 30;

/// Carries out a command. A failure is shown to the user.
pub fn apply(state: &mut AppState, command: Command) {
    let outcome = try_apply(state, command);
    state.player.report(outcome);
}

fn try_apply(state: &mut AppState, command: Command) -> Result<()> {
    let player = &mut state.player;
    match command {
        Command::TogglePause => player.paused = !player.paused || player.has_blown_up(),
        Command::Step => player.single_step(),
        Command::StepBack => {
            let run = player.leader();
            player.seek(run.target_time.unwrap_or(run.session.time()) - run.session.step_state.settings.dt);
        }
        Command::Reset => changes::reset(state),
        Command::Seek(time) => player.seek(time),
        Command::Branch => changes::branch(state),
        Command::UndoOrRedo(direction) => editing::undo_or_redo(state, direction),

        Command::SetControl(control, settings) => player.settings.copy(&settings, control),
        Command::SetTwinControl(settings) => {
            player.twin.iter_mut().for_each(|twin| twin.settings.copy(&settings, twin.control))
        }
        Command::SetTwin(control) => changes::set_twin(state, control),
        Command::Rescale(scale) => changes::rescale(state, scale)?,
        Command::ChangeLab(change) => changes::change_lab(state, change),
        Command::SetLogH(log_h) => state.log_h = log_h,
        Command::SetProfiling(is_on) => player.runs.iter_mut().for_each(|run| run.step.wants_profile = is_on),
        Command::StartLockstep(backend) => {
            state.lockstep = None;
            let scene = player.archive()?.scene(&[])?;
            let adapters = player.factory.adapters.clone();
            let job = Job::start(LOCKSTEP_STEPS, move |progress| {
                lockstep::run(Session::of(&scene.build()?, backend, &adapters)?, LOCKSTEP_STEPS, progress)
            });
            state.lockstep = Some((backend, job));
        }
        Command::StopLockstep => state.lockstep = None,
        Command::ChooseLadder(ladder) => state.benchmark.choose(ladder),
        Command::StartBenchmark => {
            // The scene's own steps would be timed with the benchmark's.
            player.paused = true;
            state.benchmark.start(player.factory.adapters.clone(), benchmark::TIME_EACH);
        }
        Command::StopBenchmark => state.benchmark.stop(),

        Command::Select(thing) => state.selection = thing,
        Command::Add(kind, keys) => editing::add(state, kind, Edit::Add(kind, keys.into())),
        Command::Edit(edit) => editing::edit(state, &[edit]),
        Command::AddJoint(kind) => join::add_joint(state, kind),
        Command::DuplicateSelection => state.selected().into_iter().for_each(|thing| editing::duplicate(state, thing)),
        Command::DeleteSelection => {
            if let Some(thing) = state.selected() {
                state.selection = None;
                editing::edit(state, &[Edit::Remove(thing)]);
            }
        }
        Command::SetTool(tool) => state.set_tool(tool),
        Command::SetGizmoMode(mode) => state.tools.gizmo_mode = mode,
        Command::SetToolSettings(settings) => {
            state.tools.settings = settings;
            state.set_tool(state.tools.tool);
        }
        Command::Remove(stuff) => changes::begin_action(state, Action::Remove(stuff)),
        Command::Pointer(input) => pointer::follow(state, &input)?,

        Command::Zoom(factor) => player.camera(1.0).zoom(factor),
        Command::ResetCamera => player.view.camera = None,
        Command::SetOverlay(overlay) => player.view.overlay = overlay,
        Command::ToggleWireframe => player.view.has_wireframe ^= true,
        Command::DismissError => player.error = None,
        Command::ShowGallery(is_shown) => state.dialogs.shows_gallery = is_shown,
        Command::ShowHelp(is_shown) => state.dialogs.shows_help = is_shown,
        Command::ShowPanel(is_shown) => state.shows_panel = Some(is_shown),

        Command::RequestClose(reason) => files::request_close(state, reason),
        Command::DiscardAndClose(reason) => files::close_document(state, reason),
        Command::CancelDialog => (state.dialogs.file, state.dialogs.closing) = (None, None),
        Command::Save => files::save(state),
        Command::CopyLink => state.page_request = Some(PageRequest::CopyLink),
        Command::OpenFileDialog(purpose) => files::open_dialog(state, purpose),
        Command::SetFileDialog(dialog) => state.dialogs.file = Some(dialog),
        Command::UseFile(purpose, path) => {
            state.dialogs.file = None;
            files::use_file(state, purpose, &path);
        }
        Command::Drop(path) => import::receive(state, path),
        Command::Animate(figure, key, value) => import::animate(state, figure, key, value),
        Command::SetImportForm(form) => state.dialogs.import = form.map(|form| *form),
        Command::Import(form) => import::add_mesh(state, &form),
        Command::SetExportForm(Some(_)) if state.export.is_some() => {
            player.error = Some("an export is under way; wait for it, or stop it".into())
        }
        Command::SetExportForm(options) => state.dialogs.export = options,
        Command::EndExport => {
            let Some(Export { path, job }) = state.export.take() else { return Ok(()) };
            state.notify(match job.status() {
                Status::Done(outcome) => outcome.clone().map(|()| format!("Exported {}", path.display()))?,
                Status::Working(_) => "The export has been stopped".into(),
            });
        }
    }
    Ok(())
}
