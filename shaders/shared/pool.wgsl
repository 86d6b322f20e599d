// What the pool's passes hand to each other within a substep.

struct Tether {
    pin: u32,
    length: f32,
}

struct Member {
    tethers: array<Tether, 2>,
    radius: f32,
}

struct Progress {
    // So far in this substep.
    displacement: vec3f,
    inverse_mass: f32,
}

@group(0) @binding(4) var<storage> members: array<Member>;
@group(0) @binding(5) var<storage, read_write> progress: array<Progress>;
// The integrator's motion, before any constraint.
@group(0) @binding(6) var<storage, read_write> proposals: array<Motion>;
