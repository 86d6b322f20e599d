// Draws attached particles towards their targets. There is an invocation for each attachment.

struct Attachment {
    goal: vec3f,
    reach: f32,
    slot: u32,
}

@group(0) @binding(10) var<storage> attachments: array<Attachment>;

@compute @workgroup_size(PARTICLE_GROUP)
fn attach(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.items {
        return;
    }
    let attachment = attachments[job.first_item + id.x];
    if is_movable(attachment.slot) {
        let particle = load_particle(place_of(attachment.slot));
        let velocity = carried_velocity(world, INTEGRATOR, particle, job.is_first_substep != 0u);
        let change = attachment_impulse(attachment.goal - particle.position, attachment.reach, velocity, world.inverse_h / f32(job.substeps));
        store_particle(place_of(attachment.slot), add_velocity(world, INTEGRATOR, particle, job.is_first_substep != 0u, change));
    }
}
