// The pull of an attachment on one particle. The twin of src/physics/attachment/kernel.rs.

const ATTACHMENT_RATE = 40.0f;

fn attachment_impulse(gap: vec3f, reach: f32, velocity: vec3f, frequency: f32) -> vec3f {
    return gap * (div_or_zero(reach, max(length(gap), reach)) * min(frequency, ATTACHMENT_RATE)) - velocity;
}
