//! Tearing, once a step. It searches and branches, so the cpu backend runs this very code.

use super::passes::Step;
use crate::kernel::tear::{PARTED, Wish, yields_to};
use crate::math::{Scalar, Vec3};
use crate::model::skin::beside;
use crate::model::tearing::{Fray, NEVER};
use crate::model::{Model, Pool, Tears};

/// A backend's tears, and the pool that they make of the model's.
pub struct Torn {
    pub tears: Tears,
    pool: Option<Pool>,
}

impl Torn {
    pub fn new(model: &Model, tears: Tears) -> Self {
        Self { pool: tears.scars.iter().any(|scar| scar.born[0] > 0).then(|| model.pool.torn(&tears)), tears }
    }

    pub fn renew(&mut self, model: &Model, tears: Tears) {
        // The old pool goes first, or memory would have to hold three.
        self.pool = None;
        *self = Self::new(model, tears);
    }

    pub fn pool<'a>(&'a self, model: &'a Model) -> &'a Pool {
        self.pool.as_ref().unwrap_or(&model.pool)
    }
}

impl<S: Scalar> Step<'_, S> {
    /// The most stretched of a vertex's edges, among those past the limit that have some of its triangles behind them.
    pub fn wish(&self, number: usize, tears: &Tears, x: impl Fn(u32) -> Vec3<S>) -> Wish<S> {
        let (skin, tearing) = (&self.pool.skin, &self.pool.tearing);
        let (fray, mut wish) = (tearing.frays[number], Wish::none());
        let (fan, mut worst) = (skin.fans.of(fray.slot), S::splat(fray.limit));
        for &corner in fan {
            let (slot, crease) = (skin.corners[corner as usize], &tearing.creases[corner as usize]);
            for (nth, other) in beside(corner).into_iter().enumerate() {
                let span = x(skin.corners[other]) - x(slot);
                let strain = span.length() / S::splat(crease.rests[nth]) - S::splat(1.0);
                if worst.less(strain) {
                    let piece = corners_where(fan, |each| skin.corners[each as usize] == slot);
                    let leaving = piece & crease.sides[nth];
                    if leaving != 0 && leaving != piece {
                        (wish, worst) = (Wish { strain, span, slot, leaving }, strain);
                    }
                }
            }
        }
        if tears.scars[number].born.contains(&0) {
            self.parted(fray, tears).unwrap_or(wish)
        } else {
            Wish { leaving: 0, ..wish }
        }
    }

    /// Where tears have cut some of a vertex's triangles off from the rest, those. Otherwise scraps would hang by a point.
    fn parted(&self, fray: Fray, tears: &Tears) -> Option<Wish<S>> {
        let (corners, fan) = (&self.pool.skin.corners, self.pool.skin.fans.of(fray.slot));
        let is_near_a_tear = fan.iter().flat_map(|&corner| beside(corner)).any(|other| tears.copies[other] > 0);
        fan.iter().filter(|_| is_near_a_tear && fray.limit < NEVER).find_map(|&seed| {
            let slot = corners[seed as usize];
            let piece = corners_where(fan, |each| corners[each as usize] == slot);
            let (mut joined, mut before) = (corners_where(fan, |each| each == seed), 0);
            while std::mem::replace(&mut before, joined) != joined {
                for (_, &corner) in (0..u32::BITS).zip(fan).filter(|(bit, _)| before >> bit & 1 != 0) {
                    let ends = beside(corner).map(|other| corners[other]);
                    joined |= piece
                        & corners_where(fan, |each| beside(each).iter().any(|&other| ends.contains(&corners[other])));
                }
            }
            (joined != piece).then(|| Wish { strain: S::splat(PARTED), span: Vec3::zero(), slot, leaving: joined })
        })
    }

    /// The tears after this step's splits, if they differ; and for each split, its old slot and its new.
    pub fn split(
        &self,
        wishes: &[Wish<S>],
        tears: &Tears,
        x: impl Fn(u32) -> Vec3<S>,
    ) -> Option<(Tears, Vec<[u32; 2]>)> {
        let (skin, tearing) = (&self.pool.skin, &self.pool.tearing);
        let mut outcome = None;
        for (number, wish) in wishes.iter().enumerate().filter(|(_, wish)| wish.strain.is_positive()) {
            let (fray, scar) = (tearing.frays[number], tears.scars[number]);
            let fan = skin.fans.of(fray.slot);
            let mut neighbours = fan
                .iter()
                .flat_map(|&corner| beside(corner))
                .map(|other| &wishes[tearing.creases[other].fray as usize]);
            let spare = scar.born.iter().position(|&step| step == 0);
            if scar.is_spent
                || (spare.is_some() && neighbours.any(|other| yields_to(wish, other, x(other.slot) - x(wish.slot))))
            {
                continue;
            }
            let (tears, splits) = outcome.get_or_insert_with(|| (tears.clone(), Vec::new()));
            let Some(spare) = spare else {
                tears.scars[number].is_spent = true;
                continue;
            };
            tears.scars[number].born[spare] = (self.moment.step + 1).min(u32::MAX.into()) as u32;
            for (_, &corner) in (0..u32::BITS).zip(fan).filter(|(bit, _)| wish.leaving >> bit & 1 != 0) {
                tears.copies[corner as usize] = spare as u8 + 1;
            }
            splits.push([wish.slot, fray.slot + spare as u32 + 1]);
        }
        outcome
    }
}

/// A bit for each corner of a fan that passes a test.
fn corners_where(fan: &[u32], test: impl Fn(u32) -> bool) -> u32 {
    (0..u32::BITS).zip(fan).map(|(bit, &corner)| u32::from(test(corner)) << bit).sum()
}
