// The passes of fabric contact that begin and end a step, a substep or a round.

const BLOCKED = 0.1f;

// Which particles of a body are alive.
struct BodyRing {
    first_slot: u32,
    ring: Ring,
}

@group(0) @binding(46) var<storage> rings: array<BodyRing>;
@group(0) @binding(47) var<storage> whole_elements: array<Element>;
@group(0) @binding(49) var<storage, read_write> odd_workgroups: array<u32>;

@compute @workgroup_size(PARTICLE_GROUP)
fn begin_step(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot < STATUS_WORDS {
        atomicStore(&sums[slot], u32(slot == IS_STALE));
    }
    if slot >= world.body_slots {
        return;
    }
    var is_present = false;
    if slot < job.particles && (vertices[slot].body & MEETS_OTHERS) != 0u {
        let body = rings[vertices[slot].body / 4u];
        is_present = rank_in(body.ring, slot - body.first_slot) < body.ring.born_earlier;
    }
    tracks[slot].start = heads[slot].xyz;
    tracks[slot].end = heads[slot].xyz;
    tracks[slot].earlier = vec3(0.0);
    tracks[slot].margin = f32(is_present);
    atomicStore(&sums[word_of(slot, IS_TANGLED)], 0u);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn take_up_tears(@builtin(global_invocation_id) id: vec3u) {
    var element = whole_elements[id.x];
    if element.flags != 0u && element.triangle != NEVER_TEARS {
        let spares = element.slots + 1u;
        if weights[spares.x].mass + weights[spares.y].mass + weights[spares.z].mass > 0.0 {
            let first = 3u * element.triangle;
            element.slots = vec3(corners[first], corners[first + 1u], corners[first + 2u]);
            element.wings = element.slots;
            element.flags = TORN;
        }
    }
    elements[id.x] = element;
}

// Marks round `number` as stale if a vertex has strayed from its forecast, and returns whether it has.
fn watch(slot: u32, number: u32) -> bool {
    let track = tracks[slot];
    let share = div_or_zero(f32(status(number, FORECAST_AGE) + 1u), f32(status(number, FORECAST_SUBSTEPS)));
    let off = (track.end - track.forecast_start) - (track.forecast_end - track.forecast_start) * share;
    let has_strayed = slot >= world.particle_slots && track.margin > 0.0 && dot(off, off) > track.margin * track.margin;
    if has_strayed {
        set_status(number, IS_STALE, 1u);
    }
    return has_strayed;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn extend_paths(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot < world.body_slots {
        tracks[slot].earlier += displacement_of(slot);
        tracks[slot].start = tracks[slot].end;
        tracks[slot].end = heads[slot].xyz;
        tracks[slot].w = weights[slot].inverse_mass;
        // The last substep's zones are cleared here, since a driver may have cut the loops of their own pass short.
        if atomicLoad(&sums[word_of(slot, IS_MEMBER)]) != 0u {
            clear_sums(slot);
            for (var word = IS_MEMBER; word < SLOT_WORDS; word++) {
                atomicStore(&sums[word_of(slot, word)], 0u);
            }
        }
        if watch(slot, 0u) || (slot == 0u && (job.particles | status(0u, IS_STALE)) != 0u) {
            ask_for_round(0u);
        }
    }
}

// Ends a round: applies each slot's correction, and then the colliders.
@compute @workgroup_size(PARTICLE_GROUP)
fn push_apart(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= world.body_slots || !(sum_of(slot, LOAD) > 0.0) {
        return;
    }
    let pushed = correction_of(slot);
    clear_sums(slot);
    if !(tracks[slot].w > 0.0) {
        return;
    }
    var stopped = vec3(0.0);
    if SURFACES > 0u {
        let start = Particle(tracks[slot].start, vec3(0.0));
        let displacement = displacement_of(slot) + pushed;
        let mover = Mover(SEMI_IMPLICIT, false, job.substep, members[slot].radius, true);
        stopped = stop_motion(mover, false, false, start, Motion(displacement, vec3(0.0))).displacement - displacement;
    }
    if dot(pushed, pushed) * 0.25 < dot(stopped, stopped) {
        tracks[slot].w = weights[slot].inverse_mass * BLOCKED;
    }
    correct_slot(slot, pushed + stopped);
    watch(slot, job.number + 1u);
}

// Sets the first round's status for the next substep, and clears the rest.
@compute @workgroup_size(1)
fn end_substep() {
    var last = 0u;
    for (var number = 0u; number < ROUNDS + 2u; number++) {
        last = select(last, number, status(number, FORECAST_SUBSTEPS) != 0u);
        for (var word = number * DISPATCH_WORDS; word < (number + 1u) * DISPATCH_WORDS; word += 3u) {
            atomicStore(&workgroups[word], 0u);
            odd_workgroups[word] = 0u;
        }
    }
    let substeps = status(last, FORECAST_SUBSTEPS);
    let age = status(last, FORECAST_AGE) + 1u;
    let is_stale = atomicLoad(&sums[MEMBERS]) > 0u || age >= substeps;
    let has_pairs = atomicLoad(&sums[HAS_PAIRS]) != 0u;
    for (var word = 0u; word < STATUS_WORDS; word++) {
        atomicStore(&sums[word], 0u);
    }
    set_status(0u, IS_STALE, u32(is_stale));
    set_status(0u, FORECAST_SUBSTEPS, substeps);
    set_status(0u, FORECAST_AGE, age);
    if has_pairs {
        ask_for_round(0u);
    }
}
