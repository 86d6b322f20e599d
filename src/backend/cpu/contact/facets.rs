//! Particles against facets. Lanes find which of the listed ones touch, and those go through the reference's own code.

use std::ops::Range;

use rayon::prelude::*;

use super::sorted::{Candidates, Sorted};
use super::{Tables, Touching};
use crate::backend::cpu::Context;
use crate::backend::cpu::lanes::{self, Lanes, across};
use crate::backend::cpu::pool::Pool;
use crate::backend::cpu::threads::share;
use crate::backend::cpu::vector::{Vector, WIDEST};
use crate::backend::reference::{Press, Progress, Step, recall};
use crate::kernel::contact::Response;
use crate::kernel::facet::{closest, facet_contact, from_spot};
use crate::kernel::grid::LEEWAY;
use crate::math::{Lane, Vec3};
use crate::mesh::Adjacency;
use crate::model::Touch;
use crate::plan::{Substep, pieces};

/// The facets that a thread searches round at once.
const TASK: u64 = 128;

/// One tile's.
pub struct Facets<L> {
    /// Each slot with each facet of its list, in order.
    listed: Vec<[u32; 2]>,
    entries: Vec<Entries<L>>,
    pub touches: Vec<Touch<f32>>,
    presses: Vec<(u32, Press<f32>)>,
    responses: Vec<(Response<f32>, [f32; 4])>,
}

/// A vector of `listed`.
struct Entries<L> {
    /// The particle's, and then the corners'.
    slots: [[u32; WIDEST]; 4],
    reach: L,
}

/// For each slot, the facets near it, in order. One may come twice.
pub(super) fn find<L: Vector>(
    step: &Step<f32>,
    tables: &Tables,
    sorted: &[Sorted],
    work: u64,
) -> Option<Adjacency<u32>> {
    let contacts = Some(step.contacts()).filter(|contacts| contacts.has_facets())?;
    let each = contacts.kinds.iter().enumerate().flat_map(|(body, kind)| {
        let first = kind.facets.start;
        pieces(kind.facets.len() as u32, TASK)
            .map(move |piece| (body, first + piece.start..first + piece.end, Vec::new()))
    });
    let mut tasks = Vec::from_iter(each);
    tasks.sort_by_key(|(_, facets, _)| facets.start);
    share(tasks.par_iter_mut(), work, |(body, facets, found)| {
        for (tier, sorted) in contacts.tiers.iter().zip(sorted) {
            if tier.bodies.iter().any(|&own| contacts.meets(own, *body)) {
                L::run(
                    #[inline(always)]
                    || {
                        for facet in facets.clone() {
                            round_facet::<L>(step, tables, sorted, tier.largest_radius, *body, facet, found);
                        }
                    },
                );
            }
        }
    });
    Some(Adjacency::new(tables.listed_at.len(), tasks.iter().flat_map(|(.., found)| found).copied()))
}

#[inline(always)]
fn round_facet<L: Vector>(
    step: &Step<f32>,
    tables: &Tables,
    sorted: &Sorted,
    largest_radius: f64,
    body: usize,
    facet: u32,
    found: &mut Vec<(u32, u32)>,
) {
    let (contacts, [a, b, c]) = (step.contacts(), step.corners(facet));
    let (Some(a), Some(b), Some(c)) = (tables.listed_at(a), tables.listed_at(b), tables.listed_at(c)) else { return };
    let radius = contacts.kinds[body].matter.radius;
    let reach = (radius + largest_radius + contacts.margin) as f32 * LEEWAY;
    let (low, high) = (a.zip(b, Lane::min).zip(c, Lane::min), a.zip(b, Lane::max).zip(c, Lane::max));
    sorted.visit(
        low - Vec3::new(reach, reach, reach),
        high + Vec3::new(reach, reach, reach),
        #[inline(always)]
        |points: Candidates<L>| {
            let arms = [(b - a).cast(), (c - a).cast(), points.position - a.cast()];
            let (away, reach) =
                (from_spot(arms, closest(arms)), points.matter.radius + L::splat(radius) + L::splat(contacts.margin));
            let (slots, count) = points.slot.keep(points.are_real & away.dot(away).less(reach * reach));
            for &slot in &slots.lanes()[..count] {
                let slot = slot as u32;
                if contacts.meets(contacts.body_of[slot as usize] as usize, body)
                    && !contacts.kin.of(slot).contains(&facet)
                {
                    found.push((slot, facet));
                }
            }
        },
    );
}

impl<L: Vector> Facets<L> {
    pub fn new() -> Self {
        Self {
            listed: Vec::new(),
            entries: Vec::new(),
            touches: Vec::new(),
            presses: Vec::new(),
            responses: Vec::new(),
        }
    }

    /// Returns how many lists overflowed.
    pub fn relist(&mut self, step: &Step<f32>, found: &Adjacency<u32>, slots: Range<u32>) -> u64 {
        let (contacts, mut overflows) = (step.contacts(), 0);
        self.listed.clear();
        for (slot, tier) in slots.filter_map(|slot| Some((slot, contacts.kind(slot).tier?))) {
            let mut facets = found.of(slot).chunk_by(u32::eq).map(|same| [slot, same[0]]);
            self.listed.extend(facets.by_ref().take(contacts.tiers[tier].most_facets as usize));
            overflows += u64::from(facets.next().is_some());
        }
        self.touches.retain(|touch| self.listed.binary_search(&[touch.slot, touch.other]).is_ok());
        self.entries.clear();
        self.entries.extend(self.listed.chunks(L::WIDTH).map(|listed| {
            let mut slots = [[0; WIDEST]; 4];
            for (lane, &[slot, facet]) in listed.iter().enumerate() {
                slots[0][lane] = slot;
                (0..3).for_each(|nth| slots[nth + 1][lane] = step.corners(facet)[nth]);
            }
            Entries { slots, reach: across(listed, |&[slot, facet]| step.reach(slot, step.corners(facet)[0]).into()) }
        }));
        overflows
    }

    fn find_presses(&mut self, step: &Step<f32>, tables: &Tables) {
        let at = |slot: u32| {
            let [x, y, z, _, dx, dy, dz, _] = tables.spheres[slot as usize];
            [Vec3::new(x, y, z), Vec3::new(dx, dy, dz)]
        };
        self.presses.clear();
        L::run(
            #[inline(always)]
            || {
                for (Entries { slots, reach }, listed) in self.entries.iter().zip(self.listed.chunks(L::WIDTH)) {
                    let (p, a) = (tables.spheres(&slots[0]), tables.spheres(&slots[1]));
                    let (b, c) = (tables.spheres(&slots[2]), tables.spheres(&slots[3]));
                    let arms = [b.position - a.position, c.position - a.position, p.position - a.position];
                    let shifts = [
                        b.displacement - a.displacement,
                        c.displacement - a.displacement,
                        p.displacement - a.displacement,
                    ];
                    let overlaps = facet_contact(arms, shifts, *reach).0.overlap.is_positive();
                    let (lanes, count) = L::from_fn(|lane| lane as f32).keep(overlaps);
                    for &lane in &lanes.lanes()[..count] {
                        if let Some(&[slot, facet]) = listed.get(lane as usize) {
                            self.presses.extend(step.press(at, slot, facet).map(|press| (facet, press)));
                        }
                    }
                }
            },
        );
    }

    fn bear(&mut self, step: &Step<f32>, loads: &[f32]) {
        let before = std::mem::replace(&mut self.touches, Vec::with_capacity(self.presses.len()));
        self.responses.clear();
        for (facet, press) in &self.presses {
            let mut touch = recall(&before, press.slots[0], *facet);
            self.responses.push(step.bear(press, loads, &mut touch));
            self.touches.push(touch);
        }
    }
}

impl<L: Vector> Touching<L> {
    pub fn lend(&self, pool: &mut Pool<L>, Context { scalar: step, .. }: &Context<L>) {
        for (lender, borrower, share) in self.near.iter().flat_map(|near| step.loans(&near.facets.touches)) {
            let (tile, place) = pool.homes[borrower as usize].split();
            let tile = &mut pool.tiles[tile];
            tile.ballasts.resize(tile.particles.len(), L::zero());
            let ballast = lanes::get(&tile.ballasts, place) + share * step.w(borrower) / step.w(lender);
            lanes::set(&mut tile.ballasts, place, ballast);
        }
    }

    pub fn repay(&self, pool: &mut Pool<L>, Context { scalar: step, .. }: &Context<L>) {
        for (lender, borrower, share) in self.near.iter().flat_map(|near| step.loans(&near.facets.touches)) {
            let (tile, place) = pool.homes[borrower as usize].split();
            let (record, tile) = (&mut pool.records[tile].0[place], &mut pool.tiles[tile]);
            let correction = record.displacement() - lanes::get(&tile.proposals, place).displacement;
            record.set_inverse_mass(step.w(borrower));
            lanes::set(&mut tile.ballasts, place, 0.0);
            pool.displace(lender, correction * share);
        }
    }

    /// The sums over each facet's presses are taken by one thread, in the reference's order.
    pub fn meet_facets(&mut self, pool: &mut Pool<L>, step: &Context<L>, substep: Substep) {
        if step.scalar.contacts().has_pairs() {
            self.publish(pool, step);
        }
        let Self { tables, near, loads, sums, .. } = self;
        let listed: usize = near.iter().map(|near| near.facets.listed.len()).sum();
        share(near.par_iter_mut(), listed as u64, |near| near.facets.find_presses(&step.scalar, tables));
        let presses: usize = near.iter().map(|near| near.facets.presses.len()).sum();
        near.iter().flat_map(|near| &near.facets.presses).for_each(|(_, press)| press.load(loads));
        share(near.par_iter_mut(), 8 * presses as u64, |near| near.facets.bear(&step.scalar, loads));
        if presses == 0 {
            return;
        }
        for ((_, press), (response, shares)) in
            near.iter().flat_map(|near| near.facets.presses.iter().zip(&near.facets.responses))
        {
            (0..4).for_each(|nth| sums[press.slots[nth] as usize].add(*response, shares[nth]));
        }

        let (count, work) = (pool.tiles.len(), (loads.len() / 16 + presses) as u64);
        let each = (&mut pool.tiles, &mut pool.records[..count], super::parts(loads, near), super::parts(sums, near));
        share(each.into_par_iter(), work, |(tile, records, loads, sums)| {
            L::run(
                #[inline(always)]
                || {
                    for (nth, (loads, sums)) in loads.chunks_mut(L::WIDTH).zip(sums.chunks_mut(L::WIDTH)).enumerate() {
                        if loads.iter().any(|&load| load > 0.0) {
                            let mut sum = [Response::<L>::blank()];
                            sums.iter().enumerate().for_each(|(lane, &each)| lanes::set(&mut sum, lane, each));
                            tile.respond(step, records, nth, substep, sum[0]);
                            loads.fill(0.0);
                            sums.fill(Response::none());
                        }
                    }
                },
            );
        });
    }
}
