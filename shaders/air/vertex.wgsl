// Sums a vertex's area, and gives a coupled particle a substep of drag and lift.

const HAS_AIR = true;

@group(0) @binding(13) var<storage> aerodynamics: array<Aerodynamics>;

fn sum_area(slot: u32) {
    let position = heads[slot].xyz;
    let end = fans[slot + 1u];
    var sum = vec3(0.0);
    for (var nth = fans[slot]; nth < end; nth++) {
        let corner = fans[nth];
        if corners[corner] == slot {
            sum += area_share(position, heads[corners[beside(corner, 1u)]].xyz, heads[corners[beside(corner, 2u)]].xyz);
        }
    }
    areas[slot] = sum;
}

fn blow_on(slot: u32, substep: Substep) {
    if progress[slot].inverse_mass > 0.0 {
        let mover = mover_of(slot, substep);
        let particle = load_particle(slot);
        let change = blow(wind_at(mover, particle), areas[slot], aerodynamics[slot], progress[slot].inverse_mass, world.h);
        store_particle(slot, add_velocity(world, mover.integrator, particle, mover.is_first_substep, change));
    }
}
