//! Changes the number of particles in a scene, while its bodies keep their size.

use std::collections::{BTreeSet, HashMap};

use super::Scene;
use crate::error::{Error, Result};
use crate::scene::description::{MOST_PARTICLES, MOST_VERTICES};
use crate::scene::things::Thing;
use crate::scene::{Cloth, Description, End, Kind, Mass, Particles, Place, Side, Vertices};
use crate::text::grouped;

/// The factors by which to multiply a scene's number of particles and its number of cloth vertices.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Scale {
    pub particles: f64,
    pub cloth: f64,
}

impl Scale {
    pub const AS_WRITTEN: Self = Self { particles: 1.0, cloth: 1.0 };
}

fn product(counts: &[u32]) -> f64 {
    counts.iter().map(|&count| f64::from(count)).product()
}

impl Scene {
    /// The number of particles in blocks, scatters and emitters.
    pub(crate) fn generated_particles(&self) -> f64 {
        let each = self.description.particles.iter().flat_map(|body| {
            let block = body.block.iter().map(|block| product(&block.counts));
            let scatter = body.scatter.iter().map(|scatter| f64::from(scatter.count));
            block.chain(scatter).chain(body.emitter.iter().map(|emitter| emitter.rate * emitter.lifetime))
        });
        each.sum()
    }

    pub(crate) fn grids(&self) -> impl Iterator<Item = [u32; 2]> {
        self.description.cloth.iter().flat_map(|cloth| &cloth.grid).map(|grid| grid.vertices)
    }

    /// The number of particles that scaling can change: the generated particles, and the vertices of grids.
    pub(crate) fn generated_count(&self) -> f64 {
        self.generated_particles() + self.grids().map(|vertices| product(&vertices)).sum::<f64>()
    }

    /// Scales every generated body by one factor, so that they come to about `count` particles.
    pub(crate) fn with_count(&self, count: u64) -> Result<Self> {
        let factor = count as f64 / self.generated_count();
        if !factor.is_finite() {
            let why = "the scene has no block, scatter, emitter or grid";
            return Err(Error::input(self.name(), format!("cannot scale to a count of {}: {why}", grouped(count))));
        }
        self.scaled(Scale { particles: factor, cloth: factor })
    }

    /// Moves whatever names a particle of a grid, a block or a scatter to the nearest particle of the scaled one.
    fn keep_references_in_place(&mut self, before: &Description) {
        let resized: HashMap<_, _> = before
            .things()
            .filter_map(|(thing, name)| Some((name, lattice(before, thing).zip(lattice(&self.description, thing))?)))
            .filter(|(_, (old, new))| old != new)
            .collect();
        let renumber = |name: &str, index: &mut u32| {
            if let Some(&(old, new)) = resized.get(name) {
                *index = scale_pins(&[*index], old, new)[0];
            }
        };
        let file = &mut self.description;
        let renumber_end = |End(name, place): &mut End| {
            if let Place::Index(index) = place {
                renumber(name, index);
            }
        };
        file.ends_mut().for_each(renumber_end);
        file.lab.follow.iter_mut().for_each(renumber_end);
        for Side(name, vertices) in file.seam.iter_mut().flat_map(|seam| [&mut seam.from, &mut seam.to]).flatten() {
            if let Vertices::Listed(indices) = vertices {
                indices.iter_mut().for_each(|index| renumber(name, index));
            }
        }
    }

    pub(crate) fn scaled(&self, scale: Scale) -> Result<Self> {
        let refuse = |what: &str, most: u32| {
            Error::input(self.name(), format!("cannot scale to that count: {what} at {}", grouped(most.into())))
        };
        if self.snapshot.is_some() {
            return Err(Error::input(self.name(), "a snapshot has its own particles, and cannot be scaled"));
        }
        let mut scaled = Self { scale, ..self.clone() };
        for cloth in scaled.description.cloth.iter_mut().filter(|_| scale.cloth != 1.0) {
            scale_cloth(cloth, scale.cloth).ok_or_else(|| refuse("cloth stops", MOST_VERTICES))?;
        }
        if scale.particles != 1.0 {
            if self.generated_particles() * scale.particles > MOST_PARTICLES.into() {
                return Err(refuse("particles stop", MOST_PARTICLES));
            }
            scaled.description.particles.iter_mut().for_each(|body| scale_particles(body, scale.particles));
        }
        scaled.keep_references_in_place(&self.description);
        Ok(scaled)
    }
}

/// How many particles a generated body has along each axis, in the order in which its indices run.
fn lattice(scene: &Description, Thing { kind, number }: Thing) -> Option<[u32; 3]> {
    match kind {
        "cloth" => scene.cloth[number].grid.as_ref().map(|grid| [grid.vertices[0], grid.vertices[1], 1]),
        "particles" => {
            let Particles { block, scatter, .. } = &scene.particles[number];
            let scattered = scatter.as_ref().map(|scatter| [scatter.count, 1, 1]);
            block.as_ref().map(|block| fastest_first(block.counts)).or(scattered)
        }
        _ => None,
    }
}

fn fastest_first([x, y, z]: [u32; 3]) -> [u32; 3] {
    [x, z, y]
}

fn times(count: u32, factor: f64, least: u32) -> u32 {
    ((f64::from(count) * factor).round() as u32).max(least)
}

fn scale_particles(body: &mut Particles, factor: f64) {
    let mut finer = if body.positions.is_some() { 1.0 } else { factor.cbrt() };
    if let Some(scatter) = &mut body.scatter {
        let old = scatter.count;
        scatter.count = times(old, factor, 1);
        body.pins = scale_pins(&body.pins, [old], [scatter.count]);
    }
    if let Some(emitter) = &mut body.emitter {
        emitter.rate *= factor;
    }
    let spacing = body.spacing();
    if let Some(block) = &mut body.block {
        // An axis with one particle keeps one, so that a layer stays a layer, and a row a row.
        let axes = block.counts.iter().filter(|&&count| count > 1).count();
        let each = factor.powf(1.0 / if axes == 0 { 3.0 } else { axes as f64 });
        let old = block.counts;
        block.counts = old.map(|count| if count > 1 || axes == 0 { times(count, each, 1) } else { 1 });
        finer = each;
        block.spacing = Some(spacing / each);
        block.jitter /= each;

        body.pins = scale_pins(&body.pins, fastest_first(old), fastest_first(block.counts));
    }
    // Grains and liquid must still fit in the same volume.
    if body.kind != Kind::Dust {
        body.radius /= finer;
        if let Some(Mass::Same(mass)) = &mut body.mass {
            *mass /= finer.powi(3);
        }
    }
}

fn scale_cloth(cloth: &mut Cloth, factor: f64) -> Option<()> {
    if let Some(grid) = &mut cloth.grid {
        let old = grid.vertices;
        grid.vertices = old.map(|count| times(count, factor.sqrt(), 2));
        grid.vertices[0].checked_mul(grid.vertices[1]).filter(|&count| count <= MOST_VERTICES)?;
        cloth.pins = scale_pins(&cloth.pins, old, grid.vertices);
        cloth.pin_vertices = scale_pins(&cloth.pin_vertices, old, grid.vertices);
        // Finer cells get thinner cloth, since self-collision costs more the more cells a thickness spans.
        if cloth.self_collision && grid.vertices[0] > old[0] {
            cloth.thickness *= f64::from(old[0] - 1) / f64::from(grid.vertices[0] - 1);
        }
    }
    Some(())
}

/// Moves each pin to the nearest point of a resized lattice, and fills in between pins that were neighbours.
fn scale_pins<const AXES: usize>(pins: &[u32], old: [u32; AXES], new: [u32; AXES]) -> Vec<u32> {
    let pinned: BTreeSet<u64> = pins.iter().map(|&pin| pin.into()).collect();
    let mut scaled = Vec::new();
    for &pin in &pinned {
        let mut indices = vec![0];
        let mut old_stride = 1;
        let mut new_stride = 1;
        for (old, new) in old.map(u64::from).into_iter().zip(new.map(u64::from)) {
            let place = |at: u64| (at as f64 * (new - 1) as f64 / (old - 1).max(1) as f64).round() as u64;
            let at = pin / old_stride % old;
            let last = if at + 1 < old && pinned.contains(&(pin + old_stride)) { at + 1 } else { at };
            let spread = |index: u64| (place(at)..=place(last)).map(move |step| index + step * new_stride);
            indices = indices.into_iter().flat_map(spread).collect();
            (old_stride, new_stride) = (old_stride.saturating_mul(old), new_stride.saturating_mul(new));
        }
        // A pin that was out of range stays so, and is reported when the body is built.
        scaled.extend(indices.into_iter().map(|index| if pin < old_stride { index as u32 } else { u32::MAX }));
    }
    scaled.sort_unstable();
    scaled.dedup();
    scaled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corners_stay_corners_and_a_pinned_row_stays_whole() {
        assert_eq!(scale_pins(&[0, 3, 15], [4, 4], [10, 10]), [0, 9, 99]);
        assert_eq!(scale_pins(&[0, 1, 2, 3], [4, 4], [10, 10]), (0..10).collect::<Vec<_>>());
        assert_eq!(scale_pins(&(0..10).collect::<Vec<_>>(), [10, 10], [4, 4]), [0, 1, 2, 3]);
    }

    #[test]
    fn a_link_keeps_to_the_corners_of_a_block_and_of_a_grid() {
        let text = "[[particles]]\nname = 'b'\nblock = { counts = [2, 3, 4] }\n\
                    [[cloth]]\nname = 'c'\ngrid = { vertices = [4, 4] }\n\
                    [[link]]\nfrom = ['b', 23]\nto = ['c', 15]";
        let scaled = Scene::from_toml(text).unwrap().scaled(Scale { particles: 8.0, cloth: 4.0 }).unwrap();
        assert_eq!(scaled.description.ends().filter_map(End::index).collect::<Vec<_>>(), [4 * 6 * 8 - 1, 8 * 8 - 1]);
    }

    #[test]
    fn every_generated_body_grows_by_one_factor() {
        let text = "[[particles]]\nscatter = {}\n[[particles]]\nblock = {}\n[[particles]]\nemitter = {}\n\
                    [[cloth]]\ngrid = { vertices = [10, 100] }";
        let scaled = Scene::from_toml(text).unwrap().with_count(64 * 8000).unwrap();
        assert_eq!(scaled.generated_count(), 64.0 * 8000.0);
        assert_eq!(scaled.description.particles[1].block.as_ref().unwrap().counts, [40; 3]);
        assert_eq!(scaled.description.cloth[0].grid.as_ref().unwrap().vertices, [80, 800]);
    }
}
