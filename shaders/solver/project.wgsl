// One phase of the constraints, with a workgroup for each patch.

override INTEGRATES: bool;
override FIRST_PHASE: bool;

struct Project {
    constraints: ConstraintTables,
    first_patch: u32,
    substep: u32,
    is_first_substep: u32,
    later_iteration: u32,
}

@group(0) @binding(8) var<uniform> job: Project;

@compute @workgroup_size(GROUP_SIZE)
fn project(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let header = (job.first_patch + group.x) * PATCH_WORDS;
    let substep = Substep(job.substep, job.is_first_substep);
    solve_patch(Visit(header, substep, INTEGRATES, FIRST_PHASE, job.later_iteration != 0u), Assignment(header, lane, 0u));
}
