//! The keys of a scene file and their defaults. `docs/scenes.md` says what they mean.

use serde::Deserialize;

pub use super::cloth::*;
pub use super::collider::*;
use super::lab::Lab;
use super::values::{Color, Named, by_name, duration, fraction, non_negative, positive, whole, words};
use crate::kernel::integrate::Integrator;

pub const VERSION: i64 = 1;
pub const MOST_SUBSTEPS: u32 = 10_000;
pub const MOST_ITERATIONS: u32 = 100;
pub const MOST_STEPS_A_FRAME: u32 = 10_000;
/// In one body.
pub const MOST_PARTICLES: u32 = 1_000_000_000;
/// In all of a scene's cloth and ropes, with the particles that are joined to anything.
pub const MOST_VERTICES: u32 = 8_000_000;

pub type Vector = [f64; 3];

/// A table whose keys are all optional, each written beside its default.
macro_rules! table {
    ($name:ident { $($(#[$rule:meta])* $key:ident: $kind:ty = $default:expr,)* }) => {
        #[derive(Clone, Debug, Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "a table")]
        pub struct $name {
            $($(#[$rule])* pub $key: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }
    };
}

pub(super) use table;

/// A body's table. Serde cannot both flatten shared keys into a table and refuse unknown ones, so they are pasted in.
macro_rules! body {
    ($name:ident { $($own:tt)* }) => {
        table!($name {
            name: Option<String> = None,
            color: Option<Color> = None,
            velocity: Option<Vector> = None,
            pins: Vec<u32> = Vec::new(),
            pin_boxes: Vec<PinBox> = Vec::new(),
            #[serde(deserialize_with = "non_negative")]
            friction: f64 = 0.3,
            collide: bool = true,
            bullet: bool = false,
            pins_follow: Option<String> = None,
            $($own)*
        });

        impl $name {
            pub fn shared(&self) -> BodyKeys<'_> {
                BodyKeys { name: self.name.as_deref(), color: self.color, velocity: self.velocity.unwrap_or_default(), friction: self.friction, collide: self.collide, bullet: self.bullet, pins: &self.pins, pin_boxes: &self.pin_boxes, pins_follow: self.pins_follow.as_deref() }
            }
        }
    };
}

pub(super) use body;

/// The keys that mean the same for every kind of body.
pub struct BodyKeys<'a> {
    pub name: Option<&'a str>,
    pub color: Option<Color>,
    pub velocity: Vector,
    pub friction: f64,
    pub collide: bool,
    pub bullet: bool,
    pub pins: &'a [u32],
    pub pin_boxes: &'a [PinBox],
    pub pins_follow: Option<&'a str>,
}

table!(SceneFile {
    version: i64 = VERSION,
    title: String = String::new(),
    about: String = String::new(),
    time: Time = Time::default(),
    integrator: Integrators = Integrators::default(),
    world: World = World::default(),
    camera: Option<Camera> = None,
    air: Option<Air> = None,
    particles: Vec<Particles> = Vec::new(),
    cloth: Vec<Cloth> = Vec::new(),
    rope: Vec<Rope> = Vec::new(),
    spring: Vec<Spring> = Vec::new(),
    link: Vec<Link> = Vec::new(),
    seam: Vec<Seam> = Vec::new(),
    force: Vec<Force> = Vec::new(),
    collider: Vec<Collider> = Vec::new(),
    lab: Lab = Lab::default(),
});

table!(Time {
    #[serde(deserialize_with = "duration")]
    dt: f64 = 1.0 / 60.0,
    #[serde(deserialize_with = "whole::<1, MOST_SUBSTEPS, _, _>")]
    substeps: u32 = 20,
    #[serde(deserialize_with = "whole::<1, MOST_ITERATIONS, _, _>")]
    iterations: u32 = 1,
    #[serde(deserialize_with = "whole::<1, MOST_STEPS_A_FRAME, _, _>")]
    max_steps: u32 = 5,
});

table!(Integrators {
    #[serde(deserialize_with = "by_name")]
    particles: Integrator = Integrator::SemiImplicit,
    #[serde(deserialize_with = "by_name")]
    cloth: Integrator = Integrator::Verlet,
});

table!(World {
    gravity: Vector = [0.0, -9.81, 0.0],
    #[serde(deserialize_with = "non_negative")]
    drag: f64 = 0.0,
    seed: i64 = 0,
    #[serde(deserialize_with = "positive")]
    speed_limit: Option<f64> = None,
});

table!(Air {
    #[serde(deserialize_with = "non_negative")]
    density: f64 = 1.2,
    wind: Vector = [0.0; 3],
    #[serde(deserialize_with = "non_negative")]
    turbulence: f64 = 0.0,
    #[serde(deserialize_with = "positive")]
    gust_size: f64 = 3.0,
});

table!(Camera {
    position: Vector = [2.0, 1.0, 2.0],
    target: Vector = [0.0; 3],
    #[serde(deserialize_with = "positive")]
    fov: f64 = 45.0,
});

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of `min` and `max`")]
pub struct PinBox {
    pub min: Vector,
    pub max: Vector,
}

body!(Particles {
    #[serde(deserialize_with = "by_name")]
    kind: Kind = Kind::Dust,
    #[serde(deserialize_with = "positive")]
    radius: f64 = 0.01,
    #[serde(deserialize_with = "positive")]
    mass: Option<Mass> = None,
    #[serde(deserialize_with = "non_negative")]
    velocity_spread: Vector = [0.0; 3],
    #[serde(deserialize_with = "non_negative")]
    drag_coefficient: f64 = 0.47,
    #[serde(deserialize_with = "non_negative")]
    viscosity: Option<f64> = None,
    #[serde(deserialize_with = "fraction")]
    cohesion: Option<f64> = None,
    positions: Option<Vec<Vector>> = None,
    velocities: Option<Vec<Vector>> = None,
    block: Option<Block> = None,
    scatter: Option<Scatter> = None,
    emitter: Option<Emitter> = None,
});

words!(Kind { Dust = "dust", Grain = "grain", Liquid = "liquid" });

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "must be a number, or a list of numbers")]
pub enum Mass {
    Same(f64),
    Each(Vec<f64>),
}

table!(Block {
    origin: Vector = [0.0, 1.0, 0.0],
    #[serde(deserialize_with = "whole::<1, MOST_PARTICLES, _, _>")]
    counts: [u32; 3] = [10; 3],
    #[serde(deserialize_with = "positive")]
    spacing: f64 = 0.02,
    #[serde(deserialize_with = "non_negative")]
    jitter: f64 = 0.0,
});

table!(Scatter {
    min: Vector = [0.0; 3],
    max: Vector = [1.0; 3],
    #[serde(deserialize_with = "whole::<1, MOST_PARTICLES, _, _>")]
    count: u32 = 1000,
});

table!(Emitter {
    position: Vector = [0.0; 3],
    #[serde(deserialize_with = "non_negative")]
    radius: f64 = 0.05,
    #[serde(deserialize_with = "positive")]
    rate: f64 = 1000.0,
    #[serde(deserialize_with = "positive")]
    lifetime: f64 = 5.0,
});

body!(Rope {
    points: Vec<Vector> = Vec::new(),
    #[serde(deserialize_with = "whole::<1, MOST_VERTICES, _, _>")]
    subdivide: u32 = 1,
    #[serde(deserialize_with = "positive")]
    density: f64 = 0.1,
    #[serde(deserialize_with = "positive")]
    radius: f64 = 0.005,
});

/// A body's name, and an index in it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(expecting = "a body and an index, like [\"bob\", 0]")]
pub struct End(pub String, pub u32);

/// The table of something that joins a particle to another, or to a fixed point.
macro_rules! tie {
    ($name:ident { $($own:tt)* }) => {
        table!($name {
            from: Option<End> = None,
            to: Option<End> = None,
            anchor: Option<Vector> = None,
            #[serde(deserialize_with = "non_negative")]
            rest: Option<f64> = None,
            $($own)*
        });

        impl $name {
            pub fn ends(&self) -> Ends<'_> {
                Ends { from: self.from.as_ref(), to: self.to.as_ref(), anchor: self.anchor, rest: self.rest }
            }
        }
    };
}

pub struct Ends<'a> {
    pub from: Option<&'a End>,
    pub to: Option<&'a End>,
    pub anchor: Option<Vector>,
    pub rest: Option<f64>,
}

tie!(Spring {
    #[serde(deserialize_with = "non_negative")]
    stiffness: f64 = 100.0,
    #[serde(deserialize_with = "non_negative")]
    damping: f64 = 0.0,
});

tie!(Link {
    #[serde(deserialize_with = "positive")]
    stiffness: Option<f64> = None,
});

table!(Force {
    #[serde(deserialize_with = "by_name")]
    r#type: Option<ForceKind> = None,
    position: Option<Vector> = None,
    strength: Option<f64> = None,
    constant: Option<f64> = None,
    #[serde(deserialize_with = "non_negative")]
    softening: Option<f64> = None,
    velocity: Option<Vector> = None,
    axis: Option<Vector> = None,
    speed: Option<f64> = None,
    #[serde(deserialize_with = "positive")]
    radius: Option<f64> = None,
    #[serde(deserialize_with = "positive")]
    size: Option<f64> = None,
});

words!(ForceKind { Attractor = "attractor", MutualGravity = "mutual-gravity", Wind = "wind", Vortex = "vortex", Noise = "noise" });

impl Named for Integrator {
    fn choices() -> Vec<(&'static str, Self)> {
        Self::ALL.map(|integrator| (integrator.name(), integrator)).to_vec()
    }
}
