// Moves one particle under gravity, drag, attractors, colliders and the air. What a scene does not use is compiled out.
// The twin of src/physics/integrate/surroundings.rs.

const MOST_SURFACES = 700u;
const MOST_FORCES = 256u;
override SURFACES: u32;
override ONLY_PLANES: bool;
override ONLY_FLOORS: bool;
override HAS_FRICTION: bool;
override ATTRACTORS: u32;
override LIMITS_SPEED: bool;
override SURFACES_MOVE: bool;
override HAS_MESHES: bool;
override MESHES_DEFORM: bool;
override HAS_OBSTACLES: bool;
override CURRENTS: u32;

struct Scenery {
    surfaces: array<Surface, MOST_SURFACES>,
    attractors: array<Attractor, MOST_FORCES>,
}

@group(0) @binding(3) var<uniform> scenery: Scenery;

// This step's table: three texels for each air current, then six for each surface in each pose if any collider moves.
@group(0) @binding(4) var step_table: texture_2d<u32>;

struct Mover {
    integrator: u32,
    is_first_substep: bool,
    substep: u32,
    radius: f32,
    is_coupled: bool,
}

const NO_PAIR_FORCE = vec3(0.0);

fn timed(entry: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(step_table, table_place(entry), 0));
}

fn pose_entry(number: u32, substeps: u32) -> u32 {
    return 3u * CURRENTS + 6u * (substeps * SURFACES + number);
}

// A collider's surface, posed as it is after this many substeps of the step.
fn load_surface(number: u32, substeps: u32) -> Surface {
    var surface = scenery.surfaces[number];
    if ONLY_PLANES {
        surface.form = PLANE;
    }
    if ONLY_FLOORS {
        surface.up = vec3(0.0, 1.0, 0.0);
    }
    if !HAS_FRICTION {
        surface.friction = 0.0;
    }
    if SURFACES_MOVE {
        let entry = pose_entry(number, substeps);
        surface.centre = timed(entry).xyz;
        surface.across = timed(entry + 1u).xyz;
        surface.up = timed(entry + 2u).xyz;
        surface.along = timed(entry + 3u).xyz;
        if MESHES_DEFORM {
            surface.half_size = select(surface.half_size, vec3(timed(entry).w, timed(entry + 1u).w, 0.0), is_mesh(surface));
        }
    }
    return surface;
}

fn velocity_at(number: u32, substeps: u32, position: vec3f) -> vec3f {
    if SURFACES_MOVE {
        let entry = pose_entry(number, substeps);
        return timed(entry + 4u).xyz + cross(timed(entry + 5u).xyz, position - timed(entry).xyz);
    }
    return vec3(0.0);
}

fn spin_of(number: u32, substeps: u32) -> vec3f {
    if SURFACES_MOVE {
        return timed(pose_entry(number, substeps) + 5u).xyz;
    }
    return vec3(0.0);
}

fn is_mesh(surface: Surface) -> bool {
    return HAS_MESHES && surface.form >= MESH;
}

fn is_obstacle(surface: Surface) -> bool {
    return surface.form == SOLID || is_mesh(surface);
}

// The air's velocity relative to the particle.
fn wind_at(mover: Mover, particle: Particle) -> vec3f {
    var wind = -carried_velocity(world, mover.integrator, particle, mover.is_first_substep);
    for (var number = 0u; number < CURRENTS; number++) {
        let place = timed(3u * number);
        let vector = timed(3u * number + 1u);
        let wave = timed(3u * number + 2u);
        let current = Current(place.xyz, u32(place.w), vector.xyz, vector.w, wave.x, wave.y);
        wind += flow_at(current, particle.position, world.h * f32(mover.substep));
    }
    return wind;
}

fn pull_at(position: vec3f, velocity: vec3f) -> Pull {
    var pull = ambient(world, position, velocity);
    if ATTRACTORS > 0u {
        for (var number = 0u; number < ATTRACTORS; number++) {
            let attractor = scenery.attractors[number];
            pull = both(pull, attraction(attractor.position - position, attractor.strength, attractor.softening));
        }
    }
    return pull;
}

fn acceleration_at(position: vec3f, velocity: vec3f, pair_force: vec3f) -> vec3f {
    return (pull_at(position, velocity).acceleration + pair_force) * world.force_share;
}

fn depenetrate_start(mover: Mover, particle: Particle) -> Particle {
    return depenetrate(mover, particle, particle.position);
}

fn separate(mover: Mover, particle: Particle, by: vec3f) -> Particle {
    let farthest = min(mover.radius, world.h * DEPENETRATION_SPEED);
    return depenetrate(mover, particle, particle.position + by * min(div_or_zero(farthest, length(by)), 1.0));
}

fn depenetrate(mover: Mover, particle: Particle, wanted: vec3f) -> Particle {
    var goal = wanted;
    for (var number = 0u; number < SURFACES; number++) {
        let surface = load_surface(number, mover.substep);
        if is_mesh(surface) {
            for (var wall = 0u; wall < MOST_WALLS; wall++) {
                let near = gap_to_mesh(surface, goal - surface.centre, mover.radius, mover.radius);
                goal = extract(near.found, goal, mover.radius);
                if !(near.is_in_crease || near.found.distance < 0.0) {
                    break;
                }
            }
        } else {
            goal = extract(gap(surface, goal, vec3(0.0)), goal, mover.radius);
        }
    }
    if mover.is_coupled {
        goal = move_towards(particle.position, goal, world.h * DEPENETRATION_SPEED);
    }
    return relocate(mover.integrator, particle, mover.is_first_substep, goal);
}

fn gap_to_mesh(surface: Surface, offset: vec3f, radius: f32, reach: f32) -> MeshGap {
    let near = mesh_gap(surface, offset * axes(surface), radius, reach);
    return MeshGap(Gap(near.found.distance, axes(surface) * near.found.normal), axes(surface) * near.velocity, near.is_in_crease);
}

// The velocity leaves out that of the collider's own frame.
fn gap_to(surface: Surface, position: vec3f, displacement: vec3f, reach: f32) -> MeshGap {
    if is_mesh(surface) {
        return gap_to_mesh(surface, position - surface.centre + displacement, reach * 0.1, reach);
    }
    return MeshGap(gap(surface, position, displacement), vec3(0.0), false);
}

fn take_stage(mover: Mover, number: u32, particle: Particle, so_far: Stages, pair_force: vec3f) -> Stages {
    let a = acceleration_at(particle.position + so_far.evaluation_point.displacement, so_far.evaluation_point.velocity, pair_force);
    var next = stage(world, mover.integrator, number, particle, mover.is_first_substep, so_far, a);
    if number + 1u == stage_count(mover.integrator) {
        next.proposal = within_limit(next.proposal);
    }
    return next;
}

fn propose(mover: Mover, particle: Particle) -> Motion {
    let evaluation_point = first_evaluation_point(world, mover.integrator, particle, mover.is_first_substep);
    var stages = take_stage(mover, 0u, particle, Stages(evaluation_point, evaluation_point), NO_PAIR_FORCE);
    if stage_count(mover.integrator) > 1u {
        for (var number = 1u; number < stage_count(mover.integrator); number++) {
            stages = take_stage(mover, number, particle, stages, NO_PAIR_FORCE);
        }
    }
    return stages.proposal;
}

fn within_limit(motion: Motion) -> Motion {
    if LIMITS_SPEED {
        return limit_speed(world, motion, world.speed_limit);
    }
    return motion;
}

fn synchronised_velocity(integrator: u32, particle: Particle, pair_force: vec3f) -> vec3f {
    let velocity = carried_velocity(world, integrator, particle, false);
    return half_kick(world, velocity, acceleration_at(particle.position, velocity, pair_force));
}

fn kick(integrator: u32, particle: Particle, pair_force: vec3f) -> Particle {
    if kicks_again(integrator) {
        return Particle(particle.position, synchronised_velocity(integrator, particle, pair_force));
    }
    return particle;
}
