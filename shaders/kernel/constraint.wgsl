// The twin of src/kernel/constraint.rs.

fn multiplier_change(world: World, error: f32, mobility: f32, compliance: f32, multiplier: f32) -> f32 {
    let softness = max(compliance * world.inverse_h * world.inverse_h, world.least_softness * mobility);
    return -div_or_zero(error + softness * multiplier, mobility + softness);
}
