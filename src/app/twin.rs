//! Comparing from the panel: a twin that runs beside the scene, and the lockstep check against the reference.

use std::collections::VecDeque;
use std::sync::Arc;

use egui::{ProgressBar, RichText, Ui};

use super::job::{Job, Status};
use super::knobs::Knobs;
use super::player::Player;
use super::widgets::{choice, row};
use super::{controls, theme};
use crate::backend::BackendKind;
use crate::error::Result;
use crate::kernel::integrate::Integrator;
use crate::model::{Model, Settings};
use crate::scene::lab::Control;
use crate::scene::values::Named;
use crate::sim::Simulation;
use crate::study::{Comparison, lockstep};
use crate::text::duration;

const DIFFERENCES: [Option<Control>; 7] = [
    None,
    Some(Control::Backend),
    Some(Control::Dt),
    Some(Control::Substeps),
    Some(Control::Iterations),
    Some(Control::Particles),
    Some(Control::Cloth),
];
const LOCKSTEP_STEPS: u64 = 30;

/// A second simulation, with the same hands and one setting of its own.
#[derive(Clone)]
pub struct Twin {
    pub control: Control,
    pub knobs: Knobs,
    /// Times, each with the largest distance between a particle and its twin, and the root mean square.
    pub gaps: VecDeque<(f64, [f64; 2])>,
}

impl Twin {
    fn new(control: Control, panel: &Knobs) -> Self {
        let (mut knobs, other) =
            (panel.clone(), |own| if own == Integrator::Rk4 { Integrator::Verlet } else { Integrator::Rk4 });
        let settings = &mut knobs.settings;
        knobs.backend = if panel.backend == BackendKind::Gpu { BackendKind::Cpu } else { BackendKind::Gpu };
        (settings.dt, settings.substeps) = (settings.dt / 2.0, settings.substeps.div_ceil(4));
        settings.iterations = if settings.iterations > 1 { 1 } else { 4 };
        (settings.particle_integrator, settings.cloth_integrator) =
            (other(settings.particle_integrator), other(settings.cloth_integrator));
        Self { control, knobs, gaps: VecDeque::new() }
    }

    /// What sets a simulation with these knobs apart.
    pub fn label(&self, Knobs { backend, settings, .. }: &Knobs) -> String {
        let value = match self.control {
            Control::Dt => duration(settings.dt),
            Control::Substeps => settings.substeps.to_string(),
            Control::Iterations => settings.iterations.to_string(),
            Control::Particles => settings.particle_integrator.name().into(),
            Control::Cloth => settings.cloth_integrator.name().into(),
            _ => backend.name().into(),
        };
        format!("{}: {value}", self.control.word())
    }
}

/// With the backend that it is of.
pub type Lockstep = (BackendKind, Job<Comparison>);

pub fn show(ui: &mut Ui, player: &mut Player, check: &mut Option<Lockstep>) {
    let before = player.twin.as_ref().map(|twin| twin.control);
    let (mut chosen, name) = (before, |control: Option<Control>| control.map_or("no twin", Control::word));
    let help = "Runs a twin beside the scene, with your hands in both and this one setting its own. It starts the scene again.";
    row(ui, "twin differs in", help, |ui| choice(ui, "twin", &mut chosen, &DIFFERENCES, name));
    if chosen != before {
        player.picture.camera = None;
        player.start_again(chosen.map(|control| Twin::new(control, &player.knobs)));
    }
    if let Some(Twin { control, knobs, .. }) = &mut player.twin {
        let name = format!("its {}", control.word());
        row(ui, &name, "The value on the right.", |ui| controls::knob(ui, &name, knobs, *control));
    }

    ui.add_space(3.0);
    let help =
        "As `muslin compare` does, from this moment: both take the same steps from the same state, and must agree.";
    let backend = Some(player.knobs.backend).filter(|&kind| kind != BackendKind::Reference).unwrap_or(BackendKind::Gpu);
    match check.as_ref().map(|(checked, job)| (checked.name(), job.status())) {
        Some((_, Status::Working(share))) => {
            ui.request_repaint_after_secs(0.1);
            let bar = |ui: &mut Ui| (ui.button("Stop").clicked(), ui.add(ProgressBar::new(share).show_percentage())).0;
            check.take_if(|_| ui.horizontal(bar).inner);
            return;
        }
        Some((name, Status::Done(outcome))) => {
            let passed = outcome.as_ref().is_ok_and(Comparison::passed);
            let text = outcome.as_ref().map_or_else(ToString::to_string, |comparison| format!("{name}: {comparison}"));
            ui.label(RichText::new(text).color(if passed { theme::GOOD } else { theme::TROUBLE }));
        }
        None => {}
    }
    if ui.button(format!("Check {} against the reference", backend.name())).on_hover_text(help).clicked() {
        *check = start(player, backend).inspect_err(|error| player.refusal = Some(error.to_string())).ok();
    }
}

fn start(player: &mut Player, backend: BackendKind) -> Result<Lockstep> {
    let (scene, adapters) = (player.archive()?.scene(&[])?, player.workshop.adapters.clone());
    let job = Job::start(LOCKSTEP_STEPS, move |progress| {
        let candidate = backend.create(&Arc::new(Model::build(&scene)?), &adapters)?;
        lockstep::run(Simulation::on(candidate, Settings::of(&scene.file))?, LOCKSTEP_STEPS, progress)
    });
    Ok((backend, job))
}
