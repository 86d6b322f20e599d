// Integration of coupled particles that have pair forces, where every stage needs a pass for those forces first.

struct PairForceJob {
    first: u32,
    end: u32,
    first_source: u32,
    end_source: u32,
    number: u32,
    is_first_substep: u32,
    substep: u32,
    at_start: u32,
    gravitation: f32,
    softening: f32,
}

@group(0) @binding(8) var<uniform> job: PairForceJob;
@group(0) @binding(9) var<storage, read_write> evaluation_points: array<Motion>;
@group(0) @binding(10) var<storage, read_write> pair_forces: array<Pull>;

fn moves(slot: u32) -> bool {
    return slot < job.end && progress[slot].inverse_mass > 0.0;
}

// The evaluation point of a particle where it stands: no displacement, and the velocity that it carries.
fn current_evaluation_point(slot: u32) -> Motion {
    let velocity = carried_velocity(world, integrator_of(slot), load_particle(slot), job.is_first_substep != 0u);
    return Motion(vec3(0.0), select(vec3(0.0), velocity, progress[slot].inverse_mass > 0.0));
}

@compute @workgroup_size(PARTICLE_GROUP)
fn set_evaluation_points(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if !moves(slot) {
        return;
    }
    if job.at_start == 0u {
        evaluation_points[slot] = current_evaluation_point(slot);
        return;
    }
    let mover = mover_of(slot, Substep(job.substep, job.is_first_substep));
    let particle = depenetrate_start(mover, load_particle(slot));
    store_particle(slot, particle);
    evaluation_points[slot] = first_evaluation_point(world, mover.integrator, particle, mover.is_first_substep);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn stage_coupled(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if !moves(slot) || job.number >= stage_count(integrator_of(slot)) {
        return;
    }
    let so_far = Stages(evaluation_points[slot], proposals[slot]);
    let next = take_stage(mover_of(slot, Substep(job.substep, job.is_first_substep)), job.number, load_particle(slot), so_far, pair_forces[slot].acceleration);
    evaluation_points[slot] = next.evaluation_point;
    proposals[slot] = next.proposal;
    progress[slot].displacement = next.proposal.displacement;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn kick_coupled(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if moves(slot) {
        store_particle(slot, kick(integrator_of(slot), load_particle(slot), pair_forces[slot].acceleration));
    }
}
