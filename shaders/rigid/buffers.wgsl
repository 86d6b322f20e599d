// The buffers that all rigid passes share, and the fixed-point sums through which many invocations push one body.

// A body's state, what passes hand on about it, and its constants. Drawing reads the first two vectors.
struct Rigid {
    position: vec3f,
    load: f32,
    orientation: vec4f,
    velocity: vec3f,
    radius: f32,
    spin: vec3f,
    thickness: f32,
    velocity_before: vec3f,
    inverse_mass: f32,
    spin_before: vec3f,
    area: f32,
    residual: vec3f,
    friction: f32,
    // Its listed box.
    low: vec3f,
    restitution: f32,
    high: vec3f,
    rounding: f32,
    half_size: vec3f,
    form: u32,
    moments: vec3f,
    hierarchy: u32,
    // Its range of `lists` that has the bodies that it is jointed to.
    jointed: vec2u,
    body_drag: f32,
    flags: u32,
    // Its place in its compound: see src/physics/rigid/compound.rs. `next` is NOBODY in the last part.
    offset: vec3f,
    footing: u32,
    compound_axes: vec4f,
    lead: u32,
    next: u32,
}

const COLLIDES = 1u;
// Set on the first body once there has been no room for a manifold or a touch.
const OVERFLOWED = 2u;

struct RigidJob {
    substep: u32,
    substeps: u32,
    // Whether the dispatch is of the first round or iteration, or of the last.
    is_first: u32,
    is_last: u32,
    is_pre_roll: u32,
    holds: u32,
    zones: u32,
    // The numbers of these, and the room for manifolds and for touches.
    bodies: u32,
    joints: u32,
    elements: u32,
    manifolds: u32,
    touches: u32,
    // The entry of `hierarchies` at which the cube starts.
    cube: u32,
    // The size of the grid's smallest cells, and the number of buckets for cells and for pairs.
    cell: f32,
    buckets: u32,
    pair_buckets: u32,
}

@group(0) @binding(8) var<uniform> job: RigidJob;
@group(0) @binding(40) var<storage, read_write> rigids: array<Rigid>;
// Counters, and then the lists that search.wgsl lays out.
@group(0) @binding(41) var<storage, read_write> lists: array<atomic<u32>>;
// Velocities in fixed point: BODY_SUMS numbers for each body, and then SLOT_SUMS for each coupled slot.
@group(0) @binding(42) var<storage, read_write> rigid_sums: array<atomic<i32>>;

// The size of a workgroup whose invocations each hold much.
const SMALL_GROUP = 64u;

const IS_STALE = 0u;
const LEVELS = 1u;
const FREE_COUNT = 2u;
const TOUCH_COUNT = 3u;
const COUNTERS = 4u;

const BODY_SUMS = 14u;
const SLOT_SUMS = 4u;
// The numbers start with a load, and then a twist. A body's go on with the twist that parts it, and its footing.
const TWIST = 1u;
const PARTING = 7u;
const FOOTING = 13u;
// In 1 m/s, or for a spin, in the spin that gives the body's farthest point that speed.
const UNITS = 4096.0f;

fn report_overflow() {
    rigids[0].flags |= OVERFLOWED;
}

// A body, or with a later number a collider's surface.
fn load_solid(number: u32) -> Solid {
    if number >= job.bodies {
        let surface = load_surface(number - job.bodies, job.substep);
        let end = load_surface(number - job.bodies, job.substep + 1u).centre;
        let twist = Twist(velocity_at(number - job.bodies, job.substep + 1u, end), spin_of(number - job.bodies, job.substep + 1u));
        return Solid(surface, vec3(0.0), twist, twist, InverseMass(), 0.0, 0.0, 0.0, FIRMEST);
    }
    let body = rigids[number];
    let turn = axes_of(body.orientation);
    let surface = Surface(body.position, body.form, turn[0], body.rounding, turn[1], body.friction, turn[2], body.restitution, body.half_size, body.hierarchy);
    let w = inverse_mass(body.inverse_mass, body.moments, axes_of(compose(body.orientation, body.compound_axes)));
    return Solid(surface, turn * body.offset, Twist(body.velocity, body.spin), Twist(body.velocity_before, body.spin_before), w, body.radius, body.thickness, body.load, body.footing);
}

fn is_lead(body: u32) -> bool {
    return body < job.bodies && rigids[body].lead == body;
}

// The parts of a compound share the sums of their lead, which alone applies them.
fn body_sums(body: u32) -> u32 {
    return rigids[body].lead * BODY_SUMS;
}

fn slot_sums(slot: u32) -> u32 {
    return job.bodies * BODY_SUMS + slot * SLOT_SUMS;
}

fn add_number(number: u32, speed: f32) {
    let words = to_fixed_point(speed * UNITS);
    if words.x != 0 {
        atomicAdd(&rigid_sums[2u * number], words.x);
    }
    if words.y != 0 {
        atomicAdd(&rigid_sums[2u * number + 1u], words.y);
    }
}

fn add_vector(first: u32, velocity: vec3f) {
    add_number(first, velocity.x);
    add_number(first + 1u, velocity.y);
    add_number(first + 2u, velocity.z);
}

fn read_number(number: u32) -> f32 {
    return from_fixed_point(vec2(atomicLoad(&rigid_sums[2u * number]), atomicLoad(&rigid_sums[2u * number + 1u]))) / UNITS;
}

// Reads a sum, and clears it.
fn take_number(number: u32) -> f32 {
    return from_fixed_point(vec2(atomicExchange(&rigid_sums[2u * number], 0), atomicExchange(&rigid_sums[2u * number + 1u], 0))) / UNITS;
}

fn take_vector(first: u32) -> vec3f {
    return vec3(take_number(first), take_number(first + 1u), take_number(first + 2u));
}

// Adds a body's response to an impulse to its TWIST or its PARTING. A collider has no sums.
fn add_impulse(number: u32, solid: Solid, which: u32, impulse: Twist) {
    if number < job.bodies {
        let change = response_to(solid.w, impulse);
        add_vector(body_sums(number) + which, change.linear);
        add_vector(body_sums(number) + which + 3u, change.angular * rigids[rigids[number].lead].radius);
    }
}

fn take_twist(body: u32, which: u32) -> Twist {
    return Twist(take_vector(body_sums(body) + which), take_vector(body_sums(body) + which + 3u) / rigids[body].radius);
}

fn apply_twist(lead: u32) {
    let change = take_twist(lead, TWIST);
    for (var part = lead; part != NOBODY; part = rigids[part].next) {
        rigids[part].velocity += change.linear;
        rigids[part].spin += change.angular;
    }
}
