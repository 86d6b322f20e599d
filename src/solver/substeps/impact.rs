//! The substeps that rigid bodies need, for the speeds that they start with and can gain by falling.

use glam::DVec3;

use super::stack::SHORTEST;
use super::{Cause, Limit};
use crate::math::Bounds;
use crate::physics::collider::Collider;
use crate::physics::rigid::{RigidBodies, RigidBody};
use crate::world::{Body, Family};

/// The share of its thickness that a body may move in a substep. At about twice this, a sheet can slip round it.
const MOST_TRAVEL: f64 = 0.1;
/// The share of its thickness that a body would move with all the energy of the hardest blow. It is about how far a
/// light body sinks when it is caught between a heavy one and whatever holds it.
const MOST_SINKING: f64 = 0.5;

/// A speed that a body must not cover more than `travel` metres a substep with.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    body: usize,
    cause: Cause,
    travel: f64,
    /// The square of the speed at the start, and the height through which it grows.
    square: f64,
    drop: f64,
}

impl Impact {
    pub fn limit(&self, gravity: f64) -> Limit {
        let longest = self.travel / (self.square + 2.0 * gravity * self.drop).sqrt();
        Limit { body: self.body, cause: self.cause, longest: longest.max(SHORTEST) }
    }
}

/// The lowest and the highest point of a box, along `up`.
fn heights(bounds: Bounds, up: DVec3) -> [f64; 2] {
    let (middle, half) = (bounds.centre().dot(up), bounds.size().dot(up.abs()) / 2.0);
    [middle - half, middle + half]
}

/// The lowest that any cloth or rope starts, if there is one that collides.
fn lowest_cloth(bodies: &[Body], up: DVec3) -> Option<f64> {
    let cloths = bodies.iter().filter(|body| body.family() == Family::Cloth && body.contact.collides);
    cloths.flat_map(|body| (0..body.slots).map(move |index| body.start(index).position.wide().dot(up))).reduce(f64::min)
}

/// The bodies that may come to lie on cloth or rope. One that starts below all of it, and stays there, does not.
pub fn lying_on_cloth<'a>(bodies: &[Body], rigid: &'a RigidBodies, gravity: DVec3) -> Vec<&'a RigidBody> {
    let up = -gravity.normalize_or_zero();
    let Some(cloth) = (!rigid.is_empty()).then(|| lowest_cloth(bodies, up)).flatten() else { return Vec::new() };
    let may_rise = |body: &RigidBody| !rigid.joints.is_empty() || body.start.twist.linear.wide().dot(up) > 0.0;
    let is_above = |body: &RigidBody| heights(body.loose_bounds(&body.start), up)[1] >= cloth;
    rigid.bodies.iter().filter(|body| body.collides && !body.is_fixed && (may_rise(body) || is_above(body))).collect()
}

/// The impact of each body on cloth, and the hardest that one body can give another.
pub fn find(bodies: &[Body], rigid: &RigidBodies, colliders: &[Collider], gravity: DVec3) -> Vec<Impact> {
    let up = -gravity.normalize_or_zero();
    let colliding = (bodies.len()..).zip(&rigid.bodies).filter(|(_, body)| body.collides);
    let moving = colliding.clone().filter(|(_, body)| !body.is_fixed);
    if moving.clone().next().is_none() {
        return Vec::new();
    }
    let bottom = |body: &RigidBody| heights(body.loose_bounds(&body.start), up)[0];
    let square = |body: &RigidBody| body.start.twist.linear.wide().length_squared();

    let mut impacts = Vec::new();
    if let Some(cloth) = lowest_cloth(bodies, up) {
        impacts.extend(moving.clone().map(|(number, body)| Impact {
            body: number,
            cause: Cause::Speed,
            travel: MOST_TRAVEL * body.shape.thickness,
            square: square(body),
            drop: (bottom(body) - cloth).max(0.0),
        }));
    }
    let mut leads = moving.clone().map(|(_, body)| body.compound.lead);
    if leads.next().is_some_and(|first| leads.any(|lead| lead != first)) {
        let floors = colliders.iter().map(|collider| {
            let surface = &collider.surface;
            surface.centre.wide().dot(up)
                + heights(collider.local_bounds(), surface.local_from_world(up.into()).wide())[0]
        });
        let floor = floors.chain(colliding.map(|(_, body)| bottom(body))).fold(f64::MAX, f64::min);
        // Its centre can fall until it lies flat on the floor.
        let drop = |body: &RigidBody| (body.start.position.wide().dot(up) - body.shape.thickness - floor).max(0.0);
        let most = |of: &dyn Fn(&RigidBody) -> f64| {
            moving.clone().map(|(_, body)| body.compound.mass * of(body)).fold(0.0, f64::max)
        };
        let strength = |body: &RigidBody| body.shape.thickness * body.compound.mass.sqrt();
        let weakest = moving.clone().min_by(|one, other| strength(one.1).total_cmp(&strength(other.1)));
        impacts.extend(weakest.map(|(number, body)| Impact {
            body: number,
            cause: Cause::Blows,
            travel: MOST_SINKING * body.shape.thickness,
            square: most(&square) / body.compound.mass,
            drop: most(&drop) / body.compound.mass,
        }));
    }
    impacts
}
