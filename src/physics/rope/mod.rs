//! Builds a `[[rope]]` body.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::error::Result;
use crate::physics::ConstraintKind;
use crate::scene::Rope;
use crate::solver::schedule::PackedParameters;
use crate::world::{Body, BuildContext, CoupledBuilder, Placement, Substance, Tether};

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
    body.contact.self_collision = keys.self_collision;
    body.aerodynamics.body_drag = 2.0 * keys.radius / keys.density;
    let first = coupled.admit(&mut body);
    for at in body.links() {
        let length = PackedParameters::undamped(lengths[at as usize], 0.0);
        coupled.add(ConstraintKind::Edge, [first + at, first + at + 1], &[length]);
    }
    add_tethers(&body, &lengths, first, coupled);
    Ok(body)
}

/// Tethers each particle to the nearest pin in each direction along the rope, unless a cut lies between.
fn add_tethers(body: &Body, lengths: &[f64], first: u32, coupled: &mut CoupledBuilder) {
    let mut tethers = vec![ArrayVec::<Tether, 2>::new(); body.slots as usize];
    let forwards = Vec::from_iter(0..body.slots);
    for order in [forwards.iter().rev().copied().collect(), forwards] {
        let mut last = None;
        for pair in order.windows(2) {
            let link = pair[0].min(pair[1]);
            if body.weight(pair[0] as usize).is_pinned() {
                last = Some(Tether { pin: first + pair[0], length: 0.0 });
            }
            last = last
                .filter(|_| !body.is_severed(link))
                .map(|tether| Tether { length: tether.length + lengths[link as usize], ..tether });
            tethers[pair[1] as usize].extend(last.filter(|_| !body.weight(pair[1] as usize).is_pinned()));
        }
    }
    (first..).zip(tethers).for_each(|(particle, own)| coupled.tether(particle, own.into_iter()));
}
