//! The lists of primitives on the device, laid out as `shaders/contact/lists.wgsl` describes.

use std::ops::Range;

use wgpu::Buffer;

use super::layouts;
use crate::compute::device::shader::{Resources, buffers};
use crate::compute::device::{Gpu, Pending};
use crate::error::Result;
use crate::physics::contact::SizeClass;
use crate::physics::contact::cache::{CachedContact, contacts_of};
use crate::physics::contact::kernel::Memory;
use crate::solver::gpu::layouts::{narrow, widen};

/// The lists of a run of one size class's slots. The run is short enough for each buffer to fit one binding.
pub struct PrimitiveLists {
    pub size_class: usize,
    pub slots: Range<u32>,
    /// The entries in each list.
    pub room: u32,
    pub marks: Buffer,
    /// Two for each entry.
    memories: Buffer,
}

impl PrimitiveLists {
    /// The lists of size class `number`, in as few blocks as the device allows.
    pub fn all(gpu: &Gpu, number: usize, size_class: &SizeClass) -> Result<Vec<Self>> {
        let room = size_class.most_primitives;
        let most_slots = gpu.most_in_a_binding::<layouts::Memory>() as u64 / u64::from(2 * room + 1);
        let block = |slots: Range<u32>| {
            let entries = slots.len() * room as usize;
            let marks = gpu.storage::<u32>("neighbours", entries)?;
            let memories = gpu.storage::<layouts::Memory>("contacts", 2 * entries)?;
            Ok(Self { size_class: number, slots, room, marks, memories })
        };
        size_class.blocks(most_slots).filter(|_| room > 0).map(block).collect()
    }

    pub fn resources(&self) -> Resources<'_> {
        buffers([("marks", &self.marks), ("memories", &self.memories)])
    }

    pub fn read(&self, gpu: &Gpu) -> Pending<Vec<CachedContact>> {
        let slots = self.slots.clone();
        let room = self.room;
        let marks = gpu.read::<u32>(&self.marks, 0, slots.len() * room as usize);
        let memories = gpu.read::<layouts::Memory>(&self.memories, 0, 2 * slots.len() * room as usize);
        marks.zip(memories).map(move |(marks, memories)| {
            let mut touches = Vec::new();
            for slot in slots.clone() {
                let listed = (0..room).take_while(|&nth| marks[entry(&slots, slot, nth)] != 0).map(|nth| {
                    let layouts::Memory { anchor, compression } = memories[entry(&slots, slot, 2 * nth)];
                    let layouts::Memory { anchor: [u, v, mass_share], compression: overlap } =
                        memories[entry(&slots, slot, 2 * nth + 1)];
                    let memory = Memory { anchor: widen(anchor), compression: compression.into() };
                    CachedContact {
                        slot,
                        other: !marks[entry(&slots, slot, nth)],
                        memory,
                        spot: [u.into(), v.into()],
                        mass_share: mass_share.into(),
                        overlap: overlap.into(),
                    }
                });
                touches.extend(listed.filter(|touch| touch.memory.touches()));
            }
            touches
        })
    }

    /// Replaces the lists with those of `touches` that belong to these slots.
    pub fn write(&self, gpu: &Gpu, touches: &[CachedContact]) {
        let lists = || contacts_of(touches, self.slots.clone()).chunk_by(|a, b| a.slot == b.slot);
        let longest = lists().map(<[CachedContact]>::len).max().unwrap_or(0);
        let mut marks = vec![0; self.slots.len() * (longest + 1).min(self.room as usize)];
        let mut memories = vec![layouts::Memory::default(); 2 * self.slots.len() * longest];
        for (nth, &CachedContact { slot, other, memory, spot: [u, v], mass_share, overlap }) in
            lists().flat_map(|list| (0..).zip(list))
        {
            marks[entry(&self.slots, slot, nth)] = !other;
            memories[entry(&self.slots, slot, 2 * nth)] =
                layouts::Memory { anchor: narrow(memory.anchor), compression: memory.compression as f32 };
            memories[entry(&self.slots, slot, 2 * nth + 1)] =
                layouts::Memory { anchor: [u, v, mass_share].map(|each| each as f32), compression: overlap as f32 };
        }
        gpu.write(&self.marks, 0, &marks);
        gpu.write(&self.memories, 0, &memories);
    }
}

/// Where the `nth` entry of a slot's list is. The lists of `slots` are interleaved.
fn entry(slots: &Range<u32>, slot: u32, nth: u32) -> usize {
    nth as usize * slots.len() + (slot - slots.start) as usize
}
