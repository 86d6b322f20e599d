// The twin of src/physics/liquid/reference.rs. It has the liquid's buffers, and its passes against larger balls.

// `pressures` is by place, and the other two are by slot.
@group(0) @binding(10) var<storage, read_write> compressions: array<f32>;
@group(0) @binding(11) var<storage, read_write> pressures: array<Pressure>;
// What rigid bodies and the balls in a slot's list of primitives add to its density.
@group(0) @binding(12) var<storage, read_write> from_balls: array<Density>;

fn sphere_of(slot: u32) -> Sphere {
    return spheres[points[slot].place];
}

fn party_of(slot: u32, pressure: Pressure) -> Party {
    return Party(material_of(slot), sphere_of(slot).w, pressure);
}

fn meet(slot: u32, other: u32) -> Contact {
    return pair(vec2(slot, other), sphere_of(slot), sphere_of(other), pair_reach(material_of(slot), material_of(other)));
}

fn with_ball(density: Density, slot: u32, ball: u32) -> Density {
    let contact = meet(slot, ball);
    return with_term(density, contact, ball_term(contact, party_of(slot, Pressure()), party_of(ball, Pressure())));
}

// The factors that turn a density's gradient, sum, squares and growth into lengths, for the fixed-point sums.
fn density_scales(slot: u32) -> vec4f {
    let radius = material_of(slot).radius;
    return vec4(radius, 1.0, radius * radius, 1.0) * job.margin;
}

// Adds the densities from spilled balls to the fixed-point sums, which are free at this point of a substep.
@compute @workgroup_size(PARTICLE_GROUP)
fn weigh_spilled_balls(@builtin(global_invocation_id) id: vec3u) {
    if !start_spill_query(id.x) {
        return;
    }
    for (var slot = next_spilled(); slot != ABSENT; slot = next_spilled()) {
        if wetness_at(slot, query.corner) > 0.0 {
            let density = with_ball(Density(), slot, query.corner);
            let scales = density_scales(slot);
            let rest = vec3(density.sum, density.squares, density.growth) * scales.yzw;
            for (var nth = 0u; nth < 3u; nth++) {
                add_to(slot, nth, density.gradient[nth] * scales.x);
                add_to(slot, 3u + nth, rest[nth]);
            }
        }
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn weigh_balls(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count {
        return;
    }
    let slot = job.first + id.x;
    var density = Density();
    if marks[entry_of(slot, job.room - 1u)] != 0u {
        let scales = density_scales(slot);
        let rest = vector_sum_of(slot, 3u) / scales.yzw;
        density = Density(vector_sum_of(slot, 0u) / scales.x, rest.x, rest.y, rest.z);
        clear_sums(slot);
    }
    for (var nth = 0u; nth < job.room && marks[entry_of(slot, nth)] != 0u; nth++) {
        let ball = corners_of(~marks[entry_of(slot, nth)]).x;
        if wetness_at(slot, ball) > 0.0 {
            density = with_ball(density, slot, ball);
        }
    }
    from_balls[slot] = density;
}

// Adds to the fixed-point sums, with a load so that `apply_corrections`, which follows, visits both parties.
fn push_ball(slot: u32, ball: u32) {
    if wetness_at(slot, ball) > 0.0 {
        let liquid = party_of(slot, pressures[points[slot].place]);
        let shift = sphere_of(slot).displacement - sphere_of(ball).displacement;
        let both = exchange(world, meet(slot, ball), shift, liquid, party_of(ball, Pressure()));
        add_response(slot, both.response, 1.0);
        add_response(ball, Response(both.lift - both.response.push, -both.response.separation), div_or_zero(sphere_of(ball).w, liquid.w));
        add_to(slot, LOAD, job.margin / UNITS_A_MARGIN);
        add_to(ball, LOAD, job.margin / UNITS_A_MARGIN);
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn push_balls(@builtin(global_invocation_id) id: vec3u) {
    let slot = job.first + id.x;
    for (var nth = 0u; id.x < job.count && nth < job.room && marks[entry_of(slot, nth)] != 0u; nth++) {
        push_ball(slot, corners_of(~marks[entry_of(slot, nth)]).x);
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn push_spilled_balls(@builtin(global_invocation_id) id: vec3u) {
    if !start_spill_query(id.x) {
        return;
    }
    for (var slot = next_spilled(); slot != ABSENT; slot = next_spilled()) {
        push_ball(slot, query.corner);
    }
}
