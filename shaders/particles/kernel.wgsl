// The birth of an emitter's particles. The twin of src/physics/particles/kernel.rs.

struct Nozzle {
    position: vec3f,
    radius: f32,
    velocity: vec3f,
    key: u32,
    velocity_spread: vec3f,
}

struct Births {
    first_tick: u32,
    ticks_between: u32,
    ticks_per_substep: u32,
    oldest_number: u32,
}

struct BirthTime {
    substep: u32,
    share: f32,
}

fn birth_time(births: Births, nth: u32) -> BirthTime {
    let tick = births.first_tick + nth * births.ticks_between;
    let left = births.ticks_per_substep - tick % births.ticks_per_substep;
    return BirthTime(tick / births.ticks_per_substep, f32(left) / f32(births.ticks_per_substep));
}

fn newborn(nozzle: Nozzle, number: u32) -> Particle {
    let key = branch(nozzle.key, number);
    return Particle(
        nozzle.position + in_ball(key, POSITION_DRAW) * nozzle.radius,
        nozzle.velocity + in_cube(key, VELOCITY_DRAW) * nozzle.velocity_spread,
    );
}

fn first_motion(world: World, integrator: u32, v: vec3f, a: vec3f, share: f32) -> Motion {
    let time = world.h * share;
    let velocity_delay = select(0.0, world.h * 0.5, staggers(integrator) || kicks_again(integrator));
    return Motion((v + a * (time * 0.5)) * time, v + a * (time - velocity_delay));
}
