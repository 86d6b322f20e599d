//! Releases the constraints that conflict with a closed seam, as where it gathers a long side onto a short one.
//!
//! Real cloth takes up the excess in pleats that are finer than the mesh. Constraints that a closed seam cannot satisfy
//! would instead fight it in every substep, and drive the cloth like a motor.

use std::collections::{BTreeMap, BTreeSet};

use crate::physics::ConstraintKind;
use crate::solver::schedule::PackedParameters;
use crate::world::CoupledBuilder;

/// A compliance at which a constraint does nothing.
const RELEASED: f64 = 1e9;
/// Rest lengths that differ by less than this share do not conflict.
const TOLERANCE: f64 = 0.01;

/// `gathered` holds the vertices of each side that has more of them than the side that it is sewn to.
pub fn release_conflicts(coupled: &mut CoupledBuilder, gathered: &BTreeSet<u32>) {
    let members = coupled.stitches.iter().flat_map(|stitch| stitch.slots.iter().map(|&slot| (slot, stitch.slots[0])));
    let first_of_stitch = BTreeMap::from_iter(members);
    let once_closed = |slot: u32| first_of_stitch.get(&slot).copied().unwrap_or(slot);

    for hinge in &mut coupled.constraints[ConstraintKind::Hinge as usize] {
        let [a, b, left, right] = std::array::from_fn(|nth| once_closed(hinge.particles()[nth]));
        if a == b || [left, right].iter().any(|&wing| wing == a || wing == b) {
            hinge.rows[1].compliance = RELEASED;
        }
    }

    // The edges that will have the same two ends, each with whether it runs along a gathered side.
    let mut coincident: BTreeMap<[u32; 2], Vec<(bool, &mut PackedParameters)>> = BTreeMap::new();
    let fabric = ConstraintKind::ALL
        .into_iter()
        .zip(&mut coupled.constraints)
        .filter(|(kind, _)| matches!(kind, ConstraintKind::Edge | ConstraintKind::Hinge));
    // Both kinds hold the length between their first two particles. Edges come first, so that an edge wins a tie.
    let lengths = fabric
        .rev()
        .flat_map(|(_, all)| all)
        .map(|each| ([each.particles()[0], each.particles()[1]], &mut each.rows[0]));
    for (ends, length) in lengths.filter(|(_, length)| length.rest > 0.0) {
        if ends.iter().any(|end| first_of_stitch.contains_key(end)) {
            let [a, b] = ends.map(once_closed);
            let is_gathered = ends.iter().all(|end| gathered.contains(end));
            coincident.entry([a.min(b), a.max(b)]).or_default().push((is_gathered, length));
        }
    }
    for ([a, b], mut edges) in coincident {
        // The length that is kept is from a side that is not gathered, if there is one, and then the shortest.
        edges.sort_by(|one, other| one.0.cmp(&other.0).then(f64::total_cmp(&{ one.1.rest }, &{ other.1.rest })));
        let kept = if a == b { 0.0 } else { edges[0].1.rest };
        for (_, length) in edges {
            if (length.rest - kept).abs() > TOLERANCE * kept {
                length.compliance = RELEASED;
            }
        }
    }
}
