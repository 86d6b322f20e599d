// Sums each vertex's area, and gives coupled particles a substep of drag and lift.

@group(0) @binding(10) var<storage> aerodynamics: array<Aerodynamics>;

@compute @workgroup_size(PARTICLE_GROUP)
fn sum_areas(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= world.body_slots {
        return;
    }
    let position = heads[slot].xyz;
    let end = fans[slot + 1u];
    var sum = vec3(0.0);
    for (var nth = fans[slot]; nth < end; nth++) {
        let corner = fans[nth];
        if corners[corner] == slot {
            sum += area_share(position, heads[corners[beside(corner, 1u)]].xyz, heads[corners[beside(corner, 2u)]].xyz);
        }
    }
    areas[slot] = sum;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn apply_air(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot < world.body_slots && progress[slot].inverse_mass > 0.0 {
        let mover = mover_of(slot, job);
        let particle = load_particle(slot);
        let change = blow(wind_at(mover, particle), areas[slot], aerodynamics[slot], progress[slot].inverse_mass, world.h);
        store_particle(slot, add_velocity(world, mover.integrator, particle, mover.is_first_substep, change));
    }
}
