// Ends one particle's substep, with a sweep of its path where it needs one. The twin of src/physics/integrate/finish.rs,
// and of `collide` and `may_skip` in surroundings.rs.

fn collide_with_all(mover: Mover, position: vec3f, proposed: Motion, incoming: vec3f) -> Motion {
    let approach = Approach(incoming, mover.radius, mover.is_coupled);
    var motion = proposed;
    for (var number = 0u; number < SURFACES; number++) {
        let surface = load_surface(number, mover.substep + 1u);
        let surface_velocity = velocity_at(number, mover.substep + 1u, position);
        if is_mesh(surface) {
            for (var wall = 0u; wall < MOST_WALLS; wall++) {
                let near = gap_to_mesh(surface, position - surface.centre + motion.displacement, mover.radius, mover.radius);
                motion = push_out(world, surface, near.found, approach, motion, surface_velocity + near.velocity);
                if !(near.is_in_crease && near.found.distance > 0.0) {
                    break;
                }
            }
        } else {
            motion = push_out(world, surface, gap(surface, position, motion.displacement), approach, motion, surface_velocity);
        }
    }
    return motion;
}

fn may_skip(mover: Mover, position: vec3f, proposed: vec3f, stopped: vec3f) -> bool {
    let safe = mover.radius * SAFE_SHARE;
    var may = false;
    for (var number = 0u; number < SURFACES; number++) {
        let surface = load_surface(number, mover.substep + 1u);
        let carried = velocity_at(number, mover.substep + 1u, position) * world.h;
        let one = proposed - carried;
        let other = stopped - carried;
        let square = max(dot(one, one), dot(other, other));
        let start = (position - surface.centre + carried) * axes(surface);
        if MESHES_DEFORM && is_mesh(surface) && deforms(load_hierarchy(surface)) {
            may = may || may_skip_deforming(load_hierarchy(surface), world.h, start, one * axes(surface), other * axes(surface), mover.radius);
        } else if safe * safe < square && is_obstacle(surface) {
            let found = gap(surface, position, carried);
            var least = found.distance + min(dot(found.normal, one), dot(found.normal, other));
            if is_mesh(surface) {
                least = glance_at(load_hierarchy(surface), start).clearance - sqrt(square);
            }
            may = may || least < mover.radius - safe;
        }
    }
    return may;
}

// `bullet` stands for the key `bullet = true`, and `may_tunnel` for `bullet = false`.
fn finish_as(mover: Mover, bullet: bool, may_tunnel: bool, particle: Particle, proposed: Motion) -> Particle {
    return commit(world, mover.integrator, particle, stop_motion(mover, bullet, may_tunnel, particle, proposed));
}

fn stop_motion(mover: Mover, bullet: bool, may_tunnel: bool, particle: Particle, proposed: Motion) -> Motion {
    var motion = proposed;
    var incoming = carried_velocity(world, mover.integrator, particle, mover.is_first_substep);
    var is_swept = bullet;
    var stopped: Motion;
    // This turns twice at most. Compilers inline every call, so a second call of either function would be a second copy.
    loop {
        if is_swept && sweep_path(particle.position, &motion, mover, bullet) {
            incoming = motion.velocity;
        }
        stopped = collide_with_all(mover, particle.position, motion, incoming);
        if !HAS_OBSTACLES || may_tunnel || is_swept || !may_skip(mover, particle.position, motion.displacement, stopped.displacement) {
            break;
        }
        is_swept = true;
    }
    return stopped;
}

fn impact_on(surface: Surface, position: vec3f, done: vec3f, path: vec3f, duration: f32, radius: f32, shallowest: f32) -> Impact {
    if !is_mesh(surface) {
        return find_impact(surface, position, done, path, radius, shallowest);
    }
    let impact = mesh_impact(surface, (position - surface.centre + done) * axes(surface), path * axes(surface), duration, radius);
    return Impact(impact.share, axes(surface) * impact.normal, axes(surface) * impact.velocity);
}

// Continuous collision: bounces `motion` off whatever lies on its path. Returns whether it hit anything.
fn sweep_path(position: vec3f, motion: ptr<function, Motion>, mover: Mover, bullet: bool) -> bool {
    let pose = mover.substep + 1u;
    let shallowest = select(mover.radius * SAFE_SHARE, mover.radius * 0.01 + world.resting_speed * world.h, bullet);
    var done = vec3(0.0);
    var path = (*motion).displacement;
    var time_left = world.h;
    var in_hollow = false;
    var bounce = 0u;
    for (; bounce <= MOST_BOUNCES; bounce++) {
        var earliest = Impact(MISS, vec3(0.0), vec3(0.0));
        var hit = 0u;
        for (var number = 0u; number < SURFACES; number++) {
            let ahead = velocity_at(number, pose, position + done) * time_left;
            let impact = impact_on(load_surface(number, pose), position, done + ahead, path - ahead, time_left, mover.radius, shallowest);
            if impact.share < earliest.share {
                earliest = impact;
                hit = number;
            }
        }
        if earliest.share == MISS {
            break;
        }
        let surface = load_surface(hit, pose);
        let surface_velocity = velocity_at(hit, pose, position + done) + earliest.velocity;
        if bounce == MOST_BOUNCES {
            path = select(surface_velocity * time_left, path, in_hollow && surface.form == HOLLOW);
            break;
        }
        done += path * earliest.share;
        time_left *= 1.0 - earliest.share;
        let carried = surface_velocity * time_left;
        path = deflect(surface, earliest.normal, path * (1.0 - earliest.share) - carried, world.resting_speed * time_left) + carried;
        (*motion).velocity = deflect(surface, earliest.normal, (*motion).velocity - surface_velocity, world.resting_speed) + surface_velocity;
        in_hollow = surface.form == HOLLOW;
    }
    (*motion).displacement = done + path;
    return bounce > 0u;
}
