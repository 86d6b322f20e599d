// What cloth has besides its constraints: carried pins, the air, balloons and seams.

const NO_FRAY = 0xffffffffu;

struct Rider {
    position: vec3f,
    slot: u32,
    surface: u32,
}

struct Balloon {
    slots: vec2u,
    volumes: vec2f,
    fray: u32,
    since: f32,
}

struct Stitch {
    // A range of `stitched`.
    members: vec2u,
    open: f32,
    duration: f32,
    since: f32,
}

@group(0) @binding(8) var<uniform> job: Substep;
@group(0) @binding(9) var<storage, read_write> areas: array<vec3f>;
@group(0) @binding(10) var<storage> sails: array<Sail>;
@group(0) @binding(11) var<storage> riders: array<Rider>;
@group(0) @binding(12) var<storage> balloons: array<Balloon>;
@group(0) @binding(13) var<storage> stitches: array<Stitch>;
@group(0) @binding(14) var<storage> stitched: array<u32>;

fn end_of_substep() -> f32 {
    return world.time + world.h * f32(job.number + 1u);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn carry_pins(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&riders) {
        let rider = riders[id.x];
        let surface = load_surface(rider.surface, job.number + 1u);
        let position = surface.centre + axes(surface) * rider.position;
        store_particle(rider.slot, Particle(position, velocity_at(rider.surface, job.number + 1u, position)));
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn sum_areas(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= world.body_slots {
        return;
    }
    let position = heads[slot].xyz;
    let end = fans[slot + 1u];
    var sum = vec3(0.0);
    for (var nth = fans[slot]; nth < end; nth++) {
        let corner = fans[nth];
        if corners[corner] == slot {
            sum += area_share(position, heads[corners[beside(corner, 1u)]].xyz, heads[corners[beside(corner, 2u)]].xyz);
        }
    }
    areas[slot] = sum;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn blow_pool(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot < world.body_slots && progress[slot].inverse_mass > 0.0 {
        let mover = mover_of(slot, job);
        let particle = load_particle(slot);
        let change = blow(wind_at(mover, particle), areas[slot], sails[slot], progress[slot].inverse_mass, world.h);
        store_particle(slot, impel(world, mover.integrator, particle, mover.opening, change));
    }
}

var<workgroup> sums: array<vec4f, PARTICLE_GROUP>;

// Every invocation of the workgroup must call this, and each gets the sum.
fn sum_over_group(lane: u32, own: vec4f) -> vec4f {
    sums[lane] = own;
    for (var reach = PARTICLE_GROUP / 2u; reach > 0u; reach /= 2u) {
        workgroupBarrier();
        if lane < reach {
            sums[lane] += sums[lane + reach];
        }
    }
    workgroupBarrier();
    let sum = sums[0];
    workgroupBarrier();
    return sum;
}

// A workgroup for each balloon.
@compute @workgroup_size(PARTICLE_GROUP)
fn inflate(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let balloon = balloons[group.x];
    let origin = heads[balloon.slots.x].xyz;
    var shares = vec2(0.0);
    var own: Moments;
    for (var slot = balloon.slots.x + lane; slot < balloon.slots.y; slot += PARTICLE_GROUP) {
        let offset = heads[slot].xyz - origin;
        let so_far = progress[slot];
        shares += volume_share(offset, so_far.displacement, areas[slot], so_far.inverse_mass);
        own = add_moments(own, moments_of(offset, so_far.displacement, div_or_zero(1.0, so_far.inverse_mass)));
    }
    let offset_and_mass = sum_over_group(lane, vec4(own.offset, own.mass));
    let linear_and_volume = sum_over_group(lane, vec4(own.linear, shares.x));
    let angular_and_mobility = sum_over_group(lane, vec4(own.angular, shares.y));
    let squares = sum_over_group(lane, vec4(own.squares, 0.0)).xyz;
    let products = sum_over_group(lane, vec4(own.products, 0.0)).xyz;
    let mobility = angular_and_mobility.w;
    let push = pressure(world, vec2(linear_and_volume.w, mobility), balloon.volumes, end_of_substep() - balloon.since);
    let share = damping(push, mobility, balloon.volumes.y);
    let moments = Moments(offset_and_mass.w, offset_and_mass.xyz, linear_and_volume.xyz, angular_and_mobility.xyz, squares, products);
    let motion = rigid_motion(moments);
    let spin_and_load = sum_over_group(lane, load_on_colliders(balloon, lane, push));
    let floors_turn = spin_and_load.xyz * div_or_zero(world.h, spin_and_load.w);
    let braking = rolling_resistance(motion.turn - floors_turn, div_or_zero(spin_and_load.w, moments.mass), motion.radius);
    if balloon.fray != NO_FRAY && frays[balloon.fray].body_has_torn != 0u {
        return;
    }
    for (var slot = balloon.slots.x + lane; slot < balloon.slots.y; slot += PARTICLE_GROUP) {
        let so_far = progress[slot];
        if so_far.inverse_mass > 0.0 {
            let arm = heads[slot].xyz - origin - motion.centre;
            let pushed = so_far.displacement + areas[slot] * (so_far.inverse_mass * push);
            let wobble = pushed - (motion.shift + cross(motion.turn, arm));
            progress[slot].displacement = pushed - wobble * share + cross(braking, arm);
        }
    }
}

// One invocation's part: the colliders' spins, each times its load, and then the load.
fn load_on_colliders(balloon: Balloon, lane: u32, push: f32) -> vec4f {
    var sum = vec4(0.0);
    for (var number = 0u; number < SURFACES; number++) {
        let surface = load_surface(number, job.number + 1u);
        for (var slot = balloon.slots.x + lane; slot < balloon.slots.y; slot += PARTICLE_GROUP) {
            let so_far = progress[slot];
            let pushed = so_far.displacement + areas[slot] * (so_far.inverse_mass * push);
            let depth = members[slot].radius - gap_to(surface, heads[slot].xyz, pushed).distance;
            sum += vec4(spin_of(number, job.number + 1u), 1.0) * div_or_zero(max(depth, 0.0), so_far.inverse_mass);
        }
    }
    return sum;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn sew(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&stitches) {
        return;
    }
    let stitch = stitches[id.x];
    let x = heads[stitched[stitch.members.x]].xyz;
    let d = progress[stitched[stitch.members.x]].displacement;
    var moment = vec4(0.0);
    var spread = 0.0;
    for (var nth = stitch.members.x; nth < stitch.members.y; nth++) {
        let slot = stitched[nth];
        let offset = (heads[slot].xyz - x) + (progress[slot].displacement - d);
        moment += vec4(offset, 1.0) * heft(progress[slot].inverse_mass);
        spread = max(spread, length(offset));
    }
    let share = draw_in(spread, stitch.open, end_of_substep() - stitch.since, stitch.duration);
    for (var nth = stitch.members.x; nth < stitch.members.y; nth++) {
        let slot = stitched[nth];
        if progress[slot].inverse_mass > 0.0 {
            let offset = (heads[slot].xyz - x) + (progress[slot].displacement - d);
            progress[slot].displacement += (moment.xyz / moment.w - offset) * share;
        }
    }
}
