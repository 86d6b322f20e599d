//! The reference backend's liquid passes. The CPU backend uses the same code for balls of a larger size class.

use super::kernel::{Density, Party, Pressure, pressure_of};
use super::solid::{Exchange, ball_term, exchange, pair_flow, pair_term, weigh_walls};
use crate::math::{Scalar, Vec3};
use crate::physics::Particle;
use crate::physics::contact::crowd::weight_in_crowd;
use crate::physics::contact::kernel::{Contact, Response};
use crate::physics::contact::reference::Neighbours;
use crate::solver::Scratch;
use crate::solver::plan::Substep;
use crate::solver::reference::Step;

impl<S: Scalar> Step<'_, S> {
    pub fn party(&self, slot: u32, pressure: Pressure<S>) -> Party<S> {
        Party { material: self.material(slot), w: self.w(slot), pressure }
    }

    /// The slot of a primitive in the list of `slot`, if that is liquid and the primitive is a ball.
    pub fn immersed_ball(&self, slot: u32, primitive: u32) -> Option<u32> {
        Some(self.corners(primitive)[0]).filter(|&ball| self.wetness_at(slot, ball).is_positive())
    }

    /// `from_rigid` is what rigid bodies add to the density of each slot, or is empty.
    pub fn find_pressures(
        &self,
        particles: &[Particle<S>],
        scratch: &mut Scratch<S>,
        near: &mut Neighbours<S>,
        from_rigid: &[Density<S>],
        substep: Substep,
    ) {
        near.follow(self, scratch);
        near.touches.liquid.resize(scratch.points.len(), S::zero());
        let d = &scratch.displacements;
        let at = |slot: u32| [particles[slot as usize].position, d[slot as usize]];
        for (slot, point) in (0..).zip(&mut scratch.points) {
            let i = slot as usize;
            let own = self.party(slot, Pressure::none());
            if !own.material.wetness.is_positive() {
                continue;
            }
            let mut density = from_rigid.get(i).copied().unwrap_or(Density::none());
            for ball in near.lists.all_primitives(slot).filter_map(|each| self.immersed_ball(slot, each)) {
                density = self.with_ball(density, &self.pair(at, slot, ball).0, slot, ball);
            }
            for &other in self.neighbours(&near.lists, slot).iter() {
                let (contact, _) = self.pair(at, slot, other);
                density = density.with(&contact, pair_term(&contact, [&own, &self.party(other, Pressure::none())]));
            }
            let radius = own.material.radius;
            let walls = weigh_walls(&self.around, substep.number, particles[i].position, d[i], radius);
            let (pressure, compression) =
                pressure_of(&self.around.world, density, walls, radius, near.touches.liquid[i]);
            point.pressure = pressure;
            // An empty slot keeps nothing for the next particle that is born in it.
            near.touches.liquid[i] = if point.listed_at.is_some() { compression } else { S::zero() };
        }
    }

    #[inline]
    pub fn with_ball(&self, density: Density<S>, contact: &Contact<S>, slot: u32, ball: u32) -> Density<S> {
        let liquid = self.party(slot, Pressure::none());
        density.with(contact, ball_term(contact, &liquid, &self.party(ball, Pressure::none())))
    }

    /// The corrections to every slot: first from liquid within its size class, and then between liquid and larger balls.
    pub fn flow(&self, particles: &[Particle<S>], scratch: &Scratch<S>, near: &Neighbours<S>) -> [Vec<Response<S>>; 2] {
        let at = |slot: u32| [particles[slot as usize].position, scratch.displacements[slot as usize]];
        let party = |slot: u32| self.party(slot, scratch.points[slot as usize].pressure);
        let mut flows = Vec::new();
        let mut with_balls = vec![Response::none(); scratch.points.len()];
        for slot in 0..scratch.points.len() as u32 {
            let own = party(slot);
            let mut sum = own.pressure.off_walls();
            for &other in self.neighbours(&near.lists, slot).iter() {
                let (contact, shift) = self.pair(at, slot, other);
                let response = pair_flow(&self.around.world, &contact, shift, [&own, &party(other)]);
                sum += Response { push: response.push * weight_in_crowd(near.lists.crowd(slot, other)), ..response };
            }
            flows.push(sum);
            for ball in near.lists.all_primitives(slot).filter_map(|primitive| self.immersed_ball(slot, primitive)) {
                let [on_liquid, on_ball] = self.push_ball(self.pair(at, slot, ball), &own, ball);
                with_balls[slot as usize] += on_liquid;
                with_balls[ball as usize] += on_ball;
            }
        }
        [flows, with_balls]
    }

    /// The corrections to a particle of liquid and to a ball in its list, from their contact and relative displacement.
    #[inline]
    pub fn push_ball(&self, (contact, shift): (Contact<S>, Vec3<S>), liquid: &Party<S>, ball: u32) -> [Response<S>; 2] {
        let ball = self.party(ball, Pressure::none());
        let Exchange { response: Response { push, separation }, lift } =
            exchange(&self.around.world, &contact, shift, liquid, &ball);
        let shares = [liquid.w, ball.w].map(|w| w.div_or_zero(liquid.w));
        [
            Response { push: push * shares[0], separation: separation * shares[0] },
            Response { push: (lift - push) * shares[1], separation: -separation * shares[1] },
        ]
    }
}
