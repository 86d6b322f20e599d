// Walks the hierarchies of mesh colliders, which are in a texture. The twin of src/physics/collider/hierarchy.rs.

const NO_TRIANGLE = 0xffffffffu;
const CREASE_COSINE = 0.9f;
const TABLE_WIDTH = 4096u;

// Tables are textures, since a stage may bind only eight storage buffers.
fn table_place(entry: u32) -> vec2u {
    return vec2(entry % TABLE_WIDTH, entry / TABLE_WIDTH);
}

// `table` in src/physics/collider/gpu.rs gives the layout.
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
    is_in_crease: bool,
}

fn mesh_entry(entry: u32) -> vec4u {
    return textureLoad(hierarchies, table_place(entry), 0);
}

fn load_hierarchy(surface: Surface) -> Hierarchy {
    let first = mesh_entry(surface.hierarchy);
    let second = mesh_entry(surface.hierarchy + 1u);
    return Hierarchy(surface.hierarchy + 2u, first.x, first.y, first.z, first.w, second.x, second.y != 0u);
}

fn mesh_node(mesh: Hierarchy, number: u32) -> MeshNode {
    let low = mesh_entry(mesh.nodes + 2u * number);
    let high = mesh_entry(mesh.nodes + 2u * number + 1u);
    return MeshNode(bitcast<vec3f>(low.xyz), low.w, bitcast<vec3f>(high.xyz), high.w);
}

fn mesh_point(mesh: Hierarchy, number: u32) -> vec3f {
    return bitcast<vec3f>(mesh_entry(mesh.points + number).xyz);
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
            let away = -foot_on_triangle(at_corner[0] - point, ab, ac).point;
            let square = dot(away, away);
            let agreement = dot(away, nearest.away);
            let differs = agreement * abs(agreement) < square * least * (CREASE_COSINE * CREASE_COSINE);
            nearest.is_in_crease = nearest.is_in_crease || (nearest.is_found && max(square, least) < touching && differs);
            if square < least {
                nearest = NearestOnMesh(true, away, cross(ab, ac) * mesh_winding(mesh, node.triangle), nearest.is_in_crease);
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
    let root = mesh_node(mesh, 0u);
    var lines = mat3x3(1.0, 0.137, 0.291, 0.219, 1.0, -0.173, -0.113, 0.257, 1.0);
    var votes = 0.0;
    for (var nth = 0u; nth < 3u && abs(votes) < 3.0; nth++) {
        let parities = mesh_parities(mesh, point, lines[nth] * distance(root.min, root.max), -1.0);
        votes += parities.x + parities.y;
    }
    return votes;
}
