//! A twin that runs beside the scene.

use std::collections::VecDeque;

use super::knobs::Knobs;
use crate::backend::BackendKind;
use crate::kernel::integrate::Integrator;
use crate::scene::lab::Control;
use crate::scene::values::Named;
use crate::text::duration;

/// The settings that a twin can have its own value of.
pub const DIFFERENCES: [Option<Control>; 7] = [
    None,
    Some(Control::Backend),
    Some(Control::Dt),
    Some(Control::Substeps),
    Some(Control::Iterations),
    Some(Control::Particles),
    Some(Control::Cloth),
];

/// A second simulation, with the same hands and one setting of its own.
#[derive(Clone)]
pub struct Twin {
    pub control: Control,
    pub knobs: Knobs,
    /// Times, each with the largest distance between a particle and its twin, and the root mean square.
    pub gaps: VecDeque<(f64, [f64; 2])>,
}

impl Twin {
    pub fn new(control: Control, panel: &Knobs) -> Self {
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
