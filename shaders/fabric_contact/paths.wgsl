// The passes of fabric contact that go over the slots, and the one that takes up tears.

const BLOCKED = 0.1f;

override HAS_BULLETS: bool;

// Which particles of a body are alive.
struct BodyRing {
    first_slot: u32,
    ring: Ring,
}

@group(0) @binding(46) var<storage> rings: array<BodyRing>;
@group(0) @binding(47) var<storage> whole_elements: array<Element>;

@compute @workgroup_size(PARTICLE_GROUP)
fn begin_step(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot < STATUS_WORDS {
        atomicStore(&sums[slot], u32(slot == IS_NEEDED || slot == IS_STALE));
    }
    if slot >= world.body_slots {
        return;
    }
    var takes_part = false;
    if slot < job.particles && (vertices[slot].body & MEETS_OTHERS) != 0u {
        let body = rings[vertices[slot].body / 4u];
        takes_part = rank_in(body.ring, slot - body.first_slot) < body.ring.born_earlier;
    }
    tracks[slot].end = heads[slot].xyz;
    tracks[slot].margin = f32(takes_part);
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

// Marks round `number` as stale if a vertex has strayed from its forecast.
fn watch(slot: u32, number: u32) {
    let track = tracks[slot];
    let share = div_or_zero(f32(status(number, FORECAST_AGE) + 1u), f32(status(number, FORECAST_SUBSTEPS)));
    let off = (track.end - track.forecast_start) - (track.forecast_end - track.forecast_start) * share;
    if slot >= world.particle_slots && track.margin > 0.0 && dot(off, off) > track.margin * track.margin {
        set_status(number, IS_STALE, 1u);
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn extend_paths(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot < world.body_slots {
        tracks[slot].start = tracks[slot].end;
        tracks[slot].end = heads[slot].xyz;
        tracks[slot].w = weights[slot].inverse_mass;
        watch(slot, 0u);
    }
}

// Ends a round: applies each slot's correction, and then the colliders.
@compute @workgroup_size(PARTICLE_GROUP)
fn push_apart(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= world.body_slots || status(job.number + 1u, IS_NEEDED) == 0u || !(sum_of(slot, LOAD) > 0.0) {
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
        let end = finish(mover, HAS_BULLETS && members[slot].bullet != 0u, start, Motion(displacement, displacement * world.inverse_h));
        stopped = (end.position - start.position + residual) - displacement;
    }
    if dot(pushed, pushed) * 0.25 < dot(stopped, stopped) {
        tracks[slot].w = weights[slot].inverse_mass * BLOCKED;
    }
    correct_slot(slot, pushed + stopped);
    watch(slot, job.number + 1u);
}
