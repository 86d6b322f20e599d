// Unit quaternions, with the cosine in w. The twin of src/math/quat.rs.

fn cayley(turn: vec3f) -> vec4f {
    return normalize(vec4(turn * 0.5, 1.0));
}

fn inverse_of(rotation: vec4f) -> vec4f {
    return vec4(-rotation.xyz, rotation.w);
}

fn rotate(rotation: vec4f, point: vec3f) -> vec3f {
    let twice = cross(rotation.xyz, point) * 2.0;
    return point + twice * rotation.w + cross(rotation.xyz, twice);
}

fn axes_of(rotation: vec4f) -> mat3x3f {
    return mat3x3(rotate(rotation, vec3(1.0, 0.0, 0.0)), rotate(rotation, vec3(0.0, 1.0, 0.0)), rotate(rotation, vec3(0.0, 0.0, 1.0)));
}

// `first` and then `second`.
fn compose(second: vec4f, first: vec4f) -> vec4f {
    return vec4(first.xyz * second.w + second.xyz * first.w + cross(second.xyz, first.xyz), second.w * first.w - dot(second.xyz, first.xyz));
}
