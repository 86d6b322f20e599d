// The twin of src/physics/fabric_contact/proximity.rs. It has the geometry of a vertex and a triangle, or of two edges.
// The columns of `arms` run from the pair's first particle to the other three.

const PARALLEL = 1e-9f;

struct Proximity {
    levers: vec4f,
    normal: vec3f,
}

fn proximity(are_edges: bool, arms: mat3x3f) -> Proximity {
    var found: vec4f;
    if are_edges {
        found = edge_levers(arms);
    } else {
        found = levers(closest(mat3x3(arms[1] - arms[0], arms[2] - arms[0], -arms[0])));
    }
    return Proximity(found, direction(span(arms, found)));
}

fn edge_levers(arms: mat3x3f) -> vec4f {
    let first = arms[0];
    let start = arms[1];
    let second = arms[2] - start;
    let along = dot(first, second);
    let normal = cross(first, second);
    let bias = dot(first, first) * dot(second, second) * PARALLEL;
    let on_lines = div_or_zero(dot(cross(start, second), normal) + bias * 0.5, dot(normal, normal) + bias);
    let t = saturate(div_or_zero(along * saturate(on_lines) - dot(second, start), dot(second, second)));
    let s = saturate(div_or_zero(along * t + dot(first, start), dot(first, first)));
    return vec4(1.0 - s, s, t - 1.0, -t);
}

fn span(arms: mat3x3f, levers: vec4f) -> vec3f {
    return arms * levers.yzw;
}

fn direction(vector: vec3f) -> vec3f {
    return vector * div_or_zero(1.0, length(vector));
}

fn heights(are_edges: bool, arms: mat3x3f, normal: vec3f) -> vec4f {
    let along = normal * arms;
    return select(-along.xyzz, vec4(-along.yz, along.x - along.yz), are_edges);
}

fn separation(are_edges: bool, arms: mat3x3f, normal: vec3f) -> f32 {
    return least_of(heights(are_edges, arms, normal));
}

fn least_of(values: vec4f) -> f32 {
    return min(min(values.x, values.y), min(values.z, values.w));
}
