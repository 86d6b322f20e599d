// The key light's shadows. With many taps they soften with the distance from what casts them, as in percentage-closer
// soft shadows (Fernando 2005).

override SHADOW_TAPS: u32;

@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

// The tangent of the key light's angular radius, and the widest penumbra, in texels.
const LIGHT_SIZE = 0.075;
const WIDEST_PENUMBRA = 30.0;
const GOLDEN_TURN = mat2x2(-0.737369, 0.67549, -0.67549, -0.737369);

// A direction that differs from pixel to pixel, so that few taps give fine noise and not bands.
fn pixel_turn(pixel: vec2f) -> vec2f {
    let angle = 2.0 * PI * fract(dot(floor(pixel), vec2(0.7548777, 0.5698403)));
    return vec2(cos(angle), sin(angle));
}

// A point as the shadow map has it: two texture coordinates, and a depth.
fn in_shadow_map(point: vec4f) -> vec3f {
    return (frame.shadow_from_world * point).xyz * vec3(0.5, -0.5, 1.0) + vec3(0.5, 0.5, 0.0) * point.w;
}

fn lit_at(seen: vec3f) -> f32 {
    return textureSampleCompareLevel(shadow_map, shadow_sampler, seen.xy, max(seen.z, 0.0));
}

// The shadow fades out at the edge of its map.
fn within_map(seen: vec3f, lit: f32) -> f32 {
    return mix(lit, 1.0, smoothstep(0.45, 0.5, max(abs(seen.x - 0.5), abs(seen.y - 0.5))));
}

// The point is lifted off its surface, which would otherwise shadow itself.
fn lifted(position: vec3f, normal: vec3f) -> vec3f {
    return in_shadow_map(vec4(position + (2.0 * normal + frame.to_light) * frame.shadow_texel, 1.0));
}

// The share of the key light that reaches a point, from one tap.
fn hard_light(position: vec3f, normal: vec3f) -> f32 {
    let seen = lifted(position, normal);
    return within_map(seen, lit_at(seen));
}

fn key_light(position: vec3f, normal: vec3f, pixel: vec2f) -> f32 {
    if SHADOW_TAPS == 1u {
        return hard_light(position, normal);
    }
    let seen = lifted(position, normal);
    // Taps lie in the surface's own plane, and rise from it the farther out they are, in case it curves.
    let axes = facing(frame.to_light);
    let slope = -(normal * axes).xy / max(dot(normal, frame.to_light), 0.3);
    let rise = in_shadow_map(vec4(frame.to_light * frame.shadow_texel, 0.0));
    let spread = mat2x3(
        in_shadow_map(vec4(axes[0] * frame.shadow_texel, 0.0)) + rise * slope.x,
        in_shadow_map(vec4(axes[1] * frame.shadow_texel, 0.0)) + rise * slope.y,
    );
    let size = vec2f(textureDimensions(shadow_map));
    let searches = SHADOW_TAPS / 2u;
    var turn = pixel_turn(pixel);
    var blockers = vec2(0.0);
    for (var tap = 0u; tap < searches; tap++) {
        let radius = WIDEST_PENUMBRA * f32(tap) / f32(searches);
        let at = seen + spread * turn * radius + rise * (0.5 * radius);
        let height = (textureLoad(shadow_map, vec2i(clamp(at.xy * size, vec2(0.0), size - 1.0)), 0) - at.z) / rise.z;
        blockers += vec2(height, 1.0) * f32(height > 0.0);
        turn = GOLDEN_TURN * turn;
    }
    if blockers.y == 0.0 {
        return 1.0;
    }
    let penumbra = clamp(LIGHT_SIZE * blockers.x / blockers.y, 1.5, WIDEST_PENUMBRA);
    var lit = 0.0;
    for (var tap = 0u; tap < SHADOW_TAPS; tap++) {
        let radius = penumbra * sqrt((f32(tap) + 0.5) / f32(SHADOW_TAPS));
        lit += lit_at(seen + spread * turn * radius + rise * (0.5 * radius));
        turn = GOLDEN_TURN * turn;
    }
    return within_map(seen, lit / f32(SHADOW_TAPS));
}
