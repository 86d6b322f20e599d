//! Lets cloth give way where a seam gathers it.
//!
//! Real cloth takes up the excess in pleats that are finer than the mesh. Constraints that a closed seam cannot satisfy would
//! instead fight it in every substep, and drive the cloth like a motor.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::builder::PoolBuilder;
use crate::model::schedule::Rule;

/// A compliance at which a constraint does nothing.
const RELEASED: f64 = 1e9;
/// Rest lengths that differ by less than this share do not conflict.
const TOLERANCE: f64 = 0.01;

/// `gathered` holds the vertices of each side that has more of them than the side that it is sewn to.
pub(super) fn release_conflicts(pool: &mut PoolBuilder, gathered: &BTreeSet<u32>) {
    let members = pool.stitches.iter().flat_map(|stitch| stitch.slots.iter().map(|&slot| (slot, stitch.slots[0])));
    let first_of_stitch = BTreeMap::from_iter(members);
    let once_closed = |slot: u32| first_of_stitch.get(&slot).copied().unwrap_or(slot);

    for hinge in &mut pool.hinges {
        let [a, b, left, right] = hinge.particles.map(once_closed);
        if a == b || [left, right].iter().any(|&wing| wing == a || wing == b) {
            hinge.rules[1].compliance = RELEASED;
        }
    }

    // The edges that will have the same two ends, each with whether it runs along a gathered side.
    let mut coincident: BTreeMap<[u32; 2], Vec<(bool, &mut Rule)>> = BTreeMap::new();
    let edges = pool.edges.iter_mut().map(|edge| (edge.particles, &mut edge.rules[0]));
    let spines = pool.hinges.iter_mut().map(|hinge| ([hinge.particles[0], hinge.particles[1]], &mut hinge.rules[0]));
    for (ends, length) in edges.chain(spines).filter(|(_, length)| length.rest > 0.0) {
        if ends.iter().any(|end| first_of_stitch.contains_key(end)) {
            let [a, b] = ends.map(once_closed);
            let is_gathered = ends.iter().all(|end| gathered.contains(end));
            coincident.entry([a.min(b), a.max(b)]).or_default().push((is_gathered, length));
        }
    }
    for ([a, b], mut edges) in coincident {
        // The side that is not gathered decides, and after that the shortest edge.
        edges.sort_by(|one, other| one.0.cmp(&other.0).then(f64::total_cmp(&{ one.1.rest }, &{ other.1.rest })));
        let kept = if a == b { 0.0 } else { edges[0].1.rest };
        for (_, length) in edges {
            if (length.rest - kept).abs() > TOLERANCE * kept {
                length.compliance = RELEASED;
            }
        }
    }
}
