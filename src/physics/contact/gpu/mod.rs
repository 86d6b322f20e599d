//! Contact on the GPU: the buffers that its passes read and write.

pub mod layouts;
pub mod pairs;
mod passes;
pub mod primitives;
pub mod programs;

use std::iter::repeat_n;

use wgpu::Buffer;

use self::pairs::PairLists;
use self::primitives::PrimitiveLists;
use super::cache::{ContactCache, contacts_of};
use super::{Contacts, SizeClass};
use crate::compute::device::shader::{Resources, buffers};
use crate::compute::device::{Gpu, Pending};
use crate::error::Result;
use crate::physics::liquid::gpu::LiquidStorage;
use crate::physics::liquid::kernel::Pressure;
use crate::solver::Point;
use crate::solver::gpu::layouts::{Ring, widen};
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
    tallies: Buffer,
    starts: Buffer,
    sorted: Buffer,
    fresh: Buffer,
    sums: Buffer,
    liquid: LiquidStorage,
    /// The neighbour lists, each in slot order.
    pub pairs: Vec<PairLists>,
    pub primitives: Vec<PrimitiveLists>,
    /// The number of buckets in all size classes, plus one, rounded up to a multiple of [`SCAN_BLOCK`].
    buckets: u32,
}

/// Each class has one more than its grid, for the particles that take no part.
fn buckets_in(size_classes: &[SizeClass]) -> u32 {
    size_classes.iter().map(|size_class| size_class.grid.buckets + 1).sum()
}

impl ContactStorage {
    pub fn new(gpu: &Gpu, contacts: &Contacts) -> Result<Self> {
        let mut pairs = Vec::new();
        let mut primitives = Vec::new();
        let mut first_place = 0;
        for (number, size_class) in contacts.size_classes.iter().enumerate() {
            pairs.extend(PairLists::all(gpu, number, size_class, first_place)?);
            primitives.extend(PrimitiveLists::all(gpu, number, size_class)?);
            first_place += size_class.count();
        }
        pairs.sort_by_key(|lists| lists.slots.start);
        primitives.sort_by_key(|lists| lists.slots.start);
        let fresh = primitives.iter().map(|lists| lists.slots.len() * (lists.room as usize + 1)).max().unwrap_or(0);

        let count = contacts.body_of.len();
        let buckets = (buckets_in(&contacts.size_classes) + 1).next_multiple_of(SCAN_BLOCK);
        // The excluded neighbours follow the buckets' starts and the flag for spills.
        let excluded = &contacts.excluded;
        let scanned = buckets as usize + 1;
        let first_excluded = (scanned + excluded.starts.len()) as u32;
        let lists = excluded.starts.iter().map(|start| first_excluded + start).chain(excluded.items.iter().copied());
        let starts = Vec::from_iter(repeat_n(0, scanned).chain(lists));
        Ok(Self {
            liquid: LiquidStorage::new(gpu, contacts)?,
            kinds: gpu.storage::<layouts::Kind>("bodies", contacts.kinds.len())?,
            points: gpu.storage::<layouts::Point>("particles that touch", count)?,
            spheres: gpu.storage::<layouts::Sphere>("particles that touch", count)?,
            tallies: gpu.storage::<u32>("buckets", (buckets + buckets / SCAN_BLOCK + 1) as usize)?,
            starts: gpu.storage_with("buckets", &starts)?,
            sorted: gpu.storage::<layouts::Placed>("particles that touch", count)?,
            fresh: gpu.storage::<u32>("neighbours", fresh)?,
            sums: gpu.storage::<[i32; SUM_WORDS as usize]>(
                "contacts with triangles",
                if contacts.has_primitives() { count } else { 0 },
            )?,
            pairs,
            primitives,
            buckets,
        })
    }

    pub fn resources(&self) -> Resources<'_> {
        let mut all = buffers([
            ("kinds", &self.kinds),
            ("points", &self.points),
            ("spheres", &self.spheres),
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
                first_bucket: buckets_in(&contacts.size_classes[..kind.size_class.unwrap_or(0)]),
            }
        });
        gpu.write(&self.kinds, 0, &kinds.collect::<Vec<_>>());
    }

    pub fn read_contact_cache(&self, gpu: &Gpu) -> Pending<ContactCache> {
        let pairs = Pending::concat(self.pairs.iter().map(|lists| lists.read(gpu)));
        let primitives = Pending::concat(self.primitives.iter().map(|lists| lists.read(gpu)));
        let liquid = self.liquid.read_compressions(gpu);
        pairs.zip(primitives).zip(liquid).map(|((pairs, primitives), liquid)| ContactCache {
            pairs,
            primitives,
            liquid,
        })
    }

    pub fn write_contact_cache(&self, gpu: &Gpu, contacts: &Contacts, touches: &ContactCache) {
        // Until the first sort, each particle's place is its slot.
        let each = || (0..).zip(contacts.body_of.iter().copied());
        let points = each().map(|(slot, body)| {
            let place = if contacts.kind(slot).size_class.is_some() { slot } else { ABSENT };
            layouts::Point { body, bucket: ABSENT, place, ..Default::default() }
        });
        let sorted = each().map(|(slot, body)| {
            let contacts = contacts_of(&touches.pairs, slot..slot + 1).len() as f32;
            layouts::Placed { slot, body, contacts, ..Default::default() }
        });
        gpu.write(&self.points, 0, &Vec::from_iter(points));
        gpu.write(&self.sorted, 0, &Vec::from_iter(sorted));
        self.liquid.write_compressions(gpu, touches);
        self.pairs.iter().for_each(|lists| lists.write(gpu, &touches.pairs));
        self.primitives.iter().for_each(|lists| lists.write(gpu, &touches.primitives));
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
                let each = points.into_iter().enumerate().map(|(slot, point)| Point {
                    added_mass: sums.get(slot).map_or(0.0, added_mass),
                    listed_at: (point.bucket != ABSENT).then(|| widen(point.listed_at)),
                    split: spheres.get(point.place as usize).map_or(1.0, |sphere| sphere.split.into()),
                    pressure: pressures.get(point.place as usize).copied().unwrap_or(Pressure::none()),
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
        let sorted: Vec<layouts::Placed> = gpu.read(&self.sorted, 0, slots).wait().unwrap();
        let slot_at = |place: u32| sorted[place as usize].slot;
        let [mut pairs, mut primitives] = [(); 2].map(|()| vec![Vec::new(); slots]);
        for (place, others) in self.pairs.iter().flat_map(|lists| lists.read_places(gpu)) {
            pairs[slot_at(place) as usize] = others.into_iter().map(slot_at).collect();
        }
        for lists in &self.primitives {
            let marks: Vec<u32> = gpu.read(&lists.marks, 0, lists.slots.len() * lists.room as usize).wait().unwrap();
            for (nth, slot) in lists.slots.clone().enumerate() {
                let own = marks.iter().skip(nth).step_by(lists.slots.len());
                primitives[slot as usize] = own.take_while(|&&mark| mark != 0).map(|mark| !mark).collect();
            }
        }
        [pairs, primitives]
    }
}
