// Finds where an element touches a body. The twin of src/physics/rigid/coupling/find.rs.

const SAMPLES = 9u;
const AT_A_VERTEX = 0.99f;
const REBOUND = 0.05f;
const SQUEEZED = 0.2f;
const CANNOT_TEAR = 0xffffffffu;

const FACE = 0u;
const VERTEX = 1u;
const SPARE = 2u;
const GRAIN = 3u;
const LIQUID = 4u;
const LIQUID_AMONG_BALLS = 5u;

struct Element {
    slots: vec3u,
    first_corner: u32,
    radius: f32,
    friction_root: f32,
    kind: u32,
    tied_to: u32,
}

// An element where it is in this substep.
struct PlacedElement {
    element: Element,
    positions: mat3x3f,
    displacements: mat3x3f,
}

struct Samples {
    corners: mat3x3f,
    sides: u32,
    near: mat2x3f,
}

var<private> placed: PlacedElement;
var<private> samples: Samples;
// The weights of each sample, and its distance. One that has not been found has no weights.
var<private> found_samples: array<vec4f, SAMPLES>;

fn element_range() -> f32 {
    return placed.element.radius * select(2.0, 2.0 * SUPPORT, placed.element.kind >= LIQUID);
}

fn farthest_move(carried: vec3f) -> f32 {
    let moves = placed.displacements;
    return max(max(distance(moves[0], carried), distance(moves[1], carried)), distance(moves[2], carried));
}

fn element_bounds() -> mat2x3f {
    return bounds_of(placed.positions, element_range() + farthest_move(vec3(0.0)));
}

fn reach_to(solid: Solid) -> f32 {
    let turning = length(solid.twist.angular) * core_radius_of(solid) * world.h;
    return element_range() + farthest_move(own_twist(solid).linear * world.h) + turning;
}

fn arms_from(solid: Solid) -> mat3x3f {
    return placed.positions - mat3x3(solid.surface.centre, solid.surface.centre, solid.surface.centre);
}

fn gap_at_arm(solid: Solid, arm: vec3f, reach: f32) -> Gap {
    var shape = solid.surface;
    shape.centre = vec3(0.0);
    return gap_to(shape, arm, vec3(0.0), reach).found;
}

fn density_from(found: Gap, travel: vec3f) -> Density {
    let radius = placed.element.radius;
    let filled = weigh_walls(job.substep, placed.positions[0], placed.displacements[0], radius).sum;
    let later = Gap(found.distance + dot(found.normal, travel), found.normal);
    var density = with_wall(Density(vec3(0.0), filled, 0.0, 0.0), later, travel, radius);
    density.sum -= filled;
    return density;
}

fn is_backed(weights: vec3f, direction: vec3f) -> bool {
    let radius = placed.element.radius;
    let position = placed.positions * weights + direction * (radius * 0.5);
    let free = depenetrate_start(Mover(SEMI_IMPLICIT, false, job.substep, radius, false), Particle(position, vec3(0.0))).position;
    return radius * 0.2 < dot(direction, position - free);
}

fn make_touch(body: u32, solid: Solid, weights: vec3f, arm: vec3f, found: Gap) -> Touch {
    let radius = placed.element.radius;
    let travel = placed.displacements * weights - twist_at(solid.twist, arm) * world.h;
    let opening = dot(found.normal, travel);
    let depth = min(max(radius - found.distance, 0.0), world.h * PARTING_SPEED + max(-opening, 0.0));
    let clearance = max(found.distance - radius, -depth * saturate(1.0 - opening * world.inverse_h / REBOUND));
    let friction = placed.element.friction_root * sqrt(solid.surface.friction);
    var touch = Touch(placed.element.slots, body, weights, clearance, arm, friction, found.normal, 0.0, 0.0, 0.0);
    let squeezed = radius * SQUEEZED;
    if placed.element.kind >= LIQUID {
        touch.slope = dot(density_from(found, travel).gradient, found.normal);
    } else if found.distance + opening < radius - squeezed && is_backed(weights, found.normal) {
        touch.firm_radius = radius;
        touch.clearance = max(found.distance - radius + 2.0 * squeezed, world.h * -0.2 * REBOUND);
    }
    return touch;
}

fn offer_sample(nth: u32, weights: vec3f, apart: f32) {
    if apart < found_samples[nth].w && max(max(weights.x, weights.y), weights.z) < AT_A_VERTEX {
        found_samples[nth] = vec4(weights, apart);
    }
}

fn near_corner(point: vec3f) {
    if overlap(mat2x3(point, point), samples.near) {
        let at = samples.corners;
        let foot = foot_on_triangle(at[0] - point, at[1] - at[0], select(at[2] - at[0], vec3(0.0), samples.sides == 1u));
        let weights = vec3(1.0 - foot.weights.x - foot.weights.y, foot.weights);
        offer_sample(select(1u + u32(weights.y < weights.z), 0u, max(weights.y, weights.z) < weights.x), weights, length(foot.point));
    }
}

fn near_edge(start: vec3f, along: vec3f) {
    let is_near = overlap(bounds_of(mat3x3(start, start, start + along), 0.0), samples.near);
    for (var nth = 0u; nth < samples.sides && is_near; nth++) {
        let corner = samples.corners[nth];
        let side = samples.corners[(nth + 1u) % 3u] - corner;
        let shares = centred_feet_on_segments(corner - start, side, along);
        var weights = vec3(0.0);
        weights[nth] = 1.0 - shares.x;
        weights[(nth + 1u) % 3u] = shares.x;
        offer_sample(3u + 2u * nth + u32(0.5 < shares.x), weights, distance(corner + side * shares.x, start + along * shares.y));
    }
}

fn take_samples(solid: Solid, reach: f32) {
    let shape = solid.surface;
    let at = transpose(axes(shape)) * arms_from(solid);
    samples = Samples(at, select(3u, 1u, placed.element.slots.y == placed.element.slots.z), bounds_of(at, reach + shape.rounding));
    for (var nth = 0u; nth < SAMPLES; nth++) {
        found_samples[nth] = vec4(0.0, 0.0, 0.0, reach + shape.rounding);
    }
    if is_round(shape) {
        near_corner(-shape.half_size);
        if shape.half_size.y > 0.0 {
            near_corner(shape.half_size);
            near_edge(-shape.half_size, 2.0 * shape.half_size);
        }
        return;
    }
    let outline = outline_of(shape);
    var node = 0u;
    for (var number = next_triangle(outline, samples.near, &node); number != NO_TRIANGLE; number = next_triangle(outline, samples.near, &node)) {
        let facet = facet_of(outline, number);
        for (var nth = 0u; nth < 3u; nth++) {
            if owns_corner(facet, nth) {
                near_corner(facet.corners[nth]);
            }
            if owns_sharp_edge(outline, facet, nth) {
                near_edge(facet.corners[nth], edge_of(facet, nth));
            }
        }
    }
}
