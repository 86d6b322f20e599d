//! The `[lab]` table: what the window sets side by side, follows and plots. A lesson is a scene with one.

use super::keys::table;
use super::values::words;
use super::{Color, End, Integrator, Vector};
use crate::error::Result;

table!(Lab {
    /// What to try, shown above the controls.
    r#try: String = String::new(),
    /// The panel's controls to show first.
    controls: Vec<PanelControl> = Vec::new(),
    /// Shown under the stage.
    plots: Vec<Chart> = Vec::new(),
    /// The body and index that plots follow.
    follow: Option<End> = None,
    /// How much path to draw behind a particle.
    trail: f64 = 0.0 => non_negative(0.0..=30.0).unit("s"),
    /// What to mark on a trail.
    marks: Marks = Marks::None,
    /// Draws the exact solution underneath.
    exact: bool = false,
    /// From each variant to the next.
    offset: Option<Vector> = None => unit("m"),
    /// Stops after so long, holds the picture, and starts again.
    repeat: Option<f64> = None => positive(1.0..=60.0).unit("s"),
    /// Starting values for the panel's clock.
    clock: Timing = Timing::default(),
    /// Each is one more simulation of the scene.
    variant: Vec<Variant> = Vec::new(),
});

table!(Timing {
    /// Draws between the last two steps.
    interpolate: bool = true,
    /// Simulates a display.
    display_rate: Option<f64> = None => positive(5.0..=360.0).unit("Hz"),
    /// Makes each frame longer or shorter by up to this share.
    jitter: f64 = 0.0 => fraction(),
    /// Takes one step a frame, of the frame's own length.
    variable_step: bool = false,
    /// Added to the next frame for each step taken.
    step_cost: f64 = 0.0 => non_negative(0.0..=0.04).unit("s"),
    /// Whether `max_steps` is kept to.
    guard: bool = true,
    /// Plays so many times slower.
    slow_motion: f64 = 1.0 => positive(1.0..=100.0),
});

table!(Variant {
    /// Shown in the key.
    name: Option<String> = None,
    /// Of all its bodies.
    color: Option<Color> = None,
    /// For particles and cloth alike.
    integrator: Option<Integrator> = None,
    /// Any keys of the scene, by their dotted paths.
    set: toml::Table = toml::Table::new(),
});

words!(Marks { None = "none", Steps = "steps", Frames = "frames" });

words!(PanelControl {
    Backend = "backend",
    Particles = "particles",
    Cloth = "cloth",
    Dt = "dt",
    Substeps = "substeps",
    Iterations = "iterations",
    Gravity = "gravity",
    Wind = "wind",
    Turbulence = "turbulence",
    SpeedLimit = "speed_limit",
    MaxSteps = "max_steps",
    Guard = "guard",
    Interpolate = "interpolate",
    DisplayRate = "display_rate",
    Jitter = "jitter",
    VariableStep = "variable_step",
    StepCost = "step_cost",
    SlowMotion = "slow_motion",
    Integrators = "integrators",
    Count = "count",
    Resolution = "resolution",
    Trail = "trail",
    Exact = "exact",
});

words!(Chart {
    Energy = "energy",
    Error = "error",
    Phase = "phase",
    Position = "position",
    Leapfrog = "leapfrog",
    Motion = "motion",
    Steps = "steps",
    Dropped = "dropped",
    Order = "order",
    Cost = "cost",
    Difference = "difference",
});

impl PanelControl {
    /// The scene key that it changes, where a variant can set that.
    pub fn key(self) -> Option<&'static str> {
        Some(match self {
            Self::Particles => "integrator.particles",
            Self::Cloth => "integrator.cloth",
            Self::Dt => "time.dt",
            Self::Substeps => "time.substeps",
            Self::Iterations => "time.iterations",
            Self::Gravity => "world.gravity",
            Self::Wind => "air.wind",
            Self::Turbulence => "air.turbulence",
            Self::SpeedLimit => "world.speed_limit",
            Self::MaxSteps => "time.max_steps",
            Self::Guard => "lab.clock.guard",
            Self::Interpolate => "lab.clock.interpolate",
            Self::DisplayRate => "lab.clock.display_rate",
            Self::Jitter => "lab.clock.jitter",
            Self::VariableStep => "lab.clock.variable_step",
            Self::StepCost => "lab.clock.step_cost",
            Self::SlowMotion => "lab.clock.slow_motion",
            Self::Backend | Self::Count | Self::Resolution | Self::Integrators | Self::Trail | Self::Exact => {
                return None;
            }
        })
    }
}
