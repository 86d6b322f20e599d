// The camera, the studio that lights everything, and the way from light to the display.

struct Frame {
    clip_from_world: mat4x4f,
    // Gives positions relative to the eye, which lose less to rounding than absolute ones.
    world_from_clip: mat4x4f,
    shadow_from_world: mat4x4f,
    // The left, the top, the width and the height of the picture in its textures, in pixels.
    viewport: vec4f,
    eye: vec3f,
    // The angle that one pixel covers, in radians.
    pixel_angle: f32,
    to_light: vec3f,
    // The width of a texel of the shadow map, in metres.
    shadow_texel: f32,
    // The centre and the radius of the region where the scene's bodies are expected to be.
    focus: vec3f,
    reach: f32,
    backdrop: vec3f,
    // The radius of the largest liquid particles.
    drop_radius: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(18) var base_color: texture_2d<f32>;
@group(0) @binding(19) var base_color_sampler: sampler;

// Each light is given as the radiance of a white, matte surface that faces it.
const KEY_LIGHT = vec3(0.8, 0.765, 0.71);
const CEILING = vec3(0.5, 0.53, 0.58);
const FLOOR = vec3(0.4, 0.39, 0.38);
const FILL_LIGHT = vec3(0.1, 0.105, 0.115);
const TO_FILL = vec3(0.8, 0.24, 0.55);
const WALLS = vec3(0.66, 0.68, 0.72);

// What the studio sheds on a matte surface, apart from the key light.
fn ambient(normal: vec3f) -> vec3f {
    return mix(FLOOR, CEILING, 0.5 + 0.5 * normal.y) + FILL_LIGHT * saturate(0.3 + 0.7 * dot(normal, TO_FILL));
}

// 1 inside a rectangular light and 0 outside, with an edge that is `blur` wide. Sizes are tangents of angles.
fn softbox(direction: vec3f, centre: vec3f, half_size: vec2f, blur: f32) -> f32 {
    let local = direction * facing(centre);
    let inside = smoothstep(vec2(-blur), vec2(blur), half_size - abs(local.xy) / max(local.z, 1e-3));
    return inside.x * inside.y;
}

// The studio as a surface of this roughness reflects it. The softboxes give polished things something to show.
fn environment(direction: vec3f, roughness: f32) -> vec3f {
    let blur = 0.03 + roughness * roughness;
    let dome = mix(1.3 * WALLS, 0.6 * CEILING, smoothstep(0.0, 0.9, direction.y));
    let room = mix(FLOOR, dome, smoothstep(-blur, blur, direction.y));
    let boxes = softbox(direction, vec3(-0.62, 0.55, -0.56), vec2(0.3, 0.14), blur)
        + softbox(direction, vec3(0.35, 0.75, -0.56), vec2(0.12, 0.3), blur)
        + softbox(direction, TO_FILL, vec2(0.1, 0.3), blur);
    return mix(room + boxes * 5.0 / (1.0 + 12.0 * blur), ambient(direction), smoothstep(0.3, 0.9, roughness));
}

// A basis whose columns are right, up and `direction`.
fn facing(direction: vec3f) -> mat3x3f {
    let right = normalize(cross(vec3(1e-4, 1.0, 0.0), direction));
    return mat3x3(right, cross(direction, right), direction);
}

fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), TINY));
}

fn to_clip(position: vec3f) -> vec4f {
    return frame.clip_from_world * vec4(position, 1.0);
}

fn depth_at(position: vec3f) -> f32 {
    let clip = to_clip(position);
    return clip.z / clip.w;
}

// An image's top row is at v = 1.
fn texel_at(uv: vec2f) -> vec3f {
    return textureSample(base_color, base_color_sampler, vec2(uv.x, 1.0 - uv.y)).rgb;
}

// Tone maps, and encodes close to sRGB. Colours are kept as they are up to a knee; above it they are compressed, and pale.
fn to_display(light: vec3f) -> vec3f {
    const KNEE = 0.75;
    let peak = max(max(light.r, light.g), max(light.b, 1e-6));
    let over = max(peak - KNEE, 0.0);
    let shown = peak - over * over / (over + 1.0 - KNEE);
    let root = sqrt(mix(vec3(shown), max(light, vec3(0.0)) * (shown / peak), 1.0 / (1.0 + 0.3 * (peak - shown))));
    return root * (1.138 - 0.138 * root);
}

fn from_display(color: vec3f) -> vec3f {
    let root = (1.138 - sqrt(1.295044 - 0.552 * color)) / 0.276;
    return root * root;
}

// A corner of the one triangle that covers the picture.
struct Screen {
    @builtin(position) clip: vec4f,
    @location(0) screen: vec2f,
}

@vertex
fn screen_vertex(@builtin(vertex_index) corner: u32) -> Screen {
    let screen = vec2(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return Screen(vec4(screen, 0.0, 1.0), screen);
}

@fragment
fn backdrop_fragment(in: Screen) -> @location(0) vec4f {
    let off_centre = in.screen * vec2(0.5, 0.6) + vec2(0.0, 0.15);
    // An ordered dither of under one 8-bit level hides banding in the gradient.
    let dither = (fract(dot(floor(in.clip.xy), vec2(0.5, 0.25))) - 0.4) / 255.0;
    return vec4(to_display(frame.backdrop * (0.72 + 0.36 / (1.0 + dot(off_centre, off_centre)))) + dither, 1.0);
}
