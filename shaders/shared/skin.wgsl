// The pool's triangles, and what has become of the vertices that can tear.

struct Fray {
    wish: Wish,
    slot: u32,
    limit: f32,
    leader: u32,
    // Only a leader's counts.
    body_has_torn: u32,
    born: array<u32, COPIES - 1u>,
    is_spent: u32,
}

// The slot at each corner, three to a triangle.
@group(0) @binding(24) var<storage, read_write> corners: array<u32>;
// Where in this buffer each slot's corners start, and then the corners.
@group(0) @binding(25) var<storage> fans: array<u32>;
@group(0) @binding(26) var<storage, read_write> frays: array<Fray>;

// The next corner of the same triangle, or the last.
fn beside(corner: u32, turn: u32) -> u32 {
    return corner / 3u * 3u + (corner + turn) % 3u;
}
