// The camera, the light and the backdrop that everything is drawn with.

override SHADOW_TAPS: u32;

struct Frame {
    clip_from_world: mat4x4f,
    // Gives positions relative to the eye, which lose less to rounding than absolute ones.
    world_from_clip: mat4x4f,
    shadow_from_world: mat4x4f,
    eye: vec3f,
    // The angle that one pixel covers, in radians.
    pixel_angle: f32,
    to_light: vec3f,
    // The width of a texel of the shadow map, in metres.
    shadow_texel: f32,
    // The centre and the radius of the region where the scene's bodies are expected to be.
    focus: vec3f,
    reach: f32,
    // The radius of the largest liquid particles.
    drop_radius: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
@group(0) @binding(18) var base_color: texture_2d<f32>;
@group(0) @binding(19) var base_color_sampler: sampler;

const SUN = vec3(1.55, 1.45, 1.3);
const SKY = vec3(0.4, 0.45, 0.56);
const GROUND = vec3(0.17, 0.155, 0.15);

fn to_clip(position: vec3f) -> vec4f {
    return frame.clip_from_world * vec4(position, 1.0);
}

// The fraction of the sun's light that reaches a point: 0 in full shadow, 1 in full light.
fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    let blur = max(sqrt(f32(SHADOW_TAPS)) - 1.0, 0.5);
    // The point is lifted off its surface, which would otherwise shadow itself.
    let lifted = position + (normal * (1.5 + blur) + frame.to_light) * frame.shadow_texel;
    let seen = (frame.shadow_from_world * vec4(lifted, 1.0)).xyz;
    let uv = seen.xy * vec2(0.5, -0.5) + 0.5;
    const GOLDEN_TURN = mat2x2(-0.737369, 0.67549, -0.67549, -0.737369);
    var offset = vec2(blur / f32(textureDimensions(shadow_map).x), 0.0);
    var lit = 0.0;
    for (var tap = 0u; tap < SHADOW_TAPS; tap++) {
        let radius = sqrt((f32(tap) + 0.5) / f32(SHADOW_TAPS));
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv + offset * radius, max(seen.z, 0.0));
        offset = GOLDEN_TURN * offset;
    }
    return mix(lit / f32(SHADOW_TAPS), 1.0, smoothstep(0.9, 1.0, max(abs(seen.x), abs(seen.y))));
}

// An image's top row is at v = 1.
fn texel_at(uv: vec2f) -> vec3f {
    return textureSample(base_color, base_color_sampler, vec2(uv.x, 1.0 - uv.y)).rgb;
}

fn matte(albedo: vec3f, normal: vec3f, sun: f32) -> vec3f {
    return albedo * (mix(GROUND, SKY, normal.y * 0.5 + 0.5) + SUN * (max(dot(normal, frame.to_light), 0.0) * sun));
}

fn highlight(normal: vec3f, to_eye: vec3f, sun: f32, sharpness: f32) -> vec3f {
    return SUN * (sun * pow(max(dot(normal, normalize(to_eye + frame.to_light)), 1e-4), sharpness));
}

// A Fresnel-like term: 0 where a surface faces the eye, and 1 where it is seen edge on.
fn grazing(normal: vec3f, to_eye: vec3f) -> f32 {
    let away = 1.0 - abs(dot(normal, to_eye));
    return away * away * away;
}

// Rolls off the highlights, and encodes close to sRGB.
fn to_display(light: vec3f) -> vec3f {
    let rolled = light * inverseSqrt(1.0 + 0.6 * light * light);
    let root = sqrt(rolled);
    return root * (1.138 - 0.138 * root);
}

struct Backdrop {
    @builtin(position) clip: vec4f,
    @location(0) screen: vec2f,
}

@vertex
fn backdrop_vertex(@builtin(vertex_index) corner: u32) -> Backdrop {
    let screen = vec2(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return Backdrop(vec4(screen, 0.0, 1.0), screen);
}

@fragment
fn backdrop_fragment(in: Backdrop) -> @location(0) vec4f {
    let off_centre = in.screen * vec2(0.6, 0.7) - vec2(0.0, 0.1);
    let glow = 1.0 / (1.0 + 1.6 * dot(off_centre, off_centre));
    // An ordered dither of under one 8-bit level hides banding in the gradient.
    let dither = (fract(dot(floor(in.clip.xy), vec2(0.5, 0.25))) - 0.4) / 255.0;
    return vec4(mix(vec3(0.035, 0.04, 0.06), vec3(0.17, 0.19, 0.25), glow) + dither, 1.0);
}

fn depth_at(position: vec3f) -> f32 {
    let clip = to_clip(position);
    return clip.z / clip.w;
}
