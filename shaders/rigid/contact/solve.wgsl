// Solves the manifolds for impulses. The twin of src/physics/rigid/contact/solve.rs.

const RESTING_WEIGHT = 0.02f;
const IMPACT_SWEEPS = 4u;
const BOUNCE_SWEEPS = 16u;
const HARD_IMPACT = 0.5f;
const IMPACT_FADING = 3.0f;
const EARLY_SHOCK = 0.7f;
const RELAXATION_TIME = 0.08f;
const CORRECTION = 0.2f;
const DEEP = 0.5f;

struct Row {
    normal: vec3f,
    arm: vec3f,
    other_arm: vec3f,
    gap: f32,
    flow: vec3f,
}

// A manifold's own copies of its two bodies, and the sum of its impulses on the first.
struct ManifoldCopies {
    w: InverseMass,
    other_w: InverseMass,
    twist: Twist,
    other_twist: Twist,
    sum: Twist,
}

var<private> copies: ManifoldCopies;

fn row_of(point: ContactPoint, a: Solid, b: Solid) -> Row {
    let apart = a.surface.centre - b.surface.centre;
    let core = axes(a.surface) * point.point;
    let normal = axes(b.surface) * point.normal;
    let arm = core - normal * a.surface.rounding;
    return Row(normal, arm + a.offset, apart + arm + b.offset, dot(normal, apart + core) - point.offset, point.flow);
}

fn row_velocity(row: Row, twist: Twist, other_twist: Twist) -> vec3f {
    return twist_at(twist, row.arm) - twist_at(other_twist, row.other_arm) - row.flow;
}

fn copies_velocity(row: Row) -> vec3f {
    return row_velocity(row, copies.twist, copies.other_twist);
}

fn angular_trace(w: InverseMass, arm: vec3f) -> f32 {
    return (w.angular[0].x + w.angular[1].y + w.angular[2].z) * dot(arm, arm) - dot(arm, w.angular * arm);
}

fn copies_masses(row: Row) -> vec2f {
    let response = cross(copies.w.angular * cross(row.arm, row.normal), row.arm)
        + cross(copies.other_w.angular * cross(row.other_arm, row.normal), row.other_arm);
    let along = dot(row.normal, response);
    let across = angular_trace(copies.w, row.arm) + angular_trace(copies.other_w, row.other_arm) - along;
    return 1.0 / (copies.w.linear + copies.other_w.linear + length(response - row.normal * along) + vec2(along, across));
}

fn push_copies(row: Row, impulse: vec3f) {
    let on_first = impulse_at(impulse, row.arm);
    copies.sum = twist_sum(copies.sum, on_first);
    copies.twist = twist_sum(copies.twist, response_to(copies.w, on_first));
    copies.other_twist = twist_sum(copies.other_twist, response_to(copies.other_w, impulse_at(-impulse, row.other_arm)));
}

fn open_copies(row: Row, speed: f32) {
    let wanted = speed - dot(row.normal, copies_velocity(row));
    if wanted > 0.0 {
        let w = w_along(copies.w, row.normal, row.arm) + w_along(copies.other_w, row.normal, row.other_arm);
        push_copies(row, row.normal * (wanted / w));
    }
}

// Adds an impulse on the first solid, and its reaction on the second, to each of them that `moves`.
fn add_to_both(solids: vec2u, a: Solid, b: Solid, moves: vec2<bool>, which: u32, impulse: Twist) {
    if moves.x {
        add_impulse(solids.x, a, which, impulse);
    }
    if moves.y {
        add_impulse(solids.y, b, which, reaction(impulse, (a.surface.centre - b.surface.centre) + (b.offset - a.offset)));
    }
}

fn add_load(body: u32, weight: f32, footing: u32) {
    if body < job.bodies {
        add_number(body_sums(body), weight);
        atomicMax(&rigid_sums[2u * (body_sums(body) + FOOTING)], i32(footing));
    }
}

fn relaxation() -> f32 {
    return min(world.h / RELAXATION_TIME, 1.0);
}

@compute @workgroup_size(SMALL_GROUP)
fn warm_start(@builtin(global_invocation_id) id: vec3u) {
    if !is_in_use(id.x) {
        return;
    }
    let solids = manifolds[id.x].solids;
    let a = load_solid(solids.x);
    let b = load_solid(solids.y);
    let slop = shared_tolerance(a, b) * SLOP;
    var sum = Twist();
    var weight = 0.0;
    for (var nth = 0u; nth < manifolds[id.x].count; nth++) {
        let point = manifolds[id.x].points[nth];
        let row = row_of(point, a, b);
        let closing = -dot(row.normal, row_velocity(row, a.twist, b.twist));
        if point.push > 0.0 || row.gap - closing * world.h < slop {
            weight = max(weight, max(RESTING_WEIGHT, closing - world.resting_speed));
        }
        let friction = point.friction - row.normal * dot(row.normal, point.friction);
        manifolds[id.x].points[nth].friction = friction;
        sum = twist_sum(sum, impulse_at(row.normal * point.push + friction, row.arm));
    }
    var shock = 0.0;
    if weight > 0.0 {
        let last = vec2(manifolds[id.x].weight, manifolds[id.x].shock);
        shock = select(last.y / (1.0 + last.y / IMPACT_FADING), 1.0, max(last.x, RESTING_WEIGHT) * 2.0 < weight);
        weight = max(weight, last.x * (1.0 - max(shock, relaxation()) * 0.5));
        add_to_both(solids, a, b, vec2(true), TWIST, sum);
        add_load(solids.x, weight, manifolds[id.x].footings.x);
        add_load(solids.y, weight, manifolds[id.x].footings.y);
    } else {
        manifolds[id.x].footings = vec2(0u);
    }
    manifolds[id.x].weight = weight;
    manifolds[id.x].shock = shock;
}

@compute @workgroup_size(SMALL_GROUP)
fn solve_manifolds(@builtin(global_invocation_id) id: vec3u) {
    if !is_in_use(id.x) || manifolds[id.x].weight == 0.0 {
        return;
    }
    let solids = manifolds[id.x].solids;
    let count = manifolds[id.x].count;
    let weight = manifolds[id.x].weight;
    let a = load_solid(solids.x);
    let b = load_solid(solids.y);
    let friction = select(b.surface.friction, sqrt(a.surface.friction * b.surface.friction), b.w.linear > 0.0);
    let is_early = EARLY_SHOCK < manifolds[id.x].shock;
    let restitution = select(0.0, max(a.surface.restitution, b.surface.restitution), is_early);
    copies = ManifoldCopies(w_times(a.w, a.load / weight), w_times(b.w, b.load / weight), a.twist, b.twist, Twist());

    // Each point's friction and push, as they are being solved.
    var impulses: array<vec4f, MOST_POINTS>;
    var hard_points = 0u;
    for (var nth = 0u; nth < count; nth++) {
        let point = manifolds[id.x].points[nth];
        impulses[nth] = vec4(point.friction, point.push);
        if is_early {
            let row = row_of(point, a, b);
            hard_points += u32(HARD_IMPACT < -max(row.gap, 0.0) * world.inverse_h - dot(row.normal, copies_velocity(row)));
        }
    }
    var gone = select(max(relaxation(), manifolds[id.x].shock), 1.0, hard_points > 1u);
    let turns = 2u * count - 1u;
    var sweeps = select(select(IMPACT_SWEEPS, 1u, gone < 1.0), BOUNCE_SWEEPS, hard_points > 1u);
    for (var turn = 0u; turn < turns * sweeps; turn++) {
        let nth = min(turn % turns, turns - 1u - turn % turns);
        let row = row_of(manifolds[id.x].points[nth], a, b);
        var least_speed = -max(row.gap, 0.0) * world.inverse_h;
        let closing = -dot(row.normal, row_velocity(row, a.before, b.before));
        if restitution > 0.0 && world.resting_speed - least_speed < closing {
            least_speed = restitution * closing;
            gone = 1.0;
            sweeps = BOUNCE_SWEEPS;
        }
        let velocity = copies_velocity(row);
        let speed = dot(row.normal, velocity);
        let old = impulses[nth];
        if old.w > 0.0 || speed < least_speed {
            let masses = copies_masses(row);
            let pushed = max(old.w + (least_speed - speed) * masses.x, 0.0);
            let needed = old.xyz - (velocity - row.normal * speed) * masses.y;
            let gripped = needed * min(div_or_zero(friction * pushed, length(needed)), 1.0);
            push_copies(row, row.normal * (pushed - old.w) + (gripped - old.xyz));
            impulses[nth] = vec4(gripped, pushed);
        }
    }
    var work = vec3(0.0);
    for (var nth = 0u; nth < count && sweeps == BOUNCE_SWEEPS; nth++) {
        let point = manifolds[id.x].points[nth];
        let row = row_of(point, a, b);
        let further = row.normal * (impulses[nth].w - point.push) + (impulses[nth].xyz - point.friction);
        work += further * mat3x3(row_velocity(row, a.twist, b.twist), copies_velocity(row), row_velocity(row, a.before, b.before));
    }
    let most_work = -min(work.x, work.z);
    var share_of_bounce = 1.0;
    if most_work < work.y && most_work > 0.0 {
        share_of_bounce = saturate(div_or_zero(most_work - work.x, work.y - work.x));
    }
    copies.sum = twist_times(copies.sum, share_of_bounce);
    add_to_both(solids, a, b, vec2(true), TWIST, copies.sum);

    let share = 1.0 - 0.5 * (1.0 - gone) * (1.0 - gone);
    gone *= f32(job.is_last);
    for (var nth = 0u; nth < count; nth++) {
        let point = manifolds[id.x].points[nth];
        impulses[nth] += (vec4(point.friction, point.push) - impulses[nth]) * (1.0 - share_of_bounce);
        let pushed = impulses[nth].w;
        let fading = clamp(point.fading + (pushed - point.push) * share, -pushed, pushed);
        let kept = pushed - fading * gone;
        manifolds[id.x].points[nth].push = kept;
        manifolds[id.x].points[nth].fading = fading - fading * gone;
        manifolds[id.x].points[nth].friction = impulses[nth].xyz * min(div_or_zero(kept, pushed), 1.0);
    }
    undo_overlap(id.x, a, b);
}

fn undo_overlap(number: u32, a: Solid, b: Solid) {
    let solids = manifolds[number].solids;
    let count = manifolds[number].count;
    let tolerance = shared_tolerance(a, b);
    let slop = tolerance * SLOP;
    let is_upper = vec2(a.footing < b.footing, b.footing < a.footing);
    let is_firm = any(is_upper) && select(manifolds[number].footings.x, manifolds[number].footings.y, is_upper.x) == 0u;
    var depth = 0.0;
    for (var nth = 0u; nth < count; nth++) {
        depth = max(depth, -row_of(manifolds[number].points[nth], a, b).gap);
    }
    let passed_on = select(0u, max(a.footing, b.footing) - 1u, is_firm && tolerance * DEEP < depth);
    manifolds[number].footings = select(vec2(0u), vec2(passed_on), is_upper);
    if !(slop < depth) {
        return;
    }
    let is_one_way = is_firm && b.w.linear > 0.0;
    let moves = select(vec2(true), is_upper, is_one_way);
    if is_one_way {
        if is_upper.x {
            copies = ManifoldCopies(copies.w, InverseMass(), copies.twist, b.twist, Twist());
        } else {
            copies = ManifoldCopies(InverseMass(), copies.other_w, a.twist, copies.other_twist, Twist());
        }
        for (var turn = 0u; turn < 2u * count; turn++) {
            let row = row_of(manifolds[number].points[min(turn, 2u * count - 1u - turn)], a, b);
            if row.gap < -slop {
                open_copies(row, 0.0);
            }
        }
        add_to_both(solids, a, b, moves, TWIST, copies.sum);
    }
    copies = ManifoldCopies(copies.w, copies.other_w, Twist(), Twist(), Twist());
    for (var nth = 0u; nth < count; nth++) {
        let row = row_of(manifolds[number].points[nth], a, b);
        if row.gap < -slop {
            open_copies(row, min((-row.gap - slop) * CORRECTION * world.inverse_h, PARTING_SPEED) - dot(row.normal, row.flow));
        }
    }
    if job.is_last != 0u {
        add_to_both(solids, a, b, moves, PARTING, copies.sum);
    }
}
