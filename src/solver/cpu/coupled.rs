//! The coupled particles on the CPU.
//!
//! Every patch has its own copy of its particles, and fetches them from whichever patch had them last. So no two
//! threads write near each other, and a patch is solved within the L1 cache. A first-phase patch is a [`Tile`].

use rayon::prelude::*;

use super::Context;
use super::lanes::{self, blanks};
use super::patch::{Patch, Sweep};
use super::records::{Record, Records};
use super::tile::Tile;
use crate::compute::lookahead::span;
use crate::compute::simd::Place;
use crate::compute::threads::share;
use crate::compute::vector::Vector;
use crate::math::Vec3;
use crate::physics::Particle;
use crate::physics::force::kernel::Pull;
use crate::physics::tear::kernel::ProposedSplit;
use crate::solver::Scratch;
use crate::solver::plan::{Pass, Start};
use crate::solver::reference::Progress;
use crate::solver::schedule::PATCH_SIZE;
use crate::world::{self, Model};

/// Up to this many slots fit in the cache, where prefetching would only cost time.
const FITS_THE_CACHE: usize = 40_000;

/// A patch and a place in it, packed as patch × [`PATCH_SIZE`] + place.
#[derive(Clone, Copy)]
pub struct Cell(pub u32);

impl Cell {
    fn new(patch: usize, place: usize) -> Self {
        Self((patch * PATCH_SIZE + place) as u32)
    }

    #[inline(always)]
    pub fn split(self) -> (usize, usize) {
        (self.0 as usize / PATCH_SIZE, self.0 as usize % PATCH_SIZE)
    }

    #[inline(always)]
    pub fn read(self, records: &[Records]) -> Record {
        let (patch, place) = self.split();
        records[patch].0[place]
    }
}

/// A record to copy from another patch.
#[derive(Clone, Copy)]
struct Fetch {
    patch: u32,
    from: Place,
    to: Place,
}

impl Fetch {
    fn new(holder: Cell, to: usize) -> Self {
        let (patch, from) = holder.split();
        Self { patch: patch as u32, from: Place::new(from as u16), to: Place::new(to as u16) }
    }

    /// `records[0]` belongs to patch `first`.
    #[inline(always)]
    fn source(self, records: &[Records], first: usize) -> &Record {
        self.from.of(&records[self.patch as usize - first].0)
    }
}

/// The CPU backend's storage for the coupled particles and their constraints.
pub struct CoupledParticles<L: Vector> {
    pub tiles: Vec<Tile<L>>,
    /// The pair forces on each tile. Each list is empty if the model has none.
    pub pair_forces: Vec<Vec<Pull<L>>>,
    /// Where in the tiles each slot is.
    pub homes: Vec<Cell>,
    /// This, `records` and `fetches` have an entry for each patch of every phase, starting with the tiles.
    patches: Vec<Patch>,
    pub records: Vec<Records>,
    /// What each patch copies in before it runs. A tile fetches each particle from the last phase that has it.
    fetches: Vec<Vec<Fetch>>,
    latest_phase: u32,
    /// Positions by [`Cell`], for gathering. Those of pins are always current, the rest only while areas are summed.
    positions: Vec<[f32; 4]>,
    pub proposed_splits: Vec<ProposedSplit<f32>>,
}

/// Whether each tile can go on to the next pass without waiting for the others.
pub fn can_fuse(pass: &Pass, next: &Pass) -> bool {
    let stays_in_tiles = |pass: &Pass| {
        matches!(
            pass,
            Pass::Aerodynamics { .. }
                | Pass::SetEvaluationPoints { .. }
                | Pass::Stage { .. }
                | Pass::Project { phase: 0, .. }
                | Pass::Commit { .. }
                | Pass::Kick
        )
    };
    (*pass == Pass::Areas || stays_in_tiles(pass)) && stays_in_tiles(next)
}

impl<L: Vector> CoupledParticles<L> {
    pub fn new(coupled: &world::CoupledParticles) -> Self {
        let schedule = &coupled.schedule;
        let first_phase = if schedule.phases.is_empty() { &[] } else { schedule.phase(0) };
        let tiles: Vec<Tile<L>> = first_phase.iter().map(|patch| Tile::new(coupled, patch.members.clone())).collect();
        let cells =
            |(number, tile): (usize, &Tile<L>)| (0..tile.slots.len()).map(move |place| Cell::new(number, place));
        let homes: Vec<Cell> = tiles.iter().enumerate().flat_map(cells).collect();

        let mut holders = homes.clone();
        let mut fetches = vec![Vec::new(); schedule.patches.len()];
        for (number, patch) in schedule.patches.iter().enumerate().skip(tiles.len()) {
            for (place, &slot) in schedule.members_of(patch).iter().enumerate() {
                let holder = std::mem::replace(&mut holders[slot as usize], Cell::new(number, place));
                fetches[number].push(Fetch::new(holder, place));
            }
        }
        for (home, holder) in homes.iter().zip(holders).filter(|(home, holder)| home.0 != holder.0) {
            let (tile, place) = home.split();
            fetches[tile].push(Fetch::new(holder, place));
        }

        let mut built = Self {
            pair_forces: tiles.iter().map(|tile| blanks(tile.evaluation_points.len() * L::WIDTH)).collect(),
            patches: Vec::new(),
            positions: vec![[0.0; 4]; tiles.len() * PATCH_SIZE],
            proposed_splits: vec![ProposedSplit::none(); coupled.tearing.candidates.len()],
            records: vec![Records::new(); schedule.patches.len()],
            tiles,
            homes,
            fetches,
            latest_phase: 0,
        };
        for (slot, &anchor) in (coupled.body_slots..).zip(&coupled.anchors) {
            built.set_particle(slot, Particle { position: anchor.into(), carried: Vec3::zero() });
        }
        built.refit(coupled);
        built
    }

    /// Rebuilds all that tearing can change.
    pub fn refit(&mut self, coupled: &world::CoupledParticles) {
        coupled
            .schedule
            .patches
            .par_iter()
            .map(|patch| Patch::new::<L>(coupled, patch))
            .collect_into_vec(&mut self.patches);
        self.tiles.par_iter_mut().for_each(|tile| tile.refit(coupled, &self.homes));
        for next in (1..self.patches.len()).filter(|_| self.homes.len() > FITS_THE_CACHE) {
            let source = |fetch: &Fetch| span(std::slice::from_ref(fetch.source(&self.records, 0)));
            let mut spans: Vec<_> = self.fetches[next].iter().map(source).collect();
            spans.extend(
                [span(&self.records[next].0), span(&self.fetches[next])].into_iter().chain(self.patches[next].spans()),
            );
            spans.extend(self.tiles.get(next).into_iter().flat_map(Tile::spans));
            self.patches[next - 1].look_ahead_to(spans);
        }
    }

    /// Copies every particle's displacement back to its tile, if a later phase holds it.
    pub fn gathered(&mut self) -> &mut Self {
        if std::mem::take(&mut self.latest_phase) > 0 {
            let count = self.tiles.len();
            let (own, later) = self.records.split_at_mut(count);
            let each = (own, &self.fetches[..count]).into_par_iter();
            share(each, self.homes.len() as u64, |(records, fetches)| fetch::<L>(records, fetches, later, count));
        }
        self
    }

    #[inline(always)]
    pub fn particle(&self, slot: u32) -> Particle<f32> {
        let (tile, place) = self.homes[slot as usize].split();
        lanes::get(&self.tiles[tile].particles, place)
    }

    pub fn set_particle(&mut self, slot: u32, particle: Particle<f32>) {
        let (tile, place) = self.homes[slot as usize].split();
        lanes::set(&mut self.tiles[tile].particles, place, particle);
        let Vec3 { x, y, z } = particle.position;
        self.positions[self.homes[slot as usize].0 as usize] = [x, y, z, 0.0];
    }

    pub fn pair_force(&self, slot: u32) -> Pull<f64> {
        let (tile, place) = self.homes[slot as usize].split();
        lanes::get(&self.pair_forces[tile], place).cast()
    }

    /// Runs passes that [need no barrier](can_fuse), taking a few vectors through them all while in the cache.
    pub fn run_in_tiles(&mut self, step: &Context<L>, passes: &[Pass], work: u64) {
        if passes[0] == Pass::Areas {
            let each = (&self.tiles, self.positions.par_chunks_mut(PATCH_SIZE)).into_par_iter();
            share(each, self.homes.len() as u64, |(tile, positions)| tile.list_positions(positions));
        }
        let count = self.tiles.len();
        let is_scattered = std::mem::take(&mut self.latest_phase) > 0;
        let positions = &self.positions;
        let (own, later) = self.records.split_at_mut(count);
        let each = (&mut self.tiles, own, &mut self.patches[..count], &self.fetches[..count], &self.pair_forces);
        share(each.into_par_iter(), work, |(tile, records, patch, fetches, pair_forces)| {
            if is_scattered {
                fetch::<L>(records, fetches, later, count);
            }
            // Only the constraints need the whole tile at once.
            for passes in passes.split_inclusive(|pass| matches!(pass, Pass::Project { .. })) {
                for (run, pass) in tile.runs().flat_map(|run| std::iter::repeat(run).zip(passes)) {
                    match *pass {
                        Pass::Areas => tile.sum_areas(run, positions),
                        Pass::Aerodynamics { substep } => tile.blow(run, step, substep),
                        Pass::SetEvaluationPoints { at_start, substep } => {
                            tile.set_evaluation_points(run, step, at_start, substep)
                        }
                        Pass::Stage { number, is_first_substep } => {
                            tile.stage(run, step, records, pair_forces, number, is_first_substep)
                        }
                        Pass::Project { start, .. } => {
                            if let Start::Integrate { substep } = start {
                                tile.integrate(run.clone(), step, substep);
                            }
                            tile.prepare_records(run, records, positions, start != Start::LaterIteration);
                        }
                        Pass::Commit { substep } => tile.commit(run, step, records, substep),
                        Pass::Kick => tile.kick(run, step, pair_forces),
                        _ => unreachable!("{pass:?} does not stay in tiles"),
                    }
                }
                if let Some(&Pass::Project { start, substep_number, .. }) = passes.last() {
                    patch.solve(&sweep(step, start, substep_number), records);
                }
            }
        });
    }

    pub fn project_later_phase(&mut self, step: &Context<L>, phase: u32, start: Start, substep_number: u32, work: u64) {
        let patches = &step.scalar.coupled.schedule.phases[phase as usize];
        let patches = patches.start as usize..patches.end as usize;
        let (earlier, own) = self.records[..patches.end].split_at_mut(patches.start);
        let each = (own, &mut self.patches[patches.clone()], &self.fetches[patches]);
        share(each.into_par_iter(), work, |(records, patch, fetches)| {
            fetch::<L>(records, fetches, earlier, 0);
            patch.solve(&sweep(step, start, substep_number), records);
        });
        self.latest_phase = phase;
    }

    pub fn scratch(&self, model: &Model) -> Scratch {
        let mut scratch = Scratch::new(model);
        let schedule = &model.coupled.schedule;
        for (slot, (tile, place)) in self.homes.iter().map(|home| home.split()).enumerate() {
            scratch.proposals[slot] = lanes::get(&self.tiles[tile].proposals, place).cast();
            scratch.residuals[slot] = lanes::get(&self.tiles[tile].residuals, place).cast();
            if let Some(area) = scratch.areas.get_mut(slot) {
                *area = lanes::get(&self.tiles[tile].areas, place).cast();
            }
            if model.coupled.has_pair_forces() {
                scratch.evaluation_points[slot] = lanes::get(&self.tiles[tile].evaluation_points, place).cast();
                scratch.pair_forces[slot] = self.pair_force(slot as u32);
            }
        }
        scratch.proposed_splits = self.proposed_splits.iter().map(ProposedSplit::cast).collect();
        let solved = schedule.phases.get(self.latest_phase as usize).map_or(0, |phase| phase.end as usize);
        for (patch, records) in schedule.patches[..solved].iter().zip(&self.records) {
            for (&slot, record) in schedule.members_of(patch).iter().zip(&records.0) {
                scratch.displacements[slot as usize] = record.displacement().cast();
            }
        }
        self.patches.iter().for_each(|patch| patch.read_multipliers(&mut scratch.multipliers));
        scratch
    }
}

fn sweep<L: Vector>(step: &Context<L>, start: Start, substep_number: u32) -> Sweep {
    let settings = &step.scalar.step_state.settings;
    Sweep {
        world: step.scalar.around.world,
        excess_left: step.scalar.excess_left(substep_number),
        reads_multipliers: start == Start::LaterIteration,
        writes_multipliers: settings.iterations > 1,
    }
}

/// Copies records in from other patches. `others[0]` belongs to patch `first`.
fn fetch<L: Vector>(records: &mut Records, fetches: &[Fetch], others: &[Records], first: usize) {
    L::run(
        #[inline(always)]
        move || {
            for fetch in fetches {
                *fetch.to.of_mut(&mut records.0) = *fetch.source(others, first);
            }
        },
    );
}

/// Valid only after [`CoupledParticles::gathered`].
impl<L: Vector> Progress<f32> for CoupledParticles<L> {
    fn position(&self, slot: u32) -> Vec3<f32> {
        self.homes[slot as usize].read(&self.records).position()
    }
    fn carried(&self, slot: u32) -> Vec3<f32> {
        self.particle(slot).carried
    }
    fn displacement(&self, slot: u32) -> Vec3<f32> {
        self.homes[slot as usize].read(&self.records).displacement()
    }
    fn proposal(&self, slot: u32) -> Vec3<f32> {
        let (tile, place) = self.homes[slot as usize].split();
        lanes::get(&self.tiles[tile].proposals, place).displacement
    }
    fn area(&self, slot: u32) -> Vec3<f32> {
        let (tile, place) = self.homes[slot as usize].split();
        lanes::get(&self.tiles[tile].areas, place)
    }
    fn displace(&mut self, slot: u32, by: Vec3<f32>) {
        let (tile, place) = self.homes[slot as usize].split();
        self.records[tile].0[place].displace(by);
    }
}
