//! Builds a `[[rope]]` body.

use glam::DVec3;

use crate::error::Result;
use crate::physics::ConstraintKind;
use crate::scene::Rope;
use crate::solver::schedule::{Constraint, PackedParameters};
use crate::world::{Body, BuildContext, CoupledBuilder, Placement, Substance};

pub fn build(context: &mut BuildContext, keys: &Rope, coupled: &mut CoupledBuilder) -> Result<Body> {
    let corners: Vec<DVec3> = keys.points.iter().map(|&point| point.into()).collect();
    if corners.len() < 2 {
        return Err(context.error("points", "[[rope]] needs two `points` or more, as in [[0, 0, 0], [1, 0, 0]]"));
    }
    if let Some(at) = corners.windows(2).position(|pair| pair[0] == pair[1]) {
        return Err(context.error(
            &format!("points.{}", at + 1),
            "this point repeats the one before, so its link has no mass; remove it",
        ));
    }
    context.require_room(coupled, "subdivide", (corners.len() as u64 - 1) * u64::from(keys.subdivide) + 1)?;

    let along = |pair: &[DVec3], cut: u32| pair[0].lerp(pair[1], f64::from(cut) / f64::from(keys.subdivide));
    let cuts = corners.windows(2).flat_map(|pair| (0..keys.subdivide).map(move |cut| along(pair, cut)));
    let positions: Vec<DVec3> = cuts.chain(corners.last().copied()).collect();
    let lengths: Vec<f64> = positions.windows(2).map(|pair| pair[0].distance(pair[1])).collect();
    let half_of =
        |link: Option<usize>| link.and_then(|link| lengths.get(link)).map_or(0.0, |length| keys.density * length / 2.0);
    let masses: Vec<f64> =
        (0..positions.len()).map(|index| half_of(index.checked_sub(1)) + half_of(Some(index))).collect();

    let mut body = context.body(
        &keys.shared(),
        Placement::Listed { positions, velocities: Vec::new() },
        masses.len() as u32,
        &masses,
    )?;
    body.substance = Substance::Rope { severed: context.altered(keys.name.as_deref()).severed.clone() };
    body.contact.radius = keys.radius;
    body.aerodynamics.body_drag = 2.0 * keys.radius / keys.density;
    let first = coupled.admit(&mut body);
    for at in body.links() {
        let length = PackedParameters::undamped(lengths[at as usize], 0.0);
        coupled.add(ConstraintKind::Edge, Constraint::new([first + at, first + at + 1], [length]));
    }
    Ok(body)
}
