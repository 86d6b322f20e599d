use super::World;
use crate::math::Lane;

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
}

/// How much an XPBD constraint's multiplier changes (Macklin, Müller and Chentanez 2016, equations 18 and 26).
///
/// `mobility` is Σ w |∇C|², and `growth` is what this substep has added to the error. One coloured sweep over perfectly
/// rigid constraints can feed on its own error until the cloth shivers, so softness has a floor.
#[inline(always)]
pub fn multiplier_change<L: Lane>(world: &World<L>, law: Law<L>, error: L, growth: L, mobility: L, multiplier: L) -> L {
    let (mut error, mut softness) = (error, law.compliance * world.inverse_h * world.inverse_h);
    if let Some(lag) = law.lag {
        // A spring beside a dashpot is a stiffer spring, whose rest lies nearer to where the substep began.
        let dashpot = (lag * world.inverse_h).min(softness.div_or_zero(mobility * L::splat(DASHPOT_SOFTNESS)));
        let elastic = L::splat(1.0) / (L::splat(1.0) + dashpot);
        (error, softness) = (growth + (error - growth) * elastic, softness * elastic);
    }
    softness = softness.max(world.least_softness * mobility);
    -(error + softness * multiplier).div_or_zero(mobility + softness)
}
