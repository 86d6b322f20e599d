// Keeps faces clear of obstacles, in three dispatches: each vertex is pushed, each watched face is checked, and one
// workgroup takes the guard's rounds over the few that are unsafe.

const CANNOT_TEAR = 0xffffffffu;
// What `Face.held` is, between the first two dispatches, for a face that is to be checked.
const WATCHED = 8u;

struct Face {
    slots: array<u32, 3>,
    first_corner: u32,
    attached: u32,
    // Its barrier, which holds the vertices whose bits are in `held`.
    normal: array<f32, 3>,
    carried: array<f32, 3>,
    slack: f32,
    surface: u32,
    held: u32,
}

// A vertex's displacement after its pushes, and as the commit will leave that.
struct Settled {
    pushed: vec3f,
    stopped: vec3f,
}

@group(0) @binding(9) var<storage, read_write> faces: array<Face>;
// The faces' corners around each slot: first the index at which each slot's start, and then the corners.
@group(0) @binding(10) var<storage> face_fans: array<u32>;
@group(0) @binding(11) var<storage, read_write> settled: array<Settled>;
// The number of unsafe faces, and the number of rounds ever taken. Then two lists of faces, whose order changes no
// result, and the last round that claimed each face, and each slot.
@group(0) @binding(12) var<storage, read_write> worklist: array<atomic<u32>>;

var<workgroup> listed: atomic<u32>;
var<workgroup> listed_for_all: u32;

fn live_slots(face: u32) -> vec3u {
    let first = faces[face].first_corner;
    if first == CANNOT_TEAR {
        return vec3(faces[face].slots[0], faces[face].slots[1], faces[face].slots[2]);
    }
    return vec3(corners[first], corners[first + 1u], corners[first + 2u]);
}

// Sets `passage` to that of a face by a surface, and returns whether the surface is an obstacle. The displacements `d`
// and the `pushes` are in world space.
fn pass_by(face: u32, slots: vec3u, number: u32, d: mat3x3f, pushes: mat3x3f) -> bool {
    let pose = job.number + 1u;
    let surface = load_surface(number, pose);
    var obstacle = Obstacle(surface, Hierarchy());
    if is_mesh(surface) {
        obstacle.mesh = load_hierarchy(surface);
    }
    let x = mat3x3(heads[slots.x].xyz, heads[slots.y].xyz, heads[slots.z].xyz);
    let w = vec3(progress[slots.x].inverse_mass, progress[slots.y].inverse_mass, progress[slots.z].inverse_mass);
    let member = members[slots.x];
    let are_loose = vec3f((vec3(faces[face].attached) & vec3(1u, 2u, 4u)) == vec3(0u));
    let moving = Moving(w, are_loose, member.radius, slots.y == slots.z, member.bullet != 0u, member.may_tunnel != 0u);
    let travels = mat3x3(
        (d[0] - velocity_at(number, pose, x[0]) * world.h) * are_loose.x,
        (d[1] - velocity_at(number, pose, x[1]) * world.h) * are_loose.y,
        (d[2] - velocity_at(number, pose, x[2]) * world.h) * are_loose.z,
    );
    let local_from_world = transpose(axes(surface));
    let ends = x - mat3x3(surface.centre, surface.centre, surface.centre) + d;
    start_passage(obstacle, moving, local_from_world * ends, local_from_world * travels, local_from_world * pushes);
    return is_obstacle(surface);
}

fn as_committed(slot: u32, d: vec3f) -> vec3f {
    let particle = Particle(heads[slot].xyz, vec3(0.0));
    return stop_motion(mover_of(slot, job), members[slot].bullet != 0u, false, particle, Motion(d, vec3(0.0))).displacement;
}

// Each vertex works out the pushes of all its faces, which saves a dispatch to gather them.
@compute @workgroup_size(PARTICLE_GROUP)
fn push_vertices(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= world.body_slots {
        return;
    }
    var sum = vec3(0.0);
    var squares = 0.0;
    var largest = vec3(0.0);
    var rubbed = 0u;
    var carried = vec3(0.0);
    var is_watched = false;
    for (var nth = face_fans[slot]; nth < face_fans[slot + 1u]; nth++) {
        let face = face_fans[nth] / 3u;
        let own = face_fans[nth] % 3u;
        let slots = live_slots(face);
        if slots[own] != slot {
            continue;
        }
        let d = mat3x3(progress[slots.x].displacement, progress[slots.y].displacement, progress[slots.z].displacement);
        var pushes = mat3x3f();
        var hardest = 0u;
        var hardest_carried = vec3(0.0);
        var deepest = 0.0;
        var held = 0u;
        for (var number = 0u; number < SURFACES; number++) {
            if pass_by(face, slots, number, d, pushes) {
                let depth = resolve_passage();
                if depth > 0.0 {
                    pushes = axes(passage.obstacle.surface) * passage.pushes;
                }
                hardest = select(hardest, number, deepest < depth);
                hardest_carried = select(hardest_carried, axes(passage.obstacle.surface) * passage.rubbed, deepest < depth);
                deepest = max(deepest, depth);
                held |= select(0u, WATCHED, passage.is_watched);
            }
        }
        if own == 0u {
            faces[face].held = held;
        }
        let push = pushes[own];
        sum += push;
        squares += dot(push, push);
        if dot(largest, largest) < dot(push, push) {
            rubbed = hardest;
            carried = hardest_carried;
            largest = push;
        }
        is_watched = is_watched || held != 0u;
    }
    var d = progress[slot].displacement;
    if squares > 0.0 {
        let travel = d - velocity_at(rubbed, job.number + 1u, heads[slot].xyz) * world.h - carried;
        d += with_friction(cover(sum, squares, largest), travel, load_surface(rubbed, job.number + 1u).friction);
    }
    settled[slot] = Settled(d, d);
    if is_watched && progress[slot].inverse_mass > 0.0 {
        settled[slot].stopped = as_committed(slot, d);
    }
}

// Gives a face the barrier of its first unsafe pair, and returns whether it has one.
fn check_face(face: u32) -> bool {
    let slots = live_slots(face);
    let d = mat3x3(settled[slots.x].stopped, settled[slots.y].stopped, settled[slots.z].stopped);
    var barrier = Barrier();
    for (var number = 0u; number < SURFACES && barrier.vertices == 0u; number++) {
        if pass_by(face, slots, number, d, mat3x3f()) {
            barrier = barrier_of_passage();
            faces[face].surface = number;
        }
    }
    faces[face].normal = array(barrier.normal.x, barrier.normal.y, barrier.normal.z);
    faces[face].carried = array(barrier.carried.x, barrier.carried.y, barrier.carried.z);
    faces[face].slack = barrier.slack;
    faces[face].held = barrier.vertices;
    return barrier.vertices != 0u;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn check_faces(@builtin(global_invocation_id) id: vec3u) {
    if id.x < world.body_slots {
        progress[id.x].displacement = settled[id.x].pushed;
    }
    if id.x < arrayLength(&faces) && faces[id.x].held == WATCHED && check_face(id.x) {
        atomicStore(&worklist[2u + atomicAdd(&worklist[0], 1u)], id.x);
    }
}

// Holds a vertex to the barriers of its faces, and returns whether they need another check.
fn hold_vertex(slot: u32, may_slide: bool) -> bool {
    let before = settled[slot].stopped;
    var d = before;
    for (var nth = face_fans[slot]; nth < face_fans[slot + 1u]; nth++) {
        let face = faces[face_fans[nth] / 3u];
        let own = face_fans[nth] % 3u;
        if ((face.held >> own) & 1u) == 1u && live_slots(face_fans[nth] / 3u)[own] == slot {
            let normal = vec3(face.normal[0], face.normal[1], face.normal[2]);
            let deformed = vec3(face.carried[0], face.carried[1], face.carried[2]);
            let carried = velocity_at(face.surface, job.number + 1u, heads[slot].xyz) * world.h + deformed;
            d = select(carried, d + normal * max(-dot(normal, d - carried) - face.slack, 0.0), may_slide);
        }
    }
    progress[slot].displacement = d;
    settled[slot].stopped = d;
    if may_slide {
        settled[slot].stopped = as_committed(slot, d);
    }
    return may_slide || any(d != before);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn guard_faces(@builtin(local_invocation_index) lane: u32) {
    let room = arrayLength(&faces);
    let face_claims = 2u + 2u * room;
    let slot_claims = face_claims + room;
    let rounds_before = atomicLoad(&worklist[1]);
    if lane == 0u {
        listed_for_all = atomicExchange(&worklist[0], 0u);
        atomicStore(&listed, 0u);
    }
    var count = workgroupUniformLoad(&listed_for_all);
    var turn = 0u;
    for (; turn < GUARD_ROUNDS && count > 0u; turn++) {
        let list = 2u + turn % 2u * room;
        let next_list = 2u + (turn + 1u) % 2u * room;
        let claim = rounds_before + turn + 1u;
        for (var nth = lane; nth < 3u * count; nth += PARTICLE_GROUP) {
            let face = atomicLoad(&worklist[list + nth / 3u]);
            let slot = live_slots(face)[nth % 3u];
            if ((faces[face].held >> (nth % 3u)) & 1u) == 1u && progress[slot].inverse_mass > 0.0
                && atomicExchange(&worklist[slot_claims + slot], claim) != claim && hold_vertex(slot, turn < SLIDING_ROUNDS) {
                for (var at = face_fans[slot]; at < face_fans[slot + 1u]; at++) {
                    let other = face_fans[at] / 3u;
                    if live_slots(other)[face_fans[at] % 3u] == slot && atomicExchange(&worklist[face_claims + other], claim) != claim {
                        atomicStore(&worklist[next_list + atomicAdd(&listed, 1u)], other);
                    }
                }
            }
        }
        storageBarrier();
        workgroupBarrier();
        for (var nth = lane; nth < count; nth += PARTICLE_GROUP) {
            faces[atomicLoad(&worklist[list + nth])].held = 0u;
        }
        if lane == 0u {
            listed_for_all = atomicExchange(&listed, 0u);
        }
        storageBarrier();
        count = workgroupUniformLoad(&listed_for_all);
        for (var nth = lane; nth < count; nth += PARTICLE_GROUP) {
            check_face(atomicLoad(&worklist[next_list + nth]));
        }
        storageBarrier();
    }
    if lane == 0u {
        atomicStore(&worklist[1], rounds_before + turn);
    }
}
