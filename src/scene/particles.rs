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
    /// Dust touches colliders only. Grains and liquid touch each other, cloth and rope too.
    kind: Kind = Kind::Dust => main(),
    /// Of each particle.
    radius: f64 = 0.01 => positive(0.002..=0.5).unit("m").main(),
    /// A particle at each. A body has one of `positions`, `block`, `scatter` and `emitter`.
    positions: Option<Vec<Vector>> = None => unit("m"),
    /// One for each of `positions`, added to `velocity`.
    velocities: Option<Vec<Vector>> = None => unit("m/s"),
    /// A lattice of particles.
    block: Option<Block> = None,
    /// Particles at random in a box.
    scatter: Option<Scatter> = None,
    /// Particles that are born as time goes on.
    emitter: Option<Emitter> = None,
    /// Of each particle, or a list that goes with `positions`. Without it, that of a cube of water as wide.
    mass: Option<Mass> = None => positive(1e-4..=10.0).unit("kg").offer("0.008"),
    /// Kinematic. Without it, 0.001.
    viscosity: Option<f64> = None => non_negative(0.0..=0.05).unit("m²/s").only("kind", &["liquid"]).offer("0.001").main(),
    /// How strongly a drop holds together.
    cohesion: Option<f64> = None => fraction().only("kind", &["liquid"]).offer("0.2").main(),
    /// Adds up to ± this to each velocity.
    velocity_spread: Vector = [0.0; 3] => non_negative(0.0..=5.0).unit("m/s"),
    /// In air, on its cross-section. Without it, 0.47.
    drag_coefficient: Option<f64> = None => non_negative(0.0..=2.0).offer("0.47"),
});

impl Particles {
    /// From each centre of its block to the next.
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
    /// One for all.
    Same(f64),
    /// One for each of `positions`.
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
    /// The first particle's centre.
    origin: Vector = [0.0, 1.0, 0.0] => unit("m"),
    /// Along each axis.
    counts: [u32; 3] = [10; 3] => count(1..=100, MOST_PARTICLES),
    /// From each centre to the next. Without it, grains and liquid just touch, and dust is 0.02 apart.
    spacing: Option<f64> = None => positive(0.004..=1.0).unit("m").offer("0.02"),
    /// Moves each by up to ± this.
    jitter: f64 = 0.0 => non_negative(0.0..=0.02).unit("m"),
});

table!(
/// Particles at random in a box.
Scatter {
    /// The box's lowest corner.
    min: Vector = [0.0; 3] => unit("m"),
    /// Its highest.
    max: Vector = [1.0; 3] => unit("m"),
    /// How many.
    count: u32 = 1000 => count(1..=1_000_000, MOST_PARTICLES),
});

table!(
/// A source of particles.
Emitter {
    /// The centre of the ball that they are born in.
    position: Vector = [0.0; 3] => unit("m"),
    /// That ball's radius.
    radius: f64 = 0.05 => non_negative(0.0..=0.5).unit("m"),
    /// Births in a second.
    rate: f64 = 1000.0 => positive(1.0..=100_000.0).unit("1/s"),
    /// How long each lives.
    lifetime: f64 = 5.0 => positive(0.1..=60.0).unit("s"),
});
