// The twin of src/physics/fabric_contact/proximity.rs. It has the geometry of a vertex and a triangle, or of two edges.
// The columns of `arms` run from the pair's first particle to the other three.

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
    let feet = centred_feet_on_segments(-arms[1], arms[0], arms[2] - arms[1]);
    return vec4(1.0 - feet.x, feet.x, feet.y - 1.0, -feet.y);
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
