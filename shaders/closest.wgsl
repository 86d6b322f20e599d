// Closest points on segments and triangles. The twin of src/physics/closest.rs.

const PARALLEL = 1e-9f;
const SKEW = 1e-8f;
const SLIVER = 1e-6f;

struct Foot {
    point: vec3f,
    weights: vec2f,
    is_on_face: bool,
}

fn foot_on_segment(start: vec3f, along: vec3f) -> f32 {
    return saturate(div_or_zero(-dot(start, along), dot(along, along)));
}

fn closest(arms: mat3x3f) -> vec2f {
    return foot_on_triangle(-arms[2], arms[0], arms[1]).weights;
}

fn foot_on_triangle(a: vec3f, ab: vec3f, ac: vec3f) -> Foot {
    let normal = cross(ab, ac);
    let area = dot(normal, normal);
    let per_area = div_or_zero(1.0, area);
    let turned = cross(a, normal);
    let u = dot(ac, turned);
    let v = -dot(ab, turned);
    let w = area - u - v;
    let on_ab = vec2(foot_on_segment(a, ab), 0.0);
    let on_ac = vec2(0.0, foot_on_segment(a, ac));
    let along_bc = foot_on_segment(a + ab, ac - ab);
    let on_bc = vec2(1.0 - along_bc, along_bc);

    var weights = select(on_bc, vec2(u, v) * per_area, w > 0.0);
    weights = select(weights, on_ac, u <= 0.0 && max(1.0 - on_ac.y, w) > 0.0);
    weights = select(weights, on_ab, v <= 0.0 && max(1.0 - on_ab.x, w) > 0.0 && max(on_ab.x, u) > 0.0);
    let sliver_area = dot(ab, ab) * dot(ac, ac) * SLIVER;
    if !(sliver_area < area) {
        let sides = mat3x3(a, ab, ac);
        weights = select(on_ab, nearer(sides, nearer(sides, on_ab, on_ac), on_bc), dot(ac, ac) > 0.0);
    }
    let is_on_face = min(min(u, v), w) > 0.0 && sliver_area * SLIVER < area;
    let on_face = normal * (dot(a, normal) * per_area);
    return Foot(select(a + ab * weights.x + ac * weights.y, on_face, is_on_face), weights, is_on_face);
}

fn nearer(sides: mat3x3f, one: vec2f, other: vec2f) -> vec2f {
    let to_one = sides * vec3(1.0, one);
    let to_other = sides * vec3(1.0, other);
    return select(one, other, dot(to_other, to_other) < dot(to_one, to_one));
}

fn feet_on_segments(apart: vec3f, first: vec3f, second: vec3f) -> vec2f {
    let normal = cross(first, second);
    let are_skew = dot(first, first) * dot(second, second) * SKEW < dot(normal, normal);
    let on_lines = div_or_zero(dot(cross(second, apart), normal), dot(normal, normal));
    return feet_from(select(0.0, on_lines, are_skew), apart, first, second);
}

fn centred_feet_on_segments(apart: vec3f, first: vec3f, second: vec3f) -> vec2f {
    let normal = cross(first, second);
    let bias = dot(first, first) * dot(second, second) * PARALLEL;
    let on_lines = div_or_zero(dot(cross(second, apart), normal) + bias * 0.5, dot(normal, normal) + bias);
    return feet_from(on_lines, apart, first, second);
}

fn feet_from(on_lines: f32, apart: vec3f, first: vec3f, second: vec3f) -> vec2f {
    let along = dot(first, second);
    let t = saturate(div_or_zero(along * saturate(on_lines) + dot(second, apart), dot(second, second)));
    return vec2(saturate(div_or_zero(along * t - dot(first, apart), dot(first, first))), t);
}
