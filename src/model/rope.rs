//! Builds a `[[rope]]` body.

use glam::DVec3;

use super::builder::PoolBuilder;
use super::schedule::Constraint;
use super::site::Site;
use super::{Body, Recipe, Substance};
use crate::error::Result;
use crate::scene::file::Rope;

pub(super) fn build(site: &mut Site, keys: &Rope, pool: &mut PoolBuilder) -> Result<Body> {
    let corners: Vec<DVec3> = keys.points.iter().map(|&point| point.into()).collect();
    if corners.len() < 2 {
        return Err(site.error("points", "[[rope]] needs two `points` or more, as in [[0, 0, 0], [1, 0, 0]]"));
    }
    if let Some(at) = corners.windows(2).position(|pair| pair[0] == pair[1]) {
        return Err(site.error(
            &format!("points.{}", at + 1),
            "this point repeats the one before, so its link has no mass; remove it",
        ));
    }
    site.require_room(pool, "subdivide", (corners.len() as u64 - 1) * u64::from(keys.subdivide) + 1)?;

    let along = |pair: &[DVec3], cut: u32| pair[0].lerp(pair[1], f64::from(cut) / f64::from(keys.subdivide));
    let cuts = corners.windows(2).flat_map(|pair| (0..keys.subdivide).map(move |cut| along(pair, cut)));
    let positions: Vec<DVec3> = cuts.chain(corners.last().copied()).collect();
    let lengths: Vec<f64> = positions.windows(2).map(|pair| pair[0].distance(pair[1])).collect();
    let half_of =
        |link: Option<usize>| link.and_then(|link| lengths.get(link)).map_or(0.0, |length| keys.density * length / 2.0);
    let masses: Vec<f64> =
        (0..positions.len()).map(|index| half_of(index.checked_sub(1)) + half_of(Some(index))).collect();

    let mut body =
        site.body(&keys.shared(), Recipe::Listed { positions, velocities: Vec::new() }, masses.len() as u32, &masses)?;
    (body.radius, body.substance) = (keys.radius, Substance::Rope);
    body.sail.bluff = 2.0 * keys.radius / keys.density;
    let first = pool.admit(&mut body);
    body.severed = site.altered(keys.name.as_deref()).severed.clone();
    pool.edges.extend(body.links().map(|at| Constraint::edge([first + at, first + at + 1], lengths[at as usize], 0.0)));
    Ok(body)
}
