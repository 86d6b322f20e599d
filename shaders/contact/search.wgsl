// Builds the neighbour lists, by a counting sort of the particles into buckets.
//
// The order within a bucket varies from run to run, but each list ends up sorted. Every dispatch after `watch` returns
// at once while the lists are still valid, so the host never has to ask whether they are.

// While a list of primitives is being filled, each entry has its band in the bits from here up.
const BAND_SHIFT = 28u;

struct Placed {
    position: vec3f,
    slot: u32,
}

// Whether the lists are stale, and whether a new one is too short. The same buffer is bound read-only as `status`, since
// a barrier needs a uniform branch.
@group(0) @binding(9) var<storage, read_write> search_flags: array<atomic<u32>, 2>;
@group(0) @binding(10) var<storage> status: vec2u;
// The number of particles in each bucket. Zero between searches.
@group(0) @binding(11) var<storage, read_write> tallies: array<atomic<u32>>;
@group(0) @binding(13) var<storage, read_write> sorted: array<Placed>;
// The new lists, each with one extra entry to detect a spill. Zero between searches.
@group(0) @binding(14) var<storage, read_write> fresh: array<atomic<u32>>;

var<workgroup> partial_sums: array<u32, PARTICLE_GROUP>;

fn to_list(slot: u32, sphere: Sphere) -> vec3f {
    return sphere.position + sphere.displacement * f32(slot < world.particle_slots);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn watch(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= world.body_slots {
        return;
    }
    let point = points[id.x];
    let sphere = Sphere(heads[id.x].xyz, progress[id.x].inverse_mass, progress[id.x].displacement, split(point.contacts));
    spheres[id.x] = sphere;
    let moved = to_list(id.x, sphere) - point.listed_at;
    let away = to_list(id.x, sphere) - job.horizon.xyz;
    let has_strayed = dot(moved, moved) > job.margin * job.margin / 4.0 && dot(away, away) < job.horizon.w;
    if select(point.bucket != ABSENT && has_strayed, id.x == 0u, job.always != 0u) {
        atomicStore(&search_flags[0], 1u);
    }
    if id.x == 0u {
        atomicStore(&search_flags[1], 0u);
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn tally(@builtin(global_invocation_id) id: vec3u) {
    if status.x == 0u || id.x >= world.body_slots {
        return;
    }
    let kind = kinds[points[id.x].body];
    let at = to_list(id.x, spheres[id.x]);
    var bucket = ABSENT;
    if rank_in(kind.ring, id.x - kind.first_slot) < kind.ring.born_earlier && weights[id.x].mass > 0.0 {
        bucket = UNSORTED;
    }
    if bucket == UNSORTED && kind.grid.buckets > 0u {
        bucket = kind.first_bucket + bucket_of(kind.grid, cell_of(kind.grid, at));
        atomicAdd(&tallies[bucket], 1u);
    }
    points[id.x].listed_at = at;
    points[id.x].bucket = bucket;
}

// An exclusive prefix sum of `own` over the workgroup.
fn sum_before(lane: u32, own: u32) -> u32 {
    partial_sums[lane] = own;
    workgroupBarrier();
    if lane == 0u {
        var sum = 0u;
        for (var nth = 0u; nth < PARTICLE_GROUP; nth++) {
            let each = partial_sums[nth];
            partial_sums[nth] = sum;
            sum += each;
        }
    }
    workgroupBarrier();
    return partial_sums[lane];
}

@compute @workgroup_size(PARTICLE_GROUP)
fn scan_buckets(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if status.x == 0u {
        return;
    }
    var counts: array<u32, SCAN_RUN>;
    var sum = 0u;
    for (var nth = 0u; nth < SCAN_RUN; nth++) {
        counts[nth] = sum;
        sum += atomicLoad(&tallies[id.x * SCAN_RUN + nth]);
    }
    let before = sum_before(lane, sum);
    for (var nth = 0u; nth < SCAN_RUN; nth++) {
        starts[id.x * SCAN_RUN + nth] = before + counts[nth];
    }
    if lane + 1u == PARTICLE_GROUP {
        starts[job.buckets + id.x / PARTICLE_GROUP] = before + sum;
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn scan_blocks(@builtin(local_invocation_index) lane: u32) {
    if status.x == 0u {
        return;
    }
    if lane == 0u {
        starts[spill_flag()] = 0u;
    }
    let each = job.buckets / SCAN_BLOCK / PARTICLE_GROUP + 1u;
    let own = job.buckets + min(vec2(lane, lane + 1u) * each, vec2(job.buckets / SCAN_BLOCK));
    var sum = 0u;
    for (var at = own.x; at < own.y; at++) {
        sum += starts[at];
    }
    sum = sum_before(lane, sum);
    for (var at = own.x; at < own.y; at++) {
        let count = starts[at];
        starts[at] = sum;
        sum += count;
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn place(@builtin(global_invocation_id) id: vec3u) {
    if status.x != 0u && id.x < world.body_slots && points[id.x].bucket < UNSORTED {
        let bucket = points[id.x].bucket;
        sorted[start_of(bucket + 1u) - atomicSub(&tallies[bucket], 1u)] = Placed(points[id.x].listed_at, id.x);
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn find_pairs(@builtin(global_invocation_id) id: vec3u) {
    let slot = job.first + id.x;
    if status.x == 0u || id.x >= job.count {
        return;
    }
    let here = points[slot].listed_at;
    let kind = kinds[points[slot].body];
    let rows = rows_around(kind, here, here);
    let row_count = select(rows.counts.y * rows.counts.z, 0u, points[slot].bucket == ABSENT);
    var count = 0u;
    for (var number = 0u; number < row_count; number++) {
        let row = row_of(kind, rows, number);
        for (var nth = 0u; nth < row.count; nth++) {
            let other = sorted[place_in(row, nth)];
            let square = dot(here - other.position, here - other.position);
            if other.slot != slot && square < job.reach * job.reach && is_pair_near(kind.material, other.slot, square) {
                if count < job.room {
                    heap_up(slot, count, ~other.slot);
                }
                count++;
            }
        }
    }
    points[slot].crowd = f32(crowd_of(count, job.room));
    if count > job.room {
        list_runs(slot, kind, here);
        return;
    }
    for (; count > 1u; count--) {
        sift_down(slot, count - 1u, atomicExchange(&fresh[entry_of(slot, count - 1u)], atomicLoad(&fresh[entry_of(slot, 0u)])));
    }
}

// Replaces a crowded particle's list with the runs of places in the 27 cells round it, for `next_in_crowd`. There are
// nine rows, of which one may wrap, and a list that can be too short has at least 24 entries.
fn list_runs(slot: u32, kind: Kind, here: vec3f) {
    let rows = Rows(cell_of(kind.grid, here) - 1, vec3(3u));
    var count = 0u;
    for (var number = 0u; number < 9u; number++) {
        let row = row_of(kind, rows, number);
        let before_wrap = min(row.count, row.wraps_at - row.first);
        count = list_run(slot, count, row.first, before_wrap);
        count = list_run(slot, count, place_in(row, before_wrap), row.count - before_wrap);
    }
    for (; count < job.room; count++) {
        atomicStore(&fresh[entry_of(slot, count)], 0u);
    }
}

// Appends a run to a list of `count` entries, unless it is empty. Returns the new count.
fn list_run(slot: u32, count: u32, first: u32, places: u32) -> u32 {
    if places == 0u {
        return count;
    }
    atomicStore(&fresh[entry_of(slot, count)], ~first);
    atomicStore(&fresh[entry_of(slot, count + 1u)], ~(first + places));
    return count + 2u;
}

// Adds a mark to the invocation's own list, which is a min-heap of `count` marks during the search.
fn heap_up(slot: u32, count: u32, mark: u32) {
    var at = count;
    for (; at > 0u; at = (at - 1u) / 2u) {
        let above = atomicLoad(&fresh[entry_of(slot, (at - 1u) / 2u)]);
        if above < mark {
            break;
        }
        atomicStore(&fresh[entry_of(slot, at)], above);
    }
    atomicStore(&fresh[entry_of(slot, at)], mark);
}

// Replaces the heap's least mark with `mark`.
fn sift_down(slot: u32, count: u32, mark: u32) {
    var at = 0u;
    while 2u * at + 1u < count {
        let left = atomicLoad(&fresh[entry_of(slot, 2u * at + 1u)]);
        let right = atomicLoad(&fresh[entry_of(slot, min(2u * at + 2u, count - 1u))]);
        if mark < min(left, right) {
            break;
        }
        atomicStore(&fresh[entry_of(slot, at)], min(left, right));
        at = 2u * at + 1u + u32(right < left);
    }
    atomicStore(&fresh[entry_of(slot, at)], mark);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn find_primitives(@builtin(global_invocation_id) id: vec3u) {
    if status.x == 0u || !start_query(id.x) {
        return;
    }
    for (var place = next_place(); place != ABSENT; place = next_place()) {
        let other = sorted[place];
        let band = queried_band(other.slot, other.position);
        if band != ABSENT {
            offer(other.slot, ~((band << BAND_SHIFT) | query.primitive));
        }
    }
}

// Inserts a mark into a list that other invocations are filling too. Each entry keeps the greatest mark that it is
// offered and passes the other on, so the result does not depend on their order.
fn offer(slot: u32, mark: u32) {
    // Entries only grow, so a mark that is less than the last can never get in.
    var carried = select(mark, 0u, mark < atomicLoad(&fresh[entry_of(slot, job.room)]));
    for (var nth = 0u; nth <= job.room && carried != 0u; nth++) {
        let held = atomicMax(&fresh[entry_of(slot, nth)], carried);
        carried = select(min(held, carried), 0u, held == carried);
    }
}

// Takes the bands out of a fresh list of primitives, and sorts it again by insertion.
fn drop_bands(slot: u32) {
    for (var count = 0u; count < job.room; count++) {
        let banded = atomicLoad(&fresh[entry_of(slot, count)]);
        if banded == 0u {
            break;
        }
        let mark = banded | ((BANDS - 1u) << BAND_SHIFT);
        var at = count;
        for (; at > 0u; at--) {
            let before = atomicLoad(&fresh[entry_of(slot, at - 1u)]);
            if before > mark {
                break;
            }
            atomicStore(&fresh[entry_of(slot, at)], before);
        }
        atomicStore(&fresh[entry_of(slot, at)], mark);
    }
}

fn move_memory(slot: u32, origin: u32, goal: u32) {
    for (var part = 0u; part < job.depth; part++) {
        memories[entry_of(slot, goal * job.depth + part)] = memories[entry_of(slot, origin * job.depth + part)];
    }
}

// Replaces a slot's list with the fresh one. Contacts that are in both keep their memories, which are first packed at
// the front and then moved to their new places.
@compute @workgroup_size(PARTICLE_GROUP)
fn adopt(@builtin(global_invocation_id) id: vec3u) {
    if atomicLoad(&search_flags[0]) == 0u || id.x >= job.count {
        return;
    }
    let slot = job.first + id.x;
    let is_of_primitives = job.depth == 2u;
    let is_crowded = !is_of_primitives && points[slot].crowd > 0.0;
    let has_spilled = atomicExchange(&fresh[entry_of(slot, job.room)], 0u) != 0u;
    if is_crowded || has_spilled {
        atomicStore(&search_flags[1], 1u);
    }
    if has_spilled {
        starts[spill_flag()] = 1u;
    }
    if is_of_primitives {
        drop_bands(slot);
    }
    var kept = 0u;
    var count = 0u;
    for (var nth = 0u; job.depth > 0u && !is_crowded && nth < job.room && marks[entry_of(slot, nth)] != 0u; nth++) {
        let mark = marks[entry_of(slot, nth)];
        if touches(memories[entry_of(slot, nth * job.depth)]) {
            while atomicLoad(&fresh[entry_of(slot, count)]) > mark {
                count++;
            }
            if atomicLoad(&fresh[entry_of(slot, count)]) == mark {
                marks[entry_of(slot, kept)] = mark;
                move_memory(slot, nth, kept);
                kept++;
            }
        }
    }
    while atomicLoad(&fresh[entry_of(slot, count)]) != 0u {
        count++;
    }
    if count < job.room {
        marks[entry_of(slot, count)] = 0u;
        // `next_spilled` knows a full list by its last entry.
        marks[entry_of(slot, job.room - 1u)] = 0u;
    }
    for (; count > 0u; count--) {
        let mark = atomicExchange(&fresh[entry_of(slot, count - 1u)], 0u);
        if kept > 0u && marks[entry_of(slot, kept - 1u)] == mark {
            kept--;
            move_memory(slot, kept, count - 1u);
        } else if job.depth > 0u {
            memories[entry_of(slot, (count - 1u) * job.depth)].compression = APART;
        }
        marks[entry_of(slot, count - 1u)] = mark;
    }
}

// If a list is too short, the passes that follow walk the grid. This sorts each bucket by slot for them, so that their
// sums have a fixed order.
@compute @workgroup_size(PARTICLE_GROUP)
fn end_search(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0u {
        atomicStore(&search_flags[0], 0u);
    }
    if atomicLoad(&search_flags[1]) == 0u || id.x >= world.body_slots || points[id.x].bucket >= UNSORTED {
        return;
    }
    let first = start_of(points[id.x].bucket);
    let end = start_of(points[id.x].bucket + 1u);
    var own = first;
    for (var at = first; at < end; at++) {
        own += u32(sorted[at].slot < id.x);
    }
    points[own].placed = id.x;
}
