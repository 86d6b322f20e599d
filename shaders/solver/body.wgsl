// Bindings for a pass over one body, free or coupled. A dispatch covers those of its slots that lie in one binding.

override INTEGRATOR: u32;

struct BodyJob {
    // The first slot's index in the buffers, and its number among the body's own slots.
    first: u32,
    first_slot: u32,
    slots: u32,
    // A range of the pass's own list, such as its attachments.
    first_item: u32,
    items: u32,
    // The pass acts once in this many substeps.
    substeps: u32,
    is_first_substep: u32,
}

@group(0) @binding(8) var<uniform> job: BodyJob;
// One for each particle in the buffers, or one for all.
@group(0) @binding(9) var<storage> weights: array<Weight>;

fn place_of(slot: u32) -> u32 {
    return job.first + slot - job.first_slot;
}

// False for a pin, and for a slot that is in another binding.
fn is_movable(slot: u32) -> bool {
    return slot - job.first_slot < job.slots && weights[min(place_of(slot), arrayLength(&weights) - 1u)].inverse_mass > 0.0;
}
