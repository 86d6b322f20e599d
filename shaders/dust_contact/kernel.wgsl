// The twin of src/physics/dust_contact/kernel.rs. It finds where a speck's path meets a moving triangle, and pushes it back.

const BISECTIONS = 24u;
const NEAR_MISS = 0.25f;
const LEAST_CLEARANCE = 0.5f;
const NO_SIDE = 0.125f;
const OVERLAPS = 2.0f;
const EDGE_PENALTY = 1e-4f;
const INSET = 0.05f;
// The order of a touch that was not found.
const NO_TOUCH = 1e9f;

struct Path {
    start: vec3f,
    end: vec3f,
    birth: f32,
    radius: f32,
}

struct MovingBox {
    early_low: vec3f,
    early_high: vec3f,
    late_low: vec3f,
    late_high: vec3f,
}

struct MovingTriangle {
    starts: mat3x3f,
    ends: mat3x3f,
    radius: f32,
    skin: f32,
    friction_root: f32,
}

struct Touch {
    order: f32,
    spot: vec2f,
    normal: vec3f,
    height: f32,
}

fn no_touch() -> Touch {
    return Touch(NO_TOUCH, vec2f(), vec3f(), 0.0);
}

fn box_around(triangle: MovingTriangle) -> MovingBox {
    let starts = triangle.starts;
    let ends = triangle.ends;
    return MovingBox(
        min(min(starts[0], starts[1]), starts[2]) - triangle.radius,
        -max(max(starts[0], starts[1]), starts[2]) - triangle.radius,
        min(min(ends[0], ends[1]), ends[2]) - triangle.radius,
        -max(max(ends[0], ends[1]), ends[2]) - triangle.radius,
    );
}

fn box_union(one: MovingBox, other: MovingBox) -> MovingBox {
    return MovingBox(
        min(one.early_low, other.early_low),
        min(one.early_high, other.early_high),
        min(one.late_low, other.late_low),
        min(one.late_high, other.late_high),
    );
}

// The share of a path, from its one end, that is outside any of three sides. It is `here` and `there` outside at its ends.
fn share_outside(here: vec3f, there: vec3f) -> f32 {
    let shares = select(vec3(0.0), here / (here - there), here - there > vec3(TINY));
    return max(max(shares.x, shares.y), max(shares.z, 0.0));
}

fn enters_box(bounds: MovingBox, path: Path) -> bool {
    let low_before = bounds.early_low + (bounds.late_low - bounds.early_low) * path.birth - path.start - path.radius;
    let high_before = bounds.early_high + (bounds.late_high - bounds.early_high) * path.birth + path.start - path.radius;
    let low_after = bounds.late_low - path.end - path.radius;
    let high_after = bounds.late_high + path.end - path.radius;
    if !all(max(min(low_before, low_after), min(high_before, high_after)) < vec3(0.0)) {
        return false;
    }
    let outside_at_first = max(share_outside(low_before, low_after), share_outside(high_before, high_after));
    let outside_at_last = max(share_outside(low_after, low_before), share_outside(high_after, high_before));
    return outside_at_first + outside_at_last < 1.0;
}

fn arms_to(points: mat3x3f, point: vec3f) -> mat3x3f {
    return mat3x3(points[1] - points[0], points[2] - points[0], point - points[0]);
}

fn between(early: mat3x3f, late: mat3x3f, time: f32) -> mat3x3f {
    return early + (late - early) * time;
}

fn unit_or_zero(vector: vec3f) -> vec3f {
    return vector * div_or_zero(1.0, length(vector));
}

fn cubic_at(cubic: vec4f, time: f32) -> f32 {
    let rest = 1.0 - time;
    return (cubic.x * rest + cubic.y * time * 3.0) * (rest * rest) + (cubic.z * rest * 3.0 + cubic.w * time) * (time * time);
}

fn turning_points(cubic: vec4f) -> vec2f {
    let slopes = cubic.yzw - cubic.xyz;
    let linear = slopes.y - slopes.x;
    let square = slopes.z - slopes.y - linear;
    let root = sqrt(max(linear * linear - square * slopes.x, 0.0));
    let sum = -(linear + select(root, -root, linear < 0.0));
    let one = saturate(div_or_zero(sum * sign(square), abs(square)));
    let other = saturate(div_or_zero(slopes.x * sign(sum), abs(sum)));
    return vec2(min(one, other), max(one, other));
}

fn find_crossing(triangle: MovingTriangle, path: Path) -> Touch {
    let starts = arms_to(between(triangle.starts, triangle.ends, path.birth), path.start);
    let ends = arms_to(triangle.ends, path.end);
    let early = cross(starts[0], starts[1]);
    let mixed = cross(starts[0], ends[1]) + cross(ends[0], starts[1]);
    let late = cross(ends[0], ends[1]);
    let volumes = vec4(
        dot(early, starts[2]),
        (dot(early, ends[2]) + dot(mixed, starts[2])) / 3.0,
        (dot(late, starts[2]) + dot(mixed, ends[2])) / 3.0,
        dot(late, ends[2]),
    );
    if all(volumes > vec4(0.0)) || !any(volumes > vec4(0.0)) {
        return no_touch();
    }
    let cuts = vec4(0.0, turning_points(volumes), 1.0);
    for (var piece = 0u; piece < 3u; piece++) {
        var before = cuts[piece];
        var after = cuts[piece + 1u];
        let was_in_front = cubic_at(volumes, before) > 0.0;
        if (cubic_at(volumes, after) > 0.0) == was_in_front {
            continue;
        }
        for (var halving = 0u; halving < BISECTIONS; halving++) {
            let middle = (before + after) * 0.5;
            let is_before = (cubic_at(volumes, middle) > 0.0) == was_in_front;
            before = select(before, middle, is_before);
            after = select(middle, after, is_before);
        }
        let arms = between(starts, ends, before);
        let spot = closest(arms);
        if length(from_spot(arms, spot)) < triangle.skin * NEAR_MISS {
            let normal = unit_or_zero(select(-late, late, was_in_front));
            return Touch(before, spot, normal, dot(normal, ends[2]));
        }
    }
    return no_touch();
}

fn start_distance(triangle: MovingTriangle, path: Path) -> f32 {
    let arms = arms_to(between(triangle.starts, triangle.ends, path.birth), path.start);
    return length(from_spot(arms, closest(arms)));
}

fn find_overlap(triangle: MovingTriangle, path: Path, least: f32) -> Touch {
    let arms = arms_to(triangle.ends, path.end);
    let spot = closest(arms);
    let span = from_spot(arms, spot);
    let height = length(span);
    let reach = triangle.radius + path.radius;
    let penalties = select(vec3(0.0), vec3(EDGE_PENALTY), vec3(spot, 1.0 - spot.x - spot.y) < vec3(1e-6));
    let order = OVERLAPS + height / reach + (penalties.x + penalties.y + penalties.z);
    let front = cross(arms[0], arms[1]);
    let facing = select(-front, front, dot(front, arms[2]) > 0.0);
    let normal = unit_or_zero(select(span, facing, all(penalties == vec3(0.0))));
    return Touch(select(NO_TOUCH, order, height < least), spot, normal, height);
}

fn is_safe(triangle: MovingTriangle, touch: Touch) -> bool {
    return touch.order >= OVERLAPS && triangle.skin * LEAST_CLEARANCE < touch.height;
}

fn whole_clearance(triangle: MovingTriangle, path: Path, touch: Touch) -> f32 {
    let start = start_distance(triangle, path);
    return min(max(start + (start - touch.height), triangle.skin), triangle.radius + path.radius);
}

fn spot_travel(triangle: MovingTriangle, spot: vec2f) -> vec3f {
    let moves = triangle.ends - triangle.starts;
    return moves[0] + (moves[1] - moves[0]) * spot.x + (moves[2] - moves[0]) * spot.y;
}

fn push_back(triangle: MovingTriangle, path: Path, touch: Touch, clearance: f32, friction: f32, velocity: vec3f, inverse_dt: f32) -> Motion {
    let carried = spot_travel(triangle, touch.spot);
    let travel = path.end - path.start - carried * (1.0 - path.birth);
    let depth = max(clearance - touch.height, 0.0);
    let slip = travel * div_or_zero(depth, max(depth, -dot(touch.normal, travel)));
    let relative = velocity - carried * inverse_dt;
    let closing = -dot(touch.normal, relative);
    let impulse = select(max(closing, 0.0), closing, touch.order < OVERLAPS);
    return Motion(
        push_with_friction(touch.normal, depth, slip, friction),
        velocity + push_with_friction(touch.normal, impulse, relative, friction),
    );
}

fn ride(triangle: MovingTriangle, path: Path, touch: Touch, inverse_dt: f32) -> Motion {
    let inset = max(vec3(touch.spot, 1.0 - touch.spot.x - touch.spot.y), vec3(INSET));
    let spot = inset.xy / (inset.x + inset.y + inset.z);
    let arms = arms_to(triangle.ends, path.end);
    let front = unit_or_zero(cross(arms[0], arms[1]));
    let height = select(triangle.skin, -triangle.skin, dot(front, touch.normal) < 0.0);
    return Motion(front * height - from_spot(arms, spot), spot_travel(triangle, spot) * inverse_dt);
}

fn blocked_velocity(velocity: vec3f, normal: vec3f, fastest: f32) -> vec3f {
    let along = velocity - normal * min(dot(normal, velocity), 0.0);
    return along * min(div_or_zero(fastest, length(along)), 1.0);
}
