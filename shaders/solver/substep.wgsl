// The per-dispatch uniform, `job`, of a pass that needs to know only which substep it is in.

@group(0) @binding(8) var<uniform> job: Substep;

fn end_of_substep() -> f32 {
    return world.time + world.h * f32(job.number + 1u);
}
