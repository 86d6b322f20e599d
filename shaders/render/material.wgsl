// How a surface that is no metal reflects: Lambert's law, under a GGX highlight with Schlick's Fresnel term.

fn matte(albedo: vec3f, normal: vec3f, lit: f32) -> vec3f {
    return albedo * (ambient(normal) + KEY_LIGHT * (max(dot(normal, frame.to_light), 0.0) * lit));
}

// `head_on` is the share that is reflected along the normal.
fn fresnel(head_on: f32, cosine: f32) -> f32 {
    let away = 1.0 - saturate(cosine);
    return head_on + (1.0 - head_on) * away * away * away * away * away;
}

// The key light's highlight, before the Fresnel term. The light's own size keeps it from being sharper than it is.
fn highlight(normal: vec3f, to_eye: vec3f, halfway: vec3f, roughness: f32) -> f32 {
    let alpha = roughness * roughness + 0.5 * LIGHT_SIZE;
    let cosines = saturate(vec3(dot(normal, halfway), dot(normal, frame.to_light), dot(normal, to_eye)));
    let peak = alpha / (1.0 + cosines.x * cosines.x * (alpha * alpha - 1.0));
    let visibility = 0.5 / max(mix(2.0 * cosines.y * cosines.z, cosines.y + cosines.z, alpha), 1e-3);
    return peak * peak * visibility * cosines.y;
}

// The studio and the key light, as a coat reflects them. The fourth number is the share of light that the coat takes.
fn gloss(normal: vec3f, to_eye: vec3f, halfway: vec3f, roughness: f32, lit: f32) -> vec4f {
    let share = mix(fresnel(0.04, dot(normal, to_eye)), 0.04, sqrt(roughness));
    let key = highlight(normal, to_eye, halfway, roughness) * fresnel(0.04, dot(halfway, to_eye)) * lit;
    return vec4(environment(reflect(-to_eye, normal), roughness) * share + KEY_LIGHT * key, share);
}

fn shade(albedo: vec3f, normal: vec3f, to_eye: vec3f, roughness: f32, lit: f32) -> vec3f {
    let coat = gloss(normal, to_eye, unit(to_eye + frame.to_light), roughness, lit);
    return matte(albedo, normal, lit) * (1.0 - coat.a) + coat.rgb;
}

// Four numbers from 0 to 1 that look random.
fn scramble(cell: vec3i) -> vec4f {
    var bits = dot(vec3u(cell), vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du));
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 12u)) * 0x297a2d39u;
    return unpack4x8unorm(bits ^ (bits >> 15u));
}

// Four smooth noises from -1 to 1, whose features are a unit wide.
fn noise(at: vec2f) -> vec4f {
    let cell = vec3i(vec3(floor(at), 0.0));
    let share = smoothstep(vec2(0.0), vec2(1.0), fract(at));
    let low = mix(scramble(cell), scramble(cell + vec3(1, 0, 0)), share.x);
    let high = mix(scramble(cell + vec3(0, 1, 0)), scramble(cell + vec3(1, 1, 0)), share.x);
    return 2.0 * mix(low, high, share.y) - 1.0;
}

// 1 for a detail that is many pixels wide, and 0 for one that would alias.
fn resolved(pixels: f32) -> f32 {
    return smoothstep(1.0, 3.0, pixels);
}
