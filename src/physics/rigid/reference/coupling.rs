//! The passes over touches with particles and cloth.

use rayon::prelude::*;

use super::motion::sum_on_leads;
use super::{Pressures, RigidSolver, outlines};
use crate::compute::threads::share;
use crate::math::{Scalar, Vec3};
use crate::physics::liquid::kernel::Density;
use crate::physics::rigid::coupling::find::Placed;
use crate::physics::rigid::coupling::resilience::recoil_loss;
use crate::physics::rigid::coupling::solve::{Touch, squared_gradient};
use crate::physics::rigid::coupling::{Element, ElementKind};
use crate::physics::rigid::kernel::Twist;
use crate::physics::rigid::{ROUNDS, RigidPass};
use crate::solver::plan::Substep;
use crate::solver::reference::{Progress, Step};
use crate::world::Tether;

/// The elements that one thread takes at a time.
const BATCH: usize = 256;

impl<S: Scalar> RigidSolver<S> {
    /// What the bodies add to the density of each coupled slot. It is empty if none can meet any liquid.
    pub fn densities(
        &mut self,
        step: &Step<S>,
        substep: Substep,
        particles: &(impl Progress<S> + Sync),
        pressures: Pressures<S>,
    ) -> Vec<Density<S>> {
        if !step.model.rigid.has_liquid() {
            return Vec::new();
        }
        self.find_touches(step, substep, particles, pressures, Element::is_liquid);
        let mut densities = vec![Density::none(); self.slot_sums.len()];
        for &Touch { slots: [slot, ..], body, density, .. } in &self.touches {
            let area = S::splat(step.model.rigid.bodies[body as usize].compound.area);
            let radius = S::splat(step.coupled.members[slot as usize].radius);
            let squares =
                squared_gradient(density.gradient, area, self.solids[body as usize].w.linear, radius, step.w(slot));
            let sum = &mut densities[slot as usize];
            *sum = Density {
                sum: sum.sum + density.sum,
                gradient: sum.gradient + density.gradient,
                squares: sum.squares + squares,
                growth: sum.growth + density.growth,
            };
        }
        densities
    }

    pub(super) fn couple(
        &mut self,
        step: &Step<S>,
        substep: Substep,
        particles: &mut (impl Progress<S> + Sync),
        pressures: Pressures<S>,
        is_pre_roll: bool,
    ) {
        self.find_touches(step, substep, particles, pressures, |_| true);
        if !step.coupled.tethers.is_empty() {
            self.find_losses(step, particles);
        }
        if step.model.rigid.has_liquid() {
            let push =
                |touch: &Touch<S>| pressures(touch.slots[0]).unwrap_or(S::zero()).div_or_zero(step.w(touch.slots[0]));
            let pushes =
                Vec::from_iter(self.touches.iter().map(|touch| touch.density.gradient * push(touch)).enumerate());
            self.apply_pushes(step, particles, &pushes);
        }
        for round in 0..ROUNDS {
            self.solve_joints(step, particles, round == 0, is_pre_roll);
            self.solve_touches(step, particles);
        }
        self.remember_joints(step, particles);
    }

    fn find_touches(
        &mut self,
        step: &Step<S>,
        substep: Substep,
        particles: &(impl Progress<S> + Sync),
        pressures: Pressures<S>,
        is_wanted: fn(&Element) -> bool,
    ) {
        let elements = &step.model.rigid.elements;
        let mut found = vec![Vec::new(); elements.len().div_ceil(BATCH)];
        share(
            (elements.par_chunks(BATCH), &mut found).into_par_iter(),
            RigidPass::Couple { is_pre_roll: false }.work(step.model),
            |(elements, found)| {
                for element in elements.iter().filter(|element| is_wanted(element)) {
                    let slots = element.face.live_slots(step.coupled);
                    let takes_part = match element.kind {
                        ElementKind::Face | ElementKind::Vertex => true,
                        ElementKind::Spare => step.w(slots[0]).is_positive(),
                        _ => pressures(slots[0]).is_some(),
                    };
                    if takes_part {
                        let positions = slots.map(|slot| particles.position(slot));
                        let displacements = slots.map(|slot| particles.displacement(slot));
                        let placed = Placed { element, slots, positions, displacements, substep: substep.number };
                        self.index.visit(placed.bounds(), |body| {
                            if step.model.rigid.lead_of(body) != element.tied_to {
                                placed.find(&outlines(step), body, &self.solids[body as usize], found);
                            }
                        });
                    }
                }
            },
        );
        self.touches.clear();
        self.touches.extend(found.into_iter().flatten());
    }

    fn find_losses(&mut self, step: &Step<S>, particles: &impl Progress<S>) {
        for touch in &mut self.touches {
            let velocity = self.solids[touch.body as usize].twist.at(touch.arm);
            for (slot, _) in touch.parts() {
                for Tether { pin, length } in step.coupled.tethers[slot as usize] {
                    let reach = particles.position(slot) - particles.position(pin);
                    let speed = touch.normal.dot(particles.carried(pin) - velocity);
                    touch.loss = touch.loss.max(recoil_loss(reach, S::splat(length), speed));
                }
            }
        }
    }

    fn solve_touches(&mut self, step: &Step<S>, particles: &mut impl Progress<S>) {
        let world = &step.around.world;
        let mut loads = vec![S::zero(); self.orientations.len()];
        let mut pressed = Vec::new();
        for (nth, touch) in self.touches.iter().enumerate() {
            let carried = self.solids[touch.body as usize].twist.at(touch.arm) * world.h;
            // The collider will undo what gravity and constraints do to a firm point, so only its velocity counts.
            let own = |slot| match touch.firm_radius {
                Some(_) => particles.proposal(slot) - world.gravity * (world.h * world.h),
                None => particles.displacement(slot),
            };
            let travel = touch.parts().fold(-carried, |sum, (slot, weight)| sum + own(slot) * weight);
            let overlap = touch.overlap(travel);
            if overlap.is_positive() {
                loads[touch.body as usize] = loads[touch.body as usize] + overlap;
                for (slot, weight) in touch.yielding_parts() {
                    self.slot_sums[slot as usize].0 = self.slot_sums[slot as usize].0 + overlap * weight;
                }
                pressed.push((nth, travel));
            }
        }
        sum_on_leads(step, &mut loads, |one, other| one + other);
        step.model.rigid.followers.iter().for_each(|&[part, lead]| loads[part] = loads[lead]);
        let pushes = pressed.into_iter().map(|(nth, travel)| {
            let touch = &self.touches[nth];
            let each =
                touch.yielding_parts().map(|(slot, weight)| weight * step.w(slot) * self.slot_sums[slot as usize].0);
            let loaded_w = each.fold(S::zero(), |sum, own| sum + own);
            (nth, touch.push(&self.solids[touch.body as usize], loads[touch.body as usize], loaded_w, travel))
        });
        self.apply_pushes(step, particles, &Vec::from_iter(pushes));
    }

    /// Each of `pushes` is the number of a touch, and an impulse on its point times the substep.
    fn apply_pushes(&mut self, step: &Step<S>, particles: &mut impl Progress<S>, pushes: &[(usize, Vec3<S>)]) {
        // Summed first, since each alone may be less than a rounding of a heavy body's velocity.
        let mut reactions = vec![Twist::zero(); self.orientations.len()];
        for &(nth, push) in pushes {
            let touch = &self.touches[nth];
            let felt = push * -step.around.world.inverse_h * (S::splat(1.0) - touch.loss);
            reactions[touch.body as usize] += Twist::impulse(felt, touch.arm);
            touch
                .parts()
                .for_each(|(slot, weight)| self.slot_sums[slot as usize].1 += touch.moved(push, weight * step.w(slot)));
        }
        for (slot, _) in pushes.iter().flat_map(|&(nth, _)| self.touches[nth].parts()) {
            particles
                .displace(slot, std::mem::replace(&mut self.slot_sums[slot as usize], (S::zero(), Vec3::zero())).1);
        }
        self.apply_impulses(step, reactions);
    }
}
