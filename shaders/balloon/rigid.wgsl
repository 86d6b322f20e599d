// The rigid motion with the same momenta as some particles. The twin of src/physics/balloon/rigid.rs.

struct Moments {
    mass: f32,
    offset: vec3f,
    linear: vec3f,
    angular: vec3f,
    squares: vec3f,
    products: vec3f,
}

struct RigidMotion {
    shift: vec3f,
    turn: vec3f,
    centre: vec3f,
    radius: f32,
}

fn moments_of(offset: vec3f, displacement: vec3f, mass: f32) -> Moments {
    let weighted = offset * mass;
    return Moments(mass, weighted, displacement * mass, cross(weighted, displacement), weighted * offset, weighted.yzx * offset.zxy);
}

fn add_moments(a: Moments, b: Moments) -> Moments {
    return Moments(a.mass + b.mass, a.offset + b.offset, a.linear + b.linear, a.angular + b.angular, a.squares + b.squares, a.products + b.products);
}

fn rigid_motion(sums: Moments) -> RigidMotion {
    let per_mass = div_or_zero(1.0, sums.mass);
    let centre = sums.offset * per_mass;
    let of_centre = moments_of(centre, sums.linear * per_mass, sums.mass);
    let squares = sums.squares - of_centre.squares;
    let spread = squares.x + squares.y + squares.z;
    let scale = div_or_zero(1.0, spread);
    let diagonal = 1.0 - squares * scale;
    let off = (of_centre.products - sums.products) * scale;
    let a = vec3(diagonal.x, off.z, off.y);
    let b = vec3(off.z, diagonal.y, off.x);
    let c = vec3(off.y, off.x, diagonal.z);
    let angular = (sums.angular - of_centre.angular) * scale;
    let turn = angular * mat3x3(cross(b, c), cross(c, a), cross(a, b)) * div_or_zero(1.0, dot(a, cross(b, c)));
    return RigidMotion(sums.linear * per_mass, turn, centre, sqrt(max(spread, 0.0) * per_mass));
}
