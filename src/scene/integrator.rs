//! The time integrators that a scene can choose, and the properties of each.

/// A method of time integration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Integrator {
    /// Explicit Euler, which gains energy at any step size.
    Euler,
    /// Semi-implicit, or symplectic, Euler.
    SemiImplicit,
    /// Störmer–Verlet in summed form.
    Verlet,
    /// Störmer–Verlet from the last two positions, which loses digits at small steps.
    VerletTextbook,
    /// Velocity Verlet: kick, drift, kick.
    VelocityVerlet,
    /// Leapfrog: drift, kick, drift.
    Leapfrog,
    /// The classical fourth-order Runge–Kutta method.
    Rk4,
}

impl Integrator {
    pub(crate) const ALL: [Self; 7] = [
        Self::Euler,
        Self::SemiImplicit,
        Self::Verlet,
        Self::VerletTextbook,
        Self::VelocityVerlet,
        Self::Leapfrog,
        Self::Rk4,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Euler => "euler",
            Self::SemiImplicit => "semi-implicit",
            Self::Verlet => "verlet",
            Self::VerletTextbook => "verlet-textbook",
            Self::VelocityVerlet => "velocity-verlet",
            Self::Leapfrog => "leapfrog",
            Self::Rk4 => "rk4",
        }
    }

    pub(crate) fn order(self) -> u32 {
        match self {
            Self::Euler | Self::SemiImplicit => 1,
            Self::Verlet | Self::VerletTextbook | Self::VelocityVerlet | Self::Leapfrog => 2,
            Self::Rk4 => 4,
        }
    }

    /// The number of force evaluations that the integrator needs to predict a substep's motion.
    pub(crate) fn stages(self) -> u32 {
        if self == Self::Rk4 { 4 } else { 1 }
    }

    /// Whether the integrator evaluates the forces once more at the end of the substep.
    pub(crate) fn kicks_again(self) -> bool {
        self == Self::VelocityVerlet
    }

    pub(crate) fn force_evaluations(self) -> u32 {
        self.stages() + u32::from(self.kicks_again())
    }

    /// The largest ω h at which an undamped spring stays bounded. Explicit Euler has none.
    pub(crate) fn stability_limit(self) -> Option<f64> {
        match self {
            Self::Euler => None,
            Self::Rk4 => Some(8_f64.sqrt()),
            _ => Some(2.0),
        }
    }

    /// Whether a particle carries something other than its true velocity between substeps.
    pub(crate) fn staggers(self) -> bool {
        matches!(self, Self::Verlet | Self::VerletTextbook)
    }

    /// Whether a particle carries its previous position. In the first substep under new settings, it carries its
    /// velocity.
    pub(crate) fn carries_position(self, is_first_substep: bool) -> bool {
        self == Self::VerletTextbook && !is_first_substep
    }
}
