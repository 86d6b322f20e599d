// Ends the coupled particles' substep: collides them with colliders, and stores their new positions and velocities.

override HAS_BULLETS: bool;
override SOME_MAY_TUNNEL: bool;
// Whether velocity Verlet's second kick is done here. With pair forces, it has a pass of its own.
override KICKS: bool;

@group(0) @binding(12) var<storage, read_write> residuals: array<vec3f>;

fn commit_slot(slot: u32, substep: Substep) {
    let so_far = progress[slot];
    if so_far.inverse_mass > 0.0 {
        let proposed = proposals[slot];
        let motion = correct(world, proposed, so_far.displacement - proposed.displacement);
        let mover = mover_of(slot, substep);
        residual = select(residuals[slot], vec3(0.0), substep.number == 0u);
        let may_tunnel = SOME_MAY_TUNNEL && members[slot].may_tunnel != 0u;
        var particle = finish_as(mover, HAS_BULLETS && members[slot].bullet != 0u, may_tunnel, load_particle(slot), motion);
        if KICKS {
            particle = kick(mover.integrator, particle, NO_PAIR_FORCE);
        }
        store_particle(slot, particle);
        residuals[slot] = residual;
    }
}
