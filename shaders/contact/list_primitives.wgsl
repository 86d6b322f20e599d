// Builds the lists of primitives from the sorted particles.

// While a list is being filled, each entry has its band in the bits from here up.
const BAND_SHIFT = 28u;

// The new lists, each with one extra entry to detect a spill. Zero between searches.
@group(0) @binding(14) var<storage, read_write> fresh: array<atomic<u32>>;

@compute @workgroup_size(PARTICLE_GROUP)
fn find_primitives(@builtin(global_invocation_id) id: vec3u) {
    if !start_query(id.x) {
        return;
    }
    for (var place = next_place(); place != ABSENT; place = next_place()) {
        let slot = sorted[place].slot;
        let band = queried_band(slot, sorted[place].listed_at);
        if band != ABSENT {
            offer(slot, ~((band << BAND_SHIFT) | query.primitive));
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
    for (var part = 0u; part < 2u; part++) {
        memories[entry_of(slot, 2u * goal + part)] = memories[entry_of(slot, 2u * origin + part)];
    }
}

// Replaces a slot's list with the fresh one. Contacts that are in both keep their memories, which are first packed at
// the front and then moved to their new places.
@compute @workgroup_size(PARTICLE_GROUP)
fn adopt(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count {
        return;
    }
    let slot = job.first + id.x;
    if atomicExchange(&fresh[entry_of(slot, job.room)], 0u) != 0u {
        starts[spill_flag()] = 1u;
    }
    drop_bands(slot);
    var kept = 0u;
    var count = 0u;
    for (var nth = 0u; nth < job.room && marks[entry_of(slot, nth)] != 0u; nth++) {
        let mark = marks[entry_of(slot, nth)];
        if touches(memories[entry_of(slot, 2u * nth)]) {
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
        } else {
            memories[entry_of(slot, 2u * (count - 1u))].compression = APART;
        }
        marks[entry_of(slot, count - 1u)] = mark;
    }
}
