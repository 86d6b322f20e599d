//! Faces against obstacles on the CPU: the reference's own pushes, with a cache of each face's pairs.
//!
//! A face lists the pairs that are within a margin of mattering, and keeps the list until the margin is used up. A face
//! with none is not looked at until the fastest vertex could have used it up. No result depends on the cache.

use std::ops::Range;

use rayon::prelude::*;

use super::kernel::{Moving, longest};
use super::reference::{Push, Pushed};
use crate::compute::threads::share;
use crate::compute::vector::Vector;
use crate::math::Vec3;
use crate::physics::collider::hierarchy::spread;
use crate::physics::collider::kernel::Form;
use crate::solver::cpu::coupled::CoupledParticles;
use crate::solver::plan::Substep;
use crate::solver::reference::Step;
use crate::solver::schedule::PATCH_SIZE;

/// The faces in one thread's task.
const TASK: usize = 256;
/// A list of pairs is made to last for about this many substeps at the face's present speed.
const LASTING: f32 = 32.0;
/// In metres. It only keeps the margin of a far face finite.
const WIDEST_MARGIN: f32 = 1e3;
/// A vertex's move uses up this multiple of itself, since it also lengthens the face and so its range.
const MOVE_WEIGHT: f32 = 2.25;
/// The cost of a face with pairs, in edges.
const WORK_A_FACE: u64 = 64;

#[derive(Default)]
pub struct FaceCache {
    tasks: Vec<Task>,
    /// For each tile, where its particles would have ended the last substep, and the farthest that any has moved since.
    tiles: Vec<(Vec<Vec3<f32>>, Pace)>,
    clock: Clock,
    pushes: Vec<Push<f32>>,
}

#[derive(Default)]
struct Task {
    /// For each face, the reading of [`Clock::odometer`] until which it can be passed over.
    wakes: Vec<f64>,
    lists: Vec<List>,
    pushes: Vec<Push<f32>>,
    watched: Vec<u32>,
    awake: u64,
}

/// The squares of how far a vertex has moved since the last substep, and of its displacement in this one.
#[derive(Clone, Copy, Default)]
struct Pace {
    moved: f32,
    travel: f32,
}

/// Bounds on how much of any face's margin has been used up in this step.
#[derive(Clone, Copy, Default)]
struct Clock {
    odometer: f64,
    /// The part of `odometer` that is due to the obstacles' motion.
    of_obstacles: f64,
    /// The most that any point of an obstacle moves in a substep, and that any obstacle turns.
    stride: f32,
    turn: f32,
    /// The largest displacement in this substep.
    travel: f32,
    /// The largest coordinate of any obstacle, which sets the rounding.
    scale: f32,
}

#[derive(Clone, Default)]
struct List {
    /// Where the face would have ended the substep in which the list was made, and [`Clock::of_obstacles`] then.
    ends: [Vec3<f32>; 3],
    made_at: f64,
    margin: f32,
    pairs: Vec<u32>,
    /// Each surface that has pairs, and where they are in `pairs`.
    surfaces: Vec<(u32, Range<usize>)>,
}

/// What a face's present motion takes from the margin of its list.
struct Usage {
    ends: [Vec3<f32>; 3],
    /// The longest side.
    side: f32,
    /// What has gone since the list was made.
    used: f32,
    /// A bound on its travel in this substep relative to any obstacle, and the part of that which is the obstacle's.
    travel: f32,
    carried: f32,
}

impl FaceCache {
    pub fn collide<L: Vector>(&mut self, step: &Step<f32>, coupled: &mut CoupledParticles<L>, substep: Substep) {
        let faces = &step.model.faces.all;
        let is_fresh = substep.starts_step() || self.tasks.is_empty();
        self.tasks.resize_with(faces.len().div_ceil(TASK), Task::default);
        if is_fresh {
            self.clock = Clock::of(step);
        }
        self.advance_clock(step, coupled);
        let clock = self.clock;
        let work = faces.len() as u64 / 8 + WORK_A_FACE * self.tasks.iter().map(|task| task.awake).sum::<u64>();
        let progress = &*coupled;
        share(
            (&mut self.tasks, faces.par_chunks(TASK)).into_par_iter().enumerate(),
            work,
            |(number, (task, faces))| {
                task.wakes.resize(faces.len(), 0.0);
                task.lists.resize(faces.len(), List::default());
                task.awake = 0;
                let now = clock.odometer + f64::from(clock.travel);
                for (nth, wake) in task.wakes.iter_mut().enumerate() {
                    if now < *wake && !is_fresh {
                        continue;
                    }
                    let list = &mut task.lists[nth];
                    let moving = step.moving(&faces[nth], progress);
                    let left = list.renew(step, &moving, &clock, is_fresh, substep);
                    *wake = if list.pairs.is_empty() { clock.odometer + f64::from(left) } else { 0.0 };
                    let mut pushed = Pushed::none();
                    for (surface, pairs) in list.by_surface() {
                        step.push_face(&moving, surface, pairs, &mut pushed, substep);
                    }
                    task.watched.extend(pushed.is_watched.then_some((number * TASK + nth) as u32));
                    pushed.list(faces[nth].live_slots(step.coupled), &mut task.pushes);
                    task.awake += 1;
                }
            },
        );
        self.pushes.clear();
        self.tasks.iter_mut().for_each(|task| self.pushes.append(&mut task.pushes));
        step.apply_pushes(coupled, &mut self.pushes, substep);

        let watched = self.tasks.iter_mut().flat_map(|task| task.watched.drain(..)).collect();
        let mut pairs = Vec::new();
        step.guard_faces(coupled, watched, substep, |face, moving| {
            let list = &self.tasks[face as usize / TASK].lists[face as usize % TASK];
            let Usage { used, travel, .. } = list.usage(moving, &clock);
            if used + travel < list.margin {
                let passage = |surface| step.passage(moving, surface, &Pushed::none(), substep);
                list.by_surface().find_map(|(surface, pairs)| passage(surface).barrier(surface, pairs))
            } else {
                step.barrier(moving, &mut pairs, substep)
            }
        });
    }

    fn advance_clock<L: Vector>(&mut self, step: &Step<f32>, coupled: &CoupledParticles<L>) {
        let count = coupled.tiles.len();
        self.tiles.resize_with(count, Default::default);
        let each = (&mut self.tiles, &coupled.tiles, &coupled.records[..count]).into_par_iter();
        share(each, (count * PATCH_SIZE) as u64, |((ends, pace), tile, records)| {
            let has_faces = tile.slots.end > step.coupled.particle_slots;
            ends.resize(if has_faces { tile.slots.len() } else { 0 }, Vec3::zero());
            *pace = ends.iter_mut().zip(&records.0).fold(Pace::default(), |pace, (end, record)| {
                let d = record.displacement();
                let moved = std::mem::replace(end, record.position() + d) - *end;
                pace.max(Pace { moved: moved.dot(moved), travel: d.dot(d) })
            });
        });
        let pace = self.tiles.iter().fold(Pace::default(), |most, &(_, pace)| most.max(pace));
        self.clock.travel = pace.travel.sqrt();
        self.clock.of_obstacles += f64::from(self.clock.stride);
        self.clock.odometer += f64::from(MOVE_WEIGHT * pace.moved.sqrt() + self.clock.stride);
    }
}

impl Pace {
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self { moved: self.moved.max(other.moved), travel: self.travel.max(other.travel) }
    }
}

impl Clock {
    fn of(step: &Step<f32>) -> Self {
        let h = step.around.world.h;
        let mut clock = Self::default();
        let poses = if step.model.has_moving_colliders() { step.step_state.substeps } else { 1 };
        for surface in (1..=poses).flat_map(|pose| step.around.surfaces(pose)).filter(|each| each.form.is_obstacle()) {
            let extent = if let Form::Mesh(instance) = surface.form {
                let root = step.model.meshes[instance.number as usize].nodes[0];
                spread::<f32>(root.min).zip(spread(root.max), |min, max| max.max(-min)).length()
            } else {
                surface.half_size.length() + surface.rounding
            };
            clock.scale = clock.scale.max(surface.centre.length() + extent);
            if let Some(drift) = surface.drift {
                clock.turn = clock.turn.max(drift.spin.length() * h);
                clock.stride = clock.stride.max((drift.velocity.length() + drift.spin.length() * extent) * h);
            }
        }
        clock
    }
}

impl List {
    fn by_surface(&self) -> impl Iterator<Item = (u32, &[u32])> {
        self.surfaces.iter().map(|(surface, range)| (*surface, &self.pairs[range.clone()]))
    }

    #[inline(always)]
    fn usage(&self, moving: &Moving<f32>, clock: &Clock) -> Usage {
        let ends = [0, 1, 2].map(|nth| moving.positions[nth] + moving.displacements[nth]);
        let side = longest([ends[1] - ends[0], ends[2] - ends[1], ends[0] - ends[2]]);
        let carried = clock.stride + clock.turn * 2.0 * (side + moving.radius);
        let travel = longest(moving.displacements) + carried;
        let moved = longest([0, 1, 2].map(|nth| ends[nth] - self.ends[nth]));
        let used = MOVE_WEIGHT * moved + (clock.of_obstacles - self.made_at) as f32;
        Usage { ends, side, used, travel, carried }
    }

    /// Makes the list again if its margin is used up. Returns what is left of the margin for the face's own motion.
    #[inline(always)]
    fn renew(
        &mut self,
        step: &Step<f32>,
        moving: &Moving<f32>,
        clock: &Clock,
        is_fresh: bool,
        substep: Substep,
    ) -> f32 {
        let Usage { ends, side, used, travel, carried } = self.usage(moving, clock);
        if used + travel < self.margin && !is_fresh {
            return self.margin - used - carried;
        }
        (self.ends, self.made_at) = (ends, clock.of_obstacles);
        let least = (LASTING * travel).min(0.25 * side + 1.5 * travel).max(0.002 * side);
        let leeway = 1e-3 * side + 1e-6 * (clock.scale + ends[0].length());
        // A face that had no pairs tries a wider margin, and gives that up at the first pair that it finds.
        self.margin = if self.pairs.is_empty() { (2.0 * self.margin).min(WIDEST_MARGIN) } else { 0.0 };
        while least < self.margin && self.search(step, moving, self.margin + leeway, true, substep) {
            self.margin /= 4.0;
        }
        if self.margin <= least {
            self.margin = least;
            self.search(step, moving, least + leeway, false, substep);
        }
        self.margin - carried
    }

    /// Lists the pairs that are within `margin` of their range, or only the first. Returns whether there are any.
    fn search(&mut self, step: &Step<f32>, moving: &Moving<f32>, margin: f32, stops: bool, substep: Substep) -> bool {
        self.pairs.clear();
        self.surfaces.clear();
        for surface in step.obstacles(substep) {
            let first = self.pairs.len();
            let passage = step.passage(moving, surface, &Pushed::none(), substep);
            let range = passage.range + margin;
            passage.pairs(range, |pair| {
                self.pairs.extend((passage.clearance(pair) < range).then_some(pair));
                !stops || self.pairs.is_empty()
            });
            if self.pairs.len() > first {
                self.surfaces.push((surface, first..self.pairs.len()));
                if stops {
                    break;
                }
            }
        }
        !self.pairs.is_empty()
    }
}
