// What holds a vertex near its target. The twin of src/physics/follow/kernel.rs.

fn pull_to_target(stray: vec3f, travel: vec3f, stiffness: f32, w: f32, h: f32) -> vec3f {
    let spring = stiffness * w * h * h;
    let damper = sqrt(spring);
    return (stray * spring + travel * damper) / -(1.0 + spring + damper);
}

fn keep_near_target(stray: vec3f, outward: vec3f, max_distance: f32, backstop: f32) -> vec3f {
    let in_front = stray + outward * max(-dot(outward, stray) - backstop, 0.0);
    let size = length(in_front);
    return select(in_front, in_front * div_or_zero(max_distance, size), max_distance < size) - stray;
}
