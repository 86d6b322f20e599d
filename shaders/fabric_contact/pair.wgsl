// What is done with each pair and each crossing that the search finds. It follows
// src/physics/fabric_contact/contacts.rs.

const LEAST_LEVER = 0.3f;

override TASK: u32;
const FIND_TANGLES = 0u;
const ADD_LOADS = 1u;
const ADD_CORRECTIONS = 2u;
const FIND_UNSAFE = 3u;
// As FIND_UNSAFE, but round elements that zones have moved, for which the forecast no longer holds.
const FIND_UNSAFE_AGAIN = 4u;

// Whether the invocation has found anything for the next dispatches to do.
var<private> needs_more: bool;

// A push on the five particles of a crossing, or on the four of a pair, which has no fifth lever.
struct FabricContact {
    slots: array<u32, 5>,
    levers: array<f32, 5>,
    push: Push,
}

fn arms_of(a: vec3f, b: vec3f, c: vec3f, d: vec3f) -> mat3x3f {
    return mat3x3(b - a, c - a, d - a);
}

fn starts_of(slots: vec4u) -> mat3x3f {
    return arms_of(tracks[slots.x].start, tracks[slots.y].start, tracks[slots.z].start, tracks[slots.w].start);
}

fn ends_of(slots: vec4u) -> mat3x3f {
    return arms_of(tracks[slots.x].end, tracks[slots.y].end, tracks[slots.z].end, tracks[slots.w].end);
}

// False for a pair that this round has nothing to do with.
fn is_close(are_edges: bool, slots: vec4u, reach: f32) -> bool {
    let ends = ends_of(slots);
    let near = proximity(are_edges, ends);
    let wanted = select(reach * select(FIRM_REACH, 1.0, job.relaxation > 0.0), 0.0, TASK >= FIND_UNSAFE);
    return dot(near.normal, span(ends, near.levers)) < wanted || !(clearance(are_edges, starts_of(slots), ends, near.normal, reach) > 0.0);
}

// Merges an unsafe pair into a zone, or returns the push that a pair asks for, as the task is.
fn test_pair(are_edges: bool, slots: vec4u, reach: f32) -> FabricContact {
    let w = vec4(tracks[slots.x].w, tracks[slots.y].w, tracks[slots.z].w, tracks[slots.w].w);
    let starts = starts_of(slots);
    let ends = ends_of(slots);
    if !any(w > vec4(0.0)) {
        return FabricContact();
    }
    var near = proximity(are_edges, ends);
    var is_unsafe = false;
    if !(clearance(are_edges, starts, ends, near.normal, reach) > 0.0) {
        let touch = first_touch(are_edges, starts, ends, reach);
        if touch.is_unsafe {
            near = touch.near;
            is_unsafe = true;
        }
    }
    needs_more |= is_unsafe && TASK != ADD_CORRECTIONS;
    if TASK >= FIND_UNSAFE {
        if is_unsafe {
            merge(slots);
        }
        return FabricContact();
    }
    let friction = select(vertices[slots.x].friction_root * vertices[slots.w].friction_root, 0.0, slots.x < world.particle_slots);
    let earlier = mat4x3(tracks[slots.x].earlier, tracks[slots.y].earlier, tracks[slots.z].earlier, tracks[slots.w].earlier);
    let asked = push(Round(job.relaxation, PARTING_SPEED * world.h), starts, ends, near, earlier * near.levers, reach, friction);
    return FabricContact(array(slots.x, slots.y, slots.z, slots.w, 0u), array(near.levers.x, near.levers.y, near.levers.z, near.levers.w, 0.0), asked);
}

// Marks edge `nth` of `own` and the triangle `face` as tangled if they cross, or returns the push that parts them.
fn test_crossing(own: Element, nth: u32, face: vec3u) -> FabricContact {
    let edge = edge_of(own.slots, nth);
    let start = tracks[edge.x].start;
    let end = tracks[edge.y].start;
    let corners = mat3x3(tracks[face.x].start, tracks[face.y].start, tracks[face.z].start);
    let found = crossing_levers(start, end, corners, vertices[edge.x].radius + vertices[face.z].radius);
    var slots = array(edge.x, edge.y, face.x, face.y, face.z);
    if !found.crosses || TASK >= FIND_UNSAFE {
        return FabricContact();
    } else if TASK == FIND_TANGLES {
        for (var which = 0u; which < 5u; which++) {
            atomicStore(&sums[word_of(slots[which], IS_TANGLED)], 1u);
        }
        return FabricContact();
    }
    let layers = vec2(vertices[edge.x].layer, vertices[face.x].layer);
    let wings = mat2x3(tracks[own.slots[(nth + 2u) % 3u]].start, tracks[own.wings[nth]].start);
    let way = select(sorting(corners, layers), shortening(start, end, corners, wings), abs(layers.x) == abs(layers.y));
    let shift = mat2x3(displacement_of(edge.x), displacement_of(edge.y)) * found.edge
        + mat3x3(displacement_of(face.x), displacement_of(face.y), displacement_of(face.z)) * found.face;
    let asked = untangling_push(way, shift, job.untangling_speed * world.h);
    return FabricContact(slots, array(found.edge.x, found.edge.y, found.face.x, found.face.y, found.face.z), asked);
}

fn edge_of(slots: vec3u, nth: u32) -> vec2u {
    return vec2(slots[nth], slots[(nth + 1u) % 3u]);
}

// Adds a contact to its particles' loads, or, once those are whole, to their corrections.
fn share_out(contact: FabricContact) {
    var slots = contact.slots;
    var levers = contact.levers;
    let asked = contact.push;
    var loaded = 0.0;
    var alone = 0.0;
    for (var nth = 0u; nth < 5u; nth++) {
        let own_load = abs(levers[nth]) * asked.overlap;
        if TASK == ADD_CORRECTIONS {
            alone += abs(levers[nth]) * tracks[slots[nth]].w;
            loaded += abs(levers[nth]) * tracks[slots[nth]].w * max(sum_of(slots[nth], LOAD), own_load);
        } else if own_load > 0.0 {
            // Add at least one fine part, so that every slot with a correction has a load.
            add_to(slots[nth], LOAD, max(own_load, job.unit / PARTS_A_UNIT));
        }
    }
    if TASK == ADD_LOADS {
        needs_more = true;
        return;
    }
    let impulse = asked.correction * div_or_zero(asked.overlap, max(loaded, alone * asked.overlap * LEAST_LEVER));
    for (var nth = 0u; nth < 5u; nth++) {
        if sum_of(slots[nth], LOAD) > 0.0 {
            add_correction(slots[nth], impulse * (levers[nth] * tracks[slots[nth]].w));
        }
    }
}
