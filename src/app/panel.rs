//! The panel, from top to bottom.

use egui::{Button, RichText, Ui};

use super::player::Player;
use super::widgets::{bar, figure, row, section};
use super::{charts, controls, theme};
use crate::scene::lab::Control;
use crate::scene::{BUILT_IN, Scene};
use crate::text::{counted, duration, grouped};

const SOLVER: &[Control] = &[
    Control::Backend,
    Control::Count,
    Control::Resolution,
    Control::Particles,
    Control::Cloth,
    Control::Dt,
    Control::Substeps,
    Control::Iterations,
    Control::MaxSteps,
    Control::Gravity,
    Control::Wind,
    Control::Turbulence,
];
const CLOCK: &[Control] = &[
    Control::SlowMotion,
    Control::Interpolate,
    Control::DisplayRate,
    Control::Jitter,
    Control::VariableStep,
    Control::StepCost,
    Control::Guard,
];
const LAB: &[Control] = &[Control::Integrators, Control::Exact, Control::Trail, Control::SpeedLimit];

pub fn show(ui: &mut Ui, player: &mut Player) {
    scene(ui, player);
    ui.add_space(4.0);
    transport(ui, player);

    // A lesson's own controls come first, and the rest start folded away.
    let (id, lab) = (player.scene.name().to_owned(), player.scene.file.lab.clone());
    let is_lesson = !lab.controls.is_empty();
    let rest = |ui: &mut Ui, player: &mut Player, all: &[Control]| {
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
    section(ui, "Solver", &id, !is_lesson, |ui| rest(ui, player, SOLVER));
    section(ui, "Clock", &id, false, |ui| rest(ui, player, CLOCK));
    section(ui, "Lab", &id, false, |ui| {
        rest(ui, player, LAB);
        controls::plots(ui, player);
    });
    section(ui, "Energy, J", &id, !is_lesson, |ui| charts::energy(ui, player.leader()));
    section(ui, "Running", &id, true, |ui| figures(ui, player));
    player.entries.iter_mut().for_each(|entry| entry.step.wants_profile = false);
    section(ui, "Time by pass", &id, false, |ui| passes(ui, player));
}

fn passes(ui: &mut Ui, player: &mut Player) {
    player.entries.iter_mut().for_each(|entry| entry.step.wants_profile = true);
    let Some((_, profile)) = &player.leader().step.profile else { return drop(ui.weak("Timed at the next step.")) };
    ui.spacing_mut().item_spacing.y = 2.0;
    profile.0.iter().for_each(|(name, seconds)| bar(ui, name, seconds / profile.total(), &duration(*seconds)));
}

fn scene(ui: &mut Ui, player: &mut Player) {
    ui.heading(player.title());
    if !player.scene.file.about.is_empty() {
        ui.weak(&player.scene.file.about);
    }
    for warning in player.model.warnings.iter().chain(&player.leader().torn.1) {
        ui.label(RichText::new(warning).small().color(theme::ACCENT));
    }
    ui.add_space(4.0);
    row(ui, "scene", "The built-in scenes. `muslin scenes NAME` prints one, to start your own from.", |ui| {
        let (current, launched) = (player.scene.name().to_owned(), player.launched_with.clone());
        let list = |ui: &mut Ui| {
            let is_own = BUILT_IN.iter().all(|(name, _)| *name != launched.name());
            if is_own && ui.selectable_label(current == launched.name(), launched.name()).clicked() {
                player.open(Ok(launched));
            }
            ui.spacing_mut().item_spacing.y = 1.0;
            for &(name, text) in BUILT_IN {
                if name == crate::scene::FIRST_LESSON {
                    ui.separator();
                    ui.label(RichText::new("LESSONS").small().color(theme::ACCENT));
                }
                if ui.selectable_label(current == name, name).clicked() {
                    player.open(Scene::named(name, text, &[]));
                }
            }
        };
        egui::ComboBox::from_id_salt("scene").truncate().selected_text(&current).show_ui(ui, list).response
    });
}

fn transport(ui: &mut Ui, player: &mut Player) {
    let can_run = !player.has_blown_up();
    ui.columns(3, |columns| {
        let mut button = |column: usize, text: &str, enabled: bool, help: &str| {
            let add = |ui: &mut Ui| {
                ui.add_enabled(
                    enabled,
                    Button::new(text).selected(text == "Play" && enabled).min_size([0.0, 26.0].into()),
                )
            };
            columns[column].vertical_centered_justified(add).inner.on_hover_text(help).clicked()
        };
        player.paused ^= button(0, if player.paused { "Play" } else { "Pause" }, can_run, "Space");
        if button(1, "Step", can_run, "Take one step (full stop)") {
            player.single_step();
        }
        if button(2, "Reset", true, "Back to the start, keeping these settings (R)") {
            player.reset();
        }
    });
}

fn figures(ui: &mut Ui, player: &Player) {
    let (simulation, rates) = (&player.leader().simulation, &player.rates);
    let speed = match rates.speed {
        _ if player.paused => RichText::new("paused"),
        _ if player.held.is_some() => RichText::new("at the end; it will start again"),
        speed if rates.dropping > 0.05 => {
            RichText::new(format!("{speed:.2} × real time: falling behind")).color(theme::ACCENT)
        }
        speed => RichText::new(format!("{speed:.2} × real time")),
    };
    ui.spacing_mut().item_spacing.y = 3.0;
    figure(ui, "time", format!("{:.2} s, step {}", simulation.time(), grouped(simulation.steps())));
    let count = simulation.model().live_count(simulation.time()) + player.leader().torn.0;
    figure(ui, "count", counted(count as usize, "particle", "particles"));
    if let stride @ 2.. = player.leader().figures.stride {
        figure(ui, "drawn", format!("one in {}", grouped(stride.into())));
    }
    figure(ui, "speed", speed);
    figure(ui, "substep", duration(simulation.moment.settings.h()));
    figure(ui, "step time", duration(rates.step));
    figure(ui, "frame time", duration(rates.frame));
    if simulation.adapter_name().is_none() {
        figure(ui, "processor", simulation.backend.hardware());
    }
    figure(ui, "adapter", &player.adapter_name);
}
