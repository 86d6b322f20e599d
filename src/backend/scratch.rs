use crate::kernel::Motion;
use crate::kernel::force::Pull;
use crate::kernel::liquid::Pressure;
use crate::kernel::tear::Wish;
use crate::math::{Scalar, Vec3};
use crate::model::Model;

/// What the pool's passes hand to each other within a substep, in slot order. It means nothing between substeps.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Scratch<S = f64> {
    pub proposals: Vec<Motion<S>>,
    pub displacements: Vec<Vec3<S>>,
    /// The edges', and then the hinges'. Each has one for its length and one for its angle.
    pub multipliers: Vec<[S; 2]>,
    /// These two are empty where no particle pulls another.
    pub probes: Vec<Motion<S>>,
    pub joints: Vec<Pull<S>>,
    /// Empty where there is no air, balloon or tearing.
    pub areas: Vec<Vec3<S>>,
    /// For each fray.
    pub wishes: Vec<Wish<S>>,
    /// Empty where nothing touches.
    pub points: Vec<Point<S>>,
}

/// One slot, as contact has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point<S> {
    /// Where it was when the lists were made. None if it takes no part.
    pub listed_at: Option<Vec3<S>>,
    /// See [`split`](crate::kernel::contact::split).
    pub split: S,
    pub pressure: Pressure<S>,
    /// The mass that it has borrowed, as a multiple of its own.
    pub ballast: S,
}

impl<S: Scalar> Point<S> {
    pub fn cast<T: Scalar>(&self) -> Point<T> {
        let cast = |each: S| T::splat(each.into());
        Point {
            listed_at: self.listed_at.map(Vec3::cast),
            split: cast(self.split),
            pressure: self.pressure.map(cast),
            ballast: cast(self.ballast),
        }
    }
}

impl<S: Scalar> Scratch<S> {
    pub fn new(model: &Model) -> Self {
        let (pool, absent) = (
            &model.pool,
            Point { listed_at: None, split: S::splat(1.0), pressure: [S::zero(); 2], ballast: S::zero() },
        );
        let (count, still) = (pool.members.len(), Motion { displacement: Vec3::zero(), velocity: Vec3::zero() });
        Self {
            proposals: vec![still; count],
            displacements: vec![Vec3::zero(); count],
            multipliers: vec![[S::zero(); 2]; pool.schedule.constraint_count()],
            probes: vec![still; pool.joint_slots()],
            joints: vec![Pull::zero(); pool.joint_slots()],
            areas: vec![Vec3::zero(); pool.area_slots()],
            wishes: vec![Wish::none(); pool.tearing.frays.len()],
            points: vec![absent; model.contacts.as_ref().map_or(0, |contacts| contacts.body_of.len())],
        }
    }

    pub fn cast<T: Scalar>(&self) -> Scratch<T> {
        Scratch {
            proposals: self.proposals.iter().map(|each| each.cast()).collect(),
            displacements: self.displacements.iter().map(|each| each.cast()).collect(),
            multipliers: self.multipliers.iter().map(|both| both.map(|each| T::splat(each.into()))).collect(),
            probes: self.probes.iter().map(|each| each.cast()).collect(),
            joints: self.joints.iter().map(|each| each.cast()).collect(),
            areas: self.areas.iter().map(|each| each.cast()).collect(),
            wishes: self.wishes.iter().map(|each| each.cast()).collect(),
            points: self.points.iter().map(Point::cast).collect(),
        }
    }
}
