//! A bound on the scene, so that particles that have flown far away do not keep forcing neighbour searches.

use glam::DVec3;

use crate::math::{Bounds, Scalar, Vec3};
use crate::scene::Description;

const HORIZON_IN_SIZES: f64 = 10.0;
const HORIZON_IN_MARGINS: f64 = 1000.0;

/// A ball much larger than the scene. A particle outside it gets new lists once a step, and triggers no search between.
#[derive(Clone, Copy, Debug)]
pub struct Horizon {
    pub centre: Vec3<f64>,
    pub radius: f64,
}

impl Horizon {
    pub fn round(scene: &Description, mut starts: Vec<DVec3>, margin: f64) -> Self {
        // Ignore the outermost 1% at each end of each axis, which may be far off already.
        let few = starts.len() / 100;
        let last = starts.len() - 1;
        let mut nth = |nth| {
            DVec3::from(
                [0, 1, 2].map(|axis| starts.select_nth_unstable_by(nth, |a, b| a[axis].total_cmp(&b[axis])).1[axis]),
            )
        };
        let colliders = scene.collider.iter().map(|keys| DVec3::from(keys.position));
        let bounds = Bounds::around([nth(few), nth(last - few)].into_iter().chain(colliders));
        Self {
            centre: bounds.centre().into(),
            radius: (HORIZON_IN_SIZES * bounds.size().length()).max(HORIZON_IN_MARGINS * margin),
        }
    }

    #[inline(always)]
    pub fn holds<S: Scalar>(&self, point: Vec3<S>) -> bool {
        let away = point - self.centre.cast();
        away.dot(away).less(S::splat(self.radius * self.radius))
    }
}
