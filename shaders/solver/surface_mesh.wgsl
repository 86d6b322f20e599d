// The triangles of the coupled particles.

// The slot at each corner, three to a triangle.
@group(0) @binding(24) var<storage, read_write> corners: array<u32>;
// Where in this buffer each slot's corners start, and then the corners.
@group(0) @binding(25) var<storage> fans: array<u32>;
// Each vertex's share of its triangles' area, along their normals.
@group(0) @binding(26) var<storage, read_write> areas: array<vec3f>;

// The next corner of the same triangle, or the last.
fn beside(corner: u32, turn: u32) -> u32 {
    return corner / 3u * 3u + (corner + turn) % 3u;
}
