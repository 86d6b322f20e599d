// Draws rigid bodies. A vertex is scaled by its body's half size, and then moved along its normal by the rounding.

struct RigidInstance {
    half_size: vec3f,
    rounding: f32,
    // Where its position is in `current`, and its orientation.
    body: u32,
    orientation: u32,
    // 1 if it is shaded in quarters, which shows a round body turn.
    quarters: f32,
}

@group(0) @binding(40) var<storage> instances: array<RigidInstance>;

struct RigidPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec3f,
    @location(3) uv: vec2f,
    // The normal's x and z in the body's frame, or zero if it has no quarters.
    @location(4) bearing: vec2f,
    @location(5) @interpolate(flat) body: u32,
}

@vertex
fn rigid_vertex(@builtin(vertex_index) nth: u32, @builtin(instance_index) number: u32) -> RigidPoint {
    let vertex = vertices[nth];
    let instance = instances[number];
    let earlier = previous[instance.orientation];
    let latest = current[instance.orientation];
    let turn = normalize(mix(select(earlier, -earlier, dot(earlier, latest) < 0.0), latest, look.blend));
    let position = blended(instance.body) + rotate(turn, vertex.position * instance.half_size + vertex.normal * instance.rounding);
    let bearing = vertex.normal.xz * instance.quarters;
    return RigidPoint(to_clip(position), position, rotate(turn, vertex.normal), color_of(instance.body), vec2(vertex.u, vertex.v), bearing, instance.body);
}

@fragment
fn rigid_fragment(in: RigidPoint, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let normal = normalize(select(-in.normal, in.normal, front));
    let quarter = in.bearing.x * in.bearing.y;
    let color = in.color * texel_at(in.uv) * (1.0 - 0.4 * saturate(quarter / (fwidth(quarter) + 1e-6)));
    let lit = key_light(in.position, normal, in.clip.xy);
    return vec4(to_display(shade(0.85 * color, normal, normalize(frame.eye - in.position), 0.5, lit)), 1.0);
}
