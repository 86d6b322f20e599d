//! The substeps that rigid bodies need, where they are stacked.
//!
//! A contact is no stiffer than about m / h². So a column of bodies is an elastic rod, which sinks under its own weight
//! and, if it is tall enough, buckles.

use glam::DVec3;

use super::{Cause, Limit};
use crate::math::Bounds;
use crate::physics::rigid::RigidBodies;
use crate::physics::rigid::contact::search::Index;

/// The greatest g h² n² / t, for a pile of n bodies that are each t tall.
const MOST_SINKING: f64 = 5e-3;
/// The greatest g h² Σ M H² / (I t), for a body of inertia I with masses M at heights H on it. It buckles at about 0.25.
const MOST_LEANING: f64 = 0.033;
/// In seconds. No rigid body asks for shorter substeps, which are 200 in a step of 1/60 s.
pub const SHORTEST: f64 = 1.0001 / 12_000.0;

/// The body that asks the most of the substep, and the greatest g h² that it allows, in metres.
#[derive(Clone, Copy, Debug)]
pub struct Stack {
    body: usize,
    most_fall: f64,
}

/// What lies on a body.
#[derive(Clone, Copy, Default)]
struct Above {
    layers: f64,
    /// Of the bodies that stand on it with no gap: Σ M, Σ M H and Σ M H².
    moments: [f64; 3],
}

impl Stack {
    /// Judges the bodies as they start. The first has the number `first`.
    pub fn find(rigid: &RigidBodies, first: usize, gravity: DVec3) -> Option<Self> {
        let bodies = &rigid.bodies;
        let up = -gravity.try_normalize()?;
        let upright = glam::DQuat::from_rotation_arc(up, DVec3::Y);
        let boxes = Vec::from_iter(bodies.iter().map(|body| {
            let mut start = body.start;
            start.position = (upright * start.position.wide()).into();
            start.orientation = (upright * start.orientation.wide()).into();
            body.loose_bounds(&start)
        }));
        let colliding = (0..).zip(&boxes).filter(|&(number, _)| bodies[number as usize].collides);
        let index =
            Index::new::<f64>(colliding.clone().map(|(number, each)| (number, [each.min.into(), each.max.into()])));
        let middle = |number: usize| boxes[number].centre();
        let mut order = Vec::from_iter(colliding.map(|(number, _)| number as usize));
        order.sort_by(|&one, &other| middle(other).y.total_cmp(&middle(one).y));

        let mut above = vec![Above::default(); bodies.len()];
        let mut worst = None::<Self>;
        for number in order {
            let (body, Bounds { min, max }) = (&bodies[number], boxes[number]);
            let Above { layers, moments: [mass, first_moment, second_moment] } = above[number];
            let height = max.y - min.y;
            let inertia = body.inverse_moments().max_element().recip();
            let most_fall =
                f64::min(MOST_SINKING * height / (layers * layers), MOST_LEANING * inertia * height / second_moment);
            if worst.is_none_or(|worst| most_fall < worst.most_fall) {
                worst = Some(Self { body: first + number, most_fall });
            }

            // It lies on the nearest body that is lower, and within two of its heights.
            let centre = middle(number);
            let reach = (max - min) / 4.0;
            let mut under = None::<(f64, usize)>;
            let below = [(centre - reach).with_y(min.y - 2.0 * height), (centre + reach).with_y(min.y)];
            index.visit::<f64>(below.map(Into::into), |other| {
                let found = (middle(other as usize).distance(centre), other as usize);
                let is_under = middle(found.1).y < min.y && rigid.collide(number as u32, other);
                if is_under && under.is_none_or(|nearest| found < nearest) {
                    under = Some(found);
                }
            });
            let Some((_, under)) = under else { continue };
            above[under].layers = above[under].layers.max(layers + 1.0);
            let rise = centre.y - middle(under).y;
            let half = |number: usize| bodies[number].shape.half_size.max_element() + bodies[number].shape.rounding;
            if min.y - boxes[under].max.y < height / 4.0 && rise < 1.25 * (half(number) + half(under)) {
                let mass = mass + body.mass;
                let own =
                    [mass, first_moment + mass * rise, second_moment + 2.0 * first_moment * rise + mass * rise * rise];
                above[under].moments.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
            }
        }
        worst
    }

    pub fn limit(&self, gravity: f64) -> Limit {
        Limit { body: self.body, cause: Cause::Stack, longest: (self.most_fall / gravity).sqrt().max(SHORTEST) }
    }
}
