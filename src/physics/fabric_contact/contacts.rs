//! Turns pairs into contacts on the host, and shares each particle's mass among its contacts.

use super::bounds::ones;
use super::guard::{clearance, first_touch};
use super::kernel::{FIRM_REACH, Push, Round, push};
use super::path::{Path, arms, relative};
use super::proximity::{Arms, Proximity, proximity, span};
use super::search::Pair;
use crate::math::{Lane, Scalar, Vec3};

/// No particle is moved by more than a contact's correction over this. Otherwise a contact beside a pin would use the
/// triangle as a long lever, and fling its far corner.
pub const LEAST_LEVER: f64 = 0.3;

/// How many pairs are looked through at once for those that are due.
pub const PAIRS_A_LOOK: usize = 1024;

/// A push on the N particles of a pair or a crossing.
#[derive(Clone, Copy)]
pub struct Contact<S, const N: usize> {
    pub slots: [u32; N],
    pub levers: [S; N],
    pub push: Push<S>,
}

/// What a round's contacts add up to, at one slot.
#[derive(Clone, Copy)]
pub struct Sums<S> {
    /// The sum of overlap × |lever|.
    pub load: S,
    pub correction: Vec3<S>,
}

impl<S: Scalar> Sums<S> {
    pub fn zero() -> Self {
        Self { load: S::zero(), correction: Vec3::zero() }
    }
}

impl<S: Scalar, const N: usize> Contact<S, N> {
    #[inline(always)]
    pub fn add_loads(&self, sums: &mut [Sums<S>]) {
        for nth in 0..N {
            let sum = &mut sums[self.slots[nth] as usize];
            sum.load = sum.load + self.levers[nth].abs() * self.push.overlap;
        }
    }

    /// Each contact gets a share of each mass in proportion to its overlap, as in
    /// [`impulse_per_metre`](crate::physics::contact::primitive::impulse_per_metre).
    #[inline(always)]
    pub fn add_corrections(&self, paths: &[Path<S>], sums: &mut [Sums<S>]) {
        let mut moves = self.levers;
        let mut loaded = S::zero();
        let mut alone = S::zero();
        for (share, &slot) in moves.iter_mut().zip(&self.slots) {
            *share = *share * paths[slot as usize].w();
            loaded = loaded + share.abs() * sums[slot as usize].load;
            alone = alone + share.abs();
        }
        let mobility = loaded.max(alone * self.push.overlap * S::splat(LEAST_LEVER));
        let impulse = self.push.correction * self.push.overlap.div_or_zero(mobility);
        for (&share, &slot) in moves.iter().zip(&self.slots) {
            sums[slot as usize].correction += impulse * share;
        }
    }
}

/// How much closer a pair with this [`clearance`] can come, and not be pushed by a later round.
#[inline(always)]
pub fn slack<L: Lane>(ends: Arms<L>, near: Proximity<L>, reach: L, clearance: L) -> L {
    (near.normal.dot(span(ends, near.levers)) - reach * L::splat(FIRM_REACH)).min(clearance)
}

/// Finds the pairs that are due for a test, or will be within `early` times their reach, and returns their count. Each of
/// them is left with its odometers' sum in [`Pair::due_at`].
pub fn pick_due(pairs: &mut [Pair], odometers: &[f32], early: f32, due: &mut [u16; PAIRS_A_LOOK]) -> usize {
    let sum = |&Pair { slots: [a, b, c, d], .. }: &Pair| {
        (odometers[a as usize] + odometers[b as usize]) + (odometers[c as usize] + odometers[d as usize])
    };
    let mut count = 0;
    for (first, run) in (0..).step_by(64).zip(pairs.chunks(64)) {
        // A branch would be mispredicted. A store at a place that depends on the test would hold up every later load,
        // on a processor that does not speculate past stores.
        let is_due = |pair: &Pair| !(sum(pair) + early * pair.reach).less(pair.due_at);
        for nth in ones(run.iter().rfold(0, |bits, pair| 2 * bits + u64::from(is_due(pair)))) {
            due[count % PAIRS_A_LOOK] = first + nth as u16;
            count += 1;
        }
    }
    due[..count].iter().for_each(|&nth| pairs[nth as usize].due_at = sum(&pairs[nth as usize]));
    count
}

/// What the test of one batch's pairs has found.
#[derive(Clone)]
pub struct Found<S> {
    pub contacts: Vec<Contact<S, 4>>,
    pub unsafe_pairs: Vec<[u32; 4]>,
}

impl<S: Scalar> Found<S> {
    pub const NOTHING: Self = Self { contacts: Vec::new(), unsafe_pairs: Vec::new() };

    pub fn clear(&mut self) {
        self.unsafe_pairs.clear();
        self.contacts.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.contacts.is_empty() && self.unsafe_pairs.is_empty()
    }

    /// Tests one pair, and returns its [`slack`]. A safe pair is pushed apart where it ends, and an unsafe one where it
    /// first came too close.
    pub fn test(&mut self, round: &Round<S>, are_edges: bool, pair: &Pair, paths: &[Path<S>]) -> f32 {
        let [a, b, c, d] = pair.slots;
        let rows = [paths[a as usize].row, paths[b as usize].row, paths[c as usize].row, paths[d as usize].row];
        let [starts, ends] = [arms(&rows, 0), arms(&rows, 4)];
        let reach = S::splat(pair.reach.into());
        let mut near = proximity(are_edges, ends);
        let clearance = clearance(are_edges, starts, ends, near.normal, reach);
        let slack = slack(ends, near, reach, clearance).into() as f32;
        if !rows.iter().any(|row| row[3].is_positive()) {
            return slack;
        }
        if !clearance.is_positive()
            && let Some(touch) = first_touch(are_edges, starts, ends, reach)
        {
            near = touch;
            self.unsafe_pairs.push(pair.slots);
        }
        let earlier = relative(&pair.slots.map(|slot| paths[slot as usize].earlier), near.levers);
        let push = push(round, starts, ends, near, earlier, reach, S::splat(pair.friction.into()));
        if push.overlap.is_positive() {
            self.contacts.push(Contact { slots: pair.slots, levers: near.levers, push });
        }
        slack
    }
}
