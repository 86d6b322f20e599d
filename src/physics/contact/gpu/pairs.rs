//! The lists of pairs on the device, laid out as `shaders/contact/pairs.wgsl` describes.

use std::ops::Range;

use super::{ABSENT, layouts};
use crate::compute::device::long_array::{Declaration, LongArray};
use crate::compute::device::shader::Resources;
use crate::compute::device::{Gpu, Pending};
use crate::error::Result;
use crate::physics::contact::SizeClass;
use crate::physics::contact::cache::{CachedContact, contacts_of};
use crate::physics::contact::kernel::Memory;
use crate::solver::gpu::layouts::{narrow, widen};
use crate::solver::gpu::programs::PARTICLE_GROUP;
use crate::solver::plan::pieces;

const NEIGHBOURS: Declaration = Declaration { name: "neighbours", element: "u32", first_binding: 100 };
const PARTNERS: Declaration = Declaration { name: "partners", element: "u32", first_binding: 200 };
const MEMORIES: Declaration = Declaration { name: "pair_memories", element: "Memory", first_binding: 300 };
/// The most storage buffers that a pass over pairs binds besides these three.
const OTHER_BINDINGS: usize = 7;
/// The slots whose memories are uploaded at a time.
const UPLOAD_BATCH: u64 = 1 << 14;

/// The lists of a run of one size class's slots. One dispatch can bind them all.
pub struct PairLists {
    pub size_class: usize,
    pub slots: Range<u32>,
    /// Where the particles start in the order by cell, if they are all of their class. Otherwise [`ABSENT`], and
    /// invocations take them in slot order.
    pub first_place: u32,
    pub room: u32,
    /// Whether there are grains, whose contacts have memories.
    pub remembers: bool,
    neighbours: LongArray<u32>,
    partners: LongArray<u32>,
    memories: LongArray<layouts::Memory>,
}

/// The declarations of lists with two buffers to each array.
#[cfg(test)]
pub fn sample_wgsl() -> String {
    [NEIGHBOURS, PARTNERS, MEMORIES].map(|each| each.wgsl(2, 1 << 20)).concat()
}

impl PairLists {
    /// The lists of size class `number`, whose particles start at `first_place`, in as few blocks as the device allows.
    pub fn all(gpu: &Gpu, number: usize, size_class: &SizeClass, first_place: u32) -> Result<Vec<Self>> {
        let SizeClass { most_pairs: room, has_grains: remembers, .. } = *size_class;
        let column = room as usize + 2;
        let entry = if remembers { gpu.most_in_a_binding::<layouts::Memory>() } else { gpu.most_in_a_binding::<u32>() };
        let parts = ((gpu.most_bindings() - OTHER_BINDINGS) / 3).max(1);
        let in_a_dispatch = gpu.device.limits().max_compute_workgroups_per_dimension * PARTICLE_GROUP;
        let most_slots = ((parts * entry).min(u32::MAX as usize) / column).min(in_a_dispatch as usize);

        let block = |slots: Range<u32>| {
            let remembered = if remembers { slots.len() * room as usize } else { 0 };
            Ok(Self {
                size_class: number,
                first_place: if slots.len() as u32 == size_class.count() { first_place } else { ABSENT },
                room,
                remembers,
                neighbours: LongArray::new(gpu, "neighbours", NEIGHBOURS, slots.len() * column)?,
                partners: LongArray::new(gpu, "neighbours", PARTNERS, remembered)?,
                memories: LongArray::new(gpu, "contacts", MEMORIES, remembered)?,
                slots,
            })
        };
        size_class.blocks(most_slots as u64).filter(|_| room > 0).map(block).collect()
    }

    pub fn wgsl(&self) -> String {
        [self.neighbours.wgsl(), self.partners.wgsl(), self.memories.wgsl()].concat()
    }

    pub fn resources(&self) -> Resources<'_> {
        [self.neighbours.resources(), self.partners.resources(), self.memories.resources()].concat()
    }

    pub fn read(&self, gpu: &Gpu) -> Pending<Vec<CachedContact>> {
        let slots = self.slots.clone();
        let room = self.room as usize;
        let entries = 0..if self.remembers { slots.len() * room } else { 0 };
        self.partners.read(gpu, entries.clone()).zip(self.memories.read(gpu, entries)).map(move |(marks, memories)| {
            let lists = slots.zip(marks.chunks(room).zip(memories.chunks(room)));
            let all = lists.flat_map(|(slot, (marks, memories))| {
                marks.iter().zip(memories).take_while(|(mark, _)| **mark != 0).map(move |(mark, memory)| {
                    CachedContact {
                        memory: Memory { anchor: widen(memory.anchor), compression: memory.compression.into() },
                        ..CachedContact::apart(slot, !mark)
                    }
                })
            });
            all.filter(|touch| touch.memory.touches()).collect()
        })
    }

    /// Replaces the memories with those of `touches` that belong to these slots. A search must follow.
    pub fn write(&self, gpu: &Gpu, touches: &[CachedContact]) {
        self.partners.clear(gpu);
        let room = self.room as usize;
        for batch in pieces(self.slots.len() as u32, UPLOAD_BATCH).filter(|_| self.remembers) {
            let slots = self.slots.start + batch.start..self.slots.start + batch.end;
            let own = contacts_of(touches, slots.clone());
            if own.is_empty() {
                continue;
            }
            let mut marks = vec![0; batch.len() * room];
            let mut memories = vec![layouts::Memory::default(); marks.len()];
            for (nth, touch) in own.chunk_by(|a, b| a.slot == b.slot).flat_map(|list| (0..room).zip(list)) {
                let entry = (touch.slot - slots.start) as usize * room + nth;
                let Memory { anchor, compression } = touch.memory;
                marks[entry] = !touch.other;
                memories[entry] = layouts::Memory { anchor: narrow(anchor), compression: compression as f32 };
            }
            self.partners.write(gpu, batch.start as usize * room, &marks);
            self.memories.write(gpu, batch.start as usize * room, &memories);
        }
    }
}

#[cfg(test)]
impl PairLists {
    /// The place of each particle, and those of its neighbours.
    pub fn read_places(&self, gpu: &Gpu) -> Vec<(u32, Vec<u32>)> {
        let count = self.slots.len();
        let words = self.neighbours.read(gpu, 0..count * (self.room as usize + 2)).wait().unwrap();
        let list = |column: usize| words[count + column..].iter().step_by(count).take_while(|&&entry| entry != ABSENT);
        (0..count).map(|column| (words[column], list(column).map(|entry| entry / 2).collect())).collect()
    }
}
