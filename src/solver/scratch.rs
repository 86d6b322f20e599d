//! The intermediate values of a substep, in a form that can be compared between backends.

use crate::math::{Scalar, Vec3};
use crate::physics::Motion;
use crate::physics::fabric_contact::reference::Handover;
use crate::physics::force::kernel::Pull;
use crate::physics::liquid::kernel::Pressure;
use crate::physics::rigid::state::RigidScratch;
use crate::physics::tear::kernel::ProposedSplit;
use crate::solver::schedule::MOST_ROWS;
use crate::world::Model;

/// What passes hand to each other within a step, by coupled slot. It means nothing between steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scratch<S = f64> {
    /// The motion that the integrator predicts for each slot, before any constraint or contact.
    pub proposals: Vec<Motion<S>>,
    pub displacements: Vec<Vec3<S>>,
    /// What rounding has kept out of each position so far in the step.
    pub residuals: Vec<Vec3<S>>,
    /// The Lagrange multipliers of each constraint, kind after kind.
    pub multipliers: Vec<[S; MOST_ROWS]>,
    /// Where the pair forces are evaluated. This and `pair_forces` are empty if the model has none.
    pub evaluation_points: Vec<Motion<S>>,
    pub pair_forces: Vec<Pull<S>>,
    /// Each vertex's area, along its normal. Empty where there is no air and no surface mesh.
    pub areas: Vec<Vec3<S>>,
    /// One for each tear candidate.
    pub proposed_splits: Vec<ProposedSplit<S>>,
    /// Empty in a model without contact.
    pub points: Vec<Point<S>>,
    /// Empty in a model without fabric contact.
    pub handovers: Vec<Handover>,
    /// One for each rigid body.
    pub rigid: Vec<RigidScratch<S>>,
}

/// The contact state of one slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point<S> {
    /// The slot's position when the neighbour lists were made. None if it takes no part in contact.
    pub listed_at: Option<Vec3<S>>,
    /// The [mass-splitting factor](crate::physics::contact::kernel::split).
    pub split: S,
    pub pressure: Pressure<S>,
    /// The mass that mass scaling has added to the slot, as a multiple of its own.
    pub added_mass: S,
}

impl<S: Scalar> Point<S> {
    pub fn cast<T: Scalar>(&self) -> Point<T> {
        let cast = |each: S| T::splat(each.into());
        Point {
            listed_at: self.listed_at.map(Vec3::cast),
            split: cast(self.split),
            pressure: self.pressure.cast(),
            added_mass: cast(self.added_mass),
        }
    }
}

impl<S: Scalar> Scratch<S> {
    pub fn new(model: &Model) -> Self {
        let coupled = &model.coupled;
        let absent = Point { listed_at: None, split: S::splat(1.0), pressure: Pressure::none(), added_mass: S::zero() };
        let count = coupled.members.len();
        let still = Motion { displacement: Vec3::zero(), velocity: Vec3::zero() };
        Self {
            proposals: vec![still; count],
            displacements: vec![Vec3::zero(); count],
            residuals: vec![Vec3::zero(); count],
            multipliers: vec![[S::zero(); MOST_ROWS]; coupled.schedule.constraint_count()],
            evaluation_points: vec![still; coupled.pair_force_slots()],
            pair_forces: vec![Pull::zero(); coupled.pair_force_slots()],
            areas: vec![Vec3::zero(); coupled.area_slots()],
            proposed_splits: vec![ProposedSplit::none(); coupled.tearing.candidates.len()],
            points: vec![absent; model.contacts.as_ref().map_or(0, |contacts| contacts.body_of.len())],
            handovers: Vec::new(),
            rigid: Vec::new(),
        }
    }

    /// The push of each slot's pressure. None for a slot that takes no part in contact.
    pub fn pressures(&self) -> Vec<Option<S>> {
        self.points.iter().map(|point| point.listed_at.map(|_| point.pressure.push)).collect()
    }

    pub fn cast<T: Scalar>(&self) -> Scratch<T> {
        Scratch {
            proposals: self.proposals.iter().map(|each| each.cast()).collect(),
            displacements: self.displacements.iter().map(|each| each.cast()).collect(),
            residuals: self.residuals.iter().map(|each| each.cast()).collect(),
            multipliers: self.multipliers.iter().map(|rows| rows.map(|each| T::splat(each.into()))).collect(),
            evaluation_points: self.evaluation_points.iter().map(|each| each.cast()).collect(),
            pair_forces: self.pair_forces.iter().map(|each| each.cast()).collect(),
            areas: self.areas.iter().map(|each| each.cast()).collect(),
            proposed_splits: self.proposed_splits.iter().map(|each| each.cast()).collect(),
            points: self.points.iter().map(Point::cast).collect(),
            handovers: self.handovers.clone(),
            rigid: self.rigid.iter().map(RigidScratch::cast).collect(),
        }
    }
}
