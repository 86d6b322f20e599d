// The surface mesh: the triangles of the coupled particles.

// The slot at each corner, three to a triangle.
@group(0) @binding(24) var<storage, read_write> corners: array<u32>;
// The triangle corners around each slot (its fan): first the index at which each fan starts, and then the fans.
@group(0) @binding(25) var<storage> fans: array<u32>;
// Each vertex's share of its triangles' area, along their normals.
@group(0) @binding(26) var<storage, read_write> areas: array<vec3f>;

// Another corner of the same triangle: the next if `turn` is 1, and the previous if it is 2.
fn beside(corner: u32, turn: u32) -> u32 {
    return corner / 3u * 3u + (corner + turn) % 3u;
}
