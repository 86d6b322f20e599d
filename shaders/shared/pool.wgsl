// The pool, and what its passes hand to each other within a substep.

// Both are the same where the pool has one family, so that the choice between them is compiled out.
override PARTICLE_INTEGRATOR: u32;
override CLOTH_INTEGRATOR: u32;

// Particles come first, then cloth and ropes, and then anchors.
override PARTICLE_SLOTS: u32;
override BODY_SLOTS: u32;

struct Tether {
    pin: u32,
    length: f32,
}

struct Member {
    tethers: array<Tether, 2>,
    radius: f32,
    mass: f32,
    bullet: u32,
}

struct Progress {
    // So far in this substep.
    displacement: vec3f,
    inverse_mass: f32,
}

@group(0) @binding(17) var<storage> members: array<Member>;
@group(0) @binding(18) var<storage, read_write> progress: array<Progress>;
// The integrator's motion, before any constraint.
@group(0) @binding(19) var<storage, read_write> proposals: array<Motion>;

fn integrator_of(slot: u32) -> u32 {
    return select(CLOTH_INTEGRATOR, PARTICLE_INTEGRATOR, slot < PARTICLE_SLOTS);
}

fn mover_of(slot: u32, opening: u32) -> Mover {
    return Mover(integrator_of(slot), opening != 0u, members[slot].radius);
}
