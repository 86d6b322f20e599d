//! The passes that step rigid bodies, and what they cost.

use super::ROUNDS;
use crate::world::Model;

/// One of the passes of a substep. They come in this order, with the particles' own passes before `Couple`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RigidPass {
    /// Adds gravity and the control's holds and wind zones to the velocities, and brings the manifolds up to date. In a
    /// pre-roll it keeps the bodies still instead.
    Begin { holds: u32, zones: u32, is_pre_roll: bool },
    /// Applies the impulses that the manifolds remember.
    WarmStart,
    /// Solves the joints, and the touches with particles and cloth.
    Couple { is_pre_roll: bool },
    /// Solves the manifolds. The last iteration also undoes overlap, closes the joints, and moves the bodies.
    Solve { is_last: bool },
}

impl RigidPass {
    pub fn name(self) -> &'static str {
        match self {
            Self::Begin { .. } => "rigid contact search",
            Self::WarmStart | Self::Solve { .. } => "rigid contacts",
            Self::Couple { .. } => "rigid joints and coupling",
        }
    }

    /// See [`Pass::work`](crate::solver::plan::Pass::work).
    pub fn work(self, model: &Model) -> u64 {
        let rigid = &model.rigid;
        let bodies = rigid.bodies.len() as u64;
        match self {
            Self::Begin { .. } => {
                bodies * (40 + model.surfaces.len() as u64 + if model.meshes.is_empty() { 0 } else { 400 })
            }
            Self::WarmStart => bodies * 40,
            Self::Couple { .. } => 8 * rigid.elements.len() as u64 + 20 * u64::from(ROUNDS) * rigid.joints.len() as u64,
            Self::Solve { .. } => bodies * 120,
        }
    }

    /// See [`Pass::bytes`](crate::solver::plan::Pass::bytes). It leaves out the contacts, whose number is not known.
    pub fn bytes(self, model: &Model) -> u64 {
        let particles = if matches!(self, Self::Couple { .. }) { model.rigid.elements.len() } else { 0 };
        (2 * 13 * model.rigid.bodies.len() + 6 * particles) as u64 * 4
    }
}
