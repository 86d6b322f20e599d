//! The reference backend's contact passes: neighbour search, pairs and primitives, in that order.
//!
//! All act on the predicted positions x + d. The two passes of mass scaling are here too.

use super::Contacts;
use super::cache::{CachedContact, ContactCache, contacts_of};
use super::crowd::{hastened, share_in_crowd};
use super::kernel::{
    Contact, ContactMaterial, OVERLAP_TOLERANCE, Response, WHOLE_OVERLAP, parting, resolve_overlap, sphere_contact,
    split,
};
use super::primitive::{Spot, from_spot, impulse_per_metre, levers, mass_share, primitive_contact, unloaded};
use super::search::Lists;
use crate::math::{Scalar, Vec3};
use crate::physics::Particle;
use crate::physics::liquid::solid::{ball_reach, pair_reach};
use crate::solver::Scratch;
use crate::solver::plan::Substep;
use crate::solver::reference::Step;
use crate::world::Family;

/// The neighbour lists and the cached contacts.
pub struct Neighbours<S> {
    pub lists: Lists<S>,
    pub touches: ContactCache<S>,
}

/// A particle that overlaps a primitive.
pub struct Penetration<S> {
    /// The particle's slot, and then those of the three corners.
    pub slots: [u32; 4],
    pub contact: Contact<S>,
    pub spot: Spot<S>,
    arms: [Vec3<S>; 3],
}

impl<S: Scalar> Neighbours<S> {
    pub fn new() -> Self {
        Self { lists: Lists::empty(Vec::new()), touches: ContactCache::<f64>::default().cast() }
    }

    /// Rebuilds the lists if `scratch` has other listed positions. That happens when a comparison of backends hands
    /// over another backend's scratch in the middle of a step.
    pub fn follow(&mut self, step: &Step<S>, scratch: &Scratch<S>) {
        let listed_at = scratch.points.iter().map(|point| point.listed_at.map(Vec3::wide));
        if !listed_at.eq(self.lists.made_for.iter().map(|at| at.map(Vec3::wide))) {
            self.lists = step.lists(&scratch.points);
        }
    }
}

impl<S: Scalar> Penetration<S> {
    /// Adds this contact to the [load](impulse_per_metre) of each of its four slots.
    pub fn load(&self, loads: &mut [S]) {
        for (slot, lever) in self.slots.into_iter().zip(levers(self.spot)) {
            loads[slot as usize] = loads[slot as usize] + lever.abs() * self.contact.overlap;
        }
    }

    /// Adds to the sum of each of its four slots that slot's share of `response`.
    #[inline]
    pub fn correct(&self, sums: &mut [Response<S>], response: Response<S>, shares: [S; 4]) {
        (0..4).for_each(|nth| sums[self.slots[nth] as usize].add(response, shares[nth]));
    }
}

impl<'a, S: Scalar> Step<'a, S> {
    pub fn contacts(&self) -> &'a Contacts {
        self.model.contacts.as_ref().expect("no plan has contact where the model has none")
    }

    pub fn material(&self, slot: u32) -> ContactMaterial<S> {
        self.contacts().kind(slot).material.cast()
    }

    /// 1 if `slot` is liquid and `corner` is a grain, which that liquid meets as a ball. Otherwise 0.
    pub fn wetness_at(&self, slot: u32, corner: u32) -> S {
        if self.contacts().kind(corner).is_grain { self.material(slot).wetness } else { S::zero() }
    }

    /// The distance at which a slot touches a primitive with this corner.
    pub fn reach(&self, slot: u32, corner: u32) -> S {
        ball_reach(self.material(slot).radius, self.wetness_at(slot, corner)) + self.material(corner).radius
    }

    pub fn corners(&self, primitive: u32) -> [u32; 3] {
        self.coupled.surface_mesh.corners.as_chunks().0[primitive as usize]
    }

    /// `wetness` is 1 between liquid and a ball, which have no friction: it would trap particles under the ball.
    fn friction(&self, slot: u32, other: u32, wetness: S) -> Option<S> {
        let friction = self.material(slot).friction_root * self.material(other).friction_root;
        self.contacts().has_friction.then_some(friction * (S::splat(1.0) - wetness))
    }

    pub fn search(&self, particles: &[Particle<S>], scratch: &mut Scratch<S>, near: &mut Neighbours<S>, always: bool) {
        // Loaded fabric springs far back in every substep, only to be pressed out again, so list it at x, not x + d.
        let end = |slot: usize| match self.coupled.family(slot as u32) {
            Family::Particles => particles[slot].position + scratch.displacements[slot],
            Family::Cloth => particles[slot].position,
        };
        let limit_squared = S::splat((self.contacts().margin / 2.0).powi(2));
        let mut is_stale = always;
        for (slot, point) in (0..).zip(&mut scratch.points) {
            point.split = split(S::splat(contacts_of(&near.touches.pairs, slot..slot + 1).len() as f64));
            is_stale |= point.listed_at.map(|at| end(slot as usize) - at).is_some_and(|moved| {
                limit_squared.less(moved.dot(moved)) && self.contacts().horizon.holds(end(slot as usize))
            });
        }
        if is_stale {
            let present = self.contacts().present(&self.model.bodies, self.coupled, self.step_state);
            scratch
                .points
                .iter_mut()
                .enumerate()
                .for_each(|(slot, point)| point.listed_at = present[slot].then(|| end(slot)));
            let lists = self.lists(&scratch.points);
            near.touches.pairs.retain(|touch| lists.pairs[touch.slot as usize].contains(&touch.other));
            near.touches.primitives.retain(|touch| lists.primitives[touch.slot as usize].contains(&touch.other));
            near.lists = lists;
        }
    }

    /// The contact of two particles, and the difference of their displacements. `at` gives any slot's position and
    /// displacement.
    #[inline]
    pub fn pair(&self, at: impl Fn(u32) -> [Vec3<S>; 2], slot: u32, other: u32) -> (Contact<S>, Vec3<S>) {
        let [own, theirs] = [at(slot), at(other)];
        let start = own[0] - theirs[0];
        let shift = own[1] - theirs[1];
        let reach = pair_reach(&self.material(slot), &self.material(other));
        (sphere_contact(start, start + shift, reach, || parting(slot, other)), shift)
    }

    pub fn solve_pairs(
        &self,
        particles: &mut [Particle<S>],
        scratch: &mut Scratch<S>,
        near: &mut Neighbours<S>,
        substep: Substep,
    ) {
        near.follow(self, scratch);
        let flows = self.contacts().has_liquid().then(|| self.flow(particles, scratch, near));
        let at = |slot: u32| [particles[slot as usize].position, scratch.displacements[slot as usize]];
        let mut sums = vec![Response::none(); scratch.points.len()];
        let before = std::mem::take(&mut near.touches.pairs);
        for (slot, sum) in (0..).zip(&mut sums) {
            let remembered = contacts_of(&before, slot..slot + 1);
            for &other in self.neighbours(&near.lists, slot).iter() {
                let (contact, _) = self.pair(at, slot, other);
                let materials = [self.material(slot), self.material(other)];
                let w = [self.w(slot), self.w(other)];
                let [own, theirs] = [slot, other].map(|each| scratch.points[each as usize]);
                if contact.overlap.is_positive() && (materials[0].wetness * materials[1].wetness).less(S::splat(1.0)) {
                    let crowd = near.lists.crowd(slot, other);
                    let touch = cached_contact(if crowd.is_positive() { &[] } else { remembered }, slot, other);
                    let friction = self.friction(slot, other, materials[0].wetness + materials[1].wetness);
                    let tolerance = pair_reach(&materials[0], &materials[1]) * S::splat(OVERLAP_TOLERANCE);
                    let (response, memory) = resolve_overlap(&contact, friction, tolerance, touch.memory);
                    if crowd.is_positive() {
                        sum.add(hastened(response, crowd), share_in_crowd(w[0], w[1], crowd));
                    } else {
                        sum.add(response, w[0].div_or_zero(w[0] * own.split + w[1] * theirs.split));
                        near.touches.pairs.push(CachedContact { memory, ..touch });
                    }
                }
            }
        }
        for sums in flows.iter().flatten().chain([&sums]) {
            self.respond(particles, scratch, sums, substep);
        }
    }

    pub fn solve_primitives(
        &self,
        particles: &mut [Particle<S>],
        scratch: &mut Scratch<S>,
        near: &mut Neighbours<S>,
        substep: Substep,
    ) {
        near.follow(self, scratch);
        let at = |slot: u32| [particles[slot as usize].position, scratch.displacements[slot as usize]];
        let listed = (0..)
            .zip(&near.lists.primitives)
            .flat_map(|(slot, list)| list.iter().map(move |&primitive| (slot, primitive)));
        let penetrations: Vec<_> =
            listed.filter_map(|(slot, primitive)| Some((primitive, self.penetration(at, slot, primitive)?))).collect();
        let mut loads = vec![S::zero(); scratch.points.len()];
        let mut sums = vec![Response::none(); scratch.points.len()];
        penetrations.iter().for_each(|(_, penetration)| penetration.load(&mut loads));
        let spilled =
            (0..).zip(&near.lists.spilled).flat_map(|(slot, list)| list.iter().map(move |&each| [slot, each]));
        self.load_spilled(at, spilled.clone(), &mut loads);

        let before = std::mem::take(&mut near.touches.primitives);
        for (primitive, penetration) in &penetrations {
            let mut touch = cached_contact(&before, penetration.slots[0], *primitive);
            let (response, shares) = self.solve_penetration(penetration, &loads, &mut touch);
            penetration.correct(&mut sums, response, shares);
            near.touches.primitives.push(touch);
        }
        self.solve_spilled(at, spilled, &loads, &mut sums);
        self.respond(particles, scratch, &sums, substep);
    }

    /// Adds the loads of these slots' spilled primitives. There may be very many, so no penetration is kept.
    pub fn load_spilled(
        &self,
        at: impl Fn(u32) -> [Vec3<S>; 2],
        spilled: impl Iterator<Item = [u32; 2]>,
        loads: &mut [S],
    ) {
        let penetrations = spilled.filter_map(|[slot, primitive]| self.penetration(&at, slot, primitive));
        penetrations.for_each(|penetration| penetration.load(loads));
    }

    /// Adds the corrections from these slots' spilled primitives, each as a contact that has just begun.
    pub fn solve_spilled(
        &self,
        at: impl Fn(u32) -> [Vec3<S>; 2],
        spilled: impl Iterator<Item = [u32; 2]>,
        loads: &[S],
        sums: &mut [Response<S>],
    ) {
        for [slot, primitive] in spilled {
            let Some(penetration) = self.penetration(&at, slot, primitive) else { continue };
            let (response, shares) =
                self.solve_penetration(&penetration, loads, &mut CachedContact::apart(slot, primitive));
            penetration.correct(sums, response, shares);
        }
    }

    /// The contact of a slot with a primitive, if they overlap. `at` gives any slot's position and displacement.
    #[inline]
    pub fn penetration(&self, at: impl Fn(u32) -> [Vec3<S>; 2], slot: u32, primitive: u32) -> Option<Penetration<S>> {
        let [a, b, c] = self.corners(primitive);
        let first = at(a);
        let others = [at(b), at(c), at(slot)];
        let from_first =
            |nth: usize| [others[0][nth] - first[nth], others[1][nth] - first[nth], others[2][nth] - first[nth]];
        let (contact, spot) = primitive_contact(from_first(0), from_first(1), self.reach(slot, a));
        contact.overlap.is_positive().then(|| Penetration {
            slots: [slot, a, b, c],
            contact,
            spot,
            arms: from_first(0),
        })
    }

    /// Returns a penetration's correction and the multiple of it that each of its four slots takes. Updates `touch`.
    #[inline]
    pub fn solve_penetration(
        &self,
        penetration: &Penetration<S>,
        loads: &[S],
        touch: &mut CachedContact<S>,
    ) -> (Response<S>, [S; 4]) {
        let Penetration { slots, contact, spot, arms } = penetration;
        // The anchor is fixed to the cloth, so measure it again from the closest point, which may have slid along.
        touch.memory.anchor += contact.start - from_spot(*arms, touch.spot);
        let friction = self.friction(slots[0], slots[1], self.wetness_at(slots[0], slots[1]));
        let (response, memory) = resolve_overlap(contact, friction, S::splat(WHOLE_OVERLAP), touch.memory);
        (touch.memory, touch.spot) = (memory, *spot);
        let levers = levers(*spot);
        let w = slots.map(|slot| self.w(slot));
        let loads = slots.map(|slot| loads[slot as usize]);
        let reach = self.reach(slots[0], slots[1]);
        let families = [0, 1].map(|nth| self.coupled.family(slots[nth]));
        let most_added_mass = |slot| S::splat(self.contacts().kind(slot).most_added_mass);
        let so_far = unloaded(touch.mass_share, touch.overlap, contact.overlap);
        touch.overlap = contact.overlap;
        touch.mass_share = match families {
            [Family::Particles, Family::Cloth] => mass_share(
                so_far,
                contact.overlap,
                reach,
                loads[0],
                w[0],
                w[1].max(w[2]).max(w[3]),
                most_added_mass(slots[1]),
            ),
            [Family::Cloth, Family::Particles] => {
                mass_share(so_far, contact.overlap, reach, loads[1], w[1], w[0], most_added_mass(slots[0]))
            }
            _ => S::zero(),
        };
        let impulse_per_metre = impulse_per_metre(contact.overlap, levers, w, loads);
        (response, std::array::from_fn(|nth| levers[nth] * w[nth] * impulse_per_metre))
    }

    /// Each transfer of mass scaling: the donor's slot, the receiver's slot, and the fraction of the donor's mass.
    pub fn mass_transfers(&self, touches: &[CachedContact<S>]) -> impl Iterator<Item = (u32, u32, S)> {
        touches.iter().filter(|touch| touch.mass_share.is_positive()).flat_map(|touch| {
            let corners = self.corners(touch.other);
            let levers = levers(touch.spot);
            let is_a_ball = self.coupled.family(corners[0]) == Family::Particles;
            (0..if is_a_ball { 1 } else { 3 }).map(move |nth| {
                let (donor, receiver) = if is_a_ball { (corners[0], touch.slot) } else { (touch.slot, corners[nth]) };
                (donor, receiver, -levers[nth + 1] * touch.mass_share)
            })
        })
    }

    pub fn scale_masses(&self, scratch: &mut Scratch<S>, near: &Neighbours<S>) {
        for (donor, receiver, share) in self.mass_transfers(&near.touches.primitives) {
            let point = &mut scratch.points[receiver as usize];
            point.added_mass = point.added_mass + share * self.w(receiver) / self.w(donor);
        }
    }

    pub fn restore_masses(&self, scratch: &mut Scratch<S>, near: &Neighbours<S>) {
        for (donor, receiver, share) in self.mass_transfers(&near.touches.primitives) {
            let d = &mut scratch.displacements;
            let receiver = receiver as usize;
            let correction = d[receiver] - scratch.proposals[receiver].displacement;
            d[donor as usize] += correction * share;
            scratch.points[receiver].added_mass = S::zero();
        }
    }

    fn respond(&self, particles: &mut [Particle<S>], scratch: &mut Scratch<S>, sums: &[Response<S>], substep: Substep) {
        for (slot, mover) in self.movers(substep) {
            let Response { push, separation } = sums[slot];
            scratch.displacements[slot] += push;
            if separation.dot(separation).is_positive() {
                particles[slot] = self.around.separate(mover, particles[slot], separation);
            }
        }
    }
}

/// The cached contact of `slot` with `other`, or a new one that is marked as apart.
pub fn cached_contact<S: Scalar>(touches: &[CachedContact<S>], slot: u32, other: u32) -> CachedContact<S> {
    let found = touches.binary_search_by_key(&(slot, other), |touch| (touch.slot, touch.other));
    found.map_or_else(|_| CachedContact::apart(slot, other), |at| touches[at])
}
