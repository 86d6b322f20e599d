// Moves each pin that has a target to where it will be at the end of the substep.

struct PinTarget {
    goal: vec3f,
    slot: u32,
}

struct PinJob {
    count: u32,
    substeps_left: u32,
}

@group(0) @binding(8) var<uniform> job: PinJob;
@group(0) @binding(9) var<storage> pin_targets: array<PinTarget>;

@compute @workgroup_size(PARTICLE_GROUP)
fn move_pins(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.count {
        let pin = pin_targets[id.x];
        store_particle(pin.slot, move_pin(heads[pin.slot].xyz, pin.goal, f32(job.substeps_left), world.inverse_h));
    }
}
