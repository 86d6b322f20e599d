// Which of two neighbouring splits goes first. The twin of src/physics/tear/kernel.rs.

const COPIES = 4u;
const DETACHED_STRAIN = 1e-20f;

struct ProposedSplit {
    span: vec3f,
    strain: f32,
    slot: u32,
    leaving: u32,
}

fn yields_to(own: ProposedSplit, other: ProposedSplit, span: vec3f) -> bool {
    let is_ahead = own.strain < other.strain || (own.strain == other.strain && other.slot < own.slot);
    let aligned = dot(own.span, span);
    return other.leaving != 0u && is_ahead && 0.15 * dot(own.span, own.span) * dot(span, span) < aligned * aligned;
}
