// The twin of src/kernel/collide.rs.

struct Gap {
    distance: f32,
    normal: vec3f,
}

fn gap(surface: Surface, position: vec3f, displacement: vec3f) -> Gap {
    let offset = position - surface.centre;
    if surface.form == PLANE {
        return Gap(dot(surface.up, offset) + dot(surface.up, displacement), surface.up);
    }
    let world_from_local = mat3x3(surface.across, surface.up, surface.along);
    let local = box_gap((offset + displacement) * world_from_local, surface.half_size);
    let side = select(1.0, -1.0, surface.form == HOLLOW);
    return Gap((local.distance - surface.rounding) * side, world_from_local * local.normal * side);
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

fn extract(surface: Surface, position: vec3f, radius: f32) -> vec3f {
    let found = gap(surface, position, vec3(0.0));
    return position + found.normal * max(radius - found.distance, 0.0);
}

fn collide(world: World, surface: Surface, position: vec3f, incoming: vec3f, motion: Motion, radius: f32) -> Motion {
    let found = gap(surface, position, motion.displacement);
    let normal = found.normal;
    let depth = radius - found.distance;
    if !(depth > 0.0) {
        return motion;
    }
    let stopped = correct(world, motion, push_with_friction(normal, depth, motion.displacement, surface.friction));

    let approach = -dot(normal, incoming);
    let bounces = approach > world.resting_speed;
    let kick = select(0.0, surface.restitution * approach - dot(normal, stopped.velocity), bounces);
    let rebound = push_with_friction(normal, kick, stopped.velocity, surface.friction);
    return Motion(stopped.displacement, stopped.velocity + rebound);
}

fn push_with_friction(normal: vec3f, push: f32, travel: vec3f, friction: f32) -> vec3f {
    let slide = travel - normal * dot(normal, travel);
    let grip = min(div_or_zero(friction * max(push, 0.0), length(slide)), 1.0);
    return normal * push - slide * grip;
}
