// The twin of src/kernel/hinge.rs.

struct Arms {
    spine: vec3f,
    left: vec3f,
    right: vec3f,
}

struct HingeMoves {
    moves: array<vec3f, 4>,
    multiplier: f32,
}

fn dihedral_angle(arms: Arms) -> f32 {
    let left_normal = cross(arms.spine, arms.left);
    let right_normal = cross(arms.right, arms.spine);
    return arctangent(length(arms.spine) * dot(left_normal, arms.right), dot(left_normal, right_normal));
}

fn angle_gradients(arms: Arms) -> array<vec3f, 4> {
    let left_normal = cross(arms.spine, arms.left);
    let right_normal = cross(arms.right, arms.spine);
    let square = dot(arms.spine, arms.spine);
    let size = sqrt(square);
    let at_left = left_normal * div_or_zero(size, dot(left_normal, left_normal));
    let at_right = right_normal * div_or_zero(size, dot(right_normal, right_normal));
    let levered = at_left * dot(arms.left, arms.spine) + at_right * dot(arms.right, arms.spine);
    let at_tip = -levered * div_or_zero(1.0, square);
    return array(-(at_tip + at_left + at_right), at_tip, at_left, at_right);
}

fn restore_angle(world: World, arms: Arms, w: vec4f, rest: f32, compliance: f32, multiplier: f32) -> HingeMoves {
    let turn = dihedral_angle(arms) - rest;
    let error = select(turn, turn - select(-2.0 * PI, 2.0 * PI, turn > 0.0), abs(turn) > PI);
    let g = angle_gradients(arms);
    let mobility = dot(w, vec4(dot(g[0], g[0]), dot(g[1], g[1]), dot(g[2], g[2]), dot(g[3], g[3])));
    let change = multiplier_change(world, error, mobility, compliance, multiplier);
    let share = w * change;
    return HingeMoves(array(g[0] * share[0], g[1] * share[1], g[2] * share[2], g[3] * share[3]), multiplier + change);
}
