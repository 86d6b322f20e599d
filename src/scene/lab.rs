//! The `[lab]` table: what the window sets side by side, follows and plots. A lesson is a scene with one.

use serde::Deserialize;

use super::file::{End, Vector, table};
use super::values::{Color, by_name, by_names, fraction, non_negative, positive, words};
use super::{Override, Scene};
use crate::error::Result;
use crate::kernel::integrate::Integrator;

table!(Lab {
    r#try: String = String::new(),
    #[serde(deserialize_with = "by_names")]
    controls: Vec<Control> = Vec::new(),
    #[serde(deserialize_with = "by_names")]
    plots: Vec<Chart> = Vec::new(),
    follow: Option<End> = None,
    #[serde(deserialize_with = "non_negative")]
    trail: f64 = 0.0,
    #[serde(deserialize_with = "by_name")]
    marks: Marks = Marks::None,
    exact: bool = false,
    offset: Option<Vector> = None,
    #[serde(deserialize_with = "positive")]
    repeat: Option<f64> = None,
    clock: Timing = Timing::default(),
    variant: Vec<Variant> = Vec::new(),
});

table!(Timing {
    interpolate: bool = true,
    #[serde(deserialize_with = "positive")]
    display_rate: Option<f64> = None,
    #[serde(deserialize_with = "fraction")]
    jitter: f64 = 0.0,
    variable_step: bool = false,
    #[serde(deserialize_with = "non_negative")]
    step_cost: f64 = 0.0,
    guard: bool = true,
    #[serde(deserialize_with = "positive")]
    slow_motion: f64 = 1.0,
});

table!(Variant {
    name: Option<String> = None,
    color: Option<Color> = None,
    #[serde(deserialize_with = "by_name")]
    integrator: Option<Integrator> = None,
    set: toml::Table = toml::Table::new(),
});

words!(Marks { None = "none", Steps = "steps", Frames = "frames" });

words!(Control {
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

impl Control {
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

impl Variant {
    fn overrides(&self, place: &str) -> Vec<Override> {
        let both = |integrator: Integrator| {
            ["particles", "cloth"]
                .map(|key| Override::new(place.into(), &format!("integrator.{key}"), integrator.name()))
        };
        self.integrator.into_iter().flat_map(both).chain(Override::from_table(place, &self.set)).collect()
    }

    /// Whether it has a value of its own for this control, which the panel then leaves alone.
    pub fn fixes(&self, control: Control) -> bool {
        self.overrides("").iter().any(|change| Some(change.key.as_str()) == control.key())
    }
}

impl Scene {
    /// This scene with a variant's changes. `number` is its place in the file, for messages.
    pub(crate) fn varied(&self, number: usize, variant: &Variant) -> Result<Self> {
        let changes = variant.overrides(&self.place(&format!("lab.variant.{number}.set")));
        Self::read(self.source.clone(), &[self.source.overrides.clone(), changes].concat())
    }

    pub(super) fn with_sound_variants(self) -> Result<Self> {
        self.file
            .lab
            .variant
            .iter()
            .enumerate()
            .try_for_each(|(number, variant)| self.varied(number, variant).map(drop))?;
        Ok(self)
    }
}
