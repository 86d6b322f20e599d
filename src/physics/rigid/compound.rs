//! Compounds. Bodies that fixed joints join are the *parts* of one compound, which has one mass and one motion.
//!
//! Each part keeps its own shape and its own contacts. Every impulse on a part goes to the *lead*, which is the first
//! of them, and the others copy its motion. A body on its own is a compound of one part.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::body::{RigidBody, Shape};
use super::kernel::{Kinematics, Twist};
use super::mass::{MassProperties, diagonalise, outer};
use crate::geometry::DisjointSets;
use crate::math::Bounds;

/// A compound, as one of its parts sees it.
#[derive(Clone, Copy, Debug)]
pub struct Compound {
    /// The numbers of its first part, and of the one after this one.
    pub lead: u32,
    pub next: Option<u32>,
    pub has_other_parts: bool,
    /// In kilograms.
    pub mass: f64,
    /// Its principal moments of inertia for each kilogram, in m².
    pub moments: DVec3,
    pub area: f64,
    /// How far it reaches from its centre of mass, at most.
    pub radius: f64,
    /// From its centre of mass to the part's, in the part's principal frame.
    pub offset: DVec3,
    /// The rotation from its principal axes to the part's.
    pub axes: DQuat,
}

impl Compound {
    pub fn of_one(number: u32, shape: &Shape, mass: f64) -> Self {
        Self {
            lead: number,
            next: None,
            has_other_parts: false,
            mass,
            moments: shape.properties.moments,
            area: shape.properties.area,
            radius: shape.radius,
            offset: DVec3::ZERO,
            axes: DQuat::IDENTITY,
        }
    }

    fn principal_from_compound(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.axes, -self.offset)
    }
}

/// Makes a compound of each set of bodies that these pairs join.
pub fn join(bodies: &mut [RigidBody], pairs: impl Iterator<Item = [u32; 2]>) {
    let mut sets = DisjointSets::new(bodies.len() as u32);
    pairs.for_each(|[one, other]| _ = sets.join(one, other));
    let mut by_set = Vec::from_iter((0..bodies.len() as u32).map(|number| (sets.root(number), number)));
    by_set.sort_unstable();
    for set in by_set.chunk_by(|one, next| one.0 == next.0).filter(|set| set.len() > 1) {
        make_one(bodies, &Vec::from_iter(set.iter().map(|&(_, number)| number)));
    }
}

/// The compound starts with the momentum and the angular momentum of its parts.
fn make_one(bodies: &mut [RigidBody], numbers: &[u32]) {
    let parts = || numbers.iter().map(|&number| &bodies[number as usize]);
    let mass: f64 = parts().map(|part| part.mass).sum();
    let mean = |of: &dyn Fn(&RigidBody) -> DVec3| parts().map(|part| of(part) * (part.mass / mass)).sum::<DVec3>();
    let centre = mean(&|part| part.start.position.wide());
    let arm = |part: &RigidBody| part.start.position.wide() - centre;
    let own_inertia = |part: &RigidBody| {
        let axes = DMat3::from_quat(part.start.orientation.wide());
        axes * DMat3::from_diagonal(part.shape.properties.moments) * axes.transpose()
    };
    // By the parallel axis theorem, and for each kilogram.
    let about_centre = |part| own_inertia(part) + DMat3::IDENTITY * arm(part).length_squared() - outer(arm(part));
    let inertia: DMat3 = parts().map(|part| about_centre(part) * (part.mass / mass)).sum();
    let (orientation, moments) = diagonalise(inertia);

    let velocity = mean(&|part| part.start.twist.linear.wide());
    let momentum = mean(&|part| {
        own_inertia(part) * part.start.twist.angular.wide() + arm(part).cross(part.start.twist.linear.wide())
    });
    let twist = Twist { linear: velocity.into(), angular: (inertia.inverse() * momentum).into() };
    let area = outer_area(parts(), centre, orientation);
    let radius = parts().map(|part| arm(part).length() + part.shape.radius).fold(0.0, f64::max);

    for (nth, &number) in numbers.iter().enumerate() {
        let part = &mut bodies[number as usize];
        let (arm, from_world) = (arm(part), part.start.orientation.wide().inverse());
        part.start.twist = twist.shifted(arm.into());
        let (lead, next) = (numbers[0], numbers.get(nth + 1).copied());
        let (offset, axes) = (from_world * arm, from_world * orientation);
        part.compound = Compound { lead, next, has_other_parts: true, mass, moments, area, radius, offset, axes };
    }
}

/// About the area that air or liquid meets. Parts hide each other's faces, so it is no more than that of the box round
/// them. One that does not collide is taken to be ballast, unless they all are.
fn outer_area<'a>(parts: impl Iterator<Item = &'a RigidBody> + Clone, centre: DVec3, axes: DQuat) -> f64 {
    let any_collides = parts.clone().any(|part| part.collides);
    let outer = parts.filter(|part| part.collides || !any_collides);
    let corners = outer.clone().flat_map(|part| {
        let position = (axes.inverse() * (part.start.position.wide() - centre)).into();
        let orientation = (axes.inverse() * part.start.orientation.wide()).into();
        let Bounds { min, max } = part.loose_bounds(&Kinematics { position, orientation, ..part.start });
        [min, max]
    });
    MassProperties::of_box(Bounds::around(corners).size()).area.min(outer.map(|part| part.shape.properties.area).sum())
}

impl RigidBody {
    /// The centre of mass of its compound.
    pub fn compound_centre(&self, now: &Kinematics) -> DVec3 {
        now.position.wide() - now.orientation.wide() * self.compound.offset
    }

    /// Its state, where another `part` of its compound has the state `now`.
    pub fn moving_with(&self, part: &RigidBody, now: &Kinematics) -> Kinematics {
        let [ours, theirs] = [self.compound, part.compound];
        let world_from_compound = now.world_from_principal() * theirs.principal_from_compound();
        let position = (world_from_compound * ours.principal_from_compound().inverse()).translation;
        Kinematics {
            position: position.into(),
            orientation: (now.orientation.wide() * theirs.axes * ours.axes.inverse()).into(),
            twist: now.twist.shifted((position - now.position.wide()).into()),
        }
    }
}
