//! Contact on the GPU: the buffers that its passes read and write.

pub mod layouts;
pub mod lists;
mod passes;
pub mod programs;

use std::iter::repeat_n;

use wgpu::Buffer;

use self::lists::{Block, Lists};
use super::Contacts;
use super::cache::{ContactCache, contacts_of};
use crate::compute::device::shader::{Resources, buffers};
use crate::compute::device::{Gpu, Pending};
use crate::error::Result;
use crate::physics::liquid::gpu::LiquidStorage;
use crate::physics::liquid::kernel::Pressure;
use crate::solver::Point;
use crate::solver::gpu::layouts::{Ring, widen};
use crate::solver::plan::pieces;
use crate::world::{Model, StepState};

/// The number of buckets that one workgroup scans in the prefix sum.
pub const SCAN_BLOCK: u32 = 4096;
/// The words of each slot's fixed-point sums. `shaders/contact/pass.wgsl` describes them and the two scales below.
pub const SUM_WORDS: u32 = 16;
pub const UNITS_A_MARGIN: f64 = 4096.0;
pub const PARTS_A_UNIT: f64 = 32768.0;
pub const ABSENT: u32 = u32::MAX;

/// The device buffers of contact. Most are described where they are bound, under `shaders/contact/`.
pub struct ContactStorage {
    kinds: Buffer,
    points: Buffer,
    spheres: Buffer,
    search_flags: Buffer,
    tallies: Buffer,
    starts: Buffer,
    sorted: Buffer,
    fresh: Buffer,
    sums: Buffer,
    liquid: LiquidStorage,
    /// The neighbour lists, in slot order.
    pub blocks: Vec<Block>,
    /// The number of buckets in all size classes, plus one, rounded up to a multiple of [`SCAN_BLOCK`].
    buckets: u32,
}

impl ContactStorage {
    /// Lists are cut into blocks, so that no buffer holds more than `chunk` contact memories.
    pub fn new(gpu: &Gpu, contacts: &Contacts, chunk: u32) -> Result<Self> {
        let mut blocks = Vec::new();
        for (number, size_class) in contacts.size_classes.iter().enumerate() {
            let each = u64::from(chunk / (size_class.most_pairs.max(2 * size_class.most_primitives) + 1));
            for (run, piece) in
                size_class.runs.iter().flat_map(|run| pieces(run.len() as u32, each).map(move |piece| (run, piece)))
            {
                let slots = run.start + piece.start..run.start + piece.end;
                let pairs = Lists::new(gpu, slots.clone(), size_class.most_pairs, size_class.has_grains.into())?;
                blocks.push(Block {
                    size_class: number,
                    pairs,
                    primitives: Lists::new(gpu, slots, size_class.most_primitives, 2)?,
                });
            }
        }
        blocks.sort_by_key(|block| block.pairs.slots.start);
        let lists = blocks.iter().flat_map(|block| [&block.pairs, &block.primitives]);
        let fresh = lists.map(|lists| lists.slots.len() * (lists.room as usize + 1)).max().unwrap_or(0);

        let count = contacts.body_of.len();
        let buckets = (contacts.size_classes.iter().map(|size_class| size_class.grid.buckets).sum::<u32>() + 1)
            .next_multiple_of(SCAN_BLOCK);
        // The excluded neighbours follow the buckets' starts, their blocks' starts and the flag for spills.
        let excluded = &contacts.excluded;
        let scanned = (buckets + buckets / SCAN_BLOCK + 1) as usize;
        let first_excluded = (scanned + excluded.starts.len()) as u32;
        let lists = excluded.starts.iter().map(|start| first_excluded + start).chain(excluded.items.iter().copied());
        let starts = Vec::from_iter(repeat_n(0, scanned).chain(lists));
        Ok(Self {
            liquid: LiquidStorage::new(gpu, contacts)?,
            kinds: gpu.storage::<layouts::Kind>("bodies", contacts.kinds.len())?,
            points: gpu.storage::<layouts::Point>("particles that touch", count)?,
            spheres: gpu.storage::<layouts::Sphere>("particles that touch", count)?,
            search_flags: gpu.storage::<u32>("search_flags", 2)?,
            tallies: gpu.storage::<u32>("buckets", buckets as usize)?,
            starts: gpu.storage_with("buckets", &starts)?,
            sorted: gpu.storage::<[u32; 4]>("particles that touch", count)?,
            fresh: gpu.storage::<u32>("neighbours", fresh)?,
            sums: gpu.storage::<[i32; SUM_WORDS as usize]>(
                "contacts with triangles",
                if contacts.has_primitives() { count } else { 0 },
            )?,
            blocks,
            buckets,
        })
    }

    fn resources(&self) -> Resources<'_> {
        let mut all = buffers([
            ("kinds", &self.kinds),
            ("points", &self.points),
            ("spheres", &self.spheres),
            ("search_flags", &self.search_flags),
            ("status", &self.search_flags),
            ("tallies", &self.tallies),
            ("starts", &self.starts),
            ("sorted", &self.sorted),
            ("fresh", &self.fresh),
            ("sums", &self.sums),
        ]);
        all.extend(self.liquid.resources());
        all
    }

    /// Uploads each body's contact data for the step that starts at `step_state`.
    pub fn set_kinds(&self, gpu: &Gpu, model: &Model, contacts: &Contacts, step_state: &StepState) {
        let kinds = model.bodies.iter().zip(&contacts.kinds).map(|(body, kind)| {
            let live_slots = body.live_slots(step_state);
            let material = kind.material.cast::<f32>();
            let grid = kind.size_class.map(|size_class| contacts.size_classes[size_class].grid);
            layouts::Kind {
                most_added_mass: kind.most_added_mass as f32,
                size_rank: kind.size_rank,
                material: layouts::ContactMaterial {
                    radius: material.radius,
                    friction_root: material.friction_root,
                    wetness: material.wetness,
                    viscosity: material.viscosity,
                    cohesion: material.cohesion,
                },
                first_slot: body.coupled_slots().start,
                ring: Ring {
                    born_earlier: if kind.takes_part() { live_slots.born_earlier } else { 0 },
                    ..live_slots.into()
                },
                grid: grid.map_or_else(Default::default, |grid| layouts::Grid {
                    per_cell: grid.per_cell,
                    buckets: grid.buckets,
                }),
                first_bucket: contacts.size_classes[..kind.size_class.unwrap_or(0)]
                    .iter()
                    .map(|size_class| size_class.grid.buckets)
                    .sum(),
            }
        });
        gpu.write(&self.kinds, 0, &kinds.collect::<Vec<_>>());
    }

    pub fn read_contact_cache(&self, gpu: &Gpu) -> Pending<ContactCache> {
        let pairs = Pending::concat(self.blocks.iter().map(|block| block.pairs.read(gpu)));
        let primitives = Pending::concat(self.blocks.iter().map(|block| block.primitives.read(gpu)));
        let liquid = self.liquid.read_compressions(gpu);
        pairs.zip(primitives).zip(liquid).map(|((pairs, primitives), liquid)| ContactCache {
            pairs,
            primitives,
            liquid,
        })
    }

    pub fn write_contact_cache(&self, gpu: &Gpu, contacts: &Contacts, touches: &ContactCache) {
        let points = (0..).zip(&contacts.body_of).map(|(slot, &body)| layouts::Point {
            body,
            contacts: contacts_of(&touches.pairs, slot..slot + 1).len() as f32,
            bucket: ABSENT,
            ..Default::default()
        });
        gpu.write(&self.points, 0, &points.collect::<Vec<_>>());
        gpu.write(&self.search_flags, 0, &[0_u32; 2]);
        self.liquid.write_compressions(gpu, touches);
        for block in &self.blocks {
            block.pairs.write(gpu, &touches.pairs);
            block.primitives.write(gpu, &touches.primitives);
        }
    }

    pub fn read_points(&self, gpu: &Gpu, contacts: &Contacts) -> Pending<Vec<Point<f64>>> {
        let count = contacts.body_of.len();
        let points = gpu.read::<layouts::Point>(&self.points, 0, count);
        let spheres = gpu.read::<layouts::Sphere>(&self.spheres, 0, count);
        let sums = gpu.read(&self.sums, 0, if contacts.scales_mass { count } else { 0 });
        let added_mass = |&[.., units, parts]: &[i32; SUM_WORDS as usize]| {
            (f64::from(units) + f64::from(parts) / PARTS_A_UNIT) / UNITS_A_MARGIN
        };
        points.zip(spheres).zip(sums).zip(self.liquid.read_pressures(gpu)).map(
            move |(((points, spheres), sums), pressures)| {
                let each = points.into_iter().zip(spheres).enumerate().map(|(slot, (point, sphere))| Point {
                    added_mass: sums.get(slot).map_or(0.0, added_mass),
                    listed_at: (point.bucket != ABSENT).then(|| widen(point.listed_at)),
                    split: sphere.split.into(),
                    pressure: pressures.get(slot).copied().unwrap_or(Pressure::none()),
                });
                each.collect()
            },
        )
    }
}

#[cfg(test)]
impl ContactStorage {
    /// Each slot's list of pairs, and each slot's list of primitives.
    pub fn read_lists(&self, gpu: &Gpu, slots: usize) -> [Vec<Vec<u32>>; 2] {
        [0, 1].map(|which| {
            let mut all = vec![Vec::new(); slots];
            for lists in self.blocks.iter().map(|block| [&block.pairs, &block.primitives][which]) {
                let marks: Vec<u32> =
                    gpu.read(&lists.marks, 0, lists.slots.len() * lists.room as usize).wait().unwrap();
                for (nth, slot) in lists.slots.clone().enumerate() {
                    let own = marks.iter().skip(nth).step_by(lists.slots.len());
                    all[slot as usize] = own.take_while(|&&mark| mark != 0).map(|mark| !mark).collect();
                }
            }
            all
        })
    }
}
