// Keeps faces clear of obstacles: first an invocation for each face, and then one for each vertex.

const CANNOT_TEAR = 0xffffffffu;

struct Face {
    slots: array<u32, 3>,
    first_corner: u32,
    attached: u32,
}

struct FacePushes {
    // A vector for each vertex.
    by: array<f32, 9>,
    surface: u32,
}

@group(0) @binding(9) var<storage> faces: array<Face>;
@group(0) @binding(10) var<storage, read_write> face_pushes: array<FacePushes>;
// The faces' corners around each slot: first the index at which each slot's start, and then the corners.
@group(0) @binding(11) var<storage> face_fans: array<u32>;

fn live_slot(face: u32, nth: u32) -> u32 {
    if faces[face].first_corner == CANNOT_TEAR {
        return faces[face].slots[nth];
    }
    return corners[faces[face].first_corner + nth];
}

@compute @workgroup_size(PARTICLE_GROUP)
fn push_faces(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&faces) {
        return;
    }
    let slots = vec3(live_slot(id.x, 0u), live_slot(id.x, 1u), live_slot(id.x, 2u));
    let x = mat3x3(heads[slots.x].xyz, heads[slots.y].xyz, heads[slots.z].xyz);
    let d = mat3x3(progress[slots.x].displacement, progress[slots.y].displacement, progress[slots.z].displacement);
    let w = vec3(members[slots.x].inverse_mass, members[slots.y].inverse_mass, members[slots.z].inverse_mass);
    let member = members[slots.x];
    let face = Moving(w, member.radius, slots.y == slots.z, member.bullet != 0u, member.may_tunnel != 0u);
    let are_loose = vec3f((vec3(faces[id.x].attached) & vec3(1u, 2u, 4u)) == vec3(0u));
    let pose = job.number + 1u;

    var pushes = mat3x3f();
    var hardest = 0u;
    var deepest = 0.0;
    for (var number = 0u; number < SURFACES; number++) {
        let surface = load_surface(number, pose);
        if !is_obstacle(surface) {
            continue;
        }
        var obstacle = Obstacle(surface, Hierarchy());
        if is_mesh(surface) {
            obstacle.mesh = load_hierarchy(surface);
        }
        let travels = mat3x3(
            (d[0] - velocity_at(number, pose, x[0]) * world.h) * are_loose.x,
            (d[1] - velocity_at(number, pose, x[1]) * world.h) * are_loose.y,
            (d[2] - velocity_at(number, pose, x[2]) * world.h) * are_loose.z,
        );
        let local_from_world = transpose(axes(surface));
        let ends = x - mat3x3(surface.centre, surface.centre, surface.centre) + d;
        start_passage(obstacle, face, local_from_world * ends, local_from_world * travels, local_from_world * pushes);
        let depth = resolve_passage();
        if depth > 0.0 {
            pushes = axes(surface) * passage.pushes;
        }
        if deepest < depth {
            hardest = number;
            deepest = depth;
        }
    }
    let by = array(pushes[0].x, pushes[0].y, pushes[0].z, pushes[1].x, pushes[1].y, pushes[1].z, pushes[2].x, pushes[2].y, pushes[2].z);
    face_pushes[id.x] = FacePushes(by, hardest);
}

// The push on a face's corner, or zero if a tear has taken that corner from the slot.
fn push_at(corner: u32, slot: u32) -> vec3f {
    let face = corner / 3u;
    let first = corner % 3u * 3u;
    let by = vec3(face_pushes[face].by[first], face_pushes[face].by[first + 1u], face_pushes[face].by[first + 2u]);
    return select(vec3(0.0), by, live_slot(face, corner % 3u) == slot);
}

fn covering(slot: u32, start: vec3f) -> vec3f {
    var so_far = start;
    for (var nth = face_fans[slot]; nth < face_fans[slot + 1u]; nth++) {
        so_far = cover(so_far, push_at(face_fans[nth], slot));
    }
    return so_far;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn apply_pushes(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= world.body_slots {
        return;
    }
    var largest = vec3(0.0);
    var number = 0u;
    for (var nth = face_fans[slot]; nth < face_fans[slot + 1u]; nth++) {
        let push = push_at(face_fans[nth], slot);
        if dot(largest, largest) < dot(push, push) {
            largest = push;
            number = face_pushes[face_fans[nth] / 3u].surface;
        }
    }
    if dot(largest, largest) > 0.0 {
        let travel = progress[slot].displacement - velocity_at(number, job.number + 1u, heads[slot].xyz) * world.h;
        let friction = load_surface(number, job.number + 1u).friction;
        progress[slot].displacement += covering(slot, with_friction(covering(slot, largest), travel, friction));
    }
}
