// Reads the distance fields of mesh colliders from a texture. The twin of src/physics/collider/field.rs.

const BRICK = 4.0f;
const TWO_SIDED = 2.0f;
const TRACE_STEPS = 8u;
const BULLET_TRACE_STEPS = 96u;
const TABLE_WIDTH = 4096u;

// Tables are textures, since a stage may bind only eight storage buffers.
fn table_place(entry: u32) -> vec2u {
    return vec2(entry % TABLE_WIDTH, entry / TABLE_WIDTH);
}

// For each field: a texel with its origin and cell size, one with its brick counts and where its planes start, then its
// bricks, and then its planes.
@group(0) @binding(5) var fields: texture_2d<u32>;

fn field_entry(entry: u32) -> vec4u {
    return textureLoad(fields, table_place(entry), 0);
}

fn field_gap(field: u32, point: vec3f) -> Gap {
    let frame = bitcast<vec4f>(field_entry(field));
    let counts = field_entry(field + 1u);
    let free = (point - frame.xyz) / frame.w;
    let held = clamp(free, vec3(0.0), vec3f(counts.xyz) * BRICK - 0.5);
    let at = vec3u(held / BRICK);
    let first = bitcast<f32>(field_entry(field + 2u + at.x + counts.x * (at.y + counts.y * at.z)).x);
    let within = floor(held) - vec3f(at) * BRICK;
    let index = select(first + within.x + BRICK * (within.y + BRICK * within.z), -1.0 - first, first < 0.0);
    let plane = bitcast<vec4f>(field_entry(counts.w + u32(index)));

    let beyond = (free - held) * frame.w;
    let has_two_sides = dot(plane.xyz, plane.xyz) > 2.0;
    let normal = plane.xyz * select(1.0, 1.0 / TWO_SIDED, has_two_sides);
    let height = dot(normal, point - beyond) - plane.w;
    let side = select(1.0, -1.0, has_two_sides && height < 0.0);
    let near = Gap(height * side, normal * side);
    if dot(beyond, beyond) > 0.0 {
        let outward = select(1.0, -1.0, near.distance < 0.0);
        let away = beyond + near.normal * near.distance;
        return Gap(length(vec4(beyond, height)) * outward, away * div_or_zero(outward, length(away)));
    }
    return near;
}

fn way_out(field: u32, point: vec3f, radius: f32) -> vec3f {
    let found = field_gap(field, point);
    let depth = max(radius - found.distance, 0.0);
    let first = found.normal * depth;
    if depth > bitcast<f32>(field_entry(field).w) / 2.0 {
        return extract(field_gap(field, point + first), first, radius);
    }
    return first;
}

struct Traced {
    share: f32,
    found: Gap,
}

fn trace(field: u32, start: vec3f, path: vec3f, radius: f32, glances: u32) -> Traced {
    let size = length(path);
    let close = bitcast<f32>(field_entry(field).w) / 2.0;
    var traced = Traced();
    for (var glance = 1u; ; glance++) {
        traced.found = field_gap(field, start + path * traced.share);
        let clearance = traced.found.distance - radius;
        let left = 1.0 - traced.share;
        if clearance < close && clearance + dot(traced.found.normal, path) * left < 0.0 {
            break;
        }
        let stride = max(clearance, close);
        if glance == glances || !(stride < left * size) {
            traced.share = MISS;
            break;
        }
        traced.share += stride / size;
    }
    return traced;
}
