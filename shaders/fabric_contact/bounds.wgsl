// Makes a new forecast, and fits the hierarchy's boxes to it. The reasons are in src/physics/fabric_contact/leaf.rs.

const EMPTY = 1e30f;
const SMOOTH_AREA = 0.75f;
const SMOOTH_TURN = 0.8f;
const BLOWN_UP = 1000.0f;
const FIRST_FORECAST = 4u;
const LONGEST_FORECAST = 64u;
const ROUNDING = 5e-7f;

const NO_SIDES = Sides(vec3(EMPTY), vec3(EMPTY), vec3(EMPTY), vec3(EMPTY));

var<workgroup> goes_on: u32;

fn leaf_node(leaf: u32) -> u32 {
    return job.elements + leaf;
}

fn group_node(group: u32) -> u32 {
    return job.elements + job.elements / BRANCHES + group;
}

fn around(start: vec3f, end: vec3f, padding: f32) -> Sides {
    return Sides(start - padding, -start - padding, end - padding, -end - padding);
}

fn joined(one: Sides, other: Sides) -> Sides {
    return Sides(
        min(one.early_low, other.early_low),
        min(one.early_high, other.early_high),
        min(one.late_low, other.late_low),
        min(one.late_high, other.late_high),
    );
}

fn overlaps(one: Sides, other: Sides) -> bool {
    let above = min(one.early_low + other.early_high, one.late_low + other.late_high);
    let below = min(other.early_low + one.early_high, other.late_low + one.late_high);
    return all(max(above, below) < vec3(0.0));
}

// The box of a slot's path in this substep, extended to both ends of the forecast that is in force after `job`'s refit.
fn around_path(slot: u32, padding: f32) -> Sides {
    let start = tracks[slot].start - displacement_of(slot) * f32(status(job.number + 1u, FORECAST_AGE));
    return around(start, start + displacement_of(slot) * f32(status(job.number + 1u, FORECAST_SUBSTEPS)), padding);
}

// Where an element's corners are after this many substeps at their present velocities.
fn corners_after(slots: vec3u, substeps: f32) -> mat3x3f {
    let starts = mat3x3(tracks[slots.x].start, tracks[slots.y].start, tracks[slots.z].start);
    return starts + mat3x3(displacement_of(slots.x), displacement_of(slots.y), displacement_of(slots.z)) * substeps;
}

// Twice a triangle's area along its normal, and the sum of its squared edges.
fn shape(at: mat3x3f) -> vec4f {
    let edges = mat3x3(at[1] - at[0], at[2] - at[0], at[2] - at[1]);
    return vec4(cross(edges[0], edges[1]), dot(edges[0], edges[0]) + dot(edges[1], edges[1]) + dot(edges[2], edges[2]));
}

fn is_smooth_after(element: Element, substeps: f32, axis: vec3f) -> bool {
    let now = shape(corners_after(element.slots, substeps));
    return dot(axis, now.xyz) >= element.rest_area * SMOOTH_AREA * max(div_or_zero(now.w, element.rest_size), 1.0);
}

// Forecasts one vertex, and returns its box. Each of the vertex's elements writes the same values.
fn forecast(slot: u32, substeps: f32) -> Sides {
    let start = tracks[slot].start;
    let end = start + displacement_of(slot) * substeps;
    let margin = vertices[slot].margin + ROUNDING * dot(abs(end), vec3(1.0));
    tracks[slot].forecast_start = start;
    tracks[slot].forecast_end = end;
    tracks[slot].margin = margin;
    return around(start, end, margin + padding_of(slot));
}

fn refit_element(number: u32, substeps: f32) {
    let element = elements[number];
    var node = Node(NO_SIDES, vec3(0.0), u32((element.flags & ON_BORDER) != 0u));
    if element.flags != 0u {
        let slots = element.slots;
        let sides = joined(joined(forecast(slots.x, substeps), forecast(slots.y, substeps)), forecast(slots.z, substeps));
        if shape(corners_after(slots, 1.0)).w < (element.rest_size + 1e-20) * BLOWN_UP {
            node.sides = sides;
        }
        node.axis = shape(corners_after(slots, 0.0)).xyz;
    }
    nodes[number] = node;
}

// The union of the BRANCHES nodes from `first`, with the sum of their axes.
fn parent_of(first: u32) -> Node {
    var parent = Node(NO_SIDES, vec3(0.0), 0u);
    for (var nth = 0u; nth < BRANCHES; nth++) {
        let child = nodes[first + nth];
        parent = Node(joined(parent.sides, child.sides), parent.axis + child.axis, parent.on_border | (child.on_border << nth));
    }
    return parent;
}

fn refit_leaf(leaf: u32, substeps: f32) {
    var node = parent_of(leaf * BRANCHES);
    let axis = direction(node.axis);
    var is_smooth = (elements[leaf * BRANCHES].flags & IS_TRIANGLE) != 0u;
    for (var nth = 0u; nth < BRANCHES && is_smooth; nth++) {
        let element = elements[leaf * BRANCHES + nth];
        is_smooth = is_smooth_after(element, 0.0, axis) && is_smooth_after(element, substeps, axis);
    }
    node.axis = select(vec3(0.0), axis, is_smooth);
    nodes[leaf_node(leaf)] = node;
}

// A workgroup refits one group. The forecast in force is handed on to the next round's status, whether it is new or not.
@compute @workgroup_size(PARTICLE_GROUP)
fn refit(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let lasted = status(job.number, FORECAST_SUBSTEPS);
    let age = status(job.number, FORECAST_AGE);
    let next = select(select(min(4u * lasted, LONGEST_FORECAST), max(age, 1u), age < lasted), FIRST_FORECAST, lasted == 0u);
    if lane == 0u {
        let is_new = status(job.number, IS_STALE) != 0u;
        goes_on = u32(is_new);
        if group.x == 0u {
            set_status(job.number + 1u, FORECAST_SUBSTEPS, select(lasted, next, is_new));
            set_status(job.number + 1u, FORECAST_AGE, select(age, 0u, is_new));
        }
    }
    if workgroupUniformLoad(&goes_on) == 0u {
        return;
    }
    refit_element(group.x * PARTICLE_GROUP + lane, f32(next));
    storageBarrier();
    if lane < BRANCHES {
        refit_leaf(group.x * BRANCHES + lane, f32(next));
    }
    storageBarrier();
    if lane == 0u {
        nodes[group_node(group.x)] = parent_of(leaf_node(group.x * BRANCHES));
    }
}
