//! The pass that holds vertices near their targets. The cpu backend runs it too.

use super::kernel::{keep_near_target, pull_to_target};
use crate::math::{Scalar, Vec3};
use crate::solver::plan::Substep;
use crate::solver::reference::{Progress, Step};

impl<S: Scalar> Step<'_, S> {
    pub fn follow(&self, coupled: &mut impl Progress<S>, substep: Substep) {
        let around = &self.around;
        for follower in self.model.followers.iter().filter(|follower| self.w(follower.slot).is_positive()) {
            let d = coupled.displacement(follower.slot);
            let target = follower.binding.bound(around, substep.number + 1);
            let stray = (coupled.position(follower.slot) - target.position) + d;
            let mut pull = Vec3::zero();
            if follower.stiffness > 0.0 {
                let travel = d - (target.position - follower.binding.bound(around, substep.number).position);
                pull =
                    pull_to_target(stray, travel, S::splat(follower.stiffness), self.w(follower.slot), around.world.h);
            }
            let [max_distance, backstop] = [follower.max_distance, follower.backstop].map(S::splat);
            coupled
                .displace(follower.slot, pull + keep_near_target(stray + pull, target.outward, max_distance, backstop));
        }
    }
}
