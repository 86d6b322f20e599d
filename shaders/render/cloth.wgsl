// Draws cloth: its dye, its weave, its sheen, and the light that comes through it.

// How a fabric looks. src/render/finish.rs describes the fields.
struct Finish {
    threads_from_uv: vec4f,
    mottle_size: vec2f,
    mottle: f32,
    bumps: f32,
    pitch: f32,
    repeat: f32,
    pale_weft: f32,
    roughness: f32,
    gloss: f32,
    satin: f32,
    sheen: f32,
    translucency: f32,
}

struct ClothPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec3f,
}

@vertex
fn cloth_vertex(@builtin(vertex_index) nth: u32) -> ClothPoint {
    let wedge = wedges[nth];
    let slot = slot_of(wedge);
    let position = blended(slot);
    var normal = vec3(0.0);
    for (var fan = fan_starts[wedge.vertex]; fan < fan_starts[wedge.vertex + 1u]; fan++) {
        var others = fans[fan];
        if TEARS {
            others = select(vec2(slot), vec2(slot_at(others.x, 1u), slot_at(others.x, 2u)), slot_at(others.x, 0u) == slot);
        }
        normal += cross(blended(others.x) - position, blended(others.y) - position);
    }
    return ClothPoint(to_clip(position), position, unit(normal), wedge.uv, color_of(slot));
}

// Adds the stripes to a colour. Stripes in u and in v mix where they cross, as in gingham.
fn dye(color: vec3f, uv: vec2f) -> vec3f {
    let along = uv * look.stripes;
    let within = saturate(0.5 + (0.25 - abs(fract(along) - 0.5)) / (fwidth(along) + 1e-6));
    return mix(color, look.stripe_color, (within.x + within.y) / max(sign(look.stripes.x) + sign(look.stripes.y), 1.0));
}

@vertex
fn cloth_shadow_vertex(@builtin(vertex_index) nth: u32) -> @builtin(position) vec4f {
    return to_clip(blended(slot_of(wedges[nth])));
}

// The small relief of a fabric, and what it does to the colour.
struct Texture {
    // The slope along the weft and along the warp.
    slope: vec2f,
    brightness: f32,
    paleness: f32,
}

// `at` is in metres along the weft and the warp, and so is the width of a pixel. Each detail fades to its mean before it
// would alias.
fn fabric_texture(finish: Finish, at: vec2f, pixel: f32) -> Texture {
    let fine = noise(at / finish.mottle_size) * resolved(2.0 * min(finish.mottle_size.x, finish.mottle_size.y) / pixel);
    let coarse = noise(at / (7.0 * finish.mottle_size.x));
    let mottle = finish.mottle * (fine.x + 0.4 * coarse.x);
    let weft_share = 1.0 / finish.repeat;
    var weft = weft_share;
    var texture = Texture(finish.bumps * (fine.yz + 0.35 * coarse.yz), 1.0 + mottle, 0.0);
    if pixel < finish.pitch * finish.repeat {
        // The weft is on top at one crossing in each `repeat`, and one crossing farther along in each row.
        let threads = at / finish.pitch;
        let cell = floor(threads);
        let is_weft = f32(fract((cell.x + cell.y + 0.5) * weft_share) < weft_share);
        let across = (2.0 * fract(threads) - 1.0) * vec2(1.0 - is_weft, is_weft);
        let wale = 1.0 + cos(2.0 * PI * (threads.x + threads.y - 1.0) * weft_share);
        let sharp = resolved(finish.pitch / pixel);
        let wales = resolved(0.7 * finish.pitch * finish.repeat / pixel);
        weft = mix(weft_share * mix(1.0, wale, wales), is_weft, sharp);
        let yarn = scramble(vec3i(vec3(mix(cell.x, cell.y, is_weft), is_weft, 0.0))).x - 0.5;
        texture.slope += 0.6 * across * sharp;
        texture.brightness *= 1.0 + sharp * (0.2 - 0.6 * dot(across, across) + 0.2 * yarn) - 0.2 * (weft - weft_share);
    }
    texture.paleness = finish.pale_weft * weft * (1.0 + 2.0 * mottle);
    return texture;
}

// The soft light that fibres scatter where a surface is seen edge on (Estevez and Kulla 2017).
fn sheen(normal: vec3f, to_eye: vec3f, halfway: vec3f, lit: f32) -> vec3f {
    let cosines = saturate(vec3(dot(normal, halfway), dot(normal, frame.to_light), dot(normal, to_eye)));
    let fibres = 2.0 * (1.0 - cosines.x * cosines.x);
    let visibility = 0.25 / max(cosines.y + cosines.z - cosines.y * cosines.z, 0.05);
    let edge_on = 1.0 - cosines.z;
    return KEY_LIGHT * (fibres * visibility * cosines.y * lit) + ambient(normal) * (edge_on * edge_on * edge_on);
}

@fragment
fn cloth_fragment(in: ClothPoint, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let finish = look.finish;
    let to_eye = normalize(frame.eye - in.position);
    let smooth_normal = normalize(select(-in.normal, in.normal, front) + to_eye * 1e-4);
    let at = finish.threads_from_uv.xy * in.uv.x + finish.threads_from_uv.zw * in.uv.y;
    let steps = mat2x2(dpdx(at), dpdy(at));
    let moves = mat2x3(dpdx(in.position), dpdy(in.position)) * sign(determinant(steps));
    let threads = mat2x3(unit(moves * vec2(steps[1].y, -steps[0].y)), unit(moves * vec2(-steps[1].x, steps[0].x)));
    let texture = fabric_texture(finish, at, max(max(length(steps[0]), length(steps[1])), 1e-7));
    let normal = normalize(smooth_normal + threads * texture.slope);
    let dyed = dye(in.color * select(texel_at(in.uv), vec3(1.0), look.painted_slots > 0u), in.uv);
    let color = mix(dyed, vec3(0.75), texture.paleness) * (0.85 * texture.brightness);

    let facing = dot(smooth_normal, frame.to_light);
    let lit = key_light(in.position, select(-smooth_normal, smooth_normal, facing > 0.0), in.clip.xy);
    let lit_in_front = lit * smoothstep(-0.05, 0.15, facing);
    let through = color * sqrt(color) * (KEY_LIGHT * (1.6 * max(-facing, 0.0) * lit) + 0.6 * ambient(-normal));
    let body = matte(color, normal, lit_in_front) * (1.0 - 0.35 * finish.translucency) + through * finish.translucency;

    // A satin's long threads stretch its highlights across themselves, and tint them.
    let halfway = unit(to_eye + frame.to_light);
    let stretched = unit(halfway - threads[0] * (0.8 * finish.satin * dot(halfway, threads[0])));
    let coat = gloss(normal, to_eye, stretched, finish.roughness, lit_in_front) * finish.gloss;
    let tint = mix(vec3(1.0), sqrt(color), finish.satin);
    let fuzz = sheen(normal, to_eye, halfway, lit_in_front) * mix(sqrt(color), vec3(1.0), 0.2) * finish.sheen;
    return vec4(to_display(body * max(1.0 - coat.a, 0.5) + coat.rgb * tint + fuzz), 1.0);
}

// Draws each triangle's three edges, moved a little towards the eye so that the cloth does not hide them.
@vertex
fn wire_vertex(@builtin(vertex_index) nth: u32) -> @builtin(position) vec4f {
    let position = blended(slot_of(wedges[triangles[nth / 6u * 3u + (nth % 6u + 1u) / 2u % 3u]]));
    return to_clip(mix(position, frame.eye, 0.002));
}

@fragment
fn wire_fragment() -> @location(0) vec4f {
    return vec4(0.05, 0.05, 0.08, 0.55);
}
