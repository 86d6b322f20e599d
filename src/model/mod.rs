//! A scene built into what does not change while it runs, in f64 until a backend narrows it.

mod air;
mod body;
mod builder;
mod cloth;
mod collider;
pub mod contact;
mod emitter;
mod force;
mod joint;
mod particles;
mod pool;
mod poses;
mod rope;
pub mod schedule;
mod seam;
mod shape;
mod site;
pub mod skin;
mod state;
mod stiffness;
pub mod tearing;
mod track;
mod weave;

use std::sync::Arc;

use glam::{DMat3, DVec3};

use self::air::Air;
pub use self::body::{Body, Family, Home, Recipe, Substance, Weight};
use self::builder::PoolBuilder;
pub use self::collider::{Collider, MOST_SURFACES};
pub use self::contact::{Contacts, Touch, Touches};
pub use self::emitter::{Emitter, RollCall};
pub use self::force::MOST_FORCES;
pub use self::pool::{Pool, Rider, SpringEnd, Tether};
use self::site::Site;
pub use self::skin::Balloon;
pub use self::state::{Held, Moment, Shift, State};
pub use self::tearing::Tears;
use crate::error::{Error, Result};
use crate::kernel::Particle;
use crate::kernel::collide::Surface;
use crate::kernel::field::Field;
use crate::kernel::force::Attractor;
use crate::mesh::{Mesh, distance};
use crate::scene::Scene;
pub use crate::scene::Settings;

#[derive(Debug)]
pub struct Model {
    /// What it was built from.
    pub scene: Arc<Scene>,
    /// Particles, then cloth and then ropes, each in file order.
    pub bodies: Vec<Body>,
    pub pool: Pool,
    /// None where no particle can touch another, or any cloth.
    pub contacts: Option<Contacts>,
    /// The colliders as the scene has them, for drawing.
    pub colliders: Vec<Collider>,
    /// The colliders as particles meet them.
    pub surfaces: Vec<Surface<f64>>,
    pub fields: Arc<[Field]>,
    pub air: Option<Air>,
    pub attractors: Vec<Attractor<f64>>,
    pub warnings: Vec<String>,
}

impl Model {
    pub fn build(scene: &Scene) -> Result<Self> {
        Self::build_after(scene, None)
    }

    /// The same, but sooner where an `earlier` model has something that still serves.
    pub fn build_after(scene: &Scene, earlier: Option<&Self>) -> Result<Self> {
        let (mut bodies, mut warnings) = (Vec::new(), Vec::new());
        let mut pool = PoolBuilder::default();
        collider::check(scene)?;
        for (number, keys) in scene.file.particles.iter().enumerate() {
            let mut site = Site::new(scene, "particles", number, &bodies, &mut warnings);
            let mut body = particles::build(&mut site, keys)?;
            let is_joined =
                body.emitter().is_none() && (joint::reaches(scene, &body.name) || body.pins_follow.is_some());
            if is_joined || body.substance != Substance::Dust {
                site.require_room(&pool, "", body.slots.into())?;
                pool.admit(&mut body);
            }
            bodies.push(body);
        }
        for supply in &scene.alterations.supplies {
            let mut site = Site::new(scene, "particles", bodies.len(), &bodies, &mut warnings);
            site.require_room(&pool, "", supply.room.into())?;
            let mut body = particles::supply(&mut site, supply)?;
            pool.admit(&mut body);
            bodies.push(body);
        }
        for (number, keys) in scene.file.cloth.iter().enumerate() {
            let mut site = Site::new(scene, "cloth", number, &bodies, &mut warnings);
            bodies.push(cloth::build(&mut site, keys, &mut pool)?);
        }
        for (number, keys) in scene.file.rope.iter().enumerate() {
            let mut site = Site::new(scene, "rope", number, &bodies, &mut warnings);
            bodies.push(rope::build(&mut site, keys, &mut pool)?);
        }
        joint::add_ties(scene, &bodies, &mut pool)?;
        seam::add(scene, &bodies, &mut pool)?;
        let attractors = force::add(scene, &bodies, &mut pool, &mut warnings)?;
        if let Some(end) = &scene.file.lab.follow {
            joint::find(scene, "lab.follow", end, &bodies)?;
        }
        let (mut colliders, mut surfaces, mut fields) = (Vec::new(), Vec::new(), Vec::new());
        let margin = largest_radius(&bodies);
        let earlier = earlier.filter(|earlier| largest_radius(&earlier.bodies) == margin);
        let bake = |mesh: &Mesh, is_container| {
            let baked = earlier.and_then(|earlier| earlier.field_of(mesh, is_container));
            baked.cloned().unwrap_or_else(|| distance::bake(mesh, margin, is_container))
        };
        for (number, keys) in scene.file.collider.iter().enumerate() {
            let mut site = Site::new(scene, "collider", number, &bodies, &mut warnings);
            colliders.push(collider::build(
                &mut site,
                keys,
                scene.alterations.colliders.get(&number).copied(),
                bake,
                &mut surfaces,
                &mut fields,
            )?);
        }
        pool.riders = bodies.iter().flat_map(|body| riders(scene, body, &colliders, &surfaces)).collect();
        let air = Air::of(scene);
        warnings.extend(air::idle_keys(scene));
        let mut pool = pool.finish(&mut bodies, air.as_ref());
        let contacts = Contacts::build(scene, &bodies, &mut pool, &mut warnings)?;
        warnings.extend(too_fine_a_substep(scene, &pool));
        let model = Self {
            scene: Arc::new(scene.clone()),
            bodies,
            pool,
            contacts,
            colliders,
            surfaces,
            fields: fields.into(),
            air,
            attractors,
            warnings,
        };
        model.require_poses(scene.file.time.substeps).map(|()| model)
    }

    /// Whether one substep differs from the next in anything but its particles.
    pub fn varies_in_time(&self) -> bool {
        self.has_moving_colliders()
            || self.air.is_some()
            || !self.pool.balloons.is_empty()
            || !self.pool.stitches.is_empty()
    }

    /// Whether there is room for the particles at so many bytes each, with their lists. The rest of the pool's was checked as
    /// it was built.
    pub fn require_memory(&self, bytes_each: usize) -> Result<()> {
        let count: u64 = self.bodies.iter().map(|body| u64::from(body.room())).sum();
        let lists =
            self.contacts.as_ref().map_or(0, Contacts::bytes) * (bytes_each / size_of::<Particle<f32>>()) as u64;
        crate::memory::require(count, bytes_each as u64 + lists / count.max(1), "particles")
            .map_err(|cause| Error::Input(format!("{}: {cause}", self.scene.name())))
    }

    pub fn live_count(&self, moment: &Moment) -> u64 {
        self.bodies.iter().map(|body| body.live(moment)).map(|live| live.end - live.start).sum()
    }
}

/// A constraint turns the rounding of a position into a speed, which is 1 m/s when a substep is this short.
fn too_fine_a_substep(scene: &Scene, pool: &Pool) -> Option<String> {
    let h = scene.file.time.dt / f64::from(scene.file.time.substeps);
    (h < f32::EPSILON.into() && pool.schedule.length_count() > 0).then(|| {
        let fix = "lengthen it, or use the reference backend";
        format!(
            "{}: in a substep of {h:.1e} s, the rounding of f32 is faster than the cloth; {fix}",
            scene.place("time.dt")
        )
    })
}

fn largest_radius(bodies: &[Body]) -> f64 {
    bodies.iter().map(|body| body.radius).fold(0.0, f64::max)
}

/// What a hand has pinned stays where it was put.
fn riders(scene: &Scene, body: &Body, colliders: &[Collider], surfaces: &[Surface<f64>]) -> Vec<Rider> {
    let carrier = body.pins_follow.map(|number| &colliders[number]).filter(|carrier| carrier.track.moves());
    let (Some(carrier), &Home::Pool { first, .. }) = (carrier, &body.home) else { return Vec::new() };
    let (surface, frame) = (carrier.surfaces.start as u32, &surfaces[carrier.surfaces.start]);
    let local = |index| frame.local_from_world(body.start(index).position - frame.centre).wide();
    let by_hand =
        |index: &u32| scene.alterations.bodies.get(&body.name).is_some_and(|own| own.pins.contains_key(index));
    let pins = (0..body.slots).filter(|index| body.weight(*index as usize).is_pinned() && !by_hand(index));
    pins.map(|index| Rider { slot: first + index, surface, position: local(index) }).collect()
}

/// Degrees about the world's X, then Y, then Z.
fn rotation(degrees: [f64; 3]) -> DMat3 {
    let DVec3 { x, y, z } = DVec3::from(degrees.map(f64::to_radians));
    DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x)
}
