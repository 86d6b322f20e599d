// The twin of src/physics/fabric_contact/kernel.rs. It has a pair's reach, and its push and friction.

const FIRM_REACH = 0.7f;
const PARTING_SPEED = 4.0f;
const MOST_CREEP = 0.125f;
const REACH_AT_REST = 0.5f;
const CREASE_REACH = 0.25f;
const CREASE_WIDTHS = 2.1f;

struct Push {
    overlap: f32,
    correction: vec3f,
}

struct Round {
    relaxation: f32,
    parting: f32,
}

fn reach(thickness: f32, rest_distance: f32, width: f32, least: f32) -> f32 {
    let crease = width * min(2.0 - div_or_zero(rest_distance, width * CREASE_WIDTHS), 1.0) * CREASE_REACH;
    return min(max(rest_distance * REACH_AT_REST, least), max(thickness, crease));
}

fn push(this_round: Round, starts: mat3x3f, ends: mat3x3f, near: Proximity, earlier: vec3f, reach: f32, friction: f32) -> Push {
    let shift = span(ends - starts, near.levers);
    let gap = dot(near.normal, span(ends, near.levers));
    let closing = -dot(near.normal, shift);
    let wanted = max((reach - gap) * this_round.relaxation, reach * FIRM_REACH - gap);
    let overlap = select(0.0, min(wanted, closing + this_round.parting), dot(near.normal, near.normal) > 0.0);
    let creep = earlier - near.normal * dot(near.normal, earlier);
    let slip = shift + near.normal * closing + creep * max(1.0 - length(creep) / (this_round.parting * MOST_CREEP), 0.0);
    let held = min(div_or_zero(friction * overlap, length(slip)), 1.0);
    return Push(overlap, near.normal * overlap - slip * held);
}
