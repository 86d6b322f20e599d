// Stateless random numbers, hashed from a key. The twin of src/math/random.rs.

const VELOCITY_DRAW = 0u;
const POSITION_DRAW = 3u;
const BALL_TRIES = 32u;

fn stir(input: u32) -> u32 {
    var bits = (input ^ (input >> 16u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return bits ^ (bits >> 16u);
}

fn branch(key: u32, member: u32) -> u32 {
    return stir(key ^ stir(member + 0x9e3779b9u));
}

fn three_draws(key: u32, draw: u32) -> vec3u {
    return vec3(branch(key, draw), branch(key, draw + 1u), branch(key, draw + 2u));
}

fn in_cube(key: u32, draw: u32) -> vec3f {
    return vec3f((three_draws(key, draw) >> vec3(8u)) | vec3(1u)) / 8388608.0 - 1.0;
}

fn in_ball(key: u32, draw: u32) -> vec3f {
    const RADIUS = 16384;
    for (var attempt = 0u; attempt < BALL_TRIES; attempt++) {
        let point = vec3i((three_draws(key, draw + 3u * attempt) >> vec3(17u)) | vec3(1u)) - RADIUS;
        if dot(point, point) <= RADIUS * RADIUS {
            return vec3f(point) / f32(RADIUS);
        }
    }
    return vec3(0.0);
}
