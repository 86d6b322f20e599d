// The corners, edges and triangles of a box or a mesh. The twin of src/physics/rigid/outline.rs.

const FLAT = 1e-4f;

struct Outline {
    mesh: Hierarchy,
    scale: vec3f,
    sense: f32,
}

struct Facet {
    number: u32,
    numbers: vec3u,
    owns: u32,
    wings: vec3u,
    corners: mat3x3f,
    outward: vec3f,
}

fn is_round(shape: Surface) -> bool {
    return shape.form == SOLID && shape.rounding > 0.0;
}

fn segment_of(shape: Surface) -> mat2x3f {
    let half = shape.up * shape.half_size.y;
    return mat2x3(shape.centre - half, half + half);
}

fn bounds_of(points: mat3x3f, margin: f32) -> mat2x3f {
    return mat2x3(min(min(points[0], points[1]), points[2]) - margin, max(max(points[0], points[1]), points[2]) + margin);
}

fn overlap(one: mat2x3f, other: mat2x3f) -> bool {
    return all(one[0] <= other[1]) && all(other[0] <= one[1]);
}

fn outline_of(shape: Surface) -> Outline {
    if is_mesh(shape) {
        return Outline(load_hierarchy(shape), vec3(1.0), sense_of(shape));
    }
    return Outline(hierarchy_at(job.cube), shape.half_size, 1.0);
}

fn deforming_speed(shape: Surface) -> f32 {
    if MESHES_DEFORM && is_mesh(shape) {
        return mesh_speed(load_hierarchy(shape));
    }
    return 0.0;
}

fn outline_point(outline: Outline, number: u32) -> vec3f {
    return mesh_point(outline.mesh, number) * outline.scale;
}

fn facet_of(outline: Outline, number: u32) -> Facet {
    let first = mesh_entry(outline.mesh.triangles + 2u * number);
    let wings = mesh_entry(outline.mesh.triangles + 2u * number + 1u).xyz;
    let at = mat3x3(outline_point(outline, first.x), outline_point(outline, first.y), outline_point(outline, first.z));
    let outward = unit(cross(at[1] - at[0], at[2] - at[0])) * (mesh_winding(outline.mesh, number) * outline.sense);
    return Facet(number, first.xyz, first.w, wings, at, outward);
}

// Goes on from the node `at` to the next triangle whose box overlaps `bounds`, and gives it or NO_TRIANGLE.
fn next_triangle(outline: Outline, bounds: mat2x3f, at: ptr<function, u32>) -> u32 {
    while *at < outline.mesh.node_count {
        let node = mesh_node(outline.mesh, *at);
        let enters = overlap(mat2x3(node.min * outline.scale, node.max * outline.scale), bounds);
        *at = select(node.end, *at + 1u, enters);
        if enters && node.triangle != NO_TRIANGLE {
            return node.triangle;
        }
    }
    return NO_TRIANGLE;
}

fn owns_corner(facet: Facet, nth: u32) -> bool {
    return (facet.owns & (1u << nth)) != 0u;
}

// Whether the triangle stands for this edge, and the edge is not flat.
fn owns_sharp_edge(outline: Outline, facet: Facet, nth: u32) -> bool {
    if (facet.owns & (8u << nth)) == 0u {
        return false;
    }
    let wing = outline_point(outline, facet.wings[nth]) - facet.corners[nth];
    return facet.wings[nth] == facet.numbers[(nth + 2u) % 3u] || length(wing) * FLAT < abs(dot(wing, facet.outward));
}

fn edge_of(facet: Facet, nth: u32) -> vec3f {
    return facet.corners[(nth + 1u) % 3u] - facet.corners[nth];
}

fn is_below(arm: vec3f, normal: vec3f, cone: f32) -> bool {
    return dot(arm, normal) <= length(arm) * cone;
}

fn is_outward(outline: Outline, facet: Facet, normal: vec3f) -> bool {
    return !outline.mesh.is_closed || -0.9 < dot(facet.outward, normal);
}

fn corner_faces(outline: Outline, facet: Facet, nth: u32, normal: vec3f, cone: f32) -> bool {
    var faces = is_outward(outline, facet, normal);
    for (var other = 0u; other < 8u && faces; other++) {
        let number = mesh_entry(outline.mesh.rings + 2u * facet.numbers[nth] + other / 4u)[other % 4u];
        faces = number == facet.numbers[nth] || is_below(outline_point(outline, number) - facet.corners[nth], normal, cone);
    }
    return faces;
}

fn edge_faces(outline: Outline, facet: Facet, nth: u32, normal: vec3f, cone: f32) -> bool {
    let along = unit(edge_of(facet, nth));
    let own = facet.corners[(nth + 2u) % 3u] - facet.corners[nth];
    let wing = outline_point(outline, facet.wings[nth]) - facet.corners[nth];
    return is_outward(outline, facet, normal)
        && is_below(own - along * dot(along, own), normal, cone)
        && is_below(wing - along * dot(along, wing), normal, cone);
}
