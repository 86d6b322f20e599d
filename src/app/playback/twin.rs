//! The twin: a second run of the scene that differs from the first in one setting.

use std::collections::VecDeque;

use super::settings::RunSettings;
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

/// A second run, which gets the same uses of tools and has its own value of one setting.
#[derive(Clone)]
pub struct Twin {
    pub control: PanelControl,
    pub settings: RunSettings,
    /// Times, each with the largest distance between a particle and its twin, and the root mean square.
    pub distances: VecDeque<(f64, [f64; 2])>,
}

impl Twin {
    pub fn new(control: PanelControl, panel: &RunSettings) -> Self {
        let mut settings = panel.clone();
        let other = |own| if own == Integrator::Rk4 { Integrator::Verlet } else { Integrator::Rk4 };
        settings.backend = if panel.backend == BackendKind::Gpu { BackendKind::Cpu } else { BackendKind::Gpu };
        let solver = &mut settings.solver;
        solver.dt /= 2.0;
        solver.substeps = solver.substeps.div_ceil(4);
        solver.iterations = if solver.iterations > 1 { 1 } else { 4 };
        solver.particle_integrator = other(solver.particle_integrator);
        solver.cloth_integrator = other(solver.cloth_integrator);
        Self { control, settings, distances: VecDeque::new() }
    }

    /// Names the setting that the twins differ in, with its value in these settings.
    pub fn label(&self, RunSettings { backend, solver, .. }: &RunSettings) -> String {
        let value = match self.control {
            PanelControl::Dt => duration(solver.dt),
            PanelControl::Substeps => solver.substeps.to_string(),
            PanelControl::Iterations => solver.iterations.to_string(),
            PanelControl::Particles => solver.particle_integrator.name().into(),
            PanelControl::Cloth => solver.cloth_integrator.name().into(),
            _ => backend.name().into(),
        };
        format!("{}: {value}", self.control.word())
    }
}
