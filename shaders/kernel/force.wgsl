// The twin of src/kernel/force.rs.

struct Pull {
    acceleration: vec3f,
    potential: f32,
}

struct Attractor {
    position: vec3f,
    strength: f32,
    softening: f32,
}

struct Spring {
    stiffness: f32,
    rest: f32,
    damping: f32,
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

fn spring_pull(spring: Spring, span: vec3f, parting: vec3f, mass: f32, share: f32) -> Pull {
    let size = length(span);
    let stretch = size - spring.rest;
    let direction = span * div_or_zero(1.0, size);
    let tension = spring.stiffness * stretch + spring.damping * dot(direction, parting);
    return Pull(direction * (tension / mass), spring.stiffness * stretch * stretch * 0.5 * share / mass);
}
