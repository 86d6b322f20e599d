// The air's velocity field, drag and lift. The twin of src/physics/air/kernel.rs.

const JET = 0u;
const VORTEX = 1u;
const WAVE = 2u;

struct Current {
    place: vec3f,
    flow: u32,
    vector: vec3f,
    reach: f32,
    phase: f32,
    frequency: f32,
}

struct Aerodynamics {
    face: f32,
    lift: f32,
    skin_friction: f32,
    body_drag: f32,
    scoop: f32,
}

fn flow_at(current: Current, position: vec3f, elapsed: f32) -> vec3f {
    let offset = (position - current.place) * current.reach;
    if current.flow == JET {
        let spread = 1.0 + dot(offset, offset);
        return current.vector / (spread * spread);
    } else if current.flow == VORTEX {
        let swirl = cross(current.vector, offset);
        return swirl * (2.0 / (1.0 + div_or_zero(dot(swirl, swirl), dot(current.vector, current.vector))));
    }
    let part = fract(dot(current.place, position) + (current.phase + current.frequency * elapsed)) - 0.5;
    return current.vector * (part * (8.0 - 16.0 * abs(part)));
}

fn implicit_drag_share(rate: f32, h: f32) -> f32 {
    return rate * h / (1.0 + rate * h);
}

fn drag(wind: vec3f, body_drag: f32, w: f32, h: f32) -> vec3f {
    return wind * implicit_drag_share(body_drag * w * length(wind), h);
}

fn blow(wind: vec3f, area: vec3f, aero: Aerodynamics, w: f32, h: f32) -> vec3f {
    let size = length(area);
    let normal = area * div_or_zero(1.0, size);
    let along = wind - normal * dot(normal, wind);
    let through = dot(normal, wind) + aero.scoop * length(along);
    let rubbing = (aero.skin_friction * size + aero.body_drag) * length(wind);
    let pressing = (aero.face * abs(through) + aero.lift * length(along)) * size;
    return normal * (through * implicit_drag_share((rubbing + pressing) * w, h)) + along * implicit_drag_share(rubbing * w, h);
}

fn area_share(at: vec3f, next: vec3f, last: vec3f) -> vec3f {
    return cross(next - at, last - at) / 6.0;
}
