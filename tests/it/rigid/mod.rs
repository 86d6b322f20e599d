//! Rigid bodies, against formulas and conservation laws.

mod compounds;
mod contact;
mod coupling;
mod files;
mod joints;

use glam::{DQuat, DVec3};

use crate::support::{G, Run};

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]";
const FLOOR: &str = "collider = [{ shape = 'plane', friction = 0.5 }]";

/// It is 1 m long, and lies along X from the origin.
const BEAM: &str = "[[rigid]]\nname = 'beam'\nshape = 'box'\nsize = [1, 0.1, 0.1]\nmass = 2\nposition = [0.5, 0, 0]";

/// Gravity as it is on a slope of this many radians, which falls towards X.
fn slope(angle: f64) -> String {
    format!("world.gravity = [{}, {}, 0]", G * angle.sin(), -G * angle.cos())
}

impl Run {
    fn centre(&self, body: &str) -> DVec3 {
        self.x_of(body)[0]
    }

    fn velocity(&self, body: &str) -> DVec3 {
        self.0.rigid_motion(body).unwrap().velocity.into()
    }

    fn rotation(&self, body: &str) -> DQuat {
        DQuat::from_array(self.0.rigid_motion(body).unwrap().pose.rotation)
    }

    /// In radians a second.
    fn spin(&self, body: &str) -> DVec3 {
        self.0.rigid_motion(body).unwrap().spin.map(f64::to_radians).into()
    }

    /// The angular momentum of a box about its centre, for each kilogram.
    fn momentum_of_spin(&self, body: &str, size: DVec3) -> DVec3 {
        let rotation = self.rotation(body);
        rotation * ((size.length_squared() - size * size) / 12.0 * (rotation.inverse() * self.spin(body)))
    }
}
