// The passes of dust contact. src/physics/dust_contact/reference.rs explains them and their constants.

const CHILDREN = 4u;
const NEVER_TEARS = 0xffffffffu;
const MOST_PUSHES = 12u;
const FULL_PUSHES = 2u;
const CLEAR_ENOUGH = 0.999f;
const LEAST_BLOCKED = 0.01f;
const NOWHERE = 1e30f;
const TICKS_A_STEP = 2147483648.0f;

override INTEGRATOR: u32;

struct Facet {
    slots: vec3u,
    first_corner: u32,
    radius: f32,
    skin: f32,
    friction_root: f32,
}

struct DustJob {
    // The first node, or the first speck's index in the particles' buffers.
    first: u32,
    count: u32,
    // The same speck's slot among its body's own, and its index in `speck_starts`.
    first_slot: u32,
    first_start: u32,
    first_leaf: u32,
    substeps: u32,
    may_tunnel: u32,
    radius: f32,
    friction_root: f32,
}

@group(0) @binding(8) var<uniform> job: DustJob;
@group(0) @binding(9) var<storage> ring: Ring;
@group(0) @binding(10) var<storage> births: Births;
@group(0) @binding(11) var<storage> nozzle: Nozzle;
@group(0) @binding(12) var<storage> weights: array<Weight>;
@group(0) @binding(13) var<storage> facets: array<Facet>;
@group(0) @binding(14) var<storage, read_write> triangles: array<MovingTriangle>;
@group(0) @binding(15) var<storage, read_write> boxes: array<MovingBox>;
// The start of each speck's path, and its time of birth. That is negative for a pin, and for a slot that is not in use.
@group(0) @binding(16) var<storage, read_write> speck_starts: array<vec4f>;

fn corners_of(facet: Facet) -> mat3x3f {
    var slots = facet.slots;
    if facet.first_corner != NEVER_TEARS {
        slots = vec3(corners[facet.first_corner], corners[facet.first_corner + 1u], corners[facet.first_corner + 2u]);
    }
    return mat3x3(heads[slots.x].xyz, heads[slots.y].xyz, heads[slots.z].xyz);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn note_triangles(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.count {
        let facet = facets[id.x];
        let starts = corners_of(facet);
        triangles[id.x] = MovingTriangle(starts, starts, facet.radius, facet.skin, facet.friction_root);
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn note_specks(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count {
        return;
    }
    let at = job.first + id.x;
    let rank = rank_in(ring, job.first_slot + id.x);
    var start = vec4(heads[at].xyz, 0.0);
    if rank >= ring.live || weights[min(at, arrayLength(&weights) - 1u)].inverse_mass == 0.0 {
        start.w = -1.0;
    } else if rank >= ring.born_earlier {
        let tick = births.first_tick + (rank - ring.born_earlier) * births.ticks_between;
        start = vec4(newborn(nozzle, births.oldest_number + rank).position, f32(tick) / TICKS_A_STEP);
    }
    speck_starts[job.first_start + id.x] = start;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn fit_leaves(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.count {
        triangles[id.x].ends = corners_of(facets[id.x]);
        boxes[job.first + id.x] = box_around(triangles[id.x]);
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn fit_level(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.count {
        let node = job.first + id.x;
        var bounds = MovingBox(vec3(NOWHERE), vec3(NOWHERE), vec3(NOWHERE), vec3(NOWHERE));
        for (var child = node * CHILDREN + 1u; child <= min((node + 1u) * CHILDREN, arrayLength(&boxes) - 1u); child++) {
            bounds = box_union(bounds, boxes[child]);
        }
        boxes[node] = bounds;
    }
}

struct WorstTouch {
    number: u32,
    touch: Touch,
}

fn worst_touch(path: Path, share: f32) -> WorstTouch {
    var worst = WorstTouch(0u, no_touch());
    var node = 0u;
    loop {
        if node < arrayLength(&boxes) && enters_box(boxes[node], path) {
            if node < job.first_leaf {
                node = node * CHILDREN + 1u;
                continue;
            }
            let triangle = triangles[node - job.first_leaf];
            let start = start_distance(triangle, path);
            if start < triangle.skin * NO_SIDE {
                return WorstTouch(0u, no_touch());
            }
            var touch = find_crossing(triangle, path);
            if touch.order == NO_TOUCH || job.may_tunnel != 0u {
                touch = find_overlap(triangle, path, min(start, (triangle.radius + path.radius) * share));
            }
            if touch.order < worst.touch.order {
                worst = WorstTouch(node - job.first_leaf, touch);
            }
        }
        while node != 0u && node % CHILDREN == 0u {
            node = node / CHILDREN - 1u;
        }
        if node == 0u {
            break;
        }
        node++;
    }
    return worst;
}

fn shift_outside_colliders(position: vec3f, radius: f32, shift: vec3f) -> vec3f {
    let mover = Mover(INTEGRATOR, true, job.substeps - 1u, radius, false);
    return stop_motion(mover, false, false, Particle(position, vec3(0.0)), Motion(shift, vec3(0.0))).displacement;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn stop_specks(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count {
        return;
    }
    let at = job.first + id.x;
    let start = speck_starts[job.first_start + id.x];
    var path = Path(start.xyz, heads[at].xyz, start.w, job.radius);
    if path.birth < 0.0 || !enters_box(boxes[0], path) {
        return;
    }
    let particle = load_particle(at);
    let before = carried_velocity(world, INTEGRATOR, particle, false);
    let inverse_dt = world.inverse_h / f32(job.substeps);
    var velocity = before;
    var safe_end = vec3(0.0);
    var has_safe_end = false;
    for (var pushes = 0u; pushes <= MOST_PUSHES; pushes++) {
        let worst = worst_touch(path, select(CLEAR_ENOUGH, 1.0, pushes == 0u));
        let touch = worst.touch;
        if touch.order == NO_TOUCH {
            if pushes == 0u {
                return;
            }
            break;
        }
        let triangle = triangles[worst.number];
        let is_now_safe = is_safe(triangle, touch);
        safe_end = select(safe_end, path.end, is_now_safe);
        has_safe_end = has_safe_end || is_now_safe;
        if has_safe_end && (!is_now_safe || pushes == MOST_PUSHES) {
            path.end = safe_end;
            break;
        }
        let is_whole = is_now_safe || pushes < FULL_PUSHES;
        var pushed: Motion;
        if pushes == MOST_PUSHES {
            pushed = ride(triangle, path, touch, inverse_dt);
        } else {
            let clearance = select(triangle.skin, whole_clearance(triangle, path, touch), is_whole);
            pushed = push_back(triangle, path, touch, clearance, triangle.friction_root * job.friction_root, velocity, inverse_dt);
        }
        let radius = select(min(path.radius, triangle.skin * LEAST_CLEARANCE), path.radius, is_whole);
        let shift = shift_outside_colliders(path.end, radius, pushed.displacement);
        let fastest = max(length(velocity), length(spot_travel(triangle, touch.spot)) * inverse_dt);
        let blocked = shift - pushed.displacement;
        velocity = pushed.velocity;
        if triangle.skin * LEAST_BLOCKED < length(blocked) {
            velocity = blocked_velocity(velocity, unit_or_zero(blocked), fastest);
        }
        path.end += shift;
    }
    let moved = relocate(INTEGRATOR, particle, false, path.end);
    store_particle(at, add_velocity(world, INTEGRATOR, moved, false, velocity - before));
}
