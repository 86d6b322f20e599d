// The commit, over all coupled particles.

@compute @workgroup_size(PARTICLE_GROUP)
fn commit_coupled(@builtin(global_invocation_id) id: vec3u) {
    if id.x < world.body_slots {
        commit_slot(id.x, job);
    }
}
