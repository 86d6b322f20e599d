// Keeps each manifold's points up to date. The twin of src/physics/rigid/contact/manifold.rs.

const SAME_WALL = 0.7f;

struct Manifold {
    solids: vec2u,
    footings: vec2u,
    found_at: mat3x3f,
    count: u32,
    // Zero in a free entry of the pool.
    is_used: u32,
    leeway: f32,
    weight: f32,
    shock: f32,
    points: array<ContactPoint, MOST_POINTS>,
}

// A pool, in no order. No result depends on where in it a pair is.
@group(0) @binding(43) var<storage, read_write> manifolds: array<Manifold>;
// The arguments of the dispatch of `refresh_meshes`.
@group(0) @binding(44) var<storage, read_write> mesh_workgroups: array<atomic<u32>, 3>;

fn is_in_use(number: u32) -> bool {
    return number < job.manifolds && manifolds[number].is_used != 0u;
}

fn shared_tolerance(a: Solid, b: Solid) -> f32 {
    return select(tolerance_of(a), min(tolerance_of(a), tolerance_of(b)), b.w.linear > 0.0);
}

fn relative_pose(a: Solid, b: Solid) -> mat3x3f {
    return transpose(axes(b.surface)) * mat3x3(a.surface.centre - b.surface.centre, a.surface.across, a.surface.up);
}

fn relative_travel(a: Solid, b: Solid) -> f32 {
    let sliding = length(own_twist(a).linear - twist_at(own_twist(b), a.surface.centre - b.surface.centre));
    let turning = length(a.twist.angular) * core_radius_of(a) + length(b.twist.angular) * a.radius;
    return (sliding + turning + deforming_speed(b.surface)) * world.h;
}

// Starts the picks, and gives the two shapes in the order in which they are tested.
fn start_meeting(a: Solid, b: Solid) -> array<Surface, 2> {
    start_picks(a, b, shared_tolerance(a, b), relative_travel(a, b));
    var first = a.surface;
    var second = b.surface;
    second.centre -= first.centre;
    first.centre = vec3(0.0);
    picks.is_reversed = is_round(second) && !is_round(first);
    if picks.is_reversed {
        return array(second, first);
    }
    return array(first, second);
}

fn keep_picks(number: u32, clearance: f32) {
    let count = gather_picks();
    for (var nth = 0u; nth < manifolds[number].count; nth++) {
        let old = manifolds[number].points[nth];
        var heir = MOST_POINTS;
        var least = NO_SCORE;
        for (var each = 0u; each < count; each++) {
            if SAME_WALL < dot(best[each].normal, old.normal) && distance(best[each].point, old.point) < least {
                heir = each;
                least = distance(best[each].point, old.point);
            }
        }
        if heir < MOST_POINTS {
            best[heir].push += old.push;
            best[heir].fading += old.fading;
            best[heir].friction += old.friction;
        }
    }
    for (var nth = 0u; nth < count; nth++) {
        manifolds[number].points[nth] = best[nth];
    }
    manifolds[number].count = count;
    manifolds[number].found_at = relative_pose(picks.a, picks.b);
    manifolds[number].leeway = max(picks.tolerance, clearance - picks.tolerance);
}

// Refreshes the manifolds that have closed forms, and lists those with a mesh.
@compute @workgroup_size(SMALL_GROUP)
fn refresh_manifolds(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0u {
        atomicStore(&lists[IS_STALE], 0u);
    }
    if !is_in_use(id.x) {
        return;
    }
    let a = load_solid(manifolds[id.x].solids.x);
    let b = load_solid(manifolds[id.x].solids.y);
    let change = relative_pose(a, b) - manifolds[id.x].found_at;
    let drifted = length(change[0]) + sqrt(dot(change[1], change[1]) + dot(change[2], change[2])) * core_radius_of(a);
    if drifted + relative_travel(a, b) < manifolds[id.x].leeway && deforming_speed(b.surface) == 0.0 {
        return;
    }
    if is_mesh(a.surface) || is_mesh(b.surface) {
        atomicStore(&lists[mesh_pair(atomicAdd(&mesh_workgroups[0], 1u))], id.x);
        return;
    }
    let shapes = start_meeting(a, b);
    var clearance = 0.0;
    if shapes[1].form == SOLID && !is_round(shapes[0]) {
        clearance = meet_boxes(shapes[0], shapes[1]);
    } else {
        clearance = meet_corners(shapes[0], shapes[1]);
        if shapes[1].form == SOLID && shapes[0].half_size.y > 0.0 {
            clearance = min(clearance, meet_segment(shapes[0], shapes[1])) - 2.0 * shapes[0].half_size.y * LEVEL;
        }
    }
    keep_picks(id.x, clearance);
}

var<workgroup> lane_scores: array<f32, SMALL_GROUP>;
var<workgroup> lane_points: array<ContactPoint, SMALL_GROUP>;

@compute @workgroup_size(SMALL_GROUP)
fn refresh_meshes(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = atomicLoad(&lists[mesh_pair(group.x)]);
    let shapes = start_meeting(load_solid(manifolds[number].solids.x), load_solid(manifolds[number].solids.y));
    if is_round(shapes[0]) {
        segment_on_mesh(shapes[0], shapes[1], lane);
    } else {
        meet_polyhedra(shapes[0], shapes[1], lane);
    }
    // The first lane takes the best of all the lanes' picks.
    for (var nth = 0u; nth < MOST_POINTS; nth++) {
        lane_scores[lane] = scores[nth];
        lane_points[lane] = best[nth];
        workgroupBarrier();
        for (var other = 1u; other < SMALL_GROUP && lane == 0u; other++) {
            if lane_scores[other] < scores[nth] {
                scores[nth] = lane_scores[other];
                best[nth] = lane_points[other];
            }
        }
        workgroupBarrier();
    }
    if lane == 0u {
        keep_picks(number, 0.0);
    }
}
