// The twin of src/physics/liquid/kernel.rs. It has the maths of position-based liquid.
// A pressure is a vec2: the factor for the push, and that for the separation.

const SUPPORT = 1.8f;
const REST_DENSITY = 1.645322f;
const REST_SLOPES = 2.33503f;
const REST_SPREAD = 0.127388f;
const RELAXATION = 0.4f;
const MOST_COMPRESSION = 0.05f;
const WALL_SLOPE = 0.3f;
const COHESION = 40.0f;

struct Density {
    sum: f32,
    gradient: vec3f,
    squares: f32,
    growth: f32,
}

struct PressureResult {
    pressure: vec2f,
    compression: f32,
}

fn range(own: ContactMaterial, other: ContactMaterial) -> f32 {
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
    let growth = density.growth + dot(contact.start - contact.span, contact.normal) * weight.y;
    return Density(density.sum + weight.x, density.gradient + contact.normal * weight.y, density.squares + weight.y * weight.y, growth);
}

fn with_wall(density: Density, found: Gap, travel: vec3f, radius: f32) -> Density {
    let per_support = 0.5 / (SUPPORT * radius);
    let share = min((max(found.distance, 0.0) + radius) * per_support, 1.0);
    let cube = (1.0 - share) * (1.0 - share) * (1.0 - share) * (2.0 * PI * SUPPORT * SUPPORT);
    let sum = density.sum + cube * (1.0 - share) * (0.05 + 0.2 * share);
    let slope = found.normal * (cube * share * per_support);
    return Density(sum, density.gradient + slope, density.squares, density.growth - dot(slope, travel));
}

fn off_walls(walls: Density, pressure: vec2f) -> Response {
    return Response(walls.gradient * (2.0 * pressure.x), walls.gradient * (2.0 * pressure.y));
}

fn pressure_of(world: World, density: Density, radius: f32, so_far: f32) -> PressureResult {
    let support = radius * 2.0 * SUPPORT;
    let stiffness = max(dot(density.gradient, density.gradient) + density.squares, REST_SLOPES / (support * support));
    let excess = density.sum - REST_DENSITY;

    let from_gravity = world.resting_speed * world.h * WALL_SLOPE / radius;
    let most = MOST_COMPRESSION * REST_DENSITY;
    let compression = clamp(min(so_far + density.growth + from_gravity, excess - density.growth), 0.0, most);

    let springy = clamp(min(compression + density.growth, excess), 0.0, most);
    return PressureResult(vec2(springy, max(excess, 0.0) - springy) * (RELAXATION / stiffness), compression);
}

fn flow(world: World, contact: Contact, shift: vec3f, own: ContactMaterial, other: ContactMaterial, pressures: mat2x2f) -> Response {
    let spacing = own.radius + other.radius;
    let weight = weigh(spacing - contact.overlap, spacing);
    let moves = pressures * vec2(bulk(other.radius, spacing), bulk(own.radius, spacing)) * weight.y;

    let diffusion = max(own.viscosity, other.viscosity) * world.h / (REST_SPREAD * spacing * spacing);
    let out = min(-contact.overlap / (spacing * (SUPPORT - 1.0)), 1.0);
    let pull = min(own.cohesion, other.cohesion) * max(4.0 * out * (1.0 - out), -1.0) * (COHESION * world.h * world.h);
    return Response(contact.normal * (moves.x - pull) - shift * (min(diffusion, 1.0) * weight.x), contact.normal * moves.y);
}
