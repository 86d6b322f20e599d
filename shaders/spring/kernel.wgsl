// The force of one damped spring. The twin of src/physics/spring/kernel.rs.

struct Spring {
    stiffness: f32,
    rest: f32,
    damping: f32,
}

fn spring_pull(spring: Spring, span: vec3f, parting: vec3f, mass: f32, share: f32) -> Pull {
    let size = length(span);
    let stretch = size - spring.rest;
    let direction = span * div_or_zero(1.0, size);
    let tension = spring.stiffness * stretch + spring.damping * dot(direction, parting);
    return Pull(direction * (tension / mass), spring.stiffness * stretch * stretch * 0.5 * share / mass);
}
