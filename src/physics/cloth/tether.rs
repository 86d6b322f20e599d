//! Tethers, or long-range attachments, which limit how far a vertex of cloth can be from a pin.

use crate::math::{Lane, Vec3};

/// The move that brings a particle back within `length` of a pin (Kim, Chentanez and Müller-Fischer 2012).
///
/// `reach` runs from the pin to the particle. A slack tether gives zero. `own_share` is the particle's own mass over
/// its scaled mass, which is less than 1 under mass scaling (`mass_share` in `contact/primitive.rs`). The particle that
/// adds the mass takes its share of the move, so a whole move would act on it as a rigid wall that comes and goes with
/// the added mass, and would throw it off.
#[inline(always)]
pub fn project_tether<L: Lane>(reach: Vec3<L>, length: L, own_share: L) -> Vec3<L> {
    let square = reach.dot(reach);
    if !L::any((length * length).less(square)) {
        return Vec3::zero();
    }
    let distance = square.sqrt();
    reach * ((length - distance).min(L::zero()).div_or_zero(distance) * own_share)
}
