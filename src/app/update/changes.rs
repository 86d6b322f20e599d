//! The changes to the player that can be undone. Each takes a checkpoint first, and puts it in the history.

use crate::app::command::LabChange;
use crate::app::history::{Change, tool_noun};
use crate::app::playback::{Player, Request, Run, Setup, Twin, checkpoint, sync, wants_exact};
use crate::app::state::{AppState, UndoStep};
use crate::error::Result;
use crate::io::scene::{Scale, Scene};
use crate::io::snapshot::Action;
use crate::scene::lab::{Lab, PanelControl, Variant};

/// Makes a change that can be undone, and returns whether it worked. A failure is shown to the user.
///
/// A drag makes an edit or a change of settings on every frame, and those count as one change.
pub fn undoable(state: &mut AppState, change: Change, make: impl FnOnce(&mut Player) -> Result<()>) -> bool {
    let before = (state.dragged != Some(change)).then(|| checkpoint::take(&mut state.player));
    let made = make(&mut state.player);
    if state.player.report(made).is_none() {
        return false;
    }
    if let Some(checkpoint) = before {
        record(state, UndoStep { change, checkpoint, other: None });
    }
    state.dragged = matches!(change, Change::Edit | Change::Settings).then_some(change);
    true
}

pub fn record(state: &mut AppState, step: UndoStep) {
    if let Change::Restart(_) = step.change {
        state.tools.cancel_gesture();
        state.toast = None;
        if step.checkpoint.has_tool_uses() {
            state.notify("Undo brings back the timeline, with all that you did");
        }
    }
    state.history.record(step, |step| &step.checkpoint.memory);
}

/// Passes whatever the user has changed on the panel to the runs.
pub fn send_settings(state: &mut AppState) {
    let player = &mut state.player;
    player.runs.iter_mut().for_each(|run| run.follow_clock(&player.settings));
    if player.sent_settings != player.panel_settings() {
        undoable(state, Change::Settings, |_| Ok(()));
        sync::send_settings(&mut state.player);
    }
}

/// Begins the use of a tool. [`Player::act`] carries it on.
pub fn begin_action(state: &mut AppState, action: Action) {
    undoable(state, Change::Tool(tool_noun(&action).unwrap_or("action")), |_| Ok(()));
    state.player.act(action);
}

pub fn branch(state: &mut AppState) {
    undoable(state, Change::Branch, |_| Ok(()));
    state.player.request(Request::Branch);
    state.player.paused = false;
}

/// Plays on in an edited scene, under the panel's settings. Bodies that start as they did keep their state.
/// An edit that changes what a pre-roll does starts the scene again.
pub fn replace_scene(state: &mut AppState, mut scene: Scene) -> Result<()> {
    let player = &state.player;
    scene.description.lab = Lab { follow: scene.description.lab.follow.take(), ..player.scene.description.lab.clone() };
    let scale = player.settings.scale;
    let built = scene.scaled(scale)?.build_after(Some(&player.built))?;
    let script = |run: &Run| Ok(run.own_scene(&scene)?.scaled(scale)?.script());
    let scripts = player.runs.iter().map(script).collect::<Result<Vec<_>>>()?;
    undoable(state, Change::Edit, |player| {
        if player.is_at_start() || !scene.is_dressed_alike(&player.scene) {
            return player.start(Setup { scene, built, ..player.setup() });
        }
        for (run, script) in player.runs.iter_mut().zip(scripts) {
            run.request(Request::Act(Action::Edit(script.into())));
        }
        player.scene = scene;
        player.built = built;
        player.error = None;
        player.note_user_input();
        Ok(())
    });
    Ok(())
}

/// Goes back to the start, and keeps the settings as they now are.
pub fn reset(state: &mut AppState) {
    let has_blown_up = state.player.has_blown_up();
    restart(state, "reset", state.player.setup());
    state.player.paused &= !has_blown_up;
}

pub fn set_twin(state: &mut AppState, control: Option<PanelControl>) {
    let twin = control.map(|control| Twin::new(control, &state.player.settings));
    restart(state, "change of twin", Setup { twin, ..state.player.setup() });
    state.player.view.camera = None;
}

/// Neither a variant nor an exact solution can begin halfway, so asking for one starts the scene again.
pub fn change_lab(state: &mut AppState, change: LabChange) {
    let mut setup = state.player.setup();
    let lab = &mut setup.scene.description.lab;
    let had_exact = wants_exact(lab);
    let changes_variants = matches!(change, LabChange::ToggleIntegrator(_));
    match change {
        LabChange::Trail(seconds) => lab.trail = seconds,
        LabChange::Exact(is_on) => lab.exact = is_on,
        LabChange::TogglePlot(chart) => toggle(&mut lab.plots, chart, |other| *other == chart),
        LabChange::ToggleIntegrator(integrator) => {
            let variant = Variant { integrator: Some(integrator), ..Variant::default() };
            toggle(&mut lab.variant, variant, |other| other.integrator == Some(integrator) && other.set.is_empty());
        }
    }
    if changes_variants || (!had_exact && wants_exact(lab)) {
        state.player.view.camera.take_if(|_| changes_variants && setup.scene.description.camera.is_none());
        setup.twin.take_if(|_| changes_variants);
        restart(state, "change in the lab", setup);
    } else {
        state.player.scene = setup.scene;
    }
}

/// Removes the items that match, or adds `item` if none does.
fn toggle<T>(list: &mut Vec<T>, item: T, matches: impl Fn(&mut T) -> bool) {
    if list.extract_if(.., matches).count() == 0 {
        list.push(item);
    }
}

/// Starts again with other counts of particles or vertices.
pub fn rescale(state: &mut AppState, scale: Scale) -> Result<()> {
    let mut setup = state.player.setup();
    setup.built = setup.scene.scaled(scale)?.build()?;
    setup.settings.scale = scale;
    restart(state, "change of size", setup);
    Ok(())
}

fn restart(state: &mut AppState, noun: &'static str, setup: Setup) {
    undoable(state, Change::Restart(noun), |player| player.start(setup));
}
