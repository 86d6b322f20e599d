//! All that the panel can change while a simulation runs.

use crate::backend::BackendKind;
use crate::model::Settings;
use crate::scene::lab::{Control, Timing};
use crate::scene::{Scale, SceneFile};
use crate::sim::Pace;

/// The controls whose changes go on the timeline. The rest only decide when steps are taken, and what is drawn.
pub const RECORDED: [Control; 10] = [
    Control::Backend,
    Control::Particles,
    Control::Cloth,
    Control::Dt,
    Control::Substeps,
    Control::Iterations,
    Control::Gravity,
    Control::Wind,
    Control::Turbulence,
    Control::SpeedLimit,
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
    pub fn of(file: &SceneFile, backend: BackendKind) -> Self {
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
    pub fn copy(&mut self, other: &Self, control: Control) {
        let (settings, timing) = (&mut self.settings, &mut self.timing);
        match control {
            Control::Particles => settings.particle_integrator = other.settings.particle_integrator,
            Control::Cloth => settings.cloth_integrator = other.settings.cloth_integrator,
            Control::Dt => settings.dt = other.settings.dt,
            Control::Substeps => settings.substeps = other.settings.substeps,
            Control::Iterations => settings.iterations = other.settings.iterations,
            Control::Gravity => settings.gravity = other.settings.gravity,
            Control::Wind => settings.wind = other.settings.wind,
            Control::Turbulence => settings.turbulence = other.settings.turbulence,
            Control::SpeedLimit => settings.speed_limit = other.settings.speed_limit,
            Control::MaxSteps => self.max_steps = other.max_steps,
            Control::Guard => timing.guard = other.timing.guard,
            Control::Interpolate => timing.interpolate = other.timing.interpolate,
            Control::DisplayRate => timing.display_rate = other.timing.display_rate,
            Control::Jitter => timing.jitter = other.timing.jitter,
            Control::VariableStep => timing.variable_step = other.timing.variable_step,
            Control::StepCost => timing.step_cost = other.timing.step_cost,
            Control::SlowMotion => timing.slow_motion = other.timing.slow_motion,
            Control::Backend => self.backend = other.backend,
            Control::Count | Control::Resolution | Control::Integrators | Control::Trail | Control::Exact => {}
        }
    }
}
