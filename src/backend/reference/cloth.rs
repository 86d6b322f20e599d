//! What cloth has besides its constraints: carried pins, a hand, the air and seams.

use super::passes::Step;
use crate::backend::Scratch;
use crate::backend::surroundings::Mover;
use crate::kernel::Particle;
use crate::kernel::air::{Sail, area_share};
use crate::kernel::hand::tug;
use crate::kernel::integrate::{impel, stride};
use crate::kernel::seam::{draw_in, heft};
use crate::math::{Scalar, Vec3};
use crate::model::{Held, Rider};
use crate::plan::Substep;

/// The pool in the middle of a substep, however a backend keeps it.
pub trait Progress<S> {
    fn position(&self, slot: u32) -> Vec3<S>;
    fn displacement(&self, slot: u32) -> Vec3<S>;
    fn area(&self, slot: u32) -> Vec3<S>;
    fn displace(&mut self, slot: u32, by: Vec3<S>);
}

impl<S: Scalar> Progress<S> for (&[Particle<S>], &mut Scratch<S>) {
    fn position(&self, slot: u32) -> Vec3<S> {
        self.0[slot as usize].position
    }
    fn displacement(&self, slot: u32) -> Vec3<S> {
        self.1.displacements[slot as usize]
    }
    fn area(&self, slot: u32) -> Vec3<S> {
        self.1.areas[slot as usize]
    }
    fn displace(&mut self, slot: u32, by: Vec3<S>) {
        self.1.displacements[slot as usize] += by;
    }
}

impl<S: Scalar> Step<'_, S> {
    pub fn carried(&self, rider: &Rider, substep: Substep) -> Particle<S> {
        let surface = &self.around.surfaces(substep.number + 1)[rider.surface as usize];
        let position = surface.centre + surface.world_from_local(rider.position.into());
        Particle { position, carried: surface.velocity_at(position).unwrap_or(Vec3::zero()) }
    }

    pub fn sum_areas(&self, particles: &[Particle<S>], scratch: &mut Scratch<S>) {
        let x = |slot: u32| particles[slot as usize].position;
        for (slot, area) in (0..).zip(&mut scratch.areas) {
            *area = self
                .pool
                .skin
                .around(slot)
                .fold(Vec3::zero(), |sum, [next, last]| sum + area_share(x(slot), x(next), x(last)));
        }
    }

    pub fn held(&self, held: &Held, particle: Particle<S>, opening: bool) -> Particle<S> {
        let Some(Mover { integrator, .. }) = self.mover(held.slot, Substep::default()) else { return particle };
        let (world, gap) = (&self.around.world, Vec3::from(held.goal) - particle.position);
        let change = tug(world, gap, S::splat(held.reach), stride(world, integrator, particle, opening));
        impel(world, integrator, particle, opening, change)
    }

    pub fn blow_pool(&self, particles: &mut [Particle<S>], scratch: &Scratch<S>, substep: Substep) {
        for (slot, mover) in self.movers(substep) {
            let (sail, w) = (Sail::cast(&self.pool.sails[slot]), self.w(slot as u32));
            particles[slot] = self.around.blow(mover, particles[slot], Some(scratch.areas[slot]), sail, w);
        }
    }

    pub fn sew(&self, pool: &mut impl Progress<S>, substep: Substep) {
        for stitch in &self.pool.stitches {
            let (x, d) = (pool.position(stitch.slots[0]), pool.displacement(stitch.slots[0]));
            let offset = |pool: &dyn Progress<S>, slot| (pool.position(slot) - x) + (pool.displacement(slot) - d);
            let (mut moment, mut mass, mut spread) = (Vec3::zero(), S::zero(), S::zero());
            for &slot in &stitch.slots {
                moment += offset(pool, slot) * heft(self.w(slot));
                (mass, spread) = (mass + heft(self.w(slot)), spread.max(offset(pool, slot).length()));
            }
            let centre = moment * (S::splat(1.0) / mass);
            let share = draw_in(
                spread,
                S::splat(stitch.open),
                self.end_of(substep) - S::splat(stitch.since),
                S::splat(stitch.duration),
            );
            for &slot in stitch.slots.iter().filter(|&&slot| self.w(slot).is_positive()) {
                pool.displace(slot, (centre - offset(pool, slot)) * share);
            }
        }
    }

    pub(super) fn end_of(&self, substep: Substep) -> S {
        S::splat(self.moment.time()) + self.around.world.h * S::splat((substep.number + 1).into())
    }
}
