// Walks the hierarchies of mesh colliders, which are in a texture. The twin of src/physics/collider/hierarchy.rs.

const NO_TRIANGLE = 0xffffffffu;
const CREASE_COSINE = 0.9f;
const TABLE_WIDTH = 4096u;

// Tables are textures, since a stage may bind only eight storage buffers.
fn table_place(entry: u32) -> vec2u {
    return vec2(entry % TABLE_WIDTH, entry / TABLE_WIDTH);
}

// `Layout` in src/physics/collider/gpu.rs gives the layout.
@group(0) @binding(5) var hierarchies: texture_2d<u32>;

// Where the parts of one hierarchy start in the texture.
struct Hierarchy {
    grid: u32,
    nodes: u32,
    node_count: u32,
    triangles: u32,
    points: u32,
    rings: u32,
    is_closed: bool,
    // How far after a point's or a node's entry its change over the step is. Zero if the mesh keeps its shape.
    changes: u32,
    // How much of the step has passed.
    share: f32,
    inverse_dt: f32,
}

struct MeshNode {
    min: vec3f,
    end: u32,
    max: vec3f,
    triangle: u32,
}

struct NearestOnMesh {
    is_found: bool,
    away: vec3f,
    outward: vec3f,
    velocity: vec3f,
    is_in_crease: bool,
}

fn mesh_entry(entry: u32) -> vec4u {
    return textureLoad(hierarchies, table_place(entry), 0);
}

fn hierarchy_at(start: u32) -> Hierarchy {
    let first = mesh_entry(start);
    let second = mesh_entry(start + 1u);
    return Hierarchy(start + 2u, first.x, first.y, first.z, first.w, second.x, second.y != 0u, second.z, 0.0, 0.0);
}

fn load_hierarchy(surface: Surface) -> Hierarchy {
    var mesh = hierarchy_at(surface.hierarchy);
    mesh.share = surface.half_size.x;
    mesh.inverse_dt = surface.half_size.y;
    return mesh;
}

fn deforms(mesh: Hierarchy) -> bool {
    return MESHES_DEFORM && mesh.changes != 0u;
}

// How far a point or a box's corner moves in the step, and the longest move of the points that it stands for.
fn change_of(mesh: Hierarchy, entry: u32) -> vec4f {
    if MESHES_DEFORM {
        return select(vec4(0.0), bitcast<vec4f>(mesh_entry(entry + mesh.changes)), mesh.changes != 0u);
    }
    return vec4(0.0);
}

fn entry_at(mesh: Hierarchy, entry: u32, share: f32) -> vec3f {
    let start = bitcast<vec3f>(mesh_entry(entry).xyz);
    return select(start, start + change_of(mesh, entry).xyz * share, MESHES_DEFORM);
}

fn mesh_node(mesh: Hierarchy, number: u32) -> MeshNode {
    let low = mesh.nodes + 2u * number;
    return MeshNode(entry_at(mesh, low, mesh.share), mesh_entry(low).w, entry_at(mesh, low + 1u, mesh.share), mesh_entry(low + 1u).w);
}

// The corners of the box that holds the mesh throughout the step.
fn mesh_root(mesh: Hierarchy) -> mat2x3f {
    let low = min(entry_at(mesh, mesh.nodes, 0.0), entry_at(mesh, mesh.nodes, 1.0));
    return mat2x3(low, max(entry_at(mesh, mesh.nodes + 1u, 0.0), entry_at(mesh, mesh.nodes + 1u, 1.0)));
}

fn mesh_speed(mesh: Hierarchy) -> f32 {
    return change_of(mesh, mesh.nodes).w * mesh.inverse_dt;
}

fn mesh_point(mesh: Hierarchy, number: u32) -> vec3f {
    return entry_at(mesh, mesh.points + number, mesh.share);
}

fn corner_velocities(mesh: Hierarchy, triangle: u32) -> mat3x3f {
    let entries = mesh.points + mesh_entry(mesh.triangles + 2u * triangle);
    return mat3x3(change_of(mesh, entries.x).xyz, change_of(mesh, entries.y).xyz, change_of(mesh, entries.z).xyz) * mesh.inverse_dt;
}

fn velocity_on(mesh: Hierarchy, triangle: u32, weights: vec2f) -> vec3f {
    if MESHES_DEFORM {
        return corner_velocities(mesh, triangle) * vec3(1.0 - weights.x - weights.y, weights);
    }
    return vec3(0.0);
}

fn mesh_corners(mesh: Hierarchy, triangle: u32) -> mat3x3f {
    let numbers = mesh_entry(mesh.triangles + 2u * triangle);
    return mat3x3(mesh_point(mesh, numbers.x), mesh_point(mesh, numbers.y), mesh_point(mesh, numbers.z));
}

fn mesh_winding(mesh: Hierarchy, triangle: u32) -> f32 {
    return bitcast<f32>(mesh_entry(mesh.triangles + 2u * triangle + 1u).w);
}

fn slowness_of(path: vec3f) -> vec3f {
    return 1.0 / select(path, vec3(1e-20), abs(path) < vec3(1e-20));
}

fn node_is_on_path(node: MeshNode, start: vec3f, slowness: vec3f, radius: f32, shares: vec2f) -> bool {
    let one = (node.min - start - radius) * slowness;
    let other = (node.max - start + radius) * slowness;
    let enters = min(one, other);
    let leaves = max(one, other);
    return max(max(shares.x, enters.x), max(enters.y, enters.z)) <= min(min(shares.y, leaves.x), min(leaves.y, leaves.z));
}

fn nearest_on_mesh(mesh: Hierarchy, point: vec3f, limit: f32, radius: f32) -> NearestOnMesh {
    var nearest = NearestOnMesh();
    var least = limit * limit;
    let touching = min(radius * radius, least);
    for (var at = 0u; at < mesh.node_count;) {
        let node = mesh_node(mesh, at);
        let outside = point - clamp(point, node.min, node.max);
        let is_near = dot(outside, outside) < max(least, touching);
        at = select(node.end, at + 1u, is_near);
        if is_near && node.triangle != NO_TRIANGLE {
            let at_corner = mesh_corners(mesh, node.triangle);
            let ab = at_corner[1] - at_corner[0];
            let ac = at_corner[2] - at_corner[0];
            let foot = foot_on_triangle(at_corner[0] - point, ab, ac);
            let away = -foot.point;
            let square = dot(away, away);
            let agreement = dot(away, nearest.away);
            let differs = agreement * abs(agreement) < square * least * (CREASE_COSINE * CREASE_COSINE);
            nearest.is_in_crease = nearest.is_in_crease || (nearest.is_found && max(square, least) < touching && differs);
            if square < least {
                let outward = cross(ab, ac) * mesh_winding(mesh, node.triangle);
                nearest = NearestOnMesh(true, away, outward, velocity_on(mesh, node.triangle, foot.weights), nearest.is_in_crease);
                least = square;
            }
        }
    }
    return nearest;
}

fn mesh_parities(mesh: Hierarchy, point: vec3f, path: vec3f, first_share: f32) -> vec2f {
    let slowness = slowness_of(path);
    let per_share = path * div_or_zero(1.0, dot(path, path));
    var parities = vec2(1.0);
    for (var at = 0u; at < mesh.node_count;) {
        let node = mesh_node(mesh, at);
        let is_near = node_is_on_path(node, point, slowness, 0.0, vec2(first_share, 1.0));
        at = select(node.end, at + 1u, is_near);
        if is_near && node.triangle != NO_TRIANGLE {
            let arms = mesh_corners(mesh, node.triangle) - mat3x3(point, point, point);
            let shares = per_share * arms;
            let a = arms[0] - path * shares.x;
            let b = arms[1] - path * shares.y;
            let c = arms[2] - path * shares.z;
            let parts = path * mat3x3(cross(b, c), cross(c, a), cross(a, b));
            if all(parts > vec3(0.0)) || all(parts < vec3(0.0)) {
                let share = dot(parts, shares) / (parts.x + parts.y + parts.z);
                if first_share < share && share < 1.0 {
                    parities *= select(vec2(1.0, -1.0), vec2(-1.0, 1.0), share < 0.0);
                }
            }
        }
    }
    return parities;
}

fn side_of_mesh(mesh: Hierarchy, point: vec3f) -> f32 {
    let root = mesh_root(mesh);
    var lines = mat3x3(1.0, 0.137, 0.291, 0.219, 1.0, -0.173, -0.113, 0.257, 1.0);
    var votes = 0.0;
    for (var nth = 0u; nth < 3u && abs(votes) < 3.0; nth++) {
        let parities = mesh_parities(mesh, point, lines[nth] * distance(root[0], root[1]), -1.0);
        votes += parities.x + parities.y;
    }
    return votes;
}
