// Contact with a mesh. The twin of src/physics/rigid/contact/mesh.rs. A workgroup shares out one pair's triangles.

const VERTEX_CONE = 0.2f;
const EDGE_CONE = 0.02f;
const ROUND_CONE = 0.001f;

// A triangle with its shape, and its corners along the world's axes.
struct PlacedFacet {
    shape: Surface,
    outline: Outline,
    facet: Facet,
    corners: mat3x3f,
}

fn place_facet(shape: Surface, outline: Outline, number: u32) -> PlacedFacet {
    let facet = facet_of(outline, number);
    return PlacedFacet(shape, outline, facet, axes(shape) * facet.corners + mat3x3(shape.centre, shape.centre, shape.centre));
}

fn flow_of(shape: Surface, outline: Outline, number: u32) -> vec3f {
    return axes(shape) * velocity_on(outline.mesh, number, vec2(1.0 / 3.0));
}

fn is_interior(share: f32) -> bool {
    return share * (1.0 - share) > 0.0;
}

fn segment_on_mesh(first: Surface, second: Surface, lane: u32) {
    let radius = first.rounding;
    let segment = segment_of(first);
    var is_inside = false;
    for (var end = 0u; end < 2u; end++) {
        let core = segment[0] + segment[1] * f32(end);
        let near = gap_to(second, core, vec3(0.0), radius);
        if near.found.distance < 0.0 {
            offer(core - near.found.normal * radius, Gap(near.found.distance - radius, near.found.normal), near.velocity);
            is_inside = true;
        }
    }
    let outline = outline_of(second);
    let start = (segment[0] - second.centre) * axes(second);
    let along = segment[1] * axes(second);
    let near = bounds_of(mat3x3(start, start, start + along), radius + picks.reach);
    var at = select(0u, outline.mesh.node_count, is_inside);
    for (var number = next_triangle(outline, near, &at); number != NO_TRIANGLE; number = next_triangle(outline, near, &at)) {
        let facet = facet_of(outline, number);
        // The two ends against the triangle, and then the segment against its three edges and its three corners.
        for (var test = 0u; test < 8u && number % SMALL_GROUP == lane; test++) {
            let nth = (test + 1u) % 3u;
            var core = start + along * f32(test);
            var away = vec3(0.0);
            var touches = false;
            if test < 2u {
                away = -foot_on_triangle(facet.corners[0] - core, edge_of(facet, 0u), facet.corners[2] - facet.corners[0]).point;
                let height = dot(away, facet.outward);
                touches = length(away) * (1.0 - 1e-5) < select(abs(height), height, outline.mesh.is_closed);
            } else if test < 5u && owns_sharp_edge(outline, facet, nth) {
                let shares = feet_on_segments(start - facet.corners[nth], along, edge_of(facet, nth));
                core = start + along * shares.x;
                away = core - (facet.corners[nth] + edge_of(facet, nth) * shares.y);
                touches = is_interior(shares.y) && edge_faces(outline, facet, nth, unit(away), ROUND_CONE);
            } else if test >= 5u && owns_corner(facet, nth) {
                core = start + along * foot_on_segment(start - facet.corners[nth], along);
                away = core - facet.corners[nth];
                touches = corner_faces(outline, facet, nth, unit(away), ROUND_CONE);
            }
            if touches {
                let normal = axes(second) * unit(away);
                offer(second.centre + axes(second) * core - normal * radius, Gap(length(away) - radius, normal), flow_of(second, outline, number));
            }
        }
    }
}

fn clearance_from(shape: Surface, point: vec3f) -> f32 {
    if !is_mesh(shape) {
        return gap(shape, point, vec3(0.0)).distance;
    }
    let mesh = load_hierarchy(shape);
    let seen = glance_at(mesh, (point - shape.centre) * axes(shape));
    return select(seen.clearance, 0.0, mesh.is_closed && seen.side * sense_of(shape) < 0.0);
}

fn meet_polyhedra(first: Surface, second: Surface, lane: u32) {
    let outline = outline_of(first);
    let other = outline_of(second);
    let skin = picks.tolerance * SKIN;
    for (var number = lane; number < (outline.mesh.node_count + 1u) / 2u; number += SMALL_GROUP) {
        let own = place_facet(first, outline, number);
        let bounds = bounds_of(own.corners, 0.0);
        if !(clearance_from(second, (bounds[0] + bounds[1]) * 0.5) < distance(bounds[0], bounds[1]) * 0.5 + picks.reach) {
            continue;
        }
        for (var nth = 0u; nth < 4u; nth++) {
            if select(is_obstacle(second), owns_corner(own.facet, nth), nth < 3u) {
                let point = select(own.corners * vec3(1.0 / 3.0), own.corners[nth % 3u], nth < 3u);
                let near = gap_to(second, point, vec3(0.0), skin);
                if !is_obstacle(second) || near.found.distance < -skin {
                    offer(point, near.found, near.velocity);
                }
            }
        }
        let near = bounds_of(transpose(axes(second)) * (own.corners - mat3x3(second.centre, second.centre, second.centre)), picks.reach);
        var at = select(other.mesh.node_count, 0u, is_obstacle(second));
        for (var theirs = next_triangle(other, near, &at); theirs != NO_TRIANGLE; theirs = next_triangle(other, near, &at)) {
            let placed = place_facet(second, other, theirs);
            let flow = flow_of(second, other, theirs);
            let path = path_at(own.corners[0]);
            corners_on_facet(own, placed, path, 1.0, flow);
            corners_on_facet(placed, own, -path, -1.0, flow);
            edges_on_edges(own, placed, path, flow);
        }
    }
}

fn is_within_reach(distance: f32) -> bool {
    return -picks.tolerance * SKIN < distance && distance < picks.reach;
}

fn until_touching(path: vec3f, found: Gap) -> vec3f {
    return path * min(div_or_zero(max(found.distance, 0.0), -dot(found.normal, path)), 1.0);
}

// `side` is 1 if the corners are the first solid's, and -1 if not.
fn corners_on_facet(own: PlacedFacet, other: PlacedFacet, path: vec3f, side: f32, flow: vec3f) {
    let outward = axes(other.shape) * other.facet.outward;
    let a = other.corners[0];
    for (var left = own.facet.owns & 7u; left != 0u; left &= left - 1u) {
        let nth = firstTrailingBit(left);
        let point = own.corners[nth];
        for (var turn = 0u; turn < select(2u, 1u, other.outline.mesh.is_closed); turn++) {
            let normal = select(-outward, outward, turn == 0u);
            let height = dot(normal, point - a);
            if is_within_reach(height) {
                let later = point + until_touching(path, Gap(height, normal));
                let foot = foot_on_triangle(a - later, other.corners[1] - a, other.corners[2] - a).point;
                let is_over = length(foot - normal * dot(normal, foot)) < picks.tolerance * SLOP;
                if is_over && corner_faces(own.outline, own.facet, nth, -normal * axes(own.shape), VERTEX_CONE) {
                    offer(select(point - normal * height, point, side > 0.0), Gap(height, normal * side), flow);
                }
            }
        }
    }
}

// A bit for each edge that a triangle stands for, and that is not flat.
fn sharp_edges(placed: PlacedFacet) -> u32 {
    return u32(owns_sharp_edge(placed.outline, placed.facet, 0u))
        + u32(owns_sharp_edge(placed.outline, placed.facet, 1u)) * 2u
        + u32(owns_sharp_edge(placed.outline, placed.facet, 2u)) * 4u;
}

fn edges_on_edges(own: PlacedFacet, other: PlacedFacet, path: vec3f, flow: vec3f) {
    let theirs = sharp_edges(other);
    for (var left = sharp_edges(own); left != 0u; left &= left - 1u) {
        let nth = firstTrailingBit(left);
        let along = axes(own.shape) * edge_of(own.facet, nth);
        for (var others_left = theirs; others_left != 0u; others_left &= others_left - 1u) {
            let other_nth = firstTrailingBit(others_left);
            let other_along = axes(other.shape) * edge_of(other.facet, other_nth);
            let across = cross(along, other_along);
            let are_skew = dot(along, along) * dot(other_along, other_along) * 1e-4 < dot(across, across);
            let apart = own.corners[nth] - other.corners[other_nth];
            let is_near = abs(dot(unit(across), apart)) < picks.reach;
            for (var turn = 0u; turn < 2u && are_skew && is_near; turn++) {
                let normal = select(-unit(across), unit(across), turn == 0u);
                let found = Gap(dot(normal, apart), normal);
                let shares = feet_on_segments(apart + until_touching(path, found), along, other_along);
                if is_within_reach(found.distance) && is_interior(shares.x) && is_interior(shares.y)
                    && edge_faces(other.outline, other.facet, other_nth, normal * axes(other.shape), EDGE_CONE)
                    && edge_faces(own.outline, own.facet, nth, -normal * axes(own.shape), EDGE_CONE) {
                    offer(own.corners[nth] + along * shares.x, found, flow);
                }
            }
        }
    }
}
