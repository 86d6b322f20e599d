// Draws ropes, links, springs and the edges of cloth as ribbons that face the eye, shaded as if they were round.

struct Strand {
    // Two slots. On cloth that can tear: the corner at which an edge starts, and that corner of the triangle beyond it.
    ends: vec2u,
    radius: f32,
    // The radius of a spring's coils, or zero for a straight strand.
    coil: f32,
}

@group(0) @binding(10) var<storage> strands: array<Strand>;

const TURNS = 12.0;

struct StrandPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) sideways: vec3f,
    // Runs from -1 to 1 across the ribbon.
    @location(2) across: f32,
    @location(3) color: vec3f,
    @location(4) @interpolate(flat) ends: vec2u,
    // Runs from 0 at the strand's first end to 1 at its second.
    @location(5) share: f32,
}

fn along_strand(start: vec3f, span: vec3f, coil: f32, share: f32) -> vec3f {
    let axes = facing(unit(span) + vec3(0.0, 0.0, 1e-6));
    let angle = 2.0 * PI * TURNS * share;
    let wound = smoothstep(0.04, 0.1, min(share, 1.0 - share));
    return start + span * share + axes * vec3(cos(angle), sin(angle), 0.0) * (coil * wound);
}

@vertex
fn strand_vertex(@builtin(vertex_index) vertex: u32) -> StrandPoint {
    let piece = vertex / 6u;
    var strand = strands[piece / look.segments];
    if TEARS {
        let ends = vec2(slot_at(strand.ends.x, 0u), slot_at(strand.ends.x, 1u));
        let beyond = vec2(slot_at(strand.ends.y, 1u), slot_at(strand.ends.y, 0u));
        // An edge that still joins two triangles is drawn with no length.
        strand.ends = select(ends, ends.xx, all(ends == beyond));
    }
    // A segment is two triangles. One bit a vertex says whether it is at the far end, and one which side it is on.
    let far = (0x16u >> (vertex % 6u)) & 1u;
    let across = f32((0x34u >> (vertex % 6u)) & 1u) * 2.0 - 1.0;
    let share = f32(piece % look.segments + far) / f32(look.segments);

    let start = blended(strand.ends.x);
    let span = blended(strand.ends.y) - start;
    let middle = along_strand(start, span, strand.coil, share);
    let tangent = along_strand(start, span, strand.coil, share + 0.004) - along_strand(start, span, strand.coil, share - 0.004);
    let side = cross(select(span, tangent, strand.coil > 0.0), frame.eye - middle);
    let sideways = unit(side);
    let position = middle + sideways * (across * max(strand.radius, 0.75 * look.least_pixels * frame.pixel_angle * distance(frame.eye, middle)));
    return StrandPoint(to_clip(position), position, sideways, across, color_of(select(strand.ends.x, strand.ends.y, far == 1u)), strand.ends, share);
}

@fragment
fn strand_fragment(in: StrandPoint) -> @location(0) vec4f {
    let to_eye = normalize(frame.eye - in.position);
    let normal = normalize(in.sideways * in.across + to_eye * sqrt(max(1.0 - in.across * in.across, 0.01)));
    let lit = key_light(in.position, frame.to_light, in.clip.xy);
    return vec4(to_display(shade(0.85 * in.color, normal, to_eye, 0.6, lit)), 1.0);
}
