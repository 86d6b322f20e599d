// A balloon's volume constraint, damping and rolling resistance. The twin of src/physics/balloon/kernel.rs.

const FILLING_TIME = 0.4f;
const LOSS_FACTOR = 1.0f;
const MOST_DAMPING = 0.25f;
const ROLLING_RESISTANCE = 0.02f;

fn volume_share(offset: vec3f, displacement: vec3f, area: vec3f, w: f32) -> vec2f {
    return vec2(dot(area, offset / 3.0 + displacement), w * dot(area, area));
}

fn pressure(world: World, sums: vec2f, volumes: vec2f, time: f32) -> f32 {
    let wanted = volumes.x + (volumes.y - volumes.x) * ease(time, FILLING_TIME);
    return div_or_zero(wanted - sums.x, sums.y + sums.y * world.least_softness);
}

fn damping(push: f32, mobility: f32, volume: f32) -> f32 {
    return min(sqrt(div_or_zero(max(push, 0.0) * mobility * (2.0 / 3.0), volume)) * LOSS_FACTOR, MOST_DAMPING);
}

fn rolling_resistance(turn: vec3f, load: f32, radius: f32) -> vec3f {
    return -turn * min(div_or_zero(load * (1.5 * ROLLING_RESISTANCE), radius * length(turn)), 1.0);
}
