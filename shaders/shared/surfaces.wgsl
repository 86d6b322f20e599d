// A particle against every collider in turn.

const MOST_SURFACES = 800u;
override SURFACES: u32;
// A scene of planes alone pays nothing for the other forms.
override ONLY_PLANES: bool;

@group(0) @binding(3) var<uniform> surfaces: array<Surface, MOST_SURFACES>;

fn load_surface(number: u32) -> Surface {
    var surface = surfaces[number];
    if ONLY_PLANES {
        surface.form = PLANE;
    }
    return surface;
}

fn extract_from_all(start: vec3f, radius: f32) -> vec3f {
    var position = start;
    for (var number = 0u; number < SURFACES; number++) {
        position = extract(load_surface(number), position, radius);
    }
    return position;
}

// The end of a substep.
fn collide_and_commit(particle: Particle, proposed: Motion, radius: f32) -> Particle {
    var motion = proposed;
    for (var number = 0u; number < SURFACES; number++) {
        motion = collide(world, load_surface(number), particle.position, particle.carried, motion, radius);
    }
    return commit(particle, motion);
}
