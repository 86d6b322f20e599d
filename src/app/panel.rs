//! The panel, from top to bottom.

use egui::{RichText, Ui};

use super::building::outline;
use super::player::Player;
use super::sandbox::Sandbox;
use super::widgets::{bar, figure, section};
use super::{charts, check, controls, theme};
use crate::scene::lab::PanelControl;
use crate::solver::plan::pass_label;
use crate::text::{counted, duration, grouped};

const SOLVER: &[PanelControl] = &[
    PanelControl::Backend,
    PanelControl::Particles,
    PanelControl::Cloth,
    PanelControl::Dt,
    PanelControl::Substeps,
    PanelControl::Iterations,
];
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

pub fn show(ui: &mut Ui, sandbox: &mut Sandbox) {
    let player = &mut sandbox.player;
    heading(ui, player);

    // A lesson's own controls come first, and the rest start folded away.
    let id = player.scene.name().to_owned();
    let lab = player.scene.file.lab.clone();
    let is_lesson = !lab.controls.is_empty();
    let rest = |ui: &mut Ui, player: &mut Player, all: &[PanelControl]| {
        all.iter()
            .filter(|control| !lab.controls.contains(control))
            .for_each(|&control| controls::show(ui, player, control));
    };
    if is_lesson || !lab.r#try.is_empty() {
        section(ui, "Try this", &id, true, |ui| {
            ui.label(&lab.r#try);
            ui.add_space(3.0);
            lab.controls.iter().for_each(|&control| controls::show(ui, player, control));
        });
    }
    section(ui, "In the scene", &id, !is_lesson, |ui| outline::show(ui, sandbox));
    let player = &mut sandbox.player;
    section(ui, "Solver", &id, !is_lesson, |ui| rest(ui, player, SOLVER));
    section(ui, "Size, gravity and wind", &id, false, |ui| rest(ui, player, WORLD));
    section(ui, "Compare", &id, false, |ui| {
        controls::twin(ui, player);
        ui.add_space(3.0);
        check::show(ui, player, &mut sandbox.lockstep);
    });
    section(ui, "Clock", &id, false, |ui| rest(ui, player, CLOCK));
    section(ui, "Lab", &id, false, |ui| {
        rest(ui, player, LAB);
        controls::plots(ui, player);
    });
    section(ui, "Energy, J", &id, false, |ui| charts::energy(ui, player.leader()));
    section(ui, "Running", &id, false, |ui| figures(ui, player));
    player.entries.iter_mut().for_each(|entry| entry.step.wants_profile = false);
    section(ui, "Time by pass", &id, false, |ui| passes(ui, player));
}

fn passes(ui: &mut Ui, player: &mut Player) {
    player.entries.iter_mut().for_each(|entry| entry.step.wants_profile = true);
    let Some((_, profile)) = &player.leader().step.profile else { return drop(ui.weak("Timed at the next step.")) };
    ui.spacing_mut().item_spacing.y = 2.0;
    profile
        .0
        .iter()
        .for_each(|(name, seconds)| bar(ui, pass_label(name), seconds / profile.total(), &duration(*seconds)));
}

fn heading(ui: &mut Ui, player: &Player) {
    ui.heading(player.title());
    if !player.scene.file.about.is_empty() {
        ui.weak(&player.scene.file.about);
    }
    let leader = player.leader();
    for warning in player.model.warnings.iter().chain(&leader.troubles).chain(&leader.timeline.strayed) {
        ui.label(RichText::new(warning).small().color(theme::ACCENT));
    }
}

fn figures(ui: &mut Ui, player: &Player) {
    let simulation = &player.leader().simulation;
    let rates = &player.rates;
    let speed = match rates.speed {
        _ if player.paused => RichText::new("paused"),
        _ if player.held.is_some() => RichText::new("at the end; it will start again"),
        speed if rates.is_behind() => {
            RichText::new(format!("{speed:.2} × real time: falling behind")).color(theme::ACCENT)
        }
        speed => RichText::new(format!("{speed:.2} × real time")),
    };
    ui.spacing_mut().item_spacing.y = 3.0;
    figure(ui, "time", format!("{:.2} s, step {}", simulation.time(), grouped(simulation.steps())));
    let count = simulation.model().live_count(&simulation.step_state) + player.leader().torn_vertices;
    figure(ui, "count", counted(count as usize, "particle", "particles"));
    if let stride @ 2.. = player.leader().figures.stride {
        figure(ui, "drawn", format!("one in {}", grouped(stride.into())));
    }
    figure(ui, "speed", speed);
    figure(ui, "substep", duration(simulation.step_state.settings.h()));
    figure(ui, "step time", duration(rates.step));
    figure(ui, "frame time", duration(rates.frame));
    if simulation.adapter_name().is_none() {
        figure(ui, "processor", simulation.backend.hardware());
    }
    figure(ui, "adapter", &player.adapter_name);
}
