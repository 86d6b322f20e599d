//! The side panel, from top to bottom.

use egui::{ProgressBar, RichText, Ui};

use super::widgets::{bar, readout, section};
use super::{benchmark, charts, controls, inspector, outline, warnings};
use crate::app::command::Command;
use crate::app::job::Status;
use crate::app::layout::Layout;
use crate::app::playback::{Player, SOLVER};
use crate::app::state::AppState;
use crate::app::theme;
use crate::scene::lab::PanelControl;
use crate::simulation::PassCost;
use crate::solver::BackendKind;
use crate::solver::plan::pass_label;
use crate::study::Comparison;
use crate::text::{counted, duration, grouped};

const PANEL_WIDTH: f32 = 350.0;
/// With less room than this, the panel scrolls sideways.
const NARROWEST_PANEL: f32 = 240.0;
/// The share of the panel's height that the inspector takes, under the rest.
const INSPECTOR_SHARE: f32 = 0.52;

const WORLD: &[PanelControl] = &[
    PanelControl::Count,
    PanelControl::Resolution,
    PanelControl::Gravity,
    PanelControl::Wind,
    PanelControl::Turbulence,
];
const CLOCK: &[PanelControl] = &[
    PanelControl::SlowMotion,
    PanelControl::Interpolate,
    PanelControl::DisplayRate,
    PanelControl::Jitter,
    PanelControl::VariableStep,
    PanelControl::StepCost,
    PanelControl::MaxSteps,
    PanelControl::Guard,
];
const LAB: &[PanelControl] =
    &[PanelControl::Integrators, PanelControl::Exact, PanelControl::Trail, PanelControl::SpeedLimit];

/// Shows the panel and the inspector. On a small screen the inspector takes the panel's place.
pub fn show(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let layout = Layout::of(ui.ctx());
    let is_inspector = layout.shows_docked_inspector(state);
    if !is_inspector && !layout.shows_panel(state) {
        return;
    }
    let room = ui.available_size();
    // In a narrow window the panel shrinks, so that it never covers the middle.
    let width = if layout.is_narrow { room.x } else { PANEL_WIDTH.min(room.x * 0.42) };
    let panel = match layout.is_narrow {
        true => egui::Panel::bottom("sheet").exact_size(room.y * 0.42),
        false => egui::Panel::left("panel").exact_size(width),
    };
    let frame = theme::panel(14, 12);
    let width = width.max(NARROWEST_PANEL) - frame.total_margin().sum().x - 2.0;
    panel.frame(frame).resizable(false).show(ui, |ui| {
        if is_inspector {
            return inspector::contents(ui, width, state, commands);
        }
        if state.selected().is_some() {
            let frame = egui::Frame::new().inner_margin(egui::Margin { top: 10, ..Default::default() });
            let inspector = egui::Panel::bottom("inspector").exact_size(INSPECTOR_SHARE * room.y).resizable(false);
            inspector.frame(frame).show(ui, |ui| inspector::contents(ui, width, state, commands));
        }
        egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            ui.set_width(width);
            sections(ui, state, commands);
        });
    });
}

fn sections(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let player = &state.player;
    heading(ui, player);
    warnings::show(ui, state, commands);

    // A lesson's own controls come first, and the rest start folded away.
    let id = player.scene.name();
    let lab = &player.scene.description.lab;
    let is_lesson = !lab.controls.is_empty();
    let rest = |ui: &mut Ui, all: &[PanelControl], commands: &mut Vec<Command>| {
        let rest = all.iter().filter(|control| !lab.controls.contains(control));
        rest.for_each(|&control| controls::show(ui, player, commands, control));
    };
    if is_lesson || !lab.r#try.is_empty() {
        section(ui, "Try this", id, true, |ui| {
            ui.label(&lab.r#try);
            ui.add_space(3.0);
            lab.controls.iter().for_each(|&control| controls::show(ui, player, commands, control));
        });
    }
    section(ui, "Integrator and timestep", id, !is_lesson, |ui| rest(ui, &SOLVER, commands));
    section(ui, "In the scene", id, !is_lesson, |ui| outline::show(ui, state, commands));
    section(ui, "Size, gravity and wind", id, false, |ui| rest(ui, WORLD, commands));
    section(ui, "Compare", id, false, |ui| {
        controls::twin(ui, player, commands);
        ui.add_space(3.0);
        lockstep(ui, state, commands);
    });
    section(ui, "Benchmark", id, false, |ui| benchmark::show(ui, &state.benchmark, commands));
    section(ui, "Frame timing", id, false, |ui| rest(ui, CLOCK, commands));
    section(ui, "Trails and plots", id, false, |ui| {
        rest(ui, LAB, commands);
        controls::plots(ui, player, commands);
    });
    section(ui, "Energy, J", id, false, |ui| charts::recent_energy(ui, player.leader()));
    section(ui, "Speed and size", id, false, |ui| statistics(ui, player));
    commands.push(Command::SetProfiling(false));
    section(ui, "Time by pass", id, false, |ui| passes(ui, player, commands));
}

fn passes(ui: &mut Ui, player: &Player, commands: &mut Vec<Command>) {
    commands.push(Command::SetProfiling(true));
    let Some((_, profile)) = &player.leader().step.profile else { return drop(ui.weak("Timed at the next step.")) };
    ui.spacing_mut().item_spacing.y = 2.0;
    for PassCost { name, seconds, .. } in &profile.0 {
        bar(ui, pass_label(name), seconds / profile.total(), &duration(*seconds));
    }
}

fn heading(ui: &mut Ui, player: &Player) {
    ui.heading(player.title());
    if !player.scene.description.about.is_empty() {
        ui.weak(&player.scene.description.about);
    }
}

fn statistics(ui: &mut Ui, player: &Player) {
    let session = &player.leader().session;
    let rates = &player.rates;
    let speed = match rates.speed {
        _ if player.paused => RichText::new("paused"),
        _ if player.end_held_for.is_some() => RichText::new("at the end, and about to repeat"),
        speed if rates.is_behind() => {
            RichText::new(format!("{speed:.2} × real time: falling behind")).color(theme::ACCENT)
        }
        speed => RichText::new(format!("{speed:.2} × real time")),
    };
    ui.spacing_mut().item_spacing.y = 3.0;
    readout(ui, "Time", format!("{:.2} s, step {}", session.time(), grouped(session.steps())));
    let count = session.model().live_count(&session.step_state) + player.leader().tears.new_vertices;
    readout(ui, "Count", counted(count as usize, "particle", "particles"));
    if let stride @ 2.. = player.leader().figures.stride {
        readout(ui, "Drawn", format!("one in {}", grouped(stride.into())));
    }
    readout(ui, "Speed", speed);
    readout(ui, "Substep", duration(session.step_state.h()));
    readout(ui, "Step time", duration(rates.step));
    readout(ui, "Frame time", duration(rates.frame));
    if session.adapter_name().is_none() {
        readout(ui, "Processor", session.backend.hardware());
    }
    readout(ui, "Adapter", &player.adapter_name);
}

/// The lockstep check of a backend against the reference.
fn lockstep(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let help =
        "As `muslin compare` does, from this moment: both take the same steps from the same state, and must agree.";
    let backend =
        Some(state.player.settings.backend).filter(|&kind| kind != BackendKind::Reference).unwrap_or(BackendKind::Gpu);
    match state.lockstep.as_ref().map(|(checked, job)| (checked.name(), job.status())) {
        Some((_, Status::Working(share))) => {
            ui.request_repaint_after_secs(0.1);
            let bar = |ui: &mut Ui| (ui.button("Stop").clicked(), ui.add(ProgressBar::new(share).show_percentage())).0;
            return commands.extend(ui.horizontal(bar).inner.then_some(Command::StopLockstep));
        }
        Some((name, Status::Done(outcome))) => {
            let passed = outcome.as_ref().is_ok_and(Comparison::passed);
            let text = outcome.as_ref().map_or_else(ToString::to_string, |comparison| format!("{name}: {comparison}"));
            ui.label(RichText::new(text).color(if passed { theme::SUCCESS } else { theme::ERROR }));
        }
        None => {}
    }
    if ui.button(format!("Check {} against the reference", backend.name())).on_hover_text(help).clicked() {
        commands.push(Command::StartLockstep(backend));
    }
}
