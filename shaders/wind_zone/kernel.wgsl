// The drag of a wind zone on one particle. The twin of src/physics/wind_zone/kernel.rs.

const ZONE_RATE = 6.0f;
const ZONE_SPREAD = 0.6f;
const ZONE_GUSTS = 0.3f;

struct Zone {
    through: vec3f,
    speed: f32,
    axis: vec3f,
    radius: f32,
    key: u32,
}

fn wind_zone_impulse(zone: Zone, slot: u32, position: vec3f, velocity: vec3f, dt: f32) -> vec3f {
    let offset = position - zone.through;
    let aside = (offset - zone.axis * dot(zone.axis, offset)) / zone.radius;
    let nearness = 1.0 - dot(aside, aside);
    let wind = (zone.axis + aside * ZONE_SPREAD) * zone.speed;
    let gust = 1.0 + ZONE_GUSTS * in_cube(branch(zone.key, slot), 0u).x;
    let rate = ZONE_RATE * nearness * gust * dt;
    return select(vec3(0.0), (wind - velocity) * (rate / (1.0 + rate)), nearness > 0.0);
}
