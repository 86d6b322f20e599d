//! What the reference's code for balloons, seams and tearing needs of the pool.

use rayon::prelude::*;

use super::pool::Pool;
use super::threads::share;
use super::vector::Vector;
use super::{Context, lanes};
use crate::backend::reference::Progress;
use crate::math::Vec3;
use crate::model::Tears;

/// Only once it has been [gathered](Pool::gathered).
impl<L: Vector> Progress<f32> for Pool<L> {
    fn position(&self, slot: u32) -> Vec3<f32> {
        self.homes[slot as usize].read(&self.records).position()
    }
    fn displacement(&self, slot: u32) -> Vec3<f32> {
        self.homes[slot as usize].read(&self.records).displacement()
    }
    fn area(&self, slot: u32) -> Vec3<f32> {
        let (tile, place) = self.homes[slot as usize].split();
        lanes::get(&self.tiles[tile].areas, place)
    }
    fn displace(&mut self, slot: u32, by: Vec3<f32>) {
        let (tile, place) = self.homes[slot as usize].split();
        self.records[tile].0[place].displace(by);
    }
}

impl<L: Vector> Pool<L> {
    pub fn strain(&mut self, step: &Context<L>, tears: &Tears, work: u64) {
        let mut wishes = std::mem::take(&mut self.wishes);
        share(wishes.par_iter_mut().enumerate(), work, |(fray, wish)| {
            *wish = step.scalar.wish(fray, tears, |slot| self.particle(slot).position)
        });
        self.wishes = wishes;
    }

    pub fn split(&mut self, step: &Context<L>, tears: &Tears) -> Option<Tears> {
        let (tears, splits) = step.scalar.split(&self.wishes, tears, |slot| self.particle(slot).position)?;
        splits.into_iter().for_each(|[old, new]| self.set_particle(new, self.particle(old)));
        Some(tears)
    }
}
