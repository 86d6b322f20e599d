// The passes of the air, over all coupled particles.

@compute @workgroup_size(PARTICLE_GROUP)
fn sum_areas(@builtin(global_invocation_id) id: vec3u) {
    if id.x < world.body_slots {
        sum_area(id.x);
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn apply_air(@builtin(global_invocation_id) id: vec3u) {
    if id.x < world.body_slots {
        blow_on(id.x, job);
    }
}
