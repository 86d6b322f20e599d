// Collision of a particle with a collider. The twin of src/physics/collider/kernel.rs.

const DEPENETRATION_SPEED = 1.5f;
const PENETRATION_TOLERANCE = 0.1f;
const DRAG_INSIDE = 0.5f;
const UPWARD_BIAS = 0.25f;
const MOST_WALLS = 3u;

struct Approach {
    velocity: vec3f,
    radius: f32,
    may_be_inside: bool,
}

struct Gap {
    distance: f32,
    normal: vec3f,
}

fn axes(surface: Surface) -> mat3x3f {
    return mat3x3(surface.across, surface.up, surface.along);
}

fn gap(surface: Surface, position: vec3f, displacement: vec3f) -> Gap {
    let offset = position - surface.centre;
    let height = dot(surface.up, offset) + dot(surface.up, displacement);
    let world_from_local = axes(surface);
    let local = box_gap((offset + displacement) * world_from_local, surface.half_size);
    let side = select(1.0, -1.0, surface.form == HOLLOW);
    // A branch here would be on uniforms alone.
    let is_plane = surface.form == PLANE;
    return Gap(
        select((local.distance - surface.rounding) * side, height, is_plane),
        select(world_from_local * local.normal * side, surface.up, is_plane),
    );
}

fn box_gap(point: vec3f, half_size: vec3f) -> Gap {
    let beyond = abs(point) - half_size;
    let outside = max(beyond, vec3(0.0));
    let size = length(outside);
    let sideways = select(vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0), beyond.x < beyond.z);
    let nearest_face = select(vec3(0.0, 1.0, 0.0), sideways, beyond.y < max(beyond.x, beyond.z));
    let direction = select(nearest_face, outside * div_or_zero(1.0, size), size > 0.0);
    let depth = min(max(max(beyond.x, beyond.y), beyond.z), 0.0);
    return Gap(size + depth, select(direction, -direction, point < vec3(0.0)));
}

fn extract(found: Gap, position: vec3f, radius: f32) -> vec3f {
    return position + found.normal * max(radius - found.distance, 0.0);
}

fn move_towards(start: vec3f, goal: vec3f, farthest: f32) -> vec3f {
    let way = goal - start;
    let leaning = way + vec3(0.0, (length(way) - farthest) * UPWARD_BIAS, 0.0);
    return select(goal, start + leaning * div_or_zero(farthest, length(leaning)), farthest * farthest < dot(way, way));
}

// `found` is the gap where the motion ends, and `surface_velocity` is the surface's own velocity at the contact.
fn push_out(world: World, surface: Surface, found: Gap, approach: Approach, motion: Motion, surface_velocity: vec3f) -> Motion {
    let normal = found.normal;
    let depth = approach.radius - found.distance;
    if !(depth > 0.0) {
        return motion;
    }
    let travel = motion.displacement - surface_velocity * world.h;
    let beyond = max(depth - world.h * PENETRATION_TOLERANCE, 0.0);
    let began_inside = approach.may_be_inside && dot(travel, travel) < beyond * beyond;
    let push = select(push_with_friction(normal, depth, travel, surface.friction), travel * -DRAG_INSIDE, began_inside);
    let stopped = correct(world, motion, push);

    let closing = -dot(normal, approach.velocity - surface_velocity);
    let leaving = stopped.velocity - surface_velocity;
    let bounces = !began_inside && closing > world.resting_speed;
    let kick = select(0.0, surface.restitution * closing - dot(normal, leaving), bounces);
    return Motion(stopped.displacement, stopped.velocity + push_with_friction(normal, kick, leaving, surface.friction));
}

fn push_with_friction(normal: vec3f, push: f32, travel: vec3f, friction: f32) -> vec3f {
    let slide = travel - normal * dot(normal, travel);
    let share = min(div_or_zero(friction * max(push, 0.0), length(slide)), 1.0);
    return normal * push - slide * share;
}
