//! Colouring each particle by a quantity.

use std::sync::Arc;

use glam::DVec3;

use crate::compute::device::Pending;
use crate::error::Result;
use crate::physics::contact::cache::ContactCache;
use crate::scene::Color;
use crate::scene::maps::Map;
use crate::simulation::{Numbering, Sample, Simulation};
use crate::world::{Body, Model};

/// The colour ramp, from the lowest value up. Each colour is lighter than the last, so it reads in grey too.
const RAMP: [u32; 5] = [0x3b4aa8, 0x9a4fc0, 0xee5f7c, 0xffa04a, 0xfff3a8];
const PATCHES: [u32; 7] = [0xff7a6b, 0x5fc8f0, 0xf7cd5e, 0x7fdc9a, 0xc79bf5, 0xf4f1de, 0x5f7cf0];
/// The colour of a particle that has no value.
const NEUTRAL: Color = Color::hex(0x777c88);

/// The quantity by which particles are coloured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overlay {
    Strain,
    Speed,
    Contacts,
    Patches,
    /// What has been painted for one of a cloth's maps.
    Map(Map),
    /// This one colours nothing. The window marks each crossing instead.
    Crossings,
}

/// The values to colour by: one for each slot of each body, and NaN where a slot has none.
pub struct Painting {
    values: Vec<Vec<f32>>,
    /// The value at the top of the colour ramp. None if the values are patch numbers, which have a colour each.
    pub top: Option<f64>,
}

/// The ramp's colour at `share`, which runs from 0 to 1.
pub fn ramp(share: f32) -> Color {
    let along = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f32;
    let [from, to] = [along.floor(), along.ceil()].map(|nth| Color::hex(RAMP[nth as usize]).0.map(f32::from));
    Color(std::array::from_fn(|at| (from[at] + (to[at] - from[at]) * along.fract()) as u8))
}

impl Painting {
    pub fn request(simulation: &Simulation, overlay: Overlay) -> Pending<Self> {
        let model = simulation.model().clone();
        let bodies = 0..model.bodies.len();
        let scaled = |least| move |values| Self::scaled(values, least);
        match overlay {
            Overlay::Speed => {
                let speed = |sample: Sample| DVec3::from(sample.velocity).length();
                Pending::concat(bodies.map(|body| by_slot(simulation, body, speed).map(|own| vec![own])))
                    .map(scaled(0.1))
            }
            Overlay::Strain => {
                Pending::concat(bodies.map(|body| strains(simulation, body).map(|own| vec![own]))).map(scaled(0.01))
            }
            Overlay::Contacts => simulation
                .backend
                .read_contact_cache()
                .map(move |touches| contact_counts(&model, &touches))
                .map(scaled(2.0)),
            Overlay::Patches => Pending::ready(Self { values: patch_numbers(&model), top: None }),
            Overlay::Map(map) => {
                let painted = |body: &Body| {
                    let own = &body.mesh().maps[map as usize];
                    let value =
                        |stored: u32| own.get((stored % body.slots) as usize).map_or(0.0, |&value| value as f32);
                    let count = if body.mesh().triangles.is_empty() { 0 } else { body.room() };
                    body.in_slot_order(&Vec::from_iter((0..count).map(value)))
                };
                Pending::ready(Self { values: model.bodies.iter().map(painted).collect(), top: Some(1.0) })
            }
            Overlay::Crossings => Pending::ready(Self { values: vec![Vec::new(); bodies.len()], top: None }),
        }
    }

    /// Each particle's distance from the same particle in `twin`, extrapolated to the same time at its own velocity.
    pub fn of_difference(simulation: &Simulation, twin: &Simulation) -> Result<Self> {
        let lag = simulation.time() - twin.time();
        let mut values = Vec::new();
        for (number, name) in simulation.model().bodies.iter().map(|body| body.name.as_str()).enumerate() {
            let theirs = if twin.bodies().any(|theirs| theirs == name) { twin.particles(name)? } else { Vec::new() };
            let theirs = Arc::new(theirs);
            let distances = by_slot(simulation, number, move |own| {
                let other = theirs.first().and_then(|first| theirs.get(own.index.checked_sub(first.index)? as usize));
                other.map_or(f64::NAN, |other| {
                    (DVec3::from(other.position) + DVec3::from(other.velocity) * lag).distance(own.position.into())
                })
            });
            values.push(distances.wait()?);
        }
        Ok(Self::scaled(values, 1e-7))
    }

    /// The largest value, and the root mean square of all the values.
    pub fn extent(&self) -> [f64; 2] {
        let (most, squares, count) = finite(&self.values).fold((0.0, 0.0, 0.0), |(most, squares, count), value| {
            (value.max(most), squares + value * value, count + 1.0)
        });
        [most, (squares / f64::max(count, 1.0)).sqrt()]
    }

    /// Ends the ramp at a round number above the 98th percentile and `least`, so that outliers do not dim the rest.
    fn scaled(values: Vec<Vec<f32>>, least: f64) -> Self {
        let mut all = Vec::from_iter(finite(&values).chain([0.0]));
        let rank = all.len() * 98 / 100;
        let high = all.select_nth_unstable_by(rank, f64::total_cmp).1.max(least);
        let decade = 10_f64.powf(high.log10().floor());
        let top = [1.0, 2.0, 5.0, 10.0].map(|times| times * decade).into_iter().find(|&top| top >= 0.999 * high);
        Self { values, top }
    }

    pub(super) fn color(&self, body: usize, slot: u32) -> Color {
        match (self.values[body].get(slot as usize).filter(|value| value.is_finite()), self.top) {
            (None, _) => NEUTRAL,
            (Some(value), Some(top)) => ramp(value / top as f32),
            (Some(&name), None) => Color::hex(PATCHES[name as usize % PATCHES.len()]),
        }
    }
}

fn finite(values: &[Vec<f32>]) -> impl Iterator<Item = f64> {
    values.iter().flatten().filter(|value| value.is_finite()).map(|&value| value.into())
}

/// Each body's part of the values of all coupled slots.
fn by_body(model: &Model, in_coupled: &[f32]) -> Vec<Vec<f32>> {
    let own = |body: &Body| body.coupled_slots().map(|slot| in_coupled[slot as usize]).collect();
    model.bodies.iter().map(own).collect()
}

fn contact_counts(model: &Model, touches: &ContactCache) -> Vec<Vec<f32>> {
    let mut counts = vec![0.0; model.coupled.members.len()];
    for touch in &touches.primitives {
        let corners = &model.coupled.surface_mesh.corners[3 * touch.other as usize..][..3];
        corners.iter().for_each(|&slot| counts[slot as usize] += 1.0 / 3.0);
    }
    touches.pairs.iter().chain(&touches.primitives).for_each(|touch| counts[touch.slot as usize] += 1.0);
    by_body(model, &counts)
}

fn patch_numbers(model: &Model) -> Vec<Vec<f32>> {
    let schedule = &model.coupled.schedule;
    let first_phase = if schedule.phases.is_empty() { &[] } else { schedule.phase(0) };
    let each = first_phase.iter().enumerate().flat_map(|(nth, patch)| patch.members.clone().map(move |_| nth as f32));
    by_body(model, &Vec::from_iter(each))
}

fn by_slot(
    simulation: &Simulation,
    body: usize,
    value: impl Fn(Sample) -> f64 + Clone + Send + 'static,
) -> Pending<Vec<f32>> {
    let batches = simulation.request_in_batches(body).map(|batch| {
        let value = value.clone();
        batch.map_each(move |sample| value(sample) as f32).eagerly()
    });
    in_slot_order(simulation, body, Pending::concat(batches))
}

/// Puts values that are in the order of a body's indices into that of its slots.
fn in_slot_order(simulation: &Simulation, body: usize, by_index: Pending<Vec<f32>>) -> Pending<Vec<f32>> {
    let model = simulation.model().clone();
    let step_state = simulation.step_state;
    by_index.zip(simulation.backend.read_tears()).map(move |(by_index, tears)| {
        let about = &model.bodies[body];
        let numbering = Numbering::new(about, &step_state, &tears);
        let mut values = vec![f32::NAN; about.room() as usize];
        for (index, value) in (numbering.live.start..).zip(by_index) {
            numbering.slot(index).into_iter().for_each(|slot| values[slot as usize] = value);
        }
        values
    })
}

/// For each particle of a cloth or a rope, the largest tensile strain among its edges, against their starting lengths.
fn strains(simulation: &Simulation, number: usize) -> Pending<Vec<f32>> {
    let model = simulation.model().clone();
    if !model.bodies[number].is_rope() && model.bodies[number].mesh().triangles.is_empty() {
        return Pending::ready(Vec::new());
    }
    let reads = Pending::concat(simulation.request_in_batches(number)).zip(simulation.backend.read_tears());
    let by_index = reads.map(move |(samples, tears)| {
        let body = &model.bodies[number];
        let edges = |triangles: &[[u32; 3]]| {
            let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            Vec::from_iter(sides.chain(body.links().map(|first| [first, first + 1])))
        };
        let mut worst = vec![0.0; samples.len()];
        for (now, whole) in edges(&body.triangles_after(&tears)).into_iter().zip(edges(&body.mesh().triangles)) {
            let [a, b] = now.map(|end| DVec3::from(samples[end as usize].position));
            let [from, to] = whole.map(|end| body.start(end).position.wide());
            let strain = (a.distance(b) / from.distance(to) - 1.0) as f32;
            now.into_iter().for_each(|end| worst[end as usize] = strain.max(worst[end as usize]));
        }
        worst
    });
    in_slot_order(simulation, number, by_index)
}
