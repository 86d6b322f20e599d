//! The lists of a run of slots, laid out as `shaders/shared/contact.wgsl` has them.

use std::ops::Range;

use wgpu::Buffer;

use crate::backend::gpu::layouts::{self, narrow, widen};
use crate::device::Gpu;
use crate::device::shader::{Resources, buffers};
use crate::error::Result;
use crate::kernel::contact::Memory;
use crate::model::Touch;
use crate::model::contact::touches_of;

/// Some of a tier's slots.
pub struct Block {
    pub tier: usize,
    pub pairs: Lists,
    pub facets: Lists,
}

pub struct Lists {
    pub slots: Range<u32>,
    pub room: u32,
    /// The memories of each entry.
    pub depth: u32,
    pub marks: Buffer,
    memories: Buffer,
}

impl Lists {
    pub fn new(gpu: &Gpu, slots: Range<u32>, room: u32, depth: u32) -> Result<Self> {
        let entries = slots.len() * room as usize;
        let memories = gpu.storage::<layouts::Memory>("contacts", entries * depth as usize)?;
        Ok(Self { slots, room, depth, marks: gpu.storage::<u32>("neighbours", entries)?, memories })
    }

    pub fn resources(&self) -> Resources<'_> {
        buffers([("marks", &self.marks), ("memories", &self.memories)])
    }

    fn entry(&self, slot: u32, nth: u32) -> usize {
        nth as usize * self.slots.len() + (slot - self.slots.start) as usize
    }

    /// Adds its own to the end.
    pub fn read(&self, gpu: &Gpu, touches: &mut Vec<Touch>) -> Result<()> {
        let room = self.room * self.depth.min(1);
        let marks: Vec<u32> = gpu.read(&self.marks, 0, self.slots.len() * room as usize)?;
        let memories: Vec<layouts::Memory> = gpu.read(&self.memories, 0, marks.len() * self.depth as usize)?;
        for slot in self.slots.clone() {
            let listed = (0..room).take_while(|&nth| marks[self.entry(slot, nth)] != 0).map(|nth| {
                let layouts::Memory { anchor, compression } = memories[self.entry(slot, nth * self.depth)];
                let layouts::Memory { anchor: [u, v, lent], compression: overlap } =
                    if self.depth > 1 { memories[self.entry(slot, 2 * nth + 1)] } else { Default::default() };
                let memory = Memory { anchor: widen(anchor), compression: compression.into() };
                Touch {
                    slot,
                    other: !marks[self.entry(slot, nth)],
                    memory,
                    spot: [u.into(), v.into()],
                    lent: lent.into(),
                    overlap: overlap.into(),
                }
            });
            touches.extend(listed.filter(|touch| touch.memory.touches()));
        }
        Ok(())
    }

    /// Takes its own from among these, as lists of nothing else.
    pub fn write(&self, gpu: &Gpu, touches: &[Touch]) {
        let lists = || touches_of(touches, self.slots.clone()).chunk_by(|a, b| a.slot == b.slot);
        let longest = lists().map(<[Touch]>::len).max().unwrap_or(0);
        let mut marks = vec![0; self.slots.len() * (longest + 1).min(self.room as usize)];
        let mut memories = vec![layouts::Memory::default(); self.slots.len() * longest * self.depth as usize];
        for (nth, &Touch { slot, other, memory, spot: [u, v], lent, overlap }) in
            lists().flat_map(|list| (0..).zip(list))
        {
            marks[self.entry(slot, nth)] = !other;
            memories[self.entry(slot, nth * self.depth)] =
                layouts::Memory { anchor: narrow(memory.anchor), compression: memory.compression as f32 };
            if self.depth > 1 {
                memories[self.entry(slot, 2 * nth + 1)] =
                    layouts::Memory { anchor: [u, v, lent].map(|each| each as f32), compression: overlap as f32 };
            }
        }
        gpu.write(&self.marks, 0, &marks);
        gpu.write(&self.memories, 0, &memories);
    }
}
