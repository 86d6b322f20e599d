//! Builds the GPU dispatches for each contact pass.

use std::iter::once;

use super::lists::{Block, Lists};
use super::{ContactStorage, SCAN_BLOCK, layouts, programs};
use crate::compute::device::shader::Dispatch;
use crate::physics::contact::{Contacts, Kind, SizeClass};
use crate::solver::gpu::dispatch::Dispatcher;
use crate::solver::gpu::programs::{PARTICLE_GROUP, Program};
use crate::solver::plan::Substep;

/// About how many cells one invocation should search round a primitive. Larger primitives get several invocations.
const CELLS_A_HELPER: f64 = 64.0;
const MOST_INVOCATIONS: u32 = u16::MAX as u32 * PARTICLE_GROUP;

impl<'a> Dispatcher<'a> {
    pub fn search(&mut self, always: bool) -> Vec<Dispatch> {
        let ((contacts, storage), slots) = (self.contact(), self.model.coupled.body_slots);
        let horizon = contacts.horizon.centre.wide().extend(contacts.horizon.radius.powi(2)).as_vec4().into();
        let job = layouts::Block { horizon, always: always.into(), ..Default::default() };
        let scanners = storage.buckets / SCAN_BLOCK * PARTICLE_GROUP;
        let sort = [
            (programs::WATCH, slots),
            (programs::TALLY, slots),
            (programs::SCAN_BUCKETS, scanners),
            (programs::SCAN_BLOCKS, 1),
            (programs::PLACE, slots),
        ];
        let mut all: Vec<_> =
            sort.into_iter().map(|(program, count)| self.contact_dispatch(program, None, job, count)).collect();
        for block @ Block { size_class, pairs, primitives } in &storage.blocks {
            let size_class = &contacts.size_classes[*size_class];
            let count = pairs.slots.len() as u32;
            if pairs.room > 0 {
                all.push(self.contact_dispatch(
                    programs::FIND_PAIRS,
                    Some(pairs),
                    layouts::Block { reach: size_class.reach as f32, ..job },
                    count,
                ));
                all.push(self.contact_dispatch(programs::ADOPT, Some(pairs), job, count));
            }
            all.extend(self.over_queries(programs::FIND_PRIMITIVES, once(block), |_| true));
            all.extend(
                (primitives.room > 0).then(|| self.contact_dispatch(programs::ADOPT, Some(primitives), job, count)),
            );
        }
        all.push(self.contact_dispatch(programs::END_SEARCH, None, job, slots));
        all
    }

    pub fn solve_pairs(&mut self, substep: Substep) -> Vec<Dispatch> {
        let with_grains = self.contact().1.blocks.iter().map(|block| &block.pairs).filter(|lists| lists.depth > 0);
        let mut all = self.flow(substep);
        all.extend(self.over_lists(programs::SOLVE_PAIRS, substep, with_grains));
        all
    }

    /// Applies and clears the fixed-point sums of each slot that has a load.
    pub fn apply_sums(&mut self, substep: Substep) -> Dispatch {
        self.contact_dispatch(programs::APPLY_CORRECTIONS, None, in_substep(substep), self.model.coupled.body_slots)
    }

    pub fn scale_masses(&mut self) -> Vec<Dispatch> {
        self.over_primitives(programs::SCALE_MASSES, programs::APPLY_ADDED_MASS)
    }

    pub fn restore_masses(&mut self) -> Vec<Dispatch> {
        self.over_primitives(programs::RESTORE_MASSES, programs::APPLY_CORRECTIONS)
    }

    pub fn solve_primitives(&mut self, substep: Substep) -> Vec<Dispatch> {
        let blocks = &self.contact().1.blocks;
        let mut all = Vec::new();
        for (listed, spilled) in [
            (programs::SUM_OVERLAPS, programs::SUM_SPILLED_OVERLAPS),
            (programs::SOLVE_PENETRATION, programs::SOLVE_SPILLED),
        ] {
            all.extend(self.over_lists(listed, substep, blocks.iter().map(|block| &block.primitives)));
            all.extend(self.over_queries(spilled, blocks.iter(), |_| true));
        }
        all.push(self.apply_sums(substep));
        all
    }

    /// Runs `first` over every list of primitives, and then `last` over every slot.
    fn over_primitives(&mut self, first: Program, last: Program) -> Vec<Dispatch> {
        let lists = self.contact().1.blocks.iter().map(|block| &block.primitives);
        let mut all = self.over_lists(first, Substep::default(), lists);
        all.push(self.contact_dispatch(last, None, layouts::Block::default(), self.model.coupled.body_slots));
        all
    }

    /// Runs a program that searches the cells round each primitive that a block meets, of the bodies that are `wanted`.
    pub fn over_queries(
        &mut self,
        program: Program,
        blocks: impl Iterator<Item = &'a Block>,
        wanted: fn(&Kind) -> bool,
    ) -> Vec<Dispatch> {
        let contacts = self.contact().0;
        let mut all = Vec::new();
        for block in blocks {
            for job in queries(contacts, &contacts.size_classes[block.size_class], wanted) {
                all.push(self.contact_dispatch(program, Some(&block.primitives), job, job.primitives * job.helpers));
            }
        }
        all
    }

    pub fn contact(&self) -> (&'a Contacts, &'a ContactStorage) {
        self.model
            .contacts
            .as_ref()
            .zip(self.storage.contact.as_ref())
            .expect("no plan has contact where the model has none")
    }

    pub fn over_lists(
        &mut self,
        program: Program,
        substep: Substep,
        all: impl Iterator<Item = &'a Lists>,
    ) -> Vec<Dispatch> {
        let each =
            |lists: &Lists| self.contact_dispatch(program, Some(lists), in_substep(substep), lists.slots.len() as u32);
        all.filter(|lists| lists.room > 0).map(each).collect()
    }

    fn contact_dispatch(
        &mut self,
        program: Program,
        lists: Option<&Lists>,
        mut job: layouts::Block,
        invocations: u32,
    ) -> Dispatch {
        let (contacts, storage) = self.contact();
        let mut resources = storage.resources();
        if let Some(lists @ Lists { slots, room, depth, .. }) = lists {
            job = layouts::Block { first: slots.start, count: slots.len() as u32, room: *room, depth: *depth, ..job };
            resources.extend(lists.resources());
        }
        let constants = if program.own_source == programs::SEARCH {
            Vec::new()
        } else {
            vec![("HAS_CONTACT_FRICTION", contacts.has_friction.into()), ("HAS_LIQUID", contacts.has_liquid().into())]
        };
        job.margin = contacts.margin as f32;
        job.buckets = storage.buckets;
        self.on_coupled(program, constants, resources, job, invocations.div_ceil(PARTICLE_GROUP)).remove(0)
    }
}

/// The jobs that cover the primitives that a size class meets. Like bodies share one, or a scene of many scraps of
/// cloth would take a dispatch for each.
fn queries(contacts: &Contacts, size_class: &SizeClass, wanted: fn(&Kind) -> bool) -> Vec<layouts::Block> {
    let mut jobs: Vec<layouts::Block> = Vec::new();
    let kinds = contacts.kinds.iter().enumerate();
    for (body, kind) in kinds.filter(|&(body, kind)| wanted(kind) && contacts.class_meets(size_class, body)) {
        let reach = contacts.primitive_range(size_class, body);
        let cells = ((kind.edge + 2.0 * reach) * f64::from(size_class.grid.per_cell) + 1.0)
            .powi(3)
            .min(size_class.grid.buckets.into());
        let primitives = kind.primitives.len() as u32;
        let job = layouts::Block {
            reach: reach as f32,
            first_primitive: kind.primitives.start,
            primitives,
            helpers: ((cells / CELLS_A_HELPER) as u32).min(MOST_INVOCATIONS / primitives).max(1),
            ..Default::default()
        };
        match jobs.last_mut() {
            Some(last)
                if (last.reach, last.helpers) == (job.reach, job.helpers)
                    && last.first_primitive + last.primitives == job.first_primitive
                    && last.primitives + primitives <= MOST_INVOCATIONS / job.helpers =>
            {
                last.primitives += primitives
            }
            _ => jobs.push(job),
        }
    }
    jobs
}

fn in_substep(substep: Substep) -> layouts::Block {
    layouts::Block { substep: substep.number, is_first_substep: substep.is_first_substep.into(), ..Default::default() }
}
