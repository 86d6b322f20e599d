// Gathers what drawing needs of the rigid bodies: their positions, then their orientations, then the points of joints.

// The vectors from one body to the next in `poses`, of which the first two are its position and its orientation.
override STRIDE = 2u;

// A point in the frame of a joint's party: a body, a particle numbered after the bodies, or the world.
struct FixedPoint {
    point: vec3f,
    party: u32,
}

@group(0) @binding(0) var<storage> poses: array<vec4f>;
@group(0) @binding(1) var<storage> fixed_points: array<FixedPoint>;
@group(0) @binding(2) var<storage> particles: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> gathered: array<vec4f>;

@compute @workgroup_size(256)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    let bodies = arrayLength(&poses) / STRIDE;
    if id.x < 2u * bodies {
        gathered[id.x] = poses[id.x % bodies * STRIDE + id.x / bodies];
    } else if id.x < arrayLength(&gathered) {
        let fixed = fixed_points[id.x - 2u * bodies];
        var point = fixed.point;
        if fixed.party < bodies {
            point = poses[fixed.party * STRIDE].xyz + rotate(poses[fixed.party * STRIDE + 1u], point);
        } else if fixed.party != 0xffffffffu {
            point = particles[fixed.party - bodies].xyz;
        }
        gathered[id.x] = vec4(point, 0.0);
    }
}
