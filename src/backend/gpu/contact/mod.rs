//! What the passes of contact read and write.

mod lists;
mod passes;

use wgpu::Buffer;

use self::lists::{Block, Lists};
use super::layouts::{self, widen};
use crate::backend::Point;
use crate::device::Gpu;
use crate::device::shader::{Resources, buffers};
use crate::error::Result;
use crate::model::contact::touches_of;
use crate::model::{Contacts, Model, Moment, Touches};
use crate::plan::pieces;

/// The buckets that one workgroup sums.
pub const SCAN_BLOCK: u32 = 4096;
pub const SUM_WORDS: u32 = 16;
pub const UNITS_A_MARGIN: f64 = 4096.0;
pub const PARTS_A_UNIT: f64 = 32768.0;
pub const ABSENT: u32 = u32::MAX;

pub struct ContactStorage {
    kinds: Buffer,
    points: Buffer,
    spheres: Buffer,
    alarms: Buffer,
    tallies: Buffer,
    starts: Buffer,
    sorted: Buffer,
    fresh: Buffer,
    relations: Buffer,
    sums: Buffer,
    compressions: Buffer,
    /// How many slots have a compression: all where there is liquid, and otherwise none.
    compressed_slots: u32,
    /// In the order of their slots.
    blocks: Vec<Block>,
    /// Of all tiers, and a few more.
    buckets: u32,
    /// Those that the device did not count itself.
    earlier_overflows: u64,
}

impl ContactStorage {
    /// No list takes more than `chunk` memories.
    pub fn new(gpu: &Gpu, contacts: &Contacts, chunk: u32) -> Result<Self> {
        let mut blocks = Vec::new();
        for (number, tier) in contacts.tiers.iter().enumerate() {
            let each = u64::from(chunk / (tier.most_pairs.max(2 * tier.most_facets) + 1));
            for (run, piece) in
                tier.runs.iter().flat_map(|run| pieces(run.len() as u32, each).map(move |piece| (run, piece)))
            {
                let slots = run.start + piece.start..run.start + piece.end;
                let pairs = Lists::new(gpu, slots.clone(), tier.most_pairs, tier.has_grains.into())?;
                blocks.push(Block { tier: number, pairs, facets: Lists::new(gpu, slots, tier.most_facets, 2)? });
            }
        }
        blocks.sort_by_key(|block| block.pairs.slots.start);
        let lists = blocks.iter().flat_map(|block| [&block.pairs, &block.facets]);
        let fresh = lists.map(|lists| lists.slots.len() * (lists.room as usize + 1)).max().unwrap_or(0);

        let (count, kin) = (contacts.body_of.len(), &contacts.kin);
        let first_kin = (contacts.meets.len() + kin.starts.len()) as u32;
        let meets = contacts.meets.iter().map(|&meets| u32::from(meets));
        let relations: Vec<u32> =
            meets.chain(kin.starts.iter().map(|start| first_kin + start)).chain(kin.items.iter().copied()).collect();
        let buckets =
            (contacts.tiers.iter().map(|tier| tier.grid.buckets).sum::<u32>() + 1).next_multiple_of(SCAN_BLOCK);
        let compressed_slots = if contacts.has_liquid() { count } else { 0 };
        Ok(Self {
            compressions: gpu.storage::<f32>("liquid", compressed_slots)?,
            compressed_slots: compressed_slots as u32,
            kinds: gpu.storage::<layouts::Kind>("bodies", contacts.kinds.len())?,
            points: gpu.storage::<layouts::Point>("particles that touch", count)?,
            spheres: gpu.storage::<layouts::Sphere>("particles that touch", count)?,
            alarms: gpu.storage::<u32>("alarms", 2)?,
            tallies: gpu.storage::<u32>("buckets", buckets as usize)?,
            starts: gpu.storage::<u32>("buckets", (buckets + buckets / SCAN_BLOCK) as usize)?,
            sorted: gpu.storage::<[u32; 4]>("particles that touch", count)?,
            fresh: gpu.storage::<u32>("neighbours", fresh)?,
            relations: gpu.storage_with("triangles that touch", &relations)?,
            sums: gpu.storage::<[i32; SUM_WORDS as usize]>(
                "contacts with triangles",
                if contacts.has_facets() { count } else { 0 },
            )?,
            blocks,
            buckets,
            earlier_overflows: 0,
        })
    }

    fn resources(&self) -> Resources<'_> {
        buffers([
            ("kinds", &self.kinds),
            ("points", &self.points),
            ("spheres", &self.spheres),
            ("alarms", &self.alarms),
            ("status", &self.alarms),
            ("tallies", &self.tallies),
            ("starts", &self.starts),
            ("sorted", &self.sorted),
            ("fresh", &self.fresh),
            ("relations", &self.relations),
            ("sums", &self.sums),
            ("compressions", &self.compressions),
        ])
    }

    /// For the step that starts at `moment`.
    pub fn set_kinds(&self, gpu: &Gpu, model: &Model, contacts: &Contacts, moment: &Moment) {
        let kinds = model.bodies.iter().zip(&contacts.kinds).map(|(body, kind)| {
            let roll = body.roll_call(moment);
            let (matter, grid) = (kind.matter.cast::<f32>(), kind.tier.map(|tier| contacts.tiers[tier].grid));
            layouts::Kind {
                most_ballast: kind.most_ballast as f32,
                matter: layouts::Matter {
                    radius: matter.radius,
                    grip: matter.grip,
                    wetness: matter.wetness,
                    viscosity: matter.viscosity,
                    cohesion: matter.cohesion,
                },
                first_slot: body.pool_slots().start,
                ring: layouts::Ring { elders: if kind.takes_part() { roll.elders } else { 0 }, ..roll.into() },
                grid: grid.map_or_else(Default::default, |grid| layouts::Grid {
                    per_cell: grid.per_cell,
                    buckets: grid.buckets,
                }),
                first_bucket: contacts.tiers[..kind.tier.unwrap_or(0)].iter().map(|tier| tier.grid.buckets).sum(),
            }
        });
        gpu.write(&self.kinds, 0, &kinds.collect::<Vec<_>>());
    }

    pub fn read_overflows(&self, gpu: &Gpu) -> Result<u64> {
        Ok(self.earlier_overflows + u64::from(gpu.read::<u32>(&self.alarms, 1, 1)?[0]))
    }

    pub fn read_touches(&self, gpu: &Gpu) -> Result<Touches> {
        let mut touches = Touches { overflows: self.read_overflows(gpu)?, ..Touches::default() };
        let compressions: Vec<f32> = gpu.read(&self.compressions, 0, self.compressed_slots as usize)?;
        touches.liquid = compressions.into_iter().map(f64::from).collect();
        for block in &self.blocks {
            block.pairs.read(gpu, &mut touches.pairs)?;
            block.facets.read(gpu, &mut touches.facets)?;
        }
        Ok(touches)
    }

    pub fn write_touches(&mut self, gpu: &Gpu, contacts: &Contacts, touches: &Touches) {
        let points = (0..).zip(&contacts.body_of).map(|(slot, &body)| layouts::Point {
            body,
            contacts: touches_of(&touches.pairs, slot..slot + 1).len() as f32,
            bucket: ABSENT,
            ..Default::default()
        });
        gpu.write(&self.points, 0, &points.collect::<Vec<_>>());
        gpu.write(&self.alarms, 0, &[0_u32; 2]);
        let compressions = (0..self.compressed_slots).map(|slot| touches.liquid_compression(slot) as f32);
        gpu.write(&self.compressions, 0, &compressions.collect::<Vec<_>>());
        self.earlier_overflows = touches.overflows;
        for block in &self.blocks {
            block.pairs.write(gpu, &touches.pairs);
            block.facets.write(gpu, &touches.facets);
        }
    }

    pub fn read_points(&self, gpu: &Gpu, contacts: &Contacts) -> Result<Vec<Point<f64>>> {
        let points: Vec<layouts::Point> = gpu.read(&self.points, 0, contacts.body_of.len())?;
        let spheres: Vec<layouts::Sphere> = gpu.read(&self.spheres, 0, contacts.body_of.len())?;
        let sums: Vec<[i32; SUM_WORDS as usize]> =
            gpu.read(&self.sums, 0, if contacts.has_loans { points.len() } else { 0 })?;
        let ballast = |&[.., units, parts]: &[i32; SUM_WORDS as usize]| {
            (f64::from(units) + f64::from(parts) / PARTS_A_UNIT) / UNITS_A_MARGIN
        };
        let each = points.into_iter().zip(spheres).enumerate().map(|(slot, (point, sphere))| Point {
            ballast: sums.get(slot).map_or(0.0, ballast),
            listed_at: (point.bucket != ABSENT).then(|| widen(point.listed_at)),
            split: sphere.split.into(),
            pressure: point.pressure.map(f64::from),
        });
        Ok(each.collect())
    }
}

#[cfg(test)]
impl ContactStorage {
    pub fn read_lists(&self, gpu: &Gpu, slots: usize) -> crate::backend::reference::Lists {
        let [pairs, facets] = [0, 1].map(|which| {
            let mut all = vec![Vec::new(); slots];
            for lists in self.blocks.iter().map(|block| [&block.pairs, &block.facets][which]) {
                let marks: Vec<u32> = gpu.read(&lists.marks, 0, lists.slots.len() * lists.room as usize).unwrap();
                for (nth, slot) in lists.slots.clone().enumerate() {
                    let own = marks.iter().skip(nth).step_by(lists.slots.len());
                    all[slot as usize] = own.take_while(|&&mark| mark != 0).map(|mark| !mark).collect();
                }
            }
            all
        });
        crate::backend::reference::Lists { pairs, facets }
    }
}
