// Sorts the particles by cell, with a counting sort, whenever one has moved so far that the lists may be stale.
//
// The order within a bucket varies from run to run, but every list is sorted by slot. `tally` decides whether the rest
// of the search runs, so the host never has to ask.

// The particles in each bucket, then those in each block of the scan, and then whether the lists are stale. All are zero
// between searches.
@group(0) @binding(11) var<storage, read_write> tallies: array<atomic<u32>>;
// The indirect arguments of the search's later dispatches. `w` is the count of workgroups that each has if it runs.
@group(0) @binding(12) var<storage, read_write> workgroups: array<vec4u>;

fn block_tally(block: u32) -> u32 {
    return job.buckets + block;
}

fn stale_flag() -> u32 {
    return block_tally(job.buckets / SCAN_BLOCK);
}

fn to_list(slot: u32, position: vec3f, displacement: vec3f) -> vec3f {
    return position + displacement * f32(slot < world.particle_slots);
}

// Copies a slot to its sphere, and notes whether it has moved half the margin since it was listed.
fn watch_slot(slot: u32, position: vec3f, so_far: Progress) {
    let point = points[slot];
    if point.place != ABSENT {
        spheres[point.place] = Sphere(position, so_far.inverse_mass, so_far.displacement, split(sorted[point.place].contacts));
    }
    let at = to_list(slot, position, so_far.displacement);
    let moved = at - point.listed_at;
    let away = at - job.horizon.xyz;
    if point.bucket != ABSENT && dot(moved, moved) > job.margin * job.margin / 4.0 && dot(away, away) < job.horizon.w {
        atomicStore(&tallies[stale_flag()], 1u);
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn watch(@builtin(global_invocation_id) id: vec3u) {
    if id.x < world.body_slots {
        watch_slot(id.x, heads[id.x].xyz, progress[id.x]);
    }
}

// Where no constraint comes between the two, this saves a trip through memory.
@compute @workgroup_size(PARTICLE_GROUP)
fn integrate_and_watch(@builtin(global_invocation_id) id: vec3u) {
    if id.x < world.body_slots {
        let w = progress[id.x].inverse_mass;
        let begun = begin_substep(id.x, Substep(job.substep, job.is_first_substep), w);
        progress[id.x].displacement = begun[1];
        watch_slot(id.x, begun[0], Progress(begun[1], w));
    }
}

// The bucket after a size class's own holds its particles that take no part, so that each still has a place.
fn bucket_in(kind: Kind, bucket: u32) -> u32 {
    return min(bucket, kind.first_bucket + kind.grid.buckets);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn tally(@builtin(global_invocation_id) id: vec3u) {
    let is_stale = job.always != 0u || atomicLoad(&tallies[stale_flag()]) != 0u;
    if id.x < arrayLength(&workgroups) {
        workgroups[id.x].x = workgroups[id.x].w * u32(is_stale);
    }
    if !is_stale || id.x >= world.body_slots {
        return;
    }
    let kind = kinds[points[id.x].body];
    let at = to_list(id.x, heads[id.x].xyz, progress[id.x].displacement);
    var bucket = ABSENT;
    if rank_in(kind.ring, id.x - kind.first_slot) < kind.ring.born_earlier && weights[id.x].mass > 0.0 {
        bucket = select(UNSORTED, kind.first_bucket + bucket_of(kind.grid, cell_of(kind.grid, at)), kind.grid.buckets > 0u);
    }
    if kind.grid.buckets > 0u {
        atomicAdd(&tallies[bucket_in(kind, bucket)], 1u);
        atomicAdd(&tallies[block_tally(bucket_in(kind, bucket) / SCAN_BLOCK)], 1u);
        points[id.x].split = spheres[points[id.x].place].split;
    }
    points[id.x].listed_at = at;
    points[id.x].bucket = bucket;
}

// Finds where each bucket starts. A workgroup takes one block of them.
@compute @workgroup_size(PARTICLE_GROUP)
fn scan_buckets(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let rank = rank_in_group(lane);
    var in_earlier_blocks = 0u;
    for (var block = rank; block < group.x; block += PARTICLE_GROUP) {
        in_earlier_blocks += atomicLoad(&tallies[block_tally(block)]);
    }
    let first = group.x * SCAN_BLOCK + rank * SCAN_RUN;
    var counts: array<u32, SCAN_RUN>;
    var sum = 0u;
    for (var nth = 0u; nth < SCAN_RUN; nth++) {
        counts[nth] = sum;
        sum += atomicLoad(&tallies[first + nth]);
    }
    let block_start = scan_group(rank, in_earlier_blocks).y;
    let start = block_start + scan_group(rank, sum).x;
    for (var nth = 0u; nth < SCAN_RUN; nth++) {
        starts[first + nth] = start + counts[nth];
    }
    if first == 0u {
        starts[spill_flag()] = 0u;
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn place(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if block_tally(id.x) <= stale_flag() {
        atomicStore(&tallies[block_tally(id.x)], 0u);
    }
    if slot >= world.body_slots || points[slot].place == ABSENT {
        return;
    }
    let body = points[slot].body;
    let bucket = bucket_in(kinds[body], points[slot].bucket);
    let place = starts[bucket + 1u] - atomicSub(&tallies[bucket], 1u);
    points[slot].place = place;
    points[place].placed = slot;
    sorted[place] = Placed(points[slot].listed_at, slot, body, 0.0, 0.0, place);
    spheres[place] = Sphere(heads[slot].xyz, progress[slot].inverse_mass, progress[slot].displacement, points[slot].split);
}
