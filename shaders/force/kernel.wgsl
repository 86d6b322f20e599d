// Uniform gravity, drag and inverse-square attraction. The twin of src/physics/force/kernel.rs.

struct Pull {
    acceleration: vec3f,
    potential: f32,
}

struct Attractor {
    position: vec3f,
    strength: f32,
    softening: f32,
}

fn both(one: Pull, other: Pull) -> Pull {
    return Pull(one.acceleration + other.acceleration, one.potential + other.potential);
}

fn ambient(world: World, position: vec3f, velocity: vec3f) -> Pull {
    return Pull(world.gravity - velocity * world.drag, -dot(world.gravity, position));
}

fn attraction(span: vec3f, strength: f32, softening: f32) -> Pull {
    let nearness = div_or_zero(1.0, sqrt(dot(span, span) + softening * softening));
    let depth = strength * nearness;
    return Pull(span * nearness * (depth * nearness), -depth);
}
