// Visits the particles that are in a box or near a primitive, from the grid of the last search.

const SCAN_RUN = 16u;
const SCAN_BLOCK = PARTICLE_GROUP * SCAN_RUN;

// The place at which each bucket starts. After those come a flag that says whether any primitive is spilled, where each
// slot's excluded neighbours start, and the excluded neighbours. They share a buffer since a pass may bind only eight.
@group(0) @binding(35) var<storage, read_write> starts: array<u32>;

fn spill_flag() -> u32 {
    return job.buckets;
}

// A row of cells: `count` places in the order by bucket, from `first`. Where it wraps round the table, the places from
// `wraps_at` on are `back` earlier.
struct Row {
    first: u32,
    count: u32,
    wraps_at: u32,
    back: u32,
}

fn cell_of_row(rows: Rows, nth: u32) -> vec3i {
    return rows.low + vec3i(vec3(0u, nth % rows.counts.y, nth / rows.counts.y));
}

fn row_of(kind: Kind, rows: Rows, nth: u32) -> Row {
    let first = bucket_of(kind.grid, cell_of_row(rows, nth));
    let start = starts[kind.first_bucket + first];
    let last = first + rows.counts.x;
    if last <= kind.grid.buckets {
        return Row(start, starts[kind.first_bucket + last] - start, ABSENT, 0u);
    }
    let end = starts[kind.first_bucket + kind.grid.buckets];
    let back = end - starts[kind.first_bucket];
    return Row(start, starts[kind.first_bucket + last - kind.grid.buckets] + back - start, end, back);
}

fn place_in(row: Row, nth: u32) -> u32 {
    return row.first + nth - select(0u, row.back, row.first + nth >= row.wraps_at);
}

fn rows_around(kind: Kind, low: vec3f, high: vec3f) -> Rows {
    return rows_over(kind.grid, cell_of(kind.grid, low - job.reach * LEEWAY), cell_of(kind.grid, high + job.reach * LEEWAY));
}

// An invocation's progress through the cells round one primitive.
struct Query {
    primitive: u32,
    // The slot of the first corner, where that was listed, and the vectors from there to the other two.
    corner: u32,
    origin: vec3f,
    sides: mat2x3f,
    // A body of the size class whose cells are searched.
    kind: Kind,
    rows: Rows,
    row_count: u32,
    next_row: u32,
    row: Row,
    // The next place in the row, and the first of each row.
    nth: u32,
    first: u32,
    // The steps from row to row and from place to place.
    strides: vec2u,
}

var<private> query: Query;

// Returns false if the invocation has nothing to search.
fn start_query(invocation: u32) -> bool {
    if invocation / job.helpers >= job.primitives {
        return false;
    }
    query.primitive = job.first_primitive + invocation / job.helpers;
    let slots = corners_of(query.primitive);
    let a = points[slots.x].listed_at;
    let b = points[slots.y].listed_at;
    let c = points[slots.z].listed_at;
    query.corner = slots.x;
    query.origin = a;
    query.sides = mat2x3(b - a, c - a);
    query.kind = kinds[points[job.first].body];
    query.rows = rows_around(query.kind, min(min(a, b), c), max(max(a, b), c));
    query.row_count = query.rows.counts.y * query.rows.counts.z;
    // A primitive's invocations share out the rows, or the particles if there is only one row.
    let helper = invocation % job.helpers;
    let is_one_row = query.row_count == 1u;
    query.next_row = select(helper, 0u, is_one_row);
    query.first = select(0u, helper, is_one_row);
    query.strides = select(vec2(job.helpers, 1u), vec2(1u, job.helpers), is_one_row);
    return points[slots.x].bucket != ABSENT;
}

// The next place in the order by bucket, or ABSENT after the last. In a large box, one may come in several rows.
fn next_place() -> u32 {
    while query.nth >= query.row.count {
        if query.next_row >= query.row_count {
            return ABSENT;
        }
        query.row = row_of(query.kind, query.rows, query.next_row);
        query.next_row += query.strides.x;
        query.nth = query.first;
    }
    let place = place_in(query.row, query.nth);
    query.nth += query.strides.y;
    return place;
}

// The band of the queried primitive for a slot that was listed `at`. ABSENT unless the slot is of this block, and the
// two are near and can collide.
fn queried_band(slot: u32, at: vec3f) -> u32 {
    let arms = mat3x3(query.sides[0], query.sides[1], at - query.origin);
    let away = from_spot(arms, closest(arms));
    if dot(away, away) < job.reach * job.reach && slot - job.first < job.count {
        let acts_at = ball_range(material_of(slot).radius, wetness_at(slot, query.corner)) + material_of(query.corner).radius;
        if dot(away, away) < (acts_at + job.margin) * (acts_at + job.margin) && meets_queried(slot) {
            return band_of(length(away) - acts_at, job.margin);
        }
    }
    return ABSENT;
}

// `Contacts::meets`, less the excluded neighbours. The host queries no primitive that a whole size class never meets.
fn meets_queried(slot: u32) -> bool {
    let own = kinds[points[slot].body].size_rank;
    let other = kinds[points[query.corner].body].size_rank;
    var found = select(own < other, own <= other, slot < world.particle_slots);
    let lists = spill_flag() + 1u;
    for (var at = starts[lists + slot]; found && at < starts[lists + slot + 1u]; at++) {
        found = starts[at] != query.primitive;
    }
    return found;
}

// Starts a query for the slots that have spilled a primitive. It returns false at once if none has spilled any.
fn start_spill_query(invocation: u32) -> bool {
    return starts[spill_flag()] != 0u && start_query(invocation);
}

// The next slot that has spilled the queried primitive, or ABSENT after the last. Each comes once.
fn next_spilled() -> u32 {
    for (var place = next_place(); place != ABSENT; place = next_place()) {
        let slot = points[place].placed;
        if slot - job.first < job.count && marks[entry_of(slot, job.room - 1u)] != 0u {
            let at = points[slot].listed_at;
            let row = cell_of_row(query.rows, query.next_row - query.strides.x);
            let is_own_row = query.row_count == 1u || all(cell_of(query.kind.grid, at).yz == row.yz);
            if is_own_row && queried_band(slot, at) != ABSENT && !is_in_full_list(slot, ~query.primitive) {
                return slot;
            }
        }
    }
    return ABSENT;
}

fn is_in_full_list(slot: u32, mark: u32) -> bool {
    var low = 0u;
    for (var count = job.room; count > 1u; count -= count / 2u) {
        low += select(0u, count / 2u, marks[entry_of(slot, low + count / 2u)] >= mark);
    }
    return marks[entry_of(slot, low)] == mark;
}
