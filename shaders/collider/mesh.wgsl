// The signed distance to a mesh collider, and the first impact on one. The twin of src/physics/collider/mesh.rs, and of
// the part of sweep.rs that is about meshes.

const DEEPEST_SEARCH = 4.0f;

struct Glance {
    clearance: f32,
    side: f32,
    centre: vec3f,
    foot: vec3f,
    deepest: f32,
}

struct MeshGap {
    found: Gap,
    velocity: vec3f,
    is_in_crease: bool,
}

fn sense_of(surface: Surface) -> f32 {
    return select(1.0, -1.0, surface.form == MESH_CONTAINER);
}

fn glance_at_box(mesh: Hierarchy, point: vec3f) -> Glance {
    let root = mesh_root(mesh);
    let found = box_gap(point - (root[0] + root[1]) * 0.5, (root[1] - root[0]) * 0.5);
    let centre = point + (found.normal + vec3(0.113, 0.137, 0.173)) * distance(root[0], root[1]);
    return Glance(max(found.distance, 0.0), 1.0, centre, mesh_point(mesh, 0u), 1e30);
}

fn glance_at(mesh: Hierarchy, point: vec3f) -> Glance {
    if deforms(mesh) {
        return glance_at_box(mesh, point);
    }
    let frame = bitcast<vec4f>(mesh_entry(mesh.grid));
    let counts = mesh_entry(mesh.grid + 1u).xyz;
    let root = mesh_node(mesh, 0u);
    let held = clamp(point, root.min, root.max);
    let at = min(vec3u((held - frame.xyz) / frame.w), counts - 1u);
    let cell = bitcast<vec4f>(mesh_entry(mesh.grid + 2u + at.x + counts.x * (at.y + counts.y * at.z)));
    let centre = frame.xyz + (vec3f(at) + 0.5) * frame.w;
    let within = max(abs(cell.w) - distance(held, centre), 0.0);
    let beyond = dot(point - held, point - held);
    return Glance(sqrt(beyond + within * within), select(cell.w, 1.0, beyond > 0.0), centre, cell.xyz, DEEPEST_SEARCH * frame.w);
}

// `point` and the normal are in the collider's own frame.
fn mesh_gap(surface: Surface, point: vec3f, radius: f32, reach: f32) -> MeshGap {
    let mesh = load_hierarchy(surface);
    let sense = sense_of(surface);
    let seen = glance_at(mesh, point);
    var side = select(1.0, seen.side * sense, mesh.is_closed);
    let farthest = distance(point, seen.foot) + radius;
    var nearest = NearestOnMesh();
    if seen.clearance < reach {
        nearest = nearest_on_mesh(mesh, point, min(reach, farthest), radius);
    }
    if mesh.is_closed && !(seen.clearance > 0.0) {
        if nearest.is_found {
            side = dot(nearest.away, nearest.outward) * sense;
        } else {
            side *= mesh_parities(mesh, point, seen.centre - point, 0.0).y;
        }
        if !(side > 0.0) {
            side = side_of_mesh(mesh, point) * sense;
        }
    }
    if side < 0.0 && !nearest.is_found {
        let deeper = nearest_on_mesh(mesh, point, min(farthest, seen.deepest), 0.0);
        nearest.away = select(point - seen.foot, deeper.away, deeper.is_found);
        nearest.velocity = deeper.velocity;
        nearest.is_found = true;
    }
    let outward = select(1.0, -1.0, side < 0.0);
    let size = length(nearest.away);
    let direction = select(nearest.outward * sense, nearest.away * outward, size > 0.0);
    let found = Gap(select(reach, size * outward, nearest.is_found), direction * div_or_zero(1.0, length(direction)));
    return MeshGap(found, nearest.velocity, nearest.is_in_crease);
}

fn triangle_gap(a: vec3f, ab: vec3f, ac: vec3f) -> Gap {
    let foot = foot_on_triangle(a, ab, ac).point;
    return Gap(length(foot), foot * div_or_zero(-1.0, length(foot)));
}

fn may_skip_deforming(mesh: Hierarchy, h: f32, start: vec3f, one: vec3f, other: vec3f, radius: f32) -> bool {
    let safe = radius * SAFE_SHARE;
    let longest = max(length(one), length(other)) + h * mesh_speed(mesh);
    let reach = select(0.0, longest + (radius - safe), safe < longest);
    var may = false;
    for (var at = 0u; at < mesh.node_count && !may;) {
        let node = mesh_node(mesh, at);
        let is_near = distance(start, clamp(start, node.min, node.max)) < reach;
        at = select(node.end, at + 1u, is_near);
        if is_near && node.triangle != NO_TRIANGLE {
            let carried = corner_velocities(mesh, node.triangle) * h;
            for (var corner = 0u; corner < 3u; corner++) {
                may = may || safe < max(distance(one, carried[corner]), distance(other, carried[corner]));
            }
        }
    }
    return may;
}

// Every vector is in the collider's own frame.
fn mesh_impact(surface: Surface, start: vec3f, whole_path: vec3f, duration: f32, radius: f32) -> Impact {
    let mesh = load_hierarchy(surface);
    let slowness = slowness_of(whole_path);
    let reach = radius * (1.0 - SAFE_SHARE) + duration * mesh_speed(mesh);
    var earliest = 1.0;
    var found = Impact(MISS, vec3(0.0), vec3(0.0));
    for (var at = 0u; at < mesh.node_count;) {
        let node = mesh_node(mesh, at);
        let is_near = node_is_on_path(node, start, slowness, reach, vec2(0.0, earliest));
        at = select(node.end, at + 1u, is_near);
        if is_near && node.triangle != NO_TRIANGLE {
            let at_corner = mesh_corners(mesh, node.triangle);
            let ab = at_corner[1] - at_corner[0];
            let ac = at_corner[2] - at_corner[0];
            let velocity = velocity_on(mesh, node.triangle, foot_on_triangle(at_corner[0] - start, ab, ac).weights);
            let a = at_corner[0] - (start + velocity * duration);
            let path = whole_path - velocity * duration;
            let core = core_radius(triangle_gap(a, ab, ac).distance, radius, radius);
            var impact = Impact(select(MISS, 0.0, core > 0.0), vec3(0.0), velocity);
            for (var turn = 0u; turn < NEWTON_ITERATIONS && core > 0.0; turn++) {
                if newton_step(&impact, triangle_gap(a - path * impact.share, ab, ac), path, core) {
                    break;
                }
            }
            if impact.share < earliest {
                earliest = impact.share;
                found = backed_up(impact, path, radius - core);
            }
        }
    }
    if found.share != MISS && mesh.is_closed && side_of_mesh(mesh, start + found.velocity * duration) * sense_of(surface) < 0.0 {
        found.share = MISS;
    }
    return found;
}
