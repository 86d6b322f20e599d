//! Contact of rigid bodies with grains, liquid, cloth and ropes.
//!
//! An *element* is a particle, a triangle or a link. A *touch* is a point of one that is near a body, with the plane
//! that parts the two at the start of the substep. Touches are [found](find) in each substep, and [solved](solve) in rounds.

pub mod find;
pub mod resilience;
pub mod solve;

use crate::physics::collider::face::{CANNOT_TEAR, Face, faces_of};
use crate::physics::contact::Contacts;
use crate::world::{Body, CoupledParticles, Family, Substance};

/// The `tied_to` of an element that is tied to no body.
pub const NO_BODY: u32 = u32::MAX;

/// A particle, a triangle or a link that rigid bodies collide with.
#[derive(Clone, Copy, Debug)]
pub struct Element {
    /// A particle is a face whose three vertices are one.
    pub face: Face,
    pub radius: f64,
    /// The square root of its friction coefficient.
    pub friction_root: f64,
    pub kind: ElementKind,
    /// The lead of a compound that one of its vertices is pinned to. Contact with that one would fight the pin.
    pub tied_to: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementKind {
    Face,
    Vertex,
    /// A slot that is empty until tearing uses it.
    Spare,
    Grain,
    Liquid,
    /// Liquid that larger grains add density to as well.
    LiquidAmongBalls,
}

impl Element {
    pub fn is_liquid(&self) -> bool {
        matches!(self.kind, ElementKind::Liquid | ElementKind::LiquidAmongBalls)
    }
}

/// `tied_to` has the lead of the compound that each coupled slot is pinned to.
pub fn elements(
    bodies: &[Body],
    coupled: &CoupledParticles,
    contacts: Option<&Contacts>,
    tied_to: &[u32],
) -> Vec<Element> {
    let mut elements = Vec::new();
    let colliding =
        bodies.iter().enumerate().filter(|(_, body)| body.contact.collides && body.substance != Substance::Dust);
    for (number, body) in colliding {
        let is_among_balls = contacts
            .and_then(|contacts| Some(&contacts.size_classes[contacts.kinds[number].size_class?]))
            .is_some_and(|size_class| size_class.meets_balls);
        let kind_of = |slot: u32| match body.family() {
            Family::Cloth if coupled.members[slot as usize].mass > 0.0 => ElementKind::Vertex,
            Family::Cloth => ElementKind::Spare,
            Family::Particles if !body.is_liquid() => ElementKind::Grain,
            Family::Particles if is_among_balls => ElementKind::LiquidAmongBalls,
            Family::Particles => ElementKind::Liquid,
        };
        let alone = |slot: u32| (Face { slots: [slot; 3], first_corner: CANNOT_TEAR, attached: 0 }, kind_of(slot));
        let faces = faces_of(body).map(|face| (face, ElementKind::Face));
        elements.extend(body.coupled_slots().map(alone).chain(faces).map(|(face, kind)| Element {
            face,
            radius: body.contact.radius,
            // Friction would trap liquid under a body.
            friction_root: if body.is_liquid() { 0.0 } else { body.contact.friction.sqrt() },
            kind,
            tied_to: face.slots.iter().map(|&slot| tied_to[slot as usize]).fold(NO_BODY, u32::min),
        }));
    }
    elements
}
