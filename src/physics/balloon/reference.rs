//! The reference pass for a balloon's pressure, the damping of its wobble, and its rolling resistance.

use super::Balloon;
use super::kernel::{damping, pressure, rolling_resistance, volume_share};
use super::rigid::{Moments, rigid_motion};
use crate::math::{Lane, Scalar, Vec3};
use crate::solver::plan::Substep;
use crate::solver::reference::{Progress, Step};

impl<S: Scalar> Step<'_, S> {
    pub fn inflate(&self, coupled: &mut impl Progress<S>, substep: Substep) {
        for balloon in &self.coupled.balloons {
            self.apply_pressure(balloon, coupled, substep);
        }
    }

    fn apply_pressure(&self, balloon: &Balloon, coupled: &mut impl Progress<S>, substep: Substep) {
        let origin = coupled.position(balloon.slots.start);
        let mut sums = [0.0; 2];
        let mut moments = Moments::none();
        for slot in balloon.slots.clone() {
            let offset = coupled.position(slot) - origin;
            let d = coupled.displacement(slot);
            let w = self.w(slot);
            let shares = volume_share(offset, d, coupled.area(slot), w);
            sums = [0, 1].map(|nth| sums[nth] + shares[nth].into());
            Moments::of(offset, d, S::splat(1.0).div_or_zero(w)).add_to(&mut moments);
        }
        let [sums, volumes] = [sums, balloon.volumes].map(|pair| pair.map(S::splat));
        let push = pressure(&self.around.world, sums, volumes, self.end_of(substep) - S::splat(balloon.since));
        let share = damping(push, sums[1], volumes[1]);

        // Pressure has no net force or torque, so it leaves the rigid motion as it is.
        let motion = rigid_motion(&moments);
        let (load, floors_turn) = self.load_on_colliders(balloon, coupled, push, substep);
        let braking =
            rolling_resistance(motion.turn - floors_turn, Lane::div_or_zero(load, moments.mass), motion.radius);
        for slot in balloon.slots.clone().filter(|&slot| self.w(slot).is_positive()) {
            let arm = coupled.position(slot) - origin - motion.centre.cast();
            let pushed = coupled.area(slot) * (self.w(slot) * push);
            let wobble = coupled.displacement(slot) + pushed - (motion.shift.cast() + motion.turn.cast().cross(arm));
            coupled.displace(slot, pushed - wobble * share + braking.cast().cross(arm));
        }
    }

    /// The sum of mass times depth over the vertices that would end inside a collider, and the rotation of those
    /// colliders in the substep, averaged with the same weights.
    fn load_on_colliders(
        &self,
        balloon: &Balloon,
        coupled: &impl Progress<S>,
        push: S,
        substep: Substep,
    ) -> (f64, Vec3<f64>) {
        let mut load = 0.0;
        let mut spin = Vec3::<f64>::zero();
        for surface in self.around.surfaces(substep.number + 1) {
            for slot in balloon.slots.clone() {
                let d = coupled.displacement(slot) + coupled.area(slot) * (self.w(slot) * push);
                let radius = S::splat(self.coupled.members[slot as usize].radius);
                let depth = radius - self.around.gap_to(surface, coupled.position(slot), d, radius).0.distance;
                let own: f64 = depth.max(S::zero()).div_or_zero(self.w(slot)).into();
                load += own;
                spin += surface.drift.map_or(Vec3::zero(), |drift| drift.spin.cast()) * own;
            }
        }
        let h: f64 = self.around.world.h.into();
        (load, spin * Lane::div_or_zero(h, load))
    }
}
