// What cloth, ropes and particles share: they are drawn straight from the simulation's buffers, between its last two steps.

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
    // For liquid, what a velocity is multiplied by to give a measure of foam.
    foam_per_speed: f32,
    finish: Finish,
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
