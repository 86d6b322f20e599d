// The corners and edges of an obstacle, in its own frame. The twin of src/physics/collider/face/feature.rs.

const CONE_TOLERANCE = 0.1f;
const FLAT_ANGLE = 1e-4f;
const SEARCH_LEEWAY = 1.02f;
const NO_FEATURE = 0xffffffffu;

struct Obstacle {
    surface: Surface,
    // It means nothing unless the surface is a mesh.
    mesh: Hierarchy,
}

struct Segment {
    start: vec3f,
    along: vec3f,
    is_edge: bool,
}

struct Facing {
    is_outward: bool,
    is_inward: bool,
}

// The space within `range` of a triangle, as its box and its plane bound it.
struct Region {
    centre: vec3f,
    size: vec3f,
    corner: vec3f,
    normal: vec3f,
    range: f32,
}

// A search for features: the next node, and a bit for each feature from `first` on that is yet to be offered.
struct FeatureSearch {
    node: u32,
    first: u32,
    waiting: u32,
}

fn digits_of(feature: u32) -> vec3u {
    return vec3(feature % 3u, feature / 3u % 3u, feature / 9u);
}

fn obstacle_gap(obstacle: Obstacle, point: vec3f, reach: f32) -> Gap {
    if is_mesh(obstacle.surface) {
        return mesh_gap(obstacle.surface, point, reach, reach).found;
    }
    let found = box_gap(point, obstacle.surface.half_size);
    return Gap(found.distance - obstacle.surface.rounding, found.normal);
}

fn region_round(obstacle: Obstacle, at: mat3x3f, within: f32) -> Region {
    let low = min(min(at[0], at[1]), at[2]);
    let high = max(max(at[0], at[1]), at[2]);
    let normal = cross(at[1] - at[0], at[2] - at[0]);
    return Region((low + high) * 0.5, (high - low) * 0.5, at[0], normal, (within + obstacle.surface.rounding) * SEARCH_LEEWAY);
}

fn region_meets(region: Region, low: vec3f, high: vec3f) -> bool {
    let middle = (low + high) * 0.5;
    let extent = (high - low) * 0.5;
    let apart = max(abs(middle - region.centre) - extent - region.size, vec3(0.0));
    let height = abs(dot(region.normal, middle - region.corner)) - dot(abs(region.normal), extent);
    return dot(apart, apart) < region.range * region.range && height <= region.range * length(region.normal);
}

fn may_have_features(obstacle: Obstacle, region: Region) -> bool {
    var clearance = box_gap(region.centre, obstacle.surface.half_size).distance;
    if is_mesh(obstacle.surface) {
        clearance = glance_at(obstacle.mesh, region.centre).clearance;
    }
    return clearance < length(region.size) + region.range;
}

fn start_search(obstacle: Obstacle) -> FeatureSearch {
    if is_mesh(obstacle.surface) {
        return FeatureSearch();
    }
    var waiting = 0u;
    for (var feature = 0u; feature < 27u; feature++) {
        let digits = digits_of(feature);
        let is_there = dot(vec3u(digits == vec3(1u)), vec3(1u)) < 2u && all((digits == vec3(2u)) | (obstacle.surface.half_size > vec3(0.0)));
        waiting |= u32(is_there) << feature;
    }
    return FeatureSearch(NO_FEATURE, 0u, waiting);
}

// The next feature that may be in the region, or NO_FEATURE.
fn next_feature(obstacle: Obstacle, region: Region, search: ptr<function, FeatureSearch>) -> u32 {
    var found = NO_FEATURE;
    while found == NO_FEATURE {
        if (*search).waiting != 0u {
            let feature = (*search).first + firstTrailingBit((*search).waiting);
            (*search).waiting &= (*search).waiting - 1u;
            let segment = segment_of(obstacle, feature);
            let end = segment.start + segment.along;
            if region_meets(region, min(segment.start, end), max(segment.start, end)) && !is_flat_edge(obstacle, feature, segment) {
                found = feature;
            }
        } else if HAS_MESHES && (*search).node < obstacle.mesh.node_count {
            let node = mesh_node(obstacle.mesh, (*search).node);
            let enters = region_meets(region, node.min, node.max);
            (*search).node = select(node.end, (*search).node + 1u, enters);
            if enters && node.triangle != NO_TRIANGLE {
                (*search).first = 6u * node.triangle;
                (*search).waiting = mesh_entry(obstacle.mesh.triangles + 2u * node.triangle).w;
            }
        } else {
            break;
        }
    }
    return found;
}

fn ends_of(mesh: Hierarchy, feature: u32) -> vec2u {
    let numbers = mesh_entry(mesh.triangles + 2u * (feature / 6u));
    return vec2(numbers[feature % 3u], numbers[(feature + u32(feature % 6u >= 3u)) % 3u]);
}

fn segment_of(obstacle: Obstacle, feature: u32) -> Segment {
    if is_mesh(obstacle.surface) {
        let ends = ends_of(obstacle.mesh, feature);
        let start = mesh_point(obstacle.mesh, ends.x);
        return Segment(start, mesh_point(obstacle.mesh, ends.y) - start, feature % 6u >= 3u);
    }
    let middle = (vec3f(digits_of(feature)) - 1.0) * obstacle.surface.half_size;
    let half = obstacle.surface.half_size - abs(middle);
    return Segment(middle - half, half + half, dot(half, half) > 0.0);
}

fn wings_of(mesh: Hierarchy, feature: u32, start: vec3f) -> mat2x3f {
    let entry = mesh.triangles + 2u * (feature / 6u);
    let own = mesh_entry(entry)[(feature + 2u) % 3u];
    return mat2x3(mesh_point(mesh, own) - start, mesh_point(mesh, mesh_entry(entry + 1u)[feature % 3u]) - start);
}

fn is_flat_edge(obstacle: Obstacle, feature: u32, segment: Segment) -> bool {
    if !(is_mesh(obstacle.surface) && segment.is_edge) || deforms(obstacle.mesh) {
        return false;
    }
    let wings = wings_of(obstacle.mesh, feature, segment.start);
    let one = cross(segment.along, wings[0]);
    let other = cross(segment.along, wings[1]);
    return length(cross(one, other)) < -dot(one, other) * FLAT_ANGLE;
}

// Widens the least and the greatest cosine so far to take in that of a wing.
fn with_wing(cosines: vec2f, direction: vec3f, along: vec3f, wing: vec3f) -> vec2f {
    let across = wing - along * div_or_zero(dot(wing, along), dot(along, along));
    let cosine = div_or_zero(dot(direction, across), length(across));
    return vec2(min(cosines.x, cosine), max(cosines.y, cosine));
}

fn facing_of(obstacle: Obstacle, feature: u32, segment: Segment, direction: vec3f) -> Facing {
    var cosines = vec2(0.0);
    var outward: vec3f;
    if is_mesh(obstacle.surface) {
        let mesh = obstacle.mesh;
        if segment.is_edge {
            let wings = wings_of(mesh, feature, segment.start);
            cosines = with_wing(with_wing(cosines, direction, segment.along, wings[0]), direction, segment.along, wings[1]);
        } else {
            let ring = mesh.rings + 2u * mesh_entry(mesh.triangles + 2u * (feature / 6u))[feature % 3u];
            for (var nth = 0u; nth < 8u; nth++) {
                let wing = mesh_point(mesh, mesh_entry(ring + nth / 4u)[nth % 4u]) - segment.start;
                cosines = with_wing(cosines, direction, segment.along, wing);
            }
        }
        let at = mesh_corners(mesh, feature / 6u);
        outward = cross(at[1] - at[0], at[2] - at[0]) * select(0.0, sense_of(obstacle.surface) * mesh_winding(mesh, feature / 6u), mesh.is_closed);
    } else {
        let sides = vec3f(digits_of(feature)) - 1.0;
        let wings = -sides * obstacle.surface.half_size;
        cosines = with_wing(cosines, direction, segment.along, vec3(wings.x, 0.0, 0.0));
        cosines = with_wing(cosines, direction, segment.along, vec3(0.0, wings.y, 0.0));
        cosines = with_wing(cosines, direction, segment.along, vec3(0.0, 0.0, wings.z));
        outward = select(sides, vec3(0.0), obstacle.surface.rounding > 0.0);
    }
    let is_inward = dot(direction, outward) < 0.0 && cosines.x + cosines.y > -CONE_TOLERANCE;
    return Facing(!is_inward && cosines.y < CONE_TOLERANCE, is_inward);
}
