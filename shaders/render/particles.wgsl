// Draws particles: as spheres, as grains of sand, or as points.

struct SphereImpostor {
    @builtin(position) clip: vec4f,
    // The position in the particle's disc, in radii.
    @location(0) disc: vec2f,
    @location(1) @interpolate(flat) centre: vec3f,
    // The drawn radius, in metres and in pixels.
    @location(2) @interpolate(flat) size: vec2f,
    @location(3) @interpolate(flat) color: vec3f,
    @location(4) @interpolate(flat) nth: u32,
}

fn facing_eye(centre: vec3f) -> mat3x3f {
    return facing(normalize(frame.eye - centre));
}

fn rank_of(nth: u32) -> u32 {
    return rank_in(ring, look.first_slot + nth * look.stride);
}

// A particle emitted in the last step is not interpolated: its slot's previous position is a dead particle's.
fn particle_centre(nth: u32) -> vec3f {
    return select(blended(nth), current[look.first + nth].xyz + look.offset, rank_of(nth) >= ring.born_earlier);
}

fn speckled(nth: u32) -> vec3f {
    return color_of(nth) * (1.0 - look.speckle * f32((nth * 2654435769u) >> 24u) / 255.0);
}

struct Speck {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec3f,
}

@vertex
fn point_vertex(@builtin(vertex_index) nth: u32) -> Speck {
    let centre = particle_centre(nth);
    let light = matte(0.8 * speckled(nth), frame.to_light, 0.5 * hard_light(centre, frame.to_light));
    return Speck(select(to_clip(centre), vec4(2.0, 2.0, 2.0, 1.0), rank_of(nth) >= ring.live), to_display(light));
}

@fragment
fn point_fragment(in: Speck) -> @location(0) vec4f {
    return vec4(in.color, 1.0);
}

@vertex
fn bead_vertex(@builtin(vertex_index) vertex: u32) -> SphereImpostor {
    return bead_corner(vertex, 1.0);
}

// A corner of the one triangle that encloses a particle's disc. The disc's radius is `scale` times the particle's.
fn bead_corner(vertex: u32, scale: f32) -> SphereImpostor {
    let nth = vertex / 3u;
    if rank_of(nth) >= ring.live {
        return SphereImpostor();
    }
    let centre = particle_centre(nth);
    let pixel = frame.pixel_angle * distance(frame.eye, centre);
    let radius = max(look.radius * scale, look.least_pixels * pixel);
    let corner = vertex % 3u;
    let disc = select(vec2(select(-1.7321, 1.7321, corner == 1u), -1.0), vec2(0.0, 2.0), corner == 2u);
    let position = centre + facing_eye(centre) * vec3(disc * radius, 0.0);
    return SphereImpostor(to_clip(position), disc, centre, vec2(radius, radius / max(pixel, TINY)), speckled(nth), nth);
}

// The height of the sphere above this point of its disc, in radii. Discards fragments outside the disc.
fn splat_height(in: SphereImpostor) -> f32 {
    let square = dot(in.disc, in.disc);
    if square > 1.0 {
        discard;
    }
    return sqrt(1.0 - square);
}

struct BeadPixel {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Spheres cast the shadows of flat discs, so each is lit as its side towards the light is.
fn light_on_bead(in: SphereImpostor, normal: vec3f) -> f32 {
    let offset = normal + frame.to_light * (1.0 - dot(normal, frame.to_light));
    return key_light(in.centre + offset * in.size.x, frame.to_light, in.clip.xy);
}

@fragment
fn bead_fragment(in: SphereImpostor) -> BeadPixel {
    let basis = facing_eye(in.centre);
    let normal = basis * vec3(in.disc, splat_height(in));
    let light = shade(0.85 * in.color, normal, basis[2], 0.35, light_on_bead(in, normal));
    let coverage = saturate((1.0 - length(in.disc)) * in.size.y + 0.5);
    return BeadPixel(vec4(to_display(light), coverage), depth_at(in.centre + normal * in.size.x));
}

// The farthest that a grain's outline goes, in radii.
const GRAIN_BOUND = 1.3;

@vertex
fn grain_vertex(@builtin(vertex_index) vertex: u32) -> SphereImpostor {
    return bead_corner(vertex, GRAIN_BOUND);
}

// A grain is a matte lump, with a size, an outline and a colour of its own. Its surface is speckled with finer sand.
@fragment
fn grain_fragment(in: SphereImpostor) -> BeadPixel {
    let own = scramble(vec3(i32(in.nth), 0, 0));
    let shape = scramble(vec3(i32(in.nth), 1, 0)) - 0.5;
    let way = in.disc / max(length(in.disc), 1e-6);
    let twice = vec2(way.x * way.x - way.y * way.y, 2.0 * way.x * way.y);
    let thrice = vec2(twice.x * way.x - twice.y * way.y, twice.x * way.y + twice.y * way.x);
    let outline = (0.92 + 0.16 * own.x + 0.18 * dot(twice, shape.xy) + 0.13 * dot(thrice, shape.zw)) / GRAIN_BOUND;
    var lump = in;
    lump.disc /= outline;
    lump.size *= outline;
    let height = splat_height(lump);
    let basis = facing_eye(in.centre);
    let round = basis * vec3(lump.disc, height);
    let speck = (scramble(vec3i(floor(round * 3.5 + 9.0 * shape.xyz)) + i32(in.nth)) - 0.5) * resolved(0.5 * lump.size.y);
    let normal = normalize(round + 0.7 * speck.xyz + vec3(0.0, 0.5, 0.0));

    let mineral = mix(in.color, select(sqrt(in.color) * 1.1, 0.45 * in.color, own.z < 0.5), 0.55 * f32(abs(own.z - 0.5) > 0.44));
    let color = mineral * (1.0 + (own.y - 0.5) * vec3(0.08, 0.0, -0.25)) * (1.0 + 0.45 * speck.w);
    // Its neighbours hide some of the sky from its sides.
    let light = matte(color, normal, light_on_bead(lump, round)) * (0.8 + 0.2 * height);
    let coverage = saturate((1.0 - length(lump.disc)) * lump.size.y + 0.5);
    return BeadPixel(vec4(to_display(light), coverage), depth_at(in.centre + round * lump.size.x));
}

@fragment
fn bead_shadow_fragment(in: SphereImpostor) {
    if dot(in.disc, in.disc) > 1.0 {
        discard;
    }
}
