// Keeps each balloon's volume, damps its wobble and resists its rolling.

const NO_CANDIDATE = 0xffffffffu;

struct Balloon {
    slots: vec2u,
    volumes: vec2f,
    candidate: u32,
    since: f32,
}

@group(0) @binding(12) var<storage> balloons: array<Balloon>;

var<workgroup> sums: array<vec4f, PARTICLE_GROUP>;

// Every invocation of the workgroup must call this, and each gets the sum.
fn sum_over_group(lane: u32, own: vec4f) -> vec4f {
    sums[lane] = own;
    for (var reach = PARTICLE_GROUP / 2u; reach > 0u; reach /= 2u) {
        workgroupBarrier();
        if lane < reach {
            sums[lane] += sums[lane + reach];
        }
    }
    workgroupBarrier();
    let sum = sums[0];
    workgroupBarrier();
    return sum;
}

// A workgroup for each balloon.
@compute @workgroup_size(PARTICLE_GROUP)
fn inflate(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let balloon = balloons[group.x];
    let origin = heads[balloon.slots.x].xyz;
    var shares = vec2(0.0);
    var own: Moments;
    for (var slot = balloon.slots.x + lane; slot < balloon.slots.y; slot += PARTICLE_GROUP) {
        let offset = heads[slot].xyz - origin;
        let so_far = progress[slot];
        shares += volume_share(offset, so_far.displacement, areas[slot], so_far.inverse_mass);
        own = add_moments(own, moments_of(offset, so_far.displacement, div_or_zero(1.0, so_far.inverse_mass)));
    }
    let offset_and_mass = sum_over_group(lane, vec4(own.offset, own.mass));
    let linear_and_volume = sum_over_group(lane, vec4(own.linear, shares.x));
    let angular_and_mobility = sum_over_group(lane, vec4(own.angular, shares.y));
    let squares = sum_over_group(lane, vec4(own.squares, 0.0)).xyz;
    let products = sum_over_group(lane, vec4(own.products, 0.0)).xyz;
    let mobility = angular_and_mobility.w;
    let push = pressure(world, vec2(linear_and_volume.w, mobility), balloon.volumes, end_of_substep() - balloon.since);
    let share = damping(push, mobility, balloon.volumes.y);
    let moments = Moments(offset_and_mass.w, offset_and_mass.xyz, linear_and_volume.xyz, angular_and_mobility.xyz, squares, products);
    let motion = rigid_motion(moments);
    let spin_and_load = sum_over_group(lane, load_on_colliders(balloon, lane, push));
    let floors_turn = spin_and_load.xyz * div_or_zero(world.h, spin_and_load.w);
    let braking = rolling_resistance(motion.turn - floors_turn, div_or_zero(spin_and_load.w, moments.mass), motion.radius);
    if balloon.candidate != NO_CANDIDATE && candidates[balloon.candidate].body_has_torn != 0u {
        return;
    }
    for (var slot = balloon.slots.x + lane; slot < balloon.slots.y; slot += PARTICLE_GROUP) {
        let so_far = progress[slot];
        if so_far.inverse_mass > 0.0 {
            let arm = heads[slot].xyz - origin - motion.centre;
            let pushed = so_far.displacement + areas[slot] * (so_far.inverse_mass * push);
            let wobble = pushed - (motion.shift + cross(motion.turn, arm));
            progress[slot].displacement = pushed - wobble * share + cross(braking, arm);
        }
    }
}

// One invocation's part of two sums: in xyz, each collider's spin times the load on it, and in w, the load.
fn load_on_colliders(balloon: Balloon, lane: u32, push: f32) -> vec4f {
    var sum = vec4(0.0);
    for (var number = 0u; number < SURFACES; number++) {
        let surface = load_surface(number, job.number + 1u);
        for (var slot = balloon.slots.x + lane; slot < balloon.slots.y; slot += PARTICLE_GROUP) {
            let so_far = progress[slot];
            let pushed = so_far.displacement + areas[slot] * (so_far.inverse_mass * push);
            let depth = members[slot].radius - gap_to(surface, heads[slot].xyz, pushed, members[slot].radius).found.distance;
            sum += vec4(spin_of(number, job.number + 1u), 1.0) * div_or_zero(max(depth, 0.0), so_far.inverse_mass);
        }
    }
    return sum;
}
