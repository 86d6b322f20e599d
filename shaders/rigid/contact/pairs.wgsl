// Lists the pairs again, if the lists are stale. A pair that stays keeps its entry in the pool of manifolds.

// Where `lists` has the first pair of a bucket, the next after a pair, the free entries, and the pairs with a mesh.
fn first_pair_in(bucket: u32) -> u32 {
    return next_after(job.bodies) + bucket;
}

fn pair_after(number: u32) -> u32 {
    return first_pair_in(job.pair_buckets) + number;
}

fn free_entry(nth: u32) -> u32 {
    return pair_after(job.manifolds) + nth;
}

fn mesh_pair(nth: u32) -> u32 {
    return free_entry(job.manifolds) + nth;
}

fn pair_bucket(solids: vec2u) -> u32 {
    return branch(solids.x, solids.y) % job.pair_buckets;
}

fn is_stale() -> bool {
    return atomicLoad(&lists[IS_STALE]) != 0u;
}

fn is_near_collider(body: Solid, collider: Solid) -> bool {
    let centre = body.surface.centre;
    let approach = length(twist_at(collider.twist, centre - collider.surface.centre))
        + length(collider.twist.angular) * body.radius
        + deforming_speed(collider.surface);
    let reach = body.radius + step_margin(body) * 2.0 + approach * world.h * f32(job.substeps);
    return gap_to(collider.surface, centre, vec3(0.0), reach).found.distance < reach;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn list_boxes(@builtin(global_invocation_id) id: vec3u) {
    if !is_stale() {
        return;
    }
    if id.x == 0u {
        atomicStore(&lists[LEVELS], 0u);
        atomicStore(&lists[FREE_COUNT], 0u);
    }
    if id.x < job.buckets {
        atomicStore(&lists[first_in_bucket(id.x)], NOBODY);
    }
    if id.x < job.pair_buckets {
        atomicStore(&lists[first_pair_in(id.x)], NOBODY);
    }
    if id.x < job.bodies {
        let solid = load_solid(id.x);
        let extent = extent_of(solid) + step_margin(solid);
        rigids[id.x].low = solid.surface.centre - extent;
        rigids[id.x].high = solid.surface.centre + extent;
    }
}

// Puts each body in its bucket, and each entry of the pool in its bucket or among the free ones.
@compute @workgroup_size(PARTICLE_GROUP)
fn fill_buckets(@builtin(global_invocation_id) id: vec3u) {
    if !is_stale() {
        return;
    }
    if id.x < job.bodies && (rigids[id.x].flags & COLLIDES) != 0u {
        let level = level_of(id.x);
        atomicOr(&lists[LEVELS], 1u << level);
        atomicStore(&lists[next_after(id.x)], atomicExchange(&lists[first_in_bucket(bucket_of(cell_of(id.x, level), level))], id.x));
    }
    if id.x >= job.manifolds {
        return;
    }
    let solids = manifolds[id.x].solids;
    var stays = is_in_use(id.x);
    if stays && solids.y < job.bodies {
        stays = overlap(listed_box(solids.x), listed_box(solids.y));
    } else if stays {
        stays = is_near_collider(load_solid(solids.x), load_solid(solids.y));
    }
    if stays {
        atomicStore(&lists[pair_after(id.x)], atomicExchange(&lists[first_pair_in(pair_bucket(solids))], id.x));
    } else {
        manifolds[id.x].is_used = 0u;
        atomicStore(&lists[free_entry(atomicAdd(&lists[FREE_COUNT], 1u))], id.x);
    }
}

fn add_pair(solids: vec2u) {
    for (var number = atomicLoad(&lists[first_pair_in(pair_bucket(solids))]); number != NOBODY; number = atomicLoad(&lists[pair_after(number)])) {
        if all(manifolds[number].solids == solids) {
            return;
        }
    }
    // The count wraps round when there is none left.
    let last = atomicSub(&lists[FREE_COUNT], 1u) - 1u;
    if last >= job.manifolds {
        report_overflow();
        return;
    }
    let number = atomicLoad(&lists[free_entry(last)]);
    manifolds[number].solids = solids;
    manifolds[number].count = 0u;
    manifolds[number].is_used = 1u;
    manifolds[number].found_at = mat3x3f();
    manifolds[number].leeway = 0.0;
    manifolds[number].weight = 0.0;
    manifolds[number].shock = 0.0;
    manifolds[number].footings = vec2(0u);
}

fn are_jointed(one: u32, other: u32) -> bool {
    var found = rigids[one].lead == rigids[other].lead;
    for (var at = rigids[one].jointed.x; at < rigids[one].jointed.y; at++) {
        found = found || atomicLoad(&lists[at]) == other;
    }
    return found;
}

@compute @workgroup_size(PARTICLE_GROUP)
fn add_pairs(@builtin(global_invocation_id) id: vec3u) {
    let own = id.x;
    if !is_stale() || own >= job.bodies {
        return;
    }
    let solid = load_solid(own);
    for (var collider = job.bodies; collider < job.bodies + SURFACES; collider++) {
        if is_near_collider(solid, load_solid(collider)) {
            add_pair(vec2(own, collider));
        }
    }
    if (rigids[own].flags & COLLIDES) == 0u {
        return;
    }
    // The body on the lower level finds the pair, since it has few cells to search there.
    start_walk(listed_box(own), level_of(own));
    for (var other = next_body(); other != NOBODY; other = next_body()) {
        if (level_of(own) < walk.level || own < other) && !are_jointed(own, other) {
            let is_first = solid.radius < rigids[other].radius || (solid.radius == rigids[other].radius && own < other);
            add_pair(select(vec2(other, own), vec2(own, other), is_first));
        }
    }
}
