//! The impulse between a body and a point of an element.
//!
//! As between particles and cloth, each touch gets a share of each mass in proportion to its overlap. So a lone touch
//! is solved exactly, and many never overshoot.

use crate::math::{Scalar, Vec3};
use crate::physics::liquid::kernel::Density;
use crate::physics::rigid::kernel::Solid;

/// About this share of a body's surface pushes it the same way at once, counting the turn that it gives.
pub const WETTED_SHARE: f64 = 0.33;

/// A point of an element that is near a body.
#[derive(Clone, Copy, Debug)]
pub struct Touch<S> {
    pub slots: [u32; 3],
    /// The point's barycentric weights on those slots.
    pub weights: Vec3<S>,
    pub body: u32,
    /// From the centre of mass of the body's compound to the point. Both take their impulse there, which keeps angular momentum.
    pub arm: Vec3<S>,
    pub normal: Vec3<S>,
    /// How far the point may move towards the body, in metres. It is negative if it must move away.
    pub clearance: S,
    /// The element's radius, if it stands firm: the body then meets it as if it could not be moved. It still takes the
    /// reaction, up to a move of this much, so that the collider's friction feels the load.
    pub firm_radius: Option<S>,
    pub friction: S,
    /// The share of the push that the body does not feel. See [`resilience`](super::resilience).
    pub loss: S,
    /// What the body adds to the density, if the element is liquid.
    pub density: Density<S>,
}

impl<S: Scalar> Touch<S> {
    /// The parts that yield to the body.
    #[inline(always)]
    pub fn yielding_parts(&self) -> impl Iterator<Item = (u32, S)> + use<S> {
        self.parts().take(if self.firm_radius.is_some() { 0 } else { 3 })
    }

    /// How far a push moves a slot whose weight times its inverse mass is `w`.
    #[inline(always)]
    pub fn moved(&self, push: Vec3<S>, w: S) -> Vec3<S> {
        push * self.firm_radius.map_or(w, |radius| w.min(radius.div_or_zero(push.length())))
    }

    /// Each slot that has a part in the point, with its weight.
    #[inline(always)]
    pub fn parts(&self) -> impl Iterator<Item = (u32, S)> + use<S> {
        let Vec3 { x, y, z } = self.weights;
        self.slots.into_iter().zip([x, y, z]).filter(|(_, weight)| weight.is_positive())
    }

    /// The overlap at the end of the substep, if the point moves by `travel` against the body.
    #[inline(always)]
    pub fn overlap(&self, travel: Vec3<S>) -> S {
        -(self.clearance + self.normal.dot(travel))
    }

    /// The impulse on the point, times the substep. `loaded_w` is the sum of weight × inverse mass × load over its
    /// slots, and `load` is the body's. A *load* is the sum of the overlaps at a slot or a body.
    pub fn push(&self, solid: &Solid<S>, load: S, loaded_w: S, travel: Vec3<S>) -> Vec3<S> {
        let overlap = self.overlap(travel);
        let push = overlap * overlap.div_or_zero(loaded_w + solid.w.along(self.normal, self.arm) * load);
        let slip = travel - self.normal * self.normal.dot(travel);
        let square = slip.dot(slip);
        let to_stop = overlap.div_or_zero(loaded_w + solid.w.along(slip, self.arm).div_or_zero(square) * load);
        self.normal * push - slip * to_stop.min((self.friction * push).div_or_zero(square.sqrt()))
    }
}

/// The body's part of the squared gradients in a particle's density constraint. All the liquid round a body corrects it
/// at once, which would shake a light one, so each particle counts on only its share of the body's mass.
pub fn squared_gradient<S: Scalar>(gradient: Vec3<S>, area: S, body_w: S, radius: S, liquid_w: S) -> S {
    let sharers = (area * S::splat(WETTED_SHARE / 4.0) / (radius * radius)).max(S::splat(1.0));
    gradient.dot(gradient) * sharers * body_w.div_or_zero(liquid_w)
}
