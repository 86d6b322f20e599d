// Keeps a particle within reach of a pin. The twin of src/physics/cloth/tether.rs.

fn project_tether(reach: vec3f, longest: f32, own_share: f32) -> vec3f {
    let size = length(reach);
    return reach * (div_or_zero(min(longest - size, 0.0), size) * own_share);
}
