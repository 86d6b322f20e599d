// The lists of pairs. Each block of them has three long arrays, which src/physics/contact/gpu/pairs.rs declares.
//
// `neighbours` has a column for each invocation, interleaved so that neighbouring invocations read neighbouring words. A
// column holds the particle's place, and then an entry for each neighbour, in slot order, up to an ABSENT. An entry is
// twice the neighbour's place, plus 1 if the two touch.
//
// `partners` and `pair_memories` outlast a sort, and so have `job.room` entries for each slot. They hold the marks of the
// same neighbours, and their memories. Both are empty without grains.

fn column_entry(column: u32, nth: u32) -> u32 {
    return (nth + 1u) * job.count + column;
}

fn first_partner(slot: u32) -> u32 {
    return (slot - job.first) * job.room;
}

// An invocation's progress through a crowded particle's neighbours. Its column holds runs of places instead of entries:
// the first of each run, and then its end.
struct Walk {
    // The number of words that have been read.
    read: u32,
    place: u32,
    end: u32,
}

var<private> walk: Walk;

// The place of a crowded particle's next neighbour, or ABSENT after the last. It gives `place` for each that is not near.
fn next_in_crowd(column: u32, place: u32) -> u32 {
    if walk.place == walk.end {
        walk = Walk(walk.read + 2u, load_neighbours(column_entry(column, walk.read)), load_neighbours(column_entry(column, walk.read + 1u)));
        if walk.place == ABSENT {
            return ABSENT;
        }
    }
    let other = sorted[walk.place].in_order;
    let span = sorted[place].listed_at - sorted[other].listed_at;
    walk.place++;
    return select(place, other, is_pair_near(material_at(place), other, dot(span, span)));
}

// The place of a particle's `nth` neighbour, from its list or else from `next_in_crowd`. Call it with each `nth` in turn.
fn next_neighbour(column: u32, place: u32, crowd: f32, nth: u32) -> u32 {
    if crowd > 0.0 {
        return next_in_crowd(column, place);
    }
    let entry = load_neighbours(column_entry(column, nth));
    return select(entry / 2u, ABSENT, entry == ABSENT);
}

fn is_pair_near(own: ContactMaterial, other: u32, square: f32) -> bool {
    let reach = range(own, material_at(other)) + job.margin;
    return square < reach * reach;
}
