// Draws IDs for picking: the simulation's number plus 1 (or SCENERY), the body or collider, the slot, and the distance
// from the eye.

const SCENERY = 0xffffffffu;

struct Picked {
    @location(0) what: vec4u,
    @builtin(frag_depth) depth: f32,
}

fn picked(what: vec3u, position: vec3f) -> Picked {
    return Picked(vec4(what, bitcast<u32>(distance(position, frame.eye))), depth_at(position));
}

fn picked_particle(nth: u32, position: vec3f) -> Picked {
    return picked(vec3(look.figure + 1u, look.body, look.first_slot + nth * look.stride), position);
}

struct PickedCloth {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) shares: vec3f,
    @location(2) @interpolate(flat) slots: vec3u,
}

@vertex
fn pick_cloth_vertex(@builtin(vertex_index) nth: u32) -> PickedCloth {
    let first = nth / 3u * 3u;
    let slots = vec3(slot_of(wedges[triangles[first]]), slot_of(wedges[triangles[first + 1u]]), slot_of(wedges[triangles[first + 2u]]));
    let position = blended(slot_of(wedges[triangles[nth]]));
    return PickedCloth(to_clip(position), position, vec3f(vec3(nth % 3u) == vec3(0u, 1u, 2u)), slots);
}

@fragment
fn pick_cloth_fragment(in: PickedCloth) -> Picked {
    let other = select(in.slots.y, in.slots.z, in.shares.z > in.shares.y);
    return picked_particle(select(other, in.slots.x, in.shares.x > max(in.shares.y, in.shares.z)), in.position);
}

@fragment
fn pick_bead_fragment(in: SphereImpostor) -> Picked {
    return picked_particle(in.nth, in.centre + facing_eye(in.centre) * vec3(in.disc, splat_height(in)) * in.size.x);
}

@fragment
fn pick_strand_fragment(in: StrandPoint) -> Picked {
    return picked_particle(select(in.ends.x, in.ends.y, in.share > 0.5), in.position);
}

@fragment
fn pick_rigid_fragment(in: RigidPoint) -> Picked {
    return picked_particle(in.body, in.position);
}

@fragment
fn pick_scenery_fragment(in: SceneryPoint) -> Picked {
    return picked(vec3(SCENERY, in.collider, 0u), in.position);
}
