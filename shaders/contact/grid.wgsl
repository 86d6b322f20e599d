// The twin of src/physics/contact/grid.rs. It hashes grid cells to buckets for the neighbour search.

const STRIDE_Y = 0xc13fa9a9u;
const STRIDE_Z = 0x91e10da5u;
const FARTHEST_CELL = 1e9f;
const LEEWAY = 1.001f;

struct Grid {
    per_cell: f32,
    buckets: u32,
}

struct Rows {
    low: vec3i,
    counts: vec3u,
}

fn cell_of(grid: Grid, point: vec3f) -> vec3i {
    return vec3i(floor(clamp(point * grid.per_cell, vec3(-FARTHEST_CELL), vec3(FARTHEST_CELL))));
}

fn bucket_of(grid: Grid, cell: vec3i) -> u32 {
    let spare_bits = countLeadingZeros(grid.buckets) + 1u;
    return dot(bitcast<vec3u>(cell), vec3(1u, STRIDE_Y >> spare_bits, STRIDE_Z >> spare_bits)) & (grid.buckets - 1u);
}

fn rows_over(grid: Grid, low: vec3i, high: vec3i) -> Rows {
    let counts = vec3u(abs(high - low)) + 1u;
    let is_huge = f32(counts.x) * f32(counts.y) * f32(counts.z) >= f32(grid.buckets);
    return Rows(low, select(counts, vec3(grid.buckets, 1u, 1u), is_huge));
}
