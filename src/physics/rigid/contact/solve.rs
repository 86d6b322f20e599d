//! Solves a manifold for impulses, starting from those of the last substep.
//!
//! All manifolds are solved at once, each with a share of its bodies' masses (Tonge, Benevolenski and Voroshilov 2012),
//! so their order does not matter. The remembered impulses are what hold a stack up, and keep it from creeping. Overlap
//! is undone apart from them, and adds no speed.
//!
//! An impulse that is remembered and added to acts as a spring. So that a stack does not ring or bounce, part of it fades,
//! as stress does in a viscoelastic solid.

use arrayvec::ArrayVec;

use super::manifold::{ContactPoint, Manifold, SLOP, shared_tolerance};
use super::picks::MOST_POINTS;
use crate::math::{Scalar, Vec3};
use crate::physics::World;
use crate::physics::rigid::kernel::{InverseMass, PARTING_SPEED, Solid, Twist};

/// The weight of a resting contact, in m/s. One that closes faster than this adds the excess, so that it gets nearly all
/// of a body's mass. An *impact* begins when a weight doubles.
pub const RESTING_WEIGHT: f64 = 0.02;
/// The sweeps over a manifold's points as an impact begins, with no remembered impulse to start from. Otherwise there is one.
pub const IMPACT_SWEEPS: u32 = 4;
/// In the nth substep of an impact, this over (this + n) of its impulse fades, as in Nesterov's accelerated gradient.
pub const IMPACT_FADING: f64 = 3.0;
/// The shock is over this in the first two substeps of an impact.
pub const EARLY_SHOCK: f64 = 0.7;
/// At rest, half of each change of an impulse fades over this many seconds, which is about how fast a stack sways.
pub const RELAXATION_TIME: f64 = 0.08;
/// The share of an overlap that a substep undoes.
pub const CORRECTION: f64 = 0.2;
/// A pair overlaps deeply beyond this many tolerances.
pub const DEEP: f64 = 0.5;

/// What a manifold does to each of its two solids in one pass, as impulses.
#[derive(Clone, Copy)]
pub struct Response<S> {
    pub impulses: [Twist<S>; 2],
    /// These move them out of overlap, and leave no velocity.
    pub partings: [Twist<S>; 2],
}

impl<S: Scalar> Response<S> {
    pub fn none() -> Self {
        Self { impulses: [Twist::zero(); 2], partings: [Twist::zero(); 2] }
    }
}

/// A contact point along the world's axes.
struct Row<S> {
    normal: Vec3<S>,
    /// From each body's centre.
    arms: [Vec3<S>; 2],
    gap: S,
    flow: Vec3<S>,
}

impl<S: Scalar> Row<S> {
    #[inline(always)]
    fn new(point: &ContactPoint<S>, [a, b]: [&Solid<S>; 2]) -> Self {
        let apart = a.surface.centre - b.surface.centre;
        let core = a.surface.world_from_local(point.point);
        let normal = b.surface.world_from_local(point.normal);
        let arm = core - normal * a.surface.rounding;
        Self { normal, arms: [arm, apart + arm], gap: normal.dot(apart + core) - point.offset, flow: point.flow }
    }

    #[inline(always)]
    fn velocity(&self, [a, b]: &[Twist<S>; 2]) -> Vec3<S> {
        a.at(self.arms[0]) - b.at(self.arms[1]) - self.flow
    }
}

/// A row as it is being solved.
struct Unknown<S> {
    row: Row<S>,
    least_speed: S,
    /// See [`Copies::masses`].
    masses: [S; 2],
    push: S,
    friction: Vec3<S>,
}

/// A manifold's own copies of its two bodies, and the sum of its impulses on the first.
struct Copies<S> {
    w: [InverseMass<S>; 2],
    twists: [Twist<S>; 2],
    sum: Twist<S>,
}

impl<S: Scalar> Copies<S> {
    /// The impulse for each m/s, along a point's normal and across it. By Gershgorin's bound, they are small enough that
    /// the two together never overshoot.
    #[inline(always)]
    fn masses(&self, row: &Row<S>) -> [S; 2] {
        let mut response = Vec3::zero();
        let mut trace = S::zero();
        for (w, arm) in self.w.iter().zip(row.arms) {
            let [x, y, z] = w.angular;
            response += w.turn(arm.cross(row.normal)).cross(arm);
            trace = trace + ((x.x + y.y + z.z) * arm.dot(arm) - arm.dot(w.turn(arm)));
        }
        let along = row.normal.dot(response);
        let shared = self.w[0].linear + self.w[1].linear + (response - row.normal * along).length();
        [S::splat(1.0) / (shared + along), S::splat(1.0) / (shared + trace - along)]
    }

    #[inline(always)]
    fn apply(&mut self, row: &Row<S>, impulse: Vec3<S>) {
        let on_first = Twist::impulse(impulse, row.arms[0]);
        self.sum += on_first;
        self.twists[0] += self.w[0].response(on_first);
        self.twists[1] += self.w[1].response(Twist::impulse(-impulse, row.arms[1]));
    }

    #[inline(always)]
    fn project(&mut self, each: &mut Unknown<S>, coefficient: S) {
        let Unknown { ref row, least_speed, masses: [along, across], push, friction } = *each;
        let velocity = row.velocity(&self.twists);
        let speed = row.normal.dot(velocity);
        if push.is_positive() || speed.less(least_speed) {
            each.push = (push + (least_speed - speed) * along).max(S::zero());
            let needed = friction - (velocity - row.normal * speed) * across;
            each.friction = needed * (coefficient * each.push).div_or_zero(needed.length()).min(S::splat(1.0));
            self.apply(row, row.normal * (each.push - push) + (each.friction - friction));
        }
    }

    /// Makes a point open at no less than `speed`.
    #[inline(always)]
    fn open(&mut self, row: &Row<S>, speed: S) {
        let wanted = speed - row.normal.dot(row.velocity(&self.twists));
        if wanted.is_positive() {
            let w = self.w[0].along(row.normal, row.arms[0]) + self.w[1].along(row.normal, row.arms[1]);
            self.apply(row, row.normal * (wanted / w));
        }
    }

    /// The sum of the impulses on each solid. There is none on a copy that cannot move.
    #[inline(always)]
    fn sums(&self, [a, b]: [&Solid<S>; 2]) -> [Twist<S>; 2] {
        let reaction = self.sum.reaction(a.surface.centre - b.surface.centre);
        let on = |nth: usize, sum| if self.w[nth].linear.is_positive() { sum } else { Twist::zero() };
        [on(0, self.sum), on(1, reaction)]
    }
}

/// The share of a fading impulse that goes in a substep at rest.
fn relaxation<S: Scalar>(world: &World<S>) -> S {
    (world.h * S::splat(1.0 / RELAXATION_TIME)).min(S::splat(1.0))
}

impl<S: Scalar> Manifold<S> {
    /// Sets the weight, and returns the remembered impulses on each solid.
    pub fn warm_start(&mut self, world: &World<S>, solids @ [a, b]: [&Solid<S>; 2]) -> [Twist<S>; 2] {
        let [zero, one, resting] = [0.0, 1.0, RESTING_WEIGHT].map(S::splat);
        let twists = [a.twist, b.twist];
        let slop = shared_tolerance(solids) * S::splat(SLOP);
        let mut sum = Twist::zero();
        let mut weight = zero;
        for point in &mut self.points {
            let row = Row::new(point, solids);
            let closing = -row.normal.dot(row.velocity(&twists));
            if point.push.is_positive() || (row.gap - closing * world.h).less(slop) {
                weight = weight.max(resting).max(closing - world.resting_speed);
            }
            point.friction -= row.normal * row.normal.dot(point.friction);
            sum += Twist::impulse(row.normal * point.push + point.friction, row.arms[0]);
        }
        if weight.is_positive() {
            let begins = (self.weight.max(resting) * S::splat(2.0)).less(weight);
            self.shock = if begins { one } else { self.shock / (one + self.shock * S::splat(1.0 / IMPACT_FADING)) };
            // A weight falls gradually, or a body between two others would rattle from one to the other.
            self.weight = weight.max(self.weight * (one - self.shock.max(relaxation(world)) * S::splat(0.5)));
        } else {
            (self.weight, self.shock, self.footings) = (zero, zero, [0; 2]);
        }
        [sum, sum.reaction(a.surface.centre - b.surface.centre)]
    }

    /// Finds the further impulses.
    pub fn solve(&mut self, world: &World<S>, solids @ [a, b]: [&Solid<S>; 2]) -> Response<S> {
        let [zero, one] = [0.0, 1.0].map(S::splat);
        let theirs = b.surface.friction.unwrap_or(zero);
        let friction =
            if b.w.linear.is_positive() { (a.surface.friction.unwrap_or(zero) * theirs).sqrt() } else { theirs };
        // A point that ends an impact's first substep just short of touching bounces in the second.
        let is_early = S::splat(EARLY_SHOCK).less(self.shock);
        let restitution = if is_early { a.surface.restitution.max(b.surface.restitution) } else { zero };
        let w = [a.w.times(a.load / self.weight), b.w.times(b.load / self.weight)];
        let mut copies = Copies { w, twists: [a.twist, b.twist], sum: Twist::zero() };

        let mut gone = relaxation(world).max(self.shock);
        let mut unknowns = ArrayVec::<_, MOST_POINTS>::new();
        for point in &self.points {
            let row = Row::new(point, solids);
            // A point that is still apart may close the gap, and no more.
            let mut least_speed = -row.gap.max(zero) * world.inverse_h;
            if restitution.is_positive() {
                let closing = -row.normal.dot(row.velocity(&[a.before, b.before]));
                if (world.resting_speed - least_speed).less(closing) {
                    least_speed = restitution * closing;
                    gone = one;
                }
            }
            let masses = copies.masses(&row);
            unknowns.push(Unknown { row, least_speed, masses, push: point.push, friction: point.friction });
        }
        // A sweep goes there and back. One way alone is not symmetric, and makes a tall stack sway ever more.
        for _ in 0..if gone.less(one) { 1 } else { IMPACT_SWEEPS } {
            let last = unknowns.len() - 1;
            for turn in 0..=2 * last {
                copies.project(&mut unknowns[last - last.abs_diff(turn)], friction);
            }
        }

        let share = one - S::splat(0.5) * (one - gone) * (one - gone);
        for (point, &Unknown { push, friction, .. }) in self.points.iter_mut().zip(&unknowns) {
            let fading = (point.fading + (push - point.push) * share).min(push).max(-push);
            point.push = push - fading * gone;
            point.fading = fading - fading * gone;
            point.friction = friction * point.push.div_or_zero(push).min(one);
        }
        self.undo_overlap(world, solids, &unknowns, copies)
    }

    /// A light body under a heavy one would be driven into the floor. So a body that is deep in a collider, or in another
    /// such body, stands firm against whatever presses on it. This is shock propagation (Guendelman, Bridson and Fedkiw 2003).
    #[inline(always)]
    fn undo_overlap(
        &mut self,
        world: &World<S>,
        solids @ [a, b]: [&Solid<S>; 2],
        unknowns: &[Unknown<S>],
        mut copies: Copies<S>,
    ) -> Response<S> {
        let tolerance = shared_tolerance(solids);
        let slop = tolerance * S::splat(SLOP);
        let overlapping = unknowns.iter().map(|each| &each.row).filter(|row| row.gap.less(-slop));
        let mut response = Response { impulses: copies.sums(solids), ..Response::none() };
        let [lower, upper] = if a.footing < b.footing { [1, 0] } else { [0, 1] };
        // A body cannot stand on the one that has its footing from it.
        let is_firm = a.footing != b.footing && self.footings[lower] == 0;
        self.footings = [0; 2];
        if overlapping.clone().next().is_none() {
            return response;
        }
        if is_firm && overlapping.clone().any(|row| row.gap.less(-tolerance * S::splat(DEEP))) {
            self.footings[upper] = solids[lower].footing - 1;
        }
        if is_firm && solids[lower].w.linear.is_positive() {
            copies.w[lower] = InverseMass::of_point(S::zero());
            copies.twists[lower] = solids[lower].twist;
            for row in overlapping.clone().chain(overlapping.clone().rev()) {
                copies.open(row, S::zero());
            }
            response.impulses[upper] = copies.sums(solids)[upper];
        }
        (copies.twists, copies.sum) = ([Twist::zero(); 2], Twist::zero());
        for row in overlapping {
            let speed = ((-row.gap - slop) * S::splat(CORRECTION) * world.inverse_h).min(S::splat(PARTING_SPEED));
            copies.open(row, speed - row.normal.dot(row.flow));
        }
        Response { partings: copies.sums(solids), ..response }
    }
}
