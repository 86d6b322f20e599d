//! Each of the panel's controls.

use egui::{RichText, Ui};

use super::annotations::order_and_cost;
use super::knobs::Knobs;
use super::player::Player;
use super::theme;
use super::twin::{DIFFERENCES, Twin};
use super::widgets::{amount, check, choice, count, figure, optional, row, settled_count, timestep, toggles, vector};
use crate::scene::Integrator;
use crate::scene::description::{MOST_ITERATIONS, MOST_PARTICLES, MOST_STEPS_A_FRAME, MOST_SUBSTEPS, MOST_VERTICES};
use crate::scene::keys::Rule;
use crate::scene::lab::{Chart, PanelControl, Variant};
use crate::scene::values::Named;
use crate::solver::BackendKind;
use crate::text::duration;

fn help(control: PanelControl) -> &'static str {
    match control {
        PanelControl::Backend => {
            "gpu runs WGSL shaders in f32, and cpu SIMD and threads. reference runs plain loops in f64. The state carries over."
        }
        PanelControl::Particles => "The integrator that moves particles.",
        PanelControl::Cloth => "The integrator that moves cloth and ropes.",
        PanelControl::Dt => "The length of a step. Type 0.02, 1/50, 20 ms or 50 Hz.",
        PanelControl::Substeps => {
            "Each step is cut into this many. More make cloth stiffer and springs safer, and cost more."
        }
        PanelControl::Iterations => {
            "Passes over the constraints in a substep. More substeps are usually the better buy."
        }
        PanelControl::Gravity => "In m/s². Drag a number, or click it and type.",
        PanelControl::Wind => "The air's velocity, in m/s. Drag a number, or click it and type.",
        PanelControl::Turbulence => "The gusts, as a share of the wind's speed.",
        PanelControl::SpeedLimit => "Caps every velocity before the particle moves, in m/s.",
        PanelControl::MaxSteps => "The most steps that one frame may take. Time owed beyond that is dropped.",
        PanelControl::Guard => {
            "Whether max_steps is kept to. Without it, a slow frame makes the next one slower still."
        }
        PanelControl::Interpolate => "Draws between the last two steps, and not just the last.",
        PanelControl::DisplayRate => "Simulates a display of so many frames a second.",
        PanelControl::Jitter => "Makes each frame longer or shorter by up to this share.",
        PanelControl::VariableStep => "Takes one step a frame, of the frame's own length.",
        PanelControl::StepCost => {
            "Adds this to the next frame's length for every step taken, as a slow simulation would."
        }
        PanelControl::SlowMotion => "Plays so many times slower. The steps are the same.",
        PanelControl::Integrators => "Runs the scene under each of these at once, from the start.",
        PanelControl::Count => "The particles in blocks, scatters and emitters. It starts the scene again.",
        PanelControl::Resolution => {
            "The vertices along the longest side of a grid of cloth. It starts the scene again."
        }
        PanelControl::Trail => "The seconds of path to draw behind each particle, or behind one where there are many.",
        PanelControl::Exact => "Draws a faint, high-accuracy solution underneath. It starts the scene again.",
    }
}

pub fn show(ui: &mut Ui, player: &mut Player, control: PanelControl) {
    // Where every variant has its own value, the panel's would change nothing.
    if player.entries.iter().all(|entry| entry.fixed.contains(&control)) {
        return;
    }
    let name = control.word();
    match control {
        PanelControl::Integrators => return integrators(ui, player),
        PanelControl::Wind | PanelControl::Turbulence if player.model.air.is_none() => return,
        PanelControl::Count | PanelControl::Resolution => return size(ui, player, control),
        _ => {}
    }
    let mut lab = player.scene.file.lab.clone();
    row(ui, name, help(control), |ui| match control {
        PanelControl::Trail => amount(ui, &mut lab.trail, 0.0..=30.0, Rule::NonNegative, 1.0, " s"),
        PanelControl::Exact => check(ui, &mut lab.exact),
        _ => knob(ui, name, &mut player.knobs, control),
    });
    player.set_lab(lab);
    match control {
        PanelControl::Dt => stable_step(ui, player),
        PanelControl::Exact if player.lacks_exact() => {
            drop(ui.small("This scene is too heavy to solve exactly as it runs."))
        }
        _ => {}
    }
}

fn knob(
    ui: &mut Ui,
    name: &str,
    Knobs { backend, settings, timing, max_steps, .. }: &mut Knobs,
    control: PanelControl,
) -> egui::Response {
    match control {
        PanelControl::Backend => choice(ui, name, backend, &BackendKind::CONCRETE, BackendKind::name),
        PanelControl::Particles => integrator(ui, name, &mut settings.particle_integrator),
        PanelControl::Cloth => integrator(ui, name, &mut settings.cloth_integrator),
        PanelControl::Dt => timestep(ui, &mut settings.dt),
        PanelControl::Substeps => count(ui, &mut settings.substeps, 1..=200, MOST_SUBSTEPS),
        PanelControl::Iterations => count(ui, &mut settings.iterations, 1..=20, MOST_ITERATIONS),
        PanelControl::Gravity => vector(ui, &mut settings.gravity),
        PanelControl::Wind => vector(ui, &mut settings.wind),
        PanelControl::Turbulence => amount(ui, &mut settings.turbulence, 0.0..=1.0, Rule::NonNegative, 100.0, " %"),
        PanelControl::SpeedLimit => optional(ui, &mut settings.speed_limit, 5.0, 0.1..=1000.0, " m/s"),
        PanelControl::MaxSteps => count(ui, max_steps, 1..=50, MOST_STEPS_A_FRAME),
        PanelControl::Guard => check(ui, &mut timing.guard),
        PanelControl::Interpolate => check(ui, &mut timing.interpolate),
        PanelControl::DisplayRate => optional(ui, &mut timing.display_rate, 144.0, 5.0..=360.0, " Hz"),
        PanelControl::Jitter => amount(ui, &mut timing.jitter, 0.0..=1.0, Rule::Fraction, 100.0, " %"),
        PanelControl::VariableStep => check(ui, &mut timing.variable_step),
        PanelControl::StepCost => amount(ui, &mut timing.step_cost, 0.0..=0.04, Rule::NonNegative, 1e3, " ms"),
        PanelControl::SlowMotion => amount(ui, &mut timing.slow_motion, 1.0..=100.0, Rule::Positive, 1.0, " ×"),
        PanelControl::Trail
        | PanelControl::Exact
        | PanelControl::Integrators
        | PanelControl::Count
        | PanelControl::Resolution => {
            unreachable!("{control:?} is no knob")
        }
    }
}

fn size(ui: &mut Ui, player: &mut Player, control: PanelControl) {
    let mut scale = player.knobs.scale;
    let (as_written, factor, power, usual, most) = match control {
        PanelControl::Count => {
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
    let now = (as_written * factor.powf(1.0 / power)).round() as u32;
    let mut chosen = None;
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
    for entry in player.entries.iter().filter(|entry| !entry.fixed.contains(&PanelControl::Dt)) {
        let (Some(omega), settings) = (entry.fastest_spring, entry.knobs.settings) else { continue };
        for integrator in entry.simulation.model().coupled.integrators(&settings) {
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
    if let Some(clicked) = toggles(ui, "side by side", help(PanelControl::Integrators), buttons) {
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
    let name = |control: Option<PanelControl>| control.map_or("no twin", PanelControl::word);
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
