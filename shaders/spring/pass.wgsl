// Sets the pair forces to those of the springs. Each particle sums its own, in a fixed order.

struct SpringEnd {
    other: u32,
    spring: Spring,
}

@group(0) @binding(11) var<storage> spring_starts: array<u32>;
@group(0) @binding(12) var<storage> springs: array<SpringEnd>;

@compute @workgroup_size(PARTICLE_GROUP)
fn pull_springs(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= job.end {
        return;
    }
    let position = heads[slot].xyz;
    let near = evaluation_points[slot];
    let mass = weights[slot].mass;
    let end = spring_starts[slot + 1u];
    var sum = Pull();
    for (var number = spring_starts[slot]; number < end; number++) {
        let other = springs[number].other;
        var far = evaluation_points[other];
        if integrator_of(other) != integrator_of(slot) {
            far = current_evaluation_point(other);
        }
        let span = (heads[other].xyz - position) + (far.displacement - near.displacement);
        let share = select(1.0, 0.5, other < world.body_slots);
        sum = both(sum, spring_pull(springs[number].spring, span, far.velocity - near.velocity, mass, share));
    }
    pair_forces[slot] = sum;
}
