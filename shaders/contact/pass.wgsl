// The twin of src/physics/contact/reference.rs. It solves primitives and mass scaling, and applies responses.

// Many particles press on one vertex, so its sums are in fixed point. A slot has a load, push, separation and added mass.
@group(0) @binding(9) var<storage, read_write> sums: array<atomic<i32>>;
const SUM_WORDS = 16u;
const LOAD = 0u;
const PUSH = 1u;
const SEPARATION = 4u;
const ADDED_MASS = 7u;
const UNITS_A_MARGIN = 4096.0f;

fn pair(slots: vec2u, own: Sphere, other: Sphere, reach: f32) -> Contact {
    let start = own.position - other.position;
    return sphere_contact(start, start + (own.displacement - other.displacement), reach, slots);
}

fn respond(slot: u32, radius: f32, sum: Response) {
    if progress[slot].inverse_mass > 0.0 {
        progress[slot].displacement += sum.push;
        if dot(sum.separation, sum.separation) > 0.0 {
            let mover = Mover(integrator_of(slot), job.is_first_substep != 0u, job.substep, radius, true);
            store_particle(slot, separate(mover, load_particle(slot), sum.separation));
        }
    }
}

fn add_to(slot: u32, number: u32, value: f32) {
    let words = to_fixed_point(value * (UNITS_A_MARGIN / job.margin));
    if words.x != 0 {
        atomicAdd(&sums[slot * SUM_WORDS + 2u * number], words.x);
    }
    if words.y != 0 {
        atomicAdd(&sums[slot * SUM_WORDS + 2u * number + 1u], words.y);
    }
}

fn add_response(slot: u32, response: Response, share: f32) {
    for (var axis = 0u; axis < 3u; axis++) {
        add_to(slot, PUSH + axis, response.push[axis] * share);
        add_to(slot, SEPARATION + axis, response.separation[axis] * share);
    }
}

fn sum_of(slot: u32, number: u32) -> f32 {
    let word = slot * SUM_WORDS + 2u * number;
    return from_fixed_point(vec2(atomicLoad(&sums[word]), atomicLoad(&sums[word + 1u]))) * (job.margin / UNITS_A_MARGIN);
}

fn vector_sum_of(slot: u32, first: u32) -> vec3f {
    return vec3(sum_of(slot, first), sum_of(slot, first + 1u), sum_of(slot, first + 2u));
}

struct Penetration {
    slots: vec4u,
    arms: mat3x3f,
    found: PrimitiveContact,
}

fn penetration(slot: u32, primitive: u32) -> Penetration {
    let slots = vec4(slot, corners_of(primitive));
    let x = heads[slots.y].xyz;
    let d = progress[slots.y].displacement;
    let arms = mat3x3(heads[slots.z].xyz - x, heads[slots.w].xyz - x, heads[slot].xyz - x);
    let shifts = mat3x3(progress[slots.z].displacement - d, progress[slots.w].displacement - d, progress[slot].displacement - d);
    let radius = ball_reach(material_of(slot).radius, select(0.0, wetness_at(slot, slots.y), HAS_LIQUID));
    return Penetration(slots, arms, primitive_contact(arms, shifts, radius + material_of(slots.y).radius));
}

fn add_loads(pressed: Penetration) {
    // Add at least one fine part, so that `apply_corrections` finds every slot that has a sum.
    let loads = abs(levers(pressed.found.spot)) * pressed.found.contact.overlap + job.margin / (UNITS_A_MARGIN * PARTS_A_UNIT);
    for (var which = 0u; which < 4u; which++) {
        add_to(pressed.slots[which], LOAD, loads[which]);
    }
}

fn inverse_masses_of(at: vec4u) -> vec4f {
    return vec4(progress[at.x].inverse_mass, progress[at.y].inverse_mass, progress[at.z].inverse_mass, progress[at.w].inverse_mass);
}

fn loads_of(at: vec4u) -> vec4f {
    return vec4(sum_of(at.x, LOAD), sum_of(at.y, LOAD), sum_of(at.z, LOAD), sum_of(at.w, LOAD));
}

// Adds a penetration's correction to the sums of its four slots, and returns the contact's new memory.
fn add_correction(pressed: Penetration, memory: Memory, w: vec4f, loads: vec4f) -> Memory {
    let at = pressed.slots;
    let friction = material_of(at.x).friction_root * material_of(at.y).friction_root * (1.0 - wetness_at(at.x, at.y));
    let resolved = resolve_overlap(pressed.found.contact, HAS_CONTACT_FRICTION, friction, WHOLE_OVERLAP, memory);
    let arms = levers(pressed.found.spot);
    let shares = arms * w * impulse_per_metre(pressed.found.contact.overlap, arms, w, loads);
    for (var which = 0u; which < 4u; which++) {
        add_response(at[which], resolved.response, shares[which]);
    }
    return resolved.memory;
}

// Sums each slot's load. It also stores each overlap, so that `solve_penetration` can skip entries that have none.
@compute @workgroup_size(PARTICLE_GROUP)
fn sum_overlaps(@builtin(global_invocation_id) id: vec3u) {
    let slot = job.first + id.x;
    for (var nth = 0u; id.x < job.count && nth < job.room && marks[entry_of(slot, nth)] != 0u; nth++) {
        let pressed = penetration(slot, ~marks[entry_of(slot, nth)]);
        let overlap = pressed.found.contact.overlap;
        let second = entry_of(slot, 2u * nth + 1u);
        let before = memories[second].compression;
        memories[second].compression = overlap;
        if overlap > 0.0 {
            memories[second].anchor.z = unloaded(memories[second].anchor.z, before, overlap);
            add_loads(pressed);
        } else {
            memories[entry_of(slot, 2u * nth)].compression = APART;
        }
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn solve_penetration(@builtin(global_invocation_id) id: vec3u) {
    let slot = job.first + id.x;
    for (var nth = 0u; id.x < job.count && nth < job.room && marks[entry_of(slot, nth)] != 0u; nth++) {
        let second = memories[entry_of(slot, 2u * nth + 1u)];
        if !(second.compression > 0.0) {
            continue;
        }
        let pressed = penetration(slot, ~marks[entry_of(slot, nth)]);
        let contact = pressed.found.contact;
        var memory = memories[entry_of(slot, 2u * nth)];
        memory.anchor += contact.start - from_spot(pressed.arms, second.anchor.xy);
        let at = pressed.slots;
        let w = inverse_masses_of(at);
        let loads = loads_of(at);
        memories[entry_of(slot, 2u * nth)] = add_correction(pressed, memory, w, loads);

        let reach = contact.earlier + length(contact.start);
        let so_far = select(0.0, second.anchor.z, touches(memory));
        var share = 0.0;
        if at.x < world.particle_slots && at.y >= world.particle_slots {
            share = mass_share(so_far, contact.overlap, reach, loads.x, w.x, max(max(w.y, w.z), w.w), kinds[points[at.y].body].most_added_mass);
        } else if at.x >= world.particle_slots && at.y < world.particle_slots {
            share = mass_share(so_far, contact.overlap, reach, loads.y, w.y, w.x, kinds[points[at.x].body].most_added_mass);
        }
        memories[entry_of(slot, 2u * nth + 1u)].anchor = vec3(pressed.found.spot, share);
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn sum_spilled_overlaps(@builtin(global_invocation_id) id: vec3u) {
    if !start_spill_query(id.x) {
        return;
    }
    for (var slot = next_spilled(); slot != ABSENT; slot = next_spilled()) {
        let pressed = penetration(slot, query.primitive);
        if pressed.found.contact.overlap > 0.0 {
            add_loads(pressed);
        }
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn solve_spilled(@builtin(global_invocation_id) id: vec3u) {
    if !start_spill_query(id.x) {
        return;
    }
    for (var slot = next_spilled(); slot != ABSENT; slot = next_spilled()) {
        let pressed = penetration(slot, query.primitive);
        if pressed.found.contact.overlap > 0.0 {
            add_correction(pressed, Memory(vec3(0.0), APART), inverse_masses_of(pressed.slots), loads_of(pressed.slots));
        }
    }
}

fn clear_sums(slot: u32) {
    for (var word = 0u; word < SUM_WORDS; word++) {
        atomicStore(&sums[slot * SUM_WORDS + word], 0);
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn apply_corrections(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot < world.body_slots && sum_of(slot, LOAD) > 0.0 {
        progress[slot].inverse_mass = weights[slot].inverse_mass;
        respond(slot, material_of(slot).radius, Response(vector_sum_of(slot, PUSH), vector_sum_of(slot, SEPARATION)));
        clear_sums(slot);
    }
}

struct MassTransfer {
    donor: u32,
    receiver: u32,
    share: f32,
}

// The mass transfer at corner `which` of a slot's `nth` primitive. Most have a share of zero.
fn mass_transfer_of(slot: u32, nth: u32, which: u32) -> MassTransfer {
    let kept = memories[entry_of(slot, 2u * nth + 1u)].anchor;
    let corner = corners[3u * ~marks[entry_of(slot, nth)] + which];
    let share = -levers(kept.xy)[which + 1u] * kept.z;
    return MassTransfer(select(slot, corner, corner < world.particle_slots), select(corner, slot, corner < world.particle_slots), share);
}

fn shares_mass(slot: u32, nth: u32) -> bool {
    return touches(memories[entry_of(slot, 2u * nth)]) && memories[entry_of(slot, 2u * nth + 1u)].anchor.z > 0.0;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn scale_masses(@builtin(global_invocation_id) id: vec3u) {
    let slot = job.first + id.x;
    for (var nth = 0u; id.x < job.count && nth < job.room && marks[entry_of(slot, nth)] != 0u; nth++) {
        for (var which = 0u; which < 3u && shares_mass(slot, nth); which++) {
            let each = mass_transfer_of(slot, nth, which);
            // The fixed-point sums are scaled for lengths, so multiply this ratio by the margin.
            add_to(each.receiver, ADDED_MASS, job.margin * each.share * weights[each.receiver].inverse_mass * weights[each.donor].mass);
        }
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn apply_added_mass(@builtin(global_invocation_id) id: vec3u) {
    if id.x < world.body_slots && sum_of(id.x, ADDED_MASS) > 0.0 {
        progress[id.x].inverse_mass = weights[id.x].inverse_mass / (1.0 + sum_of(id.x, ADDED_MASS) / job.margin);
    }
}

// Gives donors their share of the constraints' corrections. It adds a load to both parties, so that
// `apply_corrections`, which follows, visits them and restores their masses.
@compute @workgroup_size(PARTICLE_GROUP)
fn restore_masses(@builtin(global_invocation_id) id: vec3u) {
    let slot = job.first + id.x;
    for (var nth = 0u; id.x < job.count && nth < job.room && marks[entry_of(slot, nth)] != 0u; nth++) {
        for (var which = 0u; which < 3u && shares_mass(slot, nth); which++) {
            let each = mass_transfer_of(slot, nth, which);
            let correction = progress[each.receiver].displacement - proposals[each.receiver].displacement;
            for (var axis = 0u; axis < 3u; axis++) {
                add_to(each.donor, PUSH + axis, correction[axis] * each.share);
            }
            add_to(each.donor, LOAD, job.margin);
            add_to(each.receiver, LOAD, job.margin);
        }
    }
}
