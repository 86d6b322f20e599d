// The buffers of the coupled particles, through which their passes hand on results within a substep.

// The two are equal if only one of them is in use, so that the choice between them is compiled out.
override PARTICLE_INTEGRATOR: u32;
override CLOTH_INTEGRATOR: u32;

struct Substep {
    number: u32,
    is_first_substep: u32,
}

struct Tether {
    pin: u32,
    length: f32,
}

struct Member {
    tethers: array<Tether, 2>,
    radius: f32,
    bullet: u32,
    // The particle's own inverse mass, without mass scaling.
    inverse_mass: f32,
    may_tunnel: u32,
}

// A constraint is a run of vec2u entries. The first holds its particles' indices in the patch, 16 bits each, and may
// have this bit set. Then each row has an entry, with the bits of its rest value and its compliance.
const LINEARISED = 0x8000u;

struct Progress {
    // The displacement so far in this substep.
    displacement: vec3f,
    inverse_mass: f32,
}

@group(0) @binding(17) var<storage, read_write> members: array<Member>;
@group(0) @binding(18) var<storage, read_write> progress: array<Progress>;
// The integrator's motion, before any constraint.
@group(0) @binding(19) var<storage, read_write> proposals: array<Motion>;
@group(0) @binding(20) var<storage, read_write> weights: array<Weight>;

fn integrator_of(slot: u32) -> u32 {
    return select(CLOTH_INTEGRATOR, PARTICLE_INTEGRATOR, slot < world.particle_slots);
}

fn mover_of(slot: u32, substep: Substep) -> Mover {
    return Mover(integrator_of(slot), substep.is_first_substep != 0u, substep.number, members[slot].radius, true);
}
