// Solves the constraints of one patch. A team of invocations loads its particles into workgroup memory, solves one colour
// at a time with a barrier after each, and stores the displacements.
//
// `KINDS`, `sweep_kinds` and `solve_kind` are generated from the list of kinds, in src/solver/gpu/project.rs.

const PATCH_WORDS = 2u + 2u * KINDS;
// The invocations in a team and in a workgroup, and the particles that each has room for.
override TEAM_SIZE = 64u;
override GROUP_SIZE = 64u;
override PATCH_ROOM = 512u;
override GROUP_ROOM = 512u;
// A bit for each kind of constraint that the model has. The rest are compiled out.
override KINDS_PRESENT: u32;
override HAS_TETHERS: bool;
override KEEPS_MULTIPLIERS: bool;
override IS_DAMPED: bool;
override HAS_LINEARISED: bool;
override SHRINKS: bool;

// The including shader has a `job` with one of these.
struct ConstraintTables {
    // For each kind, x is added, with wrapping, to a constraint's number times its count of entries, and gives its first
    // entry. y is where the kind's damping times start in `table`, and z where the excesses of its rest values do.
    offsets: array<vec4u, KINDS>,
    shrinks_since: f32,
    shrink_duration: f32,
}

// One invocation's part in solving a patch.
struct Assignment {
    // Where the patch is in `table`.
    header: u32,
    // The invocation's number in its team, and where the team's part of workgroup memory starts.
    lane: u32,
    base: u32,
}

var<private> assignment: Assignment;

// What is the same for the whole workgroup. Barriers depend on it, and WGSL counts a struct as uniform only if all of it is.
struct Visit {
    // Where in `table` a patch is that has as many colours as any in the workgroup, for the barriers to follow.
    longest: u32,
    substep: Substep,
    integrates: bool,
    is_first_phase: bool,
    is_later_iteration: bool,
}

// The patches, their slots, where each colour starts, and any damping times: one buffer, since a stage may bind only
// eight. A patch is a list of ranges in this table: its slots, and then its colours for each kind of constraint.
@group(0) @binding(9) var<storage> table: array<u32>;
@group(0) @binding(10) var<storage> constraints: array<vec2u>;
// One for each entry of `constraints`.
@group(0) @binding(11) var<storage, read_write> multipliers: array<f32>;

// Each particle's position at the start of the substep, and its inverse mass.
var<workgroup> starts: array<vec4f, GROUP_ROOM>;

var<workgroup> shifts: array<vec3f, GROUP_ROOM>;

// Loops here test at the end as well as the top: a software driver runs a body once more after a test at the top fails.
fn solve_patch(visit: Visit, own: Assignment) {
    assignment = own;
    let slots = range_at(assignment.header);
    // In the first phase a patch's slots are consecutive, so only the first is read.
    let first_slot = table[slots.x];
    let size = slots.y - slots.x;

    for (var place = assignment.lane; place < size; place += TEAM_SIZE) {
        load(visit, assignment.base + place, slot_at(visit, slots.x, first_slot, place));
        if place + TEAM_SIZE >= size { break; }
    }
    workgroupBarrier();
    sweep_kinds(visit);
    for (var place = assignment.lane; place < size; place += TEAM_SIZE) {
        progress[slot_at(visit, slots.x, first_slot, place)].displacement = shifts[assignment.base + place];
        if place + TEAM_SIZE >= size { break; }
    }
}

fn range_at(word: u32) -> vec2u {
    return vec2(table[word], table[word + 1u]);
}

fn slot_at(visit: Visit, list: u32, first_slot: u32, place: u32) -> u32 {
    if visit.is_first_phase {
        return first_slot + place;
    }
    return table[list + place];
}

// A kind of constraint. These are constants at each call, so the branches on them are compiled out.
struct Sizes {
    kind: u32,
    particles: u32,
    rows: u32,
}

fn sweep(visit: Visit, sizes: Sizes) {
    if (KINDS_PRESENT & (1u << sizes.kind)) == 0u {
        return;
    }
    let colours = range_at(assignment.header + 2u + 2u * sizes.kind);
    let longest = range_at(visit.longest + 2u + 2u * sizes.kind);
    let count = longest.y - longest.x;
    var start = table[colours.x];
    for (var nth = 1u; nth <= count; nth++) {
        let end = table[min(colours.x + nth, colours.y)];
        for (var number = start + assignment.lane; number < end; number += TEAM_SIZE) {
            solve(visit, sizes, number);
            if number + TEAM_SIZE >= end { break; }
        }
        start = end;
        workgroupBarrier();
        if nth >= count { break; }
    }
}

fn load(visit: Visit, place: u32, slot: u32) {
    let w = progress[slot].inverse_mass;
    var so_far: mat2x3f;
    if visit.integrates {
        so_far = begin_substep(slot, visit.substep, w);
    } else {
        so_far = mat2x3(heads[slot].xyz, progress[slot].displacement);
    }
    let position = so_far[0];
    var shift = so_far[1];
    if HAS_TETHERS && visit.is_first_phase && w > 0.0 {
        let tethers = members[slot].tethers;
        let own_share = div_or_zero(w, members[slot].inverse_mass);
        shift += project_tether(position - heads[tethers[0].pin].xyz + shift, tethers[0].length, own_share);
        shift += project_tether(position - heads[tethers[1].pin].xyz + shift, tethers[1].length, own_share);
    }
    starts[place] = vec4(position, w);
    shifts[place] = shift;
}

struct Local {
    place: u32,
    origin: vec4f,
    shift: vec3f,
}

fn local(place: u32) -> Local {
    return Local(place, starts[place], shifts[place]);
}

// Positions and displacements are subtracted separately, so that the small displacement is not rounded away.
fn arm(start: Local, end: Local) -> vec3f {
    return (end.origin.xyz - start.origin.xyz) + (end.shift - start.shift);
}

fn load_row(visit: Visit, sizes: Sizes, number: u32, entry: u32, row: u32, linearised: f32) -> Parameters {
    if row >= sizes.rows {
        return Parameters();
    }
    let packed = bitcast<vec2f>(constraints[entry + 1u + row]);
    var damping_time = 0.0;
    if IS_DAMPED {
        damping_time = bitcast<f32>(table[job.constraints.offsets[sizes.kind].y + number * sizes.rows + row]);
    }
    var rest = packed.x;
    if SHRINKS {
        let time = world.time + world.h * f32(visit.substep.number + 1u) - job.constraints.shrinks_since;
        let excess = bitcast<f32>(table[job.constraints.offsets[sizes.kind].z + number * sizes.rows + row]);
        rest += excess * (1.0 - ease(time, job.constraints.shrink_duration));
    }
    return Parameters(rest, packed.y, damping_time, linearised);
}

fn solve(visit: Visit, sizes: Sizes, number: u32) {
    let entry = number * (1u + sizes.rows) + job.constraints.offsets[sizes.kind].x;
    let places = constraints[entry];
    let linearised = f32(HAS_LINEARISED && (places.x & LINEARISED) != 0u);
    let a = local(assignment.base + (places.x & (LINEARISED - 1u)));
    var b = a;
    var c = a;
    var d = a;
    if sizes.particles > 1u { b = local(assignment.base + (places.x >> 16u)); }
    if sizes.particles > 2u { c = local(assignment.base + (places.y & 0xffffu)); }
    if sizes.particles > 3u { d = local(assignment.base + (places.y >> 16u)); }
    let solved = solve_kind(sizes.kind, ConstraintInput(
        array(vec3f(), arm(a, b), arm(a, c), arm(a, d)),
        array(vec3f(), b.shift - a.shift, c.shift - a.shift, d.shift - a.shift),
        vec4(a.origin.w, b.origin.w, c.origin.w, d.origin.w),
        array(
            load_row(visit, sizes, number, entry, 0u, linearised),
            load_row(visit, sizes, number, entry, 1u, linearised),
            load_row(visit, sizes, number, entry, 2u, linearised),
            load_row(visit, sizes, number, entry, 3u, linearised),
        ),
        load_multipliers(visit, sizes, entry),
    ));
    shifts[a.place] = a.shift + solved.moves[0];
    if sizes.particles > 1u { shifts[b.place] = b.shift + solved.moves[1]; }
    if sizes.particles > 2u { shifts[c.place] = c.shift + solved.moves[2]; }
    if sizes.particles > 3u { shifts[d.place] = d.shift + solved.moves[3]; }
    if KEEPS_MULTIPLIERS {
        for (var row = 0u; row < sizes.rows; row++) {
            multipliers[entry + 1u + row] = solved.multipliers[row];
        }
    }
}

fn load_multipliers(visit: Visit, sizes: Sizes, entry: u32) -> vec4f {
    var all = vec4f();
    if KEEPS_MULTIPLIERS && visit.is_later_iteration {
        for (var row = 0u; row < sizes.rows; row++) {
            all[row] = multipliers[entry + 1u + row];
        }
    }
    return all;
}
