// Integration in a pool whose particles pull each other: every stage needs a pass for the forces first.

struct Joint {
    first: u32,
    end: u32,
    first_source: u32,
    end_source: u32,
    number: u32,
    opening: u32,
    substep: u32,
    at_start: u32,
    gravitation: f32,
    softening: f32,
}

struct SpringEnd {
    other: u32,
    spring: Spring,
}

@group(0) @binding(8) var<uniform> job: Joint;
@group(0) @binding(9) var<storage, read_write> probes: array<Motion>;
@group(0) @binding(10) var<storage, read_write> joints: array<Pull>;
@group(0) @binding(11) var<storage> spring_starts: array<u32>;
@group(0) @binding(12) var<storage> springs: array<SpringEnd>;

fn moves(slot: u32) -> bool {
    return slot < job.end && progress[slot].inverse_mass > 0.0;
}

// The particle as it stands.
fn standing(slot: u32) -> Motion {
    let velocity = stride(world, integrator_of(slot), load_particle(slot), job.opening != 0u);
    return Motion(vec3(0.0), select(vec3(0.0), velocity, progress[slot].inverse_mass > 0.0));
}

@compute @workgroup_size(PARTICLE_GROUP)
fn probe(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if !moves(slot) {
        return;
    }
    if job.at_start == 0u {
        probes[slot] = standing(slot);
        return;
    }
    let mover = mover_of(slot, Substep(job.substep, job.opening));
    let particle = extract_from_all(mover, load_particle(slot));
    store_particle(slot, particle);
    probes[slot] = first_probe(world, mover.integrator, particle, mover.opening);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn pull_springs(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= job.end {
        return;
    }
    let position = heads[slot].xyz;
    let near = probes[slot];
    let mass = weights[slot].mass;
    let end = spring_starts[slot + 1u];
    var sum = Pull();
    for (var number = spring_starts[slot]; number < end; number++) {
        let other = springs[number].other;
        var far = probes[other];
        if integrator_of(other) != integrator_of(slot) {
            far = standing(other);
        }
        let span = (heads[other].xyz - position) + (far.displacement - near.displacement);
        let share = select(1.0, 0.5, other < world.body_slots);
        sum = both(sum, spring_pull(springs[number].spring, span, far.velocity - near.velocity, mass, share));
    }
    joints[slot] = sum;
}

// A position and a strength for each of a run of sources, which the whole workgroup reads.
var<workgroup> tile: array<vec4f, PARTICLE_GROUP>;

fn probed_position(slot: u32) -> vec3f {
    return heads[slot].xyz + probes[slot].displacement;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn gravitate(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    // Those past the end still load tiles for the rest.
    let slot = min(job.first + id.x, job.end - 1u);
    let position = probed_position(slot);
    var sum = Pull();
    for (var first = job.first_source; first < job.end_source; first += PARTICLE_GROUP) {
        let count = min(PARTICLE_GROUP, job.end_source - first);
        if lane < count {
            tile[lane] = vec4(probed_position(first + lane), job.gravitation * weights[first + lane].mass);
        }
        workgroupBarrier();
        for (var nth = 0u; nth < count; nth++) {
            let source = tile[nth];
            sum = both(sum, attraction(source.xyz - position, select(source.w, 0.0, first + nth == slot), job.softening));
        }
        workgroupBarrier();
    }
    if job.first + id.x < job.end {
        joints[slot] = both(joints[slot], Pull(sum.acceleration, sum.potential * 0.5));
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn stage_pool(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if !moves(slot) || job.number >= stage_count(integrator_of(slot)) {
        return;
    }
    let so_far = Stages(probes[slot], proposals[slot]);
    let next = take_stage(mover_of(slot, Substep(job.substep, job.opening)), job.number, load_particle(slot), so_far, joints[slot].acceleration);
    probes[slot] = next.probe;
    proposals[slot] = next.proposal;
    progress[slot].displacement = next.proposal.displacement;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn kick_pool(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if moves(slot) {
        store_particle(slot, kick(integrator_of(slot), load_particle(slot), joints[slot].acceleration));
    }
}
