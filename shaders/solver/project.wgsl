// Solves the constraints. A workgroup takes one patch of particles: it loads them into workgroup memory, solves one
// colour at a time with a barrier after each, and stores the displacements.
//
// `KINDS`, `sweep_kinds` and `solve_kind` are generated from the list of kinds, in src/solver/gpu/project.rs.

const PATCH_SIZE = 512u;
const PATCH_GROUP = 64u;
const PATCH_WORDS = 2u + 2u * KINDS;
override INTEGRATES: bool;
// A bit for each kind of constraint that the model has. The rest are compiled out.
override KINDS_PRESENT: u32;
override FIRST_PHASE: bool;
override HAS_TETHERS: bool;
override KEEPS_MULTIPLIERS: bool;
override IS_DAMPED: bool;
override HAS_LINEARISED: bool;
override SHRINKS: bool;

struct Project {
    first_patch: u32,
    substep: u32,
    is_first_substep: u32,
    later_iteration: u32,
    shrinks_since: f32,
    shrink_duration: f32,
    // For each kind, x is added, with wrapping, to a constraint's number times its count of entries, and gives its first
    // entry. y is where the kind's damping times start in `table`, and z where the excesses of its rest values do.
    offsets: array<vec4u, KINDS>,
}

@group(0) @binding(8) var<uniform> job: Project;
// The patches, their slots, where each colour starts, and any damping times: one buffer, since a stage may bind only
// eight. A patch is a list of ranges in this table: its slots, and then its colours for each kind of constraint.
@group(0) @binding(9) var<storage> table: array<u32>;
@group(0) @binding(10) var<storage> constraints: array<vec2u>;
// One for each entry of `constraints`.
@group(0) @binding(11) var<storage, read_write> multipliers: array<f32>;

// Each particle's position at the start of the substep, and its inverse mass.
var<workgroup> starts: array<vec4f, PATCH_SIZE>;

var<workgroup> shifts: array<vec3f, PATCH_SIZE>;

// Loops here test at the end as well as the top: a software driver runs a body once more after a test at the top fails.
@compute @workgroup_size(PATCH_GROUP)
fn project(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let header = (job.first_patch + group.x) * PATCH_WORDS;
    let slots = range_at(header);
    // In the first phase a patch's slots are consecutive, so only the first is read.
    let first_slot = table[slots.x];
    let size = slots.y - slots.x;

    for (var place = lane; place < size; place += PATCH_GROUP) {
        load(place, slot_at(slots.x, first_slot, place));
        if place + PATCH_GROUP >= size { break; }
    }
    workgroupBarrier();
    sweep_kinds(header, lane);
    for (var place = lane; place < size; place += PATCH_GROUP) {
        progress[slot_at(slots.x, first_slot, place)].displacement = shifts[place];
        if place + PATCH_GROUP >= size { break; }
    }
}

fn range_at(word: u32) -> vec2u {
    return vec2(table[word], table[word + 1u]);
}

fn slot_at(list: u32, first_slot: u32, place: u32) -> u32 {
    if FIRST_PHASE {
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

fn sweep(header: u32, lane: u32, sizes: Sizes) {
    if (KINDS_PRESENT & (1u << sizes.kind)) == 0u {
        return;
    }
    let colours = range_at(header + 2u + 2u * sizes.kind);
    var start = table[colours.x];
    for (var colour = colours.x; colour < colours.y; colour++) {
        let end = table[colour + 1u];
        for (var number = start + lane; number < end; number += PATCH_GROUP) {
            solve(sizes, number);
            if number + PATCH_GROUP >= end { break; }
        }
        start = end;
        workgroupBarrier();
        if colour + 1u >= colours.y { break; }
    }
}

fn load(place: u32, slot: u32) {
    let w = progress[slot].inverse_mass;
    var position: vec3f;
    var shift: vec3f;
    if INTEGRATES {
        var particle = load_particle(slot);
        if w > 0.0 {
            let mover = mover_of(slot, Substep(job.substep, job.is_first_substep));
            if SURFACES > 0u {
                particle = depenetrate_start(mover, particle);
                store_particle(slot, particle);
            }
            let motion = propose(mover, particle);
            proposals[slot] = motion;
            shift = motion.displacement;
        }
        position = particle.position;
    } else {
        position = heads[slot].xyz;
        shift = progress[slot].displacement;
    }
    if FIRST_PHASE && HAS_TETHERS && w > 0.0 {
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

fn load_row(sizes: Sizes, number: u32, entry: u32, row: u32, linearised: f32) -> Parameters {
    if row >= sizes.rows {
        return Parameters();
    }
    let packed = bitcast<vec2f>(constraints[entry + 1u + row]);
    var damping_time = 0.0;
    if IS_DAMPED {
        damping_time = bitcast<f32>(table[job.offsets[sizes.kind].y + number * sizes.rows + row]);
    }
    var rest = packed.x;
    if SHRINKS {
        let time = world.time + world.h * f32(job.substep + 1u) - job.shrinks_since;
        let excess = bitcast<f32>(table[job.offsets[sizes.kind].z + number * sizes.rows + row]);
        rest += excess * (1.0 - ease(time, job.shrink_duration));
    }
    return Parameters(rest, packed.y, damping_time, linearised);
}

fn solve(sizes: Sizes, number: u32) {
    let entry = number * (1u + sizes.rows) + job.offsets[sizes.kind].x;
    let places = constraints[entry];
    let linearised = f32(HAS_LINEARISED && (places.x & LINEARISED) != 0u);
    let a = local(places.x & (LINEARISED - 1u));
    var b = a;
    var c = a;
    var d = a;
    if sizes.particles > 1u { b = local(places.x >> 16u); }
    if sizes.particles > 2u { c = local(places.y & 0xffffu); }
    if sizes.particles > 3u { d = local(places.y >> 16u); }
    let solved = solve_kind(sizes.kind, ConstraintInput(
        array(vec3f(), arm(a, b), arm(a, c), arm(a, d)),
        array(vec3f(), b.shift - a.shift, c.shift - a.shift, d.shift - a.shift),
        vec4(a.origin.w, b.origin.w, c.origin.w, d.origin.w),
        array(
            load_row(sizes, number, entry, 0u, linearised),
            load_row(sizes, number, entry, 1u, linearised),
            load_row(sizes, number, entry, 2u, linearised),
            load_row(sizes, number, entry, 3u, linearised),
        ),
        load_multipliers(sizes, entry),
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

fn load_multipliers(sizes: Sizes, entry: u32) -> vec4f {
    var all = vec4f();
    if KEEPS_MULTIPLIERS && job.later_iteration != 0u {
        for (var row = 0u; row < sizes.rows; row++) {
            all[row] = multipliers[entry + 1u + row];
        }
    }
    return all;
}
