// Draws liquid as one surface, in screen space (van der Laan, Green and Sainz 2009). The particles' nearest depth is
// smoothed and lit, and the thickness of the liquid behind it sets the opacity.

// The radii of a splat and of the blur, in particle radii. Splats overlap, so that liquid at rest shows no gaps.
const SPLAT = 1.6;
const SMOOTHING = 2.6;
const SMOOTHING_TAPS = 6;

@group(0) @binding(13) var fronts: texture_depth_2d;
// rgb is the sum of colour times thickness, and a is the summed thickness, in particle radii.
@group(0) @binding(14) var bulk: texture_2d<f32>;

@vertex
fn splat_vertex(@builtin(vertex_index) vertex: u32) -> SphereImpostor {
    return bead_corner(vertex, SPLAT);
}

// The splat bulges towards the eye by only the particle's own radius, or it would show through cloth.
@fragment
fn front_fragment(in: SphereImpostor) -> @builtin(frag_depth) f32 {
    return depth_at(in.centre + normalize(frame.eye - in.centre) * (splat_height(in) * look.radius));
}

@fragment
fn bulk_fragment(in: SphereImpostor) -> @location(0) vec4f {
    let height = splat_height(in);
    // Scaled so that its integral over the splat is the volume of the particle's bounding cube, 8 cubic radii.
    return vec4(in.color, 1.0) * (height * height * height * 2.5 * 8.0 / (PI * SPLAT * SPLAT));
}

fn front_at(pixel: vec2f) -> f32 {
    return textureLoad(fronts, clamp(vec2i(pixel), vec2(0), vec2i(textureDimensions(fronts)) - 1), 0);
}

fn position_at(screen: vec2f, depth: f32) -> vec3f {
    let position = frame.world_from_clip * vec4(screen, depth, 1.0);
    return frame.eye + position.xyz / position.w;
}

// Blurs the depth along one axis. Taps are taken in opposite pairs, and a pair that straddles an edge is left out,
// which preserves slopes and silhouettes.
fn smoothed(in: Backdrop, along: vec2f) -> f32 {
    let depth = front_at(in.clip.xy);
    if depth == 0.0 {
        return 0.0;
    }
    let size = frame.drop_radius / distance(position_at(in.screen, depth), frame.eye);
    let stride = along * (SMOOTHING * size / (frame.pixel_angle * f32(SMOOTHING_TAPS)));
    var sum = vec2(depth, 1.0);
    for (var tap = 1; tap <= SMOOTHING_TAPS; tap++) {
        let pair = vec2(front_at(in.clip.xy - stride * f32(tap)), front_at(in.clip.xy + stride * f32(tap)));
        let bend = abs(pair.x + pair.y - 2.0 * depth) / (depth * size);
        let weight = (1.0 - smoothstep(4.0, 9.0, bend)) * (1.0 - smoothstep(0.0, f32(SMOOTHING_TAPS + 2), f32(tap)));
        sum += vec2(pair.x + pair.y, 2.0) * weight;
    }
    return sum.x / sum.y;
}

@fragment
fn smooth_across_fragment(in: Backdrop) -> @builtin(frag_depth) f32 {
    return smoothed(in, vec2(1.0, 0.0));
}

@fragment
fn smooth_down_fragment(in: Backdrop) -> @builtin(frag_depth) f32 {
    return smoothed(in, vec2(0.0, 1.0));
}

// The vector along the surface to the next pixel. It uses the side where depth changes less, to avoid silhouettes.
fn tangent(in: Backdrop, depth: f32, pixel: vec2f, screen: vec2f) -> vec3f {
    let rises = vec2(front_at(in.clip.xy + pixel) - depth, depth - front_at(in.clip.xy - pixel));
    let rise = select(rises.y, rises.x, abs(rises.x) < abs(rises.y));
    return position_at(in.screen + screen, depth + clamp(rise, -0.1 * depth, 0.1 * depth)) - position_at(in.screen, depth);
}

@fragment
fn liquid_fragment(in: Backdrop) -> BeadPixel {
    let steps = mat2x2(dpdx(in.screen), dpdy(in.screen));
    let depth = front_at(in.clip.xy);
    let behind = textureLoad(bulk, vec2i(in.clip.xy), 0);
    if depth == 0.0 || behind.a < 1e-3 {
        discard;
    }
    let position = position_at(in.screen, depth);
    let to_eye = normalize(frame.eye - position);
    let normal = normalize(cross(tangent(in, depth, vec2(0.0, 1.0), steps[1]), tangent(in, depth, vec2(1.0, 0.0), steps[0])));
    let sun = sunlight(position + normal * frame.drop_radius, normal);

    // Thicker liquid is darker and more opaque, and the surface reflects the sky at grazing angles.
    let color = behind.rgb / behind.a;
    let cloud = 1.0 - 0.7 * exp(-0.11 * behind.a);
    let body = matte(color * mix(vec3(1.0), sqrt(color), cloud * cloud), normal, 0.75 * sun);
    let mirror = 0.04 + 0.6 * grazing(normal, to_eye);
    let sky = mix(GROUND, 2.2 * SKY, smoothstep(-0.2, 0.5, reflect(-to_eye, normal).y));
    let gleam = highlight(normal, to_eye, sun, 160.0) * 0.9 + highlight(normal, to_eye, sun, 18.0) * 0.06;
    let cover = saturate(cloud + mirror + gleam.g);
    let light = (body * cloud * (1.0 - mirror) + sky * mirror + gleam) / cover;
    return BeadPixel(vec4(to_display(light), cover * smoothstep(0.0, 0.5, behind.a)), depth);
}
