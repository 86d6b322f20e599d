//! A scene built into what does not change while it runs, in f64 until a backend narrows it.

mod body;
mod cloth;
mod collider;
mod emitter;
pub mod joint;
mod particles;
mod pool;
mod rope;
pub mod schedule;
mod state;
mod stiffness;

use glam::{DMat3, DVec3};

pub use self::body::{Body, Family, Home, Recipe, Weight};
pub use self::collider::{Collider, MOST_SURFACES};
pub use self::emitter::{Emitter, RollCall};
use self::pool::PoolBuilder;
pub use self::pool::{Pool, SpringEnd, Tether};
pub use self::state::{Moment, Settings, State};
use crate::error::{Error, Result};
use crate::kernel::collide::Surface;
use crate::kernel::force::Attractor;
use crate::scene::Scene;

#[derive(Debug)]
pub struct Model {
    /// The scene's, for messages.
    pub name: String,
    /// Particles, then cloth and then ropes, each in file order.
    pub bodies: Vec<Body>,
    pub pool: Pool,
    /// The colliders as the scene has them, for drawing.
    pub colliders: Vec<Collider>,
    /// The colliders as particles meet them.
    pub surfaces: Vec<Surface<f64>>,
    pub attractors: Vec<Attractor<f64>>,
    pub warnings: Vec<String>,
}

impl Model {
    pub fn build(scene: &Scene) -> Result<Self> {
        let (mut bodies, mut warnings) = (Vec::new(), Vec::new());
        let mut pool = PoolBuilder::default();
        for (number, keys) in scene.file.particles.iter().enumerate() {
            let mut site = body::Site::new(scene, "particles", number, &bodies, &mut warnings);
            let mut body = particles::build(&mut site, keys)?;
            if body.emitter().is_none() && joint::reaches(scene, &body.name) {
                site.require_room(&pool, "", body.slots.into())?;
                pool.admit(&mut body);
            }
            bodies.push(body);
        }
        for (number, keys) in scene.file.cloth.iter().enumerate() {
            let mut site = body::Site::new(scene, "cloth", number, &bodies, &mut warnings);
            bodies.push(cloth::build(&mut site, keys, &mut pool)?);
        }
        for (number, keys) in scene.file.rope.iter().enumerate() {
            let mut site = body::Site::new(scene, "rope", number, &bodies, &mut warnings);
            bodies.push(rope::build(&mut site, keys, &mut pool)?);
        }
        joint::add_ties(scene, &bodies, &mut pool)?;
        let attractors = joint::add_forces(scene, &bodies, &mut pool)?;
        if let Some(end) = &scene.file.lab.follow {
            joint::find(scene, "lab.follow", end, &bodies)?;
        }
        let pool = pool.finish(&mut bodies);
        let (colliders, surfaces) = collider::build(scene)?;
        Ok(Self { name: scene.name().into(), bodies, pool, colliders, surfaces, attractors, warnings })
    }

    /// Whether there is room for the free particles, at so many bytes each. The pool's was checked as it was built.
    pub fn require_memory(&self, bytes_each: usize) -> Result<()> {
        let count = self.bodies.iter().map(|body| body.free_slots() as u64).sum();
        crate::memory::require(count, bytes_each as u64, "particles")
            .map_err(|cause| Error::Input(format!("{}: {cause}", self.name)))
    }

    pub fn live_count(&self, time: f64) -> u64 {
        self.bodies.iter().map(|body| body.live(time)).map(|live| live.end - live.start).sum()
    }
}

/// Degrees about the world's X, then Y, then Z.
fn rotation(degrees: [f64; 3]) -> DMat3 {
    let DVec3 { x, y, z } = DVec3::from(degrees.map(f64::to_radians));
    DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x)
}
