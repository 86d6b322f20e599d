// The structs and bindings that the passes of fabric contact share. A stage may bind eight storage buffers, and the
// last pass needs them all, so `lists` and `sums` each hold several arrays.

const ROUNDS = 4u;
const BRANCHES = 16u;

// These two are described in src/physics/fabric_contact/, with their constants.
struct Vertex {
    rest: vec3f,
    seam_distance: f32,
    radius: f32,
    least_reach: f32,
    friction_root: f32,
    width: f32,
    margin: f32,
    weld: u32,
    body: u32,
    layer: f32,
}

struct Element {
    slots: vec3u,
    flags: u32,
    wings: vec3u,
    triangle: u32,
    rest_area: f32,
    rest_size: f32,
}

const MEETS_OTHERS = 1u;
const MEETS_ITSELF = 2u;
const FAR = 1e9f;
const OWNS_VERTEX = 1u;
const OWNS_EDGE = 8u;
const IS_TRIANGLE = 64u;
const ON_BORDER = 128u;
const TORN = 255u;
const NEVER_TEARS = 0xffffffffu;

// A slot's straight path through the substep, and its forecast.
struct Track {
    start: vec3f,
    w: f32,
    end: vec3f,
    // Zero for a slot that takes no part.
    margin: f32,
    forecast_start: vec3f,
    forecast_end: vec3f,
    // How far it has moved in the earlier substeps of this step.
    earlier: vec3f,
}

// A box at the start of the forecast and at its end. Each `high` is negated, so the union of boxes is their minimum.
struct Sides {
    early_low: vec3f,
    early_high: vec3f,
    late_low: vec3f,
    late_high: vec3f,
}

struct Node {
    sides: Sides,
    // For a leaf: its mean normal, or zero if it is not smooth, and a bit for each of its elements that is on a border.
    axis: vec3f,
    on_border: u32,
}

struct FabricJob {
    // The round, from 0. It is ROUNDS for the guard.
    number: u32,
    substep: u32,
    is_first_substep: u32,
    changes_velocities: u32,
    // They are not constants here, so that the largest shaders need not be compiled again for each pair of them.
    particle_integrator: u32,
    cloth_integrator: u32,
    relaxation: f32,
    // Far below zero in a round that does not untangle.
    untangling_speed: f32,
    elements: u32,
    // How many particles are tested against the cloth: all of them, or none.
    particles: u32,
    // The capacity of each element's list, and where in `lists` the first one starts.
    room: u32,
    first_list: u32,
    // The length that a whole unit of a fixed-point sum stands for.
    unit: f32,
}

@group(0) @binding(8) var<uniform> job: FabricJob;
@group(0) @binding(40) var<storage> vertices: array<Vertex>;
@group(0) @binding(41) var<storage, read_write> elements: array<Element>;
@group(0) @binding(42) var<storage, read_write> tracks: array<Track>;
// The elements' boxes, then the leaves' and then the groups'.
@group(0) @binding(43) var<storage, read_write> nodes: array<Node>;
// Where each leaf's neighbours start, then the neighbours, and then the elements' lists, interleaved.
@group(0) @binding(44) var<storage, read_write> lists: array<u32>;
// The status words, then SLOT_WORDS for each slot, then the members of zones, and then the elements at those members.
@group(0) @binding(45) var<storage, read_write> sums: array<atomic<u32>>;

// The workgroups of a round's indirect dispatches, which stay zero unless an earlier dispatch asks for the round. So the
// host never has to ask what is needed. A dispatch may not write the buffer that it is launched from, so even and odd
// rounds have one each.
@group(0) @binding(48) var<storage, read_write> workgroups: array<atomic<u32>>;
// A round has three words for each of: all that is tested, the elements, the slots, and a single workgroup.
const DISPATCH_WORDS = 12u;

// Each round has these words, and so have the guard and the zones. No dispatch reads a word that it writes.
const IS_STALE = 0u;
const FORECAST_SUBSTEPS = 1u;
const FORECAST_AGE = 2u;
const ROUND_WORDS = 3u;
// Whether any element has a pair; whether zones have merged since they were last moved; and the lengths of the two
// lists at the end of `sums`.
const HAS_PAIRS = ROUND_WORDS * (ROUNDS + 2u);
const HAS_MERGED = HAS_PAIRS + 1u;
const MEMBERS = HAS_PAIRS + 2u;
const MOVED_ELEMENTS = HAS_PAIRS + 3u;
const STATUS_WORDS = 64u;

// A slot's load and correction are in fixed point.
const LOAD = 0u;
const CORRECTION = 2u;
const SUM_WORDS = 8u;
const IS_TANGLED = 8u;
// In a zone: the slot's parent with its bits flipped, or zero for a root; and a root's heaviest mass.
const IS_MEMBER = 9u;
const PARENT = 10u;
const HEAVIEST = 11u;
const SLOT_WORDS = 12u;

fn status(number: u32, word: u32) -> u32 {
    return atomicLoad(&sums[number * ROUND_WORDS + word]);
}

fn set_status(number: u32, word: u32, value: u32) {
    atomicStore(&sums[number * ROUND_WORDS + word], value);
}

fn ask_for_round(number: u32) {
    let counts = (vec3(job.elements + job.particles, job.elements, world.body_slots) + PARTICLE_GROUP - 1u) / PARTICLE_GROUP;
    atomicStore(&workgroups[number * DISPATCH_WORDS], counts.x);
    atomicStore(&workgroups[number * DISPATCH_WORDS + 3u], counts.y);
    atomicStore(&workgroups[number * DISPATCH_WORDS + 6u], counts.z);
    atomicStore(&workgroups[number * DISPATCH_WORDS + 9u], 1u);
}

fn word_of(slot: u32, word: u32) -> u32 {
    return STATUS_WORDS + slot * SLOT_WORDS + word;
}

fn add_to(slot: u32, word: u32, value: f32) {
    let words = bitcast<vec2u>(to_fixed_point(value / job.unit));
    if words.x != 0u {
        atomicAdd(&sums[word_of(slot, word)], words.x);
    }
    if words.y != 0u {
        atomicAdd(&sums[word_of(slot, word + 1u)], words.y);
    }
}

fn sum_of(slot: u32, word: u32) -> f32 {
    let words = vec2(atomicLoad(&sums[word_of(slot, word)]), atomicLoad(&sums[word_of(slot, word + 1u)]));
    return from_fixed_point(bitcast<vec2i>(words)) * job.unit;
}

fn add_correction(slot: u32, correction: vec3f) {
    add_to(slot, CORRECTION, correction.x);
    add_to(slot, CORRECTION + 2u, correction.y);
    add_to(slot, CORRECTION + 4u, correction.z);
}

fn correction_of(slot: u32) -> vec3f {
    return vec3(sum_of(slot, CORRECTION), sum_of(slot, CORRECTION + 2u), sum_of(slot, CORRECTION + 4u));
}

fn clear_sums(slot: u32) {
    for (var word = 0u; word < SUM_WORDS; word++) {
        atomicStore(&sums[word_of(slot, word)], 0u);
    }
}

fn displacement_of(slot: u32) -> vec3f {
    return tracks[slot].end - tracks[slot].start;
}

// Moves the end of a particle's path.
fn correct_slot(slot: u32, by: vec3f) {
    let particle = load_particle(slot);
    let integrator = select(job.cloth_integrator, job.particle_integrator, slot < world.particle_slots);
    let nudged = nudge(world, integrator, particle, by);
    let moved = relocate(integrator, particle, job.is_first_substep != 0u, nudged.position);
    store_particle(slot, Particle(nudged.position, select(moved.carried, nudged.carried, job.changes_velocities != 0u)));
    tracks[slot].end = nudged.position;
}

// Half the greatest reach of any of a vertex's pairs.
fn padding_of(slot: u32) -> f32 {
    return max(vertices[slot].radius, vertices[slot].width * (CREASE_REACH / 2.0));
}

fn meet(one: u32, other: u32) -> bool {
    return (one & other & select(MEETS_OTHERS, MEETS_ITSELF, one == other)) != 0u;
}
