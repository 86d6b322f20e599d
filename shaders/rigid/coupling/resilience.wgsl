// The hysteresis of tethered cloth and rope. The twin of src/physics/rigid/coupling/resilience.rs.

const RESILIENCE = 0.5f;
const TAUT = 0.001f;
const RECOILING = 0.1f;

fn recoil_loss(reach: vec3f, rest: f32, speed: f32) -> f32 {
    let strain = div_or_zero(length(reach) - rest, rest);
    return saturate(strain / TAUT) * saturate(speed / RECOILING) * (1.0 - RESILIENCE);
}
