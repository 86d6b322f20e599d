// The impulses of one joint. The twin of src/physics/rigid/joint/kernel.rs.

const STEADY_LINK = 0.9f;
const CLOSING = 0.8f;
const CLOSING_SPEED = 1.0f;
const ALIGNING_SPEED = 5.0f;
const BALL = 0u;
const HINGE = 1u;
const LINK = 2u;
const SPRING = 3u;

// Each matrix has a column for each party.
struct Joint {
    points: mat2x3f,
    axes: mat2x3f,
    zeros: mat2x3f,
    // A body's number, or that of a slot after all the bodies, or NOBODY for the world.
    parties: vec2u,
    splits: vec2f,
    form: u32,
    rest: f32,
    compliance: f32,
    stiffness: f32,
    damping: f32,
    swing: f32,
    speed: f32,
    torque: f32,
    // These three are its memory.
    impulse: vec3f,
    slack: f32,
    angular_impulse: vec3f,
    remembers: u32,
    is_elastic: u32,
}

// One end of a joint, with the joint's share of its mass.
struct Side {
    centre: vec3f,
    axes: mat3x3f,
    twist: Twist,
    w: InverseMass,
    arm: vec3f,
}

// The impulse that keeps a hinge from turning, that which adds a unit of spin, and the spin that no torque would add.
struct HingeImpulses {
    locked: Twist,
    turning: Twist,
    inertia: f32,
    free: f32,
}

var<private> joint: Joint;
var<private> sides: array<Side, 2>;

fn change_with(side: Side, vector: vec3f) -> vec3f {
    let turn = side.twist.angular * world.h;
    let first = cross(turn, vector);
    return (first + cross(turn, first) * 0.5) * (4.0 / (4.0 + dot(turn, turn)));
}

fn solve_symmetric(m: mat3x3f, wanted: vec3f) -> vec3f {
    let y_by_x = div_or_zero(m[0].y, m[0].x);
    let z_by_x = div_or_zero(m[0].z, m[0].x);
    let yy = m[1].y - y_by_x * m[0].y;
    let yz = m[1].z - y_by_x * m[0].z;
    let z_by_y = div_or_zero(yz, yy);
    let reduced = wanted.y - y_by_x * wanted.x;
    let third = div_or_zero(wanted.z - z_by_x * wanted.x - z_by_y * reduced, m[2].z - z_by_x * m[0].z - z_by_y * yz);
    let second = div_or_zero(reduced, yy) - z_by_y * third;
    return vec3(div_or_zero(wanted.x, m[0].x) - y_by_x * second - z_by_x * third, second, third);
}

fn no_longer_than(vector: vec3f, most: f32) -> vec3f {
    return select(vector, unit(vector) * most, most < length(vector));
}

fn on_side(nth: u32, impulse: Twist) -> Twist {
    let sense = select(-1.0, 1.0, nth == 0u);
    return Twist(impulse.linear * sense, (cross(sides[nth].arm, impulse.linear) + impulse.angular) * sense);
}

fn joint_span() -> vec3f {
    return (sides[0].centre - sides[1].centre) + (sides[0].arm - sides[1].arm);
}

fn joint_w_along(line: vec3f) -> f32 {
    return w_along(sides[0].w, line, sides[0].arm) + w_along(sides[1].w, line, sides[1].arm);
}

fn hinge_turn(axis: vec3f) -> f32 {
    let own = sides[0].axes * joint.zeros[0];
    let theirs = sides[1].axes * joint.zeros[1];
    return arctangent(dot(axis, cross(theirs, own)), dot(theirs, own));
}

fn span_response(axis: vec3f) -> vec3f {
    return twist_at(response_to(sides[0].w, impulse_at(axis, sides[0].arm)), sides[0].arm)
        + twist_at(response_to(sides[1].w, impulse_at(axis, sides[1].arm)), sides[1].arm);
}

fn hold_joint(velocity: vec3f) -> Twist {
    let responses = mat3x3(span_response(vec3(1.0, 0.0, 0.0)), span_response(vec3(0.0, 1.0, 0.0)), span_response(vec3(0.0, 0.0, 1.0)));
    return Twist(solve_symmetric(responses, velocity), vec3(0.0));
}

fn torque_for(spin: vec3f) -> vec3f {
    return solve_symmetric(sides[0].w.angular + sides[1].w.angular, spin);
}

fn carried_by_spin(spin: vec3f) -> vec3f {
    return cross(sides[1].w.angular * torque_for(spin), sides[1].arm - sides[0].arm);
}

fn welded_response(axis: vec3f) -> vec3f {
    let spin = sides[0].w.angular * cross(sides[1].arm - sides[0].arm, axis);
    return axis * (sides[0].w.linear + sides[1].w.linear) + carried_by_spin(spin);
}

fn weld(responses: mat3x3f, wanted: Twist) -> Twist {
    let linear = solve_symmetric(responses, twist_at(wanted, -sides[0].arm) - carried_by_spin(wanted.angular));
    let spin = wanted.angular - sides[1].w.angular * cross(sides[1].arm - sides[0].arm, linear);
    return Twist(linear, torque_for(spin) - cross(sides[0].arm, linear));
}

fn hinge_impulses(axis: vec3f, velocity: vec3f, tilt: vec3f) -> HingeImpulses {
    let responses = mat3x3(welded_response(vec3(1.0, 0.0, 0.0)), welded_response(vec3(0.0, 1.0, 0.0)), welded_response(vec3(0.0, 0.0, 1.0)));
    let locked = weld(responses, Twist(velocity, tilt - axis * dot(axis, tilt)));
    let turning = weld(responses, Twist(vec3(0.0), axis));
    let inertia = dot(axis, turning.angular);
    return HingeImpulses(locked, turning, inertia, -div_or_zero(dot(axis, locked.angular), inertia));
}

fn adding_spin(found: HingeImpulses, spin: f32) -> Twist {
    return twist_sum(found.locked, Twist(found.turning.linear * spin, found.turning.angular * spin));
}

fn turn_hinge(velocity: vec3f) -> Twist {
    let own = sides[0].axes * joint.axes[0];
    let axis = sides[1].axes * joint.axes[1];
    let change = change_with(sides[1], axis);
    let tilt = (cross(change_with(sides[0], own), axis + change) + cross(own, change)) * world.inverse_h;
    let spin = dot(axis, sides[0].twist.angular - sides[1].twist.angular);
    let stops = (vec2(-joint.swing, joint.swing) - hinge_turn(axis)) * world.inverse_h;
    let found = hinge_impulses(axis, velocity, tilt);
    let idle = spin + found.free - div_or_zero(dot(axis, joint.angular_impulse), found.inertia);
    // A motor with no limit would overflow.
    let reach = div_or_zero(min(joint.torque * world.h, found.inertia * 1e9), found.inertia);
    let driven = clamp(joint.speed, idle - reach, idle + reach);
    return adding_spin(found, clamp(driven, min(stops.x, 0.0), max(stops.y, 0.0)) - spin);
}

fn recall_joint() -> Twist {
    let line = unit(joint_span());
    return Twist(select(joint.impulse, line * dot(line, joint.impulse), joint.form == LINK), joint.angular_impulse);
}

fn slack_left() -> f32 {
    let left = min(joint.slack, abs(length(joint_span()) - joint.rest)) - CLOSING_SPEED * world.h;
    return select(max(left, 0.0), 0.0, joint.is_elastic != 0u);
}

fn solve_joint() -> Twist {
    let span = joint_span();
    let turned = change_with(sides[0], sides[0].arm) - change_with(sides[1], sides[1].arm);
    let change = (sides[0].twist.linear - sides[1].twist.linear) * world.h + turned;
    let stretch = length(span) - joint.rest;
    let early = unit(span);
    if joint.form == BALL {
        return hold_joint(select(span - no_longer_than(span, joint.slack) + change, change, joint.remembers != 0u) * -world.inverse_h);
    }
    if joint.form == HINGE {
        return turn_hinge(change * -world.inverse_h);
    }
    if joint.form == SPRING {
        let tension = joint.stiffness * stretch * world.h + joint.damping * dot(early, change);
        return Twist(early * (-tension * world.force_share), vec3(0.0));
    }
    let late = unit(span + change);
    let line = select(late, early, STEADY_LINK < dot(early, late));
    let growth = div_or_zero(dot(change, span + span + change), length(span) + length(span + change));
    let error = select(stretch - clamp(stretch, -joint.slack, joint.slack) + growth, growth, joint.remembers != 0u);
    let softness = joint.compliance * world.softness_per_compliance;
    return Twist(line * (-div_or_zero(error, joint_w_along(line) + softness) * world.inverse_h), vec3(0.0));
}

fn close_joint() -> Twist {
    let rate = CLOSING * world.inverse_h;
    let line = unit(joint_span());
    let velocity = no_longer_than((joint_span() - line * select(0.0, joint.rest, joint.form == LINK)) * -rate, CLOSING_SPEED);
    if joint.form == BALL {
        return hold_joint(velocity);
    }
    if joint.form == LINK {
        return Twist(line * div_or_zero(dot(line, velocity), joint_w_along(line)), vec3(0.0));
    }
    let axis = sides[1].axes * joint.axes[1];
    let tilt = no_longer_than(cross(sides[0].axes * joint.axes[0], axis) * rate, ALIGNING_SPEED);
    let stops = (vec2(-joint.swing, joint.swing) - hinge_turn(axis)) * rate;
    let found = hinge_impulses(axis, velocity, tilt);
    return adding_spin(found, clamp(found.free, min(stops.x, ALIGNING_SPEED), max(stops.y, -ALIGNING_SPEED)));
}
