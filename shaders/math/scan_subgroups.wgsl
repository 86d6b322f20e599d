// The functions of scan.wgsl, with subgroup operations. The sums are of integers, so they come out the same.

// A subgroup's sum at its first rank, and zero at its others.
var<workgroup> partial_sums: array<u32, PARTICLE_GROUP>;
var<workgroup> ranks_taken: atomic<u32>;

// No API says which invocations make up a subgroup, so each subgroup takes a run of ranks for its own.
fn rank_in_group(lane: u32) -> u32 {
    if lane == 0u {
        atomicStore(&ranks_taken, 0u);
    }
    workgroupBarrier();
    let within = subgroupExclusiveAdd(1u);
    let size = subgroupAdd(1u);
    var first = 0u;
    if within == 0u {
        first = atomicAdd(&ranks_taken, size);
    }
    return subgroupMax(first) + within;
}

fn scan_group(rank: u32, own: u32) -> vec2u {
    let within = subgroupExclusiveAdd(1u);
    let size = subgroupAdd(1u);
    let together = subgroupAdd(own);
    workgroupBarrier();
    partial_sums[rank] = select(0u, together, within == 0u);
    workgroupBarrier();
    var sums = vec2u();
    for (var at = within; at < PARTICLE_GROUP; at += size) {
        sums += partial_sums[at] * vec2(u32(at < rank - within), 1u);
    }
    return vec2(subgroupAdd(sums.x) + subgroupExclusiveAdd(own), subgroupAdd(sums.y));
}
