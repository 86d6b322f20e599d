// Loads and stores particles. Each is 24 bytes in two aligned loads, and drawing needs only the first.

const PARTICLE_GROUP = 256u;

// The position, and the x of `Particle.carried`.
@group(0) @binding(0) var<storage, read_write> heads: array<vec4f>;
// The y and z of `Particle.carried`.
@group(0) @binding(1) var<storage, read_write> tails: array<vec2f>;
@group(0) @binding(2) var<uniform> world: World;

fn load_particle(at: u32) -> Particle {
    let head = heads[at];
    return Particle(head.xyz, vec3(head.w, tails[at]));
}

fn store_particle(at: u32, particle: Particle) {
    heads[at] = vec4(particle.position, particle.carried.x);
    tails[at] = particle.carried.yz;
}
