use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::mesh::Mesh;

/// Each constraint's `wiring` is its number, so that it can be recognised once scheduled. Some hinges hold no length.
fn constraints(mesh: &Mesh) -> (Vec<Constraint<u32, 2>>, Vec<Constraint<u32, 4>>) {
    let (mut edges, mut hinges) = (Vec::new(), Vec::new());
    mesh.for_each_edge(|edge| {
        let [a, b] = edge.ends;
        let stands_apart = edge.wings.len() == 1 || a < mesh.points.len() as u32 / 3;
        if stands_apart {
            edges.push(Constraint { wiring: edges.len() as u32, ..Constraint::edge([a, b], 1.0, 0.0) });
        }
        if let &[c, d] = edge.wings {
            let spine = Constraint::edge([a, b], if stands_apart { 0.0 } else { 1.0 }, 0.0);
            hinges.push(Constraint { wiring: hinges.len() as u32, ..spine.between([a, b, c, d]) });
        }
    });
    (edges, hinges)
}

/// Checks that no colour has a particle twice, and returns the constraints as they are solved, each with its patch.
fn solved<const N: usize>(
    (slot_of, schedule): &(Vec<u32>, Schedule),
    coloured: &Coloured<N>,
    colours: impl Fn(&Patch) -> Range<u32>,
) -> Vec<(usize, Constraint<u32, N>)> {
    let (mut all, order) = (Vec::new(), slot_of.iter().copied().zip(0..).collect::<BTreeMap<u32, u32>>());
    for (number, patch) in schedule.patches.iter().enumerate() {
        for colour in colours(patch) {
            let mut touched = BTreeSet::new();
            for constraint @ Constraint { particles, .. } in &coloured.constraints[coloured.span(&(colour..colour + 1))]
            {
                assert!(particles.iter().all(|&place| touched.insert(place)), "a colour has a particle twice");
                let particles = particles.map(|place| order[&schedule.members_of(patch)[place as usize]]);
                all.push((number, constraint.between(particles)));
            }
        }
    }
    all
}

/// Checks that each is solved once. Gives each end of each length its patch, its particle and its turn in the whole pool.
fn turns<const N: usize>(
    given: &[Constraint<u32, N>],
    solved: &[(usize, Constraint<u32, N>)],
    particles: u32,
) -> Vec<(usize, u32, (bool, u32))> {
    let mut sorted: Vec<_> = solved.iter().map(|&(_, constraint)| constraint).collect();
    sorted.sort_by_key(|constraint| constraint.wiring);
    assert!(sorted == given, "not every constraint is solved exactly once");
    let colours = colour::greedily(given, particles as usize);
    let each = solved.iter().flat_map(|(patch, constraint)| {
        let turn = (N == 2, colours[constraint.wiring as usize]);
        constraint.ends().iter().map(move |&end| (*patch, end, turn))
    });
    each.collect()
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

    let solved_hinges = solved(&built, &schedule.hinges, |patch| patch.hinge_colours.clone());
    let solved_edges = solved(&built, &schedule.edges, |patch| patch.edge_colours.clone());
    let mut lengths = [turns(&hinges, &solved_hinges, count), turns(&edges, &solved_edges, count)].concat();
    lengths.sort_by_key(|&(patch, ..)| patch);
    let mut latest = vec![None; count as usize];
    for (_, end, turn) in lengths {
        assert!(latest[end as usize].replace(turn) < Some(turn), "a length did not wait its turn");
    }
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
