//! The panel, from top to bottom.

use egui::{Button, RichText, Ui};

use super::player::Player;
use super::widgets::{choice, count, figure, heading, row, timestep, vector};
use super::{graph, theme};
use crate::backend::BackendKind;
use crate::kernel::integrate::Integrator;
use crate::scene::file::{MOST_ITERATIONS, MOST_STEPS_A_FRAME, MOST_SUBSTEPS};
use crate::scene::{BUILT_IN, Scene};
use crate::text::{duration, grouped};

pub fn show(ui: &mut Ui, player: &mut Player) {
    scene(ui, player);
    ui.add_space(4.0);
    transport(ui, player);
    heading(ui, "Solver");
    solver(ui, player);
    heading(ui, "Energy, J");
    graph::energy(ui, &player.entries[0]);
    heading(ui, "Running");
    figures(ui, player);
}

fn scene(ui: &mut Ui, player: &mut Player) {
    ui.heading(player.title());
    if !player.scene.file.about.is_empty() {
        ui.weak(&player.scene.file.about);
    }
    for warning in &player.model().warnings {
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
            for &(name, text) in BUILT_IN {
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

fn solver(ui: &mut Ui, player: &mut Player) {
    let settings = &mut player.settings;
    row(
        ui,
        "backend",
        "gpu runs WGSL shaders in f32. reference runs plain loops in f64. The state carries over.",
        |ui| choice(ui, "backend", &mut player.backend, &BackendKind::CONCRETE, BackendKind::name),
    );
    row(ui, "particles", "The integrator that moves particles.", |ui| {
        choice(ui, "particles", &mut settings.particle_integrator, &Integrator::ALL, Integrator::name)
    });
    row(ui, "cloth", "The integrator that moves cloth.", |ui| {
        choice(ui, "cloth", &mut settings.cloth_integrator, &Integrator::ALL, Integrator::name)
    });
    row(ui, "dt", "The length of a step. Type 0.02, 1/50, 20 ms or 50 Hz.", |ui| timestep(ui, &mut settings.dt));
    row(ui, "substeps", "Each step is cut into this many. More make cloth stiffer, and cost more.", |ui| {
        count(ui, &mut settings.substeps, 1..=200, MOST_SUBSTEPS)
    });
    row(
        ui,
        "iterations",
        "Passes over the constraints in a substep. More substeps are usually the better buy.",
        |ui| count(ui, &mut settings.iterations, 1..=20, MOST_ITERATIONS),
    );
    row(ui, "max_steps", "The most steps that one frame may take. Time owed beyond that is dropped.", |ui| {
        count(ui, &mut player.clock.max_steps, 1..=50, MOST_STEPS_A_FRAME)
    });
    row(ui, "gravity", "In m/s². Drag a number, or click it and type.", |ui| vector(ui, &mut settings.gravity));
}

fn figures(ui: &mut Ui, player: &Player) {
    let (simulation, rates) = (&player.entries[0].simulation, &player.rates);
    let speed = match rates.speed {
        _ if player.paused => RichText::new("paused"),
        speed @ ..0.9 => RichText::new(format!("{speed:.2} × real time: cannot keep up")).color(theme::ACCENT),
        speed => RichText::new(format!("{speed:.2} × real time")),
    };
    ui.spacing_mut().item_spacing.y = 3.0;
    figure(ui, "time", format!("{:.2} s, step {}", simulation.time(), grouped(simulation.steps())));
    figure(ui, "count", format!("{} particles", grouped(simulation.model().live_count(simulation.time()))));
    figure(ui, "speed", speed);
    figure(ui, "substep", duration(player.settings.h()));
    figure(ui, "step time", duration(rates.step));
    figure(ui, "frame time", duration(rates.frame));
    figure(ui, "adapter", &player.adapter_name);
}
