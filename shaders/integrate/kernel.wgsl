// The integrators. The twin of src/physics/integrate/kernel.rs.

const STILL = 1e-15f;

struct Stages {
    evaluation_point: Motion,
    proposal: Motion,
}

fn stage_count(integrator: u32) -> u32 {
    return select(1u, 4u, integrator == RK4);
}

fn kicks_again(integrator: u32) -> bool {
    return integrator == VELOCITY_VERLET;
}

fn staggers(integrator: u32) -> bool {
    return integrator == VERLET || integrator == VERLET_TEXTBOOK;
}

fn carries_position(integrator: u32, is_first_substep: bool) -> bool {
    return integrator == VERLET_TEXTBOOK && !is_first_substep;
}

fn carried_velocity(world: World, integrator: u32, particle: Particle, is_first_substep: bool) -> vec3f {
    if carries_position(integrator, is_first_substep) {
        return (particle.position - particle.carried) * world.inverse_h;
    }
    return particle.carried;
}

fn first_evaluation_point(world: World, integrator: u32, particle: Particle, is_first_substep: bool) -> Motion {
    let velocity = carried_velocity(world, integrator, particle, is_first_substep);
    return Motion(select(vec3(0.0), velocity * (world.h * 0.5), integrator == LEAPFROG), velocity);
}

fn stage(
    world: World,
    integrator: u32,
    number: u32,
    particle: Particle,
    is_first_substep: bool,
    so_far: Stages,
    a: vec3f,
) -> Stages {
    let v = particle.carried;
    let h = world.h;
    let half = h * 0.5;
    var proposal: Motion;
    switch integrator {
        case EULER: {
            proposal = Motion(v * h, v + a * h);
        }
        case SEMI_IMPLICIT, default: {
            proposal = drift(v + a * h, h);
        }
        case VERLET: {
            proposal = drift(v + a * select(h, half, is_first_substep), h);
        }
        case VERLET_TEXTBOOK: {
            let displacement = select(particle.position - particle.carried + a * (h * h), (v + a * half) * h, is_first_substep);
            proposal = Motion(displacement, displacement * world.inverse_h);
        }
        case VELOCITY_VERLET: {
            proposal = drift(v + a * half, h);
        }
        case LEAPFROG: {
            proposal = Motion((v + a * half) * h, v + a * h);
        }
        case RK4: {
            return runge_kutta(h, number, v, so_far, a);
        }
    }
    return Stages(so_far.evaluation_point, proposal);
}

fn drift(velocity: vec3f, h: f32) -> Motion {
    return Motion(velocity * h, velocity);
}

fn runge_kutta(h: f32, number: u32, v: vec3f, so_far: Stages, a: vec3f) -> Stages {
    let weight = h * select(1.0 / 3.0, 1.0 / 6.0, number == 0u || number == 3u);
    let reach = select(h * 0.5, h, number == 2u);
    var sum = Motion(so_far.evaluation_point.velocity * weight, a * weight);
    if number > 0u {
        sum.displacement += so_far.proposal.displacement;
        sum.velocity += so_far.proposal.velocity;
    }
    if number == 3u {
        sum.velocity += v;
    }
    return Stages(Motion(so_far.evaluation_point.velocity * reach, v + a * reach), sum);
}

fn limit_speed(world: World, motion: Motion, limit: f32) -> Motion {
    return Motion(shorten(motion.displacement, limit * world.h), shorten(motion.velocity, limit));
}

fn shorten(vector: vec3f, longest: f32) -> vec3f {
    let size = length(vector);
    return select(vector, vector * (longest / size), size > longest);
}

fn correct(world: World, motion: Motion, shift: vec3f) -> Motion {
    return Motion(motion.displacement + shift, motion.velocity + shift * world.inverse_h);
}

// What rounding has kept out of the particle's position so far in this step.
var<private> residual: vec3f;

fn commit(world: World, integrator: u32, particle: Particle, motion: Motion) -> Particle {
    if carries_position(integrator, false) {
        let rebound = motion.velocity - motion.displacement * world.inverse_h;
        return Particle(particle.position + motion.displacement, particle.position - rebound * world.h);
    }
    let owed = motion.displacement + residual;
    let position = particle.position + owed;
    // The `min` changes nothing, but keeps a compiler from cancelling the sum against the difference.
    residual = owed - (min(position, vec3(3.4e38)) - particle.position);
    return Particle(position, without_denormals(motion.velocity));
}

fn without_denormals(velocity: vec3f) -> vec3f {
    return select(velocity, vec3(0.0), abs(velocity) < vec3(STILL));
}

fn nudge(world: World, integrator: u32, particle: Particle, shift: vec3f) -> Particle {
    let change = select(shift * world.inverse_h, vec3(0.0), carries_position(integrator, false));
    return Particle(particle.position + shift, particle.carried + change);
}

fn relocate(integrator: u32, particle: Particle, is_first_substep: bool, position: vec3f) -> Particle {
    if carries_position(integrator, is_first_substep) {
        return Particle(position, particle.carried + (position - particle.position));
    }
    return Particle(position, particle.carried);
}

fn half_kick(world: World, velocity: vec3f, a: vec3f) -> vec3f {
    return velocity + a * (world.h * 0.5);
}

fn add_velocity(world: World, integrator: u32, particle: Particle, is_first_substep: bool, change: vec3f) -> Particle {
    return Particle(particle.position, particle.carried + select(change, -change * world.h, carries_position(integrator, is_first_substep)));
}
