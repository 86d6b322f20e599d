// The twin of src/kernel/hand.rs.

const GRIP_RATE = 40.0f;

fn tug(world: World, gap: vec3f, reach: f32, velocity: vec3f) -> vec3f {
    return gap * (div_or_zero(reach, max(length(gap), reach)) * min(world.inverse_h, GRIP_RATE)) - velocity;
}
