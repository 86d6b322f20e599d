//! The dispatches of contact.

use super::lists::{Block, Lists};
use super::{ContactStorage, SCAN_BLOCK};
use crate::backend::gpu::layouts;
use crate::backend::gpu::passes::Builder;
use crate::backend::gpu::programs::{self, PARTICLE_GROUP, Program};
use crate::device::shader::Dispatch;
use crate::model::Contacts;
use crate::plan::Substep;

/// The cells that one invocation should search round a facet.
const CELLS_A_HELPER: f64 = 64.0;
const MOST_INVOCATIONS: u32 = u16::MAX as u32 * PARTICLE_GROUP;

impl<'a> Builder<'a> {
    pub(in crate::backend::gpu) fn search(&mut self, always: bool) -> Vec<Dispatch> {
        let ((contacts, storage), slots) = (self.contact(), self.model.pool.body_slots);
        let horizon = contacts.horizon.centre.wide().extend(contacts.horizon.radius.powi(2)).as_vec4().into();
        let (buckets, bodies) = (storage.buckets, contacts.kinds.len() as u32);
        let job = layouts::Block { horizon, always: always.into(), buckets, bodies, ..Default::default() };
        let scanners = storage.buckets / SCAN_BLOCK * PARTICLE_GROUP;
        let sort = [
            (programs::WATCH, slots),
            (programs::TALLY, slots),
            (programs::SCAN_BUCKETS, scanners),
            (programs::SCAN_BLOCKS, 1),
            (programs::PLACE, slots),
        ];
        let mut all: Vec<_> = sort.into_iter().map(|(program, count)| self.touch(program, None, job, count)).collect();
        for Block { tier, pairs, facets } in &storage.blocks {
            let (tier, count) = (&contacts.tiers[*tier], pairs.slots.len() as u32);
            if pairs.room > 0 {
                all.push(self.touch(
                    programs::FIND_PAIRS,
                    Some(pairs),
                    layouts::Block { reach: tier.reach as f32, ..job },
                    count,
                ));
                all.push(self.touch(programs::ADOPT, Some(pairs), job, count));
            }
            let is_met = |body: usize| tier.bodies.iter().any(|&own| contacts.meets(own, body));
            for (_, kind) in contacts.kinds.iter().enumerate().filter(|&(body, _)| is_met(body)) {
                let (reach, met) =
                    (kind.matter.radius + tier.largest_radius + contacts.margin, kind.facets.len() as u32);
                let cells = ((kind.edge + 2.0 * reach) * f64::from(tier.grid.per_cell) + 1.0)
                    .powi(3)
                    .min(tier.grid.buckets.into());
                let helpers = ((cells / CELLS_A_HELPER) as u32).min(MOST_INVOCATIONS / met).max(1);
                let job =
                    layouts::Block { reach: reach as f32, first_facet: kind.facets.start, facets: met, helpers, ..job };
                all.push(self.touch(programs::FIND_FACETS, Some(facets), job, met * helpers));
            }
            all.extend((facets.room > 0).then(|| self.touch(programs::ADOPT, Some(facets), job, count)));
        }
        all.push(self.touch(programs::END_SEARCH, None, job, 1));
        all
    }

    pub(in crate::backend::gpu) fn find_pressures(&mut self, substep: Substep) -> Vec<Dispatch> {
        let (contacts, storage) = self.contact();
        let wet = storage.blocks.iter().filter(|block| contacts.tiers[block.tier].has_liquid);
        self.over_lists(programs::FIND_PRESSURES, substep, wet.map(|block| &block.pairs))
    }

    pub(in crate::backend::gpu) fn meet_pairs(&mut self, substep: Substep) -> Vec<Dispatch> {
        self.over_lists(programs::MEET_PAIRS, substep, self.contact().1.blocks.iter().map(|block| &block.pairs))
    }

    /// Some programs over every list of facets, and then one over every slot.
    pub(in crate::backend::gpu) fn over_facets(
        &mut self,
        first: &[Program],
        last: Program,
        substep: Substep,
    ) -> Vec<Dispatch> {
        let lists = self.contact().1.blocks.iter().map(|block| &block.facets);
        let mut all =
            Vec::from_iter(first.iter().flat_map(|&program| self.over_lists(program, substep, lists.clone())));
        all.push(self.touch(last, None, in_substep(substep), self.model.pool.body_slots));
        all
    }

    fn contact(&self) -> (&'a Contacts, &'a ContactStorage) {
        self.model
            .contacts
            .as_ref()
            .zip(self.storage.contact.as_ref())
            .expect("no plan has contact where the model has none")
    }

    fn over_lists(
        &mut self,
        program: Program,
        substep: Substep,
        all: impl Iterator<Item = &'a Lists>,
    ) -> Vec<Dispatch> {
        let each = |lists: &Lists| self.touch(program, Some(lists), in_substep(substep), lists.slots.len() as u32);
        all.filter(|lists| lists.room > 0).map(each).collect()
    }

    fn touch(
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
        let constants = if program.searches() {
            Vec::new()
        } else {
            vec![("GRIPS", contacts.has_friction.into()), ("HAS_LIQUID", contacts.has_liquid().into())]
        };
        job.margin = contacts.margin as f32;
        self.on_pool(program, constants, resources, job, invocations.div_ceil(PARTICLE_GROUP)).remove(0)
    }
}

fn in_substep(substep: Substep) -> layouts::Block {
    layouts::Block { substep: substep.number, opening: substep.opening.into(), ..Default::default() }
}
