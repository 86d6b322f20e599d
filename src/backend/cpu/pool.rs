//! The pool on the CPU.
//!
//! Every patch has its own copy of its particles, and fetches them from whichever patch had them last. So no two threads
//! write near each other, and a patch is solved within the first-level cache.

use rayon::prelude::*;

use super::Context;
use super::ahead::span;
use super::lanes::{self, blanks};
use super::patch::{Patch, Sweep};
use super::records::{Record, Records};
use super::simd::Place;
use super::threads::share;
use super::tile::Tile;
use super::vector::Vector;
use crate::backend::Scratch;
use crate::kernel::Particle;
use crate::kernel::force::Pull;
use crate::kernel::tear::Wish;
use crate::math::Vec3;
use crate::model::schedule::PATCH_SIZE;
use crate::model::{self, Model};
use crate::plan::{Pass, Start};

/// A pool of so many slots is served from the cache, and fetching ahead would only cost time.
const FITS_THE_CACHE: usize = 40_000;

/// A place in a patch.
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

/// A record to take from another patch.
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

    /// `records` start at patch `first`.
    #[inline(always)]
    fn source(self, records: &[Records], first: usize) -> &Record {
        self.from.of(&records[self.patch as usize - first].0)
    }
}

pub struct Pool<L: Vector> {
    pub tiles: Vec<Tile<L>>,
    /// For each tile. Each is empty where no particle pulls another.
    pub joints: Vec<Vec<Pull<L>>>,
    /// Where in the tiles each slot is.
    pub homes: Vec<Cell>,
    /// These three are for each patch of every phase, the tiles' first.
    patches: Vec<Patch<L>>,
    pub records: Vec<Records>,
    /// A tile fetches from the last phase that has it.
    fetches: Vec<Vec<Fetch>>,
    latest_phase: u32,
    /// By cell, for lanes to fetch from. Those of pins are always true, and the rest while areas are summed.
    positions: Vec<[f32; 4]>,
    pub wishes: Vec<Wish<f32>>,
}

/// Whether each tile can go on to the next pass without waiting for the others.
pub fn runs_on_into(pass: &Pass, next: &Pass) -> bool {
    let stays_in_tiles = |pass: &Pass| {
        matches!(
            pass,
            Pass::Blow { .. }
                | Pass::Probe { .. }
                | Pass::Stage { .. }
                | Pass::Project { phase: 0, .. }
                | Pass::Commit { .. }
                | Pass::Kick
        )
    };
    (*pass == Pass::Areas || stays_in_tiles(pass)) && stays_in_tiles(next)
}

impl<L: Vector> Pool<L> {
    pub fn new(pool: &model::Pool) -> Self {
        let schedule = &pool.schedule;
        let first_phase = if schedule.phases.is_empty() { &[] } else { schedule.phase(0) };
        let tiles: Vec<Tile<L>> = first_phase.iter().map(|patch| Tile::new(pool, patch.members.clone())).collect();
        let cells =
            |(number, tile): (usize, &Tile<L>)| (0..tile.slots.len()).map(move |place| Cell::new(number, place));
        let homes: Vec<Cell> = tiles.iter().enumerate().flat_map(cells).collect();

        let (mut holders, mut fetches) = (homes.clone(), vec![Vec::new(); schedule.patches.len()]);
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
            joints: tiles.iter().map(|tile| blanks(tile.probes.len() * L::WIDTH)).collect(),
            patches: Vec::new(),
            positions: vec![[0.0; 4]; tiles.len() * PATCH_SIZE],
            wishes: vec![Wish::none(); pool.tearing.frays.len()],
            records: vec![Records::new(); schedule.patches.len()],
            tiles,
            homes,
            fetches,
            latest_phase: 0,
        };
        for (slot, &anchor) in (pool.body_slots..).zip(&pool.anchors) {
            built.set_particle(slot, Particle { position: anchor.into(), carried: Vec3::zero() });
        }
        built.refit(pool);
        built
    }

    /// Takes up all that tearing can change.
    pub fn refit(&mut self, pool: &model::Pool) {
        pool.schedule.patches.par_iter().map(|patch| Patch::new(pool, patch)).collect_into_vec(&mut self.patches);
        self.tiles.par_iter_mut().for_each(|tile| tile.refit(pool, &self.homes));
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

    /// With every particle's displacement back in its tile.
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

    pub fn joint(&self, slot: u32) -> Pull<f64> {
        let (tile, place) = self.homes[slot as usize].split();
        lanes::get(&self.joints[tile], place).cast()
    }

    /// Passes that [run on](runs_on_into). Each run of a tile takes them back to back, while it is in the cache.
    pub fn run_in_tiles(&mut self, step: &Context<L>, passes: &[Pass], work: u64) {
        if passes[0] == Pass::Areas {
            let each = (&self.tiles, self.positions.par_chunks_mut(PATCH_SIZE)).into_par_iter();
            share(each, self.homes.len() as u64, |(tile, positions)| tile.list_positions(positions));
        }
        let (count, is_scattered, positions) =
            (self.tiles.len(), std::mem::take(&mut self.latest_phase) > 0, &self.positions);
        let (own, later) = self.records.split_at_mut(count);
        let each = (&mut self.tiles, own, &mut self.patches[..count], &self.fetches[..count], &self.joints);
        share(each.into_par_iter(), work, |(tile, records, patch, fetches, joints)| {
            if is_scattered {
                fetch::<L>(records, fetches, later, count);
            }
            // Only the constraints need the whole tile at once.
            for passes in passes.split_inclusive(|pass| matches!(pass, Pass::Project { .. })) {
                for (run, pass) in tile.runs().flat_map(|run| std::iter::repeat(run).zip(passes)) {
                    match *pass {
                        Pass::Areas => tile.sum_areas(run, positions),
                        Pass::Blow { substep } => tile.blow(run, step, substep),
                        Pass::Probe { at_start, substep } => tile.probe(run, step, at_start, substep),
                        Pass::Stage { number, opening } => tile.stage(run, step, records, joints, number, opening),
                        Pass::Project { start, .. } => {
                            if let Start::Integrate { substep } = start {
                                tile.integrate(run.clone(), step, substep);
                            }
                            tile.rein_in(run, records, positions, start != Start::LaterIteration);
                        }
                        Pass::Commit { substep } => tile.commit(run, step, records, substep),
                        Pass::Kick => tile.kick(run, step, joints),
                        _ => unreachable!("{pass:?} does not stay in tiles"),
                    }
                }
                if let Some(&Pass::Project { start, .. }) = passes.last() {
                    patch.solve(&sweep(step, start), records);
                }
            }
        });
    }

    pub fn project_later_phase(&mut self, step: &Context<L>, phase: u32, start: Start, work: u64) {
        let patches = &step.scalar.pool.schedule.phases[phase as usize];
        let patches = patches.start as usize..patches.end as usize;
        let (earlier, own) = self.records[..patches.end].split_at_mut(patches.start);
        let each = (own, &mut self.patches[patches.clone()], &self.fetches[patches]);
        share(each.into_par_iter(), work, |(records, patch, fetches)| {
            fetch::<L>(records, fetches, earlier, 0);
            patch.solve(&sweep(step, start), records);
        });
        self.latest_phase = phase;
    }

    pub fn scratch(&self, model: &Model) -> Scratch {
        let (mut scratch, schedule) = (Scratch::new(model), &model.pool.schedule);
        for (slot, (tile, place)) in self.homes.iter().map(|home| home.split()).enumerate() {
            scratch.proposals[slot] = lanes::get(&self.tiles[tile].proposals, place).cast();
            if let Some(area) = scratch.areas.get_mut(slot) {
                *area = lanes::get(&self.tiles[tile].areas, place).cast();
            }
            if model.pool.has_joint_forces() {
                scratch.probes[slot] = lanes::get(&self.tiles[tile].probes, place).cast();
                scratch.joints[slot] = self.joint(slot as u32);
            }
        }
        scratch.wishes = self.wishes.iter().map(Wish::cast).collect();
        let solved = schedule.phases.get(self.latest_phase as usize).map_or(0, |phase| phase.end as usize);
        for (patch, records) in schedule.patches[..solved].iter().zip(&self.records) {
            for (&slot, record) in schedule.members_of(patch).iter().zip(&records.0) {
                scratch.displacements[slot as usize] = record.displacement().cast();
            }
        }
        let (of_edges, of_hinges) = scratch.multipliers.split_at_mut(schedule.edges.constraints.len());
        for patch in &self.patches {
            patch.edges.read_multipliers(of_edges);
            patch.hinges.read_multipliers(of_hinges);
        }
        scratch
    }
}

fn sweep<L: Vector>(step: &Context<L>, start: Start) -> Sweep {
    let settings = &step.scalar.moment.settings;
    Sweep {
        world: step.scalar.around.world,
        reads_multipliers: start == Start::LaterIteration,
        writes_multipliers: settings.iterations > 1,
    }
}

/// `others` start at patch `first`.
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
