//! The keys of a scene file and their defaults. `docs/scenes.md` says more.

use serde::{Deserialize, Serialize};

pub use super::cloth::*;
pub use super::collider::*;
use super::keys::{Described, Form, table};
use super::lab::Lab;
use super::values::{Color, Named, words};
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

/// A body's table. Serde cannot both flatten shared keys into a table and refuse unknown ones, so they are pasted in.
macro_rules! body {
    ($name:ident { $($own:tt)* }) => {
        table!($name {
            /// What springs, seams, `--set` and exports call it. It is unique.
            name: Option<String> = None => main(),
            /// Without one, it takes the next of a palette.
            color: Option<Color> = None => main(),
            $($own)*
            /// What it starts with. A pin ignores it.
            velocity: Option<Vector> = None => unit("m/s").offer("[0, 0, 0]"),
            /// The indices of particles that never move.
            pins: Vec<u32> = Vec::new(),
            /// Whatever starts in one of these boxes is pinned.
            pin_boxes: Vec<PinBox> = Vec::new(),
            /// The name of a collider that carries its pins.
            pins_follow: Option<String> = None,
            /// Coulomb's coefficient. Two bodies have the geometric mean of theirs.
            friction: f64 = 0.3 => non_negative(0.0..=1.5),
            /// Whether it touches other bodies.
            collide: bool = true,
            /// Tests the whole of each particle's path against colliders, so that a fast one cannot pass through.
            bullet: bool = false,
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
    /// Of the format.
    version: i64 = VERSION,
    /// Shown in the window.
    title: String = String::new(),
    /// A sentence or two, shown in the window.
    about: String = String::new(),
    /// The step, and how it is cut up.
    time: Time = Time::default(),
    /// How bodies are moved.
    integrator: Integrators = Integrators::default(),
    /// What acts on everything.
    world: World = World::default(),
    /// Without it, the view frames the scene.
    camera: Option<Camera> = None,
    /// Without it, and with no force that stirs the air, there is a vacuum.
    air: Option<Air> = None => offer("{}"),
    /// Bodies of dust, grains or liquid.
    particles: Vec<Particles> = Vec::new(),
    /// Bodies of triangles.
    cloth: Vec<Cloth> = Vec::new(),
    /// Bodies of links.
    rope: Vec<Rope> = Vec::new(),
    /// Forces between two particles.
    spring: Vec<Spring> = Vec::new(),
    /// Constraints between two particles.
    link: Vec<Link> = Vec::new(),
    /// Cloth that is sewn to cloth.
    seam: Vec<Seam> = Vec::new(),
    /// Gravity between things, and currents in the air.
    force: Vec<Force> = Vec::new(),
    /// What bodies rest on, and cannot move.
    collider: Vec<Collider> = Vec::new(),
    /// What the window sets side by side, follows and plots.
    lab: Lab = Lab::default(),
});

table!(Time {
    /// The length of a step.
    dt: f64 = 1.0 / 60.0 => duration(),
    /// Each step is cut into this many.
    substeps: u32 = 20 => count(1..=200, MOST_SUBSTEPS),
    /// Passes over the constraints in a substep.
    iterations: u32 = 1 => count(1..=20, MOST_ITERATIONS),
    /// The most steps that one frame may take. Time owed beyond that is dropped.
    max_steps: u32 = 5 => count(1..=50, MOST_STEPS_A_FRAME),
});

table!(Integrators {
    /// For `[[particles]]`.
    particles: Integrator = Integrator::SemiImplicit,
    /// For cloth and ropes.
    cloth: Integrator = Integrator::Verlet,
});

table!(World {
    /// The acceleration of everything.
    gravity: Vector = [0.0, -9.81, 0.0] => unit("m/s²"),
    /// Slows everything: a = −drag v.
    drag: f64 = 0.0 => non_negative(0.0..=10.0).unit("1/s"),
    /// Decides every random start.
    seed: i64 = 0,
    /// Caps a velocity before the particle moves.
    speed_limit: Option<f64> = None => positive(0.1..=1000.0).unit("m/s").offer("5"),
});

table!(Air {
    /// That of air at sea level is 1.2.
    density: f64 = 1.2 => non_negative(0.0..=5.0).unit("kg/m³"),
    /// The air's velocity.
    wind: Vector = [0.0; 3] => unit("m/s"),
    /// The gusts, as a share of the wind's speed.
    turbulence: f64 = 0.0 => non_negative(0.0..=1.0),
    /// The largest gust.
    gust_size: f64 = 3.0 => positive(0.1..=30.0).unit("m"),
});

table!(Camera {
    /// Of the eye.
    position: Vector = [2.0, 1.0, 2.0] => unit("m"),
    /// What it looks at.
    target: Vector = [0.0; 3] => unit("m"),
    /// From the top of the view to the bottom.
    fov: f64 = 45.0 => positive(10.0..=120.0).unit("°"),
});

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of `min` and `max`")]
pub struct PinBox {
    pub min: Vector,
    pub max: Vector,
}

impl Described for PinBox {
    fn form() -> Form {
        Form::Table(|| {
            ["min", "max"].map(|name| super::keys::Key::new(name, "A corner.", &None::<Vector>).unit("m")).into()
        })
    }
}

body!(Particles {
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
    /// In air, on its cross-section.
    drag_coefficient: f64 = 0.47 => non_negative(0.0..=2.0),
});

words!(Kind { Dust = "dust", Grain = "grain", Liquid = "liquid" });

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "must be a number, or a list of numbers")]
pub enum Mass {
    Same(f64),
    Each(Vec<f64>),
}

impl Described for Mass {
    fn form() -> Form {
        Form::Either(vec![Form::Number, Vec::<f64>::form()])
    }
}

table!(Block {
    /// The first particle's centre.
    origin: Vector = [0.0, 1.0, 0.0] => unit("m"),
    /// Along each axis.
    counts: [u32; 3] = [10; 3] => count(1..=100, MOST_PARTICLES),
    /// From each centre to the next.
    spacing: f64 = 0.02 => positive(0.004..=1.0).unit("m"),
    /// Moves each by up to ± this.
    jitter: f64 = 0.0 => non_negative(0.0..=0.02).unit("m"),
});

table!(Scatter {
    /// The box's lowest corner.
    min: Vector = [0.0; 3] => unit("m"),
    /// Its highest.
    max: Vector = [1.0; 3] => unit("m"),
    /// How many.
    count: u32 = 1000 => count(1..=1_000_000, MOST_PARTICLES),
});

table!(Emitter {
    /// The centre of the ball that they are born in.
    position: Vector = [0.0; 3] => unit("m"),
    /// That ball's radius.
    radius: f64 = 0.05 => non_negative(0.0..=0.5).unit("m"),
    /// Births in a second.
    rate: f64 = 1000.0 => positive(1.0..=100_000.0).unit("1/s"),
    /// How long each lives.
    lifetime: f64 = 5.0 => positive(0.1..=60.0).unit("s"),
});

body!(Rope {
    /// A particle at each, joined by links that keep their length.
    points: Vec<Vector> = Vec::new() => unit("m").main(),
    /// Cuts each link into this many.
    subdivide: u32 = 1 => count(1..=200, MOST_VERTICES).main(),
    /// The mass of a metre.
    density: f64 = 0.1 => positive(0.005..=5.0).unit("kg/m").main(),
    /// Half of its thickness.
    radius: f64 = 0.005 => positive(0.001..=0.1).unit("m").main(),
});

/// A body's name, and an index in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a body and an index, like [\"bob\", 0]")]
pub struct End(pub String, pub u32);

impl Described for End {
    fn form() -> Form {
        Form::Tuple(vec![Form::Text, Form::Whole])
    }
}

/// The table of something that joins a particle to another, or to a fixed point.
macro_rules! tie {
    ($name:ident { $($own:tt)* }) => {
        table!($name {
            /// A body and an index, as in ["bob", 0].
            from: Option<End> = None => main(),
            /// Another particle.
            to: Option<End> = None => main(),
            /// A fixed point, in place of `to`.
            anchor: Option<Vector> = None => unit("m").main(),
            /// Without it, the length at the start.
            rest: Option<f64> = None => non_negative(0.0..=3.0).unit("m").offer("0.5").main(),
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
    /// The force for each metre of stretch.
    stiffness: f64 = 100.0 => non_negative(0.0..=1000.0).unit("N/m").main(),
    /// The force for each metre a second of stretching.
    damping: f64 = 0.0 => non_negative(0.0..=10.0).unit("N s/m").main(),
});

tie!(Link {
    /// Without it, the link is rigid.
    stiffness: Option<f64> = None => positive(1.0..=1e5).unit("N/m").offer("100").main(),
});

table!(Force {
    /// The last three stir the air, and so move whatever the air does.
    r#type: Option<ForceKind> = None => main(),
    /// Its centre.
    position: Option<Vector> = None => unit("m").only("type", &["attractor", "wind", "vortex"]).offer("[0, 0, 0]").main(),
    /// The acceleration a metre away. Without it, 1.
    strength: Option<f64> = None => unit("m³/s²").only("type", &["attractor"]).offer("1").main(),
    /// The constant of gravitation. Without it, 1.
    constant: Option<f64> = None => only("type", &["mutual-gravity"]).offer("1").main(),
    /// The distance within which the pull eases off.
    softening: Option<f64> = None
        => non_negative(0.0..=1.0).unit("m").only("type", &["attractor", "mutual-gravity"]).offer("0.1").main(),
    /// Of the air at its centre. Without it, [1, 0, 0].
    velocity: Option<Vector> = None => unit("m/s").only("type", &["wind"]).offer("[1, 0, 0]").main(),
    /// What it turns about. Without it, Y.
    axis: Option<Vector> = None => only("type", &["vortex"]).offer("[0, 1, 0]").main(),
    /// Of the air. Without it, 1.
    speed: Option<f64> = None => unit("m/s").only("type", &["vortex", "noise"]).offer("1").main(),
    /// Where a wind has fallen to a quarter, or a vortex is fastest.
    radius: Option<f64> = None => positive(0.05..=10.0).unit("m").only("type", &["wind", "vortex"]).offer("0.5").main(),
    /// The largest eddy. Without it, 1.
    size: Option<f64> = None => positive(0.05..=10.0).unit("m").only("type", &["noise"]).offer("1").main(),
});

words!(ForceKind { Attractor = "attractor", MutualGravity = "mutual-gravity", Wind = "wind", Vortex = "vortex", Noise = "noise" });

impl Named for Integrator {
    fn choices() -> Vec<(&'static str, Self)> {
        Self::ALL.map(|integrator| (integrator.name(), integrator)).to_vec()
    }
}

words!(Integrator);
