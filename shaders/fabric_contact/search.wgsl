// Finds the pairs of each element and each particle, as src/physics/fabric_contact/search.rs does on the host.

const PARTICLE_REACH = 0.25f;

// The features of two elements are numbered. From 0 come the first one's vertices against the second's face, and the
// other way about; then each edge of the first against each of the second; and then edges that may cross a face.
const FIRST_EDGES = 6u;
const FIRST_CROSSING = 15u;
const FEATURE_BITS = 5u;

fn bits_of(flags: vec3<bool>) -> u32 {
    return dot(vec3u(flags), vec3(1u, 2u, 4u));
}

// The edges that end at any of these corners.
fn edges_at(corners: u32) -> u32 {
    return (corners | (corners >> 1u) | (corners << 2u)) & 7u;
}

fn welds_of(slots: vec3u) -> vec3u {
    return vec3(vertices[slots.x].weld, vertices[slots.y].weld, vertices[slots.z].weld);
}

fn tangled_corners(slots: vec3u) -> u32 {
    if TASK == FIND_TANGLES {
        return 7u;
    }
    let words = STATUS_WORDS + slots * SLOT_WORDS + IS_TANGLED;
    return atomicLoad(&sums[words.x]) | (atomicLoad(&sums[words.y]) << 1u) | (atomicLoad(&sums[words.z]) << 2u);
}

// The features of one element against another's face: its vertices, and then its edges from FIRST_CROSSING.
fn against_face(own: u32, face: u32, touching: u32, released: u32) -> u32 {
    let crossings = select(0u, (own / OWNS_EDGE) & edges_at(released) & ~edges_at(touching), (own & IS_TRIANGLE) != 0u);
    let all_features = ((own / OWNS_VERTEX) & 7u & ~touching & ~released) | (crossings << FIRST_CROSSING);
    return select(0u, all_features, (face & IS_TRIANGLE) != 0u);
}

// A bit for each feature of two elements that is to be tested.
fn features(one: Element, other: Element) -> u32 {
    let own_welds = welds_of(one.slots);
    let welds = welds_of(other.slots);
    let same = vec3(bits_of(welds == own_welds.xxx), bits_of(welds == own_welds.yyy), bits_of(welds == own_welds.zzz));
    let loose = vec2(tangled_corners(one.slots), tangled_corners(other.slots));
    var found = against_face(one.flags, other.flags, bits_of(same != vec3(0u)), select(loose.x, 0u, loose.y == 0u))
        | (against_face(other.flags, one.flags, same.x | same.y | same.z, select(loose.y, 0u, loose.x == 0u)) << 3u);
    for (var edges = (one.flags / OWNS_EDGE) & 7u; edges != 0u && TASK != FIND_TANGLES; edges &= edges - 1u) {
        let nth = firstTrailingBit(edges);
        let barred = same[nth] | same[(nth + 1u) % 3u] | select(0u, loose.y, ((edges_at(loose.x) >> nth) & 1u) != 0u);
        found |= ((other.flags / OWNS_EDGE) & 7u & ~edges_at(barred)) << (FIRST_EDGES + 3u * nth);
    }
    return found;
}

fn slots_of(one: vec3u, other: vec3u, feature: u32) -> vec4u {
    if feature >= FIRST_EDGES {
        return vec4(edge_of(one, (feature - FIRST_EDGES) / 3u), edge_of(other, feature % 3u));
    }
    return select(vec4(other[feature % 3u], one), vec4(one[feature % 3u], other), feature < 3u);
}

// The sum of each side's least value.
fn least_on_each_side(are_edges: bool, values: vec4f) -> f32 {
    return select(values.x + min(values.y, min(values.z, values.w)), min(values.x, values.y) + min(values.z, values.w), are_edges);
}

// A pair's reach, or zero if it cannot come within that while the forecast holds.
fn sift(are_edges: bool, slots: vec4u) -> f32 {
    if slots.x < world.particle_slots {
        return (vertices[slots.x].radius + vertices[slots.w].radius) * PARTICLE_REACH;
    }
    let a = tracks[slots.x];
    let b = tracks[slots.y];
    let c = tracks[slots.z];
    let d = tracks[slots.w];
    var starts = arms_of(a.forecast_start, b.forecast_start, c.forecast_start, d.forecast_start);
    var ends = arms_of(a.forecast_end, b.forecast_end, c.forecast_end, d.forecast_end);
    var margins = -least_on_each_side(are_edges, -vec4(a.margin, b.margin, c.margin, d.margin));
    if TASK == FIND_UNSAFE_AGAIN {
        starts = starts_of(slots);
        ends = ends_of(slots);
        margins = 0.0;
    }
    let normal = proximity(are_edges, starts).normal;
    let gap = min(separation(are_edges, starts, normal), separation(are_edges, ends, normal)) - margins;
    if !(gap < padding_of(slots.x) + padding_of(slots.w)) {
        return 0.0;
    }
    let p = vertices[slots.x];
    let q = vertices[slots.y];
    let r = vertices[slots.z];
    let s = vertices[slots.w];
    let at_rest = arms_of(p.rest, q.rest, r.rest, s.rest);
    let direct = select(FAR, length(span(at_rest, proximity(are_edges, at_rest).levers)), p.body == s.body);
    let across_seams = least_on_each_side(are_edges, vec4(p.seam_distance, q.seam_distance, r.seam_distance, s.seam_distance));
    let least = least_of(vec4(p.least_reach, q.least_reach, r.least_reach, s.least_reach));
    let width = least_of(vec4(p.width, q.width, r.width, s.width));
    let found = reach(p.radius + s.radius, min(direct, across_seams), width, least);
    // The zones need only the pairs that may be unsafe.
    return select(0.0, found, gap < found * select(1.0, SAFE_GAP, TASK == FIND_UNSAFE_AGAIN));
}

// The particles are numbered after the elements, and searched round in the same way.
fn is_particle(own: u32) -> bool {
    return own >= job.elements;
}

// A particle is an element that has one vertex and no face.
fn element_of(own: u32) -> Element {
    var element = elements[min(own, job.elements - 1u)];
    if is_particle(own) {
        element.slots = vec3(own - job.elements);
        element.flags = OWNS_VERTEX | ON_BORDER;
    }
    return element;
}

fn sides_of(own: u32) -> Sides {
    if is_particle(own) {
        return around_path(own - job.elements, vertices[own - job.elements].radius * PARTICLE_REACH);
    }
    return nodes[own].sides;
}

// An element's corners at the start of the time that the search covers and at its end, and how far its pairs can reach.
struct Swept {
    early: mat3x3f,
    late: mat3x3f,
    range: f32,
}

fn swept(slots: vec3u) -> Swept {
    let a = tracks[slots.x];
    let b = tracks[slots.y];
    let c = tracks[slots.z];
    let padding = max(padding_of(slots.x), max(padding_of(slots.y), padding_of(slots.z)));
    if TASK == FIND_UNSAFE_AGAIN {
        return Swept(mat3x3(a.start, b.start, c.start), mat3x3(a.end, b.end, c.end), padding * SAFE_GAP);
    }
    let early = mat3x3(a.forecast_start, b.forecast_start, c.forecast_start);
    return Swept(early, mat3x3(a.forecast_end, b.forecast_end, c.forecast_end), padding + max(a.margin, max(b.margin, c.margin)));
}

// Whether one triangle's plane keeps two elements out of reach. The boxes of tilted triangles overlap across several
// layers of a heap, and this rules most of those out.
fn is_beside_plane(one: Swept, other: Swept) -> bool {
    let normal = direction(shape(one.early).xyz);
    let early = mat2x3(normal * one.early, normal * other.early);
    let late = mat2x3(normal * one.late, normal * other.late);
    let over = min(lowest(early[1]) + lowest(-early[0]), lowest(late[1]) + lowest(-late[0]));
    let under = min(lowest(early[0]) + lowest(-early[1]), lowest(late[0]) + lowest(-late[1]));
    return max(over, under) > one.range + other.range;
}

fn lowest(values: vec3f) -> f32 {
    return min(values.x, min(values.y, values.z));
}

// Lists the pairs of two elements whose boxes overlap.
fn list_features(own: u32, other: u32) {
    let one = elements[min(own, other)];
    let later = element_of(max(own, other));
    if (TASK == FIND_UNSAFE_AGAIN && are_in_one_zone(one.slots, later.slots))
        || (!is_particle(own) && is_beside_plane(swept(one.slots), swept(later.slots))) {
        return;
    }
    for (var left = features(one, later); left != 0u; left &= left - 1u) {
        let feature = firstTrailingBit(left);
        if TASK == FIND_TANGLES {
            act(min(own, other), max(own, other), feature, 0.0);
        } else {
            let slots = slots_of(one.slots, later.slots, min(feature, FIRST_CROSSING - 1u));
            append(own, other, feature, select(sift(feature >= FIRST_EDGES, slots), FAR, feature >= FIRST_CROSSING));
        }
    }
}

fn are_smooth_neighbours(leaf: u32, other: u32) -> bool {
    var found = false;
    if dot(nodes[leaf_node(leaf)].axis, nodes[leaf_node(other)].axis) > SMOOTH_TURN {
        for (var at = lists[leaf]; at < lists[leaf + 1u] && !found; at++) {
            found = lists[at] == other;
        }
    }
    return found;
}

// A bit for each of the `wanted` nodes from `first` that overlaps `sides`.
fn overlapping(first: u32, wanted: u32, sides: Sides) -> u32 {
    var found = 0u;
    for (var left = wanted; left != 0u; left &= left - 1u) {
        found |= u32(overlaps(nodes[first + firstTrailingBit(left)].sides, sides)) << firstTrailingBit(left);
    }
    return found;
}

// A bit for each element of a leaf that `own` may be tested against. `body` and `flags` are its own.
fn partners(own: u32, body: u32, flags: u32, leaf: u32) -> u32 {
    let own_leaf = own / BRANCHES;
    if !meet(body, vertices[elements[leaf * BRANCHES].slots.x].body) {
        return 0u;
    } else if TASK == FIND_UNSAFE_AGAIN || is_particle(own) {
        return 0xffffu;
    }
    // Of two leaves, the one that lists their pairs is chosen by parity, so that no layer of a heap has all the work.
    if leaf != own_leaf && (leaf < own_leaf) == ((leaf + own_leaf) % 2u == 0u) {
        return 0u;
    }
    var wanted = select(0xffffu, (0xfffeu << (own % BRANCHES)) & 0xffffu, leaf == own_leaf);
    if (flags & ON_BORDER) == 0u && are_smooth_neighbours(own_leaf, leaf) {
        wanted &= nodes[leaf_node(leaf)].on_border;
    }
    return wanted;
}

fn groups() -> u32 {
    return arrayLength(&elements) / (BRANCHES * BRANCHES);
}

fn search_around_element(own: u32) {
    let sides = sides_of(own);
    let element = element_of(own);
    let body = vertices[element.slots.x].body;
    for (var group = 0u; group < groups(); group++) {
        if !overlaps(nodes[group_node(group)].sides, sides) {
            continue;
        }
        for (var leaves = overlapping(leaf_node(group * BRANCHES), 0xffffu, sides); leaves != 0u; leaves &= leaves - 1u) {
            let leaf = group * BRANCHES + firstTrailingBit(leaves);
            for (var others = overlapping(leaf * BRANCHES, partners(own, body, element.flags, leaf), sides); others != 0u; others &= others - 1u) {
                list_features(own, leaf * BRANCHES + firstTrailingBit(others));
            }
        }
    }
}
