// Closes seams. There is an invocation for each stitch.

struct Stitch {
    // A range of `stitched`.
    members: vec2u,
    open: f32,
    duration: f32,
    since: f32,
}

@group(0) @binding(13) var<storage> stitches: array<Stitch>;
@group(0) @binding(14) var<storage> stitched: array<u32>;

@compute @workgroup_size(PARTICLE_GROUP)
fn sew(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&stitches) {
        return;
    }
    let stitch = stitches[id.x];
    let x = heads[stitched[stitch.members.x]].xyz;
    let d = progress[stitched[stitch.members.x]].displacement;
    var weighted_sum = vec4(0.0);
    var spread = 0.0;
    for (var nth = stitch.members.x; nth < stitch.members.y; nth++) {
        let slot = stitched[nth];
        let offset = (heads[slot].xyz - x) + (progress[slot].displacement - d);
        weighted_sum += vec4(offset, 1.0) * effective_mass(progress[slot].inverse_mass);
        spread = max(spread, length(offset));
    }
    let share = closing_share(spread, stitch.open, end_of_substep() - stitch.since, stitch.duration);
    for (var nth = stitch.members.x; nth < stitch.members.y; nth++) {
        let slot = stitched[nth];
        if progress[slot].inverse_mass > 0.0 {
            let offset = (heads[slot].xyz - x) + (progress[slot].displacement - d);
            progress[slot].displacement += (weighted_sum.xyz / weighted_sum.w - offset) * share;
        }
    }
}
