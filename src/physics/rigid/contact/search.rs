//! Finds the bodies that are near each other, near a collider or near a particle.
//!
//! Each body is listed with a box that it should stay in for the whole step. If one leaves its box, all are listed again.

use std::ops::ControlFlow;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::manifold::{SKIN, tolerance};
use crate::math::{Scalar, Vec3};
use crate::physics::World;
use crate::physics::rigid::kernel::Solid;
use crate::physics::rigid::outline::Outlines;

/// A box is grown by this share of the body's radius, for the speed that the body may gain within the step.
pub const SPARE_ROOM: f64 = 0.1;

/// The lowest and the highest corner of a box.
pub type Corners<S> = [Vec3<S>; 2];

fn grown<S: Scalar>(solid: &Solid<S>, margin: S) -> Corners<S> {
    let extent = solid.extent().map(|half| half + margin);
    [solid.surface.centre - extent, solid.surface.centre + extent]
}

/// How far from a body anything must be, to be left out for `seconds`.
fn margin<S: Scalar>(solid: &Solid<S>, seconds: S) -> S {
    tolerance(solid) * S::splat(SKIN) + solid.own_twist().speed(solid.core_radius()) * seconds
}

fn step_margin<S: Scalar>(world: &World<S>, solid: &Solid<S>, dt: S) -> S {
    margin(solid, dt) + solid.radius * S::splat(SPARE_ROOM) + world.gravity.length() * dt * dt
}

pub fn listed_box<S: Scalar>(world: &World<S>, solid: &Solid<S>, dt: S) -> Corners<S> {
    grown(solid, step_margin(world, solid, dt))
}

/// Whether a body could leave its listed box in this substep.
pub fn may_leave<S: Scalar>(solid: &Solid<S>, [low, high]: Corners<S>, h: S) -> bool {
    let [min, max] = grown(solid, margin(solid, h));
    let beyond = (low - min).zip(max - high, S::max);
    beyond.x.max(beyond.y).max(beyond.z).is_positive()
}

/// Whether a body may touch a collider's surface within the step.
pub fn is_near_collider<S: Scalar>(outlines: &Outlines<S>, body: &Solid<S>, collider: &Solid<S>, dt: S) -> bool {
    let centre = body.surface.centre;
    let approach = collider.twist.at(centre - collider.surface.centre).length()
        + collider.twist.angular.length() * body.radius
        + outlines.deforming_speed(&collider.surface);
    // A corner of the listed box is √3 margins from where it was.
    let reach = body.radius + step_margin(&outlines.around.world, body, dt) * S::splat(2.0) + approach * dt;
    outlines.gap(&collider.surface, centre, reach).0.distance.less(reach)
}

/// The listed boxes of the bodies that collide with others.
#[derive(Default)]
pub struct Index(RTree<GeomWithData<Rectangle<[f64; 3]>, u32>>);

impl Index {
    pub fn new<S: Scalar>(boxes: impl Iterator<Item = (u32, Corners<S>)>) -> Self {
        let wide = boxes.map(|(body, corners)| (body, corners.map(Vec3::wide)));
        // A body that has blown up is reported at the end of the step.
        let finite = wide.filter(|(_, corners)| corners.iter().all(|corner| corner.is_finite()));
        let items =
            finite.map(|(body, [low, high])| GeomWithData::new(Rectangle::from_corners(low.into(), high.into()), body));
        Self(RTree::bulk_load(items.collect()))
    }

    /// Visits each body whose box overlaps this one. The order depends on the boxes alone.
    #[inline]
    pub fn visit<S: Scalar>(&self, corners: Corners<S>, mut visit: impl FnMut(u32)) {
        let [low, high] = corners.map(|corner| corner.wide().to_array());
        _ = self.0.locate_in_envelope_intersecting_int(AABB::from_corners(low, high), |found| {
            visit(found.data);
            ControlFlow::<()>::Continue(())
        });
    }
}
