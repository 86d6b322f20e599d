// The passes over the bodies themselves. The twin of src/physics/rigid/reference/mod.rs.

@group(0) @binding(45) var<storage> holds: array<Hold>;
@group(0) @binding(46) var<storage> zones: array<Zone>;

@compute @workgroup_size(PARTICLE_GROUP)
fn accelerate(@builtin(global_invocation_id) id: vec3u) {
    let number = id.x;
    if number == 0u {
        atomicStore(&mesh_workgroups[0], 0u);
    }
    if number >= job.bodies {
        return;
    }
    var solid = load_solid(number);
    rigids[number].velocity_before = solid.twist.linear;
    rigids[number].spin_before = solid.twist.angular;
    if job.substep == 0u {
        rigids[number].residual = vec3(0.0);
    }
    let mover = Mover(SEMI_IMPLICIT, false, job.substep, 0.0, false);
    var centre = Particle(solid.surface.centre, solid.twist.linear);
    centre.carried += drag(wind_at(mover, centre), rigids[number].body_drag, solid.w.linear, world.h);
    for (var nth = 0u; nth < job.zones; nth++) {
        centre.carried += wind_zone_impulse(zones[nth], number, centre.position, centre.carried, world.h);
    }
    solid.twist.linear = propose(mover, centre).velocity;
    solid.twist.angular -= solid.twist.angular * (world.drag * world.h * world.force_share);
    if job.is_pre_roll != 0u {
        solid.twist = Twist();
    }
    for (var nth = 0u; nth < job.holds; nth++) {
        if holds[nth].body == number {
            solid.twist = twist_sum(solid.twist, pulled(world, solid, holds[nth]));
        }
    }
    rigids[number].velocity = solid.twist.linear;
    rigids[number].spin = solid.twist.angular;
    let extent = extent_of(solid) + margin_for(solid, world.h);
    if job.substep == 0u || any(solid.surface.centre - extent < rigids[number].low) || any(rigids[number].high < solid.surface.centre + extent) {
        atomicStore(&lists[IS_STALE], 1u);
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn apply_warm_start(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.bodies {
        apply_twist(id.x);
        rigids[id.x].load = take_number(body_sums(id.x));
        rigids[id.x].footing = u32(atomicExchange(&rigid_sums[2u * (body_sums(id.x) + FOOTING)], 0));
    }
}

// Applies a solve of the manifolds, and after the last one moves the body.
@compute @workgroup_size(PARTICLE_GROUP)
fn apply_solve(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.bodies {
        return;
    }
    apply_twist(id.x);
    if job.is_last == 0u {
        return;
    }
    let parting = take_twist(id.x, PARTING);
    let body = rigids[id.x];
    let seconds = world.h * share_of_path(load_solid(id.x), world.h);
    residual = body.residual;
    let motion = Motion(body.velocity * seconds + parting.linear * world.h, body.velocity);
    let centre = commit(world, SEMI_IMPLICIT, Particle(body.position, body.velocity), motion);
    let turned = turn_freely(body.orientation, body.spin, body.moments, seconds);
    rigids[id.x].position = centre.position;
    rigids[id.x].velocity = centre.carried;
    rigids[id.x].residual = residual;
    rigids[id.x].orientation = compose(cayley(parting.angular * world.h), turned.orientation);
    rigids[id.x].spin = without_denormals(turned.spin);
}
