// The twin of src/kernel/liquid.rs. A pressure is a vec2: the push, and the shove.

const SUPPORT = 1.8f;
const REST_DENSITY = 1.645322f;
const REST_SLOPES = 2.33503f;
const REST_SPREAD = 0.127388f;
const RELAXATION = 0.4f;
const SPRINGY = 0.05f;
const COHESION = 40.0f;

struct Density {
    sum: f32,
    gradient: vec3f,
    squares: f32,
}

fn range(own: Matter, other: Matter) -> f32 {
    return (own.radius + other.radius) * select(1.0, SUPPORT, own.wetness + other.wetness > 0.0);
}

fn weigh(apart: f32, spacing: f32) -> vec2f {
    let per_support = 1.0 / (SUPPORT * spacing);
    let nearness = max(1.0 - apart * per_support, 0.0);
    return nearness * nearness * vec2(nearness, 3.0 * per_support);
}

fn bulk(radius: f32, spacing: f32) -> f32 {
    let ratio = 2.0 * radius / spacing;
    return ratio * ratio * ratio;
}

fn with_neighbour(density: Density, contact: Contact, own: f32, other: f32) -> Density {
    let weight = weigh(own + other - contact.overlap, own + other) * bulk(other, own + other);
    return Density(density.sum + weight.x, density.gradient + contact.normal * weight.y, density.squares + weight.y * weight.y);
}

fn with_wall(density: Density, found: Gap, radius: f32) -> Density {
    let per_support = 0.5 / (SUPPORT * radius);
    let share = min((max(found.distance, 0.0) + radius) * per_support, 1.0);
    let cube = (1.0 - share) * (1.0 - share) * (1.0 - share) * (2.0 * PI * SUPPORT * SUPPORT);
    let sum = density.sum + cube * (1.0 - share) * (0.05 + 0.2 * share);
    return Density(sum, density.gradient + found.normal * (cube * share * per_support), density.squares);
}

fn off_walls(walls: Density, pressure: vec2f) -> Response {
    return Response(walls.gradient * (2.0 * pressure.x), walls.gradient * (2.0 * pressure.y));
}

fn pressure_of(density: Density, matter: Matter) -> vec2f {
    let support = matter.radius * 2.0 * SUPPORT;
    let stiffness = max(dot(density.gradient, density.gradient) + density.squares, REST_SLOPES / (support * support));
    let excess = max(density.sum - REST_DENSITY, 0.0);
    let springy = min(excess, SPRINGY * REST_DENSITY);
    return vec2(springy, excess - springy) * (RELAXATION / stiffness);
}

fn flow(world: World, contact: Contact, shift: vec3f, own: Matter, other: Matter, pressures: mat2x2f) -> Response {
    let spacing = own.radius + other.radius;
    let weight = weigh(spacing - contact.overlap, spacing);
    let moves = pressures * vec2(bulk(other.radius, spacing), bulk(own.radius, spacing)) * weight.y;

    let diffusion = max(own.viscosity, other.viscosity) * world.h / (REST_SPREAD * spacing * spacing);
    let out = min(-contact.overlap / (spacing * (SUPPORT - 1.0)), 1.0);
    let pull = min(own.cohesion, other.cohesion) * max(4.0 * out * (1.0 - out), -1.0) * (COHESION * world.h * world.h);
    return Response(contact.normal * (moves.x - pull) - shift * (min(diffusion, 1.0) * weight.x), contact.normal * moves.y);
}
