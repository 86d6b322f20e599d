//! All that the panel can change while a simulation runs.

use crate::io::scene::Scale;
use crate::scene::Description;
use crate::scene::lab::{PanelControl, Timing};
use crate::scene::settings::Settings;
use crate::simulation::Pace;
use crate::solver::BackendKind;

/// The controls whose changes go on the timeline. The rest only decide when steps are taken, and what is drawn.
pub const RECORDED: [PanelControl; 10] = [
    PanelControl::Backend,
    PanelControl::Particles,
    PanelControl::Cloth,
    PanelControl::Dt,
    PanelControl::Substeps,
    PanelControl::Iterations,
    PanelControl::Gravity,
    PanelControl::Wind,
    PanelControl::Turbulence,
    PanelControl::SpeedLimit,
];

#[derive(Clone, Debug)]
pub struct Knobs {
    pub backend: BackendKind,
    pub settings: Settings,
    pub timing: Timing,
    pub max_steps: u32,
    /// A change of this starts the scene again.
    pub scale: Scale,
}

impl Knobs {
    pub fn of(file: &Description, backend: BackendKind) -> Self {
        Self {
            backend,
            settings: Settings::of(file),
            timing: file.lab.clock.clone(),
            max_steps: file.time.max_steps,
            scale: Scale::AS_WRITTEN,
        }
    }

    pub fn pace(&self) -> Pace<'_> {
        Pace { dt: self.settings.dt, max_steps: self.max_steps, timing: &self.timing }
    }

    /// Takes one control's value from another set.
    pub fn copy(&mut self, other: &Self, control: PanelControl) {
        let settings = &mut self.settings;
        let timing = &mut self.timing;
        match control {
            PanelControl::Particles => settings.particle_integrator = other.settings.particle_integrator,
            PanelControl::Cloth => settings.cloth_integrator = other.settings.cloth_integrator,
            PanelControl::Dt => settings.dt = other.settings.dt,
            PanelControl::Substeps => settings.substeps = other.settings.substeps,
            PanelControl::Iterations => settings.iterations = other.settings.iterations,
            PanelControl::Gravity => settings.gravity = other.settings.gravity,
            PanelControl::Wind => settings.wind = other.settings.wind,
            PanelControl::Turbulence => settings.turbulence = other.settings.turbulence,
            PanelControl::SpeedLimit => settings.speed_limit = other.settings.speed_limit,
            PanelControl::MaxSteps => self.max_steps = other.max_steps,
            PanelControl::Guard => timing.guard = other.timing.guard,
            PanelControl::Interpolate => timing.interpolate = other.timing.interpolate,
            PanelControl::DisplayRate => timing.display_rate = other.timing.display_rate,
            PanelControl::Jitter => timing.jitter = other.timing.jitter,
            PanelControl::VariableStep => timing.variable_step = other.timing.variable_step,
            PanelControl::StepCost => timing.step_cost = other.timing.step_cost,
            PanelControl::SlowMotion => timing.slow_motion = other.timing.slow_motion,
            PanelControl::Backend => self.backend = other.backend,
            PanelControl::Count
            | PanelControl::Resolution
            | PanelControl::Integrators
            | PanelControl::Trail
            | PanelControl::Exact => {}
        }
    }
}
