//! Builds the GPU dispatches for each contact pass.

use std::iter::once;

use super::pairs::PairLists;
use super::primitives::PrimitiveLists;
use super::{ContactStorage, SCAN_BLOCK, layouts, programs};
use crate::compute::device::Dispatch;
use crate::compute::device::shader::{Resources, buffers};
use crate::physics::contact::{Contacts, Horizon, Kind, SizeClass};
use crate::solver::gpu::dispatch::Dispatcher;
use crate::solver::gpu::programs::{PARTICLE_GROUP, Program};
use crate::solver::plan::Substep;

/// About how many cells one invocation should search round a primitive. Larger primitives get several invocations.
const CELLS_A_HELPER: f64 = 64.0;
const MOST_INVOCATIONS: u32 = u16::MAX as u32 * PARTICLE_GROUP;

/// The storage buffers that `integrate_and_watch` binds.
const BINDINGS_TO_WATCH_EARLY: usize = 9;

impl<'a> Dispatcher<'a> {
    /// Whether nothing changes the displacements between integration and the search, so that one dispatch can begin both.
    pub fn watches_as_it_integrates(&self) -> bool {
        let coupled = &self.model.coupled;
        self.model.contacts.is_some()
            && coupled.schedule.constraint_count() == 0
            && coupled.tethers.is_empty()
            && !coupled.has_pair_forces()
            && self.model.only_constraints_correct()
            && self.gpu.most_bindings() >= BINDINGS_TO_WATCH_EARLY
    }

    pub fn integrate_and_watch(&mut self, substep: Substep) -> Vec<Dispatch> {
        vec![self.sort("integrate_and_watch", Vec::new(), in_substep(substep), self.model.coupled.body_slots)]
    }

    pub fn search(&mut self, always: bool) -> Vec<Dispatch> {
        let (contacts, storage) = self.contact();
        let slots = self.model.coupled.body_slots;
        let job = layouts::Block { always: always.into(), ..Default::default() };
        let blocks = storage.buckets / SCAN_BLOCK;
        let mut if_stale = vec![
            self.sort("scan_buckets", Vec::new(), job, blocks * PARTICLE_GROUP),
            self.sort("place", Vec::new(), job, slots.max(blocks + 1)),
        ];
        for lists in &storage.pairs {
            let job = layouts::Block { reach: contacts.size_classes[lists.size_class].reach as f32, ..job };
            if_stale.push(self.on_pairs(&programs::LIST_PAIRS, lists, job));
        }
        for lists in &storage.primitives {
            if_stale.extend(self.over_queries(programs::FIND_PRIMITIVES, once(lists), |_| true));
            if_stale.extend(self.over_lists(programs::ADOPT, Substep::default(), once(lists)));
        }

        let arguments = Vec::from_iter(if_stale.iter().map(|dispatch| [0, 1, 1, dispatch.workgroups]));
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT;
        let workgroups = self.gpu.buffer_with("workgroups", &arguments, usage);
        let mut all = Vec::new();
        if !self.watches_as_it_integrates() {
            all.push(self.sort("watch", Vec::new(), job, slots));
        }
        all.push(self.sort("tally", buffers([("workgroups", &workgroups)]), job, slots.max(arguments.len() as u32)));
        all.extend(if_stale.into_iter().enumerate().map(|(nth, dispatch)| dispatch.indirect(&workgroups, 4 * nth)));
        all
    }

    fn sort(&mut self, entry_point: &'static str, own: Resources, job: layouts::Block, invocations: u32) -> Dispatch {
        let Horizon { centre, radius } = self.contact().0.horizon;
        let job = layouts::Block { horizon: centre.wide().extend(radius * radius).as_vec4().into(), ..job };
        self.contact_dispatch(programs::sort(entry_point, self.gpu.has_subgroups()), own, job, invocations)
    }

    pub fn solve_pairs(&mut self, substep: Substep) -> Vec<Dispatch> {
        let with_grains = self.contact().1.pairs.iter().filter(|lists| lists.remembers);
        let mut all = self.flow(substep);
        all.extend(self.over_pairs(programs::SOLVE_PAIRS, substep, with_grains));
        all
    }

    /// Applies and clears the fixed-point sums of each slot that has a load.
    pub fn apply_sums(&mut self, substep: Substep) -> Dispatch {
        self.contact_dispatch(
            programs::APPLY_CORRECTIONS,
            Vec::new(),
            in_substep(substep),
            self.model.coupled.body_slots,
        )
    }

    pub fn scale_masses(&mut self) -> Vec<Dispatch> {
        self.over_primitives(programs::SCALE_MASSES, programs::APPLY_ADDED_MASS)
    }

    pub fn restore_masses(&mut self) -> Vec<Dispatch> {
        self.over_primitives(programs::RESTORE_MASSES, programs::APPLY_CORRECTIONS)
    }

    pub fn solve_primitives(&mut self, substep: Substep) -> Vec<Dispatch> {
        let blocks = &self.contact().1.primitives;
        let mut all = Vec::new();
        for (listed, spilled) in [
            (programs::SUM_OVERLAPS, programs::SUM_SPILLED_OVERLAPS),
            (programs::SOLVE_PENETRATION, programs::SOLVE_SPILLED),
        ] {
            all.extend(self.over_lists(listed, substep, blocks.iter()));
            all.extend(self.over_queries(spilled, blocks.iter(), |_| true));
        }
        all.push(self.apply_sums(substep));
        all
    }

    /// Runs `first` over every list of primitives, and then `last` over every slot.
    fn over_primitives(&mut self, first: Program, last: Program) -> Vec<Dispatch> {
        let lists = self.contact().1.primitives.iter();
        let mut all = self.over_lists(first, Substep::default(), lists);
        all.push(self.contact_dispatch(last, Vec::new(), layouts::Block::default(), self.model.coupled.body_slots));
        all
    }

    /// Runs a program that searches the cells round each primitive that a block meets, of the bodies that are `wanted`.
    pub fn over_queries(
        &mut self,
        program: Program,
        blocks: impl Iterator<Item = &'a PrimitiveLists>,
        wanted: fn(&Kind) -> bool,
    ) -> Vec<Dispatch> {
        let contacts = self.contact().0;
        let mut all = Vec::new();
        for block in blocks {
            for job in queries(contacts, &contacts.size_classes[block.size_class], wanted) {
                all.push(self.on_primitives(&program, block, job, job.primitives * job.helpers));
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
        all: impl Iterator<Item = &'a PrimitiveLists>,
    ) -> Vec<Dispatch> {
        all.map(|lists| self.on_primitives(&program, lists, in_substep(substep), lists.slots.len() as u32)).collect()
    }

    pub fn over_pairs(
        &mut self,
        program: Program,
        substep: Substep,
        all: impl Iterator<Item = &'a PairLists>,
    ) -> Vec<Dispatch> {
        all.map(|lists| self.on_pairs(&program, lists, in_substep(substep))).collect()
    }

    fn on_pairs(&mut self, program: &Program, lists: &PairLists, job: layouts::Block) -> Dispatch {
        let PairLists { ref slots, room, first_place, remembers, .. } = *lists;
        let count = slots.len() as u32;
        let job = layouts::Block { first: slots.start, count, room, first_place, remembers: remembers.into(), ..job };
        self.contact_dispatch(program.with(&lists.wgsl()), lists.resources(), job, count)
    }

    fn on_primitives(
        &mut self,
        program: &Program,
        lists: &PrimitiveLists,
        job: layouts::Block,
        count: u32,
    ) -> Dispatch {
        let job = layouts::Block { first: lists.slots.start, count: lists.slots.len() as u32, room: lists.room, ..job };
        self.contact_dispatch(program.clone(), lists.resources(), job, count)
    }

    fn contact_dispatch(
        &mut self,
        program: Program,
        own: Resources,
        job: layouts::Block,
        invocations: u32,
    ) -> Dispatch {
        let (contacts, storage) = self.contact();
        let constants =
            vec![("HAS_CONTACT_FRICTION", contacts.has_friction.into()), ("HAS_LIQUID", contacts.has_liquid().into())];
        let job = layouts::Block { margin: contacts.margin as f32, buckets: storage.buckets, ..job };
        let resources = [storage.resources(), own].concat();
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
