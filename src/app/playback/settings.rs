//! The settings that the panel can change while a simulation runs, and the twin, which differs in one of them.

use crate::world::StepState;
use std::collections::VecDeque;

use crate::io::scene::Scale;
use crate::scene::lab::{PanelControl, Timing};
use crate::scene::settings::Settings;
use crate::scene::{Description, Integrator};
use crate::solver::BackendKind;
use crate::text::duration;

/// The controls of the solver. A twin can have its own value of any one of them.
pub const SOLVER: [PanelControl; 6] = [
    PanelControl::Particles,
    PanelControl::Cloth,
    PanelControl::Dt,
    PanelControl::Substeps,
    PanelControl::Iterations,
    PanelControl::Backend,
];

/// What the panel calls a control.
pub fn label(control: PanelControl) -> &'static str {
    match control {
        PanelControl::Backend => "Runs on",
        PanelControl::Particles => "Particle integrator",
        PanelControl::Cloth => "Cloth integrator",
        PanelControl::Dt => "Timestep",
        PanelControl::Substeps => "Substeps",
        PanelControl::Iterations => "Iterations",
        PanelControl::Gravity => "Gravity",
        PanelControl::Wind => "Wind",
        PanelControl::Turbulence => "Gusts",
        PanelControl::SpeedLimit => "Speed limit",
        PanelControl::MaxSteps => "Most steps a frame",
        PanelControl::Guard => "Keep to that limit",
        PanelControl::Interpolate => "Blend the steps",
        PanelControl::DisplayRate => "Display rate",
        PanelControl::Jitter => "Uneven frames",
        PanelControl::VariableStep => "One step a frame",
        PanelControl::StepCost => "Cost of a step",
        PanelControl::SlowMotion => "Slow motion",
        PanelControl::Integrators => "Side by side",
        PanelControl::Count => "Particle count",
        PanelControl::Resolution => "Cloth detail",
        PanelControl::Trail => "Trail",
        PanelControl::Exact => "Exact answer",
    }
}

/// The controls whose changes go on the timeline. The rest only decide when steps are taken, and what is drawn.
pub fn recorded_controls() -> impl Iterator<Item = PanelControl> {
    let world = [PanelControl::Gravity, PanelControl::Wind, PanelControl::Turbulence, PanelControl::SpeedLimit];
    SOLVER.into_iter().chain(world)
}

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

/// A second run, which gets the same uses of tools and has its own value of one setting.
#[derive(Clone)]
pub struct Twin {
    pub control: PanelControl,
    pub settings: RunSettings,
    /// Times, each with the largest distance between a particle and its twin, and the root mean square.
    pub distances: VecDeque<(f64, [f64; 2])>,
    /// The earliest of those times after the start, with its largest distance. It outlasts the list.
    pub first_distance: Option<(f64, f64)>,
}

impl Twin {
    pub fn new(control: PanelControl, panel: &RunSettings) -> Self {
        let mut settings = panel.clone();
        let other = |own| if own == Integrator::Rk4 { Integrator::Verlet } else { Integrator::Rk4 };
        settings.backend = if panel.backend == BackendKind::Gpu { BackendKind::Cpu } else { BackendKind::Gpu };
        let solver = &mut settings.solver;
        solver.dt /= 2.0;
        solver.substeps = StepState::start(*solver).substeps.div_ceil(4).into();
        solver.iterations = if solver.iterations > 1 { 1 } else { 4 };
        solver.particle_integrator = other(solver.particle_integrator);
        solver.cloth_integrator = other(solver.cloth_integrator);
        Self { control, settings, distances: VecDeque::new(), first_distance: None }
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
        format!("{}: {value}", label(self.control))
    }
}
