// Draws liquid as one surface, in screen space (van der Laan, Green and Sainz 2009). The particles' nearest depth is
// smoothed into a surface, which refracts and reflects. The thickness behind it absorbs light, and where the particles
// just under it move against each other there is foam.

override REFLECTION_STEPS: u32;

// The radii of a splat, of the blur of its depth, and of the blur of its thickness, in particle radii.
const SPLAT = 1.9;
const SMOOTHING = 5.0;
const BLUR = 2.6;
// How far under the surface particles make foam.
const FOAM_DEPTH = 6.0;
const SMOOTHING_TAPS = 8;
const BLUR_TAPS = 5;
// The thickness through which white light takes on the liquid's colour, in particle radii.
const TINT_THICKNESS = 26.0;

@group(0) @binding(13) var fronts: texture_depth_2d;
// rgb is the sum of colour times thickness, and a is the summed thickness, in particle radii.
@group(0) @binding(14) var bulk: texture_2d<f32>;
// As splats leave it, weighted sums of velocity across the view, its square, and 1. Later, `coverage_and_foam`.
@group(0) @binding(24) var churn: texture_2d<f32>;
// The y and z of each velocity. `current` has the x.
@group(0) @binding(25) var<storage> tails: array<vec2f>;

struct Layers {
    @location(0) bulk: vec4f,
    @location(1) churn: vec4f,
}

@vertex
fn splat_vertex(@builtin(vertex_index) vertex: u32) -> SphereImpostor {
    return bead_corner(vertex, SPLAT);
}

// The splat bulges towards the eye by only the particle's own radius, or it would show through cloth.
@fragment
fn front_fragment(in: SphereImpostor) -> @builtin(frag_depth) f32 {
    return depth_at(in.centre + normalize(frame.eye - in.centre) * (splat_height(in) * look.radius));
}

// Liquid stops only some of the light, so it fills only some of the shadow map's texels.
@fragment
fn liquid_shadow_fragment(in: SphereImpostor) {
    let texel = vec2u(in.clip.xy);
    if dot(in.disc, in.disc) > 0.6 || (texel.x + texel.y) % 3u != 0u {
        discard;
    }
}

fn front_at(pixel: vec2f) -> f32 {
    return textureLoad(fronts, in_picture(pixel), 0);
}

// It is scaled so that its integral over the splat is the volume of the particle's bounding cube, 8 cubic radii.
fn splat_thickness(in: SphereImpostor) -> f32 {
    let height = splat_height(in);
    return height * height * 2.0 * 8.0 / (PI * SPLAT * SPLAT);
}

@fragment
fn bulk_fragment(in: SphereImpostor) -> @location(0) vec4f {
    return vec4(in.color, 1.0) * splat_thickness(in);
}

// The splat is tested against the surface as if it were nearer, so that only the outer layers of particles count.
@vertex
fn churn_vertex(@builtin(vertex_index) vertex: u32) -> SphereImpostor {
    var splat = bead_corner(vertex, SPLAT);
    let at = look.first + splat.nth;
    let velocity = (vec3(current[at].w, tails[at]) * facing_eye(splat.centre)).xy * look.foam_per_speed;
    let limited = clamp(velocity, vec2(-30.0), vec2(30.0));
    splat.color = vec3(limited, dot(limited, limited));
    splat.clip.z *= splat.clip.w / max(splat.clip.w - FOAM_DEPTH * look.radius, splat.clip.z + TINY);
    return splat;
}

// The radius of a particle at this depth, in pixels.
fn drop_pixels(depth: f32) -> f32 {
    return frame.drop_radius / (ahead(depth) * frame.pixel_angle);
}

// Blurs the depth along one axis. Taps are taken in opposite pairs, which preserves slopes. A pair with something far in
// front is left out, and one that falls off an edge counts as a little behind, which rounds the edge.
fn smoothed(pixel: vec2f, along: vec2f) -> f32 {
    let depth = front_at(pixel);
    if depth == 0.0 {
        discard;
    }
    let size = depth * frame.drop_radius / ahead(depth);
    let stride = along * max(SMOOTHING * drop_pixels(depth) / f32(SMOOTHING_TAPS), 1.0);
    var sum = vec2(0.0, 1.0);
    for (var tap = 1; tap <= SMOOTHING_TAPS; tap++) {
        let offset = round(stride * f32(tap));
        let bend = (front_at(pixel - offset) + front_at(pixel + offset) - 2.0 * depth) / size;
        let weight = (1.0 - smoothstep(6.0, 12.0, bend)) * (1.0 - smoothstep(0.0, f32(SMOOTHING_TAPS + 2), f32(tap)));
        sum += vec2(max(bend, -3.0), 2.0) * weight * select(1.0, 0.25, bend < -12.0);
    }
    return depth + size * sum.x / sum.y;
}

@fragment
fn smooth_across_fragment(in: Screen) -> @builtin(frag_depth) f32 {
    return smoothed(in.clip.xy, vec2(1.0, 0.0));
}

@fragment
fn smooth_down_fragment(in: Screen) -> @builtin(frag_depth) f32 {
    return smoothed(in.clip.xy, vec2(0.0, 1.0));
}

// Coverage, foam from the spread of the velocities, and the thickness of the outer layers.
fn coverage_and_foam(sums: vec4f) -> vec4f {
    let means = sums.xyz / max(sums.w, 1e-3);
    let foam = smoothstep(0.15, 2.2, means.z - dot(means.xy, means.xy));
    return vec4(vec2(1.0, foam) * saturate(2.0 * sums.w), sums.w, 0.0);
}

fn blurred(pixel: vec2f, along: vec2f, has_sums: bool) -> Layers {
    let stride = along * (BLUR * drop_pixels(front_at(pixel)) / f32(BLUR_TAPS));
    var sum = Layers();
    var total = 0.0;
    for (var tap = -BLUR_TAPS; tap <= BLUR_TAPS; tap++) {
        let at = in_picture(pixel + stride * f32(tap));
        let weight = 1.0 - smoothstep(0.0, f32(BLUR_TAPS + 1), f32(abs(tap)));
        let own = Layers(textureLoad(bulk, at, 0), textureLoad(churn, at, 0));
        sum.bulk += own.bulk * weight;
        sum.churn += select(own.churn, coverage_and_foam(own.churn), has_sums) * weight;
        total += weight;
    }
    return Layers(sum.bulk / total, sum.churn / total);
}

@fragment
fn blur_across_fragment(in: Screen) -> Layers {
    return blurred(in.clip.xy, vec2(1.0, 0.0), true);
}

@fragment
fn blur_down_fragment(in: Screen) -> Layers {
    return blurred(in.clip.xy, vec2(0.0, 1.0), false);
}

// The rise of the liquid's depth for each pixel along an axis, over a span that hides what is left of the particles.
fn front_rise(pixel: vec2f, depth: f32, along: vec2f) -> f32 {
    let span = ceil(0.7 * drop_pixels(depth));
    let before = front_at(pixel - along * span);
    let after = front_at(pixel + along * span);
    let is_edge = abs(before + after - 2.0 * depth) > 2.0 * depth * frame.drop_radius / ahead(depth);
    let near = gentler(front_at(pixel - along), depth, front_at(pixel + along));
    return select((after - before) / (2.0 * span), near, is_edge);
}

// Smoothing leaves drops and jets flat. This rise makes them round again, from the rise in their coverage.
fn rounding(pixel: vec2f, depth: f32) -> vec2f {
    let span = ceil(0.4 * drop_pixels(depth));
    let around = vec4(
        textureLoad(churn, in_picture(pixel + vec2(span, 0.0)), 0).x,
        textureLoad(churn, in_picture(pixel + vec2(0.0, span)), 0).x,
        textureLoad(churn, in_picture(pixel - vec2(span, 0.0)), 0).x,
        textureLoad(churn, in_picture(pixel - vec2(0.0, span)), 0).x,
    );
    return (around.xy - around.zw) / (2.0 * span) * (7.0 * depth * frame.drop_radius / ahead(depth));
}

fn solid_light(pixel: vec2f) -> vec3f {
    return from_display(textureLoad(solid_color, in_picture(pixel), 0).rgb);
}

// Antialiasing gives a thing's colour to pixels that are just outside its depth.
fn nearest_round(pixel: vec2f) -> f32 {
    let one = max(solid_depth_at(pixel + vec2(1.0, 1.0)), solid_depth_at(pixel - vec2(1.0, 1.0)));
    return max(one, max(solid_depth_at(pixel + vec2(1.0, -1.0)), solid_depth_at(pixel - vec2(1.0, -1.0))));
}

// What a ray from the surface meets: something solid in the picture, or else the studio.
fn mirrored(position: vec3f, direction: vec3f) -> vec3f {
    for (var nth = 1u; nth <= REFLECTION_STEPS; nth++) {
        let share = f32(nth) / f32(REFLECTION_STEPS);
        let seen = in_view(position + direction * (frame.reach * share * share));
        let behind = ahead(seen.z) - ahead(solid_depth_at(seen.xy));
        if behind > 0.0 && behind < 4.0 * frame.reach * share / f32(REFLECTION_STEPS) {
            return solid_light(seen.xy);
        }
    }
    return environment(direction, 0.05);
}

@fragment
fn liquid_fragment(in: Screen) -> @location(0) vec4f {
    let pixel = in.clip.xy;
    let solid = textureLoad(solid_color, vec2i(pixel), 0).rgb;
    let depth = front_at(pixel);
    let layers = Layers(textureLoad(bulk, vec2i(pixel), 0), textureLoad(churn, vec2i(pixel), 0));
    // The outline is a contour of the blurred coverage. A lone drop never reaches the level that suits a pool.
    let level = mix(0.36, 0.8, saturate(0.6 * layers.churn.z));
    let soft = min(0.3 / drop_pixels(depth), 0.2);
    let coverage = smoothstep(level - soft, level + soft, layers.churn.x);
    if depth <= solid_depth_at(pixel) || coverage == 0.0 || layers.bulk.a < 1e-3 {
        return vec4(solid, 1.0);
    }
    let position = frame.eye + from_eye(pixel, depth);
    let to_eye = normalize(frame.eye - position);
    let rise = vec2(front_rise(pixel, depth, vec2(1.0, 0.0)), front_rise(pixel, depth, vec2(0.0, 1.0)));
    let normal = normal_from(pixel, depth, rise + rounding(pixel, depth));
    let lit = key_light(position + (normal + frame.to_light) * (2.0 * frame.drop_radius), normal, pixel);

    // The ray bends, and goes on to whatever is behind. If something in front hides that place, it does not bend.
    let thickness = min(layers.bulk.a, 1.0 + (ahead(solid_depth_at(pixel)) - ahead(depth)) / frame.drop_radius);
    let bent = in_view(position + refract(-to_eye, normal, 0.75) * (0.6 * thickness * frame.drop_radius)).xy;
    let behind = solid_light(select(bent, pixel, nearest_round(bent) > depth));
    let color = max(layers.bulk.rgb / layers.bulk.a, vec3(0.01));
    // Light that leaves at a slant has come a long way through, which darkens the rim of a drop.
    let slant = 1.0 - saturate(dot(normal, to_eye));
    let passed = pow(color, vec3((thickness + 3.0 + 28.0 * slant * slant / (1.0 + 0.1 * thickness)) / TINT_THICKNESS));
    let cloud = 1.0 - exp(-0.5 * (thickness + 4.0) / TINT_THICKNESS);
    let body = mix(behind * passed, matte(0.55 * color * sqrt(color), mix(normal, frame.to_light, 0.5), lit), cloud);

    let gleam = highlight(normal, to_eye, normalize(to_eye + frame.to_light), 0.05) * 0.03 * lit;
    let share = fresnel(0.03, dot(normal, to_eye));
    let water = mix(body, mirrored(position, reflect(-to_eye, normal)), share) + KEY_LIGHT * gleam;

    let bubbles = noise((position * facing_eye(frame.focus)).xy * (2.5 / frame.drop_radius)).x;
    let foam = layers.churn.y / layers.churn.x;
    let white = 0.8 * smoothstep(0.1, 1.1, foam * (1.0 + 0.4 * bubbles * resolved(0.6 * drop_pixels(depth))));
    let light = mix(water, matte(mix(color, vec3(0.95), 0.9), mix(normal, frame.to_light, 0.4), lit), white);
    return vec4(mix(solid, to_display(light), coverage), 1.0);
}
