// Skins a mesh collider at both ends of a step, and then refits its hierarchy, one level in each dispatch.

struct SkinJob {
    // The entry at which the hierarchy starts.
    hierarchy: u32,
    // The points, or the range of `refit_order`.
    first: u32,
    count: u32,
    joints: u32,
}

@group(0) @binding(8) var<uniform> job: SkinJob;
// The first rows of the hierarchies' texture, as they will be.
@group(0) @binding(9) var<storage, read_write> deformed: array<vec4u>;
// Each of these two holds the step's start, and then its end.
@group(0) @binding(10) var<storage> bind_points: array<vec4f>;
@group(0) @binding(11) var<storage> joints: array<mat4x3f>;
@group(0) @binding(12) var<storage> influence_starts: array<u32>;
// A joint, and the bits of its weight.
@group(0) @binding(13) var<storage> influences: array<vec2u>;
@group(0) @binding(14) var<storage> refit_order: array<u32>;

// A point at the start of the step and at its end, and the longest move of the mesh's points that it stands for.
struct Travel {
    start: vec3f,
    end: vec3f,
    longest: f32,
}

fn load_travel(mesh: Hierarchy, entry: u32) -> Travel {
    let start = bitcast<vec3f>(deformed[entry].xyz);
    let change = bitcast<vec4f>(deformed[entry + mesh.changes]);
    return Travel(start, start + change.xyz, change.w);
}

fn store_travel(mesh: Hierarchy, entry: u32, travel: Travel) {
    deformed[entry] = vec4(bitcast<vec3u>(travel.start), deformed[entry].w);
    deformed[entry + mesh.changes] = bitcast<vec4u>(vec4(travel.end - travel.start, travel.longest));
}

@compute @workgroup_size(PARTICLE_GROUP)
fn skin_points(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count {
        return;
    }
    var start = vec3(0.0);
    var end = vec3(0.0);
    for (var nth = influence_starts[id.x]; nth < influence_starts[id.x + 1u]; nth++) {
        let joint = influences[nth].x;
        let weight = bitcast<f32>(influences[nth].y);
        start += joints[joint] * vec4(bind_points[id.x].xyz, 1.0) * weight;
        end += joints[job.joints + joint] * vec4(bind_points[job.count + id.x].xyz, 1.0) * weight;
    }
    let mesh = hierarchy_at(job.hierarchy);
    store_travel(mesh, mesh.points + id.x, Travel(start, end, distance(start, end)));
}

@compute @workgroup_size(PARTICLE_GROUP)
fn refit_nodes(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count {
        return;
    }
    let mesh = hierarchy_at(job.hierarchy);
    let entry = mesh.nodes + 2u * refit_order[job.first + id.x];
    let triangle = deformed[entry + 1u].w;
    // The entries of the points that the box must hold: a triangle's corners, or those of the two boxes below.
    var held: vec4u;
    if triangle == NO_TRIANGLE {
        let second = mesh.nodes + 2u * deformed[entry + 2u].w;
        held = vec4(entry + 2u, entry + 3u, second, second + 1u);
    } else {
        held = mesh.points + mesh_entry(mesh.triangles + 2u * triangle).xyzz;
    }
    var low = load_travel(mesh, held.x);
    var high = low;
    for (var nth = 1u; nth < 4u; nth++) {
        let point = load_travel(mesh, held[nth]);
        low = Travel(min(low.start, point.start), min(low.end, point.end), max(low.longest, point.longest));
        high = Travel(max(high.start, point.start), max(high.end, point.end), low.longest);
    }
    store_travel(mesh, entry, low);
    store_travel(mesh, entry + 1u, high);
}
