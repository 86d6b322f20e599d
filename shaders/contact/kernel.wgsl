// The twin of src/physics/contact/kernel.rs. It resolves the overlap and the friction of one contact.

const APART = 1e30f;
const WHOLE_OVERLAP = 1e20f;
const OVERLAP_TOLERANCE = 0.002f;
const STICKING = 0.3f;
const COINCIDENT = 0.05f;

struct ContactMaterial {
    radius: f32,
    friction_root: f32,
    wetness: f32,
    viscosity: f32,
    cohesion: f32,
}

struct Contact {
    start: vec3f,
    span: vec3f,
    normal: vec3f,
    earlier: f32,
    overlap: f32,
}

struct Memory {
    anchor: vec3f,
    compression: f32,
}

struct Response {
    push: vec3f,
    separation: vec3f,
}

struct Resolved {
    response: Response,
    memory: Memory,
}

fn touches(memory: Memory) -> bool {
    return memory.compression < APART / 2.0;
}

fn with_response(sum: Response, other: Response, share: f32) -> Response {
    return Response(sum.push + other.push * share, sum.separation + other.separation * share);
}

fn parting(own: u32, other: u32) -> vec3f {
    return in_cube(own, 0u) - in_cube(other, 0u);
}

fn sphere_contact(start: vec3f, span: vec3f, reach: f32, slots: vec2u) -> Contact {
    let apart = length(span);
    var normal = span / apart;
    if apart < reach * COINCIDENT {
        let way = span + parting(slots.x, slots.y) * (reach * COINCIDENT);
        normal = way * div_or_zero(1.0, length(way));
    }
    return Contact(start, span, normal, reach - length(start), reach - apart);
}

fn resolve_overlap(contact: Contact, has_friction: bool, friction: f32, tolerance: f32, memory: Memory) -> Resolved {
    let so_far = select(0.0, memory.compression, touches(memory));
    let compression = max(so_far + (contact.overlap - contact.earlier), 0.0);
    let slack = max(min(contact.earlier - compression, contact.overlap), 0.0);
    var push = contact.normal * (contact.overlap - slack);
    var anchor = vec3(0.0);
    if has_friction {
        let moved = contact.span - select(contact.start, memory.anchor, touches(memory));
        let slip = moved - contact.normal * dot(contact.normal, moved);
        let held = slip * min(div_or_zero(friction * (contact.overlap - slack), length(slip) * STICKING), 1.0);
        push -= held * STICKING;
        anchor = contact.span - held;
    }
    return Resolved(Response(push, contact.normal * slack), Memory(anchor, select(contact.earlier + tolerance, compression, slack > 0.0)));
}

fn split(contacts: f32) -> f32 {
    return max(contacts * 0.5, 1.0);
}
