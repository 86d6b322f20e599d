// The twin of `solve_pairs` in src/physics/contact/reference.rs.

// Two particles of one size class. Liquid does not collide with liquid, so those never overlap.
struct Meeting {
    contact: Contact,
    friction: f32,
    tolerance: f32,
}

fn meeting(slots: vec2u, own: Sphere, other: Sphere, material: ContactMaterial, theirs: ContactMaterial) -> Meeting {
    let reach = select(material.radius + theirs.radius, pair_reach(material, theirs), HAS_LIQUID);
    var contact = pair(slots, own, other, reach);
    contact.overlap = select(contact.overlap, 0.0, HAS_LIQUID && material.wetness * theirs.wetness > 0.0);
    let friction = material.friction_root * theirs.friction_root * (1.0 - material.wetness - theirs.wetness);
    return Meeting(contact, friction, reach * OVERLAP_TOLERANCE);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn solve_pairs(@builtin(global_invocation_id) id: vec3u) {
    let column = id.x;
    if column >= job.count {
        return;
    }
    let place = load_neighbours(column);
    let slot = sorted[place].slot;
    let own = spheres[place];
    let material = material_at(place);
    let crowd = sorted[place].crowd;
    var sum = Response();
    var contacts = 0.0;
    for (var nth = 0u; crowd == 0.0; nth++) {
        let entry = load_neighbours(column_entry(column, nth));
        if entry == ABSENT {
            break;
        }
        let other = entry / 2u;
        let sphere = spheres[other];
        let met = meeting(vec2(slot, sorted[other].slot), own, sphere, material, material_at(other));
        let touched = entry % 2u == 1u;
        var memory = Memory(vec3f(), APART);
        if met.contact.overlap > 0.0 {
            let others_crowd = sorted[other].crowd;
            let is_remembered = others_crowd == 0.0;
            if touched && is_remembered {
                memory = load_pair_memories(first_partner(slot) + nth);
            }
            let resolved = resolve_overlap(met.contact, HAS_CONTACT_FRICTION, met.friction, met.tolerance, memory);
            let share = div_or_zero(own.w, own.w * own.split + sphere.w * sphere.split);
            sum = with_response(sum, hastened(resolved.response, others_crowd), select(share_in_crowd(own.w, sphere.w, others_crowd), share, is_remembered));
            memory = Memory(resolved.memory.anchor, select(APART, resolved.memory.compression, is_remembered));
            contacts += f32(is_remembered);
        }
        // Most neighbours stay apart, and their memories are neither read nor written.
        if touched || touches(memory) {
            store_pair_memories(first_partner(slot) + nth, memory);
        }
        if touched != touches(memory) {
            store_neighbours(column_entry(column, nth), entry ^ 1u);
        }
    }
    while crowd > 0.0 {
        let other = next_in_crowd(column, place);
        if other == ABSENT {
            break;
        }
        let met = meeting(vec2(slot, sorted[other].slot), own, spheres[other], material, material_at(other));
        if other != place && met.contact.overlap > 0.0 {
            let resolved = resolve_overlap(met.contact, HAS_CONTACT_FRICTION, met.friction, met.tolerance, Memory(vec3(0.0), APART));
            sum = with_response(sum, hastened(resolved.response, crowd), share_in_crowd(own.w, spheres[other].w, max(crowd, sorted[other].crowd)));
        }
    }
    sorted[place].contacts = contacts;
    respond(slot, material.radius, sum);
}
