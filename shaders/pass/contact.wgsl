// The twin of src/backend/reference/contact.rs.

override GRIPS: bool;
override HAS_LIQUID: bool;

// Many particles press on one vertex, so its sums are taken in integers, whose order does not matter. Each number is two
// words: whole units, and fine parts of one. A slot has its load, its push, its shove and its ballast.
@group(0) @binding(9) var<storage, read_write> sums: array<atomic<i32>>;
const SUM_WORDS = 16u;
const LOAD = 0u;
const PUSH = 1u;
const SHOVE = 4u;
const BALLAST = 7u;
const UNITS_A_MARGIN = 4096.0f;
const PARTS_A_UNIT = 32768.0f;

// By slot, for liquid.
@group(0) @binding(10) var<storage, read_write> compressions: array<f32>;

fn pair(slots: vec2u, own: Sphere, other: Sphere, reach: f32) -> Contact {
    let start = own.position - other.position;
    return sphere_contact(start, start + (own.displacement - other.displacement), reach, slots);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn find_pressures(@builtin(global_invocation_id) id: vec3u) {
    let slot = job.first + id.x;
    if id.x >= job.count || matter_of(slot).wetness == 0.0 {
        return;
    }
    let own = spheres[slot];
    let matter = matter_of(slot);
    var density = Density(1.0, vec3(0.0), 0.0, 0.0);
    for (var nth = 0u; nth < job.room; nth++) {
        let other = ~marks[entry_of(slot, nth)];
        if other == ABSENT {
            break;
        }
        let radius = matter_of(other).radius;
        density = with_neighbour(density, pair(vec2(slot, other), own, spheres[other], matter.radius + radius), matter.radius, radius);
    }
    density = walled(job.substep, density, own.position, own.displacement, matter.radius);
    let pressed = pressure_of(world, density, matter.radius, compressions[slot]);
    points[slot].pressure = pressed.pressure;
    compressions[slot] = select(0.0, pressed.compression, points[slot].bucket != ABSENT);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn meet_pairs(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count {
        return;
    }
    let slot = job.first + id.x;
    let own = spheres[slot];
    let matter = matter_of(slot);
    let pressure = points[slot].pressure;
    var sum = Response();
    if HAS_LIQUID && matter.wetness > 0.0 {
        sum = off_walls(walled(job.substep, Density(), own.position, own.displacement, matter.radius), pressure);
    }
    var contacts = 0.0;
    for (var nth = 0u; nth < job.room; nth++) {
        let entry = entry_of(slot, nth);
        let other = ~marks[entry];
        if other == ABSENT {
            break;
        }
        let sphere = spheres[other];
        let theirs = matter_of(other);
        let contact = pair(vec2(slot, other), own, sphere, matter.radius + theirs.radius);
        if HAS_LIQUID && matter.wetness + theirs.wetness > 0.0 {
            let pressures = mat2x2(pressure, points[other].pressure);
            let response = flow(world, contact, own.displacement - sphere.displacement, matter, theirs, pressures);
            sum = with_response(sum, response, div_or_zero(2.0 * own.w, own.w + sphere.w));
        }
        if job.depth > 0u && matter.wetness * theirs.wetness < 1.0 {
            if contact.overlap > 0.0 {
                let tolerance = (matter.radius + theirs.radius) * OVERLAP_TOLERANCE;
                let resisted = resist(contact, GRIPS, matter.grip * theirs.grip, tolerance, memories[entry]);
                sum = with_response(sum, resisted.response, div_or_zero(own.w, own.w * own.split + sphere.w * sphere.split));
                memories[entry] = resisted.memory;
                contacts += 1.0;
            } else {
                memories[entry].compression = APART;
            }
        }
    }
    points[slot].contacts = contacts;
    respond(slot, sum);
}

fn respond(slot: u32, sum: Response) {
    if progress[slot].inverse_mass > 0.0 {
        progress[slot].displacement += sum.push;
        if dot(sum.shove, sum.shove) > 0.0 {
            let mover = Mover(integrator_of(slot), job.opening != 0u, job.substep, matter_of(slot).radius, true);
            store_particle(slot, shove(mover, load_particle(slot), sum.shove));
        }
    }
}

fn add_to(slot: u32, number: u32, value: f32) {
    let units = value * (UNITS_A_MARGIN / job.margin);
    let words = vec2i(vec2(round(units), round((units - round(units)) * PARTS_A_UNIT)));
    if words.x != 0 {
        atomicAdd(&sums[slot * SUM_WORDS + 2u * number], words.x);
    }
    if words.y != 0 {
        atomicAdd(&sums[slot * SUM_WORDS + 2u * number + 1u], words.y);
    }
}

fn sum_of(slot: u32, number: u32) -> f32 {
    let word = slot * SUM_WORDS + 2u * number;
    return (f32(atomicLoad(&sums[word])) + f32(atomicLoad(&sums[word + 1u])) / PARTS_A_UNIT) * (job.margin / UNITS_A_MARGIN);
}

fn vector_sum_of(slot: u32, first: u32) -> vec3f {
    return vec3(sum_of(slot, first), sum_of(slot, first + 1u), sum_of(slot, first + 2u));
}

struct Press {
    slots: vec4u,
    arms: mat3x3f,
    found: FacetContact,
}

fn press(slot: u32, facet: u32) -> Press {
    let slots = vec4(slot, corners_of(facet));
    let x = heads[slots.y].xyz;
    let d = progress[slots.y].displacement;
    let arms = mat3x3(heads[slots.z].xyz - x, heads[slots.w].xyz - x, heads[slot].xyz - x);
    let shifts = mat3x3(progress[slots.z].displacement - d, progress[slots.w].displacement - d, progress[slot].displacement - d);
    return Press(slots, arms, facet_contact(arms, shifts, matter_of(slot).radius + matter_of(slots.y).radius));
}

// Each overlap is left beside the spot and the loan, so that `bear` can pass over those that have none.
@compute @workgroup_size(PARTICLE_GROUP)
fn load_facets(@builtin(global_invocation_id) id: vec3u) {
    let slot = job.first + id.x;
    for (var nth = 0u; id.x < job.count && nth < job.room && marks[entry_of(slot, nth)] != 0u; nth++) {
        let pressed = press(slot, ~marks[entry_of(slot, nth)]);
        let overlap = pressed.found.contact.overlap;
        let second = entry_of(slot, 2u * nth + 1u);
        let before = memories[second].compression;
        memories[second].compression = overlap;
        if overlap > 0.0 {
            memories[second].anchor.z = unloaded(memories[second].anchor.z, before, overlap);
            // One part at least, so that `give_way` finds every slot that has a sum.
            let loads = abs(levers(pressed.found.spot)) * overlap + job.margin / (UNITS_A_MARGIN * PARTS_A_UNIT);
            for (var which = 0u; which < 4u; which++) {
                add_to(pressed.slots[which], LOAD, loads[which]);
            }
        } else {
            memories[entry_of(slot, 2u * nth)].compression = APART;
        }
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn bear(@builtin(global_invocation_id) id: vec3u) {
    let slot = job.first + id.x;
    for (var nth = 0u; id.x < job.count && nth < job.room && marks[entry_of(slot, nth)] != 0u; nth++) {
        let second = memories[entry_of(slot, 2u * nth + 1u)];
        if !(second.compression > 0.0) {
            continue;
        }
        let pressed = press(slot, ~marks[entry_of(slot, nth)]);
        let contact = pressed.found.contact;
        var memory = memories[entry_of(slot, 2u * nth)];
        memory.anchor += contact.start - from_spot(pressed.arms, second.anchor.xy);
        let resisted = resist(contact, GRIPS, matter_of(slot).grip * matter_of(pressed.slots.y).grip, WHOLE_OVERLAP, memory);
        memories[entry_of(slot, 2u * nth)] = resisted.memory;

        let at = pressed.slots;
        let w = vec4(progress[at.x].inverse_mass, progress[at.y].inverse_mass, progress[at.z].inverse_mass, progress[at.w].inverse_mass);
        let loads = vec4(sum_of(at.x, LOAD), sum_of(at.y, LOAD), sum_of(at.z, LOAD), sum_of(at.w, LOAD));
        let reach = contact.earlier + length(contact.start);
        let so_far = select(0.0, second.anchor.z, touches(memory));
        var lent = 0.0;
        if at.x < world.particle_slots && at.y >= world.particle_slots {
            lent = loan(so_far, contact.overlap, reach, loads.x, w.x, max(max(w.y, w.z), w.w), kinds[points[at.y].body].most_ballast);
        } else if at.x >= world.particle_slots && at.y < world.particle_slots {
            lent = loan(so_far, contact.overlap, reach, loads.y, w.y, w.x, kinds[points[at.x].body].most_ballast);
        }
        memories[entry_of(slot, 2u * nth + 1u)].anchor = vec3(pressed.found.spot, lent);
        let relaxation = select(1.0, LAYER_RELAXATION, min(at.x, at.y) >= world.particle_slots);
        let shares = levers(pressed.found.spot) * w * firmness(contact.overlap * relaxation, levers(pressed.found.spot), w, loads);
        for (var which = 0u; which < 4u; which++) {
            for (var axis = 0u; axis < 3u; axis++) {
                add_to(at[which], PUSH + axis, resisted.response.push[axis] * shares[which]);
                add_to(at[which], SHOVE + axis, resisted.response.shove[axis] * shares[which]);
            }
        }
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn give_way(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot < world.body_slots && sum_of(slot, LOAD) > 0.0 {
        progress[slot].inverse_mass = weights[slot].inverse_mass;
        respond(slot, Response(vector_sum_of(slot, PUSH), vector_sum_of(slot, SHOVE)));
        for (var word = 0u; word < SUM_WORDS; word++) {
            atomicStore(&sums[slot * SUM_WORDS + word], 0);
        }
    }
}

struct Loan {
    lender: u32,
    borrower: u32,
    share: f32,
}

// Each of a slot's facets has three, most of them of nothing.
fn loan_of(slot: u32, nth: u32, which: u32) -> Loan {
    let kept = memories[entry_of(slot, 2u * nth + 1u)].anchor;
    let corner = corners[3u * ~marks[entry_of(slot, nth)] + which];
    let share = -levers(kept.xy)[which + 1u] * kept.z;
    return Loan(select(slot, corner, corner < world.particle_slots), select(corner, slot, corner < world.particle_slots), share);
}

fn lends(slot: u32, nth: u32) -> bool {
    return touches(memories[entry_of(slot, 2u * nth)]) && memories[entry_of(slot, 2u * nth + 1u)].anchor.z > 0.0;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn lend(@builtin(global_invocation_id) id: vec3u) {
    let slot = job.first + id.x;
    for (var nth = 0u; id.x < job.count && nth < job.room && marks[entry_of(slot, nth)] != 0u; nth++) {
        for (var which = 0u; which < 3u && lends(slot, nth); which++) {
            let each = loan_of(slot, nth, which);
            // The sums are scaled for lengths.
            add_to(each.borrower, BALLAST, job.margin * each.share * weights[each.borrower].inverse_mass * weights[each.lender].mass);
        }
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn take_ballast(@builtin(global_invocation_id) id: vec3u) {
    if id.x < world.body_slots && sum_of(id.x, BALLAST) > 0.0 {
        progress[id.x].inverse_mass = weights[id.x].inverse_mass / (1.0 + sum_of(id.x, BALLAST) / job.margin);
    }
}

// `give_way` follows, and ends the loans of whatever has a load.
@compute @workgroup_size(PARTICLE_GROUP)
fn repay(@builtin(global_invocation_id) id: vec3u) {
    let slot = job.first + id.x;
    for (var nth = 0u; id.x < job.count && nth < job.room && marks[entry_of(slot, nth)] != 0u; nth++) {
        for (var which = 0u; which < 3u && lends(slot, nth); which++) {
            let each = loan_of(slot, nth, which);
            let correction = progress[each.borrower].displacement - proposals[each.borrower].displacement;
            for (var axis = 0u; axis < 3u; axis++) {
                add_to(each.lender, PUSH + axis, correction[axis] * each.share);
            }
            add_to(each.lender, LOAD, job.margin);
            add_to(each.borrower, LOAD, job.margin);
        }
    }
}
