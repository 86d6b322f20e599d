use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::mesh::Mesh;

/// Each constraint's `rest` is its number, so that it can be recognised once scheduled.
fn constraints(mesh: &Mesh) -> (Vec<Constraint<u32, 2>>, Vec<Constraint<u32, 4>>) {
    let (mut edges, mut hinges) = (Vec::new(), Vec::new());
    mesh.for_each_edge(|edge| {
        let [a, b] = edge.ends;
        edges.push(Constraint::new([a, b], edges.len() as f64, 0.0));
        if let &[c, d] = edge.wings {
            hinges.push(Constraint::new([a, b, c, d], hinges.len() as f64, 0.0));
        }
    });
    (edges, hinges)
}

/// Checks that no colour has a particle twice, and returns the constraints as they are solved.
fn solved<const N: usize>(
    (slot_of, schedule): &(Vec<u32>, Schedule),
    coloured: &Coloured<N>,
    colours: impl Fn(&Patch) -> Range<u32>,
) -> Vec<Constraint<u32, N>> {
    let (mut all, order) = (Vec::new(), slot_of.iter().copied().zip(0..).collect::<BTreeMap<u32, u32>>());
    for patch in &schedule.patches {
        for colour in colours(patch) {
            let mut touched = BTreeSet::new();
            for constraint @ Constraint { particles, .. } in &coloured.constraints[coloured.span(&(colour..colour + 1))]
            {
                assert!(particles.iter().all(|&place| touched.insert(place)), "a colour has a particle twice");
                let particles = particles.map(|place| order[&schedule.members_of(patch)[place as usize]]);
                all.push(constraint.between(particles));
            }
        }
    }
    all
}

/// Checks all that a backend relies on, and returns the number of phases.
fn check(mesh: &Mesh) -> usize {
    let (edges, hinges) = constraints(mesh);
    let count = mesh.points.len() as u32;
    let bodies = [Run { particles: 0..count / 3, width: 4 }, Run { particles: count / 3..count, width: 1 }];
    let built = build(&mesh.points, &bodies, 0, edges.clone(), hinges.clone());
    let schedule = &built.1;
    assert!(
        schedule.phase(0).iter().flat_map(|patch| schedule.members_of(patch)).copied().eq(0..count + count / 3 * 3)
    );
    for phase in 0..schedule.phases.len() as u32 {
        let mut touched = BTreeSet::new();
        for members in schedule.phase(phase).iter().map(|patch| schedule.members_of(patch)) {
            assert!(members.len() <= PATCH_SIZE && members.iter().all(|&slot| touched.insert(slot)));
        }
    }

    let mut solved_edges = solved(&built, &schedule.edges, |patch| patch.edge_colours.clone());
    let (colours, mut next_colour) = (colour::greedily(&edges, mesh.points.len()), vec![0; mesh.points.len()]);
    for edge in &solved_edges {
        for end in edge.particles {
            assert!(colours[edge.rest as usize] >= next_colour[end as usize], "an edge did not wait its turn");
            next_colour[end as usize] = colours[edge.rest as usize] + 1;
        }
    }
    let mut solved_hinges = solved(&built, &schedule.hinges, |patch| patch.hinge_colours.clone());
    solved_edges.sort_by_key(|edge| edge.rest as u32);
    solved_hinges.sort_by_key(|hinge| hinge.rest as u32);
    assert!(solved_edges == edges && solved_hinges == hinges, "not every constraint is solved exactly once");
    schedule.phases.len()
}

#[test]
fn grids_of_any_size_need_few_phases() {
    for vertices in [[2, 2], [23, 23], [3, 900], [64, 64], [251, 200]] {
        let phases = check(&Mesh::grid([1.0, 1.0], vertices));
        assert!(phases <= 5, "{vertices:?} has {phases} phases");
    }
}

#[test]
fn a_crumpled_mesh_whose_neighbours_are_far_apart_is_scheduled() {
    let mut mesh = Mesh::grid([1.0, 1.0], [90, 90]);
    (0..).zip(&mut mesh.points).for_each(|(key, point)| *point = crate::math::random::in_cube::<f64>(key, 0).wide());
    assert!(check(&mesh) <= 6);
}

#[test]
fn a_hub_with_more_spokes_than_a_patch_holds_is_scheduled() {
    let rim = (0..1500).map(|spoke| f64::from(spoke) * 0.004).map(|angle| DVec3::new(angle.cos(), 0.0, angle.sin()));
    let points = std::iter::once(DVec3::ZERO).chain(rim).collect();
    check(&Mesh { points, triangles: (1..1500).map(|spoke| [0, spoke, spoke + 1]).collect(), ..Mesh::default() });
}
