// The twin of src/kernel/edge.rs.

struct EdgeMoves {
    moves: array<vec3f, 2>,
    multiplier: f32,
}

fn restore_length(world: World, arm: vec3f, shift: vec3f, w: vec2f, law: Law, multiplier: f32) -> EdgeMoves {
    let span = arm_for_gradient(arm, shift, law.linearised);
    let size = length(span);
    let growth = div_or_zero(dot(arm - shift * 0.5, shift), size);
    let change = multiplier_change(world, law, size - law.rest, growth, w[0] + w[1], multiplier);
    let push = span * div_or_zero(change, size);
    return EdgeMoves(array(-push * w[0], push * w[1]), multiplier + change);
}
