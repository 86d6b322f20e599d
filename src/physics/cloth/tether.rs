use crate::math::{Lane, Vec3};

/// The move that brings a particle back within `length` of a pin (Kim, Chentanez and Müller-Fischer 2012).
///
/// `reach` runs from the pin to the particle. A slack tether gives zero. `own_share` is the particle's own part of its mass,
/// which is less than 1 under a [loan](super::primitive::mass_share). A lender takes its share of the move, so a whole move would
/// be a rigid wall that comes and goes with the loan, and that throws the load off.
#[inline(always)]
pub fn project_tether<L: Lane>(reach: Vec3<L>, length: L, own_share: L) -> Vec3<L> {
    let square = reach.dot(reach);
    if !L::any((length * length).less(square)) {
        return Vec3::zero();
    }
    let distance = square.sqrt();
    reach * ((length - distance).min(L::zero()).div_or_zero(distance) * own_share)
}
