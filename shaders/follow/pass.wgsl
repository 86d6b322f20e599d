// Holds vertices near their targets. There is an invocation for each follower.

struct Follower {
    binding: Binding,
    slot: u32,
    stiffness: f32,
    max_distance: f32,
    backstop: f32,
}

@group(0) @binding(11) var<storage> followers: array<Follower>;

@compute @workgroup_size(PARTICLE_GROUP)
fn follow(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&followers) {
        return;
    }
    let follower = followers[id.x];
    let w = progress[follower.slot].inverse_mass;
    if w > 0.0 {
        let d = progress[follower.slot].displacement;
        let goal = bound_after(follower.binding, job.number + 1u);
        let stray = (heads[follower.slot].xyz - goal.position) + d;
        var pull = vec3(0.0);
        if follower.stiffness > 0.0 {
            let travel = d - (goal.position - bound_after(follower.binding, job.number).position);
            pull = pull_to_target(stray, travel, follower.stiffness, w, world.h);
        }
        progress[follower.slot].displacement += pull + keep_near_target(stray + pull, goal.outward, follower.max_distance, follower.backstop);
    }
}
