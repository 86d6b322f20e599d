// Draws the particles that a hand holds towards their goals.

struct Hold {
    count: u32,
    opening: u32,
}

struct Held {
    goal: vec3f,
    reach: f32,
    slot: u32,
}

@group(0) @binding(8) var<uniform> job: Hold;
@group(0) @binding(9) var<storage> grip: array<Held>;

@compute @workgroup_size(PARTICLE_GROUP)
fn hold(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.count && progress[grip[id.x].slot].inverse_mass > 0.0 {
        let held = grip[id.x];
        let integrator = integrator_of(held.slot);
        let particle = load_particle(held.slot);
        let change = tug(world, held.goal - particle.position, held.reach, stride(world, integrator, particle, job.opening != 0u));
        store_particle(held.slot, impel(world, integrator, particle, job.opening != 0u, change));
    }
}
