// The passes over joints. The twin of src/physics/rigid/reference/joints.rs.

@group(0) @binding(49) var<storage, read_write> joints: array<Joint>;

fn side_of(party: u32, point: vec3f, split: f32) -> Side {
    var side = Side();
    side.axes = axes_of(vec4(0.0, 0.0, 0.0, 1.0));
    if party < job.bodies {
        let solid = load_solid(party);
        side = Side(solid.surface.centre, axes(solid.surface), solid.twist, w_times(solid.w, split), vec3(0.0), solid.offset, turn_in_substep(solid.twist.angular, solid.w));
    } else if party != NOBODY {
        side.centre = heads[party - job.bodies].xyz;
        side.twist.linear = progress[party - job.bodies].displacement * world.inverse_h;
        side.w.linear = progress[party - job.bodies].inverse_mass * split;
    }
    side.point = side.axes * point;
    side.arm += side.point;
    return side;
}

fn pose_joint(number: u32) {
    joint = joints[number];
    for (var nth = 0u; nth < 2u; nth++) {
        sides[nth] = side_of(joint.parties[nth], joint.points[nth], joint.splits[nth]);
    }
}

// Adds an impulse of the joint to the TWIST or the PARTING of its parties.
fn add_to_parties(which: u32, impulse: Twist) {
    for (var nth = 0u; nth < 2u; nth++) {
        let party = joint.parties[nth];
        let own = on_side(nth, impulse);
        if party < job.bodies {
            add_impulse(party, load_solid(party), which, own);
        } else if party != NOBODY {
            add_vector(slot_sums(party - job.bodies) + TWIST, own.linear * progress[party - job.bodies].inverse_mass);
        }
    }
}

@compute @workgroup_size(SMALL_GROUP)
fn solve_joints(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.joints && (job.is_first != 0u || joints[id.x].is_elastic == 0u) {
        pose_joint(id.x);
        if job.is_first != 0u {
            recall_joint(job.is_pre_roll != 0u);
            joints[id.x] = joint;
        }
        add_to_parties(TWIST, solve_joint());
    }
}

@compute @workgroup_size(SMALL_GROUP)
fn remember_joints(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.joints && joints[id.x].is_between_solids != 0u {
        pose_joint(id.x);
        remember_joint();
        joints[id.x] = joint;
    }
}

@compute @workgroup_size(SMALL_GROUP)
fn close_joints(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.joints && joints[id.x].is_between_solids != 0u {
        pose_joint(id.x);
        add_to_parties(PARTING, close_joint());
    }
}
