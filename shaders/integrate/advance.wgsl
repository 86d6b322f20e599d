// Takes free particles through whole substeps, in registers.

override INTEGRATOR: u32;
override EMITS: bool;
override HAS_PINS: bool;
override BULLET: bool;
override MAY_TUNNEL: bool;
// For a coupled body, this pass advances only the particles that are born in the step.
override IS_COUPLED: bool;

struct Advance {
    // The first particle's index in the bound buffers.
    first: u32,
    count: u32,
    // The same particle's slot among its body's own.
    first_slot: u32,
    start_substep: u32,
    end_substep: u32,
    is_first_substep: u32,
    radius: f32,
    body_drag: f32,
}

@group(0) @binding(8) var<uniform> job: Advance;
@group(0) @binding(9) var<storage> ring: Ring;
@group(0) @binding(10) var<storage> births: Births;
@group(0) @binding(11) var<storage> nozzle: Nozzle;
@group(0) @binding(12) var<storage> weights: array<Weight>;

@compute @workgroup_size(PARTICLE_GROUP)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    let at = job.first + id.x;
    if id.x >= job.count || (HAS_PINS && weights[at].inverse_mass == 0.0) {
        return;
    }
    var particle = load_particle(at);
    var substep = job.start_substep;
    var mover = Mover(INTEGRATOR, job.is_first_substep != 0u, substep, job.radius, false);

    if EMITS {
        let rank = rank_in(ring, job.first_slot + id.x);
        if rank >= ring.live || (IS_COUPLED && rank < ring.born_earlier) {
            return;
        }
        let birth = birth_time(births, rank - ring.born_earlier);
        if rank >= ring.born_earlier && birth.substep >= substep {
            if birth.substep >= job.end_substep {
                return;
            }
            mover.is_first_substep = true;
            mover.substep = birth.substep;
            let born = depenetrate_start(mover, newborn(nozzle, births.oldest_number + rank));
            let a = acceleration_at(born.position, born.carried, NO_PAIR_FORCE);
            let motion = within_limit(first_motion(world, INTEGRATOR, born.carried, a, birth.share));
            particle = kick(INTEGRATOR, finish_as(mover, BULLET, MAY_TUNNEL, born, motion), NO_PAIR_FORCE);
            substep = birth.substep + 1u;
            // Mesa 26's software driver crashes if nothing enters the loop below.
            if substep >= job.end_substep {
                store_particle(at, particle);
                return;
            }
            mover.is_first_substep = false;
        }
    }

    for (; substep < job.end_substep; substep++) {
        mover.substep = substep;
        if CURRENTS > 0u {
            let w = weights[min(at, arrayLength(&weights) - 1u)].inverse_mass;
            particle = add_velocity(world, INTEGRATOR, particle, mover.is_first_substep, drag(wind_at(mover, particle), job.body_drag, w, world.h));
        }
        let start = depenetrate_start(mover, particle);
        particle = kick(INTEGRATOR, finish_as(mover, BULLET, MAY_TUNNEL, start, propose(mover, start)), NO_PAIR_FORCE);
        mover.is_first_substep = false;
        // A software driver runs the body once more after a test at the top fails.
        if substep + 1u >= job.end_substep { break; }
    }
    store_particle(at, particle);
}
