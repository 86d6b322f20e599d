//! The settings that the panel can change while a simulation runs.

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

#[derive(Clone, Debug, PartialEq)]
pub struct RunSettings {
    pub backend: BackendKind,
    pub solver: Settings,
    pub timing: Timing,
    pub max_steps: u32,
    /// Changing the scale starts the scene again.
    pub scale: Scale,
}

impl RunSettings {
    pub fn of(file: &Description, backend: BackendKind) -> Self {
        Self {
            backend,
            solver: Settings::of(file),
            timing: file.lab.clock.clone(),
            max_steps: file.time.max_steps,
            scale: Scale::AS_WRITTEN,
        }
    }

    pub fn pace(&self) -> Pace<'_> {
        Pace { dt: self.solver.dt, max_steps: self.max_steps, timing: &self.timing }
    }

    /// Takes one control's value from another set.
    pub fn copy(&mut self, other: &Self, control: PanelControl) {
        let solver = &mut self.solver;
        let timing = &mut self.timing;
        match control {
            PanelControl::Particles => solver.particle_integrator = other.solver.particle_integrator,
            PanelControl::Cloth => solver.cloth_integrator = other.solver.cloth_integrator,
            PanelControl::Dt => solver.dt = other.solver.dt,
            PanelControl::Substeps => solver.substeps = other.solver.substeps,
            PanelControl::Iterations => solver.iterations = other.solver.iterations,
            PanelControl::Gravity => solver.gravity = other.solver.gravity,
            PanelControl::Wind => solver.wind = other.solver.wind,
            PanelControl::Turbulence => solver.turbulence = other.solver.turbulence,
            PanelControl::SpeedLimit => solver.speed_limit = other.solver.speed_limit,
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
