// What the pool's passes hand to each other within a substep.

struct Tether {
    pin: u32,
    length: f32,
}

struct Member {
    tethers: array<Tether, 2>,
    radius: f32,
}

@group(0) @binding(4) var<storage> members: array<Member>;
// The displacement so far, and the inverse mass.
@group(0) @binding(5) var<storage, read_write> displacements: array<vec4f>;
// The integrator's motion, before any constraint.
@group(0) @binding(6) var<storage, read_write> proposals: array<Motion>;
