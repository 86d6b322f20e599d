// The vertices that can tear, each with its proposed split and its tear record.

struct TearCandidate {
    proposed_split: ProposedSplit,
    slot: u32,
    limit: f32,
    first_candidate_of_body: u32,
    // Read only in a body's first candidate, its `first_candidate_of_body`.
    body_has_torn: u32,
    born: array<u32, COPIES - 1u>,
    is_out_of_spares: u32,
}

@group(0) @binding(27) var<storage, read_write> candidates: array<TearCandidate>;
