// Builds the lists of pairs from the sorted particles. While one is being built, its column holds marks.

@compute @workgroup_size(PARTICLE_GROUP)
fn list_pairs(@builtin(global_invocation_id) id: vec3u) {
    let column = id.x;
    if column >= job.count {
        return;
    }
    var place = job.first_place + column;
    if job.first_place == ABSENT {
        place = points[job.first + column].place;
    }
    store_neighbours(column, place);
    let slot = sorted[place].slot;
    let here = sorted[place].listed_at;
    let kind = kinds[sorted[place].body];
    let bucket = points[slot].bucket;
    if bucket != ABSENT {
        order_within(bucket, place);
    }

    let rows = rows_around(kind, here, here);
    let row_count = select(rows.counts.y * rows.counts.z, 0u, bucket == ABSENT);
    var count = 0u;
    for (var number = 0u; number < row_count; number++) {
        let row = row_of(kind, rows, number);
        for (var nth = 0u; nth < row.count; nth++) {
            let other = place_in(row, nth);
            let span = here - sorted[other].listed_at;
            let square = dot(span, span);
            if other != place && square < job.reach * job.reach && is_pair_near(kind.material, other, square) {
                if count < job.room {
                    heap_up(column, count, ~sorted[other].slot);
                }
                count++;
            }
        }
    }
    sorted[place].crowd = f32(crowd_of(count, job.room));
    let listed = select(count, 0u, count > job.room);
    for (var left = listed; left > 1u; left--) {
        let last = mark_at(column, left - 1u);
        set_mark(column, left - 1u, mark_at(column, 0u));
        sift_down(column, left - 1u, last);
    }
    adopt_pairs(column, slot, listed);
    if count > job.room {
        list_runs(column, kind, here);
    }
}

// A crowded particle walks the grid, and its sums need a fixed order. So each bucket is also listed by slot.
fn order_within(bucket: u32, place: u32) {
    let end = starts[bucket + 1u];
    var own = starts[bucket];
    for (var other = own; other < end; other++) {
        own += u32(sorted[other].slot < sorted[place].slot);
    }
    sorted[own].in_order = place;
}

fn mark_at(column: u32, nth: u32) -> u32 {
    return load_neighbours(column_entry(column, nth));
}

fn set_mark(column: u32, nth: u32, mark: u32) {
    store_neighbours(column_entry(column, nth), mark);
}

// Adds a mark to a column, which is a min-heap of `count` marks.
fn heap_up(column: u32, count: u32, mark: u32) {
    var at = count;
    for (; at > 0u; at = (at - 1u) / 2u) {
        let above = mark_at(column, (at - 1u) / 2u);
        if above < mark {
            break;
        }
        set_mark(column, at, above);
    }
    set_mark(column, at, mark);
}

// Replaces the heap's least mark with `mark`.
fn sift_down(column: u32, count: u32, mark: u32) {
    var at = 0u;
    while 2u * at + 1u < count {
        let left = mark_at(column, 2u * at + 1u);
        let right = mark_at(column, min(2u * at + 2u, count - 1u));
        if mark < min(left, right) {
            break;
        }
        set_mark(column, at, min(left, right));
        at = 2u * at + 1u + u32(right < left);
    }
    set_mark(column, at, mark);
}

// Makes a column's `count` sorted marks the slot's partners, and turns them into entries. Contacts that stay listed keep
// their memories, which are first packed at the front and then moved to their new places.
fn adopt_pairs(column: u32, slot: u32, count: u32) {
    let first = first_partner(slot);
    let remembers = job.remembers != 0u;
    var kept = 0u;
    var passed = 0u;
    for (var nth = 0u; remembers && nth < job.room; nth++) {
        let mark = load_partners(first + nth);
        if mark == 0u {
            break;
        }
        while passed < count && mark_at(column, passed) > mark {
            passed++;
        }
        let memory = load_pair_memories(first + nth);
        if touches(memory) && passed < count && mark_at(column, passed) == mark {
            store_partners(first + kept, mark);
            store_pair_memories(first + kept, memory);
            kept++;
        }
    }
    set_mark(column, count, ABSENT);
    if remembers && count < job.room {
        store_partners(first + count, 0u);
    }
    for (var left = count; left > 0u; left--) {
        let mark = mark_at(column, left - 1u);
        let is_kept = kept > 0u && load_partners(first + kept - 1u) == mark;
        var memory = Memory(vec3f(), APART);
        if is_kept {
            kept--;
            memory = load_pair_memories(first + kept);
        }
        if remembers {
            store_partners(first + left - 1u, mark);
            store_pair_memories(first + left - 1u, memory);
        }
        set_mark(column, left - 1u, 2u * points[~mark].place + u32(is_kept));
    }
}

// Fills a crowded particle's column with the runs of places in the 27 cells round it, for `next_in_crowd`. There are
// nine rows, of which one may wrap, and a list that can be too short has at least 24 entries.
fn list_runs(column: u32, kind: Kind, here: vec3f) {
    let rows = Rows(cell_of(kind.grid, here) - 1, vec3(3u));
    var count = 0u;
    for (var number = 0u; number < 9u; number++) {
        let row = row_of(kind, rows, number);
        let before_wrap = min(row.count, row.wraps_at - row.first);
        count = list_run(column, count, row.first, before_wrap);
        count = list_run(column, count, place_in(row, before_wrap), row.count - before_wrap);
    }
    set_mark(column, count, ABSENT);
}

// Appends a run to a column of `count` words, unless it is empty. Returns the new count.
fn list_run(column: u32, count: u32, first: u32, places: u32) -> u32 {
    if places == 0u {
        return count;
    }
    set_mark(column, count, first);
    set_mark(column, count + 1u, first + places);
    return count + 2u;
}
