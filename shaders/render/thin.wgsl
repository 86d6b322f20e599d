// Copies every STRIDE-th position of a body that has too many particles to draw.

override STRIDE: u32;

@group(0) @binding(0) var<storage> whole: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> picked: array<vec4f>;

@compute @workgroup_size(256)
fn thin(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&picked) {
        picked[id.x] = whole[id.x * STRIDE];
    }
}
