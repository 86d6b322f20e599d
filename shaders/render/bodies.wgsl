// Draws cloth and particles straight from the simulation's buffers, interpolated between its last two steps.

struct Look {
    color: vec3f,
    radius: f32,
    // Added to every position, to separate simulations that are shown side by side.
    offset: vec3f,
    blend: f32,
    // Where this run of particles starts: its index in the buffers, and its slot in the body.
    first: u32,
    first_slot: u32,
    // The largest fraction by which a particle is darkened at random.
    speckle: f32,
    // The number of straight segments in each strand.
    segments: u32,
    // The buffers hold every `stride`-th slot of the body.
    stride: u32,
    // Where the body's triangles start in `corners`. Used only for cloth that can tear.
    first_corner: u32,
    // The number of stripes per unit of u and of v.
    stripes: vec2f,
    stripe_color: vec3f,
    // Slots below this take their colour from `paints`: all or none. A flag would be a branch on uniforms alone.
    painted_slots: u32,
    // The smallest radius at which a bead is drawn, in pixels.
    least_pixels: f32,
    // The numbers of the simulation and of the body, which picking reports.
    figure: u32,
    body: u32,
}

@group(0) @binding(3) var<uniform> look: Look;
@group(0) @binding(4) var<uniform> ring: Ring;
@group(0) @binding(5) var<storage> previous: array<vec4f>;
@group(0) @binding(6) var<storage> current: array<vec4f>;
// For each vertex, the other two vertices of each of its triangles. For cloth that can tear, the vertex's own corner in
// each triangle instead.
@group(0) @binding(7) var<storage> fan_starts: array<u32>;
@group(0) @binding(8) var<storage> fans: array<vec2u>;

@group(0) @binding(11) var<storage> wedges: array<RenderVertex>;
@group(0) @binding(12) var<storage> corners: array<u32>;

@group(0) @binding(15) var<storage> triangles: array<u32>;
@group(0) @binding(16) var<storage> paints: array<u32>;

override TEARS: bool;

// A render vertex. A particle has one, or several if it lies on a UV seam or the cloth can tear.
struct RenderVertex {
    uv: vec2f,
    vertex: u32,
    corner: u32,
}

fn slot_at(corner: u32, turn: u32) -> u32 {
    return corners[look.first_corner + corner / 3u * 3u + (corner + turn) % 3u] - look.first;
}

fn slot_of(wedge: RenderVertex) -> u32 {
    if TEARS {
        return slot_at(wedge.corner, 0u);
    }
    return wedge.vertex;
}

fn blended(nth: u32) -> vec3f {
    return mix(previous[look.first + nth].xyz, current[look.first + nth].xyz, look.blend) + look.offset;
}

fn color_of(nth: u32) -> vec3f {
    if nth < look.painted_slots {
        return pow(unpack4x8unorm(paints[look.first + nth]).rgb, vec3(2.2));
    }
    return look.color;
}

struct ClothPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec3f,
}

@vertex
fn cloth_vertex(@builtin(vertex_index) nth: u32) -> ClothPoint {
    let wedge = wedges[nth];
    let slot = slot_of(wedge);
    let position = blended(slot);
    var normal = vec3(0.0);
    for (var fan = fan_starts[wedge.vertex]; fan < fan_starts[wedge.vertex + 1u]; fan++) {
        var others = fans[fan];
        if TEARS {
            others = select(vec2(slot), vec2(slot_at(others.x, 1u), slot_at(others.x, 2u)), slot_at(others.x, 0u) == slot);
        }
        normal += cross(blended(others.x) - position, blended(others.y) - position);
    }
    return ClothPoint(to_clip(position), position, normal * inverseSqrt(max(dot(normal, normal), TINY)), wedge.uv, color_of(slot));
}

// Adds the stripes to a colour. Stripes in u and in v mix where they cross, as in gingham.
fn dye(color: vec3f, uv: vec2f) -> vec3f {
    let along = uv * look.stripes;
    let within = saturate(0.5 + (0.25 - abs(fract(along) - 0.5)) / (fwidth(along) + 1e-6));
    return mix(color, look.stripe_color, (within.x + within.y) / max(sign(look.stripes.x) + sign(look.stripes.y), 1.0));
}

@vertex
fn cloth_shadow_vertex(@builtin(vertex_index) nth: u32) -> @builtin(position) vec4f {
    return to_clip(blended(slot_of(wedges[nth])));
}

@fragment
fn cloth_fragment(in: ClothPoint, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let to_eye = normalize(frame.eye - in.position);
    let normal = normalize(select(-in.normal, in.normal, front) + to_eye * 1e-4);
    let facing = dot(normal, frame.to_light);
    let sun = sunlight(in.position, select(-normal, normal, facing > 0.0));
    // Thin cloth glows where the light is behind it, and its fibres catch the light at the edges of folds.
    let color = dye(in.color * select(texel_at(in.uv), vec3(1.0), look.painted_slots > 0u), in.uv);
    let glow = color * sqrt(color) * SUN * (0.2 * max(-facing, 0.0) * sun);
    let sheen = mix(color, vec3(1.0), 0.35) * (0.3 * grazing(normal, to_eye));
    let light = matte(color * 0.58, normal, sun) + glow + sheen + highlight(normal, to_eye, sun, 14.0) * 0.035;
    return vec4(to_display(light), 1.0);
}

// Draws each triangle's three edges, moved a little towards the eye so that the cloth does not hide them.
@vertex
fn wire_vertex(@builtin(vertex_index) nth: u32) -> @builtin(position) vec4f {
    let position = blended(slot_of(wedges[triangles[nth / 6u * 3u + (nth % 6u + 1u) / 2u % 3u]]));
    return to_clip(mix(position, frame.eye, 0.002));
}

@fragment
fn wire_fragment() -> @location(0) vec4f {
    return vec4(0.05, 0.05, 0.08, 0.55);
}

struct SphereImpostor {
    @builtin(position) clip: vec4f,
    // The position in the particle's disc, in radii.
    @location(0) disc: vec2f,
    @location(1) @interpolate(flat) centre: vec3f,
    // The drawn radius, in metres and in pixels.
    @location(2) @interpolate(flat) size: vec2f,
    @location(3) @interpolate(flat) color: vec3f,
    @location(4) @interpolate(flat) nth: u32,
}

// A basis whose columns are right, up and `direction`.
fn facing(direction: vec3f) -> mat3x3f {
    let right = normalize(cross(vec3(1e-4, 1.0, 0.0), direction));
    return mat3x3(right, cross(direction, right), direction);
}

fn facing_eye(centre: vec3f) -> mat3x3f {
    return facing(normalize(frame.eye - centre));
}

fn rank_of(nth: u32) -> u32 {
    return rank_in(ring, look.first_slot + nth * look.stride);
}

// A particle emitted in the last step is not interpolated: its slot's previous position is a dead particle's.
fn particle_centre(nth: u32) -> vec3f {
    return select(blended(nth), current[look.first + nth].xyz + look.offset, rank_of(nth) >= ring.born_earlier);
}

fn speckled(nth: u32) -> vec3f {
    return color_of(nth) * (1.0 - look.speckle * f32((nth * 2654435769u) >> 24u) / 255.0);
}

struct Speck {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec3f,
}

@vertex
fn point_vertex(@builtin(vertex_index) nth: u32) -> Speck {
    let centre = particle_centre(nth);
    let light = matte(speckled(nth), frame.to_light, 0.6 * sunlight(centre, frame.to_light));
    return Speck(select(to_clip(centre), vec4(2.0, 2.0, 2.0, 1.0), rank_of(nth) >= ring.live), to_display(light));
}

@fragment
fn point_fragment(in: Speck) -> @location(0) vec4f {
    return vec4(in.color, 1.0);
}

@vertex
fn bead_vertex(@builtin(vertex_index) vertex: u32) -> SphereImpostor {
    return bead_corner(vertex, 1.0);
}

// A corner of the one triangle that encloses a particle's disc. The disc's radius is `scale` times the particle's.
fn bead_corner(vertex: u32, scale: f32) -> SphereImpostor {
    let nth = vertex / 3u;
    if rank_of(nth) >= ring.live {
        return SphereImpostor();
    }
    let centre = particle_centre(nth);
    let pixel = frame.pixel_angle * distance(frame.eye, centre);
    let radius = max(look.radius * scale, look.least_pixels * pixel);
    let corner = vertex % 3u;
    let disc = select(vec2(select(-1.7321, 1.7321, corner == 1u), -1.0), vec2(0.0, 2.0), corner == 2u);
    let position = centre + facing_eye(centre) * vec3(disc * radius, 0.0);
    return SphereImpostor(to_clip(position), disc, centre, vec2(radius, radius / max(pixel, TINY)), speckled(nth), nth);
}

// The height of the sphere above this point of its disc, in radii. Discards fragments outside the disc.
fn splat_height(in: SphereImpostor) -> f32 {
    let square = dot(in.disc, in.disc);
    if square > 1.0 {
        discard;
    }
    return sqrt(1.0 - square);
}

struct BeadPixel {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn bead_fragment(in: SphereImpostor) -> BeadPixel {
    let basis = facing_eye(in.centre);
    let normal = basis * vec3(in.disc, splat_height(in));
    let position = in.centre + normal * in.size.x;
    let sun = sunlight(in.centre + frame.to_light * in.size.x, frame.to_light);
    let light = matte(in.color, normal, sun) + in.color * 0.1 + highlight(normal, basis[2], sun, 40.0) * 0.3;
    let coverage = saturate((1.0 - length(in.disc)) * in.size.y + 0.5);
    return BeadPixel(vec4(to_display(light), coverage), depth_at(position));
}

@fragment
fn bead_shadow_fragment(in: SphereImpostor) {
    if dot(in.disc, in.disc) > 1.0 {
        discard;
    }
}
