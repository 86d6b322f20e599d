// The passes over touches. The twin of src/physics/rigid/reference/coupling.rs.

override HAS_FACES: bool;

@group(0) @binding(47) var<storage> elements: array<Element>;
// In no order, since all that they add up is in fixed point.
@group(0) @binding(48) var<storage, read_write> touch_list: array<Touch>;
// The liquid's own buffers.
@group(0) @binding(50) var<storage> pressures: array<Pressure>;
@group(0) @binding(51) var<storage, read_write> from_balls: array<Density>;

// Sets `placed`, and returns whether the element takes part in this step.
fn place_element(number: u32) -> bool {
    var element = elements[number];
    if element.first_corner != CANNOT_TEAR {
        element.slots = vec3(corners[element.first_corner], corners[element.first_corner + 1u], corners[element.first_corner + 2u]);
    }
    let at = element.slots;
    let moves = mat3x3(progress[at.x].displacement, progress[at.y].displacement, progress[at.z].displacement);
    placed = PlacedElement(element, mat3x3(heads[at.x].xyz, heads[at.y].xyz, heads[at.z].xyz), moves);
    if element.kind >= GRAIN {
        return points[at.x].bucket != ABSENT;
    }
    return element.kind != SPARE || progress[at.x].inverse_mass > 0.0;
}

// Adds the bodies to what balls add to the density of each particle of liquid.
@compute @workgroup_size(PARTICLE_GROUP)
fn weigh_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.elements || elements[id.x].kind < LIQUID {
        return;
    }
    let takes_part = place_element(id.x);
    let slot = placed.element.slots.x;
    let radius = placed.element.radius;
    // The bodies come in any order, so their terms are summed as whole numbers.
    let scales = vec3(1.0, radius * radius, 1.0) * 0x1p20f;
    var gradient = vec3(0);
    var rest = vec3(0);
    start_walk(element_bounds(), 0u);
    for (var body = next_body(); body != NOBODY && takes_part; body = next_body()) {
        let solid = load_solid(body);
        let arm = arms_from(solid)[0];
        let found = gap_at_arm(solid, arm, reach_to(solid));
        if rigids[body].lead != placed.element.tied_to && found.distance < reach_to(solid) {
            let own = density_from(found, placed.displacements[0] - twist_at(own_twist(solid), arm) * world.h);
            let squares = squared_gradient(own.gradient, rigids[body].area, solid.w.linear, radius, progress[slot].inverse_mass);
            gradient += vec3i(round(own.gradient * (radius * scales.x)));
            rest += vec3i(round(clamp(vec3(own.sum, squares, own.growth) * scales, vec3(-5e8), vec3(5e8))));
        }
    }
    var density = Density();
    if placed.element.kind == LIQUID_AMONG_BALLS {
        density = from_balls[slot];
    }
    let sums = vec3f(rest) / scales;
    from_balls[slot] = Density(density.gradient + vec3f(gradient) / (radius * scales.x), density.sum + sums.x, density.squares + sums.y, density.growth + sums.z);
}

@compute @workgroup_size(PARTICLE_GROUP)
fn find_touches(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.elements || !place_element(id.x) {
        return;
    }
    let is_face = HAS_FACES && placed.element.kind == FACE;
    start_walk(element_bounds(), 0u);
    for (var body = next_body(); body != NOBODY; body = next_body()) {
        let solid = load_solid(body);
        let reach = reach_to(solid);
        found_samples[0] = vec4(1.0, 0.0, 0.0, 0.0);
        if is_face {
            take_samples(solid, reach);
        }
        for (var nth = 0u; nth < select(1u, SAMPLES, is_face) && rigids[body].lead != placed.element.tied_to; nth++) {
            let weights = found_samples[nth].xyz;
            if all(weights == vec3(0.0)) {
                continue;
            }
            let arm = arms_from(solid) * weights;
            let found = gap_at_arm(solid, arm, reach);
            if found.distance < reach {
                let place = atomicAdd(&lists[TOUCH_COUNT], 1u);
                if place < job.touches {
                    touch_list[place] = make_touch(body, solid, weights, arm + solid.offset, found);
                } else {
                    report_overflow();
                }
            }
        }
    }
}

fn is_a_touch(number: u32) -> bool {
    return number < min(atomicLoad(&lists[TOUCH_COUNT]), job.touches);
}

// A pass of its own, since `find_touches` has no binding left.
@compute @workgroup_size(PARTICLE_GROUP)
fn find_losses(@builtin(global_invocation_id) id: vec3u) {
    if !is_a_touch(id.x) {
        return;
    }
    let touch = touch_list[id.x];
    let velocity = twist_at(Twist(rigids[touch.body].velocity, rigids[touch.body].spin), touch.arm);
    var loss = 0.0;
    for (var nth = 0u; nth < 3u; nth++) {
        let slot = touch.slots[nth];
        for (var which = 0u; which < 2u && touch.weights[nth] > 0.0; which++) {
            let tether = members[slot].tethers[which];
            let pin = load_particle(tether.pin);
            loss = max(loss, recoil_loss(heads[slot].xyz - pin.position, tether.length, dot(touch.normal, pin.carried - velocity)));
        }
    }
    touch_list[id.x].loss = loss;
}

fn travel_of(touch: Touch) -> vec3f {
    let at = touch.slots;
    var own = mat3x3(progress[at.x].displacement, progress[at.y].displacement, progress[at.z].displacement) * touch.weights;
    if touch.firm_radius > 0.0 {
        let proposed = mat3x3(proposals[at.x].displacement, proposals[at.y].displacement, proposals[at.z].displacement);
        own = proposed * touch.weights - world.gravity * (world.h * world.h);
    }
    return own - twist_at(Twist(rigids[touch.body].velocity, rigids[touch.body].spin), touch.arm) * world.h;
}

fn add_push(touch: Touch, solid: Solid, push: vec3f) {
    let impulse = push * world.inverse_h;
    add_impulse(touch.body, solid, TWIST, impulse_at(-impulse * (1.0 - touch.loss), touch.arm));
    for (var nth = 0u; nth < 3u; nth++) {
        let w = touch.weights[nth] * progress[touch.slots[nth]].inverse_mass;
        add_vector(slot_sums(touch.slots[nth]) + TWIST, impulse * select(w, min(w, div_or_zero(touch.firm_radius, length(push))), touch.firm_radius > 0.0));
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn press_bodies(@builtin(global_invocation_id) id: vec3u) {
    if is_a_touch(id.x) && touch_list[id.x].slope > 0.0 {
        let touch = touch_list[id.x];
        let push = div_or_zero(pressures[points[touch.slots.x].place].push, progress[touch.slots.x].inverse_mass);
        add_push(touch, load_solid(touch.body), touch.normal * (touch.slope * push));
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn load_touches(@builtin(global_invocation_id) id: vec3u) {
    if !is_a_touch(id.x) {
        return;
    }
    let touch = touch_list[id.x];
    let speed = overlap_after(touch, travel_of(touch)) * world.inverse_h;
    if speed > 0.0 {
        add_number(body_sums(touch.body), speed);
        for (var nth = 0u; nth < 3u; nth++) {
            add_number(slot_sums(touch.slots[nth]), speed * yielding_weights(touch)[nth]);
        }
    }
}

@compute @workgroup_size(PARTICLE_GROUP)
fn solve_touches(@builtin(global_invocation_id) id: vec3u) {
    if !is_a_touch(id.x) {
        return;
    }
    let touch = touch_list[id.x];
    let travel = travel_of(touch);
    let depth = overlap_after(touch, travel);
    if depth > 0.0 {
        // A load is never less than the touch's own part of it, which fixed point may have rounded away.
        var loaded_w = 0.0;
        for (var nth = 0u; nth < 3u; nth++) {
            let load = max(read_number(slot_sums(touch.slots[nth])) * world.h, depth * touch.weights[nth]);
            loaded_w += yielding_weights(touch)[nth] * progress[touch.slots[nth]].inverse_mass * load;
        }
        let solid = load_solid(touch.body);
        add_push(touch, solid, touch_push(touch, solid.w, max(read_number(body_sums(touch.body)) * world.h, depth), loaded_w, travel));
    }
}

// Applies and clears the sums of the bodies and of the slots. After the last round, it empties the list of touches.
@compute @workgroup_size(PARTICLE_GROUP)
fn apply_round(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0u && job.is_last != 0u {
        atomicStore(&lists[TOUCH_COUNT], 0u);
    }
    if is_lead(id.x) {
        apply_twist(id.x);
        _ = take_number(body_sums(id.x));
    }
    let first = slot_sums(id.x);
    if id.x < world.body_slots && any(vec4(read_number(first), read_number(first + 1u), read_number(first + 2u), read_number(first + 3u)) != vec4(0.0)) {
        progress[id.x].displacement += take_vector(first + TWIST) * world.h;
        _ = take_number(first);
    }
}
