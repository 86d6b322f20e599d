// The twin of src/kernel/integrate.rs.

fn staggers(integrator: u32) -> bool {
    return integrator == VERLET;
}

fn propose(world: World, integrator: u32, particle: Particle, opening: bool) -> Motion {
    let v = particle.carried;
    let h = world.h;
    let a = acceleration(world, v);
    switch integrator {
        case EULER: {
            return Motion(v * h, v + a * h);
        }
        case VERLET: {
            return drift(v + a * select(h, h * 0.5, opening), h);
        }
        case SEMI_IMPLICIT, default: {
            return drift(v + a * h, h);
        }
    }
}

fn drift(velocity: vec3f, h: f32) -> Motion {
    return Motion(velocity * h, velocity);
}

fn correct(world: World, motion: Motion, shift: vec3f) -> Motion {
    return Motion(motion.displacement + shift, motion.velocity + shift * world.inverse_h);
}

fn commit(particle: Particle, motion: Motion) -> Particle {
    return Particle(particle.position + motion.displacement, motion.velocity);
}

fn velocity(world: World, integrator: u32, particle: Particle) -> vec3f {
    if staggers(integrator) {
        return particle.carried + acceleration(world, particle.carried) * (world.h * 0.5);
    }
    return particle.carried;
}
