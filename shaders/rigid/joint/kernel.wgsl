// The impulses of one joint. The twin of src/physics/rigid/joint/kernel.rs.

const STEADY_LINK = 0.9f;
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
}

// A joint's own copy of one of its sides, and the sum of its impulses on that.
struct Side {
    centre: vec3f,
    axes: mat3x3f,
    twist: Twist,
    w: InverseMass,
    arm: vec3f,
    sum: Twist,
}

var<private> sides: array<Side, 2>;

fn change_with(side: Side, vector: vec3f) -> vec3f {
    let turn = side.twist.angular * world.h;
    let first = cross(turn, vector);
    return first + cross(turn, first) * 0.5;
}

fn push_side(nth: u32, impulse: vec3f, torque: vec3f) {
    let own = Twist(impulse, cross(sides[nth].arm, impulse) + torque);
    sides[nth].sum = twist_sum(sides[nth].sum, own);
    sides[nth].twist = twist_sum(sides[nth].twist, response_to(sides[nth].w, own));
}

fn push_sides(impulse: vec3f, torque: vec3f) {
    push_side(0u, impulse, torque);
    push_side(1u, -impulse, -torque);
}

fn joint_span() -> mat2x3f {
    let turned = change_with(sides[0], sides[0].arm) - change_with(sides[1], sides[1].arm);
    let start = (sides[0].centre - sides[1].centre) + (sides[0].arm - sides[1].arm);
    return mat2x3(start, (sides[0].twist.linear - sides[1].twist.linear) * world.h + turned);
}

fn directions_of(local: mat2x3f) -> mat2x3f {
    let own = sides[0].axes * local[0];
    let theirs = sides[1].axes * local[1];
    return mat2x3(own + change_with(sides[0], own), theirs + change_with(sides[1], theirs));
}

fn torque_for(change: vec3f) -> vec3f {
    return change * div_or_zero(dot(change, change), dot(change, (sides[0].w.angular + sides[1].w.angular) * change));
}

fn span_response(axis: vec3f) -> vec3f {
    return twist_at(response_to(sides[0].w, impulse_at(axis, sides[0].arm)), sides[0].arm)
        + twist_at(response_to(sides[1].w, impulse_at(axis, sides[1].arm)), sides[1].arm);
}

fn close_joint() {
    let span = joint_span();
    let wanted = (span[0] + span[1]) * -world.inverse_h;
    let scale = 1.0 / (sides[0].w.linear + sides[1].w.linear);
    let x = span_response(vec3(1.0, 0.0, 0.0)) * scale;
    let y = span_response(vec3(0.0, 1.0, 0.0)) * scale;
    let z = span_response(vec3(0.0, 0.0, 1.0)) * scale;
    push_sides(wanted * mat3x3(cross(y, z), cross(z, x), cross(x, y)) * div_or_zero(scale, dot(x, cross(y, z))), vec3(0.0));
}

fn turn_hinge(joint: Joint) {
    let axis = sides[1].axes * joint.axes[1];
    let drive = torque_for(axis * (joint.speed - dot(axis, sides[0].twist.angular - sides[1].twist.angular)));
    let most = joint.torque / f32(ROUNDS) * world.h;
    push_sides(vec3(0.0), select(drive, unit(drive) * most, most < length(drive)));

    let zeros = directions_of(joint.zeros);
    let angle = arctangent(dot(axis, cross(zeros[1], zeros[0])), dot(zeros[1], zeros[0]));
    push_sides(vec3(0.0), torque_for(axis * ((clamp(angle, -joint.swing, joint.swing) - angle) * world.inverse_h)));

    let both_axes = directions_of(joint.axes);
    push_sides(vec3(0.0), torque_for(cross(both_axes[0], both_axes[1]) * world.inverse_h));
}

// Leaves the impulses in the sums of `sides`.
fn solve_joint(joint: Joint, is_first_round: bool) {
    let span = joint_span();
    if joint.form == HINGE {
        turn_hinge(joint);
    }
    if joint.form <= HINGE {
        close_joint();
    } else if joint.form == LINK && (is_first_round || joint.compliance == 0.0) {
        let early = unit(span[0]);
        let late = unit(span[0] + span[1]);
        let line = select(late, early, STEADY_LINK < dot(early, late));
        let w = w_along(sides[0].w, line, sides[0].arm) + w_along(sides[1].w, line, sides[1].arm);
        let softness = joint.compliance * world.softness_per_compliance;
        push_sides(line * (div_or_zero(joint.rest - length(span[0] + span[1]), w + softness) * world.inverse_h), vec3(0.0));
    } else if joint.form == SPRING && is_first_round {
        let line = unit(span[0]);
        let stretch = joint.stiffness * (length(span[0]) - joint.rest) * world.h;
        push_sides(line * (-(stretch + joint.damping * dot(line, span[1])) * world.force_share), vec3(0.0));
    }
}
