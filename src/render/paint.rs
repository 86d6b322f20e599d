//! Colouring each particle by a quantity.

use glam::DVec3;

use crate::error::Result;
use crate::scene::Color;
use crate::simulation::{Sample, Simulation};
use crate::world::Body;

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
    pub fn of(simulation: &Simulation, overlay: Overlay) -> Result<Self> {
        let model = simulation.model();
        let coupled = &model.coupled;
        let mut values = Vec::new();
        let mut in_coupled = vec![0.0; coupled.members.len()];
        if overlay == Overlay::Contacts {
            let touches = simulation.backend.read_contact_cache().wait()?;
            for touch in &touches.primitives {
                let corners = &coupled.surface_mesh.corners[3 * touch.other as usize..][..3];
                corners.iter().for_each(|&slot| in_coupled[slot as usize] += 1.0 / 3.0);
            }
            touches.pairs.iter().chain(&touches.primitives).for_each(|touch| in_coupled[touch.slot as usize] += 1.0);
        } else if !coupled.schedule.phases.is_empty() {
            for (nth, patch) in coupled.schedule.phase(0).iter().enumerate() {
                coupled.schedule.members_of(patch).iter().for_each(|&slot| in_coupled[slot as usize] = nth as f32);
            }
        }
        for (number, body) in model.bodies.iter().enumerate() {
            let slots = body.coupled_slots();
            values.push(match overlay {
                Overlay::Speed => by_slot(simulation, number, |sample| DVec3::from(sample.velocity).length())?,
                Overlay::Strain => strains(simulation, number, body)?,
                Overlay::Contacts | Overlay::Patches => in_coupled[slots.start as usize..slots.end as usize].to_vec(),
                Overlay::Crossings => Vec::new(),
            });
        }
        let least = match overlay {
            Overlay::Strain => 0.01,
            Overlay::Speed => 0.1,
            Overlay::Contacts => 2.0,
            Overlay::Patches | Overlay::Crossings => return Ok(Self { values, top: None }),
        };
        Ok(Self::scaled(values, least))
    }

    /// Each particle's distance from the same particle in `twin`, extrapolated to the same time at its own velocity.
    pub fn of_difference(simulation: &Simulation, twin: &Simulation) -> Result<Self> {
        let lag = simulation.time() - twin.time();
        let mut values = Vec::new();
        for (number, name) in simulation.bodies().enumerate() {
            let theirs = if twin.bodies().any(|theirs| theirs == name) { twin.particles(name)? } else { Vec::new() };
            values.push(by_slot(simulation, number, |own| {
                let other = theirs.first().and_then(|first| theirs.get(own.index.checked_sub(first.index)? as usize));
                other.map_or(f64::NAN, |other| {
                    (DVec3::from(other.position) + DVec3::from(other.velocity) * lag).distance(own.position.into())
                })
            })?);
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

fn by_slot(simulation: &Simulation, body: usize, value: impl Fn(Sample) -> f64) -> Result<Vec<f32>> {
    let about = &simulation.model().bodies[body];
    let numbering = simulation.numbering(about, u64::MAX)?;
    let mut values = vec![f32::NAN; about.room() as usize];
    simulation.visit(body, |sample| {
        numbering.slot(sample.index).into_iter().for_each(|slot| values[slot as usize] = value(sample) as f32);
        Ok(())
    })?;
    Ok(values)
}

/// For each particle of a cloth or a rope, the largest tensile strain among its edges, against their starting lengths.
fn strains(simulation: &Simulation, number: usize, body: &Body) -> Result<Vec<f32>> {
    if !body.is_rope() && body.mesh().triangles.is_empty() {
        return Ok(Vec::new());
    }
    let samples = simulation.particles(&body.name)?;
    let parted = body.triangles_after(&simulation.backend.read_tears().wait()?);
    let edges = |triangles: &[[u32; 3]]| {
        let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        Vec::from_iter(sides.chain(body.links().map(|first| [first, first + 1])))
    };
    let mut worst = vec![0.0; samples.len()];
    for (now, whole) in edges(&parted).into_iter().zip(edges(&body.mesh().triangles)) {
        let [a, b] = now.map(|end| DVec3::from(samples[end as usize].position));
        let [from, to] = whole.map(|end| body.start(end).position.wide());
        let strain = a.distance(b) / from.distance(to) - 1.0;
        now.into_iter().for_each(|end| worst[end as usize] = strain.max(worst[end as usize]));
    }
    by_slot(simulation, number, |sample| worst[sample.index as usize])
}
