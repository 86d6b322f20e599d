// Reduces a run of particles to their bounds and energies, one summary a workgroup. The order of every sum is fixed.

const MEASURE_GROUP = 64u;
const HUGE = 3.4028234e38;
override HAS_PAIR_FORCES: bool;

struct Measure {
    first: u32,
    count: u32,
    // The body's slot at which the run starts.
    first_slot: u32,
    first_summary: u32,
}

struct Summary {
    low: vec3f,
    kinetic: f32,
    high: vec3f,
    potential: f32,
    not_finite: u32,
}

@group(0) @binding(8) var<uniform> job: Measure;
@group(0) @binding(9) var<storage> ring: Ring;
// The integrator in whose form the velocities are.
@group(0) @binding(10) var<storage> carried_by: u32;
// One for each particle in the buffers, or one for all.
@group(0) @binding(11) var<storage> weights: array<Weight>;
@group(0) @binding(12) var<storage, read_write> summaries: array<Summary>;
@group(0) @binding(13) var<storage> pair_forces: array<Pull>;

var<workgroup> partial: array<Summary, MEASURE_GROUP>;

// Tests the exponent's bits, since a compiler may assume that there is no NaN.
fn is_finite(value: vec3f) -> bool {
    return all((bitcast<vec3u>(value) & vec3(0x7f800000u)) != vec3(0x7f800000u));
}

fn summarise(particle: Particle, weight: Weight, pair_force: Pull) -> Summary {
    let x = particle.position;
    var v = particle.carried;
    if staggers(carried_by) && weight.inverse_mass > 0.0 {
        v = synchronised_velocity(carried_by, particle, pair_force.acceleration);
    }
    let potential = pull_at(x, v).potential + pair_force.potential;
    let finite = is_finite(x) && is_finite(v);
    return Summary(x, 0.5 * weight.mass * dot(v, v), x, weight.mass * potential, u32(!finite));
}

fn merge(a: Summary, b: Summary) -> Summary {
    let not_finite = a.not_finite | b.not_finite;
    return Summary(min(a.low, b.low), a.kinetic + b.kinetic, max(a.high, b.high), a.potential + b.potential, not_finite);
}

@compute @workgroup_size(MEASURE_GROUP)
fn measure(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    var sum = Summary(vec3(HUGE), 0.0, vec3(-HUGE), 0.0, 0u);
    for (var nth = group.x * MEASURE_GROUP + lane; nth < job.count; nth += groups.x * MEASURE_GROUP) {
        let weight = weights[min(job.first + nth, arrayLength(&weights) - 1u)];
        if rank_in(ring, job.first_slot + nth) < ring.live && weight.mass > 0.0 {
            var pair_force = Pull();
            if HAS_PAIR_FORCES {
                pair_force = pair_forces[job.first + nth];
            }
            sum = merge(sum, summarise(load_particle(job.first + nth), weight, pair_force));
        }
    }
    partial[lane] = sum;
    for (var reach = MEASURE_GROUP / 2u; reach > 0u; reach /= 2u) {
        workgroupBarrier();
        if lane < reach {
            partial[lane] = merge(partial[lane], partial[lane + reach]);
        }
    }
    if lane == 0u {
        summaries[job.first_summary + group.x] = partial[0];
    }
}
