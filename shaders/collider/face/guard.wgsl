// Finds the pairs that would cross in spite of their pushes. The twin of src/physics/collider/face/guard.rs.

const SLIDING_ROUNDS = 6u;
const GUARD_ROUNDS = 24u;
const GUARD_STEPS = 32u;
const GUARDED_SHARE = 0.5f;
const PASSING_SHARE = 0.1f;
const LEAST_GUARDED = 0.01f;
const GUARD_TOLERANCE = 1e-3f;

// There is none if `vertices` is zero.
struct Barrier {
    normal: vec3f,
    carried: vec3f,
    slack: f32,
    vertices: u32,
}

fn barrier_of_passage() -> Barrier {
    let obstacle = passage.obstacle;
    let radius = passage.face.radius;
    let reach = radius + obstacle.surface.rounding;
    let travel = passage.longest_travel;
    let region = region_round(obstacle, passage.ends, radius + travel);
    // The vertices, and then the unsafe pair's own point.
    var points = mat4x3f();
    var barrier = Barrier();
    if !may_have_features(obstacle, region) {
        return barrier;
    }
    var search = start_search(obstacle);
    while barrier.vertices == 0u {
        let feature = next_feature(obstacle, region, &search);
        if feature == NO_FEATURE {
            break;
        }
        let segment = segment_of(obstacle, feature);
        let is_link = passage.face.is_link;
        for (var side = 0u; side < select(1u, 3u, segment.is_edge && !is_link) && barrier.vertices == 0u; side++) {
            let end = closest_of_pair(segment, side, passage.ends);
            turn_to(feature, end.along);
            let starts = passage.ends - passage.travels;
            let start = closest_of_pair(segment, side, starts);
            if radius * LEAST_GUARDED < start.distance && end.distance < reach + travel && !is_safe(segment, side, start, end)
                && !facing_of(obstacle, feature, segment, start.normal).is_inward {
                let vertices = select(7u, vec3(3u, 6u, 5u)[side], segment.is_edge || is_link);
                let world_from_local = axes(obstacle.surface);
                barrier = Barrier(world_from_local * start.normal, world_from_local * passage.carried, max(start.distance - reach, 0.0), vertices);
                points = mat4x3(starts[0], starts[1], starts[2], starts * start.weights);
            }
        }
    }
    for (var nth = 0u; nth < 4u && barrier.vertices != 0u; nth++) {
        if obstacle_gap(obstacle, points[nth], radius).distance < select(0.0, -obstacle.surface.rounding, nth == 3u) {
            barrier.vertices = 0u;
        }
    }
    return barrier;
}

fn is_safe(segment: Segment, side: u32, start: Closest, end: Closest) -> bool {
    let radius = passage.face.radius;
    let kept = min(start.distance, passage.obstacle.surface.rounding + radius * GUARDED_SHARE);
    let least = kept - radius * GUARD_TOLERANCE;
    var is_clear = least < start.distance - closing_of(segment, side, start.normal, passage.travels);
    if is_clear || (end.distance < least && !end.is_at_vertex) {
        return is_clear;
    }
    var now = start;
    var time_left = 1.0;
    for (var nth = 0u; nth < GUARD_STEPS; nth++) {
        let room = now.distance - kept * PASSING_SHARE;
        let closing = closing_of(segment, side, now.normal, passage.travels);
        is_clear = closing * time_left < room;
        if is_clear || room < kept * PASSING_SHARE {
            break;
        }
        time_left -= room / closing;
        now = closest_of_pair(segment, side, passage.ends - passage.travels * time_left);
    }
    return is_clear;
}
