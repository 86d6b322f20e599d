//! The panel's controls, one row for each setting.

use crate::scene::Substeps;
use crate::simulation::Simulation;
use egui::{RichText, Ui};

use super::annotations::order_and_cost;
use super::widgets::{
    amount, check, choice, count, count_on_release, optional, readout, row, timestep, toggles, vector,
};
use crate::app::command::{Command, LabChange};
use crate::app::playback::{Player, Run, RunSettings, SOLVER, Twin, label};
use crate::app::theme;
use crate::scene::Integrator;
use crate::scene::description::{MOST_ITERATIONS, MOST_PARTICLES, MOST_STEPS_A_FRAME, MOST_SUBSTEPS, MOST_VERTICES};
use crate::scene::keys::Rule;
use crate::scene::lab::{Chart, Lab, PanelControl};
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
            "Passes over the constraints in a substep. More substeps usually help more, for the same cost."
        }
        PanelControl::Gravity => "In m/s². Drag a number, or click it and type.",
        PanelControl::Wind => "The air's velocity, in m/s. Drag a number, or click it and type.",
        PanelControl::Turbulence => "The gusts, as a share of the wind's speed.",
        PanelControl::SpeedLimit => "Caps every velocity before the particle moves, in m/s.",
        PanelControl::MaxSteps => "The most steps that one frame may take. Any time beyond that is dropped.",
        PanelControl::Guard => {
            "Drops the time that is left after the most steps. Without it, a slow frame makes the next one slower still."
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

pub fn show(ui: &mut Ui, player: &Player, commands: &mut Vec<Command>, control: PanelControl) {
    // Where every variant has its own value, the panel's would change nothing.
    if player.runs.iter().all(|run| run.fixed.contains(&control)) {
        return;
    }
    let name = label(control);
    match control {
        PanelControl::Integrators => return integrators(ui, player, commands),
        PanelControl::Wind | PanelControl::Turbulence if player.built.air.is_none() => return,
        PanelControl::Count | PanelControl::Resolution => return size(ui, player, commands, control),
        _ => {}
    }
    let lab = &player.scene.description.lab;
    let Lab { mut trail, mut exact, .. } = *lab;
    let mut settings = player.settings.clone();
    let main = player.runs.iter().find(|run| !run.fixed.contains(&control)).expect("some run takes the control");
    row(ui, name, help(control), |ui| match control {
        PanelControl::Trail => amount(ui, &mut trail, 0.0..=30.0, Rule::NonNegative, 1.0, " s"),
        PanelControl::Exact => check(ui, &mut exact),

        _ => setting(ui, name, &mut settings, control, main),
    });
    commands.extend((trail != lab.trail).then_some(Command::ChangeLab(LabChange::Trail(trail))));
    commands.extend((exact != lab.exact).then_some(Command::ChangeLab(LabChange::Exact(exact))));
    commands.extend((settings != player.settings).then_some(Command::SetControl(control, settings)));
    if control == PanelControl::Dt {
        stable_step(ui, player);
    } else if control == PanelControl::Substeps {
        automatic_substeps(ui, &main.session, player, commands);
    } else if control == PanelControl::Exact && player.lacks_exact() {
        ui.small("This scene is too heavy to solve exactly as it runs.");
    }
}

fn setting(ui: &mut Ui, name: &str, settings: &mut RunSettings, control: PanelControl, run: &Run) -> egui::Response {
    let RunSettings { backend, solver, timing, max_steps, .. } = settings;
    match control {
        PanelControl::Backend => choice(ui, name, backend, &BackendKind::CONCRETE, BackendKind::name),
        PanelControl::Particles => integrator(ui, name, &mut solver.particle_integrator),
        PanelControl::Cloth => integrator(ui, name, &mut solver.cloth_integrator),
        PanelControl::Dt => timestep(ui, &mut solver.dt, longest_step(run)),
        PanelControl::Substeps => substeps(ui, &mut solver.substeps, run.session.substeps()),
        PanelControl::Iterations => count(ui, &mut solver.iterations, 1..=20, MOST_ITERATIONS),
        PanelControl::Gravity => vector(ui, &mut solver.gravity),
        PanelControl::Wind => vector(ui, &mut solver.wind),
        PanelControl::Turbulence => amount(ui, &mut solver.turbulence, 0.0..=1.0, Rule::NonNegative, 100.0, " %"),
        PanelControl::SpeedLimit => optional(ui, &mut solver.speed_limit, 5.0, 0.1..=1000.0, " m/s"),
        PanelControl::MaxSteps => count(ui, max_steps, 1..=50, MOST_STEPS_A_FRAME),
        PanelControl::Guard => check(ui, &mut timing.guard),
        PanelControl::Interpolate => check(ui, &mut timing.interpolate),
        PanelControl::DisplayRate => optional(ui, &mut timing.display_rate, 144.0, 5.0..=360.0, " Hz"),
        PanelControl::Jitter => amount(ui, &mut timing.jitter, 0.0..=1.0, Rule::Fraction, 100.0, " %"),
        PanelControl::VariableStep => check(ui, &mut timing.variable_step),
        PanelControl::StepCost => amount(ui, &mut timing.step_cost, 0.0..=0.04, Rule::NonNegative, 1e3, " ms"),
        PanelControl::SlowMotion => amount(ui, &mut timing.slow_motion, 1.0..=100.0, Rule::Positive, 1.0, " ×"),
        _ => unreachable!("{control:?} is not one of the settings"),
    }
}

/// Shows the number of substeps in use. Changing it switches off the automatic choice.
fn substeps(ui: &mut Ui, substeps: &mut Substeps, in_use: u32) -> egui::Response {
    let shown = if let Substeps::Fixed(count) = *substeps { count } else { in_use };
    let mut chosen = shown;
    let response = count(ui, &mut chosen, 1..=200, MOST_SUBSTEPS);
    if chosen != shown {
        *substeps = chosen.into();
    }
    response
}

/// The switch for the automatic choice, with the body that asked for the substeps.
fn automatic_substeps(ui: &mut Ui, simulation: &Simulation, player: &Player, commands: &mut Vec<Command>) {
    let mut settings = player.settings.clone();
    let mut is_on = settings.solver.substeps == Substeps::Auto;
    let limit = simulation.model().choose_substeps(&simulation.step_state).ok().and_then(|choice| choice.limit);
    row(ui, "Automatic", "Takes 20 substeps, or as many more as the scene needs.", |ui| check(ui, &mut is_on));
    if let Some(limit) = limit {
        let name = simulation.model().name_of(limit.body);
        ui.small(format!("“{name}” needs them for {}.", limit.cause.words()));
    }
    if is_on != (settings.solver.substeps == Substeps::Auto) {
        settings.solver.substeps = if is_on { Substeps::Auto } else { simulation.substeps().into() };
        commands.push(Command::SetControl(PanelControl::Substeps, settings));
    }
}

fn size(ui: &mut Ui, player: &Player, commands: &mut Vec<Command>, control: PanelControl) {
    let mut scale = player.settings.scale;
    let (as_written, factor, power, usual, most) = match control {
        PanelControl::Count => {
            (player.scene.generated_particles(), &mut scale.particles, 1.0, 100..=20_000_000, MOST_PARTICLES)
        }
        _ => {
            let longest_side = player.scene.grids().flatten().max().unwrap_or(0);
            (longest_side.into(), &mut scale.cloth, 2.0, 4..=512, MOST_VERTICES.isqrt())
        }
    };
    if as_written < 1.0 {
        return;
    }
    let now = (as_written * factor.powf(1.0 / power)).round() as u32;
    let mut chosen = now;
    row(ui, label(control), help(control), |ui| count_on_release(ui, &mut chosen, usual, most));
    if chosen != now {
        *factor = (f64::from(chosen) / as_written).powf(power);
        commands.push(Command::Rescale(scale));
    }
}

fn integrator(ui: &mut Ui, name: &str, value: &mut Integrator) -> egui::Response {
    choice(ui, name, value, &Integrator::ALL, Integrator::name).on_hover_text(order_and_cost(*value))
}

/// Shows the largest dt at which the springs are stable with these substeps, for each integrator in use.
fn stable_step(ui: &mut Ui, player: &Player) {
    let mut limits: Vec<(Option<f64>, bool, Vec<&str>)> = Vec::new();
    for run in player.runs.iter().filter(|run| !run.fixed.contains(&PanelControl::Dt)) {
        let (Some(omega), settings) = (run.fastest_spring, run.settings.solver) else { continue };
        for integrator in run.session.model().coupled.integrators(&settings) {
            let limit = integrator.stability_limit().map(|limit| limit / omega * f64::from(run.session.substeps()));
            let name = integrator.name();
            match limits.iter_mut().find(|known| known.0 == limit) {
                Some(known) => known.2.extend((!known.2.contains(&name)).then_some(name)),
                None => limits.push((limit, limit.is_some_and(|limit| settings.dt < limit), vec![name])),
            }
        }
    }
    let mut heading = "Stable up to";
    for (limit, holds, names) in limits {
        let names = names.join(", ");
        let color = if holds { theme::FAINT } else { theme::ERROR };
        let text = |text: String| RichText::new(text).small().color(color);
        match limit {
            Some(limit) => readout(ui, std::mem::take(&mut heading), text(format!("{}: {names}", duration(limit)))),
            None => {
                let (initial, rest) = names.split_at(1);
                ui.label(text(format!("Unstable at any step: {}{rest}", initial.to_uppercase())));
            }
        }
    }
}

fn integrators(ui: &mut Ui, player: &Player, commands: &mut Vec<Command>) {
    let variants = &player.scene.description.lab.variant;
    let buttons = Integrator::ALL.map(|each| {
        let is_on = variants.iter().any(|variant| variant.integrator == Some(each) && variant.set.is_empty());
        (each, each.name(), is_on.then(|| theme::paint(theme::of_integrator(each))), order_and_cost(each))
    });
    let clicked = toggles(ui, label(PanelControl::Integrators), help(PanelControl::Integrators), buttons);
    commands.extend(clicked.map(LabChange::ToggleIntegrator).map(Command::ChangeLab));
}

pub fn plots(ui: &mut Ui, player: &Player, commands: &mut Vec<Command>) {
    let color = |chart| player.scene.description.lab.plots.contains(&chart).then_some(theme::ACCENT);
    let buttons = Chart::choices().into_iter().map(|(name, chart)| (chart, name, color(chart), String::new()));
    let clicked = toggles(ui, "Plots", "Shown under the viewport. `error` starts the scene again.", buttons);
    commands.extend(clicked.map(LabChange::TogglePlot).map(Command::ChangeLab));
}

pub fn twin(ui: &mut Ui, player: &Player, commands: &mut Vec<Command>) {
    let before = player.twin.as_ref().map(|twin| twin.control);
    let mut chosen = before;
    let name = |control: Option<PanelControl>| control.map_or("no twin", label);
    let help =
        "Runs a copy of the scene that differs in this one setting. Tools act on both. It starts the scene again.";
    let differences = [&[None], &SOLVER.map(Some)[..]].concat();
    row(ui, "Twin differs in", help, |ui| choice(ui, "twin", &mut chosen, &differences, name));
    commands.extend((chosen != before).then_some(Command::SetTwin(chosen)));
    if let Some(twin) = &player.twin {
        let name = "The twin's value";
        let mut settings = twin.settings.clone();
        row(ui, name, "The value in the right-hand view.", |ui| {
            setting(ui, name, &mut settings, twin.control, &player.runs[1])
        });
        commands.extend((settings != twin.settings).then_some(Command::SetTwinControl(settings)));
        verdict(twin).into_iter().for_each(|verdict| _ = ui.small(verdict));
    }
}

/// Says why the twins have parted, once they have.
fn verdict(twin: &Twin) -> Option<String> {
    /// In metres: a distance that can be seen, and the most that rounding makes in a few steps.
    const PARTED: f64 = 1e-3;
    const ROUNDING: f64 = 1e-4;

    let (time, first) = twin.first_distance?;
    twin.distances.back().filter(|(_, [most, _])| *most > PARTED)?;
    let began = format!("After {} they were {:.1} µm apart.", duration(time), 1e6 * first);
    Some(match twin.control {
        _ if first < ROUNDING => {
            format!("This is chaos, and no fault. {began} Folds and collisions make the least difference grow.")
        }
        PanelControl::Backend => format!("{began} That is more than rounding alone, so check against the reference."),
        _ => format!("{began} The two settings give different answers, and chaos makes the difference grow."),
    })
}

/// Where the timestep's slider ends: well past the step at which any integrator's springs become unstable.
fn longest_step(run: &Run) -> f64 {
    let most_stable = Integrator::ALL.into_iter().filter_map(Integrator::stability_limit).fold(0.0, f64::max);
    let unstable =
        run.fastest_spring.filter(|_| run.session.substeps() == 1).map_or(0.0, |omega| 1.25 * most_stable / omega);
    unstable.max(0.2)
}
