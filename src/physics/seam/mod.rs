//! Builds the `[[seam]]`s.

mod bending;
mod gathering;
pub mod gpu;
pub mod hinge;
mod kernel;
mod pairing;
mod reference;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

pub use self::bending::{BorderTriangle, border_triangles};
use crate::error::{Error, Result};
use crate::scene::{Description, Side, Vertices};
use crate::text::{counted, suggest};
use crate::world::{Alterations, Body, CoupledBuilder, Home, Names};

/// Vertices that a seam draws to one point. No vertex is in two stitches.
#[derive(Clone, Debug)]
pub struct Stitch {
    pub slots: Vec<u32>,
    /// The starting distance from the first vertex to the farthest, in metres.
    pub open: f64,
    /// The time that the stitch takes to close, in seconds.
    pub duration: f64,
    /// The time at which the seam began to close, in seconds.
    pub since: f64,
}

pub fn add(scene: &Description, alterations: &Alterations, names: &Names, coupled: &mut CoupledBuilder) -> Result<()> {
    let mut joined: BTreeMap<u32, Vec<(u32, f64)>> = BTreeMap::new();
    let mut gathered = BTreeSet::new();
    let mut limp = BTreeSet::new();
    for (number, keys) in scene.seam.iter().enumerate() {
        let table = format!("seam.{number}");
        let (Some(from), Some(to)) = (&keys.from, &keys.to) else {
            let cause = "[[seam]] needs `from` and `to`, as in from = [\"front\", \"first_column\"]";
            return Err(Error::at(&table, cause));
        };
        let sides =
            [side(&format!("{table}.from"), from, scene, names)?, side(&format!("{table}.to"), to, scene, names)?];
        let fewest = sides[0].vertices.len().min(sides[1].vertices.len());
        gathered.extend(sides.iter().filter(|side| side.vertices.len() > fewest).flat_map(|side| &side.vertices));
        limp.extend(sides.iter().filter(|_| !keys.stiff).flat_map(|side| &side.vertices));
        for [a, b] in pairing::pairs(sides, keys.flip, &coupled.positions).into_iter().filter(|[a, b]| a != b) {
            joined.entry(a).or_default().push((b, keys.time));
            joined.entry(b).or_default().push((a, keys.time));
        }
    }
    // An edit restarts either all sewn cloth or none of it, so one start time serves every stitch.
    let started = |name| alterations.bodies.get(name).map(|altered| altered.since);
    let since = scene.time.began(scene.sewn().filter_map(started).fold(0.0, f64::max));
    let longest = scene.time.longest_sewing(since);
    while let Some((first, mut waiting)) = joined.pop_first() {
        let mut stitch = Stitch { slots: vec![first], open: 0.0, duration: 0.0, since };
        while let Some((next, duration)) = waiting.pop() {
            stitch.duration = stitch.duration.max(duration).min(longest);
            if let Some(more) = joined.remove(&next) {
                stitch.open =
                    stitch.open.max(coupled.positions[first as usize].distance(coupled.positions[next as usize]));
                stitch.slots.push(next);
                waiting.extend(more);
            }
        }
        coupled.stitches.push(stitch);
    }
    if !coupled.stitches.is_empty() {
        gathering::release_conflicts(coupled, &gathered);
        bending::add_hinges(coupled, &limp);
    }
    Ok(())
}

fn side(key: &str, Side(name, vertices): &Side, scene: &Description, names: &Names) -> Result<pairing::Side> {
    let is_cloth = |body: &&Body| !body.mesh().triangles.is_empty();
    let Some(body @ Body { home: Home::Coupled { first, .. }, .. }) = names.get(name).filter(is_cloth) else {
        let names: Vec<&str> = names.bodies.iter().filter(is_cloth).map(|body| body.name.as_str()).collect();
        return Err(Error::at(key, format!("no cloth is named `{name}`; {}", suggest(name, &names))));
    };
    let indices = match vertices {
        Vertices::Listed(indices) => indices,
        Vertices::Group(group) => body.mesh().groups.get(group).ok_or_else(|| {
            let names: Vec<&str> = body.mesh().groups.keys().map(String::as_str).collect();
            Error::at(key, format!("`{name}` has no group `{group}`; {}", suggest(group, &names)))
        })?,
    };
    // An outline's groups are in order, and may skip a dart. A lone group is its whole border, which is a loop.
    let has_outline = scene.body_named(name).is_some_and(|cloth| scene.cloth[cloth.number].outline.is_some());
    let is_listed = matches!(vertices, Vertices::Listed(_));
    match indices.iter().max() {
        None => Err(Error::at(key, "this side of the seam has no vertex")),
        Some(&last) if last >= body.slots => {
            let has = counted(body.slots as usize, "vertex", "vertices");
            Err(Error::at(key, format!("`{name}` has no vertex {last}: it has {has}, counted from 0")))
        }
        Some(_) => Ok(pairing::Side {
            vertices: indices.iter().map(|index| first + index).collect(),
            is_listed,
            is_in_order: !is_listed && has_outline && body.mesh().groups.len() > 1,
            triangles: triangles_at(body, indices).map(|triangle| triangle.map(|index| first + index)).collect(),
        }),
    }
}

/// The triangles that have any of these vertices, as they were before any cut, so that cuts do not change what is sewn.
fn triangles_at(body: &Body, vertices: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let mut is_given = vec![false; body.slots as usize];
    vertices.iter().for_each(|&vertex| is_given[vertex as usize] = true);
    let triangles = body.mesh().triangles.iter().map(move |triangle| triangle.map(|vertex| body.uncut(vertex)));
    triangles.filter(move |triangle| triangle.iter().any(|&corner| is_given[corner as usize]))
}
