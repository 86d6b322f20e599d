// Closest points on segments and triangles. The twin of src/physics/collider/closest.rs.

struct Foot {
    point: vec3f,
    weights: vec2f,
    is_on_face: bool,
}

fn foot_on_segment(start: vec3f, along: vec3f) -> f32 {
    return saturate(div_or_zero(-dot(start, along), dot(along, along)));
}

fn foot_on_triangle(a: vec3f, ab: vec3f, ac: vec3f) -> Foot {
    let normal = cross(ab, ac);
    let inverse = div_or_zero(1.0, dot(normal, normal));
    let turned = cross(a, normal);
    let weights = vec2(dot(ac, turned), -dot(ab, turned)) * inverse;
    if weights.x > 0.0 && weights.y > 0.0 && weights.x + weights.y < 1.0 {
        return Foot(normal * (dot(a, normal) * inverse), weights, true);
    }
    let along_ab = foot_on_segment(a, ab);
    let along_ac = foot_on_segment(a, ac);
    let along_bc = foot_on_segment(a + ab, ac - ab);
    let on_ab = Foot(a + ab * along_ab, vec2(along_ab, 0.0), false);
    let on_ac = Foot(a + ac * along_ac, vec2(0.0, along_ac), false);
    let on_bc = Foot((a + ab) + (ac - ab) * along_bc, vec2(1.0 - along_bc, along_bc), false);
    return nearer_foot(nearer_foot(on_ab, on_ac), on_bc);
}

fn nearer_foot(one: Foot, other: Foot) -> Foot {
    let is_other = dot(other.point, other.point) < dot(one.point, one.point);
    return Foot(select(one.point, other.point, is_other), select(one.weights, other.weights, is_other), false);
}

fn feet_on_segments(apart: vec3f, first: vec3f, second: vec3f) -> vec2f {
    let normal = cross(first, second);
    let are_skew = dot(first, first) * dot(second, second) * 1e-8 < dot(normal, normal);
    let on_lines = select(0.0, div_or_zero(dot(cross(second, apart), normal), dot(normal, normal)), are_skew);
    let on_second = foot_on_segment(-(apart + first * saturate(on_lines)), second);
    return vec2(foot_on_segment(apart - second * on_second, first), on_second);
}
