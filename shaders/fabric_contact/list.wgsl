// Each element's list of pairs, which it keeps for as long as the forecast holds.
//
// An element with more pairs than its list has room for takes them a listful at a time, and searches again for each.
// So no pair is ever dropped.

// A list starts with the number of pairs, and two words with a bit for each entry that was close in this round. An
// entry is then a word with the other element and the feature, and a word with the reach.
const LIST_HEAD = 3u;

// How many pairs the invocation's search has found, and the number of the first that goes into the list.
var<private> listed: u32;
var<private> first_listed: u32;

fn list_word(element: u32, word: u32) -> u32 {
    return job.first_list + word * job.elements + element;
}

// Particles change course too often for a forecast, so a particle's list lasts only for one dispatch, and is short.
const PARTICLE_ROOM = 8u;
var<private> particle_list: array<vec2u, PARTICLE_ROOM>;

fn room_of(own: u32) -> u32 {
    return select(job.room, PARTICLE_ROOM, is_particle(own));
}

// A pair with no reach is left out.
fn append(own: u32, other: u32, feature: u32, reach: f32) {
    let nth = listed - first_listed;
    let words = vec2((other << FEATURE_BITS) | feature, bitcast<u32>(reach));
    if reach > 0.0 && nth < room_of(own) {
        if is_particle(own) {
            particle_list[nth] = words;
        } else {
            lists[list_word(own, LIST_HEAD + 2u * nth)] = words.x;
            lists[list_word(own, LIST_HEAD + 2u * nth + 1u)] = words.y;
        }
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
    var words = particle_list[nth % PARTICLE_ROOM];
    if !is_particle(own) {
        words = vec2(lists[list_word(own, LIST_HEAD + 2u * nth)], lists[list_word(own, LIST_HEAD + 2u * nth + 1u)]);
    }
    let other = words.x >> FEATURE_BITS;
    return Entry(min(own, other), max(own, other), words.x % (1u << FEATURE_BITS), bitcast<f32>(words.y));
}

// Does the task for a feature of two elements, of which `one` has the lower number.
fn act(one: u32, other: u32, feature: u32, reach: f32) {
    var contact = FabricContact();
    if feature >= FIRST_CROSSING || TASK == FIND_TANGLES {
        let is_swapped = feature >= FIRST_CROSSING + 3u;
        contact = test_crossing(elements[select(one, other, is_swapped)], feature % 3u, elements[select(other, one, is_swapped)].slots);
    } else {
        contact = test_pair(feature >= FIRST_EDGES, slots_of(elements[one].slots, element_of(other).slots, feature), reach);
    }
    if (TASK == ADD_LOADS || TASK == ADD_CORRECTIONS) && contact.push.overlap > 0.0 {
        share_out(contact);
    }
}

// Picks the few entries that are close first, so that invocations do not wait for each other's long tests at every entry.
fn close_entries(own: u32, count: u32) -> vec2u {
    var close = vec2(0u);
    for (var nth = 0u; nth < count; nth++) {
        let entry = entry_of(own, nth);
        let slots = slots_of(elements[entry.one].slots, element_of(entry.other).slots, min(entry.feature, FIRST_CROSSING - 1u));
        let bit = u32(is_close(entry.feature >= FIRST_EDGES, slots, entry.reach) || entry.feature >= FIRST_CROSSING) << (nth % 32u);
        close |= select(vec2(0u, bit), vec2(bit, 0u), nth < 32u);
    }
    return close;
}

// Does the task for all of an element's or a particle's pairs, and returns how many it has.
fn test_element(own: u32, is_stale: bool) -> u32 {
    let head = vec3(list_word(own, 0u), list_word(own, 1u), list_word(own, 2u));
    var count = 0u;
    var close = vec2(0u);
    if !is_particle(own) {
        count = lists[head.x];
        close = vec2(lists[head.y], lists[head.z]);
    }
    first_listed = 0u;
    loop {
        let searches = is_stale || is_particle(own) || count > job.room;
        if searches {
            listed = 0u;
            search_around_element(own);
            count = listed;
        }
        if TASK != ADD_CORRECTIONS || searches {
            close = close_entries(own, min(count - first_listed, room_of(own)));
        }
        if !is_particle(own) {
            lists[head.x] = count;
            lists[head.y] = close.x;
            lists[head.z] = close.y;
        }
        while any(close != vec2(0u)) {
            let entry = entry_of(own, select(firstTrailingBit(close.x), 32u + firstTrailingBit(close.y), close.x == 0u));
            close &= close - select(vec2(1u, 0u), vec2(0u, 1u), close.x == 0u);
            act(entry.one, entry.other, entry.feature, entry.reach);
        }
        first_listed += room_of(own);
        if first_listed >= count {
            break;
        }
    }
    return count;
}

fn takes_part(own: u32) -> bool {
    if is_particle(own) {
        return own - job.elements < job.particles && tracks[own - job.elements].margin > 0.0;
    }
    return elements[own].flags != 0u;
}

// An invocation for each element, and then one for each particle.
@compute @workgroup_size(PARTICLE_GROUP)
fn test_pairs(@builtin(global_invocation_id) id: vec3u) {
    if !takes_part(id.x) {
        return;
    } else if TASK == FIND_TANGLES {
        search_around_element(id.x);
    } else if test_element(id.x, TASK != ADD_CORRECTIONS && status(job.number, IS_STALE) != 0u) > 0u {
        atomicStore(&sums[HAS_PAIRS], 1u);
    }
    if needs_more {
        ask_for_round(job.number + 1u);
    }
}
