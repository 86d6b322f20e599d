//! The keys of `[[particles]]`.

use serde::Deserialize;

use super::body::{BodyKeys, body};
use super::description::MOST_PARTICLES;
use super::keys::{Described, Form, table};
use super::values::words;
use super::{Color, PinBox, Vector};

body!(
/// A body of dust, grains or liquid.
Particles {
    /// The kind of particle. Dust is stopped by colliders and cloth, and pushes nothing. Grains and liquid collide with
    /// each other too, and with ropes, and push what they touch.
    kind: Kind = Kind::Dust => main(),
    /// The radius of each particle.
    radius: f64 = 0.01 => positive(0.002..=0.5).unit("m").main(),
    /// The initial position of each particle. A body has exactly one of `positions`, `block`, `scatter` and `emitter`.
    positions: Option<Vec<Vector>> = None => unit("m"),
    /// An initial velocity for each of `positions`, which is added to `velocity`.
    velocities: Option<Vec<Vector>> = None => unit("m/s"),
    /// Places the particles on a regular lattice.
    block: Option<Block> = None,
    /// Places the particles at random in a box.
    scatter: Option<Scatter> = None,
    /// Emits the particles at a steady rate as the simulation runs.
    emitter: Option<Emitter> = None,
    /// The mass of each particle, or a list with one mass for each of `positions`. The default is the mass of a cube of
    /// water as wide as the particle.
    mass: Option<Mass> = None => positive(1e-4..=10.0).unit("kg").offer("0.008"),
    /// The liquid's kinematic viscosity. The default is 0.001.
    viscosity: Option<f64> = None => non_negative(0.0..=0.05).unit("m²/s").only("kind", &["liquid"]).offer("0.001").main(),
    /// How strongly the liquid holds together in drops. The default is 0.
    cohesion: Option<f64> = None => fraction().only("kind", &["liquid"]).offer("0.2").main(),
    /// The largest random amount that is added to or taken from each initial velocity, along each axis.
    velocity_spread: Vector = [0.0; 3] => non_negative(0.0..=5.0).unit("m/s"),
    /// The aerodynamic drag coefficient, based on a particle's cross-section. The default is 0.47, that of a sphere.
    drag_coefficient: Option<f64> = None => non_negative(0.0..=2.0).offer("0.47"),
});

impl Particles {
    /// The distance between neighbouring centres in the body's block, in metres.
    pub(crate) fn spacing(&self) -> f64 {
        let given = self.block.as_ref().and_then(|block| block.spacing);
        given.unwrap_or(if self.kind == Kind::Dust { 0.02 } else { 2.0 * self.radius })
    }
}

words!(
/// What particles are made of.
Kind { Dust = "dust", Grain = "grain", Liquid = "liquid" });

/// The mass of particles, in kilograms.
#[derive(Clone, Debug, PartialEq, serde::Serialize, Deserialize)]
#[serde(untagged, expecting = "must be a number, or a list of numbers")]
pub enum Mass {
    /// The same mass for every particle.
    Same(f64),
    /// One mass for each of `positions`.
    Each(Vec<f64>),
}

impl Described for Mass {
    fn form() -> Form {
        Form::Either(vec![Form::Number, Vec::<f64>::form()])
    }
}

table!(
/// A lattice of particles.
Block {
    /// The centre of the first particle, at the block's lowest corner.
    origin: Vector = [0.0, 1.0, 0.0] => unit("m"),
    /// The number of particles along X, Y and Z.
    counts: [u32; 3] = [10; 3] => count(1..=100, MOST_PARTICLES),
    /// The distance between neighbouring centres. By default grains and liquid just touch, and dust is 0.02 apart.
    spacing: Option<f64> = None => positive(0.004..=1.0).unit("m").offer("0.02"),
    /// The largest random distance that each particle is moved from its lattice point, along each axis.
    jitter: f64 = 0.0 => non_negative(0.0..=0.02).unit("m"),
});

table!(
/// Particles at random in a box.
Scatter {
    /// The corner of the box with the smallest X, Y and Z.
    min: Vector = [0.0; 3] => unit("m"),
    /// The corner of the box with the largest X, Y and Z.
    max: Vector = [1.0; 3] => unit("m"),
    /// The number of particles.
    count: u32 = 1000 => count(1..=1_000_000, MOST_PARTICLES),
});

table!(
/// A source that emits particles at a steady rate.
Emitter {
    /// The centre of the sphere in which particles are emitted.
    position: Vector = [0.0; 3] => unit("m"),
    /// The radius of the sphere in which particles are emitted.
    radius: f64 = 0.05 => non_negative(0.0..=0.5).unit("m"),
    /// The number of particles that are emitted each second.
    rate: f64 = 1000.0 => positive(1.0..=100_000.0).unit("1/s"),
    /// The time for which each particle lives.
    lifetime: f64 = 5.0 => positive(0.1..=60.0).unit("s"),
});
