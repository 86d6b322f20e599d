// The impulse between a body and a point of an element. The twin of src/physics/rigid/coupling/solve.rs.

const WETTED_SHARE = 0.33f;

struct Touch {
    slots: vec3u,
    body: u32,
    weights: vec3f,
    clearance: f32,
    arm: vec3f,
    friction: f32,
    normal: vec3f,
    // How fast the body's part of a liquid's density falls along the normal.
    slope: f32,
    // Zero unless it stands firm.
    firm_radius: f32,
    loss: f32,
}

fn overlap_after(touch: Touch, travel: vec3f) -> f32 {
    return -(touch.clearance + dot(touch.normal, travel));
}

fn touch_push(touch: Touch, w: InverseMass, load: f32, loaded_w: f32, travel: vec3f) -> vec3f {
    let depth = overlap_after(touch, travel);
    let push = depth * div_or_zero(depth, loaded_w + w_along(w, touch.normal, touch.arm) * load);
    let slip = travel - touch.normal * dot(touch.normal, travel);
    let square = dot(slip, slip);
    let to_stop = div_or_zero(depth, loaded_w + div_or_zero(w_along(w, slip, touch.arm), square) * load);
    return touch.normal * push - slip * min(to_stop, div_or_zero(touch.friction * push, sqrt(square)));
}

fn squared_gradient(gradient: vec3f, area: f32, body_w: f32, radius: f32, liquid_w: f32) -> f32 {
    return dot(gradient, gradient) * max(area * (WETTED_SHARE / 4.0) / (radius * radius), 1.0) * div_or_zero(body_w, liquid_w);
}

fn yielding_weights(touch: Touch) -> vec3f {
    return select(touch.weights, vec3(0.0), touch.firm_radius > 0.0);
}
