//! A twin that runs beside the scene.

use std::collections::VecDeque;

use super::knobs::Knobs;
use crate::scene::Integrator;
use crate::scene::lab::PanelControl;
use crate::scene::values::Named;
use crate::solver::BackendKind;
use crate::text::duration;

/// The settings that a twin can have its own value of.
pub const DIFFERENCES: [Option<PanelControl>; 7] = [
    None,
    Some(PanelControl::Backend),
    Some(PanelControl::Dt),
    Some(PanelControl::Substeps),
    Some(PanelControl::Iterations),
    Some(PanelControl::Particles),
    Some(PanelControl::Cloth),
];

/// A second simulation, with the same hands and one setting of its own.
#[derive(Clone)]
pub struct Twin {
    pub control: PanelControl,
    pub knobs: Knobs,
    /// Times, each with the largest distance between a particle and its twin, and the root mean square.
    pub gaps: VecDeque<(f64, [f64; 2])>,
}

impl Twin {
    pub fn new(control: PanelControl, panel: &Knobs) -> Self {
        let mut knobs = panel.clone();
        let other = |own| if own == Integrator::Rk4 { Integrator::Verlet } else { Integrator::Rk4 };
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
            PanelControl::Dt => duration(settings.dt),
            PanelControl::Substeps => settings.substeps.to_string(),
            PanelControl::Iterations => settings.iterations.to_string(),
            PanelControl::Particles => settings.particle_integrator.name().into(),
            PanelControl::Cloth => settings.cloth_integrator.name().into(),
            _ => backend.name().into(),
        };
        format!("{}: {value}", self.control.word())
    }
}
