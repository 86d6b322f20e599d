// Impact zones, the guard's last resort, as in src/physics/fabric_contact/zones.rs.
//
// Zones must be merged until no pair is unsafe, and the host cannot ask how often that takes. So one workgroup loops.

const MOST_MERGES = 64u;
const PIN_MASS = 1e12f;
// The heaviest member of a zone weighs this many units of a fixed-point sum.
const UNITS_A_WEIGHT = 1024.0f;

fn member_word(nth: u32) -> u32 {
    return word_of(world.body_slots, 0u) + nth;
}

fn moved_element_word(nth: u32) -> u32 {
    return member_word(world.body_slots) + nth;
}

fn is_member(slot: u32) -> bool {
    return atomicLoad(&sums[word_of(slot, IS_MEMBER)]) != 0u;
}

fn root(slot: u32) -> u32 {
    var at = slot;
    for (var up = atomicLoad(&sums[word_of(at, PARENT)]); up != 0u; up = atomicLoad(&sums[word_of(at, PARENT)])) {
        at = ~up;
    }
    return at;
}

// The parent of each slot, or the slot itself if it is a root.
fn parents_of(slots: vec3u) -> vec3u {
    let words = STATUS_WORDS + slots * SLOT_WORDS + PARENT;
    let up = vec3(atomicLoad(&sums[words.x]), atomicLoad(&sums[words.y]), atomicLoad(&sums[words.z]));
    return select(~up, slots, up == vec3(0u));
}

// If this is true, no pair of the two elements has anything left to merge.
fn are_in_one_zone(one: vec3u, other: vec3u) -> bool {
    let parents = parents_of(one);
    return all(parents == parents.xxx) && all(parents_of(other) == parents.xxx);
}

// Puts a pair's particles into one zone. Others do so at the same time, but every root ends as its zone's lowest slot.
fn merge(slots: vec4u) {
    for (var nth = 0u; nth < 4u; nth++) {
        if atomicExchange(&sums[word_of(slots[nth], IS_MEMBER)], 1u) == 0u {
            atomicStore(&sums[member_word(atomicAdd(&sums[MEMBERS], 1u))], slots[nth]);
        }
        var ends = vec2(root(slots.x), root(slots[nth]));
        while ends.x != ends.y {
            atomicStore(&sums[HAS_MERGED], 1u);
            let lower = min(ends.x, ends.y);
            let before = atomicMax(&sums[word_of(max(ends.x, ends.y), PARENT)], ~lower);
            // If another invocation gave that root a parent first, the two parents are still to be joined.
            ends = vec2(root(lower), root(select(~before, lower, before == 0u)));
        }
    }
}

fn mass_of(slot: u32) -> f32 {
    return 1.0 / max(tracks[slot].w, 1.0 / PIN_MASS);
}

// One of the stages that give every member its zone's mean displacement. Roots move last, as the rest measure from them.
fn move_members(stage: u32, lane: u32) {
    for (var nth = lane; nth < atomicLoad(&sums[MEMBERS]); nth += PARTICLE_GROUP) {
        let slot = atomicLoad(&sums[member_word(nth)]);
        let zone = root(slot);
        if stage == 0u {
            atomicMax(&sums[word_of(zone, HEAVIEST)], bitcast<u32>(mass_of(slot)));
            atomicMax(&sums[word_of(slot, PARENT)], select(~zone, 0u, slot == zone));
        } else if stage == 1u {
            let weight = mass_of(slot) / bitcast<f32>(atomicLoad(&sums[word_of(zone, HEAVIEST)]));
            add_to(zone, LOAD, weight * UNITS_A_WEIGHT * job.unit);
            add_correction(zone, (displacement_of(slot) - displacement_of(zone)) * weight);
        } else if (stage == 3u) == (slot == zone) {
            let mean = correction_of(zone) * div_or_zero(UNITS_A_WEIGHT * job.unit, sum_of(zone, LOAD));
            if tracks[slot].w > 0.0 {
                correct_slot(slot, mean - (displacement_of(slot) - displacement_of(zone)));
            }
            if slot == zone {
                clear_sums(slot);
            }
        }
    }
}

// Lists the elements that have a corner in a zone, and fits their boxes to their paths.
fn list_moved_elements(lane: u32) {
    for (var number = lane; number < arrayLength(&elements); number += PARTICLE_GROUP) {
        let slots = elements[number].slots;
        if nodes[number].sides.early_low.x < EMPTY && (is_member(slots.x) || is_member(slots.y) || is_member(slots.z)) {
            var sides = NO_SIDES;
            for (var nth = 0u; nth < 3u; nth++) {
                sides = joined(sides, around_path(slots[nth], padding_of(slots[nth])));
            }
            nodes[number].sides = sides;
            atomicStore(&sums[moved_element_word(atomicAdd(&sums[MOVED_ELEMENTS], 1u))], number);
        }
    }
}

// Fits the moved elements' leaves again, or, at level 1, their groups. Invocations that share one write the same box.
fn refit_moved(level: u32, lane: u32) {
    for (var nth = lane; nth < atomicLoad(&sums[MOVED_ELEMENTS]); nth += PARTICLE_GROUP) {
        let leaf = atomicLoad(&sums[moved_element_word(nth)]) / BRANCHES;
        let group = leaf / BRANCHES;
        let parent = parent_of(select(leaf * BRANCHES, leaf_node(group * BRANCHES), level == 1u));
        nodes[select(leaf_node(leaf), group_node(group), level == 1u)].sides = parent.sides;
    }
}

// Tests the moved elements, and every particle, since any of them may be in a moved element's way.
fn test_again(lane: u32) {
    let count = atomicLoad(&sums[MOVED_ELEMENTS]);
    for (var nth = lane; nth < count + job.particles; nth += PARTICLE_GROUP) {
        let own = select(job.elements + nth - count, atomicLoad(&sums[moved_element_word(select(0u, nth, nth < count))]), nth < count);
        if takes_part(own) {
            test_element(own, true);
        }
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn merge_zones(@builtin(local_invocation_index) lane: u32) {
    for (var merges = 0u; ; merges++) {
        if lane == 0u {
            goes_on = atomicExchange(&sums[HAS_MERGED], 0u);
            atomicStore(&sums[MOVED_ELEMENTS], 0u);
        }
        if workgroupUniformLoad(&goes_on) == 0u || merges == MOST_MERGES {
            break;
        }
        for (var stage = 0u; stage < 4u; stage++) {
            move_members(stage, lane);
            storageBarrier();
        }
        list_moved_elements(lane);
        storageBarrier();
        for (var level = 0u; level < 2u; level++) {
            refit_moved(level, lane);
            storageBarrier();
        }
        test_again(lane);
        storageBarrier();
    }
}
