//! Solves a manifold for impulses, starting from those of the last substep.
//!
//! All manifolds are solved at once, each with a share of its bodies' masses (Tonge, Benevolenski and Voroshilov 2012),
//! so their order does not matter. The remembered impulses are what hold a stack up, and keep it from creeping. Overlap
//! is undone apart from them, and adds no speed.
//!
//! An impulse that is remembered and added to acts as a spring. So that a stack does not ring or bounce, part of it fades,
//! as stress does in a viscoelastic solid.

use arrayvec::ArrayVec;

use super::manifold::{ContactPoint, SLOP};
use super::picks::MOST_POINTS;
use super::problem::{Impulses, Problem, Side};
use crate::math::{Lane, Vec3};
use crate::physics::World;
use crate::physics::rigid::kernel::{InverseMass, PARTING_SPEED, Twist};

/// The weight of a resting contact, in m/s. One that closes faster than this adds the excess, so that it gets nearly all
/// of a body's mass. An *impact* begins when a weight doubles.
pub const RESTING_WEIGHT: f64 = 0.02;
/// The sweeps over a manifold's points as an impact begins, with no remembered impulse to start from. Otherwise there is one.
pub const IMPACT_SWEEPS: u32 = 4;
/// The sweeps in a bounce or a hard impact, which has only this substep in which to come out right.
pub const BOUNCE_SWEEPS: u32 = 16;
/// An impact is hard if two points must lose this many m/s. With few sweeps, a box that lands flat would leave sideways.
pub const HARD_IMPACT: f64 = 0.5;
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

/// A contact point along the world's axes.
struct Row<L> {
    normal: Vec3<L>,
    /// From each centre of mass.
    arms: [Vec3<L>; 2],
    gap: L,
    flow: Vec3<L>,
}

impl<L: Lane> Row<L> {
    #[inline(always)]
    fn new(point: &ContactPoint<L>, [a, b]: &[Side<L>; 2]) -> Self {
        let apart = a.centre - b.centre;
        let core = a.world_from_local(point.point);
        let normal = b.world_from_local(point.normal);
        let arm = core - normal * a.rounding;
        Self {
            normal,
            arms: [arm + a.offset, apart + arm + b.offset],
            gap: normal.dot(apart + core) - point.offset,
            flow: point.flow,
        }
    }

    #[inline(always)]
    fn velocity(&self, [a, b]: &[Twist<L>; 2]) -> Vec3<L> {
        a.at(self.arms[0]) - b.at(self.arms[1]) - self.flow
    }
}

/// A row as it is being solved.
struct Unknown<L> {
    row: Row<L>,
    least_speed: L,
    /// See [`Copies::masses`].
    masses: [L; 2],
    push: L,
    friction: Vec3<L>,
}

/// A manifold's own copies of its two bodies, and the sum of its impulses on the first.
struct Copies<L> {
    w: [InverseMass<L>; 2],
    twists: [Twist<L>; 2],
    sum: Twist<L>,
}

impl<L: Lane> Copies<L> {
    /// The impulse for each m/s, along a point's normal and across it. By Gershgorin's bound, they are small enough that
    /// the two together never overshoot.
    #[inline(always)]
    fn masses(&self, row: &Row<L>) -> [L; 2] {
        let mut response = Vec3::zero();
        let mut trace = L::zero();
        for nth in 0..2 {
            let (w, arm) = (&self.w[nth], row.arms[nth]);
            let [x, y, z] = w.angular;
            response += w.turn(arm.cross(row.normal)).cross(arm);
            trace = trace + ((x.x + y.y + z.z) * arm.dot(arm) - arm.dot(w.turn(arm)));
        }
        let along = row.normal.dot(response);
        let shared = self.w[0].linear + self.w[1].linear + (response - row.normal * along).length();
        [L::splat(1.0) / (shared + along), L::splat(1.0) / (shared + trace - along)]
    }

    #[inline(always)]
    fn apply(&mut self, row: &Row<L>, impulse: Vec3<L>) {
        let on_first = Twist::impulse(impulse, row.arms[0]);
        self.sum += on_first;
        self.twists[0] += self.w[0].response(on_first);
        self.twists[1] += self.w[1].response(Twist::impulse(-impulse, row.arms[1]));
    }

    #[inline(always)]
    fn project(&mut self, wanted: L::Mask, each: &mut Unknown<L>, coefficient: L) {
        let Unknown { ref row, least_speed, masses: [along, across], push, friction } = *each;
        let velocity = row.velocity(&self.twists);
        let speed = row.normal.dot(velocity);
        let acts = wanted & (push.is_positive() | speed.less(least_speed));
        if L::any(acts) {
            each.push = L::select(acts, (push + (least_speed - speed) * along).max(L::zero()), push);
            let needed = friction - (velocity - row.normal * speed) * across;
            let grip = (coefficient * each.push).div_or_zero(needed.length()).min(L::splat(1.0));
            each.friction = Vec3::select(acts, needed * grip, friction);
            self.apply(row, row.normal * (each.push - push) + (each.friction - friction));
        }
    }

    /// Makes a point open at no less than `speed`.
    #[inline(always)]
    fn open(&mut self, wanted: L::Mask, row: &Row<L>, speed: L) {
        let lacking = speed - row.normal.dot(row.velocity(&self.twists));
        let acts = wanted & lacking.is_positive();
        if L::any(acts) {
            let w = self.w[0].along(row.normal, row.arms[0]) + self.w[1].along(row.normal, row.arms[1]);
            self.apply(row, row.normal * L::select(acts, lacking / w, L::zero()));
        }
    }

    /// The sum of the impulses on each solid. There is none on a copy that cannot move.
    #[inline(always)]
    fn sums(&self, [a, b]: &[Side<L>; 2]) -> [Twist<L>; 2] {
        [
            Twist::select(self.w[0].linear.is_positive(), self.sum, Twist::zero()),
            Twist::select(self.w[1].linear.is_positive(), self.sum.reaction(a.apart_from(b)), Twist::zero()),
        ]
    }
}

/// The share of a fading impulse that goes in a substep at rest.
#[inline(always)]
fn relaxation<L: Lane>(world: &World<L>) -> L {
    (world.h * L::splat(1.0 / RELAXATION_TIME)).min(L::splat(1.0))
}

impl<L: Lane> Problem<L> {
    /// Sets the weight, and returns the remembered impulses on each solid.
    #[inline(always)]
    pub fn warm_start(&mut self, world: &World<L>, points: &mut [ContactPoint<L>]) -> Impulses<L> {
        let [zero, one, resting] = [L::zero(), L::splat(1.0), L::splat(RESTING_WEIGHT)];
        let [a, b] = &self.sides;
        let slop = self.tolerance * L::splat(SLOP);
        let mut sum = Twist::zero();
        let mut weight = zero;
        for point in points {
            let row = Row::new(point, &self.sides);
            let closing = -row.normal.dot(row.velocity(&[a.twist, b.twist]));
            let touches = point.push.is_positive() | (row.gap - closing * world.h).less(slop);
            weight = L::select(touches, weight.max(resting).max(closing - world.resting_speed), weight);
            point.friction -= row.normal * row.normal.dot(point.friction);
            sum += Twist::impulse(row.normal * point.push + point.friction, row.arms[0]);
        }
        let begins = (self.weight.max(resting) * L::splat(2.0)).less(weight);
        let shock = L::select(begins, one, self.shock / (one + self.shock * L::splat(1.0 / IMPACT_FADING)));
        // A weight falls gradually, or a body between two others would rattle from one to the other.
        let kept = self.weight * (one - shock.max(relaxation(world)) * L::splat(0.5));
        let touches = weight.is_positive();
        self.weight = L::select(touches, weight.max(kept), zero);
        self.shock = L::select(touches, shock, zero);
        self.footings = [L::select(touches, self.footings[0], zero), L::select(touches, self.footings[1], zero)];
        Impulses { lasting: [sum, sum.reaction(a.apart_from(b))], parting: [Twist::zero(); 2] }
    }

    /// Finds the further impulses. The weight must be positive. Nothing fades until the last iteration of a substep, so
    /// that each can take back what the one before overdid.
    #[inline(always)]
    pub fn solve(&mut self, world: &World<L>, points: &mut [ContactPoint<L>], is_last: bool) -> Impulses<L> {
        let [zero, one] = [L::zero(), L::splat(1.0)];
        let [a, b] = &self.sides;
        let friction = L::select(b.w.linear.is_positive(), (a.friction * b.friction).sqrt(), b.friction);
        // A point that ends an impact's first substep just short of touching bounces in the second.
        let is_early = L::splat(EARLY_SHOCK).less(self.shock);
        let restitution = L::select(is_early, a.restitution.max(b.restitution), zero);
        let w = [a.w.times(a.load / self.weight), b.w.times(b.load / self.weight)];
        let mut copies = Copies { w, twists: [a.twist, b.twist], sum: Twist::zero() };

        let mut gone = relaxation(world).max(self.shock);
        let mut sweeps = L::select(gone.less(one), one, L::splat(IMPACT_SWEEPS.into()));
        let mut unknowns = ArrayVec::<_, MOST_POINTS>::new();
        let mut hard_points = zero;
        for point in &*points {
            let row = Row::new(point, &self.sides);
            // A point that is still apart may close the gap, and no more.
            let mut least_speed = -row.gap.max(zero) * world.inverse_h;
            if L::any(is_early) {
                let lacking = least_speed - row.normal.dot(row.velocity(&copies.twists));
                hard_points = hard_points + L::select(is_early & L::splat(HARD_IMPACT).less(lacking), one, zero);
            }
            if L::any(restitution.is_positive()) {
                let closing = -row.normal.dot(row.velocity(&[a.before, b.before]));
                let bounces = restitution.is_positive() & (world.resting_speed - least_speed).less(closing);
                least_speed = L::select(bounces, restitution * closing, least_speed);
                gone = L::select(bounces, one, gone);
                sweeps = L::select(bounces, L::splat(BOUNCE_SWEEPS.into()), sweeps);
            }
            let masses = copies.masses(&row);
            unknowns.push(Unknown { row, least_speed, masses, push: point.push, friction: point.friction });
        }
        sweeps = L::select(one.less(hard_points), L::splat(BOUNCE_SWEEPS.into()), sweeps);
        gone = L::select(one.less(hard_points), one, gone);
        // A sweep goes there and back. One way alone is not symmetric, and makes a tall stack sway ever more.
        let last = unknowns.len() - 1;
        let bounces = L::splat(IMPACT_SWEEPS.into()).less(sweeps);
        while L::any(sweeps.is_positive()) {
            for turn in 0..2 * last + 1 {
                copies.project(sweeps.is_positive(), &mut unknowns[last - last.abs_diff(turn)], friction);
            }
            sweeps = sweeps - one;
        }
        if L::any(bounces) {
            let share = L::select(bounces, self.share_of_bounce(points, &unknowns, &copies), one);
            copies.sum = copies.sum.times(share);
            for nth in 0..points.len() {
                let each = &mut unknowns[nth];
                each.push = each.push + (points[nth].push - each.push) * (one - share);
                each.friction += (points[nth].friction - each.friction) * (one - share);
            }
        }

        let share = one - L::splat(0.5) * (one - gone) * (one - gone);
        let gone = if is_last { gone } else { zero };
        for nth in 0..points.len() {
            let (point, &Unknown { push, friction, .. }) = (&mut points[nth], &unknowns[nth]);
            let fading = (point.fading + (push - point.push) * share).min(push).max(-push);
            point.push = push - fading * gone;
            point.fading = fading - fading * gone;
            point.friction = friction * point.push.div_or_zero(push).min(one);
        }
        self.undo_overlap(world, &unknowns, &mut copies)
    }

    /// The most of a bounce's impulse that gains no energy. With friction, Newton's law of restitution can gain some.
    #[inline(always)]
    fn share_of_bounce(&self, points: &[ContactPoint<L>], unknowns: &[Unknown<L>], copies: &Copies<L>) -> L {
        // The work of an impulse is its product with the mean of the velocities before and after.
        let [mut at_first, mut before, mut after] = [L::zero(); 3];
        let [a, b] = &self.sides;
        for nth in 0..points.len() {
            let Unknown { ref row, push, friction, .. } = unknowns[nth];
            let further = row.normal * (push - points[nth].push) + (friction - points[nth].friction);
            at_first = at_first + further.dot(row.velocity(&[a.before, b.before]));
            before = before + further.dot(row.velocity(&[a.twist, b.twist]));
            after = after + further.dot(row.velocity(&copies.twists));
        }
        // An earlier iteration may have taken energy that this one can give back.
        let most = -before.min(at_first);
        let gains = most.less(after) & most.is_positive();
        L::select(gains, (most - before).div_or_zero(after - before).max(L::zero()).min(L::splat(1.0)), L::splat(1.0))
    }

    /// A light body under a heavy one would be driven into the floor. So a body that is deep in a collider, or in another
    /// such body, stands firm against whatever presses on it. This is shock propagation (Guendelman, Bridson and Fedkiw 2003).
    #[inline(always)]
    fn undo_overlap(&mut self, world: &World<L>, unknowns: &[Unknown<L>], copies: &mut Copies<L>) -> Impulses<L> {
        let zero = L::zero();
        let [a, b] = &self.sides;
        let slop = self.tolerance * L::splat(SLOP);
        let mut depth = zero;
        for each in unknowns {
            depth = depth.max(-each.row.gap);
        }
        // A body cannot stand on the one that has its footing from it.
        let stands = [
            a.footing.less(b.footing) & !self.footings[1].is_positive(),
            b.footing.less(a.footing) & !self.footings[0].is_positive(),
        ];
        let is_deep = (self.tolerance * L::splat(DEEP)).less(depth);
        let passed_on = L::select(is_deep, a.footing.max(b.footing) - L::splat(1.0), zero);
        self.footings = [L::select(stands[0], passed_on, zero), L::select(stands[1], passed_on, zero)];

        let mut lasting = copies.sums(&self.sides);
        let is_one_way = (stands[0] | stands[1]) & b.w.linear.is_positive() & slop.less(depth);
        if L::any(is_one_way) {
            for nth in 0..2 {
                let is_firm = is_one_way & stands[1 - nth];
                copies.w[nth] = copies.w[nth].times(L::select(is_firm, zero, L::splat(1.0)));
                copies.twists[nth] = Twist::select(is_firm, self.sides[nth].twist, copies.twists[nth]);
            }
            for turn in 0..2 * unknowns.len() {
                let row = &unknowns[turn.min(2 * unknowns.len() - 1 - turn)].row;
                copies.open(is_one_way & row.gap.less(-slop), row, zero);
            }
            let sums = copies.sums(&self.sides);
            for nth in 0..2 {
                lasting[nth] = Twist::select(is_one_way & stands[nth], sums[nth], lasting[nth]);
            }
        }
        (copies.twists, copies.sum) = ([Twist::zero(); 2], Twist::zero());
        for Unknown { row, .. } in unknowns {
            let speed = ((-row.gap - slop) * L::splat(CORRECTION) * world.inverse_h).min(L::splat(PARTING_SPEED));
            copies.open(row.gap.less(-slop), row, speed - row.normal.dot(row.flow));
        }
        Impulses { lasting, parting: copies.sums(&self.sides) }
    }
}
