// Finds the bodies that are near a box. The twin of src/physics/rigid/contact/search.rs, with a grid in place of its tree.
//
// The grid has levels, each with cells twice as large as the last. A body is in one cell, on the first level whose cells
// are as large as its listed box. Cells are hashed into buckets, which are linked lists in any order.

const TOLERANCE = 0.02f;
const SKIN = 3.0f;
const SLOP = 0.05f;
const SPARE_ROOM = 0.1f;
// Ends a linked list.
const NOBODY = 0xffffffffu;
// A box that covers more cells than this on one level is tested against every body instead.
const MOST_CELLS = 125.0f;

// Where `lists` has the first body of a bucket, and the next after a body.
fn first_in_bucket(bucket: u32) -> u32 {
    return COUNTERS + bucket;
}

fn next_after(body: u32) -> u32 {
    return first_in_bucket(job.buckets) + body;
}

fn tolerance_of(solid: Solid) -> f32 {
    return (solid.thickness + solid.radius * 0.1) * TOLERANCE;
}

fn margin_for(solid: Solid, seconds: f32) -> f32 {
    return tolerance_of(solid) * SKIN + twist_speed(own_twist(solid), core_radius_of(solid)) * seconds;
}

fn step_margin(solid: Solid) -> f32 {
    let dt = world.h * f32(job.substeps);
    return margin_for(solid, dt) + solid.radius * SPARE_ROOM + length(world.gravity) * dt * dt;
}

fn listed_box(body: u32) -> mat2x3f {
    return mat2x3(rigids[body].low, rigids[body].high);
}

fn level_of(body: u32) -> u32 {
    let size = rigids[body].high - rigids[body].low;
    return firstLeadingBit(u32(clamp(max(max(size.x, size.y), size.z) / job.cell, 0.0, 1e9))) + 1u;
}

fn cell_size(level: u32) -> f32 {
    return job.cell * f32(1u << level);
}

fn cell_at(point: vec3f, level: u32) -> vec3i {
    return vec3i(floor(clamp(point / cell_size(level), vec3(-1e9), vec3(1e9))));
}

fn cell_of(body: u32, level: u32) -> vec3i {
    return cell_at((rigids[body].low + rigids[body].high) * 0.5, level);
}

fn bucket_of(cell: vec3i, level: u32) -> u32 {
    return branch(branch(branch(level, u32(cell.x)), u32(cell.y)), u32(cell.z)) % job.buckets;
}

// A walk over the bodies near a box. It goes through the cells of each level in turn, or through every body.
struct BodyWalk {
    bounds: mat2x3f,
    // A bit for each level that is still to come.
    levels: u32,
    level: u32,
    first_cell: vec3i,
    counts: vec3u,
    cell: vec3i,
    cells_left: u32,
    is_exhaustive: bool,
    next: u32,
}

var<private> walk: BodyWalk;

fn start_walk(bounds: mat2x3f, lowest_level: u32) {
    walk = BodyWalk();
    walk.bounds = bounds;
    walk.levels = atomicLoad(&lists[LEVELS]) & (0xffffffffu << lowest_level);
    walk.next = NOBODY;
}

fn start_level() {
    walk.level = firstTrailingBit(walk.levels);
    walk.levels &= walk.levels - 1u;
    let half = 0.501 * cell_size(walk.level);
    walk.first_cell = cell_at(walk.bounds[0] - half, walk.level);
    walk.counts = vec3u(cell_at(walk.bounds[1] + half, walk.level) - walk.first_cell + 1);
    let cells = f32(walk.counts.x) * f32(walk.counts.y) * f32(walk.counts.z);
    walk.is_exhaustive = cells > min(MOST_CELLS, f32(job.bodies));
    walk.cells_left = select(u32(cells), 0u, walk.is_exhaustive);
    walk.next = select(NOBODY, 0u, walk.is_exhaustive);
}

// The next body whose listed box overlaps the walk's, or NOBODY.
fn next_body() -> u32 {
    loop {
        let body = walk.next;
        if body != NOBODY {
            walk.next = select(atomicLoad(&lists[next_after(body)]), select(NOBODY, body + 1u, body + 1u < job.bodies), walk.is_exhaustive);
            if overlap(listed_box(body), walk.bounds) && (rigids[body].flags & COLLIDES) != 0u && level_of(body) == walk.level {
                // Other cells share the bucket.
                if walk.is_exhaustive || all(cell_of(body, walk.level) == walk.cell) {
                    return body;
                }
            }
        } else if walk.cells_left > 0u {
            walk.cells_left--;
            let nth = walk.cells_left;
            walk.cell = walk.first_cell + vec3i(vec3(nth, nth / walk.counts.x, nth / (walk.counts.x * walk.counts.y)) % walk.counts);
            walk.next = atomicLoad(&lists[first_in_bucket(bucket_of(walk.cell, walk.level))]);
        } else if walk.levels != 0u {
            start_level();
        } else {
            break;
        }
    }
    return NOBODY;
}
