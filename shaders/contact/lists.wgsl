// What the passes of contact share. Lists are kept for a block of slots at a time, so that each fits one binding.

const ABSENT = 0xffffffffu;
const UNSORTED = 0xfffffffeu;

// A body.
struct Kind {
    material: ContactMaterial,
    first_slot: u32,
    ring: Ring,
    // Of its tier. There are no buckets if it has none.
    grid: Grid,
    first_bucket: u32,
    most_added_mass: f32,
}

struct Point {
    listed_at: vec3f,
    body: u32,
    pressure: vec2f,
    // In the last substep.
    contacts: f32,
    // ABSENT if it takes no part, and UNSORTED if it does so only as the corner of facets.
    bucket: u32,
}

// A slot as the search found it. Pairs read these, and so can correct their own slots in place.
struct Sphere {
    position: vec3f,
    w: f32,
    displacement: vec3f,
    split: f32,
}

struct Block {
    // Its centre, and the square of its radius.
    horizon: vec4f,
    first: u32,
    count: u32,
    margin: f32,
    // In each list.
    room: u32,
    // The memories of each entry: none in a liquid, one for a pair, and for a facet a second for its spot, loan and overlap.
    depth: u32,
    substep: u32,
    is_first_substep: u32,
    always: u32,
    // For a search: how far; round which facets; and with how many invocations for each.
    reach: f32,
    first_primitive: u32,
    primitives: u32,
    helpers: u32,
    // How many there are in all.
    buckets: u32,
    bodies: u32,
}

@group(0) @binding(8) var<uniform> job: Block;
@group(0) @binding(30) var<storage> kinds: array<Kind>;
@group(0) @binding(31) var<storage, read_write> points: array<Point>;
@group(0) @binding(32) var<storage, read_write> spheres: array<Sphere>;
// A mark is a slot or a facet with its bits flipped. So 0 ends a list, and the lowest slot has the greatest mark.
@group(0) @binding(33) var<storage, read_write> marks: array<u32>;
@group(0) @binding(34) var<storage, read_write> memories: array<Memory>;

// The lists are interleaved, so that neighbouring invocations read neighbouring words.
fn entry_of(slot: u32, nth: u32) -> u32 {
    return nth * job.count + slot - job.first;
}

fn material_of(slot: u32) -> ContactMaterial {
    return kinds[points[slot].body].material;
}

fn corners_of(primitive: u32) -> vec3u {
    return vec3(corners[3u * primitive], corners[3u * primitive + 1u], corners[3u * primitive + 2u]);
}
