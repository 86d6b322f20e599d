// The twin of src/physics/contact/primitive.rs. It has the maths of a particle against a triangle, a link or a ball.
// The columns of `arms` run from the first corner to the second, to the third and to the particle.

const ON_NEITHER_SIDE = 1e-3f;
const FULL_SHARE_OVERLAP = 0.25f;
const MASS_SHARE_RATE = 0.1f;

struct PrimitiveContact {
    contact: Contact,
    spot: vec2f,
}

fn from_spot(arms: mat3x3f, spot: vec2f) -> vec3f {
    return arms * vec3(-spot, 1.0);
}

fn primitive_contact(arms: mat3x3f, shifts: mat3x3f, reach: f32) -> PrimitiveContact {
    let spot = closest(arms);
    let start = from_spot(arms, spot);
    let shift = from_spot(shifts, spot);
    let apart = length(start);
    let normal = start * div_or_zero(1.0, apart);
    let overlap = select(0.0, reach - apart - dot(normal, shift), apart > reach * ON_NEITHER_SIDE);
    return PrimitiveContact(Contact(start, start + shift, normal, reach - apart, overlap), spot);
}

fn levers(spot: vec2f) -> vec4f {
    return vec4(1.0, spot.x + spot.y - 1.0, -spot);
}

fn impulse_per_metre(overlap: f32, levers: vec4f, w: vec4f, loads: vec4f) -> f32 {
    return div_or_zero(overlap, dot(abs(levers) * w, loads));
}

fn mass_share(so_far: f32, overlap: f32, reach: f32, donors_load: f32, donors_w: f32, receivers_w: f32, most_added_mass: f32) -> f32 {
    let due = min(overlap / max(donors_load, reach * FULL_SHARE_OVERLAP), div_or_zero(donors_w * most_added_mass, receivers_w));
    return so_far + (due - so_far) * MASS_SHARE_RATE;
}

fn unloaded(mass_share: f32, before: f32, now: f32) -> f32 {
    return select(mass_share, mass_share * div_or_zero(now, before), now < before);
}
