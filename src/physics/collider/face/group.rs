//! A vector of consecutive faces, and the bounds by which the CPU rules them out without looking at any feature.
//!
//! Every bound is on the safe side, so no result depends on them.

use super::guard::Barrier;
use super::kernel::{DEEPEST_IF_SHARP, InRange, Moving, longest, plus};
use super::list::{FeatureList, Interval, least_lane, leeway, longest_side};
use super::reference::Pushed;
use crate::compute::vector::{Vector, WIDEST, by_column};
use crate::math::{Bounds, Vec3};
use crate::physics::collider::kernel::{Form, Meshes, Surface};
use crate::physics::collider::mesh::glance;
use crate::solver::cpu::Context;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::plan::Substep;
use crate::solver::reference::Step;

/// An obstacle is near a group that could come within range of it in this many substeps, and stops being so at twice that.
const NEAR_SUBSTEPS: f32 = 8.0;

/// Bounds on the motion of all obstacles in one step.
#[derive(Clone, Copy, Default)]
pub struct Stir {
    /// The most that any point of one moves in a substep, and that any turns.
    stride: f32,
    turn: f32,
    /// The largest coordinate, which sets the rounding.
    scale: f32,
}

/// What every group needs to know of a substep.
pub struct Moment<'a, L> {
    pub context: &'a Context<'a, L>,
    pub substep: Substep,
    pub stir: Stir,
    pub interval: Interval,
    /// The sum of [`Stir::closing`] over the step so far.
    pub odometer: f64,
    /// The longest displacement of any vertex.
    pub travel: f32,
}

pub struct Group<L> {
    /// The number of the face in the first lane. Lanes beyond the last face repeat it.
    pub first: usize,
    count: usize,
    radii: L,
    /// The readings of the odometer until which no obstacle can be in range, and none that is not `near`.
    wakes_at: f64,
    surveys_at: f64,
    /// In the order of their surfaces.
    near: Vec<Near<L>>,
}

/// What a group knows of an obstacle that is near it, in that obstacle's frame.
struct Near<L> {
    surface: u32,
    /// Where each face once ended a substep, and a lower bound on its clearance there.
    ends: [Vec3<L>; 3],
    clearances: L,
    /// If the obstacle deforms, those hold only within this interval.
    interval: Interval,
    /// A bit for each face that may be in range in this substep.
    lanes: u32,
    lists: [FeatureList<L>; WIDEST],
}

/// A group's faces in the middle of a substep, in world space.
struct Sweep<L> {
    positions: [Vec3<L>; 3],
    displacements: [Vec3<L>; 3],
    side: L,
    /// A bound on the range of a passage, less its travel.
    range: L,
}

impl Stir {
    pub fn of(step: &Step<f32>) -> Self {
        let h = step.around.world.h;
        let mut stir = Self::default();
        let poses = if step.model.has_moving_colliders() { step.step_state.substeps } else { 1 };
        for surface in (1..=poses).flat_map(|pose| step.around.surfaces(pose)).filter(|each| each.form.is_obstacle()) {
            let mut deforming = 0.0;
            let bounds = if let Form::Mesh(instance) = surface.form {
                let mesh = surface.posed(step.around.meshes(), instance);
                let root = mesh.root();
                deforming = mesh.speed();
                Bounds::around([root.min, root.max].map(|corner| corner.map(f64::from).into()))
            } else {
                Bounds::around([surface.half_size.wide(), -surface.half_size.wide()]).grown(surface.rounding.into())
            };
            for corner in bounds.corners() {
                let corner = surface.centre + surface.world_from_local(corner.into());
                stir.scale = stir.scale.max(corner.length()).max(surface.centre.length());
                stir.stride = stir.stride.max((surface.velocity_at(corner).map_or(0.0, Vec3::length) + deforming) * h);
            }
            stir.turn = stir.turn.max(surface.drift.map_or(0.0, |drift| drift.spin.length() * h));
        }
        stir
    }

    /// The most [slack](Self::slack) that a face loses in a substep in which no vertex has `moved` farther than this. A
    /// move counts for more than its length, since it may also lengthen the face and so its range.
    pub fn closing(&self, moved: f32) -> f32 {
        moved * (1.01 + 2.0 * (DEEPEST_IF_SHARP as f32 + self.turn)) + self.stride
    }

    /// What is left of a clearance after the range, and after all that an obstacle's motion can add to a face's travel.
    /// A face is out of range while its displacements are shorter than this.
    #[inline(always)]
    fn slack<L: Vector>(&self, sweep: &Sweep<L>, clearances: L) -> f32 {
        let carried = L::splat(self.stride.into()) + L::splat(self.turn.into()) * (clearances.abs() + sweep.side);
        least_lane(L::splat(f32::MAX.into()).min(clearances - sweep.range - carried))
    }
}

impl<L: Vector> Sweep<L> {
    #[inline(always)]
    fn ends_by(&self, surface: &Surface<L>) -> [Vec3<L>; 3] {
        let mut ends = self.positions;
        for (end, &d) in ends.iter_mut().zip(&self.displacements) {
            *end = surface.local_from_world(*end - surface.centre + d);
        }
        ends
    }

    #[inline(always)]
    fn travel_by(&self, surface: &Surface<L>, h: L) -> L {
        let mut travels = self.displacements;
        for (travel, &x) in travels.iter_mut().zip(&self.positions) {
            *travel -= surface.velocity_at(x).unwrap_or(Vec3::zero()) * h;
        }
        longest(travels)
    }

    /// A lower bound on each face's clearance from all of an obstacle's features, from a sphere round the face.
    #[inline(always)]
    fn rough_clearances(&self, surface: &Surface<L>, meshes: &Meshes, ends: [Vec3<L>; 3], scale: f32) -> L {
        let centre = (ends[0] + ends[1] + ends[2]) * L::splat(1.0 / 3.0);
        let distance = if let Form::Mesh(instance) = surface.form {
            glance(surface.posed(meshes, instance), centre).clearance
        } else {
            // The distance to the nearest edge of a box.
            let Vec3 { x, y, z } = Vec3::new(centre.x.abs(), centre.y.abs(), centre.z.abs()) - surface.half_size;
            let zero = L::zero();
            let [a, b, c] = [Vec3::new(x.max(zero), y, z), Vec3::new(x, y.max(zero), z), Vec3::new(x, y, z.max(zero))];
            a.dot(a).min(b.dot(b)).min(c.dot(c)).sqrt() - surface.rounding
        };
        distance - longest(plus(ends, [centre; 3], L::splat(-1.0))) - leeway(self.side, centre, scale)
    }
}

impl<L: Vector> Group<L> {
    pub fn new(step: &Step<f32>, first: usize) -> Self {
        let faces = &step.model.faces.all[first..];
        let count = faces.len().min(L::WIDTH);
        let radii = L::from_fn(|lane| step.coupled.members[faces[lane.min(count - 1)].slots[0] as usize].radius as f32);
        Self { first, count, radii, wakes_at: 0.0, surveys_at: 0.0, near: Vec::new() }
    }

    /// Forgets all that rests on the odometer.
    pub fn wake(&mut self) {
        self.wakes_at = 0.0;
        self.surveys_at = 0.0;
    }

    pub fn is_awake(&self, moment: &Moment<L>) -> bool {
        !moment.is_before(self.wakes_at)
    }

    /// Returns a bit for each face that may be in range of an obstacle.
    #[inline(never)]
    pub fn screen(&mut self, moment: &Moment<L>, particles: &CoupledParticles<L>) -> u32 {
        L::run(
            #[inline(always)]
            || {
                let around = &moment.context.around;
                let sweep = self.gather(&moment.context.scalar, particles);
                if !moment.is_before(self.surveys_at) {
                    self.survey(moment, &sweep);
                }
                self.wakes_at = self.surveys_at;
                let mut lanes = 0;
                for near in &mut self.near {
                    let surface = &around.surfaces(moment.substep.number + 1)[near.surface as usize];
                    let ends = sweep.ends_by(surface);
                    let mut range = sweep.range + sweep.travel_by(surface, around.world.h);
                    if let Form::Mesh(instance) = surface.form
                        && let Some(deformation) = &around.meshes()[instance.number as usize].deformation
                    {
                        range = range + around.world.h * L::splat(deformation.speed.into());
                        if std::mem::replace(&mut near.interval, moment.interval) != moment.interval {
                            near.clearances = L::zero();
                        }
                    }
                    let mut left = near.clearances - longest(plus(ends, near.ends, L::splat(-1.0)));
                    let has_run_out = !range.less(left);
                    if L::any(has_run_out) {
                        let rough = sweep.rough_clearances(surface, around.meshes(), ends, moment.stir.scale);
                        left = L::select(has_run_out, rough, left);
                        near.clearances = L::select(has_run_out, rough, near.clearances);
                        for (kept, end) in near.ends.iter_mut().zip(ends) {
                            *kept = Vec3::select(has_run_out, end, *kept);
                        }
                    }
                    near.lanes = L::bits(!range.less(left)) & ((1 << self.count) - 1);
                    lanes |= near.lanes;
                    self.wakes_at = self.wakes_at.min(moment.odometer + f64::from(moment.stir.slack(&sweep, left)));
                }
                lanes
            },
        )
    }

    #[inline(always)]
    fn gather(&self, step: &Step<f32>, particles: &CoupledParticles<L>) -> Sweep<L> {
        let faces = &step.model.faces.all[self.first..][..self.count];
        let mut records = [[&[0.0; 8]; WIDEST]; 3];
        for lane in 0..L::WIDTH {
            for (corner, slot) in records.iter_mut().zip(faces[lane.min(self.count - 1)].live_slots(step.coupled)) {
                let (tile, place) = particles.homes[slot as usize].split();
                corner[lane] = &particles.records[tile].0[place].0;
            }
        }
        let mut positions = [Vec3::zero(); 3];
        let mut displacements = positions;
        for nth in 0..3 {
            let [x, y, z, _, dx, dy, dz, _] = by_column::<L, 8>(
                #[inline(always)]
                |lane| records[nth][lane],
            );
            positions[nth] = Vec3::new(x, y, z);
            displacements[nth] = Vec3::new(dx, dy, dz);
        }
        let side = longest_side(plus(positions, displacements, L::splat(1.0)));
        Sweep { positions, displacements, side, range: self.radii.max(side * L::splat(DEEPEST_IF_SHARP)) }
    }

    /// Sorts all obstacles into those that are near and those that can be left until the next survey.
    #[inline(always)]
    fn survey(&mut self, moment: &Moment<L>, sweep: &Sweep<L>) {
        let Moment { context, substep, stir, interval, .. } = *moment;
        let travel = -least_lane(-L::zero().max(longest(sweep.displacements)));
        let margin = NEAR_SUBSTEPS * stir.closing(travel);
        let mut least = f32::MAX;
        for number in context.scalar.obstacles(substep) {
            let surface = &context.around.surfaces(substep.number + 1)[number as usize];
            let ends = sweep.ends_by(surface);
            let clearances = sweep.rough_clearances(surface, context.around.meshes(), ends, stir.scale);
            let slack = stir.slack(sweep, clearances);
            match self.near.binary_search_by_key(&number, |near| near.surface) {
                Ok(_) if slack <= 2.0 * margin => continue,
                Ok(place) => drop(self.near.remove(place)),
                Err(place) if slack <= margin => {
                    let lists = [FeatureList::NONE; WIDEST];
                    self.near.reserve_exact(1);
                    self.near.insert(place, Near { surface: number, ends, clearances, interval, lanes: 0, lists });
                    continue;
                }
                Err(_) => {}
            }
            least = least.min(slack);
        }
        self.surveys_at = moment.odometer + f64::from(least);
    }

    /// The pushes on a face that [`Self::screen`] has just let through.
    pub fn push(
        &mut self,
        moment: &Moment<L>,
        lane: usize,
        moving: &Moving<f32>,
        found: &mut InRange<f32>,
    ) -> Pushed<f32> {
        let mut pushed = Pushed::none();
        for near in self.near.iter_mut().filter(|near| near.lanes >> lane & 1 == 1) {
            let mut passage = moment.context.scalar.passage(moving, near.surface, &pushed, moment.substep);
            near.clearances.lanes_mut()[lane] =
                near.lists[lane].find_pairs(&passage, passage.range, moment.stir.scale, moment.interval, found);
            pushed.add(&mut passage, near.surface, found);
        }
        pushed
    }

    /// A face's first barrier, with the displacements that the guard has given it.
    pub fn barrier(
        &mut self,
        moment: &Moment<L>,
        lane: usize,
        moving: &Moving<f32>,
        found: &mut InRange<f32>,
    ) -> Option<Barrier<f32>> {
        let step = &moment.context.scalar;
        let mut barrier_at = |surface, list: Option<&mut FeatureList<L>>| {
            let mut passage = step.passage(moving, surface, &Pushed::none(), moment.substep);
            match list {
                Some(list) => {
                    _ = list.find_pairs(&passage, passage.guarded_range(), moment.stir.scale, moment.interval, found)
                }
                None => passage.find_pairs(passage.guarded_range(), found),
            }
            passage.barrier(surface, &found.pairs)
        };
        let travel = longest(moving.displacements);
        if moment.odometer + f64::from(moment.stir.closing(travel + moment.travel) + travel) < self.surveys_at {
            return self.near.iter_mut().find_map(|near| barrier_at(near.surface, Some(&mut near.lists[lane])));
        }
        step.obstacles(moment.substep).find_map(|surface| {
            let near = self.near.iter_mut().find(|near| near.surface == surface);
            barrier_at(surface, near.map(|near| &mut near.lists[lane]))
        })
    }
}

impl<L> Moment<'_, L> {
    /// Whether this substep ends before the odometer can have reached a reading.
    fn is_before(&self, reading: f64) -> bool {
        self.odometer + f64::from(self.travel) < reading
    }
}
