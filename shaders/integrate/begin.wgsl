// Begins a coupled particle's substep, where no pair force acts on it.

// Stores the integrator's proposal, and returns the particle's position and its displacement so far.
fn begin_substep(slot: u32, substep: Substep, w: f32) -> mat2x3f {
    var particle = load_particle(slot);
    var displacement = vec3f();
    if w > 0.0 {
        let mover = mover_of(slot, substep);
        if SURFACES > 0u {
            particle = depenetrate_start(mover, particle);
            store_particle(slot, particle);
        }
        let motion = propose(mover, particle);
        proposals[slot] = motion;
        displacement = motion.displacement;
    }
    return mat2x3(particle.position, displacement);
}
