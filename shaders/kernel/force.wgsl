// The twin of src/kernel/force.rs.

fn acceleration(world: World, velocity: vec3f) -> vec3f {
    return world.gravity - velocity * world.drag;
}

fn potential(world: World, position: vec3f) -> f32 {
    return -dot(world.gravity, position);
}
