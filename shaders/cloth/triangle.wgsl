// The in-plane element of woven cloth. The twin of src/physics/cloth/triangle.rs.

const LEAST_LENGTH = 1e-3f;
const LEAST_SINE_SQUARED = 1e-2f;

struct Thread {
    factors: vec3f,
    moves: vec3f,
    mobility: f32,
    length: f32,
    per_length: f32,
    direction: vec3f,
    shift: vec3f,
}

fn thread_of(input: ConstraintInput, second: f32, third: f32) -> Thread {
    let factors = vec3(-(second + third), second, third);
    let moves = input.w.xyz * factors;
    let shift = input.shifts[1] * second + input.shifts[2] * third;
    let span = arm_for_gradient(input.arms[1] * second + input.arms[2] * third, shift, input.rows[0].linearised);
    let per_length = 1.0 / max(length(span), LEAST_LENGTH);
    return Thread(factors, moves, dot(moves, factors), length(span), per_length, span * per_length, shift);
}

fn solve_thread(world: World, own: Thread, row: Parameters, buckled: Parameters, added: f32, multiplier: f32) -> f32 {
    let curving = dot(own.shift, own.shift) * own.per_length * (row.linearised - 0.5);
    let growth = dot(own.direction, own.shift) + curving + added;
    let error = own.length - 1.0 + seen_by_gradient(row, added);
    var felt = row;
    let is_taut = error + growth * row.linearised > 0.0;
    felt.compliance = select(max(row.compliance, buckled.compliance), row.compliance, is_taut);
    felt.damping_time = select(max(row.damping_time, buckled.damping_time), row.damping_time, is_taut);
    return sheet_multiplier_change(world, felt, error, growth, own.mobility, multiplier);
}

fn solve_triangle(world: World, input: ConstraintInput) -> ConstraintOutput {
    let rows = input.rows;
    let u = thread_of(input, rows[0].rest, rows[1].rest);
    let v = thread_of(input, rows[2].rest, rows[3].rest);
    let in_common = dot(u.moves, v.factors);
    let cosine = dot(u.direction, v.direction);
    let for_warp = solve_thread(world, u, rows[0], rows[3], 0.0, input.multipliers.x);
    let for_weft = solve_thread(world, v, rows[1], rows[3], in_common * cosine * for_warp, input.multipliers.y);

    let per_sine = 1.0 / sqrt(max(1.0 - cosine * cosine, LEAST_SINE_SQUARED));
    let steepness = per_sine * per_sine * per_sine;
    let by_u = (v.direction - u.direction * cosine) * (steepness * u.per_length);
    let by_v = (u.direction - v.direction * cosine) * (steepness * v.per_length);
    let mobility = u.mobility * dot(by_u, by_u) + v.mobility * dot(by_v, by_v) + 2.0 * in_common * dot(by_u, by_v);
    let added = in_common * (for_weft * dot(by_u, v.direction) + for_warp * dot(by_v, u.direction));
    let error = cosine * per_sine + seen_by_gradient(rows[2], added);
    let growth = dot(by_u, u.shift) + dot(by_v, v.shift) + added;
    let for_shear = sheet_multiplier_change(world, rows[2], error, growth, mobility, input.multipliers.z);

    let pulls = mat2x3(u.direction * for_warp + by_u * for_shear, v.direction * for_weft + by_v * for_shear);
    let moves = array(pulls * vec2(u.moves.x, v.moves.x), pulls * vec2(u.moves.y, v.moves.y), pulls * vec2(u.moves.z, v.moves.z), vec3f());
    return ConstraintOutput(moves, vec4(input.multipliers.xyz + vec3(for_warp, for_weft, for_shear), 0.0));
}

fn seen_by_gradient(row: Parameters, change: f32) -> f32 {
    return change - change * row.linearised;
}
