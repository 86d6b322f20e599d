// Each element's list of pairs, which it keeps for as long as the forecast holds.
//
// An element with more pairs than its list has room for takes them a listful at a time, and searches again for each.
// So no pair is ever dropped.

override HAS_PARTICLES: bool;

// A list starts with the number of pairs, and two words with a bit for each entry that was close in this round. An
// entry is then a word with the other element and the feature, and a word with the reach.
const LIST_HEAD = 3u;

// How many pairs the invocation's search has found, and the number of the first that goes into the list.
var<private> listed: u32;
var<private> first_listed: u32;

fn list_word(element: u32, word: u32) -> u32 {
    return job.first_list + word * job.elements + element;
}

// A pair with no reach is left out.
fn append(own: u32, other: u32, feature: u32, reach: f32) {
    let nth = listed - first_listed;
    if reach > 0.0 && nth < job.room {
        lists[list_word(own, LIST_HEAD + 2u * nth)] = other << FEATURE_BITS | feature;
        lists[list_word(own, LIST_HEAD + 2u * nth + 1u)] = bitcast<u32>(reach);
    }
    listed += u32(reach > 0.0);
}

struct Entry {
    one: u32,
    other: u32,
    feature: u32,
    reach: f32,
}

fn entry_of(own: u32, nth: u32) -> Entry {
    let word = lists[list_word(own, LIST_HEAD + 2u * nth)];
    let other = word >> FEATURE_BITS;
    let reach = bitcast<f32>(lists[list_word(own, LIST_HEAD + 2u * nth + 1u)]);
    return Entry(min(own, other), max(own, other), word % (1u << FEATURE_BITS), reach);
}

// Does the task for a feature of two elements, of which `one` has the lower number.
fn act(one: u32, other: u32, feature: u32, reach: f32) {
    if feature >= FIRST_CROSSING || TASK == FIND_TANGLES {
        let is_swapped = feature >= FIRST_CROSSING + 3u;
        act_on_crossing(elements[select(one, other, is_swapped)], feature % 3u, elements[select(other, one, is_swapped)].slots);
    } else {
        let slots = slots_of(elements[one].slots, elements[other].slots, feature);
        act_on_pair(feature >= FIRST_EDGES, slots, reach, vertices[slots.x].friction_root * vertices[slots.w].friction_root);
    }
}

// Picks the few entries that are close first, so that invocations do not wait for each other's long tests at every entry.
fn close_entries(own: u32, count: u32) -> vec2u {
    var close = vec2(0u);
    for (var nth = 0u; nth < count; nth++) {
        let entry = entry_of(own, nth);
        let slots = slots_of(elements[entry.one].slots, elements[entry.other].slots, min(entry.feature, FIRST_CROSSING - 1u));
        let bit = u32(is_close(entry.feature >= FIRST_EDGES, slots, entry.reach) || entry.feature >= FIRST_CROSSING) << (nth % 32u);
        close |= select(vec2(0u, bit), vec2(bit, 0u), nth < 32u);
    }
    return close;
}

// Does the task for all of an element's pairs, and returns how many it has.
fn test_element(own: u32, is_stale: bool) -> u32 {
    var count = lists[list_word(own, 0u)];
    first_listed = 0u;
    loop {
        let searches = is_stale || count > job.room;
        if searches {
            listed = 0u;
            search_around_element(own);
            search_among_moved(own);
            count = listed;
        }
        var close = vec2(lists[list_word(own, 1u)], lists[list_word(own, 2u)]);
        if TASK != ADD_CORRECTIONS || searches {
            close = close_entries(own, min(count - first_listed, job.room));
            lists[list_word(own, 1u)] = close.x;
            lists[list_word(own, 2u)] = close.y;
        }
        while any(close != vec2(0u)) {
            let entry = entry_of(own, select(firstTrailingBit(close.x), 32u + firstTrailingBit(close.y), close.x == 0u));
            close &= close - select(vec2(1u, 0u), vec2(0u, 1u), close.x == 0u);
            act(entry.one, entry.other, entry.feature, entry.reach);
        }
        first_listed += job.room;
        if first_listed >= count {
            break;
        }
    }
    lists[list_word(own, 0u)] = count;
    return count;
}

// An invocation for each element, and then one for each particle.
@compute @workgroup_size(PARTICLE_GROUP)
fn test_pairs(@builtin(global_invocation_id) id: vec3u) {
    let own = id.x;
    if own < job.elements && elements[own].flags != 0u {
        if TASK == FIND_TANGLES {
            search_around_element(own);
        } else if test_element(own, TASK != ADD_CORRECTIONS && status(job.number, IS_STALE) != 0u) > 0u {
            atomicStore(&sums[HAS_PAIRS], 1u);
        }
    }
    if HAS_PARTICLES && own - job.elements < job.particles && tracks[own - job.elements].margin > 0.0 {
        search_around_particle(own - job.elements);
    }
    if needs_more {
        ask_for_round(job.number + 1u);
    }
}
