// Applies one wind zone to one body. There is an invocation for each slot.

@group(0) @binding(10) var<storage> zones: array<Zone>;

@compute @workgroup_size(PARTICLE_GROUP)
fn apply_wind_zone(@builtin(global_invocation_id) id: vec3u) {
    let slot = job.first_slot + id.x;
    if is_movable(slot) {
        let particle = load_particle(place_of(slot));
        let velocity = carried_velocity(world, INTEGRATOR, particle, job.is_first_substep != 0u);
        let change = wind_zone_impulse(zones[job.first_item], slot, particle.position, velocity, world.h * f32(job.substeps));
        store_particle(place_of(slot), add_velocity(world, INTEGRATOR, particle, job.is_first_substep != 0u, change));
    }
}
