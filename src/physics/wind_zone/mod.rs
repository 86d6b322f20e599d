//! Wind zones: cylinders of wind that the caller sets. They move light and heavy things alike, and need no air.

pub mod gpu;
pub mod kernel;
mod reference;
#[cfg(test)]
mod tests;

use crate::math::Vec3;

pub const MOST_WIND_ZONES: usize = 16;

/// A wind zone during one step, in the form that backends use.
#[derive(Clone, Copy, Debug)]
pub struct Zone {
    /// A point on its axis, and the unit vector along it.
    pub through: Vec3<f64>,
    pub axis: Vec3<f64>,
    pub speed: f64,
    pub radius: f64,
    /// Seeds the gusts, and so differs from step to step.
    pub key: u32,
}
