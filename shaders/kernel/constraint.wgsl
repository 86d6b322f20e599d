// The twin of src/kernel/constraint.rs.

const DASHPOT_SOFTNESS = 8.0f;

struct Law {
    rest: f32,
    compliance: f32,
    lag: f32,
    linearised: f32,
}

fn arm_for_gradient(arm: vec3f, shift: vec3f, linearised: f32) -> vec3f {
    return arm - shift * linearised;
}

fn multiplier_change(world: World, law: Law, error: f32, growth: f32, mobility: f32, multiplier: f32) -> f32 {
    var felt = error + growth * law.linearised;
    var softness = law.compliance * world.inverse_h * world.inverse_h;
    if law.lag > 0.0 {
        let elastic = 1.0 / (1.0 + min(law.lag * world.inverse_h, div_or_zero(softness, mobility * DASHPOT_SOFTNESS)));
        felt = growth + (felt - growth) * elastic;
        softness *= elastic;
    }
    softness = max(softness, world.least_softness * mobility);
    return -div_or_zero(felt + softness * multiplier, mobility + softness);
}
