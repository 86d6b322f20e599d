// Draws colliders.

struct SceneryVertex {
    position: vec3f,
    // u and v are a mesh's texture coordinates, or a place on a plane or a container in cells of its grid.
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
    let lit = key_light(in.position, normal, in.clip.xy);
    return vec4(to_display(shade(0.85 * in.color * texel_at(in.uv), normal, to_eye, 0.5, lit)), 1.0);
}

// 1 on the lines of a grid, which fade where they would crowd.
fn on_line(uv: vec2f) -> f32 {
    let pixels_to_line = abs(fract(uv + 0.5) - 0.5) / (fwidth(uv) + 1e-6);
    let crowded = saturate(6.0 * max(fwidth(uv.x), fwidth(uv.y)));
    return saturate(1.0 - min(pixels_to_line.x, pixels_to_line.y)) * (1.0 - crowded);
}

@fragment
fn tiled_fragment(in: SceneryPoint) -> @location(0) vec4f {
    let is_dark = fract(0.5 * (floor(in.uv.x) + floor(in.uv.y))) > 0.25;
    let color = in.color * select(0.72, 0.66, is_dark) * (1.0 - 0.4 * on_line(in.uv));
    let normal = normalize(in.normal);
    let lit = key_light(in.position, normal, in.clip.xy);
    return vec4(to_display(shade(color, normal, normalize(frame.eye - in.position), 0.5, lit)), 1.0);
}

// A plane is infinite, so it fades out with distance from `frame.focus`.
@fragment
fn plane_fragment(in: SceneryPoint) -> @location(0) vec4f {
    let offset = in.position - frame.focus;
    let away = length(offset - in.normal * dot(offset, in.normal)) / frame.reach;
    let light = matte(in.color * (1.0 - 0.14 * on_line(in.uv)), in.normal, key_light(in.position, in.normal, in.clip.xy));
    return vec4(to_display(light), 1.0 - smoothstep(0.6, PLANE_REACH, away));
}

// The distance at which a plane has faded out, in units of `frame.reach`.
const PLANE_REACH = 3.0f;
