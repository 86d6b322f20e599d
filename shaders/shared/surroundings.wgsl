// The twin of src/backend/surroundings.rs. What a scene does not use is compiled out.

const MOST_SURFACES = 700u;
const MOST_ATTRACTORS = 256u;
override SURFACES: u32;
override ONLY_PLANES: bool;
override ATTRACTORS: u32;
override LIMITS_SPEED: bool;

struct Scenery {
    surfaces: array<Surface, MOST_SURFACES>,
    attractors: array<Attractor, MOST_ATTRACTORS>,
}

@group(0) @binding(3) var<uniform> scenery: Scenery;

struct Mover {
    integrator: u32,
    opening: bool,
    radius: f32,
}

const NO_JOINT = vec3(0.0);

fn load_surface(number: u32) -> Surface {
    var surface = scenery.surfaces[number];
    if ONLY_PLANES {
        surface.form = PLANE;
    }
    return surface;
}

fn pull_at(position: vec3f, velocity: vec3f) -> Pull {
    var pull = ambient(world, position, velocity);
    if ATTRACTORS > 0u {
        for (var number = 0u; number < ATTRACTORS; number++) {
            let attractor = scenery.attractors[number];
            pull = both(pull, attraction(attractor.position - position, attractor.strength, attractor.softening));
        }
    }
    return pull;
}

fn extract_from_all(mover: Mover, particle: Particle) -> Particle {
    var position = particle.position;
    for (var number = 0u; number < SURFACES; number++) {
        position = extract(load_surface(number), position, mover.radius);
    }
    return relocate(mover.integrator, particle, mover.opening, position);
}

fn take_stage(mover: Mover, number: u32, particle: Particle, so_far: Stages, joint: vec3f) -> Stages {
    let a = pull_at(particle.position + so_far.probe.displacement, so_far.probe.velocity).acceleration + joint;
    var next = stage(world, mover.integrator, number, particle, mover.opening, so_far, a);
    if number + 1u == stage_count(mover.integrator) {
        next.proposal = within_limit(next.proposal);
    }
    return next;
}

fn propose(mover: Mover, particle: Particle) -> Motion {
    let probe = first_probe(world, mover.integrator, particle, mover.opening);
    var stages = take_stage(mover, 0u, particle, Stages(probe, probe), NO_JOINT);
    if stage_count(mover.integrator) > 1u {
        for (var number = 1u; number < stage_count(mover.integrator); number++) {
            stages = take_stage(mover, number, particle, stages, NO_JOINT);
        }
    }
    return stages.proposal;
}

fn within_limit(motion: Motion) -> Motion {
    if LIMITS_SPEED {
        return limit_speed(world, motion, world.speed_limit);
    }
    return motion;
}

fn caught_up(integrator: u32, particle: Particle, joint: vec3f) -> vec3f {
    let velocity = stride(world, integrator, particle, false);
    return half_kick(world, velocity, pull_at(particle.position, velocity).acceleration + joint);
}

fn kick(integrator: u32, particle: Particle, joint: vec3f) -> Particle {
    if kicks_again(integrator) {
        return Particle(particle.position, caught_up(integrator, particle, joint));
    }
    return particle;
}

fn finish(mover: Mover, bullet: bool, particle: Particle, proposed: Motion) -> Particle {
    var motion = proposed;
    var incoming = stride(world, mover.integrator, particle, mover.opening);
    if bullet && sweep_path(particle.position, &motion, mover.radius) {
        incoming = motion.velocity;
    }
    for (var number = 0u; number < SURFACES; number++) {
        motion = collide(world, load_surface(number), particle.position, incoming, motion, mover.radius);
    }
    return commit(world, mover.integrator, particle, motion);
}

// Whether it bounced at all.
fn sweep_path(position: vec3f, motion: ptr<function, Motion>, radius: f32) -> bool {
    let shallowest = radius * 0.01 + world.resting_speed * world.h;
    var done = vec3(0.0);
    var path = (*motion).displacement;
    var in_hollow = false;
    var bounce = 0u;
    for (; bounce <= MOST_BOUNCES; bounce++) {
        var earliest = Impact(MISS, vec3(0.0));
        var hit = 0u;
        for (var number = 0u; number < SURFACES; number++) {
            let impact = find_impact(load_surface(number), position, done, path, radius, shallowest);
            if impact.share < earliest.share {
                earliest = impact;
                hit = number;
            }
        }
        if earliest.share == MISS {
            break;
        }
        if bounce == MOST_BOUNCES {
            path = select(vec3(0.0), path, in_hollow);
            break;
        }
        let surface = load_surface(hit);
        done += path * earliest.share;
        path = deflect(surface, earliest.normal, path * (1.0 - earliest.share));
        (*motion).velocity = deflect(surface, earliest.normal, (*motion).velocity);
        in_hollow = surface.form == HOLLOW;
    }
    (*motion).displacement = done + path;
    return bounce > 0u;
}
