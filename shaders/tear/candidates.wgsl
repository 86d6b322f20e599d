// The vertices that can tear, each with its proposed split and its tear record.

struct TearCandidate {
    proposed_split: ProposedSplit,
    slot: u32,
    limit: f32,
    leader: u32,
    // Read only in a body's first candidate, its `leader`.
    body_has_torn: u32,
    born: array<u32, COPIES - 1u>,
    is_spent: u32,
}

@group(0) @binding(27) var<storage, read_write> candidates: array<TearCandidate>;
