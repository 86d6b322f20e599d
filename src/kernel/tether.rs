use crate::math::{Lane, Vec3};

/// The move that brings a particle back within `length` of a pin (Kim, Chentanez and Müller-Fischer 2012).
///
/// `reach` runs from the pin to the particle. A slack tether gives zero.
#[inline(always)]
pub fn rein_in<L: Lane>(reach: Vec3<L>, length: L) -> Vec3<L> {
    let square = reach.dot(reach);
    if !L::any((length * length).less(square)) {
        return Vec3::zero();
    }
    let distance = square.sqrt();
    reach * (length - distance).min(L::zero()).div_or_zero(distance)
}
