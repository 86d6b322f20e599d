// Moves each attached pin to where its collider will be at the end of the substep.

struct AttachedPin {
    position: vec3f,
    slot: u32,
    surface: u32,
}

@group(0) @binding(11) var<storage> attached_pins: array<AttachedPin>;

@compute @workgroup_size(PARTICLE_GROUP)
fn move_attached_pins(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&attached_pins) {
        let attached_pin = attached_pins[id.x];
        let surface = load_surface(attached_pin.surface, job.number + 1u);
        let position = surface.centre + axes(surface) * attached_pin.position;
        store_particle(attached_pin.slot, Particle(position, velocity_at(attached_pin.surface, job.number + 1u, position)));
    }
}
