// The passes over the bodies themselves. The twin of src/physics/rigid/reference/motion.rs.
// The invocation of a compound's lead does the work for all of its parts.

@group(0) @binding(45) var<storage> holds: array<Hold>;
@group(0) @binding(46) var<storage> zones: array<Zone>;

// The twist of a lead, with gravity, the air and the other forces added.
fn accelerated(number: u32, solid: Solid) -> Twist {
    let mover = Mover(SEMI_IMPLICIT, false, job.substep, 0.0, false);
    var centre = Particle(solid.surface.centre - solid.offset, solid.twist.linear);
    centre.carried += drag(wind_at(mover, centre), rigids[number].body_drag, solid.w.linear, world.h);
    for (var nth = 0u; nth < job.zones; nth++) {
        centre.carried += wind_zone_impulse(zones[nth], number, centre.position, centre.carried, world.h);
    }
    return Twist(propose(mover, centre).velocity, solid.twist.angular - solid.twist.angular * (world.drag * world.h * world.force_share));
}

@compute @workgroup_size(PARTICLE_GROUP)
fn accelerate(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0u {
        atomicStore(&mesh_workgroups[0], 0u);
    }
    if !is_lead(id.x) {
        return;
    }
    var solid = load_solid(id.x);
    let before = shifted(solid.twist, -solid.offset);
    solid.twist = before;
    var twist = Twist();
    if job.is_pre_roll == 0u {
        twist = accelerated(id.x, solid);
    }
    for (var nth = 0u; nth < job.holds; nth++) {
        if rigids[holds[nth].body].lead == id.x {
            solid = load_solid(holds[nth].body);
            solid.twist = twist;
            twist = twist_sum(twist, pulled(world, solid, holds[nth]));
        }
    }
    for (var part = id.x; part != NOBODY; part = rigids[part].next) {
        rigids[part].velocity_before = before.linear;
        rigids[part].spin_before = before.angular;
        rigids[part].velocity = twist.linear;
        rigids[part].spin = twist.angular;
        if job.substep == 0u {
            rigids[part].residual = vec3(0.0);
        }
        solid = load_solid(part);
        let extent = extent_of(solid) + margin_for(solid, world.h);
        if job.substep == 0u || any(solid.surface.centre - extent < rigids[part].low) || any(rigids[part].high < solid.surface.centre + extent) {
            atomicStore(&lists[IS_STALE], 1u);
        }
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn apply_warm_start(@builtin(global_invocation_id) id: vec3u) {
    if is_lead(id.x) {
        apply_twist(id.x);
        let load = take_number(body_sums(id.x));
        let footing = u32(atomicExchange(&rigid_sums[2u * (body_sums(id.x) + FOOTING)], 0));
        for (var part = id.x; part != NOBODY; part = rigids[part].next) {
            rigids[part].load = load;
            rigids[part].footing = footing;
        }
    }
}

fn move_lead(number: u32, parting: Twist, seconds: f32) {
    let body = rigids[number];
    let turned = turn_freely(compose(body.orientation, body.compound_axes), body.spin, body.moments, seconds);
    let orientation = compose(cayley(parting.angular * world.h), compose(turned.orientation, inverse_of(body.compound_axes)));
    let offset = rotate(orientation, body.offset);
    residual = body.residual;
    let displacement = body.velocity * seconds + parting.linear * world.h + (offset - rotate(body.orientation, body.offset));
    let centre = commit(world, SEMI_IMPLICIT, Particle(body.position, body.velocity), Motion(displacement, body.velocity));
    let spin = without_denormals(turned.spin);
    rigids[number].position = centre.position;
    rigids[number].velocity = twist_at(Twist(centre.carried, spin), offset);
    rigids[number].residual = residual;
    rigids[number].orientation = orientation;
    rigids[number].spin = spin;
}

// Applies a solve of the manifolds, and after the last one moves the bodies.
@compute @workgroup_size(PARTICLE_GROUP)
fn apply_solve(@builtin(global_invocation_id) id: vec3u) {
    if !is_lead(id.x) {
        return;
    }
    apply_twist(id.x);
    if job.is_last == 0u {
        return;
    }
    var share = 1.0;
    for (var part = id.x; part != NOBODY; part = rigids[part].next) {
        share = min(share, share_of_path(load_solid(part), world.h));
    }
    move_lead(id.x, take_twist(id.x, PARTING), world.h * share);
    let lead = rigids[id.x];
    for (var part = lead.next; part != NOBODY; part = rigids[part].next) {
        let orientation = compose(compose(lead.orientation, lead.compound_axes), inverse_of(rigids[part].compound_axes));
        let arm = rotate(orientation, rigids[part].offset) - rotate(lead.orientation, lead.offset);
        rigids[part].position = lead.position + arm;
        rigids[part].orientation = orientation;
        rigids[part].velocity = twist_at(Twist(lead.velocity, lead.spin), arm);
        rigids[part].spin = lead.spin;
    }
}
