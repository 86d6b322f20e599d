// The vertices that can tear, and what has become of them.

struct TearCandidate {
    proposed_split: ProposedSplit,
    slot: u32,
    limit: f32,
    leader: u32,
    // Only a leader's counts.
    body_has_torn: u32,
    born: array<u32, COPIES - 1u>,
    is_spent: u32,
}

@group(0) @binding(27) var<storage, read_write> candidates: array<TearCandidate>;
