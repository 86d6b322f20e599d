// Points that ride on a collider. src/physics/collider/binding.rs describes the fields.

const NO_SURFACE = 0xffffffffu;

struct Binding {
    offset: vec3f,
    surface: u32,
    outward: vec3f,
    triangle: u32,
    weights: vec2f,
}

struct Bound {
    position: vec3f,
    outward: vec3f,
}

fn bound_after(binding: Binding, substeps: u32) -> Bound {
    var bound = Bound(binding.offset, binding.outward);
    if binding.surface == NO_SURFACE {
        return bound;
    }
    let surface = load_surface(binding.surface, substeps);
    if MESHES_DEFORM && binding.triangle != NO_TRIANGLE {
        let at = mesh_corners(load_hierarchy(surface), binding.triangle);
        let sides = mat2x3(at[1] - at[0], at[2] - at[0]);
        let area = cross(sides[0], sides[1]);
        let along = sides[0] * div_or_zero(1.0, length(sides[0]));
        let normal = area * div_or_zero(1.0, length(area));
        let local_from_frame = mat3x3(along, cross(normal, along), normal);
        bound = Bound(at[0] + sides * binding.weights + local_from_frame * bound.position, local_from_frame * bound.outward);
    }
    return Bound(surface.centre + axes(surface) * bound.position, axes(surface) * bound.outward);
}
