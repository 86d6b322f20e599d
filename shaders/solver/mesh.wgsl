// Writes one body's vertices and triangles in the order of their indices, for a program's own renderer.

struct MeshShape {
    // Where the body starts in `heads`, and in `corners`.
    first: u32,
    first_corner: u32,
    // The number of its own slots, and of those with the spares that tearing uses.
    slots: u32,
    room: u32,
    is_reordered: u32,
    corners: u32,
}

struct MeshInstant {
    // The index of the oldest live particle, modulo `room`.
    oldest: u32,
    count: u32,
    // How many of the live particles have a position in `previous`.
    known: u32,
    blend: f32,
}

struct MeshVertex {
    position: array<f32, 3>,
    normal: array<f32, 3>,
}

@group(0) @binding(8) var<storage> shape: MeshShape;
@group(0) @binding(9) var<uniform> instant: MeshInstant;
@group(0) @binding(10) var<storage> previous: array<vec4f>;
@group(0) @binding(11) var<storage> slot_of_index: array<u32>;
// The slot at each corner, and the vertex that was there before any tear.
@group(0) @binding(12) var<storage> corners: array<u32>;
@group(0) @binding(13) var<storage> origins: array<u32>;
// Where each of those vertices' corners are in this same array.
@group(0) @binding(14) var<storage> fans: array<u32>;
@group(0) @binding(15) var<storage, read_write> vertices: array<MeshVertex>;
@group(0) @binding(16) var<storage, read_write> indices: array<u32>;

// A vertex's spare slots follow its own.
@compute @workgroup_size(PARTICLE_GROUP)
fn write_indices(@builtin(global_invocation_id) id: vec3u) {
    if id.x < shape.corners {
        let origin = origins[id.x];
        let copy = corners[shape.first_corner + id.x] - shape.first - slot_of_index[origin];
        indices[id.x] = origin + copy * shape.slots;
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn write_positions(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= instant.count {
        return;
    }
    var slot = (instant.oldest + id.x) % shape.room;
    if shape.is_reordered != 0u {
        slot = slot_of_index[slot];
    }
    var position = heads[shape.first + slot].xyz;
    if id.x < instant.known {
        position += (previous[slot].xyz - position) * (1.0 - instant.blend);
    }
    vertices[id.x].position = array(position.x, position.y, position.z);
}

fn position_at(corner: u32) -> vec3f {
    let position = vertices[indices[corner]].position;
    return vec3(position[0], position[1], position[2]);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn write_normals(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= instant.count {
        return;
    }
    let origin = id.x % shape.slots;
    var area = vec3f();
    for (var entry = fans[origin]; entry < fans[origin + 1u]; entry++) {
        let first = fans[entry] / 3u * 3u;
        let a = position_at(first);
        area += cross(position_at(first + 1u) - a, position_at(first + 2u) - a) * f32(indices[fans[entry]] == id.x);
    }
    let normal = area * div_or_zero(1.0, length(area));
    vertices[id.x].normal = array(normal.x, normal.y, normal.z);
}
