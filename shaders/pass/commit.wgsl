// Ends the pool's substep.

// The number of particles.
@group(0) @binding(8) var<uniform> job: u32;

@compute @workgroup_size(PARTICLE_GROUP)
fn commit_pool(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= job {
        return;
    }
    let so_far = progress[slot];
    if so_far.inverse_mass > 0.0 {
        let proposed = proposals[slot];
        let motion = correct(world, proposed, so_far.displacement - proposed.displacement);
        store_particle(slot, collide_and_commit(load_particle(slot), motion, members[slot].radius));
    }
}
