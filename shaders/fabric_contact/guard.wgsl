// The twin of src/physics/fabric_contact/guard.rs. It tests whether a pair stays apart all through a substep.

const SAFE_GAP = 0.1f;
const LEAST_GAP = 0.01f;
const NO_SIDE = 1e-4f;
const MOST_ADVANCES = 16u;
const FLAT = 1e-6f;

struct Touch {
    is_unsafe: bool,
    near: Proximity,
}

fn clearance(are_edges: bool, starts: mat3x3f, ends: mat3x3f, normal: vec3f, reach: f32) -> f32 {
    return min(separation(are_edges, starts, normal), separation(are_edges, ends, normal)) - reach * SAFE_GAP;
}

// The last turn of the loop looks at the end of the substep, so that `best_proximity` is compiled in only once.
fn first_touch(are_edges: bool, starts: mat3x3f, ends: mat3x3f, reach: f32) -> Touch {
    var arms = starts;
    var bound = 0.0;
    var is_at_end = false;
    var touch = Touch();
    let may_touch = !is_never_flat(starts, ends);
    for (var advances = 0u; ; advances++) {
        touch.near = best_proximity(are_edges, arms);
        let now = heights(are_edges, arms, touch.near.normal);
        let last = heights(are_edges, ends, touch.near.normal);
        let gap = least_of(now);
        if advances == 0u {
            if !(reach * NO_SIDE < gap) {
                break;
            }
            bound = max(min(gap, reach * SAFE_GAP) * 0.5, min(gap, reach * LEAST_GAP));
        }
        let nearest = bound * 0.5;
        if is_at_end {
            touch.is_unsafe = gap < bound;
            break;
        } else if !(may_touch && least_of(last) < nearest) {
            arms = ends;
            is_at_end = true;
        } else if gap < nearest * 1.25 || advances == MOST_ADVANCES {
            touch.is_unsafe = gap < reach;
            break;
        } else {
            let share = least_of(select(vec4(1.0), (now - nearest) / (now - last), last < vec4(nearest)));
            arms += (ends - arms) * min(share, 1.0);
        }
    }
    return touch;
}

fn is_never_flat(starts: mat3x3f, ends: mat3x3f) -> bool {
    let mixed = cross(starts[0], ends[1]) + cross(ends[0], starts[1]);
    let products = mat3x3(cross(starts[0], starts[1]), mixed, cross(ends[0], ends[1]));
    let volumes = vec4(starts[2] * products, 0.0) + vec4(0.0, ends[2] * products);
    let sizes = max(vec3(length(starts[0]), length(starts[1]), length(starts[2])), vec3(length(ends[0]), length(ends[1]), length(ends[2])));
    let least = vec4(sizes.x * sizes.y * sizes.z * FLAT);
    return all(volumes > least) || all(volumes < -least);
}

fn best_proximity(are_edges: bool, arms: mat3x3f) -> Proximity {
    var near = proximity(are_edges, arms);
    let between = span(arms, near.levers);
    let last = arms[2] - arms[1];
    let first = select(arms[1] - arms[0], arms[0], are_edges);
    let second = select(arms[2] - arms[0], last, are_edges);
    let square = cross(first, second);
    near.normal = wider(are_edges, arms, near.normal, projected(between, square));
    near.normal = wider(are_edges, arms, near.normal, between - projected(between, first));
    near.normal = wider(are_edges, arms, near.normal, between - projected(between, second));
    near.normal = wider(are_edges, arms, near.normal, between - projected(between, last));
    return near;
}

fn projected(vector: vec3f, onto: vec3f) -> vec3f {
    return onto * div_or_zero(dot(onto, vector), dot(onto, onto));
}

// `normal`, or the direction of `other` if that leaves a wider slab.
fn wider(are_edges: bool, arms: mat3x3f, normal: vec3f, other: vec3f) -> vec3f {
    let candidate = direction(other);
    return select(normal, candidate, separation(are_edges, arms, normal) < separation(are_edges, arms, candidate));
}
