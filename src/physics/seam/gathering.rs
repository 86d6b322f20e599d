//! Releases the constraints that conflict with a closed seam, as where it gathers a long side onto a short one.
//!
//! Real cloth takes up the excess in pleats that are finer than the mesh. Constraints that a closed seam cannot satisfy
//! would instead fight it in every substep, and drive the cloth like a motor.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DMat2, DVec2};

use crate::physics::ConstraintKind;
use crate::solver::schedule::{Constraint, PackedParameters};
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

    for hinge in &coupled.constraints[ConstraintKind::Hinge as usize] {
        let [a, b, left, right] = std::array::from_fn(|nth| once_closed(hinge.particles()[nth]));
        if a == b || [left, right].iter().any(|&wing| wing == a || wing == b) {
            coupled.rows[hinge.first_row as usize + 1].compliance = RELEASED;
        }
    }

    // The lengths that will have the same two ends. Edges come first, so that an edge wins a tie.
    let mut coincident: BTreeMap<[u32; 2], Vec<Length>> = BTreeMap::new();
    for kind in [ConstraintKind::Edge, ConstraintKind::Hinge, ConstraintKind::Triangle] {
        let at_a_seam = |each: &&Constraint<u32>| each.particles().iter().any(|end| first_of_stitch.contains_key(end));
        for constraint in coupled.constraints[kind as usize].iter().filter(at_a_seam) {
            for length in lengths(coupled, kind, constraint) {
                let [a, b] = length.ends.map(once_closed);
                coincident.entry([a.min(b), a.max(b)]).or_default().push(length);
            }
        }
    }
    let mut conflicts = Vec::new();
    for ([a, b], mut lengths) in coincident {
        // The length that is kept is from a side that is not gathered, if there is one, and then the shortest.
        let is_gathered = |length: &Length| length.ends.iter().all(|end| gathered.contains(end));
        lengths.sort_by(|one, other| is_gathered(one).cmp(&is_gathered(other)).then(one.rest.total_cmp(&other.rest)));
        let kept = if a == b { 0.0 } else { lengths[0].rest };
        conflicts.extend(lengths.into_iter().filter(|length| (length.rest - kept).abs() > TOLERANCE * kept));
    }
    conflicts.sort_by_key(|length| length.constraint.first_row);
    conflicts.chunk_by(|one, next| one.constraint == next.constraint).for_each(|own| release(coupled, own));
}

/// A distance that a constraint holds.
struct Length {
    ends: [u32; 2],
    rest: f64,
    kind: ConstraintKind,
    constraint: Constraint<u32>,
}

/// The three sides of a triangle, or else the length between the first two particles, if the constraint holds that.
fn lengths(coupled: &CoupledBuilder, kind: ConstraintKind, &constraint: &Constraint<u32>) -> Vec<Length> {
    let length = |ends, rest| Length { ends, rest, kind, constraint };
    if let &[a, b, c] = constraint.particles() {
        // Its rows hold the inverse of its arms at rest.
        let factors = std::array::from_fn(|nth| coupled.rows[constraint.first_row as usize + nth].rest);
        let DMat2 { x_axis: to_b, y_axis: to_c } = DMat2::from_cols_array(&factors).inverse();
        let side = |(ends, span): ([u32; 2], DVec2)| length(ends, span.length());
        return [([a, b], to_b), ([b, c], to_c - to_b), ([c, a], to_c)].map(side).into();
    }
    let rest = coupled.rows[constraint.first_row as usize].rest;
    Vec::from_iter((rest > 0.0).then(|| length([0, 1].map(|nth| constraint.particles()[nth]), rest)))
}

/// Releases the conflicting lengths of one constraint. A triangle is released whole, and edges hold its other sides.
fn release(coupled: &mut CoupledBuilder, conflicts: &[Length]) {
    let Length { kind, constraint, .. } = conflicts[0];
    let rows = &mut coupled.rows[constraint.first_row as usize..][..kind.rows()];
    if kind != ConstraintKind::Triangle {
        rows[0].compliance = RELEASED;
        return;
    }
    let thread = rows[0];
    rows.iter_mut().for_each(|row| row.compliance = RELEASED);
    for (nth, side) in lengths(coupled, kind, &constraint).into_iter().enumerate() {
        if conflicts.iter().all(|conflict| conflict.ends != side.ends) {
            let row =
                PackedParameters { rest: side.rest, compliance: thread.compliance * side.rest * side.rest, ..thread };
            let corner_map = coupled.tearing.map_side(constraint.corner_map, nth);
            if coupled.shrinking.is_used() {
                let [from, to] = side.ends.map(|end| coupled.positions[end as usize]);
                coupled.shrinking.set_excess(coupled.rows.len(), from.distance(to) - side.rest);
            }
            let edge = coupled.add(ConstraintKind::Edge, side.ends, &[row]);
            edge.corner_map = corner_map;
            edge.is_linearised = constraint.is_linearised;
        }
    }
}
