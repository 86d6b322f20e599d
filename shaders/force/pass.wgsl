// Adds mutual gravity to the pair forces, as a direct sum over all pairs.

// The position, and the mass times G, of each of a run of sources. The whole workgroup reads them.
var<workgroup> tile: array<vec4f, PARTICLE_GROUP>;

fn evaluated_position(slot: u32) -> vec3f {
    return heads[slot].xyz + evaluation_points[slot].displacement;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn gravitate(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    // Invocations past the last slot still help to load the tiles.
    let slot = min(job.first + id.x, job.end - 1u);
    let position = evaluated_position(slot);
    var sum = Pull();
    for (var first = job.first_source; first < job.end_source; first += PARTICLE_GROUP) {
        let count = min(PARTICLE_GROUP, job.end_source - first);
        if lane < count {
            tile[lane] = vec4(evaluated_position(first + lane), job.gravitation * weights[first + lane].mass);
        }
        workgroupBarrier();
        for (var nth = 0u; nth < count; nth++) {
            let source = tile[nth];
            sum = both(sum, attraction(source.xyz - position, select(source.w, 0.0, first + nth == slot), job.softening));
        }
        workgroupBarrier();
    }
    if job.first + id.x < job.end {
        pair_forces[slot] = both(pair_forces[slot], Pull(sum.acceleration, sum.potential * 0.5));
    }
}
