// Passes over the whole picture, after the solid things have been drawn: their depth, ambient occlusion, and a copy.

override OCCLUSION_TAPS: u32;

@group(0) @binding(20) var sampled_depth: texture_depth_multisampled_2d;
@group(0) @binding(21) var solid_depth: texture_depth_2d;
@group(0) @binding(22) var solid_color: texture_2d<f32>;
@group(0) @binding(23) var occlusion: texture_2d<f32>;

// How far occlusion reaches, in units of `frame.reach`.
const OCCLUSION_REACH = 0.3;

fn in_picture(pixel: vec2f) -> vec2i {
    return vec2i(clamp(pixel, frame.viewport.xy, frame.viewport.xy + frame.viewport.zw - 1.0));
}

// Outside the picture there is nothing.
fn solid_depth_at(pixel: vec2f) -> f32 {
    let at = in_picture(pixel);
    return textureLoad(solid_depth, at, 0) * f32(all(at == vec2i(floor(pixel))));
}

// The distance ahead of the eye of a point at this depth.
fn ahead(depth: f32) -> f32 {
    return 1.0 / max(frame.world_from_clip[2].w * depth, 1e-12);
}

// The point at a pixel and a depth, less the eye's position.
fn from_eye(pixel: vec2f, depth: f32) -> vec3f {
    let screen = ((pixel - frame.viewport.xy) / frame.viewport.zw - 0.5) * vec2(2.0, -2.0);
    return (frame.world_from_clip * vec4(screen, depth, 1.0)).xyz * ahead(depth);
}

// The pixel and the depth of a point.
fn in_view(position: vec3f) -> vec3f {
    let clip = to_clip(position);
    return vec3(frame.viewport.xy + frame.viewport.zw * (clip.xy / clip.w * vec2(0.5, -0.5) + 0.5), clip.z / clip.w);
}

// How much a depth rises from one pixel to the next. It is taken on the side where that is less, away from any edge.
fn gentler(before: f32, here: f32, after: f32) -> f32 {
    return select(here - before, after - here, abs(after - here) < abs(here - before));
}

// The normal of a surface whose depth rises by this much for each pixel to the right, and each pixel down.
fn normal_from(pixel: vec2f, depth: f32, rise: vec2f) -> vec3f {
    let here = from_eye(pixel, depth);
    let limited = clamp(rise, vec2(-0.1 * depth), vec2(0.1 * depth));
    let right = from_eye(pixel + vec2(1.0, 0.0), depth + limited.x) - here;
    return normalize(cross(unit(from_eye(pixel + vec2(0.0, 1.0), depth + limited.y) - here), unit(right)));
}

fn solid_rise(pixel: vec2f, depth: f32) -> vec2f {
    return vec2(
        gentler(solid_depth_at(pixel - vec2(1.0, 0.0)), depth, solid_depth_at(pixel + vec2(1.0, 0.0))),
        gentler(solid_depth_at(pixel - vec2(0.0, 1.0)), depth, solid_depth_at(pixel + vec2(0.0, 1.0))),
    );
}

@fragment
fn resolve_depth_fragment(in: Screen) -> @builtin(frag_depth) f32 {
    return textureLoad(sampled_depth, vec2i(in.clip.xy), 0);
}

// Each tap hides the sky by the sine of its height over the surface. Taps crowd towards the centre, so that the gaps
// between grains are found as well as the space under a table. Their pattern repeats every four pixels.
@fragment
fn occlusion_fragment(in: Screen) -> @location(0) vec4f {
    let depth = solid_depth_at(in.clip.xy);
    if depth == 0.0 {
        return vec4(0.0);
    }
    let here = from_eye(in.clip.xy, depth);
    let normal = normal_from(in.clip.xy, depth, solid_rise(in.clip.xy, depth));
    let pixel_size = frame.pixel_angle * ahead(depth);
    let widest = clamp(OCCLUSION_REACH * frame.reach / pixel_size, 4.0, 0.2 * frame.viewport.w);
    let tile = vec2u(in.clip.xy) % 4u;
    let phase = f32(tile.x + 4u * tile.y) / 16.0;
    var turn = vec2(cos(2.0 * PI * phase), sin(2.0 * PI * phase));
    var hidden = 0.0;
    for (var tap = 0u; tap < OCCLUSION_TAPS; tap++) {
        let share = (f32(tap) + fract(7.0 * phase)) / f32(OCCLUSION_TAPS);
        let radius = 1.5 + widest * share * share;
        let pixel = vec2f(in_picture(in.clip.xy + turn * radius)) + 0.5;
        let span = from_eye(pixel, solid_depth_at(pixel)) - here;
        // What is far in front only passes before the point, and hides nothing from it.
        let is_near = 1.0 - smoothstep(2.0, 5.0, length(span) / (radius * pixel_size));
        hidden += saturate(dot(unit(span), normal) - 0.1) * is_near;
        turn = GOLDEN_TURN * turn;
    }
    return vec4(hidden / f32(OCCLUSION_TAPS));
}

// Averages one whole pattern of taps, on this surface alone. The picture is multiplied by the result.
@fragment
fn darken_fragment(in: Screen) -> @location(0) vec4f {
    let depth = solid_depth_at(in.clip.xy);
    let rise = solid_rise(in.clip.xy, depth);
    var sum = vec2(0.0, 1e-6);
    for (var tap = 0u; tap < 16u; tap++) {
        let offset = vec2f(vec2(tap % 4u, tap / 4u)) - 2.0;
        let apart = abs(solid_depth_at(in.clip.xy + offset) - depth - dot(rise, offset)) / (depth * frame.pixel_angle + TINY);
        sum += vec2(textureLoad(occlusion, in_picture(in.clip.xy + offset), 0).r, 1.0) * (1.0 - smoothstep(3.0, 8.0, apart));
    }
    return vec4(vec3(1.0 / (1.0 + 1.5 * sum.x / sum.y)), 1.0);
}

@fragment
fn copy_fragment(in: Screen) -> @location(0) vec4f {
    return vec4(textureLoad(solid_color, vec2i(in.clip.xy), 0).rgb, 1.0);
}
