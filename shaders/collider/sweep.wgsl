// Continuous collision for bullets. The twin of src/physics/collider/sweep.rs.

const MOST_BOUNCES = 16u;
const NEWTON_ITERATIONS = 24u;
// The `share` that marks a miss. It is later than any hit.
const MISS = 2.0;

struct Impact {
    share: f32,
    normal: vec3f,
}

fn find_impact(surface: Surface, position: vec3f, done: vec3f, path: vec3f, radius: f32, shallowest: f32) -> Impact {
    var impact = Impact(select(0.0, 1.0, surface.form == HOLLOW), vec3(0.0));
    for (var turn = 0u; turn < NEWTON_ITERATIONS; turn++) {
        let found = gap(surface, position, done + path * impact.share);
        let clearance = found.distance - radius;
        let closing = -dot(found.normal, path);
        if !(closing > 0.0) || closing * (1.0 - impact.share) < clearance {
            return Impact(MISS, vec3(0.0));
        }
        impact = Impact(max(impact.share + clearance / closing, 0.0), found.normal);
        if abs(clearance) < radius * 1e-4 {
            break;
        }
    }
    if shallowest < -dot(impact.normal, path) * (1.0 - impact.share) {
        return impact;
    }
    return Impact(MISS, vec3(0.0));
}

fn deflect(surface: Surface, normal: vec3f, travel: vec3f) -> vec3f {
    let push = (1.0 + surface.restitution) * max(-dot(normal, travel), 0.0);
    return travel + push_with_friction(normal, push, travel, surface.friction);
}
