// The types and constants that every kernel and pass shares. A test checks them against those in Rust.

const EULER = 0u;
const SEMI_IMPLICIT = 1u;
const VERLET = 2u;
const VERLET_TEXTBOOK = 3u;
const VELOCITY_VERLET = 4u;
const LEAPFROG = 5u;
const RK4 = 6u;

const PLANE = 0u;
const SOLID = 1u;
const HOLLOW = 2u;
const MESH = 3u;
const MESH_CONTAINER = 4u;

const TINY = 1e-30f;
const PI = 3.14159265358979;

struct World {
    gravity: vec3f,
    drag: f32,
    h: f32,
    inverse_h: f32,
    resting_speed: f32,
    least_softness: f32,
    speed_limit: f32,
    // The time at which the step starts, in seconds, and the step's number, from 1.
    time: f32,
    step: u32,
    // The coupled slots hold `[[particles]]` up to `particle_slots`, cloth and ropes up to `body_slots`, then anchors.
    particle_slots: u32,
    body_slots: u32,
    sweep_softness: f32,
    softness_per_compliance: f32,
    force_share: f32,
}

struct Particle {
    position: vec3f,
    carried: vec3f,
}

struct Motion {
    displacement: vec3f,
    velocity: vec3f,
}

struct Surface {
    centre: vec3f,
    form: u32,
    across: vec3f,
    rounding: f32,
    up: vec3f,
    friction: f32,
    along: vec3f,
    restitution: f32,
    // A mesh has none. If it deforms, this holds how much of the step has passed in this pose, and then 1 / dt.
    half_size: vec3f,
    // For a mesh, the entry of the `hierarchies` texture at which its own starts.
    hierarchy: u32,
}

struct Weight {
    mass: f32,
    inverse_mass: f32,
}

// Which of a body's slots are in use: `live` of them, from `oldest_slot`, wrapping round.
struct Ring {
    slots: u32,
    oldest_slot: u32,
    live: u32,
    // How many of the live particles were born before the step.
    born_earlier: u32,
}

// How many live particles are older than the one in this slot. The slot is not in use if that is `live` or more.
fn rank_in(ring: Ring, slot: u32) -> u32 {
    return select(slot, slot + ring.slots, slot < ring.oldest_slot) - ring.oldest_slot;
}
