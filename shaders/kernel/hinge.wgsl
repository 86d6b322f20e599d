// The twin of src/kernel/hinge.rs, in one piece. But for the multipliers, each vec2 holds a number for the left wing and one for the right.

struct Arms {
    spine: vec3f,
    left: vec3f,
    right: vec3f,
}

struct HingeMoves {
    moves: array<vec3f, 4>,
    multipliers: vec2f,
}

fn restore_hinge(world: World, arms: Arms, shifts: Arms, w: vec4f, laws: array<Law, 2>, multipliers: vec2f) -> HingeMoves {
    let a = cross(arms.spine, arms.left);
    let b = cross(arms.right, arms.spine);
    let square = dot(arms.spine, arms.spine);
    let size = sqrt(square);
    let run = dot(a, b);
    let turn = arctangent(size * dot(a, arms.right), run) - laws[1].rest;
    let error = select(turn, turn - select(-2.0 * PI, 2.0 * PI, turn > 0.0), abs(turn) > PI);

    let wings = vec2(div_or_zero(size, dot(a, a)), div_or_zero(size, dot(b, b)));
    let tip = vec2(dot(arms.left, arms.spine), dot(arms.right, arms.spine)) * -div_or_zero(1.0, square);
    let base = -1.0 - tip;
    let at_base = w[0] * base;
    let at_tip = w[1] * tip;
    let across = wings.x * run * wings.y * (at_base.x * base.y + at_tip.x * tip.y);
    let mobility = size * dot(wings, w.zw + at_base * base + at_tip * tip) + 2.0 * across;

    let risen = vec2(dot(a, shifts.left + shifts.spine * tip.x), dot(b, shifts.right + shifts.spine * tip.y));
    let change = multiplier_change(world, laws[1], error, dot(wings, risen), mobility, multipliers.y);
    let pushes = mat2x3(a * (wings.x * change), b * (wings.y * change));

    let spine = restore_length(world, arms.spine, shifts.spine, w.xy * f32(laws[0].rest > 0.0), laws[0], multipliers.x);
    let moves = array(pushes * at_base + spine.moves[0], pushes * at_tip + spine.moves[1], pushes[0] * w[2], pushes[1] * w[3]);
    return HingeMoves(moves, vec2(spine.multiplier, multipliers.y + change));
}
