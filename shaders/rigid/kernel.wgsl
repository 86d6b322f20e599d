// The motion of one rigid body, and its response to an impulse. The twin of src/physics/rigid/kernel.rs.

const PARTING_SPEED = 0.5f;
const HARDEST_PULL = 200.0f;
const HELD_DAMPING = 8.0f;
const UNFORESEEN = 0.25f;
const CAUTIOUS_MOVE = 0.1f;
const FIRMEST = 32u;
const MIDPOINT_ROUNDS = 3u;
const ROUNDS = 4u;

struct Twist {
    linear: vec3f,
    angular: vec3f,
}

struct InverseMass {
    linear: f32,
    angular: mat3x3f,
}

struct Solid {
    surface: Surface,
    offset: vec3f,
    twist: Twist,
    before: Twist,
    w: InverseMass,
    radius: f32,
    thickness: f32,
    load: f32,
    footing: u32,
}

struct Hold {
    point: vec3f,
    body: u32,
    goal: vec3f,
    reach: f32,
}

struct Turned {
    orientation: vec4f,
    spin: vec3f,
}

fn unit(vector: vec3f) -> vec3f {
    return vector * div_or_zero(1.0, length(vector));
}

fn impulse_at(impulse: vec3f, arm: vec3f) -> Twist {
    return Twist(impulse, cross(arm, impulse));
}

fn twist_at(twist: Twist, arm: vec3f) -> vec3f {
    return twist.linear + cross(twist.angular, arm);
}

fn shifted(twist: Twist, arm: vec3f) -> Twist {
    return Twist(twist_at(twist, arm), twist.angular);
}

fn twist_sum(one: Twist, other: Twist) -> Twist {
    return Twist(one.linear + other.linear, one.angular + other.angular);
}

fn twist_times(twist: Twist, factor: f32) -> Twist {
    return Twist(twist.linear * factor, twist.angular * factor);
}

fn twist_speed(twist: Twist, radius: f32) -> f32 {
    return length(twist.linear) + length(twist.angular) * radius;
}

fn reaction(impulse: Twist, apart: vec3f) -> Twist {
    return Twist(-impulse.linear, -(impulse.angular + cross(apart, impulse.linear)));
}

fn inverse_mass(linear: f32, moments: vec3f, principal: mat3x3f) -> InverseMass {
    return InverseMass(linear, mat3x3(principal[0] * moments.x, principal[1] * moments.y, principal[2] * moments.z) * transpose(principal));
}

fn w_times(w: InverseMass, factor: f32) -> InverseMass {
    return InverseMass(w.linear * factor, w.angular * factor);
}

fn response_to(w: InverseMass, impulse: Twist) -> Twist {
    return Twist(impulse.linear * w.linear, w.angular * impulse.angular);
}

fn w_along(w: InverseMass, direction: vec3f, arm: vec3f) -> f32 {
    let lever = cross(arm, direction);
    return w.linear * dot(direction, direction) + dot(lever, w.angular * lever);
}

fn core_radius_of(solid: Solid) -> f32 {
    return solid.radius - solid.surface.rounding;
}

fn own_twist(solid: Solid) -> Twist {
    return shifted(solid.twist, solid.offset);
}

fn extent_of(solid: Solid) -> vec3f {
    let surface = solid.surface;
    return mat3x3(abs(surface.across), abs(surface.up), abs(surface.along)) * surface.half_size + surface.rounding;
}

fn pulled(world: World, solid: Solid, hold: Hold) -> Twist {
    let point = axes(solid.surface) * hold.point;
    let arm = point + solid.offset;
    let wanted = attachment_impulse(hold.goal - solid.surface.centre - point, hold.reach, twist_at(solid.twist, arm), world.inverse_h);
    let impulse = wanted * div_or_zero(dot(wanted, wanted), w_along(solid.w, wanted, arm));
    let share = min(div_or_zero(world.h * HARDEST_PULL, length(impulse) * solid.w.linear), 1.0);
    let change = response_to(solid.w, impulse_at(impulse * share, arm));
    return Twist(change.linear, change.angular - solid.twist.angular * min(world.h * HELD_DAMPING, 1.0));
}

fn share_of_path(solid: Solid, h: f32) -> f32 {
    let radius = core_radius_of(solid);
    let change = shifted(twist_sum(solid.twist, twist_times(solid.before, -1.0)), solid.offset);
    let cautious = min(div_or_zero(solid.thickness * CAUTIOUS_MOVE, twist_speed(own_twist(solid), radius) * h), 1.0);
    return select(cautious, 1.0, twist_speed(change, radius) * h < solid.thickness * UNFORESEEN);
}

fn turn_freely(orientation: vec4f, spin: vec3f, moments: vec3f, h: f32) -> Turned {
    let inertia = 1.0 / moments;
    let coefficients = (inertia.yzx - inertia.zxy) * moments;
    let start = rotate(inverse_of(orientation), spin);
    let half = 0.5 * min(h, div_or_zero(1.0, length(spin)));
    var middle = start;
    for (var nth = 0u; nth < MIDPOINT_ROUNDS; nth++) {
        middle = start + middle.yzx * middle.zxy * coefficients * half;
    }
    let turned = normalize(compose(orientation, cayley(middle * h)));
    return Turned(turned, spin + (rotate(orientation, middle - start) + rotate(turned, middle - start)));
}
