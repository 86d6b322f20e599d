//! Builds the `[[seam]]`s.

use std::collections::BTreeMap;

use glam::DVec3;

use super::builder::PoolBuilder;
use super::{Body, Home};
use crate::error::Result;
use crate::scene::Scene;
use crate::scene::file::{Side, Vertices};
use crate::text::{counted, suggest};

/// Vertices that are drawn to one point. No vertex is in two.
#[derive(Clone, Debug)]
pub struct Stitch {
    pub slots: Vec<u32>,
    /// How far the farthest starts from the first.
    pub open: f64,
    /// The seconds that it takes to close.
    pub duration: f64,
    /// When it began to.
    pub since: f64,
}

pub(super) fn add(scene: &Scene, bodies: &[Body], pool: &mut PoolBuilder) -> Result<()> {
    let mut joined: BTreeMap<u32, Vec<(u32, f64)>> = BTreeMap::new();
    for (number, keys) in scene.file.seam.iter().enumerate() {
        let table = format!("seam.{number}");
        let (Some(from), Some(to)) = (&keys.from, &keys.to) else {
            return Err(
                scene.error(&table, "[[seam]] needs `from` and `to`, as in from = [\"front\", \"first_column\"]")
            );
        };
        let sides = [
            particles(scene, &format!("{table}.from"), from, bodies)?,
            particles(scene, &format!("{table}.to"), to, bodies)?,
        ];
        let are_listed = [from, to].iter().all(|side| matches!(side.1, Vertices::Listed(_)));
        for [a, b] in if are_listed { in_order(sides) } else { by_nearness(sides, &pool.positions) } {
            joined.entry(a).or_default().push((b, keys.time));
            joined.entry(b).or_default().push((a, keys.time));
        }
    }
    // An edit starts all cloth that is sewn again, or none.
    let started = |name| scene.alterations.bodies.get(name).map(|altered| altered.since);
    let since = scene.sewn().filter_map(started).fold(0.0, f64::max);
    while let Some((first, mut waiting)) = joined.pop_first() {
        let mut stitch = Stitch { slots: vec![first], open: 0.0, duration: 0.0, since };
        while let Some((next, duration)) = waiting.pop() {
            stitch.duration = stitch.duration.max(duration);
            if let Some(more) = joined.remove(&next) {
                stitch.open = stitch.open.max(pool.positions[first as usize].distance(pool.positions[next as usize]));
                stitch.slots.push(next);
                waiting.extend(more);
            }
        }
        pool.stitches.push(stitch);
    }
    Ok(())
}

fn particles(scene: &Scene, key: &str, Side(name, vertices): &Side, bodies: &[Body]) -> Result<Vec<u32>> {
    let cloths = || bodies.iter().filter(|body| !body.triangles.is_empty());
    let Some(body @ Body { home: Home::Pool { first, .. }, .. }) = cloths().find(|body| body.name == *name) else {
        let names: Vec<&str> = cloths().map(|body| body.name.as_str()).collect();
        return Err(scene.error(key, format!("no cloth is named `{name}`; {}", suggest(name, &names))));
    };
    let indices = match vertices {
        Vertices::Listed(indices) => indices,
        Vertices::Group(group) => body.groups.get(group).ok_or_else(|| {
            let names: Vec<&str> = body.groups.keys().map(String::as_str).collect();
            scene.error(key, format!("`{name}` has no group `{group}`; {}", suggest(group, &names)))
        })?,
    };
    match indices.iter().max() {
        None => Err(scene.error(key, "this side of the seam has no vertex")),
        Some(&last) if last >= body.slots => {
            let has = counted(body.slots as usize, "vertex", "vertices");
            Err(scene.error(key, format!("`{name}` has no vertex {last}: it has {has}, counted from 0")))
        }
        Some(_) => Ok(indices.iter().map(|index| first + index).collect()),
    }
}

/// End to end. The longer side is gathered.
fn in_order(mut sides: [Vec<u32>; 2]) -> Vec<[u32; 2]> {
    sides.sort_by_key(Vec::len);
    let [short, long] = sides;
    let ratio = (short.len() - 1) as f64 / (long.len() - 1).max(1) as f64;
    long.iter().enumerate().map(|(nth, &each)| [each, short[(nth as f64 * ratio).round() as usize]]).collect()
}

/// A group has no order, so each of the larger side takes the nearest of the other, once the two are laid on each other.
fn by_nearness(mut sides: [Vec<u32>; 2], positions: &[DVec3]) -> Vec<[u32; 2]> {
    sides.sort_by_key(Vec::len);
    let [short, long] = sides.map(|side| {
        let points = || side.iter().map(|&each| positions[each as usize]);
        let centre = points().sum::<DVec3>() / side.len() as f64;
        let size = points().map(|point| point.distance(centre)).fold(1e-12, f64::max);
        points().map(|point| (point - centre) / size).zip(side.clone()).collect::<Vec<_>>()
    });
    let nearest = |to: DVec3| {
        short.iter().min_by(|a, b| a.0.distance(to).total_cmp(&b.0.distance(to))).expect("no side is empty").1
    };
    long.iter().map(|&(point, each)| [each, nearest(point)]).collect()
}
