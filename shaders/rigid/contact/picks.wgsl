// Reduces contact points to a few. The twin of src/physics/rigid/contact/picks.rs.

const MOST_POINTS = 12u;
const SAME_NORMAL = 0.999f;
const DEPTH_SHARE = 0.05f;
const NO_SCORE = 3e38f;

struct ContactPoint {
    point: vec3f,
    offset: f32,
    normal: vec3f,
    push: f32,
    flow: vec3f,
    fading: f32,
    friction: vec3f,
}

struct Picks {
    a: Solid,
    b: Solid,
    tolerance: f32,
    travel: f32,
    reach: f32,
    is_reversed: bool,
}

var<private> picks: Picks;
var<private> scores: array<f32, MOST_POINTS>;
var<private> best: array<ContactPoint, MOST_POINTS>;

fn start_picks(a: Solid, b: Solid, tolerance: f32, travel: f32) {
    picks = Picks(a, b, tolerance, travel, tolerance * SKIN + travel, false);
    for (var nth = 0u; nth < MOST_POINTS; nth++) {
        scores[nth] = NO_SCORE;
    }
}

fn path_at(at: vec3f) -> vec3f {
    return (twist_at(own_twist(picks.a), at) - twist_at(own_twist(picks.b), at + (picks.a.surface.centre - picks.b.surface.centre))) * world.h;
}

fn offer(offered_at: vec3f, found: Gap, flow: vec3f) {
    if !(found.distance < picks.reach) {
        return;
    }
    let a = picks.a.surface;
    let b = picks.b.surface;
    let at = select(offered_at, offered_at - found.normal * found.distance, picks.is_reversed);
    let normal = select(found.normal, -found.normal, picks.is_reversed);
    let core = at + normal * a.rounding;
    let offset = dot(normal, a.centre - b.centre + core) - found.distance;
    let point = ContactPoint(core * axes(a), offset, normal * axes(b), 0.0, flow, 0.0, vec3(0.0));
    let later = found.distance + dot(normal, path_at(at) - flow * world.h);
    let along = normal * axes(a) * picks.reach;
    let skew = mat3x3(0.667, 0.667, -0.333, -0.333, 0.667, 0.667, 0.667, -0.333, 0.667);
    let turned = cross(point.point, along) / picks.a.radius * skew;
    let moved = along * skew;
    for (var nth = 0u; nth < MOST_POINTS; nth++) {
        let change = select(turned, moved, (nth & 2u) != 0u)[nth / 4u];
        let score = max(later, later * DEPTH_SHARE) + select(change, -change, (nth & 1u) != 0u);
        if score < scores[nth] {
            scores[nth] = score;
            best[nth] = point;
        }
    }
}

// Moves the distinct points to the front of `best`, and gives their number.
fn gather_picks() -> u32 {
    var count = 0u;
    for (var nth = 0u; nth < MOST_POINTS && scores[nth] < NO_SCORE; nth++) {
        var is_new = true;
        for (var old = 0u; old < count; old++) {
            let is_near = distance(best[old].point, best[nth].point) < picks.tolerance;
            is_new = is_new && !(is_near && SAME_NORMAL < dot(best[old].normal, best[nth].normal));
        }
        if is_new {
            best[count] = best[nth];
            count++;
        }
    }
    return count;
}
