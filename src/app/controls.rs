//! Each of the panel's controls.

use egui::{RichText, Ui};

use super::annotations::order_and_cost;
use super::knobs::Knobs;
use super::player::Player;
use super::theme;
use super::twin::{DIFFERENCES, Twin};
use super::widgets::{amount, check, choice, count, figure, optional, row, settled_count, timestep, toggles, vector};
use crate::backend::BackendKind;
use crate::kernel::integrate::Integrator;
use crate::scene::file::{MOST_ITERATIONS, MOST_PARTICLES, MOST_STEPS_A_FRAME, MOST_SUBSTEPS, MOST_VERTICES};
use crate::scene::keys::Rule;
use crate::scene::lab::{Chart, Control, Variant};
use crate::scene::values::Named;
use crate::text::duration;

fn help(control: Control) -> &'static str {
    match control {
        Control::Backend => {
            "gpu runs WGSL shaders in f32, and cpu SIMD and threads. reference runs plain loops in f64. The state carries over."
        }
        Control::Particles => "The integrator that moves particles.",
        Control::Cloth => "The integrator that moves cloth and ropes.",
        Control::Dt => "The length of a step. Type 0.02, 1/50, 20 ms or 50 Hz.",
        Control::Substeps => {
            "Each step is cut into this many. More make cloth stiffer and springs safer, and cost more."
        }
        Control::Iterations => "Passes over the constraints in a substep. More substeps are usually the better buy.",
        Control::Gravity => "In m/s². Drag a number, or click it and type.",
        Control::Wind => "The air's velocity, in m/s. Drag a number, or click it and type.",
        Control::Turbulence => "The gusts, as a share of the wind's speed.",
        Control::SpeedLimit => "Caps every velocity before the particle moves, in m/s.",
        Control::MaxSteps => "The most steps that one frame may take. Time owed beyond that is dropped.",
        Control::Guard => "Whether max_steps is kept to. Without it, a slow frame makes the next one slower still.",
        Control::Interpolate => "Draws between the last two steps, and not just the last.",
        Control::DisplayRate => "Simulates a display of so many frames a second.",
        Control::Jitter => "Makes each frame longer or shorter by up to this share.",
        Control::VariableStep => "Takes one step a frame, of the frame's own length.",
        Control::StepCost => "Adds this to the next frame's length for every step taken, as a slow simulation would.",
        Control::SlowMotion => "Plays so many times slower. The steps are the same.",
        Control::Integrators => "Runs the scene under each of these at once, from the start.",
        Control::Count => "The particles in blocks, scatters and emitters. It starts the scene again.",
        Control::Resolution => "The vertices along the longest side of a grid of cloth. It starts the scene again.",
        Control::Trail => "The seconds of path to draw behind each particle, or behind one where there are many.",
        Control::Exact => "Draws a faint, high-accuracy solution underneath. It starts the scene again.",
    }
}

pub fn show(ui: &mut Ui, player: &mut Player, control: Control) {
    // Where every variant has its own value, the panel's would change nothing.
    if player.entries.iter().all(|entry| entry.fixed.contains(&control)) {
        return;
    }
    let name = control.word();
    match control {
        Control::Integrators => return integrators(ui, player),
        Control::Wind | Control::Turbulence if player.model.air.is_none() => return,
        Control::Count | Control::Resolution => return size(ui, player, control),
        _ => {}
    }
    let mut lab = player.scene.file.lab.clone();
    row(ui, name, help(control), |ui| match control {
        Control::Trail => amount(ui, &mut lab.trail, 0.0..=30.0, Rule::NonNegative, 1.0, " s"),
        Control::Exact => check(ui, &mut lab.exact),
        _ => knob(ui, name, &mut player.knobs, control),
    });
    player.set_lab(lab);
    match control {
        Control::Dt => stable_step(ui, player),
        Control::Exact if player.lacks_exact() => {
            drop(ui.small("This scene is too heavy to solve exactly as it runs."))
        }
        _ => {}
    }
}

fn knob(
    ui: &mut Ui,
    name: &str,
    Knobs { backend, settings, timing, max_steps, .. }: &mut Knobs,
    control: Control,
) -> egui::Response {
    match control {
        Control::Backend => choice(ui, name, backend, &BackendKind::CONCRETE, BackendKind::name),
        Control::Particles => integrator(ui, name, &mut settings.particle_integrator),
        Control::Cloth => integrator(ui, name, &mut settings.cloth_integrator),
        Control::Dt => timestep(ui, &mut settings.dt),
        Control::Substeps => count(ui, &mut settings.substeps, 1..=200, MOST_SUBSTEPS),
        Control::Iterations => count(ui, &mut settings.iterations, 1..=20, MOST_ITERATIONS),
        Control::Gravity => vector(ui, &mut settings.gravity),
        Control::Wind => vector(ui, &mut settings.wind),
        Control::Turbulence => amount(ui, &mut settings.turbulence, 0.0..=1.0, Rule::NonNegative, 100.0, " %"),
        Control::SpeedLimit => optional(ui, &mut settings.speed_limit, 5.0, 0.1..=1000.0, " m/s"),
        Control::MaxSteps => count(ui, max_steps, 1..=50, MOST_STEPS_A_FRAME),
        Control::Guard => check(ui, &mut timing.guard),
        Control::Interpolate => check(ui, &mut timing.interpolate),
        Control::DisplayRate => optional(ui, &mut timing.display_rate, 144.0, 5.0..=360.0, " Hz"),
        Control::Jitter => amount(ui, &mut timing.jitter, 0.0..=1.0, Rule::Fraction, 100.0, " %"),
        Control::VariableStep => check(ui, &mut timing.variable_step),
        Control::StepCost => amount(ui, &mut timing.step_cost, 0.0..=0.04, Rule::NonNegative, 1e3, " ms"),
        Control::SlowMotion => amount(ui, &mut timing.slow_motion, 1.0..=100.0, Rule::Positive, 1.0, " ×"),
        Control::Trail | Control::Exact | Control::Integrators | Control::Count | Control::Resolution => {
            unreachable!("{control:?} is no knob")
        }
    }
}

fn size(ui: &mut Ui, player: &mut Player, control: Control) {
    let mut scale = player.knobs.scale;
    let (as_written, factor, power, usual, most) = match control {
        Control::Count => {
            (player.scene.generated_particles(), &mut scale.particles, 1.0, 100..=20_000_000, MOST_PARTICLES)
        }
        _ => (
            player.scene.grids().flatten().max().unwrap_or(0).into(),
            &mut scale.cloth,
            2.0,
            4..=512,
            MOST_VERTICES.isqrt(),
        ),
    };
    if as_written < 1.0 {
        return;
    }
    let (now, mut chosen) = ((as_written * factor.powf(1.0 / power)).round() as u32, None);
    row(ui, control.word(), help(control), |ui| settled_count(ui, now, usual, most, &mut chosen));
    if let Some(chosen) = chosen {
        *factor = (f64::from(chosen) / as_written).powf(power);
        player.rescale(scale);
    }
}

fn integrator(ui: &mut Ui, name: &str, value: &mut Integrator) -> egui::Response {
    choice(ui, name, value, &Integrator::ALL, Integrator::name).on_hover_text(order_and_cost(*value))
}

/// The largest dt at which the springs are stable with these substeps, for each limit among the integrators in use.
fn stable_step(ui: &mut Ui, player: &Player) {
    let mut limits: Vec<(Option<f64>, bool, Vec<&str>)> = Vec::new();
    for entry in player.entries.iter().filter(|entry| !entry.fixed.contains(&Control::Dt)) {
        let (Some(omega), settings) = (entry.fastest_spring, entry.knobs.settings) else { continue };
        for integrator in entry.simulation.model().pool.integrators(&settings) {
            let limit = integrator.stability_limit().map(|limit| limit / omega * f64::from(settings.substeps));
            let name = integrator.name();
            match limits.iter_mut().find(|known| known.0 == limit) {
                Some(known) => known.2.extend((!known.2.contains(&name)).then_some(name)),
                None => limits.push((limit, limit.is_some_and(|limit| settings.dt < limit), vec![name])),
            }
        }
    }
    for (nth, (limit, holds, names)) in limits.into_iter().enumerate() {
        let text = format!("{}: {}", limit.map_or("none".into(), duration), names.join(", "));
        figure(
            ui,
            if nth == 0 { "stable up to" } else { "" },
            RichText::new(text).small().color(if holds { theme::FAINT } else { theme::TROUBLE }),
        );
    }
}

fn integrators(ui: &mut Ui, player: &mut Player) {
    let mut lab = player.scene.file.lab.clone();
    let variants = &mut lab.variant;
    let is_plain = |variant: &Variant, integrator| variant.integrator == Some(integrator) && variant.set.is_empty();
    let buttons = Integrator::ALL.map(|each| {
        (
            each,
            each.name(),
            variants.iter().any(|variant| is_plain(variant, each)).then(|| theme::paint(theme::of_integrator(each))),
            order_and_cost(each),
        )
    });
    if let Some(clicked) = toggles(ui, "side by side", help(Control::Integrators), buttons) {
        if variants.extract_if(.., |variant| is_plain(variant, clicked)).count() == 0 {
            variants.push(Variant { integrator: Some(clicked), ..Variant::default() });
        }
        player.set_lab(lab);
    }
}

pub fn plots(ui: &mut Ui, player: &mut Player) {
    let mut lab = player.scene.file.lab.clone();
    let buttons = Chart::choices()
        .into_iter()
        .map(|(name, chart)| (chart, name, lab.plots.contains(&chart).then_some(theme::ACCENT), String::new()));
    if let Some(clicked) = toggles(ui, "plots", "Shown under the stage. `error` starts the scene again.", buttons) {
        let plots = &mut lab.plots;
        if plots.extract_if(.., |chart| *chart == clicked).count() == 0 {
            plots.push(clicked);
        }
        player.set_lab(lab);
    }
}

pub fn twin(ui: &mut Ui, player: &mut Player) {
    let before = player.twin.as_ref().map(|twin| twin.control);
    let mut chosen = before;
    let name = |control: Option<Control>| control.map_or("no twin", Control::word);
    let help = "Runs a twin beside the scene, with your hands in both and this one setting its own. It starts the scene again.";
    row(ui, "twin differs in", help, |ui| choice(ui, "twin", &mut chosen, &DIFFERENCES, name));
    if chosen != before {
        player.set_twin(chosen.map(|control| Twin::new(control, &player.knobs)));
    }
    if let Some(Twin { control, knobs, .. }) = &mut player.twin {
        let name = format!("its {}", control.word());
        row(ui, &name, "The value on the right.", |ui| knob(ui, &name, knobs, *control));
    }
}
