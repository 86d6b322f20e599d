// Closed forms for spheres, capsules and boxes. The twin of src/physics/rigid/contact/convex.rs.

const LEVEL = 0.01f;
const BISECTIONS = 16u;

fn offer_core(first: Surface, second: Surface, core: vec3f) -> f32 {
    let found = gap(second, core, vec3(0.0));
    offer(core - found.normal * first.rounding, Gap(found.distance - first.rounding, found.normal), vec3(0.0));
    return found.distance - first.rounding;
}

fn sign_of(number: f32) -> f32 {
    return select(1.0, -1.0, number < 0.0);
}

fn meet_corners(first: Surface, second: Surface) -> f32 {
    let count = select(8u, 1u + u32(first.half_size.y > 0.0), is_round(first));
    var least = NO_SCORE;
    for (var bits = 0u; bits < count; bits++) {
        let corner = select(first.half_size, -first.half_size, (vec3(bits) & vec3(2u, 1u, 4u)) == vec3(0u));
        least = min(least, offer_core(first, second, first.centre + axes(first) * corner));
    }
    return least;
}

// The part of a capsule between its ends.
fn meet_segment(first: Surface, second: Surface) -> f32 {
    let segment = segment_of(first);
    var least = NO_SCORE;
    for (var end = 0u; end < 2u; end++) {
        var share = 0.5;
        var stride = 0.25;
        for (var nth = 0u; nth < BISECTIONS; nth++) {
            let slope = dot(gap(second, segment[0] + segment[1] * share, vec3(0.0)).normal, first.up);
            share += select(stride, -stride, select(LEVEL, -LEVEL, end == 0u) < slope);
            stride *= 0.5;
        }
        least = min(least, offer_core(first, second, segment[0] + segment[1] * share));
    }
    return least;
}

fn separation_along(first: Surface, second: Surface, axis: vec3f) -> Gap {
    let apart = dot(axis, first.centre - second.centre);
    return Gap(abs(apart) - dot(abs(axis * axes(first)), first.half_size) - dot(abs(axis * axes(second)), second.half_size), axis * sign_of(apart));
}

// With `left_out` at 3, it is a corner.
fn support(shape: Surface, direction: vec3f, left_out: u32) -> vec3f {
    let corner = select(shape.half_size, -shape.half_size, direction * axes(shape) < vec3(0.0));
    return shape.centre + axes(shape) * select(corner, vec3(0.0), vec3(0u, 1u, 2u) == vec3(left_out));
}

fn meet_boxes(first: Surface, second: Surface) -> f32 {
    var face = 0u;
    var by_face = Gap(-NO_SCORE, vec3(0.0));
    for (var nth = 0u; nth < 6u; nth++) {
        let found = separation_along(first, second, select(axes(first)[nth % 3u], axes(second)[nth % 3u], nth < 3u));
        if by_face.distance < found.distance {
            face = nth;
            by_face = found;
        }
    }
    if !(by_face.distance < picks.reach) {
        return by_face.distance;
    }
    var edges = vec2(0u);
    var by_edges = Gap(-NO_SCORE, vec3(0.0));
    for (var nth = 0u; nth < 9u; nth++) {
        let across = cross(axes(first)[nth / 3u], axes(second)[nth % 3u]);
        let found = separation_along(first, second, unit(across));
        if 1e-4 < dot(across, across) && by_edges.distance < found.distance {
            edges = vec2(nth / 3u, nth % 3u);
            by_edges = found;
        }
    }
    if !(by_edges.distance < picks.reach) {
        return by_edges.distance;
    }
    if by_face.distance + picks.tolerance * 0.25 < by_edges.distance {
        let half = axes(first)[edges.x] * first.half_size[edges.x];
        let other_half = axes(second)[edges.y] * second.half_size[edges.y];
        let start = support(first, -by_edges.normal, edges.x) - half;
        let other_start = support(second, by_edges.normal, edges.y) - other_half;
        offer(start + 2.0 * half * centred_feet_on_segments(start - other_start, 2.0 * half, 2.0 * other_half).x, by_edges, vec3(0.0));
        return by_edges.distance;
    }
    picks.is_reversed = face >= 3u;
    var incident = first;
    var reference = second;
    if picks.is_reversed {
        incident = second;
        reference = first;
        by_face.normal = -by_face.normal;
    }
    clip_faces(incident, reference, face % 3u, by_face.normal);
    if scores[0] == NO_SCORE && picks.tolerance * 10.0 < picks.travel {
        offer(support(incident, -by_face.normal, 3u), by_face, vec3(0.0));
    }
    return by_face.distance;
}

// The signs of a rectangle's corners, in order round it.
fn corner_signs(nth: u32) -> vec2f {
    return select(vec2(1.0), vec2(-1.0), (vec2(nth + 1u, nth) & vec2(2u)) != vec2(0u));
}

fn clip_faces(incident: Surface, reference: Surface, axis: u32, normal: vec3f) {
    let facing = normal * axes(incident);
    let flatter = u32(abs(facing.x) < abs(facing.y));
    let steepest = select(flatter, 2u, abs(facing[flatter]) < abs(facing.z));
    let outward = axes(incident)[steepest] * -sign_of(facing[steepest]);
    let middle = incident.centre + outward * incident.half_size[steepest] - reference.centre;
    let own = (steepest + vec2(1u, 2u)) % 3u;
    let halves = mat2x3(axes(incident)[own.x] * incident.half_size[own.x], axes(incident)[own.y] * incident.half_size[own.y]);
    let theirs = (axis + vec2(1u, 2u)) % 3u;
    let sides = mat2x3(axes(reference)[theirs.x], axes(reference)[theirs.y]);
    let bounds = vec2(reference.half_size[theirs.x], reference.half_size[theirs.y]) - picks.tolerance * (2.0 * SLOP);
    for (var nth = 0u; nth < 4u; nth++) {
        let start = middle + halves * corner_signs(nth);
        let along = halves * (corner_signs(nth + 1u) - corner_signs(nth));
        let rates = along * sides;
        let per_metre = 1.0 / max(abs(rates), vec2(1e-20));
        let starts = select(start * sides, -start * sides, rates < vec2(0.0));
        let entries = (-bounds - starts) * per_metre;
        let exits = (bounds - starts) * per_metre;
        let enters = max(0.0, max(entries.x, entries.y));
        let leaves = min(1.0, min(exits.x, exits.y));
        let corner = sides * (bounds * corner_signs(nth));
        let above = corner + normal * (dot(middle - corner, outward) / dot(normal, outward));
        let is_within = all(abs((above - middle) * halves) < vec2(dot(halves[0], halves[0]), dot(halves[1], halves[1])));
        let points = mat3x3(start + along * enters, start + along * leaves, above);
        let are_offered = vec3(enters < leaves, enters < leaves && leaves < 1.0, is_within);
        for (var which = 0u; which < 3u; which++) {
            if are_offered[which] {
                offer(reference.centre + points[which], Gap(dot(points[which], normal) - reference.half_size[axis], normal), vec3(0.0));
            }
        }
    }
}
