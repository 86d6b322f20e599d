// Moves each attached pin to where its collider will be at the end of the substep.

struct AttachedPin {
    binding: Binding,
    slot: u32,
}

@group(0) @binding(11) var<storage> attached_pins: array<AttachedPin>;

@compute @workgroup_size(PARTICLE_GROUP)
fn move_attached_pins(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&attached_pins) {
        let binding = attached_pins[id.x].binding;
        let position = bound_after(binding, job.number + 1u).position;
        var velocity = velocity_at(binding.surface, job.number + 1u, position);
        if MESHES_DEFORM && binding.triangle != NO_TRIANGLE {
            velocity = (position - bound_after(binding, job.number).position) * world.inverse_h;
        }
        store_particle(attached_pins[id.x].slot, Particle(position, velocity));
    }
}
