//! Contact: the lists, then the liquid's pressure, then pairs, and then facets. All act on x + d.

use super::passes::Step;
use super::search::Lists;
use crate::backend::Scratch;
use crate::kernel::Particle;
use crate::kernel::contact::{
    Contact, Matter, OVERLAP_TOLERANCE, Response, WHOLE_OVERLAP, parting, resist, sphere_contact, split,
};
use crate::kernel::facet::{LAYER_RELAXATION, Spot, facet_contact, firmness, from_spot, levers, loan, unloaded};
use crate::kernel::liquid::{Density, flow, off_walls, pressure_of, with_neighbour};
use crate::math::{Scalar, Vec3};
use crate::model::contact::touches_of;
use crate::model::{Contacts, Family, Touch, Touches};
use crate::plan::Substep;

/// The lists, and the positions that they were made for.
pub struct Neighbours<S> {
    lists: Lists,
    made_for: Vec<Option<Vec3<S>>>,
    pub touches: Touches<S>,
}

/// A particle that overlaps a facet.
pub struct Press<S> {
    /// The particle's, and then the corners'.
    pub slots: [u32; 4],
    pub contact: Contact<S>,
    pub spot: Spot<S>,
    arms: [Vec3<S>; 3],
}

impl<S: Scalar> Neighbours<S> {
    pub fn new() -> Self {
        Self { lists: Lists::default(), made_for: Vec::new(), touches: Touches::<f64>::default().cast() }
    }

    /// A comparison hands over another backend's positions in the middle of a step, and its lists must follow.
    fn follow(&mut self, step: &Step<S>, scratch: &Scratch<S>) {
        let listed_at = || scratch.points.iter().map(|point| point.listed_at);
        if !listed_at().map(|at| at.map(Vec3::wide)).eq(self.made_for.iter().map(|at| at.map(Vec3::wide))) {
            (self.lists, self.made_for) = (step.lists(&scratch.points).0, listed_at().collect());
        }
    }
}

impl<S: Scalar> Press<S> {
    pub fn load(&self, loads: &mut [S]) {
        for (slot, lever) in self.slots.into_iter().zip(levers(self.spot)) {
            loads[slot as usize] = loads[slot as usize] + lever.abs() * self.contact.overlap;
        }
    }
}

impl<'a, S: Scalar> Step<'a, S> {
    pub fn contacts(&self) -> &'a Contacts {
        self.model.contacts.as_ref().expect("no plan has contact where the model has none")
    }

    pub fn matter(&self, slot: u32) -> Matter<S> {
        self.contacts().kind(slot).matter.cast()
    }

    pub fn reach(&self, slot: u32, other: u32) -> S {
        self.matter(slot).radius + self.matter(other).radius
    }

    pub fn corners(&self, facet: u32) -> [u32; 3] {
        self.pool.skin.corners.as_chunks().0[facet as usize]
    }

    fn friction(&self, slot: u32, other: u32) -> Option<S> {
        self.contacts().has_friction.then(|| self.matter(slot).grip * self.matter(other).grip)
    }

    pub fn search(&self, particles: &[Particle<S>], scratch: &mut Scratch<S>, near: &mut Neighbours<S>, always: bool) {
        // A loaded fabric springs far back in every substep, only to be pressed out again. So it is listed where it starts.
        let end = |slot: usize| match self.pool.family(slot as u32) {
            Family::Particles => particles[slot].position + scratch.displacements[slot],
            Family::Cloth => particles[slot].position,
        };
        let (leash, mut is_stale) = (S::splat((self.contacts().margin / 2.0).powi(2)), always);
        for (slot, point) in (0..).zip(&mut scratch.points) {
            point.split = split(S::splat(touches_of(&near.touches.pairs, slot..slot + 1).len() as f64));
            is_stale |= point
                .listed_at
                .map(|at| end(slot as usize) - at)
                .is_some_and(|moved| leash.less(moved.dot(moved)) && self.contacts().horizon.holds(end(slot as usize)));
        }
        if is_stale {
            let present = self.contacts().present(&self.model.bodies, self.pool, self.moment);
            scratch
                .points
                .iter_mut()
                .enumerate()
                .for_each(|(slot, point)| point.listed_at = present[slot].then(|| end(slot)));
            let (lists, overflows) = self.lists(&scratch.points);
            near.touches.pairs.retain(|touch| lists.pairs[touch.slot as usize].contains(&touch.other));
            near.touches.facets.retain(|touch| lists.facets[touch.slot as usize].contains(&touch.other));
            near.touches.overflows += overflows;
            (near.lists, near.made_for) = (lists, scratch.points.iter().map(|point| point.listed_at).collect());
        }
    }

    fn pair(&self, particles: &[Particle<S>], d: &[Vec3<S>], slot: u32, other: u32) -> (Contact<S>, Vec3<S>) {
        let (i, j) = (slot as usize, other as usize);
        let (start, shift) = (particles[i].position - particles[j].position, d[i] - d[j]);
        (sphere_contact(start, start + shift, self.reach(slot, other), || parting(slot, other)), shift)
    }

    pub fn find_pressures(
        &self,
        particles: &[Particle<S>],
        scratch: &mut Scratch<S>,
        near: &mut Neighbours<S>,
        substep: Substep,
    ) {
        near.follow(self, scratch);
        near.touches.liquid.resize(scratch.points.len(), S::zero());
        for (slot, list) in (0..).zip(&near.lists.pairs).filter(|&(slot, _)| self.matter(slot).wetness.is_positive()) {
            let (own, d, mut density) = (self.matter(slot), &scratch.displacements, Density::alone());
            for &other in list {
                let (contact, _) = self.pair(particles, d, slot, other);
                density = with_neighbour(density, &contact, own.radius, self.matter(other).radius);
            }
            let i = slot as usize;
            let density = self.around.walled(substep.number, density, particles[i].position, d[i], own.radius);
            let (pressure, compression) = pressure_of(&self.around.world, density, own.radius, near.touches.liquid[i]);
            scratch.points[i].pressure = pressure;
            // An empty slot keeps nothing for the next particle that is born in it.
            near.touches.liquid[i] = if scratch.points[i].listed_at.is_some() { compression } else { S::zero() };
        }
    }

    pub fn meet_pairs(
        &self,
        particles: &mut [Particle<S>],
        scratch: &mut Scratch<S>,
        near: &mut Neighbours<S>,
        substep: Substep,
    ) {
        near.follow(self, scratch);
        let (mut sums, before) =
            (vec![Response::none(); scratch.points.len()], std::mem::take(&mut near.touches.pairs));
        for ((slot, list), sum) in (0..).zip(&near.lists.pairs).zip(&mut sums) {
            let (remembered, i) = (touches_of(&before, slot..slot + 1), slot as usize);
            if self.matter(slot).wetness.is_positive() {
                let (x, d) = (particles[i].position, scratch.displacements[i]);
                let walls = self.around.walled(substep.number, Density::alone(), x, d, self.matter(slot).radius);
                sum.add(off_walls(walls, scratch.points[i].pressure), S::splat(1.0));
            }
            for &other in list {
                let (contact, shift) = self.pair(particles, &scratch.displacements, slot, other);
                let (matters, w) = ([self.matter(slot), self.matter(other)], [self.w(slot), self.w(other)]);
                let [own, theirs] = [slot, other].map(|each| scratch.points[each as usize]);
                if (matters[0].wetness + matters[1].wetness).is_positive() {
                    let response =
                        flow(&self.around.world, &contact, shift, matters.each_ref(), [own.pressure, theirs.pressure]);
                    sum.add(response, (w[0] + w[0]).div_or_zero(w[0] + w[1]));
                }
                if contact.overlap.is_positive() && (matters[0].wetness * matters[1].wetness).less(S::splat(1.0)) {
                    let touch = recall(remembered, slot, other);
                    let tolerance = self.reach(slot, other) * S::splat(OVERLAP_TOLERANCE);
                    let (response, memory) = resist(&contact, self.friction(slot, other), tolerance, touch.memory);
                    sum.add(response, w[0].div_or_zero(w[0] * own.split + w[1] * theirs.split));
                    near.touches.pairs.push(Touch { memory, ..touch });
                }
            }
        }
        self.respond(particles, scratch, &sums, substep);
    }

    pub fn meet_facets(
        &self,
        particles: &mut [Particle<S>],
        scratch: &mut Scratch<S>,
        near: &mut Neighbours<S>,
        substep: Substep,
    ) {
        near.follow(self, scratch);
        let at = |slot: u32| [particles[slot as usize].position, scratch.displacements[slot as usize]];
        let listed =
            (0..).zip(&near.lists.facets).flat_map(|(slot, list)| list.iter().map(move |&facet| (slot, facet)));
        let presses: Vec<_> = listed.filter_map(|(slot, facet)| Some((facet, self.press(at, slot, facet)?))).collect();
        let (mut loads, mut sums) =
            (vec![S::zero(); scratch.points.len()], vec![Response::none(); scratch.points.len()]);
        presses.iter().for_each(|(_, press)| press.load(&mut loads));

        let before = std::mem::take(&mut near.touches.facets);
        for (facet, press) in &presses {
            let mut touch = recall(&before, press.slots[0], *facet);
            let (response, shares) = self.bear(press, &loads, &mut touch);
            (0..4).for_each(|nth| sums[press.slots[nth] as usize].add(response, shares[nth]));
            near.touches.facets.push(touch);
        }
        self.respond(particles, scratch, &sums, substep);
    }

    /// `at` gives any slot's position and displacement.
    #[inline]
    pub fn press(&self, at: impl Fn(u32) -> [Vec3<S>; 2], slot: u32, facet: u32) -> Option<Press<S>> {
        let [a, b, c] = self.corners(facet);
        let (first, others) = (at(a), [at(b), at(c), at(slot)]);
        let from_first =
            |nth: usize| [others[0][nth] - first[nth], others[1][nth] - first[nth], others[2][nth] - first[nth]];
        let (contact, spot) = facet_contact(from_first(0), from_first(1), self.reach(slot, a));
        contact.overlap.is_positive().then(|| Press { slots: [slot, a, b, c], contact, spot, arms: from_first(0) })
    }

    /// A press's correction, and how much of it each of its slots takes.
    #[inline]
    pub fn bear(&self, press: &Press<S>, loads: &[S], touch: &mut Touch<S>) -> (Response<S>, [S; 4]) {
        let Press { slots, contact, spot, arms } = press;
        // The anchor is on the cloth itself, and the nearest spot may since have moved along.
        touch.memory.anchor += contact.start - from_spot(*arms, touch.spot);
        let (response, memory) =
            resist(contact, self.friction(slots[0], slots[1]), S::splat(WHOLE_OVERLAP), touch.memory);
        (touch.memory, touch.spot) = (memory, *spot);
        let (levers, w) = (levers(*spot), slots.map(|slot| self.w(slot)));
        let (loads, reach) = (slots.map(|slot| loads[slot as usize]), self.reach(slots[0], slots[1]));
        let families = [0, 1].map(|nth| self.pool.family(slots[nth]));
        let most_ballast = |slot| S::splat(self.contacts().kind(slot).most_ballast);
        let so_far = unloaded(touch.lent, touch.overlap, contact.overlap);
        touch.overlap = contact.overlap;
        touch.lent = match families {
            [Family::Particles, Family::Cloth] => {
                loan(so_far, contact.overlap, reach, loads[0], w[0], w[1].max(w[2]).max(w[3]), most_ballast(slots[1]))
            }
            [Family::Cloth, Family::Particles] => {
                loan(so_far, contact.overlap, reach, loads[1], w[1], w[0], most_ballast(slots[0]))
            }
            _ => S::zero(),
        };
        let relaxation = S::splat(if families == [Family::Cloth; 2] { LAYER_RELAXATION } else { 1.0 });
        let firmness = firmness(contact.overlap * relaxation, levers, w, loads);
        (response, std::array::from_fn(|nth| levers[nth] * w[nth] * firmness))
    }

    /// Each lender, with a borrower and the share of its mass that it lends to that one.
    pub fn loans(&self, touches: &[Touch<S>]) -> impl Iterator<Item = (u32, u32, S)> {
        touches.iter().filter(|touch| touch.lent.is_positive()).flat_map(|touch| {
            let (corners, levers) = (self.corners(touch.other), levers(touch.spot));
            let is_a_ball = self.pool.family(corners[0]) == Family::Particles;
            (0..if is_a_ball { 1 } else { 3 }).map(move |nth| {
                let (lender, borrower) = if is_a_ball { (corners[0], touch.slot) } else { (touch.slot, corners[nth]) };
                (lender, borrower, -levers[nth + 1] * touch.lent)
            })
        })
    }

    pub fn lend(&self, scratch: &mut Scratch<S>, near: &Neighbours<S>) {
        for (lender, borrower, share) in self.loans(&near.touches.facets) {
            let point = &mut scratch.points[borrower as usize];
            point.ballast = point.ballast + share * self.w(borrower) / self.w(lender);
        }
    }

    pub fn repay(&self, scratch: &mut Scratch<S>, near: &Neighbours<S>) {
        for (lender, borrower, share) in self.loans(&near.touches.facets) {
            let (d, borrower) = (&mut scratch.displacements, borrower as usize);
            let correction = d[borrower] - scratch.proposals[borrower].displacement;
            d[lender as usize] += correction * share;
            scratch.points[borrower].ballast = S::zero();
        }
    }

    fn respond(&self, particles: &mut [Particle<S>], scratch: &mut Scratch<S>, sums: &[Response<S>], substep: Substep) {
        for (slot, mover) in self.movers(substep) {
            let Response { push, shove } = sums[slot];
            scratch.displacements[slot] += push;
            if shove.dot(shove).is_positive() {
                particles[slot] = self.around.shove(mover, particles[slot], shove);
            }
        }
    }
}

/// What a list of touches holds for these two, or else that they are apart.
pub fn recall<S: Scalar>(touches: &[Touch<S>], slot: u32, other: u32) -> Touch<S> {
    let found = touches.binary_search_by_key(&(slot, other), |touch| (touch.slot, touch.other));
    found.map_or_else(|_| Touch::apart(slot, other), |at| touches[at])
}
