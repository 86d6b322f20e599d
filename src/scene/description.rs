//! The top-level keys of a scene, and their defaults. `docs/scenes.md` is the user's reference for them.

use std::iter::empty;

use super::keys::table;
use super::lab::Lab;
use super::rigid::{Joint, Rigid};
use super::values::{Named, words};
use super::{Cloth, Collider, End, Force, Garment, Integrator, Link, Particles, Rope, Seam, Spring, Substeps};

pub const VERSION: i64 = 1;
pub const MOST_SUBSTEPS: u32 = 10_000;
pub const MOST_ITERATIONS: u32 = 100;
pub const MOST_STEPS_A_FRAME: u32 = 10_000;
/// The limit on the pre-roll, in seconds.
pub const LONGEST_PRE_ROLL: f64 = 60.0;
/// The limit on the number of particles in one body.
pub const MOST_PARTICLES: u32 = 1_000_000_000;
/// The limit on a scene's coupled particles: those of all cloth and ropes, and any others that interact.
pub const MOST_VERTICES: u32 = 8_000_000;

/// A point or a vector: X, Y and Z, with Y up.
pub type Vector = [f64; 3];

table!(
/// A whole scene as typed values. Set the fields that differ from [`Default`], since later releases add keys.
Description {
    /// The version of the scene format.
    version: i64 = VERSION,
    /// The scene's title, shown in the window.
    title: String = String::new(),
    /// A sentence or two about the scene, shown in the window.
    about: String = String::new(),
    /// The length of a step, and its numbers of substeps and iterations.
    time: Time = Time::default(),
    /// The time integrators for particles and for cloth.
    integrator: Integrators = Integrators::default(),
    /// The settings that apply to every body, such as gravity and drag.
    world: World = World::default(),
    /// The initial camera. By default the view frames the whole scene.
    camera: Option<Camera> = None,
    /// The backdrop that the scene is drawn against.
    studio: Studio = Studio::Light,
    /// The air and its wind. Without this or a wind, vortex or noise force, the scene is in a vacuum.
    air: Option<Air> = None => offer("{}"),
    /// The bodies of dust, grains or liquid.
    particles: Vec<Particles> = Vec::new(),
    /// The pieces of cloth, each a triangle mesh.
    cloth: Vec<Cloth> = Vec::new(),
    /// The garments, each a sewing pattern that gives a cloth for each panel, and their seams.
    garment: Vec<Garment> = Vec::new(),
    /// The ropes, each a chain of particles.
    rope: Vec<Rope> = Vec::new(),
    /// The rigid bodies, which move and turn.
    rigid: Vec<Rigid> = Vec::new(),
    /// The ball joints, hinges and fixed joints that hold rigid bodies.
    joint: Vec<Joint> = Vec::new(),
    /// The springs, each a force between two particles, points of rigid bodies or fixed points.
    spring: Vec<Spring> = Vec::new(),
    /// The links, each a distance constraint between two particles, points of rigid bodies or fixed points.
    link: Vec<Link> = Vec::new(),
    /// The seams, each of which sews two sets of cloth vertices together.
    seam: Vec<Seam> = Vec::new(),
    /// The force fields: attractors, mutual gravity, and currents in the air.
    force: Vec<Force> = Vec::new(),
    /// The solid obstacles that bodies collide with and cannot move.
    collider: Vec<Collider> = Vec::new(),
    /// The variants that the window runs side by side, and the particle and plots that it shows.
    lab: Lab = Lab::default(),
});

table!(
/// The length of a step, and its numbers of substeps and iterations.
Time {
    /// The length of one time step.
    dt: f64 = 1.0 / 60.0 => duration(),
    /// The number of substeps that each step is divided into, or "auto" for 20 or as many more as the scene needs.
    substeps: Substeps = Substeps::Auto => count(1..=200, MOST_SUBSTEPS),
    /// The number of solver passes over the constraints in each substep.
    iterations: u32 = 1 => count(1..=20, MOST_ITERATIONS),
    /// The most steps that one frame may take. Any time that is still due after them is dropped.
    max_steps: u32 = 5 => count(1..=50, MOST_STEPS_A_FRAME),
    /// The weightless time before step 0, in which seams close, layers sort themselves and figures ease into their clips.
    pre_roll: f64 = 0.0 => non_negative(0.0..=5.0).unit("s"),
});

impl Time {
    /// The last part of the pre-roll, in which figures leave their default pose. Garments are made for that pose, so
    /// they are put on before.
    pub(crate) fn figure_lead_in(&self) -> f64 {
        self.pre_roll / 2.0
    }

    /// The longest that seams and elastic may take, if they begin at `since`. In a pre-roll they end before figures move.
    pub(crate) fn longest_sewing(&self, since: f64) -> f64 {
        if since < 0.0 { self.pre_roll - self.figure_lead_in() } else { f64::INFINITY }
    }

    /// When a body began to move, given when an edit last put it back at its start, or else zero.
    pub(crate) fn began(&self, since: f64) -> f64 {
        if since > 0.0 { since } else { -self.pre_roll }
    }
}

table!(
/// The integrator of each family of bodies.
Integrators {
    /// The integrator for dust, grains and liquid.
    particles: Integrator = Integrator::SemiImplicit,
    /// The integrator for cloth and ropes.
    cloth: Integrator = Integrator::Verlet,
});

table!(
/// The settings that apply to every body, such as gravity and drag.
World {
    /// The acceleration of gravity.
    gravity: Vector = [0.0, -9.81, 0.0] => unit("m/s²"),
    /// The linear drag on every particle and rigid body, whose acceleration is −drag × velocity.
    drag: f64 = 0.0 => non_negative(0.0..=10.0).unit("1/s"),
    /// The seed for everything that is random in the scene.
    seed: i64 = 0,
    /// The speed that each particle's velocity is clamped to before the particle moves. By default there is no limit.
    speed_limit: Option<f64> = None => positive(0.1..=1000.0).unit("m/s").offer("5"),
});

table!(
/// The air, with its wind.
Air {
    /// The air's density, which is 1.2 at sea level.
    density: f64 = 1.2 => non_negative(0.0..=5.0).unit("kg/m³"),
    /// The velocity of the steady wind.
    wind: Vector = [0.0; 3] => unit("m/s"),
    /// The strength of the gusts: their root mean square speed, as a fraction of the wind's speed.
    turbulence: f64 = 0.0 => non_negative(0.0..=1.0),
    /// The size of the largest gusts.
    gust_size: f64 = 3.0 => positive(0.1..=30.0).unit("m"),
});

words!(
/// The backdrop that a scene is drawn against. A dark one suits stars, and trails of many colours.
Studio { Light = "light", Dark = "dark" });

table!(
/// The camera that the scene is first seen from.
Camera {
    /// The camera's position.
    position: Vector = [2.0, 1.0, 2.0] => unit("m"),
    /// The point that the camera looks at.
    target: Vector = [0.0; 3] => unit("m"),
    /// The vertical field of view.
    fov: f64 = 45.0 => positive(10.0..=120.0).unit("°"),
});

/// Defines `ends` and `ends_mut` from one list of the tables that join a particle `from` to a particle `to`.
macro_rules! tables_with_ends {
    ($($table:ident),*) => {
        impl Description {
            /// Each particle that a spring or a constraint names.
            pub(crate) fn ends(&self) -> impl Iterator<Item = &End> {
                empty()$(.chain(self.$table.iter().flat_map(|keys| [&keys.from, &keys.to])))*.flatten()
            }

            /// The same, each with the dotted path of its key.
            pub(crate) fn keyed_ends(&self) -> impl Iterator<Item = (String, &End)> {
                let tables = empty()$(.chain((0..).zip(&self.$table).map(|(nth, keys)| (stringify!($table), nth, [&keys.from, &keys.to]))))*;
                tables.flat_map(|(table, nth, ends): (&str, usize, _)| {
                    let keyed = ["from", "to"].into_iter().zip(ends);
                    keyed.filter_map(move |(key, end): (_, &Option<End>)| Some((format!("{table}.{nth}.{key}"), end.as_ref()?)))
                })
            }

            pub(crate) fn ends_mut(&mut self) -> impl Iterator<Item = &mut End> {
                empty()$(.chain(self.$table.iter_mut().flat_map(|keys| [&mut keys.from, &mut keys.to])))*.flatten()
            }
        }
    };
}

tables_with_ends!(spring, link);

impl Named for Integrator {
    fn choices() -> Vec<(&'static str, Self)> {
        Self::ALL.map(|integrator| (integrator.name(), integrator)).to_vec()
    }
}

words!(Integrator);
