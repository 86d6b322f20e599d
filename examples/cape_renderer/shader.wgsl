struct Uniforms {
    clip_from_world: mat4x4f,
    // The two ends of each capsule, with its radius.
    capsules: array<array<vec4f, 2>, 4>,
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // The ground has an alpha of 0.
    @location(2) color: vec4f,
}

const SKY = vec3(0.62, 0.72, 0.85);
const QUAD = array(vec2(0u, 0u), vec2(0u, 1u), vec2(1u, 0u), vec2(1u, 0u), vec2(0u, 1u), vec2(1u, 1u));

fn point(position: vec3f, normal: vec3f, color: vec4f) -> Point {
    return Point(uniforms.clip_from_world * vec4(position, 1.0), position, normal, color);
}

@vertex
fn cape(@location(0) position: vec3f, @location(1) normal: vec3f) -> Point {
    return point(position, normal, vec4(0.7, 0.05, 0.06, 1.0));
}

@vertex
fn ground(@builtin(vertex_index) corner: u32) -> Point {
    let at = uniforms.capsules[0][0].xz + 80.0 * (vec2f(QUAD[corner]) - 0.5);
    return point(vec3(at.x, 0.0, at.y), vec3(0.0, 1.0, 0.0), vec4(0.55, 0.56, 0.5, 0.0));
}

// A sphere of 24 by 24 quads, with its halves drawn apart and one more row between them.
@vertex
fn capsule(@builtin(vertex_index) corner: u32, @builtin(instance_index) part: u32) -> Point {
    let ends = uniforms.capsules[part];
    let cell = vec2(corner / 6u % 24u, corner / 6u / 24u) + QUAD[corner % 6u].yx;
    let half = u32(cell.y > 12u);
    let angles = radians(vec2f(vec2(cell.x, cell.y - half)) * vec2(15.0, 7.5));
    let axis = normalize(ends[1].xyz - ends[0].xyz);
    let across = normalize(cross(axis, vec3(0.0, 0.0, 1.0)));
    let normal = (across * cos(angles.x) + cross(axis, across) * sin(angles.x)) * sin(angles.y) - axis * cos(angles.y);
    return point(ends[half].xyz + normal * ends[0].w, normal, vec4(0.16, 0.22, 0.36, 1.0));
}

@fragment
fn shade(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let normal = normalize(point.normal) * select(-1.0, 1.0, is_front);
    let lit = point.color.rgb * (0.35 + 0.15 * normal.y + 0.8 * max(dot(normal, vec3(0.48, 0.64, 0.6)), 0.0));
    let tile = abs(floor(point.position.x) + floor(point.position.z)) % 2.0;
    let away = distance(point.position.xz, uniforms.capsules[0][0].xz);
    let ground = lit * (0.85 + 0.15 * tile) * (0.55 + 0.45 * smoothstep(0.1, 0.6, away));
    return vec4(mix(mix(ground, SKY, smoothstep(3.0, 30.0, away)), lit, point.color.a), 1.0);
}
