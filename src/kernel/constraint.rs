use super::World;
use crate::math::Lane;

/// How much an XPBD constraint's multiplier changes (Macklin, Müller and Chentanez 2016, equation 18).
///
/// `mobility` is Σ w |∇C|². One coloured sweep over perfectly rigid constraints can feed on its own error until the
/// cloth shivers, so softness has a floor.
#[inline(always)]
pub fn multiplier_change<L: Lane>(world: &World<L>, error: L, mobility: L, compliance: L, multiplier: L) -> L {
    let softness = (compliance * world.inverse_h * world.inverse_h).max(world.least_softness * mobility);
    -(error + softness * multiplier).div_or_zero(mobility + softness)
}
