// Draws colliders.

struct SceneryVertex {
    position: vec3f,
    // u and v are a mesh's texture coordinates, or a place on a plane in cells of its grid.
    u: f32,
    normal: vec3f,
    v: f32,
    color: vec3f,
    // Counted from the first collider of the draw call.
    collider: u32,
}

// All that differs between copies of a mesh.
struct Placement {
    world_from_vertex: mat4x4f,
    tint: vec3f,
    first_collider: u32,
}

@group(0) @binding(9) var<storage> vertices: array<SceneryVertex>;
@group(0) @binding(17) var<storage> placement: Placement;

struct SceneryPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec3f,
    @location(3) uv: vec2f,
    @location(4) @interpolate(flat) collider: u32,
}

@vertex
fn scenery_vertex(@builtin(vertex_index) nth: u32) -> SceneryPoint {
    let vertex = vertices[nth];
    let position = (placement.world_from_vertex * vec4(vertex.position, 1.0)).xyz;
    let normal = (placement.world_from_vertex * vec4(vertex.normal, 0.0)).xyz;
    let collider = placement.first_collider + vertex.collider;
    return SceneryPoint(to_clip(position), position, normal, vertex.color * placement.tint, vec2(vertex.u, vertex.v), collider);
}

@fragment
fn solid_fragment(in: SceneryPoint, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let normal = normalize(select(-in.normal, in.normal, front));
    let to_eye = normalize(frame.eye - in.position);
    let sun = sunlight(in.position, normal);
    let gloss = highlight(normal, to_eye, sun, 50.0) * 0.12 + SKY * (0.15 * grazing(normal, to_eye));
    return vec4(to_display(matte(in.color * texel_at(in.uv), normal, sun) + gloss), 1.0);
}

// A plane is infinite, so it fades out with distance from `frame.focus`.
@fragment
fn plane_fragment(in: SceneryPoint) -> @location(0) vec4f {
    let pixels_to_line = abs(fract(in.uv + 0.5) - 0.5) / fwidth(in.uv);
    let crowded = saturate(6.0 * max(fwidth(in.uv.x), fwidth(in.uv.y)));
    let on_line = saturate(1.0 - min(pixels_to_line.x, pixels_to_line.y)) * (1.0 - crowded);
    let offset = in.position - frame.focus;
    let away = length(offset - in.normal * dot(offset, in.normal)) / frame.reach;
    let light = matte(in.color * (1.0 + 0.45 * on_line), in.normal, sunlight(in.position, in.normal));
    return vec4(to_display(light), 1.0 - smoothstep(0.6, PLANE_REACH, away));
}

// The distance at which a plane has faded out, in units of `frame.reach`.
const PLANE_REACH = 3.0f;
