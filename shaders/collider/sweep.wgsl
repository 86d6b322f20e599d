// Continuous collision. The twin of src/physics/collider/sweep.rs.

const MOST_BOUNCES = 16u;
const NEWTON_ITERATIONS = 24u;
const SAFE_SHARE = 0.3f;
// The `share` that marks a miss. It is later than any hit.
const MISS = 2.0;

struct Impact {
    share: f32,
    normal: vec3f,
    velocity: vec3f,
}

// For any form but a mesh.
fn find_impact(surface: Surface, position: vec3f, done: vec3f, path: vec3f, radius: f32, shallowest: f32) -> Impact {
    let is_solid = surface.form == SOLID;
    let core = select(radius, core_radius(gap(surface, position, done).distance, radius, shallowest), is_solid);
    var impact = Impact(select(0.0, 1.0, surface.form == HOLLOW), vec3(0.0), vec3(0.0));
    for (var turn = 0u; turn < NEWTON_ITERATIONS; turn++) {
        if newton_step(&impact, gap(surface, position, done + path * impact.share), path, core) {
            break;
        }
    }
    let is_deep = select(-dot(impact.normal, path) * (1.0 - impact.share) > shallowest, core > 0.0, is_solid);
    if impact.share != MISS && is_deep {
        return backed_up(impact, path, radius - core);
    }
    return Impact(MISS, vec3(0.0), vec3(0.0));
}

// Not positive if the particle is inside.
fn core_radius(apart: f32, radius: f32, shallowest: f32) -> f32 {
    let free = min(radius, apart);
    return free - min(shallowest, free * SAFE_SHARE);
}

fn backed_up(impact: Impact, path: vec3f, skin: f32) -> Impact {
    return Impact(max(impact.share - div_or_zero(skin, -dot(impact.normal, path)), 0.0), impact.normal, impact.velocity);
}

// One turn of Rust's `first_root`, given the gap at the impact so far. Returns whether it is the last.
fn newton_step(impact: ptr<function, Impact>, found: Gap, path: vec3f, radius: f32) -> bool {
    let clearance = found.distance - radius;
    let closing = -dot(found.normal, path);
    if !(closing > 0.0) || closing * (1.0 - (*impact).share) < clearance {
        (*impact).share = MISS;
        return true;
    }
    *impact = Impact(max((*impact).share + clearance / closing, 0.0), found.normal, (*impact).velocity);
    return abs(clearance) < radius * 1e-4;
}

fn deflect(surface: Surface, normal: vec3f, travel: vec3f, resting: f32) -> vec3f {
    let closing = max(-dot(normal, travel), 0.0);
    let restitution = select(0.0, surface.restitution, resting < closing);
    return travel + push_with_friction(normal, (1.0 + restitution) * closing, travel, surface.friction);
}
