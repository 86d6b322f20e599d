// The twin of src/kernel/edge.rs.

struct EdgeMoves {
    moves: array<vec3f, 2>,
    multiplier: f32,
}

fn restore_length(world: World, span: vec3f, w: vec2f, rest: f32, compliance: f32, multiplier: f32) -> EdgeMoves {
    let size = length(span);
    let change = multiplier_change(world, size - rest, w[0] + w[1], compliance, multiplier);
    let push = span * div_or_zero(change, size);
    return EdgeMoves(array(-push * w[0], push * w[1]), multiplier + change);
}
