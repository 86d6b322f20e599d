// The twin of src/kernel/balloon.rs.

const FILLING_TIME = 0.4f;

fn volume_share(offset: vec3f, displacement: vec3f, area: vec3f, w: f32) -> vec2f {
    return vec2(dot(area, offset / 3.0 + displacement), w * dot(area, area));
}

fn pressure(world: World, sums: vec2f, volumes: vec2f, time: f32) -> f32 {
    let wanted = volumes.x + (volumes.y - volumes.x) * ease(time, FILLING_TIME);
    return div_or_zero(wanted - sums.x, sums.y + sums.y * world.least_softness);
}
