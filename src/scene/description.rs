//! The top-level keys of a scene, and their defaults. `docs/scenes.md` says more.

use super::keys::table;
use super::lab::Lab;
use super::values::{Named, words};
use super::{Cloth, Collider, Force, Integrator, Link, Particles, Rope, Seam, Spring};

pub const VERSION: i64 = 1;
pub const MOST_SUBSTEPS: u32 = 10_000;
pub const MOST_ITERATIONS: u32 = 100;
pub const MOST_STEPS_A_FRAME: u32 = 10_000;
/// In one body.
pub const MOST_PARTICLES: u32 = 1_000_000_000;
/// In all of a scene's cloth and ropes, with the particles that are joined to anything.
pub const MOST_VERTICES: u32 = 8_000_000;

/// A point or a vector: X, Y and Z, with Y up.
pub type Vector = [f64; 3];

table!(
/// All that a scene is. Fill in what differs from [`Default`], since later releases add keys.
Description {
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

table!(
/// The step, and how it is cut up.
Time {
    /// The length of a step.
    dt: f64 = 1.0 / 60.0 => duration(),
    /// Each step is cut into this many.
    substeps: u32 = 20 => count(1..=200, MOST_SUBSTEPS),
    /// Passes over the constraints in a substep.
    iterations: u32 = 1 => count(1..=20, MOST_ITERATIONS),
    /// The most steps that one frame may take. Time owed beyond that is dropped.
    max_steps: u32 = 5 => count(1..=50, MOST_STEPS_A_FRAME),
});

table!(
/// The integrator of each family of bodies.
Integrators {
    /// For `[[particles]]`.
    particles: Integrator = Integrator::SemiImplicit,
    /// For cloth and ropes.
    cloth: Integrator = Integrator::Verlet,
});

table!(
/// What acts on everything.
World {
    /// The acceleration of everything.
    gravity: Vector = [0.0, -9.81, 0.0] => unit("m/s²"),
    /// Slows everything: a = −drag v.
    drag: f64 = 0.0 => non_negative(0.0..=10.0).unit("1/s"),
    /// Decides every random start.
    seed: i64 = 0,
    /// Caps a velocity before the particle moves.
    speed_limit: Option<f64> = None => positive(0.1..=1000.0).unit("m/s").offer("5"),
});

table!(
/// The air, with its wind.
Air {
    /// That of air at sea level is 1.2.
    density: f64 = 1.2 => non_negative(0.0..=5.0).unit("kg/m³"),
    /// The air's velocity.
    wind: Vector = [0.0; 3] => unit("m/s"),
    /// The gusts, as a share of the wind's speed.
    turbulence: f64 = 0.0 => non_negative(0.0..=1.0),
    /// The largest gust.
    gust_size: f64 = 3.0 => positive(0.1..=30.0).unit("m"),
});

table!(
/// Where the scene is seen from.
Camera {
    /// Of the eye.
    position: Vector = [2.0, 1.0, 2.0] => unit("m"),
    /// What it looks at.
    target: Vector = [0.0; 3] => unit("m"),
    /// From the top of the view to the bottom.
    fov: f64 = 45.0 => positive(10.0..=120.0).unit("°"),
});

impl Named for Integrator {
    fn choices() -> Vec<(&'static str, Self)> {
        Self::ALL.map(|integrator| (integrator.name(), integrator)).to_vec()
    }
}

words!(Integrator);
