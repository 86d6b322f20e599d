//! The structs that the compute shaders read and write, and how the model's become them.

use crate::device::layout::shader_structs;
use crate::kernel::{self, collide, emit, force};
use crate::math::{Bounds, Vec3};
use crate::{backend, model};

type Vec3f = [f32; 3];

/// The bit of a constraint's first word that says that it is [linearised](crate::kernel::constraint::Law::linearised).
pub const LINEARISED: u32 = 0x8000;

shader_structs! {
    World {
        gravity: Vec3f, drag: f32,
        h: f32, inverse_h: f32, resting_speed: f32, least_softness: f32,
        speed_limit: f32, time: f32, step: u32, particle_slots: u32,
        body_slots: u32, padding: [u32; 3],
    }
    Motion { displacement: Vec3f, padding: u32, velocity: Vec3f, padding_2: u32 }
    Surface {
        centre: Vec3f, form: u32,
        across: Vec3f, rounding: f32,
        up: Vec3f, friction: f32,
        along: Vec3f, restitution: f32,
        half_size: Vec3f, field: u32,
    }
    Weight { mass: f32, inverse_mass: f32 }
    Ring { slots: u32, oldest_slot: u32, live: u32, elders: u32 }
    Nozzle { position: Vec3f, radius: f32, velocity: Vec3f, key: u32, velocity_spread: Vec3f, padding: u32 }
    Births { first_tick: u32, ticks_between: u32, ticks_per_substep: u32, oldest_number: u32 }
    Tether { pin: u32, length: f32 }
    Member { tethers: [Tether; 2], radius: f32, bullet: u32, inverse_mass: f32 }
    Pull { acceleration: Vec3f, potential: f32 }
    Attractor { position: Vec3f, strength: f32, softening: f32, padding: [u32; 3] }
    Spring { stiffness: f32, rest: f32, damping: f32 }
    SpringEnd { other: u32, spring: Spring }
    Progress { displacement: Vec3f, inverse_mass: f32 }
    Constraint { particles: [u32; 2], rests: [f32; 2], compliances: [f32; 2] }
    Sail { face: f32, lift: f32, skin: f32, bluff: f32, scoop: f32 }
    Rider { position: Vec3f, slot: u32, surface: u32, padding: [u32; 3] }
    Held { goal: Vec3f, reach: f32, slot: u32, padding: [u32; 3] }
    Balloon { slots: [u32; 2], volumes: [f32; 2], fray: u32, since: f32 }
    Stitch { members: [u32; 2], open: f32, duration: f32, since: f32, padding: u32 }
    Wish { span: Vec3f, strain: f32, slot: u32, leaving: u32, padding: [u32; 2] }
    Fray { wish: Wish, slot: u32, limit: f32, leader: u32, body_has_torn: u32, born: [u32; 3], is_spent: u32 }
    Crease { rests: [f32; 2], sides: [u32; 2], fray: u32, mass: f32 }
    Wiring { corners: [u32; 4], offsets: [u32; 4], twins: [u32; 2], constraint: u32, home: u32 }
    Summary { low: Vec3f, kinetic: f32, high: Vec3f, potential: f32, not_finite: u32, padding: [u32; 3] }
    Matter { radius: f32, grip: f32, wetness: f32, viscosity: f32, cohesion: f32 }
    Memory { anchor: Vec3f, compression: f32 }
    Grid { per_cell: f32, buckets: u32 }
    Kind { matter: Matter, first_slot: u32, ring: Ring, grid: Grid, first_bucket: u32, most_ballast: f32 }
    Point { listed_at: Vec3f, body: u32, pressure: [f32; 2], contacts: f32, bucket: u32 }
    Sphere { position: Vec3f, w: f32, displacement: Vec3f, split: f32 }

    Block {
        horizon: [f32; 4],
        first: u32, count: u32, margin: f32, room: u32,
        depth: u32, substep: u32, opening: u32, always: u32,
        reach: f32, first_facet: u32, facets: u32, helpers: u32,
        buckets: u32, bodies: u32, padding: [u32; 2],
    }
    Substep { number: u32, opening: u32 }
    Hold { count: u32, opening: u32 }
    Advance { first: u32, count: u32, first_slot: u32, first_substep: u32, end_substep: u32, opening: u32, radius: f32, bluff: f32 }
    Joint { first: u32, end: u32, first_source: u32, end_source: u32, number: u32, opening: u32, substep: u32, at_start: u32, gravitation: f32, softening: f32 }
    Project { first_patch: u32, substep: u32, opening: u32, later_iteration: u32, edge_shift: u32, hinge_shift: u32, edge_lags: u32, hinge_lags: u32 }
    Measure { first: u32, count: u32, first_slot: u32, first_summary: u32 }
}

pub fn narrow(vector: Vec3<f64>) -> Vec3f {
    vector.wide().as_vec3().to_array()
}

pub fn widen([x, y, z]: Vec3f) -> Vec3<f64> {
    Vec3::new(x, y, z).cast()
}

impl From<crate::plan::Substep> for Substep {
    fn from(substep: crate::plan::Substep) -> Self {
        Self { number: substep.number, opening: substep.opening.into() }
    }
}

impl From<&model::Moment> for World {
    fn from(moment: &model::Moment) -> Self {
        let (settings, world) = (&moment.settings, moment.settings.world::<f64>());
        Self {
            gravity: narrow(world.gravity),
            drag: world.drag as f32,
            h: world.h as f32,
            inverse_h: world.inverse_h as f32,
            resting_speed: world.resting_speed as f32,
            least_softness: world.least_softness as f32,
            speed_limit: settings.speed_limit.unwrap_or_default() as f32,
            time: moment.time() as f32,
            step: (moment.step + 1).min(u32::MAX.into()) as u32,
            ..Self::default()
        }
    }
}

impl From<Motion> for kernel::Motion<f64> {
    fn from(motion: Motion) -> Self {
        Self { displacement: widen(motion.displacement), velocity: widen(motion.velocity) }
    }
}

impl From<Pull> for force::Pull<f64> {
    fn from(pull: Pull) -> Self {
        Self { acceleration: widen(pull.acceleration), potential: pull.potential.into() }
    }
}

impl From<&force::Attractor<f64>> for Attractor {
    fn from(&force::Attractor { position, strength, softening }: &force::Attractor<f64>) -> Self {
        Self { position: narrow(position), strength: strength as f32, softening: softening as f32, padding: [0; 3] }
    }
}

impl From<&model::SpringEnd> for SpringEnd {
    fn from(&model::SpringEnd { other, spring }: &model::SpringEnd) -> Self {
        Self {
            other,
            spring: Spring {
                stiffness: spring.stiffness as f32,
                rest: spring.rest as f32,
                damping: spring.damping as f32,
            },
        }
    }
}

impl Surface {
    /// `field_starts` are in their table.
    pub fn new(surface: &collide::Surface<f64>, field_starts: &[u32]) -> Self {
        let (form, field) = match surface.form {
            collide::Form::Plane => (0, 0),
            collide::Form::Solid => (1, 0),
            collide::Form::Hollow => (2, 0),
            collide::Form::Mesh(number) => (3, field_starts[number as usize]),
        };
        let [across, up, along] = surface.axes.map(narrow);
        Self {
            centre: narrow(surface.centre),
            form,
            across,
            rounding: surface.rounding as f32,
            up,
            friction: surface.friction.unwrap_or(0.0) as f32,
            along,
            restitution: surface.restitution as f32,
            half_size: narrow(surface.half_size),
            field,
        }
    }
}

impl From<&model::Weight> for Weight {
    fn from(weight: &model::Weight) -> Self {
        Self { mass: weight.mass as f32, inverse_mass: weight.inverse_mass as f32 }
    }
}

impl From<model::RollCall> for Ring {
    fn from(roll: model::RollCall) -> Self {
        Self { slots: roll.slots, oldest_slot: roll.oldest_slot, live: roll.live, elders: roll.elders }
    }
}

impl From<model::RollCall> for Births {
    fn from(roll: model::RollCall) -> Self {
        let emit::Births { first_tick, ticks_between, ticks_per_substep } = roll.births;
        Self { first_tick, ticks_between, ticks_per_substep, oldest_number: roll.oldest_number }
    }
}

impl From<emit::Nozzle> for Nozzle {
    fn from(nozzle: emit::Nozzle) -> Self {
        Self {
            position: narrow(nozzle.position),
            radius: nozzle.radius as f32,
            velocity: narrow(nozzle.velocity),
            key: nozzle.key,
            velocity_spread: narrow(nozzle.velocity_spread),
            padding: 0,
        }
    }
}

impl From<&model::Held> for Held {
    fn from(held: &model::Held) -> Self {
        Self { goal: held.goal.as_vec3().into(), reach: held.reach as f32, slot: held.slot, padding: [0; 3] }
    }
}

impl From<model::Tether> for Tether {
    fn from(tether: model::Tether) -> Self {
        Self { pin: tether.pin, length: tether.length as f32 }
    }
}

impl<const N: usize> From<&model::schedule::Constraint<u16, N>> for Constraint {
    fn from(constraint: &model::schedule::Constraint<u16, N>) -> Self {
        let place = |nth: usize| u32::from(constraint.particles.get(nth).copied().unwrap_or(0));
        let flag = if constraint.is_linearised { LINEARISED } else { 0 };
        Self {
            particles: [flag | place(0) | place(1) << 16, place(2) | place(3) << 16],
            rests: constraint.rules.map(|rule| rule.rest as f32),
            compliances: constraint.rules.map(|rule| rule.compliance as f32),
        }
    }
}

impl From<&Summary> for backend::Summary {
    fn from(summary: &Summary) -> Self {
        let bounds = Bounds { min: widen(summary.low).wide(), max: widen(summary.high).wide() };
        Self {
            kinetic: summary.kinetic.into(),
            potential: summary.potential.into(),
            bounds: if bounds.is_empty() { Bounds::EMPTY } else { bounds },
            finite: summary.not_finite == 0,
        }
    }
}
