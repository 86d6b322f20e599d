//! The pool on the CPU.
//!
//! Every patch has its own copy of its particles, and fetches them from whichever patch had them last. So no two threads
//! write near each other, and a patch is solved within the first-level cache.

use rayon::prelude::*;

use super::Context;
use super::lanes::{self, blanks};
use super::patch::{Patch, Sweep};
use super::records::{Record, Records};
use super::simd::Vector;
use super::threads::share;
use super::tile::Tile;
use crate::backend::Scratch;
use crate::kernel::Particle;
use crate::kernel::force::Pull;
use crate::math::Vec3;
use crate::model::schedule::PATCH_SIZE;
use crate::model::{self, Model};
use crate::plan::{Pass, Start};

/// A place in a patch.
#[derive(Clone, Copy)]
pub struct Cell(u32);

impl Cell {
    fn new(patch: usize, place: usize) -> Self {
        Self((patch * PATCH_SIZE + place) as u32)
    }

    #[inline(always)]
    pub fn split(self) -> (usize, usize) {
        (self.0 as usize / PATCH_SIZE, self.0 as usize % PATCH_SIZE)
    }

    /// `records` start at patch `first`.
    #[inline(always)]
    fn read(self, records: &[Records], first: usize) -> Record {
        let (patch, place) = self.split();
        records[patch - first].0[place]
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
    records: Vec<Records>,
    /// Each place that is fetched, and from where. A tile fetches from the last phase that has it.
    fetches: Vec<Vec<(u16, Cell)>>,
    latest_phase: u32,
    pins_have_moved: bool,
}

/// Whether each tile can run this pass without waiting for the others to finish the one before, if that is such too.
pub fn stays_in_tiles(pass: &Pass) -> bool {
    match pass {
        Pass::Probe { .. } | Pass::Stage { .. } | Pass::Commit { .. } | Pass::Kick => true,
        Pass::Project { phase, .. } => *phase == 0,
        Pass::Advance { .. } | Pass::Springs { .. } | Pass::Gravitate { .. } => false,
    }
}

impl<L: Vector> Pool<L> {
    pub fn new(pool: &model::Pool) -> Self {
        let schedule = &pool.schedule;
        let first_phase = if schedule.phases.is_empty() { &[] } else { schedule.phase(0) };
        let tiles: Vec<Tile<L>> = first_phase.par_iter().map(|patch| Tile::new(pool, patch.members.clone())).collect();
        let cells =
            |(number, tile): (usize, &Tile<L>)| (0..tile.slots.len()).map(move |place| Cell::new(number, place));
        let homes: Vec<Cell> = tiles.iter().enumerate().flat_map(cells).collect();

        let (mut holders, mut fetches) = (homes.clone(), vec![Vec::new(); schedule.patches.len()]);
        for (number, patch) in schedule.patches.iter().enumerate().skip(tiles.len()) {
            for (place, &slot) in schedule.members_of(patch).iter().enumerate() {
                let holder = std::mem::replace(&mut holders[slot as usize], Cell::new(number, place));
                fetches[number].push((place as u16, holder));
            }
        }
        for (home, holder) in homes.iter().zip(holders).filter(|(home, holder)| home.0 != holder.0) {
            let (tile, place) = home.split();
            fetches[tile].push((place as u16, holder));
        }

        let mut built = Self {
            joints: tiles.iter().map(|tile| blanks(tile.probes.len() * L::WIDTH)).collect(),
            patches: schedule.patches.par_iter().map(|patch| Patch::new(schedule, patch)).collect(),
            records: vec![Records::new(); schedule.patches.len()],
            tiles,
            homes,
            fetches,
            latest_phase: 0,
            pins_have_moved: true,
        };
        for (slot, &anchor) in (pool.body_slots..).zip(&pool.anchors) {
            built.set_particle(slot, Particle { position: anchor.into(), carried: Vec3::zero() });
        }
        built
    }

    #[inline(always)]
    pub fn particle(&self, slot: u32) -> Particle<f32> {
        let (tile, place) = self.homes[slot as usize].split();
        lanes::get(&self.tiles[tile].particles, place)
    }

    pub fn set_particle(&mut self, slot: u32, particle: Particle<f32>) {
        let (tile, place) = self.homes[slot as usize].split();
        lanes::set(&mut self.tiles[tile].particles, place, particle);
        self.pins_have_moved = true;
    }

    pub fn joint(&self, slot: u32) -> Pull<f64> {
        let (tile, place) = self.homes[slot as usize].split();
        lanes::get(&self.joints[tile], place).cast()
    }

    /// Passes that all [stay in tiles](stays_in_tiles). Each tile takes them back to back, while it is in the cache.
    pub fn run_in_tiles(&mut self, step: &Context<L>, passes: &[Pass], work: u64) {
        if std::mem::take(&mut self.pins_have_moved) {
            self.copy_pins(step.scalar.pool);
        }
        let count = self.tiles.len();
        let (own, later) = self.records.split_at_mut(count);
        let each = (&mut self.tiles, own, &mut self.patches[..count], &self.fetches[..count], &self.joints);
        share(each.into_par_iter(), work, |(tile, records, patch, fetches, joints)| {
            for pass in passes {
                if matches!(pass, Pass::Commit { .. } | Pass::Project { start: Start::LaterIteration, .. }) {
                    fetch::<L>(records, fetches, later, count);
                }
                match *pass {
                    Pass::Probe { at_start, opening } => tile.probe(step, at_start, opening),
                    Pass::Stage { number, opening } => {
                        tile.stage(step, joints, number, opening);
                        tile.publish(records);
                    }
                    Pass::Project { start, .. } => {
                        if let Start::Integrate { opening } = start {
                            tile.integrate(step, opening);
                        }
                        tile.rein_in(records, start != Start::LaterIteration);
                        patch.solve(&sweep(step, start), records);
                    }
                    Pass::Commit { opening } => tile.commit(step, records, opening),
                    Pass::Kick => tile.kick(step, joints),
                    _ => unreachable!("{pass:?} does not stay in tiles"),
                }
            }
        });
        self.latest_phase = 0;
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

    fn copy_pins(&mut self, pool: &model::Pool) {
        for (slot, tethers) in pool.tethers.iter().enumerate() {
            let ((tile, place), pins) = (self.homes[slot].split(), tethers.map(|tether| self.particle(tether.pin)));
            for (tether, pin) in self.tiles[tile].tethers[place / L::WIDTH].iter_mut().zip(pins) {
                lanes::set(std::slice::from_mut(&mut tether.pin), place % L::WIDTH, pin.position);
            }
        }
    }

    pub fn scratch(&self, model: &Model) -> Scratch {
        let (mut scratch, schedule) = (Scratch::new(&model.pool), &model.pool.schedule);
        for (slot, (tile, place)) in self.homes.iter().map(|home| home.split()).enumerate() {
            scratch.proposals[slot] = lanes::get(&self.tiles[tile].proposals, place).cast();
            if model.pool.has_joint_forces() {
                scratch.probes[slot] = lanes::get(&self.tiles[tile].probes, place).cast();
                scratch.joints[slot] = self.joint(slot as u32);
            }
        }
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
fn fetch<L: Vector>(records: &mut Records, fetches: &[(u16, Cell)], others: &[Records], first: usize) {
    L::run(
        #[inline(always)]
        || {
            for &(place, holder) in fetches {
                records.0[usize::from(place) % PATCH_SIZE] = holder.read(others, first);
            }
        },
    );
}
