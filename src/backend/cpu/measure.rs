//! Measurements. Sums are taken in fixed blocks, and then the blocks in order, so no bit depends on threads or width.

use glam::DVec3;
use rayon::prelude::*;

use super::lanes::Lanes;
use super::vector::{Vector, WIDEST};
use super::{Cpu, threads};
use crate::backend::surroundings::Surroundings;
use crate::backend::{Observer, Summary};
use crate::error::Result;
use crate::kernel::Particle;
use crate::kernel::integrate::Integrator;
use crate::math::{Bounds, Vec3};
use crate::model::Moment;

const BLOCK: u32 = 1024;

impl<L: Vector> Cpu<L> {
    pub(super) fn summarise(&self, body: usize, moment: &Moment) -> Result<Summary> {
        let about = &self.model.bodies[body];
        let observer = Observer::new(self, &self.model, moment, body, 0..about.room())?;
        let (roll, oldest) = (about.roll_call_at(moment), about.live(moment).start);
        let around = Surroundings::<L>::forces_alone(&self.model, &moment.settings);
        let is_plain = about.is_free() && about.weights.len() == 1;

        let mut blocks = vec![Summary::EMPTY; about.room().div_ceil(BLOCK) as usize];
        let summarise = |(nth, summary): (usize, &mut Summary)| {
            let slots = nth as u32 * BLOCK..about.room().min((nth as u32 + 1) * BLOCK);
            *summary = if is_plain && slots.len() == BLOCK as usize && roll.all_elders(slots.clone()) {
                let vectors = &self.free[body][slots.start as usize / L::WIDTH..slots.end as usize / L::WIDTH];
                L::run(
                    #[inline(always)]
                    || of_vectors(&around, moment.staggered_by(about.family), about.weights[0].mass, vectors),
                )
            } else {
                let live = slots.map(|slot| roll.rank(slot)).filter(|&rank| rank < roll.live);
                let indices = live.map(|rank| oldest + u64::from(rank));
                let each = indices.map(|index| observer.summary(index, self.particle(body, about.slot(index))));
                each.fold(Summary::EMPTY, Summary::merge)
            };
        };
        let work = u64::from(about.room()) * if is_plain { 1 } else { 10 };
        threads::enter(work, || threads::share(blocks.par_iter_mut().enumerate(), work, summarise));
        Ok(blocks.into_iter().fold(Summary::EMPTY, Summary::merge))
    }
}

/// For particles of one mass, which nothing pins or joins.
#[inline(always)]
fn of_vectors<L: Vector>(
    around: &Surroundings<L>,
    staggered_by: Option<Integrator>,
    mass: f64,
    vectors: &[Particle<L>],
) -> Summary {
    let (mut low, mut high, mut not_finite) = (vectors[0].position, vectors[0].position, Vec3::<L>::zero());
    let (mut squares, mut potentials) = ([L::zero(); WIDEST / 4], [L::zero(); WIDEST / 4]);
    for (nth, &particle) in vectors.iter().enumerate() {
        let (x, sum) = (particle.position, nth % (WIDEST / L::WIDTH));
        let v = match staggered_by {
            Some(integrator) => around.caught_up(integrator, particle, None),
            None => particle.carried,
        };
        (low, high) = (low.zip(x, L::min), high.zip(x, L::max));
        // Zero times what is not finite is NaN.
        not_finite += x * L::zero() + v * L::zero();
        squares[sum] = squares[sum] + v.dot(v);
        potentials[sum] = potentials[sum] + around.pull(x, Vec3::zero()).potential;
    }
    let total = |sums: &[L]| sums.iter().flat_map(L::lanes).map(|&sum| f64::from(sum)).sum::<f64>();
    let points = |vector: Vec3<L>| (0..L::WIDTH).map(move |lane| vector.lane(lane).wide());
    Summary {
        kinetic: 0.5 * mass * total(&squares),
        potential: mass * total(&potentials),
        bounds: Bounds::around(points(low).chain(points(high))),
        finite: points(not_finite).all(DVec3::is_finite),
    }
}
