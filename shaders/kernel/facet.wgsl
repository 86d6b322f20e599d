// The twin of src/kernel/facet.rs. The columns of `arms` are the three arms.

const ON_NEITHER_SIDE = 1e-3f;
const FULL_LOAN = 0.25f;
const LOAN_EASING = 0.1f;
const LAYER_RELAXATION = 0.65f;

struct FacetContact {
    contact: Contact,
    spot: vec2f,
}

fn closest(arms: mat3x3f) -> vec2f {
    let bb = dot(arms[0], arms[0]);
    let cc = dot(arms[1], arms[1]);
    let bc = dot(arms[0], arms[1]);
    let pb = dot(arms[2], arms[0]);
    let pc = dot(arms[2], arms[1]);
    let normal = cross(arms[0], arms[1]);
    let area = dot(normal, normal);
    let u = dot(cross(arms[2], arms[1]), normal);
    let v = dot(cross(arms[0], arms[2]), normal);
    let w = area - u - v;

    if !(area > bb * cc * 1e-6) || (v <= 0.0 && max(bb - pb, w) > 0.0 && max(pb, u) > 0.0) {
        return vec2(saturate(div_or_zero(pb, bb)), 0.0);
    } else if u <= 0.0 && max(cc - pc, w) > 0.0 {
        return vec2(0.0, saturate(div_or_zero(pc, cc)));
    } else if w <= 0.0 {
        let across = saturate(div_or_zero((pc - pb) + (bb - bc), (bb - bc) + (cc - bc)));
        return vec2(1.0 - across, across);
    }
    return vec2(u, v) * div_or_zero(1.0, area);
}

fn from_spot(arms: mat3x3f, spot: vec2f) -> vec3f {
    return arms * vec3(-spot, 1.0);
}

fn facet_contact(arms: mat3x3f, shifts: mat3x3f, reach: f32) -> FacetContact {
    let spot = closest(arms);
    let start = from_spot(arms, spot);
    let shift = from_spot(shifts, spot);
    let apart = length(start);
    let normal = start * div_or_zero(1.0, apart);
    let overlap = select(0.0, reach - apart - dot(normal, shift), apart > reach * ON_NEITHER_SIDE);
    return FacetContact(Contact(start, start + shift, normal, reach - apart, overlap), spot);
}

fn levers(spot: vec2f) -> vec4f {
    return vec4(1.0, spot.x + spot.y - 1.0, -spot);
}

fn firmness(overlap: f32, levers: vec4f, w: vec4f, loads: vec4f) -> f32 {
    return div_or_zero(overlap, dot(abs(levers) * w, loads));
}

fn loan(so_far: f32, overlap: f32, reach: f32, lenders_load: f32, lenders_w: f32, borrowers_w: f32, most_ballast: f32) -> f32 {
    let due = min(overlap / max(lenders_load, reach * FULL_LOAN), div_or_zero(lenders_w * most_ballast, borrowers_w));
    return so_far + (due - so_far) * LOAN_EASING;
}

fn unloaded(lent: f32, before: f32, now: f32) -> f32 {
    return select(lent, lent * div_or_zero(now, before), now < before);
}
