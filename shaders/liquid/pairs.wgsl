// Finds the liquid's pressure, and applies it within each size class.

fn party_at(place: u32, pressure: Pressure) -> Party {
    return Party(material_at(place), spheres[place].w, pressure);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn find_pressures(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count {
        return;
    }
    let place = load_neighbours(id.x);
    let own = party_at(place, Pressure());
    if own.material.wetness == 0.0 {
        pressures[place] = Pressure();
        return;
    }
    let slot = sorted[place].slot;
    let sphere = spheres[place];
    var density = from_balls[slot];
    let crowd = sorted[place].crowd;
    for (var nth = 0u;; nth++) {
        let other = next_neighbour(id.x, place, crowd, nth);
        if other == ABSENT {
            break;
        }
        if other == place {
            continue;
        }
        let theirs = party_at(other, Pressure());
        let contact = pair(vec2(slot, sorted[other].slot), sphere, spheres[other], pair_reach(own.material, theirs.material));
        density = with_term(density, contact, pair_term(contact, own, theirs));
    }
    let walls = weigh_walls(job.substep, sphere.position, sphere.displacement, own.material.radius);
    let pressed = pressure_of(world, density, walls, own.material.radius, compressions[slot]);
    pressures[place] = pressed.pressure;
    compressions[slot] = select(0.0, pressed.compression, points[slot].bucket != ABSENT);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn flow_in_pairs(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count {
        return;
    }
    let place = load_neighbours(id.x);
    let slot = sorted[place].slot;
    let sphere = spheres[place];
    let own = party_at(place, pressures[place]);
    var sum = off_walls(own.pressure);
    let crowd = sorted[place].crowd;
    for (var nth = 0u;; nth++) {
        let other = next_neighbour(id.x, place, crowd, nth);
        if other == ABSENT {
            break;
        }
        if other == place {
            continue;
        }
        let theirs = party_at(other, pressures[other]);
        let contact = pair(vec2(slot, sorted[other].slot), sphere, spheres[other], pair_reach(own.material, theirs.material));
        let response = pair_flow(world, contact, sphere.displacement - spheres[other].displacement, own, theirs);
        sum.push += response.push * weight_in_crowd(max(crowd, sorted[other].crowd));
        sum.separation += response.separation;
    }
    respond(slot, own.material.radius, sum);
}
