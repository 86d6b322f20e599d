// One face against one obstacle. The twin of src/physics/collider/face/kernel.rs. A matrix has a column for each vertex.

const ADVANCEMENT_STEPS = 16u;
const FACE_ROUNDS = 4u;
const TOUCHING_REACH = 1.05f;
const DEEPEST_IF_ROUND = 0.6f;
const DEEPEST_IF_SHARP = 0.03f;
const LEAST_LEVERAGE = 0.04f;
const WATCHED_SHARE = 0.75f;

struct Moving {
    w: vec3f,
    // 0 for a pin that is attached to a collider, and otherwise 1.
    are_loose: vec3f,
    radius: f32,
    is_link: bool,
    bullet: bool,
    may_tunnel: bool,
}

struct Closest {
    weights: vec3f,
    along: f32,
    normal: vec3f,
    distance: f32,
    can_cross: bool,
    is_at_vertex: bool,
    is_at_end: bool,
}

struct Passage {
    obstacle: Obstacle,
    face: Moving,
    ends: mat3x3f,
    own_travels: mat3x3f,
    carried: vec3f,
    travels: mat3x3f,
    longest_travel: f32,
    pushes: mat3x3f,
    rubbed: vec3f,
    is_watched: bool,
    is_fast: bool,
    was_fast: bool,
    deepest: f32,
    range: f32,
    largest: f32,
    // Its `can_cross` is false while there is none.
    sunk: Closest,
}

// `time_left` is zero if there is no touch.
struct Touch {
    at: Closest,
    time_left: f32,
}

var<private> passage: Passage;

fn longest(vectors: mat3x3f) -> f32 {
    return sqrt(max(max(dot(vectors[0], vectors[0]), dot(vectors[1], vectors[1])), dot(vectors[2], vectors[2])));
}

// The matrices are in the obstacle's frame.
fn start_passage(obstacle: Obstacle, face: Moving, ends: mat3x3f, travels: mat3x3f, pushes: mat3x3f) {
    let rounding = obstacle.surface.rounding;
    let side = longest(mat3x3(ends[1], ends[2], ends[0]) - ends);
    let deepest = max(face.radius, side * select(DEEPEST_IF_SHARP, DEEPEST_IF_ROUND, rounding > 0.0));
    let travel = longest(travels) + world.h * mesh_speed(obstacle.mesh);
    let is_fast = !face.may_tunnel && (face.radius + rounding) * SAFE_SHARE < travel;
    let range = select(deepest, face.radius, rounding > 0.0) + select(0.0, travel, is_fast);
    let none = vec3(0.0);
    passage = Passage(obstacle, face, ends, travels, none, travels, travel, pushes, none, false, is_fast, false, deepest, range, 0.0, Closest());
}

// Makes this the pair at hand. `along` says where on the feature its closest point is.
fn turn_to(feature: u32, along: f32) {
    let mesh = passage.obstacle.mesh;
    if deforms(mesh) {
        let ends = mesh.points + ends_of(mesh, feature);
        let carried = mix(change_of(mesh, ends.x).xyz, change_of(mesh, ends.y).xyz, along) * (mesh.inverse_dt * world.h);
        let are_loose = passage.face.are_loose;
        passage.carried = carried;
        passage.travels = passage.own_travels - mat3x3(carried * are_loose.x, carried * are_loose.y, carried * are_loose.z);
        passage.is_fast = !passage.face.may_tunnel && passage.face.radius * SAFE_SHARE < longest(passage.travels);
    }
    passage.was_fast = passage.was_fast || passage.is_fast;
}

// Pushes the face clear of the obstacle, and returns the deepest push.
fn resolve_passage() -> f32 {
    let obstacle = passage.obstacle;
    let radius = passage.face.radius;
    let region = region_round(obstacle, passage.ends, passage.range);
    let starts = passage.ends - passage.travels;
    let half_size = obstacle.surface.half_size;
    let least = min(min(box_gap(starts[0], half_size).distance, box_gap(starts[1], half_size).distance), box_gap(starts[2], half_size).distance);
    if !may_have_features(obstacle, region) || (!is_mesh(obstacle.surface) && least < obstacle.surface.rounding) {
        return 0.0;
    }
    let all_features = start_search(obstacle);
    var deepest_push = 0.0;
    for (var nth = 0u; nth < FACE_ROUNDS; nth++) {
        passage.largest = 0.0;
        var search = all_features;
        loop {
            let feature = next_feature(obstacle, region, &search);
            if feature == NO_FEATURE {
                break;
            }
            let segment = segment_of(obstacle, feature);
            for (var side = 0u; side < select(1u, 3u, segment.is_edge && !passage.face.is_link); side++) {
                meet_pair(feature, segment, side);
            }
        }
        deepest_push = max(deepest_push, passage.largest);
        if !(passage.was_fast && radius * SAFE_SHARE < passage.largest) {
            break;
        }
    }
    let sunk = passage.sunk;
    if sunk.can_cross {
        let found = obstacle_gap(obstacle, passage.ends * sunk.weights, radius);
        if found.distance < radius * SAFE_SHARE && dot(found.normal, sunk.normal) < CONE_TOLERANCE {
            push_point(sunk.weights, -sunk.normal, world.h * PENETRATION_TOLERANCE + dot(sunk.normal, moved_by(sunk.weights)));
        }
    }
    return max(deepest_push, passage.largest);
}

fn closest_of_pair(segment: Segment, side: u32, at: mat3x3f) -> Closest {
    var found = Closest();
    var offset: vec3f;
    if segment.is_edge || passage.face.is_link {
        let first = vec3f(vec3(side) == vec3(0u, 1u, 2u));
        let second = first.zxy;
        let apart = at * first - segment.start;
        let along = at * second - at * first;
        let shares = feet_on_segments(apart, along, segment.along);
        let are_within = (shares > vec2(0.0)) & (shares < vec2(1.0));
        offset = apart + along * shares.x - segment.along * shares.y;
        found.weights = first * (1.0 - shares.x) + second * shares.x;
        found.along = shares.y;
        found.is_at_end = segment.is_edge && !are_within.y;
        found.can_cross = all(are_within);
    } else {
        let foot = foot_on_triangle(at[0] - segment.start, at[1] - at[0], at[2] - at[0]);
        offset = foot.point;
        found.weights = vec3(1.0 - foot.weights.x - foot.weights.y, foot.weights);
        found.can_cross = foot.is_on_face;
    }
    found.distance = length(offset);
    found.normal = offset * div_or_zero(1.0, found.distance);
    found.is_at_vertex = any(found.weights >= vec3(1.0));
    return found;
}

fn closing_of(segment: Segment, side: u32, normal: vec3f, paths: mat3x3f) -> f32 {
    let each = -normal * paths;
    return max(max(each[side], each[(side + 1u) % 3u]), each[(side + 2u * u32(!segment.is_edge)) % 3u]);
}

fn moved_by(weights: vec3f) -> vec3f {
    return (passage.travels + passage.pushes) * weights;
}

fn meet_pair(feature: u32, segment: Segment, side: u32) {
    let rounding = passage.obstacle.surface.rounding;
    let reach = passage.face.radius + rounding;
    let unpushed = closest_of_pair(segment, side, passage.ends);
    let clearance = unpushed.distance - rounding;
    if !(clearance < passage.range) {
        return;
    }
    turn_to(feature, unpushed.along);
    let is_close = clearance < passage.face.radius * WATCHED_SHARE;
    passage.is_watched = passage.is_watched || passage.is_fast || (is_close && !passage.face.may_tunnel);
    var touch = Touch();
    if passage.is_fast {
        touch = first_touch(feature, segment, side);
    }
    let has_touched = touch.time_left > 0.0;
    let kept = min(touch.at.distance, reach);
    if has_touched {
        let at_the_end = touch.at.distance + dot(touch.at.normal, moved_by(touch.at.weights)) * touch.time_left;
        push_point(touch.at.weights, touch.at.normal, kept - at_the_end);
    }
    let now = closest_of_pair(segment, side, passage.ends + passage.pushes);
    let leaving = dot(now.normal, moved_by(now.weights));
    let has_crept = !passage.is_fast && !passage.face.may_tunnel && now.distance < leaving;
    let has_crossed = now.can_cross && select(has_crept, dot(now.normal, touch.at.normal) < 0.0, has_touched);
    let sense = select(1.0, -1.0, has_crossed);
    let apart = now.distance * sense;
    var depth = min(reach - apart, world.h * PENETRATION_TOLERANCE - leaving * sense);
    if has_touched {
        depth = max(depth, kept - apart);
    }
    let may_have_sunk = now.can_cross && !has_crossed && apart < passage.deepest && !(rounding > 0.0);
    if now.is_at_vertex || now.is_at_end || !(depth > 0.0 || may_have_sunk) || passage.deepest < rounding - apart - abs(leaving) {
        return;
    }
    let facing = facing_of(passage.obstacle, feature, segment, now.normal * sense);
    if facing.is_outward || (has_crossed && has_touched) {
        push_point(now.weights, now.normal * sense, depth);
    } else if facing.is_inward && may_have_sunk && (!passage.sunk.can_cross || apart < passage.sunk.distance) {
        passage.sunk = now;
    }
}

fn first_touch(feature: u32, segment: Segment, side: u32) -> Touch {
    let reach = passage.face.radius + passage.obstacle.surface.rounding;
    let ends = passage.ends + passage.pushes;
    let paths = passage.travels + passage.pushes;
    var time_left = 1.0;
    var touch = Touch();
    for (var nth = 1u; nth <= ADVANCEMENT_STEPS && time_left > 0.0; nth++) {
        let now = closest_of_pair(segment, side, ends - paths * time_left);
        let closing = closing_of(segment, side, now.normal, paths);
        if !(now.distance - min(now.distance, reach) * (1.0 - SAFE_SHARE) < closing * time_left) {
            break;
        }
        let touches = now.distance < reach * TOUCHING_REACH;
        if (touches || nth == ADVANCEMENT_STEPS) && !now.is_at_end {
            let facing = facing_of(passage.obstacle, feature, segment, now.normal);
            if select(facing.is_outward, !facing.is_inward, now.can_cross) {
                touch = Touch(now, select(time_left, 0.0, now.is_at_vertex && passage.face.bullet));
                break;
            }
        }
        time_left -= select(now.distance - reach, now.distance * 0.5, touches) / closing;
    }
    return touch;
}

fn push_point(weights: vec3f, normal: vec3f, depth: f32) {
    let w = passage.face.w;
    let mobility = dot(w * weights, weights);
    if depth > 0.0 && mobility > 0.0 {
        let least = select(0.0, max(max(w.x, w.y), w.z) * LEAST_LEVERAGE, any(w <= vec3(0.0)));
        let shares = w * weights * (depth / max(mobility, least));
        passage.pushes += mat3x3(normal * shares.x, normal * shares.y, normal * shares.z);
        passage.rubbed = select(passage.rubbed, passage.carried, passage.largest < depth);
        passage.largest = max(passage.largest, depth);
    }
}

fn cover(sum: vec3f, squares: f32, largest: vec3f) -> vec3f {
    let share = div_or_zero(squares, max(dot(sum, sum), squares));
    let lack = div_or_zero(dot(largest - sum * share, largest), dot(largest, largest));
    return sum * share + largest * min(max(lack, 0.0), 1.0 - share);
}

fn with_friction(push: vec3f, travel: vec3f, friction: f32) -> vec3f {
    return push_with_friction(push * div_or_zero(1.0, length(push)), length(push), travel, friction);
}
