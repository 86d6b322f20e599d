// The structs and bindings that all contact passes share. Lists are cut into blocks of slots that one dispatch can bind.
//
// What pairs read of each other is kept in the order by cell, in which a particle's index is its *place*. So neighbours
// in space are neighbours in memory, however the particles have mixed.

override HAS_CONTACT_FRICTION: bool;
override HAS_LIQUID: bool;

// The contact data of one body.
struct Kind {
    material: ContactMaterial,
    first_slot: u32,
    ring: Ring,
    // The grid of the body's size class. It has no buckets if the body is in no class.
    grid: Grid,
    first_bucket: u32,
    most_added_mass: f32,
    size_rank: u32,
}

// The particle at one place.
struct Placed {
    listed_at: vec3f,
    slot: u32,
    body: u32,
    // Zero unless it has more neighbours than its list of pairs holds.
    crowd: f32,
    // The number of pair contacts that it remembers from the last substep.
    contacts: f32,
    // The place that would be here if each bucket were sorted by slot.
    in_order: u32,
}

// A copy of the particle at one place, made by `watch`. The pair pass reads these, so it can correct the particles
// themselves as it goes.
struct Sphere {
    position: vec3f,
    w: f32,
    displacement: vec3f,
    split: f32,
}

// The parameters of one dispatch, over the lists of `count` slots from `first`.
struct Block {
    // The horizon's centre, and the square of its radius. Particles outside it trigger no search.
    horizon: vec4f,
    first: u32,
    count: u32,
    margin: f32,
    // The capacity of each list.
    room: u32,
    // For pairs: whether they have memories.
    remembers: u32,
    substep: u32,
    is_first_substep: u32,
    always: u32,
    // For a search: the distance, the range of primitives to search round, and the invocations for each primitive.
    reach: f32,
    first_primitive: u32,
    primitives: u32,
    helpers: u32,
    // The total number of buckets.
    buckets: u32,
    // For pairs: the place of the first invocation, or ABSENT if they take the block's slots in order.
    first_place: u32,
}

@group(0) @binding(8) var<uniform> job: Block;
@group(0) @binding(30) var<storage> kinds: array<Kind>;
@group(0) @binding(32) var<storage, read_write> spheres: array<Sphere>;
@group(0) @binding(36) var<storage, read_write> sorted: array<Placed>;
// The lists of primitives. A mark is a list entry: a slot or a primitive, bits flipped. So 0 ends a list, and the lowest has the greatest mark.
@group(0) @binding(33) var<storage, read_write> marks: array<u32>;
// Two for each mark. The second holds the spot in `anchor.xy`, the mass share in `anchor.z`, and the overlap in
// `compression`.
@group(0) @binding(34) var<storage, read_write> memories: array<Memory>;

// The lists are interleaved, so that neighbouring invocations read neighbouring words.
fn entry_of(slot: u32, nth: u32) -> u32 {
    return nth * job.count + slot - job.first;
}

fn material_of(slot: u32) -> ContactMaterial {
    return kinds[points[slot].body].material;
}

fn material_at(place: u32) -> ContactMaterial {
    return kinds[sorted[place].body].material;
}

// 1 if `slot` is liquid and `corner` is a grain, which that liquid meets as a ball. Otherwise 0.
fn wetness_at(slot: u32, corner: u32) -> f32 {
    return select(0.0, material_of(slot).wetness, corner < world.particle_slots && material_of(corner).wetness == 0.0);
}

fn corners_of(primitive: u32) -> vec3u {
    return vec3(corners[3u * primitive], corners[3u * primitive + 1u], corners[3u * primitive + 2u]);
}
