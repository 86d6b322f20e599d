// The twin of src/backend/reference/tear.rs. Each vertex writes only its own corners and slots, so there is no race.

const NEVER = 1e30f;

struct Crease {
    rests: vec2f,
    sides: vec2u,
    fray: u32,
    mass: f32,
}

struct Wiring {
    corners: vec4u,
    // From the slot at each corner to its place in the patch, wrapping round.
    offsets: vec4u,
    twins: vec2u,
    constraint: u32,
    // Where a broken hinge has all its corners.
    home: u32,
}

@group(0) @binding(9) var<storage> creases: array<Crease>;
@group(0) @binding(10) var<storage> wirings: array<Wiring>;
@group(0) @binding(11) var<storage, read_write> constraints: array<Constraint>;

// A bit for each corner of a fan that is at this slot.
fn piece_at(first: u32, count: u32, slot: u32) -> u32 {
    var piece = 0u;
    for (var bit = 0u; bit < count; bit++) {
        piece |= u32(corners[fans[first + bit]] == slot) << bit;
    }
    return piece;
}

fn spares_taken(number: u32) -> u32 {
    return min(frays[number].born[0], 1u) + min(frays[number].born[1], 1u) + min(frays[number].born[2], 1u);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn strain(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&frays) {
        return;
    }
    let first = fans[frays[id.x].slot];
    let count = min(fans[frays[id.x].slot + 1u] - first, 32u);
    var wish = Wish();
    var worst = frays[id.x].limit;
    for (var edge = 0u; edge < 2u * count; edge++) {
        let corner = fans[first + edge / 2u];
        let slot = corners[corner];
        let span = heads[corners[beside(corner, 1u + edge % 2u)]].xyz - heads[slot].xyz;
        let stretched = length(span) / creases[corner].rests[edge % 2u] - 1.0;
        if worst < stretched {
            let piece = piece_at(first, count, slot);
            let leaving = piece & creases[corner].sides[edge % 2u];
            if leaving != 0u && leaving != piece {
                wish = Wish(span, stretched, slot, leaving);
                worst = stretched;
            }
        }
    }
    if spares_taken(id.x) + 1u == COPIES {
        wish.leaving = 0u;
    } else if frays[id.x].limit < NEVER && is_near_a_tear(first, count) {
        for (var seed = 0u; seed < count; seed++) {
            let slot = corners[fans[first + seed]];
            let piece = piece_at(first, count, slot);
            let joined = joined_to(first, count, piece, seed);
            if joined != piece {
                wish = Wish(vec3(0.0), PARTED, slot, joined);
                break;
            }
        }
    }
    frays[id.x].wish = wish;
}

fn is_near_a_tear(first: u32, count: u32) -> bool {
    var found = false;
    for (var edge = 0u; edge < 2u * count; edge++) {
        let other = beside(fans[first + edge / 2u], 1u + edge % 2u);
        found |= corners[other] != frays[creases[other].fray].slot;
    }
    return found;
}

fn ends_of(corner: u32) -> vec2u {
    return vec2(corners[beside(corner, 1u)], corners[beside(corner, 2u)]);
}

// The corners of a piece that whole edges join to one of them. Each piece is searched from its first corner only.
fn joined_to(first: u32, count: u32, piece: u32, seed: u32) -> u32 {
    var joined = select(piece, 1u << seed, firstTrailingBit(piece) == seed);
    var done = 0u;
    while joined != done && joined != piece {
        let next = firstTrailingBit(joined & ~done);
        let ends = ends_of(fans[first + next]);
        done |= 1u << next;
        for (var bit = 0u; bit < count; bit++) {
            let other = ends_of(fans[first + bit]);
            joined |= piece & (u32(any(ends == other) || any(ends == other.yx)) << bit);
        }
    }
    return joined;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn split_vertices(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&frays) || !(frays[id.x].wish.strain > 0.0) {
        return;
    }
    let wish = frays[id.x].wish;
    if wish.leaving == 0u {
        frays[id.x].is_spent = 1u;
        return;
    }
    let first = fans[frays[id.x].slot];
    let count = fans[frays[id.x].slot + 1u] - first;
    for (var edge = 0u; edge < 2u * count; edge++) {
        let other = frays[creases[beside(fans[first + edge / 2u], 1u + edge % 2u)].fray].wish;
        if yields_to(wish, other, heads[other.slot].xyz - heads[wish.slot].xyz) {
            return;
        }
    }

    let spare = spares_taken(id.x);
    let fresh = frays[id.x].slot + spare + 1u;
    for (var bit = 0u; bit < count; bit++) {
        if ((wish.leaving >> bit) & 1u) != 0u {
            corners[fans[first + bit]] = fresh;
        }
    }
    store_particle(fresh, load_particle(wish.slot));
    frays[id.x].born[spare] = world.step;
    frays[frays[id.x].leader].body_has_torn = 1u;
}

// Shares each torn vertex's mass among its pieces, and loosens its body's tethers.
@compute @workgroup_size(PARTICLE_GROUP)
fn reweigh(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&frays) || frays[frays[id.x].leader].body_has_torn == 0u {
        return;
    }
    let slot = frays[id.x].slot;
    members[slot].tethers = array(Tether(slot, 1e30), Tether(slot, 1e30));
    let spares = spares_taken(id.x);
    if spares == 0u {
        return;
    }
    var masses = vec4(0.0);
    for (var at = fans[slot]; at < fans[slot + 1u]; at++) {
        masses += vec4f(vec4(corners[fans[at]] - slot) == vec4(0u, 1u, 2u, 3u)) * creases[fans[at]].mass;
    }
    for (var copy = 0u; copy <= spares; copy++) {
        weights[slot + copy] = Weight(masses[copy], 1.0 / masses[copy]);
        progress[slot + copy].inverse_mass = 1.0 / masses[copy];
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn rewire(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&wirings) {
        return;
    }
    let wiring = wirings[id.x];
    let slots = vec4(corners[wiring.corners.x], corners[wiring.corners.y], corners[wiring.corners.z], corners[wiring.corners.w]);
    let is_whole = all(slots.xy == vec2(corners[wiring.twins.x], corners[wiring.twins.y]));
    let places = select(vec4(wiring.home), slots + wiring.offsets, is_whole);
    let flag = constraints[wiring.constraint].particles.x & LINEARISED;
    constraints[wiring.constraint].particles = places.xz | (places.yw << vec2(16u)) | vec2(flag, 0u);
}
