// What all colliders add to the density of a particle of liquid.

fn weigh_walls(substep: u32, position: vec3f, displacement: vec3f, radius: f32) -> Density {
    var walls = Density();
    for (var number = 0u; number < SURFACES; number++) {
        let near = gap_to(load_surface(number, substep + 1u), position, displacement, radius * (2.0 * SUPPORT));
        let drift = velocity_at(number, substep + 1u, position) + near.velocity;
        walls = with_wall(walls, near.found, displacement - drift * world.h, radius);
    }
    return walls;
}
