// For passes that need to be told only which substep it is.

@group(0) @binding(8) var<uniform> job: Substep;

fn end_of_substep() -> f32 {
    return world.time + world.h * f32(job.number + 1u);
}
