// A prefix sum over a workgroup, through its memory alone. scan_subgroups.wgsl has the same two functions.

var<workgroup> partial_sums: array<u32, PARTICLE_GROUP>;

// The invocation's place in the order of the sums.
fn rank_in_group(lane: u32) -> u32 {
    return lane;
}

// The sum of `own` over all invocations of a lower rank, and the sum over all.
fn scan_group(rank: u32, own: u32) -> vec2u {
    var sum = own;
    for (var reach = 1u; reach <= PARTICLE_GROUP; reach *= 2u) {
        workgroupBarrier();
        partial_sums[rank] = sum;
        workgroupBarrier();
        if rank >= reach {
            sum += partial_sums[rank - reach];
        }
    }
    return vec2(sum - own, partial_sums[PARTICLE_GROUP - 1u]);
}
