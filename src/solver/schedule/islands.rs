//! Finds the islands of a schedule: the sets of patches that can take a substep with no regard to any other.

use crate::geometry::{Adjacency, DisjointSets};
use crate::world::CoupledParticles;

/// The patches of each island, in ascending order.
pub fn islands(coupled: &CoupledParticles) -> Adjacency<u32> {
    let schedule = &coupled.schedule;
    let mut home = vec![0; coupled.members.len()];
    for (number, patch) in (0..).zip(schedule.phase(0)) {
        schedule.members_of(patch).iter().for_each(|&slot| home[slot as usize] = number);
    }
    let home = |slot: u32| home[slot as usize];
    let sharing = (0..)
        .zip(&schedule.patches)
        .flat_map(|(number, patch)| schedule.members_of(patch).iter().map(move |&slot| [number, home(slot)]));
    // A vertex also reads the pins of its tethers, and the other corners of its triangles.
    let tethered = (0..)
        .zip(&coupled.tethers)
        .flat_map(|(slot, both)| both.iter().map(move |tether| [slot, tether.pin].map(home)));
    let triangles = coupled.surface_mesh.corners.as_chunks().0.iter();
    let sides = triangles.flat_map(|&[a, b, c]| [[a, b], [b, c]]).map(|ends| ends.map(home));

    let mut sets = DisjointSets::new(schedule.patches.len() as u32);
    sharing.chain(tethered).chain(sides).for_each(|[one, other]| _ = sets.join(one, other));
    let roots = Vec::from_iter((0..schedule.patches.len() as u32).map(|patch| sets.root(patch)));
    let mut distinct = roots.clone();
    distinct.sort_unstable();
    distinct.dedup();
    let island = |root: &u32| distinct.partition_point(|other| other < root) as u32;
    Adjacency::new(distinct.len(), roots.iter().map(island).zip(0..))
}
