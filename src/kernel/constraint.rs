use super::World;
use crate::math::{Lane, Vec3};

/// No dashpot is stiffer than this softness, as a share of the mobility. One that a sweep cannot solve would leave the
/// fabric limp even at rest; this one costs it a tenth at most.
pub const DASHPOT_SOFTNESS: f64 = 8.0;

/// What a constraint holds to, and how firmly.
#[derive(Clone, Copy, Debug)]
pub struct Law<L> {
    pub rest: L,
    pub compliance: L,
    /// Its viscosity over its stiffness, in seconds. None in a scene with no damping, which then costs nothing.
    pub lag: Option<L>,
    /// 1 if it is linearised where the substep starts, and 0 if where the sweep has got to. None if every one has 0.
    ///
    /// Pushing along the gradient at the start, as SHAKE does, keeps angular momentum exactly. The other way damps taut
    /// cloth and is stable under any load, but its torque depends on the order of the sweep. Pressure holds a balloon's
    /// every edge taut, and there that torque would spin it.
    pub linearised: Option<L>,
}

/// The vector between two particles at which a constraint takes its gradient. `shift` is this substep's part of `arm`.
#[inline(always)]
pub fn arm_for_gradient<L: Lane>(arm: Vec3<L>, shift: Vec3<L>, linearised: Option<L>) -> Vec3<L> {
    match linearised {
        Some(linearised) => arm - shift * linearised,
        None => arm,
    }
}

/// How much an XPBD constraint's multiplier changes (Macklin, Müller and Chentanez 2016, equations 18 and 26).
///
/// `error` is C where the gradient was taken, `growth` is what this substep has added to C, and `mobility` is Σ w |∇C|².
/// One coloured sweep over perfectly rigid constraints can feed on its own error until the cloth shivers, so softness has a floor.
#[inline(always)]
pub fn multiplier_change<L: Lane>(world: &World<L>, law: Law<L>, error: L, growth: L, mobility: L, multiplier: L) -> L {
    let (mut error, mut softness) = (error, law.compliance * world.inverse_h * world.inverse_h);
    if let Some(linearised) = law.linearised {
        error = error + growth * linearised;
    }
    if let Some(lag) = law.lag {
        // A spring beside a dashpot is a stiffer spring, whose rest lies nearer to where the substep began.
        let dashpot = (lag * world.inverse_h).min(softness.div_or_zero(mobility * L::splat(DASHPOT_SOFTNESS)));
        let elastic = L::splat(1.0) / (L::splat(1.0) + dashpot);
        (error, softness) = (growth + (error - growth) * elastic, softness * elastic);
    }
    softness = softness.max(world.least_softness * mobility);
    -(error + softness * multiplier).div_or_zero(mobility + softness)
}
