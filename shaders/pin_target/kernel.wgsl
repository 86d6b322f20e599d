// One substep of a pin on its way to its target. The twin of src/physics/pin_target/kernel.rs.

fn move_pin(position: vec3f, goal: vec3f, substeps_left: f32, inverse_h: f32) -> Particle {
    let stride = (goal - position) * div_or_zero(1.0, substeps_left);
    return Particle(goal - stride * (substeps_left - 1.0), stride * inverse_h);
}
