// The impulses of one joint. The twin of src/physics/rigid/joint/kernel.rs.

const STEADY_LINK = 0.9f;
const CLOSING = 0.8f;
const CLOSING_SPEED = 1.0f;
const MOST_LAG = 0.1f;
const MOST_GAIN = 1.03f;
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
    // These five are its memory. The first and the third are its residual.
    gap: vec3f,
    lag: f32,
    tilt: vec3f,
    energy: f32,
    slack: f32,
    is_between_solids: u32,
    is_elastic: u32,
}

// One end of a joint, with the joint's share of its mass.
struct Side {
    centre: vec3f,
    axes: mat3x3f,
    twist: Twist,
    w: InverseMass,
    // The joint's end, from the side's own centre and from the centre of mass.
    point: vec3f,
    arm: vec3f,
    turn: vec3f,
}

// The impulse that holds a joint, with a hinge kept from turning. The rest is zero unless it is a hinge: the impulse that
// adds a unit of spin, its moment of inertia, and the spin that no torque would add.
struct JointImpulses {
    locked: Twist,
    turning: Twist,
    inertia: f32,
    free: f32,
}

var<private> joint: Joint;
var<private> sides: array<Side, 2>;

fn turn_in_substep(spin: vec3f, w: InverseMass) -> vec3f {
    let half = 0.5 * min(world.h, div_or_zero(1.0, length(spin)));
    var middle = spin;
    for (var round = 0u; round < MIDPOINT_ROUNDS; round++) {
        middle = spin + w.angular * cross(solve_symmetric(w.angular, middle), middle) * half;
    }
    return middle * world.h;
}

fn moved_by(turn: vec3f, vector: vec3f) -> vec3f {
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
    return (sides[0].centre - sides[1].centre) + (sides[0].point - sides[1].point);
}

fn span_change() -> vec3f {
    let turned = moved_by(sides[0].turn, sides[0].arm) - moved_by(sides[1].turn, sides[1].arm);
    return (sides[0].twist.linear - sides[1].twist.linear) * world.h + turned;
}

fn span_growth() -> f32 {
    let span = joint_span();
    let change = span_change();
    return div_or_zero(dot(change, span + span + change), length(span) + length(span + change));
}

fn hinge_axis() -> vec3f {
    return sides[1].axes * joint.axes[1];
}

fn joint_residual() -> Twist {
    return Twist(joint.gap, sides[0].axes * joint.tilt);
}

fn joint_opening() -> Twist {
    let axis = hinge_axis();
    let moved = moved_by(sides[1].turn, axis);
    return Twist(span_change(), cross(moved + moved_by(-sides[0].turn, axis + moved), axis));
}

fn joint_w_along(line: vec3f) -> f32 {
    return w_along(sides[0].w, line, sides[0].arm) + w_along(sides[1].w, line, sides[1].arm);
}

fn hinge_turn() -> f32 {
    let own = sides[0].axes * joint.zeros[0];
    let theirs = sides[1].axes * joint.zeros[1];
    return arctangent(dot(hinge_axis(), cross(theirs, own)), dot(theirs, own));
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

fn impulses_for(wanted: Twist) -> JointImpulses {
    if joint.form == BALL {
        return JointImpulses(hold_joint(wanted.linear), Twist(), 0.0, 0.0);
    }
    if joint.form != HINGE {
        let line = unit(joint_span());
        return JointImpulses(Twist(line * div_or_zero(dot(line, wanted.linear), joint_w_along(line)), vec3(0.0)), Twist(), 0.0, 0.0);
    }
    let axis = hinge_axis();
    let responses = mat3x3(welded_response(vec3(1.0, 0.0, 0.0)), welded_response(vec3(0.0, 1.0, 0.0)), welded_response(vec3(0.0, 0.0, 1.0)));
    let locked = weld(responses, Twist(wanted.linear, wanted.angular - axis * dot(axis, wanted.angular)));
    let turning = weld(responses, Twist(vec3(0.0), axis));
    let inertia = dot(axis, turning.angular);
    return JointImpulses(locked, turning, inertia, -div_or_zero(dot(axis, locked.angular), inertia));
}

fn adding_spin(found: JointImpulses, spin: f32) -> Twist {
    return twist_sum(found.locked, twist_times(found.turning, spin));
}

fn residual_energy(found: JointImpulses, left: Twist) -> f32 {
    let impulse = adding_spin(found, found.free);
    return dot(impulse.linear, left.linear) + dot(impulse.angular, left.angular);
}

fn drive_hinge(free: f32, inertia: f32) -> f32 {
    let spin = dot(hinge_axis(), sides[0].turn - sides[1].turn) * world.inverse_h;
    // A huge torque would overflow.
    let reach = div_or_zero(min(joint.torque / f32(ROUNDS) * world.h, inertia * 1e9), inertia);
    let driven = min(max(joint.speed - joint.lag * world.inverse_h - spin, free - reach), free + reach);
    let stops = vec2(-joint.swing, joint.swing) - hinge_turn();
    let least = min(stops.x, max(-joint.lag, 0.0));
    let most = max(stops.y, min(-joint.lag, 0.0));
    return min(max(driven, least * world.inverse_h - spin), most * world.inverse_h - spin);
}

fn recall_joint(is_pre_roll: bool) {
    if joint.is_between_solids != 0u {
        let energy = residual_energy(impulses_for(joint_residual()), joint_residual());
        let most = joint.energy * MOST_GAIN;
        if most < energy {
            joint.gap *= sqrt(most / energy);
            joint.tilt *= sqrt(most / energy);
        }
    } else {
        let left = min(joint.slack, abs(length(joint_span()) - joint.rest)) - select(CLOSING_SPEED, 0.0, is_pre_roll) * world.h;
        joint.slack = select(max(left, 0.0), 0.0, joint.is_elastic != 0u);
    }
}

fn solve_joint() -> Twist {
    let span = joint_span();
    let change = span_change();
    let stretch = length(span) - joint.rest;
    let early = unit(span);
    if joint.form == BALL || joint.form == HINGE {
        var gap = twist_sum(joint_residual(), joint_opening());
        if joint.is_between_solids == 0u {
            gap.linear = span - no_longer_than(span, joint.slack) + change;
        }
        let found = impulses_for(twist_times(gap, -world.inverse_h));
        return adding_spin(found, drive_hinge(found.free, found.inertia));
    }
    if joint.form == SPRING {
        let tension = joint.stiffness * stretch * world.h + joint.damping * dot(early, change);
        return Twist(early * (-tension * world.force_share), vec3(0.0));
    }
    let late = unit(span + change);
    let line = select(late, early, STEADY_LINK < dot(early, late));
    let gap = select(stretch - clamp(stretch, -joint.slack, joint.slack), dot(early, joint.gap), joint.is_between_solids != 0u);
    let softness = joint.compliance * world.softness_per_compliance;
    return Twist(line * (-div_or_zero(gap + span_growth(), joint_w_along(line) + softness) * world.inverse_h), vec3(0.0));
}

fn remember_joint() {
    var left = twist_sum(joint_residual(), joint_opening());
    if joint.form == LINK {
        left.linear = unit(joint_span() + span_change()) * (dot(unit(joint_span()), joint.gap) + span_growth());
    }
    let found = impulses_for(left);
    if joint.form == HINGE {
        joint.lag = clamp(-drive_hinge(found.free * -world.inverse_h, found.inertia) * world.h, -MOST_LAG, MOST_LAG);
    }
    joint.energy = max(residual_energy(found, left), 0.0);
    joint.gap = left.linear;
    joint.tilt = left.angular * sides[0].axes;
}

fn close_joint() -> Twist {
    let rate = CLOSING * world.inverse_h;
    let span = joint_span() + span_change();
    let axis = hinge_axis();
    let gap = Twist(
        span - unit(span) * select(0.0, joint.rest, joint.form == LINK) - joint.gap,
        cross(axis, sides[0].axes * joint.axes[0]) + joint_opening().angular - joint_residual().angular,
    );
    let least_seconds = max(length(gap.linear) / CLOSING_SPEED, length(gap.angular) / ALIGNING_SPEED);
    let found = impulses_for(twist_times(gap, -rate / max(least_seconds * rate, 1.0)));
    let angle = hinge_turn() + dot(axis, sides[0].turn - sides[1].turn) - joint.lag;
    let stops = (vec2(-joint.swing, joint.swing) - angle) * rate;
    return adding_spin(found, min(max(found.free, min(stops.x, ALIGNING_SPEED)), max(stops.y, -ALIGNING_SPEED)));
}
